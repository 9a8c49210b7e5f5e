//! Four reviewers read a change, and one that does not answer is never taken to approve.

use forge_e2e::{Model, Sandbox, bash, reply, say};
use serde_json::json;

#[test]
fn a_silent_reviewer_is_shown_as_not_run_and_is_the_only_one_asked_again() {
    let sandbox = Sandbox::empty();
    sandbox.write("db.py", "pass\n").commit();
    let finding = |severity| json!({ "findings": [{ "file": "db.py", "line": 1, "severity": severity, "title": "SQL injection", "detail": "Bind it." }] });
    let model = Model::by_marker(vec![
        ("its correctness", vec![reply(finding("medium"))]),
        ("its security", vec![reply(finding("critical"))]),
        ("its conventions", vec![reply(json!({ "findings": [] }))]),
        ("its performance", vec![say(""); 9]),
    ]);
    sandbox.forge_against(&model, &["review"]).exits(0).says("no change to review");
    sandbox.forge(&["review", "main"]).exits(2).says("--base main");
    sandbox.write("db.py", "run('select ' + name)\n").write("new.py", "untracked = 1\n");
    let ran = sandbox.forge_against(&model, &["review"]).exits(1).omits("No findings");
    ran.says("| performance | not run")
        .says("## Critical\n\n- `db.py:1` **SQL injection** (correctness, security)");
    let asked = model.requests()[0].text();
    assert!(asked.contains("+run('select ' + name)") && asked.contains("+untracked = 1"));

    let willing = Model::scripted(vec![reply(json!({ "findings": [] }))]);
    let review = sandbox.forge_against(&willing, &["review", "--json"]).exits(0).json();
    assert_eq!((willing.requests().len(), &review["complete"]), (1, &json!(true)));
    assert_eq!(review["findings"].as_array().unwrap().len(), 1);
    assert!(!sandbox.has(".forge"));
}

#[test]
fn a_diff_on_an_agents_stdin_reaches_the_job() {
    let sandbox = Sandbox::empty();
    sandbox
        .write(sandbox.home.join("a.diff"), "--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n-old\n+piped\n");
    let model = Model::by_marker(vec![
        ("+piped", vec![reply(json!({ "findings": [] }))]),
        ("Have it reviewed", vec![bash("cat ~/a.diff | forge review -")]),
    ]);
    let conversation = sandbox.converse_with(&model, "Have it reviewed.", &[]);
    let result = &conversation.results()[0];
    assert!(!result.is_error && result.text.contains("No findings."), "{result:?}");
    assert_eq!(conversation.requests.len(), 6);
}
