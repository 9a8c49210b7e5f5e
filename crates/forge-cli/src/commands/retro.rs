//! `forge retro`

use forge_exec::Result;
use forge_exec::runs::retro::{Written, retro};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Replace a retrospective that someone has written
    #[arg(long)]
    force: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let written = if args.force { Written::Replace } else { Written::Keep };
    let (file, text) = retro(&context.project()?, written)?;
    Ok(Output::new(context.format, &json!({ "file": file, "text": text }), || {
        format!("{text}\nWritten to {file}. Add the causes that the record does not show.\n")
    }))
}
