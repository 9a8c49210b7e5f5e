//! The reviewers' findings as one report, with what each of them did not read.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::markup;

/// The review of one diff.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Review {
    /// Whether every reviewer answered on all of it.
    pub complete: bool,
    /// The files in it.
    pub files: Vec<String>,
    /// The reviewers, by name. With an empty diff there are none.
    pub reviewers: Vec<Reviewer>,
    /// The gravest first, then by file and line.
    pub findings: Vec<Finding>,
}

/// One reviewer's share in a review.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reviewer {
    /// Its subject.
    pub name: String,
    /// How much it answered on.
    pub status: Standing,
    /// What it gave no answer on.
    pub gaps: Vec<Gap>,
}

/// How much of a diff a reviewer answered on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// All.
    Ran,
    /// Some of its parts.
    Partial,
    /// None.
    NotRun,
}

/// A part of a diff on which a reviewer gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Gap {
    /// The files in that part.
    pub files: Vec<String>,
    /// Why.
    pub reason: String,
}

/// Something that a reviewer found. The fields are in the order in which findings sort.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// Where.
    pub file: String,
    /// At which line of the new file, if at one.
    pub line: Option<u64>,
    /// What, in a few words.
    pub title: String,
    /// What goes wrong, and how to mend it.
    pub detail: String,
    /// Who found it.
    #[serde(skip_deserializing)]
    pub reviewers: Vec<String>,
}

/// How much a finding matters, gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the reviewers' brief defines them")]
pub enum Severity {
    Critical,
    High,
    Medium,
    Low,
    Info,
}

impl Review {
    pub(super) fn of(files: impl Iterator<Item = String>) -> Self {
        let files = std::collections::BTreeSet::from_iter(files).into_iter().collect();
        Self { complete: true, files, reviewers: Vec::new(), findings: Vec::new() }
    }

    /// Takes in a reviewer's answer on each part.
    pub(super) fn hear(
        &mut self,
        name: &str,
        answers: impl ExactSizeIterator<Item = Result<Vec<Finding>, Gap>>,
    ) {
        let (parts, mut gaps) = (answers.len(), Vec::new());
        for answer in answers {
            match answer {
                Ok(findings) => findings.into_iter().for_each(|finding| self.add(name, finding)),
                Err(gap) => gaps.push(gap),
            }
        }
        self.findings.sort();
        self.complete &= gaps.is_empty();
        let status = match gaps.len() {
            0 => Standing::Ran,
            missed if missed < parts => Standing::Partial,
            _ => Standing::NotRun,
        };
        self.reviewers.push(Reviewer { name: name.into(), status, gaps });
    }

    /// Of two findings with the same place and title, the graver stands for both.
    fn add(&mut self, reviewer: &str, mut finding: Finding) {
        let spellings = ["", "./", "b/", "a/"].map(|prefix| finding.file.strip_prefix(prefix));
        let known = self.files.iter().find(|file| spellings.contains(&Some(file)));
        finding.file = known.cloned().unwrap_or(finding.file);
        finding.line = finding.line.filter(|line| *line > 0);
        let key = |it: &Finding| {
            let title = it.title.to_lowercase();
            let words = Vec::from_iter(title.trim_end_matches('.').split_whitespace());
            (it.file.clone(), it.line, words.join(" "))
        };
        let wanted = key(&finding);
        if let Some(at) = self.findings.iter().position(|other| key(other) == wanted) {
            let twin = self.findings.swap_remove(at);
            finding = Finding { reviewers: twin.reviewers.clone(), ..twin.min(finding) };
        }
        finding.reviewers.push(reviewer.into());
        finding.reviewers.dedup();
        self.findings.push(finding);
    }

    /// The whole of it, for a person or a pull request.
    pub fn markdown(&self) -> String {
        if self.reviewers.is_empty() {
            return "There is no change to review.\n".into();
        }
        let mut text = String::from("# Review\n\n");
        text += &match (self.complete, self.findings.len()) {
            (false, _) => {
                "**Incomplete.** Run the command again to ask only what is missing.\n\n".into()
            }
            (true, 0) => "No findings.\n\n".to_owned(),
            (true, _) => String::new(),
        };
        let row = |reviewer: &Reviewer| {
            let own =
                self.findings.iter().filter(|it| it.reviewers.contains(&reviewer.name)).count();
            let found = match reviewer.status {
                Standing::Ran => own.to_string(),
                Standing::Partial => format!("{own}, and not run on some parts"),
                Standing::NotRun => "not run".into(),
            };
            [reviewer.name.clone(), found]
        };
        text += &markup::table(["Reviewer", "Findings"], self.reviewers.iter().map(row));
        if !self.complete {
            text += "\n## Not run\n\n";
        }
        for Reviewer { name, gaps, .. } in &self.reviewers {
            for Gap { files, reason } in gaps {
                let files = Vec::from_iter(files.iter().map(|file| markup::code(file))).join(", ");
                let on = if files.is_empty() { "" } else { ", on " };
                _ = writeln!(text, "- {name}{on}{files}: {}", markup::inline(reason));
            }
        }
        for group in self.findings.chunk_by(|a, b| a.severity == b.severity) {
            _ = writeln!(text, "\n## {:?}\n", group[0].severity);
            for Finding { file, line, title, detail, reviewers, .. } in group {
                let place =
                    markup::code(&line.map_or(file.clone(), |line| format!("{file}:{line}")));
                let (title, detail) = (markup::inline(title), markup::inline(detail));
                _ = writeln!(text, "- {place} **{title}** ({})\n  {detail}", reviewers.join(", "));
            }
        }
        text
    }
}
