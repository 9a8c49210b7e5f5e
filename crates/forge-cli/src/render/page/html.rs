//! Writes HTML in which only a literal template is markup. Every value is cleaned and escaped.

use std::fmt::Display;

use forge_core::markup;
use forge_core::report::discretion::Discretion;
use jiff::Timestamp;

/// Adds a template to a page. Each `{}` takes a value as text, and each `{prose}` one with code spans.
macro_rules! put {
    ($html:expr, $template:literal $(, $value:expr)* $(,)?) => {
        $html.put($template, &[$(&$value),*])
    };
}
pub(super) use put;

/// Part of a page.
pub struct Html<'a> {
    pub discretion: &'a Discretion,
    text: String,
}

/// How something is marked. Each has a sign as well as a colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Bad,
    Warn,
    Info,
    Good,
    Idle,
}

impl<'a> Html<'a> {
    pub fn new(discretion: &'a Discretion) -> Self {
        Self { discretion, text: String::new() }
    }

    pub fn put(&mut self, template: &'static str, values: &[&dyn Display]) {
        let mut rest = template;
        for value in values {
            let (before, hole) =
                rest.split_once('{').expect("a template has a hole for each value");
            let (kind, after) = hole.split_once('}').expect("a hole is closed");
            self.text.push_str(before);
            let value = self.discretion.text(&value.to_string());
            if kind == "prose" {
                self.prose(&value)
            } else {
                self.escape(&value)
            }
            rest = after;
        }
        debug_assert!(values.is_empty() || !rest.contains('{'), "a hole is left in {template}");
        self.text.push_str(rest);
    }

    /// A word in a coloured capsule.
    pub fn pill(&mut self, tone: Tone, word: impl Display) {
        put!(self, r#"<span class="pill {}">{}</span>"#, tone, word);
    }

    /// Opens a section.
    pub fn section(&mut self, id: &'static str, title: &'static str) {
        put!(self, r#"<section id="{}"><h2>{}</h2>"#, id, title);
    }

    /// What a section says when it has nothing to show.
    pub fn empty(&mut self, words: &'static str) {
        put!(self, r#"<p class="card empty">{prose}</p>"#, words);
    }

    /// Opens a table that scrolls sideways where it must, as far as its first row.
    pub fn table(&mut self, name: &'static str, head: &[&'static str]) {
        put!(
            self,
            r#"<div class="scroll" tabindex="0" role="group" aria-label="{}"><table><thead><tr>"#,
            name
        );
        for cell in head {
            match cell.strip_prefix('#') {
                Some(cell) => put!(self, r#"<th class="number">{}</th>"#, cell),
                None => put!(self, "<th>{}</th>", cell),
            }
        }
        put!(self, "</tr></thead><tbody>");
    }

    pub fn end_table(&mut self) {
        put!(self, "</tbody></table></div>");
    }

    /// Says how many of a list are left out, if any are.
    pub fn rest(&mut self, total: usize, shown: usize) {
        if total > shown {
            put!(self, r#"<p class="dim">And {} more.</p>"#, total - shown);
        }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    fn prose(&mut self, text: &str) {
        for (piece, is_span) in markup::spans(text) {
            self.text.extend(is_span.then_some("<code>"));
            self.escape(piece);
            self.text.extend(is_span.then_some("</code>"));
        }
    }

    fn escape(&mut self, text: &str) {
        self.text.push_str(&quick_xml::escape::escape(text));
    }
}

impl Display for Tone {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Bad => "bad",
            Self::Warn => "warn",
            Self::Info => "info",
            Self::Good => "good",
            Self::Idle => "idle",
        })
    }
}

/// To the minute. The page says once that its times are UTC.
pub fn time(at: Timestamp) -> impl Display {
    at.strftime("%Y-%m-%d %H:%M")
}

/// In its two largest units.
pub fn duration(millis: u64) -> String {
    match millis / 1000 {
        0 => format!("{millis} ms"),
        1..60 => format!("{}.{} s", millis / 1000, millis % 1000 / 100),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

/// A part of a whole, for a style.
pub fn percent(part: u64, whole: u64) -> String {
    format!("{:.2}%", (100.0 * part as f64 / whole.max(1) as f64).min(100.0))
}
