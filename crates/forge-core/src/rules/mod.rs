//! A project's rules: advice that reaches the agent when it applies, and what the hook enforces.

mod advice;
mod command;
mod draft;
mod enforce;
mod front;
mod pattern;
mod read;

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::fmt;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

pub use self::advice::digest;
pub use self::command::CommandPattern;
pub use self::draft::{Draft, GUIDE};
pub use self::enforce::Writing;
pub use self::pattern::Pattern;
pub use self::read::is_rule_file;
use crate::glob::Globs;
use crate::layout;
use crate::pipeline::Stage;

/// All the rules of a project, by priority and then by name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    rules: Vec<Rule>,
    /// While it is unknown, a rule that is bound to stages holds as if its stage had come.
    #[serde(skip)]
    moment: Moment,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Moment {
    #[default]
    Unknown,
    At(Option<Stage>),
}

/// One rule, as far as its file could be understood.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// Its file, from the project's root.
    pub file: Utf8PathBuf,
    /// When its text reaches the agent.
    pub scope: Scope,
    /// What it is about, in a line. May be empty.
    pub description: String,
    /// The stages in which it holds. With none, it always does.
    pub stages: Vec<Stage>,
    /// The files that it is about. With none, it is about all.
    pub globs: Globs,
    /// A higher one comes first, and is the last to be shortened.
    pub priority: i32,
    /// A label that is shown with it.
    pub severity: Option<String>,
    /// Whether it blocks calls, or would if it had no problems.
    pub enforce: bool,
    /// What may not be added to its files.
    pub forbid: Vec<Pattern>,
    /// What may not be run.
    pub forbid_command: Vec<CommandPattern>,
    /// Its text.
    pub body: String,
    /// What is wrong with its file.
    pub problems: Vec<Problem>,
    /// The calls that it might have blocked, but for those problems.
    doubt: Doubt,
}

/// When a rule's text reaches the agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// At the start of every conversation.
    #[default]
    Always,
    /// The same, during its stages.
    Stage,
    /// When one of its files is first written.
    Glob,
    /// When a prompt names it.
    Manual,
}

/// Something wrong in a rule's file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// Where, from 1.
    pub line: usize,
    /// The cause and the fix.
    pub message: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Doubt {
    writes: bool,
    commands: bool,
}

impl Rules {
    /// Puts rules in their order.
    pub fn new(mut rules: Vec<Rule>) -> Self {
        rules.sort_by_cached_key(|rule| {
            (Reverse(rule.priority), rule.name().to_owned(), rule.is_cursors(), rule.file.clone())
        });
        Self { rules, moment: Moment::Unknown }
    }

    /// The same rules in a project that is at this stage, or has no pipeline.
    pub fn at(self, stage: Option<Stage>) -> Self {
        Self { moment: Moment::At(stage), ..self }
    }

    /// Whether the stage bears on what any tool call is told or refused.
    pub fn depend_on_stage(&self) -> bool {
        self.iter()
            .any(|rule| !rule.stages.is_empty() && (rule.enforce || rule.scope == Scope::Glob))
    }

    /// The same with no more text than a denial quotes. They judge every call alike.
    pub fn abridged(mut self) -> Self {
        self.rules.retain(|rule| rule.enforce || rule.scope == Scope::Glob);
        for rule in &mut self.rules {
            rule.body = if rule.enforce { rule.reason() } else { String::new() };
            rule.description.clear();
        }
        self
    }

    /// Each rule, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter()
    }

    /// The rules of a name. Forge and Cursor may each have one.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Rule> {
        self.iter().filter(move |rule| rule.is_named(name))
    }

    /// Each problem with its file and line, as one line of text.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.iter().flat_map(|rule| rule.problems.iter().map(|problem| rule.locate(problem)))
    }

    fn in_force(&self) -> impl Iterator<Item = &Rule> {
        self.iter().filter(|rule| match self.moment {
            Moment::Unknown => true,
            Moment::At(stage) => rule.holds_at(stage),
        })
    }
}

impl Rule {
    /// Its file's name, less the extension.
    pub fn name(&self) -> &str {
        self.file.file_stem().unwrap_or_default()
    }

    /// Whether it was written for Cursor. Such a rule only ever advises.
    pub fn is_cursors(&self) -> bool {
        self.file.starts_with(layout::CURSOR_RULES)
    }

    /// Whether it refuses every change to its files. One that forbids some content refuses only that.
    pub fn locks(&self) -> bool {
        self.blocks() && !self.globs.is_empty() && self.forbid.is_empty()
    }

    /// Whether it should block calls and cannot, so that they are put to the person.
    pub fn is_broken_guard(&self) -> bool {
        self.enforce && !self.problems.is_empty()
    }

    /// Its description, or else its first line of prose.
    pub fn summary(&self) -> &str {
        let lines = self.description.lines().chain(self.body.lines());
        let mut lines = lines.map(|line| line.trim_start_matches(['#', '-', '*', ' ']).trim_end());
        lines.find(|line| !line.is_empty()).unwrap_or_default()
    }

    /// One of its problems, with the file and line.
    pub fn locate(&self, problem: &Problem) -> String {
        format!("{}:{}: {}", self.file, problem.line, problem.message)
    }

    fn blocks(&self) -> bool {
        self.enforce && self.problems.is_empty()
    }

    fn is_named(&self, name: &str) -> bool {
        [Some(self.name()), self.file.file_name()]
            .into_iter()
            .flatten()
            .any(|own| own.eq_ignore_ascii_case(name))
    }

    fn holds_at(&self, stage: Option<Stage>) -> bool {
        self.stages.is_empty() || stage.is_some_and(|stage| self.stages.contains(&stage))
    }
}

impl Scope {
    const ALL: [Self; 4] = [Self::Always, Self::Stage, Self::Glob, Self::Manual];

    /// Its name in a rule's file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Always => "always",
            Self::Stage => "stage",
            Self::Glob => "glob",
            Self::Manual => "manual",
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl std::str::FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|scope| scope.name().eq_ignore_ascii_case(text)).ok_or_else(
            || {
                format!(
                    "`{text}` is not a scope; {}",
                    read::advise(text, &Self::ALL.map(Self::name))
                )
            },
        )
    }
}
