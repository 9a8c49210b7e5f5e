//! `forge hygiene`

use camino::Utf8PathBuf;
use forge_core::hygiene::Extent;
use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::hygiene::{self, Request};
use forge_gates::hygiene::Depth;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Judge only this folder
    #[arg(long, value_name = "DIR")]
    module: Option<Utf8PathBuf>,
    /// Add mutation testing, on a copy of the project. It may take hours
    #[arg(long)]
    deep: bool,
    /// Have a model read the findings against the code. This costs money
    #[arg(long)]
    read: bool,
    /// Add a parked task for the P0 and P1 findings of each file and category
    #[arg(long)]
    park: bool,
    /// List every finding, not only the most urgent
    #[arg(long)]
    all: bool,
}

impl Args {
    /// Any scan may be: a first run of clippy builds every dependency.
    pub fn is_long(&self) -> bool {
        true
    }
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let request = Request {
        module: args.module.map(|module| context.folder.join(module)),
        depth: if args.deep { Depth::Deep } else { Depth::Static },
        read: args.read,
        park: args.park,
        caller: context.caller,
    };
    let ran = hygiene::scan(&Project::nearest(&context.folder), &request)?;
    let extent = if args.all { Extent::All } else { Extent::Brief };
    let output = Output::new(context.format, &ran, || ran.value.markdown(extent));
    Ok(output.passing_if(ran.value.passes()).unless_paused(ran.pause))
}
