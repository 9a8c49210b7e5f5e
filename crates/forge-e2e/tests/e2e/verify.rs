//! What `forge verify` promises about the baseline, the person's checkout and the way back.

use forge_e2e::{Ran, Sandbox, program};
use serde_json::Value;

const CONFIG: &str = ".forge/config.yaml";
/// A suite that needs nothing but a shell, and counts its runs in the home folder.
const SUITE: &str = "echo run >> \"$HOME/runs\"\necho 1..1\n\
                     if grep -q 42 answer.cfg; then echo 'ok 1 - answers'; else echo 'not ok 1 - answers'; fi\n";

/// A committed project whose one test fails until `answer.cfg` holds 42.
fn quiz(folder: &str) -> Sandbox {
    let project = Sandbox::empty();
    project.write(format!("{folder}suite.sh"), SUITE).write(format!("{folder}answer.cfg"), "41\n");
    project.write(format!("{folder}{CONFIG}"), "checks:\n  test: sh suite.sh\n").commit();
    project
}

fn verify(project: &Sandbox, folder: &str) -> Value {
    project.forge(&["-C", folder, "verify", "--json"]).exits(0).json()
}

/// A test can only count as fixed if it failed on the baseline, which shows that the old code ran.
#[track_caller]
fn assert_fixed(bundle: &Value, test: &str) {
    let fixed = bundle["comparison"]["fixed"].to_string();
    assert!(fixed.contains(test) && bundle["verdict"] == "improved", "{bundle:#}");
}

/// Each file's name, mode and bytes.
fn files(project: &Sandbox) -> String {
    let list = "find . -name .git -prune -o -type f";
    project.sh(&format!("({list} -exec cksum {{}} +; {list} -perm -u+x -print) | sort")).stdout
}

/// Makes one change of each sort: edited, staged, new, deleted, renamed, binary and made executable.
fn tangled() -> (Sandbox, String) {
    let project = quiz("");
    project
        .sh("seq 9 > old.txt; echo a > gone.txt; echo b > staged.txt; printf '\\0\\1' > logo.bin");
    project.commit();
    let before = files(&project);
    project.write("answer.cfg", "42\n").write("new folder/né.txt", "new\n");
    project
        .sh("git mv old.txt moved.txt; rm gone.txt; printf '\\0\\2' > logo.bin; chmod +x suite.sh");
    project.sh("echo c > staged.txt; git add staged.txt; echo d >> staged.txt");
    (project, before)
}

#[test]
fn the_tree_the_index_and_the_refs_are_untouched() {
    let (project, _) = tangled();
    let git = "cksum .git/index .git/HEAD .git/config; git for-each-ref; git worktree list";
    let state = || files(&project) + &project.sh(git).stdout;
    let before = state();
    assert_fixed(&verify(&project, "."), "answers");
    assert_eq!(state(), before);
}

#[test]
fn the_rollback_command_restores_every_sort_of_file_and_can_be_undone() {
    let (project, before) = tangled();
    let (after, bundle) = (files(&project), verify(&project, "."));
    let rollback = bundle["rollback"].as_str().unwrap();
    project.sh(&format!("cd / && {rollback}"));
    assert_eq!(files(&project), before);
    project.sh(&format!("{rollback} --reverse"));
    assert_eq!(files(&project), after);
}

#[test]
fn an_unchanged_tree_runs_nothing_and_the_baseline_runs_once() {
    let project = quiz("");
    let runs = || project.read(project.home.join("runs")).lines().count();
    project.write("answer.cfg", "42\n").commit();
    project.write("answer.cfg", "42, surely\n");
    let first = verify(&project, ".");
    assert_eq!(runs(), 2);
    assert_eq!((verify(&project, "."), runs()), (first, 2));
    project.write("answer.cfg", "42, I say\n");
    verify(&project, ".");
    assert_eq!(runs(), 3);
}

#[test]
fn the_baseline_runs_the_old_code_despite_a_shared_target_folder() {
    let project = Sandbox::empty();
    project.write(
        "Cargo.toml",
        "[package]\nname = \"quiz\"\nedition = \"2021\"\n[lib]\ndoctest = false\n",
    );
    project
        .write("src/lib.rs", "const N: u8 = 41;\n#[test]\nfn answers() { assert_eq!(N, 42); }\n");
    project.write(CONFIG, "checks: {test: cargo test}").commit();
    project.edit("src/lib.rs", "41", "42");
    let mut command = project.command(program("forge"));
    command.args(["verify", "--json"]).env("CARGO_TARGET_DIR", project.home.join("target"));
    assert_fixed(&Ran::from(command.output().unwrap()).exits(0).json(), "answers");
}

#[test]
fn the_baseline_runs_the_old_code_despite_an_editable_install() {
    let project = Sandbox::empty();
    let test = "import unittest, quiz\nclass Quiz(unittest.TestCase):\n    def test_answers(self):\n        self.assertEqual(quiz.N, 42)\n";
    project.write("src/quiz/__init__.py", "from ._version import VERSION\nN = 41\n");
    project.write("src/quiz/_version.py", "VERSION = 1\n").write("tests/test_quiz.py", test);
    project.write("pyproject.toml", "").write(".gitignore", ".venv\n_version.py\n").commit();
    // This is all that `pip install -e .` leaves for a project with a `src` folder.
    project.sh("python3 -m venv --without-pip .venv && echo \"$PWD/src\" > \"$(echo .venv/lib/*/site-packages)/quiz.pth\"");
    project.edit("src/quiz/__init__.py", "41", "42");
    assert_fixed(&verify(&project, "."), "test_answers");

    project.commit();
    project.write("src/hint.py", "def hint():\n    return 6 * 7\n");
    project.write(
        "tests/test_hint.py",
        &test.replace("quiz.N", "hint.hint()").replace("quiz", "hint"),
    );
    let bundle = verify(&project, ".");
    assert_eq!(bundle["comparison"]["new_tests"][0]["on_old_code"], "does-not-load", "{bundle:#}");
}

#[test]
fn the_baseline_runs_the_old_code_of_an_npm_workspace() {
    let project = Sandbox::empty();
    let test = "require('node:test')('answers', () => require('node:assert').equal(require('@quiz/core'), 42));";
    project.write(
        "package.json",
        r#"{"workspaces": ["core", "app"], "scripts": {"test": "npm test -w app"}}"#,
    );
    project.write("core/package.json", r#"{"name": "@quiz/core", "version": "1.0.0"}"#);
    project
        .write("core/index.js", "module.exports = require('./n');")
        .write("core/n.js", "module.exports = 41;");
    project.write("app/package.json", r#"{"name": "app", "scripts": {"test": "node --test"}}"#);
    project.write("app/app.test.js", test).write(".gitignore", "node_modules\n");
    project.write(format!("app/{CONFIG}"), "checks: {test: npm test}");
    project.sh("npm install --offline --no-audit");
    project.commit();
    project.edit("core/n.js", "41", "42");
    assert_fixed(&verify(&project, "."), "answers");

    // One package as a project of its own, with its dependencies above it.
    project.commit();
    project.edit("app/app.test.js", "'answers'", "'knows'");
    let bundle = verify(&project, "app");
    assert_eq!(bundle["checks"][1]["before"]["passed"], 1, "{bundle:#}");
}

#[test]
fn a_project_in_a_subfolder_is_judged_and_rolled_back_alone() {
    let project = quiz("apps/quiz/");
    project.write("apps/quiz/answer.cfg", "42\n").write("other.py", "not python(");
    let bundle = verify(&project, "apps/quiz");
    assert_fixed(&bundle, "answers");
    project.sh(bundle["rollback"].as_str().unwrap());
    assert_eq!(project.sh("git status --short").stdout, "?? other.py\n");
}

#[test]
fn a_linked_worktree_is_compared_with_the_default_branch() {
    let project = quiz("");
    project.sh("git worktree add -q ../linked && cd ../linked && echo 42 > answer.cfg && git commit -qam fix");
    let bundle = verify(&project, "../linked");
    assert_fixed(&bundle, "answers");
    project.sh(bundle["rollback"].as_str().unwrap());
    assert_eq!(project.read("../linked/answer.cfg"), "41\n");
}

#[test]
fn a_shallow_clone_has_what_it_takes_or_says_what_it_lacks() {
    let project = quiz("");
    project.commit();
    project
        .sh("git clone -q --depth 1 \"file://$PWD\" ../shallow && echo 42 > ../shallow/answer.cfg");
    assert_fixed(&verify(&project, "../shallow"), "answers");
    project.forge(&["-C", "../shallow", "verify", "--base", "HEAD~1"]).exits(2).says("HEAD~1");
}

#[test]
fn the_baseline_has_each_submodule_as_it_was() {
    let project = quiz("");
    project.sh("git init -q ../part && cd ../part && echo 41 > n && git add n && git commit -qm n");
    project.sh("git -c protocol.file.allow=always submodule add -q ../part part");
    project.edit("suite.sh", "answer.cfg", "part/n").commit();
    project.write("part/n", "42\n");
    assert_fixed(&verify(&project, "."), "answers");
    project.sh("git -C part commit -qam fix");
    assert_fixed(&verify(&project, "."), "answers");
}

#[test]
fn line_ends_that_git_converts_are_no_change_and_stay_as_they_are() {
    let project = quiz("");
    project.write(".gitattributes", "*.sh eol=lf\n").write("notes.cfg", "a\nb\n").commit();
    project.sh("git config core.autocrlf true && rm *.cfg && git checkout -q .");
    // The suite notices if the baseline's files have other line ends than the person's.
    project
        .write(CONFIG, "checks:\n  test: test $(wc -c < notes.cfg) = 6 && sh suite.sh\n")
        .commit();
    project.write("answer.cfg", "42\r\n");
    let bundle = verify(&project, ".");
    assert_fixed(&bundle, "answers");
    assert_eq!(bundle["files"].as_array().unwrap().len(), 1);
    project.sh(bundle["rollback"].as_str().unwrap());
    assert_eq!(project.read("answer.cfg"), "41\r\n");
}

#[test]
fn copy_and_setup_prepare_the_baseline() {
    let project = quiz("");
    let check = "checks:\n  test: cat keys/a built && sh suite.sh\n";
    project.write(".gitignore", "keys\nbuilt\n").write("keys/a", "").write("built", "");
    project.write(CONFIG, check).commit();
    project.write("answer.cfg", "42\n");
    project.forge(&["verify"]).exits(1).says("unknown").says("workspace.copy");
    let prepared = |setup: &str| format!("{check}workspace: {{copy: [keys], setup: {setup}}}\n");
    project.write(CONFIG, &prepared("echo no network; exit 1"));
    project.forge(&["verify"]).exits(1).says("unknown").says("no network");
    project.write(CONFIG, &prepared("touch built"));
    assert_fixed(&verify(&project, "."), "answers");
    project.write("answer.cfg", "42!\n").forge(&["verify"]).exits(0).omits("setting up");
}

#[test]
fn paths_and_quick_forms_run_less_and_say_so() {
    let project = quiz("");
    let checks = "checks:\n  lint: {run: 'false', paths: web/}\n  \
                  test: {run: sh suite.sh, paths: '*.cfg', quick: 'echo {files} > ~/asked; sh suite.sh'}\n";
    project.write(CONFIG, checks).commit();
    project.write("answer.cfg", "42\n");
    let quick = project.forge(&["verify", "--quick", "--json"]).exits(0).json();
    assert_eq!((&quick["partial"], &quick["confidence"]), (&true.into(), &"medium".into()));
    assert_eq!(project.read(project.home.join("asked")), "answer.cfg\n");
    project.forge(&["verify"]).exits(0).says("none of its paths changed").omits("partial");
    project.write("web/a.css", "").forge(&["verify"]).says("running lint");
}
