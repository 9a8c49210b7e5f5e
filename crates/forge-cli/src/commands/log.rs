//! `forge log`

use forge_exec::project::Project;
use forge_exec::{Result, runs};

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Give the one-page account in place of each iteration
    #[arg(long)]
    summary: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let account = runs::backlog::account(&Project::nearest(&context.folder))?;
    let lines = || {
        account
            .iterations
            .iter()
            .map(|iteration| format!("{:>4}  {}\n", iteration.number, iteration.words()))
            .collect::<String>()
    };
    Ok(Output::new(context.format, &account, || {
        if args.summary {
            account.markdown()
        } else {
            format!("{}{}.\n", lines(), account.headline())
        }
    }))
}
