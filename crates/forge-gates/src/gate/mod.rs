//! Judges a gate: a list of criteria over documents, check runs and a trace.

mod build;
mod coverage;
mod document;
mod issues;
mod release;
mod requirements;
mod rule;
mod tasks;

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

pub use self::rule::{Criterion, Need, Rule, Scope, Section, Severity};
use crate::check::{CheckRun, Verdict};
use crate::drift::{History, Witnesses};
use crate::inspect::Inspection;
use crate::location::Location;
use crate::markdown::Document;
use crate::plan::Plan;
use crate::spec::Spec;
use crate::trace::Trace;

/// A file that criteria refer to by name.
#[derive(Debug, Clone, Default)]
pub struct Artifact {
    /// Where it belongs.
    pub path: Utf8PathBuf,
    /// Its text, if it exists.
    pub text: Option<String>,
    /// The same as Markdown, unless it is still the untouched template.
    pub document: Option<Document>,
    /// The template that it starts from. Its `{{placeholders}}` must not remain.
    pub template: &'static str,
    /// The same document as the last cycle left it.
    pub previous: Option<Document>,
}

/// All that a gate may look at.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The artifacts, by name. The spec and the plan are among them.
    pub artifacts: &'a BTreeMap<String, Artifact>,
    /// The requirements.
    pub spec: &'a Spec,
    /// The tasks.
    pub plan: &'a Plan,
    /// The requirements' past.
    pub history: &'a History,
    /// The requirements as this gate last judged them.
    pub last_seen: &'a Witnesses,
    /// The runs of the project's checks, for [`Need::Checks`].
    pub checks: &'a [CheckRun],
    /// The runs of single commands, for [`Need::Command`].
    pub commands: &'a [CheckRun],
    /// What inspections found, for [`Need::Inspection`].
    pub inspections: &'a BTreeMap<Inspection, Vec<Finding>>,
    /// The trace, for [`Need::Checks`].
    pub trace: Option<&'a Trace>,
}

/// What a gate found.
#[derive(Debug, Clone)]
pub struct Judgement {
    /// Each criterion's result, in order.
    pub criteria: Vec<Judged>,
    /// The requirements as they were judged, for next time's [`Subject::last_seen`].
    pub seen: Witnesses,
}

/// What one criterion found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judged {
    /// The criterion's ID.
    pub id: String,
    /// What it asks for.
    pub description: String,
    /// Whether it can hold the gate shut.
    pub severity: Severity,
    /// What stands against it. None means that it passed.
    pub findings: Vec<Finding>,
}

/// One thing that stands against a criterion.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Failed, or could not be judged.
    pub verdict: Verdict,
    /// Where to look. A check as a whole has no place.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// What it is about, so that it is known again when lines move. `None` is everything.
    pub subject: Option<String>,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub fix: String,
    /// What a command printed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
}

/// Judges each criterion.
pub fn judge<'a>(
    criteria: impl IntoIterator<Item = &'a Criterion>,
    subject: Subject<'_>,
) -> Judgement {
    let mut seen = subject.last_seen.clone();
    let criteria = (criteria.into_iter())
        .map(|criterion| Judged {
            id: criterion.id.clone(),
            description: criterion.description.clone(),
            severity: criterion.severity,
            findings: findings(&criterion.rule, subject, &mut seen)
                .unwrap_or_else(|missing| vec![*missing]),
        })
        .collect();
    Judgement { criteria, seen }
}

/// A rule's findings, or the one that kept it from being judged at all.
type Findings = Result<Vec<Finding>, Box<Finding>>;

fn findings(rule: &Rule, subject: Subject<'_>, seen: &mut Witnesses) -> Findings {
    match rule {
        Rule::Written { file, sections } => document::written(subject, file, sections),
        Rule::Log { file } => document::log(subject, file),
        Rule::Finished { files } => Ok(document::finished(subject, files)),
        Rule::Contains { file, pattern } => document::contains(subject, file, pattern),
        Rule::Stated { file } => requirements::stated(subject, file),
        Rule::Acceptance { file } => requirements::acceptance(subject, file),
        Rule::Qualities { file } => requirements::qualities(subject, file),
        Rule::Kept => Ok(requirements::kept(subject, seen)),
        Rule::Carried { files, scope } => coverage::carried(subject, files, *scope),
        Rule::Defined { files } => coverage::defined(subject, files),
        Rule::Current { files } => Ok(coverage::current(subject, files, seen)),
        Rule::Evaluated { file } => coverage::evaluated(subject, file),
        Rule::Tasks { file } => tasks::described(subject, file),
        Rule::Acyclic { file } => tasks::acyclic(subject, file),
        Rule::Planned { file } => tasks::planned(subject, file),
        Rule::TasksDone { file } => tasks::done(subject, file),
        Rule::Checks => Ok(build::checks(subject)),
        Rule::Command { run } => Ok(build::command(subject, run)),
        Rule::Inspect(inspection) => Ok(build::inspected(subject, *inspection)),
        Rule::Proven => build::proven(subject, seen),
        Rule::Unchanged => build::unchanged(subject),
        Rule::Triaged { log, triage } => issues::triaged(subject, log, triage),
        Rule::NothingUrgent { files } => Ok(issues::nothing_urgent(subject, files)),
        Rule::Regressions { file } => issues::regressions(subject, file),
        Rule::Ticked { file } => release::ticked(subject, file),
        Rule::Versioned { file } => release::versioned(subject, file),
        Rule::Changelog { file, notes } => release::changelog(subject, file, notes),
    }
}

impl Judgement {
    /// The worst verdict among the criteria that can hold the gate shut.
    pub fn verdict(&self) -> Verdict {
        self.blockers().map(Judged::verdict).max().unwrap_or(Verdict::Pass)
    }

    /// The criteria that hold the gate shut.
    pub fn blockers(&self) -> impl Iterator<Item = &Judged> {
        self.criteria.iter().filter(|judged| judged.blocks())
    }
}

impl Judged {
    /// The worst verdict among its findings.
    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::Pass)
    }

    /// Whether it holds the gate shut.
    pub fn blocks(&self) -> bool {
        self.severity == Severity::Blocker && !self.findings.is_empty()
    }
}

impl Finding {
    /// A failure at a place.
    pub fn at(location: Location, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Fail,
            location: Some(location),
            subject: None,
            message: message.into(),
            fix: fix.into(),
            output: String::new(),
        }
    }

    pub(crate) fn about(self, subject: impl ToString) -> Self {
        Self { subject: Some(subject.to_string()), ..self }
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{location}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl<'a> Subject<'a> {
    /// A document that must exist.
    fn document(&self, name: &str) -> Result<&'a Document, Box<Finding>> {
        let artifact = self.artifacts.get(name);
        artifact.and_then(|artifact| artifact.document.as_ref()).ok_or_else(|| {
            let path = artifact.map_or(name.into(), |artifact| artifact.path.clone());
            let is_blank = artifact.is_some_and(|artifact| artifact.text.is_some());
            let message = if is_blank {
                "the file is still the blank template"
            } else {
                "the file does not exist"
            };
            Box::new(Finding::at(
                Location::top(path),
                message,
                "write it, as the stage's brief describes",
            ))
        })
    }

    /// Those of these documents that exist.
    fn documents(&self, names: &[String]) -> impl Iterator<Item = &'a Document> {
        names.iter().filter_map(|name| self.artifacts.get(name)?.document.as_ref())
    }

    /// With no requirement, a rule about every requirement would hold of any text.
    fn has_requirements(&self) -> Result<(), Box<Finding>> {
        if self.spec.in_force().next().is_some() {
            return Ok(());
        }
        let file = Some(self.spec.file.as_str()).filter(|file| !file.is_empty());
        Err(Box::new(Finding {
            location: file.map(Location::top),
            ..Finding::at(
                Location::top(""),
                "no requirement is defined",
                "give each one an ID at the start of a heading, list item or table row, such as `### REQ-001 — Title`",
            )
        }))
    }
}

#[cfg(test)]
mod tests;
