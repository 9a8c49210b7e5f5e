//! Finds the line that says why a command failed, and knows it when it comes again.

use std::collections::BTreeSet;

use crate::lesson::one_line;
use crate::terms;

/// How much of a command's output is looked at, from each end.
const LINES: usize = 200;
const LINE_CHARS: usize = 200;
/// How many of a failure's terms a line must have to be the same failure.
const SAME: f32 = 0.85;

/// What tools print after any failure.
const SUMMARIES: [&str; 8] = [
    "exit code",
    "could not compile",
    "to rerun pass",
    "aborting due to",
    "make: ***",
    "test result:",
    "a complete log",
    "failed to import test module",
];
/// The stems of words that any failed test may print.
const GENERIC: &str = " assert assertionerror e equal error expect fail failur fals left none receiv right test true ";
const SIGNS: [&str; 8] =
    ["fatal", "panic", "not found", "no such", "cannot", "denied", "refused", "undefined"];

/// The line of an output that tells most of its cause, if any tells enough to be known again.
pub fn telling_line(output: &str) -> Option<String> {
    let lines = lines(output);
    let rank = |at: usize| {
        let line = lines[at].to_lowercase();
        let is_detail = at > 0 && lines[at - 1].contains("panicked at");
        match () {
            () if SUMMARIES.iter().any(|it| line.contains(it)) || line.contains("panicked at") => 0,
            () if is_detail || names_exception(&lines[at]) => 4,
            () if line.contains("error:") || line.starts_with("error") => 3,
            () if SIGNS.iter().any(|sign| line.contains(sign)) => 2,
            () => usize::from(line.contains("error") || line.contains("fail")),
        }
    };
    let telling = (0..lines.len()).filter(|&at| rank(at) > 0 && is_particular(&lines[at]));
    let best = telling.min_by_key(|&at| std::cmp::Reverse(rank(at)))?;
    let line = lines[best].strip_prefix("E ").unwrap_or(&lines[best]);
    Some(line.chars().take(LINE_CHARS).collect())
}

/// Whether a known failure is among the lines of an output.
pub fn recurs(failure: &str, output: &str) -> bool {
    let known = gist(failure);
    !known.is_empty() && lines(output).iter().any(|line| is_within(&known, &gist(line)))
}

/// Whether a line's gist has enough of a failure's to be that failure.
pub(crate) fn is_within(known: &BTreeSet<String>, line: &BTreeSet<String>) -> bool {
    !known.is_empty() && known.intersection(line).count() as f32 >= SAME * known.len() as f32
}

/// Whether it only says that a test's expectation was not met, as every new test does at first.
pub fn is_assertion(failure: &str) -> bool {
    let failure = failure.to_lowercase();
    ["assert", "expect(", "fail:", "not ok"].iter().any(|sign| failure.contains(sign))
}

fn is_particular(line: &str) -> bool {
    gist(line).iter().filter(|term| !terms::is_among(term, GENERIC)).count() >= 2
}

fn names_exception(line: &str) -> bool {
    let head = line.split_once(": ").map_or("", |(head, _)| head);
    head.split(' ')
        .any(|word| word.len() > 5 && word.ends_with("Error") || word.ends_with("Exception"))
}

/// Its terms, less what differs from one time and place to the next: paths and numbers.
pub(crate) fn gist(line: &str) -> BTreeSet<String> {
    let is_place = |word: &&str| word.contains(['/', '\\']) || word.contains("<redacted>");
    let words = Vec::from_iter(line.split(' ').filter(|word| !is_place(word)));
    let mut terms = terms::set(&words.join(" "));
    terms.retain(|term| !term.starts_with(|c: char| c.is_ascii_digit()));
    terms
}

fn lines(output: &str) -> Vec<String> {
    let all = Vec::from_iter(output.lines().filter(|line| !line.trim().is_empty()));
    let tail = all.len().saturating_sub(LINES).max(LINES.min(all.len()));
    let ends = all.iter().take(LINES).chain(&all[tail..]);
    ends.map(|line| one_line(&uncoloured(&line[..line.floor_char_boundary(1000)]))).collect()
}

fn uncoloured(line: &str) -> String {
    let mut pieces = line.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let rest =
        pieces.map(|it| it.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |it| it.1));
    [first].into_iter().chain(rest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_preferred_to_the_summary() {
        let outputs = [
            "Exit code 1\nImportError: Failed to import test module: a\n  import yaml\nModuleNotFoundError: No module named 'yaml'\nFAILED (errors=1)",
            "\x1b[1m\x1b[31merror[E0432]\x1b[0m: unresolved import `rand`\nerror: could not compile `a`",
            "thread 'a' panicked at src/a.rs:3:5:\nattempt to subtract with overflow\nerror: test failed, to rerun pass `--lib`",
            "Exit code 1\nAssertionError: 1 != 2\nFAILED (failures=1)",
        ];
        let lines = outputs.map(|output| telling_line(output).unwrap_or("-".into()));
        insta::assert_snapshot!(lines.join("\n"), @"
        ModuleNotFoundError: No module named 'yaml'
        error[E0432]: unresolved import `rand`
        attempt to subtract with overflow
        -
        ");
    }

    #[test]
    fn a_failure_is_the_same_in_another_place_and_not_with_another_subject() {
        let known = "src/a.py:12: ModuleNotFoundError: No module named 'yaml'";
        assert!(recurs(known, "x\nlib/b.py:7: ModuleNotFoundError: No module named 'yaml'"));
        assert!(!recurs(known, "ModuleNotFoundError: No module named 'requests'"));
        assert!(!recurs("", "anything"));
    }
}
