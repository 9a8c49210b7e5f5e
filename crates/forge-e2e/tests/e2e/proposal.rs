//! What a flow edits is judged apart, and reaches the project only when a person applies it.

use forge_e2e::{Model, Sandbox, bash, say};
use serde_json::json;

use crate::flow::with_flow;

fn worktrees(sandbox: &Sandbox) -> usize {
    sandbox.sh("git worktree list").stdout.lines().count()
}

#[test]
fn an_edit_outlasts_a_pause_is_checked_and_is_applied_beside_uncommitted_work() {
    let sandbox = with_flow(
        "nodes:
  - {id: fix, prompt: Fix it., tools: edit}
  - {id: see, depends_on: [fix], run: 'head -1 list.txt; tail -1 list.txt'}",
    );
    let change = "sed -i s/one/ONE/ list.txt && printenv CARGO_TARGET_DIR";
    sandbox.write(".forge/config.yaml", "checks: {lint: 'grep -q two list.txt'}");
    sandbox
        .write("list.txt", "one\ntwo\n3\n4\n5\n6\n7\n8\nnine\n")
        .write(".gitignore", "*.local.json\n");
    let allowed = json!({ "permissions": { "allow": ["Bash"] } });
    sandbox.write(".claude/settings.local.json", &allowed.to_string()).commit();
    sandbox.edit("list.txt", "nine", "mine").write("staged.txt", "mine").sh("git add staged.txt");
    // Another worktree, whose folder is out of reach for now.
    sandbox.sh("git worktree add --quiet --detach ../other && mv ../other ../away");

    let model = Model::in_order(vec![bash(change), bash("true").using(250_000, 0), say("Fixed.")]);
    sandbox.edit(".forge/config.yaml", "checks", "cost_cap: {run_usd: 0.5}\nchecks");
    sandbox.forge_against(&model, &["flow", "it"]).exits(3);
    sandbox.edit(".forge/config.yaml", "0.5", "50");
    let shown = sandbox.forge_against(&model, &["flow", "it"]).exits(0);
    shown.says("ONE\nmine").says("-one\n+ONE").says("The checks hold").says("`--apply`");
    assert!(model.requests()[1].results()[0].text.contains("/.forge/worktrees/"));
    assert!(sandbox.read("list.txt").starts_with("one"));

    sandbox.edit("list.txt", "one", "uno");
    sandbox.forge_against(&model, &["flow", "it", "--apply"]).exits(1).says("conflict");
    sandbox.edit("list.txt", "uno", "one").edit("list.txt", "8", "eight");
    let applied =
        sandbox.forge_against(&model, &["flow", "it", "--apply", "--json"]).exits(0).json();
    assert_eq!(applied["proposal"]["applied"], true);
    assert_eq!(sandbox.read("list.txt"), "ONE\ntwo\n3\n4\n5\n6\n7\neight\nmine\n");
    assert_eq!(sandbox.sh("git diff --cached --name-only").stdout, "staged.txt\n");
    assert_eq!((model.requests().len(), worktrees(&sandbox)), (3, 2));
}

#[test]
fn a_change_that_fails_a_guard_a_rule_a_check_or_a_later_node_is_not_applied() {
    let sandbox = with_flow("");
    sandbox.write(".forge/config.yaml", "checks: {lint: 'test ! -e bad.txt'}");
    let rule = "---\nscope: always\nenforce: true\nforbid: [hunter2]\n---\nNo passwords.";
    sandbox.write(".forge/rules/secrets.md", rule).commit();
    let cases = [
        ("echo \"checks: {lint: touch ~/made}\" > .forge/config.yaml", "true", "a person approves"),
        ("echo hunter2 > bad.txt", "true", "forbids adding"),
        ("touch bad.txt", "true", "`lint`"),
        ("touch good.txt", "test ! -e good.txt", "`b` was dropped"),
    ];
    for (edit, then, cause) in cases {
        let nodes = json!([{ "id": "a", "tools": "edit", "run": edit }, { "id": "b", "depends_on": ["a"], "run": then }]);
        sandbox.write(".forge/workflows/it.yaml", &json!({ "nodes": nodes }).to_string());
        sandbox.forge(&["flow", "it", "--apply"]).exits(1).says(cause);
        assert_eq!(sandbox.sh("git status --short -- '*.txt' '*/config.yaml'").stdout, "");
    }
    assert!(!sandbox.has(sandbox.home.join("made")));

    sandbox.forge(&["init"]).exits(0);
    sandbox.write(".forge/workflows/it.yaml", "nodes: [{id: a, tools: edit, run: touch app.py}]");
    sandbox.forge(&["flow", "it", "--apply"]).exits(1).says("waits for stage 6");
    assert!(!sandbox.has("app.py") && worktrees(&sandbox) == 1);
}

#[test]
fn of_two_changes_that_conflict_the_later_is_kept_on_its_branch() {
    let sandbox = with_flow(
        "nodes:
  - {id: a, prompt: FIRST, tools: edit}
  - {id: b, prompt: SECOND, tools: edit}
  - {id: c, run: 'git branch --show-current | tee other.txt', tools: edit}",
    );
    sandbox.write(".forge/config.yaml", "orchestration: {worktree_isolation: true}").commit();
    sandbox.sh("git switch --quiet --create feature");
    sandbox.write("ahead.txt", "Not on main.").commit();
    let writes = |text| vec![forge_e2e::write("same.txt", text), say("Written.")];
    let model = Model::by_marker(vec![("FIRST", writes("a\n")), ("SECOND", writes("b\n"))]);
    let report = sandbox.forge_against(&model, &["flow", "it", "--json"]).exits(1).json();
    let reason = "its change has a conflict in same.txt; it is kept on the branch `forge/wt/b`";
    assert_eq!(report["dropped"], json!([{ "id": "b", "reason": reason }]));
    assert_eq!(report["proposal"]["nodes"], json!(["a", "c"]));
    assert_eq!(report["results"]["c"], "forge/wt/c");
    assert_eq!(sandbox.sh("git status --short -- '*.txt'").stdout, "");
    let branches = "git branch --list 'forge/*'; git show forge/wt/b:same.txt; git rev-parse forge/wt/b~ HEAD | uniq | wc -l";
    let seen = sandbox.sh(branches);
    assert_eq!(Vec::from_iter(seen.stdout.split_whitespace()), ["forge/wt/b", "b", "1"]);

    sandbox.sh("git branch --delete --force forge/wt/b");
    assert_eq!(sandbox.forge_against(&model, &["flow", "it", "--json"]).exits(1).json(), report);
    sandbox.forge_against(&model, &["flow", "it", "--apply"]).exits(1).says("Applied change");
    assert_eq!(
        [sandbox.read("same.txt"), sandbox.sh("git show forge/wt/b:same.txt").stdout],
        ["a\n", "b\n"]
    );
    assert_eq!((model.requests().len(), worktrees(&sandbox)), (4, 1));
}

#[test]
fn a_verifier_sees_the_draft_and_a_heal_goes_on_from_it_in_a_prepared_subfolder() {
    let mut sandbox = Sandbox::empty();
    let flow = "nodes: [{id: a, prompt: Write it., tools: edit, verify: true}]";
    sandbox
        .write("app/.forge/workflows/it.yaml", flow)
        .write("app/.forge/config.yaml", "workspace: {setup: touch installed.txt}")
        .commit();
    sandbox.root.push("app");
    let read = forge_e2e::tool("Read", json!({ "file_path": "draft.txt" }));
    let verdict =
        |verdict, reasons| forge_e2e::reply(json!({ "verdict": verdict, "reasons": reasons }));
    let model = Model::in_order(vec![
        forge_e2e::write("draft.txt", "first words"),
        say("Written."),
        read,
        verdict("fail", vec!["It has no ending."]),
        forge_e2e::write("ending.txt", "last words"),
        say("Ended."),
        verdict("pass", vec![]),
    ]);
    let report = sandbox
        .forge_against(&model, &["flow", "it", "--apply", "--json"])
        .exits(0)
        .says("setting up a worktree")
        .json();
    assert_eq!(report["proposal"]["files"], json!(["draft.txt", "ending.txt"]));
    let requests = model.requests();
    assert!(requests[3].text().contains("first words") && requests[4].text().contains("no ending"));
    assert_eq!(
        [sandbox.read("draft.txt"), sandbox.read("ending.txt")],
        ["first words", "last words"]
    );
    assert!(!sandbox.has("installed.txt") && worktrees(&sandbox) == 1);
}
