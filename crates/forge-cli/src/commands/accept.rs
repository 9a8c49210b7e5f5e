//! `forge accept`

use forge_exec::{Result, runs};
use forge_gates::id::Id;
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The requirements' IDs
    #[arg(required = true)]
    what: Vec<String>,
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let ids: Vec<_> = args.what.into_iter().map(Id::new).collect();
    let accepted = runs::accept::accept(&context.project()?, context.caller, &ids, &args.reason)?;
    let text = || accepted.iter().map(|summary| format!("Accepted: {summary}.\n")).collect();
    Ok(Output::new(context.format, &json!({ "accepted": accepted }), text))
}
