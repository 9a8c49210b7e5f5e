//! `init`: sets a folder up as a Forge project, and overwrites nothing.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::{self, Check};
use forge_core::layout;
use forge_core::pipeline::{Position, State};

use crate::effects::host::{self, Caller};
use crate::project::Project;
use crate::{Error, Result};

/// How much of Forge a project takes on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The config and the twelve stages.
    Pipeline,
    /// The config alone.
    ConfigOnly,
}

/// What `init` did.
#[derive(Debug)]
pub struct Initialised {
    /// The files that it made.
    pub created: Vec<Utf8PathBuf>,
    /// The checks that the project now has.
    pub checks: Vec<Check>,
    /// Where its pipeline stands.
    pub position: Option<Position>,
}

/// Sets a folder up.
pub fn init(folder: &Utf8Path, caller: Caller, extent: Extent) -> Result<Initialised> {
    if folder == host::home() || folder.parent().is_none() {
        return Err(Error::usage(
            format!("{folder} would make a project of everything under it"),
            "run `forge init` in the project's own folder",
        ));
    }
    // A project inside another would be out of reach of the outer one's gates.
    if let Some(outer) =
        Project::around(folder).filter(|outer| outer.root != folder && caller == Caller::Agent)
    {
        return Err(Error::usage(
            format!("this folder belongs to the Forge project at {}", outer.root),
            "run `forge status` there",
        ));
    }
    let project = Project::at(folder);
    let checks = project.checks(&project.config()?)?;
    if project.state()?.is_none() && !project.receipt_texts()?.is_empty() {
        return Err(Error::usage(
            format!("there are receipts, and no {}", layout::STATE),
            "run `forge repair`",
        ));
    }
    let mut created =
        project.create([(layout::CONFIG.into(), config::starter(&checks).as_str())])?;
    created.extend(project.prepare_shared()?);
    if extent == Extent::Pipeline {
        let state = State::new(&project.stamp(caller)).write();
        let merging = "/decisions.md merge=union\n/reflections.md merge=union\n";
        created.extend(project.create([
            (layout::STATE.into(), state.as_str()),
            ("pipeline/.gitattributes".into(), merging),
        ])?);
    }

    let position = project.state()?.map(|state| project.position(&state)).transpose()?;
    if let Some(position) = position.filter(|position| !position.released) {
        created.extend(project.lay_out(position.stage)?);
    }
    Ok(Initialised { created, checks, position })
}
