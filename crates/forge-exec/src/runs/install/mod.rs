//! `install` and `uninstall`: the plugin's folder, and its registration with Claude Code.
//!
//! Both programs are copied into the plugin, so its hook cannot go missing while the plugin loads.

pub mod purge;
pub(super) mod step;

use std::process::Command;

use camino::Utf8PathBuf;
use forge_core::guard::Act;

pub use self::step::{Step, installed, marketplace, perform};
use crate::effects::client::{Client, PLUGIN_ID};
use crate::effects::files;
use crate::effects::host::{self, Caller};
use crate::effects::marker::Marker;
use crate::{Error, Result};

const PROGRAMS: [&str; 2] = ["forge", "forge-hook"];

/// Fails unless the hook lies beside this program and is of its version.
pub(super) fn examine_pair() -> Result<()> {
    let hook = host::sibling("forge-hook");
    let asked = Command::new(&hook).arg("--version").stdin(std::process::Stdio::null()).output();
    let problem = match asked.map(|it| String::from_utf8_lossy(&it.stdout).into_owned()) {
        Ok(said) if said == crate::hook::VERSION => return Ok(()),
        Ok(_) => format!("{hook} is not of version {}", env!("CARGO_PKG_VERSION")),
        Err(cause) => format!("cannot run {hook}: {cause}"),
    };
    let hint = "install `forge` and `forge-hook` from the same source into one folder, as the README shows";
    Err(Error::usage(problem, hint))
}

/// The steps that would make the plugin's folder hold these files and the running programs.
pub(super) fn plan_files(plugin: &[(Utf8PathBuf, String)]) -> Result<Vec<Step>> {
    let copies = PROGRAMS.map(|program| (host::sibling(program), installed(program)));
    let outdated = copies.into_iter().filter(|(from, to)| !files::are_alike(from, to));
    let mut steps = Vec::from_iter(outdated.map(|(from, to)| Step::Copy(from, to)));
    let home = marketplace();
    let wanted = Vec::from_iter(plugin.iter().map(|(path, text)| (home.join(path), text)));
    let is_stale = |file: &Utf8PathBuf| {
        wanted.iter().all(|(path, _)| path != file)
            && PROGRAMS.iter().all(|program| installed(program) != *file)
    };
    steps.extend(files::under(&home).into_iter().filter(is_stale).map(Step::Remove));
    for (path, text) in wanted {
        if files::read(&path)?.as_ref() != Some(text) {
            steps.push(Step::Write(path, text.clone()));
        }
    }
    Ok(steps)
}

/// The steps that would bring the installation up to date, given the plugin's files. None if it is.
pub fn plan_install(plugin: &[(Utf8PathBuf, String)]) -> Result<Vec<Step>> {
    examine_pair()?;
    let (mut steps, home, claude) = (plan_files(plugin)?, marketplace(), Client::personal());
    let registered = claude.marketplace()?;
    let moved =
        registered.as_ref().is_some_and(|path| files::resolve(path) != files::resolve(&home));
    steps.extend(moved.then(|| client(&["plugin", "marketplace", "remove", "forge"])));
    let listed = claude.plugins()?.into_iter().find(|plugin| plugin.id == PLUGIN_ID);
    match listed.filter(|_| registered.is_some() && !moved) {
        None => steps.push(client(&["plugin", "install", "forge", "--marketplace", home.as_str()])),
        Some(plugin) => {
            steps.extend((!plugin.enabled).then(|| client(&["plugin", "enable", PLUGIN_ID])))
        }
    }
    Ok(steps)
}

/// The steps that would remove the plugin. Projects and the rest of Forge's home are kept.
pub fn plan_uninstall(caller: Caller) -> Result<Vec<Step>> {
    caller.permit(Act::Uninstall)?;
    // With no client there is no registration to undo.
    let claude = host::find(&host::client()).map(|_| Client::personal());
    let plugins = claude.as_ref().map(Client::plugins).transpose()?.unwrap_or_default();
    let plugin = plugins.iter().find(|plugin| plugin.id == PLUGIN_ID);
    let plugin = plugin.map(|_| client(&["plugin", "uninstall", PLUGIN_ID, "--keep-data"]));
    let registered = claude.as_ref().map(Client::marketplace).transpose()?.flatten();
    let registration = registered.map(|_| client(&["plugin", "marketplace", "remove", "forge"]));
    // No conversation would be left to hear from an Observer.
    let halt = Marker::background().carriers().first().map(|_| Step::Halt);
    Ok(halt
        .into_iter()
        .chain(super::statusline::plan_unset())
        .chain(plugin)
        .chain(registration)
        .chain(marketplace().exists().then(|| Step::Remove(marketplace())))
        .collect())
}

fn client(arguments: &[&str]) -> Step {
    Step::Client(arguments.iter().map(|word| word.to_string()).collect())
}
