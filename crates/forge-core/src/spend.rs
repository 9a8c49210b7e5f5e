//! What dispatches may spend. Each reserves its ceiling in the ledger before it starts and settles
//! afterwards, so that the caps hold however many run at once.

mod statement;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;

pub use forge_dag::Money;
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::statement::{RoleTotal, RunTotal, Statement, Total};
use crate::crew::Role;
use crate::dispatch::Tokens;
use crate::journal::RunId;
use crate::stored::Version;

/// How many days the monthly cap spans, today included.
pub const MONTH_DAYS: i32 = 30;
const DOLLAR: u64 = 1_000_000;
/// A dispatch is given at most this part of what is free, so that the next finds some too.
const SHARES: u64 = 4;
/// A share smaller than this is not worth starting on while more may come free.
const SLICE: Money = Money::from_micros(DOLLAR / 4);
/// Well above the cost of one background request to its usual model.
const ONE_REQUEST: Money = Money::from_micros(DOLLAR / 50);
/// Less than this buys no request.
pub(crate) const CRUMB: Money = Money::from_micros(DOLLAR / 1000);

/// The config's `cost_cap:` block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CostCap {
    /// The most for one run, from its start to its end.
    #[schemars(with = "f64")]
    pub run_usd: Money,
    /// The most for one UTC day.
    #[schemars(with = "f64")]
    pub daily_usd: Money,
    /// The most for any 30 days.
    #[schemars(with = "f64")]
    pub monthly_usd: Money,
    /// The most for the Observer and the Dreamer together, in one UTC day.
    #[schemars(with = "f64")]
    pub background_usd: Money,
}

/// A cap that can pause a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "see the fields of `CostCap`")]
pub enum Cap {
    Run,
    Daily,
    Monthly,
}

/// A cap that leaves nothing to spend.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("the {cap} cap of {limit} is reached, with {spent} spent")]
pub struct Reached {
    /// Which.
    pub cap: Cap,
    /// Its size.
    pub limit: Money,
    /// What has been charged against it.
    pub spent: Money,
}

/// How much of its ceiling a dispatch needs in order to start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// A share, of at least this much if the caps leave that: it keeps to what it is granted.
    Share(Money),
    /// All, since it cannot be held to less. Like any one request, it may overshoot a cap.
    Whole,
}

/// What a dispatch that asks for money is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    /// It may spend this much. If that is less than it asked for, it can ask again when it runs out.
    Grant(Money),
    /// Others hold what is left, and may give some back.
    Wait,
    /// The run must pause.
    Refuse(Reached),
}

/// One line of the ledger. Both lines of a dispatch lie in the file of the day on which it began.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// The format's version.
    pub version: Version,
    /// Names the reservation.
    pub id: String,
    /// What happened to it.
    pub entry: Entry,
}

/// What a line of the ledger records.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// A dispatch is about to start.
    Reserved(Reservation),
    /// It has ended.
    Settled(Settlement),
}

/// Money set aside for a dispatch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reservation {
    /// When.
    pub at: Timestamp,
    /// The run that it is part of.
    pub run: RunId,
    /// That run's kind and key, which outlast its journal here.
    pub title: String,
    /// Who is dispatched.
    pub role: String,
    /// The model asked for.
    pub model: Option<String>,
    /// How much.
    pub ceiling: Money,
}

/// What a dispatch used. The default is for one of which nothing is known.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settlement {
    /// Its cost. If that is unknown, its ceiling is charged.
    pub cost: Option<Money>,
    /// The model that answered.
    pub model: Option<String>,
    /// Its tokens.
    pub tokens: Tokens,
}

/// The ledger's lines, added up.
#[derive(Debug, Clone, Default)]
pub struct Book {
    open: BTreeMap<String, Reservation>,
    closed: Vec<(Reservation, Settlement)>,
    by_day: BTreeMap<Date, Money>,
    by_run: BTreeMap<RunId, Money>,
}

/// The UTC day of a time.
pub fn day(at: Timestamp) -> Date {
    Offset::UTC.to_datetime(at).date()
}

/// The first day that the monthly cap counts.
pub fn month_start(now: Timestamp) -> Date {
    day(now).saturating_sub((MONTH_DAYS - 1).days())
}

impl Book {
    /// Takes in the next line.
    pub fn enter(&mut self, line: Line) {
        match line.entry {
            Entry::Reserved(reservation) => _ = self.open.insert(line.id, reservation),
            Entry::Settled(settlement) => {
                let Some(reservation) = self.open.remove(&line.id) else { return };
                let charge = settlement.cost.unwrap_or(reservation.ceiling);
                *self.by_day.entry(day(reservation.at)).or_default() += charge;
                *self.by_run.entry(reservation.run.clone()).or_default() += charge;
                self.closed.push((reservation, settlement));
            }
        }
    }

    /// The reservations that are not settled, by ID.
    pub fn open(&self) -> &BTreeMap<String, Reservation> {
        &self.open
    }

    /// What a run has been charged.
    pub fn spent_by(&self, run: &RunId) -> Money {
        self.by_run.get(run).copied().unwrap_or_default()
    }

    /// What the Observer and the Dreamer may still spend today. A request cannot be stopped halfway,
    /// so the last few cents are not offered.
    pub fn left_for_background(&self, caps: &CostCap, now: Timestamp) -> Option<Money> {
        let roles = [Role::Observer, Role::Dreamer].map(|role| role.to_string());
        let charges =
            self.closed.iter().map(|(it, settled)| (it, settled.cost.unwrap_or(it.ceiling)));
        let held = self.open.values().map(|it| (it, it.ceiling));
        let today = charges
            .chain(held)
            .filter(|(it, _)| day(it.at) == day(now) && roles.contains(&it.role));
        let left = caps.background_usd - today.map(|(_, charge)| charge).sum();
        (left >= ONE_REQUEST).then_some(left)
    }

    fn spent_since(&self, first: Date) -> Money {
        self.by_day.range(first..).map(|(_, charge)| *charge).sum()
    }

    /// Decides on a dispatch of a run that wants to spend up to `wanted`.
    pub fn admit(
        &self,
        caps: &CostCap,
        run: &RunId,
        wanted: Money,
        need: Need,
        now: Timestamp,
    ) -> Admission {
        let held = |counts: &dyn Fn(&Reservation) -> bool| -> Money {
            self.open.values().filter(|open| counts(open)).map(|open| open.ceiling).sum()
        };
        let since = |first| (self.spent_since(first), held(&|open| day(open.at) >= first));
        // The longest-lasting comes first, since lifting another would not help.
        let standings = [
            (Cap::Monthly, caps.monthly_usd, since(month_start(now))),
            (Cap::Daily, caps.daily_usd, since(day(now))),
            (Cap::Run, caps.run_usd, (self.spent_by(run), held(&|open| open.run == *run))),
        ];
        let (mut room, mut free) = (Money::from_micros(u64::MAX), Money::from_micros(u64::MAX));
        for (cap, limit, (spent, held)) in standings {
            if limit - spent < CRUMB {
                return Admission::Refuse(Reached { cap, limit, spent });
            }
            (room, free) = (room.min(limit - spent), free.min(limit - spent - held));
        }
        let least = match need {
            Need::Share(least) => least.max(SLICE).min(wanted).min(room),
            Need::Whole => wanted,
        };
        if free < least.min(room) {
            return Admission::Wait;
        }
        Admission::Grant(Money::from_micros(free.micros() / SHARES).clamp(least, wanted))
    }
}

impl Default for CostCap {
    /// Enough for a long day or night of real work, and still a bound on a run that goes astray.
    fn default() -> Self {
        Self {
            run_usd: Money::from_micros(100 * DOLLAR),
            daily_usd: Money::from_micros(250 * DOLLAR),
            monthly_usd: Money::from_micros(2500 * DOLLAR),
            background_usd: Money::from_micros(DOLLAR / 2),
        }
    }
}

impl Reached {
    /// How to go on.
    pub fn hint(&self) -> String {
        let (key, otherwise) = match self.cap {
            Cap::Run => ("run_usd", " (or the run's own budget, if it was given one)"),
            Cap::Daily => ("daily_usd", " or wait until 00:00 UTC"),
            Cap::Monthly => ("monthly_usd", " or wait for older days to drop out of the 30"),
        };
        let file = crate::layout::CONFIG;
        format!(
            "raise `cost_cap.{key}` in {file}{otherwise}, then run the command again; `forge cost` shows the spend"
        )
    }
}

impl fmt::Display for Cap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Run => "run",
            Self::Daily => "daily",
            Self::Monthly => "monthly",
        })
    }
}
