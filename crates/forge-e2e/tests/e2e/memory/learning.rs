//! What is learned from conversations, and where it goes.

use forge_e2e::{Sandbox, Turn, bash, say, tool, write};
use serde_json::json;

use super::*;

const FIXED: &str = "This has happened before, and changing app.py fixed it";

fn write_in(project: &Sandbox, file: &str, text: &str) -> Turn {
    write(project.root.join(file), text)
}

#[test]
fn a_mistake_fixed_in_two_repositories_reaches_a_third_while_it_is_relevant_and_fresh() {
    let mut project = Sandbox::empty().with_plugin();
    for name in ["first", "second"] {
        enter(&mut project, name);
        project.forge(&["graduate", "list"]).exits(0).says("Nothing has graduated");
        let turns = vec![
            write_in(&project, "app.py", "import tomlkit_absent\nNAME = 'a'\n"),
            bash("forge verify"),
            write_in(&project, "app.py", "NAME = 'a'\n"),
            bash("forge verify"),
            say("Done."),
        ];
        project.converse("Rename the app.", turns);
        assert!(project.read(LESSONS).contains(FIXED), "{}", project.read(LESSONS));
    }

    enter(&mut project, "third");
    let failing = |module: &str| bash(&format!("python3 -c 'import {module}'"));
    let conversation = project
        .converse("Tidy the README.", vec![failing("other_thing"), failing("tomlkit_absent")]);
    let [.., unrelated, related] = &conversation.requests[..] else { panic!("{conversation:?}") };
    assert!(unrelated.text().contains("other_thing") && !unrelated.text().contains(FIXED));
    assert!(related.text().contains(FIXED), "{}", related.text());
    assert_eq!(project.sh("git status --porcelain").stdout, "");

    age(&project, 29);
    let error = "ModuleNotFoundError: No module named 'tomlkit_absent'";
    assert!(ran(&project, "shown, and not confirmed", "make", error).contains(FIXED));
    age(&project, 2);
    let late = project.converse(error, vec![failing("tomlkit_absent")]);
    assert!(late.results()[0].is_error && !late.text().contains(FIXED));
}

#[test]
fn a_workflow_repeated_three_times_becomes_a_skill_that_loads_and_no_token_is_stored() {
    const TOKENS: [&str; 3] = ["ghp_madeUpToken0123456789madeUpToken", "swordfish", "opensesame"];
    let mut project = project().with_plugin();
    project
        .write("render.sh", "cp \"$1\" \"$1.out\"\n")
        .write("check.sh", "echo \"error: login $1 was refused by the registry\"; exit 1\n");
    project.commit();
    let round = |name: &str| {
        [
            write_in(&project, &format!("{name}.tpl"), "private contents\n"),
            bash(&format!("PIN={} sh render.sh {name}.tpl --token={}", TOKENS[1], TOKENS[0])),
            bash("forge verify"),
        ]
    };
    let mut turns = vec![bash(&format!("sh check.sh {}", TOKENS[2]))];
    turns.extend(["a", "b", "c"].into_iter().flat_map(round));
    turns.push(bash("forge skills approve render-routine"));
    let results = project.converse("Add three pages.", turns).results();
    assert!(
        !results[6].text.contains("as a skill") && results[9].text.contains("as a skill"),
        "{results:#?}"
    );
    assert!(results[10].is_error && results[10].text.contains("only a person"));

    project
        .forge(&["skills", "edit", "render-routine", "--description", "Use to add a page."])
        .exits(0);
    let sent = project.converse("/forge:skills approve render-routine", vec![]);
    assert!(sent.text().contains("only a person"));
    let typed = json!({ "command_name": "forge:skills", "command_args": "approve render-routine" });
    assert!(told(&project, "typed", "UserPromptExpansion", typed).contains("Approved"));
    project.sh("rm -r ~/.forge/plugin/forge/skills && forge install");
    let loaded = project.converse(
        "Add a page.",
        vec![tool("Skill", json!({ "skill": "render-routine" })), bash("python3 -m unittest")],
    );
    assert!(loaded.requests[0].0.to_string().contains("Use to add a page."));
    assert!(loaded.text().contains("Run `sh render.sh <P1> --token=<P2>`"), "{}", loaded.text());

    ran(
        &project,
        "kept",
        &format!("sh check.sh {}", TOKENS[2]),
        &format!("error: login {} was refused by the registry", TOKENS[2]),
    );
    let stored = |text: &str, places: &str| {
        project.sh(&format!("grep -rlF --exclude-dir=bin -e '{text}' {places} || true")).stdout
    };
    assert_eq!(
        TOKENS.map(|token| stored(token, ".git/forge .forge .claude ~/.forge")),
        ["", "", ""]
    );
    assert_eq!(stored("private contents", ".git/forge/memory .git/forge/checkouts/*/traces"), "");
    assert_ne!(stored("refused by the registry", ".git/forge"), "");

    // That was one reuse. The second makes it graduate.
    project.forge(&["graduate", "list"]).omits("render-routine");
    told(&project, "again", "UserPromptSubmit", json!({ "prompt": "/render-routine d" }));
    pass(&project, "again");
    enter(&mut project, "second");
    let skill = ".claude/skills/render-routine/SKILL.md";
    told(&project, "one", "SessionStart", json!({}));
    assert!(
        project.converse("Hello.", vec![]).requests[0].0.to_string().contains("Use to add a page.")
    );
    assert_eq!(project.sh("git status --porcelain").stdout, "");
    age(&project, 31);
    told(&project, "two", "SessionStart", json!({}));
    assert!(!project.has(skill));
}

#[test]
fn a_rejected_skill_is_not_proposed_again() {
    let project = project();
    let work = |rounds| {
        for _ in 0..rounds {
            edit(&project, "one", "schema.sql");
            ran(&project, "one", "make migrate", "");
            pass(&project, "one");
        }
        project.forge(&["skills", "--json"]).json()["skills"].as_array().unwrap().len()
    };
    assert_eq!([work(2), work(1)], [0, 1]);
    project.forge(&["skills", "reject", "make-migrate-python3-unittest-routine"]).exits(0);
    assert_eq!(work(3), 1);
    project.forge(&["skills"]).says("rejected");
}

#[test]
fn a_turn_whose_stop_was_refused_still_counts() {
    let project = project();
    for file in ["a.py", "b.sql", "c.py", ""] {
        told(&project, "one", "UserPromptSubmit", json!({ "prompt": "Next." }));
        if file.is_empty() {
            break;
        }
        edit(&project, "one", file);
        project.write(file, "x = 1\n");
        ran(&project, "one", "alembic upgrade head", "");
        ran(&project, "one", "pytest --token $TOKEN -q", "");
        let stop = json!({ "hook_event_name": "Stop", "session_id": "one", "last_assistant_message": "Done, and all tests pass." });
        assert_eq!(project.hook(stop)["decision"], "block");
    }
    let steps =
        "1. Change `<P1>`.\n2. Run `alembic upgrade head`.\n3. Run `pytest --token <P2> -q`.";
    project.forge(&["skills", "show", "alembic-upgrade-pytest-routine"]).says(steps);
    let told = project.hook(json!({ "hook_event_name": "Stop", "session_id": "one" }));
    assert!(told["systemMessage"].as_str().unwrap().contains("as a skill"), "{told}");
}

#[test]
fn outcomes_vote_and_display_does_not() {
    let project = project();
    let error = "OperationalError: database is locked";
    add(&project, &["Open it in WAL mode", "--path", "db/", "--failure", error]);
    let weight = || lessons(&project)[0]["weight"].as_u64().unwrap();
    assert_eq!(edit(&project, "helped", "app.py"), "");
    assert!(edit(&project, "helped", "db/a.py").contains("Open it in WAL mode"));
    assert_eq!((edit(&project, "helped", "db/b.py"), weight()), (String::new(), 2));
    pass(&project, "helped");
    assert_eq!(weight(), 3);
    for (conversation, left) in [("a", 2), ("b", 1), ("c", 0)] {
        edit(&project, conversation, "db/a.py");
        assert!(ran(&project, conversation, "pytest", error).contains("WAL"));
        assert_eq!(ran(&project, conversation, "pytest", error), "");
        (0..2).for_each(|_| _ = told(&project, conversation, "Stop", json!({})));
        assert_eq!(weight(), left);
    }
    assert_eq!(edit(&project, "retired", "db/a.py"), "");
}

#[test]
fn a_correction_graduates_from_two_repositories_and_not_from_clones() {
    let mut project = project();
    let correct = |project: &Sandbox| {
        let prompt = "No, always install packages with pnpm because the lockfile is pnpm's.";
        project.hook(json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }))
    };
    assert!(correct(&project)["systemMessage"].as_str().unwrap().contains("now lesson"));
    project.commit();
    project.sh("git clone --quiet . ../clone && git worktree add --quiet ../tree");
    for copy in ["clone", "tree"] {
        project.root = project.home.with_file_name(copy);
        add(&project, &["Install packages with pnpm"]);
    }
    // A lesson that only lies in a repository's file has not arisen there.
    let file = project.read(LESSONS);
    enter(&mut project, "stranger");
    project.write(LESSONS, &file).forge(&["graduate"]).exits(0);
    project.forge(&["graduate", "list"]).says("Nothing has graduated");

    enter(&mut project, "second");
    project.sh("FORGE_NO_GRADUATE=1 forge lessons add install packages with pnpm");
    project.forge(&["graduate", "--dry-run"]).says("Would graduate").says("pnpm");
    assert!(!project.has(project.home.join(".forge/global-lessons.yaml")));
    project.forge(&["graduate"]).says("pnpm");

    enter(&mut project, "third");
    let prompted = |id, prompt| told(&project, id, "UserPromptSubmit", json!({ "prompt": prompt }));
    assert!(prompted("a", "Install the lodash package").contains("pnpm"));
    assert_eq!(prompted("b", "Fix the typo") + &told(&project, "b", "SessionStart", json!({})), "");
    add(&project, &["Never install packages with pnpm"]);
    assert_eq!(prompted("c", "Install the lodash package").matches("pnpm").count(), 1);
}
