//! Turns the parser's events into blocks.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Block, Kind};
use crate::location::Lines;

/// Adds the blocks of a text, which is the document's file with this number.
pub(super) fn read(text: &str, file: usize, blocks: &mut Vec<Block>) {
    // Pasted text has no-break spaces, even after the sign of a heading or an item.
    let spaced = text.contains('\u{a0}').then(|| text.replace('\u{a0}', " "));
    let text = spaced.as_deref().unwrap_or(text);
    let text = &*bridge_tables(text.trim_start_matches('\u{feff}'));
    let mut options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    // Anywhere but at the top, a pair of rules is not front matter.
    let front_matter = text.starts_with("---");
    options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, front_matter);
    let mut reader = Reader {
        text,
        blocks,
        file,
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
}

struct Reader<'a> {
    text: &'a str,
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
            Event::Start(Tag::Item) => {
                self.start(Kind::Item(None), at);
                let marker =
                    self.text[range].trim_start().split(|c: char| !c.is_ascii_digit()).next();
                self.block(at).number = marker.and_then(|digits| digits.parse().ok());
            }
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
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if self.is_in_path(&range) => {
                self.push("__", at);
            }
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

    /// Whether what Markdown takes for bold is a name such as `__init__.py`.
    fn is_in_path(&self, range: &Range<usize>) -> bool {
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        let has_ending =
            after.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_lowercase));
        self.text[range.start..].starts_with('_')
            && (before.ends_with('/') || after.starts_with('/') || has_ending)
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
            number: None,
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
