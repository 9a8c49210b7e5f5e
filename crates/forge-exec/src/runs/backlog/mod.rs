//! `run`: works through a backlog on a branch of its own, and keeps only what the checks accept.

mod hats;
pub mod land;
mod preflight;
mod records;
mod shift;

use forge_core::backlog::log::Account;
use forge_core::backlog::settings::Preset;
use forge_core::backlog::tasks::Status;
use forge_core::pipeline::Stage;
use jiff::Timestamp;

pub use self::records::{account, latest};
use self::shift::Shift;
use super::crew::Crew;
use super::init::{self, Extent, Sharing};
use crate::effects::git;
use crate::effects::host::{self, Caller};
use crate::project::{Footing, Project};
use crate::{Error, Result};

/// The kind of its run, and the name of its worktree.
pub const KIND: &str = "run";
/// The branch that it works on.
pub const BRANCH: &str = "forge/run";

/// What the command line says.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct Options {
    /// In place of the config's.
    pub preset: Option<Preset>,
    /// In place of the config's limit.
    pub iterations: Option<u32>,
    /// When to stop, in place of the config's limit.
    pub until: Option<Timestamp>,
    /// Whether to open the tasks that were set aside.
    pub retry: bool,
}

/// Runs the loop until it ends or must pause. Also says whether it ended with nothing amiss.
pub fn run(project: &Project, caller: Caller, options: Options) -> Result<(Account, bool)> {
    let head = project.worktree()?.status()?.state.head.ok_or(Error::NoCommit)?;
    if let Some(stage) = project.stage()?.filter(|stage| *stage < Stage::BUILD) {
        return Err(Error::usage(
            format!("code waits for stage 6, and this project is at stage {stage}"),
            "run `forge autopilot` to get there",
        ));
    }
    if Project::around(&project.root).is_none() {
        let made = init::init(&project.root, caller, Extent::ConfigOnly, Sharing::Shared)?;
        made.created.iter().for_each(|file| host::narrate(&format!("created {file}")));
    }
    let crew = Crew::open(project, KIND, "")?;
    let options = carried(&crew, options)?;
    let settings = crew.config.backlog.settle(options.preset);
    let mut settings = settings.map_err(|problem| {
        Error::usage(
            format!("the loop's hats do not fit together: {problem}"),
            "correct `loop.hats` in .forge/config.yaml",
        )
    })?;
    settings.limits.iterations = options.iterations.unwrap_or(settings.limits.iterations);
    let deadline = options
        .until
        .unwrap_or(Timestamp::now().saturating_add(settings.limits.time).unwrap_or(Timestamp::MAX));
    records::import(project, options.retry)?;
    if !crew.has_done(shift::BEGIN) {
        start_branch(project, &head)?;
    }
    let workshop = project.workshop(KIND, Footing::Branch(BRANCH), &head)?;
    let mut shift = Shift { crew: &crew, settings, workshop, deadline };
    let ended = shift.work();
    // Work that a pause cut short stays in the worktree for the next start.
    if ended.is_ok() {
        shift.workshop.remove()?;
    } else if !crew.has_done(shift::BEGIN) || shift.is_clean()? {
        shift.workshop.vacate()?;
    }
    let ended = ended.and_then(|end| {
        Ok((
            records::account_of(
                project,
                crew.run.head(),
                crew.run.steps(),
                format!("has ended, because {end}"),
            )?,
            end,
        ))
    });
    super::activity::notify(project, ended.as_ref().map(|(account, _)| account.headline()));
    match ended {
        Ok((account, end)) => {
            let is_well = end != forge_core::backlog::course::End::NoProgress
                && account.tasks()[1].is_empty();
            crew.run.finish(format!("has ended, because {end}")).map(|()| (account, is_well))
        }
        Err(error) if !crew.has_done(shift::BEGIN) => {
            crew.run.finish(format!("did not start: {error}")).and(Err(error))
        }
        Err(error) => Err(error),
    }
}

/// A run that is taken up again keeps the options that are not given anew, but for a deadline that has passed.
fn carried(crew: &Crew<'_>, given: Options) -> Result<Options> {
    let mut starts = crew.run.steps();
    starts.retain(|step| step.key.starts_with("options/"));
    let last =
        starts.iter().rev().find_map(|step| serde_json::from_value(step.done.clone()?.1).ok());
    let earlier: Options = last.unwrap_or_default();
    crew.run.step(&format!("options/{}", starts.len()), || {
        Ok(Options {
            preset: given.preset.or(earlier.preset),
            iterations: given.iterations.or(earlier.iterations),
            until: given.until.or(earlier.until.filter(|until| *until > Timestamp::now())),
            retry: given.retry,
        })
    })
}

/// A new run goes on from the branch while that holds tasks which have not been landed, and otherwise from HEAD.
fn start_branch(project: &Project, head: &forge_core::evidence::state::ObjectId) -> Result<()> {
    let worktree = project.worktree()?;
    let has = |tip: &str, commit: &str| {
        git::run(&project.root, &["merge-base", "--is-ancestor", commit, tip]).is_ok()
    };
    let waiting = records::change(project, |backlog| {
        let done: Vec<_> = backlog
            .0
            .iter()
            .filter(|item| item.status == Status::Done)
            .map(|item| (item.id.clone(), item.commits.last().cloned()))
            .collect();
        let on =
            |tip: &str| {
                Vec::from_iter(done.iter().filter(|(_, last)| {
                    last.as_ref().is_some_and(|commit| has(tip, commit.as_str()))
                }))
            };
        let merged = if is_on_own_branch(project) { on(head.as_str()) } else { Vec::new() };
        merged.iter().for_each(|(id, _)| {
            backlog.change(id, host::now(), |item| item.status = Status::Landed)
        });
        on(BRANCH).iter().filter(|task| !merged.contains(task)).count()
    })?;
    if waiting > 0 {
        host::narrate(&format!(
            "going on from {BRANCH}, where finished tasks wait for `forge land`"
        ));
    } else if worktree.branch(BRANCH).is_some_and(|tip| tip != *head) {
        project.remove_workshop(KIND)?;
        worktree
            .back_up_branch(BRANCH)?
            .inspect(|saved| host::narrate(&format!("the last run's branch is kept as {saved}")));
        worktree.set_branch(BRANCH, head)?;
    }
    Ok(())
}

/// Whether what HEAD holds is safely the person's: it is neither detached nor the loop's branch.
fn is_on_own_branch(project: &Project) -> bool {
    git::run(&project.root, &["branch", "--show-current"])
        .is_ok_and(|name| !["", BRANCH].contains(&&*name))
}

/// Reads the loop's tasks, and fails if they are damaged.
pub(super) fn examine(project: &Project) -> Result<()> {
    records::read(project).map(drop)
}
