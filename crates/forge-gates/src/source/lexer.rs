//! Splits source text of any language into tokens and comments, and pairs its brackets.
//!
//! It accepts any text. A Python block becomes a bracket pair too: its colon opens it, and an empty
//! token closes it.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3, memmem};

use super::language::Language;

/// Deeper brackets are read as plain marks, which bounds the work that nesting can multiply.
pub(super) const MAX_DEPTH: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A string, character or regular expression.
    Text,
    /// A string with code in it.
    Template,
    Open,
    Close,
    /// An operator or punctuation.
    Mark,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token {
    pub start: u32,
    pub end: u32,
    /// For a bracket, its mate. For any other token, the bracket that it is in, or `u32::MAX`.
    pub link: u32,
    pub kind: Kind,
    /// The byte of a bracket or of a one-byte mark; otherwise 0.
    pub sign: u8,
    /// Whether it is the first on its line; in Python, on its logical line.
    pub starts_line: bool,
}

/// The tokens and the comments of a text, which must be shorter than `u32::MAX / 2` bytes.
pub(super) fn lex(language: Language, text: &str) -> (Vec<Token>, Vec<Range<usize>>) {
    let mut lexer = Lexer {
        language,
        bytes: text.as_bytes(),
        tokens: Vec::with_capacity(text.len() / 4),
        comments: Vec::new(),
        open: Vec::new(),
        inside: u32::MAX,
        indents: Vec::new(),
        statement: (0, 0),
        starts_line: true,
    };
    lexer.run(if text.starts_with('\u{feff}') { 3 } else { 0 });
    (lexer.tokens, lexer.comments)
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

struct Lexer<'a> {
    language: Language,
    bytes: &'a [u8],
    tokens: Vec<Token>,
    comments: Vec<Range<usize>>,
    /// The brackets not yet closed, and the last of them.
    open: Vec<u32>,
    inside: u32,
    /// The indentation of the header of each open Python block.
    indents: Vec<usize>,
    /// The first token and the indentation of the current Python statement.
    statement: (usize, usize),
    starts_line: bool,
}

impl Lexer<'_> {
    fn run(&mut self, mut at: usize) {
        let is_python = self.language == Language::Python;
        let mut line_start = at;
        loop {
            while self.byte(at) == b' ' {
                at += 1;
            }
            let Some(&byte) = self.bytes.get(at) else { break };
            if is_python && self.starts_line && byte > b' ' && byte != b'#' {
                self.start_statement(at - line_start);
            }
            at = match byte {
                _ if is_word_byte(byte) => self.word(at),
                b'(' | b'[' | b'{' => self.open(at),
                b')' | b']' | b'}' => self.close(at),
                b',' | b'.' | b';' => self.push(Kind::Mark, byte, at..at + 1),
                b'\n' => {
                    self.starts_line |= !is_python || self.open.len() == self.indents.len();
                    line_start = at + 1;
                    at + 1
                }
                0..=b' ' => at + 1,
                b'"' | b'\'' | b'`' => self.quoted(at, at),
                b'/' => self.slash(at),
                b'#' if self.hash_starts_comment(at) => self.line_comment(at),
                b'\\' if is_python => (self.line_end(at) + 1).min(self.bytes.len()),
                b':' if is_python && self.colon_opens_block(at) => {
                    self.indents.push(self.statement.1);
                    self.open(at)
                }
                _ => self.mark(at),
            };
        }
        while !self.open.is_empty() {
            self.close_unwritten();
        }
    }

    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    fn text(&self, token: &Token) -> &[u8] {
        &self.bytes[token.start as usize..token.end as usize]
    }

    fn line_end(&self, at: usize) -> usize {
        memchr(b'\n', &self.bytes[at..]).map_or(self.bytes.len(), |length| at + length)
    }

    #[inline]
    fn push(&mut self, kind: Kind, sign: u8, bytes: Range<usize>) -> usize {
        let (start, end) = (bytes.start as u32, bytes.end as u32);
        let starts_line = std::mem::take(&mut self.starts_line);
        self.tokens.push(Token { start, end, link: self.inside, kind, sign, starts_line });
        bytes.end
    }

    fn word(&mut self, start: usize) -> usize {
        let mut end = start + 1;
        while is_word_byte(self.byte(end)) {
            end += 1;
        }
        if self.bytes[start].is_ascii_digit() {
            if self.byte(end) == b'.' && self.byte(end + 1).is_ascii_digit() {
                end += 1 + self.bytes[end + 1..].iter().take_while(|&&b| is_word_byte(b)).count();
            }
            return self.push(Kind::Number, 0, start..end);
        }
        if end - start <= 2 && matches!(self.byte(end), b'"' | b'\'' | b'#') {
            match (self.language, &self.bytes[start..end], self.byte(end)) {
                (Language::Rust, b"r" | b"br" | b"cr", b'"' | b'#') => return self.raw(start, end),
                (Language::Rust | Language::Python, prefix, b'"' | b'\'')
                    if prefix.iter().all(|letter| b"bcfrtuBFRU".contains(letter)) =>
                {
                    return self.quoted(start, end);
                }
                _ => {}
            }
        }
        self.push(Kind::Word, 0, start..end)
    }

    /// A Rust raw string or raw identifier.
    fn raw(&mut self, start: usize, hashes: usize) -> usize {
        let quote = hashes + self.bytes[hashes..].iter().take_while(|&&b| b == b'#').count();
        if self.byte(quote) != b'"' {
            return quote;
        }
        let closing = [b"\"", &self.bytes[hashes..quote]].concat();
        self.push(Kind::Text, 0, start..self.past(quote + 1, &closing))
    }

    fn past(&self, from: usize, closing: &[u8]) -> usize {
        memmem::find(&self.bytes[from..], closing)
            .map_or(self.bytes.len(), |length| from + length + closing.len())
    }

    fn quoted(&mut self, start: usize, at: usize) -> usize {
        use Language::{Go, JavaScript, Python, Rust, Scripted};
        let quote = self.bytes[at];
        let is_triple = self.bytes[at..].starts_with(&[quote; 3]);
        let end = match (self.language, quote) {
            (JavaScript, b'`') => Some(self.template_end(at)),
            (Go, b'`') => Some(self.past(at + 1, b"`")),
            (Rust, b'"') => self.string_end(at + 1, &[quote], quote),
            // A lifetime, unless one character or an escape comes before the next quote.
            (Rust, b'\'') if self.byte(at + 2) != quote && self.byte(at + 1).is_ascii() => {
                (self.byte(at + 1) == b'\\').then(|| self.line_string_end(at)).flatten()
            }
            // An apostrophe in the prose of JSX or of a here-document.
            (JavaScript | Scripted, b'\'')
                if self.byte(at.wrapping_sub(1)).is_ascii_alphabetic() =>
            {
                None
            }
            _ if is_triple => self.string_end(at + 3, &[quote; 3], quote),
            _ => self.line_string_end(at),
        };
        let Some(end) = end else { return self.push(Kind::Mark, quote, at..at + 1) };
        let has_code = match self.language {
            Python => self.bytes[start..at].iter().any(|letter| b"fFt".contains(letter)),
            JavaScript => quote == b'`' && memmem::find(&self.bytes[at..end], b"${").is_some(),
            _ => false,
        };
        self.push(if has_code { Kind::Template } else { Kind::Text }, 0, start..end)
    }

    fn line_string_end(&self, quote: usize) -> Option<usize> {
        self.string_end(quote + 1, &self.bytes[quote..=quote], b'\n')
    }

    /// Where a string ends, unless the text does first or `stop` comes unescaped.
    fn string_end(&self, mut at: usize, closing: &[u8], stop: u8) -> Option<usize> {
        loop {
            at += memchr3(closing[0], b'\\', stop, self.bytes.get(at..)?)?;
            match self.bytes[at] {
                b'\\' => at += if self.byte(at + 1) == b'\r' { 3 } else { 2 },
                b'\n' => return None,
                _ if self.bytes[at..].starts_with(closing) => return Some(at + closing.len()),
                _ => at += 1,
            }
        }
    }

    fn template_end(&self, start: usize) -> usize {
        let mut awaited = vec![b'`'];
        let mut at = start + 1;
        while let (Some(&closing), Some(&byte)) = (awaited.last(), self.bytes.get(at)) {
            at += 1;
            match (closing, byte) {
                (_, b'\\') => at += 1,
                _ if byte == closing => drop(awaited.pop()),
                (b'`', b'$') if self.byte(at) == b'{' => {
                    awaited.push(b'}');
                    at += 1;
                }
                (b'}', b'{') => awaited.push(b'}'),
                (b'}', b'`') => awaited.push(b'`'),
                (b'}', b'"' | b'\'') => at = self.line_string_end(at - 1).unwrap_or(at),
                _ => {}
            }
        }
        at.min(self.bytes.len())
    }

    fn slash(&mut self, at: usize) -> usize {
        let is_script = self.language == Language::JavaScript;
        match self.byte(at + 1) {
            _ if matches!(self.language, Language::Python | Language::Scripted) => self.mark(at),
            // An address in the prose of JSX.
            b'/' if is_script
                && [&b"http:"[..], b"https:"].iter().any(|s| self.bytes[..at].ends_with(s)) =>
            {
                at + 2
            }
            b'/' => self.line_comment(at),
            b'*' => self.block_comment(at),
            _ => match is_script.then(|| self.regex_end(at)).flatten() {
                Some(end) => self.push(Kind::Text, 0, at..end),
                None => self.mark(at),
            },
        }
    }

    fn regex_end(&self, start: usize) -> Option<usize> {
        let last = self.tokens.last()?;
        let awaits_value = match last.kind {
            Kind::Open => true,
            Kind::Mark => !matches!(last.sign, b'<' | b'>'),
            Kind::Word => matches!(self.text(last), b"return" | b"case" | b"await"),
            _ => false,
        };
        let (mut at, mut in_class) = (start + 1, false);
        while awaits_value && !matches!(self.byte(at), 0 | b'\r' | b'\n') {
            match self.bytes[at] {
                b'\\' if self.byte(at + 1) > b' ' => at += 1,
                b'[' | b']' => in_class = self.bytes[at] == b'[',
                b'/' if !in_class => return Some(at + 1),
                _ => {}
            }
            at += 1;
        }
        None
    }

    fn hash_starts_comment(&self, at: usize) -> bool {
        self.language == Language::Python
            || self.language == Language::Scripted
                && (self.starts_line || self.bytes[at - 1].is_ascii_whitespace())
    }

    fn line_comment(&mut self, start: usize) -> usize {
        let end = self.line_end(start);
        self.comments.push(start..end - usize::from(self.bytes[end - 1] == b'\r'));
        end
    }

    fn block_comment(&mut self, start: usize) -> usize {
        let (mut at, mut depth) = (start + 2, 1);
        while depth > 0 && at < self.bytes.len() {
            at = memchr2(b'*', b'/', &self.bytes[at..]).map_or(self.bytes.len(), |n| at + n + 1);
            match (self.byte(at - 1), self.byte(at)) {
                (b'*', b'/') => (at, depth) = (at + 1, depth - 1),
                (b'/', b'*') if self.language == Language::Rust => {
                    (at, depth) = (at + 1, depth + 1)
                }
                _ => {}
            }
        }
        self.comments.push(start..at);
        at
    }

    fn mark(&mut self, at: usize) -> usize {
        let (sign, length) = match [self.byte(at), self.byte(at + 1), self.byte(at + 2)] {
            [b'=' | b'!', b'=', b'='] => (0, 3),
            [b'=' | b'!' | b'<' | b'>' | b':', b'=', _] | [b'=' | b'-', b'>', _] => (0, 2),
            [b':', b':', _] if self.language != Language::Python => (0, 2),
            [b'&', b'&', _] | [b'|', b'|', _] => (0, 2),
            [b'?', b'.', _] if self.language == Language::JavaScript => (b'.', 2),
            [sign, ..] => (sign, 1),
        };
        self.push(Kind::Mark, sign, at..at + length)
    }

    fn open(&mut self, at: usize) -> usize {
        if self.open.len() >= MAX_DEPTH {
            return self.push(Kind::Mark, 0, at..at + 1);
        }
        self.inside = self.tokens.len() as u32;
        self.open.push(self.inside);
        self.push(Kind::Open, self.bytes[at], at..at + 1)
    }

    fn close(&mut self, at: usize) -> usize {
        let sign = self.bytes[at];
        let opening = if sign == b')' { b'(' } else { sign - 2 };
        let mut open = self.open[self.indents.len()..].iter().rev();
        // Only a brace may close over others, so a stray bracket spoils no more than its block.
        match open.position(|&open| self.tokens[open as usize].sign == opening) {
            Some(unclosed) if unclosed == 0 || sign == b'}' => {
                (0..unclosed).for_each(|_| self.close_unwritten());
                self.pair(sign, at..at + 1)
            }
            _ => self.push(Kind::Mark, 0, at..at + 1),
        }
    }

    fn close_unwritten(&mut self) {
        let end = self.tokens.last().map_or(0, |token| token.end as usize);
        let starts_line = std::mem::take(&mut self.starts_line);
        self.pair(b'}', end..end);
        self.starts_line = starts_line;
    }

    fn pair(&mut self, sign: u8, bytes: Range<usize>) -> usize {
        self.tokens[self.inside as usize].link = self.tokens.len() as u32;
        let end = self.push(Kind::Close, sign, bytes);
        self.open.pop();
        self.inside = self.open.last().copied().unwrap_or(u32::MAX);
        end
    }

    fn start_statement(&mut self, indent: usize) {
        while self.indents.pop_if(|header| *header >= indent).is_some() {
            self.close_unwritten();
        }
        self.statement = (self.tokens.len(), indent);
    }

    fn colon_opens_block(&self, at: usize) -> bool {
        let is_first = self.open.last().is_none_or(|&open| (open as usize) < self.statement.0);
        let keyword = self.tokens.get(self.statement.0).map_or(&[][..], |token| self.text(token));
        is_first
            && self.open.len() == self.indents.len()
            && self.open.len() < MAX_DEPTH
            && self.byte(at + 1) != b'='
            && (matches!(
                keyword,
                b"def" | b"class" | b"async" | b"if" | b"elif" | b"else" | b"for"
            ) || matches!(keyword, b"while" | b"try" | b"except" | b"finally" | b"with")
                || matches!(keyword, b"match" | b"case"))
    }
}
