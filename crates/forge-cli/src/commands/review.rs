//! `forge review`

use camino::Utf8PathBuf;
use forge_exec::Result;
use forge_exec::effects::host;
use forge_exec::project::Project;
use forge_exec::runs::flow::Freshness;
use forge_exec::runs::review::{self, Subject};

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A file that holds a diff, or `-` for stdin [default: the change that `verify` would judge]
    file: Option<Utf8PathBuf>,
    /// Review what differs from REV
    #[arg(long, value_name = "REV", conflicts_with = "file")]
    base: Option<String>,
    /// Ask the reviewers again, even if nothing has changed
    #[arg(long)]
    fresh: bool,
}

impl Args {
    /// Whether the diff comes on stdin.
    pub fn reads_stdin(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file == "-")
    }
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let conversation = host::variable("CLAUDE_CODE_SESSION_ID");
    let file = args.file.as_ref().map(|file| context.folder.join(file));
    let subject = match &file {
        _ if args.reads_stdin() => Subject::Stdin,
        Some(file) => Subject::File(file),
        None => {
            Subject::Change { base: args.base.as_deref(), conversation: conversation.as_deref() }
        }
    };
    let freshness = if args.fresh { Freshness::Fresh } else { Freshness::Reuse };
    let ran = review::review(&Project::nearest(&context.folder), subject, freshness)?;
    let output = Output::new(context.format, &ran, || ran.value.markdown());
    Ok(output.passing_if(ran.value.complete).unless_paused(ran.pause))
}
