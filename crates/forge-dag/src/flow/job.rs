//! The one effect that a flow asks of its caller, and the answer.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

/// One call to a model, or one command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Job {
    /// Its name, the same whenever the same run comes to the same work.
    pub key: StepKey,
    /// What to do.
    pub action: Action,
    /// What it may do to the files.
    pub tools: Tools,
    /// How long it may take.
    pub timeout: Duration,
    /// The changes that it must see: those of every node upstream, in ID order.
    pub changes: Vec<Change>,
    /// Its own node's latest change, to be seen on top of `changes`. A verifier judges it. A retry
    /// or a heal carries on from it, and the change that they return replaces it.
    pub draft: Option<String>,
}

/// What a job does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub enum Action {
    /// Asks a model.
    Prompt(Prompt),
    /// Runs a command. Its reply is what it prints, if it succeeds.
    Command(Command),
}

/// A question for a model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Prompt {
    /// The whole question. It can be understood without `session`.
    pub text: String,
    /// The model to ask, if the flow names one.
    pub model: Option<String>,
    /// The JSON Schema of the reply. The flow checks the reply against it in any case.
    pub schema: Option<Value>,
    /// A session to continue, from this node's last [`Reply`]. A verifier never has one.
    #[serde(skip)]
    pub session: Option<String>,
}

/// A command for a POSIX shell.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Command {
    /// The argument of `sh -c`. It holds only what the flow's author wrote.
    pub line: String,
    /// Variables to add to its environment. They hold the values that the line refers to.
    pub env: BTreeMap<String, String>,
}

/// What a job may do to the files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tools {
    /// Nothing.
    None,
    /// Read them.
    #[default]
    Read,
    /// Edit a copy, and return the edits as a proposed change.
    Edit,
}

/// A change that a node proposed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    /// Who proposed it.
    pub node: UnitId,
    /// What the caller named it, in [`Reply::change`].
    pub id: String,
}

/// A node, or one part of it. It is written `review`, `review[2]` or `plan/child`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnitId {
    /// The node's ID.
    pub node: String,
    /// Which part, if not the whole.
    pub part: Option<Part>,
}

/// A part of a node.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The item at this position in the list of a `for_each`.
    Item(usize),
    /// A child of a `decompose` node.
    Child(String),
}

/// Names a job for a journal. It is written `review[2]:heal:1:` and the digest.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct StepKey {
    /// Whose job it is.
    pub unit: UnitId,
    /// What it is for.
    pub purpose: Purpose,
    /// 1 for the first try, and one more for each retry.
    pub attempt: u32,
    /// Of what it asks, so that a journal never replays the answer to another question.
    pub digest: String,
}

/// What a job is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// The node's own work.
    Work,
    /// Writing a graph of children.
    Decompose,
    /// Judging a result.
    Verify {
        /// 1 for the work and 2 for the heal.
        round: u32,
        /// Which verifier, from 1.
        skeptic: u32,
    },
    /// The work again, with the verifiers' reasons.
    Heal,
}

/// How a job ended. A reason reaches the report, so it should hold no time, cost or temporary path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JobResult {
    /// It answered. The flow decides whether the answer will do.
    Reply(Reply),
    /// It failed, and another attempt might not.
    Retry(String),
    /// It answered in a way that cannot be used, and another attempt is told so.
    Unusable(String),
    /// It failed for good.
    Fail(String),
    /// The whole run should pause: no job starts, and those running finish.
    Pause(String),
}

/// A job's answer.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// What the model said, or the command printed.
    pub text: String,
    /// The reply as data, if the model gave it so. `text` is then ignored.
    pub data: Option<Value>,
    /// A name for the change that a job with [`Tools::Edit`] proposes, if it changed anything.
    /// It reaches the report and digests, so equal changes should have equal names.
    pub change: Option<String>,
    /// The session in which the model answered.
    pub session: Option<String>,
}

impl JobResult {
    /// A reply that is only text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Reply(Reply { text: text.into(), ..Reply::default() })
    }
}

impl fmt::Display for UnitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.part {
            None => write!(f, "{}", self.node),
            Some(Part::Item(at)) => write!(f, "{}[{at}]", self.node),
            Some(Part::Child(child)) => write!(f, "{}/{child}", self.node),
        }
    }
}

impl Serialize for UnitId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Purpose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Work => f.write_str("work"),
            Self::Decompose => f.write_str("decompose"),
            Self::Verify { round, skeptic } => write!(f, "verify-{round}.{skeptic}"),
            Self::Heal => f.write_str("heal"),
        }
    }
}

impl fmt::Display for StepKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}:{}", self.unit, self.purpose, self.attempt, self.digest)
    }
}
