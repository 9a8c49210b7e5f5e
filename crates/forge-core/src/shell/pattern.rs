//! Matches globs and expands braces, on text whose special characters are marked.

use super::mark::{ANY, CLASS, CLOSE, COMMA, OPEN, STAR};

/// The most fields that one word's braces give.
const MAX_FIELDS: usize = 256;

/// Whether all of `text` matches `pattern`. A star also matches `/`.
pub fn matches(mut pattern: &str, mut text: &str) -> bool {
    // Only the last star is ever retried, which keeps matching free of exponential cases.
    let mut retry = None;
    loop {
        if let Some(rest) = pattern.strip_prefix(STAR) {
            pattern = rest;
            retry = Some((pattern, text.chars()));
            continue;
        }
        let mut after = text.chars();
        let Some(next) = after.next() else { return pattern.is_empty() };
        if let Some(rest) = step(pattern, next) {
            (pattern, text) = (rest, after.as_str());
        } else if let Some((after_star, start)) = &mut retry {
            start.next();
            (pattern, text) = (after_star, start.as_str());
        } else {
            return false;
        }
    }
}

/// The rest of `pattern`, if its first element matches `c`.
fn step(pattern: &str, c: char) -> Option<&str> {
    let Some(class) = pattern.strip_prefix(CLASS) else { return pattern.strip_prefix([ANY, c]) };
    let Some((set, rest)) = class.split_once(']') else { return (c == '[').then_some(class) };
    let members: Vec<char> = set.trim_start_matches(['!', '^']).chars().collect();
    let in_range = |range: &[char]| range[1] == '-' && (range[0]..=range[2]).contains(&c);
    let is_member = members.contains(&c) || members.windows(3).any(in_range);
    (is_member != set.starts_with(['!', '^'])).then_some(rest)
}

/// Expands the braces in `word` from left to right, until `afford` refuses to pay for more bytes.
pub fn braces(word: String, mut afford: impl FnMut(usize) -> bool) -> Vec<String> {
    let (mut fields, mut pending) = (Vec::new(), vec![word]);
    while let Some(word) = pending.pop() {
        let Some((before, rest)) = word.split_once(OPEN) else {
            fields.push(super::mark::without_braces(&word));
            continue;
        };
        let (choices, after) = choices(rest).unwrap_or_else(|| (vec!["{".to_owned()], rest));
        if fields.len() >= MAX_FIELDS || !afford(word.len() * choices.len()) {
            fields.push(super::mark::unknown());
            break;
        }
        pending.extend(choices.iter().rev().map(|choice| format!("{before}{choice}{after}")));
    }
    fields
}

/// The alternatives of the brace that opens just before `text`, and what follows its end.
fn choices(text: &str) -> Option<(Vec<String>, &str)> {
    let (mut depth, mut found, mut current) = (0, Vec::new(), String::new());
    let mut rest = text.chars();
    loop {
        match rest.next()? {
            COMMA if depth == 0 => found.push(std::mem::take(&mut current)),
            CLOSE if depth == 0 && found.is_empty() => {
                return Some((range(&current)?, rest.as_str()));
            }
            CLOSE if depth == 0 => {
                found.push(current);
                return Some((found, rest.as_str()));
            }
            c => {
                depth += i32::from(c == OPEN) - i32::from(c == CLOSE);
                current.push(c);
            }
        }
    }
}

fn range(text: &str) -> Option<Vec<String>> {
    let (first, last) = text.split_once("..")?;
    if let (Ok(from), Ok(to)) = (first.parse::<u32>(), last.parse::<u32>()) {
        let width = if first.starts_with('0') { first.len().min(10) } else { 0 };
        let numbers = (from.min(to)..=from.max(to)).take(MAX_FIELDS);
        return Some(numbers.map(|number| format!("{number:0width$}")).collect());
    }
    let (from, to) = (first.parse::<char>().ok()?, last.parse::<char>().ok()?);
    Some((from.min(to)..=from.max(to)).take(MAX_FIELDS).map(String::from).collect())
}
