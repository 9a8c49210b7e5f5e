//! Commits a piece of work, or sets it aside.

use camino::Utf8Path;
use forge_core::autopilot::account::{Commit, TRAILER};
use forge_core::autopilot::briefing;
use forge_core::evidence::state::ObjectId;
use forge_core::journal::Pause;
use forge_core::layout;
use forge_core::task::building::Setback;
use forge_dag::Judgement;

use super::bench::{Bench, Verdict};
use crate::effects::history::Conflict;
use crate::effects::objects::Content;
use crate::project::Ground;
use crate::runs::committer::{Committer, Made, REWRITES};
use crate::{Error, Result};

impl Bench<'_> {
    /// Commits the change under the agent's subject, or else the usual one.
    pub(super) fn commit(&mut self, key: &str, usual: &str, body: &str) -> Result<Verdict> {
        let run = &self.pilot.crew.run;
        let subject = self.hand.subject.clone().unwrap_or_else(|| usual.to_owned());
        for pass in 1..=REWRITES {
            let key = format!("{key}/commit-{pass}");
            let trailer = format!("{TRAILER}: {} {}", run.head().id.as_str(), self.hand.name);
            if !self.survey(&format!("{key}/ready"), Self::separate)? {
                return Ok(Judgement::Accept(()));
            }
            let (made, is_rewritten) = self.alter(&key, |bench| {
                bench.committer().ask_git(&trailer, |_| format!("{subject}\n\n{body}\n{trailer}\n"))
            })?;
            let has_code =
                || self.files().map(|files| files.iter().any(|path| layout::is_source(path)));
            let verdict = if is_rewritten && has_code()? {
                self.compare(&key)?
            } else {
                Judgement::Accept(())
            };
            let holds = verdict == Judgement::Accept(());
            match made {
                Made::Refusal(said) if !is_rewritten => {
                    return Ok(Judgement::Repair(Setback::new(
                        "a git hook rejected the commit",
                        &said,
                    )));
                }
                Made::Commit { parent, commit } => {
                    let keep = || self.committer().keep_or_undo(&parent, &commit, holds);
                    if run.step(&format!("{key}/keep"), keep)? {
                        self.tell(&key, &format!("is committed as {commit:.8}"))?;
                        self.events.commits.push(Commit { id: commit, subject });
                        self.survey(&format!("{key}/after"), |bench| {
                            Ok(((), Ground::here(&bench.worktree)?))
                        })?;
                        return Ok(verdict);
                    }
                }
                // The next pass takes the files as a hook or the person has left them.
                Made::Refusal(_) | Made::Tangle(_) => {}
            }
            if !holds {
                return Ok(verdict);
            }
        }
        Ok(Judgement::GiveUp(Setback::new("a git hook changes what is committed at every try", "")))
    }

    fn committer(&self) -> Committer<'_> {
        Committer { run: &self.pilot.crew.run, worktree: &self.worktree, ground: &self.ground }
    }

    /// Leaves out the papers in which the change cannot be told from the person's, and says whether
    /// anything is left. Part of a change to code is not what was proven, so that waits for them.
    fn separate(&self) -> Result<(bool, Ground)> {
        let mut ground = self.rebased()?;
        while let Err(Conflict(files)) = ground.onto(&self.worktree, &ground.head)? {
            if files.iter().any(|path| layout::is_in_tree(path)) {
                return Err(self.tangled(&Conflict(files)));
            }
            let theirs = files.into_iter().map(|path| (path, Content::AsIn(ground.work.clone())));
            ground.base = self.worktree.compose(&ground.base, theirs.collect())?;
        }
        Ok((ground.base != ground.work, ground))
    }

    fn tangled(&self, Conflict(files): &Conflict) -> Error {
        let names = shlex::try_join(files.iter().map(|file| file.as_str())).unwrap_or_default();
        self.pilot.crew.run.pause(Pause::Blocked {
            problem: format!(
                "{} and your own uncommitted work are in the same lines of {names}",
                self.hand.name
            ),
            hint: format!(
                "look them over, run `git add {names} && git commit`, then run the command again"
            ),
        })
    }

    /// Saves the files as they are under `refs/forge/`, and gives the ref.
    pub(super) fn keep(&self, key: &str, name: &str) -> Result<String> {
        let run = &self.pilot.crew.run;
        run.step(&format!("{key}/kept"), || {
            let (Ground { head, base, work, .. }, name) =
                (&self.ground, format!("autopilot/{}/{name}", run.head().id.as_str()));
            // Two commits, so that the second holds the attempt and nothing of the person's.
            let before =
                self.worktree.keep(&name, base, Some(head), "The files before the attempt")?;
            self.worktree.keep(
                &name,
                work,
                Some(&before),
                &format!("An attempt at {}", self.hand.name),
            )?;
            Ok(format!("refs/forge/{name}"))
        })
    }

    /// Takes a change that has been kept out of the working tree.
    pub(super) fn undo(&mut self, key: &str) -> Result<()> {
        self.withdraw(&format!("{key}/undo"), |_| true)?;
        let left = self.survey(&format!("{key}/undone"), |bench| {
            Ok((bench.files()?, Ground::here(&bench.worktree)?))
        })?;
        if !left.is_empty() {
            let (name, files) = (&self.hand.name, briefing::names(&left));
            self.events
                .alerts
                .push(format!("{name} is still in {files}, since you changed the same lines"));
        }
        Ok(())
    }

    /// Undoes the change to some files. One that the person has changed in the same lines stays as it is.
    pub(super) fn withdraw(&mut self, key: &str, picks: impl Fn(&Utf8Path) -> bool) -> Result<()> {
        let Ground { base, work, entangled, .. } = self.ground.clone();
        let without: ObjectId = self.pilot.crew.run.step(&format!("{key}/without"), || {
            let own = self.files()?.into_iter().filter(|it| picks(it) && !entangled.contains(it));
            self.worktree.compose(&work, own.map(|it| (it, Content::AsIn(base.clone()))).collect())
        })?;
        if without == work { Ok(()) } else { self.apply(key, [&work, &without]).map(drop) }
    }
}
