//! The real client, with the installed plugin, through all twelve stages.

use forge_e2e::{Sandbox, bash, tool, write};
use serde_json::json;

const COMMANDS: [&str; 12] = [
    "srs", "product", "arch", "spec", "plan", "build", "eval", "deploy", "monitor", "feedback",
    "resolve", "release",
];

/// The example's files that an agent writes at a stage.
pub fn work(stage: usize) -> Vec<String> {
    let own = |file: &String| match file.strip_prefix("pipeline/") {
        Some(paper) => paper.starts_with(&format!("{stage:02}-")) && paper.ends_with(".md"),
        None if file == "CHANGELOG.md" => stage == 12,
        None => stage == 6 && !file.starts_with(".forge") && file != "Cargo.lock",
    };
    Sandbox::example_files().into_iter().filter(own).collect()
}

#[test]
fn an_empty_folder_becomes_a_release_and_then_a_second_cycle() {
    let project = Sandbox::empty().with_plugin();
    assert!(project.converse("/forge:init", vec![]).text().contains("Created pipeline/state.md"));
    for (stage, command) in (1..).zip(COMMANDS) {
        let mut turns = vec![bash("forge advance")];
        for file in work(stage) {
            let path = project.root.join(&file);
            turns
                .extend(path.exists().then(|| tool("Read", json!({ "file_path": path.as_str() }))));
            turns.push(write(path, &Sandbox::example_text(&file)));
        }
        turns.extend([
            bash("forge gate"),
            bash(&format!("forge advance --reflection 'Stage {stage} went to plan.'")),
        ]);
        // The command's own grant must be enough to run Forge.
        let model = forge_e2e::Model::scripted(turns);
        let conversation = project.converse_with(
            &model,
            &format!("/forge:{command}"),
            &["--permission-mode", "acceptEdits"],
        );
        assert!(conversation.requests[0].text().contains(&format!("# Stage {stage} of 12")));
        let results = conversation.results();
        assert!(
            results[0].is_error && results[0].text.contains("blank template"),
            "stage {stage}: {:?}",
            results[0]
        );
        assert!(results[1..].iter().all(|result| !result.is_error), "stage {stage}: {results:#?}");
        assert_eq!(project.stage(), (stage as u64 + 1).min(12));
    }
    project.forge(&["check", "--no-overrides"]).exits(0).says("12 gates judged, 0 failing");
    assert!(
        project
            .read("pipeline/reflections.md")
            .contains("Stage 12 went to plan. The gate failed once first")
    );
    assert!(
        !project.converse("Go on.", vec![bash("echo '// open' >> src/lib.rs")]).results()[0]
            .is_error
    );

    project.forge(&["cycle", "start"]).exits(0);
    assert!(
        project.converse("Go on.", vec![bash("echo '// shut' >> src/lib.rs")]).results()[0]
            .is_error
    );
    project.forge(&["check"]).exits(0).says("holds, and has yet to pass").says("REQ-004");
    (1..=6).for_each(|_| _ = project.forge(&["advance"]).exits(0));
    project
        .forge(&["advance"])
        .exits(1)
        .says("eval-report.md:1: the file is still the blank template");
    project.sh("cp -r pipeline/cycles/1/. pipeline/ && sed -i.old 's/current_stage: 7/current_stage: 12/' pipeline/state.md");
    assert_eq!(project.stage(), 1);
    project
        .forge(&["gate", "12"])
        .exits(1)
        .says("the last cycle's, word for word")
        .says("0.1.0 was the last cycle's release");
}

#[test]
fn a_conversation_starts_with_the_state_and_gets_it_again_after_compaction() {
    let project = Sandbox::initialised().with_plugin();
    project.forge(&["gate"]).exits(1);
    project.forge(&["note", "decision", "Keep it to one binary."]).exits(0);
    let first = project.converse("Hello.", vec![]);
    let text = first.text();
    for part in [
        "Stage 1 of 12",
        "Next: run `forge gate`",
        "G1-001 pipeline/01-srs/srs.md:1",
        "Keep it to one binary.",
    ] {
        assert!(text.contains(part), "{part}");
    }
    project.forge(&["force-advance", "--to", "6", "--reason", "it is a prototype"]).exits(0);
    project
        .write("pipeline/05-plan/task-dag.md", "### T-1 Second\nDepends on: T-2\n### T-2 First\n");
    let mut model = forge_e2e::Model::scripted(vec![]);
    let resume = ["--resume", first.result["session_id"].as_str().unwrap()];
    project.converse_with(&model, "/compact", &resume);
    model = forge_e2e::Model::scripted(vec![]);
    let text = project.converse_with(&model, "Go on.", &resume).text();
    assert!(
        !text.contains("Stage 1 of 12")
            && text.contains("Stage 6 of 12")
            && text.contains("Task: T-2 First"),
        "{text}"
    );
    let reply = project.hook(json!({ "hook_event_name": "SessionStart", "source": "compact" }));
    assert!(
        reply["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap()
            .contains("Task: T-2 First")
    );
}
