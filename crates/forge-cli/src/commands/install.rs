//! `forge install`

use forge_exec::Result;
use forge_exec::effects::host;
use forge_exec::runs::install::{self, Step};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// List what would be done, and do none of it
    #[arg(long)]
    pub dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let steps = install::plan_install(crate::plugin::files())?;
    let done = format!(
        "Forge is installed, from {}.\nNext: start Claude Code in a project, and type `/forge:init`.\n",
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
    let describe = |step: &Step| match step {
        Step::Write(path, _) => format!("write {path}"),
        Step::Copy(from, to) => format!("copy {from} to {to}"),
        Step::Remove(path) => format!("remove {path}"),
        Step::Client(arguments) => format!("run {} {}", host::client(), arguments.join(" ")),
    };
    if !args.dry_run {
        install::perform(steps)?;
    }
    let steps: Vec<_> = steps.iter().map(describe).collect();
    Ok(Output::new(context.format, &json!({ "dry_run": args.dry_run, "steps": steps }), || {
        if args.dry_run && !steps.is_empty() {
            steps.iter().map(|step| format!("Would {step}\n")).collect()
        } else {
            done.to_owned()
        }
    }))
}
