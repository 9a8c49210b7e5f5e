//! `forge docs-refresh`: the scan against real git, proposals, a scripted editor and the slash command.

use camino::Utf8PathBuf;
use forge_e2e::{Model, Sandbox, Turn, bash, program, reply, say};
use serde_json::{Value, json};

const README: &str = "# Shop\n\nRead [the guide](docs/guide.md#flags).\n\nCall `load_cart` first.\n\nRun `make bundle` to ship.\n";
const STORE: &str = "def load_cart(user):\n    return user.cart\n";

/// A repository with no Forge files, in which a doc has moved, a function is renamed and a target is gone.
fn drifted() -> Sandbox {
    let project = Sandbox::empty();
    project
        .write("README.md", README)
        .write("docs/guide.md", "# Guide\n\nHow to use the shop, at some length.\n\n## Flags\n")
        .write("store.py", STORE)
        .write("Makefile", "bundle:\n\ttrue\n\ntest:\n\ttouch checked\n")
        .commit();
    project.sh("git mv docs/guide.md docs/manual.md").exits(0);
    project
        .edit("store.py", "load_cart", "read_cart")
        .edit("Makefile", "bundle:\n\ttrue\n\n", "")
        .commit();
    project
}

fn edit(old: &str, new: &str) -> Turn {
    reply(json!({ "edits": [{ "old": old, "new": new }] }))
}

fn subjects(project: &Sandbox) -> Vec<String> {
    let scan = project.forge(&["docs-refresh", "--scan-only", "--json"]).exits(0).json();
    let findings =
        scan["files"].as_array().unwrap().iter().flat_map(|it| it["findings"].as_array().unwrap());
    findings.map(|it: &Value| it["subject"].as_str().unwrap().to_owned()).collect()
}

fn without_client(project: &Sandbox) -> forge_e2e::Ran {
    project.sh(&format!("FORGE_CLAUDE=/nowhere '{}' docs-refresh", program("forge")))
}

#[test]
fn the_scan_follows_history_as_it_grows_and_changes_nothing() {
    let project = drifted();
    project.sh("git config diff.noprefix true; git config color.ui always; git config diff.renames false").exits(0);
    project
        .forge(&["docs-refresh", "--scan-only", "--strict"])
        .exits(1)
        .says("update README.md: 1 dead link, 1 stale symbol, 1 stale script")
        .says("moved to `docs/manual.md`")
        .says("reading the history");
    project.forge(&["docs-refresh", "--scan-only"]).exits(0).omits("reading the history");
    project.forge(&["docs-refresh", "--scan-only", "--memory-only", "--strict"]).exits(0);
    assert_eq!(project.sh("git status --porcelain; git for-each-ref refs/forge").stdout, "");

    project
        .write(".gitignore", "out/\n")
        .write("README.md", "`read_cart` is in [it](store.py). See [all](out/all.md).\n")
        .commit();
    assert!(subjects(&project).is_empty());
    project.sh("rm store.py").exits(0);
    assert_eq!(subjects(&project), ["read_cart", "store.py"]);
    project.commit();
    assert_eq!(subjects(&project), ["read_cart", "store.py"]);
    project.sh("git reset -q --hard HEAD~").exits(0);
    assert!(subjects(&project).is_empty());
}

#[test]
fn a_clone_that_lacks_history_says_so_and_fetches_nothing() {
    let project = drifted();
    project.sh("git config uploadpack.allowFilter true").exits(0);
    for (name, option) in [("shallow", "--depth 1"), ("partial", "--filter=blob:none")] {
        let clone = project.home.join(name);
        project.sh(&format!("git clone -q {option} 'file://{}' '{clone}'", project.root)).exits(0);
        let objects = || project.sh(&format!("git -C '{clone}' count-objects -v")).stdout;
        let before = objects();
        project
            .forge(&["-C", clone.as_str(), "docs-refresh", "--scan-only"])
            .exits(0)
            .says("1 dead link")
            .says("lacks some of its history");
        assert_eq!(objects(), before);
    }
}

#[test]
fn mechanical_fixes_need_no_client_and_wait_for_a_person() {
    let project = drifted();
    project.forge(&["docs-refresh", "--apply"]).exits(2).says("has been proposed");
    without_client(&project)
        .exits(0)
        .says("Claude Code was not found")
        .says("+Call `read_cart` first.");
    assert_eq!(project.read("README.md"), README);
    project
        .sh(&format!("! CLAUDECODE=1 '{}' docs-refresh --apply 2>&1", program("forge")))
        .says("only a person");

    project.edit("README.md", "load_cart` first", "load_cart` last");
    project.forge(&["docs-refresh", "--apply"]).exits(1).says("README.md has changed since");
    project.write("README.md", &format!("{README}\nA line of my own.\n"));
    project.forge(&["docs-refresh", "--apply"]).exits(0).says("changed README.md");
    project
        .sh("cat README.md")
        .says("(docs/manual.md#flags)")
        .says("read_cart")
        .says("A line of my own.");
    assert_eq!(subjects(&project), ["bundle"]);
    assert!(!project.has("checked") && !project.has(".forge"));
}

#[test]
fn with_nothing_to_propose_it_says_so_and_so_does_apply() {
    let project = Sandbox::empty();
    project
        .write("README.md", "See [it](team/security.md).\n")
        .write("old/security.md", "Other.\n");
    project.commit();
    let propose = || project.forge(&["docs-refresh", "--no-model"]).exits(0);
    propose().says("nothing is proposed").omits("fix:");
    project.forge(&["docs-refresh", "--apply"]).exits(2).says("had nothing to propose");
    project.write("README.md", "See [it](#setup).\n\n## Set up\n");
    propose().says("fix: #set-up").omits("nothing is proposed");
}

#[test]
fn an_import_follows_an_unstaged_move_as_the_client_reads_it() {
    let project = Sandbox::empty();
    project
        .write("CLAUDE.md", "@docs/guide.md\n")
        .write("docs/guide.md", "Prices are in groats.\n");
    project.commit();
    project.sh("mv docs/guide.md 'docs/user guide (1).md'").exits(0);
    let is_loaded = || {
        let told = project.converse("Hello", vec![say("Hello.")]).requests.remove(0);
        (told.system() + &told.text()).contains("groats")
    };
    project.forge(&["docs-refresh", "--no-model"]).exits(0);
    project.forge(&["docs-refresh", "--apply"]).exits(0);
    assert_eq!(project.read("CLAUDE.md"), "@docs/user\\ guide\\ (1).md\n");
    assert!(is_loaded() && subjects(&project).is_empty());
    project.write("CLAUDE.md", "@docs/user%20guide%20(1).md\n");
    assert!(!is_loaded() && subjects(&project).len() == 1);
}

#[test]
fn a_rewrite_is_scanned_again_before_it_is_proposed() {
    let project = drifted();
    let invents = Model::scripted(vec![edit("`make bundle`", "`sh tools/ship.sh`")]);
    project
        .forge_against(&invents, &["docs-refresh"])
        .exits(0)
        .says("`tools/ship.sh` does not exist")
        .omits("+Run");
    let asked = invents.requests().remove(0);
    assert!(asked.text().contains("read_cart") && asked.text().contains("`bundle` was removed"));
    assert!(!asked.tools().iter().any(|it| ["Edit", "Write", "Bash"].contains(it)));

    let mends = Model::scripted(vec![edit("\nRun `make bundle` to ship.\n", "")]);
    for _ in 0..2 {
        project.forge_against(&mends, &["docs-refresh"]).exits(0).says("-Run `make bundle`");
    }
    assert_eq!(mends.requests().len(), 1);
    project.forge(&["cost"]).says("editor");
    project.forge(&["docs-refresh", "--apply"]).exits(0);
    project
        .forge_against(&mends, &["docs-refresh", "--fresh", "--strict"])
        .exits(0)
        .says("0 to update");
    assert_eq!(mends.requests().len(), 1);
}

#[test]
fn a_spend_cap_pauses_it_with_the_mechanical_fixes_proposed() {
    let (project, model) =
        (drifted(), Model::scripted(vec![edit("Run `make bundle` to ship.", "")]));
    project.write(".forge/config.yaml", "cost_cap:\n  daily_usd: 0\n");
    project.forge_against(&model, &["docs-refresh"]).exits(3).says("+Call `read_cart` first.");
    assert!(model.requests().is_empty());
    project.write(".forge/config.yaml", "");
    project.forge_against(&model, &["docs-refresh"]).exits(0).says("-Run `make bundle`");
}

/// Where the client itself says that it keeps this project's memory.
fn memory_folder(project: &Sandbox) -> Utf8PathBuf {
    let told = project.converse("Hello", vec![say("Hello.")]).requests.remove(0);
    let text = told.system() + &told.text();
    let is_folder = |it: &&str| {
        it.starts_with(project.home.as_str()) && it.trim_end_matches('/').ends_with("/memory")
    };
    text.split('`')
        .find(is_folder)
        .unwrap_or_else(|| panic!("the client names no memory in {text}"))
        .trim_end_matches('/')
        .into()
}

#[test]
fn memory_files_are_saved_before_they_are_changed() {
    let project = drifted();
    let memory = memory_folder(&project);
    let (index, note) = (
        "- [Cart](cart.md)\r\n- [Copy](copy.md)\r\n",
        "The guide in docs/guide.md explains how a cart is filled and emptied.\n",
    );
    project
        .write(memory.join("MEMORY.md"), index)
        .write(memory.join("cart.md"), note)
        .write(memory.join("copy.md"), note);
    project.write(memory.join("style.md"), "Be brief.\n");
    let lessons = "- rule: Always lock the cart before reading docs/guide.md\n- rule: Always lock the cart before reading docs/guide.md!\n";
    project
        .write(".forge/lessons.yaml", lessons)
        .write(".forge/rules/docs.md", "Follow `docs/guide.md`.\n")
        .commit();
    let propose = || project.forge(&["docs-refresh", "--memory-only", "--no-model"]).exits(0);
    propose()
        .says("copy.md: it is a copy of")
        .says("does not list `style.md`")
        .says("repeats L-")
        .omits("README.md");

    project.write(memory.join("cart.md"), "Just learned.\n");
    project.forge(&["docs-refresh", "--apply"]).exits(2).says("cart.md has changed since");
    assert_eq!(project.read(".forge/lessons.yaml"), lessons);
    project.write(memory.join("cart.md"), note);
    let applied = project.forge(&["docs-refresh", "--apply", "--json"]).exits(0).json();
    assert_eq!(
        project.read(memory.join("MEMORY.md")),
        "- [Cart](cart.md)\r\n- [style](style.md)\r\n"
    );
    assert!(!project.has(memory.join("copy.md")));
    for file in
        [memory.join("cart.md"), ".forge/lessons.yaml".into(), ".forge/rules/docs.md".into()]
    {
        assert!(project.read(&file).contains("docs/manual.md"), "{file}");
    }
    let saved = format!("{}{memory}", applied["private"]["backup"].as_str().unwrap());
    assert_eq!(
        [project.read(format!("{saved}/copy.md")), project.read(format!("{saved}/MEMORY.md"))],
        [note, index]
    );
}

#[test]
fn only_a_doc_that_nothing_uses_is_deleted() {
    let project = Sandbox::empty();
    project
        .write("docs/scratch.md", "\n")
        .write("docs/banner.md", "\n")
        .write("prompts/blank.md", "\n");
    project.write("main.rs", "include_str!(\"docs/banner.md\");\n").commit();
    project
        .forge(&["docs-refresh", "--no-model"])
        .exits(0)
        .says("delete docs/scratch.md: it is empty")
        .says("1 to delete");
    project.forge(&["docs-refresh", "--apply"]).exits(0);
    assert_eq!(project.sh("git status --short").stdout, " D docs/scratch.md\n");
}

#[test]
fn setup_overwrites_nothing_and_leaves_fresh_docs() {
    let project = Sandbox::empty();
    project.write("docs/gotchas.md", "Mine.\n");
    project
        .forge(&["docs-refresh", "--setup"])
        .exits(0)
        .says("kept    docs/gotchas.md")
        .says("created .semgrep/rules.yml");
    project.forge(&["docs-refresh", "--setup"]).exits(0).omits("created");
    assert_eq!(project.read("docs/gotchas.md"), "Mine.\n");
    project.forge(&["docs-refresh", "--scan-only", "--strict"]).exits(0).says("5 to keep");
}

#[test]
fn the_slash_command_scans_and_applies_only_for_a_person() {
    let project = drifted().with_plugin();
    // The model runs the command that it was last told to.
    let model = Model::new(|request| {
        let text = request.text();
        let told = Vec::from_iter(
            text.split("[Forge] Run `").skip(1).filter_map(|it| it.split('`').next()),
        );
        match told.get(request.results().len()) {
            Some(command) => bash(command),
            None => say(&format!("Finished{}.", told.len())),
        }
    });
    let sent = |prompt| project.converse_with(&model, prompt, &[]).text();
    assert!(sent("/forge:docs-refresh --scan-only").contains("update README.md"));
    assert!(sent("/forge:docs-refresh --no-model").contains("+Call `read_cart` first."));
    assert!(sent("/forge:docs-refresh --apply").contains("only a person"));
    assert_eq!(project.read("README.md"), README);
    project.terminal(&model).enter("/forge:docs-refresh --apply").expect("Finished1.");
    assert!(project.read("README.md").contains("read_cart"));
}
