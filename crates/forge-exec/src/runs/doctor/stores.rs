//! Reads all that a project stores.

use forge_core::health::{Chart, Condition};
use forge_core::rules::Rules;
use forge_gates::check::CheckKind;

use super::Sounding;
use crate::Result;
use crate::effects::git::Repository;
use crate::effects::host;
use crate::engine::{Ledger, Registry};
use crate::project::Project;
use crate::runs::observer::Observer;
use crate::runs::{backlog, flow};

pub(super) fn examine(chart: &mut Chart, project: &Project) {
    use Condition::{Broken, Degraded, Note};
    if Repository::around(&project.root).is_none() {
        chart.ill("git", Note, "the project is not in a git repository", "run `git init`");
    }
    match chart.sound("config", Broken, project.config().and_then(|config| project.checks(&config)))
    {
        Some(checks) if checks.iter().any(|check| check.kind == CheckKind::Test) => {
            chart.well(
                "checks",
                Vec::from_iter(checks.iter().map(|it| it.name.as_str())).join(", "),
            );
        }
        Some(_) => chart.ill(
            "checks",
            Note,
            "no test command is known yet",
            "add tests, or name the command under `checks:` in .forge/config.yaml",
        ),
        None => {}
    }
    if let Some(rules) = chart.sound("rules", Broken, project.rules()) {
        examine_rules(chart, &rules);
    }
    let found = chart.0.len();
    if chart.sound("state", Broken, project.state()).flatten().is_some() {
        chart.sound("receipts", Broken, project.pipeline());
    }
    chart.sound("records", Broken, project.acceptances());
    // The guard asks whether a task is open.
    chart.sound("tasks", Broken, project.board());
    chart.sound("backlog", Degraded, backlog::examine(project));
    chart.sound("runs", Degraded, journals(project));
    chart.sound("spend", Degraded, Ledger::of(project, host::now()).read(|_| ()));
    chart.sound("memory", Degraded, project.memory().examine());
    for entry in flow::list(project) {
        let fix = format!("correct {}; `forge flow` lists the flows", entry.file);
        entry.problem.into_iter().for_each(|problem| chart.ill("flows", Degraded, problem, &fix));
    }
    if chart.0.len() == found {
        chart.well("stores", "records, tasks, runs, spend, memory and flows all read");
    }
    let observer = Observer::of(project);
    match chart.sound("observer", Degraded, observer.standing()) {
        Some(it) if it.running => chart.well("observer", "running"),
        Some(it) if it.wanted => {
            let message = observer.trouble().unwrap_or_else(|| "it is on, and not running".into());
            chart.ill("observer", Note, message, "run `forge watch`");
        }
        _ => {}
    }
}

fn journals(project: &Project) -> Result<()> {
    let registry = Registry::of(project);
    registry.list()?.iter().try_for_each(|head| registry.journal(&head.id).map(drop))
}

fn examine_rules(chart: &mut Chart, rules: &Rules) {
    for rule in rules.iter() {
        if let Some(problem) = rule.problems.first() {
            let condition =
                if rule.is_broken_guard() { Condition::Broken } else { Condition::Note };
            let fix = "correct the file; `forge rules validate` lists every problem";
            chart.ill("rules", condition, rule.locate(problem), fix);
        }
    }
    if let (total @ 1.., None) = (rules.iter().count(), rules.problems().next()) {
        let enforced = rules.iter().filter(|rule| rule.enforce).count();
        chart.well("rules", format!("{total} read, {enforced} enforced"));
    }
}
