//! Writes text from a file, a tool or a model so that it stays text, in a terminal and in Markdown.

use std::fmt::Write;

/// Whether a character would drive a terminal, or reorder what a reader sees.
fn is_steering(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text without its control characters and its marks of direction. Lines and tabs stay.
pub fn printable(text: &str) -> String {
    text.replace(is_steering, "")
}

/// The same JSON, with those characters as escapes.
pub fn printable_json(json: String) -> String {
    if !json.contains(is_steering) {
        return json;
    }
    let spell = |c| if is_steering(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(spell).collect()
}

/// Breaks lines between words to fit a terminal, and indents what follows. Tables, fenced blocks and
/// commands in backticks stay whole, so that they can be copied.
pub fn wrapped(text: &str, columns: usize) -> String {
    let (mut out, mut is_fenced) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        is_fenced ^= line.starts_with("```");
        if is_fenced || line.trim_start().starts_with('|') {
            out.push_str(line);
            continue;
        }
        let depth = line.len() - line.trim_start_matches(' ').len();
        let (mut used, mut is_code) = (0, false);
        let words = line.split_inclusive(|c| {
            is_code ^= c == '`';
            c == ' ' && !is_code
        });
        for word in words {
            let width = word.trim_end().chars().count();
            if width > 0 && used > depth + 2 && used + width > columns {
                out.truncate(out.trim_end_matches(' ').len());
                out.extend(["\n", &" ".repeat(depth + 2)]);
                used = depth + 2;
            }
            out.push_str(word);
            used += word.chars().count();
        }
    }
    out
}

/// The pieces of a text, each with whether it is a code span. Unless its backticks plainly pair, it has none.
pub fn spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let has_spans = text.matches('`').count().is_multiple_of(2)
        && !text.contains("``")
        && !text.contains("\\`");
    text.split(move |c| has_spans && c == '`').zip([false, true].into_iter().cycle())
}

/// Text on one line, with nothing in it that Markdown, HTML or GitHub would act on. Its own code spans stay.
pub fn inline(text: &str) -> String {
    let text = printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut written = String::new();
    let span = |written: &mut String, text: &str| {
        // Backticks that touch would make one fence.
        written.extend(written.ends_with('`').then_some(' '));
        written.push_str(&code(text));
    };
    for (piece, is_span) in spans(text.trim()) {
        if is_span {
            span(&mut written, piece);
            continue;
        }
        for (at, word) in piece.split(' ').enumerate() {
            written.extend((at > 0).then_some(' '));
            if is_live(word) { span(&mut written, word) } else { escape(word, &mut written) }
        }
    }
    written
}

/// Whether GitHub would make a link, a mention, an emoji or a formula of a word, whatever is escaped in it.
fn is_live(word: &str) -> bool {
    let leads = |sign: &str, next: fn(char) -> bool| {
        word.match_indices(sign).any(|(at, _)| word[at + sign.len()..].starts_with(next))
    };
    word.contains("://")
        || word.to_ascii_lowercase().contains("www.")
        || leads("@", |_| true)
        || leads("#", char::is_numeric)
        || word.trim_start_matches(['(', '$']).contains('$')
        || (word.starts_with(':') && word[1..].contains(':'))
}

fn escape(word: &str, written: &mut String) {
    for (at, c) in word.char_indices() {
        let needs_it = match c {
            '_' => {
                !(word[..at].ends_with(char::is_alphanumeric)
                    && word[at + 1..].starts_with(char::is_alphanumeric))
            }
            '#' | '>' | '-' | '+' | '=' => written.is_empty(),
            '.' | ')' => {
                at > 0 && at + 1 == word.len() && written.bytes().all(|it| it.is_ascii_digit())
            }
            c => "\\`*[<&~".contains(c),
        };
        written.extend(needs_it.then_some('\\').into_iter().chain([c]));
    }
}

/// The name that JSON has for a value.
pub fn word(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("a name is valid JSON").replace('"', "")
}

/// A code span.
pub fn code(text: &str) -> String {
    let text = printable(&text.replace(['\n', '\r'], " "));
    let ticks = fence(&text, 1);
    let pad = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A code block.
pub fn block(text: &str) -> String {
    let text = printable(text);
    let ticks = fence(&text, 3);
    format!("{ticks}text\n{}\n{ticks}\n", text.trim_end())
}

fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(1).max(least))
}

/// A table of cells that are Markdown already, padded so that it reads in a terminal too.
pub fn table<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    const WIDEST: usize = 44;
    let escaped = |row: [String; N]| row.map(|cell| cell.replace('|', "\\|"));
    let rows: Vec<_> = std::iter::once(head.map(str::to_owned)).chain(rows).map(escaped).collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .filter(|&width| width <= WIDEST)
            .max()
            .unwrap_or(3)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let rule = widths.map(|width| "-".repeat(width));
    let mut text = String::new();
    for row in [&rows[0], &rule].into_iter().chain(&rows[1..]) {
        row.iter().zip(widths).for_each(|(cell, width)| _ = write!(text, "| {cell:width$} "));
        text.push_str("|\n");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_is_wrapped_and_what_may_be_copied_is_not() {
        let text = "  fix: run `forge gate --json 1` and read all of it\n| a long | row that stays whole |\n```\na block that stays whole too\n```\nok    short\n";
        assert_eq!(
            wrapped(text, 20),
            text.replace(
                "run `forge gate --json 1` and",
                "run\n    `forge gate --json 1`\n    and"
            )
            .replace("all of it", "all of\n    it")
        );
    }

    #[test]
    fn nothing_becomes_a_link_a_mention_or_a_list() {
        let texts = [
            "ask @team about #12 at https://a.example or WWW.a.example :tada:",
            "1. costs $1 of $2, not $x$",
            "`a`@b`c`",
            "a `\u{1b}`<b>` @\u{202e}c",
        ];
        insta::assert_snapshot!(texts.map(inline).join("\n"), @r"
        ask `@team` about `#12` at `https://a.example` or `WWW.a.example` `:tada:`
        1\. costs $1 of $2, not `$x$`
        `a` `@b` `c`
        a \`\`\<b>\` `@c`
        ");
        assert_eq!(block("``\u{7}`\n<b>"), "````text\n```\n<b>\n````\n");
    }

    #[test]
    fn nothing_steers_a_terminal() {
        let text = "a\u{1b}[2J\u{9b}\r\u{202e}b\u{2066}\tעב\n";
        assert_eq!(printable(text), "a[2Jb\tעב\n");
        let json = printable_json(serde_json::to_string(text).unwrap());
        assert_eq!(printable(&json), json);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }

    #[test]
    fn nothing_becomes_markup() {
        let texts = [
            "`test_a` now fails: <img src=x> *b* [c](d) a_b _c_",
            "# one ` tick <b>",
            "- a\n\n# b",
            "\\`<b>`",
        ];
        let rows = texts.map(|text| [inline(text), code(&text.replace('a', "|"))]);
        insta::assert_snapshot!(table(["Text", "Code"], rows) + &block("```\n<b>"), @r"
        | Text                | Code                   |
        | ------------------- | ---------------------- |
        | `test_a` now fails: \<img src=x> \*b\* \[c](d) a_b \_c\_ | `` `test_\|` now f\|ils: <img src=x> *b* [c](d) \|_b _c_ `` |
        | \# one \` tick \<b> | `` # one ` tick <b> `` |
        | \- a # b            | `- \|  # b`            |
        | \\\`\<b>\`          | `` \`<b>` ``           |
        ````text
        ```
        <b>
        ````
        ");
    }
}
