//! `set-profile`: says what kind of product a project is.

use forge_core::guard::Act;
use forge_core::profile::Profile;

use crate::Result;
use crate::effects::host::Caller;
use crate::project::Project;

/// Changes the profile.
pub fn set(project: &Project, caller: Caller, profile: Option<Profile>) -> Result<()> {
    caller.permit(Act::SetProfile)?;
    let _lock = project.lock()?;
    let stamp = project.stamp(caller);
    project.apply(&project.pipeline()?.set_profile(profile, &stamp))?;
    project.audit("set-profile", serde_json::json!({ "profile": profile, "by": stamp.by }));
    project.set_attempts(None)
}
