//! Judges a tool call before it runs, by what it would write and start.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::guard::{self, Act, Objection};
use forge_core::hook::{GUARDED_TOOLS, Payload};
use forge_core::layout::Zone;
use forge_core::shell::{self, Change, Effects, Write};

use crate::effects::git::Repository;
use crate::effects::{files, host};
use crate::project::Project;

/// The strictest objection to a tool call, if there is any.
pub(super) fn judge(payload: &Payload) -> Option<Objection> {
    if !GUARDED_TOOLS.contains(&payload.tool_name.as_str()) {
        return None;
    }
    let context =
        shell::Context { cwd: &payload.cwd, variable: &host::variable, list: &files::list };
    let mut effects = payload
        .tool_input
        .command
        .as_deref()
        .map_or_else(Effects::default, |command| shell::read(command, context));
    effects.writes.extend(
        payload
            .tool_input
            .file_path
            .iter()
            .map(|path| Write { path: payload.cwd.join(path), change: Change::Content }),
    );
    let acts = effects.commands.iter().filter_map(|words| Act::of_command(words));
    let acts = acts.filter_map(|act| Some((super::project(payload)?, act.objection())));
    let objections =
        effects.writes.iter().filter_map(|write| judge_write(payload, write)).chain(acts);
    let heard = objections.filter(|(project, _)| !super::off_marker(project, payload).exists());
    let (project, objection) =
        heard.min_by_key(|(_, objection)| std::cmp::Reverse(objection.strictness()))?;
    project.audit("objection", serde_json::json!({ "conversation": payload.session_id, "tool": payload.tool_name, "reason": objection.reason() }));
    Some(objection.reworded(host::spell))
}

fn judge_write(payload: &Payload, write: &Write) -> Option<(Project, Objection)> {
    // Removing a link removes the link, and writing through one writes its target.
    let path = match (write.change, write.path.parent(), write.path.file_name()) {
        (Change::Removal, Some(folder), Some(name)) => files::resolve(folder).join(name),
        _ => files::resolve(&write.path),
    };
    if write.change == Change::Removal && path.symlink_metadata().is_err() {
        return None;
    }
    let holder = if write.change == Change::Unpack { &path } else { path.parent()? };
    let Some(project) = Project::around(holder) else { return judge_outside(payload, &path) };
    let list = |inside: &Utf8Path| {
        Some(project.root.join(inside))
            .filter(|folder| !folder.is_symlink())
            .and_then(|folder| files::list(&folder))
    };
    let (zone, file) = guard::reach(path.strip_prefix(&project.root).ok()?, write.change, &list);
    let position = || {
        let position = project
            .state()
            .and_then(|state| state.map(|state| project.position(&state)).transpose());
        position.map_err(|error| error.explained())
    };
    let objection = guard::judge_write(zone, &file, position)?;
    Some((project, objection))
}

/// Paths outside the project are open, but for the few through which its guards could be undone.
fn judge_outside(payload: &Payload, path: &Utf8Path) -> Option<(Project, Objection)> {
    let name = path.file_name()?;
    if !(name.starts_with("settings")
        || path.as_str().contains("forge")
        || host::variable("FORGE_HOME").is_some())
    {
        return None;
    }
    let project = super::project(payload)?;
    let store = Repository::around(&project.root).map(|repository| repository.common.join("forge"));
    let own: Vec<Utf8PathBuf> = ["plugin", "stores"]
        .iter()
        .map(|folder| files::resolve(&host::forge_home().join(folder)))
        .chain(store)
        .collect();
    let is_setting = path == files::resolve(&host::client_home().join("settings.json"))
        || forge_core::layout::zone(path) == Zone::Setting;
    let zone = if own.iter().any(|folder| path.starts_with(folder))
        || path == files::resolve(&host::forge_home())
    {
        Zone::Record
    } else {
        is_setting.then_some(Zone::Setting)?
    };
    Some((project, guard::judge_write(zone, path, || Ok(None))?))
}
