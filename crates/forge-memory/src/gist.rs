//! Tells whether two lessons say the same, or the opposite.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::clause::clauses;
use crate::lesson::Lesson;
use crate::terms::{self, is_among, overlap};
use crate::{failure, short_digest};

/// Words that are no terms, though one in place of the other makes another lesson.
const OPPOSITES: [[&str; 2]; 6] = [
    ["before", "after"],
    ["on", "off"],
    ["in", "out"],
    ["to", "from"],
    ["all", "some"],
    ["here", "there"],
];

/// Stems of which a rule can ask for only one.
const ANTONYMS: [[&str; 2]; 9] = [
    ["enabl", "disabl"],
    ["allow", "forbid"],
    ["allow", "deni"],
    ["includ", "exclud"],
    ["increas", "decreas"],
    ["rais", "lower"],
    ["true", "fals"],
    ["ascend", "descend"],
    ["uppercas", "lowercas"],
];
/// The stems of numbers and units that are written as words.
const MEASURES: &str = " zero two three four five six seven eight nine ten twice hundr thousand \
    ms millisecond sec second min minut hour day week month year byte kb mb gb percent ";

/// What a lesson says, in a form that is quick to compare.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gist {
    when: BTreeSet<String>,
    /// The terms of its rule, each with whether the rule speaks against it.
    rule: BTreeSet<(String, bool)>,
    subjects: BTreeSet<String>,
    /// Those that are numbers or units.
    measures: BTreeSet<String>,
    /// Each of the `OPPOSITES` that it has, with the terms that follow the word.
    sides: BTreeMap<String, BTreeSet<String>>,
    /// The terms of the error, if the rest is only Forge's wording of a fix.
    fixed: Option<BTreeSet<String>>,
}

/// A gist with a digest for each term. It tells a repeat of a lesson, and holds none of its words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Print(Gist);

impl Print {
    /// The print of a lesson.
    pub fn of(lesson: &Lesson) -> Self {
        let Gist { when, rule, subjects, measures, sides, fixed } = Gist::of(lesson);
        let seal = |terms: BTreeSet<String>| terms.iter().map(|it| short_digest(it)).collect();
        Self(Gist {
            when: seal(when),
            rule: rule.iter().map(|(term, sign)| (short_digest(term), *sign)).collect(),
            subjects: seal(subjects),
            measures: seal(measures),
            sides: sides.into_iter().map(|(side, terms)| (side, seal(terms))).collect(),
            fixed: fixed.map(seal),
        })
    }

    /// Whether the two are of one lesson in nearly the same words.
    pub fn repeats(&self, other: &Self) -> bool {
        self.0.repeats(&other.0)
    }
}

impl Gist {
    /// The gist of a lesson.
    pub fn of(lesson: &Lesson) -> Self {
        let signed = clauses(&lesson.rule).into_iter().flat_map(|(clause, is_against)| {
            // To disable something is to speak against enabling it.
            terms::terms(&clause).into_iter().map(move |term| {
                match ANTONYMS.iter().find(|[_, negative]| *negative == term) {
                    Some([positive, _]) => ((*positive).to_owned(), !is_against),
                    None => (term, is_against),
                }
            })
        });
        let rule = BTreeSet::from_iter(signed);
        let subjects = BTreeSet::from_iter(rule.iter().map(|(term, _)| term.clone()));
        let is_measure =
            |term: &&String| term.contains(char::is_numeric) || is_among(term, MEASURES);
        Self {
            when: terms::set(&lesson.when),
            measures: subjects.iter().filter(is_measure).cloned().collect(),
            subjects,
            rule,
            sides: sides(lesson),
            fixed: lesson.source.is_fix().then(|| failure::gist(&lesson.failure)),
        }
    }

    /// Whether the two are one lesson in nearly the same words.
    pub fn repeats(&self, other: &Self) -> bool {
        if let (Some(a), Some(b)) = (&self.fixed, &other.fixed) {
            return overlap(&self.when, &other.when) >= 0.3
                && failure::is_within(a, b)
                && failure::is_within(b, a);
        }
        // "Wait 30 seconds" is not "wait 60 seconds", however long the rest is.
        overlap(&self.rule, &other.rule) >= 0.75
            && self.shares_occasion(other)
            && self.measures == other.measures
            && !self.disagrees(other)
            && !OPPOSITES.iter().any(|pair| self.swaps(other, pair))
            && !self.reorders(other)
    }

    /// Whether each says when it applies with a term that the other lacks.
    pub(crate) fn is_for_another_case(&self, other: &Self) -> bool {
        !self.when.is_subset(&other.when) && !other.when.is_subset(&self.when)
    }

    /// Whether, in one situation, following one breaks the other.
    pub fn contradicts(&self, other: &Self) -> bool {
        if self.fixed.is_some() || other.fixed.is_some() {
            return false;
        }
        if self.disagrees(other) {
            return overlap(&self.subjects, &other.subjects) >= 0.5 && self.shares_occasion(other);
        }
        let [own, others] = [self, other].map(Self::topic);
        let is_one_topic = match own.is_empty() && others.is_empty() {
            true => {
                self.shares_occasion(other)
                    && self
                        .subjects
                        .difference(&self.measures)
                        .eq(other.subjects.difference(&other.measures))
            }
            false => {
                (own.is_subset(&others) || others.is_subset(&own)) && overlap(&own, &others) > 0.5
            }
        };
        // Two things to avoid can both be avoided.
        let asks = |it: &Self, term: &String| it.rule.contains(&(term.clone(), false));
        let has_own_measure =
            |a: &Self, b: &Self| a.measures.difference(&b.measures).any(|term| asks(a, term));
        let is_turned =
            OPPOSITES[..2].iter().any(|pair| self.swaps(other, pair)) || self.reorders(other);
        is_one_topic
            && ((has_own_measure(self, other) && has_own_measure(other, self))
                || (is_turned && self.when == other.when))
    }

    /// What it is about, less its amounts and the words of any task.
    fn topic(&self) -> BTreeSet<&String> {
        let own = self.subjects.difference(&self.measures).chain(&self.when);
        own.filter(|term| !terms::is_common(term)).collect()
    }

    fn shares_occasion(&self, other: &Self) -> bool {
        self.when.is_empty() || other.when.is_empty() || overlap(&self.when, &other.when) >= 0.25
    }

    fn swaps(&self, other: &Self, pair: &[&str; 2]) -> bool {
        let [own, others] = [self, other].map(|it| pair.map(|word| it.sides.contains_key(word)));
        own[0] != others[0] && own[1] != others[1] && own[0] != own[1]
    }

    /// "Lint before tests" is not "test before linting".
    fn reorders(&self, other: &Self) -> bool {
        OPPOSITES[0].iter().any(|word| {
            let both = self.sides.get(*word).zip(other.sides.get(*word));
            both.is_some_and(|(a, b)| a != b && a.is_disjoint(b))
        })
    }

    fn disagrees(&self, other: &Self) -> bool {
        let mut own = self.rule.difference(&other.rule);
        own.any(|(term, sign)| {
            let opposite = (term.clone(), !sign);
            other.rule.contains(&opposite) && !self.rule.contains(&opposite)
        })
    }
}

fn sides(lesson: &Lesson) -> BTreeMap<String, BTreeSet<String>> {
    let mut sides = BTreeMap::<_, BTreeSet<_>>::new();
    for text in [&lesson.when, &lesson.rule] {
        let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()));
        for (at, word) in words.iter().enumerate() {
            if let Some(side) = OPPOSITES.iter().flatten().find(|it| it.eq_ignore_ascii_case(word))
            {
                let side_terms = sides.entry((*side).to_owned()).or_default();
                if OPPOSITES[0].contains(side) {
                    side_terms.extend(terms::terms(&words[at + 1..].join(" ")));
                }
            }
        }
    }
    sides
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(a: &str, b: &str) -> &'static str {
        let lessons = [a, b].map(|rule| Lesson { rule: rule.into(), ..Lesson::default() });
        let ([a, b], prints) =
            (lessons.each_ref().map(Gist::of), lessons.each_ref().map(Print::of));
        assert_eq!(prints[0].repeats(&prints[1]), a.repeats(&b));
        assert_eq!((a.repeats(&b), a.contradicts(&b)), (b.repeats(&a), b.contradicts(&a)));
        match (a.repeats(&b), a.contradicts(&b)) {
            (true, _) => "same",
            (_, true) => "opposed",
            _ => "apart",
        }
    }

    #[test]
    fn the_same_words_may_say_the_opposite() {
        assert_eq!(
            check("Run the migrations before tests.", "always run migrations before the test"),
            "same"
        );
        assert_eq!(check("Use pnpm instead of npm", "Use pnpm, not npm."), "same");
        assert_eq!(check("Use pnpm instead of npm", "Use npm instead of pnpm"), "opposed");
        assert_eq!(
            check("Mock the database in tests", "Don’t mock the database in tests"),
            "opposed"
        );
        assert_eq!(check("Pin node in the image", "Pin the node image"), "same");
    }

    #[test]
    fn another_amount_order_or_setting_is_a_contradiction() {
        let long = "Give the slow nightly export job a hard network timeout of";
        for (a, b) in [
            (&*format!("{long} 30 seconds"), &*format!("{long} 60 seconds")),
            (&format!("{long} 30 seconds"), &format!("{long} 30 minutes")),
            ("Set the HTTP timeout to 30 seconds", "Use a 5 second timeout for HTTP calls"),
            ("Wait 30s", "Wait 5s"),
            ("Retry uploads three times", "Retry uploads five times"),
            ("Use Python 3.11", "Use Python 3.12"),
            ("Run migrations before deploying", "Run migrations after deploying"),
            ("Lint before tests", "Test before linting"),
            ("Turn the cache on", "Turn the cache off"),
            ("Enable source maps in the bundle", "Disable source maps in the bundle"),
        ] {
            assert_eq!(check(a, b), "opposed", "{a}");
        }
        for (a, b) in [
            ("Give billing a timeout of 30 seconds", "Give search a timeout of 5 seconds"),
            ("Never use Node 16", "Never use Node 14"),
            ("Set a timeout", "Set a timeout of 5 seconds"),
            ("Lint before committing", "Lint before deploying"),
        ] {
            assert_eq!(check(a, b), "apart", "{a}");
        }
    }
}
