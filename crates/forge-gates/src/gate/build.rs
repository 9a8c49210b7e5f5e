//! Rules on what running the project's commands showed.

use super::{Finding, Findings, Subject};
use crate::check::{CheckKind, CheckRun, Verdict};
use crate::drift::Witnesses;
use crate::inspect::Inspection;
use crate::prose;
use crate::report::Outcome;
use crate::spec::Class;
use crate::trace::{ProblemKind, Status, TestLink, TestStatus, Trace, Traced};

fn unknown(message: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding {
        verdict: Verdict::Unknown,
        location: None,
        subject: None,
        message: message.into(),
        fix: fix.into(),
        output: String::new(),
    }
}

pub(super) fn checks(subject: Subject<'_>) -> Vec<Finding> {
    let mut findings: Vec<_> = subject.checks.iter().flat_map(shortfalls).collect();
    if !subject.checks.iter().any(|run| run.kind == CheckKind::Test) {
        findings.push(unknown(
            "no test command is known",
            "name one under `checks:` in the config, such as `test: make test`",
        ));
    }
    findings
}

pub(super) fn command(subject: Subject<'_>, command: &str) -> Vec<Finding> {
    match subject.commands.iter().find(|run| run.command == command) {
        Some(run) => shortfalls(run),
        None => shortfalls(&CheckRun::not_run(command, CheckKind::Other, command)),
    }
}

pub(super) fn inspected(subject: Subject<'_>, inspection: Inspection) -> Vec<Finding> {
    let found = subject.inspections.get(&inspection).cloned();
    found.unwrap_or_else(|| vec![unknown("it has not been inspected", "run the gate again")])
}

/// A finding for each failed test, or else one for the run.
fn shortfalls(run: &CheckRun) -> Vec<Finding> {
    let Some(shortfall) = run.shortfall() else { return Vec::new() };
    let finding =
        |message| Finding { verdict: shortfall.verdict, ..unknown(message, &shortfall.fix) };
    let failed =
        run.tests.iter().filter(|test| test.outcome == Outcome::Failed && run.is_evidence());
    let mut findings: Vec<_> = failed
        .map(|test| {
            let name = test.path.join(" › ");
            let output = test.message.clone().unwrap_or_default();
            Finding { output, ..finding(format!("the test `{name}` failed")) }
                .about(format!("{} {name}", test.suite))
        })
        .collect();
    if findings.is_empty() {
        let whole = Finding {
            output: run.output.clone(),
            ..finding(format!("`{}` {}", run.command, shortfall.cause))
        };
        // With no result, nobody can say which failures were meant by overriding it.
        findings.push(if run.is_evidence() { whole.about(&run.name) } else { whole });
    }
    findings
}

fn trace(subject: Subject<'_>) -> Result<&Trace, Box<Finding>> {
    subject.has_requirements()?;
    subject
        .trace
        .ok_or_else(|| Box::new(unknown("the tests have not been traced", "run the gate again")))
}

pub(super) fn proven(subject: Subject<'_>, seen: &mut Witnesses) -> Findings {
    let trace = trace(subject)?;
    seen.extend(trace.proofs(subject.spec));
    let owed = subject.spec.in_force().map(|(position, _)| &trace.requirements[position]);
    let unproven = owed.filter(|traced| {
        traced.status == Status::Failing
            || (traced.class == Class::Functional && traced.passing().is_empty())
    });
    let mut findings: Vec<_> =
        unproven.map(|traced| why_unproven(traced, trace.tests_run).about(&traced.id)).collect();
    let dangling = trace.problems.iter().filter(|problem| {
        problem.kind == ProblemKind::Dangling && !crate::links::is_document(&problem.location.file)
    });
    for problem in dangling.filter(|problem| !subject.history.accepts_dropping(&problem.id)) {
        findings.push(
            Finding::at(
                problem.location.clone(),
                &problem.message,
                "correct the ID, or remove the tag",
            )
            .about(&problem.id),
        );
    }
    Ok(findings)
}

fn why_unproven(traced: &Traced, tests_run: bool) -> Finding {
    let id = &traced.id;
    let title = prose::excerpt(&traced.title);
    let failed = traced.tests.iter().find(|test| test.status == TestStatus::Failed);
    let Some(TestLink { name, location, status, .. }) = failed.or(traced.tests.first()) else {
        let fix = format!(
            "test its acceptance criteria, with `{id}` in the test's name or in a comment directly above it"
        );
        return Finding::at(traced.location.clone(), format!("{id} ({title}) has no test"), fix);
    };
    let fix = match status {
        TestStatus::Skipped => "remove the skip and make it pass",
        TestStatus::AssertsNothing => "assert the outcome that the acceptance criteria describe",
        TestStatus::CitesTooMany => {
            "cite only what it checks, and give the others tests of their own"
        }
        TestStatus::NotRun if tests_run => "make the test command build and run it",
        TestStatus::NotRun => "get the test command to run to its end",
        TestStatus::Failed | TestStatus::Passed | TestStatus::PassedUnread => {
            "fix the code so that the test passes"
        }
    };
    let state = if failed.is_some() { "is failing" } else { "is not proven" };
    let message = format!("{id} ({title}) {state}: `{name}` {}", status.describe());
    let verdict =
        if *status == TestStatus::NotRun && !tests_run { Verdict::Unknown } else { Verdict::Fail };
    Finding {
        verdict,
        ..Finding::at(location.clone().unwrap_or(traced.location.clone()), message, fix)
    }
}

pub(super) fn unchanged(subject: Subject<'_>) -> Findings {
    let trace = trace(subject)?;
    let changed =
        subject.spec.in_force().filter(|(at, _)| trace.requirements[*at].status == Status::Changed);
    Ok(changed
        .map(|(_, requirement)| {
            let id = &requirement.id;
            let fix = format!("change one of its tests to match, or have a person run `forge accept {id} --reason \"…\"`");
            Finding::at(requirement.location.clone(), format!("{id} changed after it was proven"), fix).about(id)
        })
        .collect())
}
