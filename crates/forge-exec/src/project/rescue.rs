//! Looks after the person's uncommitted work when an agent in their checkout has not.

use super::Ground;
use crate::Result;
use crate::effects::host;
use crate::effects::objects::Content;
use crate::effects::worktree::Worktree;

impl Ground {
    /// Follows a turn that began on `before`. Puts back the person's uncommitted files that it reverted
    /// or deleted, and saves under `name` those that it changed in another way. If the change
    /// `is_existing`, it is itself the person's, and an agent may be asked to undo some.
    pub(crate) fn rescue(
        &self,
        worktree: &Worktree,
        before: &Self,
        name: &str,
        is_existing: bool,
    ) -> Result<Self> {
        let theirs = if is_existing { &before.work } else { &before.base };
        let touched = worktree.changed(&before.work, &self.work)?;
        let own = self.files(worktree)?;
        let mut paths = worktree.changed(&before.head, theirs)?;
        paths.retain(|path| touched.contains(path) && (is_existing || own.contains(path)));
        let kept = worktree.changed(&before.head, &self.work)?;
        let (altered, undone): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| is_existing || kept.contains(path));
        if let Some(file) = altered.first() {
            let name = format!("saved/{name}/{theirs:.8}");
            worktree.keep(&name, theirs, Some(&before.head), "Uncommitted work, before a task")?;
            let object = format!("refs/forge/{name}:{}", worktree.outer(file));
            host::narrate(&format!(
                "an agent changed {file}, which held uncommitted work of yours; `git show {}` has it as it was",
                shlex::try_quote(&object).unwrap_or_default()
            ));
        }
        let Some(file) = undone.first() else { return Ok(self.clone()) };
        host::narrate(&format!(
            "an agent undid your uncommitted work, as in {file}; it is put back"
        ));
        let contents = undone.iter().map(|path| (path.clone(), Content::AsIn(self.base.clone())));
        // After a crash they may be back already.
        let now = worktree.snapshot()?.tree;
        worktree.rewrite(&now, &worktree.compose(&now, contents.collect())?)?;
        self.absorb(worktree, |path| undone.iter().any(|file| file == path))
    }
}
