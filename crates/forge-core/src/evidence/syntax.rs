//! The first tier: whether the changed files still parse.

use camino::Utf8Path;
use forge_gates::check::{CheckKind, CheckRun, Ending};
use forge_gates::compare::{Edit, Version};
use forge_gates::links;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::stored;

/// A language whose own tool parses a file without running it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names are the languages'")]
pub enum Parser {
    Python,
    Node,
    Go,
    Bash,
}

impl Parser {
    /// The parser for a file.
    pub fn of(path: &Utf8Path) -> Option<Self> {
        Some(match path.extension()? {
            "py" => Self::Python,
            "js" | "mjs" | "cjs" => Self::Node,
            "go" => Self::Go,
            "sh" | "bash" => Self::Bash,
            _ => return None,
        })
    }
}

/// The files to parse. Fixtures and templates are often broken on purpose.
pub fn subjects(edits: &[Edit]) -> impl Iterator<Item = (&Edit, &Version)> {
    let is_specimen = |part: &str| {
        ["fixture", "template", "testdata", "{{"].iter().any(|mark| part.contains(mark))
    };
    let versions = edits.iter().filter_map(|edit| Some((edit, edit.after.as_ref()?)));
    versions.filter(move |(_, after)| {
        !links::is_document(&after.path) && !after.path.iter().any(is_specimen)
    })
}

/// What is wrong with a file, as far as that shows without a [`Parser`].
pub fn flaw(Version { path, text }: &Version) -> Option<String> {
    if let Err(conflict) = stored::refuse_conflict(text)
        && text.contains("\n>>>>>>> ")
    {
        return Some(conflict.to_string());
    }
    match path.extension()? {
        "json" => serde_json::from_str::<IgnoredAny>(text).err().map(|error| error.to_string()),
        "yaml" | "yml" => serde_yaml::Deserializer::from_str(text)
            .find_map(|document| IgnoredAny::deserialize(document).err())
            .map(|error| error.to_string()),
        _ => None,
    }
}

/// Whether a new file with this flaw is broken. Many a `.js` is JSX, a `.json` has comments and a
/// `.yaml` is a template, so those count only if they used to parse.
pub fn condemns_new(path: &Utf8Path, flaw: &str) -> bool {
    flaw.contains("merge conflict") || matches!(Parser::of(path), Some(Parser::Python | Parser::Go))
}

/// The result of the tier, given how many files were read and a message for each that is newly broken.
pub fn run(files: usize, flaws: Vec<String>) -> CheckRun {
    let command = format!("parse {files} changed file{}", if files == 1 { "" } else { "s" });
    let mut run = CheckRun::not_run("syntax", CheckKind::Syntax, &command);
    run.ending = Ending::Exited((!flaws.is_empty()).into());
    run.diagnostics.errors = flaws.len();
    run.diagnostics.messages = flaws;
    run
}
