//! `adopt`: takes over a project that is under way, where it stands.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::adoption::inference::{self, Area};
use forge_core::adoption::{self, Holdings, legacy};
use forge_core::config::{self, Config};
use forge_core::guard::Act;
use forge_core::layout;
use forge_core::pipeline::status::next_task;
use forge_core::pipeline::{self, Position, Stage, State};
use forge_core::profile::Detected;
use forge_gates::discovery::Role;
use forge_gates::spec::Spec;
use forge_memory::journal::Journal;

use super::adopt_inference::infer;
use super::court::{Court, read_work};
use super::init::{self, Sharing};
use crate::effects::host::Caller;
use crate::effects::{files, tree};
use crate::project::{Project, Running};
use crate::{Error, Result};

const ARCHITECTURE: &str = "architecture.md";
/// What the Python plugin keeps that Forge reads as it is, or leaves alone.
const KEPT: [&str; 5] =
    [layout::STATE, ".forge/lessons.yaml", "tasks/lessons.md", layout::RULES, ".forge/workflows"];

/// Whether a model may read the code of a project that has no spec.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inference {
    /// It may.
    Allowed,
    /// The project goes without.
    Declined,
}

/// What adopting does to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    /// It is new.
    Create,
    /// It is there, and is written again or added to.
    Change,
    /// It is a blank template that nothing would read.
    Remove,
}

/// All that adopting a project will do. Working it out changes nothing.
#[derive(Debug)]
pub struct Proposal {
    /// The project.
    pub project: Project,
    /// What it has to show, and so the stage that it starts at.
    pub holdings: Holdings,
    /// Its profile.
    pub profile: Option<Detected>,
    /// The patterns that the config gains for its specs.
    pub specs: Vec<String>,
    /// The same for its task lists.
    pub tasks: Vec<String>,
    /// The parts of its code that agents will read.
    pub areas: Vec<Area>,
    /// The drafts that this will give.
    pub drafts: Vec<Utf8PathBuf>,
    /// The files that move from old names to new ones.
    pub moves: Vec<(Utf8PathBuf, Utf8PathBuf)>,
    /// Every other file that is written or removed.
    pub files: BTreeMap<Utf8PathBuf, Touch>,
    /// How its config must change to be read.
    pub mendings: Vec<String>,
    /// What it has of the Python plugin's that stays.
    pub kept: Vec<Utf8PathBuf>,
    /// What it has that Forge cannot read, and a person should correct.
    pub warnings: Vec<String>,
    config: String,
    sharing: Sharing,
}

/// What adopting did besides what was proposed.
#[derive(Debug)]
pub struct Adopted {
    /// Where the project stands.
    pub position: Position,
    /// How many requirements were inferred, and how many claims were left out for naming no real file.
    pub inferred: Option<(usize, usize)>,
}

/// Works out how the project around a folder, or else the folder itself, would be adopted.
pub fn propose(
    folder: &Utf8Path,
    caller: Caller,
    inference: Inference,
    sharing: Sharing,
) -> Result<Proposal> {
    let root = Project::around(folder).map_or(folder.to_owned(), |project| project.root);
    let project = init::admit(&root, caller, sharing)?;
    let state = project.state()?;
    if state.is_some() && !project.receipt_texts()?.is_empty() {
        return Err(Error::usage(
            "this project has passed stages under Forge already",
            "run `forge status`; to use other documents, name them under `specs:` and `tasks:` in the config",
        ));
    }
    let paths = tree::list(&root)?;
    let (text, mendings) = match project.read(layout::CONFIG)? {
        Some(text) => legacy::config(&text).map_err(Error::format(layout::CONFIG))?,
        None => (config::starter(&project.detect(&paths)), Vec::new()),
    };
    let config = Config::read(&text).map_err(Error::format(layout::CONFIG))?;

    // What the config or the pipeline has stands. Only in its absence are other files looked for.
    let (found, mut patterns) = (project.discover(&paths), [Vec::new(), Vec::new()]);
    let own_spec = project.artifact_of(&config, pipeline::SPEC, 1)?.document;
    let own_plan = project.artifact_of(&config, pipeline::PLAN, 1)?.document;
    let mut gather = |role: Role, spec: &Spec| -> Result<_> {
        let mut useful = Vec::new();
        for file in found.iter().filter(|file| file.role == role) {
            let Some((_, document)) = project.documents(std::slice::from_ref(&file.path))? else {
                continue;
            };
            let defines = match role {
                Role::Spec => !Spec::read(&document).requirements.is_empty(),
                Role::Tasks => !forge_gates::plan::Plan::read(&document, spec).tasks.is_empty(),
            };
            if defines && !patterns[role as usize].contains(&file.pattern) {
                patterns[role as usize].push(file.pattern.clone());
            }
            useful.extend(defines.then_some(document));
        }
        Ok(useful.into_iter().reduce(|whole, next| whole.join(next)))
    };
    let is_open =
        |own: &Option<_>, named: &config::papers::Papers| own.is_none() && named.is_empty();
    let (nothing, is_foreign) =
        (read_work(None, None, None).0, state.as_ref().is_some_and(|it| it.stage > Stage::FIRST));
    let spec =
        if is_open(&own_spec, &config.specs) { gather(Role::Spec, &nothing)? } else { own_spec };
    let requirements = read_work(spec.as_ref(), None, None).0;
    let plan = if is_open(&own_plan, &config.tasks) && !is_foreign {
        gather(Role::Tasks, &requirements)?
    } else {
        own_plan
    };
    let [specs, tasks] = patterns;

    let sources = project.sources(&paths);
    let holdings = Holdings {
        requirements: requirements.requirements.len(),
        tasks: read_work(spec.as_ref(), plan.as_ref(), None).1.tasks.len(),
        sources: sources.len(),
        claimed: state.as_ref().map(|state| state.stage),
    };
    let is_inferred =
        inference == Inference::Allowed && spec.is_none() && config.specs.is_empty() && !is_foreign;
    let areas = if is_inferred { inference::areas(&sources) } else { Vec::new() };
    let mut drafts = Vec::new();
    for name in [pipeline::SPEC, ARCHITECTURE].into_iter().filter(|_| !areas.is_empty()) {
        let artifact = project.artifact_of(&config, name, 1)?;
        drafts.extend(artifact.document.is_none().then_some(artifact.path));
    }
    let recorded = state
        .as_ref()
        .and_then(State::profile)
        .map(|profile| Detected { profile, sign: "its state names it".into() });
    let mut proposal = Proposal {
        holdings,
        profile: if recorded.is_some() || is_foreign {
            recorded
        } else {
            init::choose_profile(&project)?
        },
        config: adoption::naming(&text, &specs, &tasks),
        specs,
        tasks,
        areas,
        drafts,
        moves: if state.is_some() {
            legacy::moves(&project.files_under("pipeline".into()))
        } else {
            Vec::new()
        },
        mendings,
        files: BTreeMap::new(),
        kept: KEPT.iter().map(Utf8PathBuf::from).filter(|path| root.join(path).exists()).collect(),
        warnings: unreadable(&project)?,
        sharing,
        project,
    };
    proposal.files = footprint(&proposal)?;
    Ok(proposal)
}

/// The files that [`adopt`] writes or removes.
fn footprint(proposal: &Proposal) -> Result<BTreeMap<Utf8PathBuf, Touch>> {
    let Proposal { project, moves, .. } = proposal;
    let config = Config::read(&proposal.config).map_err(Error::format(layout::CONFIG))?;
    let at = proposal.holdings.stage().0;
    let is_local = proposal.sharing == Sharing::Local || project.is_local();
    let is_config_new = project.read(layout::CONFIG)?.as_ref() != Some(&proposal.config);
    // With no stage to record and no profile, a state that is there stays as it is.
    let is_state_new = project.state()?.is_none_or(|state| {
        at > Stage::FIRST
            || proposal.profile.as_ref().is_some_and(|it| state.profile() != Some(it.profile))
    });
    let written = [Journal::Decisions.file(), layout::EVENTS]
        .into_iter()
        .chain(is_config_new.then_some(layout::CONFIG))
        .chain(is_state_new.then_some(layout::STATE))
        .chain(project.left_to_hide().filter(|_| is_local))
        .map(Utf8PathBuf::from)
        .chain(Stage::all().take_while(|&stage| stage < at).map(|it| it.path(layout::RECEIPT)))
        .chain(proposal.drafts.iter().cloned());
    let unless_there = Project::SHARING
        .map(|(path, _)| path)
        .into_iter()
        .chain([init::MERGING])
        .chain(proposal.mendings.first().map(|_| legacy::OLD_CONFIG))
        .map(Utf8PathBuf::from)
        .chain(project.templates(&config, at).into_iter().map(|(path, _)| path));
    let is_there = |path: &Utf8PathBuf| {
        project.root.join(path).exists() || moves.iter().any(|(_, to)| to == path)
    };
    let touched = written.chain(unless_there.filter(|path| !is_there(path))).map(|path| {
        let touch = if is_there(&path) { Touch::Change } else { Touch::Create };
        (path, touch)
    });
    // A blank template beside adopted specs would only mislead.
    let blank = project.artifact_of(&Config::default(), pipeline::SPEC, 1)?;
    let is_spare = !config.specs.is_empty() && blank.text.is_some() && blank.document.is_none();
    Ok(touched.chain(is_spare.then_some((blank.path, Touch::Remove))).collect())
}

/// The rules and flows that Forge would refuse, where the Python plugin passed over them.
fn unreadable(project: &Project) -> Result<Vec<String>> {
    let mut found: Vec<_> = project.rules()?.problems().collect();
    for flow in project
        .files_under(".forge/workflows".into())
        .iter()
        .filter(|file| matches!(file.extension(), Some("yaml" | "yml")))
    {
        let read = forge_core::flow::read(&project.read(flow)?.unwrap_or_default());
        found.extend(read.err().map(|error| format!("{flow}: {error}")));
    }
    Ok(found)
}

/// Carries a proposal out. Nothing is written until the drafts, if any, are in hand.
pub fn adopt(proposal: &Proposal, caller: Caller) -> Result<Adopted> {
    caller.permit(Act::Adopt)?;
    let project = &proposal.project;
    let config = Config::read(&proposal.config).map_err(Error::format(layout::CONFIG))?;
    let inferred = (!proposal.areas.is_empty())
        .then(|| infer(project, &config, &proposal.areas))
        .transpose()?;

    let _lock = project.lock()?;
    let stamp = project.stamp(caller);
    let (at, reason) = proposal.holdings.stage();
    let old = project.read(layout::CONFIG)?;
    init::set_up(project, &proposal.config, Some(&State::new(&stamp)), proposal.sharing)?;
    if let Some(old) = old.filter(|old| *old != proposal.config) {
        project
            .create(proposal.mendings.first().map(|_| (legacy::OLD_CONFIG.into(), old.as_str())))?;
        project.write_record(layout::CONFIG.into(), &proposal.config)?;
    }
    for (from, to) in &proposal.moves {
        files::rename(&project.root.join(from), &project.root.join(to))?;
    }
    for (path, _) in proposal.files.iter().filter(|(_, touch)| **touch == Touch::Remove) {
        files::remove(&project.root.join(path))?;
    }
    for (path, (drafts, _)) in proposal.drafts.iter().zip(inferred.iter().cycle()) {
        let text = if path.ends_with(pipeline::SPEC) { &drafts.spec } else { &drafts.architecture };
        files::write(&project.root.join(path), text)?;
    }

    let mut pipeline = project.pipeline()?;
    proposal.profile.iter().for_each(|found| pipeline.state.set_profile(Some(found.profile)));
    let mut court = Court::with(project, pipeline, Running::Never)?;
    let mut gates = court.judge(Stage::all().take_while(|&stage| stage < at))?;
    // Nobody has approved an inferred requirement, so dropping one needs no consent yet.
    gates.iter_mut().filter(|_| inferred.is_some()).for_each(|gate| gate.judgement.seen.clear());
    let mut change = court.pipeline.adopt(at, &gates, reason, &stamp);
    if at == Stage::BUILD && change.state.task.is_none() {
        change.state.task = next_task(&court.plan).map(|task| task.id.to_string());
        change.state.set_total_tasks(court.plan.live().count());
    }
    project.apply(&change)?;
    project.set_attempts(None)?;
    project.audit("adopt", serde_json::json!({ "stage": at, "by": stamp.by, "reason": reason }));
    project.lay_out(at)?;
    let counts = inferred.as_ref().map(|(drafts, _)| (drafts.requirements, drafts.unfounded));
    inferred
        .map(|(drafts, run)| run.finish(format!("{} requirements inferred", drafts.requirements)))
        .transpose()?;
    Ok(Adopted { position: court.pipeline.after(&change).position(), inferred: counts })
}
