//! Digests code in a form that formatters do not change.

use super::code::{Code, Tokens};
use super::language::Language;
use super::lexer::Kind;
use super::truth::is_literal;
use crate::digest::Digest;

/// Digests runs of tokens through one reused buffer.
pub(super) struct Fingerprinter<'a> {
    code: &'a Code<'a>,
    buffer: Vec<u8>,
}

impl<'a> Fingerprinter<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        Self { code, buffer: Vec::with_capacity(1024) }
    }

    pub fn digest(&mut self, tokens: impl Iterator<Item = usize>) -> Digest {
        self.buffer.clear();
        tokens.for_each(|at| self.write(at));
        Digest::of(&self.buffer)
    }

    /// The digest with each run of literals blanked, so that a longer list keeps its shape too.
    pub fn shape(&mut self, tokens: Tokens) -> Digest {
        const BLANK: u8 = 1;
        self.buffer.clear();
        for at in tokens {
            let is_minus = self.code.sign(at) == b'-' && self.code.kind(at + 1) == Kind::Number;
            if !is_minus && !is_literal(self.code, at) {
                self.write(at);
            } else if self.buffer.last() != Some(&BLANK) {
                self.buffer.push(BLANK);
            }
        }
        Digest::of(&self.buffer)
    }

    fn write(&mut self, at: usize) {
        let code = self.code;
        match code.kind(at) {
            Kind::Mark if matches!(code.sign(at), b',' | b';') => {}
            Kind::Open if self.is_optional(at) => {}
            Kind::Close if self.is_optional(code.link(at)) => {}
            _ if code.sign(at) != 0 => self.buffer.push(code.sign(at)),
            Kind::Text | Kind::Template => {
                self.buffer.push(b'"');
                self.write_string(code.contents(at).as_bytes());
                self.buffer.push(0);
            }
            _ => {
                self.buffer.extend_from_slice(code.text(at).as_bytes());
                self.buffer.push(0);
            }
        }
    }

    /// Leaves out carriage returns, and the escapes that depend on the choice of quotes.
    fn write_string(&mut self, mut rest: &[u8]) {
        while let Some(at) = memchr::memchr2(b'\r', b'\\', rest) {
            let is_kept = rest[at] == b'\\' && !matches!(rest.get(at + 1), Some(b'"' | b'\''));
            self.buffer.extend_from_slice(&rest[..at + usize::from(is_kept)]);
            rest = &rest[at + 1..];
        }
        self.buffer.extend_from_slice(rest);
    }

    /// Whether formatters add and remove this pair: parentheses around a whole expression or an
    /// arrow's parameters, and braces around the body of a Rust closure or match arm.
    fn is_optional(&self, open: usize) -> bool {
        let code = self.code;
        let (previous, next) = (open.wrapping_sub(1), code.after(open));
        match code.sign(open) {
            b'{' => {
                code.language == Language::Rust && matches!(code.text(previous), "=>" | "|" | "||")
            }
            b'(' => {
                let starts = match code.kind(previous) {
                    Kind::Word => {
                        matches!(
                            code.text(previous),
                            "assert" | "return" | "async" | "if" | "in" | "with"
                        )
                    }
                    Kind::Mark => matches!(code.sign(previous), 0 | b'=' | b',' | b':'),
                    kind => kind == Kind::Open,
                };
                starts
                    && (code.kind(next) == Kind::Close
                        || code.starts_line(next) && code.kind(next) != Kind::Mark
                        || matches!(code.text(next), "," | ";" | ":" | "=>"))
            }
            _ => false,
        }
    }
}
