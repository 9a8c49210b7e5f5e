//! Reads `depcruise --output-type json`.

use serde::Deserialize;

use super::{Place, Yield, unresolved};
use crate::hygiene::{Analyser, Category, Finding, Priority};
use crate::location::Location;

#[derive(Deserialize)]
pub(super) struct Report {
    modules: Vec<Module>,
    summary: Summary,
}

#[derive(Deserialize)]
struct Module {
    source: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dependency {
    module: String,
    resolved: String,
    dynamic: bool,
    could_not_resolve: bool,
    dependency_types: Vec<String>,
}

#[derive(Deserialize)]
struct Summary {
    violations: Vec<Violation>,
}

#[derive(Deserialize)]
struct Violation {
    #[serde(rename = "type")]
    kind: Option<String>,
    from: String,
    to: String,
    rule: Rule,
}

#[derive(Deserialize)]
struct Rule {
    name: String,
    severity: String,
}

pub(super) fn read(place: Place<'_>, report: Report) -> Result<Yield, String> {
    let (mut found, analyser) = (Yield::default(), Analyser::DependencyCruiser);
    for module in &report.modules {
        let Some(file) = place.file(&module.source) else { continue };
        let imports = found.imports.entry(file.clone()).or_default();
        for dependency in &module.dependencies {
            let location = || place.codebase.quoting(file.clone(), &dependency.module);
            if dependency.could_not_resolve && dependency.module.starts_with('.') {
                found.findings.extend(unresolved(analyser, location(), &dependency.module));
            } else if !dependency.dynamic
                && !dependency.dependency_types.iter().any(|it| it.starts_with("type-"))
            {
                imports.extend(place.file(&dependency.resolved).map(|it| (it, location().line)));
            }
        }
    }
    if found.imports.is_empty() {
        return Err("it read no source file; for TypeScript, install it in the project".into());
    }
    // Cycles are found from the imports.
    for violation in
        report.summary.violations.iter().filter(|it| it.kind.as_deref() != Some("cycle"))
    {
        let priority = match violation.rule.severity.as_str() {
            "error" => Priority::P1,
            "warn" => Priority::P2,
            "info" => Priority::P3,
            _ => continue,
        };
        let Some(file) = place.file(&violation.from) else { continue };
        let module = report.modules.iter().find(|it| it.source == violation.from);
        let import =
            module.and_then(|it| it.dependencies.iter().find(|it| it.resolved == violation.to));
        let (location, message) = match import {
            Some(it) => (
                place.codebase.quoting(file, &it.module),
                format!("the project's rules forbid importing `{}` here", it.module),
            ),
            None => (Location::top(file), "this module breaks a rule of the project".into()),
        };
        let kind = (priority, Category::Dependencies);
        found.findings.push(Finding::new(analyser, kind, location, &violation.rule.name, &message));
    }
    Ok(found)
}
