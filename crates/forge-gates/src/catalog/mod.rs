//! Finds mentions of a known set of IDs, in prose, source code and test names.

mod features;
mod starts;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use self::features::Features;
pub use self::features::Home;
use self::starts::Starts;
use crate::id::{self, Id};

/// What stands before a requirement that has only a number or a name.
const NOUNS: [&str; 3] = ["Requirement", "requirement", "REQUIREMENT"];
/// The most words that a requirement's name is taken to have.
const NAME_WORDS: usize = 24;

/// A set of IDs to look for. An ID is known by its position in the set.
#[derive(Debug, Clone)]
pub struct Catalog {
    /// For each key, the features that define it, and where.
    positions: HashMap<String, Vec<(Home, usize)>>,
    /// Each family, and whether its IDs are written with a separator.
    families: BTreeMap<String, bool>,
    /// The positions of the IDs that have dotted children.
    parents: BTreeSet<usize>,
    /// The number of the last criterion, by the position of each ID that lists its own.
    criteria: BTreeMap<usize, u32>,
    nouns: Vec<&'static str>,
    features: Features,
    starts: Starts,
}

/// An ID of one of the catalog's families, as it stands in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// Its position in the catalog, or `None` if nothing defines it or several features do.
    pub position: Option<usize>,
    /// Whether several features define it, and nothing says which is meant.
    pub is_ambiguous: bool,
    /// The feature that is named before it.
    qualifier: Home,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Meaning {
    At(usize),
    Ambiguous,
    Undefined,
}

impl Catalog {
    /// Looks for `ids`, and for undefined IDs of their families and of `other_families`.
    pub fn new<'a>(ids: impl IntoIterator<Item = &'a Id>, other_families: &[&str]) -> Self {
        Self::with_nouns(ids, other_families, &[])
    }

    /// The same, where a number is also cited after these words for "requirement".
    pub(crate) fn with_nouns<'a>(
        ids: impl IntoIterator<Item = &'a Id>,
        other_families: &[&str],
        other_nouns: &[&'static str],
    ) -> Self {
        let mut positions: HashMap<_, Vec<(Home, usize)>> = HashMap::new();
        let mut features = Features::default();
        let mut parents = BTreeSet::new();
        let mut families: BTreeMap<_, _> =
            other_families.iter().map(|family| (family.to_string(), true)).collect();
        let (mut literals, mut nouns) = (BTreeSet::new(), Vec::new());
        for (position, id) in ids.into_iter().enumerate() {
            let (family, local) = (id.family(), id.local());
            let home = features.enter(id);
            let rivals = positions.entry(id.key().to_owned()).or_default();
            if rivals.first().is_some_and(|&(other, _)| other != home) {
                features.contest(family);
            }
            rivals.push((home, position));
            parents.extend(id.parent());
            if family == id.key() {
                literals.insert(
                    local.split_inclusive(['-', '_']).next().unwrap_or_default().to_owned(),
                );
            } else if family.is_empty() {
                nouns = [&NOUNS, other_nouns].concat();
            } else if !families.contains_key(family) || other_families.contains(&family) {
                families.insert(family.to_owned(), local.contains(['-', '_']));
            }
        }
        literals.extend(nouns.iter().map(|noun| noun.to_string()));
        let starts = Starts::new(families.keys().cloned(), literals);
        let mut catalog = Self {
            starts,
            positions,
            families,
            parents: BTreeSet::new(),
            criteria: BTreeMap::new(),
            nouns,
            features,
        };
        let own = |id: &Id| catalog.own(id.key(), catalog.home(id.feature()));
        catalog.parents = parents.iter().filter_map(own).collect();
        catalog
    }

    /// The position of an ID. One with no feature finds the only feature that defines it.
    pub fn position(&self, id: &Id) -> Option<usize> {
        match id.feature().map(|feature| self.features.named(feature)) {
            Some(None) => None,
            Some(Some(home)) => self.resolve(id.key(), home, home).position(),
            None => self.resolve(id.key(), Home::NONE, Home::NONE).position(),
        }
    }

    /// Notes that an ID's criteria run from 1 to `last`, so that no other is cited under it.
    pub(crate) fn limit(&mut self, position: usize, last: u32) {
        self.criteria.insert(position, last);
    }

    /// The number of the last criterion of the ID under which a dotted one stands.
    pub(crate) fn last_criterion(&self, home: Home, id: &Id) -> Option<u32> {
        let position = self.pick(id.parent()?.key(), home, Home::NONE).position()?;
        self.criteria.get(&position).copied().filter(|_| !self.parents.contains(&position))
    }

    /// The words after which it finds a bare number or a name.
    pub fn nouns(&self) -> &[&'static str] {
        &self.nouns
    }

    /// Whether a text may hold a mention, in any spelling that [`Catalog::named_by`] reads.
    pub fn may_occur_in(&self, text: &str) -> bool {
        !self.starts.find(text).is_empty()
    }

    /// The mentions in a text that belongs to no feature, in order.
    pub fn mentions(&self, text: &str) -> Vec<Mention> {
        self.mentions_in(Home::NONE, text)
    }

    /// The mentions in a text that belongs to a feature.
    pub fn mentions_in(&self, home: Home, text: &str) -> Vec<Mention> {
        self.search(home, text).unwrap_or_default()
    }

    /// The same, or `None` where [`Catalog::may_occur_in`] is false.
    pub(crate) fn search(&self, home: Home, text: &str) -> Option<Vec<Mention>> {
        let mut mentions: Vec<Mention> = Vec::new();
        for start in Some(self.starts.find(text)).filter(|starts| !starts.is_empty())? {
            let (at, last) = (start.start, mentions.last());
            if last.is_some_and(|last| last.span.end > at) {
                continue;
            }
            let before = text[..at].strip_suffix('-').unwrap_or_default();
            let follows_mention = last.is_some_and(|last| last.span.end == before.len());
            let inside_longer_id = before.ends_with(char::is_uppercase) && !follows_mention;
            if !id::starts_word(text, at) || inside_longer_id {
                continue;
            }
            // A feature that is named once stands for the rest of the line.
            let carried = last.filter(|last| {
                last.qualifier != Home::NONE && !text[last.span.end..at].contains('\n')
            });
            let qualifier = self.features.before(&text[..at]);
            let qualifier = qualifier.or(carried.map(|last| last.qualifier)).unwrap_or(Home::NONE);
            let mention = |span, key: &str| {
                let meaning = self.resolve(key, home, qualifier);
                let is_ambiguous = meaning == Meaning::Ambiguous;
                Mention { span, position: meaning.position(), is_ambiguous, qualifier }
            };
            if self.nouns.contains(&&text[start.clone()]) {
                let list = text[start.end..].trim_start_matches(['s', 'S']);
                let list = list.trim_start_matches([':', '：', '*', ' ']);
                let list = text.len() - list.trim_start().len();
                let is_labelled = text[start.end..list].contains([':', '：']);
                match is_labelled.then(|| self.name_at(text, list)).flatten() {
                    Some((span, key)) => mentions.push(mention(span, &key)),
                    None if self.features.has_numbers() => {
                        mentions.extend(
                            numbers(text, list).map(|span| mention(span.clone(), &text[span])),
                        );
                    }
                    None => {}
                }
            } else if let Some(written) = written_at(&text[at..]) {
                let key = id::key(written);
                let found = mention(at..at + written.len(), &key);
                let alike =
                    || self.families.get(id::family(&key)) == Some(&written.contains(['-', '_']));
                if found.position.is_some() || found.is_ambiguous || alike() {
                    let stem = key.trim_end_matches(|c: char| c.is_ascii_digit());
                    let others = shortened(text, found.span.end, key.len() - stem.len())
                        .map(|span| mention(span.clone(), &[stem, &text[span]].concat()));
                    mentions.push(found);
                    mentions.extend(others.take_while(|other| other.position.is_some()));
                }
            }
        }
        Some(mentions)
    }

    /// The positions of the IDs in a name such as `test_req_001_login` or `TestFR12Limits`.
    pub fn named_by(&self, home: Home, name: &str) -> Vec<usize> {
        let mut found: Vec<_> =
            self.in_name(home, name).iter().filter_map(|m| m.position).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The mentions in such a name.
    pub(crate) fn in_name(&self, home: Home, name: &str) -> Vec<Mention> {
        let mut found = self.mentions_in(home, name);
        for start in self.starts.find(name) {
            let (before, rest) = name.split_at(start.start);
            let camel =
                !rest.starts_with(char::is_lowercase) && before.ends_with(char::is_lowercase);
            let is_read =
                found.iter().any(|m| m.span.start == start.start && m.qualifier != Home::NONE);
            let is_numbered = name[start.clone()].ends_with(|c: char| c.is_ascii_digit());
            if is_read || !is_numbered || !(camel || id::starts_word(name, start.start)) {
                continue;
            }
            // An identifier cannot hold a dot, so `fr_1_2` is FR-1.2 if that exists, else FR-1.
            let digits = start.len() - 1;
            let numbers = rest[digits..].split(|c: char| !(c.is_ascii_digit() || "._".contains(c)));
            let numbers: Vec<_> =
                numbers.take(1).flat_map(|n| n.split(['_', '.'])).take(6).collect();
            let stem = rest[..digits].to_uppercase().replace(['-', '_'], "");
            let family = self.families.keys().find(|family| family.replace('-', "") == stem);
            found.extend((1..=numbers.len()).rev().find_map(|count| {
                let number = numbers[..count].join(".");
                let meaning = self.pick(&format!("{}-{number}", family?), home, Home::NONE);
                (meaning != Meaning::Undefined).then(|| Mention {
                    span: start.start..start.start + digits + number.len(),
                    position: meaning.position(),
                    is_ambiguous: meaning == Meaning::Ambiguous,
                    qualifier: Home::NONE,
                })
            }));
        }
        found
    }

    /// The longest name of a requirement that stands at an offset, with its key.
    fn name_at(&self, text: &str, at: usize) -> Option<(Range<usize>, String)> {
        let line = text[at..].lines().next()?;
        let ends = line.char_indices().map(|(at, c)| (at + c.len_utf8(), c)).filter(|&(end, c)| {
            c.is_alphanumeric() && !line[end..].starts_with(char::is_alphanumeric)
        });
        let names =
            ends.take(NAME_WORDS).map(|(end, _)| (at..at + end, id::key(&id::slug(&line[..end]))));
        names
            .filter(|(_, key)| {
                key.contains(char::is_alphabetic) && self.positions.contains_key(key)
            })
            .last()
    }

    /// A dotted ID under one with no defined children names one of its criteria, so it cites it.
    fn resolve(&self, key: &str, home: Home, qualifier: Home) -> Meaning {
        match (self.pick(key, home, qualifier), key.rsplit_once('.')) {
            (Meaning::Undefined, Some((parent, child))) => match self.pick(parent, home, qualifier)
            {
                Meaning::At(position) if !self.has_criterion(position, child) => Meaning::Undefined,
                meaning => meaning,
            },
            (meaning, _) => meaning,
        }
    }

    fn has_criterion(&self, position: usize, child: &str) -> bool {
        let number = child.split('-').next().and_then(|digits| digits.parse().ok());
        let is_listed = |&last: &u32| number.is_some_and(|number| (1..=last).contains(&number));
        !self.parents.contains(&position) && self.criteria.get(&position).is_none_or(is_listed)
    }

    fn pick(&self, key: &str, home: Home, qualifier: Home) -> Meaning {
        let Some(rivals) = self.positions.get(key) else { return Meaning::Undefined };
        let home = if qualifier == Home::NONE { home } else { qualifier };
        match (self.own(key, home), &rivals[..]) {
            (Some(position), _) => Meaning::At(position),
            _ if qualifier != Home::NONE || self.features.counts_apart(home, id::family(key)) => {
                Meaning::Undefined
            }
            (None, [(_, only)]) => Meaning::At(*only),
            (None, _) => self.own(key, Home::NONE).map_or(Meaning::Ambiguous, Meaning::At),
        }
    }

    fn own(&self, key: &str, home: Home) -> Option<usize> {
        let rivals = self.positions.get(key)?;
        rivals.iter().find(|&&(owner, _)| owner == home).map(|&(_, position)| position)
    }
}

impl Meaning {
    fn position(self) -> Option<usize> {
        if let Self::At(position) = self { Some(position) } else { None }
    }
}

/// The ID that opens a text. Lower case with no `-` is common in code for other things: `t1`, `req_2`.
fn written_at(text: &str) -> Option<&str> {
    let head = id::first_word(text).len();
    Some(&text[..id::extent(text, head)?])
        .filter(|written| !text[..head].contains(char::is_lowercase) || written.contains('-'))
}

/// The numbers of this width that stand for further IDs after one, as in `FR-01..05` or `FR-01/03`.
fn shortened(text: &str, end: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    let after = move |end: usize| {
        let signs = ["...", "..", "…", "–", "~", "～", "/"];
        let rest = signs.iter().find_map(|sign| text[end..].strip_prefix(sign))?;
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let at = text.len() - rest.len();
        let is_whole = !rest[digits..].starts_with(|c: char| c.is_ascii_alphabetic());
        (digits > 0 && digits == width && is_whole).then_some(at..at + digits)
    };
    std::iter::successors(after(end), move |last| after(last.end))
}

/// The numbers of a list such as `1.2-1.4, 3` at an offset.
fn numbers(text: &str, at: usize) -> impl Iterator<Item = Range<usize>> {
    let number = move |at: usize| {
        let rest =
            Some(&text[at..]).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))?;
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        Some(at..at + rest[..rest.len() - after.len()].trim_end_matches('.').len())
    };
    std::iter::successors(number(at), move |last| {
        let after = |signs: &[char]| {
            number(text.len() - text[last.end..].strip_prefix(signs)?.trim_start().len())
        };
        let is_dotted = |span: &Range<usize>| text[span.clone()].contains('.');
        after(&[',', '、', '，'])
            .or_else(|| after(&['-', '–', '~']).filter(|end| is_dotted(end) == is_dotted(last)))
    })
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
            (Some((gap, from)), Some(list)) if is_range(gap) && from <= position => {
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
    matches!(gap, ".." | "..." | "…" | "–" | "-" | "~" | "～" | "to" | "through")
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
    fn a_list_of_numbers_goes_on_after_a_range() {
        insta::assert_snapshot!(check("1 2 3", "Requirements: 1.1-1.4, 3.2. Requirement 2.1-3"), @"1 1 3 2");
    }

    #[test]
    fn a_prefix_with_digits_is_cited_like_any_other() {
        insta::assert_snapshot!(check("2FA-01 I18N-01", "2FA-01, 2fa-02, I18N-01, I2C-01, FA-01, 12FA-01"), @"2FA-01 ?2fa-02 I18N-01");
        let (_, catalog) = catalog("2FA-01 I18N-01");
        let names = ["test_2fa_01_code", "Test2FA01", "test_i18n_01", "test_12fa_01"];
        let found = names.map(|name| catalog.named_by(Home::NONE, name));
        assert_eq!(found, [vec![0], vec![0], vec![1], vec![]]);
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
        let found = names.map(|name| catalog.named_by(Home::NONE, name));
        assert_eq!(found, [vec![0], vec![0], vec![2], vec![1], vec![], vec![3], vec![]]);
    }

    #[test]
    fn an_id_that_two_features_define_needs_its_feature() {
        let text = "FR-1\n002-glaze/FR-1, FR-2\n001:FR-1\nFR-2\n001-kiln FR-2";
        insta::assert_snapshot!(check("001-kiln/FR-1 002-glaze/FR-1 002-glaze/FR-2", text), @"?FR-1 002-glaze/FR-1 002-glaze/FR-2 001-kiln/FR-1 002-glaze/FR-2 ?FR-2");
    }

    #[test]
    fn a_name_is_cited_after_the_word_and_a_colon() {
        let text = "Requirement: Slow cooling of bisque. Requirement: slow cooling\nrequirement 7, slow cooling";
        insta::assert_snapshot!(check("slow-cooling slow-cooling-of-bisque", text), @"slow-cooling-of-bisque slow-cooling");
    }

    #[test]
    fn ranges_and_lists_are_grouped() {
        let (_, catalog) = catalog("R-1 R-2 R-3 R-4");
        let text = "R-1–R-3 and R-4 differ from R-2";
        assert_eq!(lists(text, &catalog.mentions(text)), [vec![0, 1, 2, 3], vec![1]]);
        let text = "R-1~3 then R-1/3/4 then R-2/9 then R-2/10 then R-1/2nd";
        let expected = [vec![0, 1, 2], vec![0, 2, 3], vec![1], vec![1], vec![0]];
        assert_eq!(lists(text, &catalog.mentions(text)), expected);
    }
}
