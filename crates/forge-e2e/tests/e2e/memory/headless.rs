//! What is learned from the agents of tasks, the loop and autopilot.

use forge_e2e::{Model, Sandbox, Turn, bash, reply, say};
use serde_json::json;

use super::*;

const ERROR: &str = "ModuleNotFoundError: No module named 'tomlkit_absent'";

/// A project whose builders may run its scripts.
fn workplace(config: &str) -> Sandbox {
    let project = project();
    let grant = "agents:\n  grant:\n    allow: ['Bash(sh *)', 'Bash(echo *)']\n";
    project.write(".forge/config.yaml", &(project.read(".forge/config.yaml") + grant + config));
    project.write(".gitignore", "__pycache__/\n*.out\n");
    project.write("render.sh", "cp \"$1\" \"$1.out\"\n").commit();
    project
}

/// Adds a page. On the way it may break the app, run the tests and mend it.
fn page(name: &str, stumbles: bool) -> Vec<Turn> {
    let detour = [
        "echo 'import tomlkit_absent' > app.py",
        "python3 -m unittest",
        &format!("echo 'NAME = \"{name}\"' > app.py"),
    ]
    .map(bash);
    let work = [
        &format!("echo hello > {name}.tpl"),
        &format!("sh render.sh {name}.tpl --pin swordfish"),
        "python3 -m unittest",
    ]
    .map(bash);
    detour
        .into_iter()
        .filter(|_| stumbles)
        .chain(work)
        .chain([say("Subject: Add a page")])
        .collect()
}

fn has_skill(project: &Sandbox) {
    let skills = project.forge(&["skills", "--json"]).json();
    assert!(
        skills["skills"][0]["body"]
            .as_str()
            .is_some_and(|it| it.contains("`sh render.sh <P1> --pin <P2>`")),
        "{skills}"
    );
    assert_eq!(project.sh("grep -rl swordfish .git/forge .forge ~/.forge || true").stdout, "");
}

#[test]
fn tasks_leave_a_fix_in_their_commit_and_the_loop_completes_their_skill() {
    let only_builder = "loop:\n  hats:\n    planner:\n    builder: { job: build, triggers: [work.start, again], pass: task.done, fail: again }\n";
    let project = workplace(only_builder);
    let model = Model::by_marker(vec![
        ("<diff>", vec![reply(json!({ "findings": [] }))]),
        ("page a", page("a", true)),
        ("page b", page("b", true)),
        ("page c", page("c", false)),
    ]);
    project.forge_against(&model, &["do", "Fix a typo in page a"]).exits(0);
    assert!(lessons(&project).is_empty());
    project.forge_against(&model, &["do", "Fix a typo in page b"]).exits(0).says("is now lesson");
    project.sh(&format!("git show HEAD -- {LESSONS}")).says(ERROR).says("changing app.py");

    project.write("BACKLOG.md", "- [ ] Add page c\n").commit();
    project.forge_against(&model, &["run"]).exits(0).says("as a skill");
    assert_eq!(project.read(".git/forge/memory/gates.jsonl").lines().count(), 3);
    project.forge(&["lessons", "recall", "Fix a typo in page d"]).says("Read implementations/");
    has_skill(&project);
}

#[test]
fn autopilot_votes_learns_and_mines() {
    let project = workplace("orchestration:\n  parallel_build: true\n");
    let plan = "### T-1 Page a\n\n### T-2 Page b\n\n### T-3 Page c\nDepends on: T-1, T-2\n";
    project.write("pipeline/05-plan/task-dag.md", plan).forge(&["init"]).exits(0);
    project.forge(&["force-advance", "--to", "6", "--reason", "it is a prototype"]).exits(0);
    let helps = add(
        &project,
        &["End it with a newline", "--path", "b.tpl", "--failure", "unterminated template line"],
    );
    project.commit();
    let drawn = json!({ "when": "importing a TOML library", "rule": "Use tomllib", "why": "No other is installed." });
    let breaks = vec![bash("echo 'import tomlkit_absent' >> app.py"), say("Built.")];
    let mends = [vec![bash("echo 'NAME = \"a\"' > app.py")], page("a", false)].concat();
    let model = Model::by_marker(vec![
        ("<what-went-wrong>", vec![reply(json!({ "lessons": [drawn] }))]),
        ("Build T-1", [breaks, mends].concat()),
        ("Build T-2", page("b", false)),
        ("Build T-3", page("c", false)),
    ]);
    project
        .forge_against(&model, &["autopilot", "--unattended", "--to", "6"])
        .says("T-3 is committed");
    project.sh("git log --grep T-1 -p -- .forge").says("Use tomllib").says(ERROR);
    assert_eq!(project.sh("git status --short .forge").stdout, "");
    assert!(lessons(&project).iter().any(|it| it["id"] == *helps && it["helped"] == 1));
    has_skill(&project);
}

#[test]
fn a_check_that_sent_a_builder_back_becomes_a_lesson() {
    let breaks = vec![bash("echo 'import tomlkit_absent' >> app.py"), say("Built.")];
    let mends = vec![bash("echo 'NAME = \"a\"' > app.py"), say("Mended.")];
    for command in [&["do", "Fix a typo in the name"][..], &["run"]] {
        let project = workplace(
            "loop:\n  hats:\n    planner:\n    builder: { job: build, triggers: [work.start, again], pass: task.done, fail: again }\n",
        );
        project.write("BACKLOG.md", "- [ ] Fix a typo in the name\n").commit();
        let model = Model::by_marker(vec![
            ("<what-went-wrong>", vec![reply(json!({ "lessons": [] }))]),
            ("An earlier attempt", mends.clone()),
            ("", [breaks.clone(), mends.clone()].concat()),
        ]);
        project.forge_against(&model, command).exits(0);
        assert!(project.read(LESSONS).contains(ERROR));
    }
}
