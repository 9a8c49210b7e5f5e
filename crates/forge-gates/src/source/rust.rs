//! Reads Rust: functions with a test attribute, and the macros and methods that fail them.

use camino::Utf8Path;
use memchr::memmem;

use super::assertions::Site;
use super::code::{Code, Tokens};
use super::lexer::{Kind, is_word_byte};
use super::outline::{Item, Oracle, Outline};
use super::sight::{Relation, Sight, call_bracket, says_it_asserts};
use super::truth::{Body, Truth};
use super::{Marker, Naming, is_test_file};

pub(super) fn may_hold_tests(text: &str) -> bool {
    memmem::find_iter(text.as_bytes(), b"#[").any(|at| {
        let rest = &text[at + 2..];
        let path = &rest[..rest.bytes().take_while(|&b| is_word_byte(b) || b == b':').count()];
        let last = path.rsplit(':').next().unwrap_or_default();
        is_test_attribute(last)
            || last == "cfg_attr"
                && rest.split(['#', '\n']).next().is_some_and(|it| it.contains("test)]"))
    })
}

fn is_test_attribute(name: &str) -> bool {
    matches!(name, "test" | "quickcheck" | "proptest") || name.ends_with("_test") || has_cases(name)
}

fn has_cases(attribute: &str) -> bool {
    matches!(attribute, "rstest" | "test_case" | "test_matrix" | "parameterized" | "apply")
}

/// What the attributes on one item say.
#[derive(Default)]
struct Attributes {
    tokens: Tokens,
    is_test: bool,
    /// It is compiled only for tests.
    is_test_code: bool,
    marker: Option<Marker>,
    naming: Naming,
    should_panic: Option<Tokens>,
    expected_result: Option<Tokens>,
}

impl Attributes {
    fn add(&mut self, code: &Code, open: usize) {
        let path = code
            .inside(open)
            .take_while(|&at| code.kind(at) == Kind::Word || code.text(at) == "::");
        let Some(name) = path.last() else { return };
        let mut arguments = code.inside(name + 1);
        match code.text(name) {
            "cfg" => {
                self.is_test_code |= arguments.any(|at| code.text(at) == "test");
                if !code.reads(name + 2, &["test", ")"]) {
                    self.marker = Some(Marker::Skip);
                }
            }
            "cfg_attr" => {
                for applied in code.arguments(name + 1).skip(1) {
                    let name = code
                        .top_level(applied.clone())
                        .filter(|&at| code.kind(at) == Kind::Word)
                        .last();
                    self.apply(code, name.unwrap_or(applied.start), applied);
                }
            }
            _ => self.apply(code, name, open - 1..code.after(open)),
        }
    }

    fn apply(&mut self, code: &Code, name: usize, whole: Tokens) {
        match code.text(name) {
            "ignore" => self.marker = Some(Marker::Skip),
            "should_panic" => self.should_panic = Some(whole),
            text if has_cases(text) => {
                (self.is_test, self.naming) = (true, Naming::Cases);
                if code.top_level(code.inside(name + 1)).any(|at| code.text(at) == "=>") {
                    self.expected_result = Some(whole);
                }
            }
            text => self.is_test |= is_test_attribute(text),
        }
    }
}

pub(super) fn find(outline: &mut Outline, path: &Utf8Path) {
    let code = outline.code;
    let mut test_code_end = if is_test_file(path) { usize::MAX } else { 0 };
    let mut attributes = Attributes::default();
    let mut at = 0;
    while at < code.all().end {
        if code.sign(at) == b'#' {
            at = read_attribute(outline, at, &mut attributes);
            continue;
        }
        let keyword = code.text(at);
        if matches!(keyword, "pub" | "async" | "unsafe" | "const") {
            if attributes.tokens.is_empty() && code.before(at, 1) != "pub" {
                attributes.tokens = at..at;
            }
            at = if code.sign(at + 1) == b'(' { code.after(at + 1) } else { at + 1 };
            continue;
        }
        let attributes = std::mem::take(&mut attributes);
        let name = at + 1 + usize::from(keyword == "macro_rules");
        let is_item =
            matches!(keyword, "fn" | "mod" | "macro_rules") && code.kind(name) == Kind::Word;
        let Some(block) = is_item.then(|| code.block(name)).flatten() else {
            // A comment on `proptest! { … }` is on the tests in it.
            if code.reads(at, &["proptest", "!", "{"]) {
                let tokens = code.name_start(at)..code.after(at + 2);
                outline.group(Item { tokens, body: code.inside(at + 2), ..Item::default() });
            }
            at += 1;
            continue;
        };
        let (text, body) = (code.text(name), code.inside(block));
        let is_test_code = at < test_code_end || attributes.is_test_code;
        let start = if attributes.tokens.end > 0 { attributes.tokens.start } else { at };
        let item = |oracle| Item {
            name: Some(text.to_owned()),
            name_tokens: name..name + 1,
            tokens: start..code.after(block),
            attributes_end: attributes.tokens.end,
            body: body.clone(),
            marker: attributes.marker,
            naming: attributes.naming.clone(),
            oracle,
            ..Item::default()
        };
        if keyword == "mod" {
            if is_test_code || text.contains("test") {
                test_code_end = test_code_end.max(body.end);
            }
            outline.group(item(Oracle::Body));
            at = body.start;
            continue;
        }
        if attributes.is_test && keyword == "fn" {
            outline.test(item(oracle(code, &attributes, name..block)));
        }
        // The product's own `unwrap`s and `?`s do not make a test of every call to it.
        let is_helper = is_test_code
            || attributes.is_test
            || says_it_asserts(text)
            || keyword != "fn"
            || text.starts_with("test");
        // `fn assert_send<T: Send>() {}` asserts by its bounds, so its name is taken at its word.
        if is_helper && !(body.is_empty() && code.sign(name + 1) == b'<') {
            outline.helpers.define(name, body);
        }
        at = code.after(block);
    }
}

/// Takes in the attribute at a `#`, and gives the position after it.
fn read_attribute(outline: &mut Outline, hash: usize, attributes: &mut Attributes) -> usize {
    let code = outline.code;
    if code.sign(hash + 1) == b'[' {
        attributes.add(code, hash + 1);
        let start = if attributes.tokens.is_empty() { hash } else { attributes.tokens.start };
        attributes.tokens = start..code.after(hash + 1);
        return attributes.tokens.end;
    }
    if code.reads(hash + 1, &["!", "["]) {
        let mut inner = Attributes::default();
        inner.add(code, hash + 2);
        inner.marker.into_iter().for_each(|marker| outline.mark_around(hash, marker));
    }
    hash + 1
}

fn oracle(code: &Code, attributes: &Attributes, signature: Tokens) -> Oracle {
    let body = Body { code, tokens: code.inside(signature.end) };
    if let Some(attribute) = &attributes.should_panic {
        let panics_by_itself = code.top_level(body.tokens.clone()).any(|at| {
            matches!(code.text(at), "todo" | "unimplemented")
                || code.sign(at + 1) == b'!'
                    && matches!(sight(&body, at), Some(Sight::Fails(_) | Sight::Idle(_)))
        });
        let calls_product = code.top_level(body.tokens.clone()).any(|at| {
            code.kind(at) == Kind::Word
                && code.sign(at + 1) != b'!'
                && call_bracket(code, at).is_some()
        });
        let is_staged = body.tokens.is_empty() || panics_by_itself && !calls_product;
        return if is_staged { Oracle::Nothing } else { Oracle::Also(attribute.clone()) };
    }
    let last_end = code.top_level(body.tokens.clone()).filter(|&at| code.sign(at) == b';').last();
    let tail = last_end.map_or(body.tokens.start, |at| at + 1)..body.tokens.end;
    let returns = code.top_level(signature).any(|at| code.text(at) == "->");
    let is_plain_ok = tail.clone().any(|at| code.reads(at, &["Ok", "(", "(", ")"]));
    match &attributes.expected_result {
        Some(attribute) if !body.is_constant(body.tokens.clone()) => {
            Oracle::Also(attribute.clone())
        }
        _ if returns
            && !tail.is_empty()
            && !is_plain_ok
            && body.truth(tail.clone()) == Truth::Open =>
        {
            Oracle::Also(tail)
        }
        _ => Oracle::Body,
    }
}

#[inline]
pub(super) fn sight(body: &Body, at: usize) -> Option<Sight> {
    let code = body.code;
    if code.sign(at) == b'?' {
        return unwrapped(body, at.checked_sub(1)?, at + 1);
    }
    let (text, open) = (code.text(at), call_bracket(code, at)?);
    let span = at..code.after(open);
    if code.sign(at + 1) != b'!' {
        return match text {
            "unwrap" | "expect" | "unwrap_err" | "expect_err" if code.receiver(at).is_some() => {
                unwrapped(body, at.checked_sub(2)?, span.end).or(Some(Sight::Idle(span.end)))
            }
            "catch_unwind" if is_discarded(code, code.name_start(at)..span.end) => {
                Some(Sight::Idle(span.end))
            }
            "Err" if code.before(at, 1) == "return" => Some(Sight::Throws(span)),
            _ => None,
        };
    }
    match text {
        "panic" | "unreachable" | "bail" => Some(Sight::Fails(span)),
        "ensure" => Some(Relation::True.judge(body, at, open, code.arguments(open))),
        // Only data for `assert_eq`, which follows it.
        "expect" | "expect_file" => Some(Sight::Idle(span.end)),
        _ if text.ends_with("snapshot") => {
            let truth =
                if body.is_constant(code.inside(open)) { Truth::Settled } else { Truth::Open };
            Some(Sight::claim(truth, Site::whole(span)))
        }
        _ => {
            let name = text
                .trim_start_matches("debug_")
                .trim_start_matches("prop_")
                .strip_prefix("assert")?;
            let relation = Relation::of(name).filter(|_| matches!(name, "" | "_eq" | "_ne"))?;
            Some(relation.judge(body, at, open, operands(code, open)))
        }
    }
}

/// Whether nothing is done with the value of a call.
fn is_discarded(code: &Code, call: Tokens) -> bool {
    let is_statement = matches!(code.before(call.start, 1), "{" | ";" | "}");
    code.before(call.start, 2) == "_"
        || is_statement
            && (code.sign(call.end) == b';' || code.reads(call.end, &[".", "ok", "(", ")", ";"]))
}

/// A macro's arguments, with the commas in `::<A, B>` left alone.
fn operands(code: &Code, open: usize) -> impl Iterator<Item = Tokens> {
    let depth = std::cell::Cell::new(0);
    code.split(code.inside(open), move |at| {
        match code.sign(at) {
            b'<' if depth.get() > 0 || code.before(at, 1) == "::" => depth.set(depth.get() + 1),
            b'>' if depth.get() > 0 => depth.set(depth.get() - 1),
            _ => {}
        }
        code.sign(at) == b',' && depth.get() == 0
    })
}

/// The claim that the value whose last token is `last` is no error, unless it is written so.
fn unwrapped(body: &Body, last: usize, end: usize) -> Option<Sight> {
    let code = body.code;
    let last = if code.text(last) == "await" { last.checked_sub(2)? } else { last };
    let head = match code.kind(last) {
        Kind::Close => code.link(last).checked_sub(1)?,
        Kind::Word | Kind::Number | Kind::Mark if !b":+<".contains(&code.sign(last)) => last,
        _ => return None,
    };
    let value = match code.kind(last) {
        Kind::Word => body
            .binding(last, &(last..end))
            .filter(|it| code.after(it.start + 1) == it.end)
            .map_or(head, |it| it.start),
        // The name before `::<…>`.
        _ if code.sign(head) == b'>' => {
            (0..head).rev().take(32).find(|&at| code.reads(at + 1, &["::", "<"])).unwrap_or(head)
        }
        _ => head,
    };
    let start = code.name_start(if head == last { head } else { value });
    let site = Site { span: start..end, subject: start..last + 1 };
    (!matches!(code.text(value), "Some" | "Ok" | "Err")).then_some(Sight::Checks(site))
}
