//! `forge check`

use forge_core::pipeline::Overrides;
use forge_exec::runs::check::Checked;
use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render::{ci, findings, trace};

/// How many requirements are listed, the least advanced first. `forge trace` has all.
const REQUIREMENTS: usize = 30;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Fail only on what is new since this branch left REV
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Fail on an override whose gate still fails
    #[arg(long)]
    no_overrides: bool,
    #[command(flatten)]
    formats: ci::Formats,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let overrides = if args.no_overrides { Overrides::Refused } else { Overrides::Allowed };
    let project = context.project()?;
    let exports = args.formats.exports(context, &project)?;
    let checked = runs::check::check(&project, args.base.as_deref(), overrides)?;
    let passed = checked.audit.passes(overrides);
    let runs = checked.checks.iter().map(|run| json!({ "name": run.name, "command": run.command, "verdict": run.verdict(), "millis": run.millis }));
    let data = json!({
        "passed": passed, "stage": checked.position.stage, "released": checked.position.released, "base": checked.base,
        "gates": findings::reviews_json(&checked.audit.reviews), "checks": runs.collect::<Vec<_>>(), "trace": checked.trace,
    });
    let output = Output::new(context.format, &data, || text(&checked, passed)).passing_if(passed);
    exports.write(output, |form| form.of_check(&project, &checked, overrides))
}

fn text(checked: &Checked, passed: bool) -> String {
    let reviews = &checked.audit.reviews;
    let mut text = findings::reviews(reviews);
    let mut listed: Vec<_> = checked.trace.requirements.iter().collect();
    if listed.len() > REQUIREMENTS {
        listed.sort_by_key(|traced| traced.status);
    }
    if !listed.is_empty() {
        text.push('\n');
        text.extend(
            listed
                .iter()
                .take(REQUIREMENTS)
                .map(|traced| trace::line(traced, trace::id_width(&checked.trace))),
        );
        text.push_str(&trace::summary(&checked.trace));
    }
    format!("{text}\n{}\n", findings::conclusion(checked, passed))
}
