//! Validates a run's merged change, and writes it to the project's files once a person approves.

use forge_core::evidence::bundle::{Baseline, Bundle, Origin};
use forge_core::evidence::plan::Depth;
use forge_core::evidence::state::ObjectId;
use forge_core::evidence::trespass;
use forge_core::flow::Proposal;
use forge_core::hook::context::clip;
use forge_gates::digest::Digest;
use serde::{Deserialize, Serialize};

use crate::effects::git;
use crate::effects::worktree::Worktree;
use crate::project::{Footing, Manner, Project, Rerun};
use crate::{Error, Result};

/// How much of its diff a proposal shows.
const DIFF_BYTES: usize = 16_000;

/// A change to the project's files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::runs) struct Offer {
    /// The flow's name.
    pub flow: String,
    /// The nodes that made it.
    pub nodes: Vec<String>,
    /// The files without it.
    pub from: ObjectId,
    /// The files with it.
    pub to: ObjectId,
    /// What it must pass.
    pub scrutiny: Scrutiny,
}

/// What a change must pass before it may be applied.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::runs) enum Scrutiny {
    /// The project's guards, rules and checks.
    Full,
    /// Nothing: it is prose, and whoever offers it has judged it.
    None,
}

impl Offer {
    /// Keeps it under a ref and judges it, adding to the objections that there are already. The checks
    /// run only if there are none, so they are never an agent's own.
    pub fn judge(&self, project: &Project, mut objections: Vec<String>) -> Result<Proposal> {
        let (worktree, trees) = (project.worktree()?, [&self.from, &self.to]);
        // Named by the change alone, so that the report does not vary with the files around it.
        let diff = worktree.readable_patch(&self.from, &self.to, &[])?;
        let name =
            format!("proposals/{}-{}", spelled(&self.flow), &Digest::of(&diff).to_string()[..8]);
        let message = format!("forge({}): {}", self.flow, self.nodes.join(", "));
        keep(&worktree, &name, trees, &message)?;
        let is_judged = self.scrutiny == Scrutiny::Full;
        if is_judged {
            objections.extend(self::objections(project, &worktree, trees)?);
        }
        let mut verdict = None;
        if is_judged && objections.is_empty() && !project.checks(&project.config()?)?.is_empty() {
            match self.compare(project)? {
                Ok(bundle) => {
                    verdict = Some(bundle.verdict);
                    objections
                        .extend(bundle.comparison.regressions.iter().map(ToString::to_string));
                    objections.extend(bundle.comparison.unknowns);
                }
                Err(failure) => objections.push(failure),
            }
        }
        Ok(Proposal {
            nodes: self.nodes.clone(),
            files: worktree.changed(&self.from, &self.to)?,
            diff: clip(&diff, DIFF_BYTES),
            reference: format!("refs/forge/{name}"),
            verdict,
            objections,
            applied: false,
        })
    }

    fn compare(&self, project: &Project) -> Result<std::result::Result<Bundle, String>> {
        let head = git::commit(&project.root, "HEAD")?;
        let mut workshop = project.workshop("flow-checks", Footing::Detached, &head)?;
        let mut compare = || {
            workshop.stand_on(&head)?;
            workshop.switch(&self.to)?;
            if let Some(failure) = workshop.prepare(&project.config()?.workspace)? {
                return Ok(Err(failure));
            }
            let baseline =
                Baseline { origin: Origin::Task, commit: head.clone(), tree: self.from.clone() };
            let manner = Manner { depth: Depth::Full, rerun: Rerun::Doubtful };
            workshop.project().compare(baseline, &self.to, manner).map(Ok)
        };
        let compared = compare();
        workshop.vacate().and(compared)
    }

    /// Writes it to the files, unless something stands against it. What a person has changed since it
    /// was judged is kept, and it is then judged again with that.
    pub fn apply(&self, project: &Project, proposal: &mut Proposal) -> Result<()> {
        let worktree = project.worktree()?;
        let now = worktree.snapshot()?.tree;
        let to = match worktree.transplant([&self.from, &self.to], &now)? {
            Ok(to) => to,
            Err(conflict) => {
                let collides = |file| {
                    format!(
                        "{file} has changed since, and the two changes conflict; the same command without `--apply` proposes one for the files as they are"
                    )
                };
                proposal.objections.extend(conflict.0.iter().map(collides));
                return Ok(());
            }
        };
        if now != self.from && now != to {
            let moved = Self { from: now.clone(), to: to.clone(), ..self.clone() };
            *proposal = moved.judge(project, Vec::new())?;
        }
        if proposal.objections.is_empty() {
            worktree.rewrite(&now, &to).map_err(|error| match error {
                Error::Git { stderr, .. } => Error::usage(
                    format!("the change does not fit the files, and none was touched: {stderr}"),
                    "move that file aside or finish editing it, then run the command again",
                ),
                other => other,
            })?;
            proposal.applied = true;
        }
        Ok(())
    }
}

/// What the project's guards and rules have against the change from one tree to another.
pub(super) fn objections(
    project: &Project,
    worktree: &Worktree,
    [from, to]: [&ObjectId; 2],
) -> Result<Vec<String>> {
    let position = project.state()?.map(|state| project.position(&state)).transpose()?;
    Ok(trespass::objections(&worktree.edits(from, to)?, &project.rules()?, position))
}

/// Keeps a change under `refs/forge/`, as a commit of its own that descends from HEAD.
pub(super) fn keep(
    worktree: &Worktree,
    name: &str,
    [from, to]: [&ObjectId; 2],
    message: &str,
) -> Result<ObjectId> {
    let mut parent = git::commit(&worktree.top, "HEAD")?;
    if worktree.tree_of(&parent)? != *from {
        parent = worktree.keep(name, from, Some(&parent), "forge: the files that it began with")?;
    }
    worktree.keep(name, to, Some(&parent), message)
}

/// A flow's name, as part of a ref's.
pub(super) fn spelled(flow: &str) -> String {
    flow.replace(|c: char| !c.is_alphanumeric() && c != '_', "-")
}
