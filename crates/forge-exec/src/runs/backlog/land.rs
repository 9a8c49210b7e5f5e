//! `land`: brings the loop's finished tasks onto the person's branch, a commit each, verified there.

use forge_core::backlog::tasks::{Item, Status};
use forge_core::evidence::bundle::{Baseline, Origin};
use forge_core::evidence::plan::Depth;
use forge_core::evidence::state::ObjectId;
use forge_core::hook::context::clip;
use forge_core::markup::word;
use forge_core::task::report::TRAILER;
use serde::Serialize;

use super::records;
use crate::effects::history::{Conflict, Rejection};
use crate::effects::{git, host};
use crate::project::{Footing, Manner, Project, Rerun, Workshop};
use crate::{Error, Result};

/// What became of one task.
#[derive(Debug, Serialize)]
pub struct Landing {
    /// Its ID.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Its commit on the person's branch, if it has landed.
    pub commit: Option<ObjectId>,
    /// Why it has not.
    pub problem: Option<String>,
}

/// Lands the tasks whose IDs start so, or with none all that are done, in the order in which they were.
pub fn land(project: &Project, names: &[String]) -> Result<Vec<Landing>> {
    let mut items = records::read(project)?.0;
    items.retain(|item| item.status == Status::Done);
    let is_meant = |name: &String, item: &Item| {
        item.id == *name
            || (item.id.starts_with(name) && items.iter().all(|other| other.id != *name))
    };
    if let Some(name) =
        names.iter().find(|name| items.iter().filter(|item| is_meant(name, item)).count() != 1)
    {
        return Err(Error::usage(
            format!("`{name}` does not name one task that is done and not landed"),
            "`forge log --summary` lists them",
        ));
    }
    let mut chosen: Vec<_> = items
        .iter()
        .filter(|item| names.is_empty() || names.iter().any(|name| is_meant(name, item)))
        .collect();
    chosen.sort_by_key(|item| item.updated);
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    if let Some(command) = project.worktree()?.unfinished()? {
        return Err(Error::usage(
            format!("a {command} is under way here"),
            "finish or abort it first",
        ));
    }
    if !super::is_on_own_branch(project) {
        return Err(Error::usage(
            "tasks land on a branch of yours, and none is checked out",
            "switch to it first, as with `git switch main`",
        ));
    }
    // It is put together and tried apart, so that the person's files only ever move forward to a proven commit.
    let mut workshop =
        project.workshop("land", Footing::Detached, &git::commit(&project.root, "HEAD")?)?;
    let one = |item: &Item| {
        host::narrate(&format!("landing `{}`", item.id));
        let (commit, problem) = bring(project, &mut workshop, item)?
            .map_or_else(|problem| (None, Some(problem)), |commit| (Some(commit), None));
        if commit.is_some() {
            records::change(project, |backlog| {
                backlog.change(&item.id, host::now(), |item| item.status = Status::Landed)
            })?;
        }
        Ok(Landing { id: item.id.clone(), title: item.title.clone(), commit, problem })
    };
    let landings = chosen.into_iter().map(one).collect();
    workshop.remove().and(landings)
}

fn bring(
    project: &Project,
    workshop: &mut Workshop,
    item: &Item,
) -> Result<std::result::Result<ObjectId, String>> {
    let (head, worktree) = (git::commit(&project.root, "HEAD")?, workshop.project().worktree()?);
    let before = worktree.tree_of(&head)?;
    let mut tree = before.clone();
    for commit in &item.commits {
        let Ok(parent) = git::commit(&worktree.top, &format!("{commit}^")) else {
            return Ok(Err(format!(
                "its commit {commit:.10} is not in this repository; fetch the branch that it was made on"
            )));
        };
        tree = match worktree.transplant([&parent, commit], &tree)? {
            Ok(tree) => tree,
            Err(Conflict(files)) => {
                return Ok(Err(format!(
                    "it conflicts in {}; land what it builds on first, or run `git cherry-pick {commit:.10}`",
                    files[0]
                )));
            }
        };
    }
    // It is there already, by a merge or by a landing that was cut short.
    if tree == before {
        return Ok(Ok(head));
    }
    workshop.stand_on(&head)?;
    let mut commit = None;
    // A second round judges what a hook has rewritten.
    loop {
        workshop.switch(&tree)?;
        if let Some(failure) = workshop.prepare(&project.config()?.workspace)? {
            return Ok(Err(failure));
        }
        let baseline = Baseline { origin: Origin::Head, commit: head.clone(), tree: head.clone() };
        let bundle = workshop.project().compare(
            baseline,
            &tree,
            Manner { depth: Depth::Full, rerun: Rerun::Doubtful },
        )?;
        if !bundle.verdict.passes() {
            return Ok(Err(format!(
                "on your branch its verdict is {}: {}",
                word(&bundle.verdict),
                bundle.objections().join("; ")
            )));
        }
        if commit.is_some() {
            break;
        }
        let subject = clip(item.subject.as_deref().unwrap_or(&item.title), 72);
        let message = format!(
            "{subject}\n\n{}\n\n{}\n\n{TRAILER}: {}\nForge-Verdict: {}\n",
            item.title,
            item.note,
            item.id,
            word(&bundle.verdict)
        );
        let made = match worktree.commit(&tree, &message)? {
            Ok(made) => commit.insert(made),
            Err(Rejection::Hook(said) | Rejection::Setup(said)) => {
                return Ok(Err(format!("git refuses the commit: {said}")));
            }
        };
        if std::mem::replace(&mut tree, worktree.tree_of(made)?) == tree {
            break;
        }
    }
    let commit = commit.expect("the first round commits");
    Ok(
        match git::run(
            &project.root,
            &[
                "merge",
                "--quiet",
                "--ff-only",
                "--no-autostash",
                "--no-overwrite-ignore",
                commit.as_str(),
            ],
        ) {
            Err(Error::Git { stderr, .. }) => Err(format!(
                "your uncommitted work is in its way, or your branch has just moved: {stderr}"
            )),
            other => other.map(|_| Ok(commit))?,
        },
    )
}
