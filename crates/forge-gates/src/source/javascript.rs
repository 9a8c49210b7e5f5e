//! Reads JavaScript and TypeScript: the tests of Jest, Vitest, Mocha and `node:test`, and their
//! assertions.

use memchr::memmem;

use super::assertions::Site;
use super::code::{Code, Tokens};
use super::lexer::{Kind, is_word_byte};
use super::outline::{Item, Oracle, Outline, strongest, title};
use super::sight::{Relation, Sight, after_generics, call_bracket, generics_end, says_it_asserts};
use super::truth::{Body, Truth};
use super::{Marker, Naming};

pub(super) fn may_hold_tests(text: &str) -> bool {
    let bytes = text.as_bytes();
    ["it(", "test(", "it.", "test.", "specify("].iter().any(|call| {
        memmem::find_iter(bytes, call).any(|at| {
            let before = &bytes[..at];
            let before = before.strip_suffix(b"x").or(before.strip_suffix(b"f")).unwrap_or(before);
            !before.last().copied().is_some_and(is_word_byte)
        })
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Group,
    Test,
}

pub(super) fn find(outline: &mut Outline) {
    let code = outline.code;
    let mut test_end = 0;
    for at in code.all().filter(|&at| code.kind(at) == Kind::Word) {
        if let Some(body) = definition(code, at) {
            outline.helpers.define(at, body.clone());
            if at >= test_end {
                let tokens = line_start(code, at)..body.end;
                outline.group(Item { tokens, body, naming: Naming::Shared, ..Item::default() });
            }
        } else if let Some((role, item)) = declaration(code, at, at < test_end) {
            let handle = (item.name_tokens.end..item.body.start)
                .rfind(|&it| matches!(code.text(it), "t" | "ctx" | "context"));
            let handle =
                handle.map(|it| code.text(it)).filter(|it| !outline.helpers.handles.contains(it));
            outline.helpers.handles.extend(handle);
            if role == Role::Test {
                test_end = test_end.max(item.tokens.end);
                outline.test(item.clone());
            }
            // Only a test that takes a handle can have subtests.
            if role == Role::Group || code.sign(item.body.start.saturating_sub(4)) != b'(' {
                outline.group(item);
            }
        } else if at >= test_end
            && matches!(code.text(at), "for" | "forEach")
            && code.sign(at + 1) == b'('
        {
            let body =
                code.inside(if code.text(at) == "for" { code.after(at + 1) } else { at + 1 });
            outline.group(Item { tokens: line_start(code, at)..body.end, body, ..Item::default() });
        }
    }
}

/// The first token on the line where the expression around a position starts.
fn line_start(code: &Code, mut at: usize) -> usize {
    while at > 0
        && code.kind(at - 1) != Kind::Open
        && (!code.starts_line(at) || code.sign(at) == b'.')
    {
        at = if code.kind(at - 1) == Kind::Close { code.link(at - 1) } else { at - 1 };
    }
    at
}

/// The body of the function that is defined under this name.
#[inline]
pub(super) fn definition(code: &Code, name: usize) -> Option<Tokens> {
    match code.sign(name + 1) {
        b'=' => function_body(code, name + 2..usize::MAX),
        b'(' | b'<' if code.before(name, 1) == "function" => {
            function_body(code, name - 1..usize::MAX)
        }
        b'(' if code.sign(code.after(name + 1)) == b'{' => {
            let is_keyword = matches!(
                code.text(name),
                "if" | "for" | "while" | "switch" | "catch" | "function" | "await"
            );
            (!is_keyword).then(|| code.inside(code.after(name + 1)))
        }
        _ => None,
    }
}

/// The body of the function expression with which these tokens start.
pub(super) fn function_body(code: &Code, tokens: Tokens) -> Option<Tokens> {
    const LONGEST_TYPE: usize = 24;
    let start = tokens.start + usize::from(code.text(tokens.start) == "async");
    if code.text(start) == "function" {
        return code.block(start).map(|block| code.inside(block));
    }
    let parameters = if code.sign(start) == b'<' { after_generics(code, start)? } else { start };
    let mut arrow = code.after(parameters);
    if code.sign(parameters) == b'(' && code.sign(arrow) == b':' {
        arrow = code
            .top_level(arrow..tokens.end)
            .take(LONGEST_TYPE)
            .find(|&at| code.text(at) == "=>")?;
    }
    (code.text(arrow) == "=>").then(|| match code.sign(arrow + 1) {
        b'{' => code.inside(arrow + 1),
        _ => arrow + 1..code.statement_end(arrow).min(tokens.end),
    })
}

/// The test or group that the call at this word declares.
#[inline]
fn declaration(code: &Code, callee: usize, in_test: bool) -> Option<(Role, Item)> {
    let (mut role, mut marker) = match code.text(callee) {
        "it" | "test" | "specify" => (Role::Test, None),
        "describe" | "suite" | "context" => (Role::Group, None),
        "xit" | "xtest" | "xspecify" => (Role::Test, Some(Marker::Skip)),
        "xdescribe" | "xcontext" => (Role::Group, Some(Marker::Skip)),
        "fit" => (Role::Test, Some(Marker::Only)),
        "fdescribe" => (Role::Group, Some(Marker::Only)),
        _ => return None,
    };
    if code.receiver(callee) == Some("test") {
        return None;
    }
    let (mut open, mut is_each) = (callee + 1, false);
    while code.sign(open) == b'.' {
        let modifier = code.text(open + 1);
        marker = strongest(marker, marker_named(modifier));
        open = match modifier {
            "each" | "for" | "skipIf" | "runIf" | "if" => {
                is_each |= matches!(modifier, "each" | "for");
                code.after(call_bracket(code, open + 1).unwrap_or(open + 2))
            }
            "describe" | "suite" => {
                role = Role::Group;
                open + 2
            }
            "concurrent" | "sequential" | "serial" | "parallel" | "shuffle" => open + 2,
            _ => marker_named(modifier).map(|_| open + 2)?,
        };
    }
    let mut start = code.name_start(callee);
    // `(isSupported ? it : it.skip)(…)`.
    if code.before(callee, 1) == ":" && code.reads(open, &[")", "("]) {
        (start, open, marker) = (code.link(open), open + 1, Some(Marker::Skip));
    }
    let open = if code.sign(open) == b'<' { after_generics(code, open)? } else { open };
    let mut arguments = (code.sign(open) == b'(').then(|| code.arguments(open))?;
    let name_tokens = arguments.next().filter(|it| function_body(code, it.clone()).is_none())?;
    let (mut body, mut made) = (None, None);
    for argument in arguments {
        if code.sign(argument.start) == b'{' {
            marker = strongest(marker, option_marker(code, argument.start));
        } else if code.kind(argument.start) == Kind::Text {
            return None;
        } else if code.kind(argument.start) != Kind::Number {
            body = body.or_else(|| function_body(code, argument.clone()));
            made = made.or(Some(argument));
        }
    }
    let mut oracle = Oracle::Body;
    // Without a function written in place, only the look of the call tells it from `regex.test(s)`.
    let body = match (body, made) {
        (Some(body), _) => body,
        _ if in_test || code.receiver(callee).is_some() || !code.is_string(name_tokens.start) => {
            return None;
        }
        (None, Some(made)) => {
            if made.len() == 1 && says_it_asserts(code.text(made.start)) {
                oracle = Oracle::Also(made.clone());
            }
            made
        }
        (None, None) => {
            marker = Some(Marker::Skip);
            code.link(open)..code.link(open)
        }
    };
    let (name, naming) = title(code, name_tokens.clone());
    let start = start - usize::from(matches!(code.before(start, 1), "await" | "return" | "void"));
    let naming = if is_each { Naming::Template } else { naming };
    let tokens = start..code.after(open);
    Some((
        role,
        Item {
            name: Some(name),
            name_tokens,
            tokens,
            body,
            marker,
            naming,
            oracle,
            ..Item::default()
        },
    ))
}

fn marker_named(name: &str) -> Option<Marker> {
    match name {
        "skip" | "todo" | "fixme" | "skipIf" | "runIf" | "if" | "ignore" => Some(Marker::Skip),
        "fails" | "failing" | "fail" | "expectFailure" => Some(Marker::ExpectedFailure),
        "only" => Some(Marker::Only),
        _ => None,
    }
}

fn option_marker(code: &Code, open: usize) -> Option<Marker> {
    let set = code.arguments(open).filter(|it| it.len() != 3 || code.text(it.end - 1) != "false");
    set.map(|option| marker_named(code.text(option.start).trim_matches(['"', '\''])))
        .fold(None, strongest)
}

#[inline]
pub(super) fn sight(body: &Body, at: usize, handles: &[&str]) -> Option<Sight> {
    let code = body.code;
    let (text, receiver) = (code.text(at), code.receiver(at));
    match (receiver, text) {
        (None, "throw") => return Some(Sight::Throws(at..code.statement_end(at))),
        (None | Some("chai"), "expect") => return expectation(body, at),
        // A claim about types, as in `type Check = Expect<Equal<A, B>>`.
        (None, "Expect") => {
            return Some(Sight::Checks(Site::whole(at..generics_end(code, at + 1)?)));
        }
        (Some(_), "should") => {
            return Some(Sight::Checks(Site::whole(code.name_start(at)..code.chain_end(at + 1))));
        }
        _ => {}
    }
    let open = call_bracket(code, at)?;
    let start = code.name_start(at);
    let span = start..code.after(open);
    let is_handle = receiver.is_some_and(|it| handles.contains(&it));
    let is_library = matches!(receiver, Some("assert" | "strict" | "should"));
    let relation = match (receiver, text) {
        (Some("console"), "assert") => return Some(Sight::Idle(span.end)),
        (_, "skip" | "todo") if is_handle || matches!(receiver, None | Some("this" | "test")) => {
            return Some(Sight::Skips(Marker::Skip));
        }
        (_, "fail") if is_library || is_handle || matches!(receiver, None | Some("done")) => {
            return Some(Sight::Fails(span));
        }
        (None, "done") if !code.inside(open).is_empty() => return Some(Sight::Fails(span)),
        // A plan fails unless the callbacks that hold the planned assertions are called.
        (Some(counter), "plan" | "assertions" | "hasAssertions")
            if is_handle || counter == "expect" =>
        {
            let mut later = span.end..body.tokens.end;
            let counts_callback =
                later.any(|it| code.text(it) == counter && code.link(it) != code.link(at));
            return counts_callback.then(|| Sight::Checks(Site::whole(span)));
        }
        (None, "reject") => return Some(Sight::Throws(span)),
        (_, "assert") => Some(Relation::True),
        _ if is_library => Relation::of(text),
        (
            _,
            "throws" | "throwsAsync" | "rejects" | "doesNotThrow" | "doesNotReject" | "snapshot"
            | "like" | "notThrows" | "notThrowsAsync" | "notRegex",
        ) if is_handle || receiver.is_none() => None,
        _ if receiver == Some("t") => Some(Relation::of(text)?),
        (None, "ok" | "equal" | "deepEqual" | "match" | "notEqual")
            if is_imported_assertion(code, text) =>
        {
            Relation::of(text)
        }
        (
            None,
            "strictEqual" | "deepStrictEqual" | "notStrictEqual" | "assertEquals" | "ifError",
        ) => Relation::of(text.trim_start_matches("assert")),
        _ if is_throwing_query(text) => None,
        _ => return None,
    };
    Some(match relation {
        Some(relation) => relation.judge(body, start, open, code.arguments(open)),
        None => Sight::Checks(Site::whole(span)),
    })
}

/// Whether the file's head takes this name from an assertion library, as it may be the product's.
fn is_imported_assertion(code: &Code, name: &str) -> bool {
    const LONGEST_HEAD: usize = 400;
    code.all().take(LONGEST_HEAD).find(|&at| code.text(at) == name).is_some_and(|at| {
        let after = code.after(code.link(at));
        (after..after + 4).any(|at| code.text(at).contains("assert"))
    })
}

/// Testing Library's queries, which throw when they find nothing.
fn is_throwing_query(name: &str) -> bool {
    let rest = name.strip_prefix("get").or_else(|| name.strip_prefix("find"));
    rest.and_then(|rest| rest.trim_start_matches("All").strip_prefix("By")).is_some_and(|by| {
        matches!(by, "Role" | "Text" | "TestId" | "Title" | "DisplayValue")
            || matches!(by, "LabelText" | "PlaceholderText" | "AltText")
    })
}

/// Judges `expect(…)` with the matcher that follows it.
fn expectation(body: &Body, at: usize) -> Option<Sight> {
    let code = body.code;
    let callee = match (code.sign(at + 1), code.text(at + 2)) {
        (b'.', "soft" | "poll" | "element") => at + 2,
        (b'.', "fail" | "unreachable") => return Some(Sight::Fails(at..code.chain_end(at + 1))),
        _ => at,
    };
    let open = call_bracket(code, callee)?;
    let (chain, end) = (code.after(open), code.chain_end(code.after(open)));
    let call = (code.kind(end - 1) == Kind::Close && end > chain).then(|| code.link(end - 1));
    let matcher = code.before(call.unwrap_or(end), 1);
    // Chai's `.to.be.true` asserts without a call. Jest's `.toBeTruthy` does not.
    let is_property = matches!(code.text(chain + 1), "to" | "not" | "is")
        && !matcher.starts_with("to")
        && !matches!(matcher, "not" | "be" | "equal" | "eql");
    if call.is_none() && !is_property && code.sign(end) != b'<' {
        // What it is given may still assert.
        return Some(Sight::Idle(open));
    }
    let expected = call.and_then(|call| code.arguments(call).next());
    let truth = match (code.arguments(open).next(), expected) {
        (None, None) => Truth::Settled,
        (None, Some(_)) => Truth::Open,
        (Some(actual), Some(expected)) => match matcher {
            "toBe" | "toEqual" | "toStrictEqual" | "equal" | "eql" | "eq" => {
                body.equality(actual, expected)
            }
            _ if body.is_constant(actual) && body.is_constant(expected) => Truth::Settled,
            _ => Truth::Open,
        },
        (Some(actual), None) => match matcher {
            "toBeTruthy" | "true" | "ok" => body.truth(actual),
            "toBeFalsy" | "false" => body.truth(actual).negated(),
            _ if body.is_constant(actual) => Truth::Settled,
            _ => Truth::Open,
        },
    };
    let is_negated = code.top_level(chain..end).any(|at| code.text(at) == "not");
    Some(Sight::claim(if is_negated { truth.negated() } else { truth }, Site::whole(at..end)))
}
