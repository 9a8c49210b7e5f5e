//! A run survives a crash, a pause and Ctrl-C, and leaves no process behind.

use camino::Utf8PathBuf;
use forge_e2e::{Model, Ran, Sandbox, Turn, bash, say};
use serde_json::{Value, json};

use crate::steps::{Steps, cost, ended, until};

/// Starts a child in a session of its own that ignores polite signals, and then hangs.
const STUBBORN: &str = "setsid sh -c 'trap \"\" INT TERM; touch started; sleep 600' & sleep 600";

fn tester() -> Value {
    json!({ "prompt": "Test it.", "tools": "inspect", "grant": { "allow": ["Bash"] } })
}

fn journal(sandbox: &Sandbox) -> Utf8PathBuf {
    sandbox.sh("ls .git/forge/checkouts/*/runs/*/journal.jsonl").stdout.trim().into()
}

#[test]
fn crashed_at_each_boundary_in_turn_a_run_repeats_nothing() {
    let model = Model::scripted(vec![]);
    let steps = json!([
        { "ask": { "via": "echo asked >> ~/log; echo an answer" } },
        { "change": "echo line >> made.txt && git add made.txt && git commit --quiet --message made" },
    ]);
    for boundary in 1.. {
        let sandbox = Sandbox::empty();
        let mut crashing = sandbox.steps(&model, "one", &steps.to_string());
        if crashing.env("FORGE_CRASH_AT", boundary.to_string()).output().unwrap().status.success() {
            return assert_eq!(boundary, 6);
        }
        assert!(sandbox.state(&model)["crashed"].is_object());
        let values = sandbox.take(&model, &steps).exits(0).json();
        assert_eq!(values[0]["reply"]["Ok"]["text"], "an answer");
        assert_eq!(
            [sandbox.read(sandbox.home.join("log")), sandbox.read("made.txt")],
            ["asked\n", "line\n"]
        );
        let change = &values[1]["change"];
        assert_eq!(change["before"]["head"], Value::Null);
        assert_eq!(change["after"]["head"], sandbox.sh("git rev-parse HEAD").stdout.trim());
        assert_eq!(sandbox.state(&model)["finished"], "2 steps for $0.50");
    }
}

#[test]
fn a_change_is_recorded_without_touching_the_persons_index() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![]));
    sandbox.write("kept.txt", "1").write("gone.txt", "1").write(".gitignore", "*.log\n").commit();
    sandbox
        .sh("echo 2 > kept.txt && git add kept.txt && echo 3 > kept.txt && echo mine > loose.txt");
    let index = std::fs::read(sandbox.root.join(".git/index")).unwrap();
    let line =
        "rm gone.txt; mkdir target; touch 'new one.txt' out.log target/built; echo 4 > kept.txt";
    let change = &sandbox.take(&model, &json!([{ "change": line }])).exits(0).json()[0]["change"];
    assert_eq!(std::fs::read(sandbox.root.join(".git/index")).unwrap(), index);
    let (before, after) = (&change["before"]["tree"], &change["after"]["tree"]);
    let seen = sandbox.sh(&format!(
        "git diff --name-status {before} {after}; git show {before}:kept.txt {before}:loose.txt"
    ));
    assert_eq!(seen.stdout, "D\tgone.txt\nM\tkept.txt\nA\tnew one.txt\n3\nmine\n");
}

#[test]
fn a_run_waits_for_its_answer_and_drops_a_torn_line() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![say("Paid for.")]));
    let steps = json!([{ "ask": { "prompt": "Go." } }, { "wait": "a name" }]);
    sandbox.take(&model, &steps).exits(3).says("waiting for a name");
    assert_eq!(sandbox.state(&model)["paused"]["waiting"]["key"], "1");

    let (file, whole) = (journal(&sandbox), sandbox.read(journal(&sandbox)));
    let newer = format!("{whole}{{\"version\":2,\"shape\":[]}}\n{{\"torn");
    sandbox.write(&file, &newer).take(&model, &steps).exits(2).says("upgrade Forge");
    assert_eq!(sandbox.read(&file), newer);
    sandbox.write(&file, &format!("{whole}{{\"version\":1,\"at\":\"20"));
    sandbox.take(&model, &steps).exits(3);
    sandbox.order(&model, "supply=Ada").exits(0);
    let values = sandbox.take(&model, &steps).exits(0).json();
    assert_eq!([&values[0]["reply"]["Ok"]["text"], &values[1]], ["Paid for.", "Ada"]);
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn a_second_process_is_refused_and_can_ask_the_first_to_stop() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![]));
    let steps = json!([{ "change": "touch started; until [ -e go ]; do sleep 0.02; done" }, { "change": "touch second" }]);
    let first = sandbox.start(&model, "one", &steps);
    until(|| sandbox.has("started"));
    assert_eq!(sandbox.state(&model)["running"]["pid"], first.id());
    sandbox
        .take(&model, &steps)
        .exits(2)
        .says(&format!("`steps one` is already running, in process {}", first.id()));
    sandbox.order(&model, "stop").exits(0).says("true");
    sandbox.write("go", "");
    ended(first).exits(3).says("stopped on request");
    assert!(!sandbox.has("second"));
    sandbox.take(&model, &steps).exits(0);
    assert!(sandbox.has("second"));
}

#[test]
fn old_finished_runs_are_pruned_and_a_paused_one_is_kept() {
    let (sandbox, model) = (Sandbox::empty(), Model::scripted(vec![]));
    ended(sandbox.start(&model, "parked", &json!([{ "wait": "a person" }]))).exits(3);
    (0..55).for_each(|_| _ = sandbox.take(&model, &json!([])).exits(0));
    let runs = sandbox.order(&model, "list").json();
    assert_eq!((runs.as_array().unwrap().len(), &runs[51]["key"]), (52, &json!("parked")));
}

#[test]
fn a_timeout_ends_the_whole_tree_and_keeps_the_cost() {
    let sandbox = Sandbox::empty();
    let model = Model::scripted(vec![bash("setsid sleep 600 >/dev/null 2>&1 &"), Turn::hang()]);
    let mut ask = tester();
    ask["timeout_secs"] = 5.into();
    let answer = sandbox.ask(&model, ask);
    assert_eq!(answer["reply"]["Err"], json!({ "timed_out": 5 }));
    assert_eq!(answer["account"]["cost"], 0.006);
    assert_eq!(sandbox.processes(), [""; 0]);
}

#[test]
fn ctrl_c_ends_the_whole_tree_and_the_dispatch_goes_on_later() {
    let sandbox = Sandbox::empty();
    let model = Model::in_order(vec![bash(STUBBORN), say("Done.")]);
    let steps = json!([{ "ask": tester() }]);
    let running = sandbox.start(&model, "one", &steps);
    until(|| sandbox.has("started"));
    sandbox.sh(&format!("kill -INT {}", running.id()));
    ended(running).exits(130);
    assert_eq!(sandbox.processes(), [""; 0]);
    assert_eq!(sandbox.state(&model), "interrupted");

    let answer = &sandbox.take(&model, &steps).exits(0).json()[0];
    assert_eq!(answer["reply"]["Ok"]["text"], "Done.");
    assert!(model.requests()[1].text().contains("You were cut off"));
    assert_eq!(cost(&sandbox)["today"]["usd"], 0.012);
}

#[test]
#[cfg(target_os = "linux")]
fn children_that_outlive_kill_9_are_ended_when_the_run_is_next_opened() {
    let sandbox = Sandbox::empty();
    let model = Model::in_order(vec![bash(STUBBORN), say("Done.")]);
    let check = "[ -e ~/checking ] || { touch ~/checking; sleep 601; }";
    let steps = json!([{ "together": [{ "ask": tester() }, { "change": check }] }]);
    let mut running = sandbox.start(&model, "one", &steps);
    until(|| sandbox.has("started") && sandbox.has(sandbox.home.join("checking")));
    let mut bystander = sandbox.command("sleep").arg("602").spawn().unwrap();
    running.kill().unwrap();
    running.wait().unwrap();
    assert!(sandbox.processes().iter().any(|line| line == "sleep 600"));

    let resumed: Ran = sandbox.take(&model, &steps);
    let left = sandbox.processes();
    bystander.kill().unwrap();
    bystander.wait().unwrap();
    resumed.exits(0).says("ended what `steps one` left running").says("Done.");
    assert_eq!(left, ["sleep 602"]);
    // Nobody saw what the first dispatch cost, so it is charged its ceiling.
    assert_eq!(cost(&sandbox)["today"]["usd"], 5.006);
}
