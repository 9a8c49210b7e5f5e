//! The records of a durable run, and what they add up to when it is run again.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::dispatch::{Delay, Progress};
use crate::evidence::state::ObjectId;
use crate::spend::Reached;
use crate::stored::Version;

/// Names one run. IDs sort by the time at which their runs began.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RunId(String);

/// What is known of a run without reading its journal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// The format's version.
    pub version: Version,
    /// Its ID.
    pub id: RunId,
    /// The command that it serves, such as `flow`.
    pub kind: String,
    /// What tells it from other runs of that kind.
    pub key: String,
    /// When it was first opened.
    pub started: Timestamp,
    /// When it was last opened or left.
    pub updated: Timestamp,
    /// Where it stands.
    pub state: State,
}

/// Where a run stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// A process holds it.
    Running(Holder),
    /// The process that held it died, and may have left children behind.
    Crashed(Holder),
    /// It is waiting for something.
    Paused(Pause),
    /// Its command ended on an error or on Ctrl-C.
    Interrupted,
    /// It is over, with this summary.
    Finished(String),
}

/// The process that has a run open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holder {
    /// Its process ID.
    pub pid: u32,
    /// What marks the environment of every child that it starts.
    pub marker: String,
}

/// Why a run cannot go on for now. Running its command again takes it up where it was.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Pause {
    /// A spend cap is reached.
    #[error(transparent)]
    Cap(Reached),
    /// A limit or an outage outlasts what the run may wait.
    #[error(transparent)]
    Delay(Delay),
    /// A step awaits its answer.
    #[error("waiting for {what}")]
    Waiting {
        /// The step.
        key: String,
        /// What is awaited.
        what: String,
    },
    /// Another process asked the run to stop.
    #[error("stopped on request")]
    Stopped,
    /// The run's own code found something that only a person can mend.
    #[error("{problem}")]
    Blocked {
        /// What is wrong.
        problem: String,
        /// What to do.
        hint: String,
    },
}

/// A working tree at one moment, by git's names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    /// The commit that is checked out, if there is one yet.
    pub head: Option<ObjectId>,
    /// A tree object with every file that git does not ignore, staged or not.
    pub tree: ObjectId,
}

/// A working tree before a step, and after all or part of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// As it was when the step first began.
    pub before: Capture,
    /// As it was afterwards.
    pub after: Capture,
}

/// One line of a journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The format's version.
    pub version: Version,
    /// When it was written.
    pub at: Timestamp,
    /// The step that it is about.
    pub key: String,
    /// What happened.
    pub event: Event,
}

/// What happened to a step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Work on it began, perhaps not for the first time.
    Began,
    /// It is about to change a tree that now stands so.
    Intends(Capture),
    /// Its dispatch was cut off by a limit or a cap, and can go on.
    Progressed(Box<Progress>),
    /// It waits for what is named here.
    Awaits(String),
    /// It ended with this value.
    Done(Value),
    /// It is a dispatch to this role.
    Asks(String),
    /// It, and each step whose key goes on from its key, is shown under this title.
    Titled(String),
    /// It was this sort of work, and came to this.
    Came(String, Ending),
    /// The run has a graph of this name, which now stands so. The key is the name.
    Graphs(Vec<Node>),
}

/// What a step or a node came to, for a reader.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It did what it was for.
    Done,
    /// An agent or a person answered, which says nothing of whether they approved.
    Answered,
    /// It fell short, or was dropped.
    Failed,
    /// There was no call for it.
    Skipped,
    /// It has not ended, or not begun.
    Open,
}

/// One node of a graph that a run works through.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// Its ID.
    pub id: String,
    /// The nodes that it waits for.
    pub after: Vec<String>,
    /// What it had come to when the graph was recorded.
    pub ending: Ending,
    /// The step that will say what it comes to after that.
    pub step: Option<String>,
    /// Its title, or why it has no result.
    pub note: Option<String>,
}

/// What a journal holds only for reports. No run's course depends on it.
#[derive(Debug, Clone, Default)]
pub struct Remarks {
    /// The role of each dispatch, by key.
    pub roles: BTreeMap<String, String>,
    /// Titles, by the key that steps start with.
    pub titles: BTreeMap<String, String>,
    /// What sort of work steps were, and what they came to, by key.
    pub results: BTreeMap<String, (String, Ending)>,
    /// The graphs, by name.
    pub graphs: BTreeMap<String, Vec<Node>>,
    /// The steps that somebody else was asked to carry out.
    pub awaited: BTreeSet<String>,
}

/// All that a journal says of one step.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// Its key.
    pub key: String,
    /// When work on it last began.
    pub started: Timestamp,
    /// When it ended, and with what value.
    pub done: Option<(Timestamp, Value)>,
    /// The tree that it first set out to change.
    pub intent: Option<Capture>,
    /// How far its dispatch has got.
    pub progress: Option<Box<Progress>>,
    /// What it waits for.
    pub awaits: Option<String>,
}

/// A run's steps, in the order in which they first began.
#[derive(Debug, Clone, Default)]
pub struct Journal {
    steps: Vec<Step>,
    places: BTreeMap<String, usize>,
    remarks: Remarks,
}

impl RunId {
    /// The ID of a run that begins now. `unique` tells it from others of the same second.
    pub fn new(now: Timestamp, unique: &str) -> Self {
        Self(format!("{}-{unique}", now.strftime("%Y%m%d-%H%M%S")))
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Head {
    /// Its kind and the start of its key, on one line.
    pub fn title(&self) -> String {
        const KEY_BYTES: usize = 60;
        let key = self.key.lines().next().unwrap_or_default();
        let shown = &key[..key.floor_char_boundary(KEY_BYTES)];
        let more = if shown.len() < self.key.len() { "…" } else { "" };
        format!("{} {shown}{more}", self.kind).trim_end().to_owned()
    }

    /// Whether it is over.
    pub fn is_finished(&self) -> bool {
        matches!(self.state, State::Finished(_))
    }
}

impl State {
    /// What a run in this state is doing, to follow its name.
    pub fn words(&self) -> String {
        match self {
            Self::Running(holder) => format!("is running, in process {}", holder.pid),
            Self::Crashed(_) | Self::Interrupted => {
                "was cut short, and goes on when its command is run again".into()
            }
            Self::Paused(pause) => {
                format!("is paused: {}", pause.to_string().lines().next().unwrap_or_default())
            }
            Self::Finished(summary) => summary.clone(),
        }
    }
}

impl Pause {
    /// How to go on.
    pub fn hint(&self) -> String {
        match self {
            Self::Cap(reached) => reached.hint(),
            Self::Delay(Delay::Usage { resets: Some(at), .. }) => format!(
                "it resets at {}; run the command again after that",
                at.strftime("%Y-%m-%d %H:%M UTC")
            ),
            Self::Delay(Delay::Outage(_)) => {
                "check the connection to the API, then run the command again".into()
            }
            Self::Delay(_) => "run the command again once the limit has reset".into(),
            Self::Waiting { .. } => "run `forge continue` when that is done".into(),
            Self::Stopped => "run the command again to go on".into(),
            Self::Blocked { hint, .. } => hint.clone(),
        }
    }
}

impl Ending {
    /// Done, or else failed.
    pub fn done_if(succeeded: bool) -> Self {
        if succeeded { Self::Done } else { Self::Failed }
    }
}

impl Change {
    /// Whether no file and no commit differs.
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }
}

impl Step {
    /// How long it took, if it has ended.
    pub fn duration(&self) -> Option<std::time::Duration> {
        self.done
            .as_ref()
            .map(|(at, _)| at.duration_since(self.started).try_into().unwrap_or_default())
    }
}

impl Journal {
    /// Takes in the next record.
    pub fn enter(&mut self, Record { at, key, event, .. }: Record) {
        match event {
            Event::Began => self.open(key, at).started = at,
            Event::Intends(tree) => _ = self.open(key, at).intent.get_or_insert(tree),
            Event::Progressed(progress) => self.open(key, at).progress = Some(progress),
            Event::Awaits(what) => {
                self.remarks.awaited.insert(key.clone());
                self.open(key, at).awaits = Some(what);
            }
            Event::Done(value) => {
                let step = self.open(key, at);
                (step.done, step.progress, step.awaits) = (Some((at, value)), None, None);
            }
            Event::Asks(role) => _ = self.remarks.roles.insert(key, role),
            Event::Titled(title) => _ = self.remarks.titles.insert(key, title),
            Event::Came(work, ending) => _ = self.remarks.results.insert(key, (work, ending)),
            Event::Graphs(nodes) => _ = self.remarks.graphs.insert(key, nodes),
        }
    }

    fn open(&mut self, key: String, at: Timestamp) -> &mut Step {
        let place = *self.places.entry(key.clone()).or_insert(self.steps.len());
        if place == self.steps.len() {
            let (done, intent, progress, awaits) = (None, None, None, None);
            self.steps.push(Step { key, started: at, done, intent, progress, awaits });
        }
        &mut self.steps[place]
    }

    /// What it holds for reports.
    pub fn remarks(&self) -> &Remarks {
        &self.remarks
    }

    /// Whether an event is a remark that it holds already, as when a run is replayed.
    pub fn has_remarked(&self, key: &str, event: &Event) -> bool {
        let Remarks { roles, titles, results, graphs, .. } = &self.remarks;
        match event {
            Event::Asks(role) => roles.get(key) == Some(role),
            Event::Titled(title) => titles.get(key) == Some(title),
            Event::Came(work, ending) => results.get(key) == Some(&(work.clone(), *ending)),
            Event::Graphs(nodes) => graphs.get(key) == Some(nodes),
            _ => false,
        }
    }

    /// One step, if it has ever begun.
    pub fn step(&self, key: &str) -> Option<&Step> {
        self.places.get(key).map(|&place| &self.steps[place])
    }

    /// Every step.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored;

    #[test]
    fn records_read_back_as_steps_that_keep_their_first_intent_and_last_start() {
        let tree = |name: &str| Event::Intends(Capture { head: None, tree: ObjectId::new(name) });
        let events = [
            ("build", Event::Began),
            ("build", tree("first")),
            ("ask", Event::Awaits("a name".into())),
            ("build", Event::Began),
            ("build", tree("second")),
            ("build", Event::Done(Value::Null)),
        ];
        let lines = events.into_iter().zip(0..).map(|((key, event), second)| {
            let at = Timestamp::from_second(second).unwrap();
            serde_json::to_string(&Record { version: Version, at, key: key.into(), event }).unwrap()
        });
        let text = lines.collect::<Vec<_>>().join("\n");
        insta::assert_snapshot!(text, @r#"
        {"version":1,"at":"1970-01-01T00:00:00Z","key":"build","event":"began"}
        {"version":1,"at":"1970-01-01T00:00:01Z","key":"build","event":{"intends":{"head":null,"tree":"first"}}}
        {"version":1,"at":"1970-01-01T00:00:02Z","key":"ask","event":{"awaits":"a name"}}
        {"version":1,"at":"1970-01-01T00:00:03Z","key":"build","event":"began"}
        {"version":1,"at":"1970-01-01T00:00:04Z","key":"build","event":{"intends":{"head":null,"tree":"second"}}}
        {"version":1,"at":"1970-01-01T00:00:05Z","key":"build","event":{"done":null}}
        "#);

        let mut journal = Journal::default();
        stored::from_json_lines(&text).unwrap().into_iter().for_each(|it| journal.enter(it));
        let [build, ask] = journal.steps() else { panic!("{journal:?}") };
        assert_eq!(build.intent.as_ref().unwrap().tree.as_str(), "first");
        assert_eq!(build.duration().unwrap().as_secs(), 2);
        assert_eq!((ask.duration(), ask.awaits.as_deref()), (None, Some("a name")));
    }
}
