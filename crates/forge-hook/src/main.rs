//! Claude Code's hook for Forge: a payload on stdin, a reply on stdout.

use std::io::Write;

fn main() {
    let reply = match std::env::args_os().len() {
        ..=1 => forge_exec::hook::answer(std::io::stdin().lock()),
        _ => forge_exec::hook::VERSION.into(),
    };
    // If the client has stopped listening, there is nobody to tell.
    _ = std::io::stdout().write_all(reply.as_bytes());
}
