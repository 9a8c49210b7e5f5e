//! `forge accept`

use forge_exec::project::Project;
use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Requirements' IDs; `tests` for every removal that `verify` last found; or a test's name or file
    #[arg(required = true)]
    what: Vec<String>,
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let accepted = runs::accept::accept(
        &Project::nearest(&context.folder),
        context.caller,
        &args.what,
        &args.reason,
    )?;
    let text = || accepted.iter().map(|summary| format!("Accepted: {summary}.\n")).collect();
    Ok(Output::new(context.format, &json!({ "accepted": accepted }), text))
}
