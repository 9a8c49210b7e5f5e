//! The anchors of a page: GitHub's, those of the tools that make sites, and those written in HTML.

use std::collections::BTreeMap;

use super::Page;

/// What stands in a page for text that a tool fills in, with headings of its own.
const INCLUDES: [&str; 9] =
    ["\n:::", "--8<--", "{%", "{{", "{!", "\nimport ", "```{", "<!--@include", "<!-- @include"];

/// GitHub's anchor for a heading.
pub(super) fn slug(heading: &str) -> String {
    // Combining marks stay too.
    let stays = |it: &char| {
        it.is_alphanumeric()
            || matches!(it, ' ' | '-' | '_' | '\u{300}'..='\u{36f}' | '\u{900}'..='\u{dff}' | '\u{fe0f}')
    };
    heading
        .to_lowercase()
        .chars()
        .filter(stays)
        .map(|it| if it == ' ' { '-' } else { it })
        .collect()
}

/// What every tool's anchor for a heading has in common.
pub(super) fn letters(text: &str) -> String {
    text.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect()
}

impl Page {
    /// Its headings' anchors on GitHub, where one that is repeated gets a number.
    pub(super) fn slugs(&self) -> impl Iterator<Item = String> {
        let mut seen = BTreeMap::<String, usize>::new();
        self.headings.iter().map(move |heading| {
            let slug = slug(&heading.text);
            match *seen.entry(slug.clone()).and_modify(|it| *it += 1).or_default() {
                0 => slug,
                earlier => format!("{slug}-{earlier}"),
            }
        })
    }

    /// Whether a link to this fragment of it may lead somewhere.
    pub(super) fn may_have(&self, fragment: &str, is_site: bool) -> bool {
        let lower = fragment.to_lowercase();
        let wanted = lower.trim_start_matches("user-content-");
        let is_line =
            wanted.strip_prefix('l').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        if matches!(wanted, "" | "top" | "readme") || is_line || self.slugs().any(|it| it == wanted)
        {
            return true;
        }
        let is_generic =
            wanted.starts_with(['/', '!', ':']) || wanted.starts_with("fn") || wanted.contains('=');
        if is_generic || !matches!(self.file.extension(), Some("md" | "mdx" | "markdown")) {
            return true;
        }
        let text = self.text.to_lowercase();
        let is_declared = |(at, _): (usize, &str)| {
            let (before, after) =
                (text[..at].trim_end_matches(['"', '\'']), &text[at + wanted.len()..]);
            let before =
                before.trim_end_matches("user-content-").trim_end_matches(['"', '\'', ' ']);
            let is_attribute = ["id=", "name=", "id =", "name =", "{#", "{ #", "{: #", "{/* #"]
                .iter()
                .any(|it| before.ends_with(it));
            (is_attribute && !after.starts_with(|c: char| c.is_alphanumeric() || c == '-'))
                || after.starts_with(")=")
        };
        let loose = letters(wanted);
        let in_html = |(at, _): (usize, &str)| {
            let heading = text[at..].split("</h").next().unwrap_or_default();
            text[at + 2..].starts_with(|c: char| c.is_ascii_digit())
                && letters(&without_tags(heading)) == loose
        };
        if text.match_indices(wanted).any(is_declared) || text.match_indices("<h").any(in_html) {
            return true;
        }
        // Tools differ over punctuation, accents and the numbers of repeated headings.
        let bare = letters(wanted.trim_end_matches(|c: char| c.is_ascii_digit()));
        let is_alike = |heading: &str| {
            let own = letters(heading);
            own == loose || own == bare || !own.is_ascii()
        };
        let indented = text
            .lines()
            .map(str::trim_start)
            .filter(|it| it.starts_with("##") || it.starts_with("=== "));
        let has_component =
            self.text.split("\n<").skip(1).any(|it| it.starts_with(char::is_uppercase));
        is_site
            && (self.headings.iter().map(|it| it.text.as_str()).chain(indented).any(is_alike)
                || has_component
                || text.contains("\nlayout:")
                || self.headings.is_empty()
                || INCLUDES.iter().any(|it| text.contains(it) || text.starts_with(it.trim_start())))
    }

    /// The one anchor that differs from a fragment only in punctuation, a leading number or a slip.
    pub(super) fn nearest_anchor(&self, fragment: &str) -> Option<String> {
        let core = |text: &str| letters(text.trim_start_matches(|c: char| !c.is_alphabetic()));
        let wanted = core(fragment);
        let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
        let is_near = |slug: &String| {
            let own = core(slug);
            digits(&own) == digits(&wanted)
                && strsim::damerau_levenshtein(&own, &wanted) <= usize::from(wanted.len() >= 8)
        };
        let mut near = self.slugs().filter(is_near);
        near.next().filter(|_| near.next().is_none())
    }
}

fn without_tags(html: &str) -> String {
    html.split('<').map(|piece| piece.split_once('>').map_or(piece, |it| it.1)).collect()
}
