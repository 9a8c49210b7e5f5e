//! Drafts the change: first the mechanical fixes, and then a model's rewrites, each scanned again.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::docs_refresh::rewrite::{self, MOST_BYTES, MOST_DOCS, Reply};
use forge_core::journal::Pause;
use forge_gates::docs::{self, Entry, Finding, Genre, Page, Scan};

use super::corpus::Corpus;
use super::pending::Change;
use crate::effects::{host, store};
use crate::project::Project;
use crate::runs::crew::Crew;
use crate::runs::flow::Freshness;
use crate::{Error, Result};

const REPLIES_KEPT: usize = 200;

/// Docs being mended. Nothing is written to them.
pub(super) struct Desk<'a> {
    project: &'a Project,
    corpus: Corpus<'a>,
    is_wanted: &'a dyn Fn(&Entry, &Finding) -> bool,
    /// Each changed doc as it was read.
    originals: BTreeMap<Utf8PathBuf, String>,
    /// What is left for a model, and the scan that shows it.
    left: Vec<Entry>,
    scan: Scan,
    notes: Vec<String>,
}

impl<'a> Desk<'a> {
    pub fn new(
        project: &'a Project,
        corpus: Corpus<'a>,
        is_wanted: &'a dyn Fn(&Entry, &Finding) -> bool,
    ) -> Self {
        Self {
            project,
            corpus,
            is_wanted,
            originals: BTreeMap::new(),
            left: Vec::new(),
            scan: Scan::default(),
            notes: Vec::new(),
        }
    }

    /// Makes the fixes that take no judgement.
    pub fn mend(&mut self, entries: &[Entry]) {
        for entry in entries.iter().filter(|it| it.findings.iter().any(|found| found.fix.is_some()))
        {
            let mended = docs::mend(self.text(&entry.file), &entry.findings);
            self.set(entry, Some(mended));
        }
        entries.iter().filter(|it| it.is_redundant).for_each(|entry| self.set(entry, None));
    }

    /// Whether anything is left that a model could mend, and there is one to ask.
    pub fn has_work(&mut self) -> Result<bool> {
        self.scan = self.corpus.scan(None)?;
        let narrowed =
            self.scan.clone().only(self.is_wanted).files.into_iter().filter(rewrite::is_open);
        // A doc is sorted by all its findings, so that holds only if all are meant.
        let sorted = |entry: Entry| {
            let whole = self
                .scan
                .pressing()
                .find(|it| it.file == entry.file && it.findings == entry.findings);
            whole.cloned().unwrap_or(entry)
        };
        let (mut left, long): (Vec<_>, Vec<_>) =
            narrowed.map(sorted).partition(|it| self.text(&it.file).len() <= MOST_BYTES);
        self.notes.extend(
            long.iter().map(|it| format!("{} is too long for a model to rewrite", it.file)),
        );
        if !left.is_empty() && host::find(&host::client()).is_none() {
            self.notes
                .push("Claude Code was not found, so only mechanical fixes are proposed".into());
            return Ok(false);
        }
        if left.len() > MOST_DOCS {
            let more = left.drain(MOST_DOCS..).count();
            self.notes.push(format!("a run rewrites {MOST_DOCS} docs; apply this change and run it again for the other {more}"));
        }
        self.left = left;
        Ok(!self.left.is_empty())
    }

    /// Has a model rewrite what is left, until that is done or the run must pause.
    pub fn rewrite(&mut self, crew: &Crew<'_>, freshness: Freshness) -> Result<Option<Pause>> {
        let replies = self.project.store().own.join("docs/replies");
        for entry in std::mem::take(&mut self.left) {
            // An earlier rewrite may have mended it too, as where two docs repeat each other.
            if !self.scan.pressing().any(|it| it.file == entry.file) {
                continue;
            }
            let request = rewrite::request(
                &crew.config.agents,
                &self.project.root,
                &entry,
                self.text(&entry.file),
            );
            let (digest, file) = (request.digest().to_string(), &entry.file);
            let reply = match store::load::<Reply>(&replies.join(&digest))
                .filter(|_| freshness == Freshness::Reuse)
            {
                Some(reply) => Ok(reply),
                None => match crew.dispatch(&format!("docs/{file}/{digest:.12}"), &request) {
                    Ok(answer) => answer.data().map_err(|failure| failure.to_string()),
                    Err(Error::Paused(pause)) => return Ok(Some(pause)),
                    Err(error @ (Error::Barred(_) | Error::Start { .. })) => {
                        self.notes.push(format!("no model could be asked: {}", error.explained()));
                        break;
                    }
                    Err(error) => return Err(error),
                },
            };
            let objection = match &reply {
                Ok(reply) => self.try_out(&entry, reply)?,
                Err(failure) => Some(failure.clone()),
            };
            match reply {
                Ok(reply) if objection.is_none() || reply.edits.is_empty() => {
                    store::save(&replies.join(digest), &reply)?
                }
                _ => {}
            }
            self.notes
                .extend(objection.map(|it| format!("the rewrite of {file} is left out: {it}")));
        }
        store::prune(&replies, REPLIES_KEPT).map(|()| None)
    }

    /// Takes a rewrite in, or gives what stands against it.
    fn try_out(&mut self, entry: &Entry, reply: &Reply) -> Result<Option<String>> {
        let earlier = self.text(&entry.file).to_owned();
        let text = match reply.carry_out(entry, &earlier) {
            Ok(text) => text,
            Err(objection) => return Ok(Some(objection)),
        };
        let (pages, is_shorter) =
            (self.corpus.pages.clone(), text.as_ref().is_none_or(|it| it.len() < earlier.len()));
        self.set(entry, text);
        let scan = self.corpus.scan(Some((&entry.file, &earlier)))?;
        let objection = rewrite::objection(entry, [&self.scan, &scan], is_shorter);
        match objection {
            Some(_) => self.corpus.pages = pages,
            None => self.scan = scan,
        }
        Ok(objection)
    }

    /// The changes, after adding its notes to these.
    pub fn finish(mut self, notes: &mut Vec<String>) -> Vec<Change> {
        notes.append(&mut self.notes);
        let change = |(file, before): (Utf8PathBuf, String)| {
            let after = self.corpus.pages.remove(file.as_str()).map(|it| it.text);
            let is_private = self.corpus.private.contains(&file);
            (after.as_ref() != Some(&before)).then_some(Change { file, before, after, is_private })
        };
        self.originals.into_iter().filter_map(change).collect()
    }

    fn text(&self, file: &Utf8Path) -> &str {
        &self.corpus.pages[file.as_str()].text
    }

    /// Gives a doc a new text, or deletes it. A note takes its line in the index with it.
    fn set(&mut self, entry: &Entry, text: Option<String>) {
        if text.is_none() && entry.genre == Genre::Note {
            let index = self.corpus.pages.values().find(|it| it.genre == Genre::Index);
            if let Some((file, text)) =
                index.map(|it| (it.file.clone(), it.without_entry(&entry.file)))
            {
                self.replace(&file, Some(text));
            }
        }
        self.replace(&entry.file, text);
    }

    fn replace(&mut self, file: &Utf8Path, text: Option<String>) {
        let Some(Page { file, genre, text: old, .. }) = self.corpus.pages.remove(file.as_str())
        else {
            return;
        };
        self.originals.entry(file.clone()).or_insert(old);
        self.corpus.pages.extend(text.map(|it| (file.to_string(), Page::read(file, genre, it))));
    }
}
