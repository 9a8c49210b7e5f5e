//! Criteria as data: what each asks for, and what must be gathered to judge it.

use serde::{Deserialize, Serialize};

use crate::inspect::Inspection;

/// One thing that a gate asks for.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    /// Its ID, such as `G1-002`.
    pub id: String,
    /// What it asks for, in a line.
    pub description: String,
    /// Whether it can hold the gate shut.
    #[serde(default)]
    pub severity: Severity,
    /// How it is judged.
    pub rule: Rule,
}

/// Whether a criterion can hold a gate shut.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub enum Severity {
    /// It can.
    #[default]
    Blocker,
    /// It is only reported.
    Warning,
}

/// How a criterion is judged. A `file` is the name of an artifact.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum Rule {
    /// The file has these sections with content, or some substance if none is named, and no template text.
    Written {
        file: String,
        #[serde(default)]
        sections: Vec<Section>,
    },
    /// The file says something, or that there is nothing to say, and has no template text.
    Log { file: String },
    /// Those of the files that exist have no template text.
    Finished { files: Vec<String> },
    /// The file's text matches a regular expression.
    Contains { file: String, pattern: String },
    /// The spec has requirements, each with a statement and an ID of its own.
    Stated { file: String },
    /// Each functional requirement has an acceptance criterion.
    Acceptance { file: String },
    /// The spec has a non-functional requirement.
    Qualities { file: String },
    /// No approved requirement was dropped or deferred without a person.
    Kept,
    /// The files say something about each requirement in scope.
    Carried { files: Vec<String>, scope: Scope },
    /// The files cite no undefined requirement.
    Defined { files: Vec<String> },
    /// The files cite no requirement that was reworded after they were judged.
    Current { files: Vec<String> },
    /// The file shows each non-functional requirement as met, and how that is known.
    Evaluated { file: String },
    /// The plan has tasks, each with an ID of its own and a "done when".
    Tasks { file: String },
    /// The tasks' dependencies exist and form no cycle.
    Acyclic { file: String },
    /// A task serves each requirement.
    Planned { file: String },
    /// Each task is marked as done, in the plan or in this progress log.
    TasksDone { file: String },
    /// The project's checks pass, and one of them runs tests.
    Checks,
    /// A command exits with status 0.
    Command { run: String },
    /// A test proves each functional requirement.
    Proven,
    /// No requirement was reworded after it was proven.
    Unchanged,
    /// Each item of the log has a priority in the triage.
    Triaged { log: String, triage: String },
    /// The files, oldest first, leave no P0 or P1 open.
    NothingUrgent { files: Vec<String> },
    /// Each fix in the file names a test that passed.
    Regressions { file: String },
    /// The file is a checklist, and every box is ticked.
    Ticked { file: String },
    /// The file names a version, other than the last cycle's.
    Versioned { file: String },
    /// The file names the version of the release `notes`.
    Changelog { file: String, notes: String },
    /// Something that is particular to one kind of product holds.
    Inspect(Inspection),
}

/// A section that a document must have.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    /// Its usual heading.
    pub name: String,
    /// Other words, in lower case, by which its heading is known. A final `*` matches any ending.
    #[serde(default)]
    pub or: Vec<String>,
    /// Whether "nothing to report" can be true of it.
    #[serde(default)]
    pub may_be_empty: bool,
}

/// Which requirements a rule is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// Every one in force.
    All,
    /// The functional ones.
    Functional,
    /// The non-functional ones.
    NonFunctional,
}

/// What must be run before a rule can be judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need<'a> {
    /// The project's checks, and a trace of their results.
    Checks,
    /// This command.
    Command(&'a str),
    /// This inspection.
    Inspection(Inspection),
}

impl Rule {
    /// How it is judged, for someone who must satisfy it.
    pub fn explanation(&self) -> &'static str {
        match self {
            Self::Written { sections, .. } if sections.is_empty() => {
                "The file needs several lines with at least 12 distinct words below its headings, and no template text."
            }
            Self::Written { .. } => {
                "Each section is found by its heading or a common synonym. It needs at least 4 distinct words of its own, or \"None\" where that can be true, and no template text."
            }
            Self::Log { .. } => {
                "The file needs a sentence or an entry, or says \"Nothing to report\" or \"None\". No template text may be left."
            }
            Self::Finished { .. } => {
                "No placeholder of the template may be left, with or without its braces, and no bare TODO or TBD."
            }
            Self::Contains { .. } => "The file's text must match the project's regular expression.",
            Self::Stated { .. } => {
                "A requirement is an ID at the start of a heading, list item, line or table row. It needs at least 5 distinct words that no other repeats."
            }
            Self::Acceptance { .. } => {
                "It needs at least 3 words after `Acceptance criteria:`, a Given/When/Then scenario, or a row that names it in an acceptance section."
            }
            Self::Qualities { .. } => {
                "A requirement is non-functional if its ID starts with NFR, or it stands under a heading that says so."
            }
            Self::Kept => {
                "Requirements are compared with those that were approved. One that is gone, deferred or no longer functional needs a person's consent."
            }
            Self::Carried { .. } => {
                "Each must be cited in a passage that says something about it. Bare lists of IDs, copied titles and one sentence repeated under many IDs do not count."
            }
            Self::Defined { .. } => {
                "Every ID that looks like a requirement's must be defined in the spec, outside code examples."
            }
            Self::Current { .. } => {
                "A passage is flagged from when its requirement is reworded until the passage changes, a person accepts the wording, or a test proves it."
            }
            Self::Evaluated { .. } => {
                "Each needs a passage with the method and what was seen, and a result such as `met` or `pass`. One that is not met fails."
            }
            Self::Tasks { .. } => {
                "A task is a heading, checkbox, line or table row with an ID. It needs at least 2 words after `Done when:`."
            }
            Self::Acyclic { .. } => {
                "Dependencies are read from `Depends on:` fields and columns, and from arrows such as `T-001 → T-002`."
            }
            Self::Planned { .. } => {
                "Each must be cited by a task that cites at most 5 requirements."
            }
            Self::TasksDone { .. } => {
                "A task is done if its checkbox is ticked or its status says so, in the progress log or the plan. The log's last word on it stands."
            }
            Self::Checks => {
                "Each check is run on the files as they stand, unless it has passed on exactly those. A test check also needs a result for each test, none failed and one passed."
            }
            Self::Command { .. } => {
                "The project's command is run from its root, and must exit with status 0."
            }
            Self::Proven => {
                "A test cites a requirement in its name, its docstring or a comment on or in it. It must have run and passed, and hold an assertion that can fail."
            }
            Self::Unchanged => {
                "After a proven requirement is reworded, the code of one of its tests must change and pass, or a person must accept the wording."
            }
            Self::Triaged { .. } => {
                "Each ID in the log must stand in the triage with P0, P1, P2 or P3, or as a duplicate."
            }
            Self::NothingUrgent { .. } => {
                "An item with P0 or P1 is open until its latest status is fixed, resolved, closed, duplicate or won't fix."
            }
            Self::Regressions { .. } => {
                "Each fix needs `Regression test:` with the name of a test that passed in the checks, or `Not testable:` with a reason."
            }
            Self::Inspect(inspection) => inspection.explanation(),
            Self::Ticked { .. } => "The file needs at least 3 checkboxes, all ticked.",
            Self::Versioned { .. } => {
                "The first number such as 1.2.0 in a heading is its version, and must come after the last cycle's."
            }
            Self::Changelog { .. } => {
                "The changelog must mention the version of the release notes."
            }
        }
    }

    /// What must be run first, if anything.
    pub fn need(&self) -> Option<Need<'_>> {
        match self {
            Self::Checks | Self::Proven | Self::Unchanged | Self::Regressions { .. } => {
                Some(Need::Checks)
            }
            Self::Command { run } => Some(Need::Command(run)),
            Self::Inspect(inspection) => Some(Need::Inspection(*inspection)),
            _ => None,
        }
    }

    /// The names of the artifacts that it reads.
    pub fn files(&self) -> Vec<&str> {
        match self {
            Self::Written { file, .. }
            | Self::Log { file }
            | Self::Contains { file, .. }
            | Self::Stated { file }
            | Self::Acceptance { file }
            | Self::Qualities { file }
            | Self::Evaluated { file }
            | Self::Tasks { file }
            | Self::Acyclic { file }
            | Self::Planned { file }
            | Self::TasksDone { file }
            | Self::Regressions { file }
            | Self::Ticked { file }
            | Self::Versioned { file } => vec![file],
            Self::Finished { files }
            | Self::Carried { files, .. }
            | Self::Defined { files }
            | Self::Current { files }
            | Self::NothingUrgent { files } => files.iter().map(String::as_str).collect(),
            Self::Triaged { log: first, triage: second }
            | Self::Changelog { file: first, notes: second } => {
                vec![first, second]
            }
            Self::Inspect(_)
            | Self::Kept
            | Self::Checks
            | Self::Command { .. }
            | Self::Proven
            | Self::Unchanged => Vec::new(),
        }
    }
}
