//! Forge's programs and its plugin, down to a live test of the hook that Claude Code would run.

use std::process::Command;
use std::time::Duration;

use camino::Utf8Path;
use forge_core::health::client::Plugin;
use forge_core::health::probe::Probe;
use forge_core::health::{Chart, Condition};
use forge_core::layout;
use forge_core::pipeline::{Stamp, State};
use forge_gates::check::Ending;
use forge_gates::prose::excerpt;

use super::{Patient, Sounding, quoted};
use crate::effects::client::{Client, PLUGIN_ID};
use crate::effects::{files, host, process};
use crate::runs::install;
use crate::{Error, Result};

const REINSTALL: &str = "run `forge install`";
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn programs(chart: &mut Chart) {
    chart.sound("programs", Condition::Broken, install::examine_pair());
    if let Some(other) = host::foreign_forge() {
        let own = host::sibling("forge");
        let folder = quoted(own.parent().map(Utf8Path::as_str));
        chart.ill(
            "PATH",
            Condition::Degraded,
            format!(
                "another program named forge comes first, {other}, so Forge goes by its full path"
            ),
            format!("put `export PATH={folder}:\"$PATH\"` in your shell's profile"),
        );
    }
}

pub(super) fn examine(chart: &mut Chart, patient: Patient<'_>, plugins: &[Plugin]) {
    let Some(plugin) = plugins.iter().find(|plugin| plugin.id == PLUGIN_ID) else {
        let message = "not installed, so nothing guards an agent's writes";
        return chart.ill("plugin", Condition::Degraded, message, REINSTALL);
    };
    let Some(root) = plugin.root().filter(|_| plugin.errors.is_empty()) else {
        return chart.ill("plugin", Condition::Broken, plugin.errors.join("; "), REINSTALL);
    };
    if !plugin.enabled {
        let fix =
            format!("run `{}` here", quoted([&*host::client(), "plugin", "enable", PLUGIN_ID]));
        return chart.ill("plugin", Condition::Broken, "it is disabled", fix);
    }
    // One from the repository's marketplace has no programs of its own.
    let is_own = files::resolve(root).starts_with(files::resolve(&install::marketplace()));
    let is_current = if is_own {
        install::plan_files(patient.plugin).is_ok_and(|steps| steps.is_empty()) && !is_behind_path()
    } else {
        plugin.version == VERSION
    };
    if is_current {
        chart.well("plugin", format!("{VERSION}, in {root}"));
    } else {
        let message = "some of its files are missing, or from another build of Forge";
        chart.ill("plugin", Condition::Broken, message, REINSTALL);
    }
    match self_test(plugin, root) {
        Ok(None) => {
            chart.well("hook", "it denied a write of code at stage 1, and allowed a document")
        }
        Ok(Some(fault)) => chart.ill("hook", Condition::Broken, format!("it {fault}"), REINSTALL),
        Err(error) => chart.ill("hook", Condition::Broken, error.to_string(), REINSTALL),
    }
}

/// A slash command runs the plugin's own copy, which knows of an upgrade only by looking at PATH.
fn is_behind_path() -> bool {
    let found = host::find("forge").filter(|_| host::foreign_forge().is_none());
    let is_copy = files::resolve(&install::installed("forge")) == host::sibling("forge");
    is_copy && found.is_some_and(|found| !files::are_alike(&found, &install::installed("forge")))
}

fn self_test(plugin: &Plugin, root: &Utf8Path) -> Result<Option<String>> {
    let hooks = Client::hooks(plugin).unwrap_or_default();
    let words =
        hooks.iter().find(|(event, _)| *event == "PreToolUse").map(|(_, it)| it.words(root));
    let Some((program, arguments)) = words.as_deref().and_then(<[_]>::split_first) else {
        return Ok(Some("is not registered for tool calls".into()));
    };
    let scratch = tempfile::tempdir().map_err(Error::io("make", "a scratch folder"))?;
    let folder = files::resolve(scratch.path().to_string_lossy().as_ref().into());
    let (project, stamp) = (folder.join("project"), Stamp { at: host::now(), by: "forge".into() });
    files::write_cache(&project.join(layout::STATE), State::new(&stamp).write())?;
    for probe in Probe::ALL {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&project).env("CLAUDE_PROJECT_DIR", &project);
        command
            .env("FORGE_HOME", folder.join("home"))
            .env("CLAUDE_PLUGIN_DATA", folder.join("data"));
        let payload =
            serde_json::to_string(&probe.payload(&project)).expect("a payload is valid JSON");
        let (timeout, read) = (Duration::from_secs(30), String::push_str);
        let ran = process::converse(command, payload, timeout, String::new(), read, |_| false)?;
        if ran.ending != Ending::Exited(0) {
            return Ok(Some(format!("failed on a write: {}", excerpt(&ran.tail))));
        }
        if let Some(fault) = probe.fault(&ran.reader) {
            return Ok(Some(fault.into()));
        }
    }
    Ok(None)
}
