//! Reads one shell word into its pieces: quotes, variables and substitutions.

use super::parser::{Node, Parser};

/// The pieces of a word, in order.
pub type Word = Vec<Part>;

/// One piece of a word.
pub enum Part {
    /// Unquoted text, in which braces, wildcards and `~` are special.
    Bare(String),
    /// Text that stands for itself.
    Quoted(String),
    /// Pieces between double quotes, whose values are not split into fields.
    Unsplit(Word),
    /// `$name` or `${name…}`, with an operator such as `:-` and its operand.
    Variable(String, &'static str, Word),
    /// What a command prints.
    Output(Node),
    /// The elements in `name=(…)`.
    Array(Vec<Word>),
    /// An unknown value whose pieces may still run commands: arithmetic, or `<(…)`.
    Opaque(Word),
}

/// How far to look for the `))` that tells arithmetic from two subshells.
const MAX_ARITHMETIC: usize = 256;

/// Whether `byte`, unquoted, ends a word.
pub fn is_delimiter(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

/// Whether `byte` may be part of a variable's name.
pub fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Decodes backslash escapes as `$'…'`, `printf` and `echo -e` do.
pub fn unescape(text: &str) -> String {
    let mut decoded = String::new();
    let mut parser = Parser::new(text, 0);
    loop {
        decoded.push_str(parser.until(|byte| byte == b'\\'));
        if !parser.eat("\\") {
            return decoded;
        }
        let (radix, most) = if parser.eat("x") { (16, 2) } else { (8, 3) };
        let length = parser.rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let (digits, rest) = parser.rest.split_at(length);
        parser.rest = rest;
        match u8::from_str_radix(digits, radix).map_err(|_| parser.character()) {
            Ok(code) => decoded.push(code.into()),
            Err("n") => decoded.push('\n'),
            Err("t") => decoded.push('\t'),
            Err(same @ ("\\" | "'" | "\"")) => decoded.push_str(same),
            Err(other) => decoded.extend(["\\", other]),
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads a word, or nothing if an operator or the end comes next.
    pub fn word(&mut self) -> Option<Word> {
        let word = self.unquoted(is_delimiter);
        (!word.is_empty()).then_some(word)
    }

    /// Reads all of the text as the body of a heredoc with an unquoted delimiter.
    pub fn document(&mut self) -> Word {
        vec![self.interpolated(None)]
    }

    /// Reads `((…))` if it comes next.
    pub fn arithmetic(&mut self) -> Option<Word> {
        let inside = self.rest.strip_prefix("((")?;
        let mut open = 1;
        let end = inside.bytes().take(MAX_ARITHMETIC).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        })?;
        self.rest = inside[end..].strip_prefix("))")?;
        Some(self.inner(&inside[..end]).document())
    }

    /// Consumes one character, or nothing at the end.
    pub fn character(&mut self) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.chars().next().map_or(0, char::len_utf8));
        self.rest = rest;
        taken
    }

    fn unquoted(&mut self, ends: fn(u8) -> bool) -> Word {
        let mut word = Vec::new();
        loop {
            let bare = self.until(|byte| ends(byte) || b"\\'\"$`".contains(&byte));
            if !bare.is_empty() {
                word.push(Part::Bare(bare.to_owned()));
            }
            if self.eat("\\\n") {
                continue;
            }
            let part = if self.eat("\\") {
                Some(Part::Quoted(self.character().to_owned()))
            } else if self.eat("'") {
                let text = self.until(|byte| byte == b'\'');
                self.eat("'");
                Some(Part::Quoted(text.to_owned()))
            } else if self.eat("$'") {
                Some(Part::Quoted(unescape(self.escaped_until(b'\''))))
            } else if self.eat("\"") || self.eat("$\"") {
                Some(self.interpolated(Some(b'"')))
            } else if self.rest.starts_with(['$', '`']) {
                self.nested(Self::expansion)
            } else if self.eat("<(") || self.eat(">(") {
                self.nested(|parser| Part::Opaque(vec![Part::Output(parser.substitution())]))
            } else if bare.ends_with(['=', '!', '@', '+', '*', '?']) && self.eat("(") {
                let words = self.nested(|parser| parser.words_until(|parser| parser.eat(")")));
                // After anything but `=`, this is an extended glob such as `!(a|b)`.
                words.map(|words| {
                    if bare.ends_with('=') { Part::Array(words) } else { Part::Opaque(Vec::new()) }
                })
            } else {
                return word;
            };
            word.extend(part);
        }
    }

    fn interpolated(&mut self, quote: Option<u8>) -> Part {
        let (mut word, mut text) = (Vec::new(), String::new());
        loop {
            text.push_str(self.until(|byte| b"\\$`".contains(&byte) || Some(byte) == quote));
            if self.eat("\\") {
                match self.character() {
                    "\n" => {}
                    special @ ("$" | "`" | "\\") => text.push_str(special),
                    "\"" if quote.is_some() => text.push('"'),
                    other => text.extend(["\\", other]),
                }
                continue;
            }
            word.push(Part::Quoted(std::mem::take(&mut text)));
            if self.rest.is_empty() || self.eat("\"") {
                return Part::Unsplit(word);
            }
            word.extend(self.nested(Self::expansion));
        }
    }

    /// Consumes text through the first `end` that no backslash precedes, and returns it without `end`.
    pub fn escaped_until(&mut self, end: u8) -> &'a str {
        let start = self.rest;
        loop {
            self.until(|byte| byte == end || byte == b'\\');
            let length = start.len() - self.rest.len();
            if self.character() != "\\" {
                return &start[..length];
            }
            self.character();
        }
    }

    fn expansion(&mut self) -> Part {
        if self.eat("`") {
            let text = self.escaped_until(b'`').replace("\\`", "`").replace("\\$", "$");
            return Part::Output(self.inner(&text).script());
        }
        self.eat("$");
        if let Some(expression) = self.arithmetic() {
            Part::Opaque(expression)
        } else if self.eat("(") {
            Part::Output(self.substitution())
        } else if self.eat("{") {
            self.braced_variable()
        } else {
            let is_special = |c: char| c.is_ascii_digit() || "@*#?$!-".contains(c);
            let is_special = self.rest.starts_with(is_special);
            match if is_special { self.character() } else { self.until(|byte| !is_name(byte)) } {
                "" => Part::Quoted("$".to_owned()),
                name => Part::Variable(name.to_owned(), "", Vec::new()),
            }
        }
    }

    fn braced_variable(&mut self) -> Part {
        let name = self.until(|byte| !is_name(byte) && byte != b'@').to_owned();
        let _ = self.eat("[@]") || self.eat("[*]");
        let operators = [":-", ":=", ":?", "-", "%%", "%", "##", "#"];
        let operator = operators.into_iter().find(|operator| self.eat(operator)).unwrap_or("");
        let operand = self.unquoted(|byte| byte == b'}');
        self.eat("}");
        if name.is_empty() || (operator.is_empty() && !operand.is_empty()) {
            Part::Opaque(operand)
        } else {
            Part::Variable(name, operator, operand)
        }
    }
}
