//! What came of a dispatch: a reply or the reason for none, and what Forge saw on the way.

use std::ops::AddAssign;

use forge_dag::Money;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Denial;

/// What came of starting an agent once.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// Its reply, or why there is none.
    pub reply: Result<Reply, Halt>,
    /// What it used and did.
    pub account: Account,
}

/// What came of a finished dispatch, once limits have been waited out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Its reply, or how the agent failed to give one.
    pub reply: Result<Reply, Failure>,
    /// What it used and did.
    pub account: Account,
}

/// What an agent replied.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Text that is not blank, for a request with no schema.
    Text(String),
    /// A value that fits the request's schema.
    Data(Value),
}

/// Why an agent gave no reply.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Halt {
    /// It had its chance, and that counts as an attempt.
    Failed(Failure),
    /// The same request may work later.
    Delayed(Delay),
    /// No request will work until a person mends something.
    Barred(Obstacle),
}

/// How an agent that had its chance failed to reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum Failure {
    #[error("it said nothing")]
    Silent,
    #[error("it replied in prose, not with the data asked for: {0}")]
    NoData(String),
    #[error("its reply does not fit the schema: {0}")]
    InvalidData(String),
    #[error("it used all its turns")]
    OutOfTurns,
    #[error("it spent its whole ceiling")]
    OverCeiling,
    #[error("it was stopped after {0} s")]
    TimedOut(u64),
    #[error("the prompt is too long for the model")]
    PromptTooLong,
    #[error("its reply was too long")]
    ReplyTooLong,
    #[error("the model declined the request")]
    Declined,
    #[error("a hook ended its turn")]
    StoppedByHook,
    #[error("the conversation to go on from is gone")]
    SessionLost,
    #[error("something else ended its process")]
    Killed,
    #[error("it failed: {0}")]
    Broke(String),
}

/// Why a request must wait.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Delay {
    /// Too many requests, with no word on how long that will last.
    #[error("the API's rate limit is reached ({0})")]
    Rate(String),
    /// A subscription's allowance is used up.
    #[error("the {}usage limit is reached ({message})", if *weekly { "weekly " } else { "" })]
    Usage {
        /// The client's words.
        message: String,
        /// Whether it is the allowance for a week, not for some hours.
        weekly: bool,
        /// When it starts afresh, if the client said.
        resets: Option<Timestamp>,
    },
    /// The API is overloaded, failing or out of reach.
    #[error("the API is not answering ({0})")]
    Outage(String),
}

/// What a person must mend before any dispatch can work. Each holds the agent's own words.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum Obstacle {
    #[error("Claude Code cannot log in: {0}")]
    Login(String),
    #[error("the account cannot pay for the request: {0}")]
    Billing(String),
    #[error("the model is not available: {0}")]
    UnknownModel(String),
    #[error("a hook blocked the prompt: {0}")]
    PromptBlocked(String),
    #[error("Claude Code cannot sandbox commands here: {0}")]
    NoSandbox(String),
    #[error("Claude Code did not start: {0}")]
    Client(String),
    #[error("the agent's command did not start: {0}")]
    Command(String),
}

/// What an agent used and did, as far as its output showed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    /// What it cost, if that is known.
    pub cost: Option<Money>,
    /// The tokens of all its requests.
    pub tokens: Tokens,
    /// How many tokens its last request took in: the size of its context.
    pub context: u64,
    /// The model that answered.
    pub model: Option<String>,
    /// Its conversation, if another request can go on from it.
    pub session: Option<Session>,
    /// The tool calls that were refused, in order.
    pub denials: Vec<Denial>,
    /// The Bash commands that ran to an end, in order.
    pub commands: Vec<ShellCall>,
}

/// Counts of tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Taken in afresh.
    pub input: u64,
    /// Taken from the cache.
    pub cache_read: u64,
    /// Put into the cache.
    pub cache_write: u64,
    /// Given out.
    pub output: u64,
}

/// A conversation as it stood when a dispatch ended. Going on from it leaves it as it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    /// The client's name for it.
    pub id: String,
    /// What it has cost from its very start, which the client counts into every later total.
    pub spent: Money,
}

/// A Bash command that the client ran, and its result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShellCall {
    /// As the model wrote it.
    pub command: String,
    /// Whether it ended with a status other than zero, or was cut short. A pipeline has the status
    /// of its last command.
    pub failed: bool,
    /// The start and the end of what it printed.
    pub output: String,
}

impl Answer {
    /// The reply as text. Data is written as JSON.
    pub fn text(&self) -> Result<String, Failure> {
        self.reply.clone().map(|reply| match reply {
            Reply::Text(text) => text,
            Reply::Data(data) => data.to_string(),
        })
    }

    /// The reply as the type that its schema describes.
    pub fn data<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        match self.reply.as_ref().map_err(Failure::clone)? {
            Reply::Text(text) => Err(Failure::NoData(super::excerpt(text))),
            Reply::Data(data) => {
                T::deserialize(data).map_err(|error| Failure::InvalidData(error.to_string()))
            }
        }
    }
}

impl Account {
    /// Of an agent that never reached a model.
    pub fn free() -> Self {
        Self { cost: Some(Money::ZERO), ..Self::default() }
    }

    /// Adds what the same dispatch went on to do.
    pub fn extend(&mut self, later: Self) {
        self.cost = self.cost.zip(later.cost).map(|(earlier, later)| earlier + later);
        self.tokens += later.tokens;
        if later.context > 0 {
            self.context = later.context;
        }
        self.model = later.model.or(self.model.take());
        self.session = later.session.or(self.session.take());
        self.denials.extend(later.denials);
        self.commands.extend(later.commands);
    }

    /// The allow rules that would have let its refused calls through, sorted.
    pub fn missing_rules(&self) -> Vec<String> {
        let rules = self.denials.iter().flat_map(Denial::rules).cloned();
        rules.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

impl Tokens {
    /// All that was taken in, from the cache or not.
    pub fn taken_in(self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
        self.output = self.output.saturating_add(other.output);
    }
}

impl Obstacle {
    /// What to do about it.
    pub fn hint(&self) -> String {
        let fix = match self {
            Self::Login(_) => {
                "run `claude auth login`, or correct the API key or the provider's credentials"
            }
            Self::Billing(_) => "add credit to the account or raise its spending limit",
            Self::UnknownModel(_) => "name a model that the account has, such as `sonnet`",
            Self::PromptBlocked(_) => "change that UserPromptSubmit hook in Claude Code's settings",
            Self::NoSandbox(_) => "install bubblewrap and socat, or grant commands by rule instead",
            Self::Client(_) => "run `claude update` and see that `claude -p hello` answers here",
            Self::Command(_) => "install the program, or correct the command in the config",
        };
        format!("{fix}, then run the command again")
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Delay> for Halt {
    fn from(delay: Delay) -> Self {
        Self::Delayed(delay)
    }
}

impl From<Obstacle> for Halt {
    fn from(obstacle: Obstacle) -> Self {
        Self::Barred(obstacle)
    }
}
