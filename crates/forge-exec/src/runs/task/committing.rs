//! Commits a task's change, and nothing of the person's, through the project's hooks and signing.

use forge_core::evidence::state::ObjectId;
use forge_core::journal::Pause;
use forge_core::task::building::{self, FIX_ROUNDS, Setback};
use forge_core::task::report::{self, Outcome, Report};
use forge_core::task::statusline::Phase;
use forge_dag::Judgement;
use serde::{Deserialize, Serialize};

use super::building::Verdict;
use super::work::{Step, Work};
use crate::Result;
use crate::effects::history::{Conflict, Rejection};
use crate::effects::{files, git, host};
use crate::project::Ground;

/// How often a commit is tried again because a hook rewrote its files.
const REWRITES: u32 = 3;

/// What came of asking git for a commit.
#[derive(Debug, Serialize, Deserialize)]
enum Made {
    Commit {
        parent: ObjectId,
        commit: ObjectId,
    },
    /// A hook refused, in these words.
    Refusal(String),
    /// The change cannot be told from the person's in these files.
    Tangle(Conflict),
}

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
        self.survey(key, |work| {
            let head = git::commit(&work.worktree.top, "HEAD")?;
            let record = Report { rollback: Some(head), ..work.report.clone() }
                .record(&host::now().strftime("%Y-%m-%d").to_string());
            files::write(&work.worktree.root.join(&file), record)?;
            Ok(((), work.ground.absorb(&work.worktree, |path| path == file)?))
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
                        self.keep_or_undo(&parent, &commit, holds)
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

    /// Makes the commit, or finds the one that was made before a crash. Also says whether a hook rewrote the change.
    fn ask_git(&self) -> Result<((Made, bool), Ground)> {
        let worktree = &self.worktree;
        let pause = |problem: String, hint: &str| {
            self.crew.run.pause(Pause::Blocked {
                problem,
                hint: format!("{hint}, then run the command again; the work is kept"),
            })
        };
        let found = worktree
            .find_commit(&self.ground.head, &format!("{}: {}", report::TRAILER, self.task.id))?;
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
        let message = Report { rollback: Some(parent.clone()), ..self.report.clone() }.message();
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
    fn keep_or_undo(&self, parent: &ObjectId, commit: &ObjectId, holds: bool) -> Result<bool> {
        let worktree = &self.worktree;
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
