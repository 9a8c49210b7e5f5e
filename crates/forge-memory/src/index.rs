//! Lessons laid out so that the few which may bear on a situation are found without reading the rest.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::lesson::Lesson;
use crate::table::{Builder, Table};
use crate::terms;
use crate::votes::Rated;

/// How many lessons are listed under one term, the strongest first.
const LISTED: usize = 128;
/// How many lessons are read for one text.
const CANDIDATES: usize = 24;
/// Rarity is judged as if there were at least this many lessons.
const USUAL_SIZE: f32 = 200.0;
/// What a term counts for in the rule, in the reason, and if every task has it.
const IN_RULE: f32 = 0.7;
const IN_WHY: f32 = 0.5;
const COMMON: f32 = 0.45;

const STANDING: &str = "standing";
const HAS_PATHS: &str = "has paths";
/// Stands for the globs that name nothing in particular.
const ANYWHERE: &str = "*";

/// A lesson with what each of its terms counts for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Card {
    pub rated: Rated,
    pub terms: Vec<Term>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Term {
    pub text: String,
    pub weight: f32,
    /// Whether it is part of the situation that the lesson describes.
    pub is_cue: bool,
    /// Whether it is only a part of a longer name.
    pub is_part: bool,
    /// Whether the lesson is tagged with it.
    pub is_tag: bool,
}

/// The index of one file of lessons.
pub struct Index(pub Table);

impl Index {
    /// Lays lessons out. The caller may add keys of its own.
    pub fn build(mut lessons: Vec<Rated>) -> Builder {
        lessons.sort_by_key(|it| Reverse((it.standing.weight, it.standing.used)));
        let mut cards = Vec::from_iter(lessons.into_iter().map(Card::of));
        let mut counts = BTreeMap::<String, usize>::new();
        for term in cards.iter().flat_map(|card| &card.terms) {
            *counts.entry(term.text.clone()).or_default() += 1;
        }
        let size = (cards.len() as f32).max(USUAL_SIZE);
        for term in cards.iter_mut().flat_map(|card| &mut card.terms) {
            let rarity = (size / counts[&term.text] as f32).ln_1p() / size.ln_1p();
            term.weight *= if terms::is_common(&term.text) { rarity * COMMON } else { rarity };
        }

        let mut table = Builder::default();
        let mut postings = BTreeMap::<&str, Vec<(usize, f32)>>::new();
        let mut anchored = BTreeMap::<&str, Vec<(usize, &[String])>>::new();
        let mut standing = Vec::new();
        for (number, card) in cards.iter().enumerate() {
            let lesson = &card.rated.lesson;
            table.put(format!("card {number}"), card);
            for term in &card.terms {
                postings.entry(&term.text).or_default().push((number, term.weight));
            }
            for anchor in BTreeSet::from_iter(lesson.paths.iter().map(|glob| anchor(glob))) {
                anchored.entry(anchor).or_default().push((number, &lesson.paths));
            }
            standing.extend(lesson.is_standing().then_some((number, &lesson.stages)));
        }
        for (term, list) in postings {
            table.put(format!("term {term}"), &&list[..list.len().min(LISTED)]);
        }
        table.put(HAS_PATHS, &!anchored.is_empty());
        for (anchor, list) in anchored {
            table.put(format!("path {anchor}"), &&list[..list.len().min(LISTED)]);
        }
        table.put(STANDING, &&standing[..standing.len().min(LISTED)]);
        table
    }

    /// The index of lessons that are at hand.
    pub fn of(lessons: Vec<Rated>) -> Self {
        Self(Table::of(Self::build(lessons).finish()))
    }

    /// The lessons that share most with these terms.
    pub(crate) fn by_terms(&self, terms: &BTreeSet<&str>) -> Vec<usize> {
        let mut sums = BTreeMap::<usize, f32>::new();
        let lists = terms.iter().filter_map(|term| self.0.get(&format!("term {term}")));
        for (number, weight) in lists.flat_map(|list: Vec<(usize, f32)>| list) {
            *sums.entry(number).or_default() += weight;
        }
        let mut sums = Vec::from_iter(sums);
        sums.sort_by(|a, b| b.1.total_cmp(&a.1));
        sums.into_iter().take(CANDIDATES).map(|(number, _)| number).collect()
    }

    /// The strongest lessons whose globs cover a path.
    pub(crate) fn by_path(&self, path: &str, covers: impl Fn(&[String]) -> bool) -> Vec<usize> {
        if self.0.get(HAS_PATHS) != Some(true) {
            return Vec::new();
        }
        let anchors = path.split('/').flat_map(|name| [name, extension(name)]).chain([ANYWHERE]);
        let lists = BTreeSet::from_iter(anchors.filter(|anchor| !anchor.is_empty()))
            .into_iter()
            .filter_map(|anchor| {
                self.0.get::<Vec<(usize, Vec<String>)>>(&format!("path {anchor}"))
            });
        let covering = |list: Vec<(usize, Vec<String>)>| {
            list.into_iter().filter(|(_, globs)| covers(globs)).take(CANDIDATES / 2)
        };
        lists.flat_map(covering).map(|(number, _)| number).collect()
    }

    /// The strongest lessons that were written for every conversation at a stage.
    pub(crate) fn standing(&self, holds: impl Fn(&[u8]) -> bool, most: usize) -> Vec<usize> {
        let all: Vec<(usize, Vec<u8>)> = self.0.get(STANDING).unwrap_or_default();
        all.iter().filter(|(_, stages)| holds(stages)).take(most).map(|it| it.0).collect()
    }

    pub(crate) fn card(&self, number: usize) -> Option<Card> {
        self.0.get(&format!("card {number}"))
    }
}

impl Card {
    fn of(rated: Rated) -> Self {
        let Lesson { when, rule, why, tags, failure, source, .. } = &rated.lesson;
        let tags = tags.join(" ");
        let fields: &[(&str, f32, bool)] = match when.as_str() {
            // The rest is Forge's own wording, which all such lessons share.
            _ if source.is_fix() => &[(failure, 1.0, true)],
            "" => &[
                (rule, 1.0, true),
                (&tags, 1.0, false),
                (failure, 1.0, false),
                (why, IN_WHY, false),
            ],
            _ => &[
                (when, 1.0, true),
                (&tags, 1.0, false),
                (failure, 1.0, false),
                (rule, IN_RULE, false),
                (why, IN_WHY, false),
            ],
        };
        let (mut found, subjects) = (BTreeMap::new(), terms::set(&tags));
        for &(text, weight, is_cue) in fields {
            for word in terms::words(text) {
                for text in word.terms().cloned() {
                    let (is_part, is_tag) = (text != word.whole, subjects.contains(&text));
                    found.entry(text.clone()).or_insert(Term {
                        text,
                        weight,
                        is_cue,
                        is_part,
                        is_tag,
                    });
                }
            }
        }
        Self { terms: found.into_values().collect(), rated }
    }
}

/// A name or an extension that every path which a glob covers must have.
fn anchor(glob: &str) -> &str {
    let is_plain =
        |text: &&str| !matches!(*text, "" | ".") && !text.contains(['*', '?', '[', ']', '\\']);
    if glob.contains(['{', ',', '!']) {
        return ANYWHERE;
    }
    let named = glob.trim().rsplit('/').find(is_plain);
    named.or(Some(extension(glob.trim())).filter(is_plain)).unwrap_or(ANYWHERE)
}

fn extension(name: &str) -> &str {
    name.rfind('.').map_or("", |dot| &name[dot..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_is_filed_under_its_most_telling_part() {
        let globs = ["src/db/*.rs", "*.sql", "**/*.test.ts", "./vendor/", "*.{a,b}", "**", "!docs"];
        assert_eq!(globs.map(anchor), ["db", ".sql", ".ts", "vendor", "*", "*", "*"]);
    }
}
