//! The same run inside Claude Code, where the person's own session builds and asks.

use forge_e2e::{Sandbox, bash, reply, say};
use serde_json::json;

use super::*;

/// Types a command, has the session run what Forge says and then take these turns, and gives what each call printed.
fn typed(
    project: &Sandbox,
    command: &str,
    turns: Vec<Turn>,
    scripts: Vec<(&'static str, Vec<Turn>)>,
) -> (Vec<String>, Crew) {
    let crew = Crew::new(scripts);
    let session = Model::new(move |request| match request.text().split_once("[Forge] Run `") {
        Some((_, rest)) if request.results().is_empty() => bash(rest.split('`').next().unwrap()),
        _ => turns
            .get(request.results().len() - 1)
            .cloned()
            .unwrap_or_else(|| say("Done. All tests pass.")),
    });
    // The headless agents of this conversation have a model of their own.
    let client = project.home.join("client");
    let real = forge_e2e::tools().join("bin/claude");
    project
        .write(
            &client,
            &format!("#!/bin/sh\nANTHROPIC_BASE_URL={} exec '{real}' \"$@\"\n", crew.model.url()),
        )
        .sh(&format!("chmod +x '{client}'"));
    let settings = json!({ "env": { "FORGE_CLAUDE": client.as_str() } }).to_string();
    let options =
        ["--permission-mode", "acceptEdits", "--allowedTools", "Bash", "--settings", &settings];
    let conversation = project.converse_with(&session, command, &options);
    assert!(!conversation.text().contains("Stop hook feedback"), "{}", conversation.text());
    (conversation.results().into_iter().map(|result| result.text).collect(), crew)
}

#[test]
fn the_session_builds_a_small_task_and_is_sent_back_once() {
    let project = shop().with_plugin();
    let turns = vec![
        bash(BAD),
        bash("forge continue"),
        bash("cat .forge/work/*/notes/brief.md"),
        bash(GOOD),
        bash("forge continue --answer 'Raise it'"),
    ];
    let (printed, crew) =
        typed(&project, "/forge:forge Raise the limit; don't $(touch made)", turns, vec![]);
    assert!(
        printed[0].contains("you to build the task. Read ")
            && printed[2].contains("you to mend the task"),
        "{printed:#?}"
    );
    assert!(
        printed[3].contains("don't $(touch made)") && printed[3].contains("limit.case` fails"),
        "{printed:#?}"
    );
    assert!(
        printed[5].contains("is proven and committed") && !printed[5].contains("Evidence Bundle\n"),
        "{printed:#?}"
    );
    assert_eq!(crew.dispatches(), "");
    is_committed(&project);
}

#[test]
fn the_session_asks_and_builds_a_medium_task_and_never_reviews_it() {
    let project = shop().with_plugin();
    let asks = vec![reply(
        json!({ "questions": [{ "question": "Which limit?", "options": ["Nine", "Ten"] }] }),
    )];
    let turns =
        vec![bash("forge continue --answer 'Nine, please'"), bash(GOOD), bash("forge continue")];
    let (printed, crew) = typed(
        &project,
        &format!("/forge:forge {MEDIUM} --discuss"),
        turns,
        vec![("clarifier", asks)],
    );
    assert!(
        printed[0].contains("Which limit?") && printed[3].contains("is proven and committed"),
        "{printed:#?}"
    );
    assert_eq!(crew.dispatches(), "clarifier 1, reviewer 1");
    assert!(crew.asked("reviewer")[0].text().contains("Nine, please"));
    is_committed(&project);
}

#[test]
fn a_large_task_is_headless_and_outlasts_the_bash_call() {
    let project = shop().with_plugin();
    let wait = forge_e2e::tool(
        "Bash",
        json!({ "command": "until forge continue; [ $? != 3 ]; do :; done", "timeout": 500_000 }),
    );
    project.write(
        project.home.join(".claude/settings.json"),
        &project.read(project.home.join(".claude/settings.json")).replacen(
            '{',
            r#"{"env": {"BASH_DEFAULT_TIMEOUT_MS": "4000"},"#,
            1,
        ),
    );
    let slow = vec![("challenger", vec![say("Nothing.").after(std::time::Duration::from_secs(4))])];
    let (printed, crew) =
        typed(&project, &format!("/forge:forge --full {MEDIUM}"), vec![wait], slow);
    assert!(
        printed[0].contains("still at work") && printed[1].contains("is proven and committed"),
        "{printed:#?}"
    );
    assert!(
        crew.dispatches().ends_with("builder 2, tester 3, reviewer 3, collector 1, auditor 1"),
        "{}",
        crew.dispatches()
    );
    is_committed(&project);
}

#[test]
fn before_stage_6_only_a_person_opens_a_task_and_that_opens_the_code() {
    let project = shop().with_plugin();
    project.forge(&["init"]).exits(0);
    let (printed, _) = typed(&project, &format!("/forge:forge {SMALL}"), vec![bash(GOOD)], vec![]);
    assert!(
        printed[0].contains("only a person can open a task")
            && printed[1].contains("waits for stage 6"),
        "{printed:#?}"
    );
    project.forge_against(&Crew::new(vec![]).model, &["do", SMALL]).exits(0);
}
