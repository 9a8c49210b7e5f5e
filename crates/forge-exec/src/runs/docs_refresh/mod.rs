//! `docs-refresh`: scans a project's docs and memory, proposes what mends them, and applies that once a
//! person approves.

mod corpus;
mod history;
mod memory;
mod pending;
mod rewriting;

use camino::Utf8PathBuf;
use forge_core::docs_refresh::{Outcome, setup};
use forge_core::journal::Pause;
use forge_gates::compare::Edit;
use forge_gates::docs::{Entry, Finding};

use self::corpus::Corpus;
pub use self::pending::apply;
use self::rewriting::Desk;
use super::crew::Crew;
use super::flow::{Freshness, Ran};
use crate::effects::host;
use crate::project::{Ground, Project};
use crate::{Error, Result};

const KIND: &str = "docs-refresh";

/// Which docs are meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// All.
    All,
    /// What an agent is told: instructions, rules, memory files and lessons.
    Memory,
}

/// Who mends them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Means {
    /// Forge alone, where a fix takes no judgement.
    Mechanical,
    /// A model too. Its earlier answer to the same question may do.
    Model(Freshness),
}

/// Sorts the docs, and changes nothing.
pub fn scan(project: &Project, scope: Scope) -> Result<Outcome> {
    Ok(survey(project, scope)?.1)
}

/// Sorts the docs and proposes a change, in place of any earlier one. A pause leaves what is done so far.
pub fn refresh(project: &Project, scope: Scope, means: Means) -> Result<Ran<Outcome>> {
    let (corpus, mut outcome) = survey(project, scope)?;
    let is_wanted = |entry: &Entry, _: &Finding| scope.covers(entry);
    let mut desk = Desk::new(project, corpus, &is_wanted);
    desk.mend(&outcome.files);
    let mut pause = None;
    if let Means::Model(freshness) = means
        && desk.has_work()?
    {
        let crew = Crew::open(project, KIND, if scope == Scope::All { "all" } else { "memory" })?;
        pause = desk.rewrite(&crew, freshness)?;
        if pause.is_none() {
            host::narrate(&format!("the rewrites cost {}", crew.run.spent()?));
            crew.run.finish("it proposed its rewrites")?;
        }
    }
    pending::propose(project, desk.finish(&mut outcome.notes), &mut outcome)?;
    if !outcome.is_fresh() && outcome.proposal.is_none() && outcome.private.is_none() {
        outcome.notes.push(match means {
            Means::Mechanical => "nothing is proposed, as no mechanical fix can be made. Without `--no-model`, a model is asked".into(),
            Means::Model(_) => "nothing is proposed, so these docs are left to be mended by hand".into(),
        });
    }
    Ok(Ran { value: outcome, pause })
}

/// The same for what one task's change made stale, if anything. That change is proven already, so no cap,
/// limit or fault here holds the task up.
pub(super) fn after_task(crew: &Crew<'_>, ground: &Ground) -> Result<Option<Outcome>> {
    refresh_change(crew, ground).or_else(|error| match error {
        Error::Paused(_) | Error::Interrupted => Err(error),
        _ => {
            host::narrate(&format!("the docs were not refreshed: {}", error.explained()));
            Ok(None)
        }
    })
}

fn refresh_change(crew: &Crew<'_>, ground: &Ground) -> Result<Option<Outcome>> {
    let project = crew.project;
    let corpus = Corpus::gather(project, || history::between(project, &ground.base, &ground.work))?;
    let edits = project.worktree()?.edits(&ground.base, &ground.work)?;
    let is_wanted = |entry: &Entry, finding: &Finding| {
        let is_new = |edit: &Edit| {
            edit.before
                .as_ref()
                .is_none_or(|it| it.path != entry.file || !it.text.contains(&finding.subject))
        };
        let mut own = edits.iter().filter(|it| it.path() == entry.file);
        finding.kind.is_stale() && (finding.loss.is_some() || own.any(is_new))
    };
    let mut outcome =
        Outcome { files: corpus.scan(None)?.only(is_wanted).files, ..Outcome::default() };
    if outcome.files.is_empty() {
        return Ok(None);
    }
    let mut desk = Desk::new(project, corpus, &is_wanted);
    desk.mend(&outcome.files);
    if desk.has_work()? {
        match desk.rewrite(crew, Freshness::Reuse)? {
            Some(Pause::Stopped) => return Err(Error::Paused(Pause::Stopped)),
            Some(pause) => outcome.notes.push(format!("not every doc was rewritten: {pause}")),
            None => {}
        }
    }
    pending::propose(project, desk.finish(&mut outcome.notes), &mut outcome)?;
    Ok(Some(outcome))
}

/// Writes each of the starter files that is missing, and gives those.
pub fn set_up(project: &Project) -> Result<Vec<Utf8PathBuf>> {
    project.create(setup::FILES.map(|(file, text)| (file.into(), text)))
}

fn survey(project: &Project, scope: Scope) -> Result<(Corpus<'_>, Outcome)> {
    let mut corpus = Corpus::gather(project, || history::whole(project))?;
    let mut files = corpus.scan(None)?.files;
    files.retain(|entry| scope.covers(entry));
    let notes = std::mem::take(&mut corpus.notes);
    Ok((corpus, Outcome { files, notes, ..Outcome::default() }))
}

impl Scope {
    fn covers(self, entry: &Entry) -> bool {
        self == Self::All || entry.genre.is_memory()
    }
}
