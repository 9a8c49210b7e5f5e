//! Gives words their values: variables, substitutions, `~`, braces and field splitting.

use super::mark::{self, BREAK, CLOSE, COMMA, OPEN, UNKNOWN};
use super::pattern;
use super::walk::{Shell, Stream};
use super::word::{Part, Word, is_name};

/// Whether unquoted values are split into fields and read as globs.
#[derive(Clone, Copy, PartialEq)]
enum Splitting {
    On,
    Off,
}

/// Whether `text` has the form `name=value` or `name+=value`.
pub fn is_assignment(text: &str) -> bool {
    let (name, rest) = text.split_at(text.bytes().take_while(|&byte| is_name(byte)).count());
    !name.is_empty() && (rest.starts_with('=') || rest.starts_with("+="))
}

impl Shell<'_> {
    /// The fields that `word` gives. Globs stay marked, so that only a writer pays for listing folders.
    pub fn fields(&mut self, word: &Word) -> Vec<String> {
        let text = self.expand(word, Splitting::On);
        if text.is_ascii() {
            let is_quoted =
                word.iter().any(|part| matches!(part, Part::Quoted(_) | Part::Unsplit(_)));
            return if text.is_empty() && !is_quoted { Vec::new() } else { vec![text] };
        }
        let words = pattern::braces(text, |bytes| self.budget.afford_repeat(bytes));
        let fields = words.iter().flat_map(|word| word.split(BREAK));
        fields.filter(|field| !field.is_empty()).map(str::to_owned).collect()
    }

    /// The value of `word` where Bash does not split it, as in an assignment or a heredoc.
    pub fn text(&mut self, word: &Word) -> String {
        self.expand(word, Splitting::Off)
    }

    fn expand(&mut self, word: &[Part], splitting: Splitting) -> String {
        let mut text = String::new();
        for part in word {
            let value = match part {
                Part::Bare(bare) => self.bare(bare, text.is_empty(), splitting),
                Part::Quoted(quoted) => quoted.clone(),
                Part::Unsplit(inner) => self.text(inner),
                Part::Variable(name, operator, operand) => {
                    split(self.parameter(name, operator, operand), splitting)
                }
                Part::Output(body) => {
                    let output = self.subshell(|shell| shell.run(body, Stream::Unknown));
                    split(self.drain(output).trim_end_matches('\n').to_owned(), splitting)
                }
                Part::Array(words) => {
                    let elements: Vec<_> =
                        words.iter().flat_map(|word| self.fields(word)).collect();
                    elements.join(&BREAK.to_string())
                }
                Part::Opaque(inner) => {
                    self.text(inner);
                    mark::unknown()
                }
            };
            self.budget.spend(value.len() + 1);
            if text.is_empty() { text = value } else { text.push_str(&value) }
        }
        text
    }

    fn bare(&mut self, bare: &str, starts_word: bool, splitting: Splitting) -> String {
        let marked = |text: &str| -> String {
            let special = |c| match c {
                _ if splitting == Splitting::Off => c,
                '{' => OPEN,
                ',' => COMMA,
                '}' => CLOSE,
                _ => mark::wildcard(c),
            };
            text.chars().map(special).collect()
        };
        let is_start =
            |before: &str| before.is_empty() || (is_assignment(before) && before.ends_with('='));
        match bare.split_once('~') {
            Some((before, after)) if starts_word && is_start(before) => {
                let is_own = after.is_empty() || after.starts_with('/');
                let home = self.variable("HOME").filter(|_| is_own).unwrap_or_else(mark::unknown);
                format!("{before}{home}{}", marked(after))
            }
            _ => marked(bare),
        }
    }

    fn parameter(&mut self, name: &str, operator: &str, operand: &Word) -> String {
        match (operator, self.variable(name)) {
            (":-" | ":=" | "-", value) if value.as_ref().is_none_or(String::is_empty) => {
                self.text(operand)
            }
            ("%" | "%%" | "#" | "##", Some(value)) if !value.contains(UNKNOWN) => {
                let affix = self.expand(operand, Splitting::On);
                let cost = value.len().saturating_mul(value.len()).saturating_mul(affix.len()) / 64;
                if affix.contains(UNKNOWN) || !self.budget.afford_repeat(cost) {
                    return mark::unknown();
                }
                strip(&value, operator, &affix).to_owned()
            }
            (_, value) => value.unwrap_or_else(mark::unknown),
        }
    }
}

fn split(value: String, splitting: Splitting) -> String {
    let special = |c: char| if c.is_ascii_whitespace() { BREAK } else { mark::wildcard(c) };
    if splitting == Splitting::On { value.chars().map(special).collect() } else { value }
}

/// Applies `${value%affix}` and its three relatives.
fn strip<'a>(value: &'a str, operator: &str, affix: &str) -> &'a str {
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let mut kept = cuts.filter_map(|(head, tail)| {
        let (cut, kept) = if operator.starts_with('#') { (head, tail) } else { (tail, head) };
        pattern::matches(affix, cut).then_some(kept)
    });
    if matches!(operator, "#" | "%%") { kept.next() } else { kept.next_back() }.unwrap_or(value)
}
