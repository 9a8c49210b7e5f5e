//! `uninstall --purge`: all that Forge keeps on this machine and in one project. No commit is lost,
//! and neither is work that is in none.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::journal::State;
use forge_core::layout::{self, Zone};

use super::Step;
use crate::effects::git::{self, Repository};
use crate::effects::host::{self, Caller};
use crate::effects::marker::Marker;
use crate::effects::{files, tree};
use crate::engine::Registry;
use crate::memory::merging;
use crate::project::Project;
use crate::{Error, Result};

/// All that Forge puts in its home, which another program of that name may share.
const HOME: [&str; 8] = [
    "worktrees",
    "stores",
    "memory",
    "skills",
    "workflows",
    "global-lessons.yaml",
    "global.db",
    "global.db-journal",
];
const REFS: [&str; 2] = ["refs/forge/", "refs/heads/forge/"];

/// The steps that would remove the plugin, Forge's home, and its part of a project.
pub fn plan(project: &Project, caller: Caller) -> Result<Vec<Step>> {
    let mut steps = super::plan_uninstall(caller)?;
    // Jobs are ended, but a run in someone's terminal is theirs to stop.
    for head in Registry::of(project).list().unwrap_or_default() {
        if matches!(&head.state, State::Running(holder) if !Marker::background().carriers().contains(&holder.pid))
        {
            let problem = format!("`{}` is running here", head.title());
            return Err(Error::usage(
                problem,
                "run `forge stop`, wait for it, and run the command again",
            ));
        }
    }
    let home = host::forge_home();
    steps.extend(worktrees(&home).into_iter().map(Step::Vacate));
    let loans = project.memory().loans().into_iter();
    steps.extend(loans.map(|name| Step::TakeBack(project.root.clone(), name)));
    // In the home folder, `.forge` is Forge's home.
    let mut owned = if project.root.join(".forge") == files::resolve(&home) {
        Vec::new()
    } else {
        own_files(project)
    };
    if let Ok(Repository { top, .. }) = project.repository() {
        let unsaved = unsaved(project, &owned)?;
        steps.extend((!unsaved.is_empty()).then(|| Step::Save(project.root.clone(), unsaved)));
        steps.extend(merged(&top)?.into_iter().map(|name| Step::Forget(top.clone(), name)));
        steps.extend(
            merging::is_registered(project).then(|| Step::Unregister(project.root.clone())),
        );
        owned.push(project.store().shared.clone());
    }
    owned.push(host::client_home().join("plugins/cache/forge"));
    owned.push(host::client_home().join("plugins/data/forge-forge"));
    owned.extend(HOME.map(|name| home.join(name)));
    steps
        .extend(owned.into_iter().filter(|path| path.symlink_metadata().is_ok()).map(Step::Remove));
    let pipeline =
        Some(project.root.join("pipeline")).filter(|_| project.root.join(layout::STATE).exists());
    steps.extend(pipeline.into_iter().chain(home.exists().then_some(home)).map(Step::Tidy));
    Ok(steps)
}

/// Forge's branches and refs that are left in a project's repository.
pub fn kept(project: &Project) -> Vec<String> {
    let names =
        git::run(&project.root, &[&["for-each-ref", "--format=%(refname)"], &REFS[..]].concat());
    names.unwrap_or_default().lines().map(String::from).collect()
}

/// `.forge/` and the pipeline's records. The documents that people and agents wrote are theirs.
fn own_files(project: &Project) -> Vec<Utf8PathBuf> {
    let is_record = |file: &Utf8PathBuf| {
        let path = file.strip_prefix(&project.root).unwrap_or(file);
        let is_archived_paper =
            path.starts_with(layout::CYCLES) && path.file_name() != Some(layout::RECEIPT);
        (layout::zone(path) == Zone::Record && !is_archived_paper)
            || path == "pipeline/.gitattributes"
            || (path == "pipeline/.gitignore" && project.is_local())
    };
    let has_pipeline = project.root.join(layout::STATE).exists();
    let records = files::under(&project.root.join("pipeline"))
        .into_iter()
        .filter(|it| has_pipeline && is_record(it));
    records.chain([project.root.join(".forge")]).collect()
}

/// The settings, rules, flows and lessons among these paths that HEAD does not have as they are.
fn unsaved(project: &Project, owned: &[Utf8PathBuf]) -> Result<Vec<Utf8PathBuf>> {
    let inside = |file: Utf8PathBuf| Some(file.strip_prefix(&project.root).ok()?.to_owned());
    let is_written = |path: &Utf8PathBuf| {
        layout::zone(path) == Zone::Setting
            || [layout::LESSONS, layout::TASKS].contains(&path.as_str())
    };
    let (dirty, listed) = (project.worktree()?.status()?.state.dirty, tree::list(&project.root)?);
    let written =
        owned.iter().flat_map(|path| files::under(path)).filter_map(inside).filter(is_written);
    Ok(written.filter(|path| dirty.contains_key(path) || !listed.contains(path)).collect())
}

/// The refs whose commits HEAD has, less the branches that someone has checked out.
fn merged(top: &Utf8Path) -> Result<Vec<String>> {
    if git::commit(top, "HEAD").is_err() {
        return Ok(Vec::new());
    }
    let ours = files::resolve(&host::forge_home().join("worktrees"));
    let format = "--format=%(refname) %(worktreepath)";
    let listing = git::run(top, &[&["for-each-ref", "--merged=HEAD", format], &REFS[..]].concat())?;
    let entries = listing.lines().filter_map(|line| line.split_once(' '));
    let free =
        entries.filter(|(_, place)| place.is_empty() || Utf8Path::new(place).starts_with(&ours));
    Ok(free.map(|(name, _)| name.to_owned()).collect())
}

/// The git worktrees under Forge's home, of any repository that is still there.
fn worktrees(home: &Utf8Path) -> Vec<Utf8PathBuf> {
    let inside = |folder: Utf8PathBuf| {
        files::list(&folder).into_iter().flatten().map(move |it| folder.join(it))
    };
    let shops = inside(home.join("worktrees")).flat_map(|project| inside(project.join("shops")));
    let trees = shops.flat_map(|shop| inside(shop.join("tree")));
    trees.filter(|tree| tree.join(".git").is_file() && git::commit(tree, "HEAD").is_ok()).collect()
}
