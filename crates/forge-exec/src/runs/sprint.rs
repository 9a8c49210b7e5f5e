//! `sprint`: slices the plan, with no model.

use std::num::NonZeroUsize;

use forge_core::autopilot::graph::TaskGraph;
use forge_core::autopilot::sprint::{self, Sprint, Standing};
use forge_core::pipeline::{self, Stage};

use super::court::read_work;
use crate::effects::files;
use crate::project::Project;
use crate::{Error, Result};

/// The plan's tasks, as its files have them now.
pub(super) fn task_graph(project: &Project) -> Result<TaskGraph> {
    let cycle = project.state()?.ok_or(Error::NoPipeline)?.cycle;
    let read = |name| project.artifact(name, cycle).map(|artifact| artifact.document);
    let (spec, plan, log) =
        (read(pipeline::SPEC)?, read(pipeline::PLAN)?, read(pipeline::PROGRESS)?);
    let (spec, plan) = read_work(spec.as_ref(), plan.as_ref(), log.as_ref());
    TaskGraph::new(&spec, &plan).map_err(|error| {
        Error::usage(
            format!("the tasks cannot be ordered: {error}"),
            "`forge gate plan` says where",
        )
    })
}

/// Plans the next sprint. If that would be the last one over again, it gives that and writes nothing.
pub fn plan(project: &Project, size: NonZeroUsize, milestone: Option<u32>) -> Result<Standing> {
    let _lock = project.lock()?;
    let (graph, last) = (task_graph(project)?, sprints(project)?.pop());
    if graph.tasks().is_empty() {
        let problem = format!("{} defines no task", Stage::PLAN.path(pipeline::PLAN));
        return Err(Error::usage(problem, "`forge brief plan` says how to write it"));
    }
    let text = |name| -> Result<String> {
        Ok(project.document(&Stage::PLAN.path(name))?.unwrap_or_default().0)
    };
    let find = |number| {
        sprint::milestone(&text(pipeline::PLAN)?, &text("milestones.md")?, number).ok_or_else(
            || {
                let hint = format!(
                    "put its tasks under `## Milestone {number}`, or run `forge sprint plan`"
                );
                Error::usage(format!("the plan has no milestone {number}"), hint)
            },
        )
    };
    let named = milestone.map(find).transpose()?;
    let next = Sprint::plan(&graph, last.as_ref(), size, |id| {
        named.as_ref().is_none_or(|named| named.contains(id))
    });
    if next.tasks.is_empty() {
        return Err(Error::usage(
            "no open task is left to plan",
            "`forge status` says what is next",
        ));
    }
    if let Some(same) = last.filter(|last| last.tasks == next.tasks) {
        return Ok(same.standing(&graph));
    }
    let standing = next.standing(&graph);
    files::write(&project.root.join(standing.plan_file()), standing.plan()).map(|()| standing)
}

/// Writes the review of a sprint, by default the last. Gives how it stands, and the pipeline's blockers.
pub fn review(project: &Project, number: Option<u32>) -> Result<(Standing, Vec<String>)> {
    let found =
        list(project)?.into_iter().rfind(|it| number.is_none_or(|number| it.sprint == number));
    let standing = found.ok_or_else(|| match number {
        Some(number) => {
            Error::usage(format!("there is no sprint {number}"), "run `forge sprint list`")
        }
        None => Error::usage("no sprint has been planned", "run `forge sprint plan`"),
    })?;
    let blockers =
        Vec::from_iter(super::status::status(project)?.blockers.iter().map(ToString::to_string));
    files::write(&project.root.join(standing.review_file()), standing.review(&blockers))?;
    Ok((standing, blockers))
}

/// How each sprint stands, in order.
pub fn list(project: &Project) -> Result<Vec<Standing>> {
    let graph = task_graph(project)?;
    Ok(sprints(project)?.iter().map(|sprint| sprint.standing(&graph)).collect())
}

fn sprints(project: &Project) -> Result<Vec<Sprint>> {
    let names = files::list(&project.root.join(Stage::PLAN.path(""))).unwrap_or_default();
    let mut sprints = Vec::new();
    for name in names.iter().filter(|name| Sprint::read(name, "").is_some()) {
        sprints
            .extend(Sprint::read(name, &project.read(Stage::PLAN.path(name))?.unwrap_or_default()));
    }
    sprints.sort_by_key(|sprint| sprint.number);
    Ok(sprints)
}
