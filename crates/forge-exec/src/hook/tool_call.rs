//! Judges a tool call before it runs, by what it would write and start.

use std::cmp::Reverse;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::guard::{self, Act, Objection};
use forge_core::hook::{CONTEXT_CHARS, Event, GUARDED_TOOLS, Payload, Reply};
use forge_core::layout::Zone;
use forge_core::pipeline::Position;
use forge_core::rules::Writing;
use forge_core::shell::{self, Change, Effects, Write};

use super::rulings::Rulings;
use super::{recall, turn};
use crate::effects::git::Repository;
use crate::effects::{files, host};
use crate::project::Project;

/// The strictest objection to a tool call, or else what the agent should know as it goes ahead.
pub(super) fn answer(payload: &Payload) -> Reply {
    if !GUARDED_TOOLS.contains(&payload.tool_name.as_str()) {
        if payload.tool_name.starts_with("mcp__") {
            turn::call(super::project(payload).iter(), payload, Vec::new());
        }
        return Reply::default();
    }
    let effects = effects(payload);
    let (mut objections, mut rulings) = (Vec::new(), Rulings::default());
    let mut named = Vec::new();
    for write in &effects.writes {
        let Some(path) = resolve(write) else { continue };
        let holder = if write.change == Change::Unpack { Some(&*path) } else { path.parent() };
        let holder = holder.and_then(Project::around);
        let mut writings = payload.tool_input.writings();
        writings
            .extend(effects.texts.iter().filter(|text| text.path == write.path).map(Writing::from));
        rulings.write(payload, write, (&path, holder.as_ref()), &writings);
        objections.extend(match holder {
            Some(project) => judge_inside(project, &path, write.change),
            None => judge_outside(payload, &path),
        });
        named.extend((write.change != Change::Unpack).then_some(path));
    }
    if let Some(project) = effects.commands.first().and_then(|_| super::project(payload)) {
        let acts = effects.commands.iter().filter_map(|words| Act::of_command(words));
        objections.extend(acts.map(|act| (project.clone(), act.objection())));
        rulings.run(project, &effects);
    }
    let guarded = objections.iter().map(|(project, objection)| (project, objection));
    let ruled = rulings.0.iter().filter_map(|ruling| {
        Some((&ruling.project, ruling.objections.iter().min_by_key(|it| Reverse(it.strictness()))?))
    });
    let heard = guarded.chain(ruled).filter(|(project, _)| !super::is_off(project, payload));
    let strictest = heard.min_by_key(|(_, it)| Reverse(it.strictness()));
    if !matches!(strictest, Some((_, Objection::Deny(_)))) {
        turn::call(rulings.0.iter().map(|ruling| &ruling.project), payload, named.clone());
    }
    if let Some((project, objection)) = strictest {
        project.audit("objection", serde_json::json!({ "conversation": payload.session_id, "tool": payload.tool_name, "reason": objection.reason() }));
        return Reply::object(objection.clone().reworded(host::spell));
    }
    let notices = rulings.0.iter().map(|ruling| ruling.notices.deliver(&ruling.project, payload));
    let notices = host::spell(&String::from_iter(notices));
    let room = CONTEXT_CHARS.saturating_sub(notices.len());
    let lessons = rulings.0.iter().map(|it| recall::edits(&it.project, payload, &named, room));
    Reply::context(Event::PreToolUse, &(notices + &String::from_iter(lessons)))
}

fn effects(payload: &Payload) -> Effects {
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
    effects
}

/// The path that a write changes, if it changes any. Removing a link removes the link, and writing
/// through one writes its target.
fn resolve(write: &Write) -> Option<Utf8PathBuf> {
    let path = match (write.change, write.path.parent(), write.path.file_name()) {
        (Change::Removal, Some(folder), Some(name)) => files::resolve(folder).join(name),
        _ => files::resolve(&write.path),
    };
    (write.change != Change::Removal || path.symlink_metadata().is_ok()).then_some(path)
}

fn judge_inside(project: Project, path: &Utf8Path, change: Change) -> Option<(Project, Objection)> {
    let list = |inside: &Utf8Path| {
        Some(project.root.join(inside))
            .filter(|folder| !folder.is_symlink())
            .and_then(|folder| files::list(&folder))
    };
    let (zone, file) = guard::reach(path.strip_prefix(&project.root).ok()?, change, &list);
    let position = || {
        let position = project
            .state()
            .and_then(|state| state.map(|state| project.position(&state)).transpose());
        let holds = |at: &Position| at.is_code_open() || !project.has_task_since(i64::MAX);
        position.map(|at| at.filter(holds)).map_err(|error| error.explained())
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
    let own: Vec<Utf8PathBuf> =
        ["plugin", "stores", "memory", "skills", crate::memory::GLOBAL_LESSONS]
            .iter()
            .map(|folder| files::resolve(&host::forge_home().join(folder)))
            .chain(store)
            .collect();
    let is_setting = path == files::resolve(&host::client_home().join("settings.json"))
        || path.starts_with(files::resolve(&host::forge_home().join("workflows")))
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
