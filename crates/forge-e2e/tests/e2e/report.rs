//! `forge report`, read in Chromium.

use forge_e2e::{Model, Sandbox, bash, error, say};
use serde_json::{Value, json};

use crate::export::{HARMLESS, HOSTILE, TOKEN, consume, has, is_discreet, kiln, knowing};
use crate::task::shop;

/// Writes the page and reads it, with what must hold of every page.
fn open(project: &Sandbox, queries: &[&str]) -> Value {
    let files = || project.sh("git status --porcelain --ignored").stdout;
    let before = files();
    let written = knowing(project, &["report", "--json"]).exits(0).json();
    assert_eq!(files(), before);
    let path = written["path"].as_str().unwrap();
    is_discreet(project, &project.read(path));
    let seen = consume(project, "page.mjs", &[&[path], queries].concat());
    for (key, expected) in [
        ("requests", json!([])),
        ("errors", json!([])),
        ("links", json!([])),
        ("tags", json!(["script"])),
        ("refused", json!(["img-src", "script-src-attr"])),
        ("narrowWidth", json!(360)),
    ] {
        assert_eq!(seen[key], expected, "{key}");
    }
    assert_ne!(seen["grounds"][0], seen["grounds"][1]);
    assert!(
        [0, 1].iter().all(|&at| seen["contrast"][at].as_f64().unwrap() >= 4.5),
        "{}",
        seen["contrast"]
    );
    seen
}

/// The page's text, with no browser.
fn text(project: &Sandbox) -> Value {
    project.forge(&["report", "--out", "-"]).exits(0).stdout.into()
}

#[test]
fn it_shows_what_is_recorded_as_text_and_says_when_that_is_about_another_tree() {
    let project = kiln(".");
    project.edit("pipeline/01-srs/srs.md", "- FR-2: Cools\n", "");
    project.forge(&["accept", "FR-2", "--reason", &format!("Cooling is out. {HOSTILE}")]).exits(0);
    project.write("heat", "8\n");
    knowing(&project, &["verify"]).exits(1);
    project.sh("rm ~/runs");
    let seen = open(&project, &["ONERROR fr-1", "cools"]);
    assert!(!project.has(project.home.join("runs")));
    let sections = &seen["sections"];
    has(&sections["top"], "1 requirement failing");
    has(&sections["top"], "The latest change did not pass");
    has(&sections["pipeline"], "7 Evaluation in progress");
    has(&sections["decisions"], &format!("by tester {HARMLESS}"));
    has(&sections["decisions"], "FR-2 dropped accepted");
    has(&sections["evidence"], "regressed heat about these files");
    has(&sections["evidence"], "in . and ~ with <redacted> and <redacted>");
    has(&sections["trace"], "<img src=x onerror=alert(1)></script>");
    assert_eq!([0, 1].map(|at| &seen["searches"][at]["rows"]), [&json!(["FR-1"]), &json!([])]);

    // Neither a commit nor a paper makes another tree, and an edit of the code does.
    project.write("pipeline/07-evaluation/test-results.md", "Seen.\n").commit();
    has(&text(&project), "about these files");
    project.write("heat", "7\n");
    has(&text(&project), "another tree, which differs from today's in 1 file: heat");
    has(&text(&project), "No test has run on these files");
}

#[test]
fn a_document_that_changed_after_its_gate_is_named() {
    let project = Sandbox::example();
    assert!(!text(&project).as_str().unwrap().contains("edited since"));
    project.edit("pipeline/01-srs/srs.md", "Count words", "Count letters");
    has(&text(&project), "<code>pipeline/01-srs/srs.md</code> is not as the gate saw it");
    project.forge(&["report", "--out", "../new/page.html"]).exits(0).says("new/page.html");
    assert!(project.read("../new/page.html").contains("1 document edited since being judged"));

    project.sh("rm -rf .git .forge pipeline");
    has(&text(&project), "This project has no pipeline");
    has(&text(&project), "No spec defines a requirement");
}

#[test]
fn two_thousand_requirements_are_all_searched() {
    let project = Sandbox::empty();
    let many = |line: fn(usize) -> String| (1..=2000).map(line).collect::<String>();
    project.write("specs/a/spec.md", &many(|at| format!("- FR-{at}: Report {at}\n")));
    let tasks = many(|at| format!("- [ ] T-{at} Build part{at}x (FR-{})\n", at.min(1999)));
    project.write("specs/a/tasks.md", &tasks).write("src/ledger.py", "# FR-1500\nx = 1\n");
    let seen = open(&project, &["part1998x", "LEDGER.py", "report 2000", "report"]);
    let last = |it: &Value| it["rows"].as_array().unwrap().last().unwrap().clone();
    ["FR-1998", "FR-1500", "FR-2000", "FR-50"]
        .iter()
        .enumerate()
        .for_each(|(at, id)| has(&last(&seen["searches"][at]), id));
    assert_eq!(seen["searches"][0]["status"], "1 of 2000 requirements");
    assert_eq!(seen["first"]["status"], "2000 requirements; the first 50 are shown");
    has(&last(&seen["firstFilter"]), "FR-2000");
    has(&last(&seen["more"]), "FR-200");
    assert_eq!(seen["rowsWithoutScript"], 2000);
}

#[test]
fn each_kind_of_run_has_its_graph_its_timeline_and_its_cost() {
    let project = shop();
    let flow = "inputs: {note: {default: none}}\nnodes:\n  - {id: list, run: echo a}\n  - {id: ask, depends_on: [list], prompt: ASK, tools: none}\n  \
                - {id: broken, depends_on: [list], run: 'echo \"<b>$HOME\"; exit 3'}\n  - {id: last, depends_on: [list, ask, broken], run: echo b}\n  \
                - {id: refused, prompt: REFUSE, tools: none}\n";
    let hats = "loop:\n  hats:\n    planner:\n    builder: { job: build, triggers: [work.start, again], pass: task.done, fail: again }\n";
    project.write(".forge/workflows/it.yaml", flow).write("BACKLOG.md", "- [ ] B-1 Add a file\n");
    project.write(".forge/config.yaml", &(project.read(".forge/config.yaml") + hats));
    project.forge(&["init"]).exits(0);
    project.write("pipeline/01-srs/srs.md", "- FR-1: Counts\n");
    project.write(
        "pipeline/05-plan/task-dag.md",
        "- [ ] T-1 First (FR-1)\n- [ ] T-2 Second (FR-1), depends on T-1\n",
    );
    project.forge(&["force-advance", "--to", "6", "--reason", "it is a trial"]).exits(0);
    project.commit();
    let adds =
        |name: &str| vec![bash(&format!("echo true > tests/{name}.case")), say("Subject: Add it")];
    let model = Model::by_marker(vec![
        ("REFUSE", vec![error(400, "invalid_request_error", "<img src=x> is no prompt")]),
        ("ASK", vec![say("Yes.")]),
        ("Build T-1", adds("one")),
        ("Build T-2", vec![say("It is done.")]),
        ("Add a file", adds("file")),
        ("Fix a typo", adds("typo")),
        ("", vec![say("Nothing.")]),
    ]);
    project.forge_against(&model, &["flow", "it", &format!("note={TOKEN}")]).exits(1);
    project.forge_against(&model, &["do", "Fix a typo"]).exits(0);
    has(&text(&project), "about these files");
    project.forge_against(&model, &["run"]).exits(0);
    project.forge_against(&model, &["autopilot", "--unattended", "--to", "6"]).exits(1);

    let seen = open(&project, &[]);
    let lines = |key: &str| {
        let all = seen[key].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
        Vec::from_iter(all.map(|line| line.split(" claude-").next().unwrap()))
    };
    insta::assert_snapshot!(lines("courses").join("\n"), @"
    6 Implementation failed
    Iteration 1: B-1 done
    builder answered comparison done
    ");
    insta::assert_snapshot!(lines("nodes").join("\n"), @"
    T-1: done. First (FR-1)
    T-2: failed, after T-1. Second (FR-1), depends on T-1
    list: done
    refused: failed. it failed: API Error: 400 <img src=x> is no prompt
    ask: done, after list
    broken: failed, after list. its command exited with status 3: <b>~
    last: failed, after list, broken, ask. it depends on `broken`, which was dropped
    ");
    let mut steps = lines("steps");
    steps.retain(|step| {
        ["builder", "comparison", "command", "flow"].iter().any(|it| step.contains(it))
    });
    steps.sort();
    steps.dedup();
    insta::assert_snapshot!(steps.join("\n"), @"
    6 Implementation › T-1 › builder
    6 Implementation › T-1 › comparison
    6 Implementation › T-2 › builder
    Iteration 1: B-1 › builder
    Iteration 1: B-1 › comparison
    ask › flow
    broken › command failed
    builder
    comparison
    list › command
    refused › flow failed
    refused, attempt 2 › flow failed
    ");
    has(&seen["sections"]["runs"], "task Fix a typo");
    has(&seen["sections"]["runs"], "flow it note=<redacted>");
    let cost = project.forge(&["cost"]).exits(0).stdout;
    let month = cost.lines().find_map(|line| line.strip_prefix("Last 30 days: ")).unwrap();
    has(&seen["sections"]["cost"], &format!("in 30 days {month}"));
}
