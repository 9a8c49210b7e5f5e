//! The steps of a run that a reader cares about, on one axis of time.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Deserialize;

use crate::dispatch::Answer;
use crate::journal::{Ending, Journal, Step};
use crate::spend::Money;

/// Forge's own steps are shown from this many milliseconds.
const NOTABLE: u64 = 1000;
/// When nothing works for longer than this, the run lay idle, and the axis leaves that time out.
const IDLE: u64 = 10_000;

/// What a run did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Timeline {
    /// In the order in which they began.
    pub bars: Vec<Bar>,
    /// The length of the axis, in milliseconds.
    pub millis: u64,
    /// How many more the run lay idle.
    pub idle_millis: u64,
}

/// One piece of work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bar {
    /// Its step.
    pub key: String,
    /// What it is part of, outermost first: a stage and a task, an iteration, or a node.
    pub titles: Vec<String>,
    /// Who did it.
    pub worker: Worker,
    /// The role, or the sort of work.
    pub work: String,
    /// What it came to.
    pub ending: Ending,
    /// When it began.
    pub started: Timestamp,
    /// Where it starts on the axis, in milliseconds.
    pub offset: u64,
    /// How long it took.
    pub millis: u64,
    /// The model that answered.
    pub model: Option<String>,
    /// What it cost, if that is known.
    pub cost: Option<Money>,
    /// Why the agent gave no reply.
    pub failure: Option<String>,
}

/// Who does a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Worker {
    /// A headless agent.
    Agent,
    /// Forge, or a command that it runs.
    Forge,
    /// A person, or their own conversation.
    Person,
}

impl Timeline {
    /// That of a journal. If its run is running, open steps last until the time given.
    pub fn of(journal: &Journal, running_until: Option<Timestamp>) -> Self {
        let (steps, remarks) = (journal.steps(), journal.remarks());
        let parents: BTreeSet<_> = steps.iter().flat_map(|step| stems(&step.key)).collect();
        let mut starts: Vec<_> = steps.iter().map(|step| step.started).collect();
        starts.sort();
        let holds_others = |step: &Step| {
            let next = starts.get(starts.partition_point(|at| *at <= step.started));
            next.zip(step.done.as_ref()).is_some_and(|(next, (end, _))| next < end)
        };
        let bar = |step: &Step| {
            let (key, is_leaf) = (&step.key, !parents.contains(step.key.as_str()));
            let end = step.done.as_ref().map(|(at, _)| *at).or(running_until);
            let millis = end.map_or(0, |end| between(step.started, end));
            let ended = |ending| if step.done.is_some() { ending } else { Ending::Open };
            let (worker, work, ending) = match (remarks.roles.get(key), remarks.results.get(key)) {
                (Some(role), _) => (Worker::Agent, role.as_str(), ended(Ending::Answered)),
                _ if remarks.awaited.contains(key) => {
                    (Worker::Person, "waiting", ended(Ending::Answered))
                }
                (_, Some((work, ending))) if is_leaf => (Worker::Forge, work.as_str(), *ending),
                _ if is_leaf && millis >= NOTABLE && !holds_others(step) => {
                    (Worker::Forge, key.rsplit('/').next().unwrap_or(key), ended(Ending::Done))
                }
                _ => return None,
            };
            let answer = (step.done.as_ref().filter(|_| worker == Worker::Agent))
                .and_then(|(_, value)| Answer::deserialize(value).ok());
            let failure = answer.as_ref().and_then(|it| Some(it.reply.as_ref().err()?.to_string()));
            let titled = stems(key).chain([key.as_str()]);
            Some(Bar {
                key: key.clone(),
                titles: titled.filter_map(|stem| remarks.titles.get(stem).cloned()).collect(),
                worker,
                work: work.to_owned(),
                ending: if failure.is_some() { Ending::Failed } else { ending },
                started: step.started,
                offset: 0,
                millis,
                cost: answer.as_ref().and_then(|answer| answer.account.cost),
                model: answer.and_then(|answer| answer.account.model),
                failure,
            })
        };
        let mut bars: Vec<_> = steps.iter().filter_map(bar).collect();
        bars.sort_by_key(|bar| bar.started);
        Self::place(bars)
    }

    fn place(mut bars: Vec<Bar>) -> Self {
        let first = bars.first().map(|bar| bar.started).unwrap_or_default();
        let (mut millis, mut idle_millis) = (0, 0);
        for bar in &mut bars {
            let gap = (between(first, bar.started) - idle_millis).saturating_sub(millis);
            idle_millis += if gap > IDLE { gap } else { 0 };
            bar.offset = between(first, bar.started) - idle_millis;
            millis = millis.max(bar.offset + bar.length());
        }
        Self { bars, millis, idle_millis }
    }
}

impl Bar {
    /// How much of the axis it takes. A long wait for a person is idle time.
    pub fn length(&self) -> u64 {
        if self.worker == Worker::Person && self.millis > IDLE { 0 } else { self.millis }
    }
}

/// The keys that a key goes on from, the shortest first.
pub(super) fn stems(key: &str) -> impl Iterator<Item = &str> {
    key.match_indices(['/', ' ']).map(|(at, _)| &key[..at])
}

/// A clock that was set back gives no time.
fn between(start: Timestamp, end: Timestamp) -> u64 {
    end.duration_since(start).as_millis().try_into().unwrap_or_default()
}

#[cfg(test)]
pub(super) mod tests {
    use serde_json::Value;

    use super::*;
    use crate::journal::{Event, Record};
    use crate::stored::Version;

    /// A journal of records, each with its second.
    pub fn journal(records: Vec<(i64, &str, Event)>) -> Journal {
        let mut journal = Journal::default();
        for (second, key, event) in records {
            let at = Timestamp::from_second(second).unwrap();
            journal.enter(Record { version: Version, at, key: key.into(), event });
        }
        journal
    }

    pub fn dispatch<'a>(key: &'a str, role: &str, seconds: [i64; 2]) -> Vec<(i64, &'a str, Event)> {
        let [start, end] = seconds;
        let asks = (start, key, Event::Asks(role.into()));
        vec![(start, key, Event::Began), asks, (end, key, Event::Done(Value::Null))]
    }

    #[test]
    fn work_is_shown_without_its_wrappers_and_a_night_of_waiting_takes_no_room() {
        let done = || Event::Done(Value::Null);
        let records = [
            vec![(0, "leg", Event::Titled("Plan".into())), (0, "leg", Event::Began)],
            dispatch("leg/agent", "author", [1, 5]),
            vec![(5, "leg/tidy", Event::Began), (5, "leg/tidy", done())],
            vec![(5, "leg/verify", Event::Began), (5, "leg/verify", done())],
            vec![(5, "leg/verify", Event::Came("comparison".into(), Ending::Failed))],
            vec![(6, "leg", done()), (6, "ask", Event::Awaits("a name".into()))],
            vec![(40_000, "ask", done()), (40_000, "git", Event::Began), (40_003, "git", done())],
            vec![(40_003, "last", Event::Began), (40_003, "last", Event::Asks("builder".into()))],
        ];
        let timeline = Timeline::of(&journal(records.concat()), None);
        let line = |it: &Bar| {
            format!("{:?} {} {}+{} {:?}\n", it.titles, it.work, it.offset, it.length(), it.ending)
        };
        insta::assert_snapshot!(timeline.bars.iter().map(line).collect::<String>(), @r#"
        ["Plan"] author 0+4000 Answered
        ["Plan"] comparison 4000+0 Failed
        [] waiting 5000+0 Answered
        [] git 5000+3000 Done
        [] builder 8000+0 Open
        "#);
        assert_eq!((timeline.millis, timeline.idle_millis), (8000, 39_994_000));
    }
}
