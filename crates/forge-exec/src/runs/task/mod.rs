//! `do`: takes one task from a sentence to a proven commit, with as much ceremony as its size and risk ask.

mod building;
mod committing;
mod learning;
pub mod lifecycle;
mod planning;
mod reviewing;
mod safeguard;
mod work;

use forge_core::guard::Act;
use forge_core::journal::{Head, Pause, State};
use forge_core::task::board::{Options, Status, Task};
use forge_core::task::report::{Outcome, Report};
use jiff::Timestamp;

use self::work::Work;
use super::crew::Crew;
use crate::effects::claim::Claim;
use crate::effects::host::Caller;
use crate::engine::Registry;
use crate::project::Project;
use crate::{Error, Result};

/// The kind of a task's run.
const KIND: &str = "task";

/// Which task is meant.
#[derive(Debug, Clone, Copy)]
pub enum Which<'a> {
    /// The open one of this text, or else a new one.
    Text(&'a str),
    /// The one whose ID starts so; with no name, the one that was worked last.
    Open(Option<&'a str>),
}

/// Who is there to build and to answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Company {
    /// A person at a terminal.
    Terminal,
    /// A person's own conversation with Claude Code, which has this ID.
    Conversation(String),
    /// Nobody.
    Nobody,
}

/// One request to work on a task.
#[derive(Debug, Clone)]
pub struct Call<'a> {
    /// The task.
    pub which: Which<'a>,
    /// How a new one is to be done.
    pub options: Options,
    /// Whether to stop at the reviewed plan.
    pub plan_only: bool,
    /// From `forge continue`: what was awaited is done, and these are the answers.
    pub answers: Option<Vec<String>>,
    /// Who is there.
    pub company: Company,
    /// Who asks.
    pub caller: Caller,
}

/// Works on a task until it ends or must wait.
pub fn work_on(project: &Project, call: &Call<'_>) -> Result<Report> {
    project.worktree()?.status()?.state.head.ok_or(Error::NoCommit)?;
    let Some(_only) = Claim::take(&project.store().own.join("working.lock"))? else {
        return Err(Error::usage(
            "another task is being worked in this checkout",
            "wait for it, or stop it with `forge task park`",
        ));
    };
    let task = take_up(project, call)?;
    let id = task.id.clone();
    let attempt = || {
        let crew = Crew::open(project, KIND, id.as_str())?;
        for step in call.answers.as_ref().map_or(Vec::new(), |_| crew.run.awaited()) {
            crew.run.supply(&step.key, &call.answers)?;
        }
        let report = Work::begin(&crew, &task, call)?.carry_out()?;
        project.audit(KIND, metrics(&report));
        project.mark_board(|board, now| match report.outcome {
            Outcome::Committed | Outcome::Uncommitted => {
                board.close(&id, Status::Completed, None, now)
            }
            Outcome::Planned => board.park(&id, Some("its plan is ready".into()), now),
            Outcome::Failed => board.park(&id, report.reason.clone(), now),
        })?;
        if matches!(report.outcome, Outcome::Committed | Outcome::Uncommitted) {
            project.carry(&id, None)?;
        }
        crew.run.finish(report.headline()).map(|()| report)
    };
    attempt().inspect_err(|error| {
        if !matches!(error, Error::Paused(Pause::Waiting { .. } | Pause::Stopped)) {
            // The error that matters is the one at hand.
            _ = project.mark_board(|board, now| board.park(&id, Some(error.explained()), now));
        }
    })
}

/// The text of the task that `--existing` means when it is given none: the one that was worked last,
/// if it has ended unproven and its change is still uncommitted.
pub fn unproven(project: &Project) -> Result<Option<String>> {
    let (board, runs) = (project.board()?, Registry::of(project).list()?);
    let Ok(task) = board.find(None) else { return Ok(None) };
    let head = project.worktree()?.status()?.state.head;
    let ground = project.carried(&task.id).and_then(|carried| carried.ground);
    let is_there = ground.is_some_and(|it| it.base != it.work && Some(it.head) == head);
    Ok((is_there && (task.options.existing || !has_open_run(&runs, task)))
        .then(|| task.text.clone()))
}

fn has_open_run(runs: &[Head], task: &Task) -> bool {
    runs.iter().any(|run| run.kind == KIND && run.key == task.id.as_str() && !run.is_finished())
}

/// Finds or adds the task, and makes it the active one.
fn take_up(project: &Project, call: &Call<'_>) -> Result<Task> {
    let is_code_open =
        project.stage()?.is_none_or(|stage| stage >= forge_core::pipeline::Stage::BUILD);
    let runs = Registry::of(project).list()?;
    // A crash may come between closing a task and ending its run.
    let was_cut_short = |task: &Task| {
        task.status == Status::Completed
            && task.reason.is_none()
            && runs.iter().any(|run| {
                run.kind == KIND
                    && run.key == task.id.as_str()
                    && matches!(run.state, State::Crashed(_))
            })
    };
    project.change_board(|board| {
        let now = Timestamp::now();
        let known = match call.which {
            Which::Text(text) => board
                .tasks
                .iter()
                .find(|task| task.text == text.trim() && (task.is_open() || was_cut_short(task))),
            Which::Open(None) if board.tasks.first().is_some_and(was_cut_short) => {
                board.tasks.first()
            }
            Which::Open(name) => Some(board.find(name)?),
        };
        let id = match (known, call.which) {
            (Some(task), _) => task.id.clone(),
            (None, Which::Text(text)) => {
                if !is_code_open {
                    call.caller.permit(Act::OpenTask)?;
                }
                board.add(text, call.options, now)?
            }
            (None, Which::Open(_)) => unreachable!("a name that finds nothing is an error"),
        };
        board.activate(&id, now)?;
        board.touch(&id, now, |task| {
            let is_under_way = task.phase.is_some() && has_open_run(&runs, task);
            task.options = task.options.with(call.options, is_under_way)
        });
        Ok(board.get(&id).expect("it has just been touched").clone())
    })
}

fn metrics(report: &Report) -> serde_json::Value {
    let gates: Vec<_> = report
        .plan_reviews
        .iter()
        .map(|(round, role, review)| (round, role, review.passes()))
        .collect();
    serde_json::json!({
        "id": report.id, "size": report.size, "outcome": report.outcome, "confidence": report.confidence().0, "plan_reviews": gates,
        "fix_rounds": report.fix_rounds, "commit": report.commit, "cost_usd": report.cost,
    })
}
