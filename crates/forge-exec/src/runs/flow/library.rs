//! Finds flow files: the project's, and then the person's own.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use forge_core::flow::{self, FlowError};
use forge_core::layout;
use forge_dag::flow::{Flow, Input};
use forge_gates::digest::Digest;
use serde::Serialize;

use crate::effects::{files, host};
use crate::project::Project;
use crate::{Error, Result};

/// One flow, as a list shows it.
#[derive(Debug, Serialize)]
pub struct Entry {
    /// Its file's name, less the ending.
    pub name: String,
    /// Its file: from the project's root if it is the project's.
    pub file: Utf8PathBuf,
    /// What it is for.
    pub description: Option<String>,
    /// What it asks for.
    pub inputs: Vec<Input>,
    /// Why it cannot run, if it cannot.
    pub problem: Option<String>,
}

/// Every flow, by name.
pub fn list(project: &Project) -> Vec<Entry> {
    let entry = |(name, file): (String, Utf8PathBuf)| {
        let (description, inputs, problem) = match read(project, &file) {
            Ok((flow, _)) => (flow.description.clone(), flow.inputs().to_vec(), None),
            Err(error) => (None, Vec::new(), Some(error.to_string())),
        };
        Entry { name, file, description, inputs, problem }
    };
    all(project).into_iter().map(entry).collect()
}

/// The flow of this name, and its file's digest. A path names none, since only these folders are a person's to fill.
pub(super) fn load(project: &Project, name: &str) -> Result<(Flow, Digest)> {
    let all = all(project);
    let Some(file) = all.get(name) else {
        let names = Vec::from_iter(all.keys().map(|name| format!("`{name}`"))).join(", ");
        let hint = if all.is_empty() {
            format!("write one as {}/NAME.yaml, and `forge flow` lists it", layout::WORKFLOWS)
        } else {
            format!("there are {names}; `forge flow` describes them")
        };
        return Err(Error::usage(format!("there is no flow `{name}`"), hint));
    };
    read(project, file)
}

/// Counts a run with nothing dropped, by which a flow graduates and then stays alive.
pub(super) fn note_clean_run(project: &Project, name: &str) {
    all(project).get(name).into_iter().for_each(|file| project.memory().clean_run(file));
}

fn read(project: &Project, file: &Utf8PathBuf) -> Result<(Flow, Digest)> {
    let text = project.read(file)?.unwrap_or_default();
    flow::read(&text).map(|flow| (flow, Digest::of(&text))).map_err(|error| {
        let gap = if matches!(error, FlowError::Mistakes(_)) { "\n" } else { " " };
        Error::usage(
            format!("{file} is not a valid flow:{gap}{error}"),
            "correct the file; `forge flow` checks every flow and runs none",
        )
    })
}

/// Later files win: the project's over the person's, and `.yaml` over `.yml`.
fn all(project: &Project) -> BTreeMap<String, Utf8PathBuf> {
    let (mut found, expired) = (BTreeMap::new(), project.memory().expired_workflows());
    for folder in [host::forge_home().join("workflows"), layout::WORKFLOWS.into()] {
        let names = files::list(&project.root.join(&folder)).unwrap_or_default();
        for ending in [".yml", ".yaml"] {
            let flows = names.iter().filter_map(|it| Some((it.strip_suffix(ending)?, it)));
            let flows = flows.map(|(name, file)| (name.to_owned(), folder.join(file)));
            found.extend(flows.filter(|(_, file)| !expired.contains(file)));
        }
    }
    found
}
