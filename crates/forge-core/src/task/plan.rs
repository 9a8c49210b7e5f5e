//! What comes before building: research, questions, the plan and its reviews.

use std::fmt::Write;

use forge_dag::Dag;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::crew::Role;
use crate::crew::trials::{self, Standing};
use crate::dispatch::ShellCall;

/// How often a plan is reviewed at most.
pub const ROUNDS: u32 = 5;
/// The reviews that every plan must pass. The first two are blind to each other; the last sees both.
pub const GATES: [Role; 3] = [Role::Skeptic, Role::Integrator, Role::SecondOpinion];

/// The researcher's reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Research {
    /// What the planner must know, with file and line.
    pub facts: Vec<String>,
    /// The simplest approach that fits.
    pub approach: String,
    /// The assumptions that were tried.
    #[serde(default)]
    pub spikes: Vec<Spike>,
}

/// An assumption that was tried.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Spike {
    /// What was assumed.
    pub assumption: String,
    /// Whether it held.
    pub confirmed: bool,
    /// Exactly as it was run.
    pub command: String,
    /// A few words copied from the output.
    pub observed: String,
    /// The outside tool or library that it is about, if any.
    pub tool: Option<String>,
}

/// The clarifier's reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Questions {
    /// Empty if the request is clear.
    #[schemars(length(max = 4))]
    pub questions: Vec<Question>,
}

/// A choice that is the person's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    /// One sentence.
    pub question: String,
    /// The recommended one first.
    #[schemars(length(min = 2, max = 4))]
    pub options: Vec<String>,
}

/// The planner's reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    /// The approach, in a few sentences.
    pub summary: String,
    /// What was decided without asking.
    #[serde(default)]
    pub assumptions: Vec<String>,
    /// What only the person can decide. Usually none.
    #[serde(default)]
    #[schemars(length(max = 4))]
    pub questions: Vec<Question>,
    /// What to build.
    #[schemars(length(min = 1, max = 8))]
    pub steps: Vec<Step>,
    /// What must be true at the end.
    #[schemars(length(min = 1, max = 20))]
    pub criteria: Vec<String>,
}

/// A part of a plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// Such as `T1`.
    pub id: String,
    /// What to build, its interfaces, and the tests to write first.
    pub work: String,
    /// The files that it changes or adds.
    pub files: Vec<String>,
    /// The IDs of the steps that it builds on.
    #[serde(default)]
    pub depends_on: Vec<String>,
}

/// A plan reviewer's reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// What was checked, in a sentence or two.
    #[schemars(length(min = 1))]
    pub checked: String,
    /// Whether the plan may be built as it is.
    pub passed: bool,
    /// Each fault, with its evidence and how to mend it. Empty for a pass.
    pub objections: Vec<String>,
}

impl Research {
    /// The same without the spikes that Forge did not see being run.
    pub fn witnessed(mut self, seen: &[ShellCall]) -> Self {
        let was_run = |spike: &Spike| {
            seen.iter().any(|call| {
                trials::bears_out(call, &spike.command, &spike.observed, Standing::Passed)
            })
        };
        self.spikes.retain(was_run);
        self
    }

    /// For the planner and the person.
    pub fn markdown(&self) -> String {
        let spike = |spike: &Spike| {
            let result = if spike.confirmed { "Confirmed" } else { "Refuted" };
            format!(
                "{result}: {} (`{}` printed \"{}\")",
                spike.assumption, spike.command, spike.observed
            )
        };
        let spikes: Vec<_> = self.spikes.iter().map(spike).collect();
        format!(
            "{}\n{}{}",
            self.approach.trim(),
            section("Facts", &self.facts),
            section("Spikes", &spikes)
        )
    }
}

impl Review {
    /// A review that passes a plan and objects to it too has not passed it.
    pub fn passes(&self) -> bool {
        self.passed && self.objections.is_empty()
    }

    /// For the planner and the person.
    pub fn markdown(&self, role: Role) -> String {
        let objections: String = self.objections.iter().map(|line| format!("- {line}\n")).collect();
        format!(
            "The {role} {} it. {}\n{objections}",
            if self.passes() { "passes" } else { "rejects" },
            self.checked.trim()
        )
    }
}

impl Plan {
    /// Its steps, grouped so that each group needs only earlier ones; or why they cannot be.
    pub fn waves(&self) -> Result<Vec<Vec<&Step>>, String> {
        let dag = Dag::new(self.steps.iter().map(|step| (&step.id, &step.depends_on)))
            .map_err(|error| error.to_string())?;
        Ok(dag
            .waves()
            .iter()
            .map(|wave| wave.iter().map(|node| &self.steps[node.index()]).collect())
            .collect())
    }

    /// For builders, reviewers and the person.
    pub fn markdown(&self) -> String {
        let steps: Vec<_> = self.steps.iter().map(Step::text).collect();
        let criteria: Vec<_> =
            numbered(&self.criteria).iter().map(|(id, text)| format!("{id}: {text}")).collect();
        let sections = [
            section("Assumptions", &self.assumptions),
            section("Steps", &steps),
            section("Acceptance criteria", &criteria),
        ];
        format!("{}\n{}", self.summary.trim(), sections.concat())
    }
}

impl Step {
    fn text(&self) -> String {
        let after = if self.depends_on.is_empty() {
            String::new()
        } else {
            format!(", after {}", self.depends_on.join(", "))
        };
        format!(
            "{} ({}{after}): {}",
            self.id,
            self.files.join(", "),
            self.work.trim().replace('\n', "\n  ")
        )
    }
}

/// Criteria with their IDs.
pub fn numbered(criteria: &[String]) -> Vec<(String, &str)> {
    criteria.iter().zip(1..).map(|(text, number)| (format!("A{number}"), text.as_str())).collect()
}

impl Question {
    /// The question and its numbered options.
    pub fn text(&self) -> String {
        let mut text = format!("{}\n", self.question.trim());
        self.options
            .iter()
            .zip(1..)
            .for_each(|(option, number)| _ = writeln!(text, "  {number}. {option}"));
        text
    }

    /// The question with an answer: an option's number, other words, or nothing for the recommended option.
    pub fn settled(&self, answer: &str) -> String {
        let chosen = |number: usize| self.options.get(number.checked_sub(1)?).map(String::as_str);
        let answer = match answer.trim() {
            "" => chosen(1).unwrap_or_default(),
            words => words.parse().ok().and_then(chosen).unwrap_or(words),
        };
        format!("- {} {answer}\n", self.question.trim())
    }
}

fn section(title: &str, lines: &[String]) -> String {
    let list: String = lines.iter().map(|line| format!("- {line}\n")).collect();
    if lines.is_empty() { list } else { format!("\n## {title}\n\n{list}") }
}
