//! Marks that travel inside expanded text, so that a plain `String` can say which of its pieces are
//! unknown and which characters were unquoted. They are Unicode noncharacters, which text does not use.

/// A piece whose value the command line does not show.
pub const UNKNOWN: char = '\u{fdd0}';
/// The boundary between two fields.
pub const BREAK: char = '\u{fdd1}';
/// An unquoted `*`.
pub const STAR: char = '\u{fdd2}';
/// An unquoted `?`.
pub const ANY: char = '\u{fdd3}';
/// An unquoted `[`.
pub const CLASS: char = '\u{fdd4}';
/// An unquoted `{`.
pub const OPEN: char = '\u{fdd5}';
/// An unquoted `,`.
pub const COMMA: char = '\u{fdd6}';
/// An unquoted `}`.
pub const CLOSE: char = '\u{fdd7}';

/// The marks that make a field a glob.
pub const WILDCARDS: [char; 3] = [STAR, ANY, CLASS];

/// A value of which nothing is known.
pub fn unknown() -> String {
    UNKNOWN.into()
}

/// Marks `c` if it is a wildcard.
pub fn wildcard(c: char) -> char {
    match c {
        '*' => STAR,
        '?' => ANY,
        '[' => CLASS,
        _ => c,
    }
}

/// Marks every wildcard, for programs that expand a quoted pattern themselves.
pub fn pattern(text: &str) -> String {
    text.chars().map(wildcard).collect()
}

/// Turns brace marks back into the characters that were typed.
pub fn without_braces(text: &str) -> String {
    text.replace(OPEN, "{").replace(COMMA, ",").replace(CLOSE, "}")
}

/// Turns every mark but [`UNKNOWN`] back into the character that was typed.
pub fn literal(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let typed = |c| match c {
        STAR => '*',
        ANY => '?',
        CLASS => '[',
        BREAK => ' ',
        _ => c,
    };
    without_braces(text).chars().map(typed).collect()
}

/// The text as the caller sees it, with `_` for each unknown piece.
pub fn shown(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { literal(text).replace(UNKNOWN, "_") }
}
