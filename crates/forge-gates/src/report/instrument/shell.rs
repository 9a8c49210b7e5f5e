//! Splits a shell line into simple commands and words, each with its place, so that a word can be
//! edited and every other byte left alone.

use std::ops::Range;

/// A program and its arguments, without redirections.
#[derive(Default)]
pub struct Command<'a> {
    pub words: Vec<Word>,
    /// From the first word to the last word or redirection.
    pub span: Range<usize>,
    /// The operator that follows: `&&`, `|`, `;` and so on, or nothing at the end.
    pub then: &'a str,
}

pub struct Word {
    /// The word without its quotes. Expansions are kept as written.
    pub text: String,
    pub span: Range<usize>,
}

/// The commands of `line`, or `None` if it has an open quote or a here-document.
pub fn parse(line: &str) -> Option<Vec<Command<'_>>> {
    let mut commands = vec![Command::default()];
    let mut at = 0;
    let mut is_target = false;
    while at < line.len() {
        let rest = &line[at..];
        let command = commands.last_mut()?;
        if let Some(blank) = regex!(r"^(?:[ \t]+|\\\n|#.*)").find(rest) {
            at += blank.end();
        } else if rest.starts_with("<<") {
            return None;
        } else if let Some(redirection) = regex!(r"^\d*[<>][>&|]?").find(rest) {
            at += redirection.end();
            is_target = true;
        } else if let Some(operator) = regex!(r"^(?:(?:&&|\|\|?)\s*|[;&()\n])").find(rest) {
            command.then = operator.as_str().trim_end_matches([' ', '\t', '\n']);
            commands.push(Command::default());
            at += operator.end();
        } else {
            let (text, length) = word(rest)?;
            let span = at..at + length;
            at = span.end;
            command.span =
                if command.span.is_empty() { span.start } else { command.span.start }..at;
            if !std::mem::take(&mut is_target) {
                command.words.push(Word { text, span });
            }
        }
    }
    Some(commands)
}

/// The word at the start of `text`, and its length as written.
fn word(text: &str) -> Option<(String, usize)> {
    let mut value = String::new();
    // What would close each open quote or expansion, innermost last.
    let mut open: Vec<char> = Vec::new();
    let mut chars = text.char_indices().peekable();
    while let Some((at, char)) = chars.next() {
        match (open.last().copied(), char) {
            (None, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>') => {
                return Some((value, at));
            }
            (Some(close), _) if char == close => {
                open.pop();
                value.extend(Some(char).filter(|char| !matches!(char, '\'' | '"')));
            }
            (Some('\''), _) => value.push(char),
            (_, '\\') => value.push(chars.next()?.1),
            (Some('"'), '\'') => value.push(char),
            (_, '\'' | '"') => open.push(char),
            (innermost, _) => {
                value.push(char);
                let bracket = chars.next_if(|&(_, next)| char == '$' && matches!(next, '(' | '{'));
                value.extend(bracket.map(|(_, bracket)| bracket));
                open.extend(match (bracket, char) {
                    (Some((_, '{')), _) => Some('}'),
                    (Some(_), _) => Some(')'),
                    (None, '(') if innermost == Some(')') => Some(')'),
                    (None, '`') => Some('`'),
                    _ => None,
                });
            }
        }
    }
    open.is_empty().then_some((value, text.len()))
}

/// `text` as one word, for a POSIX shell or for Python's `shlex`.
pub fn quote(text: &str) -> String {
    if regex!(r"^[A-Za-z0-9_/.,:=+@-]+$").is_match(text) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Replacements within a line. Those at one place are made in the order given.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn replace(&mut self, span: Range<usize>, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// The part `within` of `line`, edited.
    pub fn apply(mut self, line: &str, within: Range<usize>) -> String {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        let mut edited = String::new();
        let mut at = within.start;
        for (span, text) in self.0 {
            edited += &line[at..span.start.max(at)];
            edited += &text;
            at = at.max(span.end);
        }
        edited + &line[at..within.end]
    }
}
