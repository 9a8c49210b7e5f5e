//! `forge cost`

use std::fmt::Write;

use forge_core::spend::{Money, Statement, Total};
use forge_exec::project::Project;
use forge_exec::{Result, runs};

use crate::cli::Context;
use crate::output::Output;
use crate::render::{count, rounded};

/// How many runs the text shows. JSON has them all.
const RUNS_SHOWN: usize = 10;

pub fn run(context: &Context) -> Result<Output> {
    let statement = runs::cost::cost(&Project::nearest(&context.folder))?;
    Ok(Output::new(context.format, &statement, || text(&statement)))
}

fn text(Statement { today, month, reserved_usd, caps, runs, roles }: &Statement) -> String {
    let mut text = format!(
        "Today (UTC):  {} of {}\nLast 30 days: {} of {}\nOne run may spend {}.\n",
        rounded(today.usd),
        caps.daily_usd,
        rounded(month.usd),
        caps.monthly_usd,
        caps.run_usd
    );
    if *reserved_usd > Money::ZERO {
        _ = writeln!(text, "Running dispatches have set {} aside.", rounded(*reserved_usd));
    }
    if month.assumed_usd > Money::ZERO {
        let assumed = rounded(month.assumed_usd);
        _ = writeln!(text, "{assumed} is ceilings, charged where a dispatch's cost is unknown.");
    }
    if runs.is_empty() {
        return text;
    }
    text.push_str("\nBy run:\n");
    for run in runs.iter().take(RUNS_SHOWN) {
        text +=
            &row(&run.total, &format!("{}  {}", run.last.strftime("%Y-%m-%d %H:%M"), run.title));
    }
    if runs.len() > RUNS_SHOWN {
        let earlier = count(runs.len() - RUNS_SHOWN, "earlier run");
        _ = writeln!(text, "  and {earlier}, which `forge cost --json` lists");
    }
    text.push_str("\nBy role and model:\n");
    for role in roles {
        let model = role.model.as_ref().map(|model| format!(" on {model}")).unwrap_or_default();
        text += &row(&role.total, &format!("{}{model}", role.role));
    }
    text
}

fn row(total: &Total, subject: &str) -> String {
    let noun = if total.dispatches == 1 { "dispatch" } else { "dispatches" };
    format!("{:>10} {:>5} {noun:<10}  {subject}\n", rounded(total.usd), total.dispatches)
}
