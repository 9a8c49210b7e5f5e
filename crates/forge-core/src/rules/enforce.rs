//! What the rules refuse: changes to some paths, some content, and some commands.

use std::cell::LazyCell;

use camino::Utf8Path;
use serde_json::Value;

use super::command::Command;
use super::{Pattern, Rule, Rules};
use crate::guard::Objection;
use crate::hook::context::clip;
use crate::layout;
use crate::shell::{Effects, Landing, Text};

/// The most of a rule's text that a denial quotes, in bytes.
const REASON: usize = 500;

/// What a call would put in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Writing<'a> {
    /// All of its content.
    Whole(&'a str),
    /// Text beside what it has.
    Addition(&'a str),
    /// One text in place of another.
    Edit {
        /// What goes.
        old: &'a str,
        /// What comes.
        new: &'a str,
    },
    /// The source of one of a notebook's cells.
    Cell {
        /// The cell's own ID, or `cell-` and its index.
        id: &'a str,
        /// What comes.
        source: &'a str,
    },
}

impl Rules {
    /// Judges any change to a path, which is given from the project's root.
    pub fn judge_path(&self, path: &Utf8Path) -> Option<Objection> {
        self.lock_on(path).map(Objection::Deny).or_else(|| {
            let broken = self.in_force().find(|rule| rule.doubt.writes && rule.reaches(path))?;
            Some(broken.unsure(&format!("{path} may be changed")))
        })
    }

    /// Judges what a call newly writes to a file. `read` gives the file's present text, and is
    /// called only if the writing may hold a forbidden pattern.
    pub fn judge_writing(
        &self,
        path: &Utf8Path,
        writing: Writing<'_>,
        read: impl FnOnce() -> String,
    ) -> Option<Objection> {
        let change = LazyCell::new(|| writing.change(read));
        let (rule, pattern) = self
            .suspects(path, writing.text())
            .find(|(_, pattern)| pattern.gained(&change.0, &change.1).is_some())?;
        Some(Objection::Deny(rule.refusal(&format!("forbids adding `{pattern}` to {path}"))))
    }

    /// Judges the commands that a command line runs.
    pub fn judge_commands(&self, effects: &Effects) -> Option<Objection> {
        let commands = LazyCell::new(|| {
            let run = effects.commands.iter().map(|words| Command::run(words));
            Vec::from_iter(run.chain(effects.wrappers.iter().map(|words| Command::wrapper(words))))
        });
        let denial = self.in_force().filter(|rule| rule.blocks()).find_map(|rule| {
            let mut patterns = rule.forbid_command.iter();
            let pattern =
                patterns.find(|pattern| commands.iter().any(|run| pattern.matches(run)))?;
            Some(Objection::Deny(rule.refusal(&format!("forbids running `{pattern}`"))))
        });
        // Forge's own commands stay open, since they say what is broken.
        let is_other = |words: &&Vec<String>| words.first().is_some_and(|name| name != "forge");
        denial.or_else(|| {
            let broken = self.in_force().find(|rule| rule.doubt.commands)?;
            let other = effects.commands.iter().find(is_other)?;
            Some(broken.unsure(&format!("`{}` may be run", other[0])))
        })
    }

    /// Whether any change to a path could be a [breach](Self::breach).
    pub fn guards(&self, path: &Utf8Path) -> bool {
        self.in_force().any(|rule| {
            (rule.locks() || (rule.blocks() && !rule.forbid.is_empty())) && rule.reaches(path)
        })
    }

    /// The objection to a file's having changed from one text to another, where a missing file's is
    /// empty. Pass only files that did change: two empty texts are an empty file made or removed.
    pub fn breach(&self, path: &Utf8Path, before: &str, after: &str) -> Option<String> {
        if before == after && !before.is_empty() {
            return None;
        }
        self.lock_on(path).or_else(|| {
            self.suspects(path, after).find_map(|(rule, pattern)| {
                let at = pattern.gained(before, after)?;
                let line = after.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
                Some(rule.refusal(&format!("forbids adding `{pattern}` to {path}:{line}")))
            })
        })
    }

    /// The paths that enforced rules spell out, up to the first wildcard. A folder that is too
    /// large to look through is looked at there.
    pub fn anchors(&self) -> impl Iterator<Item = &Utf8Path> {
        let patterns =
            self.in_force().filter(|rule| rule.enforce).flat_map(|rule| rule.globs.patterns());
        patterns.map(|pattern| {
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            let fixed = pattern.find(['*', '?', '[', '{', '!', '\\']).map_or(pattern, |wildcard| {
                pattern[..wildcard].rsplit_once('/').map_or("", |(folder, _)| folder)
            });
            Utf8Path::new(fixed)
        })
    }

    fn lock_on(&self, path: &Utf8Path) -> Option<String> {
        let rule = self.in_force().find(|rule| rule.locks() && rule.globs.matches(path))?;
        Some(rule.refusal(&format!("protects {path} from any change")))
    }

    /// The patterns that are forbidden in a file and that a text may hold.
    fn suspects(&self, path: &Utf8Path, text: &str) -> impl Iterator<Item = (&Rule, &Pattern)> {
        // Rules name what they forbid, and Forge's records quote them.
        let is_exempt = path.starts_with(".forge") || path.starts_with(layout::CURSOR_RULES);
        let folded = LazyCell::new(move || text.to_ascii_lowercase());
        self.in_force()
            .filter(move |rule| {
                !is_exempt && rule.blocks() && !rule.forbid.is_empty() && rule.reaches(path)
            })
            .flat_map(|rule| rule.forbid.iter().map(move |pattern| (rule, pattern)))
            .filter(move |(_, pattern)| pattern.may_match(&folded))
    }
}

impl Rule {
    /// Why it is there, in its own words.
    pub(super) fn reason(&self) -> String {
        let words = self.description.split_whitespace();
        let stop =
            words.clone().next_back().is_some_and(|last| last.ends_with(char::is_alphanumeric));
        let description = Vec::from_iter(words).join(" ") + if stop { "." } else { "" };
        let body = Vec::from_iter(self.body.split_whitespace()).join(" ");
        clip(format!("{description} {body}").trim(), REASON)
    }

    fn reaches(&self, path: &Utf8Path) -> bool {
        self.globs.is_empty() || self.globs.matches(path)
    }

    fn refusal(&self, what: &str) -> String {
        let reason = self.reason();
        let quoted =
            if reason.is_empty() { String::new() } else { format!(" It says: \"{reason}\"") };
        format!(
            "This project's rule `{}` {what}.{quoted} Do the task within the rule, or tell the person that it cannot be done.",
            self.name()
        )
    }

    fn unsure(&self, question: &str) -> Objection {
        let problem = self.problems.first().map(|problem| self.locate(problem)).unwrap_or_default();
        Objection::Unsure(format!(
            "Forge cannot tell whether {question}, because an enforced rule is broken. `forge rules validate` lists its problems, the first being {problem}"
        ))
    }
}

impl<'a> Writing<'a> {
    fn text(self) -> &'a str {
        let (Self::Whole(text)
        | Self::Addition(text)
        | Self::Edit { new: text, .. }
        | Self::Cell { source: text, .. }) = self;
        text
    }

    /// The text before and after, given a way to read the file.
    fn change(self, read: impl FnOnce() -> String) -> (String, String) {
        let before = match self {
            Self::Whole(_) => read(),
            Self::Addition(_) => String::new(),
            Self::Cell { id, .. } => cell_source(&read(), id).unwrap_or_default(),
            Self::Edit { old, new } => {
                // An edit is judged in its place, where the ends of lines and words are the real ones.
                let file = read();
                if !old.is_empty() && file.contains(old) {
                    let after = file.replace(old, new);
                    return (file, after);
                }
                old.to_owned()
            }
        };
        (before, self.text().to_owned())
    }
}

impl<'a> From<&'a Text> for Writing<'a> {
    fn from(text: &'a Text) -> Self {
        match text.landing {
            Landing::Replace => Self::Whole(&text.text),
            Landing::Append => Self::Addition(&text.text),
        }
    }
}

fn cell_source(notebook: &str, id: &str) -> Option<String> {
    let notebook: Value = serde_json::from_str(notebook).ok()?;
    let cells = notebook["cells"].as_array()?;
    let by_index = || cells.get(id.strip_prefix("cell-")?.parse::<usize>().ok()?);
    match &cells.iter().find(|cell| cell["id"] == id).or_else(by_index)?["source"] {
        Value::Array(lines) => Some(lines.iter().filter_map(Value::as_str).collect()),
        source => source.as_str().map(str::to_owned),
    }
}
