//! Finds the rows of the tables that a test loops over, which no runner reports one by one.

use super::code::{Code, Tokens};
use super::language::Language;
use super::lexer::Kind;

/// How far a table's brackets may be from its name, and its name from its `=`.
const LONGEST_TYPE: usize = 16;

/// The rows of each table that is written in a loop of this body, or under a name that one uses.
pub(super) fn rows(code: &Code, body: Tokens) -> Vec<Tokens> {
    let sources = body.clone().filter_map(|at| match code.text(at) {
        "for" => looped_over(code, at),
        "forEach" | "for_each" if code.receiver(at).is_some() => {
            let last = at.checked_sub(2)?;
            Some(if code.kind(last) == Kind::Close { code.link(last) } else { last }..at - 1)
        }
        _ => None,
    });
    let table = |source: Tokens| {
        literal(code, source.clone()).or_else(|| {
            let name = code.top_level(source).find(|&at| code.kind(at) == Kind::Word)?;
            let is_value = code.sign(name + 1) != b'(';
            literal(code, value(code, name, body.start).filter(|_| is_value)?)
        })
    };
    let mut tables: Vec<_> = sources.filter_map(table).collect();
    tables.sort();
    tables.dedup();
    tables.into_iter().flat_map(|open| code.arguments(open)).collect()
}

fn looped_over(code: &Code, keyword: usize) -> Option<Tokens> {
    let header = match code.language {
        Language::JavaScript => code.inside(keyword + 1),
        Language::Python if !code.starts_line(keyword) => return None,
        _ => keyword..code.block(keyword)?,
    };
    let mut words = code.top_level(header.clone());
    Some(words.find(|&at| matches!(code.text(at), "in" | "of" | "range"))? + 1..header.end)
}

/// The bracket of the list that an expression writes out, as against a call's or an index's.
fn literal(code: &Code, expression: Tokens) -> Option<usize> {
    let is_list = |&at: &usize| {
        let follows_value = at > expression.start && code.kind(at - 1) != Kind::Mark;
        match code.sign(at) {
            b'{' if code.language == Language::Go => code.before(at, 1) != "struct",
            b'[' | b'(' | b'{' => code.language != Language::Go && !follows_value,
            _ => false,
        }
    };
    code.top_level(expression.clone()).take(LONGEST_TYPE).filter(is_list).last()
}

/// What a name was last given: in the body before it, or else outside the bodies.
fn value(code: &Code, name: usize, body: usize) -> Option<Tokens> {
    let assigned = |at: usize| {
        let is_name = code.text(at) == code.text(name) && code.receiver(at).is_none();
        let sign = match code.text(at + 1) {
            "=" | ":=" if is_name => at + 1,
            ":" if is_name => code
                .top_level(at..usize::MAX)
                .take(LONGEST_TYPE)
                .find(|&it| code.text(it) == "=")?,
            _ => return None,
        };
        Some(sign + 1..code.statement_end(at))
    };
    let around = std::iter::successors(Some(code.link(name)), |&open| {
        // A bracket links to its mate, so the one around it is found from the token before.
        let mut before = open.checked_sub(1).filter(|_| open < name)?;
        while code.kind(before) == Kind::Close {
            before = code.link(before).checked_sub(1)?;
        }
        Some(if code.kind(before) == Kind::Open { before } else { code.link(before) })
    });
    let mut scopes = around.map(|open| if open < name { code.inside(open) } else { code.all() });
    (body..name)
        .rev()
        .find_map(assigned)
        .or_else(|| scopes.find_map(|scope| code.top_level(scope).find_map(assigned)))
}
