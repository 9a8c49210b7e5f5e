//! Names a working tree as a git tree object, through an index of its own.

use std::fs::{self, File};
use std::io;

use camino::Utf8Path;
use forge_core::journal::TreeState;
use forge_core::layout;

use super::git;
use crate::{Error, Result};

/// The working tree around a folder, with the folder's untracked files. The person's index is only read.
pub fn of(folder: &Utf8Path) -> Result<TreeState> {
    let repository = git::Repository::around(folder);
    let top = repository.ok_or_else(|| Error::NoRepository(folder.to_owned()))?.top;
    let real = folder.join(git::run(folder, &["rev-parse", "--git-path", "index"])?);
    let scratch = tempfile::tempdir().map_err(Error::io("create", "a temporary folder"))?;
    let index = scratch.path().join("index");
    // A copy spares git from reading unchanged files. It goes by the index's own time to tell
    // which entries it can trust, so the copy must not look newer.
    let copy = || {
        let written = real.metadata()?.modified()?;
        fs::copy(&real, &index)?;
        File::options().write(true).open(&index)?.set_modified(written)
    };
    if let Err(cause) = copy()
        && cause.kind() != io::ErrorKind::NotFound
    {
        return Err(Error::io("copy", real)(cause));
    }
    let git = |arguments: &[&str]| {
        let mut command = git::command(folder);
        command.env("GIT_INDEX_FILE", &index);
        command.args(["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"]).args(arguments);
        command
    };

    git::output(&mut git(&["add", "--update"]))?;
    let here = Utf8Path::new("/").join(folder.strip_prefix(top).unwrap_or("".into()));
    let generated = layout::GENERATED.map(|pattern| match pattern.strip_prefix('/') {
        Some(name) => format!("--exclude={}", here.join(name)),
        None => format!("--exclude={pattern}"),
    });
    let untracked =
        git::output(git(&["ls-files", "-z", "--others", "--exclude-standard"]).args(generated))?;
    if !untracked.is_empty() {
        let list = scratch.path().join("untracked");
        let list = fs::write(&list, untracked).and_then(|()| File::open(list));
        let list = list.map_err(Error::io("write", "a temporary file"))?;
        git::output(git(&["update-index", "--add", "--remove", "-z", "--stdin"]).stdin(list))?;
    }
    Ok(TreeState {
        head: git::run(folder, &["rev-parse", "--quiet", "--verify", "HEAD"]).ok(),
        tree: git::output(&mut git(&["write-tree"]))?,
    })
}
