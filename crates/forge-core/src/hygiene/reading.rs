//! A model's reading of a scan: a built-in flow with one reader for each part of the findings.
//! It adds remarks, and changes no finding and no score.

use std::sync::LazyLock;

use forge_dag::flow::{Flow, Report};
use forge_gates::hygiene::{Finding, Scan};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{markup, yaml};

/// The most findings for one reader, and the most readers.
const PART: usize = 25;
const MOST_PARTS: usize = 8;

#[derive(Deserialize)]
struct Charter {
    brief: String,
    schema: Value,
}

static CHARTER: LazyLock<Charter> =
    LazyLock::new(|| yaml::read(include_str!("reader.yaml")).expect("the reader's file is valid"));

/// The readers, set to read one scan.
#[derive(Debug)]
pub struct Readers<'a> {
    scan: &'a Scan,
    /// The most urgent findings, with those of neighbouring files together.
    findings: Vec<&'a Finding>,
}

/// What the readers said.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Reading {
    /// One from each reader that answered.
    pub summaries: Vec<String>,
    /// The most urgent first.
    pub notes: Vec<Note>,
    /// Why each other reader did not.
    pub gaps: Vec<String>,
    /// How many findings no reader was given.
    pub left_out: usize,
}

/// A remark on a finding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note<F = Finding> {
    pub finding: F,
    pub verdict: Opinion,
    pub advice: String,
}

/// What a reader makes of a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Opinion {
    Real,
    Mistaken,
    Unsure,
}

#[derive(Deserialize)]
struct Answer {
    summary: String,
    notes: Vec<Note<usize>>,
}

impl<'a> Readers<'a> {
    /// For a scan, which may have no finding.
    pub fn new(scan: &'a Scan) -> Self {
        let mut findings: Vec<_> = scan.findings.iter().take(PART * MOST_PARTS).collect();
        findings.sort_by_key(|it| &it.location);
        Self { scan, findings }
    }

    /// Their flow, unless there is nothing to read.
    pub fn flow(&self) -> Option<Flow> {
        let modules = self.scan.diagram.as_deref().map(markup::block);
        let modules = modules.map(|it| format!("\nThe modules:\n{it}")).unwrap_or_default();
        let nodes = self.parts().map(|(id, part)| {
            let lines = part.iter().zip(1..).map(|(it, at)| format!("{at}. {}\n", super::plain(it)));
            let listed = markup::block(&lines.collect::<String>());
            let prompt = format!("{}\n\nThe findings:\n{listed}{modules}", CHARTER.brief);
            json!({ "id": id, "prompt": prompt, "tools": "read", "schema": CHARTER.schema, "timeout": "20m" })
        });
        let nodes = Some(Vec::from_iter(nodes)).filter(|it| !it.is_empty())?;
        Some(Flow::new(&json!({ "nodes": nodes })).expect("the readers' flow is valid"))
    }

    /// Merges what their flow yielded. A note on no finding of its part is dropped.
    pub fn reading(&self, report: &Report) -> Reading {
        let left_out = self.scan.findings.len() - self.findings.len();
        let mut reading = Reading { left_out, ..Reading::default() };
        for (id, part) in self.parts() {
            let dropped = report.dropped.iter().find(|it| it.id.node == id);
            let answer = (report.results.get(&id))
                .ok_or_else(|| {
                    dropped.map_or("the reading is paused".into(), |it| it.reason.clone())
                })
                .and_then(|it| Answer::deserialize(it).map_err(|error| error.to_string()));
            match answer {
                Err(reason) => reading.gaps.push(format!("{id}: {reason}")),
                Ok(Answer { summary, notes }) => {
                    reading.summaries.push(summary);
                    reading.notes.extend(notes.into_iter().filter_map(|note| {
                        let finding = (*part.get(note.finding.checked_sub(1)?)?).clone();
                        Some(Note { finding, verdict: note.verdict, advice: note.advice })
                    }));
                }
            }
        }
        reading.notes.sort_by(|a, b| a.finding.cmp(&b.finding));
        reading.notes.dedup_by(|a, b| a.finding == b.finding);
        reading
    }

    fn parts(&self) -> impl Iterator<Item = (String, &[&'a Finding])> {
        let count = self.findings.len();
        let even = count.div_ceil(count.div_ceil(PART).max(1)).max(1);
        self.findings.chunks(even).zip(1..).map(|(part, at)| (format!("reader-{at}"), part))
    }
}
