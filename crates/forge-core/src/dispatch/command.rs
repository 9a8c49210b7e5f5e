//! Puts a request to any command that reads a prompt on stdin, such as another vendor's agent.

use forge_gates::check::Ending;
use serde_json::Value;

use super::ending::failure;
use super::{Account, Failure, Obstacle, Outcome, Reply, Request, excerpt};

/// The command's stdin: the role's brief, the task, and the schema in words.
pub fn input(request: &Request) -> String {
    let shape = request.schema.as_ref().map(|schema| {
        format!(
            "\n\nEnd your reply with one JSON object that fits this JSON Schema:\n{}",
            schema.json()
        )
    });
    let system = super::client::system_prompt(request);
    format!("{system}\n\n{}{}\n", request.prompt, shape.unwrap_or_default())
}

/// The outcome, from how the command ended and what it printed. Its cost is unknown.
pub fn outcome(request: &Request, ending: &Ending, stdout: &str, stderr: &str) -> Outcome {
    let reply = match ending {
        Ending::Exited(0) => reply(request, stdout),
        // The shell's statuses for a program that is missing or cannot be run.
        Ending::Exited(126 | 127) => {
            let reply = Err(Obstacle::Command(excerpt(stderr)).into());
            return Outcome { reply, account: Account::free() };
        }
        _ => Err(failure(ending, if stderr.trim().is_empty() { stdout } else { stderr })),
    };
    Outcome { reply: reply.map_err(Into::into), account: Account::default() }
}

fn reply(request: &Request, stdout: &str) -> Result<Reply, Failure> {
    // Some commands echo their input, and JSON that the prompt quotes is not their reply.
    let echo = input(request).replace("\r\n", "\n");
    let said = stdout.rsplit_once(echo.trim_end()).map_or(stdout, |(_, rest)| rest).trim();
    if said.is_empty() {
        return Err(Failure::Silent);
    }
    let Some(schema) = &request.schema else { return Ok(Reply::Text(said.to_owned())) };
    let data = last_object(said).ok_or_else(|| Failure::NoData(excerpt(said)))??;
    schema.check(&data).map(|()| Reply::Data(data)).map_err(Failure::InvalidData)
}

/// The last JSON object in a text. If that one is broken, neither a draft before it nor a piece of
/// it takes its place.
fn last_object(mut text: &str) -> Option<Result<Value, Failure>> {
    let mut last = None;
    while let Some(start) = text.find('{') {
        text = &text[start..];
        if !text[1..].trim_start().starts_with('"') && text.trim_end() != "{}" {
            text = &text[1..];
            continue;
        }
        let (object, rest) = text.split_at(extent(text));
        last =
            Some(serde_json::from_str(object).map_err(|it| Failure::InvalidData(it.to_string())));
        text = rest;
    }
    last
}

/// The length of the braces that a text starts with, or of the text if they never close.
fn extent(text: &str) -> usize {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            b'{' if !quoted => depth += 1,
            b'}' if !quoted && depth == 1 => return at + 1,
            b'}' if !quoted => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
