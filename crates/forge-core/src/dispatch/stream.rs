//! Reads the client's stream, a line at a time, into an outcome.

use std::collections::BTreeMap;

use forge_dag::Money;
use forge_gates::check::Ending;
use forge_memory::secrets;
use serde_json::Value;

use super::denial::Call;
use super::ending::Signs;
use super::event::{Block, Decision, Event, Message};
use super::{Account, Denial, Outcome, Reply, Request, Session, ShellCall, Tokens, excerpt};

/// What the client's stream has shown so far.
#[derive(Debug, Default)]
pub struct Stream {
    signs: Signs,
    /// Whether anything happened after the last result, whose cost is then not the whole.
    is_open: bool,
    tokens: Tokens,
    context: u64,
    model: Option<String>,
    /// Tool calls that await their results, by ID.
    pending: BTreeMap<String, Call>,
    /// Bash calls and failed calls, in the order of their results.
    done: Vec<Done>,
}

#[derive(Debug)]
struct Done {
    id: String,
    call: Call,
    failed: bool,
    output: String,
    was_refused: bool,
    refused_by: Option<String>,
}

impl Stream {
    /// Takes in a line of the client's stdout. One that it does not understand is skipped.
    pub fn line(&mut self, line: &str) {
        match serde_json::from_str(line) {
            Ok(Event::System { subtype }) if subtype == "init" => self.reopen(),
            Ok(Event::Assistant { message, error }) => self.assistant(message, error),
            Ok(Event::User { message, tool_use_result, tool_result_meta }) => {
                self.results(message, &tool_use_result, &tool_result_meta);
            }
            Ok(Event::Allowance { rate_limit_info }) => {
                self.signs.exhausted = Some(rate_limit_info).filter(|it| it.status == "rejected");
            }
            Ok(Event::Result(closing)) => {
                self.tokens += closing.usage.map(Tokens::from).unwrap_or_default();
                for refused in &closing.permission_denials {
                    let named = self.done.iter_mut().filter(|done| done.id == refused.tool_use_id);
                    named.for_each(|done| done.was_refused = true);
                }
                (self.signs.closing, self.is_open) = (Some(closing), false);
            }
            Ok(Event::System { .. } | Event::Other) | Err(_) => {}
        }
    }

    /// Whether a result is the last thing that happened, so that the client has only to exit.
    pub fn is_concluded(&self) -> bool {
        self.signs.closing.is_some() && !self.is_open
    }

    /// The outcome, given how the process ended and the end of its stderr.
    pub fn finish(mut self, request: &Request, ending: &Ending, stderr: &str) -> Outcome {
        if self.is_open {
            self.signs.closing = None;
        }
        let closing = self.signs.closing.as_deref();
        let total = closing.and_then(|closing| Money::from_dollars(closing.total_cost_usd?));
        // The total counts the conversation that this one went on from, unless that failed to load.
        let earlier = request.session.as_ref().map_or(Money::ZERO, |session| session.spent);
        let cost = total.map(|total| if total >= earlier { total - earlier } else { total });
        let session = closing
            .and_then(|closing| Some(Session { id: closing.session_id.clone()?, spent: total? }))
            .filter(|_| self.model.is_some());
        let never_started = !self.signs.started && matches!(ending, Ending::Exited(1..));
        let mut account = Account {
            cost: cost.or(never_started.then_some(Money::ZERO)),
            tokens: self.tokens,
            context: self.context,
            model: self.model,
            session,
            ..Account::default()
        };
        for Done { call, failed, output, was_refused, refused_by, .. } in self.done {
            if was_refused {
                account.denials.push(Denial::of(&call, refused_by.as_deref(), &output, request));
            } else if request.is_witnessed
                && call.tool == "Bash"
                && !output.starts_with("<tool_use_error>")
            {
                account.commands.push(ShellCall { command: call.subject, failed, output });
            }
        }
        without_secrets(Outcome { reply: self.signs.reply(request, ending, stderr), account })
    }

    fn reopen(&mut self) {
        (self.signs.started, self.is_open) = (true, true);
    }

    fn assistant(&mut self, message: Message, error: Option<String>) {
        self.reopen();
        if error.is_none() {
            self.context = message.usage.map_or(0, |usage| Tokens::from(usage).taken_in());
            self.model = message.model.or(self.model.take());
        }
        self.signs.error = error;
        for block in message.content {
            if let Block::ToolUse { id, name, input } = block {
                self.pending.insert(id, Call::new(name, &input));
            }
        }
    }

    fn results(&mut self, message: Message, details: &Value, decisions: &[Decision]) {
        for block in message.content {
            let Block::ToolResult { tool_use_id: id, content, is_error } = block else { continue };
            let Some(call) = self.pending.remove(&id).filter(|it| is_error || it.tool == "Bash")
            else {
                continue;
            };
            let decision = decisions.iter().find(|decision| decision.id == id);
            let ruling = decision.and_then(|decision| decision.permission_decision.as_ref());
            // The client does not call it an error when `grep` or `diff` exits with 1.
            let unsuccessful = ["returnCodeInterpretation", "backgroundTaskId"]
                .iter()
                .any(|sign| details[sign].is_string());
            self.done.push(Done {
                id,
                call,
                failed: is_error || unsuccessful || details["interrupted"] == true,
                output: excerpt(&text_of(&content)),
                was_refused: ruling.is_some_and(|ruling| ruling.decision == "reject"),
                refused_by: decision.and_then(|decision| decision.refused_by.clone()),
            });
        }
    }
}

/// A tool's result is a text or a list of blocks.
fn text_of(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().map(|block| &block["text"]);
    blocks.chain([content]).filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
}

/// Takes each secret that was typed in a command out of all that would be stored. It goes from the
/// reply too, so that a claim still matches its command.
fn without_secrets(mut outcome: Outcome) -> Outcome {
    fn texts(value: &mut Value) -> Vec<&mut String> {
        match value {
            Value::String(text) => vec![text],
            Value::Array(items) => items.iter_mut().flat_map(texts).collect(),
            Value::Object(fields) => fields.values_mut().flat_map(texts).collect(),
            _ => Vec::new(),
        }
    }
    let calls = &mut outcome.account.commands;
    let typed =
        Vec::from_iter(calls.iter().flat_map(|it| secrets::found(&it.command)).map(String::from));
    let replied = match &mut outcome.reply {
        Ok(Reply::Text(text)) => vec![text],
        Ok(Reply::Data(data)) => texts(data),
        Err(_) => Vec::new(),
    };
    for text in calls.iter_mut().flat_map(|it| [&mut it.command, &mut it.output]).chain(replied) {
        typed.iter().for_each(|secret| *text = text.replace(secret, secrets::REDACTED));
    }
    outcome
}
