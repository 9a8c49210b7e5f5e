//! `forge doctor`

use std::fmt::{Display, Write};

use forge_core::health::{Chart, Condition};
use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::doctor::{self, Patient};
use serde::Serialize;
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

pub fn run(context: &Context) -> Result<Output> {
    Ok(examine(context, doctor::doctor, Chart::overall))
}

/// Has a chart made, and prints it with its verdict.
pub fn examine<V: Serialize + Display>(
    context: &Context,
    chart: fn(Patient<'_>) -> Chart,
    verdict: fn(&Chart) -> V,
) -> Output {
    let (project, plugin) = (Project::around(&context.folder), &crate::plugin::files());
    let chart = chart(Patient { project: project.as_ref(), plugin, caller: context.caller });
    let verdict = verdict(&chart);
    let output =
        Output::new(context.format, &json!({ "verdict": verdict, "checks": chart }), || {
            let mut text = String::new();
            for it in &chart.0 {
                let mark = if it.condition == Condition::Healthy {
                    "ok".into()
                } else {
                    it.condition.to_string()
                };
                let message = it.message.replace('\n', &format!("\n{:18}", ""));
                _ = writeln!(text, "{mark:<8} {:<8} {message}", it.subject);
                it.fix.iter().for_each(|fix| _ = writeln!(text, "{:17} fix: {fix}", ""));
            }
            text + &format!("Forge is {verdict}.\n")
        });
    output.passing_if(chart.overall() == Condition::Healthy)
}
