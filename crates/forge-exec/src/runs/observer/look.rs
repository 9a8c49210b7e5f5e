//! One look at the work in hand: the uncommitted files, and the commits made here since it began.

use camino::Utf8Path;
use forge_core::evidence::state::{Former, ObjectId, TreeState};
use forge_core::layout;
use forge_core::observer::reading::{Question, Reading};
use forge_core::observer::{self, Mark, Sight};
use forge_gates::compare::Edit;
use serde::{Deserialize, Serialize};

use super::Observer;
use crate::Result;
use crate::effects::objects::Content;
use crate::effects::worktree::{Commits, Status, Worktree};
use crate::effects::{host, tree};
use crate::project::Project;
use crate::runs::{background, why};

/// When a look may put a question to a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Asking {
    /// It may not.
    Never,
    /// Once enough time has passed since the last.
    Sparingly,
    /// Whenever the question is new.
    Now,
}

/// Looks, and brings the notebook up to date. None of the project's commands is run.
pub fn look(project: &Project, asking: Asking) -> Result<()> {
    let (observer, worktree, config) =
        (Observer::of(project), project.worktree()?, project.config()?);
    let status = worktree.status()?;
    let now = Mark { head: status.state.head.clone(), at: host::now() };
    let is_on = observer.wish().is_some();
    let start = if is_on { observer.notebook().start(&now) } else { now.clone() };
    let after = worktree.capture(&status)?;
    let before = undone(&worktree, &start, &status, &after)?;
    let (edits, records): (Vec<_>, Vec<_>) = worktree
        .edits(&before, &after)?
        .into_iter()
        .partition(|edit| layout::is_in_tree(edit.path()));
    let trace = why::trace_if_specified(project)?;
    let unnamed = &project.unnamed(&edits, &tree::list(&project.root)?);
    let notes =
        observer::notes(Sight { edits: &edits, ratings: &config.risk, unnamed, trace: &trace });
    let question = Question::of(&trace, &edits);
    let subjects = question.as_ref().map(Question::subjects).unwrap_or_default();
    observer.change(|book| book.enter([start, now.clone()], notes, &subjects))?;

    let Some(question) = question.filter(|_| asking != Asking::Never) else { return Ok(()) };
    let others = edits.iter().chain(&records).flat_map(Edit::paths);
    let others = Vec::from_iter(others.filter(|file| !question.concerns(file)));
    let diff = worktree.readable_patch(&before, &after, &others)?;
    let read = |file: &Utf8Path| project.read(file).ok().flatten().unwrap_or_default();
    let request = question.request(&config.agents, &project.root, &diff, read);
    let digest = request.digest();
    let is_time = observer.change(|book| match asking {
        Asking::Now => !book.has_asked(digest),
        _ => book.may_ask(digest, now.at),
    })?;
    if !is_time {
        return Ok(());
    }
    let reading = match background::ask(project, request) {
        Ok(Ok(answer)) => answer.data::<Reading>().map_err(|failure| failure.to_string()),
        Ok(Err(excuse)) => {
            host::narrate(&format!("no model has read the change: {excuse}"));
            return Ok(());
        }
        Err(error) => Err(error.explained()),
    };
    let doubts = reading
        .inspect_err(|cause| host::narrate(&format!("no model has read the change: {cause}")));
    observer.change(|book| book.hear(digest, now.at, doubts.ok().map(|it| question.doubts(it))))
}

/// The working tree without the work in hand. What was pulled or switched to stays in it.
fn undone(
    worktree: &Worktree,
    start: &Mark,
    status: &Status,
    after: &ObjectId,
) -> Result<ObjectId> {
    let then = TreeState {
        head: start.head.clone().or(status.state.head.clone()),
        ..TreeState::default()
    };
    let since = Commits::MadeSince(start.at.as_nanosecond() as i64);
    let undo = |(path, former)| match former {
        Former::Committed(commit) => (path, Content::AsIn(commit)),
        Former::Absent | Former::Loose(_) => (path, Content::Absent),
    };
    worktree.compose(
        after,
        worktree.changes(&then, &status.state, since)?.into_iter().map(undo).collect(),
    )
}
