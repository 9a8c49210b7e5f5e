//! What a person is shown of a flow's run. It holds no time or cost, so the same replies give the
//! same bytes.

use std::collections::BTreeMap;
use std::fmt::Write;

use camino::Utf8PathBuf;
use forge_dag::flow::{Omission, Report};
use forge_gates::compare::Trend;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::patch::{LeftOut, branch};
use crate::markup;

/// How a run ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// The result of each node that has one.
    pub results: BTreeMap<String, Value>,
    /// What failed, was refused or could not be merged, and all that depended on it.
    pub dropped: Vec<Absence>,
    /// What a `when` ruled out.
    pub skipped: Vec<Absence>,
    /// The nodes that a pause left unfinished.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<String>,
    /// What the nodes that edit came to, if they changed anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
}

/// A node, item or child that has no result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Absence {
    /// Which.
    pub id: String,
    /// Why.
    pub reason: String,
}

/// The merged change of a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    /// The nodes that made it, in the order in which they were merged.
    pub nodes: Vec<String>,
    /// The files that it changes.
    pub files: Vec<Utf8PathBuf>,
    /// The start of its diff.
    pub diff: String,
    /// The ref of a commit that holds it.
    #[serde(rename = "ref")]
    pub reference: String,
    /// How the project's checks compare with it and without, if they ran.
    pub verdict: Option<Trend>,
    /// Why it may not be applied. With none, it may.
    pub objections: Vec<String>,
    /// Whether the project's files now have it.
    pub applied: bool,
}

impl From<Report> for Outcome {
    fn from(Report { results, dropped, skipped, pending, .. }: Report) -> Self {
        let absences = |list: Vec<Omission>| {
            list.into_iter()
                .map(|it| Absence { id: it.id.to_string(), reason: it.reason })
                .collect()
        };
        let (dropped, skipped) = (absences(dropped), absences(skipped));
        Self { results, dropped, skipped, pending, proposal: None }
    }
}

impl Outcome {
    /// Drops a node whose change could not be merged, and has been kept on its branch.
    pub fn leave_out(&mut self, LeftOut { node, reason, .. }: &LeftOut) {
        self.results.remove(&node.node);
        let reason = format!("its change {reason}; it is kept on the branch `{}`", branch(node));
        let id = node.to_string();
        let at = self.dropped.partition_point(|other| other.id < id);
        self.dropped.insert(at, Absence { id, reason });
    }

    /// Whether nothing was dropped, and nothing stands against its proposal.
    pub fn passed(&self) -> bool {
        self.dropped.is_empty() && self.proposal.iter().all(|it| it.objections.is_empty())
    }

    /// The whole of it, for a person.
    pub fn markdown(&self) -> String {
        let mut text = String::new();
        for (id, value) in &self.results {
            let shown = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
            _ = writeln!(text, "## {id}\n\n{}", markup::block(&shown));
        }
        let absences = |list: &[Absence]| {
            let line = |it: &Absence| format!("`{}`: {}", it.id, markup::inline(&it.reason));
            list.iter().map(line).collect()
        };
        section(&mut text, "Skipped", absences(&self.skipped));
        section(&mut text, "Dropped", absences(&self.dropped));
        section(
            &mut text,
            "Not finished",
            self.pending.iter().map(|id| markup::code(id)).collect(),
        );
        if let Some(proposal) = &self.proposal {
            proposal.write(&mut text);
        }
        text.trim_end().to_owned() + "\n"
    }
}

impl Proposal {
    fn write(&self, text: &mut String) {
        let files = self.files.iter().map(|file| markup::code(file.as_str())).collect();
        section(text, if self.applied { "Applied change" } else { "Proposed change" }, files);
        if !self.applied {
            _ = writeln!(text, "{}", markup::block(&self.diff));
        }
        let objections = self.objections.iter().map(|it| markup::inline(it)).collect();
        section(text, "Why it is not applied", objections);
        let checks = match self.verdict {
            Some(Trend::Improved) => "The checks improve with it. ",
            Some(Trend::Held) => "The checks hold with it. ",
            None if self.objections.is_empty() => "This project has no checks to judge it by. ",
            _ => "",
        };
        let next = match (self.applied, self.objections.is_empty()) {
            (true, _) => "It is in your files, and is not committed.".into(),
            (false, true) => "To take it, a person gives the same command with `--apply`.".into(),
            (false, false) => {
                format!(
                    "To take it all the same, run `git cherry-pick --no-commit {}`.",
                    self.reference
                )
            }
        };
        _ = writeln!(text, "{checks}`git show {}` shows all of it.\n{next}", self.reference);
    }
}

fn section(text: &mut String, heading: &str, lines: Vec<String>) {
    if !lines.is_empty() {
        _ = writeln!(text, "## {heading}\n\n- {}\n", lines.join("\n- "));
    }
}
