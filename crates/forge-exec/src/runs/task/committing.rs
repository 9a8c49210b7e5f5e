//! Commits a task's change, and nothing of the person's, through the project's hooks and signing.

use forge_core::task::building::{self, FIX_ROUNDS, Setback};
use forge_core::task::report::{self, Outcome, Report};
use forge_core::task::statusline::Phase;
use forge_dag::Judgement;

use super::building::Verdict;
use super::work::{Step, Work};
use crate::Result;
use crate::effects::history::Conflict;
use crate::effects::{files, host};
use crate::project::Ground;
use crate::runs::committer::{Committer, Made, REWRITES};

impl Work<'_> {
    pub(super) fn commit(&mut self) -> Step<Outcome> {
        self.phase(Phase::Commit)?;
        self.report.outcome = Outcome::Uncommitted;
        if self.task.options.no_commit {
            self.write_record("record")?;
        } else {
            self.until("commit", FIX_ROUNDS, |work, key| Ok(work.commit_once(key)?))?;
        }
        Ok(if self.report.commit.is_some() { Outcome::Committed } else { Outcome::Uncommitted })
    }

    fn write_record(&mut self, key: &str) -> Result<()> {
        let file = report::record_file(&self.task.id);
        self.report.is_split = self.survey(key, |work| {
            let ground = work.ground.absorb(&work.worktree, |path| path == file)?;
            let is_split = ground.is_split(&work.worktree)?;
            let record = Report { rollback: Some(ground.head), is_split, ..work.report.clone() }
                .record(&host::now().strftime("%Y-%m-%d").to_string());
            files::write(&work.worktree.root.join(&file), record)?;
            Ok((is_split, work.ground.absorb(&work.worktree, |path| path == file)?))
        })?;
        self.report.rollback = Some(self.ground.head.clone());
        Ok(())
    }

    fn commit_once(&mut self, key: &str) -> Result<Verdict> {
        self.write_record(&format!("{key}/record"))?;
        for pass in 1..=REWRITES {
            let key = format!("{key}/{pass}");
            let (run, root) = (&self.crew.run, self.worktree.root.clone());
            let (made, is_rewritten) = self.survey(&key, |work| {
                Ok(run.changing(&format!("{key}/git"), &root, |_| work.ask_git())?.value)
            })?;
            let verdict = if is_rewritten {
                building::judge(&self.verify(&format!("{key}/verify"))?)
            } else {
                Judgement::Accept(())
            };
            let holds = verdict == Judgement::Accept(());
            match made {
                Made::Tangle(Conflict(files)) => {
                    return Ok(self.leave(format!(
                        "your own uncommitted work is in the same lines of {}",
                        files[0]
                    )));
                }
                Made::Refusal(said) if !is_rewritten => {
                    return Ok(Judgement::Repair(Setback::new(
                        "a git hook rejected the commit",
                        &said,
                    )));
                }
                Made::Refusal(_) => {}
                Made::Commit { parent, commit } => {
                    if run.step(&format!("{key}/keep"), || {
                        self.committer().keep_or_undo(&parent, &commit, holds)
                    })? {
                        (self.report.rollback, self.report.commit) = (Some(parent), Some(commit));
                        return Ok(verdict);
                    }
                    if !is_rewritten {
                        return Ok(self.leave("a git hook added your own uncommitted work to the commit, so that was undone".into()));
                    }
                }
            }
            if !holds {
                return Ok(verdict);
            }
        }
        Ok(self.leave("a git hook rewrites its files at every try".into()))
    }

    fn leave(&mut self, reason: String) -> Verdict {
        self.report.reason = Some(reason);
        Judgement::Accept(())
    }

    fn committer(&self) -> Committer<'_> {
        Committer { run: &self.crew.run, worktree: &self.worktree, ground: &self.ground }
    }

    fn ask_git(&self) -> Result<((Made, bool), Ground)> {
        self.committer().ask_git(&format!("{}: {}", report::TRAILER, self.task.id), |parent| {
            Report { rollback: Some(parent.clone()), ..self.report.clone() }.message()
        })
    }
}
