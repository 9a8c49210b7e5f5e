//! The hooks that look at the tree, and a `verify` that reuses its evidence, beside `git status`.

use forge_e2e::program;
use serde_json::json;

use crate::fixture;
use crate::hook::event;
use crate::measure::{Case, compare};

const ROUNDS: usize = 100;

pub fn run() {
    let project = fixture::built();
    project.write(".forge/config.yaml", "checks:\n  test: echo ok 1 - adds; echo 1..1\n").commit();
    let mut floor = Case::new(project.command("git"), &["status"]);
    let mut time =
        |name: &str, case: Case| compare(name, case, ("git status", &mut floor), ROUNDS, Some(2.0));
    let prompt =
        || event(&project, json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Go on." }));
    let stop = || {
        event(
            &project,
            json!({ "hook_event_name": "Stop", "last_assistant_message": "Done. All tests pass." }),
        )
    };
    time("Prompt, clean tree", prompt().printing(""));
    for number in 0..20 {
        project.write(format!("area{number}/src/added.rs"), &"pub fn added() {}\n".repeat(200));
    }
    stop().printing("block");
    time("Prompt, 20 changed files", prompt().printing(""));
    time("Stop, unproven claim", stop().printing("unproven"));
    let verify = || {
        let mut command = project.command(program("forge"));
        command.stderr(std::process::Stdio::null());
        Case::new(command, &["verify"]).printing("held")
    };
    verify();
    time("`verify`, evidence reused", verify());
    time("Stop, proven", stop().printing(""));
}
