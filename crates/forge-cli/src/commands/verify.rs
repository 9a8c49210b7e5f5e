//! `forge verify`

use forge_core::evidence::plan::Depth;
use forge_exec::Result;
use forge_exec::effects::host;
use forge_exec::project::{Manner, Project, Rerun};
use forge_exec::runs::verify::{self, Request};

use crate::cli::Context;
use crate::output::Output;
use crate::render::ci;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Compare with REV [default: where the unverified work began, or the merge-base]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Run the checks' quick forms, and leave out slow checks that have none
    #[arg(long)]
    quick: bool,
    /// Run the checks even where there is evidence for the same files
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    formats: ci::Formats,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let manner = Manner {
        depth: if args.quick { Depth::Quick } else { Depth::Full },
        rerun: if args.fresh { Rerun::Everything } else { Rerun::Doubtful },
    };
    let conversation = host::variable("CLAUDE_CODE_SESSION_ID");
    let request =
        Request { base: args.base.as_deref(), conversation: conversation.as_deref(), manner };
    let project = Project::nearest(&context.folder);
    let exports = args.formats.exports(context, &project)?;
    let bundle = verify::verify(&project, request)?;
    let output = Output::new(context.format, &bundle, || bundle.markdown());
    exports
        .write(output.passing_if(bundle.verdict.passes()), |form| form.of_verify(&project, &bundle))
}
