//! Tells the skips that always apply from those that depend on a system or a setting.

use std::ops::Range;

use super::code::{Code, Tokens};
use super::language::Language;
use super::lexer::Kind;

/// The bytes in which every test is skipped, wherever it is run.
pub(super) fn unconditional(code: &Code) -> Vec<Range<usize>> {
    let reach = |at| match code.language {
        Language::Rust => code.reads(at, &["#", "[", "ignore"]).then(|| at..code.after(at + 1)),
        Language::Python => python(code, at),
        Language::JavaScript => javascript(code, at),
        _ => None,
    };
    code.all().filter_map(reach).map(|tokens| code.bytes(&tokens)).collect()
}

fn python(code: &Code, at: usize) -> Option<Tokens> {
    matches!(code.text(at), "skip" | "skipTest").then_some(())?;
    let start = code.name_start(at);
    if code.before(start, 1) == "@" {
        let mut later = code.top_level(at..usize::MAX);
        let item = later.find(|&it| matches!(code.text(it), "def" | "class"))?;
        return Some(at..code.after(code.block(item)?));
    }
    if code.before(start, 2) == "pytestmark" && code.link(start) >= code.all().end {
        return Some(code.all());
    }
    // A call is unconditional only as the first thing that a function does.
    let block = code.link(start);
    let is_first = start == block + 1 || start == block + 2 && code.is_string(block + 1);
    let header = code.link(block.wrapping_sub(1));
    let is_function = code.before(header, 2) == "def" || code.before(block, 2) == "->";
    (is_first && is_function).then_some(at..at + 1)
}

fn javascript(code: &Code, at: usize) -> Option<Tokens> {
    let call = |name: usize| {
        let open = (name + 1..name + 6).find(|&it| code.sign(it) == b'(')?;
        (code.is_string(open + 1) || code.before(open, 1) == "each")
            .then(|| name..code.chain_end(open))
    };
    match code.text(at) {
        "xit" | "xtest" | "xspecify" | "xdescribe" | "xcontext" => call(at),
        "skip" | "todo" | "fixme" if code.receiver(at).is_some() => call(at).filter(|_| {
            matches!(code.text(code.name_start(at)), "it" | "test" | "describe" | "suite")
                || code.receiver(at) == Some("context") && code.arguments(at + 1).count() > 1
        }),
        "skip" if code.sign(at + 1) == b':' => {
            let is_fixed = code.text(at + 2) == "true" || code.kind(at + 2) == Kind::Text;
            let is_whole = matches!(code.sign(at + 3), b',' | b'}');
            // The options follow the title.
            let open = code.link(code.link(at).wrapping_sub(1));
            (is_fixed && is_whole && code.sign(open) == b'(').then(|| open..code.after(open))
        }
        _ => None,
    }
}
