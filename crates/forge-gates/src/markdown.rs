//! Reads Markdown into a flat list of blocks of plain text, each with its line.

mod reader;

use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};

use crate::digest::Digest;
use crate::location::{Lines, Location};

/// A Markdown document, which may be split over several files.
#[derive(Debug, Clone, Default)]
pub struct Document {
    files: Vec<Part>,
    pub(crate) blocks: Vec<Block>,
}

#[derive(Debug, Clone)]
struct Part {
    path: Utf8PathBuf,
    /// The feature whose IDs it defines and cites.
    feature: Option<String>,
    /// Its first block, if it began as a document of its own.
    opening: Option<usize>,
}

#[derive(Debug, Clone)]
pub(crate) struct Block {
    pub kind: Kind,
    /// Without markup. Line breaks stay, and a tab ends each cell of a row.
    pub text: String,
    /// How many lists enclose it.
    pub depth: usize,
    /// The number that is written before an item of an ordered list.
    pub number: Option<u32>,
    /// It opens in bold, or as code.
    pub stressed: bool,
    pub struck: bool,
    /// The nearest heading above it; for a heading, the one that it is a subsection of.
    pub section: Option<usize>,
    pub file: usize,
    line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Heading(u8),
    Paragraph,
    /// The first paragraph of a list item, with what stands in its checkbox.
    Item(Option<char>),
    Header,
    /// A table row, with the index of its table's header.
    Row(usize),
    Code,
}

impl Document {
    /// Reads one file.
    pub fn new(file: impl Into<Utf8PathBuf>, text: &str) -> Self {
        let mut document = Self::default();
        document.append(file, text);
        document
    }

    /// Reads a further part of the same document.
    pub fn append(&mut self, file: impl Into<Utf8PathBuf>, text: &str) {
        reader::read(text, self.files.len(), &mut self.blocks);
        let opening = self.files.is_empty().then_some(0);
        self.files.push(Part { path: file.into(), feature: None, opening });
    }

    /// Makes its IDs those of one feature, apart from any other feature's.
    #[must_use]
    pub fn of_feature(mut self, feature: Option<&str>) -> Self {
        self.files.iter_mut().for_each(|part| part.feature = feature.map(str::to_owned));
        self
    }

    /// Adds another document after it. Each keeps its own title and feature.
    #[must_use]
    pub fn join(mut self, other: Self) -> Self {
        let (blocks, files) = (self.blocks.len(), self.files.len());
        self.blocks.extend(other.blocks.into_iter().map(|block| Block {
            kind: if let Kind::Row(at) = block.kind { Kind::Row(at + blocks) } else { block.kind },
            section: block.section.map(|at| at + blocks),
            file: block.file + files,
            ..block
        }));
        let shift = |part: Part| Part { opening: part.opening.map(|at| at + blocks), ..part };
        self.files.extend(other.files.into_iter().map(shift));
        self
    }

    /// Its files, in order.
    pub fn files(&self) -> impl Iterator<Item = &Utf8Path> {
        self.files.iter().map(|part| part.path.as_path())
    }

    /// The feature that a block belongs to.
    pub(crate) fn feature(&self, at: usize) -> Option<&str> {
        self.files[self.blocks[at].file].feature.as_deref()
    }

    /// The file that a block is in.
    pub(crate) fn file_of(&self, at: usize) -> &Utf8Path {
        &self.files[self.blocks[at].file].path
    }

    /// Its first file.
    pub fn file(&self) -> &Utf8Path {
        self.files().next().unwrap_or("".into())
    }

    /// The digest of what it says, whatever its line ends, wrapping and markup.
    pub fn digest(&self) -> Digest {
        let ticks = self.blocks.iter().filter_map(Block::checkbox);
        Digest::of_prose(
            &(self.texts(0..self.blocks.len()).collect::<String>() + &String::from_iter(ticks)),
        )
    }

    pub(crate) fn texts(&self, blocks: Range<usize>) -> impl Iterator<Item = &str> {
        self.blocks[blocks].iter().map(|block| block.text.as_str())
    }

    /// Where an offset into a block's text lies.
    pub(crate) fn locate(&self, block: usize, offset: usize) -> Location {
        let block = &self.blocks[block];
        let line = block.line + Lines::new(&block.text).at(offset) - 1;
        Location { file: self.files[block.file].path.clone(), line }
    }

    /// A block and those that belong to it: a heading's section, an item's children, or the list
    /// that a paragraph introduces.
    pub(crate) fn extent(&self, at: usize) -> Range<usize> {
        let first = &self.blocks[at];
        let belongs = |next: &&Block| match (first.kind, next.kind) {
            _ if next.file != first.file => false,
            (Kind::Heading(level), Kind::Heading(other)) => other > level,
            (Kind::Heading(_), _) => true,
            (Kind::Item(_), Kind::Item(_)) | (Kind::Paragraph, _) => next.depth > first.depth,
            (Kind::Item(_), _) => next.depth >= first.depth,
            _ => false,
        };
        at..at + 1 + self.blocks[at + 1..].iter().take_while(belongs).count()
    }

    /// The headings above a block, nearest first.
    pub(crate) fn headings_above(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.blocks[at].section, |&heading| self.blocks[heading].section)
    }

    /// Whether a block is the title: a first-level heading that opens a document.
    pub(crate) fn is_title(&self, at: usize) -> bool {
        let block = &self.blocks[at];
        block.kind == Kind::Heading(1) && self.files[block.file].opening == Some(at)
    }

    /// The cell of a row under the first column whose name has one of these phrases.
    pub(crate) fn cell(&self, row: usize, column: &[&str]) -> Option<&str> {
        let Kind::Row(header) = self.blocks[row].kind else { return None };
        let mut columns = self.blocks[header].cells().zip(self.blocks[row].cells());
        columns.find(|(name, _)| crate::prose::Folded::new(name).has(column)).map(|(_, cell)| cell)
    }
}

impl Block {
    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator('\t')
    }

    pub(crate) fn checkbox(&self) -> Option<char> {
        if let Kind::Item(mark) = self.kind { mark } else { None }
    }

    pub(crate) fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> String {
        let document = Document::new("a.md", text);
        let show = |b: &Block| format!("{} {:?} depth {} {:?}\n", b.line, b.kind, b.depth, b.text);
        document.blocks.iter().map(show).collect()
    }

    #[test]
    fn blocks_keep_their_lines_and_lose_their_markup() {
        let text = "---\nkey: value\n---\n# Title\n<!-- hidden\nnote -->\n\n- [x] **one** `List<T>`\n  - [~] two\n\n  more\n\n\
                    | a | b |\n|-|-|\n| c<br>d | e |\n\n```\n# code\n```\n\nR-1: first\nR-2: second\n";
        insta::assert_snapshot!(check(text), @r##"
        4 Heading(1) depth 0 "Title"
        8 Item(Some('x')) depth 1 "one List<T>"
        9 Item(Some('~')) depth 2 "two"
        11 Paragraph depth 1 "more"
        13 Header depth 0 "a\tb\t"
        15 Row(4) depth 0 "c d\te\t"
        18 Code depth 0 "# code\n"
        21 Paragraph depth 0 "R-1: first\n"
        22 Paragraph depth 0 "R-2: second"
        "##);
    }

    #[test]
    fn underscores_in_a_path_are_no_emphasis() {
        let text = "__Add__ src/__init__.py, __main__.py and __tests__/a.ts. _Do it_. _a_/_b_";
        let read = &Document::new("a.md", text).blocks[0].text;
        assert!(
            read.starts_with("Add src/__init__.py, __main__.py and __tests__/a.ts. Do it. a/b")
        );
    }

    #[test]
    fn the_digest_ignores_wrapping_and_line_ends() {
        let digest = |text| Document::new("a.md", text).digest();
        assert_eq!(digest("> one two three\n"), digest("\u{feff}> one\r\n> two  three"));
        assert_ne!(digest("- [ ] one"), digest("- [x] one"));
    }
}
