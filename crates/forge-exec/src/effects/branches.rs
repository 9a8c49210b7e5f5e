//! Reads, moves and deletes branches that are Forge's own.

use forge_core::evidence::state::ObjectId;

use super::git;
use super::worktree::Worktree;
use crate::Result;

impl Worktree {
    /// A branch's commit, if there is such a branch.
    pub fn branch(&self, name: &str) -> Option<ObjectId> {
        git::commit(&self.top, &format!("refs/heads/{name}")).ok()
    }

    /// Makes or moves a branch. Git refuses if it is checked out.
    pub fn set_branch(&self, name: &str, commit: &ObjectId) -> Result<()> {
        git::run(&self.top, &["branch", "--force", "--no-track", name, commit.as_str()]).map(drop)
    }

    /// Deletes a branch, merged or not. Git refuses if it is checked out.
    pub fn delete_branch(&self, name: &str) -> Result<()> {
        git::run(&self.top, &["branch", "--delete", "--force", name]).map(drop)
    }

    /// Keeps a branch's commits under `refs/forge/`, if there is such a branch, and gives the ref.
    pub fn back_up_branch(&self, name: &str) -> Result<Option<String>> {
        let Some(commit) = self.branch(name) else { return Ok(None) };
        let kept = format!("refs/forge/branches/{}-{commit:.8}", name.replace('/', "-"));
        git::run(&self.top, &["update-ref", &kept, commit.as_str()]).map(|_| Some(kept))
    }
}
