//! `init --local`, and projects in subfolders, worktrees and folders with any name.

use forge_e2e::Sandbox;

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
