//! Looks after the person's work and history when a builder has not.

use camino::Utf8PathBuf;
use forge_core::journal::Pause;

use super::work::Work;
use crate::Result;
use crate::effects::host;
use crate::effects::objects::Content;
use crate::project::Ground;

impl Work<'_> {
    /// Follows a builder's turn, which began on `before`.
    pub(super) fn safeguard(&mut self, key: &str, before: &Ground) -> Result<()> {
        let committed = self.survey(&format!("{key}/safeguard"), |work| {
            Ok((work.committed_early(before)?, work.rescue(before)?))
        })?;
        let Some(file) = committed else { return Ok(()) };
        let problem = format!("the change to {file} was committed before it was proven");
        let hint = format!(
            "`git reset {:.10}` takes back all commits since the builder began, and keeps the files; \
             with or without it, `forge do` goes on",
            before.head
        );
        self.crew.halt(&format!("{key}/committed"), Pause::Blocked { problem, hint })
    }

    /// A file of the task's that went into a commit during the turn.
    fn committed_early(&self, before: &Ground) -> Result<Option<Utf8PathBuf>> {
        let (worktree, after) = (&self.worktree, &self.ground);
        let committed = worktree.changed(&before.head, &after.head)?;
        if committed.is_empty() || !after.is_split(worktree)? {
            return Ok(None);
        }
        Ok(after.files(worktree)?.into_iter().find(|path| committed.contains(path)))
    }

    /// Puts back the person's uncommitted files that the turn reverted or deleted, and saves those
    /// that it changed in another way.
    fn rescue(&self, before: &Ground) -> Result<Ground> {
        let (worktree, after) = (&self.worktree, &self.ground);
        // With `--existing` the change itself is the person's, and a builder may be asked to undo some.
        let is_existing = self.task.options.existing;
        let theirs = if is_existing { &before.work } else { &before.base };
        let touched = worktree.changed(&before.work, &after.work)?;
        let own = after.files(worktree)?;
        let mut paths = worktree.changed(&before.head, theirs)?;
        paths.retain(|path| touched.contains(path) && (is_existing || own.contains(path)));
        let kept = worktree.changed(&before.head, &after.work)?;
        let (altered, undone): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| is_existing || kept.contains(path));
        if let Some(file) = altered.first() {
            let name = format!("saved/{}/{theirs:.8}", self.task.id);
            worktree.keep(&name, theirs, Some(&before.head), "Uncommitted work, before a task")?;
            let object = format!("refs/forge/{name}:{}", worktree.outer(file));
            host::narrate(&format!(
                "the builder changed {file}, which held uncommitted work of yours; `git show {}` has it as it was",
                shlex::try_quote(&object).unwrap_or_default()
            ));
        }
        let Some(file) = undone.first() else { return Ok(after.clone()) };
        host::narrate(&format!(
            "the builder undid your uncommitted work, as in {file}; it is put back"
        ));
        let contents = undone.iter().map(|path| (path.clone(), Content::AsIn(after.base.clone())));
        // After a crash they may be back already.
        let now = worktree.snapshot()?.tree;
        worktree.rewrite(&now, &worktree.compose(&now, contents.collect())?)?;
        after.absorb(worktree, |path| undone.iter().any(|file| file == path))
    }
}
