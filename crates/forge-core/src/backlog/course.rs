//! The course of a loop: what each iteration's result leads to, and when the loop ends.

use std::fmt;

use forge_dag::Money;
use serde::{Deserialize, Serialize};

use super::hats::{self, Hat, Job};
use super::metrics::Values;
use super::settings::Limits;
use super::tasks::Item;
use crate::evidence::state::ObjectId;

/// How many dispatches in a row may give no answer.
const SILENCES: u32 = 3;

/// Where a loop stands between two iterations.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Course {
    /// The event that is to be answered.
    pub event: String,
    /// The task in hand.
    pub errand: Option<Errand>,
    /// The best value of each metric on the branch.
    pub best: Values,
    /// How many iterations it has made.
    pub made: u32,
    idle: u32,
    silent: u32,
}

/// A task in hand.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Errand {
    /// The task, with its commits, its latest note and the subject proposed for it.
    pub item: Item,
    /// How the planner says to go about it.
    pub approach: String,
    /// Why the last attempt did not close it.
    pub feedback: String,
    /// How often it has been attempted.
    pub attempts: u32,
    /// The best values before it, which stand again if it is set aside.
    best_before: Values,
}

/// What a hat's turn came to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// A task was chosen, to be built in this way.
    Chose(Box<Item>, String),
    /// A task was split into these.
    Split(Box<Item>, Vec<String>),
    /// The change was committed.
    Kept {
        /// Its commit.
        commit: ObjectId,
        /// What the builder said of it.
        note: String,
        /// The subject that the builder proposed.
        subject: Option<String>,
        /// The best values with it.
        best: Values,
    },
    /// The work was approved.
    Approved,
    /// The work was not: the reason in a line, and in full.
    Rejected(String, String),
    /// Another attempt at this task would not help.
    Blocked(Box<Item>, String),
    /// The agent gave no answer, for this reason.
    Silent(String),
}

/// What was decided in an iteration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "they follow the results")]
pub enum Decision {
    Chose,
    Split,
    Kept,
    Reverted,
    Approved,
    Rejected,
    Blocked,
    NoAnswer,
}

/// One iteration, as it is logged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Iteration {
    /// Its number, which goes on from run to run.
    pub number: u32,
    /// The hat.
    pub hat: String,
    /// The task's ID.
    pub task: Option<String>,
    /// What was decided.
    pub decision: Decision,
    /// Why.
    pub reason: String,
    /// The checks and the metrics, in a few words each.
    pub measures: Vec<String>,
    /// The event that it published.
    pub published: String,
    /// What became of the task, if it left the loop's hands.
    pub parting: Option<Parting>,
    /// What its dispatch cost.
    pub cost: Money,
}

/// How a task leaves the loop's hands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Parting {
    /// Done.
    Done(Item),
    /// Set aside, with the reason as its note. Its commits are to come off the branch.
    SetAside(Item),
    /// Split into these.
    Split(Item, Vec<String>),
}

/// Why a loop has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "their texts explain them")]
pub enum End {
    Drained,
    Iterations,
    Time,
    NoProgress,
}

impl Course {
    /// That of a loop which has done nothing, on a branch whose metrics have these values.
    pub fn new(best: Values) -> Self {
        Self { event: hats::START.into(), errand: None, best, made: 0, idle: 0, silent: 0 }
    }

    /// Why it must end now, if it must.
    pub fn end(&self, limits: Limits, is_late: bool, has_ready: bool) -> Option<End> {
        match () {
            () if self.errand.is_none() && !has_ready => Some(End::Drained),
            // A task in hand has its attempts, which end by themselves.
            () if self.is_silent() || (self.idle >= limits.idle && self.errand.is_none()) => {
                Some(End::NoProgress)
            }
            () if self.made >= limits.iterations => Some(End::Iterations),
            () => is_late.then_some(End::Time),
        }
    }

    /// Whether its agents have stopped answering.
    pub fn is_silent(&self) -> bool {
        self.silent >= SILENCES
    }

    /// Takes a task in hand, unless one is.
    pub fn take(&mut self, item: &Item, approach: &str) -> &mut Errand {
        let best_before = self.best.clone();
        let errand = self.errand.get_or_insert_with(|| Errand {
            item: item.clone(),
            approach: String::new(),
            feedback: String::new(),
            attempts: 0,
            best_before,
        });
        if !approach.is_empty() {
            errand.approach = approach.to_owned();
        }
        errand
    }

    /// Moves on by a hat's result, and gives the iteration for the log.
    pub fn advance(
        &mut self,
        number: u32,
        (name, hat): (&str, &Hat),
        result: Outcome,
        limits: Limits,
    ) -> Iteration {
        self.made += 1;
        self.silent = if matches!(result, Outcome::Silent(_)) { self.silent + 1 } else { 0 };
        let is_build = hat.job == Job::Build;
        let (mut parts, asked) = (None, self.event.clone());
        let (decision, event, reason) = match result {
            Outcome::Chose(item, approach) => {
                (Decision::Chose, &*hat.pass, self.take(&item, &approach).item.title.clone())
            }
            Outcome::Split(item, titles) => {
                self.take(&item, "");
                (Decision::Split, hats::START, parts.insert(titles).join("; "))
            }
            Outcome::Blocked(item, why) => {
                self.take(&item, "");
                (Decision::Blocked, hats::BLOCKED, why)
            }
            Outcome::Kept { commit, note, subject, best } => {
                self.best = best;
                let reason = format!("as {commit:.10}");
                if let Some(Errand { item, feedback, .. }) = &mut self.errand {
                    item.commits.push(commit);
                    (item.note, item.subject, *feedback) =
                        (note, item.subject.take().or(subject), String::new());
                }
                (Decision::Kept, &*hat.pass, reason)
            }
            Outcome::Approved => (Decision::Approved, &*hat.pass, String::new()),
            Outcome::Rejected(cause, feedback) => {
                self.errand.iter_mut().for_each(|errand| errand.feedback.clone_from(&feedback));
                (if is_build { Decision::Reverted } else { Decision::Rejected }, &*hat.fail, cause)
            }
            // Silence is no approval, and no rejection either: the same hat is asked again.
            Outcome::Silent(why) => (Decision::NoAnswer, &*asked, why),
        };
        let published = event.to_owned();
        self.errand.iter_mut().for_each(|errand| errand.attempts += u32::from(is_build));
        let has_failed = matches!(decision, Decision::Reverted | Decision::Rejected)
            || (is_build && decision == Decision::NoAnswer);
        let is_spent = has_failed
            && self.errand.as_ref().is_some_and(|errand| errand.attempts >= limits.attempts);
        let task = self.errand.as_ref().map(|errand| errand.item.id.clone());
        let parts_with =
            [hats::DONE, hats::BLOCKED].contains(&&*published) || is_spent || parts.is_some();
        let parting = self.errand.take_if(|_| parts_with).map(
            |Errand { item, attempts, best_before, .. }| match parts {
                Some(titles) => Parting::Split(item, titles),
                None if published == hats::DONE => Parting::Done(item),
                None => {
                    self.best = best_before;
                    Parting::SetAside(Item {
                        note: if is_spent {
                            format!("after {attempts} attempts: {reason}")
                        } else {
                            reason.clone()
                        },
                        ..item
                    })
                }
            },
        );
        self.idle = if matches!(parting, Some(Parting::Done(_))) { 0 } else { self.idle + 1 };
        self.event = if parts_with { hats::START.into() } else { published.clone() };
        Iteration {
            number,
            hat: name.into(),
            task,
            decision,
            reason,
            measures: Vec::new(),
            published,
            parting,
            cost: Money::ZERO,
        }
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Drained => "no task is left that it can take",
            Self::Iterations => "it has made all its iterations",
            Self::Time => "its time is up",
            Self::NoProgress => "it is making no progress",
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::backlog::settings::{Preset, Written};
    use crate::backlog::tasks::Backlog;

    proptest! {
        #![proptest_config(crate::seeded())]
        /// Whatever the hats do, the loop ends, and a task is done only if its last change was kept and then approved twice.
        #[test]
        fn only_kept_and_approved_work_is_done(rolls in prop::collection::vec(0..10u8, 80)) {
            let settings = Written::default().settle(Some(Preset::Overnight)).unwrap();
            let mut backlog = Backlog::default();
            backlog.import("BACKLOG.md", "- [ ] Tabs\n", jiff::Timestamp::UNIX_EPOCH);
            let (item, mut course, mut decisions) = (Box::new(backlog.0.remove(0)), Course::new(Values::new()), Vec::new());
            for (roll, number) in rolls.into_iter().zip(1..) {
                if course.end(settings.limits, false, true).is_some() {
                    break;
                }
                let hat = settings.hats.triggered(&course.event).unwrap();
                let result = match (roll, hat.1.job) {
                    (0, _) => Outcome::Silent(String::new()),
                    (_, Job::Plan) => Outcome::Chose(item.clone(), String::new()),
                    (1 | 2, _) => Outcome::Rejected(String::new(), String::new()),
                    (_, Job::Build) => Outcome::Kept { commit: ObjectId::new("a"), note: String::new(), subject: None, best: Values::new() },
                    _ => Outcome::Approved,
                };
                let iteration = course.advance(number, hat, result, settings.limits);
                decisions.extend(Some(iteration.decision).filter(|decision| *decision != Decision::NoAnswer));
                if matches!(iteration.parting, Some(Parting::Done(_))) {
                    prop_assert!(decisions.ends_with(&[Decision::Kept, Decision::Approved, Decision::Approved]));
                }
                prop_assert!(course.errand.iter().all(|errand| errand.attempts <= settings.limits.attempts));
            }
            prop_assert!(course.end(settings.limits, false, true).is_some());
        }
    }
}
