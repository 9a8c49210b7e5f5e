//! What is going on in a checkout: its unfinished runs, stopping them, and telling the person of them.

use std::time::Duration;

use forge_core::journal::{Head, State};
use forge_gates::check::Ending;

use crate::effects::host;
use crate::engine::Registry;
use crate::project::Project;
use crate::{Error, Result};

/// The runs that have not ended, the latest first.
pub fn unfinished(project: &Project) -> Result<Vec<Head>> {
    Ok(Registry::of(project).list()?.into_iter().filter(|run| !run.is_finished()).collect())
}

/// Asks every running run to stop before its next step, and gives those.
pub fn stop(project: &Project) -> Result<Vec<Head>> {
    let mut running = unfinished(project)?;
    running.retain(|run| matches!(run.state, State::Running(_)));
    running.iter().try_for_each(|run| Registry::of(project).stop(&run.id).map(drop))?;
    Ok(running)
}

/// Runs the project's `notify` command on how a hands-off run has ended. That it fails changes nothing.
pub fn notify(project: &Project, ended: std::result::Result<String, &Error>) {
    let (event, message) = match ended {
        Ok(summary) => ("ended", summary),
        // The person did that, or has yet to leave.
        Err(Error::Interrupted | Error::Busy { .. }) => return,
        Err(error) => ("needs-person", error.explained()),
    };
    let Some(command) = project.config().ok().and_then(|config| config.notify) else { return };
    let environment = [("FORGE_EVENT", event), ("FORGE_MESSAGE", &*message.replace('\0', ""))];
    match project.run_line(&command, &environment, Duration::from_mins(1)) {
        Ok((Ending::Exited(0), _)) => {}
        Ok((_, output)) => {
            host::narrate(&format!("the `notify` command failed: {}", output.trim()))
        }
        Err(error) => host::narrate(&error.explained()),
    }
}
