//! `forge task`

use std::fmt::Write;

use forge_core::markup::word;
use forge_core::task::board::{Blocks, Status, Task};
use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::task::{Which, lifecycle};
use serde_json::json;

use super::work;
use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show the tasks, the open ones first
    List,
    /// Set a task aside; if it is running, it stops before its next step
    Park(Why),
    /// Go on with a task, and park the active one
    #[command(visible_alias = "switch")]
    Resume {
        /// Its ID, or the start of it [default: the one that was worked last]
        id: Option<String>,
    },
    /// Add a task that the present one gave rise to
    Spawn {
        /// What to do
        #[arg(required = true)]
        task: Vec<String>,
        /// Hold the present task up until this one is closed
        #[arg(long)]
        blocks_parent: bool,
    },
    /// Close a task as done, with no verdict of Forge's
    Complete(Why),
    /// Give a task up; its changes and papers stay
    Abandon(Why),
}

#[derive(Debug, clap::Args)]
pub struct Why {
    /// The reason, or a note
    reason: Vec<String>,
    /// The task's ID, or the start of it [default: the one that was worked last]
    #[arg(long)]
    id: Option<String>,
}

impl Why {
    fn reason(&self) -> Option<String> {
        Some(self.reason.join(" ")).filter(|reason| !reason.trim().is_empty())
    }
}

pub fn run(context: &Context, command: Command) -> Result<Output> {
    let project = Project::nearest(&context.folder);
    let mut tasks = match command {
        Command::Resume { id } => {
            return work::work_on(context, work::call(context, Which::Open(id.as_deref())));
        }
        Command::List => project.board()?.tasks,
        Command::Park(why) => vec![lifecycle::park(&project, why.id.as_deref(), why.reason())?],
        Command::Complete(why) => {
            vec![lifecycle::close(&project, why.id.as_deref(), Status::Completed, why.reason())?]
        }
        Command::Abandon(why) => {
            vec![lifecycle::close(&project, why.id.as_deref(), Status::Abandoned, why.reason())?]
        }
        Command::Spawn { task, blocks_parent } => {
            vec![lifecycle::spawn(
                &project,
                context.caller,
                &task.join(" "),
                if blocks_parent { Blocks::Parent } else { Blocks::Nothing },
            )?]
        }
    };
    tasks.sort_by_key(|task| task.status);
    let text = || {
        if tasks.is_empty() {
            "No tasks. Start one with `forge do \"<task>\"`.\n".into()
        } else {
            tasks.iter().map(lines).collect()
        }
    };
    Ok(Output::new(context.format, &json!({ "tasks": tasks }), text))
}

pub fn lines(task: &Task) -> String {
    let mut text = format!("{:<9}  {}  {:.60}\n", word(&task.status), task.id, task.title());
    let phase =
        task.phase.as_ref().filter(|_| task.status == Status::Active).map(|phase| phase.words());
    let parent = task.parent.as_ref().map(|parent| format!("spawned from `{parent}`"));
    phase
        .iter()
        .chain(&task.reason)
        .chain(&parent)
        .for_each(|line| _ = writeln!(text, "           {line}"));
    text
}
