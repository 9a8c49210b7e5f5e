//! The hook and `status`, beside the cheapest process that there is.

use forge_e2e::{Sandbox, program};
use serde_json::{Value, json};

use crate::fixture;
use crate::measure::{Case, compare};

const ROUNDS: usize = 1000;
const TOOL_CALL: Option<f64> = Some(2.5);

pub fn event(project: &Sandbox, mut payload: Value) -> Case {
    payload["cwd"] = project.root.as_str().into();
    payload["session_id"] = "one".into();
    let mut command = project.command(program("forge-hook"));
    command.env("CLAUDE_PROJECT_DIR", &project.root);
    Case::new(command, &[]).given(payload)
}

fn call(project: &Sandbox, tool: &str, input: Value) -> Case {
    event(
        project,
        json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }),
    )
}

pub fn run() {
    let (outside, early, large) = (Sandbox::empty(), Sandbox::initialised(), fixture::planned());
    let write = |project: &Sandbox| {
        call(
            project,
            "Write",
            json!({ "file_path": project.root.join("src/a/b.rs").as_str(), "content": "fn a() {}\n".repeat(400) }),
        )
    };
    let bash = |command: &str| call(&large, "Bash", json!({ "command": command }));
    let start = |project| event(project, json!({ "hook_event_name": "SessionStart" }));
    let status = |project: &Sandbox| Case::new(project.command(program("forge")), &["status"]);
    let cases = [
        ("Write, outside a project", write(&outside).printing(""), TOOL_CALL),
        ("Write, allowed at stage 6", write(&large).printing(""), TOOL_CALL),
        ("Write, denied at stage 1", write(&early).printing("deny"), TOOL_CALL),
        (
            "Bash that only reads",
            bash("cd src && cargo test 2>&1 | grep -v '^ok' > /dev/null").printing(""),
            TOOL_CALL,
        ),
        (
            "Bash with a heredoc",
            bash("cat > src/a.rs <<'EOF'\nfn a() {}\nEOF\nsed -i s/a/b/ src/b.rs").printing(""),
            TOOL_CALL,
        ),
        ("SessionStart, new project", start(&early).printing("Stage 1"), None),
        ("SessionStart, 2,000 tasks", start(&large).printing("T-0000"), None),
        ("`status`, new project", status(&early).printing("Stage 1"), None),
        ("`status`, 2,000 tasks", status(&large).printing("T-0000"), None),
    ];
    let mut floor = Case::new(outside.command("/bin/true"), &[]);
    for (name, case, target) in cases {
        floor.input.clone_from(&case.input);
        compare(name, case, ("/bin/true", &mut floor), ROUNDS, target);
    }
}
