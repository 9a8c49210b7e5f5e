//! Keeps a checkout's tasks, and what each carries from one run to the next.

use camino::Utf8PathBuf;
use forge_core::crew::Role;
use forge_core::stored;
use forge_core::task::board::{Board, TaskId};
use forge_core::task::plan::{Plan, Review};
use forge_gates::risk::Size;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Ground, Project};
use crate::effects::claim::Claim;
use crate::effects::{files, git, store};
use crate::{Error, Result};

/// What a task keeps when its run ends and it does not.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Carried {
    /// Its text, with what the person has decided since.
    pub wanted: Option<String>,
    /// Its change so far.
    pub ground: Option<Ground>,
    /// Its plan, once that has passed review.
    pub plan: Option<Plan>,
    /// The reviews that led there.
    pub plan_reviews: Vec<(u32, Role, Review)>,
    /// Its size, which never falls.
    pub size: Option<Size>,
}

impl Project {
    /// Its tasks.
    pub fn board(&self) -> Result<Board> {
        let file = self.store().own.join("tasks.json");
        files::read(&file)?.map_or(Ok(Board::default()), |text| {
            stored::from_json(&text).map_err(Error::stored(file))
        })
    }

    /// Changes its tasks. Other processes wait.
    pub fn change_board<T>(&self, change: impl FnOnce(&mut Board) -> Result<T>) -> Result<T> {
        let _lock = Claim::wait(&self.store().own.join("tasks.lock"))?;
        let mut board = self.board()?;
        let value = change(&mut board)?;
        files::write(
            &self.store().own.join("tasks.json"),
            serde_json::to_vec(&board).expect("a board is valid JSON"),
        )?;
        Ok(value)
    }

    /// The same, for a change that cannot fail.
    pub(crate) fn mark_board(&self, change: impl FnOnce(&mut Board, Timestamp)) -> Result<()> {
        self.change_board(|board| {
            change(board, Timestamp::now());
            Ok(())
        })
    }

    fn carried_file(&self, id: &TaskId) -> Utf8PathBuf {
        self.store().own.join(format!("carried/{id}.json"))
    }

    /// What a task has from before.
    pub(crate) fn carried(&self, id: &TaskId) -> Option<Carried> {
        store::load(&self.carried_file(id))
    }

    /// Keeps what a task has so far, or with `None` lets it go. Refs keep git from pruning its trees.
    pub(crate) fn carry(&self, id: &TaskId, carried: Option<&Carried>) -> Result<()> {
        let ground = carried.and_then(|carried| carried.ground.as_ref());
        let refs = match ground {
            Some(Ground { base, work, .. }) => format!(
                "update refs/forge/tasks/{id}/base {base}\nupdate refs/forge/tasks/{id}/work {work}\n"
            ),
            None => {
                format!("delete refs/forge/tasks/{id}/base\ndelete refs/forge/tasks/{id}/work\n")
            }
        };
        git::output(git::feed(git::command(&self.root).args(["update-ref", "--stdin"]), refs)?)?;
        carried.map_or_else(
            || files::remove(&self.carried_file(id)),
            |carried| store::save(&self.carried_file(id), carried),
        )
    }

    /// Whether a task has been open here since a time, which opens the code at any stage.
    pub(crate) fn has_task_since(&self, nanos: i64) -> bool {
        let is_recent = |board: Board| {
            board.active().is_some()
                || board.tasks.iter().any(|task| {
                    task.phase.is_some() && task.updated.as_nanosecond() >= nanos.into()
                })
        };
        self.board().is_ok_and(is_recent)
    }
}
