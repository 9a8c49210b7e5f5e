//! Finds the tests that set up a mock and reach nothing else.
//!
//! Any name that the test did not bind itself, and that is no part of the language or of a test
//! library, may lead to the product. So a test is accused only if it has no such name.

use super::code::{Code, Tokens};
use super::language::Language;
use super::lexer::Kind;

const PYTHON: &str = "assert with as in is not and or for if else await lambda None True False self \
    len list dict set str int range isinstance pytest unittest mock mocker Mock MagicMock AsyncMock \
    patch call ANY sentinel Exception ValueError";
const JAVASCRIPT: &str = "const let var await async function return new of for if true false null \
    undefined expect assert t jest vi sinon mock Promise Error as any string number";
const RUST: &str = "let mut move true false assert assert_eq assert_ne Ok Err Some None String vec \
    predicate eq u8 u32 u64 i32 i64 usize _";

/// Whether a test's body makes a mock and touches nothing but what it made.
pub(super) fn is_all_mock(code: &Code, body: Tokens) -> bool {
    let words = || body.clone().filter(|&at| code.kind(at) == Kind::Word);
    if !words().any(|at| makes_mock(code, at)) {
        return false;
    }
    let known = match code.language {
        Language::Python => PYTHON,
        Language::JavaScript => JAVASCRIPT,
        _ => RUST,
    };
    let bound: Vec<_> = words().filter(|&at| binds(code, at)).map(|at| code.text(at)).collect();
    let has_code_in_text = body.clone().any(|at| code.kind(at) == Kind::Template);
    !has_code_in_text
        && words().all(|at| {
            let text = code.text(at);
            let is_member = matches!(code.before(at, 1), "." | "::" | "?.");
            let is_key = code.sign(at + 1) == b':' && code.language == Language::JavaScript;
            if is_member && code.before(at, 2) == "self" {
                return text.starts_with("assert");
            }
            is_member
                || is_key
                || bound.contains(&text)
                || known.split(' ').any(|it| it == text)
                || code.language == Language::Rust && text.starts_with("Mock")
                || is_patched(code, &body, at)
        })
}

fn makes_mock(code: &Code, at: usize) -> bool {
    let text = code.text(at);
    code.sign(at + 1) == b'('
        && match code.language {
            Language::Python => matches!(text, "Mock" | "MagicMock" | "AsyncMock" | "patch"),
            Language::JavaScript => matches!(
                (code.receiver(at), text),
                (Some("jest" | "vi" | "mock"), "fn") | (Some("sinon"), "stub" | "spy" | "fake")
            ),
            Language::Rust => text.starts_with("expect_") && text != "expect_err",
            _ => false,
        }
}

fn binds(code: &Code, at: usize) -> bool {
    let is_assigned = code.text(at + 1) == "=" && code.receiver(at).is_none();
    let is_parameter = code.text(at + 1) == "=>"
        || code.text(code.after(code.link(at).min(code.all().end))) == "=>"
        || code.before(at, 1) == "|";
    matches!(code.before(at, 1), "let" | "const" | "var" | "mut" | "as" | "for" | "lambda")
        || is_parameter
        || is_assigned && code.language == Language::Python
}

/// Whether the dotted name that starts here is called, and is the very one that the test patches.
fn is_patched(code: &Code, body: &Tokens, start: usize) -> bool {
    let end = (start + 1..).step_by(2).find(|&at| code.sign(at) != b'.').unwrap_or(start);
    let name = &code.source[code.bytes(&(start..end))];
    code.sign(end) == b'('
        && body.clone().any(|at| {
            code.reads(at, &["patch", "("])
                && code.contents(at + 2) == name
                && !code.inside(at + 1).any(|it| code.text(it) == "wraps")
        })
}
