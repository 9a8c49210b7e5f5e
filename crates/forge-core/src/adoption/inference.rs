//! Divides a codebase among readers, and makes drafts of what they report.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::dispatch::{Request, Schema, Tools};
use crate::layout::is_program;

/// The most readers, and the files that are worth one of its own.
const MAX_AREAS: usize = 6;
const AREA_FILES: usize = 20;
/// The most files that a prompt lists. A reader finds the others.
const LISTED_FILES: usize = 200;

/// The part of a codebase that one reader surveys.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Area {
    /// Its folders.
    pub name: String,
    /// Its source files.
    pub files: Vec<Utf8PathBuf>,
}

/// What a reader reports of an area.
#[derive(Debug, Clone, Deserialize)]
pub struct Survey {
    summary: String,
    components: Vec<Claim>,
    requirements: Vec<Claim>,
}

#[derive(Debug, Clone, Deserialize)]
struct Claim {
    title: String,
    statement: String,
    #[serde(default)]
    acceptance: String,
    #[serde(default)]
    quality: bool,
    files: Vec<String>,
}

/// The documents that surveys give.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Drafts {
    /// The text of `srs.md`.
    pub spec: String,
    /// The text of `architecture.md`.
    pub architecture: String,
    /// How many requirements the spec has.
    pub requirements: usize,
    /// How many claims were left out, since they named no real file.
    pub unfounded: usize,
}

/// Divides source files into areas of about one size, keeping each folder's together. Where there
/// are programs, their data and assets are left out.
pub fn areas(sources: &[Utf8PathBuf]) -> Vec<Area> {
    let programs: Vec<_> = sources.iter().filter(|path| is_program(path)).cloned().collect();
    let sources = if programs.is_empty() { sources } else { &programs };
    let mut folders: BTreeMap<&Utf8Path, Vec<Utf8PathBuf>> = BTreeMap::new();
    sources.iter().for_each(|file| {
        folders.entry(file.parent().unwrap_or(file)).or_default().push(file.clone())
    });
    let share = sources.len().div_ceil(MAX_AREAS).max(AREA_FILES);
    let mut areas: Vec<Vec<Utf8PathBuf>> = Vec::new();
    for files in folders.into_values() {
        match areas.last_mut().filter(|open| open.len() < share) {
            Some(open) => open.extend(files),
            None => areas.push(files),
        }
    }
    let area = |files: Vec<Utf8PathBuf>| {
        let folder = |file: Option<&Utf8PathBuf>| {
            file.and_then(|file| file.parent())
                .map(Utf8Path::as_str)
                .filter(|it| !it.is_empty())
                .unwrap_or(".")
                .to_owned()
        };
        let (first, last) = (folder(files.first()), folder(files.last()));
        Area { name: if first == last { first } else { format!("{first} to {last}") }, files }
    };
    areas.into_iter().map(area).collect()
}

impl Area {
    /// What its reader is asked.
    pub fn request(&self, root: &Utf8Path) -> Request {
        let mut prompt =
            format!("Survey the {} source files in {}:\n", self.files.len(), self.name);
        let step = self.files.len().div_ceil(LISTED_FILES).max(1);
        self.files.iter().step_by(step).for_each(|file| _ = writeln!(prompt, "{file}"));
        prompt.push_str(if step > 1 {
            "That is a sample: the others lie beside them.\n"
        } else {
            ""
        });
        Request {
            system: include_str!("../../roles/surveyor.md").into(),
            schema: Some(Schema::new(schema()).expect("the schema is valid")),
            ..Request::new("surveyor", Tools::Read, root, prompt)
        }
    }
}

fn schema() -> Value {
    let text = json!({ "type": "string" });
    let claims = |required: &[&str]| {
        let files = json!({ "type": "array", "items": text });
        let properties = json!({ "title": text, "statement": text, "acceptance": text, "quality": { "type": "boolean" }, "files": files });
        json!({ "type": "array", "items": { "type": "object", "properties": properties, "required": required } })
    };
    let (components, requirements) = (
        claims(&["title", "statement", "files"]),
        claims(&["title", "statement", "acceptance", "files"]),
    );
    json!({
        "type": "object",
        "properties": { "summary": text, "components": components, "requirements": requirements },
        "required": ["summary", "components", "requirements"],
    })
}

impl Drafts {
    /// Writes them from each area's survey, or from why it has none.
    pub fn new(
        surveys: &[(&Area, Result<Survey, String>)],
        root: &Utf8Path,
        files: &[Utf8PathBuf],
    ) -> Self {
        const NOTICE: &str = "> INFERRED from the code by a model, and confirmed by nobody. Correct it, then remove this note.";
        let known: BTreeSet<_> = files.iter().map(Utf8PathBuf::as_path).collect();
        let (mut overview, mut components, mut requirements) =
            (String::new(), String::new(), [String::new(), String::new()]);
        let (mut counts, mut unfounded, mut said) = ([0, 0], 0, BTreeSet::new());
        let mut sources = |claim: &Claim| {
            let cited = claim.files.iter().map(|file| {
                Utf8Path::new(file.split(':').next().unwrap_or_default().trim_start_matches("./"))
            });
            let real: BTreeSet<_> = cited
                .map(|file| file.strip_prefix(root).unwrap_or(file))
                .filter(|file| known.contains(file))
                .collect();
            unfounded += usize::from(real.is_empty());
            (!real.is_empty())
                .then(|| real.iter().map(|file| format!("`{file}`")).collect::<Vec<_>>().join(", "))
        };
        for (area, survey) in surveys {
            let summary = survey
                .as_ref()
                .map_or_else(|cause| format!("Not surveyed: {cause}"), |it| it.summary.clone());
            _ = writeln!(overview, "- In `{}`: {}", area.name, line(&summary));
            let Ok(survey) = survey else { continue };
            for claim in &survey.components {
                let Some(from) = sources(claim) else { continue };
                _ = write!(
                    components,
                    "\n### {}\n\n{}\n\nInferred from {from}.\n",
                    line(&claim.title),
                    line(&claim.statement)
                );
            }
            for claim in &survey.requirements {
                let Some(from) =
                    sources(claim).filter(|_| said.insert(line(&claim.statement).to_lowercase()))
                else {
                    continue;
                };
                let (kind, prefix) = if claim.quality { (1, "NFR") } else { (0, "REQ") };
                counts[kind] += 1;
                let [title, statement, acceptance] =
                    [&claim.title, &claim.statement, &claim.acceptance].map(|text| line(text));
                _ = write!(
                    requirements[kind],
                    "\n### {prefix}-{:03} — {title}\n\n{statement}\n\n**Acceptance criteria**: {acceptance}\n\nInferred from {from}.\n",
                    counts[kind]
                );
            }
        }
        let [functional, qualities] = requirements;
        let qualities = if qualities.is_empty() {
            qualities
        } else {
            format!("\n## Non-functional requirements\n{qualities}")
        };
        Self {
            spec: format!(
                "# Requirements\n\n{NOTICE}\n\n## Overview\n\n{overview}\n## Functional requirements\n{functional}{qualities}"
            ),
            architecture: format!(
                "# Architecture\n\n{NOTICE}\n\n## Overview\n\n{overview}\n## Components\n{components}"
            ),
            requirements: counts.iter().sum(),
            unfounded,
        }
    }
}

/// A model's text as one line that opens no heading, fence or comment of its own.
fn line(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace("<!--", "<\\!--");
    if text.starts_with(['#', '>', '<', '~']) || text.starts_with("```") {
        format!("\\{text}")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_file_has_one_of_a_few_readers(files in prop::collection::btree_set("([a-e]/){0,3}[a-z]\\.rs", 0..300)) {
            let files: Vec<_> = files.into_iter().map(Utf8PathBuf::from).collect();
            let areas = areas(&files);
            let mut read: Vec<_> = areas.iter().flat_map(|area| &area.files).collect();
            read.sort_by_key(|file| file.as_str());
            prop_assert!(areas.len() <= MAX_AREAS && read.into_iter().eq(&files));
        }
    }
}
