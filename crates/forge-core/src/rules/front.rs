//! Front matter as people write it. It looks like YAML and often is not: to YAML, `globs: *.rs` is
//! an alias, `forbid: #\[allow` is a comment and `"\bword"` holds a backspace.

use super::Problem;

/// The keys of a rule, with Cursor's own last.
pub const KEYS: [&str; 10] = [
    "scope",
    "description",
    "stages",
    "globs",
    "priority",
    "enforce",
    "severity",
    "forbid",
    "forbid_command",
    "alwaysApply",
];

/// A file divided into its front matter and its text.
#[derive(Default)]
pub struct Document<'a> {
    /// The keys, in order.
    pub entries: Vec<Entry<'a>>,
    /// What follows them.
    pub body: String,
    /// Lines that belong to no key, and a missing fence.
    pub problems: Vec<Problem>,
}

/// One key with its value.
pub struct Entry<'a> {
    /// The key's line, from 1.
    pub line: usize,
    /// The key as it was written.
    pub key: &'a str,
    /// What follows the colon, then the lines that continue it, each trimmed.
    lines: Vec<&'a str>,
}

impl<'a> Document<'a> {
    /// Reads any text. With no front matter, all of it is the body.
    pub fn read(text: &'a str) -> Self {
        let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
        let is_fence =
            |line: &&str| line.trim().len() >= 3 && line.trim().bytes().all(|b| b == b'-');
        let first = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or_default();
        let mut document = Self::default();
        let mut body = &lines[first..];
        if let [opening, rest @ ..] = body
            && is_fence(opening)
        {
            let end = rest.iter().position(is_fence).unwrap_or_else(|| {
                document.complain(first + 1, "the front matter never ends; add a line `---`");
                rest.iter().position(|line| line.trim().is_empty()).unwrap_or(rest.len())
            });
            document.take(&rest[..end], first + 2);
            body = rest.get(end + 1..).unwrap_or_default();
        }
        document.body = body.join("\n").trim().to_owned();
        document
    }

    /// Reads the lines between the fences, of which the first has the number `start`.
    fn take(&mut self, lines: &[&'a str], start: usize) {
        // No key of a rule holds another, so one that is indented under another stands for itself.
        let is_slip = |key: &str, last: &Entry<'_>| {
            known(key).and(known(last.key)).is_some() && !last.is_block()
        };
        let mut margin = None;
        for (line, text) in (start..).zip(lines) {
            let (indent, text) = (text.len() - text.trim_start().len(), text.trim());
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let is_nested = indent > *margin.get_or_insert(indent);
            match (keyed(text), self.entries.last_mut()) {
                (Some((key, value)), last)
                    if !is_nested || last.as_ref().is_some_and(|last| is_slip(key, last)) =>
                {
                    self.entries.push(Entry { line, key, lines: vec![value] });
                }
                (_, Some(last)) if is_nested || text.starts_with(['-', ']', '"', '\'']) => {
                    last.lines.push(text);
                }
                _ => self.complain(line, "this line is not `key: value`"),
            }
        }
    }

    fn complain(&mut self, line: usize, message: &str) {
        self.problems.push(Problem { line, message: message.into() });
    }
}

impl Entry<'_> {
    /// The value as prose, on one line.
    pub fn prose(&self) -> String {
        let joined = self.lines[usize::from(self.is_block())..].join(" ");
        quoted(joined.trim()).unwrap_or_else(|| joined.trim().to_owned())
    }

    /// The value as a list: dashed, in brackets, or one item to a line.
    pub fn items(&self) -> Vec<String> {
        let lines = self.lines[usize::from(self.is_block())..].iter().map(|line| uncommented(line));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        let joined = lines.join(" ");
        let listed = match joined.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(inside) => divide(inside),
            // Quoted items with no brackets around them.
            None if joined.starts_with(['"', '\'']) && lines.len() == 1 => divide(&joined),
            None => None,
        };
        let undashed =
            || lines.iter().map(|line| line.strip_prefix("- ").unwrap_or(line)).collect();
        let items = listed.unwrap_or_else(undashed).into_iter().map(str::trim);
        let items = items.filter(|item| !matches!(*item, "" | "-" | "null" | "~"));
        items.map(|item| quoted(item).unwrap_or_else(|| item.to_owned())).collect()
    }

    fn is_block(&self) -> bool {
        matches!(self.lines[0], "|" | "|-" | "|+" | ">" | ">-" | ">+")
    }
}

/// The key that is meant, whatever its case and word breaks, in the singular or the plural.
pub fn known(key: &str) -> Option<&'static str> {
    let plain =
        |key: &str| key.replace(['_', '-'], "").to_lowercase().trim_end_matches('s').to_owned();
    KEYS.into_iter().find(|known| plain(known) == plain(key))
}

fn keyed(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text.split_once(':')?;
    let key = key.trim_end();
    let key = key.strip_prefix('"').and_then(|key| key.strip_suffix('"')).unwrap_or(key);
    let is_name = key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
    is_name.then_some((key, value.trim()))
}

/// The characters of a text that stand outside quoted items, with their places.
fn bare(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut rest = 0;
    text.char_indices().filter(move |&(at, c)| {
        if at >= rest && matches!(c, '"' | '\'') {
            let before = text[..at].trim_end();
            if before.is_empty() || before == "-" || before.ends_with(['[', ',']) {
                rest = at + quote_length(&text[at..]).unwrap_or_default();
            }
        }
        at >= rest
    })
}

/// A comment has space on both sides of its `#`, so that `#\[allow` and `#fff` are values.
fn uncommented(line: &str) -> &str {
    let opens = |&(at, c): &(usize, char)| {
        c == '#'
            && (at == 0 || line[..at].ends_with(char::is_whitespace))
            && line[at + 1..].starts_with(char::is_whitespace)
    };
    bare(line).find(opens).map_or(line, |(at, _)| line[..at].trim_end())
}

/// Splits at commas outside quotes and brackets. Gives `None` for what only looked like a list, as
/// `[a-z]+[0-9]` does.
fn divide(text: &str) -> Option<Vec<&str>> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, c) in bare(text).filter(|&(at, _)| !text[..at].ends_with('\\')) {
        match c {
            '[' | '{' | '(' => depth += 1,
            ']' => depth = depth.checked_sub(1)?,
            '}' | ')' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                items.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    items.push(&text[start..]);
    Some(items)
}

/// The length of the quoted string that a text starts with, quotes included.
fn quote_length(text: &str) -> Option<usize> {
    let mut chars = text.char_indices().peekable();
    let (_, quote) = chars.next().filter(|(_, c)| matches!(c, '"' | '\''))?;
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            ('"', '\\') => _ = chars.next(),
            ('\'', '\'') if chars.next_if(|&(_, next)| next == '\'').is_some() => {}
            _ if c == quote => return Some(at + 1),
            _ => {}
        }
    }
    None
}

/// What a text holds, if all of it is one quoted string. Only a quote or a backslash is escaped.
fn quoted(text: &str) -> Option<String> {
    // A word processor curls the quotes, and a pattern that kept them would never match.
    let curled = |(open, close)| text.strip_prefix::<char>(open)?.strip_suffix::<char>(close);
    if let Some(inside) = [('‘', '’'), ('“', '”')].into_iter().find_map(curled) {
        return Some(inside.to_owned());
    }
    (quote_length(text)? == text.len()).then(|| {
        let inside = &text[1..text.len() - 1];
        if text.starts_with('\'') {
            inside.replace("''", "'")
        } else {
            Vec::from_iter(inside.split("\\\\").map(|piece| piece.replace("\\\"", "\""))).join("\\")
        }
    })
}
