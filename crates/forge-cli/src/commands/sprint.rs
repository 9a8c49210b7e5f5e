//! `forge sprint`

use std::num::NonZeroUsize;

use forge_exec::Result;
use forge_exec::runs::sprint;
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Write the next sprint: what the last left open, then tasks in dependency order
    Plan {
        /// The most tasks in it
        #[arg(long, value_name = "N", default_value = "5")]
        size: NonZeroUsize,
        /// Take new tasks only from this milestone, with those that they need
        #[arg(long, value_name = "N")]
        milestone: Option<u32>,
    },
    /// Write what a sprint got done, what it carries over and what blocks it
    Review {
        /// Its number [default: the last]
        #[arg(long, value_name = "N")]
        sprint: Option<u32>,
    },
    /// Show each sprint's progress
    List,
}

pub fn run(context: &Context, command: Command) -> Result<Output> {
    let project = context.project()?;
    Ok(match command {
        Command::Plan { size, milestone } => {
            let standing = sprint::plan(&project, size, milestone)?;
            let file = standing.plan_file();
            let data = json!({ "sprint": standing.sprint, "tasks": standing.tasks, "file": file });
            Output::new(context.format, &data, || {
                format!("{}\nIt is in {file}.\n", standing.plan())
            })
        }
        Command::Review { sprint } => {
            let (standing, blockers) = sprint::review(&project, sprint)?;
            let file = standing.review_file();
            let data = json!({ "sprint": standing.sprint, "tasks": standing.tasks, "blockers": blockers, "file": file });
            Output::new(context.format, &data, || {
                format!("{}\nIt is in {file}.\n", standing.review(&blockers))
            })
        }
        Command::List => {
            let sprints = sprint::list(&project)?;
            Output::new(context.format, &json!({ "sprints": sprints }), || match &sprints[..] {
                [] => "There is no sprint yet. `forge sprint plan` makes one.\n".into(),
                all => all.iter().map(|standing| standing.headline() + "\n").collect(),
            })
        }
    })
}
