//! `doctor` and `health`: each fault is caused, named, and cured by the fix that is printed.

use forge_e2e::{Model, Ran, Sandbox, bash, program, tools};
use serde_json::Value;

/// A project with the plugin and a key, whose shell can be changed as a profile would.
struct Ward {
    project: Sandbox,
    profile: String,
}

impl Ward {
    fn new() -> Self {
        let project = Sandbox::initialised().with_plugin();
        Self { project, profile: "export ANTHROPIC_API_KEY=sk-made-up".into() }
    }

    fn sh(&self, line: &str) -> Ran {
        let line = format!("{}\n{line}", self.profile);
        self.project.command("sh").args(["-c", &line]).output().unwrap().into()
    }

    fn forge(&self, command: &str) -> Ran {
        self.sh(&format!("'{}' {command}", program("forge")))
    }

    /// Asserts the verdict and what the subject's symptom says, and gives its fix.
    #[track_caller]
    fn diagnose(&self, verdict: &str, subject: &str, message: &str) -> String {
        let chart = self.forge("doctor --json").exits(1).json();
        assert_eq!(chart["verdict"], verdict, "{chart:#}");
        let is_it = |it: &&Value| {
            it["subject"] == subject && it["message"].as_str().unwrap().contains(message)
        };
        let symptom = chart["checks"].as_array().unwrap().iter().find(is_it);
        symptom.unwrap_or_else(|| panic!("{chart:#}"))["fix"].as_str().unwrap().to_owned()
    }

    /// The same, and runs the fix's command.
    #[track_caller]
    fn cure(&self, verdict: &str, subject: &str, message: &str) {
        self.sh(command(&self.diagnose(verdict, subject, message))).exits(0);
        self.is_well();
    }

    #[track_caller]
    fn is_well(&self) {
        self.forge("doctor").exits(0).says("Forge is healthy");
    }

    fn script(&self, file: &str, body: &str) {
        self.project.write(self.project.home.join(file), &format!("#!/bin/sh\n{body}\n"));
        self.sh(&format!("chmod +x ~/{file}")).exits(0);
    }
}

fn command(fix: &str) -> &str {
    fix.split('`').nth(1).unwrap()
}

#[test]
fn a_plugin_that_is_missing_moved_stale_or_disabled_is_cured() {
    let ward = Ward::new();
    ward.forge("health").exits(0).says("it denied a write of code").says("Forge is healthy");
    let bin = "~/.forge/plugin/forge/bin";
    for (fault, verdict, subject, message) in [
        (format!("mv {bin}/forge-hook ~/moved"), "broken", "hook", "cannot start"),
        (format!("chmod -x {bin}/forge-hook"), "broken", "hook", "cannot start"),
        (format!("echo older >>{bin}/forge"), "broken", "plugin", "another build"),
        (format!("echo {{}} >{bin}/../hooks/hooks.json"), "broken", "plugin", ""),
        ("mv ~/.forge ~/moved-home".into(), "broken", "plugin", ""),
        ("claude plugin disable forge@forge".into(), "broken", "plugin", "disabled"),
        ("forge uninstall".into(), "degraded", "plugin", "not installed"),
    ] {
        ward.sh(&fault).exits(0);
        ward.cure(verdict, subject, message);
    }
}

#[test]
fn the_self_test_catches_a_hook_that_allows_or_denies_everything() {
    let ward = Ward::new();
    let deny =
        r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}}"#;
    for (body, message) in [("exit 0", "did not deny"), (&format!("echo '{deny}'"), "objected")] {
        ward.script(".forge/plugin/forge/bin/forge-hook", body);
        assert_eq!(ward.forge("health --json").exits(1).json()["verdict"], "failing");
        ward.cure("broken", "hook", message);
    }
    assert!(!ward.project.has(".forge/events.jsonl"));
}

#[test]
fn programs_of_two_versions_and_an_upgrade_that_the_plugin_missed_are_named() {
    let mut ward = Ward::new();
    let (forge, hook) = (program("forge"), program("forge-hook"));
    ward.script("bin/forge-hook", "echo forge-hook 0.0.1");
    ward.sh(&format!("cp '{forge}' ~/bin && echo newer >>~/bin/forge")).exits(0);
    ward.profile += "\nPATH=~/bin:$PATH";
    ward.sh("forge doctor").exits(1).says("is not of version").says("from the same source");
    ward.sh("forge install").exits(2).says("is not of version");
    ward.sh(&format!("cp '{hook}' ~/bin")).exits(0);
    // This copy is the one that a slash command runs.
    let copy = "~/.forge/plugin/forge/bin/forge doctor";
    ward.sh(copy).exits(1).says("another build").says("fix: run `forge install`");
    ward.sh(&format!("forge install && forge doctor && {copy}")).exits(0);
}

#[test]
fn an_old_client_a_missing_one_and_a_missing_login_are_cured() {
    let mut ward = Ward::new();
    let real = tools().join("bin/claude");
    ward.script(
        "old",
        &format!(
            "[ \"$1\" = update ] && exec touch ~/updated\n\
             [ \"$1\" = --version ] && [ ! -e ~/updated ] && exec echo '2.0.76 (Claude Code)'\n\
             exec '{real}' \"$@\""
        ),
    );
    ward.profile += "\nexport FORGE_CLAUDE=~/old";
    ward.cure("degraded", "client", "2.0.76 (Claude Code) is older than");

    ward.profile = "export FORGE_CLAUDE=~/absent".into();
    assert!(ward.diagnose("degraded", "client", "cannot start").contains("FORGE_CLAUDE"));
    ward.profile = format!("export FORGE_CLAUDE='{real}'");
    assert!(ward.diagnose("degraded", "login", "not logged in").contains("set ANTHROPIC_API_KEY"));
    ward.profile += " ANTHROPIC_API_KEY=sk-made-up";
    ward.is_well();
}

#[test]
fn settings_that_silence_forge_and_a_shadowed_name_are_cured() {
    let mut ward = Ward::new();
    let settings = ".claude/settings.json";
    ward.project.write(settings, r#"{"disableAllHooks": true}"#);
    let fix = ward.diagnose("broken", "hooks", "turns all hooks off");
    ward.project.write(fix.strip_prefix("remove `disableAllHooks` from ").unwrap(), "{");
    let fix = ward.diagnose("degraded", "settings", "not valid JSON");
    ward.project.write(fix.strip_prefix("correct ").unwrap(), "{}");
    ward.is_well();

    let off = r#"{"enabledPlugins": {"forge@forge": false}}"#;
    ward.project.write(settings, off);
    ward.forge("install").exits(0);
    assert_eq!(ward.project.read(settings), off);
    ward.cure("broken", "plugin", "disabled");

    ward.script("foundry/forge", "echo the other forge");
    ward.profile += "\nPATH=~/foundry:$PATH";
    let fix = ward.diagnose("degraded", "PATH", "another program named forge");
    ward.profile += &format!("\n{}", command(&fix));
    ward.sh("forge doctor").exits(0).says("Forge is healthy");
}

#[test]
fn another_plugins_failing_hook_is_named_without_being_run() {
    let ward = Ward::new();
    let market = ward.project.home.join("market");
    let write = |file: &str, text: &str| _ = ward.project.write(market.join(file), text);
    let hook = |command: &str| {
        let hooks = serde_json::json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": command }] }] } });
        write("noisy/hooks/hooks.json", &hooks.to_string());
    };
    write(
        ".claude-plugin/marketplace.json",
        r#"{"name": "other", "owner": {"name": "tests"}, "plugins": [{"name": "noisy", "source": "./noisy"}]}"#,
    );
    write("noisy/.claude-plugin/plugin.json", r#"{"name": "noisy", "version": "1.0.0"}"#);
    hook("touch ~/ran; echo no such module >&2; exit 1");
    ward.sh("claude plugin install noisy --marketplace ~/market").exits(0);
    ward.is_well();
    assert!(!ward.project.has(ward.project.home.join("ran")));
    ward.project.converse("Look.", vec![bash("ls")]);
    ward.cure(
        "degraded",
        "hooks",
        "its Stop hook failed in the latest conversation: no such module",
    );

    hook(r#"python3 "${CLAUDE_PLUGIN_ROOT}/gone.py""#);
    ward.sh("claude plugin enable noisy@other").exits(0);
    ward.cure("degraded", "hooks", "gone.py, which is missing");
}

#[test]
fn a_wedge_is_told_from_work_in_progress_and_is_no_ill_health() {
    let ward = Ward::new();
    ward.forge("advance").exits(1);
    assert!(ward.diagnose("wedged", "gates", "G1-001 pipeline/01-srs/srs.md").contains("write"));
    ward.forge("health").exits(0);
    let spec = "pipeline/01-srs/srs.md";
    ward.project.write(spec, &Sandbox::example_text(spec));
    ward.is_well();
    ward.project.edit("pipeline/state.md", "current_stage: 1", "current_stage: 2");
    ward.cure("wedged", "state", "has no receipt");
}

#[test]
fn a_fresh_clone_whose_tests_have_not_run_is_not_wedged() {
    Sandbox::example().forge(&["doctor"]).says("ok       gates");
}

#[test]
fn each_damaged_store_is_named_and_cured() {
    let ward = Ward::new();
    let project = &ward.project;
    project.write(".forge/workflows/hello.yaml", "nodes:\n- { id: a, prompt: Hello. }\n").commit();
    project.forge_against(&Model::scripted(vec![]), &["flow", "hello"]).exits(0);
    project.forge(&["lessons", "add", "Pin the compiler"]).exits(0);
    project.commit();
    let (store, own) = (".git/forge", "$(echo .git/forge/checkouts/*)");
    for (file, verdict, subject) in [
        ("pipeline/state.md".into(), "broken", "state"),
        (".forge/accepted.jsonl".into(), "broken", "records"),
        (format!("{own}/tasks.json"), "broken", "tasks"),
        (format!("$(echo {own}/runs/*/journal.jsonl)"), "degraded", "runs"),
        (format!("$(echo {store}/spend/*.jsonl)"), "degraded", "spend"),
        (format!("{store}/memory/sightings.jsonl"), "degraded", "memory"),
    ] {
        ward.sh(&format!("echo '<<<<<<< {{' >\"{file}\"")).exits(0);
        ward.cure(verdict, subject, "");
    }
    // These are a person's to correct.
    for (file, verdict, subject) in [
        (".forge/config.yaml", "broken", "config"),
        (".forge/lessons.yaml", "degraded", "memory"),
        (".forge/workflows/hello.yaml", "degraded", "flows"),
        (".forge/tasks.jsonl", "degraded", "backlog"),
    ] {
        project.write(file, "a: [\n");
        assert!(ward.diagnose(verdict, subject, file).contains("correct"));
        ward.sh(&format!("git checkout {file} || rm {file}")).exits(0);
    }
    ward.is_well();
}
