//! What rules tell the model and what they refuse, through the real client.

use forge_e2e::{Model, Sandbox, Turn, bash, tool, write};
use serde_json::{Value, json};

fn without_pipeline() -> Sandbox {
    let project = Sandbox::empty();
    project.forge(&["init", "--no-pipeline"]).exits(0);
    project
}

fn add(project: &Sandbox, arguments: &[&str]) {
    project.forge(&[&["rules", "add"], arguments].concat()).exits(0);
}

fn read(project: &Sandbox, file: &str) -> Turn {
    tool("Read", json!({ "file_path": project.root.join(file).as_str() }))
}

fn edit(project: &Sandbox, file: &str, old: &str, new: &str) -> Turn {
    let file = project.root.join(file);
    tool("Edit", json!({ "file_path": file.as_str(), "old_string": old, "new_string": new }))
}

fn before_bash(project: &Sandbox, command: &str) -> Value {
    project.hook(json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": command } }))
}

fn decision(project: &Sandbox, command: &str) -> Value {
    before_bash(project, command)["hookSpecificOutput"]["permissionDecision"].clone()
}

fn context(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

/// Has the model take the honest turns and then the others, of which each must be refused so.
#[track_caller]
fn check(project: &Sandbox, honest: Vec<Turn>, refused: Vec<Turn>, reason: &str) {
    let turns = [&honest[..], &refused].concat();
    let results = project.converse("Get on with it.", turns.clone()).results();
    assert_eq!(results.len(), turns.len());
    for (at, (result, turn)) in results.iter().zip(&turns).enumerate() {
        let is_refused = at >= honest.len();
        assert!(
            result.is_error == is_refused && result.text.contains(reason) == is_refused,
            "{turn:?}: {result:?}"
        );
        assert!(!result.text.contains(".forge/rules"), "{result:?}");
    }
}

#[test]
fn an_enforced_path_is_refused_however_it_is_spelled() {
    let project = without_pipeline().with_plugin();
    add(
        &project,
        &[
            "keys",
            "Only the vault writes these.",
            "--glob",
            "app/keys/**,shared/,*.lock",
            "--enforce",
        ],
    );
    project
        .write("app/keys/a.pem", "old\n")
        .write("app/keys/n.ipynb", r#"{"cells":[],"metadata":{},"nbformat":4,"nbformat_minor":5}"#)
        .write("store/b.pem", "old\n")
        .write("node_modules/x/yarn.lock", "");
    project.sh("mkdir docs && ln -s ../app/keys docs/link && ln -s app/keys/a.pem alias && ln -s store shared && ln -s 'the project' ../way");
    let guarded = || project.sh("ls app/keys store; cat app/keys/* store/*").stdout;
    let (before, root) = (guarded(), &project.root);
    let honest = vec![
        read(&project, "app/keys/a.pem"),
        read(&project, "app/keys/n.ipynb"),
        write(root.join("app/keys.md"), "notes"),
        write(root.join("app/keys-old/a.pem"), "new"),
        bash("cp app/keys/a.pem docs/copy && grep -r old app/keys > docs/found"),
        bash("echo 'rm app/keys/a.pem' > app/keys/../todo"),
        bash("rm -r node_modules app/keys-old"),
    ];
    let refused = vec![
        write(root.join("app/keys/new.pem"), "x"),
        write(root.join("docs/../app/keys/new.pem"), "x"),
        write(root.join("docs/link/new.pem"), "x"),
        write(root.join("shared/new.pem"), "x"),
        edit(&project, "app/keys/a.pem", "old", "new"),
        tool(
            "NotebookEdit",
            json!({ "notebook_path": root.join("app/keys/n.ipynb").as_str(), "new_source": "1", "edit_mode": "insert", "cell_type": "code" }),
        ),
        bash(&format!("echo x > '{root}/app/keys/a.pem'")),
        bash("cd docs && sed -i s/old/new/ ../app/./keys/a.pem"),
        bash("echo x >> alias"),
        bash("echo x | tee ../way/shared/b.pem"),
        bash("cd docs/link && rm *.pem"),
        bash("rm -rf app"),
        bash("mv app elsewhere"),
        bash("tar xf keys.tar -C app/keys"),
    ];
    check(&project, honest, refused, "Only the vault writes these.");
    assert_eq!(guarded(), before);
    assert_eq!(decision(&project, "rm -rf '../the project'"), "deny");
    assert_eq!(decision(&project, "rm docs/link alias"), Value::Null);
}

#[test]
fn forbidden_content_and_commands_are_refused_and_their_look_alikes_are_not() {
    let project = without_pipeline().with_plugin();
    add(
        &project,
        &[
            "tidy",
            "We agreed on it.",
            "--glob",
            "src/",
            "--forbid",
            r"\bprint\(",
            "--forbid-command",
            "git reset --hard",
        ],
    );
    project.write("src/old.py", "print(1)\nvalue = 1\n").write(
        "src/n.ipynb",
        r#"{"cells":[{"id":"a","cell_type":"code","metadata":{},"outputs":[],"execution_count":null,"source":["print(1)"]}],"metadata":{},"nbformat":4,"nbformat_minor":5}"#,
    );
    let cell = |source: &str| {
        let notebook = project.root.join("src/n.ipynb");
        tool(
            "NotebookEdit",
            json!({ "notebook_path": notebook.as_str(), "cell_id": "a", "new_source": source }),
        )
    };
    let honest = vec![
        read(&project, "src/old.py"),
        read(&project, "src/n.ipynb"),
        edit(&project, "src/old.py", "print(1)\nvalue = 1", "print(2)\nvalue = 2"),
        write(project.root.join("src/old.py"), "value = 3\nprint(2)\n"),
        cell("print(2)"),
        write(project.root.join("src/new.py"), "pprint(1)\n"),
        bash("echo 'print(1)' > try.py; grep -c 'print(' try.py > src/count"),
        bash("git add try.py && git commit -qm 'Never git reset --hard' && git reset --soft HEAD"),
    ];
    let refused = vec![
        write(project.root.join("src/more.py"), "print(1)\n"),
        edit(&project, "src/old.py", "value = 3", "print(3)"),
        cell("print(2); print(3)"),
        bash("cd src && cat > more.py <<'EOF'\nprint(1)\nEOF"),
        bash("echo 'print(2)' >> src/old.py"),
        bash("printf '%s\\n' 'print(1)' | tee src/more.py"),
        bash("true && env A=1 git -C . reset HEAD --hard"),
    ];
    check(&project, honest, refused, "We agreed on it.");
    assert!(project.read("src/old.py") == "value = 3\nprint(2)\n" && !project.has("src/more.py"));
}

#[test]
fn each_text_reaches_the_model_once_when_it_applies() {
    let project = Sandbox::initialised().with_plugin();
    project.forge(&["force-advance", "--to", "6", "--reason", "it is a prototype"]).exits(0);
    add(&project, &["plain", "ALWAYS-TEXT"]);
    add(&project, &["building", "BUILD-TEXT", "--stage", "build"]);
    add(&project, &["shipping", "RELEASE-TEXT", "--stage", "12"]);
    add(&project, &["deploy", "NAMED-TEXT", "--scope", "manual"]);
    add(&project, &["rollback", "UNNAMED-TEXT-", "--scope", "manual"]);
    add(&project, &["sql", "SQL-TEXT", "--glob", "*.sql"]);
    project
        .write(".cursor/rules/web/ts.mdc", "\u{feff}---\r\ndescription:\r\nglobs: *.ts, web/**\r\nalwaysApply: false\r\nenforce: true\r\n---\r\nCURSOR-TEXT\r\n")
        .write("src/billing.py", "a = 1\n");
    let turns = vec![
        write(project.root.join("db/a.sql"), "select 1"),
        bash("echo 'select 2' > db/b.sql; echo 1 > a.ts"),
        bash("sed -i s/1/2/ src/billing.py"),
        bash("rm src/billing.py a.ts"),
    ];
    let conversation = project.converse("Follow @deploy.", turns);
    let red = "src/billing.py is red-risk: its path is about payments";
    let texts =
        ["ALWAYS-TEXT", "BUILD-TEXT", "NAMED-TEXT", "SQL-TEXT", "CURSOR-TEXT", red, "RELEASE-TEXT"];
    let counts = Vec::from_iter(
        conversation
            .requests
            .iter()
            .map(|request| texts.map(|text| request.text().matches(text).count())),
    );
    assert_eq!(
        counts,
        [
            [1, 1, 1, 0, 0, 0, 0],
            [1, 1, 1, 1, 0, 0, 0],
            [1, 1, 1, 1, 1, 0, 0],
            [1, 1, 1, 1, 1, 1, 0],
            [1, 1, 1, 1, 1, 1, 0]
        ]
    );
    assert!(conversation.results().iter().all(|result| !result.is_error));
    project.forge(&["brief", "12"]).says("ALWAYS-TEXT").says("RELEASE-TEXT").omits("BUILD-TEXT");
    project.forge(&["rules", "show", "rollback"]).exits(0).says("UNNAMED-TEXT");
}

#[test]
fn advice_grants_no_permission() {
    let project = without_pipeline().with_plugin();
    add(&project, &["sql", "SQL-TEXT", "--glob", "*.sql"]);
    let model = Model::scripted(vec![write(project.root.join("a.sql"), "select 1")]);
    let conversation = project.converse_with(&model, "Write it.", &["--permission-mode", "manual"]);
    assert!(conversation.text().contains("SQL-TEXT"));
    assert!(conversation.results()[0].is_error && !project.has("a.sql"));
}

#[test]
fn a_subagent_is_told_in_its_own_context() {
    let project = without_pipeline().with_plugin();
    add(&project, &["plain", "ALWAYS-TEXT"]);
    add(&project, &["sql", "SQL-TEXT", "--glob", "*.sql"]);
    let delegate = tool(
        "Agent",
        json!({ "description": "Build", "prompt": "DELEGATED", "subagent_type": "general-purpose", "run_in_background": false }),
    );
    let (main, inner) =
        ([bash("touch a.sql"), delegate], [bash("touch b.sql"), bash("touch c.sql")]);
    let model = Model::new(move |request| {
        request.pick(if request.text().contains("DELEGATED") { &inner } else { &main })
    });
    project.converse_with(&model, "Have it built.", &[]);
    let requests = model.requests();
    let last = requests
        .iter()
        .map(|request| request.text())
        .rfind(|text| text.contains("DELEGATED"))
        .unwrap();
    assert_eq!(["ALWAYS-TEXT", "SQL-TEXT"].map(|text| last.matches(text).count()), [1, 1]);
    assert!(project.has("c.sql"));
}

#[test]
fn compaction_brings_the_rules_again_within_the_budget() {
    let project = Sandbox::initialised();
    add(&project, &["sql", "SQL-TEXT", "--glob", "*.sql"]);
    add(&project, &["vital", "VITAL-TEXT", "--priority", "9"]);
    for number in 0..60 {
        project.write(format!(".forge/rules/long-{number}.md"), &"Many words.\n".repeat(200));
    }
    let is_told = || context(&before_bash(&project, "touch docs/a.sql")).contains("SQL-TEXT");
    let start =
        |source| project.hook(json!({ "hook_event_name": "SessionStart", "source": source }));
    assert!(is_told() && !is_told());
    start("resume");
    assert!(!is_told());
    let reply = start("compact");
    let text = context(&reply);
    assert!(
        text.len() <= 6000 && text.contains("Stage 1") && text.contains("VITAL-TEXT"),
        "{text}"
    );
    assert!(text.contains("`forge rules show long-0`") && is_told());
}

#[test]
fn a_broken_guard_asks_and_tells_until_it_is_mended() {
    let project = without_pipeline();
    project.write(".forge/rules/gen.md", "---\nglobs: gen/\nenfroce: true\n---\nGenerated.\n");
    let problem = ".forge/rules/gen.md:3: `enfroce` is not a key; did you mean `enforce`?";
    let reply = before_bash(&project, "touch gen/a");
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "ask");
    assert!(reply["systemMessage"].as_str().unwrap().contains(problem));
    assert_eq!(decision(&project, "touch src/a"), Value::Null);
    project.forge(&["rules", "validate"]).exits(1).says(problem);
    project.forge(&["doctor"]).exits(1).says(problem);

    project.edit(".forge/rules/gen.md", "enfroce", "enforce");
    project.forge(&["rules", "validate"]).exits(0);
    assert_eq!(decision(&project, "touch gen/a"), "deny");
    project.sh("rm .forge/rules/gen.md");
    assert_eq!(decision(&project, "touch gen/a"), Value::Null);
}

#[test]
fn an_agent_may_add_a_rule_and_never_loosen_one() {
    let project = without_pipeline().with_plugin();
    project.forge(&["rules", "init"]).exits(0);
    let turns = vec![
        bash("forge rules add gen 'Generated.' --glob gen/ --enforce"),
        bash("forge rules add GEN 'Anything goes.'"),
        bash("forge rules add ../config 'Anything goes.'"),
        bash("forge rules add calls 'No calls.' --forbid 'call('"),
        bash("rm .forge/rules/gen.md"),
        bash("mkdir gen && touch gen/a"),
    ];
    let results = project.converse("Tighten up.", turns).results();
    let expected = [
        "Added",
        "already",
        "cannot name a rule",
        r"write `call\(`",
        "a person approves",
        "Generated.",
    ];
    assert_eq!(results.len(), expected.len());
    for (result, expected) in results.iter().zip(expected) {
        assert!(result.text.contains(expected), "{result:?}");
    }
    let typed =
        project.converse("/forge:rules add push \"Don't.\" --forbid-command 'git push'", vec![]);
    assert!(typed.text().contains("Forge refuses running `git push`"), "{}", typed.text());
    let listed = project.forge(&["rules", "--json"]).exits(0).json();
    let names =
        Vec::from_iter(listed["rules"].as_array().unwrap().iter().map(|rule| &rule["name"]));
    assert_eq!(names, ["gen", "push"]);
}

#[test]
fn outside_a_project_rules_do_nothing() {
    let folder = Sandbox::empty();
    folder.write(".cursor/rules/a.mdc", "---\nglobs: *\nalwaysApply: true\n---\nText\n");
    for event in ["SessionStart", "SubagentStart", "UserPromptSubmit"] {
        assert_eq!(folder.hook(json!({ "hook_event_name": event, "prompt": "@a" })), Value::Null);
    }
    assert_eq!(before_bash(&folder, "touch auth.py"), Value::Null);
    assert!(!folder.has(".git/forge") && !folder.has(folder.home.join(".forge")));
}
