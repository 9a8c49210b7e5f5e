//! Finds the things that a document defines under an ID, whatever they are: requirements, tasks or
//! feedback. A definition is a heading, a list item, a line of its own or a table row.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::id::{self, Id};
use crate::markdown::{Document, Kind};
use crate::prose::{self, Folded};

/// A place where an ID leads a block.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub id: Id,
    /// The rest of its first block.
    pub title: String,
    /// Its first block and its body.
    pub blocks: Range<usize>,
    pub form: Form,
}

/// How an entry is written. Where one ID leads several, the greatest form defines it and the
/// others only speak of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    Row,
    Plain,
    Stressed,
    Heading,
}

const SEPARATORS: [char; 12] = [':', '：', '—', '–', '-', '.', ')', ']', '|', '·', ' ', '\n'];

/// Columns that say what a row is about.
const TITLES: [&str; 19] = [
    "title",
    "name",
    "description",
    "requirement",
    "task",
    "summary",
    "statement",
    "anforderung",
    "beschreibung",
    "exigence",
    "requisito",
    "descripción",
    "descrição",
    "требование",
    "описание",
    "内容",
    "説明",
    "描述",
    "설명",
];

/// Every entry of a document. Under one of `nouns`, a heading such as "Requirement 3" or
/// "Requirement: Two-factor login" is one too.
pub(crate) fn entries(document: &Document, nouns: &[&str]) -> Vec<Entry> {
    let scheme = Scheme::of(document, nouns);
    let mut entries: Vec<_> =
        (0..document.blocks.len()).filter_map(|at| entry(document, at, &scheme)).collect();
    // A line of its own has no section, so what follows is its body up to the next entry.
    for at in 0..entries.len() {
        let first = entries[at].blocks.start;
        if document.blocks[first].kind == Kind::Paragraph && document.blocks[first].depth == 0 {
            let mut later = entries[at + 1..].iter().map(|entry| entry.blocks.start);
            let next = later.find(|&next| document.blocks[next].depth == 0);
            let body = &document.blocks[first..next.unwrap_or(document.blocks.len())];
            let own = body.iter().take_while(|b| !b.is_heading() && b.file == body[0].file);
            entries[at].blocks.end = first + own.count();
        }
    }
    entries
}

/// How one document writes its IDs.
struct Scheme<'a> {
    nouns: &'a [&'a str],
    /// The families that it writes in lower case, known by their name or by a number padded with a zero.
    lowered: BTreeSet<String>,
}

impl<'a> Scheme<'a> {
    fn of(document: &Document, nouns: &'a [&'a str]) -> Self {
        let openings = document
            .blocks
            .iter()
            .filter(|block| !matches!(block.kind, Kind::Code | Kind::Paragraph));
        let ids = openings.filter_map(|block| id::lowered(&block.text)).map(Id::new);
        let padded = ids.filter(|id| id.key().contains("-0") || id.is_well_known());
        Self { nouns, lowered: padded.map(|id| id.family().to_owned()).collect() }
    }
}

/// Entries sorted into those that define their ID, those that define it again, and the rest.
#[derive(Default)]
pub(crate) struct Definitions {
    pub first: Vec<Entry>,
    pub repeated: Vec<Entry>,
    pub remarks: Vec<Entry>,
}

pub(crate) fn definitions(document: &Document, entries: Vec<Entry>) -> Definitions {
    let mut best: BTreeMap<Id, (Form, usize)> = BTreeMap::new();
    for entry in &entries {
        let place = (entry.form, entry.blocks.start);
        let known = best.entry(entry.id.clone()).or_insert(place);
        if entry.form > known.0 {
            *known = place;
        }
    }
    let columns = |at: usize| match document.blocks[at].kind {
        Kind::Row(header) => Some(&document.blocks[header].text),
        _ => None,
    };
    let mut sorted = Definitions::default();
    for entry in entries {
        let (form, at) = best[&entry.id];
        if at == entry.blocks.start {
            sorted.first.push(entry);
        } else if form == entry.form && columns(at) == columns(entry.blocks.start) {
            sorted.repeated.push(entry);
        } else {
            sorted.remarks.push(entry);
        }
    }
    sorted
}

fn entry(document: &Document, at: usize, scheme: &Scheme<'_>) -> Option<Entry> {
    let block = &document.blocks[at];
    let (form, (id, title)) = match block.kind {
        Kind::Heading(_) => (Form::Heading, in_heading(&block.text, scheme)?),
        Kind::Row(_) => (Form::Row, in_row(document, at, scheme)?),
        Kind::Item(_) | Kind::Paragraph => {
            let (id, rest) = leading(&block.text, scheme)?;
            let aside = rest.trim_start().strip_prefix('(').and_then(|rest| rest.split_once(") "));
            let goes_on = aside
                .map_or(rest, |(_, after)| after)
                .trim_start()
                .starts_with(|c: char| c.is_lowercase() || c == '\'');
            let listed = block.kind != Kind::Paragraph;
            // "FR-1 depends on …" is a sentence about it, unless a checkbox or bold sets it apart.
            if goes_on
                && block.checkbox().is_none()
                && !(block.stressed && listed)
                && !is_state(rest)
            {
                return None;
            }
            let stressed = block.stressed || block.checkbox().is_some();
            (if stressed { Form::Stressed } else { Form::Plain }, (id, rest))
        }
        Kind::Header | Kind::Code => return None,
    };
    let title = title.trim_start_matches(SEPARATORS).trim().replace('\n', " ");
    Some(Entry {
        id: Id::within(document.feature(at), &id),
        title,
        blocks: document.extent(at),
        form,
    })
}

fn is_state(text: &str) -> bool {
    crate::standing::Standing::of_phrase(text).is_some()
}

/// The ID that opens a text and what follows it, unless it only opens a list or a range of IDs.
fn leading<'a>(text: &'a str, scheme: &Scheme<'_>) -> Option<(Cow<'a, str>, &'a str)> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let lowered = || id::lowered(text).filter(|id| scheme.lowered.contains(Id::new(id).family()));
    let id =
        id::token(text).map(|end| Cow::from(&text[..end])).or_else(|| lowered().map(Cow::from))?;
    let rest = &text[id.len()..];
    let next = rest
        .trim_start_matches([' ', ',', '/', '&', '+', '.', '…', '–', '-', '~', '→', '>', '←', '<']);
    let next =
        ["and ", "to ", "through "].iter().find_map(|word| next.strip_prefix(word)).unwrap_or(next);
    let listed =
        id::token(next).is_some_and(|end| Id::new(&next[..end]).family() == Id::new(&*id).family());
    let short_range = rest.starts_with(['.', '…', '–', '~', '/'])
        && next.starts_with(|c: char| c.is_ascii_digit())
        && !rest[..rest.len() - next.len()].ends_with(' ');
    (!listed && !short_range).then_some((id, rest))
}

fn in_heading<'a>(text: &'a str, scheme: &Scheme<'_>) -> Option<(Cow<'a, str>, &'a str)> {
    let opens = |&(at, c): &(usize, char)| {
        c.is_alphabetic() || (id::starts_word(text, at) && !id::first_word(&text[at..]).is_empty())
    };
    let unnumbered = &text[text.char_indices().find(opens)?.0..];
    let after_noun = scheme.nouns.iter().find_map(|noun| {
        let (word, rest) = unnumbered.split_at_checked(noun.len())?;
        let is_apart = rest.starts_with([' ', ':', '：'])
            || (!noun.is_ascii() && rest.starts_with(|c: char| c.is_ascii_digit()));
        (is_apart && word.to_lowercase() == noun.to_lowercase()).then_some(rest)
    });
    let number = |text: &'a str| {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        Some((text[..text.len() - rest.len()].trim_end_matches('.'), rest))
            .filter(|(n, _)| !n.is_empty())
    };
    let trailing = || {
        let (title, id) = text.trim_end().strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
        (id::token(id) == Some(id.len())).then_some((id, title))
    };
    let written = |(id, title): (&'a str, &'a str)| (Cow::from(id), title);
    let Some(rest) = after_noun else {
        return leading(unnumbered, scheme).or_else(|| trailing().map(written));
    };
    let name = rest.trim_start_matches([' ', ':', '：', '#']);
    // After a colon, "404 page" and "H264 playback" are names.
    if rest.trim_start().starts_with([':', '：']) && name.contains(char::is_alphabetic) {
        let found = leading(name, scheme)
            .filter(|(id, _)| id.contains('-') || Id::new(&**id).is_well_known());
        return found.or_else(|| Some((id::slug(name).into(), name)));
    }
    number(name).map(written).or_else(|| leading(name, scheme))
}

fn in_row<'a>(
    document: &'a Document,
    at: usize,
    scheme: &Scheme<'_>,
) -> Option<(Cow<'a, str>, &'a str)> {
    let leading = |cell| leading(cell, scheme);
    let mut cells = document.blocks[at].cells();
    let first = document.blocks[at].cells().find(|cell| cell.contains(char::is_alphabetic));
    let (id, rest) = document.cell(at, &["id"]).and_then(leading).or_else(|| leading(first?))?;
    let says = |cell: &&str| prose::weight([*cell]) > 0;
    let title = Some(rest).filter(says).or(document.cell(at, &TITLES).filter(says));
    Some((id, title.or_else(|| cells.find(says)).unwrap_or_default()))
}

/// What an entry says under one of these labels: a table cell, a field, or a subsection.
pub(crate) fn labelled(
    document: &Document,
    blocks: Range<usize>,
    labels: &[&str],
) -> Option<String> {
    if let Some(cell) = document.cell(blocks.start, labels) {
        return Some(cell.to_owned());
    }
    blocks.clone().find_map(|at| {
        let block = &document.blocks[at];
        let mut value = match block.kind {
            Kind::Heading(_) if at > blocks.start && Folded::new(&block.text).has(labels) => "",
            Kind::Heading(_) if at > blocks.start => return None,
            _ => prose::field(&block.text, labels)?,
        }
        .to_owned();
        if at > blocks.start || value.is_empty() {
            let own = document.extent(at).end.max(at + 1 + usize::from(value.is_empty()));
            for text in document.texts(at + 1..own.min(blocks.end).max(at + 1)) {
                value.extend(["\n", text]);
            }
        }
        Some(value)
    })
}
