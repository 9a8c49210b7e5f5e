//! `health` and `doctor`: examine the installation and the project, and name each fix. They change
//! nothing, and run none of the project's commands.

mod client;
mod gates;
mod plugin;
mod stores;

use camino::Utf8PathBuf;
use forge_core::health::{Chart, Condition};

use crate::effects::host::{self, Caller};
use crate::project::Project;
use crate::{Error, Result};

/// What to examine.
#[derive(Debug, Clone, Copy)]
pub struct Patient<'a> {
    /// The project, if the command was given in one.
    pub project: Option<&'a Project>,
    /// The plugin's files as this build has them.
    pub plugin: &'a [(Utf8PathBuf, String)],
    /// Who asks.
    pub caller: Caller,
}

/// Examines the installation, tries the installed hook, and reads every store.
pub fn health(patient: Patient<'_>) -> Chart {
    let mut chart = Chart::default();
    if host::find("git").is_none() {
        chart.ill("git", Condition::Broken, "git is not on PATH", "install git");
    }
    plugin::programs(&mut chart);
    if let Some(plugins) = client::examine(&mut chart, patient) {
        plugin::examine(&mut chart, patient, &plugins);
    }
    match patient.project {
        Some(project) => stores::examine(&mut chart, project),
        None => chart.well("project", "none here, so only the installation was examined"),
    }
    chart
}

/// The same, and the gates.
pub fn doctor(patient: Patient<'_>) -> Chart {
    let mut chart = health(patient);
    patient.project.and_then(|project| gates::examine(&mut chart, project));
    chart
}

/// Puts errors on a chart.
trait Sounding {
    /// The value, or else the error as a symptom this grave.
    fn sound<T>(&mut self, subject: &'static str, grade: Condition, result: Result<T>)
    -> Option<T>;
}

impl Sounding for Chart {
    fn sound<T>(
        &mut self,
        subject: &'static str,
        grade: Condition,
        result: Result<T>,
    ) -> Option<T> {
        let fix = |error: &Error| match error {
            Error::Damaged { file, .. } => format!(
                "remove that record, or set the file aside with `{}`",
                quoted(["mv", file.as_str(), &format!("{file}.damaged")])
            ),
            _ => error.hint(),
        };
        result.map_err(|error| self.ill(subject, grade, error.to_string(), fix(&error))).ok()
    }
}

/// Words as a shell needs them.
fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::try_join(words).unwrap_or_default()
}
