//! Repeated findings, and the database of spikes that projects share.

use forge_e2e::{Model, Sandbox, reply};
use serde_json::json;

use super::*;

const DATABASE: &str = ".forge/global.db";

fn sql(project: &Sandbox, script: &str) -> String {
    let program = "import sqlite3, sys\ndb = sqlite3.connect(sys.argv[1], isolation_level=None)\n\
        for statement in sys.argv[2].split(';;'): [print(*row) for row in db.execute(statement)]";
    let mut python = project.command("python3");
    python.args(["-c", program, project.home.join(DATABASE).as_str(), script]);
    forge_e2e::Ran::from(python.output().unwrap()).exits(0).stdout
}

/// Gives a project a spike that has yet to be promoted.
fn spike(project: &Sandbox, assumption: &str) {
    let spike = json!({ "assumption": assumption, "showing": "refuted", "seen": "no", "tool": "redis", "at": "2020-01-01T00:00:00Z" });
    project.write(
        ".git/forge/memory/spikes.jsonl",
        &format!("{}\n", json!({ "version": 1, "records": [spike] })),
    );
}

#[test]
fn sixteen_projects_promote_at_once() {
    let mut project = Sandbox::empty();
    let roots = Vec::from_iter((0..16).map(|number| {
        project.root = project.home.with_file_name(format!("p{number}"));
        project.write(".forge/config.yaml", "").sh("git init --quiet");
        spike(&project, &format!("Redis has option {number}"));
        project.root.clone()
    }));
    std::thread::scope(|scope| {
        for root in roots.iter().chain(&roots[..4]) {
            scope.spawn(|| project.forge(&["-C", root.as_str(), "graduate"]).exits(0));
        }
    });
    assert_eq!(
        sql(
            &project,
            "SELECT count(*) FROM forge_spikes;; SELECT * FROM forge_schema;; PRAGMA user_version"
        ),
        "16\n1\n0\n"
    );
}

#[test]
fn another_tools_database_is_read_and_kept_and_a_damaged_one_is_named() {
    let project = project();
    project.sh("mkdir -p ~/.forge");
    sql(
        &project,
        "PRAGMA journal_mode = WAL;; PRAGMA user_version = 1;;
         CREATE TABLE global_spikes (id INTEGER PRIMARY KEY, assumption, result, actual, technology, tested_at, source_project, permanent);;
         INSERT INTO global_spikes (assumption, result, technology, tested_at) VALUES
           ('Bun runs workers', 'confirmed', 'bun', datetime('now', '-29 days')),
           ('Bun has macros', 'confirmed', 'bun', datetime('now', '-31 days')),
           ('Vite reads TOML', 'refuted', NULL, '2020-01-01 00:00:00'),
           ('Nobody tried this', NULL, NULL, NULL)",
    );
    spike(&project, "Redis keeps order");
    project.forge(&["graduate", "--dry-run"]).says("Redis keeps order");
    project.forge(&["graduate", "list"]).omits("Redis");
    project.forge(&["graduate"]).exits(0);
    project
        .forge(&["graduate", "list"])
        .says("runs workers")
        .says("Vite")
        .says("Redis")
        .omits("macros")
        .omits("Nobody");
    project.forge(&["lessons", "recall", "Read TOML in Vite"]).says("refuted \"Vite reads TOML");
    assert_eq!(sql(&project, "SELECT count(*) FROM global_spikes;; PRAGMA user_version"), "4\n1\n");

    sql(&project, "UPDATE forge_schema SET version = 2");
    project.forge(&["graduate"]).exits(2).says("version 2");
    let (file, damage) = (
        project.home.join(DATABASE),
        "This is no database, and it is longer than a header.\n".repeat(4),
    );
    project.write(&file, &damage).forge(&["graduate"]).exits(2).says("global.db is damaged");
    project.forge(&["doctor"]).says("global.db is damaged");
    // A hook that learns, and so graduates, does not come near it.
    let prompt = json!({ "hook_event_name": "UserPromptSubmit", "prompt": "No, always install packages with pnpm." });
    let ran = project.sh(&format!("echo '{prompt}' | forge-hook"));
    ran.says("now lesson").omits("global.db");
    assert_eq!(project.read(&file), damage);
}

#[test]
fn a_finding_in_the_reviews_of_three_changes_is_proposed_until_it_is_taken_up() {
    let project = project();
    let finding = json!({ "file": "app.py", "line": 1, "severity": "high", "title": "Errors are swallowed", "detail": "Raise them." });
    let model = Model::scripted(vec![reply(json!({ "findings": [finding] }))]);
    let proposed = ["a", "b", "c"].map(|name| {
        let ran = project
            .write("app.py", &format!("NAME = '{name}'\n"))
            .forge_against(&model, &["review"]);
        project.forge_against(&model, &["review"]);
        project.commit();
        ran.stderr.contains("consider it for CLAUDE.md")
    });
    assert_eq!(proposed, [false, false, true]);
    let line =
        project.forge(&["lessons", "--json"]).json()["proposals"][0].as_str().unwrap().to_owned();
    project.write("CLAUDE.md", &line).forge(&["lessons"]).omits("Proposed");
}
