//! Looks for some words in code, all at once.

use std::collections::BTreeSet;

use regex::bytes::{Regex, RegexBuilder};

/// A search for whole words, which may be paths.
#[derive(Debug, Clone)]
pub struct Search<'a> {
    words: BTreeSet<&'a str>,
    pattern: Regex,
}

impl<'a> Search<'a> {
    /// One for these words, if there are any.
    pub fn new(words: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let words = BTreeSet::from_iter(words.into_iter().filter(|it| !it.is_empty()));
        words.first()?;
        // Backwards, so that a word is tried before any that it starts with.
        let any = Vec::from_iter(words.iter().rev().map(|it| regex::escape(it))).join("|");
        let pattern =
            RegexBuilder::new(&any).size_limit(usize::MAX).build().expect("the words are escaped");
        Some(Self { words, pattern })
    }

    /// Those that some code has.
    pub fn in_code(&self, code: &[u8]) -> BTreeSet<&'a str> {
        let joins =
            |at: usize| code.get(at).is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_');
        let (mut found, mut from) = (BTreeSet::new(), 0);
        while let Some(hit) = self.pattern.find_at(code, from) {
            from = hit.start() + 1;
            if hit.start() == 0 || !joins(hit.start() - 1) {
                let ends = (from..=hit.end()).filter(|&end| !joins(end) || code[end - 1] == b'/');
                found.extend(ends.filter_map(|end| {
                    self.words.get(str::from_utf8(&code[hit.start()..end]).ok()?)
                }));
            }
        }
        found
    }
}
