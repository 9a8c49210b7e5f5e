//! What a conversation did, step by step, and what that teaches once its work has passed.

use serde::{Deserialize, Serialize};

use crate::command::Command;
use crate::failure;
use crate::lesson::{Draft, PER_RUN, Source};
use crate::recall::Shown;
use crate::votes::Vote;

/// How many of the files and commands of a fix are named.
const NAMED: usize = 3;

/// One line of a trace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// A file was changed.
    Edited(String),
    /// A command line ended.
    Ran(Vec<Command>, Ending),
    /// Lessons were shown.
    Shown(Vec<Shown>),
    /// A skill was loaded.
    Loaded(String),
    /// Forge compared the work with its baseline.
    Verified(Verdict),
}

/// How a command line ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// Every command in it succeeded.
    Passed,
    /// A pipe or the like may have hidden a failure.
    Unknown,
    /// It failed. For a check, this is the line that says why.
    Failed(Option<String>),
}

/// What Forge saw when it ran the checks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether the change held.
    pub passed: bool,
    /// Each check that failed, with the line that says why.
    pub failures: Vec<(String, String)>,
    /// Some of the files that had changed.
    pub changed: Vec<String>,
}

/// The steps up to a piece of passing evidence.
#[derive(Debug, Clone, Copy)]
pub struct Episode<'a>(pub &'a [Step]);

/// The episodes of a trace that have ended, and the steps that come after them. Forge's own passing
/// verdict ends one. So does the end of a turn, if the last thing done was a passing run of the tests.
pub fn episodes(trace: &[Step], has_turn_ended: bool) -> (Vec<Episode<'_>>, &[Step]) {
    let is_pass = |step: &Step| matches!(step, Step::Verified(verdict) if verdict.passed);
    let end = trace.iter().rposition(is_pass).map_or(0, |at| at + 1);
    let mut episodes = Vec::from_iter(trace[..end].split_inclusive(is_pass).map(Episode));
    let rest = &trace[end..];
    let last_word = rest.iter().rev().find_map(|step| match step {
        Step::Edited(_) | Step::Verified(_) => Some(false),
        Step::Ran(commands, ending) => {
            commands.iter().any(Command::is_test).then_some(*ending == Ending::Passed)
        }
        Step::Shown(_) | Step::Loaded(_) => None,
    });
    // What Forge has refused, only Forge can pass.
    let is_refused = rest.iter().any(|step| matches!(step, Step::Verified(_)));
    if has_turn_ended && last_word == Some(true) && !is_refused {
        episodes.push(Episode(rest));
        return (episodes, &[]);
    }
    (episodes, rest)
}

impl Step {
    /// What failed in it, with the line that says why.
    pub fn failures(&self) -> Vec<(&str, &str)> {
        match self {
            Self::Verified(verdict) => verdict.failures.iter().map(|(a, b)| (&**a, &**b)).collect(),
            Self::Ran(commands, Ending::Failed(Some(line))) => Vec::from_iter(
                commands.iter().find(|it| it.is_check()).map(|it| (&*it.name, &**line)),
            ),
            _ => Vec::new(),
        }
    }
}

/// How some steps vote on the lessons that were shown among them, once for each.
pub fn votes(steps: &[Step], passed: bool) -> Vec<(&Shown, Vote)> {
    let mut votes: Vec<(&Shown, Vote)> = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        let Step::Shown(lessons) = step else { continue };
        let later = &steps[at..];
        let failures = Vec::from_iter(later.iter().flat_map(Step::failures).map(|(_, line)| line));
        // A pass with nothing done in between says nothing.
        let worked = later.iter().any(|step| matches!(step, Step::Edited(_) | Step::Ran(..)));
        for shown in lessons {
            if votes.iter().all(|(other, _)| (&other.id, other.tier) != (&shown.id, shown.tier)) {
                votes.extend(shown.vote(&failures, passed && worked).map(|vote| (shown, vote)));
            }
        }
    }
    votes
}

impl<'a> Episode<'a> {
    /// The skills that were loaded in it.
    pub fn skills(self) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter_map(|step| if let Step::Loaded(name) = step { Some(&**name) } else { None })
    }

    /// A draft for each failure that was fixed in it.
    pub fn fixes(self) -> Vec<(Draft, Source)> {
        let mut fixes: Vec<(Draft, Source)> = Vec::new();
        // What counts is what was done after a failure was last seen.
        for (at, step) in self.0.iter().enumerate().rev() {
            let source =
                if matches!(step, Step::Verified(_)) { Source::Check } else { Source::Command };
            for (check, line) in step.failures() {
                match fixes.iter_mut().find(|(draft, _)| failure::recurs(&draft.failure, line)) {
                    Some((_, known)) if source == Source::Check => *known = source,
                    Some(_) => {}
                    None => fixes.extend(self.fix(at, check, line).map(|draft| (draft, source))),
                }
            }
        }
        fixes.truncate(PER_RUN);
        fixes
    }

    fn fix(self, at: usize, check: &str, line: &str) -> Option<Draft> {
        let after = &self.0[at + 1..];
        let passes = |step: &Step| match step {
            Step::Ran(commands, Ending::Passed) => commands.iter().any(|it| it.name == check),
            Step::Verified(verdict) => {
                verdict.passed && verdict.failures.iter().all(|it| it.0 != check)
            }
            _ => false,
        };
        let (mut files, mut commands) = (Vec::new(), Vec::new());
        for step in &after[..=after.iter().position(passes)?] {
            match step {
                Step::Edited(file) => files.push(file.clone()),
                Step::Ran(ran, Ending::Passed | Ending::Unknown) => {
                    commands.extend(
                        ran.iter().filter(|it| !it.is_check()).map(|it| format!("`{}`", it.name)),
                    );
                }
                _ => {}
            }
        }
        // A person's own edits leave no trace, but the change that failed is known.
        if let Step::Verified(verdict) = &self.0[at]
            && files.is_empty()
            && commands.is_empty()
        {
            files.clone_from(&verdict.changed);
        }
        for names in [&mut files, &mut commands] {
            names.sort();
            names.dedup();
            names.truncate(NAMED);
        }
        let deeds = [("changing", &files), ("running", &commands)]
            .into_iter()
            .filter(|it| !it.1.is_empty());
        let deeds =
            Vec::from_iter(deeds.map(|(verb, names)| format!("{verb} {}", names.join(", "))));
        // With nothing done, it was flaky.
        (!deeds.is_empty()).then(|| Draft {
            when: format!("`{check}` fails with \"{line}\""),
            rule: format!("This has happened before, and {} fixed it.", deeds.join(" and ")),
            paths: files,
            failure: line.into(),
            ..Draft::default()
        })
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::lesson::Id;
    use crate::votes::Tier;

    const LOCKED: &str = "OperationalError: database is locked";

    /// Steps with commas between: a path is an edit, and `!` marks a failure.
    pub(crate) fn trace(script: &str) -> Vec<Step> {
        let step = |text: &str| {
            let (text, failed) = text.strip_suffix('!').map_or((text, false), |it| (it, true));
            match text {
                "verify" => Step::Verified(Verdict {
                    passed: !failed,
                    failures: Vec::from_iter(failed.then(|| ("test".into(), LOCKED.into()))),
                    changed: Vec::new(),
                }),
                "shown" => Step::Shown(vec![Shown {
                    id: Id::default(),
                    tier: Tier::Project,
                    failure: LOCKED.into(),
                }]),
                _ if !text.contains(' ') && text.contains('.') => Step::Edited(text.into()),
                _ => {
                    let words = Vec::from_iter(text.split(' ').map(str::to_owned));
                    let ending =
                        if failed { Ending::Failed(Some(LOCKED.into())) } else { Ending::Passed };
                    Step::Ran(
                        Vec::from_iter(Command::of(&words, &|word| word.contains('.'))),
                        ending,
                    )
                }
            }
        };
        script.split(", ").map(step).collect()
    }

    fn taught(script: &str) -> String {
        let trace = trace(script);
        let fixes = episodes(&trace, true).0.into_iter().flat_map(Episode::fixes);
        fixes.map(|(draft, source)| format!("{source:?}: {}", draft.rule)).collect()
    }

    #[test]
    fn a_fix_is_what_was_done_between_the_last_failure_and_the_pass() {
        assert_eq!(
            taught("a.py, verify!, b.py, pytest!, db.py, make migrate, pytest, c.md, verify"),
            "Check: This has happened before, and changing db.py and running `make migrate` fixed it."
        );
        assert_eq!(
            taught("pytest!, db.py, pytest"),
            "Command: This has happened before, and changing db.py fixed it."
        );
        for nothing in [
            "pytest!, pytest",
            "pytest!, db.py",
            "pytest!, db.py, pytest, a.py",
            "verify!, db.py, pytest",
        ] {
            assert_eq!(taught(nothing), "", "{nothing}");
        }
    }

    #[test]
    fn only_what_follows_a_lesson_votes_on_it() {
        let vote = |script, passed| votes(&trace(script), passed).pop().map(|(_, vote)| vote);
        assert_eq!(vote("pytest!, shown, a.py, verify", true), Some(Vote::Helped));
        assert_eq!(vote("shown, a.py, pytest!, b.py, verify", true), Some(Vote::Harmed));
        assert_eq!(vote("shown, a.py", false), None);
        assert_eq!(vote("shown, verify", true), None);
    }
}
