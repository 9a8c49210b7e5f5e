//! A pattern for commands, which tells running something from mentioning it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::pattern::{self, Pattern};

/// Programs whose arguments are text to print or look for, and never run.
const QUOTING: [&str; 14] = [
    "ag", "awk", "echo", "egrep", "fgrep", "forge", "grep", "jq", "man", "printf", "rg", "sed",
    "type", "which",
];

/// Words that a command must not have, or a regular expression for a run of its whole words.
///
/// Plain words follow one another, with any options between. An option may stand anywhere, and
/// short ones in any cluster: `git push -f` matches `git -C app push origin -uf`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CommandPattern(Pattern);

/// A simple command, less the prose among its arguments.
pub(super) struct Command<'a> {
    words: Vec<&'a str>,
    /// The words in one line, with ASCII in lower case.
    folded: String,
    /// Whether only a match that starts at the program counts.
    is_anchored: bool,
}

impl<'a> Command<'a> {
    /// A command that is run.
    pub fn run(words: &'a [String]) -> Self {
        let word = |at: usize| words.get(at).map_or("", String::as_str);
        let has_messages = matches!(word(0), "git" | "gh");
        let is_prose = |at: usize| {
            let attached = word(at).split_once('=').map(|(option, _)| option);
            let mut options = at.checked_sub(1).map(word).into_iter().chain(attached);
            has_messages && options.any(takes_prose)
        };
        // An argument may itself be a command, as for `ssh` and `psql -c`.
        let kept = (0..words.len()).filter(|&at| !is_prose(at));
        let words: Vec<_> = kept.flat_map(|at| word(at).split_whitespace()).collect();
        let is_anchored = QUOTING.contains(&word(0)) || (word(0), word(1)) == ("git", "grep");
        Self { folded: words.join(" ").to_ascii_lowercase(), words, is_anchored }
    }

    /// A wrapper such as `sudo`. What it wraps is judged apart.
    pub fn wrapper(words: &'a [String]) -> Self {
        Self { is_anchored: true, ..Self::run(words) }
    }
}

impl CommandPattern {
    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub(super) fn matches(&self, command: &Command<'_>) -> bool {
        if self.0.is_plain() {
            return self.matches_words(command);
        }
        self.0.may_match(&command.folded)
            && pattern::compile(&bounded(self.as_str())).is_ok_and(|regex| {
                let found =
                    regex.find(command.words.join(" ").as_bytes()).map(|found| found.start());
                found.is_some_and(|start| start == 0 || !command.is_anchored)
            })
    }

    fn matches_words(&self, command: &Command<'_>) -> bool {
        let (options, names): (Vec<_>, Vec<_>) =
            self.as_str().split_whitespace().partition(|word| is_option(word));
        let words = &command.words[..];
        let starts = if command.is_anchored { usize::from(!names.is_empty()) } else { words.len() };
        let start = (0..starts).find(|&start| {
            let leads = names.first().is_none_or(|name| words.get(start) == Some(name));
            leads && follow(names.get(1..).unwrap_or_default(), &words[start..])
        });
        start.is_some_and(|start| options.iter().all(|option| has_option(&words[start..], option)))
    }
}

impl FromStr for CommandPattern {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        let pattern: Pattern = source.parse()?;
        if source
            .split_whitespace()
            .any(|word| matches!(word, "|" | "||" | "&&" | ";" | ">" | ">>"))
        {
            return Err(format!(
                "`{source}` spans more than one program, and each is judged alone; name one of them"
            ));
        }
        if !pattern.is_plain() && pattern::compile(&bounded(source)).is_err() {
            return Err(format!("`{source}` cannot be matched as whole words; simplify it"));
        }
        Ok(Self(pattern))
    }
}

impl fmt::Display for CommandPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Keeps a match from starting or ending within a word, of which `-` is a part.
fn bounded(source: &str) -> String {
    format!(r"(?-u:^|[^\w-]|\b{{end}})(?:{source})(?-u:$|[^\w-]|\b{{start}})")
}

/// Whether the value of an option of `git` or `gh` is prose. `-m` often ends a cluster.
fn takes_prose(option: &str) -> bool {
    matches!(option, "--message" | "--body" | "--title" | "--notes" | "--grep" | "-S")
        || cluster(option).is_some_and(|letters| letters.ends_with('m'))
}

/// The letters of some short options. Anything longer is more likely one name, as `-delete` is.
fn cluster(word: &str) -> Option<&str> {
    let letters = word.strip_prefix('-')?;
    ((1..=3).contains(&letters.len()) && letters.chars().all(char::is_alphabetic))
        .then_some(letters)
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether `names` come next after the first of `words`, but for options and their values.
fn follow(names: &[&str], words: &[&str]) -> bool {
    let mut names = names.iter().peekable();
    for pair in words.windows(2) {
        let may_be_value = is_option(pair[0]) && !pair[0].contains('=');
        if names.next_if(|name| **name == pair[1]).is_none() && !is_option(pair[1]) && !may_be_value
        {
            break;
        }
    }
    names.peek().is_none()
}

fn has_option(words: &[&str], option: &str) -> bool {
    let is_given =
        |letter| words.iter().filter_map(|word| cluster(word)).any(|given| given.contains(letter));
    words.iter().any(|word| *word == option || word.split('=').next() == Some(option))
        || cluster(option).is_some_and(|letters| letters.chars().all(is_given))
}
