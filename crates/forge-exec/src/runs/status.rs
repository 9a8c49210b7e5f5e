//! `status` and `brief`: what is recorded, with nothing judged or run.

use forge_core::config::Config;
use forge_core::pipeline::status::{Progress, Status};
use forge_core::pipeline::{self, Stage, State, brief};
use forge_core::rules::Rules;

use super::court::read_work;
use crate::effects::store;
use crate::project::Project;
use crate::{Error, Result};

/// Where a project stands.
pub fn status(project: &Project) -> Result<Status> {
    let Some(state) = project.state()? else { return Ok(Status::without_pipeline()) };
    let position = project.position(&state)?;
    let progress = if position.stage == Stage::BUILD { progress(project)? } else { None };
    Ok(Status::new(&state, position, project.attempts(), progress))
}

fn progress(project: &Project) -> Result<Option<Progress>> {
    // The stage is worth showing even while the config cannot be read.
    let config = project.config().unwrap_or_default();
    let mut paths = project.expand(&config.tasks)?;
    paths.extend([Stage::PLAN.path(pipeline::PLAN), Stage::BUILD.path(pipeline::PROGRESS)]);
    let sources: Vec<_> = paths.iter().flat_map(|path| project.parts(path)).collect();
    store::derived(&project.store().own.join("progress.json"), &sources, || {
        let read = |name| project.artifact_of(&config, name, 1).map(|artifact| artifact.document);
        let (plan, log) = (read(pipeline::PLAN)?, read(pipeline::PROGRESS)?);
        Ok(Progress::of(&read_work(None, plan.as_ref(), log.as_ref()).1))
    })
}

/// A stage's brief: by default, that of the stage being worked. A named stage needs no project.
pub fn brief(project: Option<&Project>, stage: Option<Stage>) -> Result<(Stage, String)> {
    let state = project.map(Project::state).transpose()?.flatten();
    let profile = state.as_ref().and_then(State::profile);
    let config = Config { profile, ..project.map_or(Ok(Config::default()), Project::config)? };
    let position =
        project.zip(state).map(|(project, state)| project.position(&state)).transpose()?;
    let stage = stage.or(position.map(|position| position.stage)).ok_or(Error::NoPipeline)?;
    let rules = project.map_or(Ok(Rules::default()), Project::rules)?;
    let task = project.and_then(|project| status(project).ok()?.task).map(|task| task.title);
    let lessons = project.map(|it| it.memory().for_stage(stage, &task.unwrap_or_default()));
    Ok((stage, brief::brief(stage, &config, position, &rules) + &lessons.unwrap_or_default()))
}
