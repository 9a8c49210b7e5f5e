//! Navigates a file's tokens and comments.
//!
//! A position is the index of a token. Every question has an answer for a position outside the
//! file, so callers look around freely.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};

use super::language::Language;
use super::lexer::{Kind, Token, lex};

/// A run of tokens, by position.
pub(super) type Tokens = Range<usize>;

pub(super) struct Code<'a> {
    pub language: Language,
    pub source: &'a str,
    tokens: Vec<Token>,
    comments: Vec<Range<usize>>,
}

impl<'a> Code<'a> {
    /// Reads a text, unless it is too long for its offsets to be stored.
    pub fn new(language: Language, source: &'a str) -> Option<Self> {
        (source.len() < u32::MAX as usize / 2).then(|| {
            let (tokens, comments) = lex(language, source);
            Self { language, source, tokens, comments }
        })
    }

    pub fn all(&self) -> Tokens {
        0..self.tokens.len()
    }

    /// The kind of a token. Outside the file everything is closed.
    pub fn kind(&self, at: usize) -> Kind {
        self.tokens.get(at).map_or(Kind::Close, |token| token.kind)
    }

    pub fn sign(&self, at: usize) -> u8 {
        self.tokens.get(at).map_or(0, |token| token.sign)
    }

    #[inline]
    pub fn text(&self, at: usize) -> &'a str {
        let token = self.tokens.get(at);
        token.and_then(|it| self.source.get(it.start as usize..it.end as usize)).unwrap_or_default()
    }

    /// The text of the token that stands `distance` before this one.
    pub fn before(&self, at: usize, distance: usize) -> &'a str {
        self.text(at.wrapping_sub(distance))
    }

    /// Whether these tokens come next.
    pub fn reads(&self, at: usize, texts: &[&str]) -> bool {
        texts.iter().zip(at..).all(|(text, at)| self.text(at) == *text)
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.tokens.get(at).is_none_or(|token| token.starts_line)
    }

    pub fn is_string(&self, at: usize) -> bool {
        matches!(self.kind(at), Kind::Text | Kind::Template)
    }

    /// The token before the dot, if this one follows a dot.
    pub fn receiver(&self, at: usize) -> Option<&'a str> {
        (self.sign(at.wrapping_sub(1)) == b'.').then(|| self.before(at, 2))
    }

    /// The mate of a bracket; for any other token, the bracket that it is in.
    pub fn link(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(u32::MAX, |token| token.link) as usize
    }

    /// The position after a token, or after the whole pair if it opens one.
    pub fn after(&self, at: usize) -> usize {
        if self.kind(at) == Kind::Open { self.link(at) + 1 } else { at + 1 }
    }

    /// What a bracket holds. Empty for any other token.
    pub fn inside(&self, open: usize) -> Tokens {
        open + 1..(self.after(open) - 1).max(open + 1)
    }

    /// The positions in a run that are in none of its brackets, up to the first unmatched one.
    pub fn top_level(&self, tokens: Tokens) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tokens.start), |&at| Some(self.after(at)))
            .take_while(move |&at| at < tokens.end && self.kind(at) != Kind::Close)
    }

    /// The parts of a run between top-level separators, without empty ones.
    pub fn split(
        &self,
        tokens: Tokens,
        is_separator: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = Tokens> {
        let (mut start, end) = (tokens.start, tokens.end);
        let ends = self.top_level(tokens).filter(move |&at| is_separator(at)).chain([end]);
        ends.map(move |end| std::mem::replace(&mut start, end + 1)..end).filter(|it| !it.is_empty())
    }

    pub fn arguments(&self, open: usize) -> impl Iterator<Item = Tokens> {
        self.split(self.inside(open), |at| self.sign(at) == b',')
    }

    /// The bracket that opens the block of the header at this position.
    pub fn block(&self, header: usize) -> Option<usize> {
        const LONGEST_HEADER: usize = 256;
        let opens_block = |at: usize| match self.language {
            Language::Python => self.sign(at) == b':' && self.kind(at) == Kind::Open,
            _ if self.sign(at) != b'{' => false,
            // Braces in a header belong to a pattern, a literal or a type, and more of it follows.
            Language::Go => {
                self.starts_line(self.after(at))
                    || self.kind(self.after(at)) == Kind::Close
                    || matches!(self.text(self.after(at)), "else" | ",")
            }
            _ => self.sign(self.after(at)) != b'=',
        };
        self.top_level(header..usize::MAX)
            .take(LONGEST_HEADER)
            .take_while(|&at| self.language == Language::Go || self.sign(at) != b';')
            .take_while(|&at| self.text(at) != "=>")
            .find(|&at| opens_block(at))
    }

    /// The position after the statement that starts here, not counting a semicolon.
    pub fn statement_end(&self, start: usize) -> usize {
        let ends_before = |at: usize| match self.language {
            _ if self.sign(at) == b';' => true,
            Language::Rust => false,
            Language::Python => self.starts_line(at),
            _ => {
                self.starts_line(at) && ![at - 1, at].iter().any(|&it| self.kind(it) == Kind::Mark)
            }
        };
        let rest = self.top_level(self.after(start)..usize::MAX).take_while(|&at| !ends_before(at));
        self.after(rest.last().unwrap_or(start))
    }

    /// The position after the `.name` and `(…)` that continue an expression from here.
    pub fn chain_end(&self, mut at: usize) -> usize {
        loop {
            match self.sign(at) {
                b'.' if self.kind(at + 1) == Kind::Word => at += 2,
                b'(' if !self.starts_line(at) => at = self.after(at),
                _ => return at,
            }
        }
    }

    /// The first word of the dotted name that ends here.
    pub fn name_start(&self, mut at: usize) -> usize {
        while matches!(self.before(at, 1), "." | "::")
            && self.kind(at.wrapping_sub(2)) == Kind::Word
        {
            at -= 2;
        }
        at
    }

    /// What a string holds between its quotes, with escapes as written.
    pub fn contents(&self, at: usize) -> &'a str {
        let text = self.text(at).trim_start_matches(char::is_alphabetic).trim_matches('#');
        let is_triple = text.len() >= 6 && (text.starts_with("\"\"\"") || text.starts_with("'''"));
        let quotes = if is_triple { 3 } else { 1 };
        text.get(quotes..text.len().saturating_sub(quotes)).unwrap_or_default()
    }

    /// The offset of a token's first byte.
    pub fn start(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(self.source.len(), |token| token.start as usize)
    }

    /// The offset after the last token before this position.
    pub fn end_before(&self, at: usize) -> usize {
        self.tokens[..at.min(self.tokens.len())].last().map_or(0, |token| token.end as usize)
    }

    pub fn bytes(&self, tokens: &Tokens) -> Range<usize> {
        let start = self.start(tokens.start);
        start..self.end_before(tokens.end).max(start)
    }

    /// How far into its line an offset is.
    pub fn column(&self, offset: usize) -> usize {
        let before = &self.source.as_bytes()[..offset];
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        before.len() - memrchr(b'\n', before).map_or(0, |newline| newline + 1)
    }

    pub fn comments_in(&self, bytes: Range<usize>) -> &[Range<usize>] {
        let rest = &self.comments[self.comments.partition_point(|it| it.start < bytes.start)..];
        &rest[..rest.iter().take_while(|comment| comment.start < bytes.end).count()]
    }

    /// The comments between this token and the one before it.
    pub fn comments_before(&self, at: usize) -> &[Range<usize>] {
        self.comments_in(self.end_before(at)..self.start(at))
    }

    /// Where the comments on the item at this position begin. A blank line parts a comment from
    /// the item, and one that trails earlier code or documents the module is not the item's.
    pub fn lead(&self, item: usize) -> usize {
        let mut start = self.start(item);
        for comment in self.comments_before(item).iter().rev() {
            let gap = &self.source.as_bytes()[comment.end..start];
            let trails = item > 0
                && self.starts_line(item)
                && self.on_one_line(self.end_before(item)..comment.start);
            if trails
                || memchr_iter(b'\n', gap).nth(1).is_some()
                || self.documents_module(comment)
                || self.is_indented_under(comment, item)
            {
                break;
            }
            start = comment.start;
        }
        start
    }

    /// Where an item ends, with the comments that trail it.
    pub fn trail(&self, item: &Tokens) -> usize {
        let next = (item.end..)
            .find(|&at| at >= self.tokens.len() || !matches!(self.text(at), "" | ";" | ","));
        let end = self.end_before(item.end);
        let comments = self.comments_in(end..self.start(next.unwrap_or(item.end))).iter();
        let trailing = comments.take_while(|comment| {
            self.on_one_line(end..comment.start) || self.is_indented_under(comment, item.start)
        });
        trailing.last().map_or(end, |comment| comment.end)
    }

    pub fn documents_module(&self, comment: &Range<usize>) -> bool {
        let text = &self.source[comment.clone()];
        ["//!", "/*!", "#!"].iter().any(|opening| text.starts_with(opening))
    }

    pub fn on_one_line(&self, bytes: Range<usize>) -> bool {
        memchr(b'\n', &self.source.as_bytes()[bytes]).is_none()
    }

    fn is_indented_under(&self, comment: &Range<usize>, item: usize) -> bool {
        self.language == Language::Python
            && self.column(comment.start) > self.column(self.start(item))
    }
}
