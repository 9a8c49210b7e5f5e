//! Claude Code's hook protocol: what arrives on stdin, and what Forge answers.

pub mod context;
pub mod slash;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::guard::Objection;
use crate::rules::Writing;

/// What Claude Code sends. Fields that Forge does not use are skipped.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Payload {
    /// Which event this is.
    pub hook_event_name: Event,
    /// The conversation.
    pub session_id: String,
    /// The subagent within it, or nothing for the main agent.
    pub agent_id: String,
    /// Why a session starts, such as `resume` or `compact`.
    pub source: String,
    /// What was sent to the model.
    pub prompt: String,
    /// The agent's working directory, which follows its `cd`.
    pub cwd: Utf8PathBuf,
    /// The tool about to be called.
    pub tool_name: String,
    /// Its arguments.
    pub tool_input: ToolInput,
    /// Tells the call from others.
    pub tool_use_id: String,
    /// What the tool answered. Its shape is the tool's own.
    pub tool_response: serde_json::Value,
    /// What it printed, if it failed.
    pub error: String,
    /// How long it ran.
    pub duration_ms: Option<u64>,
    /// The client's record of the conversation.
    pub transcript_path: Utf8PathBuf,
    /// What the agent said last.
    pub last_assistant_message: String,
    /// Whether the agent is going on because a stop was refused.
    pub stop_hook_active: bool,
    /// The slash command that was typed, without its slash.
    pub command_name: String,
    /// The text typed after it.
    pub command_args: String,
}

/// The events that Forge answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// A conversation starts, resumes, or has been compacted.
    SessionStart,
    /// A subagent starts, with a context of its own.
    SubagentStart,
    /// A prompt is about to be sent.
    UserPromptSubmit,
    /// A slash command was typed.
    UserPromptExpansion,
    /// A tool is about to be called.
    PreToolUse,
    /// It has returned.
    PostToolUse,
    /// It has failed.
    PostToolUseFailure,
    /// The agent wants to end its turn.
    Stop,
    /// Any other.
    #[default]
    #[serde(other)]
    Other,
}

/// The arguments of the tools that write.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolInput {
    /// Of Write, Edit and NotebookEdit.
    #[serde(alias = "notebook_path")]
    pub file_path: Option<Utf8PathBuf>,
    /// Of Bash and Monitor.
    pub command: Option<String>,
    /// Of Write.
    pub content: Option<String>,
    /// Of Edit.
    pub old_string: String,
    /// Of Edit.
    pub new_string: Option<String>,
    /// Of MultiEdit, each with the two strings of an Edit.
    pub edits: Vec<ToolInput>,
    /// Of NotebookEdit.
    pub new_source: Option<String>,
    /// Of NotebookEdit.
    pub cell_id: Option<String>,
    /// Of NotebookEdit: `insert`, `delete`, or by default `replace`.
    pub edit_mode: Option<String>,
    /// Of Skill, its name. Another tool may give this key any shape.
    pub skill: serde_json::Value,
}

impl Payload {
    /// Whether the tool that has returned left its work running.
    pub fn goes_on(&self) -> bool {
        self.tool_name == "Monitor" || self.tool_response.get("backgroundTaskId").is_some()
    }
}

impl ToolInput {
    /// What a file tool would put in its file.
    pub fn writings(&self) -> Vec<Writing<'_>> {
        let edits = std::iter::once(self).chain(&self.edits).filter_map(|edit| {
            Some(Writing::Edit { old: &edit.old_string, new: edit.new_string.as_deref()? })
        });
        let cell = self.new_source.as_deref().and_then(|source| {
            match (self.edit_mode.as_deref(), self.cell_id.as_deref()) {
                (Some("delete"), _) => None,
                (Some("insert"), _) | (_, None) => Some(Writing::Addition(source)),
                (_, Some(id)) => Some(Writing::Cell { id, source }),
            }
        });
        edits.chain(cell).chain(self.content.as_deref().map(Writing::Whole)).collect()
    }
}

/// The tools whose calls are judged.
pub const GUARDED_TOOLS: [&str; 6] =
    ["Write", "Edit", "MultiEdit", "NotebookEdit", "Bash", "Monitor"];

/// A pattern for the tools that may write what their arguments do not show.
pub const OPAQUE_TOOLS: &str = "Bash|Monitor|mcp__.*";

/// Forge's answer. The default says nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Specific>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific {
    hook_event_name: Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
}

/// Longer context is put in a file by the client, and the model sees only its start.
pub const CONTEXT_CHARS: usize = 10_000;

impl Reply {
    /// Stops a tool call, or puts it to the person. Forge never grants a permission.
    pub fn object(objection: Objection) -> Self {
        let (decision, reason, told) = match objection {
            Objection::Ask(reason) => ("ask", reason, false),
            Objection::Unsure(reason) => ("ask", reason, true),
            Objection::Deny(reason) => ("deny", reason, false),
        };
        Self {
            system_message: told.then(|| reason.clone()),
            hook_specific_output: Some(Specific {
                hook_event_name: Event::PreToolUse,
                permission_decision: Some(decision),
                permission_decision_reason: Some(reason),
                additional_context: None,
            }),
            ..Self::default()
        }
    }

    /// Gives the model some text, if there is any.
    pub fn context(event: Event, text: &str) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        let additional_context = Some(context::clip(text, CONTEXT_CHARS));
        Self {
            hook_specific_output: Some(Specific {
                hook_event_name: event,
                additional_context,
                ..Specific::default()
            }),
            ..Self::default()
        }
    }

    /// Answers a prompt, or refuses a stop, with no call to the model.
    pub fn block(reason: String) -> Self {
        Self { decision: Some("block"), reason: Some(reason), ..Self::default() }
    }

    /// Whether it is such an answer or refusal.
    pub fn is_block(&self) -> bool {
        self.decision.is_some()
    }

    /// Also shows the person a message, after any that it has.
    pub fn telling(mut self, message: String) -> Self {
        let earlier = self.system_message.take().map(|earlier| earlier + "\n");
        Self { system_message: Some(earlier.unwrap_or_default() + &message), ..self }
    }

    /// What to print: nothing at all when there is nothing to say.
    pub fn write(&self) -> String {
        if *self == Self::default() {
            String::new()
        } else {
            serde_json::to_string(self).expect("a reply is valid JSON")
        }
    }
}
