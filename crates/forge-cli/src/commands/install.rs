//! `forge install`

use forge_exec::Result;
use forge_exec::effects::host;
use forge_exec::runs::install::{self, Step};
use forge_exec::runs::statusline;
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// List what would be done, and do none of it
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Debug, clap::Args)]
pub struct Install {
    #[command(flatten)]
    args: Args,
    /// Also show Forge in Claude Code's status line, unless you have one
    #[arg(long)]
    statusline: bool,
}

pub fn run(context: &Context, Install { args, statusline: wanted }: Install) -> Result<Output> {
    let mut steps = install::plan_install(&crate::plugin::files())?;
    let offer = if wanted {
        statusline::plan_set()?
    } else {
        statusline::plan_set().ok().flatten().filter(|_| !steps.is_empty())
    };
    let asks = offer.is_some() && !wanted && !args.dry_run && host::is_attended();
    let agreed = wanted
        || (asks
            && host::ask("Show Forge's progress in Claude Code's status line? [y/N]")?
                .to_lowercase()
                .starts_with('y'));
    match offer {
        // It goes first, since the client writes to the same file.
        Some(step) if agreed => steps.insert(0, step),
        Some(_) if !asks => host::narrate(
            "`forge install --statusline` also shows progress in Claude Code's status line",
        ),
        None if wanted => host::narrate(
            "you have a status line, so it stays; `forge statusline` prints Forge's part for it",
        ),
        _ => {}
    }
    let done = format!(
        "Forge is installed, from {}.\nNext, in a project: `forge init --no-pipeline` holds agents to evidence, and `forge init` adds the twelve gated stages.\n",
        install::marketplace()
    );
    carry_out(
        context,
        &args,
        &steps,
        if steps.is_empty() { "Forge is installed and up to date.\n" } else { &done },
    )
}

/// Performs the steps and says `done`, or in a dry run lists them.
pub fn carry_out(context: &Context, args: &Args, steps: &[Step], done: &str) -> Result<Output> {
    let listed: Vec<_> = steps.iter().map(Step::to_string).collect();
    if !args.dry_run {
        install::perform(steps)?;
    }
    let steps = listed;
    Ok(Output::new(context.format, &json!({ "dry_run": args.dry_run, "steps": steps }), || {
        if args.dry_run && !steps.is_empty() {
            steps.iter().map(|step| format!("Would {step}\n")).collect()
        } else {
            done.to_owned()
        }
    }))
}
