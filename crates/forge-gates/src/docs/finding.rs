//! What is wrong at one place in a doc, and the mechanical fix if there is one.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Loss, Page};
use crate::location::Lines;

/// One fault.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Its line.
    pub line: u32,
    /// Its kind.
    pub kind: Kind,
    /// What the doc names, as it is written there.
    pub subject: String,
    /// What is wrong.
    pub message: String,
    /// What history shows of it.
    pub loss: Option<Loss>,
    /// What mends it, if that takes no judgement.
    pub fix: Option<Fix>,
}

/// A kind of fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A link, image, import or reference leads nowhere.
    Link,
    /// A link leads to a page, which lacks the section.
    Anchor,
    /// A file or folder is gone.
    Path,
    /// A function, type or constant is gone.
    Symbol,
    /// A script, target, recipe or package is gone.
    Script,
    /// The memory's index lacks a note.
    Orphan,
    /// The same is said elsewhere.
    Duplicate,
    /// It is too long for its purpose.
    Bloat,
}

/// A replacement in a doc's text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    /// The bytes that go.
    pub span: Range<usize>,
    /// What takes their place.
    pub text: String,
}

/// A finding that the project's other files may yet clear.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suspect {
    pub(super) finding: Finding,
    /// It is cleared if the code has this word.
    pub(super) word: Option<String>,
    /// Its fix holds only if the code has this one.
    pub(super) successor: Option<String>,
    /// It is cleared if this is on disk, or is something that git ignores.
    pub path: Option<String>,
}

/// What was seen of the things that suspects ask about.
#[derive(Debug, Clone, Default)]
pub struct Sightings {
    /// The words that the code has.
    pub words: BTreeSet<String>,
    /// The paths that are on disk or ignored.
    pub paths: BTreeSet<String>,
}

impl Kind {
    /// Whether it is untrue, rather than too much.
    pub fn is_stale(self) -> bool {
        self < Self::Duplicate
    }
}

impl Finding {
    /// That something on a line repeats another thing.
    pub fn duplicate(line: u32, subject: &str, message: String) -> Self {
        Self {
            line,
            kind: Kind::Duplicate,
            subject: subject.into(),
            message,
            loss: None,
            fix: None,
        }
    }

    pub(super) fn at(
        page: &Page,
        offset: usize,
        kind: Kind,
        subject: &str,
        message: String,
    ) -> Self {
        let line = Lines::new(&page.text).at(offset);
        Self { line, kind, subject: subject.to_owned(), message, loss: None, fix: None }
    }
}

impl Suspect {
    pub(super) fn new(page: &Page, span: &Range<usize>, kind: Kind, message: String) -> Self {
        let finding = Finding::at(page, span.start, kind, &page.text[span.clone()], message);
        Self { finding, word: None, successor: None, path: None }
    }

    pub(super) fn lost(mut self, loss: Option<Loss>) -> Self {
        self.finding.loss = loss;
        self
    }

    pub(super) fn fixed(mut self, span: Range<usize>, text: Option<String>) -> Self {
        self.finding.fix = text.map(|text| Fix { span, text });
        self
    }

    /// The words to look for in the code.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.word.iter().chain(&self.successor).map(String::as_str)
    }

    /// The finding, unless what was seen clears it.
    pub(super) fn confirm(self, seen: &Sightings) -> Option<Finding> {
        let Self { mut finding, word, successor, path } = self;
        if successor.is_some_and(|it| !seen.words.contains(&it)) {
            finding.fix = None;
        }
        let is_cleared = word.is_some_and(|it| seen.words.contains(&it))
            || path.is_some_and(|it| seen.paths.contains(&it));
        (!is_cleared).then_some(finding)
    }
}

/// A text with the fixes of these findings. Of two that overlap, the first is made.
pub fn mend<'a>(text: &str, findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let mut fixes = Vec::from_iter(findings.into_iter().filter_map(|it| it.fix.as_ref()));
    fixes.sort_by_key(|fix| fix.span.start);
    let (mut mended, mut at) = (String::new(), 0);
    for Fix { span, text: new } in fixes {
        if span.start >= at {
            mended.extend([&text[at..span.start], new]);
            at = span.end;
        }
    }
    mended + &text[at..]
}
