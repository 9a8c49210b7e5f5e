//! Finds the steps that several successful episodes share, and words them as a skill.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::command::{Command, UNKEPT};
use crate::trace::{Ending, Episode, Step};

/// In how many episodes the same steps must occur.
pub const EPISODES_NEEDED: usize = 3;
/// A longer episode is exploration, and no routine.
const MAX_ACTS: usize = 40;

/// One thing that was done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    /// A file was changed.
    Edit(String),
    /// A command succeeded.
    Run(Command),
}

/// What an episode did, less its detours.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routine(Vec<Act>);

/// The kinds of step in a routine, by which two are compared.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Motif(Vec<String>);

/// Steps that several episodes share.
#[derive(Debug, Clone)]
pub struct Pattern {
    /// Their kinds.
    pub motif: Motif,
    /// The steps as each episode had them.
    instances: Vec<Vec<Act>>,
}

impl Act {
    /// Claude Code expands `$` in a skill, and runs what follows `!` in backticks.
    fn is_plain(&self) -> bool {
        let is_plain = |text: &String| !text.contains(['`', '!', '$', '\n']);
        match self {
            Self::Edit(path) => is_plain(path),
            Self::Run(command) => is_plain(&command.name) && command.arguments.iter().all(is_plain),
        }
    }

    fn kind(&self) -> String {
        match self {
            Self::Edit(path) => {
                format!("edit {}", path.rsplit(['.', '/']).next().unwrap_or_default())
            }
            Self::Run(command) => format!("run {}", command.name),
        }
    }
}

impl Routine {
    /// The routine of an episode, if it is more than editing and then testing.
    pub fn of(episode: Episode<'_>) -> Option<Self> {
        let acts = episode.0.iter().flat_map(|step| match step {
            Step::Edited(path) => vec![Act::Edit(path.clone())],
            Step::Ran(commands, Ending::Passed | Ending::Unknown) => {
                commands.iter().cloned().map(Act::Run).collect()
            }
            _ => Vec::new(),
        });
        let mut acts = Vec::from_iter(acts);
        acts.dedup();
        acts.retain(Act::is_plain);
        (acts.len() <= MAX_ACTS && is_worth_a_skill(&acts)).then_some(Self(acts))
    }

    /// The kinds of its steps.
    pub fn motif(&self) -> Motif {
        Motif(self.0.iter().map(Act::kind).collect())
    }

    /// The steps that it shares with enough of these earlier routines.
    pub fn pattern(&self, earlier: &[Self]) -> Option<Pattern> {
        let (mut motif, mut members) = (self.motif(), vec![self]);
        let whole = motif.clone();
        for other in earlier.iter().rev() {
            let theirs = other.motif();
            let shared = motif.shared(&theirs);
            if shared.is_most_of(&whole) && shared.is_most_of(&theirs) {
                motif = shared;
                members.push(other);
            }
        }
        let instance = |routine: &&Self| {
            let mut acts = routine.0.iter();
            Vec::from_iter(
                motif.0.iter().filter_map(|kind| acts.find(|act| act.kind() == *kind).cloned()),
            )
        };
        let instances = Vec::from_iter(members.iter().map(instance));
        (instances.len() >= EPISODES_NEEDED && is_worth_a_skill(&instances[0]))
            .then_some(Pattern { motif, instances })
    }
}

/// Every agent edits and then runs the tests unprompted.
fn is_worth_a_skill(acts: &[Act]) -> bool {
    let is_particular = |act: &Act| matches!(act, Act::Run(command) if !command.is_test());
    let has_run = acts.iter().any(|act| matches!(act, Act::Run(_)));
    let kinds = std::collections::BTreeSet::from_iter(acts.iter().map(Act::kind));
    (acts.len() >= 2 && acts.iter().any(is_particular)) || (has_run && kinds.len() >= 3)
}

impl Motif {
    /// Whether the two are one workflow, give or take a step.
    pub fn resembles(&self, other: &Self) -> bool {
        let shared = self.shared(other);
        shared.is_most_of(self) && shared.is_most_of(other)
    }

    fn is_most_of(&self, whole: &Self) -> bool {
        self.0.len() * 10 >= whole.0.len() * 7
    }

    /// The longest common subsequence.
    fn shared(&self, other: &Self) -> Self {
        let (a, b) = (&self.0, &other.0);
        let mut longest = vec![vec![0; b.len() + 1]; a.len() + 1];
        for i in (0..a.len()).rev() {
            for j in (0..b.len()).rev() {
                longest[i][j] = match a[i] == b[j] {
                    true => longest[i + 1][j + 1] + 1,
                    false => longest[i + 1][j].max(longest[i][j + 1]),
                };
            }
        }
        let (mut i, mut j, mut shared) = (0, 0, Vec::new());
        while i < a.len() && j < b.len() {
            if a[i] == b[j] {
                shared.push(a[i].clone());
                (i, j) = (i + 1, j + 1);
            } else if longest[i + 1][j] >= longest[i][j + 1] {
                i += 1;
            } else {
                j += 1;
            }
        }
        Self(shared)
    }
}

impl Pattern {
    /// In how many episodes it was seen.
    pub fn episodes(&self) -> usize {
        self.instances.len()
    }

    /// A name that Claude Code accepts for a skill.
    pub fn name(&self) -> String {
        let runs = self.motif.0.iter().filter_map(|kind| kind.strip_prefix("run "));
        let words = runs.flat_map(|name| name.split(|c: char| !c.is_ascii_alphanumeric()));
        let mut kept: Vec<String> = Vec::new();
        for word in words.filter(|word| (3..12).contains(&word.len())).map(str::to_lowercase) {
            if kept.len() < 4 && !kept.contains(&word) {
                kept.push(word);
            }
        }
        kept.push("routine".into());
        kept.join("-")
    }

    /// What it is for, in a line, and its instructions. What differs between episodes is a
    /// parameter, and the same values in two places are the same parameter.
    pub fn words(&self) -> (String, String) {
        let mut parameters: Vec<Vec<&str>> = Vec::new();
        let mut steps = Vec::new();
        for (at, act) in self.instances[0].iter().enumerate() {
            let operands = |acts: &'_ Vec<Act>| match &acts[at] {
                Act::Edit(_) => 1,
                Act::Run(command) => command.arguments.len(),
            };
            let mut words = Vec::new();
            for place in 0..self.instances.iter().map(operands).min().unwrap_or(0) {
                let values = Vec::from_iter(self.instances.iter().map(|acts| match &acts[at] {
                    Act::Edit(path) => path.as_str(),
                    Act::Run(command) => command.arguments[place].as_str(),
                }));
                let is_unkept = values.contains(&UNKEPT);
                if !is_unkept && values.iter().all(|value| *value == values[0]) {
                    words.push(values[0].replace("=_", "=<value>"));
                    continue;
                }
                let known = parameters.iter().position(|other| !is_unkept && *other == values);
                words.push(format!("<P{}>", known.unwrap_or(parameters.len()) + 1));
                parameters.extend(known.is_none().then_some(values));
            }
            steps.push(match act {
                Act::Edit(_) => format!("Change `{}`", words.concat()),
                Act::Run(command) => {
                    format!("Run `{}`", [vec![command.name.clone()], words].concat().join(" "))
                }
            });
        }
        let mut body = String::from("## Steps\n\n");
        steps.iter().zip(1..).for_each(|(step, number)| _ = writeln!(body, "{number}. {step}."));
        _ = writeln!(body, "{}. Run `forge verify`.", steps.len() + 1);
        body.extend((!parameters.is_empty()).then_some("\n## Parameters\n\n"));
        for (values, number) in parameters.iter().zip(1..) {
            _ = match values.iter().find(|value| **value != UNKEPT) {
                Some(example) => writeln!(body, "- `<P{number}>`: such as `{example}`"),
                None => writeln!(body, "- `<P{number}>`: a value that traces do not keep"),
            };
        }
        _ = writeln!(
            body,
            "\nThese steps were taken in {} pieces of work that ended in passing checks.",
            self.episodes()
        );
        let kinds = self.motif.0.iter().map(|kind| match kind.strip_prefix("edit ") {
            Some(extension) => format!("change a {extension} file"),
            None => kind.clone(),
        });
        let mut kinds = Vec::from_iter(kinds);
        kinds.dedup();
        kinds.truncate(6);
        (format!("Use for work that follows this routine: {}.", kinds.join(", ")), body)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::tests::trace;

    fn mine(scripts: &[&str]) -> Option<Pattern> {
        let routines =
            Vec::from_iter(scripts.iter().filter_map(|it| Routine::of(Episode(&trace(it)))));
        let (last, earlier) = routines.split_last()?;
        last.pattern(earlier)
    }

    #[test]
    fn what_varies_becomes_a_parameter_and_detours_are_dropped() {
        let scripts = [
            "a.proto, protoc a.proto --lang go, api.go, go test",
            "b.proto, protoc b.proto --lang go, go test!, api.go, go vet, go test",
            "c.md, make docs",
            "c.proto, protoc c.proto --lang go, api.go, go test",
        ];
        assert!(mine(&scripts[..3]).is_none() && mine(&scripts[1..]).is_none());
        let pattern = mine(&scripts).unwrap();
        let (description, body) = pattern.words();
        insta::assert_snapshot!(format!("{}\n{description}\n{body}", pattern.name()), @"
        protoc-test-routine
        Use for work that follows this routine: change a proto file, run protoc, change a go file, run go test.
        ## Steps

        1. Change `<P1>`.
        2. Run `protoc <P1> --lang <P2>`.
        3. Change `api.go`.
        4. Run `go test`.
        5. Run `forge verify`.

        ## Parameters

        - `<P1>`: such as `c.proto`
        - `<P2>`: a value that traces do not keep

        These steps were taken in 3 pieces of work that ended in passing checks.
        ");
    }

    #[test]
    fn editing_and_testing_is_no_skill() {
        assert!(mine(&["a.rs, b.rs, cargo test"; 5]).is_none());
    }
}
