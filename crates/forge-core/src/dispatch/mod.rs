//! One question to a headless agent: what is asked, how the client is started for it, and what its
//! output means.

pub mod client;
pub mod command;
mod denial;
mod ending;
mod event;
mod outcome;
pub mod patience;
mod payer;
mod progress;
mod request;
mod schema;
mod stream;

#[cfg(test)]
mod tests;

pub use self::denial::{Denial, Ground};
pub use self::outcome::{
    Account, Answer, Delay, Failure, Halt, Obstacle, Outcome, Reply, Session, ShellCall, Tokens,
};
pub use self::payer::Payer;
pub use self::progress::{Next, Progress};
pub use self::request::{Agent, Effort, Grant, Request, Tools};
pub use self::schema::{Schema, SchemaError};
pub use self::stream::Stream;

/// Holds the role's name in the environment of a dispatched agent, and so of its hooks.
pub const ROLE_VARIABLE: &str = "FORGE_DISPATCH";

/// How much of a command's output, or of a message, is kept.
const EXCERPT_BYTES: usize = 2000;

/// A text's start and, at greater length, its end, where a verdict usually is.
fn excerpt(text: &str) -> String {
    let text = text.trim();
    if text.len() <= EXCERPT_BYTES {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(EXCERPT_BYTES / 4);
    let tail = text.ceil_char_boundary(text.len() - EXCERPT_BYTES * 3 / 4);
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}
