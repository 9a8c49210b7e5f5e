//! The hook in projects that remember a great deal, beside the cheapest process that there is.

use std::fmt::Write;

use forge_e2e::Sandbox;
use serde_json::json;

use crate::hook::event;
use crate::measure::{Case, compare};

const ROUNDS: usize = 1000;
const TRACED_CALLS: usize = 100_000;
const TOOL_CALL: Option<f64> = Some(2.5);
const SUBJECTS: [&str; 10] = [
    "invoice",
    "session",
    "webhook",
    "migration",
    "queue",
    "cache",
    "upload",
    "search",
    "report",
    "locale",
];

/// A project at stage 6 with a task. A tenth of its lessons are for every conversation, a tenth name
/// files, a tenth name an error, and the rest share words with the task.
fn taught(count: usize) -> Sandbox {
    let project = Sandbox::initialised();
    let mut text = String::from("schema_version: 1\nlessons:\n");
    for number in 0..count {
        let (a, b) = (SUBJECTS[number / 10 % 10], SUBJECTS[number / 100 % 10]);
        writeln!(text, "- id: L-{number}\n  rule: Check the {a} limit{number} before you change how {b} is retried.\n  why: It cost a release.").unwrap();
        match number % 10 {
            0 => Ok(()),
            1 => writeln!(text, "  paths: [src/part{number}/]"),
            2 => writeln!(text, "  failure: 'LimitError: quota{number} is exhausted'"),
            _ => writeln!(
                text,
                "  when: changing the {a} handler of {b} part{number}\n  tags: [{a}]"
            ),
        }
        .unwrap();
    }
    project.write(".forge/lessons.yaml", &text);
    project.write(
        "pipeline/05-plan/task-dag.md",
        "### T-001 — Retry the webhook handler of invoice part23\n",
    );
    project.forge(&["force-advance", "--to", "6", "--reason", "it is only for timing"]).exits(0);
    project.forge(&["lessons", "list"]).exits(0);
    project
}

pub fn run() {
    let (small, large) = (taught(1000), taught(10_000));
    let start = |project| event(project, json!({ "hook_event_name": "SessionStart" }));
    let write = |file: &str| {
        let input = json!({ "file_path": large.root.join(file).as_str(), "content": "fn a() {}\n".repeat(400) });
        event(
            &large,
            json!({ "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input }),
        )
    };
    let bash = |name: &str, error: &str| {
        let input = json!({ "command": "cd src && cargo test --workspace" });
        event(
            &large,
            json!({ "hook_event_name": name, "tool_name": "Bash", "tool_input": input, "error": error }),
        )
    };
    let mut calls = [write("src/a.rs"), bash("PostToolUse", "")];
    (0..TRACED_CALLS).for_each(|number| _ = calls[number % 2].once());
    // Each lesson is told once, and the timed calls have had it.
    let failure = || bash("PostToolUseFailure", "Exit code 1\nLimitError: quota12 is exhausted");
    write("src/part11/a.rs").printing("limit11");
    failure().printing("limit12");
    let cases = [
        ("SessionStart, 1,000 lessons", start(&small).printing("limit23"), Some(5.0)),
        ("SessionStart, 10,000 lessons", start(&large).printing("limit23"), Some(10.0)),
        ("Write, 10,000 lessons, 100,000 calls traced", write("src/a.rs").printing(""), TOOL_CALL),
        ("Write of a lesson's file, the same", write("src/part11/a.rs").printing(""), TOOL_CALL),
        ("Bash about to run, the same", bash("PreToolUse", "").printing(""), TOOL_CALL),
        ("Bash returned, the same", bash("PostToolUse", "").printing(""), TOOL_CALL),
        ("Bash failed with a known error, the same", failure().printing(""), None),
    ];
    let mut floor = Case::new(small.command("/bin/true"), &[]);
    for (name, case, target) in cases {
        floor.input.clone_from(&case.input);
        compare(name, case, ("/bin/true", &mut floor), ROUNDS, target);
    }
}
