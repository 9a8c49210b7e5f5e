//! What a headless agent is asked, and what it may use.

use std::time::Duration;

use camino::Utf8PathBuf;
use forge_dag::Money;
use forge_gates::digest::Digest;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Schema, Session};

/// One question to a headless agent. Start from [`Request::new`] and set what differs.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// Its name in the ledger and in narration, such as `builder`.
    pub role: String,
    /// The role's standing brief. Keep it the same for every dispatch of the role, so it is cached.
    pub system: String,
    /// The task. It is data: nothing in it is expanded or run.
    pub prompt: String,
    /// What it may use.
    pub tools: Tools,
    /// The shape of its reply. With none, the reply is text.
    pub schema: Option<Schema>,
    /// Who answers.
    pub agent: Agent,
    /// The model's name or alias. With none, the person's default.
    pub model: Option<String>,
    /// How hard it thinks. With none, the person's default.
    pub effort: Option<Effort>,
    /// How long it may work. Waits for a limit or for the ledger do not count.
    pub timeout: Duration,
    /// The latest time until which a limit is waited out.
    pub deadline: Option<Timestamp>,
    /// How many requests it may make of the model.
    pub max_turns: u32,
    /// The most that it may spend.
    pub ceiling: Money,
    /// Where it works: an absolute path.
    pub folder: Utf8PathBuf,
    /// A folder that it may not read, as an absolute path.
    pub hidden: Option<Utf8PathBuf>,
    /// Variables to add to its environment, such as those that a worktree needs.
    pub environment: Vec<(String, String)>,
    /// Whether its account has the commands that it ran, for its claims to be held against.
    pub is_witnessed: bool,
    /// The conversation that it goes on from. With none, it starts fresh.
    pub session: Option<Session>,
}

/// Who answers a request.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub enum Agent {
    /// Headless Claude Code.
    #[default]
    Claude,
    /// A shell command that a person configured, which reads the prompt on stdin. Tools, model,
    /// effort, turns and sessions are then its own affair.
    Command(String),
}

/// The tools that an agent has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub enum Tools {
    /// It only answers.
    None,
    /// It reads and searches files.
    Read,
    /// It also runs commands, but has no tool that edits.
    Inspect(Grant),
    /// It also edits files.
    Edit(Grant),
}

/// What an agent may do beyond what the person's own settings allow.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Grant {
    /// Claude Code's allow rules, such as `Bash(cargo test *)`. `Edit` alone covers every file in
    /// the working folder, and a relative path starts there.
    pub allow: Vec<String>,
    /// Whether any command may run inside Claude Code's sandbox, and none outside it.
    pub sandbox: bool,
}

/// How hard a model thinks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "these are the client's own levels")]
pub enum Effort {
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

impl Request {
    /// A fresh request to Claude Code, with limits that suit its tools.
    pub fn new(
        role: impl Into<String>,
        tools: Tools,
        folder: impl Into<Utf8PathBuf>,
        prompt: impl Into<String>,
    ) -> Self {
        let (minutes, max_turns, dollars) = match tools {
            Tools::None => (10, 8, 1),
            Tools::Read => (20, 60, 3),
            Tools::Inspect(_) => (30, 100, 5),
            Tools::Edit(_) => (60, 200, 10),
        };
        Self {
            role: role.into(),
            system: String::new(),
            prompt: prompt.into(),
            tools,
            schema: None,
            agent: Agent::Claude,
            model: None,
            effort: None,
            timeout: Duration::from_mins(minutes),
            deadline: None,
            max_turns,
            ceiling: Money::from_micros(1_000_000) * dollars,
            folder: folder.into(),
            hidden: None,
            environment: Vec::new(),
            is_witnessed: true,
            session: None,
        }
    }

    /// Puts it to a command instead. A command reports no cost and is charged its whole ceiling,
    /// so that is lowered to an estimate.
    pub fn via(self, command: impl Into<String>) -> Self {
        let ceiling = self.ceiling.min(Money::from_micros(500_000));
        Self { agent: Agent::Command(command.into()), ceiling, ..self }
    }

    /// The digest of what is asked, and of whom. Limits and the place do not count.
    pub fn digest(&self) -> Digest {
        let Self { role, system, prompt, tools, schema, agent, model, effort, session, .. } = self;
        let asked = (role, system, prompt, tools, schema, agent, model, effort, session);
        Digest::of(serde_json::to_vec(&asked).expect("a request is valid JSON"))
    }
}

impl Tools {
    /// The grant, for tools that take one.
    pub fn grant(&self) -> Option<&Grant> {
        match self {
            Self::None | Self::Read => None,
            Self::Inspect(grant) | Self::Edit(grant) => Some(grant),
        }
    }
}

impl Grant {
    /// These allow rules, with no sandbox.
    pub fn of(rules: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { allow: rules.into_iter().map(Into::into).collect(), sandbox: false }
    }
}

impl Effort {
    /// The client's word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::XHigh => "xhigh",
            Self::Max => "max",
        }
    }
}
