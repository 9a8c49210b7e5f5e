//! The steps of installing and uninstalling, which are planned first so that they can be listed.

use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;
use crate::effects::client::Client;
use crate::effects::marker::Marker;
use crate::effects::objects::Content;
use crate::effects::{files, git, host};
use crate::memory::merging;
use crate::project::Project;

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
        Step::Vacate(tree) => vacate(tree),
        Step::Save(root, files) => save(root, files),
        Step::TakeBack(root, name) => Project::at(root).memory().take_back(name),
        Step::Unregister(root) => merging::unregister(&Project::at(root)),
        Step::Forget(folder, name) => git::run(folder, &["update-ref", "-d", name]).map(drop),
        Step::Tidy(folder) if files::under(folder).is_empty() && !folder.is_symlink() => {
            files::remove(folder)
        }
        Step::Tidy(_) => Ok(()),
    })
}

fn vacate(top: &Utf8Path) -> Result<()> {
    let project = Project::at(&files::resolve(top));
    let (worktree, common) = (project.worktree()?, project.repository()?.common);
    let status = worktree.status()?;
    let is_on_branch =
        !git::run(top, &["for-each-ref", "--contains=HEAD", "refs/heads/"])?.is_empty();
    if !(is_on_branch && status.state.dirty.is_empty()) {
        let tree = worktree.tree_of(&worktree.capture(&status)?)?;
        let name = format!("purged/worktree-{:.8}", status.state.digest().to_string());
        worktree.keep(
            &name,
            &tree,
            status.state.head.as_ref(),
            "Work from a worktree of Forge's",
        )?;
    }
    files::remove(&project.store().own)?;
    git::run(&common, &["worktree", "remove", "--force", "--force", top.as_str()]).map(drop)
}

fn save(root: &Utf8Path, paths: &[Utf8PathBuf]) -> Result<()> {
    let worktree = Project::at(root).worktree()?;
    let contents = paths.iter().map(|path| (path.clone(), Content::Working)).collect();
    let tree = worktree.compose(&worktree.empty_tree()?, contents)?;
    worktree
        .keep(&format!("purged/settings-{tree:.8}"), &tree, None, "Forge's uncommitted settings")
        .map(drop)
}
