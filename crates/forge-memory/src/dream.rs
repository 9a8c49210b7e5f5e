//! Looks over all that has been learned for what a person should tidy. It only flags: a wholesale
//! rewrite is how a playbook loses what it knew.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::gist::Gist;
use crate::lesson::{Id, Source};
use crate::terms;
use crate::votes::{self, Rated, State};

/// A term that more lessons have than this pairs none of them.
const CROWD: usize = 200;

/// What one look found.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Dream {
    /// How many lessons can be recalled.
    pub active: usize,
    /// Those that were added in the last day.
    pub new: Vec<Id>,
    /// The project's own that have gone unused for longer than the TTL.
    pub faded: Vec<Id>,
    /// Those that have expired or retired.
    pub out_of_use: Vec<Id>,
    /// Pairs that say the same.
    pub duplicates: Vec<[Id; 2]>,
    /// Pairs that say the opposite.
    pub contradictions: Vec<[Id; 2]>,
    /// Lines to consider for CLAUDE.md.
    pub proposals: Vec<String>,
}

/// A line for each repeated review finding that the project's instructions do not have yet.
pub fn proposals(lessons: &[Rated], instructions: &str, now: Timestamp) -> Vec<String> {
    let repeated = lessons
        .iter()
        .filter(|it| it.lesson.source == Source::Review && it.state(now) == State::Active);
    let own = repeated
        .filter(|it| it.tier == votes::Tier::Project && !instructions.contains(&it.lesson.rule));
    own.map(|it| format!("- {}", it.lesson.rule)).collect()
}

/// An earlier digest, less the words of each lesson that has since been changed or deleted.
pub fn without_forgotten(digest: &str, lessons: &[Rated]) -> String {
    let lines = lessons.iter().map(|it| &it.lesson);
    let known = BTreeSet::from_iter(
        lines.flat_map(|it| [format!("{}: {}", it.id, it.advice()), it.rule.clone()]),
    );
    let line = |line: &str| match line.split_once("- ") {
        Some((indent, text)) if indent.trim().is_empty() && !known.contains(text) => {
            format!("{indent}- (since changed or deleted)\n")
        }
        _ => format!("{line}\n"),
    };
    digest.lines().map(line).collect()
}

impl Dream {
    /// Looks over some lessons. `instructions` is the project's CLAUDE.md.
    pub fn of(lessons: &[Rated], instructions: &str, now: Timestamp) -> Self {
        let ids = |wanted: &dyn Fn(&Rated) -> bool| {
            Vec::from_iter(lessons.iter().filter(|it| wanted(it)).map(|it| it.lesson.id.clone()))
        };
        let is_active = |it: &Rated| it.state(now) == State::Active;
        let is_new = |date| now.duration_since(date) < SignedDuration::from_hours(24);
        let active = Vec::from_iter(lessons.iter().filter(|it| is_active(it)));
        let mut dream = Self {
            active: active.len(),
            new: ids(&|it| it.lesson.date.is_some_and(is_new)),
            faded: ids(&|it| is_active(it) && votes::has_expired(it.standing.used, now)),
            out_of_use: ids(&|it| !is_active(it)),
            proposals: proposals(lessons, instructions, now),
            ..Self::default()
        };
        let gists = Vec::from_iter(active.iter().map(|it| Gist::of(&it.lesson)));
        let mut holders = BTreeMap::<String, Vec<usize>>::new();
        for (b, later) in active.iter().enumerate() {
            let mut earlier = BTreeSet::new();
            for term in terms::set(&[&*later.lesson.rule, &later.lesson.failure].join(" ")) {
                let holders = holders.entry(term).or_default();
                earlier.extend(holders.iter().copied().filter(|_| holders.len() < CROWD));
                holders.push(b);
            }
            for a in earlier {
                let pair = || [active[a].lesson.id.clone(), later.lesson.id.clone()];
                // What has graduated from a project is meant to be in both files.
                if active[a].tier == later.tier && gists[a].repeats(&gists[b]) {
                    dream.duplicates.push(pair());
                } else if gists[a].contradicts(&gists[b])
                    && active[a].lesson.may_meet(&later.lesson)
                {
                    dream.contradictions.push(pair());
                }
            }
        }
        dream
    }

    /// The day's digest, in Markdown.
    pub fn digest(&self, lessons: &[Rated], now: Timestamp) -> String {
        let rules =
            BTreeMap::from_iter(lessons.iter().map(|it| (&it.lesson.id, it.lesson.advice())));
        let one = |id: &Id| format!("- {id}: {}", rules.get(id).map_or("", String::as_str));
        let each = |ids: &[Id]| Vec::from_iter(ids.iter().map(one));
        let pairs = |pairs: &[[Id; 2]]| {
            Vec::from_iter(pairs.iter().map(|[a, b]| format!("{}\n  {}", one(a), one(b))))
        };
        let mut text = format!(
            "# Lessons on {}\n\n{} of {} can be recalled.\n",
            now.strftime("%F"),
            self.active,
            lessons.len()
        );
        for (heading, lines) in [
            ("New in the last day", each(&self.new)),
            ("Contradictions: keep one of each pair", pairs(&self.contradictions)),
            ("Duplicates: keep one of each pair", pairs(&self.duplicates)),
            ("Unused for over 30 days", each(&self.faded)),
            ("Retired or expired", each(&self.out_of_use)),
            ("Proposed for CLAUDE.md", self.proposals.clone()),
        ] {
            if !lines.is_empty() {
                _ = writeln!(text, "\n## {heading}\n\n{}", lines.join("\n"));
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::day;
    use crate::lesson::Lesson;
    use crate::votes::{Standing, Tier};

    #[test]
    fn it_flags_what_a_person_should_tidy() {
        let lessons = [
            ("a", "Mock the database in tests", 40, Tier::Project),
            ("b", "Never mock the database in tests", 40, Tier::Project),
            ("c", "Pin node in the image", 0, Tier::Project),
            ("d", "Pin the node image", 40, Tier::Project),
            ("e", "Close cursors", 0, Tier::Global),
        ]
        .map(|(id, rule, used, tier)| Rated {
            lesson: Lesson { id: Id(id.into()), rule: rule.into(), ..Lesson::default() },
            standing: Standing::new(day(used)),
            tier,
        });
        insta::assert_snapshot!(Dream::of(&lessons, "", day(41)).digest(&lessons, day(41)), @"
        # Lessons on 1970-02-11

        4 of 5 can be recalled.

        ## Contradictions: keep one of each pair

        - a: Mock the database in tests
          - b: Never mock the database in tests

        ## Duplicates: keep one of each pair

        - c: Pin node in the image
          - d: Pin the node image

        ## Unused for over 30 days

        - c: Pin node in the image

        ## Retired or expired

        - e: Close cursors
        ");
    }
}
