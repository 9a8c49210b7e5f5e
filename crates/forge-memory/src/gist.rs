//! Tells whether two lessons say the same, or the opposite.

use std::collections::{BTreeMap, BTreeSet};

use crate::failure;
use crate::lesson::Lesson;
use crate::terms::{self, is_among, overlap};

const NEGATIONS: &str =
    " never not don't dont avoid no stop without rather cannot shouldn't mustn't ";
const TURNS: &str = " but use prefer always because ";
/// Verbs that make a demand of a negation, as in "don't forget".
const OMISSIONS: &str = " forget forgetting skip skipping omit omitting neglect fail miss ";
/// Words that are no terms, though one in place of the other makes another lesson.
const OPPOSITES: [[&str; 2]; 6] = [
    ["before", "after"],
    ["on", "off"],
    ["in", "out"],
    ["to", "from"],
    ["all", "some"],
    ["here", "there"],
];

/// What a lesson says, in a form that is quick to compare.
#[derive(Debug, Clone)]
pub struct Gist {
    when: BTreeSet<String>,
    /// The terms of its rule, each with whether the rule speaks against it.
    rule: BTreeSet<(String, bool)>,
    subjects: BTreeSet<String>,
    /// Each of the `OPPOSITES` that it has, with the terms that follow the word.
    sides: BTreeMap<&'static str, BTreeSet<String>>,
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
            sides: sides(lesson),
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
            && !self.takes_other_side(other)
    }

    /// Whether each says when it applies with a term that the other lacks.
    pub(crate) fn is_for_another_case(&self, other: &Self) -> bool {
        !self.when.is_subset(&other.when) && !other.when.is_subset(&self.when)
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

    fn takes_other_side(&self, other: &Self) -> bool {
        let is_swapped = OPPOSITES.iter().any(|pair| {
            let [own, others] =
                [self, other].map(|it| pair.map(|word| it.sides.contains_key(word)));
            own[0] != others[0] && own[1] != others[1] && own[0] != own[1]
        });
        // "Lint before tests" is not "test before linting".
        is_swapped
            || ["before", "after"].iter().any(|word| {
                self.sides
                    .get(word)
                    .zip(other.sides.get(word))
                    .is_some_and(|(a, b)| a != b && a.is_disjoint(b))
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

fn sides(lesson: &Lesson) -> BTreeMap<&'static str, BTreeSet<String>> {
    let mut sides = BTreeMap::<_, BTreeSet<_>>::new();
    for text in [&lesson.when, &lesson.rule] {
        let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()));
        for (at, word) in words.iter().enumerate() {
            if let Some(side) = OPPOSITES.iter().flatten().find(|it| it.eq_ignore_ascii_case(word))
            {
                let side_terms = sides.entry(*side).or_default();
                if OPPOSITES[0].contains(side) {
                    side_terms.extend(terms::terms(&words[at + 1..].join(" ")));
                }
            }
        }
    }
    sides
}

/// The code in backticks that a rule speaks against outright. What it names as a place, a purpose
/// or a condition is left out, and so is what it allows on a condition.
pub fn forbidden(rule: &str) -> Vec<String> {
    const PLACES: &str =
        " in inside within under outside from into to on at for of with via when while if ";
    const CONDITIONS: &str = " without unless until before after except ";
    let mut found = Vec::new();
    for (clause, _) in clauses(rule).iter().filter(|(_, is_against)| *is_against) {
        let has = |text: &str, words| {
            text.split([' ', ',']).any(|it| is_among(&it.to_lowercase(), words))
        };
        let pieces = Vec::from_iter(clause.split('`'));
        if pieces.iter().step_by(2).any(|prose| has(prose, CONDITIONS)) {
            continue;
        }
        let mut is_aside = false;
        for (at, pair) in pieces.chunks(2).enumerate() {
            let [prose, code] = pair else { continue };
            let last = prose.split_whitespace().next_back().unwrap_or_default();
            // "Never push with `--force`" and "avoid calls to `eval`" name the thing itself.
            let is_object = at == 0 && (has(last, " with via of ") || prose.ends_with("calls to "));
            let is_listed = is_aside && !has(prose, " call run write add ");
            is_aside = is_listed || (!is_object && has(if at == 0 { last } else { prose }, PLACES));
            if !is_aside && !code.trim().is_empty() {
                found.push((*code).to_owned());
            }
        }
    }
    found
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
        let is_against = clauses.last().is_some_and(|(_, is_against)| *is_against);
        let is_contrast =
            matches!(&*bare, "without" | "rather") || (&*previous, &*bare) == ("instead", "of");
        let is_omission = (follows_negation || previous == "ever") && is_among(&bare, OMISSIONS);
        let is_negation = is_prose && is_among(&bare, NEGATIONS);
        if is_prose && is_against && (is_contrast || is_omission) {
            // Two negations ask for what follows. "Without" stays, as the condition of its clause.
            if let Some((clause, _)) = clauses.last_mut().filter(|_| bare == "without") {
                clause.push_str("without ");
            }
            clauses.push((String::new(), false));
        } else if is_negation || (is_prose && is_contrast) {
            clauses.push((String::new(), true));
        } else if is_prose && is_among(&bare, TURNS) && !follows_negation {
            clauses.push((String::new(), false));
        } else if let Some((clause, _)) = clauses.last_mut() {
            clause.extend([word, " "]);
        }
        is_quoted ^= word.matches('`').count() % 2 == 1;
        let is_label = is_negation && word.ends_with(':');
        if !is_quoted && !is_label && word.ends_with([',', ';', '.', ':']) {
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

    #[test]
    fn another_order_is_another_lesson() {
        assert_eq!(
            check("Run migrations before deploying", "Run migrations after deploying"),
            "apart"
        );
        assert_eq!(check("Lint before tests", "Test before linting"), "apart");
        assert_eq!(check("Turn the cache on", "Turn the cache off"), "apart");
    }

    #[test]
    fn what_a_rule_requires_or_names_as_a_place_is_not_forbidden() {
        for (rule, expected) in [
            ("Never commit without running `npm test`", ""),
            ("Do not forget to run `cargo fmt`", ""),
            ("Never skip `cargo test`", ""),
            ("Never run `git push` without `npm test`", ""),
            ("Don't deploy before running `make check`", ""),
            ("Never use `npm` instead of `pnpm`", "npm"),
            ("Never use `print` in `src/` or `lib/`", "print"),
            ("Never edit files under `vendor/`", ""),
            ("Never push with `--force`", "--force"),
            ("Avoid: Use `eval`", "eval"),
        ] {
            assert_eq!(forbidden(rule).join("|"), expected, "{rule}");
        }
    }
}
