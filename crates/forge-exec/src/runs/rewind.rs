//! `reopen` and `cycle start`: the two ways back to an earlier stage.

use forge_core::guard::Act;
use forge_core::layout;
use forge_core::pipeline::{Position, Stage};

use crate::Result;
use crate::effects::files;
use crate::effects::host::Caller;
use crate::project::Project;

/// Goes back to a stage of this cycle.
pub fn reopen(
    project: &Project,
    caller: Caller,
    stage: Stage,
    reason: Option<&str>,
) -> Result<Position> {
    let _lock = project.lock()?;
    let (pipeline, stamp) = (project.pipeline()?, project.stamp(caller));
    let change = pipeline.reopen(stage, reason, &stamp)?;
    project.apply(&change)?;
    project.set_attempts(None)?;
    project.lay_out(stage)?;
    project
        .audit("reopen", serde_json::json!({ "stage": stage, "by": stamp.by, "reason": reason }));
    Ok(pipeline.after(&change).position())
}

/// Puts the released cycle's papers away and starts the next.
pub fn start_cycle(project: &Project, caller: Caller) -> Result<Position> {
    caller.permit(Act::StartCycle)?;
    let _lock = project.lock()?;
    let (pipeline, stamp) = (project.pipeline()?, project.stamp(caller));
    let change = pipeline.start_cycle(&stamp)?;
    let cycle = pipeline.state.cycle;
    for stage in Stage::all() {
        files::copy(
            &project.root.join(stage.path(layout::RECEIPT)),
            &project.root.join(stage.archived(cycle, layout::RECEIPT)),
        )?;
        let renewed = stage.artifacts().iter().filter(|kind| kind.per_cycle);
        for name in renewed.flat_map(|kind| [kind.name.as_str(), kind.name.trim_end_matches(".md")])
        {
            files::rename(
                &project.root.join(stage.path(name)),
                &project.root.join(stage.archived(cycle, name)),
            )?;
        }
    }
    let archived = files::under(&project.root.join(layout::CYCLES).join(cycle.to_string()));
    archived
        .iter()
        .filter_map(|file| file.strip_prefix(&project.root).ok())
        .for_each(|path| project.vouch(path));
    project.apply(&change)?;
    project.audit("cycle", serde_json::json!({ "cycle": change.state.cycle, "by": stamp.by }));
    Ok(pipeline.after(&change).position())
}
