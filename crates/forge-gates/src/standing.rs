//! Reads whether a task or an issue is finished from the ways people mark it.

use std::ops::Range;

use crate::markdown::{Document, Kind};
use crate::prose::{self, Folded};

/// How a document marks a piece of work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Not finished.
    Open,
    /// Finished.
    Done,
    /// It will not be done.
    Dropped,
}

const DONE: [&str; 10] = [
    "done",
    "complete",
    "completed",
    "finished",
    "implemented",
    "fixed",
    "resolved",
    "closed",
    "shipped",
    "merged",
];
const DROPPED: [&str; 9] = [
    "dropped",
    "cancelled",
    "canceled",
    "won t",
    "wontfix",
    "duplicate",
    "obsolete",
    "not a bug",
    "invalid",
];
const OPEN: [&str; 16] = [
    "open",
    "todo",
    "to do",
    "pending",
    "in progress",
    "wip",
    "blocked",
    "not",
    "new",
    "doing",
    "unresolved",
    "reopened",
    "planned",
    "deferred",
    "partial",
    "partially",
];

impl Standing {
    /// Reads a status such as `done`, `not done` or `✅ merged in 4f2a`.
    pub(crate) fn of_phrase(text: &str) -> Option<Self> {
        let words = Folded::new(text);
        let unqualified = Folded::new(
            words.as_str().trim_start_matches("verified ").trim_start_matches("confirmed "),
        );
        if words.opens_with(&DROPPED) {
            Some(Self::Dropped)
        } else if words.opens_with(&OPEN)
            || words.has(&["next cycle", "next release"])
            || text.split_whitespace().next().is_some_and(|word| word.ends_with('?'))
        {
            Some(Self::Open)
        } else if unqualified.opens_with(&DONE) && !words.opens_with(&["done when"]) {
            Some(Self::Done)
        } else {
            Self::of_symbol(text)
        }
    }

    fn of_symbol(text: &str) -> Option<Self> {
        text.chars().find_map(|c| match c {
            '✅' | '🟢' | '✔' | '✓' | '☑' => Some(Self::Done),
            '❌' | '🔴' | '🟡' | '⬜' | '🚧' | '⏳' | '☐' | '🔲' => Some(Self::Open),
            _ => None,
        })
    }

    /// The mark on the entry in these blocks: its checkbox, its status, or a word set off in its title.
    pub(crate) fn of_entry(document: &Document, blocks: Range<usize>) -> Option<Self> {
        let first = &document.blocks[blocks.start];
        if let Some(mark) = first.checkbox() {
            let denied = first
                .text
                .split([':', ',', ';', '.', '(', ')', '—'])
                .any(|part| Folded::new(part).is(&["not done", "skipped"]));
            return Some(if "xX✓✔".contains(mark) && !denied {
                Self::Done
            } else {
                Self::Open
            });
        }
        if first.struck {
            return Some(Self::Done);
        }
        if let Some(status) = status(document, blocks.clone()) {
            let ticked = matches!(status.trim(), "x" | "X" | "[x]" | "[X]" | "yes" | "Yes");
            return Some(if ticked {
                Self::Done
            } else {
                Self::of_phrase(&status).unwrap_or(Self::Open)
            });
        }
        // A title may open with such a word ("Complete the form"), so a part must be only that.
        let text = crate::id::without_ids(&first.text).replace(" - ", "\t");
        let parts = text.split(['\t', '—', '–', ':', '(', ')', '[', ']', ',', ';', '.', '\n']);
        let mut marks = parts.filter(|part| {
            let words = Folded::new(part);
            words.is(&DONE)
                || words.is(&DROPPED)
                || words.is(&OPEN)
                || words.is(&["not done", "not started", "not fixed"])
                || words.opens_with(&[
                    "done in",
                    "fixed in",
                    "fixed by",
                    "fixed with",
                    "resolved in",
                    "resolved by",
                ])
        });
        let boxes = || {
            let boxes = (blocks.start + 1..blocks.end)
                .filter(|&at| document.blocks[at].checkbox().is_some());
            let marks: Vec<_> =
                boxes.filter_map(|at| Self::of_entry(document, at..at + 1)).collect();
            marks.iter().find(|&&mark| mark == Self::Open).or(marks.first()).copied()
        };
        let section = || {
            let heading = Folded::new(&document.blocks[first.section?].text);
            (heading.is(&DONE) || heading.is(&OPEN) || heading.is(&["not fixed", "not done"]))
                .then(|| Self::of_phrase(heading.as_str()))?
        };
        marks
            .find_map(Self::of_phrase)
            .or_else(|| Self::of_symbol(&text))
            .or_else(boxes)
            .or_else(section)
    }
}

/// The first line of an entry's `Status` field or column.
pub(crate) fn status(document: &Document, blocks: Range<usize>) -> Option<String> {
    if let Kind::Row(_) = document.blocks[blocks.start].kind {
        let header = |name| document.cell(blocks.start, &[name]);
        let done = || header("done").filter(|_| header("done when").is_none());
        return header("status").or_else(|| header("state")).or_else(done).map(str::to_owned);
    }
    document.texts(blocks).find_map(|text| status_field(text).map(|at| text[at].to_owned()))
}

/// Where the value of a `Status:` field lies in a text.
pub(crate) fn status_field(text: &str) -> Option<Range<usize>> {
    let mut rest = text;
    let values =
        std::iter::from_fn(|| prose::field(rest, &["status"]).inspect(|value| rest = value));
    let field = |value: &str| {
        let start = text.len() - value.len();
        let before = text[..start].trim_end().strip_suffix([':', '：'])?.trim_end();
        let before = before.get(..before.len().checked_sub("status".len())?)?.trim_end_matches(' ');
        // "returns the status: 404" is a sentence, not a field.
        let is_sentence = before.ends_with(char::is_alphabetic)
            || value.starts_with(|c: char| c.is_ascii_digit());
        (!is_sentence).then(|| start..start + value.find('\n').unwrap_or(value.len()))
    };
    values.into_iter().find_map(field)
}
