//! A harness that runs Forge's programs and the real Claude Code in a scratch home, with an emptied
//! environment, a made-up key and a scripted model on loopback.

mod client;
mod model;
mod sandbox;

pub use client::{Conversation, Terminal};
pub use model::{Model, Request, ToolResult, Turn, bash, error, reply, say, tool, write};
pub use sandbox::{Ran, Sandbox, program, tools, workspace};
