//! What autopilot tells its agents of their work, and what it makes of their endings.

use std::fmt::Write;

use camino::{Utf8Path, Utf8PathBuf};
use forge_memory::journal::Journal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dispatch::Failure;
use crate::hook::context::clip;
use crate::pipeline::{Review, Stage};
use crate::task::building::Setback;

/// How often one turn goes on in a fresh context.
pub const CONTINUATIONS: u32 = 3;
/// The commands of Forge's that the briefs name. None of them moves the pipeline.
pub const COMMANDS: [&str; 7] = ["status", "gate", "check", "trace", "verify", "why", "note"];
/// How many findings of a criterion, bytes of a command's output and changed files an agent is shown.
const FINDINGS: usize = 20;
const OUTPUT_BYTES: usize = 1500;
const FILES: usize = 100;

/// The verifier's reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Opinion {
    /// What you read and checked, in a sentence or two.
    #[schemars(length(min = 1))]
    pub checked: String,
    /// Whether the next stage may build on this one.
    pub approved: bool,
    /// Each fault, with its file and how to mend it. Empty for an approval.
    pub objections: Vec<String>,
}

impl Opinion {
    /// What stands against the stage. An approval that comes with objections is none.
    pub fn setback(&self) -> Option<Setback> {
        let first = self.objections.first().unwrap_or(&self.checked);
        let all = self.objections.join("\n");
        (!self.approved || !self.objections.is_empty())
            .then(|| Setback::new(format!("the verifier objects: {first}"), &all))
    }
}

/// What holds these gates shut, in their own words.
pub fn setback(reviews: &[Review]) -> Option<Setback> {
    let failures: Vec<_> = reviews.iter().flat_map(|review| &review.failures).collect();
    let first = failures.first()?;
    let mut details = String::new();
    for judged in &failures {
        _ = writeln!(details, "{} {}", judged.id, judged.description);
        for finding in judged.findings.iter().take(FINDINGS) {
            _ = writeln!(details, "- {finding}\n  fix: {}", finding.fix);
            let output = finding.output.trim_end();
            let tail =
                &output[output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES))..];
            tail.lines().for_each(|line| _ = writeln!(details, "  | {line}"));
        }
        if judged.findings.len() > FINDINGS {
            _ = writeln!(details, "- and {} more", judged.findings.len() - FINDINGS);
        }
    }
    Some(Setback::new(format!("{} fails: {}", first.id, first.findings.first()?), &details))
}

/// Whether an agent ran out of room, so that a fresh one could go on from its files.
pub fn is_out_of_room(failure: &Failure) -> bool {
    use Failure::*;
    matches!(
        failure,
        OutOfTurns | OverCeiling | TimedOut(_) | PromptTooLong | ReplyTooLong | SessionLost
    )
}

/// Where the work stands, for an agent that takes it over. Empty if it has not begun.
pub fn checkpoint(files: &[Utf8PathBuf], handoff: &str) -> String {
    if files.is_empty() && handoff.is_empty() {
        return String::new();
    }
    format!(
        "This work has been begun. Go on from the files as they stand.\nChanged so far:\n{}\n{}",
        listing(files),
        clip(handoff, 4000)
    )
}

/// Files, in one line.
pub fn names(files: &[Utf8PathBuf]) -> String {
    Vec::from_iter(files.iter().map(|file| file.as_str())).join(", ")
}

/// Files, one a line.
pub fn listing(files: &[Utf8PathBuf]) -> String {
    files.iter().take(FILES).map(|file| format!("- {file}\n")).collect()
}

/// Whether a file is a journal, one that tells git how to treat Forge's, or a template that nobody
/// has touched. Nobody's work in progress is lost or published by committing such a file whole.
pub fn is_bookkeeping(path: &Utf8Path, text: impl FnOnce() -> Option<String>) -> bool {
    let journals = [Journal::Decisions, Journal::Reflections].map(Journal::file);
    let settings = ["pipeline/.gitattributes", ".forge/.gitattributes", ".forge/.gitignore"];
    let template = || {
        let name = path.file_name()?;
        Stage::of_artifact(name)
            .filter(|stage| stage.path(name) == path)
            .map(|it| it.template(name))
    };
    journals.iter().chain(&settings).any(|file| path == *file)
        || template().is_some_and(|template| text().as_deref() == Some(template))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_approval_approves() {
        let opinion = |approved, objections: &[&str]| Opinion {
            checked: "All of it.".into(),
            approved,
            objections: objections.iter().map(|it| it.to_string()).collect(),
        };
        assert_eq!(opinion(true, &[]).setback(), None);
        assert!(opinion(false, &[]).setback().is_some());
        assert_eq!(
            opinion(true, &["It lies."]).setback().unwrap().cause,
            "the verifier objects: It lies."
        );
    }

    #[test]
    fn a_template_is_bookkeeping_until_somebody_writes_in_it() {
        let (path, blank) = (Stage::FIRST.path("srs.md"), Stage::FIRST.template("srs.md"));
        assert!(is_bookkeeping(&path, || Some(blank.into())));
        assert!(!is_bookkeeping(&path, || Some(format!("{blank}Mine."))));
        assert!(!is_bookkeeping("docs/srs.md".into(), || Some(blank.into())));
    }
}
