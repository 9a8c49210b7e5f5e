//! The last 30 days of the ledger, summed up for a person.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::{Book, CostCap, Money, Reservation, Settlement, day, month_start};
use crate::dispatch::Tokens;
use crate::journal::RunId;

/// What has been spent, and on what.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Statement {
    /// On this UTC day.
    pub today: Total,
    /// In the last 30 days.
    pub month: Total,
    /// What running dispatches have set aside.
    pub reserved_usd: Money,
    /// The caps.
    pub caps: CostCap,
    /// The 30 days by run, the latest first.
    pub runs: Vec<RunTotal>,
    /// The 30 days by role and model, the dearest first.
    pub roles: Vec<RoleTotal>,
}

/// The sum of some dispatches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Total {
    /// What they were charged.
    pub usd: Money,
    /// The part of that which is ceilings, charged because the cost is unknown.
    pub assumed_usd: Money,
    /// How many times an agent was started.
    pub dispatches: usize,
    /// Their tokens.
    pub tokens: Tokens,
}

/// One run's spend.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RunTotal {
    /// Its ID.
    pub run: RunId,
    /// Its kind and key.
    pub title: String,
    /// When it last dispatched.
    pub last: Timestamp,
    /// What it spent.
    #[serde(flatten)]
    pub total: Total,
}

/// One role's spend on one model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RoleTotal {
    /// The role.
    pub role: String,
    /// The model, if it is known.
    pub model: Option<String>,
    /// What it spent.
    #[serde(flatten)]
    pub total: Total,
}

impl Book {
    /// Its statement.
    pub fn statement(&self, caps: CostCap, now: Timestamp) -> Statement {
        let (mut today, mut month) = (Total::default(), Total::default());
        let (mut runs, mut roles) = (BTreeMap::new(), BTreeMap::<_, Total>::new());
        let first = month_start(now);
        for (reserved, settled) in self.closed.iter().filter(|(it, _)| day(it.at) >= first) {
            let run = runs.entry(&reserved.run).or_insert_with(|| RunTotal {
                run: reserved.run.clone(),
                title: reserved.title.clone(),
                last: reserved.at,
                total: Total::default(),
            });
            run.last = run.last.max(reserved.at);
            let model = settled.model.as_ref().or(reserved.model.as_ref());
            let role = roles.entry((&reserved.role, model)).or_default();
            let is_today = day(reserved.at) >= day(now);
            let totals = [&mut month, &mut run.total, role].into_iter();
            totals.chain(is_today.then_some(&mut today)).for_each(|it| it.add(reserved, settled));
        }
        let mut runs: Vec<_> = runs.into_values().collect();
        runs.sort_by_key(|run| Reverse(run.last));
        let mut roles: Vec<_> = roles
            .into_iter()
            .map(|((role, model), total)| RoleTotal {
                role: role.clone(),
                model: model.cloned(),
                total,
            })
            .collect();
        roles.sort_by_key(|role| Reverse(role.total.usd));
        let reserved_usd = self.open.values().map(|open| open.ceiling).sum();
        Statement { today, month, reserved_usd, caps, runs, roles }
    }
}

impl Total {
    fn add(&mut self, reserved: &Reservation, settled: &Settlement) {
        self.usd += settled.cost.unwrap_or(reserved.ceiling);
        if settled.cost.is_none() {
            self.assumed_usd += reserved.ceiling;
        }
        self.dispatches += 1;
        self.tokens += settled.tokens;
    }
}
