//! Tells from its path what kind of doc a file is.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::prose::Folded;

/// The memory file that an agent is given at the start of each conversation.
pub const MEMORY_INDEX: &str = "MEMORY.md";

/// Folders whose docs are test data, patterns for other files, or another project's.
const FOREIGN: &str = "node_modules vendor vendored _vendor third_party third-party thirdparty 3rdparty deps \
    fixture fixtures __fixtures__ testdata test-data test_data snapshots __snapshots__ __tests__ \
    template templates _templates issue_template pull_request_template";
/// Folders whose docs tell of the past, or of what was once intended.
const RECORD_FOLDERS: &str = "adr adrs decisions decision-records rfc rfcs proposals blog _posts posts news \
    archive archived archives changelog changelogs changelog.d .changeset changes releases release-notes \
    release_notes releasenotes versioned_docs migration migrations upgrading plans specs design designs \
    incidents postmortems meetings deprecated legacy implementations .planning";
/// What the names of such docs say.
const RECORD_NAMES: [&str; 23] = [
    "changelog*",
    "change log",
    "changes",
    "history",
    "news",
    "release notes",
    "releasenotes",
    "releases",
    "whatsnew",
    "what s new",
    "migrat*",
    "upgrad*",
    "adr",
    "rfc",
    "proposal",
    "postmortem",
    "retrospective",
    "deprecat*",
    "decisions",
    "plan",
    "phase",
    "prd",
    "generated",
];

/// What kind of doc a file is. Those that steer an agent come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Genre {
    /// What an agent is always told, such as `CLAUDE.md`.
    Instructions,
    /// A rule, which may hold only for some files.
    Rule,
    /// The index of an agent's memory.
    Index,
    /// One note in that memory.
    Note,
    /// A list of lessons, in YAML.
    Lessons,
    /// A doc for people.
    Guide,
    /// One that tells of the past, and so cannot be out of date.
    Record,
}

impl Genre {
    /// That of a file in a project, if it is one of the project's docs.
    pub fn of(file: &Utf8Path) -> Option<Self> {
        if file == ".forge/lessons.yaml" {
            return Some(Self::Lessons);
        }
        let (_, extension) = file.as_str().rsplit_once('.')?;
        ["md", "mdx", "mdc", "markdown", "rst"]
            .iter()
            .find(|it| it.eq_ignore_ascii_case(extension))?;
        let lower = file.as_str().to_lowercase();
        let parts = Vec::from_iter(lower.split('/'));
        let (name, folders) = parts.split_last()?;
        let is_under = |names: &str| names.split(' ').any(|it| folders.contains(&it));
        let stem = Folded::new(file.file_stem()?);
        Some(match folders {
            _ if is_under(FOREIGN) || stem.has(&["template"]) => return None,
            [.., "test" | "tests"] | ["test" | "tests", ..] if *name != "readme.md" => return None,
            [".forge", "rules"] if *name == "readme.md" => return None,
            [".forge" | ".claude" | ".cursor" | ".windsurf" | ".roo", "rules", ..]
            | [".kiro", "steering", ..] => Self::Rule,
            _ if matches!(
                file.file_name()?,
                "CLAUDE.md" | "CLAUDE.local.md" | "AGENTS.md" | "GEMINI.md"
            ) || *name == "copilot-instructions.md" =>
            {
                Self::Instructions
            }
            _ if is_under(".forge") || is_stage_paper(&parts) => Self::Record,
            _ if is_under(RECORD_FOLDERS) || stem.has(&RECORD_NAMES) => Self::Record,
            _ if parts.iter().any(|part| is_dated(part)) || is_numbered(name) => Self::Record,
            _ => Self::Guide,
        })
    }

    /// Whether an agent reads it as standing advice.
    pub fn is_memory(self) -> bool {
        self < Self::Guide
    }
}

/// A gate has judged these, and a change would reopen it.
fn is_stage_paper(parts: &[&str]) -> bool {
    parts.windows(2).any(|pair| {
        pair[0] == "pipeline"
            && (pair[1].starts_with(|c: char| c.is_ascii_digit())
                || matches!(pair[1], "cycles" | "state.md" | "reflections.md"))
    })
}

/// Whether a name is that of one in a series of proposals, as `pep-0008.rst` is.
fn is_numbered(name: &str) -> bool {
    let number = name.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let digits =
        number.trim_start_matches(['-', '_']).bytes().take_while(u8::is_ascii_digit).count();
    let series = &name[..name.len() - number.len()];
    digits >= 3 && series.len() <= 5 && series.ends_with('p')
}

/// Whether a name holds a date, or is that of a version.
fn is_dated(name: &str) -> bool {
    let is_date = |it: &[u8]| {
        matches!(it, [b'2', b'0', b'0'..=b'9', b'0'..=b'9', b'-' | b'_', b'0' | b'1', b'0'..=b'9'])
    };
    let number = name.trim_start_matches("version-").trim_start_matches('v').as_bytes();
    name.as_bytes().windows(7).any(is_date)
        || matches!(
            number,
            [b'0'..=b'9', b'.', b'0'..=b'9' | b'x', ..]
                | [b'0'..=b'9', b'0'..=b'9', b'.', b'0'..=b'9' | b'x', ..]
        )
}
