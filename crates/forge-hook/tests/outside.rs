//! The hook outside any Forge project.

use std::io::Write;
use std::process::{Command, Stdio};

#[test]
fn any_input_gets_silence_and_status_zero() {
    let write = r#"{"hook_event_name":"PreToolUse","cwd":"/","tool_name":"Write","tool_input":{"file_path":"/a.py"}}"#;
    for input in ["", "{nope", "[]", r#"{"hook_event_name":"SomethingNew"}"#, write] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_forge-hook"));
        let mut hook = command
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        hook.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty(), "{input}: {output:?}");
    }
}
