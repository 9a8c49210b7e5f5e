//! `forge reopen`

use forge_core::pipeline::Stage;
use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The stage to work again. It and those after it must pass again; no file of yours changes
    #[arg(value_name = "N")]
    stage: Stage,
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let position = runs::rewind::reopen(
        &context.project()?,
        context.caller,
        args.stage,
        args.reason.as_deref(),
    )?;
    Ok(Output::new(context.format, &json!({ "stage": position.stage }), || {
        render::position(position)
    }))
}
