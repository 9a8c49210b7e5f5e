//! Tells the client's endings apart. Neither its exit status nor a result's `subtype` is enough:
//! an API error has the subtype `success`, and several failures exit with 0.

use forge_gates::check::Ending;
use jiff::Timestamp;

use super::event::{Allowance, Closing};
use super::{Delay, Failure, Halt, Obstacle, Reply, Request, excerpt};

/// How the client starts a message about an allowance that will come back.
const LIMIT_OPENINGS: [&str; 2] = ["You've hit your", "You've reached your"];
/// How it starts one about an allowance that someone must buy or grant.
const UNFUNDED_OPENINGS: [&str; 5] = [
    "You're out of",
    "Your org is out of",
    "Your seat type",
    "Your usage allocation",
    "Your group's usage limit",
];

/// What in a stream bears on how it ended.
#[derive(Debug, Default)]
pub(super) struct Signs {
    /// Whether the client got as far as starting a turn.
    pub started: bool,
    /// The last result.
    pub closing: Option<Box<Closing>>,
    /// The class of error on the last assistant message.
    pub error: Option<String>,
    /// The allowance, if the last word on it was that it is used up.
    pub exhausted: Option<Allowance>,
}

impl Signs {
    pub fn reply(&self, request: &Request, ending: &Ending, stderr: &str) -> Result<Reply, Halt> {
        let Some(closing) = &self.closing else {
            return Err(match ending {
                Ending::Exited(1..128) if !self.started => Obstacle::Client(excerpt(stderr)).into(),
                _ => failure(ending, stderr).into(),
            });
        };
        let said = closing.result.clone().unwrap_or_else(|| closing.errors.join("; "));
        let message = excerpt(&said);
        // A model that quotes a limit message has produced tokens, and the client's own has none.
        let produced = closing.usage.is_some_and(|usage| super::Tokens::from(usage).output > 0);
        let is_notice = opens(&said, &LIMIT_OPENINGS) || opens(&said, &UNFUNDED_OPENINGS);
        let is_error = closing.is_error || self.error.is_some() || (is_notice && !produced);
        Err(match closing.terminal_reason.as_deref() {
            Some("completed") if !is_error && closing.subtype == "success" => {
                return Ok(content(request, closing, said)?);
            }
            Some("max_turns") => Failure::OutOfTurns.into(),
            Some("budget_exhausted") => Failure::OverCeiling.into(),
            Some("structured_output_retry_exhausted") => Failure::InvalidData(message).into(),
            Some("prompt_too_long" | "blocking_limit") => Failure::PromptTooLong.into(),
            Some("hook_stopped" | "stop_hook_prevented" | "tool_deferred") => {
                Failure::StoppedByHook.into()
            }
            Some("aborted_streaming" | "aborted_tools") => match ending {
                Ending::Exited(_) => Failure::Killed.into(),
                _ => failure(ending, stderr).into(),
            },
            Some("five_hour_line_reached") => self.usage_limit(message).into(),
            None if !is_error && closing.num_turns == Some(0) => {
                Obstacle::PromptBlocked(message.split("\n\n").next().unwrap_or_default().into())
                    .into()
            }
            None if !is_error => {
                Obstacle::Client("its result does not say how the turn ended".into()).into()
            }
            None if said.starts_with("No conversation found") => Failure::SessionLost.into(),
            None if said.starts_with("Sandbox required") => {
                // The rest advises running with no sandbox, which is not what was granted.
                Obstacle::NoSandbox(message.split(" · ").next().unwrap_or_default().into()).into()
            }
            None if !self.started && closing.subtype != "success" => {
                Obstacle::Client(message).into()
            }
            _ => self.api_error(closing, message),
        })
    }

    fn api_error(&self, closing: &Closing, message: String) -> Halt {
        let status = closing.api_error_status;
        let class = self.error.as_deref().unwrap_or_default();
        let is_limit = class == "rate_limit" || status == Some(429);
        let has_reset = self.exhausted.as_ref().is_some_and(|limit| limit.resets_at.is_some());
        match (class, status) {
            _ if closing.stop_reason.as_deref() == Some("refusal") => Failure::Declined.into(),
            _ if opens(&message, &UNFUNDED_OPENINGS) && !has_reset => {
                Obstacle::Billing(message).into()
            }
            _ if opens(&message, &LIMIT_OPENINGS)
                || (self.exhausted.is_some()
                    && (is_limit || opens(&message, &UNFUNDED_OPENINGS))) =>
            {
                self.usage_limit(message).into()
            }
            _ if is_limit => Delay::Rate(message).into(),
            ("billing_error" | "account_on_hold", _) | (_, Some(402)) => {
                Obstacle::Billing(message).into()
            }
            (_, Some(400)) if message.contains("usage limits") => Obstacle::Billing(message).into(),
            (
                "authentication_failed"
                | "oauth_org_not_allowed"
                | "verification_required"
                | "cloud_credential_error",
                _,
            )
            | (_, Some(401 | 403)) => Obstacle::Login(message).into(),
            ("model_not_found", _) | (_, Some(404)) => Obstacle::UnknownModel(message).into(),
            ("max_output_tokens", _) => Failure::ReplyTooLong.into(),
            ("server_error" | "overloaded", _) | (_, Some(408 | 500..)) => {
                Delay::Outage(message).into()
            }
            // With no status, the request never reached the API.
            ("" | "unknown", None) if closing.terminal_reason.as_deref() == Some("api_error") => {
                Delay::Outage(message).into()
            }
            _ => Failure::Broke(message).into(),
        }
    }

    fn usage_limit(&self, message: String) -> Delay {
        let limit = self.exhausted.as_ref();
        let weekly = limit
            .and_then(|limit| limit.rate_limit_type.as_deref())
            .map_or(message.contains("weekly"), |window| window.starts_with("seven_day"));
        let resets = limit.and_then(|limit| Timestamp::from_second(limit.resets_at? as i64).ok());
        Delay::Usage { message, weekly, resets }
    }
}

fn opens(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

/// The reply in a turn that completed.
fn content(request: &Request, closing: &Closing, said: String) -> Result<Reply, Failure> {
    match (&request.schema, &closing.structured_output) {
        (Some(schema), Some(data)) => {
            schema.check(data).map(|()| Reply::Data(data.clone())).map_err(Failure::InvalidData)
        }
        _ if said.trim().is_empty() => Err(Failure::Silent),
        (Some(_), None) => Err(Failure::NoData(excerpt(&said))),
        (None, _) => Ok(Reply::Text(said)),
    }
}

/// The failure of a process that ended with no reply.
pub(super) fn failure(ending: &Ending, stderr: &str) -> Failure {
    match ending {
        Ending::Exited(0) => Failure::Silent,
        // A program that handles SIGHUP, SIGINT or SIGTERM exits with 128 more than the signal.
        Ending::Killed | Ending::Watching | Ending::Exited(129 | 130 | 137 | 143) => {
            Failure::Killed
        }
        Ending::Exited(status) => Failure::Broke(excerpt(&format!("status {status}\n{stderr}"))),
        Ending::TimedOut(seconds) => Failure::TimedOut(*seconds),
        Ending::Flooded(_) => Failure::ReplyTooLong,
        Ending::TreeChanged(_) | Ending::NotRun => Failure::Silent,
    }
}
