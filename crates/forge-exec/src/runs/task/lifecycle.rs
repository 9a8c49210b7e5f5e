//! `task`: sets tasks aside, adds them and closes them. No file of the project is touched.

use forge_core::guard::Act;
use forge_core::journal::{Head, State};
use forge_core::pipeline::Stage;
use forge_core::task::board::{Blocks, Status, Task, TaskId};
use jiff::Timestamp;

use super::KIND;
use crate::Result;
use crate::effects::host::Caller;
use crate::engine::{Registry, Run};
use crate::project::Project;

/// Sets a task aside. If it is running, it stops before its next step.
pub fn park(project: &Project, name: Option<&str>, reason: Option<String>) -> Result<Task> {
    let task = change(project, name, |board, id| board.park(id, reason, Timestamp::now()))?;
    run_of(project, &task.id)?
        .map(|run| Registry::of(project).stop(&run.id))
        .transpose()
        .map(|_| task)
}

/// Adds a child to the task that was worked last.
pub fn spawn(project: &Project, caller: Caller, text: &str, blocks: Blocks) -> Result<Task> {
    if project.stage()?.is_some_and(|stage| stage < Stage::BUILD) {
        caller.permit(Act::OpenTask)?;
    }
    project.change_board(|board| {
        let parent = board.find(None)?.id.clone();
        let child = board.spawn(&parent, text, blocks, Timestamp::now())?;
        Ok(board.get(&child).expect("it has just been added").clone())
    })
}

/// Completes or abandons a task as it stands. Its changes stay in the working tree, and its papers too.
pub fn close(
    project: &Project,
    name: Option<&str>,
    status: Status,
    reason: Option<String>,
) -> Result<Task> {
    let note = reason.clone().filter(|_| status == Status::Completed);
    let reason = Some(reason.unwrap_or_else(|| "closed by hand".into()));
    let task =
        change(project, name, |board, id| board.close(id, status, reason, Timestamp::now()))?;
    match run_of(project, &task.id)? {
        Some(Head { state: State::Running(_), id, .. }) => _ = Registry::of(project).stop(&id)?,
        Some(run) => {
            Run::open(project, KIND, &run.key, Default::default())?.finish("closed by hand")?
        }
        None => {}
    }
    note.iter().for_each(|note| project.memory().task_note(note));
    project.audit("task-closed", &task);
    project.carry(&task.id, None).map(|()| task)
}

fn change(
    project: &Project,
    name: Option<&str>,
    change: impl FnOnce(&mut forge_core::task::board::Board, &TaskId),
) -> Result<Task> {
    project.change_board(|board| {
        let id = board.find(name)?.id.clone();
        change(board, &id);
        Ok(board.get(&id).expect("the task touched last is kept").clone())
    })
}

fn run_of(project: &Project, id: &TaskId) -> Result<Option<Head>> {
    Ok(Registry::of(project)
        .list()?
        .into_iter()
        .find(|run| run.kind == KIND && run.key == id.as_str() && !run.is_finished()))
}
