//! `flow`: lists, plans and runs flows, and applies what they propose.

mod driver;
mod edits;
mod jobs;
mod library;
mod narrator;
mod proposal;
mod reuse;

use camino::Utf8PathBuf;
use forge_core::flow::Outcome;
use forge_core::guard::Act;
pub use forge_dag::flow::Plan;
use forge_dag::flow::{Flow, Inputs, Report};
use forge_gates::digest::Digest;

pub(super) use self::driver::Driver;
pub use self::driver::{Freshness, Ran};
use self::edits::Edits;
pub use self::library::{Entry, list};
pub(super) use self::proposal::{Offer, Scrutiny};
use crate::effects::host::Caller;
use crate::effects::{files, git, store};
use crate::project::Project;
use crate::{Error, Result};

/// Which flow to run, and how.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// Its name.
    pub name: &'a str,
    /// The values of its inputs, by name.
    pub inputs: &'a [(String, String)],
    /// Whether kept results will do.
    pub freshness: Freshness,
    /// What becomes of a change that it proposes.
    pub approval: Approval,
    /// Who asks.
    pub caller: Caller,
}

/// What becomes of a proposed change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approval {
    /// It is shown.
    Propose,
    /// It is written to the project's files, if it is valid.
    Apply,
}

/// What a run of a flow would do. Inputs are checked only if some are given.
pub fn plan(project: &Project, name: &str, inputs: &[(String, String)]) -> Result<Plan> {
    let (flow, _) = library::load(project, name)?;
    if !inputs.is_empty() {
        bind(&flow, name, inputs)?;
    }
    Ok(flow.plan(&project.config()?.orchestration.limits()))
}

/// Runs a flow, or goes on with it. Approval is of what was shown: if the same flow with the same
/// inputs last proposed a valid change, that change is applied and no node runs.
pub fn run(project: &Project, request: Request<'_>) -> Result<Ran<Outcome>> {
    let Request { name, freshness, approval, caller, .. } = request;
    let config = &project.config()?;
    if approval == Approval::Apply {
        caller.permit(Act::Apply)?;
    }
    if !config.orchestration.flows_enabled {
        caller.permit(Act::StartFlow)?;
    }
    let (ref flow, definition) = library::load(project, name)?;
    let inputs = &bind(flow, name, request.inputs)?;
    if flow.edits() {
        project.repository()?;
        git::commit(&project.root, "HEAD").map_err(|_| Error::NoCommit)?;
    }
    let mut words = Vec::from_iter(request.inputs.iter().map(|(name, it)| format!(" {name}={it}")));
    words.sort();
    let key = format!("{name}{}", words.concat());
    let file = offer_file(project, &key);

    let shown = store::load::<(Digest, Offer, Outcome)>(&file).filter(|(of, ..)| {
        *of == definition && approval == Approval::Apply && freshness == Freshness::Reuse
    });
    let (offer, mut outcome) = match shown {
        Some((_, offer, outcome)) => (Some(offer), outcome),
        None => {
            files::remove(&file)?;
            let mut offer = None;
            let driver =
                Driver { project, config, flow, inputs, kind: "flow", name, key, freshness };
            let (outcome, Ran { pause, .. }) = driver.drive(|edits, report, outcome| {
                propose(project, name, edits, report, outcome).map(|valid| offer = valid)
            })?;
            if pause.is_some() {
                return Ok(Ran { value: outcome, pause });
            }
            if outcome.dropped.is_empty() {
                library::note_clean_run(project, name);
            }
            offer
                .iter()
                .try_for_each(|offer| store::save(&file, &(definition, offer, &outcome)))?;
            (offer, outcome)
        }
    };
    if let (Approval::Apply, Some(offer), Some(proposal)) = (approval, offer, &mut outcome.proposal)
    {
        offer.apply(project, proposal)?;
        if proposal.applied {
            files::remove(&file)?;
            let (by, kept) = (project.stamp(caller).by, &proposal.reference);
            project.audit(
                "workflow_apply",
                serde_json::json!({ "name": name, "ref": kept, "by": by }),
            );
        }
    }
    Ok(Ran { value: outcome, pause: None })
}

/// Merges and judges a run's changes, and gives the result if it may be applied.
fn propose(
    project: &Project,
    name: &str,
    edits: &Edits<'_>,
    report: &Report,
    outcome: &mut Outcome,
) -> Result<Option<Offer>> {
    if report.changes.is_empty() {
        return edits.tidy(&[]).map(|()| None);
    }
    let worktree = project.worktree()?;
    let from = worktree.snapshot()?.tree;
    let merge = edits::merge(&worktree, &report.changes, from.clone())?;
    edits.tidy(&merge.left_out)?;
    merge.left_out.iter().for_each(|change| outcome.leave_out(change));
    if merge.tree == from {
        return Ok(None);
    }
    // The node that failed may be the very one that tests the change.
    let unfinished = report.dropped.first().map(|it| format!("`{}` was dropped", it.id));
    let offer = Offer {
        flow: name.into(),
        nodes: merge.merged,
        from,
        to: merge.tree,
        scrutiny: Scrutiny::Full,
    };
    let proposal = outcome.proposal.insert(offer.judge(project, Vec::from_iter(unfinished))?);
    Ok(proposal.objections.is_empty().then_some(offer))
}

fn bind(flow: &Flow, name: &str, given: &[(String, String)]) -> Result<Inputs> {
    flow.bind(given.iter().map(|(name, value)| (name.clone(), value.as_str().into()))).map_err(
        |problems| {
            let lines = problems.iter().map(|it| match &it.hint {
                Some(hint) => format!("{it}: {hint}"),
                None => it.to_string(),
            });
            let wanted =
                String::from_iter(flow.inputs().iter().map(|it| format!(" {}=…", it.name)));
            Error::usage(
                Vec::from_iter(lines).join("\n"),
                format!("run `forge flow {name}{wanted}`"),
            )
        },
    )
}

fn offer_file(project: &Project, key: &str) -> Utf8PathBuf {
    project.store().own.join("offers").join(Digest::of(key).to_string())
}
