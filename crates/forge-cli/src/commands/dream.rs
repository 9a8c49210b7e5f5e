//! `forge dream`

use forge_exec::Result;
use forge_exec::runs::dream::{advise, dream};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Also ask a model which of each pair to keep, within the daily cap on background work
    #[arg(long)]
    pub deep: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = context.project()?;
    let dreamt = dream(&project)?;
    let advice = if args.deep { advise(&project, &dreamt)? } else { None };
    let mut data = json!(dreamt.dream);
    (data["file"], data["advice"]) = (json!(dreamt.file), json!(advice));
    Ok(Output::new(context.format, &data, || {
        format!("{}{}\nKept in {}.\n", dreamt.digest, advice.unwrap_or_default(), dreamt.file)
    }))
}
