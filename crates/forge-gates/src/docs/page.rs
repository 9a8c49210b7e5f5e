//! One doc, read for what it refers to and what it says.

mod markdown;
mod plain;

use std::ops::Range;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use memchr::memmem;
use regex::Regex;

use super::scripts::{self, Runner};
use super::{Genre, names};
use crate::prose::Folded;

/// From the first of these to the second, or to the end, nothing is reported.
pub const SWITCH: [&str; 2] = ["docs-refresh: off", "docs-refresh: on"];
/// A longer doc was put together by a tool.
const LONGEST: usize = 250_000;
/// How far from a name the words that qualify it may stand, in bytes.
const REACH: usize = 240;
/// What marks a passage as being about what once was, or is not to be used.
const PAST: [&str; 30] = [
    "removed",
    "deleted",
    "renamed",
    "moved",
    "dropped",
    "replac*",
    "supersede*",
    "deprecat*",
    "obsolete",
    "former*",
    "previous*",
    "originally",
    "no longer",
    "used to be",
    "legacy",
    "old",
    "older",
    "was",
    "were",
    "instead of",
    "prior to",
    "until",
    "gone",
    "retired",
    "migrat*",
    "does not exist",
    "doesn t exist",
    "there is no",
    "changed in",
    "versionchanged",
];
/// The same for a whole section.
const PAST_SECTIONS: [&str; 12] = [
    "changelog",
    "history",
    "release notes",
    "migrat*",
    "upgrad*",
    "deprecat*",
    "removed",
    "breaking",
    "legacy",
    "what s new",
    "recent changes",
    "completed",
];

/// One doc.
#[derive(Debug, Clone)]
pub struct Page {
    /// From the project's root, or in full if it lies outside.
    pub file: Utf8PathBuf,
    /// Its kind.
    pub genre: Genre,
    /// All of it.
    pub text: String,
    pub(super) mentions: Vec<Mention>,
    pub(super) headings: Vec<Heading>,
    pub(super) passages: Vec<Passage>,
    unchecked: Vec<Range<usize>>,
}

/// Something that a doc refers to.
#[derive(Debug, Clone)]
pub(super) struct Mention {
    pub form: Form,
    pub span: Range<usize>,
    /// The paragraph, row or block of code around it.
    pub block: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Link,
    /// `@file`, by which instructions take in another file.
    Import,
    /// The label of a reference link that has no definition.
    Label,
    Path,
    Symbol,
    Script(Runner),
}

#[derive(Debug, Clone)]
pub(super) struct Heading {
    pub level: u8,
    pub start: usize,
    pub text: String,
}

/// A paragraph, or the text of a list item.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Passage {
    pub start: usize,
    /// Of its letters and digits, so that wrapping, case and markup do not count.
    pub digest: u64,
    pub letters: usize,
}

impl Page {
    /// Reads a doc.
    pub fn read(file: Utf8PathBuf, genre: Genre, text: String) -> Self {
        let mut notes = Notes {
            text: &text,
            genre,
            block: 0..0,
            mentions: Vec::new(),
            headings: Vec::new(),
            passages: Vec::new(),
        };
        match file.extension() {
            Some("rst") => plain::restructured(&mut notes),
            Some("yaml") => plain::lines(&mut notes, 0..text.len()),
            _ => markdown::read(&mut notes),
        }
        let Notes { mentions, headings, passages, .. } = notes;
        let until_on =
            |at: usize| at..text[at..].find(SWITCH[1]).map_or(text.len() + 1, |end| at + end);
        let is_comment = |at: &usize| text[..*at].trim_end().ends_with(['-', '#', '.', '*']);
        let mut unchecked = Vec::from_iter(
            memmem::find_iter(text.as_bytes(), SWITCH[0]).filter(is_comment).map(until_on),
        );
        let genre = if genre == Genre::Guide && is_record(&text) { Genre::Record } else { genre };
        unchecked.extend((genre == Genre::Record).then_some(0..text.len() + 1));
        Self { file, genre, text, mentions, headings, passages, unchecked }
    }

    /// Its text without the list items whose only link is to a file.
    pub fn without_entry(&self, file: &Utf8Path) -> String {
        let link = format!("{})", file.file_name().unwrap_or_default().replace(' ', "%20"));
        let is_entry = |line: &str| {
            let leads_there = ["](", "](./"].iter().any(|it| line.contains(&format!("{it}{link}")));
            leads_there
                && line.trim_start().starts_with(['-', '*'])
                && line.matches("](").count() == 1
        };
        self.text.split_inclusive('\n').filter(|it| !is_entry(it)).collect()
    }

    /// The sentences of its passages, each with the start of its passage.
    pub(super) fn sentences(&self) -> impl Iterator<Item = Passage> {
        static STOP: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[.!?][*_)]*\s").expect("it is valid"));
        let ends = self.passages.iter().skip(1).map(|it| it.start).chain([self.text.len()]);
        self.passages.iter().zip(ends).flat_map(|(&Passage { start, .. }, end)| {
            let goes_on = |it: &&str| {
                let line = it.trim_start();
                !line.is_empty() && !["#", "```", "~~~"].iter().any(|it| line.starts_with(it))
            };
            let source = self.text.get(start..end).unwrap_or_default();
            let length = source.split_inclusive('\n').take_while(goes_on).map(str::len).sum();
            STOP.split(&source[..length]).map(move |words| {
                let mut sentence = Passage { start, ..Passage::default() };
                sentence.extend(words);
                sentence
            })
        })
    }

    pub(super) fn is_checked_at(&self, offset: usize) -> bool {
        !self.unchecked.iter().any(|it| it.contains(&offset))
    }

    pub(super) fn folder(&self) -> &str {
        super::tree::parent(self.file.as_str())
    }

    /// Whether it is about working on this project, so that its commands and files are this project's.
    pub(super) fn is_for_contributors(&self) -> bool {
        const TOPICS: [&str; 5] =
            ["contribut*", "develop*", "hacking", "architecture", "maintain*"];
        self.genre.is_memory()
            || Folded::new(self.file.file_stem().unwrap_or_default()).has(&TOPICS)
    }

    /// Whether it is made to be pasted into other pages, so that its links lead from there.
    pub(super) fn is_part(&self) -> bool {
        let is_shelf = |part: &str| {
            matches!(
                part.trim_start_matches('_'),
                "snippets" | "partials" | "includes" | "fragments"
            )
        };
        self.folder().split('/').any(is_shelf)
    }

    /// The line that a mention starts on.
    pub(super) fn line(&self, mention: &Mention) -> &str {
        let start = self.text[..mention.span.start].rfind('\n').map_or(0, |at| at + 1);
        self.text[start..].lines().next().unwrap_or_default()
    }

    /// The words of the sentence around a mention.
    pub(super) fn sentence(&self, Mention { span, block, .. }: &Mention) -> Folded {
        let from = self.text.ceil_char_boundary(block.start.max(span.start.saturating_sub(REACH)));
        let to = self.text.floor_char_boundary(block.end.min(span.end + REACH));
        let (before, after) =
            (&self.text[from.min(span.start)..span.start], &self.text[span.end..to.max(span.end)]);
        let stops = [". ", ".\n", ".\r"];
        let is_stop =
            |(at, _): &(usize, &str)| !["e.g", "i.e"].iter().any(|it| before[..*at].ends_with(it));
        let start = stops.iter().filter_map(|it| before.rmatch_indices(it).find(is_stop)).max();
        let end = stops.iter().filter_map(|it| after.find(it)).min().unwrap_or(after.len());
        // Code and addresses name things, and say nothing of them.
        let is_word = |it: &&str| !it.contains(['/', '_']) && !it.contains(".md");
        let prose = |text: &'_ str, ticks: usize| {
            let words = text
                .split('`')
                .skip(ticks % 2)
                .step_by(2)
                .flat_map(|it| it.split([' ', '\n', ']']));
            Vec::from_iter(words.filter(is_word)).join(" ")
        };
        let before = &before[start.map_or(0, |(at, _)| at)..];
        let is_quoted = usize::from(before.matches('`').count() % 2 == 1);
        Folded::new(&format!("{} {}", prose(before, 0), prose(&after[..end], is_quoted)))
    }

    /// Whether a mention stands in words about what once was.
    pub(super) fn looks_back(&self, mention: &Mention) -> bool {
        let mut level = u8::MAX;
        let above = self.headings.iter().rev().filter(|it| it.start <= mention.span.start);
        let mut sections = above.filter(|it| {
            it.level < level && {
                level = it.level;
                true
            }
        });
        self.sentence(mention).has(&PAST)
            || sections.any(|it| Folded::new(&it.text).has(&PAST_SECTIONS))
    }
}

/// Whether a doc is made by a tool, or opens by saying that it has had its day.
fn is_record(text: &str) -> bool {
    const MARKS: [&str; 16] = [
        "do not edit",
        "auto generated by",
        "autogenerated",
        "automatically generated",
        "file is generated",
        "file was generated",
        "status accepted",
        "status superseded",
        "status proposed",
        "status draft",
        "status implemented",
        "status complete*",
        "document is outdated",
        "historical",
        "as of 20*",
        "as of the 20*",
    ];
    text.len() > LONGEST || Folded::new(&text[..text.floor_char_boundary(400)]).has(&MARKS)
}

/// What a reader has found so far.
struct Notes<'a> {
    text: &'a str,
    genre: Genre,
    block: Range<usize>,
    mentions: Vec<Mention>,
    headings: Vec<Heading>,
    passages: Vec<Passage>,
}

impl Notes<'_> {
    /// Notes a part of the text, which must be a slice of it.
    fn add(&mut self, form: Form, part: &str) {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        self.mentions.push(Mention {
            form,
            span: start..start + part.len(),
            block: self.block.clone(),
        });
    }

    /// Takes in what is written as code within a sentence.
    fn code(&mut self, code: &str) {
        let callee = code.split_once('(').filter(|_| code.ends_with(')')).map_or(code, |it| it.0);
        if callee.contains(' ') {
            self.command(code);
        } else if let Some(path) = names::as_path(code) {
            self.add(Form::Path, path);
        } else {
            names::symbols(callee).for_each(|name| self.add(Form::Symbol, name));
        }
    }

    /// Takes in a line for a shell.
    fn command(&mut self, line: &str) {
        scripts::read(line, |form, word| self.add(form, word));
    }

    /// Takes in plain words. Notes for an agent often name files with no markup.
    fn words(&mut self, text: &str) {
        if !self.genre.is_memory() {
            return;
        }
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:^|\s)@(?<import>(?:\\ |\S)+)|[^\s,\[\]()"']+"#).expect("it is valid")
        });
        for found in WORD.captures_iter(text) {
            if let Some(import) = found.name("import") {
                let file =
                    import.as_str().trim_end_matches(['.', ':', ';', ',', ')', ']', '"', '\'']);
                if self.genre == Genre::Instructions && file.ends_with(".md") {
                    self.add(Form::Import, file);
                }
            } else if let Some(word) = found.get(0).filter(|it| !it.as_str().starts_with('@')) {
                let path = names::as_path(word.as_str().trim_end_matches(['.', ':', ';']));
                path.filter(|it| it.contains('/'))
                    .into_iter()
                    .for_each(|it| self.add(Form::Path, it));
            }
        }
    }
}

impl Passage {
    /// Adds to its words. The digest is FNV-1a.
    fn extend(&mut self, text: &str) {
        for byte in text.bytes().filter(|it| it.is_ascii_alphanumeric() || !it.is_ascii()) {
            self.digest =
                (self.digest ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x100_0000_01b3);
            self.letters += 1;
        }
    }
}
