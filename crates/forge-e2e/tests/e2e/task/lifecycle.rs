//! Parking, spawning and closing tasks, and the status line.

use serde_json::json;

use super::*;

#[test]
fn a_child_blocks_its_parent_until_it_is_closed() {
    let (project, crew) = (shop(), Crew::new(vec![]));
    project.forge_against(&crew.model, &["do", "--plan-only", MEDIUM]).exits(0);
    let slash = |typed: &str| {
        project.hook(json!({ "hook_event_name": "UserPromptExpansion", "command_name": "forge:forge", "command_args": typed }))["reason"].to_string()
    };
    assert!(slash("--spawn Find out what's allowed --blocks-parent").contains("find-out-what-s-"));
    assert_eq!(project.forge(&["statusline"]).stdout, "forge:+1parked +1blocked\n");
    project.forge(&["task", "switch", "implement"]).exits(2).says("waits for `find-out");
    let started = project.hook(json!({ "hook_event_name": "SessionStart", "source": "compact" }));
    assert!(started.to_string().contains("Tasks set aside: 2"), "{started}");
    project.forge(&["task", "complete", "--id", "find", "nine is allowed"]).exits(0);
    let listed = slash("--list");
    assert!(
        listed.contains("is done, so it can go on") && listed.contains("nine is allowed"),
        "{listed}"
    );
    project.forge_against(&crew.model, &["task", "resume"]).exits(0);
    assert_eq!(
        crew.dispatches(),
        "planner 1, skeptic 1, integrator 1, second-opinion 1, builder 1, reviewer 1"
    );
    // The note of the completed task is a lesson, which the parent's commit leaves to the person.
    project.sh("cat .forge/lessons.yaml && rm .forge/lessons.yaml").says("nine is allowed");
    is_committed(&project);
    project.forge(&["do"]).exits(2).says("no task is open");
}

#[test]
fn install_sets_a_status_line_and_never_replaces_one() {
    let project = shop();
    let file = project.home.join(".claude/settings.json");
    project.write(&file, "{\n  \"model\": \"opus\"\n}\n");
    project.forge(&["install"]).exits(0).says("--statusline");
    project.forge(&["install", "--statusline"]).exits(0);
    let settings = || serde_json::from_str::<serde_json::Value>(&project.read(&file)).unwrap();
    project.forge(&["init"]).exits(0);
    project.sh(settings()["statusLine"]["command"].as_str().unwrap()).says("forge:stage 1/12");
    project.forge(&["uninstall"]).exits(0);
    assert_eq!((&settings()["statusLine"], &settings()["model"]), (&json!(null), &json!("opus")));

    project.write(&file, r#"{"statusLine": {"type": "command", "command": "mine"}}"#);
    project.forge(&["install", "--statusline"]).exits(0).says("so it stays");
    project.forge(&["uninstall"]).exits(0);
    assert_eq!(settings()["statusLine"]["command"], "mine");
}

#[test]
fn a_lesson_from_a_fix_is_committed_and_reaches_the_next_task_that_it_bears_on() {
    let lesson = json!({ "when": "changing the limit in cart.sh", "rule": "Set the limit with the digit from the ticket.", "why": "The test failed." });
    let scripts = vec![
        ("builder", builds(BAD)),
        ("learner", vec![forge_e2e::reply(json!({ "lessons": [lesson] }))]),
    ];
    let (project, crew) = (shop(), Crew::new(scripts));
    project
        .forge_against(&crew.model, &["do", MEDIUM])
        .exits(0)
        .says("lessons added or confirmed: 1");
    assert!(crew.asked("learner")[0].text().contains("limit.case` fails"));
    is_committed(&project);
    project.sh("git show HEAD:.forge/lessons.yaml").says("digit from the ticket");
    for (task, is_shown) in
        [("Change the limit in cart.sh to 5", true), ("Rename the README", false)]
    {
        let crew = Crew::new(vec![("builder", vec![say("BLOCKED: not now.")])]);
        project.forge_against(&crew.model, &["do", task]).exits(1);
        assert_eq!(
            (
                crew.asked("builder")[0].text().contains("digit from the ticket"),
                crew.asked("learner").len()
            ),
            (is_shown, 0),
            "{task}"
        );
    }
}
