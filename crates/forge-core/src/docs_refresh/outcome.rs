//! What a person is shown of a refresh.

use std::fmt::Write;

use camino::Utf8PathBuf;
use forge_gates::docs::{Action, Entry, Kind};
use serde::{Deserialize, Serialize};

use crate::flow::Proposal;
use crate::markup::{self, word};

/// How many of one doc's findings are shown as text.
const SHOWN: usize = 20;

/// How a refresh ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// Each doc, with what it needs.
    pub files: Vec<Entry>,
    /// The change to the files that git has.
    pub proposal: Option<Proposal>,
    /// The change to the others.
    pub private: Option<Private>,
    /// What was not done, and why.
    pub notes: Vec<String>,
}

/// A change to files that git does not keep, such as Claude Code's memory.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Private {
    /// The files.
    pub files: Vec<Utf8PathBuf>,
    /// All of its diff.
    pub diff: String,
    /// The folder with the files as they were, once it is applied.
    pub backup: Option<Utf8PathBuf>,
}

impl Outcome {
    /// Whether every doc is to be kept as it is.
    pub fn is_fresh(&self) -> bool {
        self.files.iter().all(|it| it.action == Action::Keep)
    }

    /// Why its change cannot be applied.
    pub fn objections(&self) -> &[String] {
        self.proposal.as_ref().map_or(&[], |it| &it.objections)
    }

    /// The findings, the change and what to do next.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for Entry { file, action, reason, findings, .. } in
            self.files.iter().filter(|it| it.action != Action::Keep)
        {
            _ = writeln!(text, "{} {file}: {reason}", word(action));
            for finding in findings.iter().take(SHOWN) {
                let mark = if finding.kind == Kind::Anchor { "#" } else { "" };
                let fix = finding
                    .fix
                    .as_ref()
                    .map(|it| format!("\n        fix: {mark}{}", it.text.trim()));
                _ = writeln!(
                    text,
                    "{:>6}  {}{}",
                    finding.line,
                    finding.message,
                    fix.unwrap_or_default()
                );
            }
            if findings.len() > SHOWN {
                _ = writeln!(
                    text,
                    "        and {} more, which `--json` lists",
                    findings.len() - SHOWN
                );
            }
            text.push('\n');
        }
        let diffs =
            self.proposal.iter().map(|it| &it.diff).chain(self.private.iter().map(|it| &it.diff));
        let diff = String::from_iter(diffs.map(|it| it.trim_end().to_owned() + "\n"));
        if !diff.is_empty() {
            _ = writeln!(text, "Proposed change:\n\n{}", markup::block(&diff));
        }
        let count = |action| {
            format!(
                "{} to {}",
                self.files.iter().filter(|it| it.action == action).count(),
                word(&action)
            )
        };
        let counts = [Action::Delete, Action::Update, Action::Compress, Action::Keep].map(count);
        _ = writeln!(text, "Docs: {}.", counts.join(", "));
        text + &self.next()
    }

    /// Its notes, and how to take its change.
    pub fn next(&self) -> String {
        let mut text = String::from_iter(self.notes.iter().map(|it| format!("Note: {it}.\n")));
        if let Some(proposal) = &self.proposal {
            _ = writeln!(text, "`git show {}` shows the change.", proposal.reference);
        }
        if self.proposal.is_some() || self.private.is_some() {
            text +=
                "Nothing is changed yet. To take it, a person runs `forge docs-refresh --apply`.\n";
        }
        text
    }

    /// What came of applying its change.
    pub fn applied(&self) -> String {
        if !self.objections().is_empty() {
            return format!("Nothing was changed:\n  {}\n", self.objections().join("\n  "));
        }
        let files = self
            .proposal
            .iter()
            .flat_map(|it| &it.files)
            .chain(self.private.iter().flat_map(|it| &it.files));
        let mut text = String::from_iter(files.map(|it| format!("changed {it}\n")));
        if self.proposal.is_some() {
            text += "The change is in your files, and is not committed.\n";
        }
        if let Some(backup) = self.private.as_ref().and_then(|it| it.backup.as_ref()) {
            _ = writeln!(
                text,
                "The files that git does not keep are saved, as they were, in {backup}."
            );
        }
        text
    }
}
