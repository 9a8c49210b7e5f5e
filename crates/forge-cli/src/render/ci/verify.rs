//! A case for each way in which a change can fall short, and for each check.

use forge_core::evidence::bundle::{Bundle, Row};
use forge_core::layout;
use forge_core::markup::word;
use forge_gates::check::Verdict;
use forge_gates::compare::{Regression, RegressionKind};
use forge_gates::location::Location;

use super::{Case, Finding, Weight};

const KINDS: [RegressionKind; 8] = {
    use RegressionKind::*;
    [CheckFails, NewFailure, Deleted, NotRun, Skipped, ExpectedToFail, Weakened, RunsLess]
};

fn promise(kind: RegressionKind) -> &'static str {
    match kind {
        RegressionKind::CheckFails => "No check fails that passed",
        RegressionKind::NewFailure => "No test fails that passed or is new",
        RegressionKind::Deleted => "No test is deleted",
        RegressionKind::NotRun => "Every test that ran still runs",
        RegressionKind::Skipped => "No test is newly skipped",
        RegressionKind::ExpectedToFail => "No test is newly expected to fail",
        RegressionKind::Weakened => "No test asserts less",
        RegressionKind::RunsLess => "No check runs less",
    }
}

pub fn cases(bundle: &Bundle) -> Vec<Case> {
    let found = &bundle.comparison;
    let case = |id: String, description: &str, findings| Case {
        suite: "Comparison".into(),
        id,
        description: description.into(),
        home: home(bundle),
        findings,
    };
    let regression = |weight, it: &Regression| {
        Finding::new(weight, it.location.as_ref(), format!("`{}` {}", it.name, it.message))
    };
    let worse = KINDS.map(|kind| {
        let fix = match kind.is_removal() {
            true => "put it back, or have a person run `forge accept tests`",
            false => "run `forge verify`, and fix what fails",
        };
        let failures = (found.regressions.iter().filter(|it| it.kind == kind))
            .map(|it| Finding { fix: fix.into(), ..regression(Weight::Failure, it) });
        let accepted = (found.accepted.iter().filter(|it| it.kind == kind))
            .map(|it| regression(Weight::Excused("accepted by a person".into()), it));
        case(word(&kind), promise(kind), failures.chain(accepted).collect())
    });
    let named = |names: &[String], weight: Weight, words: &str| {
        names
            .iter()
            .map(|name| Finding::new(weight.clone(), None, format!("`{name}` {words}")))
            .collect()
    };
    let unknowns = found.unknowns.iter().map(|why| Finding::new(Weight::Unknown, None, why));
    let notes = (found.review.iter())
        .map(|note| Finding::new(Weight::Warning, note.location.as_ref(), &note.message));
    let others = [
        case("not-judged".into(), "Everything could be judged", unknowns.collect()),
        case("for-review".into(), "Nothing needs a person's look", notes.collect()),
        case(
            "flaky".into(),
            "No test is flaky",
            named(&found.flaky, Weight::Warning, "failed, then passed"),
        ),
        case(
            "already-failing".into(),
            "Nothing was failing already",
            named(&found.still_failing, Weight::Inherited, "fails on the baseline too"),
        ),
    ];
    worse.into_iter().chain(others).collect()
}

/// One that does not pass counts against the change only where the verdict is against it.
pub fn checks(bundle: &Bundle) -> impl Iterator<Item = Case> {
    let case = |row: &Row| {
        let after = row.after.as_ref()?;
        let is_old = row.before.as_ref().is_some_and(|before| before.cause == after.cause);
        let weight = match after.verdict {
            _ if is_old => Weight::Inherited,
            _ if bundle.verdict.passes() => Weight::Warning,
            Verdict::Unknown => Weight::Unknown,
            _ => Weight::Failure,
        };
        let finding = |cause| Finding {
            output: after.output.clone(),
            ..Finding::new(weight, None, format!("`{}` {cause}", after.command))
        };
        Some(Case {
            suite: "Checks".into(),
            id: row.name.clone(),
            description: after.command.clone(),
            home: home(bundle),
            findings: Vec::from_iter(after.cause.as_ref().map(finding)),
        })
    };
    bundle.checks.iter().filter_map(case)
}

/// A pull request shows only findings in the files that it changes.
fn home(bundle: &Bundle) -> Location {
    let riskiest = bundle.files.iter().max_by_key(|file| (file.risk, file.lines));
    Location::top(riskiest.map_or(layout::CONFIG, |file| file.path.as_str()))
}
