//! Finds tests in any other language by the markers that its common frameworks use.

use super::code::{Code, Tokens};
use super::language::Language;
use super::lexer::Kind;
use super::outline::{Item, Outline, title};
use super::{Marker, Naming};

pub(super) fn find(outline: &mut Outline) {
    let code = outline.code;
    let mut at = 0;
    while at < code.all().end {
        if !code.starts_line(at) && code.sign(at.wrapping_sub(1)) != b'{' {
            at += 1;
            continue;
        }
        let (mut item, is_marked) = attributes(code, at);
        let head = item.attributes_end;
        let words = || {
            code.top_level(head..usize::MAX).take_while(|&it| {
                it == head || !code.starts_line(it) || code.kind(it) == Kind::Open
            })
        };
        at = head.max(at + 1);
        if let Some(name) =
            words().take(8).find(|&it| is_group_keyword(code.before(it, 1)) && it > head)
        {
            if complete(code, &mut item, name).is_some() {
                outline.group(item);
            }
        } else if let Some(name) =
            words().take(16).find_map(|it| test_name(code, head, it, is_marked))
        {
            if complete(code, &mut item, name).is_none() {
                continue;
            }
            at = at.max(item.tokens.end);
            // GoogleTest's `TEST(Suite, Name)`.
            if code.before(name, 1) == "," {
                let (name, body) = (Some(code.before(name, 2).to_owned()), item.body.clone());
                outline.group(Item { name, tokens: head + 1..at, body, ..Item::default() });
            }
            if matches!(code.text(head), "xit" | "xspecify")
                || code.text(name).starts_with("DISABLED_")
            {
                item.marker = Some(Marker::Skip);
            }
            outline.test(item);
        }
    }
}

/// Reads `@Name(…)`, `[Name(…)]` and `#[Name]`, and says whether one of them marks a test.
fn attributes(code: &Code, start: usize) -> (Item, bool) {
    let mut item = Item { tokens: start..start, attributes_end: start, ..Item::default() };
    let comments = code.comments_before(start).iter();
    let mut is_test =
        comments.flat_map(|it| code.source[it.clone()].split_whitespace()).any(|it| it == "@test");
    loop {
        let at = item.attributes_end;
        let end = match (code.language, code.sign(at)) {
            (Language::Scripted, b'@') if code.text(at + 1) == "tag" => code.statement_end(at + 1),
            (Language::Braced, b'@') => code.chain_end(at + 2),
            (Language::Braced, b'[') => code.after(at),
            (Language::Braced, b'#') if code.sign(at + 1) == b'[' => code.after(at + 1),
            _ => return (item, is_test),
        };
        for word in at..end {
            match code.text(word) {
                "Test" | "Fact" | "Theory" | "TestCase" | "TestCaseSource" | "TestMethod"
                | "DataTestMethod" | "ParameterizedTest" | "RepeatedTest" => is_test = true,
                "Disabled" | "Ignore" | "Skip" | "skip" | "disabled" => {
                    item.marker = Some(Marker::Skip)
                }
                "DisplayName" if code.is_string(word + 2) => {
                    item.naming = Naming::Displayed(title(code, word + 2..word + 3).0);
                }
                _ => {}
            }
        }
        item.attributes_end = end;
    }
}

fn is_group_keyword(word: &str) -> bool {
    matches!(word, "class" | "struct" | "contract" | "defmodule" | "describe" | "context" | "group")
}

/// The position of the test's name, if the word `at` of the line that starts at `head` shows one.
fn test_name(code: &Code, head: usize, at: usize, is_marked: bool) -> Option<usize> {
    let text = code.text(at);
    let is_called = code.sign(at + 1) == b'(';
    let argument = at + 1 + usize::from(is_called);
    let leads = at == head || at == head + 1 && code.sign(head) == b'@';
    match text {
        _ if is_marked => (is_called && code.kind(at) != Kind::Mark).then_some(at),
        "it" | "xit" | "specify" | "xspecify" | "scenario" | "test" | "testWidgets"
        | "TEST_CASE" | "SCENARIO" => (leads && code.is_string(argument)).then_some(argument),
        "TEST" | "TEST_F" | "TEST_P" | "TYPED_TEST" | "BOOST_AUTO_TEST_CASE"
            if leads && is_called =>
        {
            Some(code.link(at + 1) - 1)
        }
        _ => {
            let is_declared = matches!(code.before(at, 1), "def" | "func" | "function" | "void")
                || leads
                    && code.language == Language::Scripted
                    && code.reads(at + 1, &["(", ")", "{"]);
            (is_declared && text.starts_with("test")).then_some(at)
        }
    }
}

/// Fills in the name and the body of an item, if it has a body.
fn complete(code: &Code, item: &mut Item, name: usize) -> Option<()> {
    let name = name + usize::from(code.sign(name) == b'(');
    let mut end = name + 1;
    while matches!(code.text(end), "." | "::") {
        end += 2;
    }
    item.name_tokens = name..end;
    item.name = Some(match code.kind(name) {
        Kind::Text => title(code, name..name + 1).0,
        Kind::Word => (name..end).map(|at| code.text(at)).collect(),
        _ => return None,
    });
    let head = item.attributes_end;
    let is_brace = |at: &usize| code.sign(*at) == b'{';
    let rest_of_line =
        |from| code.top_level(from..usize::MAX).take_while(|&at| !code.starts_line(at));
    let braces = match code.language {
        Language::Scripted => rest_of_line(head + 1).last().filter(is_brace),
        // The block may be an argument, as in `test("name", () { … })`.
        _ if code.link(name) == head + 1 => {
            rest_of_line(end).find(is_brace).or_else(|| code.block(head))
        }
        _ if rest_of_line(end).any(|at| code.sign(at) == b'=') => rest_of_line(end).find(is_brace),
        _ => code.block(head),
    };
    (item.body, item.tokens.end) = match (braces, code.language) {
        (Some(open), _) => (code.inside(open), code.after(open)),
        (None, Language::Scripted) => indented_block(code, head),
        // An expression body, as in `void Adds() => Assert.Equal(…);`.
        (None, _) => {
            let end = code.statement_end(head);
            (
                code.top_level(head..end).find(|&at| matches!(code.text(at), "=>" | "="))? + 1..end,
                end,
            )
        }
    };
    Some(())
}

/// The lines that are indented under a header, and the position after their `end`.
fn indented_block(code: &Code, head: usize) -> (Tokens, usize) {
    let column = code.column(code.start(head));
    let mut lines = (head + 1..=code.all().end).filter(|&at| code.starts_line(at)).peekable();
    let start = lines.peek().copied().unwrap_or(head + 1);
    let end = lines.find(|&at| {
        code.column(code.start(at)) <= column && !matches!(code.text(at), "rescue" | "ensure")
    });
    let end = end.unwrap_or(code.all().end.max(start));
    // A test on one line has its body between the opening word and `end`.
    let opening = (head..start).find(|&at| matches!(code.text(at), "do" | ";"));
    match opening {
        Some(opening) if start == end && code.text(end) != "end" => {
            (opening + 1..end - usize::from(code.before(end, 1) == "end"), end)
        }
        _ => (start..end, end + usize::from(code.text(end) == "end")),
    }
}
