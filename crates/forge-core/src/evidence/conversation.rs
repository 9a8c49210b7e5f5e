//! What a conversation has changed and not yet proven, and which changes are its own.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use forge_gates::digest::Digest;
use forge_gates::source;
use serde::{Deserialize, Serialize};

use super::state::{Former, ObjectId, TreeState};
use crate::layout::{self, Zone};

/// Nanoseconds since 1970, as file systems count.
pub type Nanos = i64;

/// What Forge keeps of a conversation between its turns.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    /// The tree as it was last seen.
    pub seen: TreeState,
    /// When.
    pub at: Nanos,
    /// The files that it has changed since its work was last proven, with what they held.
    pub pending: BTreeMap<Utf8PathBuf, Former>,
    /// The commit at which those changes began.
    pub began: Option<ObjectId>,
    /// Those of them that are source.
    pub sources: Vec<Utf8PathBuf>,
    /// When source last changed in it.
    pub changed_at: Nanos,
    /// When a stop was last refused, and when the person was last told.
    pub blocked_at: Nanos,
    /// See `blocked_at`.
    pub told_at: Nanos,
}

/// One line of a conversation's log of tool calls.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activity {
    /// A call is about to be made.
    Call {
        /// When.
        at: Nanos,
        /// Its ID, if it may also write what it does not show.
        opaque: Option<String>,
        /// The files and folders that it visibly writes.
        writes: Vec<Utf8PathBuf>,
    },
    /// An opaque call has returned.
    Return {
        /// When.
        at: Nanos,
        /// Its ID.
        call: String,
        /// How long it ran, which leaves out the wait for permission. `None` if it goes on in the background.
        millis: Option<u64>,
    },
    /// The client has ended, and its commands with it.
    End {
        /// When.
        at: Nanos,
    },
    /// The person has spoken. A call that had not returned was refused or cut short, nobody knows when.
    Prompt {
        /// When.
        at: Nanos,
    },
}

impl Activity {
    fn at(&self) -> Nanos {
        let (Self::Call { at, .. }
        | Self::Return { at, .. }
        | Self::End { at }
        | Self::Prompt { at }) = self;
        *at
    }
}

/// What a conversation was doing, and when.
#[derive(Debug, Clone, Default)]
pub struct Alibi {
    writes: Vec<(Nanos, Utf8PathBuf)>,
    /// From when to when something of its own was running.
    spans: Vec<(Nanos, Nanos)>,
}

/// How a change came to be a conversation's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// A tool call named the file.
    Named,
    /// It changed while one of its commands ran.
    Unseen,
}

/// When a file changed.
#[derive(Debug, Clone, Copy)]
pub enum Changed {
    /// At this time.
    At(Nanos),
    /// No later than this, which is all that the folder of a deleted file tells.
    By(Nanos),
}

impl Alibi {
    /// From the part of a log that follows `since`. A call that never returned was refused or cut short,
    /// or is still running: it lasts until the next one, or else until `horizon`, if there is one.
    pub fn new(log: &[Activity], since: Nanos, horizon: Option<Nanos>) -> Self {
        let mut alibi = Self::default();
        let log: Vec<_> = log.iter().filter(|entry| entry.at() >= since).collect();
        let mut returned = BTreeMap::new();
        for (place, entry) in log.iter().enumerate().rev() {
            match entry {
                Activity::Return { at, call, millis: Some(millis) } => {
                    // The client's clock stops before the hook's is read, long before on a busy machine.
                    const LAG: Nanos = 2_000_000_000;
                    returned.insert(call, alibi.spans.len());
                    alibi.spans.push((
                        at.saturating_sub(
                            Nanos::try_from(*millis).unwrap_or(0).saturating_mul(1_000_000),
                        ) - LAG,
                        *at,
                    ));
                }
                Activity::Return { at, call, millis: None } => {
                    returned.insert(call, alibi.spans.len());
                    alibi.spans.push((since, horizon.unwrap_or(*at)));
                }
                Activity::Call { at, opaque, writes } => {
                    alibi.writes.extend(writes.iter().map(|path| (*at, path.clone())));
                    match opaque.as_ref().map(|call| returned.remove(call)) {
                        Some(Some(span)) => alibi.spans[span].0 = alibi.spans[span].0.max(*at),
                        Some(None) => {
                            let end = match log.get(place + 1) {
                                Some(Activity::Prompt { .. }) => None,
                                next => next.map(|next| next.at()).or(horizon),
                            };
                            alibi.spans.extend(end.map(|end| (*at, end)));
                        }
                        None => {}
                    }
                }
                Activity::End { .. } | Activity::Prompt { .. } => {}
            }
        }
        alibi
    }

    /// The same, or if it shows no call at all, one that was busy all the time.
    pub fn or_else(self, since: Nanos, until: Nanos) -> Self {
        if self.spans.is_empty() && self.writes.is_empty() {
            Self { spans: vec![(since, until)], ..self }
        } else {
            self
        }
    }

    /// Whether a change is this conversation's, rather than a person's or one of the others'.
    pub fn blame(&self, path: &Utf8Path, changed: Changed, others: &[Self]) -> Option<Blame> {
        if self.names(path) {
            return Some(Blame::Named);
        }
        let own = self.shortest_span(changed)?;
        let has_better_claim = |other: &Self| {
            other.names(path) || other.shortest_span(changed).is_some_and(|span| span < own)
        };
        (!others.iter().any(has_better_claim)).then_some(Blame::Unseen)
    }

    fn names(&self, path: &Utf8Path) -> bool {
        self.writes.iter().any(|(_, written)| path.starts_with(written))
    }

    fn shortest_span(&self, changed: Changed) -> Option<Nanos> {
        let (Changed::At(time) | Changed::By(time)) = changed;
        // A file's time is rounded down, to a tick of the kernel or to whole seconds.
        let tick = if time % 1_000_000_000 == 0 { 2_000_000_000 } else { 12_000_000 };
        let covers = |(start, end): &&(Nanos, Nanos)| {
            *start <= time + tick && (time <= *end || matches!(changed, Changed::By(_)))
        };
        self.spans.iter().filter(covers).map(|(start, end)| end - start).min()
    }
}

/// A change that is a conversation's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deed {
    /// The file.
    pub path: Utf8PathBuf,
    /// What it held when the turn began.
    pub former: Former,
    /// How it is known to be the conversation's.
    pub blame: Blame,
    /// Whether git has never been told of it.
    pub is_untracked: bool,
}

impl Deed {
    /// Whether it changes the product. A command leaves reports and programs about, which nobody wrote.
    pub fn is_source(&self) -> bool {
        layout::is_source(&self.path)
            && (self.blame == Blame::Named || !self.is_untracked || source::is_program(&self.path))
    }
}

impl Ledger {
    /// Takes in the tree as it now is, and what the conversation did to it.
    pub fn advance(&mut self, now: TreeState, at: Nanos, deeds: &[Deed]) {
        if self.pending.is_empty() {
            self.began.clone_from(&self.seen.head);
        }
        for deed in deeds.iter().filter(|deed| layout::zone(&deed.path) != Zone::Record) {
            self.pending.entry(deed.path.clone()).or_insert_with(|| deed.former.clone());
            if deed.is_source() {
                self.sources.push(deed.path.clone());
                self.changed_at = at;
            }
        }
        self.pending.retain(|path, former| !now.holds(path, former));
        self.sources.retain(|path| self.pending.contains_key(path));
        self.sources.sort();
        self.sources.dedup();
        (self.seen, self.at) = (now, at);
    }

    /// Forgets what was pending, since it has been proven.
    pub fn settle(&mut self) {
        self.pending.clear();
        self.sources.clear();
    }

    /// The uncommitted contents that it may be asked to put back.
    pub fn loose(&self) -> impl Iterator<Item = Digest> {
        let pending = self.pending.values().filter_map(|former| match former {
            Former::Loose(digest) => Some(*digest),
            _ => None,
        });
        pending.chain(self.seen.dirty.values().flatten().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Nanos = 1_000_000_001;

    fn call(second: Nanos, id: &str, writes: &[&str]) -> Activity {
        let opaque = Some(id.to_owned()).filter(|id| !id.is_empty());
        Activity::Call {
            at: second * SECOND,
            opaque,
            writes: writes.iter().map(Into::into).collect(),
        }
    }

    fn back(second: Nanos, id: &str, millis: Option<u64>) -> Activity {
        Activity::Return { at: second * SECOND, call: id.into(), millis }
    }

    /// The seconds up to 20 in which a change to `/a` would be blamed on the first log.
    fn blamed(own: &[Activity], other: &[Activity], horizon: Option<Nanos>) -> Vec<Nanos> {
        let [own, other] =
            [own, other].map(|log| Alibi::new(log, SECOND, horizon.map(|second| second * SECOND)));
        let others = [other];
        (1..=20)
            .filter(|second| {
                own.blame("/a".into(), Changed::At(second * SECOND), &others).is_some()
            })
            .collect()
    }

    #[test]
    fn only_the_time_that_a_command_ran_counts() {
        let waited_for_permission = [call(2, "x", &[]), back(10, "x", Some(2000))];
        assert_eq!(blamed(&waited_for_permission, &[], Some(20)), [6, 7, 8, 9, 10]);
        let refused = [call(2, "x", &[]), call(4, "", &["/b"])];
        assert_eq!(blamed(&refused, &[], Some(20)), [2, 3, 4]);
        let background = [call(17, "x", &[]), back(17, "x", None)];
        assert_eq!(blamed(&background, &[], Some(19)), [17, 18, 19]);
        // After an interruption nothing is known to have gone on.
        assert!(blamed(&[call(17, "x", &[])], &[], None).is_empty());
        let resumed = |next| [call(2, "x", &[]), next, call(9, "", &["/b"])];
        assert!(blamed(&resumed(Activity::Prompt { at: 8 * SECOND }), &[], Some(20)).is_empty());
        assert_eq!(blamed(&resumed(Activity::End { at: 3 * SECOND }), &[], Some(20)), [2, 3]);
    }

    #[test]
    fn another_conversation_with_a_better_claim_takes_the_blame() {
        let long = [call(2, "x", &[]), back(8, "x", Some(6000))];
        assert_eq!(
            blamed(&long, &[call(4, "y", &[]), back(5, "y", Some(1000))], Some(20)),
            [2, 3, 6, 7, 8]
        );
        assert!(blamed(&long, &[call(4, "", &["/a"])], Some(20)).is_empty());
    }
}
