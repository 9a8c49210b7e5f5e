//! The Observer.

use std::time::{Duration, Instant};

use forge_e2e::{Model, Ran, Sandbox, program, reply, say};
use serde_json::{Value, json};

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn notes(project: &Sandbox) -> String {
    project.forge(&["watch", "list"]).exits(0).stdout
}

fn start(project: &Sandbox) -> Value {
    project.hook(json!({ "hook_event_name": "SessionStart", "source": "startup" }))
}

#[test]
fn its_notes_reach_the_next_conversation_once_and_it_runs_once() {
    let project = Sandbox::example().with_plugin();
    project.forge(&["status"]).says("Observer: off");
    let starts = [(); 4].map(|()| {
        project
            .command(program("forge"))
            .args(["watch", "--no-model"])
            .stdout(std::process::Stdio::null())
            .spawn()
    });
    starts.into_iter().for_each(|child| assert!(child.unwrap().wait().unwrap().success()));
    eventually(|| project.observers().len() == 1);
    project.forge(&["status"]).says("Observer: running");

    project.write("src/new/billing.rs", "pub fn charge() {}\n").commit();
    eventually(|| notes(&project).contains("risky: src/new/billing.rs"));
    // That folder is watched now too.
    project.write("src/new/export.rs", "pub fn csv() {}\n");
    eventually(|| notes(&project).contains("no test: src/new/export.rs"));
    project.sh("rm src/new/export.rs");
    project.edit("pipeline/01-srs/srs.md", "Limit the list", "Limit the list (deferred)");
    eventually(|| notes(&project).contains("drift: REQ-003"));

    let first = project.converse("Hello.", vec![]).text();
    assert!(
        first.contains("risky: src/new/billing.rs") && first.contains("drift: REQ-003"),
        "{first}"
    );
    assert!(!first.contains("export.rs"));
    assert!(!project.converse("Hello.", vec![]).text().contains("Observer"));

    project.converse("/forge:watch-stop", vec![]);
    assert_eq!(project.observers(), [""; 0]);
    start(&project);
    project.forge(&["status"]).says("Observer: off");
}

#[test]
fn it_outlasts_a_restart_of_the_machine_and_ends_with_its_project() {
    let project = Sandbox::example();
    project.write("src/auth.rs", "pub fn check() {}\n").forge(&["watch"]).exits(0);
    eventually(|| notes(&project).contains("risky"));
    project.sh(&format!("kill -9 {}", project.observers()[0]));
    eventually(|| project.forge(&["status"]).stdout.contains("Observer: not running"));
    project.sh("rm src/auth.rs");
    assert!(!start(&project).to_string().contains("risky"));
    eventually(|| project.forge(&["status"]).stdout.contains("Observer: running"));
    // A look that is under way may still write to the store.
    eventually(|| std::fs::remove_dir_all(&project.root).is_ok());
    eventually(|| project.observers().is_empty());
}

#[test]
fn the_kill_switch_stops_it_and_with_no_client_nothing_starts() {
    let project = Sandbox::example();
    let with = |name, value| {
        Ran::from(project.command(program("forge")).arg("watch").env(name, value).output().unwrap())
    };
    with("FORGE_CLAUDE", "absent").exits(0).says("Nothing was started");
    assert!(project.observers().is_empty() && !project.has(".git/forge"));
    with("FORGE_NO_BACKGROUND", "0").exits(0).says("is watching");
    with("FORGE_NO_BACKGROUND", "1").exits(0).says("FORGE_NO_BACKGROUND is set");
    assert_eq!(project.observers(), [""; 0]);
}

#[test]
fn a_model_sees_only_cited_code_and_shares_the_dreamers_daily_cap() {
    let project = Sandbox::example();
    let conflicts = json!({ "conflicts": [{ "id": "REQ-001", "how": "It drops words." }, { "id": "REQ-999", "how": "Made up." }] });
    let model = Model::new(move |_| reply(conflicts.clone()).using(50_000, 0));
    project.write(
        ".forge/config.yaml",
        &(project.read(".forge/config.yaml") + "cost_cap: {background_usd: 0.024}\n"),
    );
    let look = || project.forge_against(&model, &["watch", "--once"]).exits(0);
    project.write("private.py", "TOKEN = 'not for a model'\n");
    look().says("no test: private.py");
    assert!(model.requests().is_empty());

    project.write("src/lib.rs", &(project.read("src/lib.rs") + "pub fn drop_words() {}\n"));
    look().says("drift, in a model's opinion: REQ-001: It drops words.").omits("REQ-999");
    look().says("It drops words.");
    let [request] = &model.requests()[..] else { panic!("{:?}", model.requests().len()) };
    assert!(request.text().contains("+pub fn drop_words") && !request.text().contains("TOKEN"));

    project.write("src/lib.rs", &(project.read("src/lib.rs") + "pub fn more() {}\n"));
    look().says("`cost_cap.background_usd` is spent");
    assert_eq!(model.requests().len(), 1);
    for rule in ["Always squash commits before merging", "Never squash commits before merging"] {
        project.forge(&["lessons", "add", rule]).exits(0);
    }
    let model = Model::scripted(vec![say("- Keep the first.")]);
    let dream =
        || project.forge_against(&model, &["dream", "--deep"]).exits(0).says("Contradictions");
    dream().says("`cost_cap.background_usd` is spent");
    assert!(model.requests().is_empty());
    project.edit(".forge/config.yaml", "0.024", "0.5");
    dream().says("## A model's advice\n\n- Keep the first.");
    project.forge(&["cost"]).says("observer").says("dreamer");
}

#[test]
fn a_test_that_stops_citing_its_requirement_is_drift() {
    let project = Sandbox::example();
    project.sh("sed -i 's/REQ-003//' tests/cli.rs src/lib.rs");
    project.forge(&["watch", "--once", "--no-model"]).exits(0).says("no longer cites REQ-003");
}
