//! Claude Code's own commands, for its plugins and its login. No model is asked.

use std::process::Command;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::health::client::{Hooks, Plugin};
use forge_gates::check::Ending;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{files, host, process};
use crate::{Error, Result};

/// The plugin's name with its marketplace's.
pub const PLUGIN_ID: &str = "forge@forge";

/// The client, as it behaves in one folder: a project's settings may turn plugins on and off.
#[derive(Debug, Clone)]
pub struct Client {
    folder: Utf8PathBuf,
}

impl Client {
    /// In a folder.
    pub fn within(folder: &Utf8Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    /// In no project, so that only the person's own settings count or change.
    pub fn personal() -> Self {
        Self::within(host::home().ancestors().last().unwrap_or(".".into()))
    }

    /// What it prints for these arguments.
    pub fn ask(&self, arguments: &[impl AsRef<str>]) -> Result<String> {
        let mut command =
            Command::new(host::find(&host::client()).map_or_else(host::client, String::from));
        command.args(arguments.iter().map(AsRef::as_ref)).current_dir(&self.folder);
        let finished =
            process::run(command, Duration::from_secs(120), String::new(), |all, line| {
                all.extend([line, "\n"])
            })?;
        if finished.ending == Ending::Exited(0) {
            Ok(finished.reader)
        } else {
            Err(failure(arguments, &finished.tail))
        }
    }

    /// Whether it has a login, a key or another provider. Nothing is tried against a server.
    pub fn is_logged_in(&self) -> bool {
        self.ask(&["auth", "status"]).is_ok()
    }

    /// The installed plugins.
    pub fn plugins(&self) -> Result<Vec<Plugin>> {
        self.list(&["plugin", "list", "--json"])
    }

    /// A plugin's hooks, if it has any in the usual place.
    pub fn hooks(plugin: &Plugin) -> Option<Hooks> {
        serde_json::from_str(&files::read(&plugin.root()?.join("hooks/hooks.json")).ok()??).ok()
    }

    /// The folder of the marketplace named `forge`, if there is one. A remote one gives an empty path.
    pub fn marketplace(&self) -> Result<Option<Utf8PathBuf>> {
        #[derive(Deserialize)]
        struct Marketplace {
            name: String,
            #[serde(default)]
            path: Utf8PathBuf,
        }
        let all = self.list::<Marketplace>(&["plugin", "marketplace", "list", "--json"])?;
        Ok(all.into_iter().find(|it| it.name == "forge").map(|it| it.path))
    }

    fn list<T: DeserializeOwned>(&self, arguments: &[&str]) -> Result<Vec<T>> {
        let output = self.ask(arguments)?;
        // Warnings may come before the list.
        let start = output.find("\n[").filter(|_| !output.starts_with('[')).unwrap_or(0);
        let list = serde_json::Deserializer::from_str(&output[start..]).into_iter().next();
        list.and_then(Result::ok).ok_or_else(|| failure(arguments, &output))
    }
}

fn failure(arguments: &[impl AsRef<str>], output: &str) -> Error {
    let words: Vec<_> = arguments.iter().map(AsRef::as_ref).collect();
    Error::Client {
        command: format!("{} {}", host::client(), words.join(" ")),
        output: output.trim().to_owned(),
    }
}
