//! Finds mentions of a known set of IDs, in prose, source code and test names.

mod starts;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use self::starts::Starts;
use crate::id::{self, Id};

/// What stands before a requirement that has only a number.
const NOUNS: [&str; 3] = ["Requirement", "requirement", "REQUIREMENT"];

/// A set of IDs to look for. An ID is known by its position in the set.
#[derive(Debug, Clone)]
pub struct Catalog {
    positions: HashMap<String, usize>,
    /// Each family, and whether its IDs are written with a separator.
    families: BTreeMap<String, bool>,
    parents: BTreeSet<Id>,
    starts: Starts,
}

/// An ID of one of the catalog's families, as it stands in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// Its position in the catalog, or `None` if nothing defines it.
    pub position: Option<usize>,
}

impl Catalog {
    /// Looks for `ids`, and for undefined IDs of their families and of `other_families`.
    pub fn new<'a>(ids: impl IntoIterator<Item = &'a Id>, other_families: &[&str]) -> Self {
        let mut positions = HashMap::new();
        let mut parents = BTreeSet::new();
        let mut families: BTreeMap<_, _> =
            other_families.iter().map(|family| (family.to_string(), true)).collect();
        let mut literals = BTreeSet::new();
        for (position, id) in ids.into_iter().enumerate() {
            positions.entry(id.key().to_owned()).or_insert(position);
            parents.extend(id.parent());
            if id.family() == id.key() {
                literals.insert(
                    id.as_str().split_inclusive(['-', '_']).next().unwrap_or_default().to_owned(),
                );
            } else if id.family().is_empty() {
                literals.extend(NOUNS.map(str::to_owned));
            } else if !families.contains_key(id.family()) || other_families.contains(&id.family()) {
                families.insert(id.family().to_owned(), id.as_str().contains(['-', '_']));
            }
        }
        Self {
            starts: Starts::new(families.keys().cloned(), literals),
            positions,
            families,
            parents,
        }
    }

    /// The position of an ID.
    pub fn position(&self, id: &Id) -> Option<usize> {
        self.resolve(id.key())
    }

    /// Whether a text may hold a mention, in any spelling that [`Catalog::named_by`] reads.
    pub fn may_occur_in(&self, text: &str) -> bool {
        !self.starts.find(text).is_empty()
    }

    /// The mentions in a text, in order.
    pub fn mentions(&self, text: &str) -> Vec<Mention> {
        self.search(text).unwrap_or_default()
    }

    /// The same, or `None` where [`Catalog::may_occur_in`] is false.
    pub(crate) fn search(&self, text: &str) -> Option<Vec<Mention>> {
        let mut mentions: Vec<Mention> = Vec::new();
        for start in Some(self.starts.find(text)).filter(|starts| !starts.is_empty())? {
            let at = start.start;
            if mentions.last().is_some_and(|last| last.span.end > at) {
                continue;
            }
            let before = text[..at].strip_suffix('-').unwrap_or_default();
            let follows_mention = mentions.last().is_some_and(|last| last.span.end == before.len());
            let inside_longer_id = before.ends_with(char::is_uppercase) && !follows_mention;
            if !id::starts_word(text, at) || inside_longer_id {
                continue;
            }
            if NOUNS.contains(&&text[start.clone()]) {
                let list = text[start.end..].trim_start_matches(['s', 'S', ':']).trim_start();
                self.push_numbers(text, text.len() - list.len(), &mut mentions);
            } else {
                mentions.extend(self.mention_at(text, at));
            }
        }
        Some(mentions)
    }

    /// The positions of the IDs in a name such as `test_req_001_login` or `TestFR12Limits`.
    pub fn named_by(&self, name: &str) -> Vec<usize> {
        let mut found: Vec<_> = self.mentions(name).iter().filter_map(|m| m.position).collect();
        for start in self.starts.find(name) {
            let (before, rest) = name.split_at(start.start);
            let camel =
                rest.starts_with(char::is_uppercase) && before.ends_with(char::is_lowercase);
            if !(camel || id::starts_word(name, start.start)) {
                continue;
            }
            // An identifier cannot hold a dot, so `fr_1_2` is FR-1.2 if that exists, else FR-1.
            let digits = start.len() - 1;
            let numbers = rest[digits..].split(|c: char| !(c.is_ascii_digit() || "._".contains(c)));
            let numbers: Vec<_> =
                numbers.take(1).flat_map(|n| n.split(['_', '.'])).take(6).collect();
            let stem = id::key(&rest[..digits]).replace('-', "");
            let family = self.families.keys().find(|family| family.replace('-', "") == stem);
            found.extend((1..=numbers.len()).rev().find_map(|count| {
                self.positions.get(&format!("{}-{}", family?, numbers[..count].join(".")))
            }));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn mention_at(&self, text: &str, at: usize) -> Option<Mention> {
        let rest = &text[at..];
        let head = id::first_word(rest).len();
        let written = &rest[..id::extent(rest, head)?];
        // Lower case is common in code for other things: `t1`, `req_2`.
        if rest[..head].contains(char::is_lowercase) && !written.contains('-') {
            return None;
        }
        let key = id::key(written);
        let position = self.resolve(&key);
        let alike = || self.families.get(id::family(&key)) == Some(&written.contains(['-', '_']));
        (position.is_some() || alike())
            .then_some(Mention { span: at..at + written.len(), position })
    }

    /// Reads a list such as `1.2, 3` that follows the word "requirement".
    fn push_numbers(&self, text: &str, mut at: usize, mentions: &mut Vec<Mention>) {
        while text[at..].starts_with(|c: char| c.is_ascii_digit()) {
            let rest = &text[at..];
            let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
            let number = rest[..rest.len() - after.len()].trim_end_matches('.');
            mentions.push(Mention { span: at..at + number.len(), position: self.resolve(number) });
            let Some(next) = after.strip_prefix(',') else { break };
            at = text.len() - next.trim_start().len();
        }
    }

    /// A dotted ID under one with no defined children names one of its criteria, so it cites it.
    fn resolve(&self, key: &str) -> Option<usize> {
        self.positions.get(key).copied().or_else(|| {
            let (parent, _) = key.rsplit_once('.')?;
            self.positions.get(parent).copied().filter(|_| !self.parents.contains(&Id::new(parent)))
        })
    }
}

/// Groups the defined IDs that a text mentions into lists: those with no words between them.
/// The ends of a range such as `FR-1..FR-3` bring what lies between.
pub(crate) fn lists(text: &str, mentions: &[Mention]) -> Vec<Vec<usize>> {
    let mut lists: Vec<Vec<usize>> = Vec::new();
    let mut last: Option<(usize, usize)> = None;
    for mention in mentions {
        let Some(position) = mention.position else { continue };
        let gap =
            last.and_then(|(end, from)| Some((text.get(end..mention.span.start)?.trim(), from)));
        match (gap, lists.last_mut()) {
            (Some((gap, from)), Some(list)) if is_range(gap) && from < position => {
                list.extend(from + 1..=position);
            }
            (Some((gap, _)), Some(list)) if crate::prose::words(gap).all(|word| word == "and") => {
                list.push(position);
            }
            _ => lists.push(vec![position]),
        }
        last = Some((mention.span.end, position));
    }
    lists
}

fn is_range(gap: &str) -> bool {
    matches!(gap, ".." | "..." | "…" | "–" | "-" | "~" | "to" | "through")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog(ids: &str) -> (Vec<Id>, Catalog) {
        let ids: Vec<_> = ids.split(' ').map(Id::new).collect();
        let catalog = Catalog::new(&ids, &[]);
        (ids, catalog)
    }

    fn check(ids: &str, text: &str) -> String {
        let (ids, catalog) = catalog(ids);
        let show = |m: Mention| match m.position {
            Some(position) => ids[position].to_string(),
            None => format!("?{}", &text[m.span]),
        };
        catalog.mentions(text).into_iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_mention_is_a_whole_id() {
        let text = "NFR-001 FR-0011 SUB-FR-001 xFR-001 (FR-001) fr-001 fr_001 FR-001.2";
        insta::assert_snapshot!(check("FR-001", text), @"?FR-0011 FR-001 FR-001 FR-001");
    }

    #[test]
    fn a_missing_child_dangles_once_its_siblings_are_defined() {
        insta::assert_snapshot!(check("FR-1 FR-1.1", "FR-1.1 FR-1.9"), @"FR-1.1 ?FR-1.9");
    }

    #[test]
    fn numbered_requirements_are_cited_after_the_word() {
        let text = "_Requirements: 1.4, 2, 7_ and step 1; Requirement 2.";
        insta::assert_snapshot!(check("1 2", text), @"1 2 ?7 2");
    }

    #[test]
    fn names_cite_in_the_spellings_of_identifiers() {
        let (_, catalog) = catalog("REQ-001 FR-1 FR-1.2 REQ-UI-3");
        let names = [
            "test_req_001_x",
            "TestReq001",
            "fr_1_2_x",
            "fr_1_9",
            "nfr_1",
            "testReqUi3",
            "req_0011",
        ];
        let found = names.map(|name| catalog.named_by(name));
        assert_eq!(found, [vec![0], vec![0], vec![2], vec![1], vec![], vec![3], vec![]]);
    }

    #[test]
    fn ranges_and_lists_are_grouped() {
        let (_, catalog) = catalog("R-1 R-2 R-3 R-4");
        let text = "R-1–R-3 and R-4 differ from R-2";
        assert_eq!(lists(text, &catalog.mentions(text)), [vec![0, 1, 2, 3], vec![1]]);
    }
}
