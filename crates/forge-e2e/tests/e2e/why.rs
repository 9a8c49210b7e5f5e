//! `why`, beyond the pipeline's own topics.

use forge_e2e::{Model, Sandbox, say};
use serde_json::json;

#[test]
fn rules_lessons_and_requirements_are_explained_with_no_pipeline() {
    let project = Sandbox::empty();
    project.forge(&["init", "--no-pipeline"]).exits(0);
    project.write("SRS.md", "- FR-001: Counts the words in a file.\n");
    project
        .forge(&[
            "rules",
            "add",
            "history",
            "Others pull main.",
            "--forbid-command",
            "git push --force",
        ])
        .exits(0);
    project.forge(&["lessons", "add", "Rebase before you merge", "--tag", "history"]).exits(0);
    let call = json!({ "command": "git push --force" });
    project
        .hook(json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": call }));

    let both = project.forge(&["why", "history"]).exits(0).says("Others pull main.");
    both.says("has refused 1 call here").says("Rebase before you merge").says("source: hand");
    let data = project.forge(&["why", "history", "--json"]).json();
    assert_eq!(data["refusals"][0]["details"]["tool"], "Bash");
    project.forge(&["why", data["lessons"][0]["id"].as_str().unwrap()]).exits(0).says("Rebase");
    project.forge(&["why", "fr-001"]).exits(0).says("SRS.md:1");
    project.forge(&["why", "histroy"]).exits(2).says("did you mean `history`?");
}

#[test]
fn only_deep_asks_a_model_which_gets_the_record_and_may_only_read() {
    let project = Sandbox::initialised();
    project.edit("pipeline/state.md", "blockers: []", "blockers: [waiting for legal]");
    let model = Model::scripted(vec![say("Nobody has written the spec.")]);
    project
        .forge_against(&model, &["why", "blockers"])
        .exits(0)
        .says("waiting for legal")
        .says("G1-001");
    assert!(model.requests().is_empty());
    let ran = project.forge_against(&model, &["why", "--deep", "what", "is", "missing?"]).exits(0);
    ran.says("which Forge has not checked:\nNobody has written the spec.");
    let request = &model.requests()[0];
    assert!(request.text().contains("what is missing?") && request.text().contains("G1-001"));
    assert_eq!(request.tools(), ["Glob", "Grep", "Read"]);
}
