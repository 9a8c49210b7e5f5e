//! Reads Markdown into a flat list of blocks of plain text, each with its line.

use std::borrow::Cow;
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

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
        let text = &*bridge_tables(text.trim_start_matches('\u{feff}'));
        let mut options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        // Anywhere but at the top, a pair of rules is not front matter.
        let front_matter = text.starts_with("---");
        options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, front_matter);
        let mut reader = Reader {
            blocks: &mut self.blocks,
            file: self.files.len(),
            lines: Lines::new(text),
            open: None,
            headings: Vec::new(),
            depth: 0,
            header: 0,
            hidden: false,
        };
        for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
            reader.take(event, range);
        }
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

struct Reader<'a> {
    blocks: &'a mut Vec<Block>,
    file: usize,
    lines: Lines<'a>,
    open: Option<Block>,
    /// The headings in force, outermost first, with their levels.
    headings: Vec<(u8, usize)>,
    depth: usize,
    header: usize,
    /// Inside front matter or an HTML comment.
    hidden: bool,
}

impl Reader<'_> {
    fn take(&mut self, event: Event<'_>, range: Range<usize>) {
        let at = range.start;
        let fresh = self.open.as_ref().is_none_or(|block| block.text.is_empty());
        match event {
            Event::Start(Tag::MetadataBlock(_)) => self.hidden = at == 0,
            Event::End(TagEnd::MetadataBlock(_) | TagEnd::HtmlBlock) => {
                self.hidden = false;
                self.close();
            }
            Event::Start(Tag::Heading { level, .. }) => self.start(Kind::Heading(level as u8), at),
            Event::Start(Tag::Paragraph) if !fresh => self.start(Kind::Paragraph, at),
            Event::Start(Tag::Item) => self.start(Kind::Item(None), at),
            Event::Start(Tag::CodeBlock(style)) => {
                self.start(Kind::Code, at);
                self.block(at).line += u32::from(style.is_fenced());
            }
            Event::Start(Tag::TableHead) => {
                self.start(Kind::Header, at);
                self.header = self.blocks.len();
            }
            Event::Start(Tag::TableRow) => self.start(Kind::Row(self.header), at),
            Event::End(TagEnd::TableCell) => self.block(at).text.push('\t'),
            Event::Start(Tag::List(_)) => {
                self.close();
                self.depth += 1;
            }
            Event::End(TagEnd::List(_)) => self.depth -= 1,
            Event::End(
                TagEnd::Heading(_)
                | TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::CodeBlock
                | TagEnd::TableHead
                | TagEnd::TableRow,
            ) => self.close(),
            Event::Start(Tag::Strong) if self.at_start() => self.block(at).stressed = true,
            Event::Start(Tag::Strikethrough) if self.at_start() => self.block(at).struck = true,
            Event::Code(code) => {
                self.block(at).stressed |= fresh;
                self.push(&code, at);
            }
            Event::Text(text) => self.push(&text, at),
            Event::Html(html) | Event::InlineHtml(html) => self.push_html(&html, at),
            Event::SoftBreak | Event::HardBreak => self.push("\n", at),
            _ => {}
        }
    }

    fn at_start(&self) -> bool {
        self.open.as_ref().is_none_or(|block| split_checkbox(&block.text).1.is_empty())
    }

    fn start(&mut self, kind: Kind, at: usize) {
        self.close();
        if let Kind::Heading(level) = kind {
            self.headings.retain(|&(above, _)| above < level);
        }
        self.block(at).kind = kind;
    }

    fn block(&mut self, at: usize) -> &mut Block {
        self.open.get_or_insert_with(|| Block {
            kind: Kind::Paragraph,
            text: String::new(),
            depth: self.depth,
            stressed: false,
            struck: false,
            section: self.headings.last().map(|&(_, heading)| heading),
            file: self.file,
            line: self.lines.at(at),
        })
    }

    fn push(&mut self, text: &str, at: usize) {
        if !self.hidden {
            let plain = |c| match c {
                '\t' | '\u{a0}' => Some(' '),
                '\u{2010}' | '\u{2011}' => Some('-'),
                '\r' | '\u{200b}' => None,
                _ => Some(c),
            };
            let block = self.block(at);
            if text.is_ascii() && !text.contains(['\t', '\r']) {
                block.text.push_str(text);
            } else {
                block.text.extend(text.chars().filter_map(plain));
            }
        }
    }

    /// Drops comments and layout tags, and keeps what only looks like a tag, such as `List<T>`.
    fn push_html(&mut self, mut html: &str, at: usize) {
        const LAYOUT: [&str; 16] = [
            "a", "abbr", "b", "br", "details", "div", "em", "img", "li", "p", "span", "strong",
            "summary", "td", "tr", "ul",
        ];
        while !html.is_empty() {
            if self.hidden {
                let Some((_, rest)) = html.split_once("-->") else { return };
                (self.hidden, html) = (false, rest);
            } else if let Some(rest) = html.strip_prefix("<!--") {
                (self.hidden, html) = (true, rest);
            } else {
                let end = match html.find('<') {
                    Some(0) => html.find('>').map_or(html.len(), |end| end + 1),
                    next => next.unwrap_or(html.len()),
                };
                let name = crate::prose::words(&html[..end]).next().unwrap_or_default();
                let layout = html.starts_with('<') && LAYOUT.contains(&name);
                self.push(if layout { " " } else { &html[..end] }, at);
                html = &html[end..];
            }
        }
    }

    fn close(&mut self) {
        let Some(mut block) = self.open.take() else { return };
        match block.kind {
            Kind::Heading(level) => self.headings.push((level, self.blocks.len())),
            Kind::Item(_) => {
                let (mark, rest) = split_checkbox(&block.text);
                (block.kind, block.text) = (Kind::Item(mark), rest.to_owned());
            }
            Kind::Paragraph | Kind::Row(_) if block.text.trim().is_empty() => return,
            Kind::Paragraph => return self.close_paragraph(block),
            _ => {}
        }
        self.blocks.push(block);
    }

    /// Definitions are often written one to a line with no blank line between them.
    fn close_paragraph(&mut self, block: Block) {
        let labelled = |line: &str| {
            crate::id::token(line)
                .is_some_and(|end| line[end..].trim_start().starts_with([':', '：', '—']))
        };
        let mut last = "";
        let first = self.blocks.len();
        for (number, line) in block.text.split_inclusive('\n').enumerate() {
            // A sentence that was merely wrapped before an ID goes on in lower case.
            let wrapped = last.trim_end().ends_with(|c: char| c.is_lowercase() || c == ',')
                && !self.blocks[first..].last().is_some_and(|open| labelled(&open.text));
            match self.blocks[first..].last_mut() {
                Some(open) if wrapped || !labelled(line) => open.text.push_str(line),
                _ => self.blocks.push(Block {
                    text: line.to_owned(),
                    line: block.line + number as u32,
                    ..block
                }),
            }
            last = line;
        }
    }
}

/// Makes the blank lines inside a table empty rows. Markdown would end the table there, and the rows
/// after them would lose their columns.
fn bridge_tables(text: &str) -> Cow<'_, str> {
    if !text.contains('|') {
        return text.into();
    }
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let is_row = |line: &str| line.trim_start().starts_with('|');
    let is_rule = |line: &str| {
        line.contains('-') && line.contains('|') && line.chars().all(|c| "|-: \t\r\n".contains(c))
    };
    let (mut in_table, mut last) = (false, 0);
    for at in 0..lines.len() {
        if lines[at].trim().is_empty() {
            continue;
        }
        let is_header = lines.get(at + 1).is_some_and(|next| is_rule(next));
        if in_table && is_row(lines[at]) && !is_header {
            lines[last + 1..at].fill("| |\n");
        }
        in_table = is_rule(lines[at]) || (in_table && is_row(lines[at]));
        last = at;
    }
    lines.concat().into()
}

fn split_checkbox(text: &str) -> (Option<char>, &str) {
    let parts = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    match parts.map(|(inside, rest)| (inside.trim(), rest)) {
        Some((inside, rest))
            if inside.chars().all(|c| "xX✓✔~-/>!?.".contains(c)) && inside.chars().count() < 2 =>
        {
            (Some(inside.chars().next().unwrap_or(' ')), rest.trim_start())
        }
        _ => (None, text),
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
    fn the_digest_ignores_wrapping_and_line_ends() {
        let digest = |text| Document::new("a.md", text).digest();
        assert_eq!(digest("> one two three\n"), digest("\u{feff}> one\r\n> two  three"));
        assert_ne!(digest("- [ ] one"), digest("- [x] one"));
    }
}
