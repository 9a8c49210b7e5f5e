//! `autopilot`: works stage after stage, and moves on only through their gates.

mod bench;
mod building;
mod committing;
mod learning;
mod pilot;
mod stage;
mod turn;

use camino::Utf8Path;
use forge_core::autopilot::NoRoute;
use forge_core::autopilot::account::Account;
use forge_core::autopilot::graph::Planned;
use forge_core::autopilot::remarks::Attendance;
use forge_core::crew::Role;
use forge_core::layout;
use forge_core::pipeline::{Position, Stage};
use serde::Serialize;

use self::pilot::Pilot;
use super::crew::Crew;
use super::task::Company;
use crate::effects::files;
use crate::effects::host::Caller;
use crate::project::Project;
use crate::{Error, Result};

/// The kind of its run, and the key: a checkout has one at a time.
const KIND: &str = "autopilot";
const KEY: &str = "pipeline";
/// Where the last run's account is kept, under [`layout::WORK`].
const ACCOUNT: &str = "autopilot.md";

/// One request to run autopilot.
#[derive(Debug, Clone)]
pub struct Call {
    /// The last stage to work. A run that is resumed keeps its own unless this is given.
    pub to: Option<Stage>,
    /// What the project is to be, for one that does not say so itself.
    pub goal: Option<String>,
    /// Whether the person may be asked.
    pub attendance: Attendance,
    /// The answers to the questions that the run is paused on.
    pub answers: Vec<String>,
    /// Who is there.
    pub company: Company,
    /// Who asks.
    pub caller: Caller,
}

/// What a run would do.
#[derive(Debug, Clone, Serialize)]
pub struct Forecast {
    /// Each stage, in order.
    pub stages: Vec<Stop>,
    /// The open tasks, if the stages include building and there is a plan yet.
    pub tasks: Vec<Planned>,
    /// How often a stage's work would be sent back.
    pub max_heal_attempts: u32,
    /// Whether a verifier would have to approve each stage.
    pub verify: bool,
    /// What the person should know of the settings.
    pub caveat: Option<&'static str>,
}

/// A stage that a run would work.
#[derive(Debug, Clone, Serialize)]
pub struct Stop {
    /// Which.
    pub stage: Stage,
    /// On which model.
    pub model: Option<String>,
}

/// Says what a new run would do, and does nothing.
pub fn forecast(project: &Project, to: Option<Stage>) -> Result<Forecast> {
    let config = project.config()?;
    let settings = &config.autopilot;
    let route = settings.route(position(project)?, to)?;
    let stop = |&stage: &Stage| {
        let role = if stage == Stage::BUILD { Role::Builder } else { Role::Author };
        let request = config.agents.request(role, &project.root, String::new());
        Stop { stage, model: settings.fit(stage, request).model }
    };
    let builds = route.contains(&Stage::BUILD) && project.state()?.is_some();
    let graph = builds.then(|| super::sprint::task_graph(project)).transpose()?;
    Ok(Forecast {
        stages: route.iter().map(stop).collect(),
        tasks: graph.iter().flat_map(|graph| graph.open().cloned()).collect(),
        max_heal_attempts: settings.max_heal_attempts,
        verify: settings.verify,
        caveat: settings.caveat(),
    })
}

/// Starts or resumes the run, and goes on until it ends or must wait.
pub fn fly(project: &Project, call: &Call) -> Result<Account> {
    let flown = flight(project, call);
    match &flown {
        Ok(Account { paused: Some(pause), .. }) => {
            super::activity::notify(project, Err(&pause.clone().into()))
        }
        ended => super::activity::notify(project, ended.as_ref().map(Account::headline)),
    }
    flown
}

fn flight(project: &Project, call: &Call) -> Result<Account> {
    project.repository()?;
    let crew = Crew::open(project, KIND, KEY)?;
    let mut account = Account::default();
    match Pilot::board(&crew, call).and_then(|pilot| pilot.fly(&mut account)) {
        Ok(()) => {}
        Err(Error::Paused(pause)) => account.paused = Some(pause),
        // A run that never had a route is not one to resume.
        Err(error) if !crew.has_done(&pilot::orders_key(0)) => {
            return crew.run.finish(error.to_string()).and(Err(error));
        }
        Err(error) => return Err(error),
    }
    (account.cost, account.released) = (crew.run.spent()?, position(project)?.released);
    let dirty = project.worktree()?.status()?.state.dirty.into_keys();
    account.uncommitted = dirty
        .filter(|path| path.starts_with("pipeline") && !bench::is_forges(project, path))
        .collect();
    let papers = Utf8Path::new(layout::WORK);
    project.create([(papers.join(".gitignore"), "*\n")])?;
    files::write_cache(&project.root.join(papers).join(ACCOUNT), account.markdown())?;
    if account.paused.is_none() {
        project.audit(KIND, &account);
        crew.run.finish(account.headline())?;
    }
    Ok(account)
}

/// Where the project stands, or will once it has a pipeline.
fn position(project: &Project) -> Result<Position> {
    let start = Position { cycle: 1, stage: Stage::FIRST, released: false, claimed: Stage::FIRST };
    project.state()?.map_or(Ok(start), |state| project.position(&state))
}

impl From<NoRoute> for Error {
    fn from(why: NoRoute) -> Self {
        Self::usage(why.to_string(), why.hint())
    }
}
