//! Lessons and skills: how they arise, travel, reach the model and fade.

mod headless;
mod keeping;
mod learning;
mod precedent;

use forge_e2e::Sandbox;
use serde_json::{Value, json};

const LESSONS: &str = ".forge/lessons.yaml";

/// Moves on to a new repository in the same home, with one passing test and no pipeline.
fn enter(project: &mut Sandbox, name: &str) {
    project.root = project.home.with_file_name(name);
    let test = "import unittest\nimport app\n\nclass T(unittest.TestCase):\n    def test_name(self):\n        self.assertTrue(app.NAME)\n";
    project.write("app.py", &format!("NAME = '{name}'\n")).write("test_app.py", test);
    project.write(".gitignore", "__pycache__/\n");
    project.write(".forge/config.yaml", "checks:\n  test: python3 -m unittest\n");
    project.sh("git init --quiet && forge init --no-pipeline");
    project.commit();
}

fn project() -> Sandbox {
    let mut project = Sandbox::empty();
    enter(&mut project, "first");
    project
}

/// Moves every time in the logs of Forge's home back by so many days.
fn age(project: &Sandbox, days: u32) {
    let script = format!(
        "import datetime as d, glob, re\n\
         back = lambda m: str(d.date.fromisoformat(m[0]) - d.timedelta({days}))\n\
         for f in glob.glob('.forge/memory/*.jsonl'):\n    \
         t = re.sub(r'\\d{{4}}-\\d\\d-\\d\\d(?=T)', back, open(f).read()); open(f, 'w').write(t)"
    );
    assert!(
        project
            .command("python3")
            .args(["-c", &script])
            .current_dir(&project.home)
            .status()
            .unwrap()
            .success()
    );
}

fn lessons(project: &Sandbox) -> Vec<Value> {
    project.forge(&["lessons", "list", "--all", "--json"]).exits(0).json()["lessons"]
        .as_array()
        .unwrap()
        .clone()
}

fn add(project: &Sandbox, arguments: &[&str]) -> String {
    let added = project.forge(&[&["lessons", "add", "--json"], arguments].concat()).exits(0).json();
    added["id"].as_str().unwrap().to_owned()
}

/// What the model is told of an event in a conversation.
fn told(project: &Sandbox, conversation: &str, event: &str, mut payload: Value) -> String {
    (payload["session_id"], payload["hook_event_name"]) = (conversation.into(), event.into());
    project.hook(payload)["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

fn edit(project: &Sandbox, conversation: &str, file: &str) -> String {
    let input = json!({ "file_path": project.root.join(file).as_str(), "content": "" });
    told(project, conversation, "PreToolUse", json!({ "tool_name": "Write", "tool_input": input }))
}

/// Tells the hook that a command has ended, with an error or without.
fn ran(project: &Sandbox, conversation: &str, command: &str, error: &str) -> String {
    let event = if error.is_empty() { "PostToolUse" } else { "PostToolUseFailure" };
    told(
        project,
        conversation,
        event,
        json!({ "tool_name": "Bash", "tool_input": { "command": command }, "error": error }),
    )
}

/// Ends a turn on a passing run of the tests.
fn pass(project: &Sandbox, conversation: &str) {
    ran(project, conversation, "python3 -m unittest", "");
    told(project, conversation, "Stop", json!({}));
}
