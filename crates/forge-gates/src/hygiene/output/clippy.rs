//! Reads `cargo clippy --message-format json`.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde::Deserialize;

use super::{Place, Yield};
use crate::hygiene::{Analyser, Category, Finding, Priority};
use crate::location::Location;

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Line {
    CompilerMessage(Said),
    BuildFinished { success: bool },
}

#[derive(Deserialize)]
struct Said {
    manifest_path: Utf8PathBuf,
    target: Target,
    message: Message,
}

#[derive(Deserialize)]
struct Target {
    src_path: Utf8PathBuf,
}

#[derive(Deserialize)]
struct Message {
    level: String,
    message: String,
    code: Option<Code>,
    spans: Vec<Span>,
    children: Vec<Message>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: Utf8PathBuf,
    line_start: u32,
    is_primary: bool,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

pub(super) fn read(place: Place<'_>, text: &str) -> Result<Yield, String> {
    let (mut said, mut is_built) = (Vec::new(), None);
    for line in text.lines().filter_map(|line| serde_json::from_str(line).ok()) {
        match line {
            Line::CompilerMessage(it) => said.push(it),
            Line::BuildFinished { success } => is_built = Some(success),
        }
    }
    let is_built = is_built.ok_or("cargo did not start the build")?;
    // A benchmark that needs a nightly compiler is not broken.
    let nightly: BTreeSet<_> =
        said.iter().filter(|it| it.rule() == "E0554").map(|it| &it.target.src_path).collect();
    // Only the first warning of a kind says that it is denied by default.
    let denied: BTreeSet<_> = said.iter().filter(|it| it.is_denied()).map(Said::rule).collect();
    let mut findings = Vec::new();
    for said in said.iter().filter(|it| !nightly.contains(&it.target.src_path)) {
        let rule = said.rule();
        let kind = match said.message.level.as_str() {
            "error" => (Priority::P0, Category::Correctness),
            "warning" if denied.contains(rule) => (Priority::P1, Category::Correctness),
            "warning" => warning(rule),
            _ => continue,
        };
        let finding = |it| Finding::new(Analyser::Clippy, kind, it, rule, &said.message.message);
        findings.extend(said.location(place).map(finding));
    }
    let is_stopped = findings.iter().any(|it| it.priority == Priority::P0);
    let is_aside = |path: &&Utf8PathBuf| path.iter().any(|it| matches!(it, "benches" | "examples"));
    if !is_built && !is_stopped && (nightly.is_empty() || !nightly.iter().all(is_aside)) {
        let error = said.iter().find(|it| it.message.level == "error");
        return Err(error.map_or("the build failed".into(), |it| it.message.message.clone()));
    }
    Ok(Yield { is_stopped, ..findings.into() })
}

fn warning(rule: &str) -> (Priority, Category) {
    match rule {
        "dead_code" | "unreachable_code" | "unreachable_patterns" | "unused_macros" => {
            (Priority::P2, Category::DeadCode)
        }
        "unused_imports" | "unused_variables" | "unused_assignments" => {
            (Priority::P3, Category::DeadCode)
        }
        "unused_must_use" | "deprecated" => (Priority::P2, Category::Lint),
        _ => (Priority::P3, Category::Lint),
    }
}

impl Said {
    fn rule(&self) -> &str {
        self.message.code.as_ref().map_or(&self.message.level, |it| &it.code)
    }

    fn is_denied(&self) -> bool {
        let mut notes = self.message.children.iter().map(|it| &it.message);
        notes.any(|note| note.starts_with("`#[deny(") && note.ends_with("on by default"))
    }

    /// Paths start at the workspace, which is at or above the package. A place in another crate's
    /// macro gives way to the place that uses it.
    fn location(&self, place: Place<'_>) -> Option<Location> {
        let primary = self.message.spans.iter().find(|span| span.is_primary);
        std::iter::successors(primary, |span| Some(&span.expansion.as_ref()?.span)).find_map(
            |span| {
                let mut above = self.manifest_path.ancestors().skip(1);
                above.find_map(|it| place.at(it.join(&span.file_name), span.line_start))
            },
        )
    }
}
