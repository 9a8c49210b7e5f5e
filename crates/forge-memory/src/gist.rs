//! Tells whether two lessons say the same, or the opposite.

use std::collections::BTreeSet;

use crate::failure;
use crate::lesson::Lesson;
use crate::terms::{self, is_among, overlap};

const NEGATIONS: &str =
    " never not don't dont avoid no stop without rather cannot shouldn't mustn't ";
const TURNS: &str = " but use prefer always because ";

/// What a lesson says, in a form that is quick to compare.
#[derive(Debug, Clone)]
pub struct Gist {
    when: BTreeSet<String>,
    /// The terms of its rule, each with whether the rule speaks against it.
    rule: BTreeSet<(String, bool)>,
    subjects: BTreeSet<String>,
    /// The error, if the rest is only Forge's wording of a fix.
    fixed: Option<String>,
}

impl Gist {
    /// The gist of a lesson.
    pub fn of(lesson: &Lesson) -> Self {
        let signed = clauses(&lesson.rule).into_iter().flat_map(|(clause, is_against)| {
            terms::terms(&clause).into_iter().map(move |term| (term, is_against))
        });
        let rule = BTreeSet::from_iter(signed);
        Self {
            when: terms::set(&lesson.when),
            subjects: rule.iter().map(|(term, _)| term.clone()).collect(),
            rule,
            fixed: lesson.source.is_fix().then(|| lesson.failure.clone()),
        }
    }

    /// Whether the two are one lesson in nearly the same words.
    pub fn repeats(&self, other: &Self) -> bool {
        if let (Some(a), Some(b)) = (&self.fixed, &other.fixed) {
            return overlap(&self.when, &other.when) >= 0.3
                && failure::recurs(a, b)
                && failure::recurs(b, a);
        }
        // "Wait 30 seconds" is not "wait 60 seconds", however long the rest is.
        let mut differing = self.subjects.symmetric_difference(&other.subjects);
        overlap(&self.rule, &other.rule) >= 0.75
            && self.shares_occasion(other)
            && !differing.any(|term| term.contains(char::is_numeric))
            && !self.disagrees(other)
    }

    /// Whether, in one situation, one asks for what the other forbids.
    pub fn contradicts(&self, other: &Self) -> bool {
        overlap(&self.subjects, &other.subjects) >= 0.5
            && self.fixed.is_none()
            && self.shares_occasion(other)
            && self.disagrees(other)
    }

    fn shares_occasion(&self, other: &Self) -> bool {
        self.when.is_empty() || other.when.is_empty() || overlap(&self.when, &other.when) >= 0.25
    }

    fn disagrees(&self, other: &Self) -> bool {
        let mut own = self.rule.difference(&other.rule);
        own.any(|(term, sign)| {
            let opposite = (term.clone(), !sign);
            other.rule.contains(&opposite) && !self.rule.contains(&opposite)
        })
    }
}

/// The clauses of a rule, each with whether it names something to be avoided.
pub fn clauses(rule: &str) -> Vec<(String, bool)> {
    let mut clauses = vec![(String::new(), false)];
    let (mut is_quoted, mut previous) = (false, String::new());
    for word in rule.split(' ') {
        let bare =
            word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase().replace('’', "'");
        let is_prose = !is_quoted && !word.starts_with(['`', '-']);
        let follows_negation = is_among(&previous, NEGATIONS);
        if is_prose && (is_among(&bare, NEGATIONS) || (&*previous, &*bare) == ("instead", "of")) {
            clauses.push((String::new(), true));
        } else if is_prose && is_among(&bare, TURNS) && !follows_negation {
            clauses.push((String::new(), false));
        } else if let Some((clause, _)) = clauses.last_mut() {
            clause.extend([word, " "]);
        }
        is_quoted ^= word.matches('`').count() % 2 == 1;
        if !is_quoted && word.ends_with([',', ';', '.', ':']) {
            clauses.push((String::new(), false));
        }
        previous = bare;
    }
    clauses
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(a: &str, b: &str) -> &'static str {
        let [a, b] =
            [a, b].map(|rule| Gist::of(&Lesson { rule: rule.into(), ..Lesson::default() }));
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
        let long = "Give the slow nightly export job a hard network timeout of";
        assert_eq!(check(&format!("{long} 30 seconds"), &format!("{long} 60 seconds")), "apart");
    }
}
