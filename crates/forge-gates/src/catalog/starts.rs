//! Finds where an ID may start, at close to the speed of memory.
//!
//! Prefixes such as `req` and `fr` are everywhere in code, and numbers that follow a word are not.
//! So this looks for those numbers, and then back for a family's name.

use std::collections::BTreeSet;
use std::ops::Range;

/// How many bytes are ruled out at once, as the lanes of one integer.
const STRIDE: usize = 8;
const LANES: u64 = u64::from_le_bytes([1; STRIDE]);

/// The beginnings of a catalog's IDs.
#[derive(Debug, Clone, Default)]
pub(super) struct Starts {
    /// Names that a number follows, in upper case with `-` between words.
    families: Vec<String>,
    /// For each byte, whether a family's name ends with it.
    endings: [u128; 2],
    /// Texts that start an ID as they stand.
    literals: BTreeSet<String>,
}

impl Starts {
    pub(super) fn new(
        families: impl IntoIterator<Item = String>,
        literals: BTreeSet<String>,
    ) -> Self {
        let mut starts =
            Self { families: families.into_iter().collect(), endings: [0; 2], literals };
        for last in starts.families.iter().filter_map(|family| family.bytes().last()) {
            for byte in [last, last.to_ascii_lowercase()] {
                starts.endings[usize::from(byte >> 7)] |= 1 << (byte & 127);
            }
        }
        starts
    }

    /// Each literal, and each family's name with the first digit after it, in order.
    pub(super) fn find(&self, text: &str) -> Vec<Range<usize>> {
        let bytes = text.as_bytes();
        let mut found = Vec::new();
        let (previous, _) = bytes.as_chunks::<STRIDE>();
        let (current, _) = bytes.get(1..).unwrap_or_default().as_chunks::<STRIDE>();
        for (number, (previous, current)) in previous.iter().zip(current).enumerate() {
            let mut hits =
                digits_after_words(u64::from_le_bytes(*previous), u64::from_le_bytes(*current));
            while hits != 0 {
                self.look_back(
                    bytes,
                    number * STRIDE + 1 + hits.trailing_zeros() as usize / 8,
                    &mut found,
                );
                hits &= hits - 1;
            }
        }
        let rest = current.len() * STRIDE + 1..bytes.len();
        rest.filter(|&at| bytes[at].is_ascii_digit())
            .for_each(|at| self.look_back(bytes, at, &mut found));
        for literal in &self.literals {
            found
                .extend(memchr::memmem::find_iter(bytes, literal).map(|at| at..at + literal.len()));
        }
        found.sort_by_key(|start| start.start);
        found
    }

    #[inline(always)]
    fn look_back(&self, bytes: &[u8], digit: usize, found: &mut Vec<Range<usize>>) {
        let before = less_separator(&bytes[..digit]);
        if before
            .last()
            .is_some_and(|&last| self.endings[usize::from(last >> 7)] & (1 << (last & 127)) != 0)
        {
            self.match_families(before, digit, found);
        }
    }

    #[cold]
    fn match_families(&self, before: &[u8], digit: usize, found: &mut Vec<Range<usize>>) {
        for family in &self.families {
            let rest = family.rsplit('-').enumerate().try_fold(before, |text, (number, word)| {
                let text = if number == 0 { text } else { less_separator(text) };
                let (rest, end) = text.split_at(text.len().checked_sub(word.len())?);
                end.eq_ignore_ascii_case(word.as_bytes()).then_some(rest)
            });
            found.extend(rest.map(|rest| rest.len()..digit + 1));
        }
    }
}

/// Sets the top bit of each lane that holds a digit after a letter of any script, a `-` or a `_`,
/// give or take some signs.
fn digits_after_words(before: u64, bytes: u64) -> u64 {
    // Adding to the low seven bits carries into the top one exactly when they reach the limit.
    let below =
        |lanes: u64, limit: u64| !(((lanes & (LANES * 0x7f)) + LANES * (0x80 - limit)) | lanes);
    let digit = below(bytes ^ (LANES * u64::from(b'0')), 10);
    let word = !below(before, b'A'.into()) | below(before ^ (LANES * u64::from(b'-')), 1);
    digit & word & (LANES * 0x80)
}

fn less_separator(text: &[u8]) -> &[u8] {
    text.strip_suffix(b"-").or_else(|| text.strip_suffix(b"_")).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_finds_what_the_plain_pattern_finds(text in "(req|REQ|ui|-|_|1|23| |x|é){0,40}") {
            let pattern = regex::Regex::new("(?i)req[-_]?ui[-_]?[0-9]").unwrap();
            let expected: Vec<_> = pattern.find_iter(&text).map(|found| found.range()).collect();
            prop_assert_eq!(Starts::new(["REQ-UI".to_owned()], BTreeSet::new()).find(&text), expected);
        }
    }
}
