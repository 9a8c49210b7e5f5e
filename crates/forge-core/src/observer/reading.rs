//! The one thing that the Observer asks of a model: whether changed code still does what the
//! requirements that it cites say.

use camino::Utf8Path;
use forge_gates::compare::Edit;
use forge_gates::trace::{Trace, Traced};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Kind, Note};
use crate::crew::{self, Agents, Role};
use crate::dispatch::Request;
use crate::hook::context::clip;

/// The most requirements in one question, the most lines of each, and the most bytes of the diff.
const REQUIREMENTS: usize = 12;
const LINES: usize = 12;
const DIFF: usize = 16_000;

/// The requirements whose code a change touches.
#[derive(Debug)]
pub struct Question<'a> {
    trace: &'a Trace,
    requirements: Vec<&'a Traced>,
}

/// A model's answer.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Reading {
    conflicts: Vec<Conflict>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Conflict {
    /// The requirement's ID.
    id: String,
    /// What the code now does that the requirement rules out, in one sentence.
    how: String,
}

impl<'a> Question<'a> {
    /// The question that a change raises, if any.
    pub fn of(trace: &'a Trace, edits: &[Edit]) -> Option<Self> {
        let is_touched = |it: &&Traced| {
            it.code.iter().any(|tag| edits.iter().any(|edit| edit.path() == tag.file))
        };
        let requirements =
            Vec::from_iter(trace.requirements.iter().filter(is_touched).take(REQUIREMENTS));
        (!requirements.is_empty()).then_some(Self { trace, requirements })
    }

    /// The requirements' IDs.
    pub fn subjects(&self) -> Vec<String> {
        self.requirements.iter().map(|it| it.id.to_string()).collect()
    }

    /// Whether a file is among their code. No other file's diff is sent.
    pub fn concerns(&self, file: &Utf8Path) -> bool {
        self.requirements.iter().flat_map(|it| &it.code).any(|tag| tag.file == file)
    }

    /// The request. `read` gives a spec's text.
    pub fn request(
        &self,
        agents: &Agents,
        root: &Utf8Path,
        diff: &str,
        read: impl Fn(&Utf8Path) -> String,
    ) -> Request {
        let passage = |it: &&Traced| {
            let (file, line) = (&it.location.file, it.location.line as usize);
            let others = self.trace.requirements.iter().map(|other| &other.location);
            let ends = others
                .filter(|at| at.file == *file)
                .filter_map(|at| (at.line as usize).checked_sub(line));
            let length = ends.filter(|length| *length > 0).fold(LINES, usize::min);
            let text = read(file);
            let lines = Vec::from_iter(text.lines().skip(line.saturating_sub(1)).take(length));
            format!("{}:\n{}\n", it.id, clip(&lines.join("\n"), 1200))
        };
        let requirements = String::from_iter(self.requirements.iter().map(passage));
        let prompt = crew::prompt([("requirements", &*requirements), ("diff", &clip(diff, DIFF))]);
        let schema = Some(crew::schema_of::<Reading>());
        Request { schema, ..agents.request(Role::Observer, root, prompt) }
    }

    /// The notes in an answer. A requirement that was not asked about yields none.
    pub fn doubts(&self, reading: Reading) -> Vec<Note> {
        let subjects = self.subjects();
        let asked = reading.conflicts.into_iter().filter(|it| subjects.contains(&it.id));
        asked
            .map(|Conflict { id, how }| {
                Note::new(Kind::Doubt, &id, format!("{id}: {}", clip(&how, 400)), &[])
            })
            .collect()
    }
}
