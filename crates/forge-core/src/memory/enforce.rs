//! Turns a lesson into a rule that the hook enforces.

use forge_memory::gist;
use forge_memory::lesson::Lesson;

use crate::pipeline::Stage;
use crate::rules::Draft;

/// What a rule refuses.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Patterns {
    /// In files.
    pub content: Vec<String>,
    /// Among commands.
    pub commands: Vec<String>,
}

impl Patterns {
    /// What a lesson speaks against in backticks. `is_program` tells a command from code.
    pub fn of(lesson: &Lesson, is_program: &dyn Fn(&str) -> bool) -> Self {
        let mut patterns = Self::default();
        for code in &gist::forbidden(&lesson.rule) {
            let is_plain = !code.contains(|c| "\\^$*+?()[]{}|".contains(c));
            let first = code.split(' ').next().unwrap_or_default();
            let is_command = is_plain && (first.starts_with("--") || is_program(first));
            let list = if is_command { &mut patterns.commands } else { &mut patterns.content };
            list.push(if is_plain { code.to_owned() } else { regex::escape(code) });
        }
        patterns
    }

    /// The rule that refuses these for a lesson, if there are any.
    pub fn rule(self, lesson: &Lesson) -> Option<Draft> {
        let is_plain = |c: char| c.is_alphanumeric() || c == '-';
        (self != Self::default()).then(|| Draft {
            name: format!(
                "lesson-{}",
                lesson.id.0.trim_start_matches("L-").replace(|c| !is_plain(c), "-")
            ),
            text: format!("{} {}", lesson.advice(), lesson.why),
            // With no content to forbid, globs would lock the files.
            globs: if self.content.is_empty() { Vec::new() } else { lesson.paths.clone() },
            stages: lesson.stages.iter().copied().filter_map(Stage::new).collect(),
            forbid: self.content,
            forbid_command: self.commands,
            ..Draft::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_lesson_speaks_against_is_forbidden() {
        let rule =
            "Use `pnpm add`, not `npm install`; never call `.unwrap()` or `dbg!`, use `expect`.";
        let patterns = Patterns::of(&Lesson { rule: rule.into(), ..Lesson::default() }, &|it| {
            it.ends_with("npm")
        });
        assert_eq!(patterns.commands, ["npm install"]);
        assert_eq!(patterns.content, [r"\.unwrap\(\)", "dbg!"]);
    }
}
