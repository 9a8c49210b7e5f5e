//! Writes a new rule's file.

use std::fmt::Write;

use camino::{Utf8Path, Utf8PathBuf};

use super::{Rule, Scope, is_rule_file};
use crate::layout;
use crate::pipeline::Stage;

/// What `forge rules init` leaves in the rules' folder.
pub const GUIDE: &str = include_str!("guide.md");

/// A rule that has no file yet.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Draft {
    /// Its name, and its file's.
    pub name: String,
    /// What to do, and why.
    pub text: String,
    /// By default it follows from the globs and stages.
    pub scope: Option<Scope>,
    /// What it is about, in a line.
    pub description: Option<String>,
    /// The files that it is about.
    pub globs: Vec<String>,
    /// The stages in which it holds.
    pub stages: Vec<Stage>,
    /// A higher one comes first.
    pub priority: i32,
    /// Whether it refuses changes to its files. A forbidden pattern is enforced in any case.
    pub enforce: bool,
    /// Patterns that may not be added to its files.
    pub forbid: Vec<String>,
    /// Patterns of commands that may not be run.
    pub forbid_command: Vec<String>,
}

impl Draft {
    /// The rule and the text of its file, or what is wrong with it.
    pub fn write(&self) -> Result<(Rule, String), String> {
        let file = self.file()?;
        if self.text.trim().is_empty() {
            return Err("the rule has no text; say what to do, and why".into());
        }
        let scope = self.scope.unwrap_or(match (&self.globs[..], &self.stages[..]) {
            ([], []) => Scope::Always,
            ([], _) => Scope::Stage,
            _ => Scope::Glob,
        });
        let mut text = format!("---\nscope: {scope}\n");
        let stages = Vec::from_iter(self.stages.iter().map(Stage::to_string));
        if !stages.is_empty() {
            _ = writeln!(text, "stages: [{}]", stages.join(", "));
        }
        if self.priority != 0 {
            _ = writeln!(text, "priority: {}", self.priority);
        }
        if self.enforce || !self.forbid.is_empty() || !self.forbid_command.is_empty() {
            text.push_str("enforce: true\n");
        }
        for (key, values) in [
            ("description", self.description.as_slice()),
            ("globs", &self.globs),
            ("forbid", &self.forbid),
            ("forbid_command", &self.forbid_command),
        ] {
            if values.iter().any(|value| value.contains(['\n', '\r'])) {
                return Err(format!("`{key}` takes one line"));
            }
            let quoted = Vec::from_iter(
                values.iter().map(|value| format!("'{}'", value.replace('\'', "''"))),
            );
            match &quoted[..] {
                [] => {}
                [one] => _ = writeln!(text, "{key}: {one}"),
                many => _ = writeln!(text, "{key}:\n  - {}", many.join("\n  - ")),
            }
        }
        _ = writeln!(text, "---\n{}", self.text.trim());
        let rule = Rule::read(&file, &text);
        match rule.problems.first() {
            Some(problem) => Err(problem.message.clone()),
            None => Ok((rule, text)),
        }
    }

    fn file(&self) -> Result<Utf8PathBuf, String> {
        let name = self.name.strip_suffix(".md").unwrap_or(&self.name);
        let file = Utf8Path::new(layout::RULES).join(format!("{name}.md"));
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        if is_plain && is_rule_file(&file) {
            Ok(file)
        } else {
            Err(format!(
                "`{name}` cannot name a rule; use letters, digits and `-`, as in `no-force-push`"
            ))
        }
    }
}
