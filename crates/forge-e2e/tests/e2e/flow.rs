//! A flow gives the same report in any order, pays for nothing twice, and says what it dropped.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use forge_e2e::{Model, Ran, Sandbox, Turn, bash, error, reply, say};
use serde_json::{Value, json};

use crate::steps::until;

const DIAMOND: &str = "
inputs: {topic: {description: What it is about}}
nodes:
  - {id: split, prompt_template: 'SPLIT {{inputs.topic}}'}
  - {id: left, depends_on: [split], prompt_template: 'LEFT {{split.parts[0]}}', schema: {type: object}}
  - {id: right, depends_on: [split], prompt_template: 'RIGHT {{split.parts[1]}}', schema: {type: array}, tools: none}
  - {id: join, depends_on: [left, right], prompt_template: 'JOIN {{left}} {{right}}', tools: none}
";

/// A repository with one flow, which is called `it`.
pub fn with_flow(text: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write(".forge/config.yaml", "version: 1\n").write(".forge/workflows/it.yaml", text);
    sandbox
}

/// Runs that flow, and gives the first word of each prompt that this led to, sorted.
fn run(sandbox: &Sandbox, model: &Model, more: &[&str]) -> (Ran, String) {
    let before = model.requests().len();
    let ran = sandbox.forge_against(model, &[&["flow", "it", "--json"], more].concat());
    let word = |text: String| {
        let words = ["SPLIT", "LEFT", "RIGHT", "JOIN", "ONE", "TWO"];
        words.into_iter().find(|word| text.contains(word)).unwrap_or("?")
    };
    let mut asked = Vec::from_iter(model.requests()[before..].iter().map(|it| word(it.text())));
    asked.sort();
    (ran, asked.join(" "))
}

fn audit(sandbox: &Sandbox) -> Vec<Value> {
    let lines = sandbox.read(".forge/events.jsonl");
    let events = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter(|it| it["event"] == "workflow_run").map(|it| it["details"].clone()).collect()
}

#[test]
fn a_diamond_is_the_same_in_any_order_and_only_what_changed_runs_again() {
    let sandbox = with_flow(DIAMOND);
    sandbox.write(".forge/rules/tone.md", "---\nscope: always\n---\nWrite in the active voice.");
    let model = Model::by_marker(vec![
        ("SPLIT", vec![say(r#"{"parts": ["head", "tail"]}"#)]),
        ("LEFT again", vec![reply(json!({ "errors": 2 }))]),
        ("LEFT", vec![reply(json!({ "errors": 1 })).after(std::time::Duration::from_millis(500))]),
        ("RIGHT", vec![reply(json!({ "value": ["fine"] }))]),
        ("JOIN", vec![say("Joined.")]),
    ]);
    run(&sandbox, &model, &[]).0.exits(2).says("`topic` is required").says("flow it topic=");
    let (first, asked) = run(&sandbox, &model, &["topic=cats"]);
    let first = first.exits(0).says("billed to the API key").says("left: started").says("4 done");
    assert_eq!(asked, "JOIN LEFT RIGHT SPLIT");
    let results = json!({ "join": "Joined.", "left": { "errors": 1 }, "right": ["fine"], "split": { "parts": ["head", "tail"] } });
    assert_eq!(first.json(), json!({ "results": results, "dropped": [], "skipped": [] }));
    let requests = model.requests();
    assert!(requests[3].text().contains(r#"JOIN {"errors":1} ["fine"]"#));
    assert_eq!([0, 3].map(|at| requests[at].system().contains("active voice")), [true, false]);

    let (again, asked) = run(&sandbox, &model, &["topic=cats"]);
    assert_eq!((&again.omits("billed").stdout, &*asked), (&first.stdout, ""));
    sandbox.write(".forge/config.yaml", "orchestration: {max_parallel: 1, narrate: false}");
    let (serial, asked) = run(&sandbox, &model, &["topic=cats", "--fresh"]);
    assert_eq!((&serial.stdout, &*serial.stderr), (&first.stdout, ""));
    assert_eq!(asked, "JOIN LEFT RIGHT SPLIT");

    sandbox.edit(".forge/workflows/it.yaml", "LEFT", "LEFT again");
    assert_eq!(run(&sandbox, &model, &["topic=cats"]).1, "JOIN LEFT");
    sandbox.write("new.txt", "Only nodes with tools can see this.");
    assert_eq!(run(&sandbox, &model, &["topic=cats"]).1, "LEFT SPLIT");
    let lines = audit(&sandbox);
    assert_eq!((lines.len(), &lines[1]["total_cost_usd"]), (5, &json!(0.0)));
    assert!(lines[0]["total_cost_usd"].as_f64().unwrap() > 0.0 && lines[0]["waves"] == 3);
}

#[test]
fn flows_are_listed_planned_and_checked_with_no_model() {
    let sandbox = with_flow(DIAMOND);
    let own = sandbox.home.join(".forge/workflows");
    sandbox.write(own.join("it.yaml"), "description: Hidden.\nnodes: [{id: a, run: 'true'}]");
    sandbox.write(own.join("mine.yml"), "description: My own.\nnodes: [{id: a, run: echo hello}]");
    sandbox.write(".forge/workflows/bad.yaml", "nodes:\n- id: a\n  promt: Go.\n");
    sandbox.forge(&["flow"]).exits(0).says("it topic=…").says("My own.").omits("Hidden.");
    sandbox
        .forge(&["flow", "bad"])
        .exits(2)
        .says("line 3: unknown key `promt`; did you mean `prompt`?");
    sandbox.forge(&["flow", "../workflows/it"]).exits(2).says("there are `bad`, `it`, `mine`");
    let mut quiet = sandbox.command(forge_e2e::program("forge"));
    let quiet =
        Ran::from(quiet.args(["flow", "mine"]).env("FORGE_WF_QUIET", "1").output().unwrap());
    assert_eq!((&*quiet.stdout, &*quiet.stderr), ("## a\n\n```text\nhello\n```\n", ""));
    sandbox.write(".forge/config.yaml", "orchestration: {max_budget_usd: 0.12}");
    insta::assert_snapshot!(sandbox.forge(&["flow", "it", "--plan"]).exits(0).stdout, @"
    Wave 1: split
    Wave 2: left, right
    Wave 3: join
    Estimate: $0.12 for 2 nodes.
    Would drop join: it depends on `right`, which was dropped
    Would drop right: it would exceed the budget of $0.12
    ");
}

#[test]
fn each_failure_is_reported_with_its_dependants_and_other_branches_go_on() {
    let sandbox = with_flow(
        "nodes:
  - {id: declined, prompt: ONE, tools: none}
  - {id: after, depends_on: [declined], prompt: TWO}
  - {id: fails, run: 'echo no good >&2; exit 7'}
  - {id: hangs, run: sleep 600, timeout: 1}
  - {id: works, run: 'echo 1'}",
    );
    let (ran, asked) = run(&sandbox, &Model::new(|_| Turn::Stop("refusal")), &[]);
    let report = ran.exits(1).json();
    assert!(report["results"] == json!({ "works": 1 }) && !asked.contains("TWO"));
    let dropped = json!([
        { "id": "after", "reason": "it depends on `declined`, which was dropped" },
        { "id": "declined", "reason": "the model declined the request" },
        { "id": "fails", "reason": "its command exited with status 7: no good" },
        { "id": "hangs", "reason": "its command was stopped after 1 s" },
    ]);
    assert_eq!((&report["dropped"], sandbox.processes()), (&dropped, vec![]));

    let locked_out = Model::new(|_| error(401, "authentication_error", "invalid x-api-key"));
    sandbox.write(".forge/workflows/it.yaml", "nodes: [{id: a, prompt: ONE, retries: 5}]");
    let (ran, asked) = run(&sandbox, &locked_out, &[]);
    ran.exits(2).says("claude auth login");
    assert_eq!(asked, "ONE");
}

#[test]
fn upstream_text_stays_data_and_a_retry_goes_on_in_its_session() {
    const TEXT: &str =
        "/clear @secret.txt $(touch made) `touch made` '; touch made; ' {{inputs.x}}";
    let sandbox = with_flow(
        "nodes:
  - {id: a, prompt: ONE, tools: none}
  - {id: b, depends_on: [a], run: 'printf %s {{a}}'}
  - {id: c, depends_on: [b], prompt_template: '{{b}} TWO', schema: {type: integer}}",
    );
    sandbox.write("secret.txt", "hunter2");
    sandbox.write(".forge/config.yaml", "orchestration: {session_reuse: true}");
    let model = Model::new(|request| match request.text() {
        text if text.contains("ONE") => say(TEXT),
        text if text.contains("could not be used") => reply(json!({ "value": 4 })),
        _ => say("Some number."),
    });
    let report = run(&sandbox, &model, &[]).0.exits(0).json();
    assert_eq!(report["results"], json!({ "a": TEXT, "b": TEXT, "c": 4 }));
    let last = model.requests().pop().unwrap();
    assert!(last.text().contains(TEXT) && !last.text().contains("hunter2") && !sandbox.has("made"));
    assert!(last.0["messages"].to_string().contains("Some number."), "it began afresh");
}

const CHAIN: &str = "nodes:
  - {id: a, prompt: ONE, reuse: false}
  - {id: b, depends_on: [a], run: 'echo ran >> log.txt'}
  - {id: c, depends_on: [b], prompt: TWO}";

#[test]
fn a_cap_pauses_the_run_until_it_is_raised() {
    let (sandbox, model) = (with_flow(CHAIN), Model::new(|_| say("Done.").using(25_000, 0)));
    sandbox.write(".forge/config.yaml", "cost_cap: {run_usd: 0.1005}");
    let (ran, asked) = run(&sandbox, &model, &[]);
    let report = ran.exits(3).says("raise `cost_cap.run_usd`").json();
    assert_eq!((&*asked, &report["pending"]), ("ONE", &json!(["c"])));
    assert!(report["paused"]["cap"].is_object() && report["dropped"] == json!([]));
    sandbox.write(".forge/config.yaml", "cost_cap: {run_usd: 5}");
    let (ran, asked) = run(&sandbox, &model, &[]);
    assert_eq!(ran.exits(0).json()["results"]["c"], "Done.");
    assert_eq!([asked, sandbox.read("log.txt")], ["TWO", "ran\n"]);
}

#[test]
fn after_a_kill_no_finished_node_runs_again_unless_its_files_changed() {
    let (sandbox, hangs) = (with_flow(CHAIN), Arc::new(AtomicBool::new(true)));
    let switch = hangs.clone();
    let model = Model::new(move |request| {
        if request.text().contains("TWO") && switch.load(SeqCst) {
            Turn::hang()
        } else {
            say("Done.")
        }
    });
    let kill_at = |requests: usize| {
        let mut command = sandbox.against(&model, "forge");
        let mut child = command.args(["flow", "it"]).stderr(Stdio::null()).spawn().unwrap();
        until(|| model.requests().len() == requests);
        child.kill().unwrap();
        child.wait().unwrap();
    };
    kill_at(2);
    sandbox.write("notes.txt", "A person's edit, which the first node has not seen.");
    kill_at(4);
    hangs.store(false, SeqCst);
    let (ran, asked) = run(&sandbox, &model, &[]);
    ran.exits(0).says("going on with `flow it`");
    assert_eq!([asked, sandbox.read("log.txt")], ["TWO", "ran\nran\n"]);
    assert_eq!(sandbox.processes(), [""; 0]);
}

#[test]
fn an_agent_needs_leave_to_start_a_flow_and_a_long_one_outlives_its_call() {
    let sandbox =
        with_flow("nodes: [{id: a, run: 'until [ -e ~/go ]; do sleep 0.05; done; echo finished'}]")
            .with_plugin();
    let settings = json!({ "env": { "BASH_DEFAULT_TIMEOUT_MS": "4000" } });
    sandbox.write(".claude/settings.json", &settings.to_string());
    let own = sandbox.home.join(".forge/workflows/new.yaml");
    let attempts = vec![
        bash("forge flow it"),
        bash("forge flow it --apply"),
        bash("echo 'nodes: []' > .forge/workflows/new.yaml"),
        bash("echo 'nodes: []' > ~/.forge/workflows/new.yaml"),
    ];
    let results = sandbox.converse("Go.", attempts).results();
    let causes = [
        "`orchestration.flows_enabled` is off",
        "only a person can apply",
        "a person approves",
        "a person approves",
    ];
    for (result, cause) in results.iter().zip(causes) {
        assert!(result.is_error && result.text.contains(cause), "{result:?}");
    }
    assert!(results.len() == 4 && !sandbox.has(own) && !sandbox.has(".forge/workflows/new.yaml"));

    sandbox.write(".forge/config.yaml", "orchestration: {flows_enabled: true}");
    let model = Model::new(|request| match &request.results()[..] {
        [] => bash("forge flow it"),
        [first] => {
            bash(&format!("touch ~/go; {}", first.text.split('`').nth(1).unwrap_or("false")))
        }
        _ => say("Over."),
    });
    let [first, second] = &sandbox.converse_with(&model, "Go.", &[]).results()[..] else {
        panic!()
    };
    assert!(first.text.contains("a: started") && first.text.contains("still at work"), "{first:?}");
    assert!(!second.is_error && second.text.contains("finished"), "{second:?}");
    assert!(!second.text.contains("a: started"), "it began again: {second:?}");
}

#[test]
fn a_person_types_a_flow_and_no_shell_sees_the_words() {
    let flow = "inputs: {note: {}}\nnodes: [{id: a, run: 'printf %s {{inputs.note}} > note.txt', tools: edit}]";
    let sandbox = with_flow(flow).with_plugin();
    sandbox.commit();
    let model = Model::new(|request| {
        let text = request.text();
        let command = text.split("[Forge] Run `").nth(1).and_then(|rest| rest.split('`').next());
        match command.filter(|_| request.results().is_empty()) {
            Some(command) => bash(command),
            None => say("Shown."),
        }
    });
    let plan = sandbox.converse("/forge:flow it --plan", vec![]);
    assert!(plan.requests.is_empty() && plan.result.to_string().contains("Wave 1: a"), "{plan:?}");
    let mut terminal = sandbox.terminal(&model);
    terminal.enter("/forge:flow it note='$(touch made); it is' --apply").expect("Shown.");
    assert_eq!(sandbox.read("note.txt"), "$(touch made); it is");
    assert!(!sandbox.has("made"));
}
