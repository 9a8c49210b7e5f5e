//! The loop's tasks and log in the person's checkout, and the account of a run.

use forge_core::backlog::course::{Iteration, Parting};
use forge_core::backlog::log::{self, Account};
use forge_core::backlog::tasks::{Backlog, Item, Status};
use forge_core::journal::{Head, State, Step};
use forge_core::layout;

use super::KIND;
use crate::effects::claim::Claim;
use crate::effects::files::{self, Part};
use crate::effects::host;
use crate::engine::{Ledger, Registry};
use crate::project::Project;
use crate::{Error, Result};

/// The keys of the steps whose values are iterations, and the branch that was pushed to, end so.
pub(super) const LOGGED: &str = "logged";
pub(super) const PUSHED: &str = "pushed";

pub(super) fn read(project: &Project) -> Result<Backlog> {
    Backlog::read(&project.read(layout::TASKS)?.unwrap_or_default())
        .map_err(Error::format(layout::TASKS))
}

/// Changes the tasks. The file is written only if something has changed.
pub(super) fn change<T>(project: &Project, change: impl FnOnce(&mut Backlog) -> T) -> Result<T> {
    let _lock = Claim::wait(&project.store().own.join("backlog.lock"))?;
    let mut backlog = read(project)?;
    let (before, value) = (backlog.clone(), change(&mut backlog));
    if backlog != before {
        files::write(&project.root.join(layout::TASKS), backlog.write())?;
    }
    Ok(value)
}

/// Takes in the project's backlog, and says what came of that.
pub(super) fn import(project: &Project, retry: bool) -> Result<()> {
    let file = files::list(&project.root)
        .unwrap_or_default()
        .into_iter()
        .find(|name| name.eq_ignore_ascii_case("BACKLOG.md"));
    let text = file.as_ref().map(|file| project.read(file)).transpose()?.flatten();
    let is_empty = change(project, |backlog| {
        let aside: Vec<_> = backlog
            .0
            .iter()
            .filter(|item| retry && item.status == Status::SetAside)
            .map(|item| item.id.clone())
            .collect();
        aside
            .iter()
            .for_each(|id| backlog.change(id, host::now(), |item| item.status = Status::Open));
        if let Some((file, text)) = file.zip(text) {
            host::narrate(&format!("{file}: {}", backlog.import(&file, &text, host::now())));
        }
        backlog.0.is_empty()
    })?;
    if is_empty {
        Err(Error::usage(
            "there are no tasks",
            "list them in BACKLOG.md, such as `- [ ] Add a --json option`",
        ))
    } else {
        Ok(())
    }
}

pub(super) fn last_number(project: &Project) -> Result<u32> {
    Ok(log::last_number(
        &files::read_part(&project.root.join(layout::LOG), Part::Last(64 << 10))?
            .unwrap_or_default(),
    ))
}

/// Records an iteration. Doing so again, after a crash, changes nothing.
pub(super) fn note(project: &Project, iteration: &Iteration) -> Result<()> {
    let close = |item: &Item, status, commits| {
        let Item { note, subject, .. } = item.clone();
        change(project, |backlog| {
            backlog.change(&item.id, jiff::Timestamp::now(), |known| {
                (known.status, known.note, known.subject, known.commits) =
                    (status, note, subject, commits)
            })
        })
    };
    match &iteration.parting {
        Some(Parting::Done(item)) => close(item, Status::Done, item.commits.clone())?,
        Some(Parting::SetAside(item)) => close(item, Status::SetAside, Vec::new())?,
        Some(Parting::Split(item, titles)) => {
            change(project, |backlog| backlog.split(&item.id, titles, host::now()))?
        }
        None => {}
    }
    if last_number(project)? < iteration.number {
        let file = project.root.join(layout::LOG);
        files::create(&file, log::HEADING)?;
        files::append(
            &file,
            &iteration.line(&host::now().strftime("%Y-%m-%d %H:%M UTC").to_string()),
        )?;
    }
    Ok(())
}

/// The last line of the log.
pub fn latest(project: &Project) -> Result<Option<String>> {
    let end =
        files::read_part(&project.root.join(layout::LOG), Part::Last(2048))?.unwrap_or_default();
    Ok(end.lines().rev().find_map(|line| Some(line.strip_prefix("- **")?.replacen("**", ",", 1))))
}

/// The account of the latest run that made an iteration.
pub fn account(project: &Project) -> Result<Account> {
    let registry = Registry::of(project);
    for head in registry.list()?.into_iter().filter(|head| head.kind == KIND) {
        let account = account_of(
            project,
            &head,
            registry.journal(&head.id)?.steps().to_vec(),
            head.state.words(),
        )?;
        if !account.iterations.is_empty() || matches!(head.state, State::Running(_)) {
            return Ok(account);
        }
    }
    Err(Error::usage(
        "no loop has run in this checkout",
        "start one with `forge run`; .forge/log.md has those of other checkouts",
    ))
}

pub(super) fn account_of(
    project: &Project,
    head: &Head,
    steps: Vec<Step>,
    state: String,
) -> Result<Account> {
    let values = |ending| {
        steps
            .iter()
            .filter(move |step| step.key.ends_with(ending))
            .filter_map(|step| Some(step.done.clone()?.1))
    };
    let iterations =
        values(LOGGED).filter_map(|value| serde_json::from_value(value).ok()).collect();
    let pushed = values(PUSHED).filter_map(|value| Some(value.as_str()?.to_owned())).next_back();
    let cost = Ledger::of(project, head.started).read(|book| book.spent_by(&head.id))?;
    Ok(Account::new(state, iterations, cost, pushed, &read(project)?))
}
