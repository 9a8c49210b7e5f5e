//! What `verify` says when it cannot tell: never a pass, and without a long wait.

use forge_e2e::Sandbox;

/// A project whose one change is to its code, with this test command on both sides.
fn changed(test: &str) -> Sandbox {
    let project = Sandbox::empty();
    project.write("main.c", "int a;\n").write("tests/run.sh", test);
    project.write(".forge/config.yaml", "checks:\n  test: sh tests/run.sh\n").commit();
    project.write("main.c", "int b;\n");
    project
}

#[track_caller]
fn is_unknown(project: &Sandbox, cause: &str) {
    let bundle = project.forge(&["verify", "--json"]).exits(1).says(cause).json();
    assert_eq!((&bundle["verdict"], &bundle["confidence"]), (&"unknown".into(), &"low".into()));
}

#[test]
fn no_repository_no_commit_and_no_test_command() {
    let project = Sandbox::empty();
    project.write("main.c", "int a;\n");
    project.forge(&["verify"]).exits(2).says("no commit yet").says("make a first commit");
    project.commit();
    project.forge(&["verify", "--base", "nowhere"]).exits(2).says("no commit `nowhere`");
    project.write("main.c", "int b;\n");
    is_unknown(&project, "no test command ran");
    project.sh("rm -r .git");
    project.forge(&["verify"]).exits(2).says("not in a git repository");
}

#[test]
fn a_missing_tool_and_a_silent_suite() {
    is_unknown(&changed("no-such-runner --all\n"), "could not start");
    is_unknown(&changed("true\n"), "reported no test that passed");
}

#[test]
fn a_watcher_is_ended_without_waiting_for_its_timeout() {
    let project = changed(
        "echo 'ok 1 - adds'; echo 1..1; echo 'Watching for file changes.'; exec sleep 900\n",
    );
    is_unknown(&project, "waits for changes");
    assert_eq!(project.processes(), [""; 0]);
}

#[test]
fn a_flood_of_output_is_cut_off() {
    is_unknown(
        &changed("yes $(printf %060000d 1) | head -c 1000000000\n"),
        "stopped after printing 256 MB",
    );
}

#[test]
fn a_failed_set_up_is_not_a_pass() {
    let project = changed("echo 'ok 1 - adds'; echo 1..1\n");
    project.forge(&["verify"]).exits(0);
    project.write(
        ".forge/config.yaml",
        "checks:\n  test: sh tests/run.sh\nworkspace:\n  setup: echo no network; false\n",
    );
    is_unknown(&project, "no network");
}
