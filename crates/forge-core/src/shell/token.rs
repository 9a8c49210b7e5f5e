//! Splits inline code into names, strings and signs, so that a call quoted in a string or a comment is
//! never taken for one that runs.

use super::parser::Parser;
use super::word::is_name;

/// A language that is given on the command line.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Awk,
    JavaScript,
    Perl,
    Python,
    Ruby,
}

/// A piece of inline code.
#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    /// An identifier or a number, with Perl's `$`.
    Name(&'a str),
    /// The inside of a string, and what opens an interpolation in it, if anything does.
    Text(&'a str, Option<&'static str>),
    /// Any other character, a line end, or the opening of a regular expression that was skipped.
    Sign(&'a str),
}

/// The tokens of `code`.
pub fn tokens(code: &str, language: Language) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut cursor = Parser::new(code, 0);
    let comment = if language == Language::JavaScript { "//" } else { "#" };
    let in_name = |byte| is_name(byte) || byte == b'$';
    loop {
        cursor.until(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
        let Some(first) = cursor.rest.bytes().next() else { return tokens };
        let follows_value = matches!(
            tokens.last(),
            Some(Token::Name(_) | Token::Text(..) | Token::Sign(")" | "]"))
        );
        if cursor.eat(comment) {
            cursor.until(|byte| byte == b'\n');
        } else if language == Language::JavaScript && cursor.eat("/*") {
            through(&mut cursor, "*/");
        } else if first == b'/' && language != Language::Python && !follows_value {
            cursor.character();
            cursor.escaped_until(b'/');
            tokens.push(Token::Sign("/"));
        } else if matches!(first, b'\'' | b'"' | b'`') {
            let is_prefix = |token: &mut Token<'_>| {
                language == Language::Python
                    && matches!(token, Token::Name("f" | "r" | "b" | "rf" | "fr" | "rb"))
            };
            let interpolation = match (language, first, tokens.pop_if(is_prefix)) {
                (_, _, Some(Token::Name(prefix))) if prefix.contains('f') => Some("{"),
                (Language::JavaScript, b'`', _) => Some("${"),
                (Language::Ruby, b'"', _) => Some("#{"),
                (Language::Perl, b'"', _) => Some("$"),
                _ => None,
            };
            let triple = ["'''", "\"\"\""]
                .into_iter()
                .find(|quotes| language == Language::Python && cursor.eat(quotes));
            let text = match triple {
                Some(quotes) => through(&mut cursor, quotes),
                None => {
                    cursor.character();
                    cursor.escaped_until(first)
                }
            };
            tokens.push(Token::Text(text, interpolation));
        } else if in_name(first) {
            tokens.push(Token::Name(cursor.until(|byte| !in_name(byte))));
        } else {
            tokens.push(Token::Sign(cursor.character()));
        }
    }
}

/// Consumes text through the first `end` that is not escaped, and returns it without `end`.
fn through<'a>(cursor: &mut Parser<'a>, end: &str) -> &'a str {
    let start = cursor.rest;
    loop {
        cursor.until(|byte| matches!(byte, b'\\' | b'\'' | b'"' | b'*'));
        let length = start.len() - cursor.rest.len();
        if cursor.rest.is_empty() || cursor.eat(end) {
            return &start[..length];
        }
        cursor.eat("\\");
        cursor.character();
    }
}
