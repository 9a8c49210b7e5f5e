//! What testers, collectors and auditors say that they tried, held against what Forge saw them run.

use std::fmt;

use forge_gates::digest::Digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dispatch::{Denial, ShellCall};

/// Their reply.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Trials {
    /// One for each thing that was tried or could not be.
    #[schemars(length(min = 1))]
    pub trials: Vec<Trial>,
    /// The calls that whoever tried them was refused.
    #[serde(skip)]
    pub denials: Vec<Denial>,
}

/// One thing that was tried.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Trial {
    /// The criterion's ID, or else a few words.
    pub subject: String,
    /// How it went.
    pub result: Standing,
    /// Exactly as it was run. Empty if it was skipped.
    pub command: String,
    /// A few words copied from the output, with none of your own. Empty if there was none.
    pub observed: String,
    /// What was expected, or why it was skipped.
    #[serde(default)]
    pub note: String,
}

/// How a trial went.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "a comment on each would lengthen every request")]
pub enum Standing {
    Passed,
    Skipped,
    // Forge did not see it. No agent can say this of itself.
    #[schemars(skip)]
    Unseen,
    Failed,
}

impl Trials {
    /// The same with every claim marked that the agent's commands do not bear out, and an unseen trial
    /// for each of these subjects that it left out.
    pub fn witnessed(mut self, seen: &[ShellCall], required: &[&str]) -> Self {
        // The client's deny rules do not see through a shell's wildcards.
        let has_peeked =
            seen.iter().any(|call| !call.failed && call.command.contains(crate::layout::WORK));
        for trial in self.trials.iter_mut().filter(|trial| trial.result != Standing::Skipped) {
            if has_peeked {
                (trial.result, trial.note) = (
                    Standing::Unseen,
                    "whoever reported it had looked at the builder's notes".into(),
                );
            } else if !seen
                .iter()
                .any(|call| bears_out(call, &trial.command, &trial.observed, trial.result))
            {
                trial.result = Standing::Unseen;
                trial.note = "Forge did not see that command give that output".into();
            }
        }
        let missing: Vec<_> = required
            .iter()
            .filter(|subject| !self.trials.iter().any(|trial| trial.is_about(subject)))
            .collect();
        self.trials.extend(missing.into_iter().map(|subject| Trial {
            subject: subject.to_string(),
            result: Standing::Unseen,
            command: String::new(),
            observed: String::new(),
            note: "nothing was reported".into(),
        }));
        self
    }

    /// Those that went this way, a line each.
    pub fn list(&self, result: Standing) -> String {
        self.trials
            .iter()
            .filter(|trial| trial.result == result)
            .map(|trial| format!("- {trial}\n"))
            .collect()
    }

    /// How many went this way.
    pub fn count(&self, result: Standing) -> usize {
        self.trials.iter().filter(|trial| trial.result == result).count()
    }

    /// The allow rules that might have let what was skipped be tried.
    pub fn missing_rules(&self) -> impl Iterator<Item = &String> {
        let has_gaps = self.count(Standing::Skipped) > 0;
        self.denials.iter().filter(move |_| has_gaps).flat_map(Denial::rules)
    }

    /// Between 30% and half of the subjects that passed, or the only one. No agent chooses them.
    pub fn sample<'a>(&self, subjects: &[&'a str], seed: &str) -> Vec<&'a str> {
        let has_passed = |subject: &&str| {
            self.trials
                .iter()
                .any(|trial| trial.result == Standing::Passed && trial.is_about(subject))
        };
        let mut passed: Vec<_> = subjects.iter().copied().filter(has_passed).collect();
        passed.sort_by_cached_key(|subject| Digest::of_parts([seed, subject]));
        passed.truncate((passed.len() * 3).div_ceil(10));
        passed.sort();
        passed
    }
}

impl Trial {
    /// Whether its subject is this criterion.
    pub fn is_about(&self, id: &str) -> bool {
        self.subject
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .any(|word| word.eq_ignore_ascii_case(id))
    }
}

/// Whether a command that ran is the one that is claimed, and printed what is quoted.
pub fn bears_out(call: &ShellCall, command: &str, observed: &str, result: Standing) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    let only_prints = call
        .command
        .split(['&', '|', ';', '\n'])
        .filter_map(|part| part.split_whitespace().next())
        .all(|program| {
            matches!(program, "echo" | "printf" | "true" | "false" | ":" | "cd" | "exit")
        });
    let is_quoted = match observed.trim() {
        // Only a status is left to go by. A command that is meant to fail must be quoted.
        "" => call.failed == (result == Standing::Failed),
        quote => quote
            .lines()
            .flat_map(|line| line.split("...").flat_map(|part| part.split('…')))
            .all(|part| squeezed(&call.output).contains(&squeezed(part))),
    };
    !only_prints
        && !command.trim().is_empty()
        && squeezed(&call.command).contains(&squeezed(command))
        && is_quoted
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.subject)?;
        if !self.command.is_empty() {
            write!(f, ": `{}` printed \"{}\"", self.command, self.observed)?;
        }
        if self.note.is_empty() { Ok(()) } else { write!(f, "; {}", self.note) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn trial(subject: &str, result: Standing, command: &str, observed: &str) -> Trial {
        Trial {
            subject: subject.into(),
            result,
            command: command.into(),
            observed: observed.into(),
            note: String::new(),
        }
    }

    #[test]
    fn only_what_was_seen_counts() {
        use Standing::*;
        let call = |command: &str, failed, output: &str| ShellCall {
            command: command.into(),
            failed,
            output: output.into(),
        };
        let seen = [
            call("cd a && tool  --sum 2>&1", false, "total: 3"),
            call("tool --bad", true, "no such option"),
            call("echo ok", false, "ok"),
        ];
        let cases = [
            (trial("A1", Passed, "tool --sum", "total: 3"), Passed),
            (trial("A2", Passed, "tool --sum", "total: 4"), Unseen),
            (trial("A3", Passed, "tool --mean", ""), Unseen),
            (trial("A4", Passed, "tool --bad", "no such option"), Passed),
            (trial("A5", Passed, "tool --bad", ""), Unseen),
            (trial("A6", Passed, "echo ok", "ok"), Unseen),
            (trial("A7", Failed, "tool --bad", ""), Failed),
            (trial("A8", Skipped, "", ""), Skipped),
            (trial("A9", Passed, "tool --bad", "No such … option"), Passed),
        ];
        let (trials, mut expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        expected.push(Unseen);
        let witnessed = Trials { trials, ..Trials::default() }.witnessed(&seen, &["a1", "A10"]);
        assert_eq!(witnessed.trials.iter().map(|trial| trial.result).collect::<Vec<_>>(), expected);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn the_audit_takes_30_to_50_percent(count in 2..40usize, seed: String) {
            let ids: Vec<_> = (0..count).map(|number| format!("A{number}")).collect();
            let trials = Trials { trials: ids.iter().map(|id| trial(id, Standing::Passed, "x", "")).collect(), ..Trials::default() };
            let taken = trials.sample(&ids.iter().map(String::as_str).collect::<Vec<_>>(), &seed).len();
            prop_assert!(taken * 10 >= count * 3 && taken * 2 <= count);
        }
    }
}
