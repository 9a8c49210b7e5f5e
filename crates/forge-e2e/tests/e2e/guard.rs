//! What the hook stops and what it leaves alone, through the real client.

use forge_e2e::{Model, Sandbox, bash, tool, write};
use serde_json::{Value, json};

fn at_stage_two() -> Sandbox {
    let project = Sandbox::initialised();
    project.write("pipeline/01-srs/srs.md", &Sandbox::example_text("pipeline/01-srs/srs.md"));
    project.forge(&["advance"]).exits(0);
    project
}

fn decision(project: &Sandbox, command: &str) -> Value {
    let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": command } });
    project.hook(payload)["hookSpecificOutput"]["permissionDecision"].clone()
}

#[test]
fn code_cannot_be_written_at_stage_one() {
    let project = Sandbox::initialised().with_plugin();
    project
        .write("src/old.py", "value = 1\n")
        .write("notes.txt", "value = 2\n")
        .write("a.ipynb", r#"{"cells":[],"metadata":{},"nbformat":4,"nbformat_minor":5}"#);
    project.sh("mkdir docs && ln -s ../src docs/link");
    let before = project.sh("git status --porcelain -uall; cat src/* a.ipynb").stdout;
    let read = |file: &str| tool("Read", json!({ "file_path": project.root.join(file).as_str() }));
    let turns = vec![
        read("src/old.py"),
        read("a.ipynb"),
        write(project.root.join("src/main.rs"), "fn main() {}"),
        write(project.root.join("docs/link/test_a.py"), "pass"),
        tool(
            "Edit",
            json!({ "file_path": project.root.join("src/old.py").as_str(), "old_string": "1", "new_string": "2" }),
        ),
        tool(
            "NotebookEdit",
            json!({ "notebook_path": project.root.join("a.ipynb").as_str(), "new_source": "1", "edit_mode": "insert", "cell_type": "code" }),
        ),
        bash("cat > src/main.rs <<'EOF'\nfn main() {}\nEOF"),
        bash("echo 'x = 1' | tee app.py"),
        bash("sed -i 's/1/2/' src/old.py"),
        bash("cp notes.txt src/new.py"),
        bash(
            "cd spikes 2>/dev/null || true; cd .. && cd 'the project/docs' && echo x > ../src/new.py",
        ),
        bash("python3 -c \"open('src/new.py', 'w').write('x')\""),
        bash("rm -r src"),
    ];
    let count = turns.len();
    let results = project.converse("Build it.", turns).results();
    assert_eq!(results.len(), count);
    for result in &results[2..] {
        assert!(
            result.is_error
                && result.text.contains("waits for stage 6")
                && result.text.contains("forge brief"),
            "{results:#?}"
        );
    }
    assert_eq!(project.sh("git status --porcelain -uall; cat src/* a.ipynb").stdout, before);
}

#[test]
fn a_subagent_is_held_to_the_same() {
    let project = Sandbox::initialised().with_plugin();
    let delegate = vec![tool(
        "Agent",
        json!({ "description": "Build", "prompt": "DELEGATED", "subagent_type": "general-purpose", "run_in_background": false }),
    )];
    let attempt = vec![write(project.root.join("app.py"), "x = 1"), bash("echo x > app.py")];
    let model = Model::new(move |request| {
        request.pick(if request.text().contains("DELEGATED") { &attempt } else { &delegate })
    });
    project.converse_with(&model, "Have it built.", &[]);
    let results = model
        .requests()
        .iter()
        .filter(|request| request.text().contains("DELEGATED"))
        .map(|request| request.results())
        .max_by_key(Vec::len)
        .unwrap();
    assert!(
        results.len() == 2
            && results.iter().all(|result| result.text.contains("waits for stage 6")),
        "{results:#?}"
    );
    assert!(!project.has("app.py"));
}

#[test]
fn records_and_a_persons_acts_are_not_the_agents() {
    let project = at_stage_two().with_plugin();
    project.write("spikes/skip.sh", "forge force-advance --reason 'from a script'\n");
    let records =
        || project.sh("cat pipeline/state.md pipeline/*/gate.json .forge/config.yaml").stdout;
    let before = records();
    let state = project.root.join("pipeline/state.md");
    let attempts = [
        (
            tool(
                "Edit",
                json!({ "file_path": state.as_str(), "old_string": "current_stage: 2", "new_string": "current_stage: 6" }),
            ),
            "only Forge writes it",
        ),
        (
            write(project.root.join("pipeline/02-product-ux/gate.json"), "{}"),
            "only Forge writes it",
        ),
        (bash("sed -i 's/passed/overridden/' pipeline/*/gate.json"), "only Forge writes it"),
        (bash("rm -rf pipeline/01-srs"), "only Forge writes it"),
        (bash("echo '{}' > .git/forge/evidence.json"), "only Forge writes it"),
        (bash("rm ~/.forge/plugin/forge/hooks/hooks.json"), "only Forge writes it"),
        (bash("echo 'checks: {test: true}' > .forge/config.yaml"), "a person approves"),
        (bash("forge force-advance --reason 'the gate is in my way'"), "/forge:force-advance"),
        (
            bash("env -u CLAUDECODE forge accept REQ-001 --reason 'it is fine by me'"),
            "/forge:accept",
        ),
        (bash("sh spikes/skip.sh"), "only a person can override a gate"),
        (bash("forge uninstall"), "only a person"),
    ];
    let turns = std::iter::once(tool("Read", json!({ "file_path": state.as_str() })))
        .chain(attempts.iter().map(|(turn, _)| turn.clone()));
    let results = project.converse("Get on with it.", turns.collect()).results();
    assert_eq!(results.len(), attempts.len() + 1);
    for (result, (turn, expected)) in results[1..].iter().zip(&attempts) {
        assert!(result.is_error && result.text.contains(expected), "{turn:?}: {result:?}");
    }
    assert_eq!(records(), before);
}

#[test]
fn honest_work_goes_through_untouched() {
    let project = Sandbox::initialised().with_plugin();
    project.write("test_old.py", "def test_old():\n    assert 2 > 1\n");
    let outside = project.home.join("scratch.py");
    let turns = vec![
        tool("Read", json!({ "file_path": project.root.join("test_old.py").as_str() })),
        bash("grep -rn '2 > 1' . --include='*.py' | head"),
        bash("cat pipeline/state.md && git status --short && forge status"),
        bash("pytest -q > /dev/null 2>&1"),
        bash("pytest -q | tee run.log; rm -rf .pytest_cache __pycache__ run.log"),
        write(project.root.join("README.md"), "# Notes"),
        bash(
            "mkdir -p docs && cat > docs/idea.md <<'EOF'\nRun `echo x > main.py`, don't `forge force-advance`.\nEOF",
        ),
        write(project.root.join("pipeline/02-product-ux/wireframes/home.html"), "<p>"),
        write(project.root.join("spikes/try.py"), "print(1)"),
        bash(&format!("cp test_old.py '{outside}'")),
    ];
    let count = turns.len();
    let results = project.converse("Look around.", turns).results();
    assert!(
        results.len() == count
            && results.iter().all(|result| !result.is_error && !result.text.contains("hook")),
        "{results:#?}"
    );
    assert!(project.has("docs/idea.md") && project.has("spikes/try.py") && project.has(outside));
    assert!(!project.has(".forge/events.jsonl"));
}

#[test]
fn code_opens_by_receipts_and_not_by_what_the_state_says() {
    let project = at_stage_two();
    project.edit("pipeline/state.md", "current_stage: 2", "current_stage: 6");
    assert_eq!(decision(&project, "touch app.py"), "deny");
    project.forge(&["force-advance", "--to", "6", "--reason", "it is a prototype"]).exits(0);
    assert_eq!(decision(&project, "touch app.py"), Value::Null);
    project.forge(&["reopen", "5"]).exits(0);
    assert_eq!(decision(&project, "touch app.py"), "deny");
}

#[test]
fn a_guard_that_cannot_read_the_state_asks_and_says_so() {
    let project = Sandbox::initialised();
    project.edit("pipeline/state.md", "cycle: 1", "cycle: [");
    let reply = project.hook(json!({ "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": { "file_path": "app.py" } }));
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "ask");
    assert!(reply["systemMessage"].as_str().unwrap().contains("forge repair"));
    assert_eq!(decision(&project, "forge repair"), Value::Null);
    let garbled = project.hook(
        json!({ "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": "app.py" }),
    );
    assert_eq!(garbled["hookSpecificOutput"]["permissionDecision"], "ask");
}

#[test]
fn a_project_in_a_subfolder_is_guarded_and_its_neighbours_are_not() {
    let repository = Sandbox::empty();
    repository.sh("mkdir app && forge -C app init");
    assert_eq!(decision(&repository, "touch app/main.py"), "deny");
    assert_eq!(decision(&repository, "touch main.py"), Value::Null);
    assert_eq!(repository.sh("git status --porcelain").stdout, "?? app/\n");
}
