//! Which rules the agent is told of, and in what words.

use std::fmt::Write;

use camino::Utf8Path;

use super::{Rule, Rules, Scope};
use crate::hook::context::clip;
use crate::pipeline::Stage;

const STANDING: &str = "[Forge] This project's rules:";
/// The most that a rule's summary takes of its line, in bytes.
const SUMMARY: usize = 160;
/// Room for the line that counts the rules left out.
const REMAINDER: usize = 48;

impl Rules {
    /// The whole text of the rules that hold always or at this stage. Empty if there are none.
    pub fn standing(&self, stage: Option<Stage>) -> String {
        self.standing_within(stage, usize::MAX)
    }

    /// The same in at most this many bytes.
    pub fn standing_within(&self, stage: Option<Stage>, bytes: usize) -> String {
        // Cursor leaves it to the agent to ask for a rule that has only a description.
        let is_offered = |rule: &Rule| rule.is_cursors() && !rule.description.is_empty();
        let current = self.iter().filter(|rule| rule.holds_at(stage));
        let mut entries: Vec<_> = current
            .filter_map(|rule| match rule.scope {
                Scope::Always | Scope::Stage => Some((rule.line(), Some(rule.text()))),
                Scope::Manual if is_offered(rule) => Some((rule.line(), None)),
                Scope::Glob | Scope::Manual => None,
            })
            .collect();
        entries.sort_by_key(|(_, text)| text.is_none());
        pack(STANDING, entries, bytes)
    }

    /// The rules whose text is due when a path is written.
    pub fn for_path(&self, path: &Utf8Path) -> impl Iterator<Item = &Rule> {
        self.in_force().filter(move |rule| rule.scope == Scope::Glob && rule.globs.matches(path))
    }

    /// The rules that a prompt names as `@name`.
    pub fn mentioned(&self, prompt: &str) -> impl Iterator<Item = &Rule> {
        let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '/' | '@');
        let words = prompt.split(move |c| !is_in_name(c));
        let names: Vec<_> =
            words.filter_map(|word| word.trim_end_matches('.').strip_prefix('@')).collect();
        self.iter().filter(move |rule| names.iter().any(|name| rule.is_named(name)))
    }
}

impl Rule {
    /// What an agent is told of it.
    pub fn text(&self) -> String {
        let severity = self.severity.iter().map(|severity| format!(" ({severity})"));
        let mut text = format!("\n## {}{}\n", self.name(), String::from_iter(severity));
        if self.scope != Scope::Always && !self.globs.is_empty() {
            _ = writeln!(text, "For {}", self.globs);
        }
        for part in [&self.description, &self.body].into_iter().filter(|part| !part.is_empty()) {
            _ = writeln!(text, "{part}");
        }
        if let Some(blocked) = self.blocked() {
            _ = writeln!(text, "Forge refuses {blocked}.");
        }
        text
    }

    /// What it refuses, if anything.
    pub fn blocked(&self) -> Option<String> {
        fn listed(patterns: &[impl ToString]) -> String {
            Vec::from_iter(patterns.iter().map(ToString::to_string)).join("` or `")
        }
        let files = if self.globs.is_empty() { "any file".into() } else { self.globs.to_string() };
        let parts = [
            self.locks().then(|| format!("any change to {files}")),
            (!self.forbid.is_empty())
                .then(|| format!("adding `{}` to {files}", listed(&self.forbid))),
            (!self.forbid_command.is_empty())
                .then(|| format!("running `{}`", listed(&self.forbid_command))),
        ];
        self.blocks().then(|| Vec::from_iter(parts.into_iter().flatten()).join(", and "))
    }

    fn line(&self) -> String {
        let name = shlex::try_quote(self.name()).unwrap_or_default();
        format!(
            "\n- {} (where it bears, read `forge rules show {name}`)\n",
            clip(self.summary(), SUMMARY)
        )
    }
}

/// Some rules under a heading, in at most this many bytes. Empty if there are none.
pub fn digest<'a>(
    heading: &str,
    rules: impl IntoIterator<Item = &'a Rule>,
    bytes: usize,
) -> String {
    pack(heading, rules.into_iter().map(|rule| (rule.line(), Some(rule.text()))).collect(), bytes)
}

/// Gives each entry its line, as far as there is room, and then its whole text, as far as there is
/// room. No rule is cut short, since half a rule may say the opposite.
fn pack(heading: &str, entries: Vec<(String, Option<String>)>, bytes: usize) -> String {
    let Some(mut room) =
        bytes.checked_sub(heading.len() + 1 + REMAINDER).filter(|_| !entries.is_empty())
    else {
        return String::new();
    };
    let mut chosen = Vec::new();
    for (line, text) in &entries {
        let least = text.as_ref().filter(|text| text.len() <= line.len()).unwrap_or(line);
        let Some(left) = room.checked_sub(least.len()) else { break };
        room = left;
        chosen.push(least);
    }
    for (shown, (_, text)) in chosen.iter_mut().zip(&entries) {
        if let Some(text) = text
            && let Some(left) = (room + shown.len()).checked_sub(text.len())
        {
            (*shown, room) = (text, left);
        }
    }
    let remainder = match entries.len() - chosen.len() {
        0 => String::new(),
        count => format!("\n`forge rules list` names {count} more.\n"),
    };
    format!("{heading}\n{}{remainder}", String::from_iter(chosen.into_iter().map(String::as_str)))
}
