//! `install` and `uninstall`: the plugin's folder, and its registration with Claude Code.
//!
//! Both programs are copied into the plugin, so its hook cannot go missing while the plugin loads.

use std::process::Command;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::guard::Act;
use forge_gates::check::Ending;
use serde::Deserialize;

use crate::effects::host::{self, Caller};
use crate::effects::{files, process};
use crate::{Error, Result};

/// The plugin's name with its marketplace's.
const PLUGIN_ID: &str = "forge@forge";
const PROGRAMS: [&str; 2] = ["forge", "forge-hook"];

/// One thing that installing or uninstalling does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// Writes a file.
    Write(Utf8PathBuf, String),
    /// Copies a program.
    Copy(Utf8PathBuf, Utf8PathBuf),
    /// Removes a file or a folder.
    Remove(Utf8PathBuf),
    /// Runs Claude Code with these arguments.
    Client(Vec<String>),
}

/// The plugin as Claude Code lists it.
#[derive(Debug, Clone, Deserialize)]
pub struct Listing {
    id: String,
    /// Whether it is turned on.
    pub enabled: bool,
    /// Why it does not load.
    #[serde(default)]
    pub errors: Vec<String>,
}

/// The marketplace that holds the plugin, under Forge's home.
pub fn marketplace() -> Utf8PathBuf {
    host::forge_home().join("plugin")
}

/// The plugin's copy of a program.
pub fn installed(program: &str) -> Utf8PathBuf {
    marketplace().join("forge/bin").join(host::sibling(program).file_name().unwrap_or(program))
}

/// The programs of which the plugin's copies are missing or differ from those running.
pub fn outdated() -> Vec<&'static str> {
    let differs = |program: &&str| {
        std::fs::read(installed(program)).ok() != std::fs::read(host::sibling(program)).ok()
    };
    PROGRAMS.into_iter().filter(differs).collect()
}

/// The plugin, if Claude Code has it.
pub fn listing() -> Result<Option<Listing>> {
    Ok(client_list::<Listing>(&["plugin", "list", "--json"])?
        .into_iter()
        .find(|plugin| plugin.id == PLUGIN_ID))
}

/// The steps that would bring the installation up to date, given the plugin's files. None if it is.
pub fn plan_install(plugin: Vec<(Utf8PathBuf, String)>) -> Result<Vec<Step>> {
    let hook = host::sibling("forge-hook");
    if !hook.exists() {
        return Err(Error::usage(
            format!("{hook} is missing"),
            "install the `forge-hook` crate beside `forge`, as the README shows",
        ));
    }
    let home = marketplace();
    let mut steps: Vec<_> = outdated()
        .into_iter()
        .map(|program| Step::Copy(host::sibling(program), installed(program)))
        .collect();
    let wanted: Vec<_> = plugin.into_iter().map(|(path, text)| (home.join(path), text)).collect();
    let is_stale = |file: &Utf8PathBuf| {
        wanted.iter().all(|(path, _)| path != file)
            && PROGRAMS.iter().all(|program| installed(program) != *file)
    };
    steps.extend(files::under(&home).into_iter().filter(is_stale).map(Step::Remove));
    for (path, text) in wanted {
        if files::read(&path)?.as_ref() != Some(&text) {
            steps.push(Step::Write(path, text));
        }
    }
    let registered = registered_marketplace()?;
    let moved =
        registered.as_ref().is_some_and(|path| files::resolve(path) != files::resolve(&home));
    steps.extend(moved.then(|| client(&["plugin", "marketplace", "remove", "forge"])));
    match listing()?.filter(|_| registered.is_some() && !moved) {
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
    let plugin = listing()?.map(|_| client(&["plugin", "uninstall", PLUGIN_ID, "--keep-data"]));
    let registration =
        registered_marketplace()?.map(|_| client(&["plugin", "marketplace", "remove", "forge"]));
    Ok(super::statusline::plan_unset()
        .into_iter()
        .chain(plugin)
        .chain(registration)
        .chain(marketplace().exists().then(|| Step::Remove(marketplace())))
        .collect())
}

/// Carries steps out, in order.
pub fn perform(steps: &[Step]) -> Result<()> {
    steps.iter().try_for_each(|step| match step {
        Step::Write(path, text) => files::write(path, text),
        Step::Copy(from, to) => files::copy(from, to),
        Step::Remove(path) => files::remove(path),
        Step::Client(arguments) => ask_client(arguments).map(drop),
    })
}

fn client(arguments: &[&str]) -> Step {
    Step::Client(arguments.iter().map(|word| word.to_string()).collect())
}

fn registered_marketplace() -> Result<Option<Utf8PathBuf>> {
    #[derive(Deserialize)]
    struct Marketplace {
        name: String,
        #[serde(default)]
        path: Utf8PathBuf,
    }
    let all = client_list::<Marketplace>(&["plugin", "marketplace", "list", "--json"])?;
    Ok(all
        .into_iter()
        .find(|marketplace| marketplace.name == "forge")
        .map(|marketplace| marketplace.path))
}

fn client_list<T: serde::de::DeserializeOwned>(arguments: &[&str]) -> Result<Vec<T>> {
    let output = ask_client(arguments)?;
    // Warnings may come before the list.
    let start = output.find("\n[").filter(|_| !output.starts_with('[')).unwrap_or(0);
    let list = serde_json::Deserializer::from_str(&output[start..]).into_iter().next();
    list.and_then(std::result::Result::ok).ok_or_else(|| failure(arguments, &output))
}

/// What Claude Code prints for these arguments.
pub(super) fn ask_client(arguments: &[impl AsRef<str>]) -> Result<String> {
    let mut command = Command::new(Utf8Path::new(&host::client()));
    command.args(arguments.iter().map(AsRef::as_ref));
    let finished = process::run(command, Duration::from_secs(120), String::new(), |all, line| {
        all.extend([line, "\n"])
    })?;
    if finished.ending == Ending::Exited(0) {
        Ok(finished.reader)
    } else {
        Err(failure(arguments, &finished.tail))
    }
}

fn failure(arguments: &[impl AsRef<str>], output: &str) -> Error {
    let words: Vec<_> = arguments.iter().map(AsRef::as_ref).collect();
    Error::Client {
        command: format!("{} {}", host::client(), words.join(" ")),
        output: output.trim().to_owned(),
    }
}
