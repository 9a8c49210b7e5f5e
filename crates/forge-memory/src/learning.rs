//! Decides what becomes of something that has just been learned: a new lesson, a vote for one that
//! says the same, or only a sighting until it has been seen often enough.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::gist::Gist;
use crate::lesson::{Id, Lesson, Source};
use crate::votes::{Ballot, Vote};

/// One time that a lesson arose on this machine, in the words that it had here.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    /// What arose.
    pub lesson: Lesson,
    /// The task or the moment. A second sighting on one occasion is the same sighting.
    pub occasion: String,
    /// Whether it may count towards graduation.
    pub travels: bool,
}

/// What became of one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "result", content = "id")]
pub enum Fate {
    /// It is a new lesson.
    Added(Id),
    /// It is a vote for this lesson.
    Upvoted(Id),
    /// This lesson says it already, and it is no new evidence.
    Known(Id),
    /// It has not been seen often enough.
    Noted,
}

/// What to write.
#[derive(Debug, Default)]
pub struct Learned {
    /// What became of each, in order.
    pub fates: Vec<Fate>,
    /// The lessons to add.
    pub lessons: Vec<Lesson>,
    /// The votes to record.
    pub ballots: Vec<Ballot>,
    /// The sightings to record.
    pub sightings: Vec<Sighting>,
}

/// Takes in what arose on one occasion, given the lessons and the sightings so far.
pub fn learn(
    arisen: Vec<Lesson>,
    occasion: &str,
    (lessons, seen): (&[Lesson], &[Sighting]),
    now: Timestamp,
) -> Learned {
    let mut known = Vec::from_iter(lessons.iter().map(|it| (it.id.clone(), Gist::of(it))));
    let mut seen = Vec::from_iter(seen.iter().map(|it| (&*it.occasion, Gist::of(&it.lesson))));
    let mut learned = Learned::default();
    for lesson in arisen {
        let gist = Gist::of(&lesson);
        let alike = seen.iter().filter(|(_, other)| other.repeats(&gist));
        let mut occasions = BTreeSet::from_iter(alike.map(|(occasion, _)| *occasion));
        // A list may have come with a clone, and importing it twice shows nothing.
        let is_evidence = occasions.insert(occasion) && lesson.source != Source::Import;
        // A model words one case anew each time, but a person who names another means it.
        let is_meant_apart = |other| {
            matches!(lesson.source, Source::Hand | Source::Import)
                && gist.is_for_another_case(other)
        };
        let twin = known.iter().find(|(id, other)| {
            *id == lesson.id || (other.repeats(&gist) && !is_meant_apart(other))
        });
        let mut cast =
            |id: &Id, vote| learned.ballots.push(Ballot { lesson: id.clone(), vote, at: now });
        let fate = match twin {
            Some((id, _)) if is_evidence => {
                cast(id, if lesson.source == Source::Hand { Vote::Up } else { Vote::Again });
                Fate::Upvoted(id.clone())
            }
            Some((id, _)) => Fate::Known(id.clone()),
            None if occasions.len() < lesson.source.sightings_needed() => Fate::Noted,
            None => {
                cast(&lesson.id, Vote::Worded(lesson.wording()));
                known.push((lesson.id.clone(), gist.clone()));
                learned.lessons.push(lesson.clone());
                Fate::Added(lesson.id.clone())
            }
        };
        if is_evidence {
            let travels = fate != Fate::Noted || lesson.source.is_fix();
            seen.push((occasion, gist));
            learned.sightings.push(Sighting { lesson, occasion: occasion.into(), travels });
        }
        learned.fates.push(fate);
    }
    learned
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::day;
    use crate::lesson::Draft;

    fn check(source: Source, occasions: &str) -> String {
        let draft = Draft { rule: "Close the cursor".into(), ..Draft::default() };
        let (mut lessons, mut seen) = (Vec::new(), Vec::new());
        let fates = occasions.split(' ').map(|occasion| {
            let arisen = vec![draft.lesson(source, day(0)).unwrap()];
            let learned = learn(arisen, occasion, (&lessons, &seen), day(0));
            lessons.extend(learned.lessons);
            seen.extend(learned.sightings);
            format!("{:?}", learned.fates[0]).split('(').next().unwrap().to_owned()
        });
        let fates = Vec::from_iter(fates).join(" ");
        format!("{fates}; {} travel", seen.iter().filter(|it| it.travels).count())
    }

    #[test]
    fn a_rule_that_a_person_gives_for_another_case_is_another_lesson() {
        let lesson = |when: &str| {
            let draft =
                Draft { rule: "Set a timeout".into(), when: when.into(), ..Draft::default() };
            draft.lesson(Source::Hand, day(0)).unwrap()
        };
        let arisen =
            ["calling the billing API", "calling the search API", "calling an API"].map(lesson);
        assert_eq!(learn(arisen.into(), "a", (&[], &[]), day(0)).lessons.len(), 2);
    }

    #[test]
    fn only_a_new_occasion_is_new_evidence() {
        assert_eq!(check(Source::Learner, "a a b"), "Added Known Upvoted; 2 travel");
        assert_eq!(check(Source::Review, "a a b c d"), "Noted Noted Noted Added Upvoted; 2 travel");
        assert_eq!(check(Source::Import, "a b"), "Added Known; 0 travel");
    }
}
