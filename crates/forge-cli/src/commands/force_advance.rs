//! `forge force-advance`

use forge_core::pipeline::{Force, Stage};
use forge_exec::{Result, runs};

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// The stage to go to [default: the next]
    #[arg(long, value_name = "N")]
    to: Option<Stage>,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let force = Force { reason: args.reason, to: args.to };
    Ok(super::advance::render(
        context,
        runs::advance::advance(&context.project()?, context.caller, Some(&force), None)?,
    ))
}
