use proptest::prelude::*;

use super::*;
use crate::config::Config;

const ANY: Need = Need::Share(Money::ZERO);

fn cents(count: u64) -> Money {
    Money::from_micros(count * 10_000)
}

fn days_ago(days: i64) -> Timestamp {
    Timestamp::from_second((1000 - days) * 86_400 + 60).unwrap()
}

fn run(name: &str) -> RunId {
    RunId::new(days_ago(40), name)
}

fn caps(run: u64, daily: u64, monthly: u64) -> CostCap {
    CostCap {
        run_usd: cents(run),
        daily_usd: cents(daily),
        monthly_usd: cents(monthly),
        ..CostCap::default()
    }
}

impl Book {
    fn reserve(&mut self, name: &str, days: i64, ceiling: Money) -> String {
        let id = (self.open.len() + self.closed.len()).to_string();
        let (title, role) = (name.into(), "builder".into());
        let reserved =
            Reservation { at: days_ago(days), run: run(name), title, role, model: None, ceiling };
        self.enter(Line { version: Version, id: id.clone(), entry: Entry::Reserved(reserved) });
        id
    }

    fn settle(&mut self, id: String, cost: Option<Money>) {
        let entry = Entry::Settled(Settlement { cost, ..Settlement::default() });
        self.enter(Line { version: Version, id, entry });
    }

    fn charge(&mut self, name: &str, days: i64, cost: u64) {
        let id = self.reserve(name, days, cents(cost));
        self.settle(id, Some(cents(cost)));
    }

    fn ask(&self, caps: &CostCap, wanted: u64, need: Need) -> String {
        match self.admit(caps, &run("a"), cents(wanted), need, days_ago(0)) {
            Admission::Grant(amount) => amount.to_string(),
            Admission::Wait => "wait".into(),
            Admission::Refuse(reached) => reached.to_string(),
        }
    }
}

#[test]
fn each_cap_counts_its_own_span() {
    let mut book = Book::default();
    book.charge("a", 30, 100);
    book.charge("b", 29, 200);
    book.charge("b", 0, 400);
    let answers =
        [caps(100, 900, 900), caps(900, 400, 900), caps(900, 900, 600), caps(110, 420, 630)];
    insta::assert_snapshot!(answers.map(|caps| book.ask(&caps, 100, ANY)).join("\n"), @"
    the run cap of $1.00 is reached, with $1.00 spent
    the daily cap of $4.00 is reached, with $4.00 spent
    the monthly cap of $6.00 is reached, with $6.00 spent
    $0.10
    ");
    let statement = book.statement(CostCap::default(), days_ago(0));
    assert_eq!(
        (statement.today.usd, statement.month.usd, statement.runs.len()),
        (cents(400), cents(600), 1)
    );
}

#[test]
fn oversized_ceilings_get_shares_and_then_wait_for_them() {
    let (mut book, caps) = (Book::default(), caps(400, 900, 900));
    let mut grants = Vec::new();
    while let Admission::Grant(share) = book.admit(&caps, &run("a"), cents(9999), ANY, days_ago(0))
    {
        book.reserve("a", 0, share);
        grants.push(share.to_string());
    }
    insta::assert_snapshot!(grants.join(" "), @"$1.00 $0.75 $0.5625 $0.421875 $0.316406 $0.25 $0.25 $0.25");
    assert_eq!(book.ask(&caps, 9999, ANY), "wait");
    book.settle("0".into(), Some(cents(1)));
    let needs = [ANY, Need::Share(cents(60)), Need::Whole];
    insta::assert_snapshot!(needs.map(|need| book.ask(&caps, 90, need)).join(" "), @"$0.297304 $0.60 $0.90");
}

#[test]
fn an_unknown_cost_is_charged_its_ceiling_once() {
    let mut book = Book::default();
    let id = book.reserve("a", 0, cents(300));
    book.settle(id.clone(), None);
    book.settle(id, Some(cents(1)));
    assert_eq!(book.spent_by(&run("a")), cents(300));
}

#[test]
fn the_config_sets_some_caps_and_names_a_mistake() {
    let texts = [
        "cost_cap:",
        "cost_cap: {daily_usd: 0.5}",
        "cost_cap: {daily: 1}",
        "cost_cap: {run_usd: -1}",
    ];
    let read = |text| match Config::read(text).map(|config| config.cost_cap) {
        Ok(caps) => format!("{} {} {}", caps.run_usd, caps.daily_usd, caps.monthly_usd),
        Err(error) => error.to_string(),
    };
    insta::assert_snapshot!(texts.map(read).join("\n"), @"
    $100.00 $250.00 $2500.00
    $100.00 $0.50 $2500.00
    cost_cap: unknown field `daily`, expected one of `run_usd`, `daily_usd`, `monthly_usd`, `background_usd` at line 1 column 12
    cost_cap.run_usd: invalid value: floating point `-1.0`, expected a number of dollars, such as 1.20 at line 1 column 21
    ");
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// Each move asks for money for one of two runs, or ends a dispatch at some part of its grant.
    #[test]
    fn in_any_order_no_cap_is_passed_and_nobody_waits_for_nothing(
        limits in (0..900_u64, 0..900_u64, 0..900_u64),
        moves in prop::collection::vec((0..3_usize, 1..500_u64, prop::option::of(0..=100_u64)), 0..80),
    ) {
        let (mut book, caps) = (Book::default(), caps(limits.0, limits.1, limits.2));
        for (who, amount, percent) in moves {
            if let Some(name) = ["a", "b"].get(who) {
                let need = Need::Share(cents(percent.unwrap_or(0)));
                match book.admit(&caps, &run(name), cents(amount), need, days_ago(0)) {
                    Admission::Grant(share) => {
                        prop_assert!(Money::ZERO < share && share <= cents(amount));
                        book.reserve(name, 0, share);
                    }
                    Admission::Wait => prop_assert!(!book.open.is_empty()),
                    Admission::Refuse(reached) => prop_assert!(reached.spent + CRUMB > reached.limit),
                }
            } else if let Some((id, open)) = book.open.iter().cycle().nth(amount as usize) {
                let cost = percent.map(|part| Money::from_micros(open.ceiling.micros() * part / 100));
                book.settle(id.clone(), cost);
            }
        }
        book.open.clone().into_keys().for_each(|id| book.settle(id, None));
        let spent = ["a", "b"].map(|name| book.spent_by(&run(name)));
        prop_assert!(spent.iter().all(|spent| *spent <= caps.run_usd));
        prop_assert!(spent[0] + spent[1] <= caps.daily_usd.min(caps.monthly_usd));
    }
}
