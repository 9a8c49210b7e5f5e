//! `forge note`

use forge_exec::{Result, runs};
use forge_memory::journal::Journal;
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Which journal it goes in
    kind: Kind,
    /// What to remember, and why
    text: String,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// What was chosen
    Decision,
    /// How the work went
    Reflection,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let journal = match args.kind {
        Kind::Decision => Journal::Decisions,
        Kind::Reflection => Journal::Reflections,
    };
    runs::accept::note(&context.project()?, context.caller, journal, &args.text)?;
    Ok(Output::new(context.format, &json!({ "file": journal.file() }), || {
        format!("Added to {}.\n", journal.file())
    }))
}
