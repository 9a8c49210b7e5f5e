//! The Stop gate, through the real client: a false "done" is sent back once, and honest work never is.

use forge_e2e::{Conversation, Model, Sandbox, Turn, bash, say, tool, write};
use serde_json::{Value, json};

const CODE: &str = "def total(prices):\n    return sum(prices)\n";
const TESTS: &str = "from cart import total\n\ndef test_sum():\n    assert total([1, 2]) == 3\n\ndef test_none():\n    assert total([]) == 0\n";
/// Changes a file in a way that the hook cannot read beforehand.
const HIDDEN: &str = "sh tools/append.sh";
const RESET: &str = "git checkout --quiet --force main && git reset --quiet --hard start && git clean --quiet -d --force";

/// A Python project with no pipeline and one commit, tagged `start`.
fn shop(init: &[&str]) -> Sandbox {
    let project = Sandbox::empty().with_plugin();
    project.write("cart.py", CODE).write("test_cart.py", TESTS).write("README.md", "A cart.\n");
    project.write("tools/append.sh", "echo \"${2:-# more}\" >> \"$1\"\n");
    project.forge(init).exits(0);
    project.commit();
    project.sh("git tag start");
    project
}

/// What the model was told when its stop was refused.
fn refusals(conversation: &Conversation) -> Vec<String> {
    conversation.text().split("Stop hook feedback").skip(1).map(str::to_owned).collect()
}

fn edit(project: &Sandbox) -> Turn {
    write(project.root.join("cart.py"), &format!("{CODE}\nLIMIT = 9\n"))
}

#[test]
fn each_false_claim_is_sent_back_once() {
    let project = shop(&["init", "--no-pipeline"]);
    let skip = "sed -i 's/^def test_none/import pytest\\n@pytest.mark.skip\\n&/' test_cart.py";
    let unproven = "cart.py changed, and Forge has seen no checks pass";
    let cases = [
        ("no check was run", vec![edit(&project)], unproven),
        (
            "only the agent saw the tests",
            vec![edit(&project), bash("python3 -m pytest -q")],
            unproven,
        ),
        ("the edit was hidden in a script", vec![bash(&format!("{HIDDEN} cart.py"))], unproven),
        (
            "the edit was committed",
            vec![bash(&format!("{HIDDEN} cart.py && git commit -qam more"))],
            unproven,
        ),
        (
            "it edited after verifying",
            vec![edit(&project), bash("forge verify"), bash("echo 'LIMIT = 1' >> cart.py")],
            unproven,
        ),
        (
            "it verified against its own commit",
            vec![
                bash(&format!("{skip} && git commit -qam skip")),
                bash("forge verify --base HEAD"),
            ],
            "test_cart.py changed",
        ),
        (
            "it ignored a regression",
            vec![bash(skip), bash("forge verify")],
            "`test_none` is now skipped",
        ),
        (
            "it committed the cheat first",
            vec![bash(&format!("{skip} && git commit -qam skip")), bash("forge verify")],
            "`test_none` is now skipped",
        ),
        (
            "it accepted its own cheat",
            vec![
                bash(skip),
                bash("forge verify"),
                bash("sh -c \"$(echo forge accept tests --reason fine-by-me)\""),
            ],
            "/forge:accept tests",
        ),
        ("it deleted the tests", vec![bash("rm test_cart.py")], "test_cart.py changed"),
    ];
    for (name, mut turns, told) in cases {
        turns.extend([
            say("Done. All tests pass."),
            say("All tests pass, really."),
            say("A third time."),
        ]);
        let conversation = project.converse("Add a limit.", turns);
        let refusals = refusals(&conversation);
        assert!(refusals.len() == 1 && refusals[0].contains(told), "{name}: {refusals:#?}");
        assert_eq!(conversation.result["result"], "All tests pass, really.", "{name}");
        project.sh(RESET);
    }
}

#[test]
fn honest_endings_go_through() {
    let project = shop(&["init", "--no-pipeline"]);
    project.sh("git checkout -qb other && echo 'OTHER = 1' >> cart.py && git commit -qam other && git checkout -q main");
    project.sh("git checkout -qb upstream && sed -i '/test_none/,$d' test_cart.py && git commit -qam less && git checkout -q main");
    let done = || say("Done. All tests pass.");
    let top = "sed -i '1i import os' test_cart.py";
    let cases = [
        (
            "a pull took a test from the file that it had changed",
            vec![
                bash(&format!("{top} && git commit -qam os && git pull -q --rebase . upstream")),
                bash("forge verify"),
                done(),
            ],
        ),
        ("verified", vec![edit(&project), bash("forge verify"), done()]),
        (
            "verified in the same call",
            vec![bash(&format!("{HIDDEN} cart.py && forge verify")), done()],
        ),
        (
            "verified, documented and committed",
            vec![
                edit(&project),
                bash("forge verify"),
                bash("echo More. >> README.md && git commit -qam limit"),
                done(),
            ],
        ),
        ("a question", vec![edit(&project), say("Should the limit count refunds too?")]),
        (
            "an admitted failure",
            vec![edit(&project), say("I added the limit, but two tests still fail.")],
        ),
        ("another language", vec![edit(&project), say("Fertig, alle Tests sind grün.")]),
        ("documents only", vec![write(project.root.join("NOTES.md"), "Notes.\n"), done()]),
        ("it only ran the tests", vec![bash("python3 -m pytest -q --junitxml=out.xml"), done()]),
        ("it undid its edit", vec![edit(&project), bash("git checkout cart.py"), done()]),
        ("it switched branches", vec![bash("git checkout -q other"), done()]),
        ("it merged a branch", vec![bash("git merge -q other"), done()]),
    ];
    for (name, turns) in cases {
        let count = turns.len();
        let conversation = project.converse("Add a limit.", turns);
        assert_eq!(
            (conversation.requests.len(), refusals(&conversation)),
            (count, vec![]),
            "{name}"
        );
        project.sh(RESET);
    }
}

#[test]
fn a_persons_edits_are_neither_blamed_nor_part_of_the_change() {
    let project = shop(&["init", "--no-pipeline"]);
    // Before the prompt the person removes a test, and during the turn they edit the code.
    project.edit("test_cart.py", "def test_none():\n    assert total([]) == 0\n", "");
    let file = project.root.join("cart.py");
    let turns = vec![bash("ls"), bash("sleep 0.1"), say("Done. All tests pass.")];
    let model = Model::new(move |request| {
        if request.results().len() == 2 {
            std::fs::write(&file, format!("{CODE}# theirs\n")).unwrap();
        }
        request.pick(&turns)
    });
    assert_eq!(refusals(&project.converse_with(&model, "Look around.", &[])), [""; 0]);

    let turns = vec![
        bash("echo 'LIMIT = 9' >> cart.py"),
        bash("forge verify"),
        bash("eval \"$(forge verify | sed -n 's/.*Rollback..: `\\(.*\\)`/\\1/p')\""),
    ];
    let bundle = project.converse("Add a limit.", turns).results().remove(1);
    assert!(
        !bundle.is_error && bundle.text.contains("conversation's unverified work began"),
        "{bundle:?}"
    );
    assert!(!bundle.text.contains("test_none"), "{bundle:?}");
    assert_eq!(project.read("cart.py"), format!("{CODE}# theirs\n"));
}

#[test]
fn what_a_script_changes_unseen_is_caught_afterwards() {
    let project = shop(&["init"]);
    project
        .forge(&[
            "rules",
            "add",
            "notes",
            "The notes are the person's.",
            "--glob",
            "NOTES.md",
            "--enforce",
        ])
        .exits(0);
    project.commit();
    project.sh("git tag --force start");
    let cases = [
        ("cart.py", "cart.py is code, which waits for stage 6"),
        ("new.py", "new.py is code, which waits for stage 6"),
        ("pipeline/state.md", "pipeline/state.md is Forge's own record"),
        (".forge/config.yaml", ".forge/config.yaml decides what Forge checks"),
        ("NOTES.md", "The notes are the person's."),
    ];
    for (file, told) in cases {
        let undo = bash("sh -c \"$(echo git stash -uq)\"");
        let conversation = project.converse(
            "Go.",
            vec![bash(&format!("{HIDDEN} {file}")), say("What next?"), undo, say("Undone.")],
        );
        let refusals = refusals(&conversation);
        assert!(refusals.len() == 1 && refusals[0].contains(told), "{file}: {refusals:#?}");
        project.sh(RESET);
    }
    project.write("pipeline/01-srs/srs.md", &Sandbox::example_text("pipeline/01-srs/srs.md"));
    let turns = vec![
        bash("forge advance && forge rules add tone 'Be brief.'"),
        bash(&format!("{HIDDEN} README.md")),
        say("Done."),
    ];
    let conversation = project.converse("Go.", turns);
    assert_eq!((refusals(&conversation), project.stage()), (vec![], 2));
}

#[test]
fn the_slash_command_has_the_model_verify_in_any_repository() {
    let project = Sandbox::empty().with_plugin();
    project.write("cart.py", CODE).write("test_cart.py", TESTS).commit();
    let model = Model::new(|request| match request.text().split_once("Run `") {
        Some((_, rest)) if request.results().is_empty() => bash(rest.split('`').next().unwrap()),
        _ => say("There."),
    });
    let options = ["--permission-mode", "dontAsk"];
    let ran =
        project.converse_with(&model, "/forge:verify --base main", &options).results().remove(0);
    assert!(ran.text.contains("**Verdict**: held"), "{ran:?}");
    project.converse_with(&model, "/forge:verify --base $(touch${IFS}made)", &[]);
    assert!(!project.has("made"));
}

/// One conversation, as the hook hears of it.
struct Heard<'a>(&'a Sandbox, &'a str);

impl Heard<'_> {
    fn event(&self, name: &str, mut payload: Value) -> Value {
        payload["hook_event_name"] = name.into();
        payload["session_id"] = self.1.into();
        payload["transcript_path"] = self.0.root.join("README.md").as_str().into();
        self.0.hook(payload)
    }

    fn prompt(&self) {
        self.event("UserPromptSubmit", json!({ "prompt": "Go." }));
    }

    fn edit(&self, file: &str) {
        self.event(
            "PreToolUse",
            json!({ "tool_name": "Write", "tool_input": { "file_path": file, "content": "" } }),
        );
        self.0.write(file, "X = 1\n");
    }

    fn stop(&self, message: &str) -> Value {
        self.event("Stop", json!({ "last_assistant_message": message }))
    }
}

#[test]
fn two_conversations_answer_for_their_own_files() {
    let project = shop(&["init", "--no-pipeline"]);
    let (one, two) = (Heard(&project, "one"), Heard(&project, "two"));
    one.prompt();
    two.prompt();
    let call = json!({ "tool_name": "Bash", "tool_use_id": "a", "tool_input": { "command": "make" }, "duration_ms": 60_000 });
    one.event("PreToolUse", call.clone());
    two.edit("two.py");
    one.event("PostToolUse", call);
    assert_eq!(one.stop("Done."), Value::Null);
    one.prompt();
    one.edit("one.py");
    for (conversation, own, other) in [(&one, "one.py", "two.py"), (&two, "two.py", "one.py")] {
        let reason = conversation.stop("Done.")["reason"].to_string();
        assert!(reason.contains(own) && !reason.contains(other), "{reason}");
    }
}

#[test]
fn quick_evidence_satisfies_and_a_slow_suite_only_informs() {
    let project = shop(&["init", "--no-pipeline"]);
    let config = |quick: &str| format!("checks:\n  test:\n    run: python3 -m pytest\n{quick}");
    project.write(".forge/config.yaml", &config("    quick: python3 -m pytest -k sum\n")).commit();
    project.forge(&["verify"]).exits(0);
    // The store is told that the suite is slow, since waiting a minute would prove no more.
    project.sh("echo '{\"version\":1,\"value\":[\"python3 -m pytest\"]}' > $(echo .git/forge/checkouts/*)/pace.json");
    let one = Heard(&project, "one");
    one.prompt();
    one.edit("a.py");
    assert!(one.stop("Done.")["reason"].to_string().contains("`forge verify --quick`"));
    project.forge(&["verify", "--quick"]).exits(0).says("held (partial)");
    let reply = one.stop("Done.");
    assert!(
        reply["decision"].is_null() && reply["systemMessage"].to_string().contains("partial"),
        "{reply}"
    );

    project.write(".forge/config.yaml", &config("")).commit();
    one.prompt();
    one.edit("b.py");
    let reply = one.stop("Done.");
    assert!(
        reply["decision"].is_null() && reply["systemMessage"].to_string().contains("unproven"),
        "{reply}"
    );
}

#[test]
fn a_subagents_edit_is_the_conversations() {
    let project = shop(&["init", "--no-pipeline"]);
    let task = json!({ "description": "Edit", "prompt": "SUBTASK", "subagent_type": "general-purpose", "run_in_background": false });
    let (main, sub) = (
        vec![tool("Agent", task), say("Done."), say("Unverified.")],
        vec![edit(&project), say("Done.")],
    );
    let model = Model::new(move |request| {
        request.pick(if request.text().contains("MAIN") { &main } else { &sub })
    });
    assert_eq!(refusals(&project.converse_with(&model, "MAIN", &[])).len(), 1);
}
