//! Claude Code itself: its version, its login, its settings and other plugins' hooks.

use camino::Utf8Path;
use forge_core::health::client::{self, Failure, Plugin};
use forge_core::health::{Chart, Condition};
use forge_gates::prose::excerpt;
use serde::Deserialize;

use super::{Patient, Sounding, quoted};
use crate::Error;
use crate::effects::client::{Client, PLUGIN_ID};
use crate::effects::files::{self, Part};
use crate::effects::host::{self, Caller};

/// How much of the end of the latest transcript is searched.
const TRANSCRIPT_BYTES: usize = 4 << 20;

/// Gives the plugins, if the client can list them.
pub(super) fn examine(chart: &mut Chart, patient: Patient<'_>) -> Option<Vec<Plugin>> {
    let folder = patient.project.map_or_else(host::home, |project| project.root.clone());
    let (claude, name) = (Client::within(&folder), host::client());
    // Each start of the client takes a while.
    let (version, plugins, login) = std::thread::scope(|scope| {
        let plugins = scope.spawn(|| claude.plugins());
        // Inside a conversation there is a login, which the client may keep from its children.
        let login = scope.spawn(|| patient.caller != Caller::Person || claude.is_logged_in());
        let version = claude.ask(&["--version"]);
        (version, plugins.join().expect("asking does not panic"), login.join().is_ok_and(|it| it))
    });
    let grade = if matches!(version, Err(Error::Start { .. })) {
        Condition::Degraded
    } else {
        Condition::Broken
    };
    let version = chart.sound("client", grade, version)?;
    if client::is_too_old(&version) {
        let message =
            format!("{} is older than {}, which Forge needs", version.trim(), client::OLDEST);
        chart.ill(
            "client",
            Condition::Degraded,
            message,
            format!("run `{}`", quoted([&*name, "update"])),
        );
    } else {
        chart.well("client", version.trim());
    }
    if !login {
        let fix = format!("run `{}`, or set ANTHROPIC_API_KEY", quoted([&*name, "auth", "login"]));
        chart.ill(
            "login",
            Condition::Degraded,
            "Claude Code is not logged in, so no agent can start",
            fix,
        );
    }
    settings(chart, &folder);
    let plugins = chart.sound("plugin", Condition::Broken, plugins)?;
    let failures = latest_failures(&folder);
    for plugin in plugins.iter().filter(|it| it.enabled && it.id != PLUGIN_ID) {
        if let Some(fault) = fault(plugin, &failures) {
            let disable = quoted([&*name, "plugin", "disable", &plugin.id]);
            let message = format!("{} is not Forge, and {fault}", plugin.id);
            chart.ill(
                "hooks",
                Condition::Degraded,
                message,
                format!("update it, or run `{disable}`"),
            );
        }
    }
    Some(plugins)
}

fn settings(chart: &mut Chart, folder: &Utf8Path) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Settings {
        disable_all_hooks: Option<bool>,
    }
    let own =
        ["settings.local.json", "settings.json"].map(|name| folder.join(".claude").join(name));
    // The nearest file that sets the key decides.
    let mut decided = None;
    for file in own.into_iter().chain([host::client_home().join("settings.json")]) {
        let Some(text) = files::read(&file).ok().flatten().filter(|it| !it.trim().is_empty())
        else {
            continue;
        };
        match serde_json::from_str::<Settings>(&text) {
            Ok(settings) => decided = decided.or(settings.disable_all_hooks.map(|off| (off, file))),
            Err(cause) => {
                let message = format!("Claude Code's settings are not valid JSON: {cause}");
                chart.ill("settings", Condition::Degraded, message, format!("correct {file}"));
            }
        }
    }
    if let Some((true, file)) = decided {
        let fix = format!("remove `disableAllHooks` from {file}");
        chart.ill("hooks", Condition::Broken, "a setting turns all hooks off, Forge's too", fix);
    }
}

/// Other plugins' hooks are never run to find out.
fn fault(plugin: &Plugin, failures: &[Failure]) -> Option<String> {
    let (root, hooks) = (plugin.root()?, Client::hooks(plugin)?);
    let missing = hooks.iter().find_map(|(event, hook)| {
        let script = hook.script(root).filter(|script| !script.exists())?;
        Some(format!("its {event} hook starts {script}, which is missing"))
    });
    missing.or_else(|| {
        let Failure { hook_event, stderr, .. } = failures.iter().rfind(|it| hooks.has(it))?;
        let cause = excerpt(stderr.trim_start_matches("Failed with non-blocking status code: "));
        Some(format!("its {hook_event} hook failed in the latest conversation: {cause}"))
    })
}

fn latest_failures(folder: &Utf8Path) -> Vec<Failure> {
    let home = host::client_home().join("projects").join(client::transcripts(folder));
    let names = files::list(&home).unwrap_or_default().into_iter();
    let transcripts = names.filter(|name| name.ends_with(".jsonl")).map(|name| home.join(name));
    let latest = transcripts.max_by_key(|file| file.metadata().and_then(|it| it.modified()).ok());
    let text =
        latest.and_then(|file| files::read_part(&file, Part::Last(TRANSCRIPT_BYTES)).ok()?);
    client::failures(&text.unwrap_or_default())
}
