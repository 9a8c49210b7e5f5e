//! Asks git to commit a run's change, and nothing of the person's, through the project's hooks and signing.

use forge_core::evidence::state::ObjectId;
use forge_core::journal::Pause;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::effects::git;
use crate::effects::history::{Conflict, Rejection};
use crate::effects::worktree::Worktree;
use crate::engine::Run;
use crate::project::Ground;

/// How often a commit is tried again because a hook rewrote its files.
pub(super) const REWRITES: u32 = 3;

/// What came of asking git for a commit.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Made {
    Commit {
        parent: ObjectId,
        commit: ObjectId,
    },
    /// A hook refused, in these words.
    Refusal(String),
    /// The change cannot be told from the person's in these files.
    Tangle(Conflict),
}

/// A change that is ready to be committed.
pub(super) struct Committer<'a> {
    pub run: &'a Run,
    pub worktree: &'a Worktree,
    pub ground: &'a Ground,
}

impl Committer<'_> {
    /// Makes the commit, or finds by its trailer the one that was made before a crash. Also says whether a hook rewrote the change.
    pub fn ask_git(
        &self,
        trailer: &str,
        message: impl FnOnce(&ObjectId) -> String,
    ) -> Result<((Made, bool), Ground)> {
        let worktree = self.worktree;
        let pause = |problem: String, hint: &str| {
            self.run.pause(Pause::Blocked {
                problem,
                hint: format!("{hint}, then run the command again; the work is kept"),
            })
        };
        let found = worktree.find_commit(&self.ground.head, trailer)?;
        let ground = if found.is_some() {
            self.ground.clone()
        } else {
            self.ground.absorb(worktree, |_| false)?
        };
        let parent = found.as_ref().map_or(Ok(ground.head.clone()), |commit| {
            git::commit(&worktree.top, &format!("{commit}^"))
        })?;
        let intended = match ground.onto(worktree, &parent)? {
            Ok(tree) => tree,
            Err(conflict) => return Ok(((Made::Tangle(conflict), false), ground)),
        };
        if let Some(command) = worktree.unfinished()? {
            return Err(pause(
                format!("a {command} is under way, and a commit would become part of it"),
                "finish or abort it",
            ));
        }
        let message = message(&parent);
        let mut own = if found.is_some() { Vec::new() } else { ground.files(worktree)? };
        let made = match found
            .map_or_else(|| worktree.commit(&intended, &message), |commit| Ok(Ok(commit)))?
        {
            Err(Rejection::Setup(said)) => {
                return Err(pause(
                    format!("git cannot commit: {said}"),
                    "see that `git commit` works here",
                ));
            }
            Err(Rejection::Hook(said)) => Made::Refusal(said),
            Ok(commit) => {
                let (theirs, files) =
                    (worktree.changed(&parent, &ground.base)?, ground.files(worktree)?);
                own.extend(
                    worktree
                        .changed(&intended, &commit)?
                        .into_iter()
                        .filter(|path| files.contains(path) || !theirs.contains(path)),
                );
                Made::Commit { parent, commit }
            }
        };
        let later = ground.absorb(worktree, |path| own.iter().any(|file| file == path))?;
        let is_rewritten =
            worktree.changed(&ground.work, &later.work)?.iter().any(|path| own.contains(path));
        Ok(((made, is_rewritten), later))
    }

    /// A commit stays only if it holds just the change that was verified. Says whether it did.
    pub fn keep_or_undo(&self, parent: &ObjectId, commit: &ObjectId, holds: bool) -> Result<bool> {
        let worktree = self.worktree;
        if holds && self.ground.onto(worktree, parent)? == Ok(worktree.tree_of(commit)?) {
            return worktree.follow(parent, commit).map(|()| true);
        }
        if git::commit(&worktree.top, "HEAD")? != *parent {
            git::run(
                &worktree.top,
                &[
                    "update-ref",
                    "-m",
                    "forge: undo a commit that a hook altered",
                    "HEAD",
                    parent.as_str(),
                    commit.as_str(),
                ],
            )?;
        }
        Ok(false)
    }
}
