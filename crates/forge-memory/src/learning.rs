//! Decides what becomes of something that has just been learned: a new lesson, a vote for one that
//! says the same, or only a sighting until it has been seen often enough.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::gist::{Gist, Print};
use crate::lesson::{Id, Lesson, Source};
use crate::votes::{Ballot, Vote};

/// One time that a lesson arose on this machine. It holds none of its words, so that a secret which
/// a person takes out of the file of lessons is gone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    /// What arose.
    pub print: Print,
    /// Its [digest](Lesson::digest), by which its words are found again.
    pub digest: String,
    /// A digest of each of its globs.
    pub paths: Vec<String>,
    /// When.
    pub at: Timestamp,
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
    /// Known lessons that have gained something, as they now are.
    pub amended: Vec<Lesson>,
    /// The votes to record.
    pub ballots: Vec<Ballot>,
    /// The sightings to record.
    pub sightings: Vec<Sighting>,
}

impl Sighting {
    /// Of a lesson that has just arisen.
    pub fn of(lesson: &Lesson, occasion: &str, travels: bool) -> Self {
        Self {
            print: Print::of(lesson),
            digest: lesson.digest(),
            paths: lesson.paths.iter().map(|glob| crate::short_digest(glob)).collect(),
            at: lesson.date.unwrap_or_default(),
            occasion: occasion.into(),
            travels,
        }
    }
}

/// Takes in what arose on one occasion, given the lessons and the sightings so far.
pub fn learn(
    arisen: Vec<Lesson>,
    occasion: &str,
    (lessons, seen): (&[Lesson], &[Sighting]),
    now: Timestamp,
) -> Learned {
    let mut known = Vec::from_iter(lessons.iter().map(|it| (it.clone(), Gist::of(it))));
    let mut learned = Learned::default();
    for lesson in arisen {
        let (gist, print) = (Gist::of(&lesson), Print::of(&lesson));
        let alike = seen.iter().chain(&learned.sightings).filter(|it| it.print.repeats(&print));
        let mut occasions = BTreeSet::from_iter(alike.map(|it| &*it.occasion));
        // A list may have come with a clone, and importing it twice shows nothing.
        let is_evidence = occasions.insert(occasion) && lesson.source != Source::Import;
        let is_due = occasions.len() >= lesson.source.sightings_needed();
        // A model words one case anew each time, but a person who names another means it.
        let is_meant = matches!(lesson.source, Source::Hand | Source::Import);
        let twin = known.iter().position(|(other, _)| other.id == lesson.id).or_else(|| {
            known.iter().position(|(_, other)| {
                other.repeats(&gist) && !(is_meant && gist.is_for_another_case(other))
            })
        });
        let mut cast =
            |id: &Id, vote| learned.ballots.push(Ballot { lesson: id.clone(), vote, at: now });
        let fate = match twin.map(|at| &mut known[at].0) {
            Some(twin) => {
                let wording = twin.wording();
                if is_meant {
                    *twin = twin.joined(&lesson);
                }
                // A new wording is a vote in itself.
                if twin.wording() != wording {
                    cast(&twin.id, Vote::Worded(twin.wording()));
                } else if is_evidence {
                    cast(&twin.id, if is_meant { Vote::Up } else { Vote::Again });
                }
                if is_evidence {
                    Fate::Upvoted(twin.id.clone())
                } else {
                    Fate::Known(twin.id.clone())
                }
            }
            None if !is_due => Fate::Noted,
            None => {
                cast(&lesson.id, Vote::Worded(lesson.wording()));
                known.push((lesson.clone(), gist));
                Fate::Added(lesson.id.clone())
            }
        };
        if is_evidence {
            let travels = fate != Fate::Noted || lesson.source.is_fix();
            learned.sightings.push(Sighting::of(&lesson, occasion, travels));
        }
        learned.fates.push(fate);
    }
    learned.lessons = known.drain(lessons.len()..).map(|(lesson, _)| lesson).collect();
    let amended = known.into_iter().zip(lessons).filter(|((now, _), before)| now != *before);
    learned.amended = amended.map(|((lesson, _), _)| lesson).collect();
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
    fn what_a_person_adds_to_a_known_lesson_is_kept_and_counts_once() {
        let plain = Draft { rule: "Close the cursor".into(), ..Draft::default() };
        let fuller = Draft { tags: vec!["db".into()], why: "It leaks".into(), ..plain.clone() };
        let known = [plain.lesson(Source::Hand, day(0)).unwrap()];
        let again = |source| {
            learn(vec![fuller.lesson(source, day(1)).unwrap()], "a", (&known, &[]), day(1))
        };
        let Learned { amended, ballots, sightings, .. } = again(Source::Hand);
        assert_eq!((&*amended[0].tags[0], &*amended[0].why, ballots.len()), ("db", "It leaks", 1));
        assert!(again(Source::Learner).amended.is_empty());
        let stored = serde_json::to_string(&sightings).unwrap();
        assert!(!stored.contains("cursor") && !stored.contains("leak"), "{stored}");
    }

    #[test]
    fn only_a_new_occasion_is_new_evidence() {
        assert_eq!(check(Source::Learner, "a a b"), "Added Known Upvoted; 2 travel");
        assert_eq!(check(Source::Review, "a a b c d"), "Noted Noted Noted Added Upvoted; 2 travel");
        assert_eq!(check(Source::Import, "a b"), "Added Known; 0 travel");
    }
}
