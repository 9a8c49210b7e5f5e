//! The parts of the client's `stream-json` events that Forge reads.

use serde::Deserialize;
use serde_json::Value;

use super::Tokens;

/// One line of the stream.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Event {
    System {
        #[serde(default)]
        subtype: String,
    },
    Assistant {
        message: Message,
        /// The class of an API error, when the client made the message up to report one.
        error: Option<String>,
    },
    User {
        message: Message,
        #[serde(default)]
        tool_use_result: Value,
        #[serde(default)]
        tool_result_meta: Vec<Decision>,
    },
    #[serde(rename = "rate_limit_event")]
    Allowance {
        rate_limit_info: Allowance,
    },
    Result(Box<Closing>),
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
pub(super) struct Message {
    pub content: Vec<Block>,
    pub model: Option<String>,
    pub usage: Option<Usage>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Block {
    ToolUse {
        id: String,
        name: String,
        input: Value,
    },
    ToolResult {
        tool_use_id: String,
        #[serde(default)]
        content: Value,
        #[serde(default)]
        is_error: bool,
    },
    #[serde(other)]
    Other,
}

/// Whether a tool call was permitted, and by what.
#[derive(Debug, Deserialize)]
pub(super) struct Decision {
    pub id: String,
    pub refused_by: Option<String>,
    pub permission_decision: Option<Ruling>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Ruling {
    pub decision: String,
}

/// The state of a subscription's allowance.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Allowance {
    pub status: String,
    /// In seconds since the epoch.
    pub resets_at: Option<f64>,
    pub rate_limit_type: Option<String>,
}

/// The `result` event.
#[derive(Debug, Deserialize)]
pub(super) struct Closing {
    pub is_error: bool,
    pub subtype: String,
    pub terminal_reason: Option<String>,
    pub stop_reason: Option<String>,
    pub api_error_status: Option<u16>,
    pub result: Option<String>,
    pub structured_output: Option<Value>,
    pub session_id: Option<String>,
    pub total_cost_usd: Option<f64>,
    pub usage: Option<Usage>,
    pub num_turns: Option<u32>,
    #[serde(default)]
    pub errors: Vec<String>,
    #[serde(default)]
    pub permission_denials: Vec<Refused>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Refused {
    pub tool_use_id: String,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct Usage {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Self {
        Self {
            input: usage.input_tokens.unwrap_or(0),
            cache_read: usage.cache_read_input_tokens.unwrap_or(0),
            cache_write: usage.cache_creation_input_tokens.unwrap_or(0),
            output: usage.output_tokens.unwrap_or(0),
        }
    }
}
