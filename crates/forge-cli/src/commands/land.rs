//! `forge land`

use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::backlog::land::{self, Landing};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The tasks' IDs, or the starts of them [default: all that are done]
    tasks: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let landings = land::land(&Project::nearest(&context.folder), &args.tasks)?;
    let line = |Landing { id, title, commit, problem }: &Landing| match commit {
        Some(commit) => format!("Landed {id} as {commit:.10}: {title}\n"),
        None => format!("NOT LANDED {id}: {}\n", problem.as_deref().unwrap_or_default()),
    };
    let text = || match &landings[..] {
        [] => "No task is done and waiting to be landed.\n".into(),
        _ => {
            landings.iter().map(line).collect::<String>()
                + "Commit .forge/tasks.jsonl and .forge/log.md to share the record.\n"
        }
    };
    Ok(Output::new(context.format, &json!({ "tasks": landings }), text)
        .passing_if(landings.iter().all(|landing| landing.commit.is_some())))
}
