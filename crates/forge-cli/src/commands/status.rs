//! `forge status`

use std::fmt::Write;

use forge_core::pipeline::status::Status;
use forge_core::task::board::Task;
use forge_exec::effects::host;
use forge_exec::runs::observer::Observer;
use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

/// How many unfinished runs are shown.
const RUNS: usize = 5;

pub fn run(context: &Context) -> Result<Output> {
    let project = context.project()?;
    let status = runs::status::status(&project)?;
    let tasks: Vec<_> = project.board()?.tasks.into_iter().filter(Task::is_open).collect();
    let (unfinished, iteration) =
        (runs::activity::unfinished(&project)?, runs::backlog::latest(&project)?);
    let mut data = json!(Status { next: host::spell(&status.next), ..status.clone() });
    (data["tasks"], data["runs"], data["last_iteration"]) =
        (json!(tasks), json!(unfinished), json!(iteration));
    let observer = Observer::of(&project).standing()?;
    data["observer"] = json!(observer);
    let runs = unfinished
        .iter()
        .filter(|run| run.kind != "task")
        .take(RUNS)
        .map(|run| format!("`{}` {}.\n", run.title(), run.state.words()));
    let others = tasks
        .iter()
        .map(super::task::lines)
        .chain(runs)
        .chain(iteration.iter().map(|line| format!("Iteration {line}\n")));
    let others = String::from_iter(others) + &super::watch::line(&observer);
    Ok(Output::new(context.format, &data, || text(&status, &others)))
}

fn text(status: &Status, others: &str) -> String {
    let mut text = status.headline() + "\n";
    if status.stage.is_some() {
        _ = writeln!(
            text,
            "Task: {}",
            status.task.as_ref().map_or("none".into(), ToString::to_string)
        );
        _ = writeln!(
            text,
            "Blockers:{}",
            if status.blockers.is_empty() { " none recorded" } else { "" }
        );
    }
    status.blockers.iter().for_each(|blocker| _ = writeln!(text, "  {blocker}"));
    if !status.history.is_empty() {
        text.push_str("History:\n");
    }
    for event in &status.history {
        _ = writeln!(
            text,
            "{}",
            format!("  {}  stage {} {} {}", event.date, event.stage, event.result, event.notes)
                .trim_end()
        );
    }
    let slash = status
        .stage
        .filter(|_| status.next == "forge brief")
        .map(|stage| format!(", or `/forge:{}` in Claude Code", stage.command()));
    text + others + &format!("Next: `{}`{}\n", status.next, slash.unwrap_or_default())
}
