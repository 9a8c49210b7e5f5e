//! `adopt`: with the specs that exist, with drafts from the code, and from the Python plugin.

use std::collections::BTreeSet;

use forge_e2e::{Model, Ran, Sandbox, bash, program, reply, say};
use serde_json::json;

use crate::discovery::with_features;

const FIRING: &str = "specs/001-firing/spec.md";

fn may_write_code(sandbox: &Sandbox) -> bool {
    let input = json!({ "file_path": sandbox.root.join("src/new.py"), "content": "x = 1" });
    let reply = sandbox.hook(
        json!({ "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input }),
    );
    reply["hookSpecificOutput"]["permissionDecision"].is_null()
}

/// Adopts, and holds what happened to the files against what the dry run said.
#[track_caller]
fn adopt_as_foretold(
    sandbox: &Sandbox,
    options: &[&str],
    adopt: impl FnOnce(&[&str]) -> Ran,
) -> Ran {
    let plan =
        sandbox.forge(&[&["adopt", "--dry-run", "--json"], options].concat()).exits(0).json();
    let mut foretold = BTreeSet::new();
    let list = |key: &str| plan[key].as_array().unwrap();
    for (key, mark) in [("created", 'A'), ("changed", 'M'), ("removed", 'D')] {
        foretold.extend(list(key).iter().map(|path| format!("{mark}\t{}", path.as_str().unwrap())));
    }
    for pair in list("moves") {
        foretold.extend(
            [('D', 0), ('A', 1)]
                .map(|(mark, at)| format!("{mark}\t{}", pair[at].as_str().unwrap())),
        );
    }
    let tree = || {
        let script = "export GIT_INDEX_FILE=.git/all; git add --all --force && git write-tree";
        sandbox.sh(script).stdout.trim().to_owned()
    };
    let before = tree();
    let ran = adopt(&[&["adopt"], options].concat());
    let seen =
        sandbox.sh(&format!("git diff --no-renames --name-status {before} {}", tree())).stdout;
    assert_eq!(BTreeSet::from_iter(seen.lines().map(str::to_owned)), foretold, "{ran:?}");
    ran
}

#[test]
fn a_dry_run_names_each_file_that_is_touched() {
    for (has_features, first, options) in [
        (true, "--version", &[][..]),
        (true, "init", &["--local"]),
        (false, "--version", &["--local"]),
        (false, "init", &[]),
    ] {
        let sandbox = Sandbox::empty();
        has_features.then(|| with_features(&sandbox).commit());
        sandbox.forge(&[first]).exits(0);
        adopt_as_foretold(&sandbox, options, |arguments| sandbox.forge(arguments)).exits(0);
    }
}

#[test]
fn specs_stay_where_they_are_and_the_gates_read_them_there() {
    let sandbox = Sandbox::empty();
    with_features(&sandbox).commit();
    let as_agent = |arguments: &[&str]| {
        Ran::from(
            sandbox
                .command(program("forge"))
                .env("CLAUDECODE", "1")
                .args(arguments)
                .output()
                .unwrap(),
        )
    };
    as_agent(&["adopt"]).exits(1).says("only a person can adopt");
    insta::assert_snapshot!(as_agent(&["adopt", "--dry-run"]).exits(0).stdout, @"
    Found 3 requirements, 4 tasks and 2 source files.
      specs    specs/*/spec.md
      tasks    specs/*/tasks.md
      create   .forge/.gitattributes
      create   .forge/.gitignore
      create   .forge/config.yaml
      create   .forge/events.jsonl
      create   pipeline/.gitattributes
      create   pipeline/01-srs/gate.json
      create   pipeline/02-product-ux/gate.json
      create   pipeline/03-architecture/gate.json
      create   pipeline/04-spec/gate.json
      create   pipeline/05-plan/gate.json
      create   pipeline/decisions.md
      create   pipeline/state.md
    Each stage up to 5 counts as adopted, since the project already had code.
    It would stand at stage 6 (Implementation).
    Nothing was changed. Next: a person runs `forge adopt`.
    ");
    assert_eq!(sandbox.sh("git status --porcelain --ignored").stdout, "");

    sandbox.forge(&["init"]).exits(0).says("`forge adopt`");
    assert!(!may_write_code(&sandbox));
    sandbox.forge(&["adopt"]).exits(0);
    assert!(may_write_code(&sandbox) && !sandbox.has("pipeline/01-srs/srs.md"));
    sandbox.forge(&["adopt"]).exits(2).says("forge status");
    for (stage, absent) in [("1", "srs.md"), ("5", "task-dag.md"), ("6", "progress.md")] {
        sandbox.forge(&["gate", stage]).omits(absent);
    }
    sandbox.forge(&["why", "3"]).says("was adopted by tester");
    sandbox.forge(&["status"]).says("001-firing/T003");
    sandbox.forge(&["brief"]).says("this project has specs/*/tasks.md");

    // A new feature in the team's own style is welcome. A new mistake is not.
    sandbox.write(
        "specs/003-cooling/spec.md",
        "- **FR-001**: The kiln MUST cool no faster than it heated\n",
    );
    sandbox.forge(&["check", "--no-overrides"]).exits(0).says("003-cooling/FR-001").says("adopted");
    sandbox
        .write("specs/003-cooling/tasks.md", "- [ ] T001 Fan (FR-009)\n")
        .forge(&["check"])
        .exits(1)
        .says("FR-009")
        .omits("FR-007");
    sandbox.sh("rm -r specs/003-cooling");
    sandbox
        .edit(FIRING, "- **FR-002**", "- Maybe")
        .forge(&["check"])
        .exits(1)
        .says("001-firing/FR-002 was approved");
    sandbox.forge(&["accept", "FR-002", "--reason", "the door has no switch"]).exits(0);

    sandbox
        .forge(&["advance"])
        .exits(1)
        .says("T003 (Vent (FR-007)) is not done")
        .omits("progress.md")
        .says("001-firing/FR-001 (The kiln");
    sandbox.edit("specs/001-firing/tasks.md", "[ ]", "[x]");
    sandbox.write(
        "tests/test_firing.py",
        "def test_heats():\n    # FR-001\n    assert max(1, 2) == 2\n",
    );
    sandbox.forge(&["advance"]).exits(0).says("Now at stage 7");
    sandbox
        .edit(FIRING, "chosen cone", "highest cone")
        .forge(&["check"])
        .exits(1)
        .says("001-firing/FR-001 changed after it was proven");
}

#[test]
fn drafts_are_inferred_by_readers_and_cite_real_files() {
    let sandbox = Sandbox::empty();
    (0..20).for_each(|number| _ = sandbox.write(format!("kiln/part{number}.py"), "x = 1\n"));
    sandbox.write("shop/till.py", "y = 2\n").commit();
    let mut without = sandbox.command(program("forge"));
    Ran::from(without.env("FORGE_CLAUDE", "/nowhere").arg("adopt").output().unwrap())
        .exits(2)
        .says("--no-infer");
    assert_eq!(sandbox.sh("git status --porcelain").stdout, "");

    let claim = |title: &str, file: &str| json!({ "title": title, "statement": format!("{title} when the potter asks for it.\n## Risks"), "acceptance": "cone 6 gives 1222 degrees", "files": [file, "gone.py"] });
    let survey = json!({ "summary": "It fires pots.", "components": [claim("Burner", "kiln/part1.py")], "requirements": [claim("Heats", "./kiln/part0.py:1"), claim("Flies", "wings.py")] });
    let model = Model::by_marker(vec![
        ("files in kiln", vec![reply(survey)]),
        ("files in shop", vec![say("I would rather not."); 3]),
    ]);
    adopt_as_foretold(&sandbox, &[], |arguments| sandbox.forge_against(&model, arguments))
        .exits(0)
        .says("Inferred 1 requirement, and left out 1 claim")
        .says("shop was not read");
    assert!(model.requests().iter().all(|request| {
        request.tools().iter().all(|tool| !["Bash", "Edit", "Write"].contains(tool))
    }));
    insta::assert_snapshot!(sandbox.read("pipeline/01-srs/srs.md"), @"
    # Requirements

    > INFERRED from the code by a model, and confirmed by nobody. Correct it, then remove this note.

    ## Overview

    - In `kiln`: It fires pots.
    - In `shop`: Not surveyed: it replied in prose, not with the data asked for: I would rather not.

    ## Functional requirements

    ### REQ-001 — Heats

    Heats when the potter asks for it. ## Risks

    **Acceptance criteria**: cone 6 gives 1222 degrees

    Inferred from `kiln/part0.py`.
    ");
    assert!(
        sandbox
            .read("pipeline/03-architecture/architecture.md")
            .contains("Inferred from `kiln/part1.py`.")
    );
    assert!(may_write_code(&sandbox));
    sandbox.edit("pipeline/01-srs/srs.md", "REQ-001", "REQ-002").forge(&["check"]).exits(0);
}

#[test]
fn a_project_of_the_python_plugin_loses_nothing() {
    let state = "---\nschema_version: 1\nproject_type: monorepo\ncycle: 2\ncurrent_stage: 7\ncurrent_task: T-004\ncurrent_milestone: 2\n\
                 blockers: [no clay]\n---\n## Stage History\n| 1 | | 2026-01-02 | FORCE | in a hurry |\n## Last Reflection\nGo slower.\n";
    let kept = [
        (
            ".forge/lessons.yaml",
            "schema_version: 1\nlessons:\n- {trigger: cracks, rule: Dry it longer}\n",
        ),
        (
            ".forge/rules/locks.md",
            "---\nscope: glob\nglobs: ['**/*.lock']\nenforce: true\n---\nLeave lockfiles alone.\n",
        ),
        (
            ".forge/workflows/look.yaml",
            "name: look\nnodes:\n- {id: a, prompt: Look., depends_on: [b]}\n",
        ),
        ("pipeline/01-srs/srs.md", "### REQ-001 — Fire\nThe kiln heats to the chosen cone.\n"),
        ("tasks/todo.md", "- [ ] Not the plan\n"),
    ];
    let sandbox = Sandbox::empty();
    kept.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
    let config =
        "orchestration:\n  flows_enabled: yes\nadopt: {max_files: 9}\nchecks: {test: 'false'}\n";
    sandbox
        .write("pipeline/state.md", state)
        .write(".forge/config.yaml", config)
        .write("pipeline/04-technical-spec/technical-spec.md", "Ours")
        .commit();
    insta::assert_snapshot!(sandbox.forge(&["adopt", "--dry-run"]).exits(0).stdout, @"
    Found 1 requirement, 0 tasks and 0 source files.
      keep     .forge/lessons.yaml
      keep     .forge/rules
      keep     .forge/workflows
      create   .forge/.gitattributes
      create   .forge/.gitignore
      create   .forge/config.yaml.orig
      create   .forge/events.jsonl
      create   pipeline/.gitattributes
      create   pipeline/01-srs/gate.json
      create   pipeline/02-product-ux/gate.json
      create   pipeline/03-architecture/gate.json
      create   pipeline/04-spec/gate.json
      create   pipeline/05-plan/gate.json
      create   pipeline/06-implementation/gate.json
      create   pipeline/07-evaluation/eval-report.md
      create   pipeline/decisions.md
      change   .forge/config.yaml
      change   pipeline/state.md
      move     pipeline/04-technical-spec/technical-spec.md to pipeline/04-spec/technical-spec.md
      config   `flows_enabled: yes` is written as true or false
      config   `adopt: {max_files: 9}` becomes a comment, since Forge does not take it
      config   the old text stays in .forge/config.yaml.orig
      warning  .forge/workflows/look.yaml: line 3: node `a` depends on `b`, which is not defined; add a node with `id: b`
    Profile: monorepo (its state names it). `forge set-profile` lists the others.
    Each stage up to 6 counts as adopted, since its state was past this stage.
    It would stand at stage 7 (Evaluation).
    Nothing was changed. Next: a person runs `forge adopt`.
    ");
    assert_eq!(sandbox.sh("git status --porcelain").stdout, "");

    adopt_as_foretold(&sandbox, &[], |arguments| sandbox.forge(arguments)).exits(0);
    assert!(kept.iter().all(|(path, text)| sandbox.read(path) == *text));
    assert_eq!(
        (
            sandbox.read(".forge/config.yaml.orig"),
            sandbox.read("pipeline/04-spec/technical-spec.md")
        ),
        (config.into(), "Ours".into())
    );
    let now = sandbox.read("pipeline/state.md");
    assert!(
        ["cycle: 2", "T-004", "current_milestone: 2", "no clay", "in a hurry", "Go slower."]
            .iter()
            .all(|part| now.contains(part)),
        "{now}"
    );
    assert_eq!(sandbox.stage(), 7);
    sandbox.forge(&["rules", "list"]).exits(0).says("locks");
    // Adoption ran no check, so it excuses none.
    sandbox.forge(&["check"]).exits(1).says("G6-002").omits("G6-003");
}

#[test]
fn a_person_adopts_by_slash_command_and_a_program_or_an_agent_cannot() {
    let sandbox = Sandbox::empty().with_plugin();
    with_features(&sandbox).commit();
    // The model does as it is told: it runs the command that Forge hands it.
    let obedient = || {
        Model::new(|request| {
            let text = request.text();
            let token = text
                .split("forge continue ")
                .nth(1)
                .and_then(|rest| rest.split(['`', ' ', '\n', '\\']).next());
            match (token, request.results().last()) {
                (Some(token), None) => bash(&format!("forge continue {token}")),
                _ if text.contains("The profile is now cli") => say("ProfileSeen."),
                _ if text.contains("Now at stage 6") => say("StageSeen."),
                _ => say("Nothing."),
            }
        })
    };
    let sent = |prompt: &str| {
        let conversation = sandbox.converse_with(&obedient(), prompt, &[]);
        format!("{}{}", conversation.text(), conversation.result)
    };
    assert!(sent("/forge:adopt").contains("only a person"));
    assert!(sent("/forge:adopt --dry-run").contains("pipeline/05-plan/gate.json"));
    assert!(!sandbox.has(".forge") && !sandbox.has("pipeline"));

    let model = obedient();
    let mut terminal = sandbox.terminal(&model);
    terminal.enter("/forge:adopt --local").expect("StageSeen.");
    terminal.enter("/forge:set-profile cli").expect("ProfileSeen.");
    assert_eq!((sandbox.stage(), &*sandbox.sh("git status --porcelain").stdout), (6, ""));

    assert!(sent("/forge:set-profile none").contains("only a person"));
    let by_agent = sandbox.converse("Go on.", vec![bash("forge set-profile none")]).results();
    assert!(by_agent[0].is_error);
    assert!(sandbox.read("pipeline/state.md").contains("project_type: cli"));
}
