//! Reads Go: test functions, their subtests and tables, examples, and the calls that fail them.

use super::assertions::Site;
use super::code::{Code, Tokens};
use super::lexer::Kind;
use super::outline::{Item, Oracle, Outline, title};
use super::sight::{Relation, Sight};
use super::truth::Body;
use super::{Marker, Naming};

pub(super) fn find(outline: &mut Outline) {
    let code = outline.code;
    outline.helpers.handles.push("t");
    for keyword in
        code.top_level(code.all()).filter(|&at| code.starts_line(at) && code.text(at) == "func")
    {
        let is_method = code.sign(keyword + 1) == b'(';
        let name = if is_method { code.after(keyword + 1) } else { keyword + 1 };
        let Some(block) = code.block(name) else { continue };
        let (text, body) = (code.text(name), code.inside(block));
        outline.helpers.define(name, body.clone());
        for at in (name..block).filter(|&at| code.text(at) == "testing") {
            add_handle(outline, code.before(at, 1 + usize::from(code.before(at, 1) == "*")));
        }
        let is_named = |prefix| {
            text.strip_prefix(prefix).is_some_and(|it| !it.starts_with(char::is_lowercase))
        };
        let oracle = match is_named("Example").then(|| expected_output(code, block)).flatten() {
            Some(oracle) => oracle,
            None if text != "TestMain" && (is_named("Test") || is_named("Fuzz")) => Oracle::Body,
            None => continue,
        };
        let tokens = keyword..code.after(block);
        if is_method {
            // A testify suite's method runs as a subtest of whichever function runs the suite.
            let name = Some(format!("${{{}}}", code.before(name, 2)));
            let (tokens, body) = (keyword + 1..tokens.end, body.clone());
            outline.group(Item { name, tokens, body, naming: Naming::Template, ..Item::default() });
        }
        let name_tokens = name..name + 1;
        let item = Item {
            name: Some(text.to_owned()),
            name_tokens,
            tokens,
            body: body.clone(),
            oracle,
            ..Item::default()
        };
        outline.test(item.clone());
        outline.group(item);
        for at in body.clone().filter(|&at| code.sign(at + 1) == b'(') {
            match code.text(at) {
                "Run" => _ = subtest(outline, at, &body),
                "func" if code.before(at, 1) == ":=" => {
                    let closure = code.block(at).map(|block| code.inside(block));
                    outline.helpers.define(at - 2, closure.unwrap_or_default());
                }
                _ => {}
            }
        }
    }
}

fn add_handle<'a>(outline: &mut Outline<'a>, name: &'a str) {
    const MAX_HANDLES: usize = 16;
    let handles = &mut outline.helpers.handles;
    if handles.len() < MAX_HANDLES
        && name.starts_with(char::is_alphabetic)
        && !handles.contains(&name)
    {
        handles.push(name);
    }
}

/// An example is run only if it ends with the output that it must print.
fn expected_output(code: &Code, block: usize) -> Option<Oracle> {
    let comments = code.comments_before(code.link(block));
    let first = comments.iter().find(|&comment| {
        let text = code.source[comment.clone()].trim_start_matches(['/', '*', ' ']).to_lowercase();
        text.starts_with("output:") || text.starts_with("unordered output:")
    })?;
    let is_empty = code.inside(block).is_empty();
    Some(if is_empty { Oracle::Nothing } else { Oracle::Output(first.start..comments.last()?.end) })
}

fn subtest(outline: &mut Outline, run: usize, function: &Tokens) -> Option<()> {
    let code = outline.code;
    let mut arguments = code.arguments(run + 1);
    let (name_tokens, callback) = (arguments.next()?, arguments.next()?);
    let body = match code.text(callback.start) {
        "func" if code.kind(callback.end - 1) == Kind::Close => {
            add_handle(outline, code.text(callback.start + 2));
            code.inside(code.link(callback.end - 1))
        }
        _ if code.receiver(run).is_some_and(|it| outline.helpers.handles.contains(&it)) => callback,
        _ => return None,
    };
    let (name, naming) = title(code, name_tokens.clone());
    let tokens = code.name_start(run)..code.after(run + 1);
    let item = Item { name: Some(name), name_tokens, tokens, body, naming, ..Item::default() };
    if item.name_tokens.clone().any(|at| code.is_string(at) && code.link(at) == run + 1) {
        outline.test(item.clone());
    } else {
        for (name, tokens) in rows(code, &item.name_tokens, function.start..run) {
            let name_tokens = name..name + 1;
            let (name, naming) = title(code, name_tokens.clone());
            outline.test(Item { name: Some(name), name_tokens, tokens, naming, ..item.clone() });
        }
    }
    outline.group(item);
    Some(())
}

/// The name and the tokens of each row in the table from which a subtest takes its name.
fn rows(code: &Code, name: &Tokens, before: Tokens) -> Vec<(usize, Tokens)> {
    let field = code.text(name.end - 1);
    let table = table(code, before).filter(|_| code.name_start(name.end - 1) == name.start);
    let Some(table) = table else { return Vec::new() };
    let fields = if code.sign(table - 1) == b'}' { code.link(table - 1) } else { table };
    let name_comes_first = code.text(fields + 1) == field;
    let named = code.arguments(table).filter_map(|row| {
        let name = match code.sign(row.start) {
            b'{' if name_comes_first && code.is_string(row.start + 1) => row.start + 1,
            b'{' => {
                code.arguments(row.start)
                    .find(|it| it.len() == 3 && code.text(it.start) == field)?
                    .end
                    - 1
            }
            _ if name.len() == 1 && code.sign(row.start + 1) == b':' => row.start,
            _ => return None,
        };
        code.is_string(name).then_some((name, row))
    });
    named.collect()
}

/// The bracket of the literal over which the last loop in these tokens ranges.
fn table(code: &Code, mut tokens: Tokens) -> Option<usize> {
    let range = tokens.rfind(|&at| code.text(at) == "range")?;
    let end =
        match code.text(range + 1) {
            "[" | "map" => code.block(range)?,
            variable => code.statement_end(tokens.rfind(|&at| {
                code.text(at) == variable && matches!(code.text(at + 1), ":=" | "=")
            })?),
        };
    (code.sign(end - 1) == b'}').then(|| code.link(end - 1))
}

#[inline]
pub(super) fn sight(body: &Body, at: usize, handles: &[&str]) -> Option<Sight> {
    let code = body.code;
    if code.sign(at + 1) != b'(' {
        return None;
    }
    let (text, open, receiver) = (code.text(at), at + 1, code.receiver(at).unwrap_or_default());
    let span = code.name_start(at)..code.after(open);
    let via = if receiver == ")" { code.before(at, 4) } else { receiver };
    let is_handle = via == "T" || handles.contains(&receiver);
    let is_library = matches!(via, "assert" | "require" | "Assert" | "Require");
    match text {
        "Skip" | "Skipf" | "SkipNow" if is_handle => Some(Sight::Skips(Marker::Skip)),
        "Error" | "Errorf" if is_handle && !code.inside(open).is_empty() => {
            Some(Sight::Fails(span))
        }
        "Fatal" | "Fatalf" | "Fail" | "FailNow" => Some(Sight::Fails(span)),
        "panic" => Some(Sight::Throws(span)),
        "New" if is_library => Some(Sight::Idle(span.end)),
        "Log" | "Logf" | "Println" | "Printf" | "Print" => Some(Sight::Idle(open)),
        // The other receivers are the usual names of a suite or of a library's instance.
        _ if is_library
            || matches!(receiver, "s" | "suite" | "is") && code.starts_line(span.start) =>
        {
            let relation = Relation::of(text).or_else(|| Relation::of(text.strip_suffix('f')?));
            let is_handle = |it: &Tokens| {
                it.len() == 1 && handles.contains(&code.text(it.start))
                    || code.before(it.end, 3) == "T"
            };
            match relation {
                Some(relation) => Some(relation.judge(
                    body,
                    span.start,
                    open,
                    code.arguments(open).skip_while(is_handle),
                )),
                None => is_library.then(|| Sight::Checks(Site::whole(span))),
            }
        }
        _ => None,
    }
}
