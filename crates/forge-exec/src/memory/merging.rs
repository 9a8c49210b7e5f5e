//! Has git merge `lessons.yaml` a lesson at a time.
//!
//! The tracked attributes say `merge=union`, which any git can do. A driver can only be named in a
//! clone's own config, so that is where Forge puts a better one.

use camino::Utf8Path;
use forge_core::memory::merge::merge;

use crate::effects::{files, git, host};
use crate::project::Project;
use crate::{Error, Result};

const SETTING: &str = "merge.forge-lessons.driver";
const ATTRIBUTE: &str = "**/.forge/lessons.yaml merge=forge-lessons";

/// Merges the common ancestor and theirs into ours, and says whether that left no conflict.
pub fn merge_lessons([base, ours, theirs]: [&Utf8Path; 3]) -> Result<bool> {
    let read = |file| {
        files::read(file)?
            .ok_or_else(|| Error::usage(format!("there is no file {file}"), "check the path"))
    };
    if let Some(merged) = merge([&read(base)?, &read(ours)?, &read(theirs)?]) {
        return files::write(ours, merged.text).map(|()| merged.is_clean);
    }
    let by_lines = ["merge-file", "--", ours.as_str(), base.as_str(), theirs.as_str()];
    Ok(git::run(&host::cwd()?, &by_lines).is_ok())
}

/// Names the driver in a project's repository, unless its people have chosen how to merge the file.
pub(super) fn register(project: &Project) -> Result<()> {
    let shared = project.read(".forge/.gitattributes")?.unwrap_or_default();
    let repository = git::Repository::around(&project.root);
    let Some(repository) = repository.filter(|_| shared.contains("lessons.yaml merge=union"))
    else {
        return Ok(());
    };
    let program = host::sibling("forge");
    let program = shlex::try_quote(program.as_str()).unwrap_or_default().replace('%', "%%");
    // Merging must go on working once Forge is gone.
    let driver = format!(
        "if test -x {program}; then {program} lessons merge %O %A %B; else git merge-file --union %A %O %B; fi"
    );
    if git::run(&project.root, &["config", "--local", SETTING]).ok().as_ref() != Some(&driver) {
        git::run(&project.root, &["config", "--local", SETTING, &driver])?;
    }
    let file = repository.common.join("info/attributes");
    let own = files::read(&file)?.unwrap_or_default();
    if own.contains("lessons.yaml") {
        return Ok(());
    }
    // First, so that a person's own lines win.
    files::write(&file, format!("{ATTRIBUTE}\n{own}"))
}

/// Whether a project's repository names the driver.
pub(crate) fn is_registered(project: &Project) -> bool {
    git::run(&project.root, &["config", "--local", SETTING]).is_ok()
}

/// Undoes [`register`].
pub(crate) fn unregister(project: &Project) -> Result<()> {
    let file = project.repository()?.common.join("info/attributes");
    match files::read(&file)?.unwrap_or_default().replace(&format!("{ATTRIBUTE}\n"), "") {
        rest if rest.is_empty() => files::remove(&file)?,
        rest => files::write(&file, rest)?,
    }
    let section = SETTING.trim_end_matches(".driver");
    git::run(&project.root, &["config", "--local", "--remove-section", section]).map(drop)
}
