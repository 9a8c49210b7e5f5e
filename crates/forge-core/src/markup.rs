//! Writes Markdown in which text from a file, a tool or a model stays text.

use std::fmt::Write;

/// Text on one line, with nothing in it that Markdown or HTML would act on. Its own code spans stay.
pub fn inline(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let has_spans =
        text.matches('`').count() % 2 == 0 && !text.contains("``") && !text.contains("\\`");
    let (mut written, mut in_span) = (String::new(), false);
    for (at, c) in text.char_indices() {
        let in_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        match c {
            '`' if has_spans => in_span = !in_span,
            _ if in_span => {}
            '_' if in_word() => {}
            '#' | '>' | '-' | '+' if at > 0 => {}
            '\\' | '`' | '*' | '_' | '[' | '<' | '&' | '~' | '#' | '>' | '-' | '+' => {
                written.push('\\')
            }
            _ => {}
        }
        written.push(c);
    }
    written
}

/// The name that JSON has for a value.
pub fn word(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("a name is valid JSON").replace('"', "")
}

/// A code span.
pub fn code(text: &str) -> String {
    let (ticks, text) = (fence(text, 1), text.replace(['\n', '\r'], " "));
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A code block.
pub fn block(text: &str) -> String {
    let ticks = fence(text, 3);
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
