//! Recognises IDs such as `REQ-001`, `FR-1.2` or `T001`, in any scheme.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::prose::is_unspaced;

/// An ID as it was written. Case and separators do not count in comparisons; padding does.
///
/// One that belongs to a feature has the feature's name before it: `001-login/FR-001`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct Id {
    text: String,
    key: String,
}

/// Prefixes that are IDs in any letter case, and need no number.
const WELL_KNOWN: [&str; 3] = ["REQ", "NFR", "FR"];

/// Prefixes of names that only look like IDs. No such name pads its number with a zero.
const STANDARDS: [&str; 17] = [
    "AES", "ARM", "BASE", "CVE", "CWE", "ECMA", "ED", "GPT", "HS", "IEC", "IEEE", "ISO", "PEP",
    "RFC", "RSA", "SHA", "UTF",
];
/// More of them, whose names never have a dash and two digits, as a category's IDs do: `HTTP-12`.
const TOPICS: [&str; 11] =
    ["DO", "EC", "ES", "HTML", "HTTP", "MD", "MP", "OAUTH", "SOC", "TLS", "V"];

/// The most letters in the first word of an ID.
const LONGEST_PREFIX: usize = 12;

impl Id {
    /// Takes any text as an ID.
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        let key = match text.rsplit_once('/') {
            Some((feature, local)) => format!("{}/{}", feature.to_lowercase(), key(local)),
            None => key(&text),
        };
        Self { key, text }
    }

    /// An ID as one feature defines it.
    pub fn within(feature: Option<&str>, local: &str) -> Self {
        Self::new(
            feature.map_or_else(|| local.to_owned(), |feature| [feature, "/", local].concat()),
        )
    }

    /// The feature that it belongs to.
    pub fn feature(&self) -> Option<&str> {
        self.text.rsplit_once('/').map(|(feature, _)| feature)
    }

    /// The ID as its own feature writes it.
    pub fn local(&self) -> &str {
        after_feature(&self.text)
    }

    /// The one of these that it means: itself, or with no feature the only one that it is short for.
    pub fn among<'a>(&'a self, known: impl IntoIterator<Item = &'a Self>) -> &'a Self {
        let mut alike = known.into_iter().filter(|other| other.key() == self.key);
        alike.next().filter(|first| alike.all(|other| other == *first)).unwrap_or(self)
    }

    /// Whether it is made from the name of a requirement that has no number.
    pub fn is_named(&self) -> bool {
        let local = self.local();
        !local.starts_with(char::is_uppercase)
            && local.contains(char::is_alphabetic)
            && token(local) != Some(local.len())
    }

    /// The ID as it was written.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// What comes before its first number, in upper case: `REQ-AUTH` for `req_auth_7`.
    pub fn family(&self) -> &str {
        if self.is_named() { "" } else { family(self.key()) }
    }

    /// What comes before its number, as it was written: `req_auth_` for `req_auth_7`.
    pub fn stem(&self) -> &str {
        before_number(self.local())
    }

    /// The ID of which this one is a dotted child.
    pub fn parent(&self) -> Option<Self> {
        self.local().rsplit_once('.').map(|(parent, _)| Self::within(self.feature(), parent))
    }

    /// The form in which it is compared within its feature.
    pub(crate) fn key(&self) -> &str {
        after_feature(&self.key)
    }

    /// Whether any part of its family is one of these.
    pub(crate) fn is_of(&self, prefixes: &[&str]) -> bool {
        self.family().split('-').any(|part| prefixes.contains(&part))
    }

    pub(crate) fn is_well_known(&self) -> bool {
        self.is_of(&WELL_KNOWN)
    }
}

fn after_feature(text: &str) -> &str {
    text.rsplit_once('/').map_or(text, |(_, local)| local)
}

/// A name as an ID: `Two-Factor Login` is `two-factor-login`.
pub(crate) fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect::<Vec<_>>().join("-")
}

/// The form in which IDs are compared: upper case, with one `-` between words and numbers.
pub(crate) fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len() + 1);
    let mut last = '-';
    let (prefix, text) = text.split_at(mixed_prefix(text));
    key.extend(prefix.chars().map(|c| c.to_ascii_uppercase()));
    for c in text.chars().map(|c| if c == '_' { '-' } else { c }) {
        if (c.is_ascii_digit() && last.is_alphabetic()) || (c.is_alphabetic() && last.is_numeric())
        {
            key.push('-');
        }
        key.extend(c.to_uppercase());
        last = c;
    }
    key
}

pub(crate) fn family(key: &str) -> &str {
    before_number(key).trim_end_matches('-')
}

fn before_number(id: &str) -> &str {
    let from = mixed_prefix(id);
    &id[..id[from..].find(|c: char| c.is_ascii_digit()).map_or(id.len(), |at| from + at)]
}

/// The length of a prefix whose digits are part of its name, as in `2FA-01` or `I18N-3`, or else 0.
fn mixed_prefix(text: &str) -> usize {
    let end = text.bytes().take(LONGEST_PREFIX).take_while(u8::is_ascii_alphanumeric).count();
    let (prefix, rest) = text.split_at(end);
    let is_mixed = prefix.ends_with(|c: char| c.is_ascii_alphabetic())
        && (1..=3).contains(&prefix.bytes().filter(u8::is_ascii_digit).count())
        && rest.starts_with(['-', '_']);
    // In `T001a_login` the digits are the number.
    let is_numbered = || {
        let mut rest = rest.bytes().take_while(|c| c.is_ascii_alphanumeric() || b"-_".contains(c));
        rest.any(|c| c.is_ascii_digit())
    };
    if is_mixed && is_numbered() { end } else { 0 }
}

/// The length of the ID that opens a text, if one does.
pub(crate) fn token(text: &str) -> Option<usize> {
    let head = first_word(text);
    let known =
        || WELL_KNOWN.iter().chain(&["T", "TASK", "FB"]).any(|k| k.eq_ignore_ascii_case(head));
    let rest = &text[head.len()..];
    let separated = rest.starts_with(['-', '_']);
    // A product's name may end in a digit and still head a category: `OAUTH2-01`.
    let is_category = matches!(rest.as_bytes(), [b'0'..=b'9', b'-', b'0'..=b'9', b'0'..=b'9', after @ ..]
        if !after.first().is_some_and(u8::is_ascii_digit));
    let lower = head.chars().any(char::is_lowercase);
    let short = head.len() <= 4 && head.is_ascii();
    let plausible = if lower { separated && known() } else { separated || short || is_category };
    if head.is_empty() || head.chars().nth(LONGEST_PREFIX).is_some() || !plausible {
        return None;
    }
    let length = extent(text, head.len())?;
    let number = text[head.len()..length].strip_prefix('-').unwrap_or_default();
    let is_standard = STANDARDS.contains(&head) || (TOPICS.contains(&head) && number.len() != 2);
    if is_standard && !number.starts_with('0') && !is_category {
        return None;
    }
    let priority = matches!(&text[..length], "P0" | "P1" | "P2" | "P3" | "P4" | "S3" | "K8S");
    (!priority).then_some(length)
}

/// The same for one in lower case, such as `data-01`, which is given in upper case. Only the rest of a
/// document can tell it from a word such as `top-10`.
pub(crate) fn lowered(text: &str) -> Option<String> {
    let word = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next()?;
    let upper = word.ends_with(|c: char| c.is_ascii_digit()).then(|| word.to_ascii_uppercase())?;
    (upper != word && token(&upper) == Some(upper.len())).then_some(upper)
}

/// The prefix that opens a text: one such as `2FA`, or else its letters up to where its script changes.
pub(crate) fn first_word(text: &str) -> &str {
    if let end @ 1.. = mixed_prefix(text) {
        return &text[..end];
    }
    let unspaced = text.starts_with(is_unspaced);
    &text[..text
        .find(|c: char| !c.is_alphabetic() || is_unspaced(c) != unspaced)
        .unwrap_or(text.len())]
}

/// Where the ID ends whose first word is `text[..head]`.
pub(crate) fn extent(text: &str, head: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let lower = text[..head].chars().any(char::is_lowercase);
    let run = |from: usize| {
        let part_of_it = |at: usize| {
            bytes[at].is_ascii_alphanumeric()
                || (bytes[at] == b'.'
                    && bytes[at - 1].is_ascii_digit()
                    && bytes.get(at + 1).is_some_and(u8::is_ascii_digit))
        };
        (from..bytes.len()).find(|&at| !part_of_it(at)).unwrap_or(bytes.len())
    };
    let numbered = |part: &str| {
        let stem = part.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(part);
        stem.ends_with(|c: char| c.is_ascii_digit()) && !stem.contains(char::is_lowercase)
    };
    let mut at = run(head);
    let mut end = numbered(&text[head..at]).then_some(at);
    let mut worded = None;
    while matches!(bytes.get(at), Some(b'-' | b'_')) && !(lower && end.is_some()) {
        let part = &text[at + 1..run(at + 1)];
        let restarts = end.is_some() && family(part).eq_ignore_ascii_case(&text[..head]);
        let slug = !lower && !numbered(part) && part.contains(char::is_lowercase);
        if part.is_empty() || restarts || slug {
            break;
        }
        let suffix = part.len() == 1 && end == Some(at);
        at += 1 + part.len();
        if numbered(part) || suffix {
            end = Some(at);
        }
        worded = Some(at);
    }
    end.or(worded.filter(|_| WELL_KNOWN.contains(&&text[..head])))
}

/// The IDs of any scheme in a text, each with its offset.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    text.char_indices().filter_map(move |(at, c)| {
        if at < next || !c.is_alphanumeric() || !starts_word(text, at) {
            return None;
        }
        next = at + token(&text[at..])?;
        Some((at, &text[at..next]))
    })
}

/// Whether a word can begin at this offset.
pub(crate) fn starts_word(text: &str, at: usize) -> bool {
    let joined = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    !text[..at].ends_with(joined)
}

/// A text with its IDs taken out.
pub(crate) fn without_ids(text: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    let mut from = 0;
    for (at, id) in tokens(text) {
        kept.push_str(&text[from..at]);
        kept.push(' ');
        from = at + id.len();
    }
    if from == 0 { text.into() } else { (kept + &text[from..]).into() }
}

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Id {}

impl PartialOrd for Id {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Id {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key.cmp(&other.key)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl From<String> for Id {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> String {
        tokens(text).map(|(_, id)| id).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn schemes() {
        let text = "REQ-001, FR-1.2. (T001) REQ-NAV-SWH-17 req-004 FR-7a FR-01-B REQ-LOGIN ТР-3 \
                    要件-12 REQ-2FA-9";
        insta::assert_snapshot!(check(text), @"REQ-001 FR-1.2 T001 REQ-NAV-SWH-17 req-004 FR-7a FR-01-B REQ-LOGIN ТР-3 要件-12 REQ-2FA-9");
    }

    #[test]
    fn an_id_ends_before_a_slug_or_the_other_end_of_a_range() {
        insta::assert_snapshot!(check("ADR-001-use-sqlite REQ-001-REQ-005 はREQ-9を"), @"ADR-001 REQ-001 REQ-005 REQ-9");
    }

    #[test]
    fn a_prefix_may_hold_digits() {
        let ids = "2FA-01 3D-VIEW-2 I18N-3 M2M-01 OAUTH2-01 V2-10 S3-01";
        assert_eq!(check(ids), ids);
        let families: Vec<_> = ids.split(' ').map(|id| Id::new(id).family().to_owned()).collect();
        assert_eq!(families, ["2FA", "3D-VIEW", "I18N", "M2M", "OAUTH", "V", "S"]);
        assert_eq!((Id::new("2fa_01").stem(), Id::new("2fa_01")), ("2fa_", Id::new("2FA-01")));
        assert_eq!(check("2FA 3D-PRINT 2024-01 5V-12V 1080P-60 2nd-3 SHA3-256"), "");
    }

    #[test]
    fn look_alikes_are_not_ids() {
        assert_eq!(check("UTF-8 SHA-256 V2 P0 S3 top-10 x86-64 JSON READ-ONLY request-1"), "");
        assert_eq!(
            check("HTTP-2 HTTP-404 CWE-79 HTTP-01 HTTP-12 BASE-03"),
            "HTTP-01 HTTP-12 BASE-03"
        );
    }

    #[test]
    fn case_and_separators_do_not_count_but_padding_does() {
        assert_eq!(Id::new("req_001"), Id::new("REQ001"));
        assert_ne!(Id::new("FR-001"), Id::new("FR-0011"));
        assert_ne!(Id::new("FR-001"), Id::new("FR-1"));
        assert_ne!(Id::new("kiln/FR-001"), Id::new("glaze/FR-001"));
        assert_eq!(Id::new("v1.2/FR-1.2").parent(), Some(Id::new("V1.2/fr-1")));
    }
}
