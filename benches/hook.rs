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

/// A project at stage 6 with 20 rules: 3 standing, 7 for files, 3 that lock paths, 4 that forbid
/// content and 3 that forbid commands.
fn ruled() -> Sandbox {
    let project = fixture::planned();
    let advice = "- Keep functions short, and name each for what it returns.\n".repeat(25);
    let own = [
        "scope: always",
        "stages: 6, 7",
        "scope: manual",
        "globs: '*.rs'",
        "globs: src/api/**, src/routes/**",
        "globs: tests/**",
        "globs: db/migrations/, *.lock\nenforce: true",
        "globs: '**/*.gen.{ts,go}'\nenforce: true",
        "globs: [vendor/, '!vendor/README.md']\nenforce: true",
        "globs: src/**/*.rs\nforbid: ['\\.unwrap\\(\\)', '\\bdbg!']",
        "globs: '*.{ts,tsx}'\nforbid: [console.log, ': any\\b']",
        "forbid: ['AKIA[0-9A-Z]{16}', '-----BEGIN \\w+ PRIVATE KEY']",
        "forbid: '(?i)\\b(todo|fixme)\\b'",
        "forbid_command: [git push --force, --no-verify]",
        "forbid_command: '(npm|yarn) (i|install|add)'",
        "forbid_command: '(?i)drop (table|database)'",
    ];
    for (number, front) in own.iter().enumerate() {
        let body = if front.contains("for") { "It has cost us a release." } else { &advice };
        project
            .write(format!(".forge/rules/rule-{number}.md"), &format!("---\n{front}\n---\n{body}"));
    }
    for extension in ["py", "sql", "md", "css"] {
        let text =
            format!("---\ndescription:\nglobs: *.{extension}\nalwaysApply: false\n---\n{advice}");
        project.write(format!(".cursor/rules/{extension}.mdc"), &text);
    }
    project.forge(&["rules", "validate"]).exits(0).says("20 rules");
    project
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
    let ruled = ruled();
    let ruled_bash = |command: &str| call(&ruled, "Bash", json!({ "command": command }));
    let edit = |file: &str, new: &str| {
        let file = ruled.root.join(file);
        call(
            &ruled,
            "Edit",
            json!({ "file_path": file.as_str(), "old_string": "a", "new_string": new }),
        )
    };
    // The first write is given the rules' text, and the timed ones have had it.
    write(&ruled).printing("Keep functions short");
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
        ("Write, allowed by 20 rules", write(&ruled).printing(""), TOOL_CALL),
        ("Edit, denied by a rule's glob", edit("vendor/a.c", "b").printing("deny"), TOOL_CALL),
        (
            "Edit, denied by a rule's regex",
            edit("src/a.rs", "b.unwrap()").printing("deny"),
            TOOL_CALL,
        ),
        (
            "Bash that only reads, 20 rules",
            ruled_bash("cd src && cargo test 2>&1 | grep -v '^ok' > /dev/null").printing(""),
            TOOL_CALL,
        ),
        (
            "Bash with a heredoc, 20 rules",
            ruled_bash("cat > src/a.rs <<'EOF'\nfn a() {}\nEOF\nsed -i s/a/b/ src/b.rs")
                .printing(""),
            TOOL_CALL,
        ),
        (
            "Bash, denied by a rule's words",
            ruled_bash("git push origin main --force").printing("deny"),
            TOOL_CALL,
        ),
        ("SessionStart, 20 rules", start(&ruled).printing("rule-0"), None),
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
