//! `init`: sets a folder up as a Forge project, and overwrites nothing.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::{self, Check};
use forge_core::layout;
use forge_core::pipeline::{Position, State};
use forge_core::profile::{Detected, Profile};

use crate::effects::host::{self, Caller};
use crate::effects::tree;
use crate::project::Project;
use crate::{Error, Result};

/// Tells git how to merge the journals.
pub(super) const MERGING: &str = "pipeline/.gitattributes";

/// How much of Forge a project takes on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The config and the twelve stages.
    Pipeline,
    /// The config alone.
    ConfigOnly,
}

/// Who sees a project's Forge files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Git tracks them.
    Shared,
    /// Git ignores them.
    Local,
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
    /// The profile that a new pipeline was given.
    pub profile: Option<Detected>,
    /// Whether there are specs, tasks or code that `adopt` would take into account.
    pub is_adoptable: bool,
}

/// Sets a folder up.
pub fn init(
    folder: &Utf8Path,
    caller: Caller,
    extent: Extent,
    sharing: Sharing,
) -> Result<Initialised> {
    let project = admit(folder, caller, sharing)?;
    let checks = project.checks(&project.config()?)?;
    let is_new = extent == Extent::Pipeline && project.state()?.is_none();
    let profile = if is_new { choose_profile(&project)? } else { None };
    let mut state = State::new(&project.stamp(caller));
    state.set_profile(profile.as_ref().map(|found| found.profile));
    let state = Some(&state).filter(|_| extent == Extent::Pipeline);
    let is_adoptable = is_new && {
        let paths = tree::list(folder)?;
        !project.sources(&paths).is_empty() || !project.discover(&paths).is_empty()
    };
    let mut created = set_up(&project, &config::starter(&checks), state, sharing)?;
    let position = project.state()?.map(|state| project.position(&state)).transpose()?;
    if let Some(position) = position.filter(|position| !position.released) {
        created.extend(project.lay_out(position.stage)?);
    }
    Ok(Initialised { created, checks, position, profile, is_adoptable })
}

/// The folder as a project, if it may become one.
pub(super) fn admit(folder: &Utf8Path, caller: Caller, sharing: Sharing) -> Result<Project> {
    if folder == host::home() || folder.parent().is_none() {
        return Err(Error::usage(
            format!("{folder} would make a project of everything under it"),
            "run the command in the project's own folder",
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
    if project.state()?.is_none() && !project.receipt_texts()?.is_empty() {
        return Err(Error::usage(
            format!("there are receipts, and no {}", layout::STATE),
            "run `forge repair`",
        ));
    }
    if sharing == Sharing::Local {
        project.may_be_local()?;
    }
    Ok(project)
}

/// The profile that the environment names, or else the one that the files show.
pub(super) fn choose_profile(project: &Project) -> Result<Option<Detected>> {
    const VARIABLE: &str = "FORGE_PROJECT_TYPE";
    let Some(name) = host::variable(VARIABLE) else { return project.detect_profile() };
    let named = Profile::choose(&name)
        .map_err(|error| Error::usage(error.to_string(), format!("correct or unset {VARIABLE}")))?;
    Ok(named.map(|profile| Detected { profile, sign: format!("{VARIABLE} names it") }))
}

/// Writes those of a project's first files that do not exist, and gives their paths.
pub(super) fn set_up(
    project: &Project,
    config: &str,
    state: Option<&State>,
    sharing: Sharing,
) -> Result<Vec<Utf8PathBuf>> {
    let mut created = Vec::new();
    // A pipeline that is added to a local project is local too.
    if sharing == Sharing::Local || project.is_local() {
        created.extend(project.hide_settings()?);
        created.extend(state.map(|_| project.hide_pipeline()).transpose()?.flatten());
    }
    created.extend(project.create([(layout::CONFIG.into(), config)])?);
    created.extend(project.prepare_shared()?);
    if let Some(state) = state.map(State::write) {
        let merging = "/decisions.md merge=union\n/reflections.md merge=union\n";
        created.extend(
            project.create([(layout::STATE.into(), state.as_str()), (MERGING.into(), merging)])?,
        );
    }
    Ok(created)
}
