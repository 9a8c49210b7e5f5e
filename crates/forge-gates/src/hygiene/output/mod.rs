//! Reads what each analyser reports. Output that is not understood is an error, never a clean result.

mod clippy;
mod cruiser;
mod jscpd;
mod knip;
mod mutation;
pub(super) mod ruff;
mod scc;
mod semgrep;
mod tsc;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::codebase::tidy;
use super::{Analyser, Category, Codebase, Finding, Priority, Standing};
use crate::location::Location;

/// The rule under which any analyser reports an import that leads nowhere.
pub(super) const UNRESOLVED: &str = "unresolved-import";

/// Where an analyser ran.
#[derive(Debug, Clone, Copy)]
pub struct Place<'a> {
    /// The files that it ran on.
    pub codebase: &'a Codebase,
    /// Their root, in full.
    pub root: &'a Utf8Path,
    /// Its working folder, from that root.
    pub folder: &'a Utf8Path,
}

/// What an analyser found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Yield {
    /// In no order.
    pub findings: Vec<Finding>,
    /// What each file imports, where the analyser knows that better than the built-in reader.
    pub imports: BTreeMap<Utf8PathBuf, Vec<(Utf8PathBuf, u32)>>,
    /// What mutation testing counted.
    pub mutants: Mutants,
    /// Whether errors in the code kept it from looking for anything else.
    pub is_stopped: bool,
    /// The examples and their likes that it could not judge, and why.
    pub left_out: Vec<(Utf8PathBuf, Standing)>,
}

/// The count of a mutation test.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutants {
    /// Changes that made a test fail or hang.
    pub caught: usize,
    /// Changes that no test noticed.
    pub missed: usize,
}

impl Analyser {
    /// Reads the reports of one run, each under its path from the folder that holds them.
    /// The error says why they are no result.
    pub fn read(
        self,
        place: Place<'_>,
        status: i32,
        reports: &[(Utf8PathBuf, String)],
    ) -> Result<Yield, String> {
        let text = &reports.first().ok_or("it wrote no report")?.1;
        let mut found = match self {
            Self::BuiltIn => Err("it is no program".into()),
            Self::Tsc => tsc::read(place, status, text),
            Self::Clippy => clippy::read(place, text),
            Self::DependencyCruiser => cruiser::read(place, json(text)?),
            Self::Jscpd => Ok(jscpd::read(place, json(text)?).into()),
            Self::CargoMutants => mutation::cargo(place, json(text)?),
            Self::Stryker => mutation::stryker(place, json(text)?),
            Self::Semgrep => semgrep::read(place, status, json(text)?).map(Into::into),
            _ if status != 0 => Err(format!("it exited with status {status}")),
            Self::Knip => Ok(knip::read(place, json(text)?).into()),
            Self::Ruff => Ok(ruff::read(place, json(text)?).into()),
            Self::Scc => Ok(scc::read(place, json(text)?).into()),
            Self::Mutmut => mutation::mutmut(place, reports),
        }?;
        // A package with an install of its own is judged by a run of its own.
        if matches!(self, Self::Knip | Self::DependencyCruiser | Self::Tsc) {
            let is_inner = |root: &Utf8Path| root != place.folder && root.starts_with(place.folder);
            let packages = &place.codebase.packages;
            let is_apart = |it: &Finding| packages.root(&it.location.file).is_some_and(is_inner);
            // One with no `tsconfig.json` gets no run of tsc.
            let has_own_run = |it: &Finding| {
                let mut folders = it.location.file.ancestors().take_while(|it| is_inner(it));
                self != Self::Tsc
                    || folders.any(|it| place.codebase.files.contains(&it.join("tsconfig.json")))
            };
            found.findings.retain(|it| !(is_apart(it) && has_own_run(it)));
        }
        Ok(found)
    }
}

impl Yield {
    /// Adds what another run found.
    pub fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.imports.extend(other.imports);
        self.mutants.caught += other.mutants.caught;
        self.mutants.missed += other.mutants.missed;
        self.is_stopped |= other.is_stopped;
        self.left_out.extend(other.left_out);
    }
}

impl From<Vec<Finding>> for Yield {
    fn from(findings: Vec<Finding>) -> Self {
        Self { findings, ..Self::default() }
    }
}

impl Place<'_> {
    /// The project's own file that an analyser means by a path.
    fn file(&self, printed: impl AsRef<Utf8Path>) -> Option<Utf8PathBuf> {
        let full = tidy(&self.root.join(self.folder).join(printed))?;
        self.codebase.files.get(full.strip_prefix(self.root).ok()?).cloned()
    }

    fn at(&self, printed: impl AsRef<Utf8Path>, line: u32) -> Option<Location> {
        Some(Location { file: self.file(printed)?, line: line.max(1) })
    }
}

/// An import that leads nowhere, unless it is of something that a build would make.
fn unresolved(analyser: Analyser, location: Location, name: &str) -> Option<Finding> {
    let is_built =
        name.split('/').any(|it| matches!(it, "dist" | "distribution" | "build" | "out"));
    let message = format!("`{name}` is imported, and there is no such module");
    let kind = (Priority::P1, Category::Dependencies);
    (!is_built).then(|| Finding::new(analyser, kind, location, UNRESOLVED, &message))
}

/// A config file that an analyser loads may print something of its own first.
fn json<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let starts = text.match_indices('\n').map(|(at, _)| &text[at + 1..]);
    let mut later = starts.filter(|rest| rest.starts_with(['{', '['])).take(8);
    serde_json::from_str(text).or_else(|error| {
        (later.find_map(|rest| serde_json::from_str(rest).ok())).ok_or(match text.trim() {
            "" => "it wrote no report".into(),
            _ => format!("its report is not understood: {error}"),
        })
    })
}
