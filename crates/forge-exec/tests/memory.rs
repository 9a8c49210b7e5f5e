//! What a run asks of memory and tells it, across repositories that share a scratch home.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::dispatch::Schema;
use forge_exec::effects::{files, git, host};
use forge_exec::memory::{Draft, Drafts, Finding, Showing};
use forge_exec::project::Project;

const NO_PATHS: [&str; 0] = [];

/// A process cannot safely change its own environment, so the test runs again in one that has a
/// scratch home. Only there is a project given.
fn in_scratch_home(test: &str) -> Option<Project> {
    if host::variable("FORGE_TEST_HOME").is_some() {
        return Some(repository("first"));
    }
    let scratch = tempfile::tempdir().unwrap();
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args([test, "--exact"]).env_clear().env("PATH", host::variable("PATH").unwrap());
    let output = again.env("HOME", scratch.path()).env("FORGE_TEST_HOME", "1").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{printed}");
    None
}

fn repository(name: &str) -> Project {
    let root = files::resolve(&host::home()).join(name);
    files::write(&root.join("README.md"), name).unwrap();
    git::run(&root, &["init"]).unwrap();
    commit(&root);
    Project::at(&root)
}

fn commit(root: &Utf8Path) {
    git::run(root, &["add", "--all"]).unwrap();
    git::run(
        root,
        &["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "work"],
    )
    .unwrap();
}

#[test]
fn a_run_learns_and_the_next_is_briefed() {
    let Some(project) = in_scratch_home("a_run_learns_and_the_next_is_briefed") else { return };
    let memory = project.memory();
    let draft = |rule: &str| Draft {
        when: "exporting invoices".into(),
        rule: rule.into(),
        failure: "MemoryError in export".into(),
        ..Draft::default()
    };
    let lessons =
        ["Stream the rows", "Sort by number", "Quote commas", "Compress it"].map(draft).to_vec();
    let schema = Schema::new(Drafts::schema()).unwrap();
    assert!(schema.check(&serde_json::json!(Drafts { lessons: lessons[..3].to_vec() })).is_ok());
    assert_eq!(memory.learn(&lessons).len(), 3);
    for task in ["a", "b", "b"] {
        memory.record_gates(task, &["src/billing/export.py"], &[("test", true), ("review", false)]);
    }
    files::write(&project.root.join("implementations/csv.md"), "# Export invoices as CSV\n")
        .unwrap();

    let brief = memory.brief("Export invoices as PDF", &["src/billing/pdf.py"]);
    for part in ["Stream the rows", "`billing` is risky: 2 of 4", "implementations/csv.md"] {
        assert!(brief.text.contains(part), "{}", brief.text);
    }
    assert_eq!(memory.brief("Fix a typo", &NO_PATHS).text, "");
    memory.outcome(&brief.shown[..1], &NO_PATHS, true);
    memory.outcome(&brief.shown[1..2], &["x.py:3: MemoryError in export"], true);
    let weights = brief.shown.iter().map(|it| memory.lesson(&it.id.0).unwrap().standing.weight);
    assert_eq!(Vec::from_iter(weights), [3, 1, 2]);

    memory.task_note("When rotating keys, keep the old one for a day");
    assert!(memory.brief("Rotate the signing keys", &NO_PATHS).text.contains("keep the old one"));
    let findings = [Finding { title: "Errors are swallowed".into(), detail: String::new() }];
    let proposed =
        ["a", "a", "b", "c"].map(|task| memory.record_findings(task, &findings).concat());
    assert_eq!(proposed, ["", "", "", "- Check for this before review: Errors are swallowed"]);

    files::write(&memory.folder().join("gates.jsonl"), "damaged\n").unwrap();
    memory.record_gates("c", &NO_PATHS, &[("test", true)]);
    assert!(memory.brief("Export invoices", &NO_PATHS).text.contains("Stream the rows"));
    assert!(memory.examine().unwrap_err().to_string().contains("gates.jsonl is damaged"));
}

#[test]
fn only_outside_spikes_and_own_workflows_travel() {
    let Some(first) = in_scratch_home("only_outside_spikes_and_own_workflows_travel") else {
        return;
    };
    first.memory().record_spike(
        "SQLite can drop an indexed column",
        Showing::Refuted,
        "it errors",
        Some("sqlite"),
    );
    first.memory().record_spike(
        "Our ledger allows negative totals",
        Showing::Confirmed,
        "it does",
        None,
    );
    let texts = |project: &Project| {
        ["Drop an indexed column in SQLite", "Allow negative ledger totals"]
            .map(|it| project.memory().brief(it, &NO_PATHS).text)
    };
    let ([lesson, spike], [promoted, private]) = (texts(&first), texts(&repository("second")));
    assert!(
        lesson.contains("Do not assume")
            && !lesson.contains("Precedent")
            && spike.contains("confirmed")
    );
    assert!(promoted.contains("refuted") && private.is_empty(), "{promoted}{private}");

    let flow = Utf8PathBuf::from(".forge/workflows/review.yaml");
    files::write(&first.root.join(&flow), "nodes: []\n").unwrap();
    commit(&first.root);
    git::run(&first.root, &["clone", ".", "../clone"]).unwrap();
    let clone = Project::at(&first.root.with_file_name("clone"));
    let counts = [&clone, &clone, &first, &first].map(|project| {
        project.memory().clean_run(&flow);
        files::list(&forge_exec::effects::host::forge_home().join("workflows"))
            .unwrap_or_default()
            .len()
    });
    assert_eq!(counts, [0, 0, 0, 1]);
}
