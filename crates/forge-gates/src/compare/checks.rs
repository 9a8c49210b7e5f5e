//! Compares the checks as wholes: how each ended, and what each runs.

use super::{CheckPair, Comparison, Edit, Note, RegressionKind, Sides, definition};
use crate::check::{CheckKind, CheckRun, Ending, Verdict};
use crate::report::Outcome;
use crate::{links, source};

/// What runners and compilers say when something that git does not hold is missing.
const MISSING: [&str; 9] = [
    "ModuleNotFoundError",
    "ImportError",
    "Cannot find module",
    "Cannot find package",
    "ERR_MODULE_NOT_FOUND",
    "No such file or directory",
    "failed to load manifest",
    "no required module provides",
    "KeyError",
];

pub(super) fn compare(sides: Sides<'_>, found: &mut Comparison) {
    for pair in sides.checks {
        match (&pair.before, &pair.after) {
            (Some(old), None) => found.regress(
                RegressionKind::RunsLess,
                old.name.clone(),
                None,
                "is no longer a check".into(),
                "",
            ),
            (_, Some(new)) => {
                outcome(sides, pair.before.as_ref(), new, found);
                coverage(pair, new, found);
            }
            (None, None) => {}
        }
    }
    let runs = || sides.checks.iter().flat_map(|pair| pair.before.iter().chain(&pair.after));
    let untouched =
        sides.edits.iter().all(|edit| links::is_document(edit.path())) && !sides.edits.is_empty();
    let tested = runs().any(|run| run.kind == CheckKind::Test);
    if found.unknowns.is_empty()
        && !runs().any(|run| run.count(Outcome::Passed) > 0)
        && (tested || !untouched)
    {
        found.unknowns.push(
            if tested { "no test passed on either side" } else { "no test command ran" }.into(),
        );
    }
}

fn outcome(sides: Sides<'_>, old: Option<&CheckRun>, new: &CheckRun, found: &mut Comparison) {
    let is_test = new.kind == CheckKind::Test;
    let has_tests = sides.paths[0].iter().any(|path| source::is_test_file(path))
        || sides.edits.iter().any(|edit| edit.text_before().contains("#[test]"));
    let brings_tests = sides.edits.iter().any(|edit| {
        edit.concerns_tests()
            || (edit.before.is_none() && new.command.contains(edit.path().as_str()))
    });
    let is_first = !has_tests && brings_tests;
    let unjudged = old.and_then(|old| Some((old, old.shortfall()?))).filter(|(old, shortfall)| {
        // A baseline that had no tests yet is nothing to compare with, and nothing is amiss.
        if is_test && is_first {
            false
        } else {
            (shortfall.verdict == Verdict::Unknown && old.ending != Ending::Exited(0))
                || lacks_set_up(old, new, sides.edits)
        }
    });
    if let Some((old, shortfall)) = &unjudged {
        let last = old
            .output
            .trim_end()
            .lines()
            .rfind(|line| MISSING.iter().any(|mark| line.contains(mark)));
        let detail =
            last.map(|line| format!(" ({})", crate::prose::excerpt(line))).unwrap_or_default();
        found.unknowns.push(format!("on the baseline `{}` {}{detail}; `workspace.copy` and `workspace.setup` prepare its checkout", old.command, shortfall.cause));
    }
    let failed_before = old.is_some_and(|old| old.verdict() == Verdict::Fail);
    let Some(shortfall) = new.shortfall() else {
        let was_silent = is_test && !is_first && old.is_some_and(|old| old.tests.is_empty());
        let by_itself = !is_test || was_silent;
        found.review.extend((was_silent && unjudged.is_none()).then(|| Note {
            location: None,
            message: format!(
                "`{}` named no test on the baseline, so no result could be compared",
                new.name
            ),
        }));
        found
            .fixed
            .extend((failed_before && by_itself && unjudged.is_none()).then(|| new.name.clone()));
        return;
    };
    let first_error = || {
        new.diagnostics
            .messages
            .first()
            .or(new.problems.first())
            .map(|error| format!(": {error}"))
            .unwrap_or_default()
    };
    let mut fails = |message: String| {
        found.regress(RegressionKind::CheckFails, new.name.clone(), None, message, "")
    };
    let new_problem = new
        .problems
        .iter()
        .find(|_| old.is_some_and(|old| old.problems.len() < new.problems.len()));
    match old {
        _ if shortfall.verdict == Verdict::Unknown => {
            found.unknowns.push(format!("`{}` {}; {}", new.command, shortfall.cause, shortfall.fix))
        }
        _ if unjudged.is_some() => {}
        // Failed tests speak for themselves, unless the run also broke off.
        _ if new.count(Outcome::Failed) > 0 => {
            new_problem.into_iter().for_each(|problem| fails(format!("broke off: {problem}")))
        }
        Some(old)
            if failed_before
                && (!is_test
                    || (old.count(Outcome::Passed) <= new.count(Outcome::Passed)
                        && new_problem.is_none())) =>
        {
            match new.diagnostics.beyond(&old.diagnostics)[..] {
                [first, ..] => fails(format!(
                    "has {} errors, from {}; one that is new: {first}",
                    new.diagnostics.errors, old.diagnostics.errors
                )),
                [] if new.diagnostics.errors > old.diagnostics.errors => fails(format!(
                    "has {} errors, from {}",
                    new.diagnostics.errors, old.diagnostics.errors
                )),
                [] => {
                    found.fixed.extend(
                        (new.diagnostics.errors < old.diagnostics.errors)
                            .then(|| format!("some errors of {}", new.name)),
                    );
                    found.still_failing.push(new.name.clone());
                }
            }
        }
        _ => fails(format!("{}{}", shortfall.cause, first_error())),
    }
}

/// Whether the baseline failed for want of something that the person's checkout has and the change did not bring.
fn lacks_set_up(old: &CheckRun, new: &CheckRun, edits: &[Edit]) -> bool {
    let complaints = |run: &CheckRun| -> Vec<String> {
        let messages = run
            .tests
            .iter()
            .filter(|test| test.outcome == Outcome::Failed)
            .filter_map(|test| test.message.as_deref());
        let lines = messages.chain([run.output.as_str()]).flat_map(str::lines);
        lines
            .filter(|line| MISSING.iter().any(|mark| line.contains(mark)))
            .map(str::to_owned)
            .collect()
    };
    let explained = |line: &String| {
        let names = line
            .split(['\'', '"', '`'])
            .skip(1)
            .step_by(2)
            .filter_map(|name| name.rsplit(['/', '.']).find(|part| part.len() > 2));
        names.into_iter().any(|name| {
            edits.iter().any(|edit| {
                edit.path().as_str().contains(name)
                    || edit.text_before().matches(name).count()
                        != edit.text_after().matches(name).count()
            })
        })
    };
    let is_dead = old.verdict() == Verdict::Fail
        && (old.count(Outcome::Passed) == 0 || !old.problems.is_empty());
    let own = complaints(old);
    is_dead && complaints(new).is_empty() && !own.is_empty() && !own.iter().any(explained)
}

fn coverage(pair: &CheckPair, new: &CheckRun, found: &mut Comparison) {
    let Some([before, after]) = pair.definitions.as_ref().filter(|[before, after]| before != after)
    else {
        return;
    };
    match definition::loss(before, after, new.kind) {
        Some(loss) => found.regress(
            RegressionKind::RunsLess,
            new.name.clone(),
            None,
            format!("runs less: {loss}"),
            &after.join("\n"),
        ),
        None => found.review.push(Note {
            location: None,
            message: format!("the check `{}` now runs `{}`", new.name, after.join("; ")),
        }),
    }
}
