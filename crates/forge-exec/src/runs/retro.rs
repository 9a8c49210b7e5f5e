//! `retro`: writes the cycle's retrospective from the record, where the last gate reads it.

use camino::Utf8PathBuf;
use forge_core::memory::retro::{FILE, Record};
use forge_core::pipeline::{Receipt, Stage};
use forge_core::{layout, stored};
use forge_memory::journal::Journal;

use crate::project::Project;
use crate::{Error, Result};

const REFLECTIONS: usize = 40;

/// What to do with a retrospective that someone has written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Written {
    /// Refuse to go on.
    Keep,
    /// Write over it.
    Replace,
}

/// Writes it, and gives its path and text.
pub fn retro(project: &Project, written: Written) -> Result<(Utf8PathBuf, String)> {
    let _lock = project.lock()?;
    let (pipeline, memory, path) = (project.pipeline()?, project.memory(), Stage::LAST.path(FILE));
    let cycle = pipeline.state.cycle;
    let artifact = project.artifact(FILE, cycle)?;
    if written == Written::Keep && artifact.document.is_some() && !project.is_vouched(&path) {
        return Err(Error::usage(
            format!("someone has written {path} already"),
            "add to it by hand, or replace it with `forge retro --force`",
        ));
    }
    let release = project.read(Stage::LAST.archived(cycle.saturating_sub(1), layout::RECEIPT))?;
    let record = Record {
        pipeline: &pipeline,
        since: release.and_then(|text| stored::from_json::<Receipt>(&text).ok()).map(|it| it.at),
        reflections: project.latest(Journal::Reflections, REFLECTIONS)?,
        acceptances: project.acceptances()?,
        lessons: memory.own_lessons()?,
        skills: memory.skills()?,
        risks: memory.risks()?,
        proposals: memory.proposals()?,
    };
    let text = record.markdown();
    project.write_record(&path, &text)?;
    Ok((path, text))
}
