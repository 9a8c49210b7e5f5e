//! The file of lessons, and the commands that tend it.

use forge_e2e::{Ran, Sandbox, program};
use serde_json::json;

use super::*;

#[test]
fn sixteen_processes_adding_and_voting_lose_nothing() {
    let project = project();
    let id = add(&project, &["Close every cursor"]);
    std::thread::scope(|scope| {
        for number in 0..16 {
            let (project, id) = (&project, &id);
            scope.spawn(move || {
                add(project, &[&format!("Restart worker {number} after a deploy")]);
                project.forge(&["lessons", "vote", id, "up"]).exits(0);
                add(project, &["close every cursor."]);
            });
        }
    });
    let lessons = lessons(&project);
    assert_eq!((lessons.len(), &lessons[0]["weight"]), (17, &json!(2 + 32)));
}

#[test]
fn a_damaged_store_is_reported_and_never_overwritten() {
    let project = project();
    let id = add(&project, &["Close every cursor"]);
    let damages = [
        (LESSONS, "lessons:\n- rule: [\n", "lessons.yaml"),
        (LESSONS, "schema_version: 2\nlessons: []\n", "version 2"),
        (".git/forge/memory/votes.jsonl", "not a record\n", "votes.jsonl is damaged"),
    ];
    for (file, damage, cause) in damages {
        let sound = project.read(file);
        project.write(file, damage);
        project.forge(&["lessons", "add", "Be brief"]).exits(2).says(cause);
        project.forge(&["lessons", "vote", &id, "up"]).exits(2).says(cause);
        let reply = project.hook(json!({ "hook_event_name": "SessionStart" }));
        assert!(reply["systemMessage"].as_str().unwrap().contains(cause), "{reply}");
        assert_eq!(
            (edit(&project, "one", "app.py"), project.read(file)),
            (String::new(), damage.into())
        );
        project.write(file, &sound);
    }
    assert_eq!(lessons(&project).len(), 1);
}

#[test]
fn branches_merge_cleanly_and_an_edit_by_hand_is_a_vote() {
    let project = project();
    for round in ["new", "grown"] {
        project.sh(&format!("git checkout --quiet -b {round}"));
        for side in ["left", "right"] {
            let alike = [
                "--when",
                "deploying",
                "--tag",
                "ops",
                "--path",
                "ops/",
                "--why",
                "It broke.",
                "--stage",
                "8",
            ];
            add(&project, &[&[&*format!("Drain {side}{round}")], &alike[..]].concat());
            project.commit();
            project.sh("git checkout --quiet main");
        }
        project.sh(&format!("git merge --quiet --no-edit {round}"));
    }
    project.edit(LESSONS, "Drain leftnew", "Drain it slowly").commit();
    let all = lessons(&project);
    let weights =
        all.iter().map(|it| (it["rule"].as_str().unwrap(), it["weight"].as_u64().unwrap()));
    let expected = [
        ("Drain rightnew", 2),
        ("Drain it slowly", 3),
        ("Drain rightgrown", 2),
        ("Drain leftgrown", 2),
    ];
    assert_eq!(Vec::from_iter(weights), expected);
    assert!(all.iter().all(|it| it["why"] == "It broke." && it["when"] == "deploying"));
    assert!(edit(&project, "one", "ops/a.sh").contains("Drain it slowly"));
    assert_eq!(project.sh("git status --porcelain").stdout, "");
}

#[test]
fn a_conversation_opens_with_whole_rules_within_the_limits() {
    let project = Sandbox::initialised();
    let rules = String::from_iter(
        (1..=7).map(|number| format!("  - rule: Keep promise {number} to the end\n")),
    );
    project.write(
        LESSONS,
        &format!("lessons:\n{rules}  - {{ when: tuning Kafka, rule: Ask first }}\n"),
    );
    let opening = told(&project, "one", "SessionStart", json!({}));
    assert!(
        opening.contains("Stage 1")
            && opening.matches("to the end").count() == 5
            && !opening.contains("Kafka")
    );
    for (name, value, count) in [("FORGE_LESSON_CAP", "2", 2), ("FORGE_MAX_LESSON_TOKENS", "30", 1)]
    {
        let brief = Ran::from(
            project.command(program("forge")).arg("brief").env(name, value).output().unwrap(),
        );
        assert_eq!(brief.stdout.matches("to the end").count(), count);
    }
    project
        .forge(&["lessons", "recall", "Tune the Kafka brokers"])
        .says("Ask first")
        .says("it shares kafka, tune");
}

#[test]
fn an_imported_lesson_becomes_an_enforced_rule() {
    let project = project();
    project.write(
        "knowledge.md",
        "## Git\n- Never run `git push --force`\n- Never leave `breakpoint()` in\n- Be kind\n",
    );
    project.forge(&["lessons", "import", "knowledge.md"]).says("Added 3 lessons");
    project.forge(&["lessons", "import", "knowledge.md"]).says("3 there already");
    for (lesson, code) in lessons(&project).iter().zip([0, 0, 2]) {
        project.forge(&["lessons", "enforce", lesson["id"].as_str().unwrap()]).exits(code);
    }
    for (command, decision) in [
        ("git push origin --force", json!("deny")),
        ("echo 'breakpoint()' > a.py", json!("deny")),
        ("git push", json!(null)),
    ] {
        let reply = project.hook(json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": command } }));
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], decision, "{command}");
    }
}

#[test]
fn the_dreamer_flags_and_the_retrospective_meets_its_gate() {
    let project = Sandbox::example().with_plugin();
    add(&project, &["Mock the clock in tests"]);
    add(&project, &["Never mock the clock in tests"]);
    add(&project, &["Set the HTTP timeout to 30 seconds"]);
    add(&project, &["Set the HTTP timeout to 5 seconds"]);
    assert_eq!(
        project.forge(&["dream", "--json"]).json()["contradictions"].as_array().unwrap().len(),
        2
    );
    assert!(project.converse("/forge:dreamer-run", vec![]).text().contains("## Contradictions"));
    project.forge(&["retro"]).exits(2).says("--force");
    assert!(project.converse("/forge:retro --force", vec![]).text().contains("passed its gate"));
    project.forge(&["retro"]).exits(0).says("Mock the clock").says("Saying what a word is");
    let gate = project.forge(&["gate", "12", "--json"]).json();
    let criterion = gate["criteria"].as_array().unwrap().iter().find(|it| it["id"] == "G12-004");
    assert_eq!(criterion.unwrap()["passed"], true, "{gate}");
}

#[test]
fn a_merge_keeps_each_branchs_deletions_and_changes() {
    let mut project = project();
    add(&project, &["Close every cursor", "--tag", "db"]);
    let one = project.read(LESSONS);
    add(&project, &["Drain the queue"]);
    project.commit();
    project.sh("git clone --quiet . ../clone");
    add(&project, &["Pin the base image"]);
    add(&project, &["Close every cursor", "--tag", "theirs"]);
    project.commit();

    project.root = project.home.with_file_name("clone");
    project.write(LESSONS, &one);
    add(&project, &["Close every cursor", "--tag", "ours"]);
    project.commit();
    for (how, tags) in
        [("--no-rebase", ["db", "ours", "theirs"]), ("--rebase", ["db", "theirs", "ours"])]
    {
        project.sh(&format!("git pull --quiet --no-edit {how}"));
        let all = lessons(&project);
        assert_eq!(
            Vec::from_iter(all.iter().map(|it| &it["rule"])),
            ["Close every cursor", "Pin the base image"]
        );
        assert_eq!(all[0]["tags"], json!(tags));
        project.sh("git reset --quiet --hard ORIG_HEAD");
    }
    // With Forge gone, git still merges.
    project.sh(
        "sed -i '/driver/s|/forge|/gone|g' .git/config && git pull --quiet --no-edit --no-rebase",
    );
    assert!(project.read(LESSONS).contains("Pin the base image"));
}

#[test]
fn a_known_lesson_takes_new_details_and_a_slip_in_a_key_is_named() {
    let project = project();
    project.write(LESSONS, "lessons:\n- rule: Close every cursor  # ours\n  why: It leaks\n");
    let again =
        ["lessons", "add", "close every cursor", "--path", "db/", "--tag", "sql", "--why", "Speed"];
    project
        .forge(&again)
        .exits(0)
        .says("weight 3")
        .says(r#"now has paths: ["db/"]"#)
        .says("keeps its own why");
    assert!(edit(&project, "one", "db/a.py").contains("Close every cursor"));
    assert!(
        project.read(LESSONS).contains("# ours") && lessons(&project)[0]["tags"] == json!(["sql"])
    );
    project
        .edit(LESSONS, "why:", "wy:")
        .forge(&["lessons"])
        .exits(2)
        .says("write `why`")
        .says("line 2");
}

#[test]
fn a_commit_is_no_secret_and_what_a_person_takes_out_leaves_no_copy() {
    let project = project();
    let commit = project.sh("git rev-parse HEAD").stdout;
    let rule = format!("Compare timings with {}", commit.trim());
    project.forge(&["lessons", "add", &rule]).says(&rule).omits("credential");
    let key = "Send 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b to the gateway";
    project
        .forge(&["lessons", "add", key])
        .says("Send <redacted> to")
        .says("looked like a credential");

    add(&project, &["Open staging with swordfish"]);
    assert!(told(&project, "one", "SessionStart", json!({})).contains("swordfish"));
    project.forge(&["dream"]).says("swordfish");
    project.edit(LESSONS, "swordfish", "the vault").forge(&["lessons"]).exits(0);
    assert_eq!(project.sh("grep -rl swordfish .git .forge ~/.forge || true").stdout, "");
}

#[test]
fn an_enforced_lesson_holds_only_where_it_says() {
    let project = project();
    for (rule, says) in [
        ("Never use `print` in `src/`", "add `print` to src/"),
        ("Never edit `gen/`", "any change to gen/"),
    ] {
        project.forge(&["lessons", "enforce", &add(&project, &[rule])]).exits(0).says(says);
    }
    for (file, decision) in
        [("src/a.py", json!("deny")), ("tools/a.py", json!(null)), ("gen/a.py", json!("deny"))]
    {
        let input = json!({ "file_path": project.root.join(file).as_str(), "content": "print(1)" });
        let reply = project.hook(
            json!({ "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input }),
        );
        assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], decision, "{file}");
    }
}
