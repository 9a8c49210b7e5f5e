//! `check`, as CI runs it.

use forge_e2e::Sandbox;

const BREAK: (&str, &str) = ("a.0.cmp(&b.0)", "b.0.cmp(&a.0)");

#[test]
fn the_example_holds_until_one_line_breaks() {
    let project = Sandbox::example();
    insta::assert_snapshot!(project.forge(&["check"]).exits(0).stdout, @"
    Stage 1   Requirements    passed
    Stage 2   Product and UX  passed
    Stage 3   Architecture    passed
    Stage 4   Specification   passed
    Stage 5   Plan            passed
    Stage 6   Implementation  passed
    Stage 7   Evaluation      passed
    Stage 8   Deployment      passed
    Stage 9   Monitoring      passed
    Stage 10  Feedback        passed
    Stage 11  Resolution      passed
    Stage 12  Release         passed

    REQ-001  proven       Count words
    REQ-002  proven       Rank by frequency
    REQ-003  proven       Limit the list
    REQ-004  proven       Read a file or standard input
    REQ-005  deferred     Leave out common words (deferred)
    NFR-001  implemented  Speed (non-functional)
    NFR-002  implemented  No dependencies (non-functional)
    7 requirements: 1 deferred, 4 proven, 2 implemented. 3 of 3 tasks done.

    Passed: 12 gates judged, 0 failing. 8 tests passed.
    ");
    assert_eq!(project.sh("git status --porcelain").stdout, "");
    project
        .edit("src/lib.rs", BREAK.0, BREAK.1)
        .forge(&["check"])
        .exits(1)
        .says("REQ-002 (Rank by frequency) is failing")
        .says("REQ-001  proven");
    project
        .edit("src/lib.rs", "ranking\n}", "rankin\n}")
        .forge(&["check"])
        .exits(1)
        .says("REQ-002 (Rank by frequency) is not proven")
        .says("cannot find value");
}

#[test]
fn nothing_stored_is_taken_on_trust() {
    let project = Sandbox::initialised();
    for file in Sandbox::example_files()
        .iter()
        .filter(|file| file.ends_with("gate.json") || file.ends_with("state.md"))
    {
        project.write(file, &Sandbox::example_text(file));
    }
    project.forge(&["check"]).exits(1).says("12 gates judged, 12 failing");
    project.sh("rm pipeline/03*/gate.json");
    project.forge(&["check"]).exits(1).says("stage 3 has no receipt");
    project.forge(&["status"]).says("Stage 3 of 12").says("Next: `forge repair`");
}

#[test]
fn an_override_is_listed_while_its_gate_fails() {
    let project = Sandbox::initialised();
    project.forge(&["force-advance", "--reason", "soon"]).exits(2).says("too short");
    project.forge(&["force-advance", "--reason", "the demo is tomorrow"]).exits(0);
    project.forge(&["check"]).exits(0).says("Overridden by tester").says("the demo is tomorrow");
    project.forge(&["check", "--no-overrides"]).exits(1);
    assert!(
        project.read("pipeline/state.md").contains("the demo is tomorrow")
            && project.read(".forge/events.jsonl").contains("the demo is tomorrow")
    );
    project.write("pipeline/01-srs/srs.md", &Sandbox::example_text("pipeline/01-srs/srs.md"));
    project.forge(&["check", "--no-overrides"]).exits(0).omits("Overridden");
}

#[test]
fn with_a_base_only_what_the_branch_introduced_fails() {
    let project = Sandbox::example();
    project
        .edit("src/lib.rs", BREAK.0, BREAK.1)
        .edit("pipeline/02-product-ux/prd.md", "(REQ-004)", "(REQ-004, REQ-044)")
        .commit();
    project.sh("git switch --quiet --create branch");
    project.edit("pipeline/02-product-ux/prd.md", "# Product", "# Product\n\nMoved down.").commit();
    project.forge(&["check"]).exits(1);
    project.forge(&["check", "--base", "main"]).exits(0).says("as at the base");
    project.edit("src/main.rs", "top: 10", "top: 11").commit();
    project
        .forge(&["check", "--base", "main"])
        .exits(1)
        .says("REQ-003 (Limit the list) is failing");
    project.forge(&["check", "--base", "no-such-branch"]).exits(2).says("no-such-branch");
    assert_eq!(project.sh("git status --porcelain; git worktree list | wc -l").stdout.trim(), "1");
}

#[test]
fn a_branch_cannot_lean_on_a_test_that_changed_before_it() {
    let project = Sandbox::example();
    project.edit("src/lib.rs", "\"b a c c\"", "\"c b c a\"").commit();
    project.sh("git switch --quiet --create branch");
    project.edit("pipeline/01-srs/srs.md", "in alphabetical order", "in reverse order").commit();
    project
        .forge(&["check", "--base", "main"])
        .exits(1)
        .says("REQ-002 changed after it was proven");
}

#[test]
fn going_back_does_not_turn_a_failing_check_green() {
    let project = Sandbox::example();
    project.edit("src/lib.rs", BREAK.0, BREAK.1).forge(&["reopen", "1"]).exits(0);
    project.forge(&["check"]).exits(1).says("REQ-002 (Rank by frequency) is failing");
    project.edit("src/lib.rs", BREAK.1, BREAK.0).edit(
        "pipeline/01-srs/srs.md",
        "common words (deferred)",
        "common words",
    );
    project.forge(&["check"]).exits(0);
    project.edit("pipeline/01-srs/srs.md", "Limit the list", "Limit the list (deferred)");
    project.forge(&["check"]).exits(1).says("REQ-003 was approved");
}

#[test]
fn a_gate_that_repair_went_back_to_still_fails_the_check() {
    let project = Sandbox::example();
    project.sh("rm pipeline/04*/gate.json pipeline/04*/test-strategy.md && forge repair");
    project.forge(&["check"]).exits(1).says("G4-004");
}
