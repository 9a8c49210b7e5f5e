//! Keeps a task's change apart from whatever else happens in the same working tree.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::evidence::bundle::{Baseline, Origin};
use forge_core::evidence::state::ObjectId;
use serde::{Deserialize, Serialize};

use crate::effects::history::Conflict;
use crate::effects::objects::Content;
use crate::effects::worktree::Worktree;
use crate::{Error, Result};

/// A working tree with and without a task's change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ground {
    /// The commit that is checked out.
    pub head: ObjectId,
    /// The files without the change. The person's uncommitted work is in it.
    pub base: ObjectId,
    /// The files with it.
    pub work: ObjectId,
    /// Those in which somebody else has changed the same lines.
    pub entangled: Vec<Utf8PathBuf>,
}

impl Ground {
    /// That of a task which has changed nothing yet.
    pub fn here(worktree: &Worktree) -> Result<Self> {
        let now = worktree.snapshot()?;
        Ok(Self {
            head: now.head.ok_or(Error::NoCommit)?,
            base: now.tree.clone(),
            work: now.tree,
            entangled: Vec::new(),
        })
    }

    /// Takes in the working tree as it now is. What has changed is the task's where `is_own` says so,
    /// and otherwise goes on both sides.
    pub fn absorb(&self, worktree: &Worktree, is_own: impl Fn(&Utf8Path) -> bool) -> Result<Self> {
        let now = Self::here(worktree)?;
        let mut theirs = worktree.changed(&self.work, &now.work)?;
        theirs.retain(|path| !is_own(path));
        let mut next = Self { base: self.base.clone(), entangled: self.entangled.clone(), ..now };
        while !theirs.is_empty() {
            let with_theirs = worktree.compose(
                &self.work,
                theirs
                    .iter()
                    .map(|path| (path.clone(), Content::AsIn(next.work.clone())))
                    .collect(),
            )?;
            match worktree.transplant([&self.work, &with_theirs], &self.base)? {
                Ok(base) => return Ok(Self { base, ..next }),
                Err(Conflict(files)) => {
                    theirs.retain(|path| !files.contains(path));
                    next.entangled.extend(files);
                }
            }
        }
        Ok(next)
    }

    /// The files that the task has changed.
    pub fn files(&self, worktree: &Worktree) -> Result<Vec<Utf8PathBuf>> {
        worktree.changed(&self.base, &self.work)
    }

    /// A commit's tree with the task's change and nobody else's.
    pub fn onto(
        &self,
        worktree: &Worktree,
        commit: &ObjectId,
    ) -> Result<std::result::Result<ObjectId, Conflict>> {
        let entangled: Vec<_> = self
            .files(worktree)?
            .into_iter()
            .filter(|path| self.entangled.contains(path))
            .collect();
        if entangled.is_empty() {
            worktree.transplant([&self.base, &self.work], &worktree.tree_of(commit)?)
        } else {
            Ok(Err(Conflict(entangled)))
        }
    }

    /// Whether the commit that is checked out holds some of the task's change already.
    pub fn is_split(&self, worktree: &Worktree) -> Result<bool> {
        let Ok(whole) = self.onto(worktree, &self.head)? else { return Ok(false) };
        let head = worktree.tree_of(&self.head)?;
        Ok(worktree.transplant([&whole, &head], &self.work)? != Ok(self.base.clone()))
    }

    /// What the task's change is compared with.
    pub fn baseline(&self, worktree: &Worktree) -> Result<Baseline> {
        worktree.baseline(Origin::Task, &self.head, &self.base)
    }
}
