//! Collects the groups, tests and helpers that a language's reader finds, and turns them into
//! test cases.

use std::ops::Range;

use super::assertions::{Helpers, Reach, Site};
use super::code::{Code, Tokens};
use super::fingerprint::Fingerprinter;
use super::language::Language;
use super::lexer::{Kind, MAX_DEPTH};
use super::{Assertion, Assertions, Marker, Naming, TestCase, conditions, tables};
use crate::digest::Digest;

/// A test, or something that encloses tests, as a reader found it.
#[derive(Clone, Default)]
pub(super) struct Item {
    /// None for what adds nothing to a test's path, such as a loop.
    pub name: Option<String>,
    pub name_tokens: Tokens,
    /// From its first attribute to the end of its body.
    pub tokens: Tokens,
    /// The position after its attributes, if it has any.
    pub attributes_end: usize,
    pub docstring: Tokens,
    pub body: Tokens,
    pub marker: Option<Marker>,
    pub naming: Naming,
    pub oracle: Oracle,
}

/// What decides whether a test passes.
#[derive(Clone, Default)]
pub(super) enum Oracle {
    /// The assertions in its body.
    #[default]
    Body,
    /// Those, and this code that the runner checks, such as a returned value.
    Also(Tokens),
    /// Those, and the output written in these bytes of comment.
    Output(Range<usize>),
    /// Nothing: it passes by construction.
    Nothing,
}

/// An item with what it takes from those that enclose it.
pub(super) struct Placed {
    pub item: Item,
    pub path: Vec<String>,
    notes: Vec<Range<usize>>,
}

pub(super) struct Outline<'a> {
    pub code: &'a Code<'a>,
    pub helpers: Helpers<'a>,
    pub tests: Vec<Placed>,
    groups: Vec<Placed>,
    /// Markers that a statement puts on everything in the block around it.
    blanket_markers: Vec<(Tokens, Marker)>,
}

impl<'a> Outline<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        let (tests, groups, blanket_markers) = Default::default();
        Self { code, helpers: Helpers::new(code), tests, groups, blanket_markers }
    }

    /// Opens a group, which lasts to the end of its body. Items must come in source order.
    pub fn group(&mut self, item: Item) {
        let mut group = self.place(item);
        let (code, body) = (self.code, group.item.body.start);
        let own = code.comments_before(body).iter().filter(|comment| {
            code.documents_module(comment) || code.on_one_line(code.end_before(body)..comment.start)
        });
        group.notes.extend(own.cloned());
        if self.groups.len() < MAX_DEPTH {
            self.groups.push(group);
        }
    }

    pub fn test(&mut self, item: Item) {
        let test = self.place(item);
        self.tests.push(test);
    }

    /// Puts a marker on every test in the innermost group around a position, or else in the file.
    pub fn mark_around(&mut self, at: usize, marker: Marker) {
        let all = self.code.all();
        let tokens = self.enclosing(at).map_or(all, |group| group.item.body.clone());
        self.blanket_markers.push((tokens, marker));
    }

    /// The innermost group around a position, which must not be before any asked about earlier.
    pub fn enclosing(&mut self, at: usize) -> Option<&Placed> {
        while self.groups.pop_if(|group| group.item.body.end <= at).is_some() {}
        self.groups.last()
    }

    fn place(&mut self, mut item: Item) -> Placed {
        let code = self.code;
        let (mut path, mut notes) = (Vec::new(), Vec::new());
        if let Some(outer) = self.enclosing(item.tokens.start) {
            path.reserve(outer.path.len() + 1);
            path.extend_from_slice(&outer.path);
            notes.clone_from(&outer.notes);
            item.marker = strongest(item.marker, outer.item.marker);
            if item.naming == Naming::Written || outer.item.naming == Naming::Shared {
                item.naming = outer.item.naming.clone();
            }
        }
        path.extend(item.name.take());
        let head_end = code.end_before(item.attributes_end).max(code.start(item.tokens.start));
        let own = [code.lead(item.tokens.start)..head_end, code.bytes(&item.docstring)];
        notes.extend(own.into_iter().filter(|note| !note.is_empty()));
        let under_attributes = code.comments_before(item.attributes_end).iter();
        notes.extend(under_attributes.filter(|comment| comment.start >= head_end).cloned());
        Placed { item, path, notes }
    }

    /// Like [`Outline::finish`], for the functions that tests may call.
    pub fn finish_helpers(mut self) -> Vec<TestCase> {
        let code = self.code;
        self.groups.clear();
        for (name, body) in self.helpers.definitions.clone() {
            let (name_tokens, tokens) = (name..name + 1, name..body.end.max(name + 1));
            let name = Some(code.text(name).to_owned());
            self.test(Item { name, name_tokens, tokens, body, ..Item::default() });
        }
        self.finish(|_, _| true)
    }

    pub fn finish(
        mut self,
        mut keep: impl FnMut(&[String], &[Range<usize>]) -> bool,
    ) -> Vec<TestCase> {
        let code = self.code;
        let mut tests = std::mem::take(&mut self.tests);
        tests.sort_by_key(|test| test.item.tokens.start);
        let span_of = |item: &Item| code.lead(item.tokens.start)..code.trail(&item.tokens);
        let spans: Vec<_> = tests.iter().map(|test| span_of(&test.item)).collect();
        let bodies: Vec<_> =
            tests.iter().map(|it| (it.item.body.clone(), it.item.marker)).collect();
        let mut fingerprinter = Fingerprinter::new(code);
        let (mut line, mut counted) = (1, 0);
        let mut cases = Vec::new();
        for (index, Placed { item, path, mut notes }) in tests.into_iter().enumerate() {
            let span = spans[index].clone();
            // What is said or skipped in a subtest concerns the subtest alone.
            let later = &spans[index + 1..];
            let subtests = &later[..later.iter().take_while(|it| it.start < span.end).count()];
            let is_own = |offset: usize| {
                let started = &subtests[..subtests.partition_point(|it| it.start <= offset)];
                !started.iter().rev().any(|subtest| subtest.contains(&offset))
            };
            let noted = notes
                .iter()
                .map(|note| note.end)
                .filter(|&end| end <= code.start(item.name_tokens.start))
                .max();
            let comments = code.comments_in(span.start.max(noted.unwrap_or(0))..span.end);
            notes.extend(comments.iter().filter(|comment| is_own(comment.start)).cloned());
            if !keep(&path, &notes) {
                continue;
            }
            notes.sort_by_key(|note| note.start);

            let name = code.start(item.name_tokens.start).max(counted);
            line +=
                memchr::memchr_iter(b'\n', &code.source.as_bytes()[counted..name]).count() as u32;
            counted = name;

            let nested = &bodies[index + 1..][..subtests.len()];
            let (assertions, skips) = self.read_body(&item, nested, &mut fingerprinter);
            let blankets =
                self.blanket_markers.iter().filter(|it| it.0.contains(&item.tokens.start));
            let marker = (skips.iter().filter(|(at, _)| is_own(code.start(*at))).map(|it| it.1))
                .chain(blankets.map(|it| it.1))
                .fold(item.marker, |marker, other| strongest(marker, Some(other)));

            // The body of a table's row is the function that runs all the rows.
            let detached = if item.body.start > item.tokens.end { item.body.clone() } else { 0..0 };
            let rows = tables::rows(code, item.body.clone());
            let shared_rows = rows.iter().filter(|row| !item.body.contains(&row.start));
            let digest = fingerprinter.digest(
                (item.tokens.start..item.name_tokens.start)
                    .chain(item.name_tokens.end..item.tokens.end)
                    .filter(|at| !item.docstring.contains(at))
                    .chain(detached)
                    .chain(shared_rows.cloned().flatten()),
            );
            let rows = rows.iter().map(|row| code.bytes(row)).collect();
            let has_cases = item.naming == Naming::Written && !subtests.is_empty();
            let naming = if has_cases { Naming::Cases } else { item.naming };
            cases.push(TestCase {
                path,
                line,
                span,
                notes,
                assertions,
                rows,
                marker,
                digest,
                naming,
            });
        }
        cases
    }

    /// What a test asserts, and where it skips itself.
    fn read_body(
        &mut self,
        item: &Item,
        subtests: &[(Tokens, Option<Marker>)],
        fingerprinter: &mut Fingerprinter,
    ) -> (Assertions, Vec<(usize, Marker)>) {
        let code = self.code;
        if matches!(code.language, Language::Braced | Language::Scripted) {
            let is_filler =
                |at| code.kind(at) == Kind::Mark || matches!(code.text(at), "true" | "ok");
            let is_empty = item.body.clone().all(is_filler);
            return (if is_empty { Assertions::Read(vec![]) } else { Assertions::Unread }, vec![]);
        }
        let (mut sites, skips) = self.helpers.read(item.body.clone());
        // A test passes although its subtest is skipped, so it may not count on that one.
        for (body, marker) in subtests.iter().filter(|(body, _)| *body != item.body) {
            let skips_itself =
                skips.iter().any(|&(at, _)| code.link(at).wrapping_add(1) == body.start);
            if skips_itself || *marker == Some(Marker::Skip) {
                sites.retain(|it| !body.contains(&it.site.span.start));
            }
        }
        match &item.oracle {
            Oracle::Nothing => sites.clear(),
            Oracle::Also(tokens)
                if !sites.iter().any(|it| tokens.contains(&it.site.span.start)) =>
            {
                sites.push(Reach { site: Site::whole(tokens.clone()), inner: Vec::new() });
                sites.sort_by_key(|it| it.site.span.start);
            }
            _ => {}
        }
        let checks = sites.iter().map(|it| it.site.span.start).chain(skips.iter().map(|it| it.0));
        let mut checks: Vec<_> = checks.collect();
        checks.sort();
        let bypasses = conditions::bypasses(code, item.body.clone(), &checks);
        let mut digest = |Site { span, subject }| Assertion {
            condition: (bypasses.iter().find(|it| it.code.contains(&span.start)))
                .map(|it| code.bytes(&it.condition)),
            span: code.bytes(&span),
            claim: code.bytes(&subject),
            digest: fingerprinter.digest(subject.clone()),
            shape: fingerprinter.shape(subject),
            inner: Vec::new(),
        };
        let digested = sites.into_iter().map(|Reach { site, inner }| Assertion {
            inner: inner.into_iter().map(&mut digest).collect(),
            ..digest(site)
        });
        let mut assertions: Vec<_> = digested.collect();
        if let Oracle::Output(span) = item.oracle.clone() {
            let digest = Digest::of_prose(&code.source[span.clone()]);
            assertions.push(Assertion {
                claim: span.clone(),
                span,
                digest,
                shape: Digest::of("Output:"),
                condition: None,
                inner: Vec::new(),
            });
        }
        (Assertions::Read(assertions), skips)
    }
}

/// Of two markers, the one that leaves less to be learnt from the test.
pub(super) fn strongest(a: Option<Marker>, b: Option<Marker>) -> Option<Marker> {
    let mut order = [Marker::Skip, Marker::ExpectedFailure, Marker::Only].into_iter();
    order.find(|&marker| a == Some(marker) || b == Some(marker))
}

/// The title that an expression gives a test, with `${…}` for each part known only at run time.
pub(super) fn title(code: &Code, tokens: Tokens) -> (String, Naming) {
    let (mut title, mut naming) = (String::new(), Naming::Written);
    for part in code.split(tokens, |at| code.sign(at) == b'+') {
        if part.len() > 1 || code.kind(part.start) != Kind::Text {
            naming = Naming::Template;
        }
        if part.len() > 1 || !code.is_string(part.start) {
            title.push_str("${");
            title.extend(part.flat_map(|at| code.text(at).split(['\r', '{', '}'])));
            title.push('}');
        } else if code.language == Language::Go && code.text(part.start).starts_with('`') {
            title.extend(code.contents(part.start).split('\r'));
        } else {
            unescape(code.contents(part.start), &mut title);
        }
    }
    (title, naming)
}

fn unescape(mut rest: &str, into: &mut String) {
    while let Some((plain, escape)) = rest.split_once('\\') {
        into.extend(plain.split('\r'));
        let mut letters = escape.trim_start_matches('\r').chars();
        let letter = letters.next();
        rest = letters.as_str();
        let (digits, length) = match letter {
            Some('u') if rest.starts_with('{') => {
                rest.find('}').map_or((None, 0), |end| (rest.get(1..end), end + 1))
            }
            Some('u') => (rest.get(..4), 4),
            Some('x') => (rest.get(..2), 2),
            _ => (None, 0),
        };
        let coded = digits.and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?));
        if coded.is_some() {
            rest = &rest[length..];
        }
        into.extend(match letter {
            Some('n') => Some('\n'),
            Some('t') => Some('\t'),
            Some('r') => Some('\r'),
            Some('\n') => None,
            _ => coded.or(letter),
        });
    }
    into.extend(rest.split('\r'));
}
