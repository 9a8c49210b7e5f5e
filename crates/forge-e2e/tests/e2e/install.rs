//! `install`, `uninstall` and `init`.

use forge_e2e::{Sandbox, bash, write};

#[test]
fn install_is_safe_to_repeat_and_uninstall_reverses_it() {
    let project = Sandbox::initialised();
    project.write(project.home.join(".claude/settings.json"), r#"{"env": {"MINE": "kept"}}"#);
    project.forge(&["install", "--dry-run"]).exits(0).says("Would run");
    assert!(!project.has(project.home.join(".forge")));
    project.forge(&["install"]).exits(0);
    project.forge(&["install"]).exits(0).says("up to date");
    project.sh("claude plugin validate --strict ~/.forge/plugin/forge && claude plugin validate --strict ~/.forge/plugin");
    assert!(project.converse("Write.", vec![bash("touch a.py")]).results()[0].is_error);

    project.forge(&["uninstall"]).exits(0);
    project.forge(&["uninstall"]).exits(0).says("not installed");
    assert!(!project.converse("Write.", vec![bash("touch a.py")]).results()[0].is_error);
    let settings = project.read(project.home.join(".claude/settings.json"));
    assert!(settings.contains("kept") && !settings.contains("forge"), "{settings}");
    assert_eq!(project.stage(), 1);
}

#[test]
fn outside_a_project_the_plugin_adds_nothing_and_writes_nothing() {
    let folder = Sandbox::empty();
    let first_request = || {
        let mut body = folder
            .converse("Hello.", vec![write(folder.root.join("a.py"), "x")])
            .requests
            .remove(0)
            .0;
        body["metadata"].take();
        folder.sh("rm a.py");
        body.to_string()
    };
    let without = first_request();
    folder.forge(&["install"]).exits(0);
    let with = first_request();
    assert_eq!(with.len(), without.len());
    assert!(!with.contains("Forge") && !with.contains("forge:"));
    assert_eq!(
        folder.sh("ls -A; ls ~/.forge; ls .git | grep forge || true").stdout,
        ".git\nplugin\n"
    );
}

#[test]
fn another_forge_on_path_breaks_nothing() {
    let mut project = Sandbox::initialised().with_plugin();
    project
        .write(project.home.join("foundry/forge"), "#!/bin/sh\necho \"the other forge: $*\"\n")
        .sh("chmod +x ~/foundry/forge");
    project.path.insert(0, project.home.join("foundry"));
    let text = project.converse("/forge:srs", vec![]).text();
    let gate = text.split('`').find(|code| code.ends_with(" gate")).unwrap();
    let results = project
        .converse("Go on.", vec![bash(gate), bash("forge install a-library"), bash("touch a.sol")])
        .results();
    assert!(
        results[0].text.contains("G1-001")
            && results[1].text.contains("the other forge")
            && results[2].is_error,
        "{results:#?}"
    );
    let next = project.forge(&["status", "--json"]).json()["next"].as_str().unwrap().to_owned();
    project.sh(&format!("{next} || true")).says("Stage 1");
    project.forge(&["doctor"]).says("another program named forge");
}

#[test]
fn init_detects_the_checks_and_overwrites_nothing() {
    let project = Sandbox::empty();
    project.write("go.mod", "module a\n").write("pipeline/01-srs/srs.md", "mine");
    project.forge(&["init"]).exits(0);
    assert!(
        project
            .read(".forge/config.yaml")
            .contains("  lint: go vet ./...\n  test: go test ./...\n")
    );
    project.write(".forge/config.yaml", "checks: {test: make}\n").commit();
    project.forge(&["init"]).exits(0).says("nothing was changed");
    assert_eq!(project.sh("git status --porcelain; cat pipeline/01-srs/srs.md").stdout, "mine");
}
