//! `forge do`, through the real client: a scripted crew, and a small project for it to work on.

mod committing;
mod docs;
mod headless;
mod lifecycle;
mod session;

use std::collections::BTreeMap;
use std::sync::Mutex;

use forge_e2e::{Model, Request, Sandbox, Turn, bash, reply, say};
use serde_json::{Value, json};

const CODE: &str = "limit() {\n  echo 1\n}\n\n\n\n\n\nname() {\n  echo cart\n}\n";
const TESTS: &str = ". ./cart.sh\nn=0\nfor file in tests/*.case; do\n  n=$((n+1)); . \"$file\" && echo \"ok $n - $file\" || echo \"not ok $n - $file\"\ndone\necho 1..$n\n";
/// Makes the change, with its test.
const GOOD: &str =
    "sed -i 's/echo [0-9]/echo 9/' cart.sh && echo '[ $(limit) = 9 ]' > tests/limit.case";
/// The same test, and code that fails it.
const BAD: &str =
    "sed -i 's/echo [0-9]/echo 8/' cart.sh && echo '[ $(limit) = 9 ]' > tests/limit.case";
const SMALL: &str = "Raise the limit to 9";
const MEDIUM: &str = "Implement a limit of 9";

/// Each role, by words from its brief.
const ROLES: [(&str, &str); 14] = [
    ("learner", "You read the record of one finished run"),
    ("clarifier", "a vague request"),
    ("researcher", "You prepare a software change"),
    ("challenger", "how another engineer means"),
    ("planner", "You plan a software change"),
    ("skeptic", "trust none of it"),
    ("integrator", "how the parts of a plan"),
    ("second-opinion", "the last to review"),
    ("builder", "You make one change"),
    ("tester", "You test part of"),
    ("reviewer", "You review a change that somebody"),
    ("collector", "You collect evidence"),
    ("auditor", "You audit evidence"),
    ("editor", "You bring one document"),
];

/// A shell library whose tests print TAP, so that a check takes no time.
pub fn shop() -> Sandbox {
    let project = Sandbox::empty();
    project
        .write("cart.sh", CODE)
        .write("tests/run.sh", TESTS)
        .write("tests/name.case", "[ $(name) = cart ]\n");
    let grant = "agents:\n  grant:\n    allow: ['Bash(sed *)', 'Bash(echo *)', 'Bash(rm *)']\n";
    project.write(".forge/config.yaml", &format!("checks:\n  test: sh tests/run.sh\n{grant}"));
    project.forge(&["init", "--no-pipeline"]).exits(0);
    project.commit();
    project
}

fn role(request: &Request) -> &'static str {
    ROLES
        .iter()
        .find(|(_, words)| request.system().contains(words))
        .map_or("session", |(role, _)| role)
}

fn builds(command: &str) -> Vec<Turn> {
    vec![
        bash(command),
        say("SECRET-HANDOFF: the limit is set, and all tests pass.\nSubject: Raise the limit"),
    ]
}

fn plan(questions: Value) -> Vec<Turn> {
    let step = |id: &str, after: &[&str]| json!({ "id": id, "work": "Set it.", "files": ["cart.sh"], "depends_on": after });
    let criteria = ["The limit is 9.", "The name stays."];
    vec![reply(
        json!({ "summary": "Set the limit.", "questions": questions, "steps": [step("T1", &[]), step("T2", &["T1"])], "criteria": criteria }),
    )]
}

fn judges(objections: &[&str]) -> Vec<Turn> {
    vec![reply(
        json!({ "checked": "All of it.", "passed": objections.is_empty(), "objections": objections }),
    )]
}

fn finds(score: u8) -> Vec<Turn> {
    vec![reply(
        json!({ "findings": [{ "file": "cart.sh", "line": 2, "score": score, "title": "A magic number", "detail": "Name it." }] }),
    )]
}

fn trial(subject: &str, result: &str, observed: &str) -> Value {
    json!({ "subject": subject, "result": result, "command": "sh tests/run.sh", "observed": observed })
}

fn tries(trials: &[Value]) -> Vec<Turn> {
    vec![bash("sh tests/run.sh"), reply(json!({ "trials": trials }))]
}

fn usual(role: &str) -> Vec<Turn> {
    match role {
        "researcher" => {
            vec![reply(json!({ "facts": ["cart.sh:2 has it."], "approach": "Edit it." }))]
        }
        "challenger" => vec![say("Nothing that matters.")],
        "planner" => plan(json!([])),
        "skeptic" | "integrator" | "second-opinion" => judges(&[]),
        "builder" => builds(GOOD),
        "reviewer" => vec![reply(json!({ "findings": [] }))],
        "tester" | "collector" | "auditor" => {
            tries(&[trial("A1", "passed", "ok 1"), trial("A2", "passed", "ok 2")])
        }
        _ => Vec::new(),
    }
}

/// A scripted crew. A role takes the scripts given for it, a dispatch each, and after those its usual one.
struct Crew {
    model: Model,
}

impl Crew {
    fn new(scripts: Vec<(&'static str, Vec<Turn>)>) -> Self {
        let (left, current) = (Mutex::new(scripts), Mutex::new(BTreeMap::new()));
        let answer = move |request: &Request| {
            let (role, mut current) = (role(request), current.lock().unwrap());
            let seat = (role, request.0["model"].to_string());
            if opens(request) {
                let mut left = left.lock().unwrap();
                let script = left
                    .iter()
                    .position(|(name, _)| *name == role)
                    .map_or_else(|| usual(role), |at| left.remove(at).1);
                current.insert(seat.clone(), script.into_iter());
            }
            current.get_mut(&seat).and_then(Iterator::next).unwrap_or_else(|| say(""))
        };
        Self { model: Model::new(answer) }
    }

    /// The first request of each dispatch to a role.
    fn asked(&self, name: &str) -> Vec<Request> {
        self.model
            .requests()
            .into_iter()
            .filter(|request| role(request) == name && opens(request))
            .collect()
    }

    /// How often each role was dispatched.
    fn dispatches(&self) -> String {
        let count = |(name, _): &(&str, &str)| {
            Some(format!("{name} {}", self.asked(name).len())).filter(|line| !line.ends_with(" 0"))
        };
        // Whether the learner is asked has a test of its own.
        ROLES[1..].iter().filter_map(count).collect::<Vec<_>>().join(", ")
    }
}

/// Whether Forge or a person has spoken since the model last did.
fn opens(request: &Request) -> bool {
    let messages = request.0["messages"].as_array().unwrap();
    let mut latest = messages
        .iter()
        .rev()
        .take_while(|message| message["role"] != "assistant")
        .map(Value::to_string);
    let is_first = messages.iter().all(|message| message["role"] != "assistant");
    is_first
        || (role(request) != "session"
            && latest.any(|text| ["<feedback>", "<task>"].iter().any(|tag| text.contains(tag))))
}

#[track_caller]
fn is_committed(project: &Sandbox) {
    assert_eq!(project.sh("git rev-list --count HEAD; git status --short").stdout, "2\n");
    project.sh("git show HEAD:cart.sh").says("echo 9");
    project
        .sh("git show --stat --format=%B")
        .says("Forge-Task: ")
        .says("implementations/")
        .says("tests/limit.case");
}

#[track_caller]
fn is_not_committed(project: &Sandbox) {
    assert_eq!(project.sh("git rev-list --count HEAD").stdout, "1\n");
}
