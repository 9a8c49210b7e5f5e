//! Does the jobs that make or see proposed changes, each in a workshop, and keeps what they propose.

use forge_core::config::Workspace;
use forge_core::evidence::state::ObjectId;
use forge_core::flow::patch::{self, LeftOut, Merge, Patch};
use forge_dag::flow::{Change, Job, JobResult, Tools, UnitId};
use forge_gates::digest::Digest;
use serde::{Deserialize, Serialize};

use super::jobs::Place;
use super::proposal;
use crate::effects::marker::Marker;
use crate::effects::worktree::Worktree;
use crate::effects::{host, store};
use crate::engine::Run;
use crate::project::{Footing, Project, Workshop};
use crate::{Error, Result};

/// Starts the key of the step by which a run takes a branch for its own.
const BRANCH: &str = "branch ";

/// A run's workshops and branches.
pub(super) struct Edits<'a> {
    project: &'a Project,
    run: &'a Run,
    /// The flow's name.
    name: &'a str,
    is_isolated: bool,
}

/// Which job a workshop's files belong to.
#[derive(Serialize, Deserialize)]
struct Tenancy {
    job: String,
    /// An agent that goes on after a pause expects its edits to be there, so new files mean a new key.
    dispatch: String,
    /// The project's files with the changes upstream.
    base: ObjectId,
}

impl<'a> Edits<'a> {
    pub fn new(project: &'a Project, run: &'a Run, name: &'a str, is_isolated: bool) -> Self {
        Self { project, run, name, is_isolated }
    }

    /// Does a job once, among the project's files as they would be with the changes that it must see.
    pub fn apart(
        &self,
        job: &Job,
        key: &str,
        workspace: &Workspace,
        work: impl FnOnce(Place<'_>) -> Result<JobResult>,
    ) -> Result<JobResult> {
        let name = format!("{}{}", self.prefix(), patch::slug(&job.key.unit));
        let result = self.run.step(key, || {
            let worktree = self.project.worktree()?;
            let (mut workshop, tenancy) = match self.furnish(&worktree, job, key, &name)? {
                Ok(furnished) => furnished,
                Err(reason) => return Ok(JobResult::Fail(reason)),
            };
            if let Some(reason) = workshop.prepare(workspace)? {
                return Ok(JobResult::Fail(reason));
            }
            let change = || match job.tools {
                Tools::Edit => self.collect(&worktree, &workshop, job, &tenancy.base),
                _ => Ok(Ok(None)),
            };
            work(Place { project: workshop.project(), key: &tenancy.dispatch, change: &change })
        })?;
        self.project.remove_workshop(&name).map(|()| result)
    }

    /// Opens the job's workshop, with its files as a pause left them or else as the job must find them.
    fn furnish(
        &self,
        worktree: &Worktree,
        job: &Job,
        key: &str,
        name: &str,
    ) -> Result<std::result::Result<(Workshop, Tenancy), String>> {
        let now = worktree.snapshot()?;
        let head = now.head.ok_or(Error::NoCommit)?;
        let upstream = merge(worktree, &job.changes, now.tree)?;
        if let Some(LeftOut { node, reason, .. }) = upstream.left_out.first() {
            return Ok(Err(format!("it needs the change of `{node}`, which {reason}")));
        }
        let files = match job.draft.as_deref().and_then(Patch::named) {
            None => Ok(upstream.tree.clone()),
            Some(draft) => worktree.transplant([&draft.from, &draft.to], &upstream.tree)?,
        };
        let Ok(files) = files else {
            return Ok(Err("the files that it was editing changed in the project".into()));
        };
        let branch = patch::branch(&job.key.unit);
        let mut footing = Footing::Detached;
        if self.is_isolated && job.tools == Tools::Edit {
            self.run.step(&format!("{BRANCH}{branch}"), || back_up(worktree, &branch))?;
            footing = Footing::Branch(&branch);
        }
        let workshop = self.project.workshop(name, footing, &head)?;
        let file = workshop.project().store().own.join("tenancy.json");
        let has_got_somewhere = |tenancy: &Tenancy| {
            let step = self.run.recorded(&tenancy.dispatch);
            tenancy.job == key && step.is_some_and(|it| it.progress.is_some() || it.done.is_some())
        };
        if let Some(tenancy) = store::load(&file).filter(has_got_somewhere) {
            return Ok(Ok((workshop, tenancy)));
        }
        workshop.stand_on(&head)?;
        workshop.switch(&files)?;
        let dispatch = format!("{key} asks {}", Marker::fresh().0);
        let tenancy = Tenancy { job: key.to_owned(), dispatch, base: upstream.tree };
        store::save(&file, &tenancy).map(|()| Ok((workshop, tenancy)))
    }

    /// Keeps what a job changed, and names it unless the guards refuse it.
    fn collect(
        &self,
        worktree: &Worktree,
        workshop: &Workshop,
        job: &Job,
        base: &ObjectId,
    ) -> Result<std::result::Result<Option<String>, String>> {
        let after = job.changes.iter().map(|change| change.node.to_string()).collect();
        let patch = Patch { from: base.clone(), to: workshop.tree()?, after };
        if patch.from == patch.to {
            return Ok(Ok(None));
        }
        let commit = self.keep(worktree, &job.key.unit, &patch)?;
        if self.is_isolated {
            workshop.stand_on(&commit)?;
        }
        let objections = proposal::objections(self.project, worktree, [&patch.from, &patch.to])?;
        Ok(match objections.first() {
            Some(objection) => Err(format!("its change is refused: {objection}")),
            None => Ok(Some(patch.name())),
        })
    }

    fn keep(&self, worktree: &Worktree, unit: &UnitId, patch: &Patch) -> Result<ObjectId> {
        let name = format!("flows/{}/{}", proposal::spelled(self.name), patch::slug(unit));
        let message = format!("forge({}): {unit}", self.name);
        proposal::keep(worktree, &name, [&patch.from, &patch.to], &message)
    }

    /// Leaves a branch for each of these changes, and no other branch or workshop of the run's.
    pub fn tidy(&self, left_out: &[LeftOut]) -> Result<()> {
        let own = self.project.workshops().into_iter().filter(|it| it.starts_with(&self.prefix()));
        own.into_iter().try_for_each(|name| self.project.remove_workshop(&name))?;
        let steps = self.run.steps();
        let mut taken = Vec::from_iter(steps.iter().filter_map(|it| it.key.strip_prefix(BRANCH)));
        if taken.is_empty() && left_out.is_empty() {
            return Ok(());
        }
        let worktree = self.project.worktree()?;
        for LeftOut { node, patch, .. } in left_out {
            let branch = patch::branch(node);
            taken.retain(|other| *other != branch);
            let held = worktree.branch(&branch).map(|tip| worktree.tree_of(&tip)).transpose()?;
            if held.as_ref() != Some(&patch.to) {
                back_up(&worktree, &branch)?;
                worktree.set_branch(&branch, &self.keep(&worktree, node, patch)?)?;
            }
        }
        // One that is gone already, or that a person has checked out, is no longer the run's.
        taken.into_iter().for_each(|branch| _ = worktree.delete_branch(branch));
        Ok(())
    }

    /// Starts the name of each of the run's workshops.
    fn prefix(&self) -> String {
        format!("flow-{}-", &Digest::of(&self.run.head().key).to_string()[..8])
    }
}

/// A tree with as many of these changes as can be merged onto it.
pub(super) fn merge(worktree: &Worktree, changes: &[Change], onto: ObjectId) -> Result<Merge> {
    Merge::of(changes, onto, |patch, tree| {
        Ok(worktree.transplant([&patch.from, &patch.to], tree)?.map_err(|conflict| conflict.0))
    })
}

/// A branch that an earlier conflict left may hold a person's work by now.
fn back_up(worktree: &Worktree, branch: &str) -> Result<()> {
    if let Some(kept) = worktree.back_up_branch(branch)? {
        host::narrate(&format!("what was on the branch `{branch}` is now at {kept}"));
    }
    Ok(())
}
