//! `forge continue`

use forge_exec::engine::Job;
use forge_exec::project::Project;
use forge_exec::runs::task::{Call, Which};
use forge_exec::{Error, Result};

use super::work;
use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What Forge gave to know a command by [default: the task that is waiting]
    pub token: Option<String>,
    /// The answer to a question that Forge asked; give one for each, in order
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    answer: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let Some(token) = args.token else {
        return work::work_on(
            context,
            Call { answers: Some(args.answer), ..work::call(context, Which::Open(None)) },
        );
    };
    let jobs = Job::all(&Project::nearest(&context.folder));
    let job = jobs.iter().find(|job| job.token() == token).ok_or_else(|| Error::Usage {
        problem: format!("nothing is waiting as `{token}`"),
        hint: "its output has been given; to go on, give its command again".into(),
    })?;
    super::job::attend(job)
}

/// A task's job whose output nobody has had yet. Until somebody has, there is nothing to answer.
pub fn unreported(project: &Project) -> Option<Job> {
    let is_tasks = |job: &Job| {
        job.order().is_some_and(|order| {
            order.arguments.iter().any(|word| matches!(word.as_str(), "do" | "continue" | "task"))
        })
    };
    Job::all(project).into_iter().find(|job| job.has_started() && is_tasks(job))
}
