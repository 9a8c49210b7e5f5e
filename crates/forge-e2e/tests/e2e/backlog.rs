//! The backlog loop, through the real client.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use forge_e2e::{Model, Ran, Request, Sandbox, Turn, bash, error, reply, say};
use serde_json::json;

use crate::task::shop;

const ONLY_BUILDER: &str = "  hats:\n    planner:\n    builder: { job: build, triggers: [work.start, again], pass: task.done, fail: again }\n";
const REGRESSION: &str = "sed -i s/cart/BAD/ cart.sh";

/// A project with these tasks in its backlog, and this in its config.
fn backlog(tasks: impl Iterator<Item = String>, config: &str) -> Sandbox {
    let project = shop();
    project.write("BACKLOG.md", &tasks.map(|task| format!("- [ ] {task}\n")).collect::<String>());
    project.write(".forge/config.yaml", &(project.read(".forge/config.yaml") + config)).commit();
    project
}

fn features(count: usize) -> impl Iterator<Item = String> {
    (1..=count).map(|number| format!("T-{number} Feature {number}"))
}

/// The number of the task that a request is about, or 0 for the learner's.
fn number(request: &Request) -> usize {
    let text = request.text();
    if text.contains("<what-went-wrong>") {
        return 0;
    }
    text.split_once("Feature ")
        .unwrap()
        .1
        .chars()
        .take_while(char::is_ascii_digit)
        .collect::<String>()
        .parse()
        .unwrap()
}

fn good(number: usize) -> String {
    format!(
        "echo {number} > f{number}.txt && echo '[ $(cat f{number}.txt) = {number} ]' > tests/f{number}.case"
    )
}

fn does(request: &Request, command: &str) -> Turn {
    request.pick(&[
        bash(command),
        say(&format!(
            "It is done, and no usage limit was hit.\nSubject: Add feature {}",
            number(request)
        )),
    ])
}

/// What a planner, a builder, a reviewer or a collector does when all goes well.
fn usual(request: &Request) -> Turn {
    match request.system() {
        _ if number(request) == 0 => reply(
            json!({ "lessons": [{ "when": "adding a feature file", "rule": "Leave no TODO in a feature file.", "why": "A metric counts them.", "tags": [], "paths": [], "failure": "" }] }),
        ),
        brief if brief.contains("You choose the next task") => {
            reply(json!({ "task": format!("T-{}", number(request)), "approach": "Plainly." }))
        }
        brief if brief.contains("You review a change") => reply(json!({ "findings": [] })),
        brief if brief.contains("You collect evidence") => {
            let trial = json!({ "subject": "A1", "result": "passed", "command": "sh tests/run.sh", "observed": "ok 1" });
            request.pick(&[bash("sh tests/run.sh"), reply(json!({ "trials": [trial] }))])
        }
        _ => does(request, &good(number(request))),
    }
}

#[track_caller]
fn leaves_nothing_behind(project: &Sandbox) {
    assert_eq!(project.sh("git worktree list | wc -l").stdout.trim(), "1");
    let home = project.home.as_str();
    project.sh(&format!("! ls -l /proc/[0-9]*/cwd 2>/dev/null | grep -F '{home}'"));
}

#[test]
fn a_hundred_iterations_keep_every_good_change_and_no_bad_one() {
    // Of each six tasks, one is good at once, one (early on) after a rate limit, three at the second attempt, and one never.
    let count = "  test: echo $PWD >> \"$HOME/checked\"; sh tests/run.sh\n";
    let project = backlog(features(55), &format!("loop:\n  max_iterations: 200\n{ONLY_BUILDER}"));
    project.edit(".forge/config.yaml", "  test: sh tests/run.sh\n", count).commit();
    let limited = Mutex::new(BTreeSet::new());
    let model = Model::new(move |request| {
        let (number, is_retry) = (number(request), request.text().contains("<feedback>"));
        match number % 6 {
            1 if number < 25 && limited.lock().unwrap().insert(number) => {
                error(429, "rate_limit_error", "Slow down.").header("retry-after", "120")
            }
            2 if !is_retry => does(request, &format!("{} && {REGRESSION}", good(number))),
            3 if !is_retry => does(request, &format!("{} && rm tests/name.case", good(number))),
            4 if !is_retry => say("It is done."),
            5 => does(request, REGRESSION),
            _ => usual(request),
        }
    });
    let start = || {
        project
            .against(&model, "forge")
            .args(["run", "--json"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let mut seed = 7u64;
    for round in 0..12 {
        let mut child = start();
        let asked = model.requests().len();
        while model.requests().len() < asked + 5 {
            std::thread::sleep(Duration::from_millis(10));
        }
        if round == 3 {
            project.forge_against(&model, &["run"]).exits(2).says("is already running");
            project.forge(&["status"]).says("`run` is running").says("Iteration ");
            project
                .write("mine.txt", "mine\n")
                .sh("git add mine.txt && git commit -qm mine && echo '# mine' >> cart.sh");
        }
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        std::thread::sleep(Duration::from_millis((seed >> 33) % 700));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let account = Ran::from(start().wait_with_output().unwrap()).exits(1).json();
    assert_eq!(
        account["iterations"].as_array().unwrap().len(),
        100,
        "{}",
        project.read(".forge/log.md")
    );
    let kept: BTreeSet<_> = (1..=55)
        .filter(|number| number % 6 != 5)
        .flat_map(|n| [format!("A\tf{n}.txt"), format!("A\ttests/f{n}.case")])
        .collect();
    let changed = project.sh("git diff --name-status HEAD^ forge/run").stdout;
    assert_eq!(changed.lines().map(str::to_owned).collect::<BTreeSet<_>>(), kept);
    assert_eq!(
        project
            .sh(
                "git log --format=%s HEAD..forge/run | grep -c '^forge(builder): iteration [0-9]*$'"
            )
            .stdout,
        "46\n"
    );
    assert_eq!(
        project
            .sh("git for-each-ref refs/forge/rejected | wc -l; grep -c '^- ' .forge/log.md")
            .stdout,
        "45\n100\n"
    );
    // Every baseline's result was known, so no check ran in a checkout of old code.
    assert!(!project.read(project.home.join("checked")).contains("/base/"));
    assert_eq!(
        project.sh("git log -1 --format=%s; git status --short").stdout,
        "mine\n M cart.sh\n?? .forge/lessons.yaml\n?? .forge/log.md\n?? .forge/tasks.jsonl\n"
    );
    project
        .forge(&["log", "--summary"])
        .exits(0)
        .says("46 done, 9 set aside, 0 open")
        .says("after 3 attempts: ");
    assert!(
        model.requests().iter().any(|request| request.text().contains("name.case` no longer runs"))
    );
    leaves_nothing_behind(&project);
}

#[test]
fn a_night_is_reviewed_pushed_told_of_and_landed() {
    let config = "notify: echo \"$FORGE_EVENT $FORGE_MESSAGE\" > \"$HOME/told\"\nloop:\n  metrics:\n    todos: { run: 'cat f*.txt | grep -c TODO', better: lower }\n";
    let project = backlog(features(3).chain(["Types (blocked: upstream)".into()]), config);
    project.sh("git init -q --bare ../remote && git remote add origin ../remote");
    let model = Model::new(|request| match (request.system(), number(request)) {
        (brief, 2) if brief.contains("You review a change") => reply(
            json!({ "findings": [{ "file": "f2.txt", "score": 90, "title": "It is wrong", "detail": "Mend it." }] }),
        ),
        (brief, 2)
            if brief.contains("You make one change") && request.text().contains("It is wrong") =>
        {
            does(request, "echo more > g2.txt")
        }
        (brief, 3)
            if brief.contains("You make one change")
                && !request.text().contains("went from 0 to 1") =>
        {
            does(request, "echo TODO > f3.txt")
        }
        _ => usual(request),
    });
    let ran =
        project.forge_against(&model, &["run", "--preset", "overnight", "--until", "2h"]).exits(1);
    ran.says("3 new")
        .says("it says that it is blocked")
        .says("2 done, 1 set aside")
        .says("Pushed to `origin/forge/run-")
        .says("todos 0");
    // What the reviewer would not pass has come off the branch, and was never pushed.
    project.sh("git -C ../remote ls-tree --name-only $(git -C ../remote for-each-ref --format='%(refname)')").says("f1.txt").says("f3.txt").omits("2.txt");
    assert!(project.read(project.home.join("told")).starts_with("ended The loop has ended"));
    project.forge(&["lessons", "list"]).says("Leave no TODO");
    assert!(project.read(".forge/tasks.jsonl").contains("no usage limit was hit"));
    leaves_nothing_behind(&project);

    project.write("f3.txt", "mine\n").write("staged.txt", "mine\n").sh("git add staged.txt");
    project
        .forge(&["land"])
        .exits(1)
        .says("Landed T-1")
        .says("NOT LANDED T-3: your uncommitted work is in its way");
    project
        .sh("git log -1 --format=%B; git status --short; cat f3.txt")
        .says("Add feature 1\n")
        .says("A  staged.txt")
        .says("mine");
    project.sh("rm f3.txt && echo '! test -f f3.txt' > tests/mine.case && git add tests && git commit -qm mine");
    project.forge(&["land", "T-3"]).exits(1).says("its verdict is regressed");
    project.sh("git rm -q tests/mine.case && git commit -qm undo");
    project.forge(&["land", "T-3"]).exits(0);
    project
        .forge_against(&model, &["run"])
        .exits(0)
        .says("0 new; skipped 3 known already")
        .says("no task is left");
    assert_eq!(project.read(".forge/tasks.jsonl").lines().count(), 3);
    leaves_nothing_behind(&project);
}

#[test]
fn what_would_fail_in_the_night_fails_before_any_dispatch() {
    let (project, model) = (backlog(features(1), ""), Model::new(usual));
    let cases = [
        (
            "git config commit.gpgSign true && git config gpg.program false",
            "git config commit.gpgSign false",
            "cannot commit with nobody there",
        ),
        (
            "printf '#!/bin/sh\\nexit 1' > .git/hooks/commit-msg && chmod +x .git/hooks/commit-msg",
            "rm .git/hooks/commit-msg",
            "`loop.subject`",
        ),
        (
            "mkdir .claude && echo '{\"permissions\": {\"deny\": [\"Edit\"]}}' > .claude/settings.local.json",
            "rm -r .claude",
            "keeps a headless builder from editing",
        ),
        (
            "echo 'loop: { hats: { builder: } }' >> .forge/config.yaml",
            "git checkout .forge/config.yaml",
            "no hat is triggered by `task.ready`",
        ),
        (
            "echo 'exit 127' > tests/run.sh && git commit -qam broken",
            "git reset -q --hard HEAD^",
            "could not start",
        ),
    ];
    for (cause, cure, told) in cases {
        project.sh(cause);
        project.forge_against(&model, &["run"]).exits(2).says(told);
        project.sh(cure);
    }
    assert!(model.requests().is_empty());
    leaves_nothing_behind(&project);
    let silent = Model::new(|_| say("Hello."));
    project
        .forge_against(&silent, &["run"])
        .exits(1)
        .says("making no progress")
        .says("Iterations: 3.");
}

#[test]
fn it_stops_on_request_and_keeps_what_a_person_commits_meanwhile() {
    let project = backlog(features(2), &format!("loop:\n{ONLY_BUILDER}"));
    let ((started, has_started), (go, may_go)) = (mpsc::channel(), mpsc::channel::<()>());
    let may_go = Mutex::new(may_go);
    let model = Model::new(move |request| {
        _ = started.send(());
        _ = may_go.lock().unwrap().recv();
        if number(request) == 2 { does(request, REGRESSION) } else { usual(request) }
    });
    let child = project
        .against(&model, "forge")
        .arg("run")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    has_started.recv().unwrap();
    project.forge(&["stop"]).exits(0).says("`run` stops");
    drop(go);
    Ran::from(child.wait_with_output().unwrap()).exits(3).says("stopped on request");
    project.forge(&["status"]).says("`run` is paused");
    project.sh("cd \"$HOME\"/.forge/worktrees/*/shops/run/tree/* && echo mine > mine.txt && git add mine.txt && git commit -qm mine");
    project.forge_against(&model, &["run"]).exits(1).says("1 done, 1 set aside");
    project
        .sh("git log --format=%s forge/run; git ls-tree --name-only forge/run")
        .says("mine\n")
        .says("mine.txt")
        .says("f1.txt");
}

#[test]
fn the_checks_are_the_persons_and_tasks_land_only_on_a_branch_of_theirs() {
    for sharing in ["true", "git rm -qr --cached .forge && git commit -qm Untrack"] {
        let project = backlog(features(2), &format!("loop:\n{ONLY_BUILDER}"));
        project.edit(".forge/config.yaml", "checks:\n", "checks:\n  lint: test ! -e f1.txt\n");
        project.sh(sharing).exits(0);
        project.forge_against(&Model::new(usual), &["run"]);
        project.sh("git ls-tree --name-only forge/run").says("f2.txt").omits("f1.txt");
        project.sh("git switch -q --detach").exits(0);
        project.forge(&["land"]).exits(2).says("a branch of yours");
        project.sh("git switch -q -").exits(0);
        project.forge(&["land"]).exits(0);
        assert_eq!(project.read("f2.txt"), "2\n");
    }
}

#[test]
fn a_run_that_is_taken_up_again_keeps_its_options() {
    let project = backlog(features(4), &format!("loop:\n{ONLY_BUILDER}"));
    let mut stop = project.command(forge_e2e::program("forge"));
    stop.arg("stop");
    let stop = Mutex::new(Some(stop));
    let model = Model::new(move |request| {
        if let Some(mut stop) = stop.lock().unwrap().take() {
            Ran::from(stop.output().unwrap()).exits(0);
        }
        usual(request)
    });
    project.forge_against(&model, &["run", "--iterations", "2"]);
    project.sh("git ls-tree --name-only forge/run").omits("f2.txt");
    project.forge_against(&model, &["run"]);
    project.sh("git ls-tree --name-only forge/run").says("f2.txt").omits("f3.txt");
}
