//! Finds the steps that several successful episodes share, and words them as a skill.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::command::{self, Command};
use crate::trace::{Ending, Episode, Step};

/// In how many episodes the same steps must occur.
pub const EPISODES_NEEDED: usize = 3;
/// A longer episode is exploration, and no routine.
const MAX_ACTS: usize = 40;

/// One thing that was done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    /// Files were changed, with no command in between.
    Edit(Vec<String>),
    /// A command succeeded.
    Run(Command),
}

/// What an episode did, less its detours.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routine(Vec<Act>);

/// The kinds of step in a routine, by which two are compared.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Motif(Vec<Kind>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    /// Of files with these extensions, and perhaps of others.
    Edit(BTreeSet<String>),
    /// Of a command with this name.
    Run(String),
}

/// Steps that several episodes share.
#[derive(Debug, Clone)]
pub struct Pattern {
    /// Their kinds.
    pub motif: Motif,
    /// The steps as each episode had them.
    instances: Vec<Vec<Act>>,
}

impl Act {
    fn kind(&self) -> Kind {
        let extension =
            |path: &String| path.rsplit(['.', '/']).next().unwrap_or_default().to_owned();
        match self {
            Self::Edit(paths) => Kind::Edit(paths.iter().map(extension).collect()),
            Self::Run(command) => Kind::Run(command.name.clone()),
        }
    }
}

impl Kind {
    /// What two steps have in common, if they are one step. Any two edits are.
    fn meet(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Edit(a), Self::Edit(b)) => Some(Self::Edit(a & b)),
            _ => (self == other).then(|| self.clone()),
        }
    }
}

impl Routine {
    /// The routine of an episode, if it is more than editing and then testing.
    pub fn of(episode: Episode<'_>) -> Option<Self> {
        // Claude Code expands `$` in a skill, and runs what follows `!` in backticks.
        let is_plain = |text: &String| !text.contains(['`', '!', '$', '\n']);
        let mut acts = Vec::new();
        for step in episode.0 {
            match (step, acts.last_mut()) {
                (Step::Edited(path), _) if !is_plain(path) => {}
                (Step::Edited(path), Some(Act::Edit(paths))) => {
                    let is_new = paths.len() < MAX_ACTS && !paths.contains(path);
                    paths.extend(is_new.then(|| path.clone()));
                }
                (Step::Edited(path), _) => acts.push(Act::Edit(vec![path.clone()])),
                (Step::Ran(commands, Ending::Passed | Ending::Unknown), _) => {
                    let plain = commands
                        .iter()
                        .filter(|it| is_plain(&it.name) && it.arguments.iter().all(is_plain));
                    acts.extend(plain.cloned().map(Act::Run));
                }
                _ => {}
            }
        }
        // A file that a command names is the one that the routine is about.
        let runs = episode
            .0
            .iter()
            .flat_map(|step| if let Step::Ran(commands, _) = step { &commands[..] } else { &[] });
        let named = BTreeSet::from_iter(runs.flat_map(|command| &command.arguments));
        for act in &mut acts {
            if let Act::Edit(paths) = act {
                paths.sort_by_key(|path| !named.contains(path));
            }
        }
        acts.dedup();
        Some(Self(acts)).filter(|it| it.0.len() <= MAX_ACTS && it.motif().is_worth_a_skill())
    }

    /// The kinds of its steps.
    pub fn motif(&self) -> Motif {
        Motif(self.0.iter().map(Act::kind).collect())
    }

    /// The steps that it shares with enough of these earlier routines.
    pub fn pattern(&self, earlier: &[Self]) -> Option<Pattern> {
        let (mut motif, mut members) = (self.motif(), vec![self]);
        let whole = motif.clone();
        // The most alike come first, so that an episode which left a step out costs the skill none.
        let mut earlier = Vec::from_iter(earlier.iter().rev());
        earlier.sort_by_cached_key(|it| std::cmp::Reverse(whole.shared(&it.motif()).0.len()));
        for other in earlier {
            let theirs = other.motif();
            let shared = motif.shared(&theirs);
            let is_welcome = members.len() < EPISODES_NEEDED || shared == motif;
            if is_welcome && shared.stands_for(&whole) && shared.stands_for(&theirs) {
                motif = shared;
                members.push(other);
            }
        }
        let instance = |routine: &&Self| {
            let mut acts = routine.0.iter();
            let next = |kind: &Kind| {
                acts.find(|act| act.kind().meet(kind).as_ref() == Some(kind)).cloned()
            };
            Vec::from_iter(motif.0.iter().filter_map(next))
        };
        let instances = Vec::from_iter(members.iter().map(instance));
        (instances.len() >= EPISODES_NEEDED).then_some(Pattern { motif, instances })
    }
}

impl Motif {
    /// Whether the two are one workflow, give or take a step.
    pub fn resembles(&self, other: &Self) -> bool {
        let shared = self.shared(other);
        shared.stands_for(self) && shared.stands_for(other)
    }

    fn stands_for(&self, whole: &Self) -> bool {
        self.0.len() * 10 >= whole.0.len() * 7 && self.is_worth_a_skill()
    }

    /// Every agent edits and then runs the tests unprompted.
    fn is_worth_a_skill(&self) -> bool {
        let (mut runs, mut extensions) = (BTreeSet::new(), BTreeSet::new());
        for kind in &self.0 {
            match kind {
                Kind::Edit(own) => extensions.extend(own),
                Kind::Run(name) => _ = runs.insert(name),
            }
        }
        let is_particular =
            |name: &&String| !Command { name: name.to_string(), arguments: Vec::new() }.is_test();
        (self.0.len() >= 2 && runs.iter().any(is_particular))
            || (!runs.is_empty() && runs.len() + extensions.len() >= 3)
    }

    /// The longest common subsequence.
    fn shared(&self, other: &Self) -> Self {
        let (a, b) = (&self.0, &other.0);
        let mut longest = vec![vec![0; b.len() + 1]; a.len() + 1];
        for i in (0..a.len()).rev() {
            for j in (0..b.len()).rev() {
                longest[i][j] = match a[i].meet(&b[j]).is_some() {
                    true => longest[i + 1][j + 1] + 1,
                    false => longest[i + 1][j].max(longest[i][j + 1]),
                };
            }
        }
        let (mut i, mut j, mut shared) = (0, 0, Vec::new());
        while i < a.len() && j < b.len() {
            if let Some(kind) = a[i].meet(&b[j]) {
                shared.push(kind);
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
        let runs = self
            .motif
            .0
            .iter()
            .filter_map(|kind| if let Kind::Run(name) = kind { Some(name) } else { None });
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
    /// parameter, and the same values in two places are the same parameter. `manual` is what the
    /// project says of its own commands, where a word that traces do not keep may be found.
    pub fn words(&self, manual: &str) -> (String, String) {
        let (mut parameters, mut body) = (Parameters::default(), String::from("## Steps\n\n"));
        for at in 0..self.motif.0.len() {
            let (mut edits, mut runs) = (Vec::new(), Vec::new());
            for acts in &self.instances {
                match &acts[at] {
                    Act::Edit(paths) => edits.push(&paths[..]),
                    Act::Run(command) => runs.push(command),
                }
            }
            let step = if runs.is_empty() {
                parameters.edit(&edits)
            } else {
                parameters.run(&runs, manual)
            };
            _ = writeln!(body, "{}. {step}.", at + 1);
        }
        _ = writeln!(body, "{}. Run `forge verify`.", self.motif.0.len() + 1);
        body.extend((!parameters.0.is_empty()).then_some("\n## Parameters\n\n"));
        for (values, number) in parameters.0.iter().zip(1..) {
            _ = match values.iter().find(|value| command::unkept(value).is_none()) {
                Some(example) => writeln!(body, "- `<P{number}>`: such as `{example}`"),
                None => writeln!(body, "- `<P{number}>`: a value that traces do not keep"),
            };
        }
        _ = writeln!(
            body,
            "\nThese steps were taken in {} pieces of work that ended in passing checks.",
            self.episodes()
        );
        let kinds = self.motif.0.iter().flat_map(|kind| match kind {
            Kind::Edit(extensions) if extensions.is_empty() => vec!["change a file".into()],
            Kind::Edit(extensions) => {
                extensions.iter().map(|it| format!("change a {it} file")).collect()
            }
            Kind::Run(name) => vec![format!("run {name}")],
        });
        let mut kinds = Vec::from_iter(kinds);
        kinds.dedup();
        kinds.truncate(6);
        (format!("Use for work that follows this routine: {}.", kinds.join(", ")), body)
    }
}

/// What varies in a pattern, each with its value in every episode.
#[derive(Default)]
struct Parameters<'a>(Vec<Vec<&'a str>>);

impl<'a> Parameters<'a> {
    fn name(&mut self, values: Vec<&'a str>) -> String {
        let is_comparable = values.iter().all(|value| command::unkept(value) != Some(false));
        let known = self.0.iter().position(|other| is_comparable && *other == values);
        let number = known.unwrap_or(self.0.len()) + 1;
        self.0.extend(known.is_none().then_some(values));
        format!("<P{number}>")
    }

    /// The files that every episode changed, and a parameter if each changed another too.
    fn edit(&mut self, edits: &[&'a [String]]) -> String {
        let is_constant = |path: &&String| edits.iter().all(|paths| paths.contains(path));
        let mut names = Vec::from_iter(edits[0].iter().filter(is_constant).cloned());
        let own = edits
            .iter()
            .map(|paths| paths.iter().find(|path| !is_constant(path)).map(String::as_str));
        names.extend(Option::from_iter(own).map(|values| self.name(values)));
        format!("Change `{}`", names.join("`, `"))
    }

    fn run(&mut self, runs: &[&'a Command], manual: &str) -> String {
        let mut words = vec![runs[0].name.clone()];
        for place in 0..runs.iter().map(|it| it.arguments.len()).min().unwrap_or(0) {
            let mut values = Vec::from_iter(runs.iter().map(|it| it.arguments[place].as_str()));
            let mut option = values[0].split_inclusive('=').next().unwrap_or_default();
            if option.ends_with('=') && values.iter().all(|value| value.starts_with(option)) {
                values.iter_mut().for_each(|value| *value = &value[option.len()..]);
            } else {
                option = "";
            }
            let constant =
                Some(values[0]).filter(|first| values.iter().all(|value| value == first));
            let word = constant.and_then(|value| match command::unkept(value) {
                None => Some(value),
                Some(_) => documented(manual, &runs[0].name, place, option)
                    .find(|it| command::mark(it) == value),
            });
            words.push(option.to_owned() + &word.map_or_else(|| self.name(values), str::to_owned));
        }
        format!("Run `{}`", words.join(" "))
    }
}

/// The words that a manual has at some place after a command's name, less an option before them.
fn documented<'a>(
    manual: &'a str,
    name: &'a str,
    place: usize,
    option: &'a str,
) -> impl Iterator<Item = &'a str> {
    let uses = manual.split(name).skip(1).filter_map(|rest| rest.lines().next()?.strip_prefix(' '));
    uses.filter_map(move |rest| {
        let word = rest.split(['`', '"', '\'']).next()?.split_whitespace().nth(place)?;
        word.strip_prefix(option).filter(|word| command::is_name(word))
    })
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
        let (description, body) = pattern.words("");
        insta::assert_snapshot!(format!("{}\n{description}\n{body}", pattern.name()), @"
        protoc-test-routine
        Use for work that follows this routine: change a proto file, run protoc, change a go file, run go test.
        ## Steps

        1. Change `<P1>`.
        2. Run `protoc <P1> --lang go`.
        3. Change `api.go`.
        4. Run `go test`.
        5. Run `forge verify`.

        ## Parameters

        - `<P1>`: such as `c.proto`

        These steps were taken in 3 pieces of work that ended in passing checks.
        ");
    }

    fn steps(scripts: &[&str], manual: &str) -> String {
        let body = mine(scripts).unwrap().words(manual).1;
        let lines = body.lines().filter_map(|line| line.split_once(". ")).map(|(_, step)| step);
        Vec::from_iter(lines).join(" ").replace(" Run `forge verify`.", "")
    }

    #[test]
    fn a_constant_word_stays_if_it_is_known_to_be_no_secret() {
        let script =
            "a.py, alembic upgrade head, make seed widgets --as=swordfish, pytest --token main";
        assert_eq!(
            steps(&[script; 3], "Run `make seed gadgets` or `make seed widgets --as=you`."),
            "Change `a.py`. Run `alembic upgrade head`. Run `make seed widgets --as=<P1>`. Run `pytest --token <P2>`."
        );
        assert!(steps(&[script; 3], "").contains("`make seed <P1> --as=<P2>`"));
    }

    #[test]
    fn an_edit_is_a_step_whatever_its_files() {
        let rest = "make gen, make lint, pytest";
        let scripts = ["all.md, a.py", "b.sql, all.md", "all.md, c.py, d.py, e.ts"]
            .map(|it| format!("{it}, {rest}"));
        let [a, b, c] = scripts.each_ref().map(String::as_str);
        let expected = "Change `all.md`, `<P1>`. Run `make gen`. Run `make lint`. Run `pytest`.";
        assert_eq!(steps(&[a, b, c], ""), expected);
        assert_eq!(steps(&[a, b, rest, c], ""), expected);
    }

    #[test]
    fn editing_and_testing_is_no_skill() {
        assert!(mine(&["a.rs, b.rs, cargo test"; 5]).is_none());
    }
}
