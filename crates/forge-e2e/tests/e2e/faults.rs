//! Bad input, conflicts, hangs and races each give a clear result and lose nothing.

use std::process::Stdio;

use forge_e2e::{Ran, Sandbox, program};

const SRS: &str = "pipeline/01-srs/srs.md";

fn with_command(run: &str) -> Sandbox {
    let project = Sandbox::initialised();
    project.write(SRS, &Sandbox::example_text(SRS));
    project.write(
        ".forge/config.yaml",
        &format!("criteria:\n  - id: OWN\n    stage: 1\n    run: {run}\n"),
    );
    project
}

/// Waits for a check to say through a pipe that it has started, and gives what it said.
fn rendezvous(project: &Sandbox) -> String {
    project.read(project.home.join("started")).trim().to_owned()
}

fn is_running(project: &Sandbox, pid: &str) -> bool {
    let state = project.sh(&format!("ps -o stat= -p {pid} || true")).stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

#[test]
fn broken_yaml_is_named_and_changes_nothing() {
    let project = with_command("'true'");
    project.write(".forge/config.yaml", "checks:\n  test: \"cargo test\n").commit();
    for command in ["gate", "advance", "check", "init"] {
        project.forge(&[command]).exits(2).says(".forge/config.yaml").says("line 2").says("hint:");
    }
    assert!(
        project.forge(&["advance", "--json"]).json()["error"]
            .as_str()
            .unwrap()
            .contains("config.yaml")
    );
    assert!(project.forge(&["advnce", "--json"]).exits(2).json()["error"].is_string());
    project.forge(&["doctor"]).exits(1).says("Forge is broken");
    assert_eq!(project.sh("git status --porcelain").stdout, "");
}

#[test]
fn repair_settles_a_real_merge_conflict() {
    let project = Sandbox::initialised();
    project.commit();
    project.sh("git switch --quiet --create theirs && forge force-advance --reason 'theirs was in a hurry' && forge note decision 'Their note.'");
    project.commit();
    project.sh("git switch --quiet main");
    for file in Sandbox::example_files()
        .iter()
        .filter(|file| (file.contains("/01-") || file.contains("/02-")) && file.ends_with(".md"))
    {
        project.write(file, &Sandbox::example_text(file));
    }
    project.sh("forge advance && forge advance && forge note decision 'Our note.'");
    project.commit();
    project.sh("! git merge theirs && git checkout --quiet --ours pipeline/02*/*.md");
    for command in ["status", "advance", "check"] {
        project
            .forge(&[command])
            .exits(2)
            .says("pipeline/state.md")
            .says("merge conflict")
            .says("forge repair");
    }
    project.forge(&["repair"]).exits(0).says("Rewrote pipeline/state.md").says("Now at stage 3");
    assert!(project.read("pipeline/state.md").contains("theirs was in a hurry"));
    assert!(
        ["Their note.", "Our note."]
            .iter()
            .all(|note| project.read("pipeline/decisions.md").contains(note))
    );
    project.sh("grep -q '<<<<<<<' .git/forge/repaired/*/pipeline/state.md && ! grep -rq '<<<<<<<' pipeline");
    project.forge(&["check"]).exits(0);
    project.forge(&["repair"]).exits(0).says("Nothing needs repair");
}

#[test]
fn repair_rebuilds_a_lost_state_and_grants_nothing_unearned() {
    let project = Sandbox::example();
    project.write("pipeline/state.md", "").forge(&["repair"]).exits(0).says("is released");
    project.sh("rm pipeline/04*/gate.json pipeline/04*/test-strategy.md");
    project.forge(&["repair"]).exits(0).says("G4-004").says("Now at stage 4");
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let project = Sandbox::example();
    project.edit("pipeline/02-product-ux/gate.json", "\"version\": 1", "\"version\": 2").commit();
    for command in ["status", "advance", "repair"] {
        project.forge(&[command]).exits(2).says("version 2").says("upgrade Forge");
    }
    assert_eq!(project.sh("git status --porcelain").stdout, "");
}

#[test]
fn a_check_that_hangs_is_ended_with_its_children() {
    let project = Sandbox::example();
    let hang = "trap '' TERM; sleep 600 & echo $! > ~/pid; read line </dev/tty; wait";
    project.write(
        ".forge/config.yaml",
        &format!("checks:\n  test:\n    run: \"{hang}\"\n    timeout: 1s\n"),
    );
    project.forge(&["gate", "6"]).exits(1).says("UNKNOWN").says("timed out after 1 s");
    assert!(!is_running(&project, project.read(project.home.join("pid")).trim()));
}

#[test]
fn ctrl_c_ends_the_check_and_moves_nothing() {
    let project = with_command("sleep 600 & echo $! > ~/started; wait");
    project.sh("mkfifo ~/started");
    let forge =
        project.command(program("forge")).arg("advance").stderr(Stdio::piped()).spawn().unwrap();
    let child = rendezvous(&project);
    project.sh(&format!("kill -INT {}", forge.id()));
    Ran::from(forge.wait_with_output().unwrap()).exits(130).says("interrupted");
    assert!(!is_running(&project, &child) && project.stage() == 1);
}

#[test]
fn of_two_advances_at_once_one_moves_and_the_other_says_so() {
    let project = with_command("echo > ~/started; cat ~/go");
    project.sh("mkfifo ~/started ~/go");
    let start = || {
        project
            .command(program("forge"))
            .arg("advance")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let first = start();
    rendezvous(&project);
    let mut second = start();
    let mut waiting = String::new();
    std::io::BufRead::read_line(
        &mut std::io::BufReader::new(second.stderr.take().unwrap()),
        &mut waiting,
    )
    .unwrap();
    assert!(waiting.contains("waiting for another forge command"));
    project.sh("echo > ~/go");
    Ran::from(first.wait_with_output().unwrap()).exits(0);
    Ran::from(second.wait_with_output().unwrap())
        .exits(1)
        .says("Another command moved the pipeline");
    assert_eq!(
        (project.stage(), project.read("pipeline/state.md").matches("| passed |").count()),
        (2, 1)
    );
}

#[test]
fn a_check_that_keeps_changing_the_tree_has_no_result() {
    let project = with_command("echo more >> output.txt");
    project.forge(&["gate"]).exits(1).says("output.txt changed while it ran").says(".gitignore");
    project.write(".gitignore", "output.txt\n").forge(&["gate"]).exits(0);
}
