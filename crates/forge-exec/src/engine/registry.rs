//! A checkout's runs, as other processes see them: a folder each, with a head and a journal.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::journal::{Head, Holder, Journal, RunId, State};
use forge_core::stored::{self, Version};
use jiff::Timestamp;

use crate::effects::claim::Claim;
use crate::effects::lines::Lines;
use crate::effects::marker::Marker;
use crate::effects::{files, host, platform};
use crate::project::Project;
use crate::{Error, Result};

/// How many finished runs are kept.
const FINISHED_KEPT: usize = 50;
const HEAD: &str = "head.json";
const JOURNAL: &str = "journal.jsonl";
const LOCK: &str = "lock";
const STOP: &str = "stop";

/// The runs of one checkout.
#[derive(Debug, Clone)]
pub struct Registry {
    folder: Utf8PathBuf,
}

/// A run that this process has just taken.
pub(super) struct Taken {
    pub head: Head,
    pub claim: Claim,
    pub journal: Journal,
    pub lines: Lines,
    pub is_resumed: bool,
}

impl Registry {
    /// A project's.
    pub fn of(project: &Project) -> Self {
        Self { folder: project.store().own.join("runs") }
    }

    /// Every run, the one that began last first. No journal is read.
    pub fn list(&self) -> Result<Vec<Head>> {
        if !self.folder.exists() {
            return Ok(Vec::new());
        }
        let _lock = self.lock()?;
        self.heads()
    }

    /// A run's steps so far. It may be running.
    pub fn journal(&self, run: &RunId) -> Result<Journal> {
        self.read_journal(run).map(|(journal, _)| journal)
    }

    /// Asks a run to pause before its next step, and says whether it was running.
    pub fn stop(&self, run: &RunId) -> Result<bool> {
        let _lock = self.lock()?;
        let is_running =
            matches!(self.head(run.as_str())?, Some(Head { state: State::Running(_), .. }));
        if is_running {
            files::write_cache(&self.folder_of(run).join(STOP), "")?;
        }
        Ok(is_running)
    }

    /// Takes the unfinished run of this kind and key, or starts one.
    pub(super) fn take(&self, kind: &str, key: &str) -> Result<Taken> {
        let _lock = self.lock()?;
        let heads = self.heads()?;
        let found = heads.iter().find(|it| it.kind == kind && it.key == key && !it.is_finished());
        if let Some(head @ Head { state: State::Running(holder), .. }) = found {
            return Err(Error::Busy { title: head.title(), pid: holder.pid });
        }
        let now = Timestamp::now();
        let id = found.map_or_else(
            || RunId::new(now, &Marker::fresh().0[..6].to_lowercase()),
            |head| head.id.clone(),
        );
        let (journal, lines) = self.read_journal(&id)?;
        // Any crashed run's children may still be spending, or writing to the files that this one will.
        for head in &heads {
            if let State::Crashed(holder) = &head.state {
                let marker = Marker(holder.marker.clone());
                if marker != *Marker::own() && marker.sweep() {
                    host::narrate(&format!(
                        "ended what `{}` left running when it crashed",
                        head.title()
                    ));
                }
                self.save(&Head { state: State::Interrupted, ..head.clone() })?;
            }
        }
        let mut finished: Vec<_> = heads.iter().filter(|head| head.is_finished()).collect();
        finished.sort_by_key(|head| std::cmp::Reverse(head.updated));
        for old in finished.iter().skip(FINISHED_KEPT) {
            files::remove(&self.folder_of(&old.id))?;
        }

        let claim = Claim::wait(&self.folder_of(&id).join(LOCK))?;
        files::remove(&self.folder_of(&id).join(STOP))?;
        let holder = Holder { pid: std::process::id(), marker: Marker::own().0.clone() };
        let head = Head {
            version: Version,
            id,
            kind: kind.to_owned(),
            key: key.to_owned(),
            started: found.map_or(now, |head| head.started),
            updated: now,
            state: State::Running(holder),
        };
        self.save(&head)?;
        platform::sync_folder(&self.folder).map_err(Error::io("write", &self.folder))?;
        Ok(Taken { head, claim, journal, lines, is_resumed: found.is_some() })
    }

    /// Records how a run was left, and lets go of it.
    pub(super) fn release(&self, head: &Head, state: State, claim: Claim) -> Result<()> {
        let _lock = self.lock()?;
        let saved = self.save(&Head { state, updated: Timestamp::now(), ..head.clone() });
        drop(claim);
        saved
    }

    pub(super) fn is_asked_to_stop(&self, run: &RunId) -> bool {
        self.folder_of(run).join(STOP).exists()
    }

    pub(super) fn folder_of(&self, run: &RunId) -> Utf8PathBuf {
        self.folder.join(run.as_str())
    }

    /// Runs' own locks are only tried under this one, so a look at a run never passes for its holder.
    fn lock(&self) -> Result<Claim> {
        Claim::wait(&self.folder.join(LOCK))
    }

    fn heads(&self) -> Result<Vec<Head>> {
        let names = files::list(&self.folder).unwrap_or_default();
        let mut heads: Vec<_> =
            names.iter().filter_map(|name| self.head(name).transpose()).collect::<Result<_>>()?;
        heads.sort_by_key(|head| std::cmp::Reverse(head.started));
        Ok(heads)
    }

    fn head(&self, name: &str) -> Result<Option<Head>> {
        let folder = self.folder.join(name);
        let file = folder.join(HEAD);
        let Some(text) = files::read(&file)? else { return Ok(None) };
        let mut head: Head = stored::from_json(&text).map_err(Error::stored(file))?;
        // A folder that was moved aside is no longer that run.
        if head.id.as_str() != name {
            return Ok(None);
        }
        if let State::Running(holder) = &head.state
            && Claim::take(&folder.join(LOCK))?.is_some()
        {
            head.state = State::Crashed(holder.clone());
        }
        Ok(Some(head))
    }

    fn save(&self, head: &Head) -> Result<()> {
        let folder: &Utf8Path = &self.folder_of(&head.id);
        files::write(&folder.join(HEAD), serde_json::to_vec(head).expect("a head is valid JSON"))?;
        platform::sync_folder(folder).map_err(Error::io("write", folder))
    }

    fn read_journal(&self, run: &RunId) -> Result<(Journal, Lines)> {
        let (mut journal, mut lines) =
            (Journal::default(), Lines::at(self.folder_of(run).join(JOURNAL)));
        lines.read()?.into_iter().for_each(|record| journal.enter(record));
        Ok((journal, lines))
    }
}
