//! `init --local`, and projects in subfolders, worktrees and folders with any name.

use forge_e2e::Sandbox;

use crate::discovery::with_features;

#[test]
fn a_local_project_leaves_git_with_nothing_to_see() {
    let sandbox = Sandbox::empty();
    sandbox.write("pipeline/train.py", "print(1)\n").commit();
    sandbox.forge(&["init", "--local", "--no-pipeline"]).exits(0);
    assert!(!sandbox.has("pipeline/.gitignore"));
    sandbox.forge(&["init"]).exits(0);
    sandbox.write(
        ".forge/config.yaml",
        "criteria: [{id: LAW, stage: 1, run: grep -q Overview pipeline/01-srs/srs.md}]",
    );
    sandbox.write("pipeline/01-srs/srs.md", &Sandbox::example_text("pipeline/01-srs/srs.md"));
    sandbox.forge(&["advance", "--reflection", "it went well"]).exits(0);
    sandbox
        .edit("pipeline/01-srs/srs.md", "Overview", "Summary")
        .forge(&["gate", "1"])
        .exits(1)
        .says("grep -q");
    sandbox
        .forge(&["force-advance", "--to", "12", "--reason", "only to write every file"])
        .exits(0);
    sandbox.write("pipeline/score.py", "print(2)\n");
    assert_eq!(
        sandbox.sh("git status --porcelain --untracked-files=all").stdout,
        "?? pipeline/score.py\n"
    );

    let shared = Sandbox::initialised();
    shared.commit();
    shared.forge(&["init", "--local"]).exits(2).says("git tracks .forge/");
}

#[test]
fn a_project_in_a_subfolder_of_a_worktree_writes_nothing_above_its_root() {
    let mut sandbox = Sandbox::empty();
    sandbox
        .write("TODO.md", "- [ ] Not this project's\n")
        .write("other/test_a.py", "def test_fr_002():\n    assert f()\n")
        .commit();
    sandbox.sh("git worktree add --quiet -b side '../ветка 2'");
    let (main, top) = (sandbox.root.clone(), sandbox.root.with_file_name("ветка 2"));
    sandbox.root = top.join("apps/窯 (new)");
    let pot = |kind| {
        format!(
            r#"{{"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "{kind}"}}"#
        )
    };
    with_features(&sandbox).write("схема/pot.json", &pot("string")).commit();
    sandbox.sh("git tag v1.0");
    sandbox.forge(&["adopt"]).exits(0);
    sandbox.forge(&["set-profile", "data-contract"]).exits(0);
    let trace = sandbox.forge(&["-C", "src", "trace", "--run"]).exits(0);
    trace
        .says("002-glazing/FR-001  proven")
        .says("001-firing/FR-002   unplanned")
        .omits("Not this");
    sandbox.forge(&["why", "G7-DC-001"]).exits(0).omits("breaks");
    sandbox
        .write("схема/pot.json", &pot("number"))
        .forge(&["gate", "7"])
        .exits(1)
        .says("схема/pot.json:1: it breaks against v1.0");
    sandbox.forge(&["check", "--base", "HEAD"]).exits(0);
    let outside = format!(
        "git -C '{top}' status --porcelain --ignored -- . ':!apps'; git -C '{main}' status --porcelain --ignored"
    );
    assert_eq!(sandbox.sh(&outside).stdout, "");
}
