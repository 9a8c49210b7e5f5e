//! Looks after the person's work and history when a builder has not.

use camino::Utf8PathBuf;
use forge_core::journal::Pause;

use super::work::Work;
use crate::Result;
use crate::project::Ground;

impl Work<'_> {
    /// Follows a builder's turn, which began on `before`.
    pub(super) fn safeguard(&mut self, key: &str, before: &Ground) -> Result<()> {
        let committed = self.survey(&format!("{key}/safeguard"), |work| {
            let (name, is_existing) = (work.task.id.as_str(), work.task.options.existing);
            Ok((
                work.committed_early(before)?,
                work.ground.rescue(&work.worktree, before, name, is_existing)?,
            ))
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
}
