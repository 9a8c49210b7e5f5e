//! A task's size, going by its wording and the files that it names. The real diff may raise it later.

use camino::Utf8PathBuf;
use forge_gates::risk::{Risk, Size};

use crate::config::Ratings;

const SLIGHT: [&str; 12] = [
    "typo",
    "typos",
    "spelling",
    "wording",
    "comment",
    "comments",
    "docstring",
    "readme",
    "changelog",
    "whitespace",
    "bump",
    "copyright",
];
const NEW_WORK: [&str; 12] = [
    "add",
    "implement",
    "build",
    "create",
    "support",
    "feature",
    "refactor",
    "introduce",
    "extract",
    "replace",
    "optimize",
    "optimise",
];
const SWEEPING: [&str; 7] =
    ["rewrite", "redesign", "rearchitect", "architecture", "overhaul", "subsystem", "monolith"];

/// The size, and the reason for it.
pub fn estimate(text: &str, files: &[Utf8PathBuf], ratings: &Ratings) -> (Size, String) {
    let tokens: Vec<_> = text
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .collect();
    let is_named = |file: &&Utf8PathBuf| {
        tokens.iter().any(|token| token.contains(['.', '/']) && file.ends_with(token))
    };
    let named: Vec<_> = files.iter().filter(is_named).collect();
    let prose = tokens
        .iter()
        .filter(|token| !named.iter().any(|file| file.ends_with(token)))
        .copied()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase();
    let has = |words: &[&'static str]| {
        words.iter().copied().find(|word| prose.split(' ').any(|other| other == *word))
    };
    let points = text
        .lines()
        .filter(|line| {
            line.trim_start()
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .starts_with(['-', '*', '.', ')'])
        })
        .count();
    let is_red = |file: &&&Utf8PathBuf| {
        ratings.of(file).map_or_else(|| Risk::red_subject(file).is_some(), |risk| risk == Risk::Red)
    };
    if let Some(file) = named.iter().find(is_red) {
        return (Size::Large, format!("{file} is red-risk"));
    }
    if let Some(word) = has(&SLIGHT).filter(|_| tokens.len() <= 25 && has(&NEW_WORK).is_none()) {
        return (Size::Small, format!("it is about {word}"));
    }
    match (Risk::red_topic(&prose), has(&SWEEPING), has(&NEW_WORK)) {
        (Some(topic), ..) => (Size::Large, format!("it is about {topic}")),
        (_, Some(word), _) => (Size::Large, format!("it says \"{word}\"")),
        _ if points >= 5 || tokens.len() > 150 => (Size::Large, "it asks for many things".into()),
        (.., Some(word)) => (Size::Medium, format!("it says \"{word}\"")),
        _ if tokens.len() > 40 => (Size::Medium, "it takes some explaining".into()),
        _ => (Size::Small, "nothing in its wording is large".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wording_and_files() {
        let files = ["src/auth/token.rs", "docs/login.md", "src/cart.rs"].map(Utf8PathBuf::from);
        let tasks = [
            "Fix the typo on the login page",
            "total() is off by one in `cart.rs`.",
            "Mention retries in docs/login.md",
            "Add a --json flag",
            "Shorten the expiry in token.rs",
            "add HMAC signature validation to webhook handler",
            "Rewrite the scheduler",
            "Do these:\n1. a\n2. b\n3. c\n4. d\n5. e",
        ];
        let line = |task: &str| format!("{:?}\n", estimate(task, &files, &Ratings::default()));
        insta::assert_snapshot!(tasks.map(line).concat(), @r#"
        (Small, "it is about typo")
        (Small, "nothing in its wording is large")
        (Small, "nothing in its wording is large")
        (Medium, "it says \"add\"")
        (Large, "src/auth/token.rs is red-risk")
        (Large, "it is about cryptography")
        (Large, "it says \"rewrite\"")
        (Large, "it asks for many things")
        "#);
    }
}
