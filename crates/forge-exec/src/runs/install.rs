//! `install` and `uninstall`: the plugin's folder, and its registration with Claude Code.
//!
//! Both programs are copied into the plugin, so its hook cannot go missing while the plugin loads.

use std::fmt;
use std::process::Command;

use camino::Utf8PathBuf;
use forge_core::guard::Act;

use super::purge;
use crate::effects::client::{Client, PLUGIN_ID};
use crate::effects::host::{self, Caller};
use crate::effects::marker::Marker;
use crate::effects::{files, git};
use crate::memory::merging;
use crate::project::Project;
use crate::{Error, Result};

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
    /// Ends every Observer and job.
    Halt,
    /// Saves whatever only one of Forge's worktrees has in its repository, and removes the worktree.
    Vacate(Utf8PathBuf),
    /// Saves these files of a project under a ref, since no commit has them.
    Save(Utf8PathBuf, Vec<Utf8PathBuf>),
    /// Takes back a graduated skill that was lent to a project.
    TakeBack(Utf8PathBuf, String),
    /// Takes the merge driver for lessons out of a project's git config.
    Unregister(Utf8PathBuf),
    /// Deletes a ref of the repository in a folder.
    Forget(Utf8PathBuf, String),
    /// Removes a folder if nothing but empty folders is left in it.
    Tidy(Utf8PathBuf),
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write(path, _) if path.exists() => write!(f, "update {path}"),
            Self::Write(path, _) => write!(f, "write {path}"),
            Self::Copy(from, to) => write!(f, "copy {from} to {to}"),
            Self::Remove(path) => write!(f, "remove {path}"),
            Self::Client(arguments) => write!(f, "run {} {}", host::client(), arguments.join(" ")),
            Self::Halt => write!(f, "stop Forge's background work"),
            Self::Vacate(tree) => {
                write!(f, "remove the worktree {tree}, saving any work under refs/forge/")
            }
            Self::Save(_, files) => {
                write!(f, "save uncommitted files under refs/forge/, {} in all", files.len())
            }
            Self::TakeBack(_, name) => write!(f, "remove the lent skill {name}"),
            Self::Unregister(_) => write!(f, "remove Forge's merge driver from git's config"),
            Self::Forget(_, name) => write!(f, "delete {name}, which is merged"),
            Self::Tidy(folder) => write!(f, "remove {folder} if it is then empty"),
        }
    }
}

/// The marketplace that holds the plugin, under Forge's home.
pub fn marketplace() -> Utf8PathBuf {
    host::forge_home().join("plugin")
}

/// The plugin's copy of a program.
pub fn installed(program: &str) -> Utf8PathBuf {
    marketplace().join("forge/bin").join(host::sibling(program).file_name().unwrap_or(program))
}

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

/// Carries steps out, in order.
pub fn perform(steps: &[Step]) -> Result<()> {
    steps.iter().try_for_each(|step| match step {
        Step::Write(path, text) => files::write(path, text),
        Step::Copy(from, to) => files::copy(from, to),
        Step::Remove(path) => files::remove(path),
        Step::Client(arguments) => Client::personal().ask(arguments).map(drop),
        Step::Halt => {
            Marker::background().sweep();
            Ok(())
        }
        Step::Vacate(tree) => purge::vacate(tree),
        Step::Save(root, files) => purge::save(root, files),
        Step::TakeBack(root, name) => Project::at(root).memory().take_back(name),
        Step::Unregister(root) => merging::unregister(&Project::at(root)),
        Step::Forget(folder, name) => git::run(folder, &["update-ref", "-d", name]).map(drop),
        Step::Tidy(folder) if files::under(folder).is_empty() && !folder.is_symlink() => {
            files::remove(folder)
        }
        Step::Tidy(_) => Ok(()),
    })
}

fn client(arguments: &[&str]) -> Step {
    Step::Client(arguments.iter().map(|word| word.to_string()).collect())
}
