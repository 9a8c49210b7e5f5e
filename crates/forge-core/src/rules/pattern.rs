//! A pattern in a file's content. The hook starts afresh for each call and cannot afford to compile
//! every pattern, so each carries literals of which any match holds one.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};

/// The most literals that are looked for in place of a pattern.
const MAX_NEEDLES: usize = 24;

/// Plain text, or a regular expression if it has any of `\^$*+?()[]{}|`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern {
    source: String,
    /// With ASCII in lower case. Empty if a match need hold no literal.
    needles: Vec<String>,
}

impl Pattern {
    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    pub(super) fn is_plain(&self) -> bool {
        is_plain(&self.source)
    }

    /// Says `false` only if a text, given with ASCII in lower case, has no match.
    pub(super) fn may_match(&self, folded: &str) -> bool {
        self.needles.is_empty() || self.needles.iter().any(|needle| folded.contains(needle))
    }

    /// Where `after` first has a match that `before` did not have, or had fewer times.
    pub(super) fn gained(&self, before: &str, after: &str) -> Option<usize> {
        let regex = if self.is_plain() { None } else { Some(compile(&self.source).ok()?) };
        let find = |text: &str| match &regex {
            Some(regex) => {
                Vec::from_iter(regex.find_iter(text.as_bytes()).map(|found| found.range()))
            }
            None => {
                text.match_indices(&self.source).map(|(at, found)| at..at + found.len()).collect()
            }
        };
        let mut had = BTreeMap::<_, usize>::new();
        for range in find(before) {
            *had.entry(before.as_bytes()[range].trim_ascii()).or_default() += 1;
        }
        // Lines that were there already use up the allowance first, so that the new one is named.
        let old_lines: std::collections::BTreeSet<_> = before.lines().collect();
        let mut matches = find(after);
        matches.sort_by_cached_key(|range| !old_lines.contains(line_at(after, range.start)));
        let is_new = |range: &std::ops::Range<usize>| {
            let left = had.entry(after.as_bytes()[range.clone()].trim_ascii()).or_default();
            left.checked_sub(1).map(|fewer| *left = fewer).is_none()
        };
        matches.into_iter().find(is_new).map(|range| range.start)
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        let refuse = |cause: &str| {
            format!(
                "`{source}` is read as a regular expression, and {cause}; for the text itself write `{}`",
                regex::escape(source)
            )
        };
        if source.trim().is_empty() || source.contains(['\n', '\r']) {
            return Err("a pattern is one line, and not a blank one".into());
        }
        if is_plain(source) {
            return Ok(Self { source: source.into(), needles: vec![source.to_ascii_lowercase()] });
        }
        let hir = regex_syntax::parse(source).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => refuse(&format!("is not one: {}", error.kind())),
            regex_syntax::Error::Translate(error) => {
                refuse(&format!("is not one: {}", error.kind()))
            }
            other => refuse(&other.to_string()),
        })?;
        if has_empty_group(&hir) {
            return Err(refuse("its `()` stands for nothing"));
        }
        if compile(source).map_err(|_| refuse("is too large"))?.is_match(b"") {
            return Err(refuse("matches even an empty text"));
        }
        Ok(Self { source: source.into(), needles: needles(&hir).unwrap_or_default() })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

/// `^` and `$` are the ends of a line, however lines end.
pub(super) fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).multi_line(true).crlf(true).build()
}

fn is_plain(source: &str) -> bool {
    !source.contains(['\\', '^', '$', '*', '+', '?', '(', ')', '[', ']', '{', '}', '|'])
}

fn line_at(text: &str, at: usize) -> &str {
    let at = text.floor_char_boundary(at);
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    text[start..].lines().next().unwrap_or_default()
}

fn has_empty_group(hir: &Hir) -> bool {
    matches!(hir.kind(), HirKind::Capture(group) if *group.sub.kind() == HirKind::Empty)
        || hir.kind().subs().iter().any(has_empty_group)
}

/// Literals of which every match holds one, as long as can be found.
fn needles(hir: &Hir) -> Option<Vec<String>> {
    let mut found = match hir.kind() {
        HirKind::Capture(group) => needles(&group.sub)?,
        HirKind::Repetition(repeated) if repeated.min > 0 => needles(&repeated.sub)?,
        HirKind::Alternation(choices) => {
            choices.iter().map(needles).collect::<Option<Vec<_>>>()?.concat()
        }
        HirKind::Concat(parts) => {
            let tails =
                (0..parts.len()).map(|start| prefixes(&Hir::concat(parts[start..].to_vec())));
            let shortest = |set: &Vec<String>| set.iter().map(String::len).min();
            // Past a few letters, one more filters less than one more literal costs.
            let worth = |set: &Vec<String>| {
                (
                    shortest(set).map(|length| length.min(4)),
                    std::cmp::Reverse(set.len()),
                    shortest(set),
                )
            };
            tails.chain(parts.iter().map(needles)).flatten().max_by_key(worth)?
        }
        _ => prefixes(hir)?,
    };
    found.sort();
    found.dedup();
    (found.len() <= MAX_NEEDLES).then_some(found)
}

/// The literals with one of which every match starts.
fn prefixes(hir: &Hir) -> Option<Vec<String>> {
    let sequence = Extractor::new().extract(hir);
    // A literal may have been cut short within a character.
    let whole = |bytes: &[u8]| {
        let start = bytes.utf8_chunks().next()?.valid();
        (!start.is_empty()).then(|| start.to_ascii_lowercase())
    };
    let literals = sequence.literals()?.iter().map(|literal| whole(literal.as_bytes()));
    let mut found = literals.collect::<Option<Vec<_>>>()?;
    found.sort();
    found.dedup_by(|longer, shorter| longer.starts_with(shorter.as_str()));
    (1..=MAX_NEEDLES).contains(&found.len()).then_some(found)
}
