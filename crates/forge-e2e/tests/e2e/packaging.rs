//! Getting Forge and getting rid of it: the repository's marketplace, completions, and `--purge`.

use forge_e2e::{Model, Sandbox, bash, program, say, workspace};

#[test]
fn the_repository_is_a_marketplace_that_asks_once_for_the_programs() {
    let mut project = Sandbox::initialised();
    let source = workspace();
    project.sh(&format!(
        "mkdir -p ~/clone/share && cp -R '{source}/.claude-plugin' ~/clone && cp -R '{source}/share/plugin' ~/clone/share \
         && claude plugin validate --strict ~/clone && claude plugin validate --strict ~/clone/share/plugin \
         && claude plugin marketplace add ~/clone && claude plugin install forge@forge"
    ));
    let path = project.path.clone();
    project.path.retain(|folder| !folder.join("forge-hook").exists());
    for _ in 0..2 {
        assert!(!project.converse("Write.", vec![bash("touch a.py")]).results()[0].is_error);
    }
    let told = project.sh("grep -l 'not on PATH' ~/.claude/projects/*/*.jsonl | wc -l");
    assert_eq!(told.stdout.trim(), "1");
    let typed = project.converse("/forge:status", vec![]);
    assert!(typed.requests.is_empty() && typed.result.to_string().contains("cargo install"));

    project.path = path;
    let is_guarded = || project.converse("Write.", vec![bash("touch b.py")]).results()[0].is_error;
    assert!(is_guarded());
    let model = Model::scripted(vec![say("unused")]);
    project.forge_against(&model, &["health"]).exits(0).says("it denied a write");
    project.forge(&["install"]).exits(0);
    project.sh("rm -r ~/clone");
    assert!(is_guarded());
}

#[test]
fn bash_completes_commands_and_options_and_no_hidden_command() {
    let project = Sandbox::empty();
    let complete = |words: &str| {
        let script = format!(
            "source <(forge completions bash); COMP_WORDS=(forge {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _forge forge \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[*]}}\""
        );
        project.write("complete.sh", &script).sh("bash complete.sh").stdout
    };
    assert_eq!(
        ["t", "verify --b", "lessons v"].map(complete),
        ["trace task\n", "--base\n", "vote\n"]
    );
}

#[test]
fn purge_lists_then_removes_all_but_documents_and_unmerged_work() {
    let project = Sandbox::example().with_plugin();
    project.forge(&["watch", "--no-model"]).exits(0);
    project.forge(&["lessons", "add", "Pin the compiler"]).exits(0);
    project.write(project.home.join(".forge/another-program.toml"), "");
    project.sh(
        "git branch forge/merged && shop=~/.forge/worktrees/a/shops/loop/tree/project \
         && git worktree add -q -b forge/run \"$shop\" && cd \"$shop\" \
         && echo kept >unmerged.txt && git add . && git commit -qm unmerged && echo saved >uncommitted.txt",
    );
    let listed = project.forge(&["uninstall", "--purge", "--dry-run"]).exits(0);
    listed.says("Would stop Forge's background work").says("pipeline/state.md").omits("srs.md");
    let as_agent = project
        .command(program("forge"))
        .args(["uninstall", "--purge"])
        .env("CLAUDECODE", "1")
        .output();
    assert!(!as_agent.unwrap().status.success() && project.has(".forge/lessons.yaml"));

    project
        .forge(&["uninstall", "--purge"])
        .exits(0)
        .says("this will")
        .says("  refs/heads/forge/run");
    assert_eq!(project.observers(), [""; 0]);
    let left = project.sh("grep -rs forge .git/config .git/info; ls -A ~/.forge; git worktree list | wc -l; find . ~/.claude -name '*forge*' -not -path './.git/*refs/*' -o -name gate.json");
    assert_eq!(left.stdout, "another-program.toml\n1\n");
    assert!(project.has("pipeline/01-srs/srs.md"));
    project.sh("git branch").says("forge/run").omits("forge/merged");
    let saved = "git for-each-ref --format='%(refname)' refs/forge/purged | xargs git grep -h -e saved -e 'Pin the'";
    project.sh(saved).says("saved").says("Pin the compiler");
    project.forge(&["uninstall", "--purge", "--json"]).exits(0);
}
