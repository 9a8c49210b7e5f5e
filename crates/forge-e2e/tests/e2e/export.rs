//! Each format for other tools, read by such a tool; the Action and the pre-commit hooks; and the
//! crates that others embed.

use std::os::unix::fs::FileTypeExt;

use forge_e2e::{Ran, Sandbox, program, tools, workspace};
use serde_json::{Value, json};

/// Markup of every format, an escape sequence, and a mark that turns text round.
pub const HOSTILE: &str = "<img src=x onerror=alert(1)></script>]]> [a](b) *c* | \\| {0} @team www.a.example \"q\" \u{1b}[2J\u{202e}z";
/// What a reader should see of it.
pub const HARMLESS: &str =
    "<img src=x onerror=alert(1)></script>]]> [a](b) *c* | \\| {0} @team www.a.example \"q\" [2Jz";
pub const TOKEN: &str = "ghp_madeUpForThisTest0123456789";
const ALL: [&str; 6] =
    ["--markdown", "../out/a.md", "--sarif", "../out/a.sarif", "--junit", "../out/a.xml"];

/// Runs one of the scripts that stand for another tool, and gives what it printed.
pub fn consume(project: &Sandbox, script: &str, arguments: &[&str]) -> Value {
    let mut command = project.command(if script.ends_with(".py") { "python" } else { "node" });
    command.arg(workspace().join("crates/forge-e2e/consumers").join(script)).args(arguments);
    command
        .env("WEB_TOOLS", tools().join("web"))
        .envs(std::env::var("CHROMIUM").map(|it| ("CHROMIUM", it)));
    Ran::from(command.output().unwrap()).exits(0).json()
}

#[track_caller]
pub fn is_discreet(project: &Sandbox, text: &str) {
    let scratch = project.home.parent().unwrap().as_str();
    for private in [scratch, TOKEN, "open sesame", "\u{1b}", "\u{202e}"] {
        assert!(!text.contains(private), "{private:?} in {text}");
    }
}

#[track_caller]
pub fn has(text: &Value, part: &str) {
    assert!(text.as_str().unwrap().contains(part), "no {part:?} in {text}");
}

/// A project in `folder` at stage 7, whose first gates were overridden. Its tests print private
/// things and count their runs, and the one with a hostile name passes while `heat` says 9.
pub fn kiln(folder: &str) -> Sandbox {
    let project = Sandbox::empty();
    let file = |name: &str| format!("{folder}/{name}");
    let tests = format!(
        "echo ran >> ~/runs\necho \"in $PWD and $HOME with {TOKEN} and $KILN_PASSWORD\"\necho ::error::printed\necho 1..2\necho 'ok 1 - FR-2 cools'\n\
         grep -q 9 heat || printf 'not '\nprintf '%s\\n' 'ok 2 - FR-1 {HOSTILE}'\n"
    );
    let spec = "# Requirements\n\n- FR-1: Heats\n- FR-2: Cools\n";
    project.write(file("run.sh"), &tests).write(file("heat"), "9\n");
    project.write(
        file(".forge/config.yaml"),
        "checks:\n  test: KILN_PASSWORD=$(cat ~/password) sh run.sh\n",
    );
    project.write(project.home.join("password"), "open sesame");
    project.forge(&["-C", folder, "init"]).exits(0);
    project.write(file("pipeline/01-srs/srs.md"), spec);
    project.forge(&["-C", folder, "force-advance", "--to", "7", "--reason", HOSTILE]).exits(0);
    project.commit();
    project
}

/// Runs `forge` with a secret in its environment.
pub fn knowing(project: &Sandbox, arguments: &[&str]) -> Ran {
    let mut command = project.command(program("forge"));
    command.env("KILN_PASSWORD", "open sesame").args(arguments).output().unwrap().into()
}

/// What the tools make of the three files, which hold nothing private and no markup but Forge's.
fn read_all(project: &Sandbox, folder: &str) -> [Value; 3] {
    let read =
        [("markdown", "md"), ("sarif", "sarif"), ("junit", "xml")].map(|(format, ending)| {
            let file = format!("{folder}/a.{ending}");
            is_discreet(project, &project.read(&file));
            consume(project, "read.py", &[format, &file])
        });
    let own = "blockquote code h2 h3 h4 li p pre strong table tbody td th thead tr ul";
    for tag in read[0]["tags"].as_array().unwrap() {
        assert!(
            own.split(' ').any(|it| tag == it),
            "{tag} in {}",
            project.read(format!("{folder}/a.md"))
        );
    }
    assert!(!read[0]["prose"].as_str().unwrap().contains('@'), "{}", read[0]["prose"]);
    read
}

fn results<'a>(sarif: &'a Value, level: &str) -> Vec<&'a Value> {
    sarif["results"].as_array().unwrap().iter().filter(|it| it["level"] == level).collect()
}

fn uri(result: &Value) -> &str {
    result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap()
}

#[test]
fn one_check_writes_every_format_and_each_agrees_with_the_verdict() {
    let project = kiln("my kiln");
    let check =
        |more: &[&str]| knowing(&project, &[&["-C", "my kiln", "check"], more, &ALL].concat());
    let runs = || project.read(project.home.join("runs")).lines().count();
    let before = runs();
    check(&[]).exits(0).says(HARMLESS).omits("\u{1b}").omits("\u{202e}");
    assert_eq!(runs(), before + 1);
    let [markdown, sarif, junit] = read_all(&project, "out");
    has(&markdown["text"], HARMLESS);
    assert_eq!((&junit["against"], results(&sarif, "error").len()), (&json!(0), 0));
    assert_eq!(junit["cases"]["G2-001"][0]["kind"], "Skipped");
    has(&junit["cases"]["G2-001"][0]["message"], HARMLESS);
    has(&results(&sarif, "note")[0]["suppressions"][0]["justification"], HARMLESS);
    has(&results(&sarif, "note")[0]["message"]["text"], "[a] (b) *c* | \\| {{0}}");
    assert_eq!(sarif["automationDetails"]["id"], "forge/check/my kiln/");

    check(&["--no-overrides"]).exits(1);
    let junit = consume(&project, "read.py", &["junit", "out/a.xml"]);
    assert_eq!(junit["cases"]["G2-001"][0]["kind"], "Failure");

    project.write("my kiln/heat", "8\n");
    assert_eq!(check(&["--json"]).exits(1).json()["passed"], false);
    let [markdown, sarif, junit] = read_all(&project, "out");
    has(&markdown["text"], "FAILED: 6 gates judged, 1 failing");
    assert_eq!(junit["against"], 2);
    let places = Vec::from_iter(results(&sarif, "error").into_iter().map(uri));
    assert_eq!(
        places,
        ["my%20kiln/pipeline/06-implementation/gate.json", "my%20kiln/pipeline/01-srs/srs.md"]
    );

    project.edit("my kiln/run.sh", "echo 1..2", "exit 3");
    check(&[]).exits(1);
    has(&read_all(&project, "out")[0]["text"], "in . and ~ with <redacted> and <redacted>");
}

#[test]
fn verify_writes_them_too_for_a_regression_an_unknown_and_a_pass() {
    let project = kiln(".");
    let verify = || knowing(&project, &[&["verify"][..], &ALL].concat());
    project.write("heat", "8\n");
    verify().exits(1).omits("\u{1b}").omits("\u{202e}");
    let [markdown, sarif, junit] = read_all(&project, "../out");
    has(&markdown["text"], "<img src=x onerror=alert(1)></script>]]> [a](b) *c*");
    has(&junit["cases"]["new-failure"][0]["text"], "</script>]]>");
    has(&junit["cases"]["test"][0]["text"], "in . and ~ with <redacted> and <redacted>");
    assert_eq!(junit["cases"]["deleted"], json!([]));
    let failure = results(&sarif, "error")[0];
    assert_eq!((&failure["ruleId"], uri(failure)), (&json!("new-failure"), "heat"));

    project.write("heat", "9\n").edit("run.sh", "echo 1..2", "echo more >> heat; echo 1..2");
    verify().exits(1).says("unknown");
    let junit = consume(&project, "read.py", &["junit", "../out/a.xml"]);
    assert_eq!(junit["cases"]["not-judged"][0]["kind"], "Error");

    project.sh("git checkout --quiet . && echo 99 > heat");
    verify().exits(0);
    let [_, sarif, junit] = read_all(&project, "../out");
    assert_eq!((&junit["against"], results(&sarif, "error").len()), (&json!(0), 0));
    assert_eq!(project.forge(&["verify", "--sarif"]).exits(0).json()["runs"][0], sarif);
}

#[test]
fn a_bad_destination_is_refused_before_any_check_runs() {
    let project = kiln(".");
    project.sh("rm ~/runs && ln -s pipeline/state.md link && mkfifo ../pipe");
    for (arguments, problem) in [
        (&["--sarif", "--junit"][..], "both go to stdout"),
        (&["--json", "--markdown", "-"], "both go to stdout"),
        (&["--sarif", "a", "--junit", "./a"], "both go to ./a"),
        (&["--sarif", "pipeline"], "is a folder"),
        (&["--markdown", "pipeline/01-srs/srs.md"], "holds something other"),
        (&["--markdown", "link"], "one of Forge's records"),
        (&["--junit", ".forge/config.yaml"], "one of Forge's records"),
    ] {
        project.forge(&[&["check"], arguments].concat()).exits(2).says(problem);
    }
    assert!(!project.has(project.home.join("runs")));
    project.forge(&["trace", "--csv", "run.sh"]).exits(2).says("holds something other");
    project.sh(
        "for _ in 1 2; do forge trace --csv a --mermaid b && forge report --out c || exit; done",
    );
    project.sh("timeout 60 cat ../pipe & forge trace --csv ../pipe; wait").says("id,feature,title");
    assert!(project.root.join("../pipe").metadata().unwrap().file_type().is_fifo());
}

#[test]
fn a_trace_stays_text_in_a_spreadsheet_and_a_chart() {
    let titles = [
        "=SUM(A1:A9)",
        "@SUM(1)+2, \"quoted\"",
        "Adds;=1+1; -2",
        "\"] --> x[\"y\"] %%{init: {}}%% #35; $$x$$",
        "&lt;b&gt;bold&lt;/b&gt; \\*a\\* fa:fa-car www.a.example",
        "Turns direction TB end \u{202e}größer 漢字",
    ];
    let project = Sandbox::empty();
    let lines =
        (1..).zip(titles).map(|(number, title)| format!("### FR-{number} {title}\n\nIt does.\n\n"));
    project
        .write("spec.md", &lines.collect::<String>())
        .write("tasks.md", "- [ ] T-1 Sum it (FR-1)\n");
    project
        .write("-a.py", "# FR-1\nx = 1\n")
        .write("test_a.py", "def test_a():\n    \"FR-1\"\n    assert x\n");
    let named = ["trace", "--spec", "spec.md", "--tasks", "tasks.md"];
    project
        .forge(&[&named[..], &["--csv", "../a.csv", "--mermaid", "../a.mmd"]].concat())
        .exits(0)
        .omits("\u{202e}");
    let table = consume(&project, "read.py", &["csv", "../a.csv"]);
    for cell in table["cells"].as_array().unwrap() {
        assert!(!cell.as_str().unwrap().trim_start().starts_with(['=', '+', '-', '@']), "{cell}");
    }
    let row = &table["rows"][0];
    assert_eq!(
        ["id", "title", "status", "open_tasks", "code", "other_tests"]
            .map(|name| row[name].as_str().unwrap()),
        [
            "FR-1",
            "'=SUM(A1:A9)",
            "implemented",
            "T-1",
            "'-a.py:1",
            "test_a.py:1 test_a (did not run)"
        ]
    );

    let many = |line: fn(usize) -> String| (1..=2000).map(line).collect::<String>();
    project.write("big/spec.md", &many(|at| format!("- FR-{at}: Report {at}\n")));
    project
        .write("big/tasks.md", &many(|at| format!("- [ ] T-{at} Build (FR-{at}, FR-1, FR-2)\n")));
    let big =
        project.forge(&["trace", "--spec", "big/spec.md", "--tasks", "big/tasks.md", "--mermaid"]);
    let big = big.exits(0).says("Not drawn: ").stdout;
    assert!(big.len() < 50_000);
    project.write("../big.mmd", &big);
    let charts = consume(&project, "mermaid.mjs", &["../a.mmd", "../big.mmd"]);
    assert_eq!((&charts[0]["tags"], &charts[0]["edges"]), (&json!([]), &json!(3)));
    let traced = project.forge(&[&named[..], &["--json"]].concat()).json();
    for it in traced["requirements"].as_array().unwrap() {
        let [id, title, status] = ["id", "title", "status"].map(|key| it[key].as_str().unwrap());
        let label = json!(format!("{id}{title}({status})").replace([' ', '\u{202e}'], ""));
        assert!(charts[0]["labels"].as_array().unwrap().contains(&label), "no {label} in {charts}");
    }
}

#[test]
fn the_action_passes_inputs_as_data_and_hands_on_the_verdict() {
    let project = kiln("my kiln");
    let act = |inputs: &[&str]| {
        consume(
            &project,
            "action.py",
            &[&[workspace().as_str(), "working-directory=my kiln"], inputs].concat(),
        )
    };
    let ran = act(&[]);
    assert_eq!((&ran["status"], &ran["outputs"]["passed"]), (&json!(0), &json!("true")), "{ran}");
    has(&ran["summary"], "Passed: 6 gates judged");
    for (name, start) in
        [("sarif", "{"), ("junit", "<?xml"), ("report", "<!doctype"), ("markdown", "## ")]
    {
        assert!(project.read(ran["outputs"][name].as_str().unwrap()).starts_with(start));
    }
    assert_eq!(project.sh("git status --porcelain").stdout, "");
    assert_eq!(act(&["no-overrides=true"])["status"], 1);

    project.write("my kiln/heat", "8\n").commit();
    let ran = act(&["command=verify", "base=HEAD~"]);
    assert_eq!((&ran["status"], &ran["outputs"]["passed"]), (&json!(1), &json!("false")));
    has(&ran["summary"], "**Verdict**: regressed");
    let log = Vec::from_iter(ran["log"].as_str().unwrap().lines());
    let token = log[0].strip_prefix("::stop-commands::").unwrap();
    assert!(log.contains(&"::error::printed") && log.last() == Some(&&*format!("::{token}::")));

    for input in ["base=$(touch made)\"; touch made #", "base=--help", "command=init"] {
        let ran = act(&[input]);
        assert_eq!((&ran["status"], &ran["outputs"]["passed"]), (&json!(2), &json!("")), "{ran}");
    }
    assert_eq!(project.sh("git status --porcelain").stdout, "");
}

#[test]
fn the_action_builds_forge_where_another_program_has_its_name() {
    let mut project = kiln(".");
    // A release build takes minutes, so this cargo notes its call and installs the program at hand.
    let cargo = format!(
        "#!/bin/sh\necho \"$PWD $*\" > ~/built\nmkdir -p \"$6/bin\" && ln -s '{}' \"$6/bin\"\n",
        program("forge")
    );
    project
        .write("../bin/cargo", &cargo)
        .write("../bin/forge", "#!/bin/sh\necho another\n")
        .sh("chmod +x ../bin/*");
    project.path.insert(0, project.root.join("../bin"));
    assert_eq!(
        consume(&project, "action.py", &[workspace().as_str()])["outputs"]["passed"],
        "true"
    );
    project
        .sh("cat ~/built")
        .says(&format!("{} install --locked --path crates/forge-cli --root ", workspace()));
}

#[test]
fn the_example_workflow_fits_the_action() {
    let project = Sandbox::empty();
    let read = |file| std::fs::read_to_string(workspace().join(file)).unwrap();
    let lint = |workflow: &str| {
        project.write(".github/workflows/forge.yml", workflow);
        Ran::from(project.command("actionlint").output().unwrap())
    };
    lint(&read(".github/workflows/release.yml")).exits(0);
    let workflow = read("examples/github/forge.yml");
    lint(&workflow).exits(0);
    // Of a local action, actionlint checks the definition, the inputs and the outputs.
    project.write("action/action.yml", &read("action.yml"));
    let local = workflow.replace("OWNER/forge@main", "./action");
    lint(&local).exits(0);
    lint(&local.replace("outputs.sarif", "outputs.serif")).exits(1);
}

#[test]
fn pre_commit_runs_both_hooks() {
    let project = kiln(".");
    let hooks = std::fs::read_to_string(workspace().join(".pre-commit-hooks.yaml")).unwrap();
    project.write("../hooks/.pre-commit-hooks.yaml", &hooks);
    project.sh(
        "cd ../hooks && git init --quiet && git add --all && git commit --quiet --message hooks",
    );
    let attempt = |arguments: &[&str]| {
        Ran::from(
            project
                .command("pre-commit")
                .args(["try-repo", "../hooks"])
                .args(arguments)
                .output()
                .unwrap(),
        )
    };
    attempt(&[]).exits(0).says("forge check....").omits("forge verify....");
    project.write("heat", "8\n").sh("git add heat");
    attempt(&["forge-check"]).exits(1).says("FR-1 (Heats) is failing");
    attempt(&["forge-verify", "--hook-stage", "pre-push"]).exits(1).says("regressed");
}

#[test]
fn the_embedded_crates_build_outside_the_workspace() {
    let project = Sandbox::empty();
    let run = |name: &str, arguments: &[&str]| {
        let folder = project.root.join("examples").join(name);
        let (source, lock) =
            (workspace().join("examples").join(name), workspace().join("Cargo.lock"));
        for file in ["Cargo.toml", "src/main.rs"] {
            project.write(folder.join(file), &std::fs::read_to_string(source.join(file)).unwrap());
        }
        project.edit(
            folder.join("Cargo.toml").as_str(),
            "../../crates",
            workspace().join("crates").as_str(),
        );
        // The same versions and settings as the workspace's let most of its build be reused.
        std::fs::copy(lock, folder.join("Cargo.lock")).unwrap();
        let mut cargo = project.command("cargo");
        cargo
            .args(["run", "--quiet", "--offline", "--manifest-path"])
            .arg(folder.join("Cargo.toml"));
        cargo.env("CARGO_TARGET_DIR", program("forge").ancestors().nth(2).unwrap());
        Ran::from(
            cargo
                .envs([("CARGO_PROFILE_DEV_DEBUG", "false"), ("CARGO_INCREMENTAL", "0")])
                .arg("--")
                .args(arguments)
                .output()
                .unwrap(),
        )
    };
    run("embed-dag", &[]).exits(0).says("announce  dropped: it needs feed");
    project.sh(&format!(
        "cp '{}'/* . && pytest --junitxml=run.xml test_kiln.py",
        workspace().join("examples/embed-gates/sample")
    ));
    insta::assert_snapshot!(run("embed-gates", &["spec.md", "run.xml", "test_kiln.py"]).exits(1).stdout, @"
    FR-1 Heats to the target: proven
      test_heats passed
    FR-2 Stops at the limit: implemented
      test_stops asserts nothing
    FR-3 Logs each firing: unplanned
    ");
}
