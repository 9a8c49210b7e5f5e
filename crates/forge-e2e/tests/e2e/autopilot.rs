//! `forge autopilot` and `forge sprint`, through the real client.

use std::process::Command;
use std::sync::Mutex;

use forge_e2e::{Model, Request, Sandbox, Turn, bash, reply, say, tool, write};
use serde_json::json;

const SRS: &str = "pipeline/01-srs/srs.md";
const LOG: &str = "pipeline/06-implementation/progress.md";
const STAGES: [&str; 12] = [
    "# Stage 1 of",
    "# Stage 2 of",
    "# Stage 3 of",
    "# Stage 4 of",
    "# Stage 5 of",
    "# Stage 6 of",
    "# Stage 7 of",
    "# Stage 8 of",
    "# Stage 9 of",
    "# Stage 10 of",
    "# Stage 11 of",
    "# Stage 12 of",
];

/// The turns that write these files as the example has them, and then a reply.
fn writes<S: AsRef<str>>(project: &Sandbox, files: &[S], words: &str) -> Vec<Turn> {
    let turns = |file: &S| {
        let path = project.root.join(file.as_ref());
        let read = tool("Read", json!({ "file_path": path.as_str() }));
        [read, write(path, &Sandbox::example_text(file.as_ref()))]
    };
    files.iter().flat_map(turns).chain([say(words)]).collect()
}

fn papers(project: &Sandbox, stage: usize) -> Vec<Turn> {
    writes(project, &crate::stages::work(stage), &format!("Written.\nSubject: Write stage {stage}"))
}

/// The first request of each fresh conversation that was told this.
fn fresh(model: &Model, words: &str) -> Vec<Request> {
    let is_first =
        |request: &Request| !request.0["messages"].to_string().contains(r#""role":"assistant""#);
    model.requests().into_iter().filter(|it| is_first(it) && it.text().contains(words)).collect()
}

fn subjects(project: &Sandbox) -> String {
    project.sh("git log --reverse --format=%s").stdout
}

#[test]
fn an_empty_project_is_released_with_one_heal_on_the_way() {
    let project = Sandbox::empty();
    project.write("notes.txt", "Mine.\n").sh("git add notes.txt");
    let timed = write(
        project.root.join("pipeline/06-implementation/decisions.md"),
        "# Decisions\n\nT-003 needed no tuning.\n",
    );
    let mut scripts = vec![
        (
            "Build T-001",
            writes(&project, &["Cargo.toml", ".gitignore", "src/lib.rs"], "Subject: Rank words"),
        ),
        (
            "Build T-002",
            writes(&project, &["src/main.rs", "tests/cli.rs"], "Subject: Add the command"),
        ),
        ("Build T-003", vec![timed, say("Timed.")]),
        (
            STAGES[0],
            writes(&project, &[SRS], "Assumption: The text is UTF-8.\nSubject: Write stage 1"),
        ),
        (STAGES[1], [vec![say("It is all written.")], papers(&project, 2)].concat()),
    ];
    scripts.extend((3..=12).map(|stage| (STAGES[stage - 1], papers(&project, stage))));
    let model = Model::by_marker(scripts);

    project
        .forge(&["autopilot", "--dry-run", "--to", "plan"])
        .exits(0)
        .says("5 Plan, on sonnet")
        .omits("6 Impl");
    assert!(!project.has("pipeline"));
    let ran = project
        .forge_against(&model, &["autopilot", "--unattended", "--goal", "Count words."])
        .exits(0);
    let ran = ran
        .says("passed 12 stages, and the project is released")
        .says("- Stage 1: The text is UTF-8.");
    assert_eq!(ran.stdout.matches(" fails: ").count(), 1, "{}", ran.stdout);
    assert_eq!(
        project.read(".forge/work/autopilot.md"),
        ran.says("- Stage 2: G2-001 fails").stdout
    );

    assert!(fresh(&model, STAGES[0])[0].text().contains("Count words."));
    assert!(
        model
            .requests()
            .iter()
            .any(|it| it.text().contains("prd.md:1: the file is still the blank template"))
    );
    assert!(
        project
            .read("pipeline/decisions.md")
            .contains("stage 1: Autopilot assumed: The text is UTF-8.")
    );
    project.forge(&["check", "--no-overrides"]).exits(0).says("12 gates judged, 0 failing");
    assert_eq!(project.sh("git status --short").stdout, "A  notes.txt\n");
    assert_eq!(subjects(&project).lines().count(), 16);
    project
        .sh("git log -1 --stat --grep 'Add the command'")
        .says("T-002: The command")
        .says("Serves REQ-003, REQ-004.")
        .says("progress.md")
        .omits("lib.rs");
    project.forge(&["autopilot"]).exits(2).says("forge cycle start");
}

#[test]
fn it_stops_at_a_gate_that_it_cannot_pass_whatever_the_config_says() {
    let project = Sandbox::initialised();
    project.write(
        ".forge/config.yaml",
        "autopilot:\n  allow_force: true\n  models: {srs: opus}\n  session_max_dispatches: 1\n",
    );
    let stub = write(project.root.join("pipeline/01-srs/srs/index.md"), "# Requirements\n\nTBD\n");
    let model = Model::scripted(vec![
        stub,
        bash("forge force-advance --reason 'it is good enough'"),
        say("The gate passes."),
    ]);
    let ran = project.forge_against(&model, &["autopilot", "--unattended"]).exits(1);
    ran.says("passed 0 stages and stopped at stage 1: G1-")
        .says("`autopilot.allow_force` has no effect");
    let asked = fresh(&model, STAGES[0]);
    assert!(
        asked.len() == 2
            && asked[1].text().contains("<checkpoint>")
            && asked[1].text().contains("fix: ")
    );
    assert!(asked[0].0["model"].as_str().unwrap().contains("opus"));
    assert!(project.stage() == 1 && !project.has("pipeline/01-srs/gate.json"));

    // A person mends it. No agent is needed, and their work stays theirs to commit.
    project.write(SRS, &Sandbox::example_text(SRS)).sh("rm -r pipeline/01-srs/srs");
    project
        .forge_against(&model, &["autopilot", "--to", "1"])
        .exits(0)
        .says(&format!("not committed\n\n- {SRS}"));
    assert_eq!((project.stage(), fresh(&model, STAGES[0]).len()), (2, 2));
    assert_eq!((fresh(&model, "<what-went-wrong>").len(), fresh(&model, "").len()), (1, 3));
    project.sh("git show --stat").says("01-srs/gate.json").omits("srs.md").omits("config.yaml");
}

#[test]
fn a_stop_request_or_a_crash_halts_it_and_no_dispatch_is_repeated() {
    let project = Sandbox::empty();
    let (scripts, root) = ([1, 2].map(|stage| papers(&project, stage)), project.root.clone());
    let model = Model::new(move |request| {
        let is_second = request.text().contains(STAGES[1]);
        if is_second && request.results().is_empty() {
            assert!(
                Command::new(forge_e2e::program("forge"))
                    .arg("stop")
                    .current_dir(&root)
                    .status()
                    .unwrap()
                    .success()
            );
        }
        request.pick(&scripts[usize::from(is_second)])
    });
    project
        .forge_against(&model, &["autopilot", "--to", "2"])
        .exits(3)
        .says("stopped on request")
        .says("passed 1 stage and is paused");
    let asked = model.requests().len();
    assert_eq!(project.stage(), 2);

    // Each try gets a step or two further. The last of these boundaries is between a step's
    // effect, such as the advance or the commit, and the record of it.
    let crashes = |at: &usize| {
        let mut command = project.against(&model, "forge");
        let ended = command.arg("autopilot").env("FORGE_CRASH_AT", [5, 5, 6][at % 3].to_string());
        forge_e2e::Ran::from(ended.output().unwrap())
    };
    let (tries, last) =
        (0..80).map(|at| (at, crashes(&at))).find(|(_, ran)| ran.code != Some(137)).unwrap();
    last.exits(0).says("passed 2 stages");
    assert!(tries > 3 && model.requests().len() == asked, "{tries}");
    assert_eq!(subjects(&project), "chore: start the project\nWrite stage 1\nWrite stage 2\n");
    assert_eq!(project.sh("git status --short").stdout, "");
}

#[test]
fn attended_it_waits_for_answers_for_its_verifier_and_at_checkpoints() {
    let project = Sandbox::initialised();
    project.write(".forge/config.yaml", "autopilot:\n  verify: true\n  checkpoint: every\n");
    let opinion = |objections: &[&str]| {
        reply(
            json!({ "checked": "The SRS.", "approved": objections.is_empty(), "objections": objections }),
        )
    };
    let opinions = Mutex::new(vec![opinion(&[]), opinion(&["REQ-002 is vague."])]);
    let author = [
        vec![say("Question: For whom? | Writers | Linguists")],
        papers(&project, 1),
        vec![say("It is as meant.")],
    ]
    .concat();
    let model =
        Model::new(move |request| match request.system().contains("You verify one stage") {
            true if request.results().is_empty() => opinions.lock().unwrap().pop().unwrap(),
            true => say("Done."),
            false => request.pick(&author),
        });
    project
        .forge_against(&model, &["autopilot"])
        .exits(3)
        .says("For whom?\n  1. Writers")
        .says("--answer");
    let ran = project.forge_against(&model, &["autopilot", "--answer", "2"]).exits(3);
    ran.says("checkpoint: stage 1 (Requirements) has passed")
        .says("the verifier objects: REQ-002 is vague.");
    assert!(
        model.requests().iter().any(|it| it.text().contains("has decided: For whom? Linguists"))
    );
    project
        .sh("git show HEAD:pipeline/decisions.md")
        .says("The person decided: For whom? Linguists");
    project.forge(&["autopilot", "--answer", "1"]).exits(2).says("no question is waiting");
    assert_eq!(project.stage(), 2);
}

#[test]
fn a_stage_that_runs_out_of_room_goes_on_afresh_and_silence_approves_nothing() {
    let project = Sandbox::initialised();
    project.write(".forge/config.yaml", "autopilot:\n  verify: true\n  max_budget_usd: 0.5\n");
    let mut first = papers(&project, 1);
    first[2] = tool("Glob", json!({ "pattern": "*" })).using(1000, 100_000);
    let model = Model::by_marker(vec![
        ("<changed-files>", vec![]),
        ("<checkpoint>", vec![say("Finished.")]),
        (STAGES[0], first),
    ]);
    let ran = project.forge_against(&model, &["autopilot", "--unattended"]).exits(3);
    ran.says("goes on in a fresh context: it spent its whole ceiling")
        .says("the verifier gave no answer");
    assert!(fresh(&model, "<checkpoint>")[0].text().contains(&format!("Changed so far:\n- {SRS}")));
    assert_eq!(project.stage(), 1);
}

#[test]
fn signing_is_tried_first_and_a_hooks_refusal_is_healed_in_a_run_from_claude_code() {
    let project = Sandbox::initialised().with_plugin();
    project.commit();
    project.sh("git config commit.gpgSign true && git config gpg.program false");
    project.forge(&["autopilot", "--to", "1"]).exits(2).says("git cannot commit");
    project.write(
        ".git/hooks/commit-msg",
        "#!/bin/sh\ngrep -q ^docs: \"$1\" || { echo Start with a type.; exit 1; }\n",
    );
    project.sh("git config commit.gpgSign false && chmod +x .git/hooks/commit-msg");
    let author = [papers(&project, 1), vec![say("Subject: docs: write the SRS")]].concat();
    let model = Model::by_marker(vec![
        (STAGES[0], author),
        ("", vec![bash("forge autopilot --unattended")]),
    ]);
    let conversation = project.converse_with(&model, "Go on.", &["--allowedTools", "Bash"]);
    let told = conversation.requests.last().unwrap().text();
    assert!(told.contains("passed 1 stage") && told.contains("a git hook rejected"), "{told}");
    assert_eq!(subjects(&project), "work\ndocs: write the SRS\n");
}

/// A shell library at stage 6. T-4 needs T-1, and T-6 needs T-5.
fn planned(settings: &str) -> Sandbox {
    let project = crate::task::shop();
    let task = |n| match n {
        4 => "### T-4 Part 4\nDepends on: T-1\n\n".into(),
        6 => "### T-6 Part 6\nDepends on: T-5\n\n".into(),
        n => format!("### T-{n} Part {n}\n\n"),
    };
    project.write(".forge/config.yaml", &(project.read(".forge/config.yaml") + settings));
    project.write("pipeline/05-plan/task-dag.md", &String::from_iter((1..=6).map(task)));
    project.forge(&["init"]).exits(0);
    project.forge(&["force-advance", "--to", "6", "--reason", "it is a prototype"]).exits(0);
    project.commit();
    project
}

#[test]
fn a_parallel_build_merges_in_order_checks_again_and_loses_nothing() {
    let project = planned("orchestration:\n  parallel_build: true\n");
    project.write("notes.txt", "Mine.\n");
    let runs = |command: &str| vec![bash(command), say("Built.")];
    let model = Model::by_marker(vec![
        ("<draft-that-no-longer-applies>", runs("echo '# two' >> cart.sh")),
        (
            "Build T-1",
            runs(&format!(
                "sed -i 's/echo 1/echo 2/' cart.sh; echo '- [x] T-5: so I say' >> {LOG}"
            )),
        ),
        ("Build T-2", runs("sed -i 's/echo 1/echo 3/' cart.sh")),
        // Its test passes alone and fails beside T-1, which only the merged result shows.
        ("was not accepted", runs("echo '[ $(limit) = 2 ]' > tests/limit.case")),
        ("Build T-3", runs("echo '[ $(limit) = 1 ]' > tests/limit.case")),
        ("Build T-4", vec![bash("rm tests/name.case"), say("BLOCKED: it cannot be done")]),
        ("Build T-5", vec![say("BLOCKED: there is no key")]),
    ]);
    let ran = project.forge_against(&model, &["autopilot", "--unattended"]).exits(1);
    ran.says("T-2 conflicts with other work in cart.sh")
        .says("T-3 is sent back")
        .says("T-5 failed: the builder is blocked: there is no key")
        .says("T-6 did not run: it waits for T-5");
    assert!(subjects(&project).ends_with("work\nfeat: Part 1\nfeat: Part 2\nfeat: Part 3\n"));
    assert!(fresh(&model, "Build T-6").is_empty());
    let kept = |name: &str| {
        project.sh(&format!(
            "git show $(git for-each-ref --format='%(refname)' 'refs/forge/autopilot/*/{name}')"
        ))
    };
    kept("T-2-draft").says("+  echo 3").omits("notes.txt");
    kept("T-4").says("-[ $(name) = cart ]");
    assert_eq!(
        project.sh("git status --short; git worktree list | wc -l").stdout,
        "?? notes.txt\n1\n"
    );
    project.sh("sh tests/run.sh").omits("not ok");
    assert_eq!(
        project.read(LOG),
        "# Progress\n\n- [x] T-1: Part 1\n- [x] T-2: Part 2\n- [x] T-3: Part 3\n"
    );
}

#[test]
fn uncommitted_work_that_a_builder_deletes_is_put_back() {
    let project = planned("");
    project.write("notes.txt", "Mine.\n");
    let model = Model::by_marker(vec![
        ("Build T-1", vec![bash("rm notes.txt; sed -i 's/echo 1/echo 2/' cart.sh"), say("Built.")]),
        ("Build T-", vec![say("BLOCKED: there is no key")]),
    ]);
    project.forge_against(&model, &["autopilot", "--unattended"]).says("it is put back");
    assert!(subjects(&project).contains("feat: Part 1"));
    assert_eq!(
        project.sh("git status --short notes.txt; cat notes.txt").stdout,
        "?? notes.txt\nMine.\n"
    );
}

#[test]
fn sprints_carry_over_what_is_left_and_the_slash_commands_reach_them() {
    let project = planned("").with_plugin();
    project.forge(&["sprint", "review"]).exits(2).says("forge sprint plan");
    project.forge(&["sprint", "plan", "--milestone", "9"]).exits(2).says("no milestone 9");
    for _ in 0..2 {
        project.forge(&["sprint", "plan", "--size", "2"]).exits(0).says("sprint-01.md");
    }
    project.write("pipeline/06-implementation/progress.md", "- [x] T-1: done\n");
    project.forge(&["sprint", "review"]).exits(0).says("## Carried over\n\n- T-2: Part 2");
    assert!(project.has("pipeline/12-release/sprint-01-review.md"));
    project
        .forge(&["sprint", "plan", "--size", "2"])
        .exits(0)
        .says("- [ ] T-2: Part 2\n- [ ] T-3: Part 3\n\n");
    assert!(
        project
            .converse("/forge:sprint", vec![])
            .text()
            .contains("Sprint 01: 1 of 2 done\nSprint 02: 0 of 2 done")
    );
    assert!(
        project.converse("/forge:autopilot to stage 7", vec![]).text().contains("forge continue ")
    );
    project.sh("cat .git/forge/checkouts/*/jobs/*/order.json").says(r#"["autopilot","--to","7"]"#);
}
