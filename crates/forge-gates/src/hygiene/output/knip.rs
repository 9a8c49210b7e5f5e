//! Reads `knip --reporter json`.

use camino::Utf8Path;
use serde::Deserialize;

use super::{Place, unresolved};
use crate::hygiene::Category::{DeadCode, Dependencies};
use crate::hygiene::Priority::{P1, P2, P3};
use crate::hygiene::codebase::folder_of;
use crate::hygiene::{Analyser, Codebase, Finding};
use crate::location::Location;
use crate::source::{Import, Target, is_test_file};

#[derive(Deserialize)]
pub(super) struct Report {
    /// Where version 5 lists unused files.
    #[serde(default)]
    files: Vec<String>,
    issues: Vec<Issues>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Issues {
    file: String,
    files: Vec<Name>,
    dependencies: Vec<Name>,
    dev_dependencies: Vec<Name>,
    unlisted: Vec<Name>,
    unresolved: Vec<Name>,
    exports: Vec<Name>,
    types: Vec<Name>,
}

#[derive(Deserialize)]
struct Name {
    name: String,
    line: Option<u32>,
}

pub(super) fn read(place: Place<'_>, report: Report) -> Vec<Finding> {
    let unused = report.issues.iter().filter(|it| !it.files.is_empty()).map(|it| &it.file);
    let unused = report.files.iter().chain(unused).filter_map(|file| place.file(file));
    let mut findings: Vec<_> = (unused.filter(|it| !is_run_directly(it)).map(Location::top))
        .map(|it| {
            let message = "nothing imports this file, and it is no entry point";
            Finding::new(Analyser::Knip, (P2, DeadCode), it, "unused-file", message)
        })
        .collect();
    for issues in &report.issues {
        let Some(file) = place.file(&issues.file) else { continue };
        let location = |it: &Name| match it.line {
            Some(line) => Location { file: file.clone(), line },
            None => place.codebase.quoting(file.clone(), &it.name),
        };
        let (idle, unimported) = ("is listed and never used", "is exported and never imported");
        let kinds = [
            (&issues.dependencies, (P1, Dependencies), "unused-dependency", idle),
            (&issues.dev_dependencies, (P3, Dependencies), "unused-dev-dependency", idle),
            (&issues.unlisted, (P1, Dependencies), "unlisted", "is used and not in package.json"),
            (&issues.exports, (P2, DeadCode), "unused-export", unimported),
            (&issues.types, (P3, DeadCode), "unused-type", unimported),
        ];
        for (names, kind, rule, fault) in kinds {
            let is_used =
                |it: &&Name| fault == idle && is_used_unseen(place.codebase, &file, &it.name);
            findings.extend(names.iter().filter(|it| !is_used(it)).map(|it| {
                let message = format!("`{}` {fault}", it.name);
                Finding::new(Analyser::Knip, kind, location(it), rule, &message)
            }));
        }
        let lost = issues.unresolved.iter();
        findings.extend(lost.filter_map(|it| unresolved(Analyser::Knip, location(it), &it.name)));
    }
    findings
}

/// Whether a package is used where knip does not look: in a script's own code, or by an import of
/// one that the project has yet to build.
fn is_used_unseen(codebase: &Codebase, manifest: &Utf8Path, name: &str) -> bool {
    let is_it = |it: &Import| matches!(&it.target, Target::Specifier(it) if Utf8Path::new(it).starts_with(name));
    let own = codebase.sources.iter().filter(|(path, _)| path.starts_with(folder_of(manifest)));
    codebase.packages.is_scripted(manifest, name)
        || codebase.packages.is_own(name) && own.flat_map(|(_, it)| &it.imports).any(is_it)
}

/// Whether a person or a tool starts a file, so that nothing need import it.
fn is_run_directly(file: &Utf8Path) -> bool {
    const FOLDERS: &str = "example demo sample playground script bin tool bench benchmark perf \
                           performance test testing doc website";
    let is_aside = |folder: &str| {
        let mut words = folder.split(['_', '-']).map(|word| word.trim_end_matches('s'));
        folder.starts_with('.') || words.any(|word| FOLDERS.split(' ').any(|it| it == word))
    };
    let name = file.file_name().unwrap_or_default();
    is_test_file(file)
        || [".config.", ".d.ts", ".test-d."].iter().any(|it| name.contains(it))
        || file.iter().any(is_aside)
}
