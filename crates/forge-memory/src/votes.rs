//! A lesson's or a skill's weight, as a fold over the votes on it, and how it fades unused.
//!
//! The arithmetic is ExpeL's: 2 when added, one more for an upvote or an edit, one less for a
//! downvote, and retired at 0.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::lesson::{Id, Lesson};

/// For how long what has graduated lasts without a confirmed use.
pub const TTL: SignedDuration = SignedDuration::from_hours(30 * 24);
/// The weight of what has just been added.
pub const FIRST_WEIGHT: u32 = 2;
/// What is left of a score after that long.
const FADED: f32 = 0.85;

/// One thing that happened to a lesson or a skill. Being shown is not among them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vote {
    /// It was seen with these words. The first wording adds it, and each new one is an edit.
    Worded(String),
    /// Someone voted for it.
    Up,
    /// Someone voted against it.
    Down,
    /// It was learned once more.
    Again,
    /// It was shown, its failure stayed away, and the work passed.
    Helped,
    /// It was shown, and its failure came back.
    Harmed,
    /// It was shown and the work passed, but it names no failure to have prevented.
    Used,
}

/// A recorded vote on a lesson.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ballot {
    /// On which.
    pub lesson: Id,
    /// What.
    pub vote: Vote,
    /// When.
    pub at: Timestamp,
}

/// What the votes come to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    /// At 0 it is retired.
    pub weight: u32,
    /// How many outcomes were for it.
    pub helped: u32,
    /// How many were against it.
    pub harmed: u32,
    /// Its last confirmed use, or else when it was added.
    pub used: Timestamp,
    wordings: Vec<String>,
}

/// Whose a lesson is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    /// The project's own. It fades, and never expires.
    Project,
    /// It has graduated, and is offered to every project.
    Global,
}

/// A lesson with its standing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rated {
    /// The lesson.
    pub lesson: Lesson,
    /// What the votes on it come to.
    pub standing: Standing,
    /// Whose it is.
    pub tier: Tier,
}

/// Whether a lesson can be recalled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// It can.
    Active,
    /// It was voted down to nothing, or is dormant.
    Retired,
    /// It had graduated, and then went unused.
    Expired,
}

impl Standing {
    /// Of something that is added at this time.
    pub fn new(at: Timestamp) -> Self {
        Self { weight: FIRST_WEIGHT, helped: 0, harmed: 0, used: at, wordings: Vec::new() }
    }

    /// Counts a vote. Only someone's own upvote or edit brings back what has retired.
    pub fn count(&mut self, vote: &Vote, at: Timestamp) {
        let gain = match vote {
            // Checking out an older branch is no edit.
            Vote::Worded(wording) if self.wordings.contains(wording) => return,
            Vote::Worded(wording) => {
                self.wordings.push(wording.clone());
                if self.wordings.len() == 1 {
                    return;
                }
                1
            }
            Vote::Up => 1,
            _ if self.weight == 0 => return,
            Vote::Again | Vote::Helped => 1,
            Vote::Used => 0,
            Vote::Down | Vote::Harmed => -1,
        };
        self.weight = self.weight.saturating_add_signed(gain);
        self.helped += u32::from(*vote == Vote::Helped);
        self.harmed += u32::from(*vote == Vote::Harmed);
        if gain >= 0 {
            self.used = self.used.max(at);
        }
    }

    /// From 1, just after a use, down to a floor.
    pub fn decay(&self, now: Timestamp) -> f32 {
        let age = now.duration_since(self.used).as_secs_f32() / TTL.as_secs_f32();
        1.0 - (1.0 - FADED) * age.clamp(0.0, 1.0)
    }

    /// What its weight multiplies a score by: 1 at first, and never enough to outweigh relevance.
    pub fn strength(&self) -> f32 {
        (self.weight as f32 / FIRST_WEIGHT as f32).powf(0.25).min(1.25)
    }
}

impl Rated {
    /// Whether it can be recalled.
    pub fn state(&self, now: Timestamp) -> State {
        if self.standing.weight == 0 || self.lesson.dormant {
            State::Retired
        } else if self.tier == Tier::Global && has_expired(self.standing.used, now) {
            State::Expired
        } else {
            State::Active
        }
    }
}

/// Whether something that was last used then has outlived the TTL.
pub fn has_expired(used: Timestamp, now: Timestamp) -> bool {
    now.duration_since(used) > TTL
}

/// The standing of each lesson, and the ballots to record for wordings that are new.
pub fn rate(
    lessons: Vec<Lesson>,
    ballots: &[Ballot],
    tier: Tier,
    now: Timestamp,
) -> (Vec<Rated>, Vec<Ballot>) {
    let mut standings = BTreeMap::new();
    for Ballot { lesson, vote, at } in ballots {
        standings.entry(lesson).or_insert_with(|| Standing::new(*at)).count(vote, *at);
    }
    let mut news = Vec::new();
    let rate = |lesson: Lesson| {
        let known = standings.remove(&lesson.id);
        let at = lesson.date.filter(|_| known.is_none()).map_or(now, |date| date.min(now));
        let mut standing = known.unwrap_or_else(|| Standing::new(at));
        let wording = lesson.wording();
        if !standing.wordings.contains(&wording) {
            let vote = Vote::Worded(wording);
            standing.count(&vote, at);
            news.push(Ballot { lesson: lesson.id.clone(), vote, at });
        }
        Rated { lesson, standing, tier }
    };
    (lessons.into_iter().map(rate).collect(), news)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::day;

    fn fold(votes: &[Vote]) -> Standing {
        let mut standing = Standing::new(day(0));
        votes.iter().zip(1..).for_each(|(vote, number)| standing.count(vote, day(number)));
        standing
    }

    fn votes(kinds: &[Vote]) -> impl Strategy<Value = Vec<Vote>> + use<> {
        prop::collection::vec(prop::sample::select(kinds.to_vec()), 0..30)
    }

    #[test]
    fn an_edit_counts_once_however_often_branches_are_switched() {
        let lesson = |rule: &str| Lesson { rule: rule.into(), ..Lesson::default() };
        let mut ballots = Vec::new();
        let weights = ["a", "a", "b", "a", "b", "c"].map(|rule| {
            let (rated, news) = rate(vec![lesson(rule)], &ballots, Tier::Project, day(1));
            ballots.extend(news);
            rated[0].standing.weight
        });
        assert_eq!(weights, [2, 2, 3, 3, 3, 4]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn outcomes_sum_until_they_retire_it_for_good(votes in votes(&[Vote::Again, Vote::Helped, Vote::Harmed, Vote::Down, Vote::Used])) {
            let mut sums = votes.iter().scan(2, |sum, vote| {
                *sum += i64::from(matches!(vote, Vote::Again | Vote::Helped)) - i64::from(matches!(vote, Vote::Harmed | Vote::Down));
                Some(*sum)
            });
            let expected = sums.try_fold(2, |_, sum| (sum > 0).then_some(sum)).unwrap_or(0);
            prop_assert_eq!(i64::from(fold(&votes).weight), expected);
            prop_assert_eq!(i64::from(fold(&[votes, vec![Vote::Up]].concat()).weight), expected + 1);
        }

        #[test]
        fn votes_against_never_refresh_it(before in votes(&[Vote::Up, Vote::Used]), after in votes(&[Vote::Down, Vote::Harmed])) {
            prop_assert_eq!(fold(&[before.clone(), after].concat()).used, day(before.len() as i64));
        }

        #[test]
        fn it_only_fades_and_only_what_graduated_expires(age in -5..90_i64, more in 0..90_i64) {
            let standing = Standing::new(day(0));
            let (earlier, later) = (standing.decay(day(age)), standing.decay(day(age + more)));
            prop_assert!(FADED <= later && later <= earlier && earlier <= 1.0);
            let state = |tier| Rated { lesson: Lesson::default(), standing: standing.clone(), tier }.state(day(age));
            prop_assert_eq!(state(Tier::Global) == State::Expired, age > 30);
            prop_assert_eq!(state(Tier::Project), State::Active);
        }
    }
}
