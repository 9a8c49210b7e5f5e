//! Claude Code's hook for Forge: a payload on stdin, a reply on stdout.

use std::io::Write;

fn main() {
    let reply = forge_exec::hook::answer(std::io::stdin().lock());
    // If the client has stopped listening, there is nobody to tell.
    _ = std::io::stdout().write_all(reply.as_bytes());
}
