//! Reads a rule's file into what was understood, and every problem.

use std::str::FromStr;

use camino::Utf8Path;
use forge_gates::prose::nearest;

use super::front::{Document, Entry, KEYS, known};
use super::{Doubt, Problem, Rule, Scope};
use crate::glob::Globs;
use crate::layout;
use crate::stored::{self, FormatError};

const CURSOR_KEYS: [&str; 3] = ["description", "globs", "alwaysApply"];
const GUARD_KEYS: [&str; 3] = ["enforce", "forbid", "forbid_command"];

/// Whether a file, given from the project's root, is a rule.
pub fn is_rule_file(file: &Utf8Path) -> bool {
    let is =
        |extension: &str| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let stem = file.file_stem().unwrap_or_default();
    let is_own =
        file.parent() == Some(layout::RULES.into()) && !stem.eq_ignore_ascii_case("readme");
    !stem.starts_with('.')
        && if is_own {
            is("md") || is("mdc")
        } else {
            file.starts_with(layout::CURSOR_RULES) && is("mdc")
        }
}

/// The nearest of some names, or else all of them.
pub(super) fn advise(wrong: &str, names: &[&str]) -> String {
    match nearest(wrong, names.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of `{}`", names.join("`, `")),
    }
}

/// A rule part of the way through its front matter.
#[derive(Default)]
struct Reading {
    rule: Rule,
    scope: Option<Scope>,
    always_apply: Option<bool>,
    enforce: Option<bool>,
    /// The keys that were given or, by a slip, meant, with their lines.
    meant: Vec<(&'static str, usize)>,
}

impl Rule {
    /// Reads a rule from the text of its file, which is given from the project's root.
    pub fn read(file: &Utf8Path, text: &str) -> Self {
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        let document = Document::read(text);
        let rule = Self { file: file.to_owned(), body: document.body, ..Self::default() };
        let mut reading = Reading { rule, ..Reading::default() };
        for entry in &document.entries {
            if let Err(message) = reading.take(entry) {
                reading.complain(entry.line, message);
            }
        }
        if !reading.rule.is_cursors() {
            reading.rule.problems.extend(document.problems);
            if let Err(FormatError::Conflict(line)) = stored::refuse_conflict(text) {
                reading.complain(line, "an unresolved merge conflict starts here; settle it");
            }
            if document.entries.is_empty() || !reading.rule.problems.is_empty() {
                reading.seek_strays(text);
            }
        }
        reading.finish()
    }

    /// A rule whose file cannot be read. For all that is known, it guards everything.
    pub fn unreadable(file: &Utf8Path, cause: String) -> Self {
        let problems = vec![Problem { line: 1, message: cause }];
        let rule =
            Self { file: file.to_owned(), scope: Scope::Manual, problems, ..Self::default() };
        let enforce = !rule.is_cursors();
        Self { enforce, doubt: Doubt { writes: enforce, commands: enforce }, ..rule }
    }
}

impl Reading {
    fn take(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        let key = known(entry.key);
        if self.rule.is_cursors() && !key.is_some_and(|key| CURSOR_KEYS.contains(&key)) {
            return Ok(());
        }
        let Some(key) = key else {
            self.meant.extend(nearest(entry.key, KEYS).map(|key| (key, entry.line)));
            return Err(format!("`{}` is not a key; {}", entry.key, advise(entry.key, &KEYS[..9])));
        };
        let earlier = self.line_of(key);
        self.meant.push((key, entry.line));
        if let Some(line) = earlier {
            return Err(format!("`{key}` is given on line {line} too; make them one"));
        }
        let (items, rule) = (entry.items(), &mut self.rule);
        let word = items.join(" ");
        match key {
            "description" => rule.description = entry.prose(),
            "forbid" | "forbid_command" if word.is_empty() => {
                return Err(format!("`{key}` has no pattern; one that holds `# ` needs quotes"));
            }
            _ if word.is_empty() => {}
            "scope" => self.scope = Some(word.parse()?),
            "alwaysApply" => self.always_apply = Some(flag(&word)?),
            "enforce" => self.enforce = Some(flag(&word)?),
            "severity" => rule.severity = Some(word),
            "priority" => {
                rule.priority =
                    word.parse().map_err(|_| format!("`{word}` is not a whole number"))?;
            }
            "globs" => rule.globs = Globs::new(items).map_err(|error| error.to_string())?,
            "stages" => rule.stages = all(items.iter().flat_map(|item| item.split(',')))?,
            "forbid" => rule.forbid = all(items.iter().map(String::as_str))?,
            _ => rule.forbid_command = all(items.iter().map(String::as_str))?,
        }
        Ok(())
    }

    /// Finds a guard's keys where they do not count, as after a title or a missing `---`.
    fn seek_strays(&mut self, text: &str) {
        let prose = text.lines().take_while(|line| !line.starts_with("```"));
        for (line, text) in (1..).zip(prose) {
            let key = text
                .trim_start_matches('\u{feff}')
                .split_once([':', '='])
                .map(|(key, _)| key.trim());
            let key = key.or(text.strip_suffix(" true"));
            let stray = GUARD_KEYS.into_iter().find(|guard| key == Some(guard));
            if let Some(key) = stray.filter(|key| self.line_of(key).is_none()) {
                self.meant.push((key, line));
                if self.rule.problems.is_empty() {
                    let fix = "start the file with a line `---`, the keys, and another `---`";
                    self.complain(line, format!("`{key}` stands outside the front matter; {fix}"));
                }
            }
        }
    }

    fn finish(mut self) -> Rule {
        let [enforces, forbids, forbids_commands] = GUARD_KEYS.map(|key| self.line_of(key));
        let rule = &self.rule;
        let scope = self.scope.unwrap_or(match self.always_apply {
            Some(true) => Scope::Always,
            _ if !rule.globs.is_empty() => Scope::Glob,
            _ if !rule.stages.is_empty() => Scope::Stage,
            // Advice that was meant for some files or stages is not given for all.
            _ if rule.is_cursors() || !rule.problems.is_empty() => Scope::Manual,
            Some(false) => Scope::Manual,
            None => Scope::Always,
        });
        let has_patterns = forbids.or(forbids_commands).is_some();
        // An `enforce` with no value that could be read was most likely meant to be true.
        let enforce =
            self.enforce.unwrap_or(has_patterns || enforces.is_some() && !rule.problems.is_empty());
        let has_files = !rule.globs.is_empty() || self.line_of("globs").is_some();
        let lack = match scope {
            _ if !rule.problems.is_empty() || rule.is_cursors() => None,
            Scope::Glob if rule.globs.is_empty() => {
                Some(("scope", "its scope needs `globs`, such as `globs: src/**`"))
            }
            Scope::Stage if rule.stages.is_empty() => {
                Some(("scope", "its scope needs `stages`, such as `stages: 6, 7`"))
            }
            _ if enforce && !has_patterns && rule.globs.is_empty() => Some((
                "enforce",
                "there is nothing to enforce; add `globs`, `forbid` or `forbid_command`",
            )),
            _ if !enforce && rule.summary().is_empty() => Some((
                "description",
                "the rule says nothing; write what to do, and why, after the front matter",
            )),
            _ => None,
        };
        if let Some((key, message)) = lack {
            self.complain(self.line_of(key).unwrap_or(1), message);
        }
        let mut rule = Rule { scope, enforce, ..self.rule };
        rule.problems.sort_by_key(|problem| problem.line);
        if rule.is_broken_guard() {
            let commands = forbids_commands.is_some();
            rule.doubt = Doubt { writes: !commands || has_files || forbids.is_some(), commands };
        }
        rule
    }

    fn line_of(&self, key: &str) -> Option<usize> {
        self.meant.iter().find(|(given, _)| *given == key).map(|(_, line)| *line)
    }

    fn complain(&mut self, line: usize, message: impl Into<String>) {
        self.rule.problems.push(Problem { line, message: message.into() });
    }
}

fn flag(word: &str) -> Result<bool, String> {
    match word.to_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err(format!("`{word}` is neither `true` nor `false`")),
    }
}

fn all<'a, T: FromStr<Err: ToString>>(
    items: impl Iterator<Item = &'a str>,
) -> Result<Vec<T>, String> {
    items.map(|item| item.parse().map_err(|error: T::Err| error.to_string())).collect()
}
