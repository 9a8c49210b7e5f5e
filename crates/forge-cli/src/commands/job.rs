//! Long commands that an agent asks for: `forge job` runs one apart, and the agent's call attends.

use camino::Utf8PathBuf;
use clap::Parser;
use forge_core::journal::Pause;
use forge_exec::Result;
use forge_exec::effects::host::Caller;
use forge_exec::engine::{Job, Printed};

use crate::cli::Cli;
use crate::output::{Exit, Format, Output};

#[derive(Debug, clap::Args)]
pub struct Args {
    folder: Utf8PathBuf,
}

pub fn run(args: Args) -> Result<Output> {
    Job::at(&args.folder).perform(|order| {
        let caller = if order.by_person { Caller::Person } else { Caller::Agent };
        let words = std::iter::once("forge".into()).chain(order.arguments);
        let output = Cli::try_parse_from(words).map_or_else(
            |error| Output::usage(&error, Format::Text),
            |cli| cli.run_apart(&order.folder, caller),
        );
        Printed { stdout: output.stdout, stderr: output.stderr, status: output.exit as u8 }
    })?;
    Ok(Output { stdout: String::new(), stderr: String::new(), exit: Exit::Done })
}

/// What a job prints, or that it needs more time.
pub fn attend(job: &Job) -> Result<Output> {
    let hint = format!("run `forge continue {}` to wait for it", job.token());
    let Printed { stdout, stderr, status } =
        job.attend()?.ok_or(Pause::Blocked { problem: "it is still at work".into(), hint })?;
    let exits = [Exit::Done, Exit::Against, Exit::Paused, Exit::Interrupted];
    Ok(Output {
        stdout,
        stderr,
        exit: exits.into_iter().find(|exit| *exit as u8 == status).unwrap_or(Exit::Bad),
    })
}
