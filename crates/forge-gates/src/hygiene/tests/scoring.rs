use proptest::prelude::*;

use super::super::score;
use super::Analyser::{Clippy, Jscpd, Ruff};
use super::*;
use crate::location::Location;

fn finding(priority: Priority, category: Category, line: u32, message: &str) -> Finding {
    Finding::new(Ruff, (priority, category), Location { file: "a.py".into(), line }, "X", message)
}

fn scan(outcomes: Vec<Outcome>) -> Scan {
    Scan::of(&codebase(&[("a.py", "x = 1"), ("made.py", "# @generated\nimport a")]), outcomes)
}

fn scores(scan: &Scan) -> String {
    let marks = scan.categories.iter().map(|it| {
        format!(
            "{} {}",
            it.category,
            it.unscored.clone().or(it.score.map(|it| it.to_string())).unwrap()
        )
    });
    format!("{:?}: {}", scan.score, marks.collect::<Vec<_>>().join(", "))
}

#[test]
fn the_score_follows_its_formula() {
    assert_eq!(score::of_findings([1, 2, 3, 4], 500), 100 - 25 - 20 - 9 - 4);
    assert_eq!(score::of_findings([1, 2, 3, 4], 10_000), 71);
    let broken = finding(Priority::P0, Category::Correctness, 1, "Undefined");
    let scan = scan(vec![
        (Ruff, Ok(vec![broken].into())),
        (Jscpd, Err(Jscpd.missing(&codebase(&[]), "".into()))),
    ]);
    assert_eq!(scan.score, Some((75 * 20 + 100 * (10 + 10 + 5)) / 45));
    assert_eq!((scan.files, scan.passes()), (1, false));
    insta::assert_snapshot!(scores(&scan), @"Some(88): correctness 75, tests no tests read, cycles 100, dead code 100, duplication no jscpd, lint 100");
}

#[test]
fn a_category_needs_every_analyser_that_fits_to_have_finished() {
    let with = |clippy| scores(&scan(vec![(Clippy, clippy), (Ruff, Ok(Yield::default()))]));
    insta::assert_snapshot!(with(Err(Clippy.missing(&codebase(&[]), "".into()))), @"Some(100): correctness no clippy, tests no tests read, cycles 100, dead code no clippy, lint no clippy");
    insta::assert_snapshot!(with(Ok(Yield { is_stopped: true, ..Yield::default() })), @"Some(100): correctness 100, tests no tests read, cycles 100, dead code clippy stopped, lint clippy stopped");
}

#[test]
fn a_finding_that_moved_is_not_new_and_a_second_like_it_is() {
    let lint = |line, message| finding(Priority::P3, Category::Lint, line, message);
    let before = scan(vec![(Ruff, Ok(vec![lint(1, "Long (91)"), lint(2, "Gone")].into()))]);
    let after = scan(vec![(Ruff, Ok(vec![lint(5, "Long (95)"), lint(9, "Long (99)")].into()))]);
    let change = Change::between(&before, &after);
    assert_eq!((change.new, change.fixed), (vec![lint(9, "Long (99)")], vec![lint(2, "Gone")]));
}

#[test]
fn losing_or_gaining_an_analyser_is_no_change_in_the_code() {
    let broken = || Ok(vec![finding(Priority::P0, Category::Correctness, 1, "Undefined")].into());
    let before = scan(vec![(Ruff, broken())]);
    for outcomes in [
        vec![(Ruff, Err(Ruff.missing(&codebase(&[]), "".into())))],
        vec![(Clippy, Ok(Yield::default()))],
    ] {
        let after = scan(outcomes);
        let change = Change::between(&before, &after);
        assert!(after.score > before.score && change.fixed.is_empty());
        assert_eq!(change.score, Some(Shift { before: 100, after: 100 }));
        assert_eq!(
            change.not_compared,
            [Category::Correctness, Category::DeadCode, Category::Lint]
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_finding_never_raises_a_score_and_only_none_gives_100(
        counts in [0..5usize, 0..50, 0..50, 0..500], lines in 0..2_000_000usize, added in 0..4usize,
    ) {
        let mut more = counts;
        more[added] += 1;
        prop_assert!(score::of_findings(more, lines) <= score::of_findings(counts, lines).min(99));
    }
}
