//! `forge continue`

use forge_exec::engine::Job;
use forge_exec::project::Project;
use forge_exec::{Error, Result};

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What Forge gave to know a command by
    token: String,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let jobs = Job::all(&Project::nearest(&context.folder));
    let job = jobs.iter().find(|job| job.token() == args.token).ok_or_else(|| Error::Usage {
        problem: format!("nothing is waiting as `{}`", args.token),
        hint: "its output has been given; to go on, give its command again".into(),
    })?;
    super::job::attend(job)
}
