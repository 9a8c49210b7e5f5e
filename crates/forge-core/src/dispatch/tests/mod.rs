//! The streams here have the shapes that Claude Code 2.1.358 prints, cut down to what is read.
//! Those about a subscription's allowance follow its published types.

mod asking;
mod endings;
mod legs;

use forge_gates::check::Ending;
use serde_json::{Value, json};

use super::*;

fn request() -> Request {
    Request::new("reviewer", Tools::Read, "/app", "Review it.")
}

fn wanting_a_verdict() -> Request {
    let schema = json!({ "properties": { "verdict": { "enum": ["pass", "fail"] } }, "required": ["verdict"] });
    Request { schema: Some(Schema::new(schema).unwrap()), ..request() }
}

fn init() -> Value {
    json!({ "type": "system", "subtype": "init" })
}

fn assistant(block: Value) -> Value {
    let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 900 });
    json!({ "type": "assistant", "message": { "model": "opus", "content": [block], "usage": usage } })
}

/// A successful result, with these fields changed.
fn result(fields: Value) -> Value {
    let mut result = json!({
        "type": "result", "subtype": "success", "is_error": false, "terminal_reason": "completed",
        "result": "Fine.", "session_id": "s", "total_cost_usd": 0.25, "num_turns": 1,
        "usage": { "input_tokens": 10, "output_tokens": 5 },
    });
    result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    result
}

fn read(request: &Request, events: &[Value], ending: &Ending) -> Outcome {
    let mut stream = Stream::default();
    events.iter().for_each(|event| stream.line(&event.to_string()));
    stream.finish(request, ending, "on stderr")
}
