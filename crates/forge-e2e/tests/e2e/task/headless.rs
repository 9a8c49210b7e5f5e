//! Each size from a terminal, and each way in which a role can fall short.

use forge_e2e::{bash, error, reply, say, tool};
use serde_json::json;

use super::*;

#[test]
fn a_small_task_takes_one_dispatch_and_can_be_reverted() {
    let (project, crew) = (shop(), Crew::new(vec![]));
    let before = project.sh("git rev-parse HEAD").stdout;
    let ran = project
        .forge_against(&crew.model, &["do", SMALL])
        .exits(0)
        .says("may use: ")
        .says("billed to the API key")
        .says("git revert");
    ran.says("is proven and committed").says("**Verdict**: improved");
    assert_eq!(crew.dispatches(), "builder 1");
    is_committed(&project);
    project
        .sh("git log -1 --format=%B")
        .says("Raise the limit\n")
        .says(&format!("Forge-Rollback: {before}"));
    project.sh("cat implementations/*.md").says("Evidence Bundle").omits(project.root.as_str());
    assert_eq!(project.sh("git for-each-ref refs/forge").stdout, "");
}

#[test]
fn a_false_claim_goes_back_to_the_same_builder_and_a_finding_too() {
    let scripts = vec![
        ("builder", builds("echo nothing")),
        ("builder", builds(BAD)),
        ("reviewer", finds(90)),
        ("reviewer", finds(50)),
    ];
    let (project, crew) = (shop(), Crew::new(scripts));
    let report = project.forge_against(&crew.model, &["do", MEDIUM, "--json"]).exits(0).json();
    assert_eq!(
        (crew.dispatches(), &report["confidence"], &report["fix_rounds"]),
        ("builder 4, reviewer 2".into(), &json!("medium"), &json!(3))
    );
    let last = crew.asked("builder")[3].text();
    assert!(
        ["no file was changed", "limit.case` fails", "A magic number"]
            .iter()
            .all(|told| last.contains(told)),
        "{last}"
    );
    assert!(!crew.asked("reviewer")[0].text().contains("SECRET-HANDOFF"));
    is_committed(&project);
}

#[test]
fn low_confidence_is_never_committed() {
    let (project, crew) = (shop(), Crew::new(vec![("builder", builds(BAD)); 4]));
    project
        .forge_against(&crew.model, &["do", SMALL])
        .exits(1)
        .says("is not proven")
        .says("**Confidence**: low");
    assert_eq!(crew.dispatches(), "builder 4");
    is_not_committed(&project);

    // Another try starts from what the first left, which is still the task's. Its diff makes it medium.
    let wide = format!("{GOOD} && echo a > a.txt");
    let crew = Crew::new(vec![
        ("builder", builds(&wide)),
        ("reviewer", finds(70)),
        ("reviewer", finds(70)),
    ]);
    project
        .forge_against(&crew.model, &["do"])
        .exits(1)
        .says("makes the task medium")
        .says("a reviewer found cart.sh:2");
    assert_eq!(crew.dispatches(), "builder 2, reviewer 2");
    is_not_committed(&project);
}

#[test]
fn a_reviewer_that_errors_or_stays_silent_has_approved_nothing() {
    let broken = vec![error(400, "invalid_request_error", "prompt is too long")];
    let (project, crew) =
        (shop(), Crew::new(vec![("reviewer", broken), ("reviewer", vec![say("Looks fine.")])]));
    project
        .forge_against(&crew.model, &["do", MEDIUM])
        .exits(3)
        .says("the reviewer gave no answer");
    is_not_committed(&project);
    project.forge(&["task", "list"]).says("parked").says("the reviewer gave no answer");
    project.forge_against(&crew.model, &["do", MEDIUM]).exits(0);
    assert_eq!(crew.dispatches(), "builder 1, reviewer 3");
    is_committed(&project);
}

#[test]
fn a_denial_parks_the_task_with_the_rule_that_it_needs() {
    let needs_make = builds("make limit");
    let (project, crew) =
        (shop(), Crew::new(vec![("builder", needs_make.clone()), ("builder", needs_make)]));
    project
        .write("Makefile", &format!("limit:\n\t{}\n", GOOD.replace('$', "$$")))
        .sh("git add -A && git commit -q --amend -m work");
    project
        .forge_against(&crew.model, &["do", SMALL])
        .exits(3)
        .says("`forge do --allow 'Bash(make limit *)'`");
    assert_eq!(crew.dispatches(), "builder 1");
    let mut as_agent = project.command(forge_e2e::program("forge"));
    let refused = as_agent.env("CLAUDECODE", "1").args(["do", "--allow", "Bash"]).output().unwrap();
    forge_e2e::Ran::from(refused).exits(1).says("only a person");
    project.forge_against(&crew.model, &["do", "--allow", "Bash(make limit *)"]).exits(0);
    is_committed(&project);
}

#[test]
fn a_large_task_takes_every_step() {
    let question = json!([{ "question": "Which limit?", "options": ["Nine", "Ten"] }]);
    let skipped = json!({ "subject": "With a database", "result": "skipped", "command": "", "observed": "", "note": "there is none here" });
    let peek = [vec![bash("cat .forge/work/*/notes/handoff*")], usual("tester")].concat();
    let search = tool(
        "Grep",
        json!({ "pattern": "HANDOFF", "path": ".forge/work", "output_mode": "content" }),
    );
    let scripts = vec![
        ("planner", plan(question)),
        ("skeptic", judges(&["There is no limit()."])),
        ("tester", tries(&[trial("The limit", "failed", "ok 1")])),
        ("tester", tries(&[trial("The limit", "passed", "ok 1"), skipped])),
        (
            "collector",
            vec![reply(
                json!({ "trials": [trial("A1", "passed", "ok 1"), trial("A2", "passed", "ok 2")] }),
            )],
        ),
        ("tester", peek),
        ("collector", [vec![search], usual("collector")].concat()),
    ];
    let (project, crew) = (shop(), Crew::new(scripts));
    project
        .forge_against(&crew.model, &["do", "--full", "--plan-only", MEDIUM])
        .exits(3)
        .says("Which limit?")
        .says("2. Ten");
    assert_eq!(project.forge(&["statusline"]).stdout, "forge:ASK\n");
    project.forge_against(&crew.model, &["do", "--plan-only"]).exits(3);
    project
        .forge_against(&crew.model, &["continue", "--answer", "1"])
        .exits(0)
        .says("has a reviewed plan");
    assert_eq!(
        crew.dispatches(),
        "researcher 1, challenger 1, planner 3, skeptic 2, integrator 1, second-opinion 1"
    );
    assert!(
        crew.asked("second-opinion")[0].text().contains("The skeptic passes it")
            && !crew.asked("integrator")[0].text().contains("skeptic")
    );
    project.sh("cat .forge/work/*/plan.md").says("A2: The name stays.");

    project
        .forge_against(&crew.model, &["do"])
        .exits(0)
        .says("there is none here")
        .says("### Audit")
        .says("**Confidence**: medium");
    assert!(
        crew.dispatches().ends_with("builder 3, tester 5, reviewer 3, collector 2, auditor 1"),
        "{}",
        crew.dispatches()
    );
    let models: std::collections::BTreeSet<_> =
        crew.asked("reviewer").iter().map(|request| request.0["model"].to_string()).collect();
    assert_eq!(models.len(), 3);
    let second_wave = crew.asked("builder")[2].text();
    assert!(
        second_wave.contains("SECRET-HANDOFF")
            && second_wave.contains("Which limit? Nine")
            && !second_wave.contains("<feedback>"),
        "{second_wave}"
    );
    assert!(crew.asked("tester")[3].text().contains("had looked at the builder's notes"));
    assert!(crew.asked("collector")[1].text().contains("Forge did not see"));
    assert!(
        crew.model
            .requests()
            .iter()
            .all(|request| role(request) != "collector"
                || !request.text().contains("SECRET-HANDOFF"))
    );
    is_committed(&project);
}

#[test]
fn a_large_task_with_no_criterion_shown_pauses_with_the_rule_that_it_needs() {
    let skipped = |id| json!({ "subject": id, "result": "skipped", "command": "", "observed": "", "note": "not allowed" });
    let refused = vec![bash("sh cart.sh"), reply(json!({ "trials": [skipped("A1")] }))];
    let one_step = json!({ "summary": "Set it.", "steps": [{ "id": "T1", "work": "Set it.", "files": [] }], "criteria": ["It is 9."] });
    let scripts = vec![("planner", vec![reply(one_step)]), ("collector", refused)];
    let (project, crew) = (shop(), Crew::new(scripts));
    project
        .forge_against(&crew.model, &["do", "--full", SMALL])
        .exits(3)
        .says("--allow 'Bash(sh *)'");
    is_not_committed(&project);
    project.forge_against(&crew.model, &["do", "--allow", "Bash(sh *)"]).exits(0);
    assert!(crew.asked("collector")[1].text().contains("Bash(sh *)"));
    assert!(crew.dispatches().ends_with("builder 1, tester 1, reviewer 3, collector 2, auditor 1"));
    is_committed(&project);
}

#[test]
fn forges_own_prompt_text_for_a_large_task_is_under_30_kb() {
    let (project, crew) = (shop(), Crew::new(vec![]));
    project
        .forge_against(&crew.model, &["do", "--full", MEDIUM])
        .exits(0)
        .says("**Confidence**: high");
    let own = |request: Request| {
        // A builder's brief follows Claude Code's own system prompt.
        let (system, words) =
            (request.system(), ROLES.iter().find(|(name, _)| *name == role(&request)).unwrap().1);
        let brief = system.len() - system[..system.find(words).unwrap()].rfind('\n').unwrap_or(0);
        let text = request.text();
        let prompt =
            text.rfind("</allowed>").or(text.rfind("</checks>")).or(text.rfind(">\n")).unwrap()
                - text.find("<task>").or(text.find("<criteria>")).unwrap();
        let tools = request.0["tools"].as_array().unwrap();
        brief
            + prompt
            + tools
                .iter()
                .find(|tool| tool["name"] == "StructuredOutput")
                .map_or(0, |tool| tool["input_schema"].to_string().len())
    };
    let bytes: usize = ROLES.iter().flat_map(|(name, _)| crew.asked(name)).map(own).sum();
    println!("{bytes} bytes in {}", crew.dispatches());
    assert!((10_000..30_000).contains(&bytes), "{bytes}");
}

#[test]
fn a_plan_is_reviewed_five_times_at_most_and_a_failed_wave_stops_the_next() {
    let (project, crew) =
        (shop(), Crew::new(vec![("second-opinion", judges(&["It loses data."])); 5]));
    project
        .forge_against(&crew.model, &["do", "--plan", SMALL])
        .exits(1)
        .says("still rejected after 5 rounds");
    assert_eq!(crew.dispatches(), "planner 5, skeptic 1, integrator 1, second-opinion 5");
    project.forge(&["task", "abandon", "it cannot be planned"]).exits(0);

    let crew = Crew::new(vec![("builder", vec![say("BLOCKED: there is no cart.")])]);
    project.write(
        ".forge/config.yaml",
        &(project.read(".forge/config.yaml")
            + "  second_opinion: cat > /dev/null; cat opinion.json\n"),
    );
    project.write(
        "opinion.json",
        r#"{"checked": "By another vendor.", "passed": true, "objections": []}"#,
    );
    let report = project
        .forge_against(&crew.model, &["do", "--full", SMALL, "--json"])
        .exits(1)
        .says("By another vendor")
        .json();
    assert_eq!(
        (crew.dispatches(), &report["not_run"]),
        ("researcher 1, planner 1, skeptic 1, integrator 1, builder 1".into(), &json!(["T2"]))
    );
}

#[test]
fn killed_at_each_boundary_it_resumes_to_the_same_commit() {
    let (project, crew) = (shop(), Crew::new(vec![("builder", builds(BAD))]));
    // Each process is killed one boundary later than the last, until it gets a step further.
    let done = || {
        project
            .sh("cat .git/forge/checkouts/*/runs/*/journal.jsonl | grep -c '{\"done\"' || true")
            .stdout
    };
    let (mut crashes, mut at, mut steps, mut after_commit) = (0, 1, "0\n".to_owned(), 0);
    let ran = loop {
        let mut forge = project.against(&crew.model, "forge");
        let ran = forge_e2e::Ran::from(
            forge.env("FORGE_CRASH_AT", at.to_string()).args(["do", MEDIUM]).output().unwrap(),
        );
        if ran.code != Some(137) {
            break ran;
        }
        crashes += 1;
        after_commit += usize::from(project.sh("git rev-list --count HEAD").stdout == "2\n");
        at = if std::mem::replace(&mut steps, done()) == steps { at + 1 } else { 1 };
    };
    ran.exits(0).says("is proven and committed");
    assert!(crashes > 30 && after_commit > 2, "{crashes}, {after_commit}");
    assert_eq!(crew.dispatches(), "builder 2, reviewer 1");
    is_committed(&project);
}
