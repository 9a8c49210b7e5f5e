//! Tells the lines that do something from those that only declare or describe.

use std::ops::RangeInclusive;

use camino::Utf8Path;

use super::code::Code;
use super::language::Language;
use super::lexer::Kind;
use crate::location::Lines;

/// The lines that hold code other than imports, parameter lists, comments and text, in order.
/// None if the language is not known.
pub fn working_lines(path: &Utf8Path, text: &str) -> Option<Vec<u32>> {
    const LONGEST_HEADER: usize = 128;
    let code = Code::new(Language::of(path)?, text)?;
    let (mut lines, mut found, mut at) = (Lines::new(text), Vec::new(), 0);
    while at < code.all().end {
        let is_import = matches!(code.text(at), "import" | "from" | "use") && code.starts_line(at);
        let mut header = code.top_level(at..usize::MAX).take(LONGEST_HEADER);
        let is_function = matches!(code.text(at), "def" | "fn" | "function");
        let parameters = is_function.then(|| header.find(|&it| code.sign(it) == b'(')).flatten();
        if code.kind(at) == Kind::Word && !is_import {
            found.push(lines.at(code.start(at)));
        }
        at = if is_import {
            code.statement_end(at)
        } else {
            parameters.map_or(at + 1, |it| code.after(it))
        };
    }
    found.dedup();
    Some(found)
}

/// The lines of each item that Rust builds only for tests.
pub fn test_only_lines(path: &Utf8Path, text: &str) -> Vec<RangeInclusive<u32>> {
    let language = Language::of(path).filter(|it| *it == Language::Rust);
    let Some(code) = language.and_then(|it| Code::new(it, text)) else { return Vec::new() };
    let (mut lines, mut found, mut at) = (Lines::new(text), Vec::new(), 0);
    while at < code.all().end {
        let end = test_item_end(&code, at);
        found.extend(end.map(|end| lines.at(code.start(at))..=lines.at(code.end_before(end))));
        at = end.unwrap_or(at + 1);
    }
    found
}

/// Where an item ends, if `#[test]`, `#[cfg(test)]` or `#[cfg(all(test, …))]` starts it here.
pub(super) fn test_item_end(code: &Code, at: usize) -> Option<usize> {
    let is_for_tests = code.reads(at, &["#", "[", "cfg", "("])
        && (code.reads(at + 4, &["test", ")"]) || code.reads(at + 4, &["all", "(", "test"]));
    let is_test = code.reads(at, &["#", "["]) && code.before(code.after(at + 1), 2) == "test";
    (is_for_tests || is_test).then(|| {
        let last = code.top_level(at..usize::MAX).find(|&it| matches!(code.sign(it), b';' | b'{'));
        code.after(last.unwrap_or(at + 1))
    })
}
