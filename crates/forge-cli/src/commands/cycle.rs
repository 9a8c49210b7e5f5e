//! `forge cycle`

use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Start the next cycle at stage 1, keeping the requirements (a person only)
    Start,
}

pub fn run(context: &Context, Command::Start: Command) -> Result<Output> {
    let position = runs::rewind::start_cycle(&context.project()?, context.caller)?;
    Ok(Output::new(
        context.format,
        &json!({ "cycle": position.cycle, "stage": position.stage }),
        || {
            let kept = format!("{}/{}", forge_core::layout::CYCLES, position.cycle - 1);
            format!(
                "Cycle {} has started. The last one's receipts and release are in {kept}.\n{}",
                position.cycle,
                render::position(position)
            )
        },
    ))
}
