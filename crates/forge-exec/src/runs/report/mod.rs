//! `report`: gathers what is on record. It runs no check and judges no gate.

mod destination;

use camino::Utf8PathBuf;
use forge_core::config::Config;
use forge_core::pipeline::status::{Event, Status};
use forge_core::pipeline::{Outcome, Pipeline, Receipt, Stage};
use forge_core::report::discretion::Discretion;
use forge_core::report::{Currency, Report, RunRecord, Shelved, StageRecord};
use forge_core::spend::Statement;
use rayon::prelude::*;

pub use self::destination::Destination;
use crate::Result;
use crate::effects::worktree::{self, Worktree};
use crate::effects::{git, host};
use crate::engine::{Ledger, Registry};
use crate::project::Project;

/// All that a project has on record.
pub fn report(project: &Project) -> Result<Report> {
    std::thread::scope(|scope| {
        let tree = scope.spawn(|| -> Result<_> {
            let Ok(worktree) = project.worktree() else { return Ok(Default::default()) };
            let status = worktree.status()?;
            Ok((bundles(project, &worktree, &status)?, status.state))
        });
        let records = scope.spawn(|| -> Result<_> { Ok((pipeline(project)?, runs(project)?)) });
        let trace = super::trace::find(project, &Default::default())?;
        let (bundles, state) = tree.join().expect("asking git does not panic")?;
        let ((status, stages), (runs, cost)) = records.join().expect("reading does not panic")?;
        Ok(Report {
            name: project.root.file_name().unwrap_or("project").to_owned(),
            at: host::now(),
            commit: state.head,
            uncommitted: state.dirty.len(),
            status,
            stages,
            trace,
            acceptances: project.acceptances()?,
            bundles,
            runs,
            cost,
        })
    })
}

/// What must not reach other people from this project on this machine.
pub fn discretion(project: &Project) -> Discretion {
    let (home, top) = (host::home(), project.repository().map(|it| it.top).unwrap_or_default());
    let (real_home, own) = (crate::effects::files::resolve(&home), host::forge_home());
    let folders = [
        (&project.root, "."),
        (&top, "<repository>"),
        (&own, "~/.forge"),
        (&home, "~"),
        (&real_home, "~"),
    ];
    Discretion::new(folders.map(|(folder, alias)| (folder.as_path(), alias)), host::variables())
}

/// The project's folder from the top of its repository, where other tools count paths from.
pub fn prefix(project: &Project) -> Utf8PathBuf {
    project.worktree().map(|worktree| worktree.outer("".into())).unwrap_or_default()
}

fn pipeline(project: &Project) -> Result<(Status, Vec<StageRecord>)> {
    let mut status = super::status::status(project)?;
    if status.stage.is_none() {
        return Ok((status, Vec::new()));
    }
    let pipeline = project.pipeline()?;
    let rows = pipeline.state.history().into_iter();
    status.history =
        rows.map(|[stage, _, date, result, notes]| Event { stage, date, result, notes }).collect();
    let config = Config { profile: pipeline.state.profile(), ..project.config()? };
    let record = |stage: Stage| {
        let receipt = pipeline.standing(stage);
        let judged = receipt.filter(|it| it.outcome == Outcome::Passed);
        Ok(StageRecord {
            stage,
            criteria: config.criteria_of(stage).cloned().collect(),
            receipt: receipt.cloned(),
            edited: judged.map_or(Ok(Vec::new()), |it| edited(project, &pipeline, it))?,
        })
    };
    Ok((status, Stage::all().map(record).collect::<Result<_>>()?))
}

/// The documents of a stage that are not as its gate saw them.
fn edited(project: &Project, pipeline: &Pipeline, receipt: &Receipt) -> Result<Vec<Utf8PathBuf>> {
    let mut edited = Vec::new();
    for kind in receipt.stage.artifacts() {
        let artifact = project.artifact(&kind.name, pipeline.state.cycle)?;
        let digest = artifact.document.map(|document| document.digest());
        if digest.as_ref() != receipt.artifacts.get(&artifact.path) {
            edited.push(artifact.path);
        }
    }
    Ok(edited)
}

fn bundles(
    project: &Project,
    worktree: &Worktree,
    status: &worktree::Status,
) -> Result<Vec<(Shelved, Currency)>> {
    let shelved = project.shelved();
    if shelved.is_empty() {
        return Ok(Vec::new());
    }
    let now = worktree.capture(status)?;
    let date = |shelved: Shelved| {
        let options = ["diff-tree", "-r", "-z", "--name-only", "--no-renames"];
        let mut command = git::command(&worktree.top);
        let listing =
            git::output(command.args(options).args([shelved.tree.as_str(), now.as_str()]));
        let differing = listing.ok().map(|listing| {
            let paths = listing.split_terminator('\0').filter_map(|path| worktree.inner(path));
            paths.map(ToOwned::to_owned).collect()
        });
        let currency = Currency::of(differing, &shelved.bundle);
        (shelved, currency)
    };
    Ok(shelved.into_par_iter().map(date).collect())
}

fn runs(project: &Project) -> Result<(Vec<RunRecord>, Statement)> {
    let (registry, now) = (Registry::of(project), jiff::Timestamp::now());
    let (heads, board, caps) = (registry.list()?, project.board()?, project.config()?.cost_cap);
    let ledger = Ledger::of(project, heads.last().map_or(now, |head| head.started));
    let (spent, statement) = ledger.read(|book| {
        (Vec::from_iter(heads.iter().map(|it| book.spent_by(&it.id))), book.statement(caps, now))
    })?;
    let runs = heads.into_iter().zip(spent).map(|(head, spent)| {
        registry.journal(&head.id).map(|journal| RunRecord::new(head, &journal, &board, spent, now))
    });
    Ok((runs.collect::<Result<_>>()?, statement))
}
