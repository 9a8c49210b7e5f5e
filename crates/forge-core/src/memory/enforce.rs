//! Turns a lesson into a rule that the hook enforces.

use forge_memory::clause::{self, Ban};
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
        let (bans, places) = scope(lesson);
        for ban in &bans {
            let Some(code) = &ban.code else { continue };
            let is_plain = !code.contains(|c| "\\^$*+?()[]{}|".contains(c));
            let first = code.split(' ').next().unwrap_or_default();
            // One word in some files is code, whatever programs this machine has.
            let is_run = is_program(first) && (ban.places.is_empty() || first != code);
            let is_command = is_plain && (first.starts_with("--") || is_run);
            // A rule has one set of files, and cannot hold a command to a folder.
            let held_to = if is_command { &Vec::new() } else { &places };
            if ban.places != *held_to {
                continue;
            }
            let list = if is_command { &mut patterns.commands } else { &mut patterns.content };
            list.push(if is_plain { code.to_owned() } else { regex::escape(code) });
        }
        patterns
    }

    /// The rule that refuses these for a lesson, if there are any.
    pub fn rule(self, lesson: &Lesson) -> Option<Draft> {
        let is_plain = |c: char| c.is_alphanumeric() || c == '-';
        let (bans, places) = scope(lesson);
        let locked = Vec::from_iter(
            bans.into_iter().filter(|it| it.code.is_none()).flat_map(|it| it.places),
        );
        let is_lock = self == Self::default();
        let named = [places, clause::places(&lesson.when)];
        let mut globs = named.into_iter().find(|places| !places.is_empty()).unwrap_or_default();
        if globs.iter().all(|glob| glob.starts_with('!')) {
            globs.splice(..0, lesson.paths.iter().cloned());
        }
        (!is_lock || !locked.is_empty()).then(|| Draft {
            name: format!(
                "lesson-{}",
                lesson.id.0.trim_start_matches("L-").replace(|c| !is_plain(c), "-")
            ),
            text: format!("{} {}", lesson.advice(), lesson.why),
            // With no content to forbid, globs would lock the files.
            globs: match () {
                () if is_lock => locked,
                () if self.content.is_empty() => Vec::new(),
                () => globs,
            },
            enforce: true,
            stages: lesson.stages.iter().copied().filter_map(Stage::new).collect(),
            forbid: self.content,
            forbid_command: self.commands,
            ..Draft::default()
        })
    }
}

/// What a lesson bans, and the first files that it holds any code out of.
fn scope(lesson: &Lesson) -> (Vec<Ban>, Vec<String>) {
    let bans = clause::bans(&lesson.rule);
    let places = match bans.iter().any(|ban| ban.code.is_some()) {
        true => bans
            .iter()
            .find(|ban| ban.code.is_some() && !ban.places.is_empty())
            .map(|ban| ban.places.clone()),
        // The pattern will be given by hand.
        false => Some(clause::places(&lesson.rule)),
    };
    (bans, places.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(when: &str, rule: &str) -> String {
        let lesson = Lesson {
            when: when.into(),
            rule: rule.into(),
            paths: vec!["*.py".into()],
            ..Lesson::default()
        };
        let draft = Patterns::of(&lesson, &|it| ["print", "npm"].contains(&it)).rule(&lesson);
        draft.map_or("-".into(), |it| {
            format!("{:?} {:?} in {:?}", it.forbid, it.forbid_command, it.globs)
        })
    }

    #[test]
    fn a_rule_holds_where_the_lesson_says() {
        let rules = [
            ("", "Never use `print` in `src/`"),
            ("editing `src/`", "Never call `eval`"),
            ("", "Never call `eval` outside `tools/`"),
            ("", "Never use `print` in `src/`; never `sleep` in `tests/`; never `npm i`"),
            ("", "Never run `npm i` in `web/`"),
            ("", "Never edit `vendor/`"),
        ];
        insta::assert_snapshot!(rules.map(|(when, rule)| check(when, rule)).join("\n"), @r#"
        ["print"] [] in ["src/"]
        ["eval"] [] in ["src/"]
        ["eval"] [] in ["*.py", "!tools/"]
        ["print"] ["npm i"] in ["src/"]
        -
        [] [] in ["vendor/"]
        "#);
    }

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
