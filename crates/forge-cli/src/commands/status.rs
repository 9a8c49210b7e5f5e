//! `forge status`

use std::fmt::Write;

use forge_core::pipeline::status::Status;
use forge_exec::effects::host;
use forge_exec::{Result, runs};

use crate::cli::Context;
use crate::output::Output;

pub fn run(context: &Context) -> Result<Output> {
    let status = runs::status::status(&context.project()?)?;
    Ok(Output::new(
        context.format,
        &Status { next: host::spell(&status.next), ..status.clone() },
        || text(&status),
    ))
}

fn text(status: &Status) -> String {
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
    text + &format!("Next: `{}`{}\n", status.next, slash.unwrap_or_default())
}
