//! Reads Python: the tests of pytest and unittest, and their assertions.

use std::collections::{HashMap, HashSet};

use super::assertions::Site;
use super::code::{Code, Tokens};
use super::flow::catches_assertions;
use super::lexer::Kind;
use super::outline::{Item, Outline, strongest};
use super::sight::{Relation, Sight};
use super::truth::Body;
use super::{Marker, Naming};

pub(super) fn find(outline: &mut Outline) {
    let code = outline.code;
    let mut subclasses: HashMap<&str, Vec<(&str, usize)>> = HashMap::new();
    // The last test of each name in each block.
    let mut defined: HashMap<(usize, &str), usize> = HashMap::new();
    let (mut decorators, mut function_end) = (None, 0);
    for at in code.all().filter(|&at| code.starts_line(at)) {
        if code.sign(at) == b'@' {
            decorators.get_or_insert(at);
            continue;
        }
        let decorators = decorators.take().unwrap_or(at)..at;
        let name = at + 1 + usize::from(code.text(at) == "async");
        let keyword = code.text(name - 1);
        let is_collected = at >= function_end;
        let block = match keyword {
            "def" | "class" => code.block(name),
            "pytestmark" | "__test__" | "pytest" if is_collected => {
                let is_off = code.reads(at, &["__test__", "=", "False"]).then_some(Marker::Skip);
                let marker = is_off.or(marker(code, at..code.statement_end(at)));
                marker.into_iter().for_each(|marker| outline.mark_around(at, marker));
                None
            }
            _ => None,
        };
        let Some(block) = block else { continue };
        let (text, body) = (code.text(name), code.inside(block));
        let has_docstring =
            code.is_string(body.start) && code.statement_end(body.start) == body.start + 1;
        let item = || Item {
            name: Some(text.to_owned()),
            name_tokens: name..name + 1,
            tokens: decorators.start..code.after(block),
            attributes_end: at,
            docstring: body.start..body.start + usize::from(has_docstring),
            body: body.clone(),
            marker: marker(code, decorators.clone()),
            ..Item::default()
        };
        if keyword == "class" && is_collected {
            for base in
                code.top_level(code.inside(name + 1)).filter(|&it| code.kind(it) == Kind::Word)
            {
                subclasses.entry(code.text(base)).or_default().push((text, block));
            }
            outline.group(item());
        } else if keyword == "def" {
            let is_fixture =
                || code.top_level(decorators.clone()).any(|it| code.text(it) == "fixture");
            if is_collected && text.starts_with("test") && !is_fixture() {
                if let Some(earlier) = defined.insert((code.link(at), text), outline.tests.len()) {
                    let earlier = &mut outline.tests[earlier].item;
                    (earlier.naming, earlier.marker) = (Naming::Shadowed, Some(Marker::Skip));
                }
                outline.test(item());
            }
            function_end = function_end.max(body.end);
            outline.helpers.define(name, body);
        }
    }
    for test in outline.tests.iter_mut().filter(|test| test.item.naming == Naming::Written) {
        if let [.., class, name] = &test.path[..]
            && subclasses.contains_key(class.as_str())
        {
            let overrides = |block| defined.contains_key(&(block, name.as_str()));
            test.item.naming = Naming::Inherited(heirs(class, &subclasses, overrides));
        }
    }
}

fn heirs(
    class: &str,
    subclasses: &HashMap<&str, Vec<(&str, usize)>>,
    overrides: impl Fn(usize) -> bool,
) -> Vec<String> {
    let (mut heirs, mut seen, mut pending) = (Vec::new(), HashSet::from([class]), vec![class]);
    while let Some(base) = pending.pop() {
        for &(heir, block) in subclasses.get(base).into_iter().flatten() {
            if !overrides(block) && seen.insert(heir) {
                heirs.push(heir.to_owned());
                pending.push(heir);
            }
        }
    }
    heirs
}

/// The marker that decorators, or a statement about the whole module or class, put on a test.
fn marker(code: &Code, tokens: Tokens) -> Option<Marker> {
    let words = tokens.filter(|&at| code.kind(at) == Kind::Word);
    let names = words.filter(|&at| {
        matches!(code.receiver(at), Some("mark" | "pytest"))
            || code.before(code.name_start(at), 1) == "@"
    });
    let markers = names.map(|at| match code.text(at) {
        "xfail" | "expectedFailure" => Some(Marker::ExpectedFailure),
        text => (text.starts_with("skip") || text == "importorskip").then_some(Marker::Skip),
    });
    markers.fold(None, strongest)
}

#[inline]
pub(super) fn sight(body: &Body, at: usize) -> Option<Sight> {
    let code = body.code;
    let text = code.text(at);
    match text {
        "assert" => {
            let span = at..code.statement_end(at);
            let claim = code.split(at + 1..span.end, |at| code.sign(at) == b',').next()?;
            let subject = at..claim.end;
            return Some(Sight::claim(body.truth(claim), Site { span, subject }));
        }
        "raise" => {
            let span = at..code.statement_end(at);
            let raised =
                code.top_level(span.clone()).take_while(|&it| code.sign(it) != b'(').last()?;
            return Some(match code.text(raised) {
                "SkipTest" => Sight::Skips(Marker::Skip),
                "AssertionError" | "failureException" => Sight::Fails(span),
                // Passing an error on checks no more than not catching it would.
                "raise" => Sight::Idle(span.end),
                _ => Sight::Throws(span),
            });
        }
        _ => {}
    }
    if code.sign(at + 1) != b'(' {
        // `eq = self.assertEqual`, to be called under its new name.
        let is_alias = code.receiver(at) == Some("self")
            && code.before(at, 3) == "="
            && text.to_lowercase().contains("assert");
        return is_alias.then(|| Sight::Checks(Site::whole(at - 2..at + 1)));
    }
    let (start, open) = (code.name_start(at), at + 1);
    let span = start..code.after(open);
    match (code.receiver(at), text) {
        (_, "skipTest" | "importorskip") | (Some("pytest"), "skip") => {
            Some(Sight::Skips(Marker::Skip))
        }
        (Some("pytest"), "xfail") => Some(Sight::Skips(Marker::ExpectedFailure)),
        (Some("pytest" | "self") | None, "fail") if code.before(at, 1) != "def" => {
            Some(Sight::Fails(span))
        }
        (_, "suppress") if code.inside(open).any(|it| catches_assertions(code.text(it))) => {
            Some(Sight::Idle(code.after(span.end)))
        }
        // Without `with` or a function to call, it checks nothing.
        (_, "raises" | "assertRaises")
            if code.starts_line(start)
                && code.statement_end(start) == span.end
                && code.arguments(open).count() == 1 =>
        {
            Some(Sight::Idle(span.end))
        }
        (_, "raises" | "assertRaises") if is_staged(code, span.end) => {
            Some(Sight::Idle(code.after(span.end)))
        }
        (_, "raises" | "warns" | "deprecated_call" | "raise_for_status" | "fnmatch_lines") => {
            Some(Sight::Checks(Site::whole(span)))
        }
        _ => {
            let name =
                text.strip_prefix("assert").filter(|it| !it.starts_with('_') || *it == "_equal")?;
            Some(Relation::of(name)?.judge(body, start, open, code.arguments(open)))
        }
    }
}

/// Whether the block that should raise an error does nothing but raise one itself.
fn is_staged(code: &Code, block: usize) -> bool {
    code.reads(block, &[":", "raise"])
        && code.statement_end(block + 1) == code.link(block)
        && code.text(block + 2).ends_with("Error")
        && code.inside(block + 3).all(|at| code.kind(at) == Kind::Text)
}
