//! `status` and `brief`: what is recorded, with nothing judged or run.

use forge_core::config::Config;
use forge_core::pipeline::status::Status;
use forge_core::pipeline::{self, Stage, brief};

use super::court::read_work;
use crate::project::Project;
use crate::{Error, Result};

/// Where a project stands.
pub fn status(project: &Project) -> Result<Status> {
    let Some(state) = project.state()? else { return Ok(Status::without_pipeline()) };
    let position = project.position(&state)?;
    let plan = || -> Result<_> {
        let plan = project.document(&Stage::PLAN.path(pipeline::PLAN))?;
        let progress = project.document(&Stage::BUILD.path(pipeline::PROGRESS))?;
        Ok(plan.map(|(_, plan)| {
            read_work(None, Some(&plan), progress.as_ref().map(|(_, progress)| progress)).1
        }))
    };
    let plan = if position.stage == Stage::BUILD { plan()? } else { None };
    Ok(Status::new(&state, position, project.attempts(), plan.as_ref()))
}

/// A stage's brief: by default, that of the stage being worked. A named stage needs no project.
pub fn brief(project: Option<&Project>, stage: Option<Stage>) -> Result<(Stage, String)> {
    let config = project.map_or(Ok(Config::default()), Project::config)?;
    let position = project
        .and_then(|project| {
            Some(project.state().transpose()?.and_then(|state| project.position(&state)))
        })
        .transpose()?;
    let stage = stage.or(position.map(|position| position.stage)).ok_or(Error::NoPipeline)?;
    Ok((stage, brief::brief(stage, &config, position)))
}
