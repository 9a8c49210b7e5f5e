//! Sorts each doc by what it needs.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::{Finding, Genre, Kind, Page, Reading, Sightings, excess, names};

/// Every doc with what it needs, the most pressing first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scan {
    /// The docs.
    pub files: Vec<Entry>,
}

/// One doc's needs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The doc.
    pub file: Utf8PathBuf,
    /// Its kind.
    pub genre: Genre,
    /// What to do with it.
    pub action: Action,
    /// Why.
    pub reason: String,
    /// Whether deleting it would lose nothing that is not elsewhere.
    pub is_redundant: bool,
    /// Its faults, by line.
    pub findings: Vec<Finding>,
}

/// What to do with a doc.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// It says nothing of its own, or only of what is gone.
    Delete,
    /// Some of it is no longer true.
    Update,
    /// It is true, and longer than it should be.
    Compress,
    /// Nothing was found.
    Keep,
}

impl Scan {
    /// Sorts pages by their readings, by what was seen of their suspects, and by any other findings.
    pub fn of(
        mut read: Vec<(&Page, Reading)>,
        seen: &Sightings,
        mut others: BTreeMap<Utf8PathBuf, Vec<Finding>>,
    ) -> Self {
        read.sort_by_key(|(page, _)| {
            (page.genre, page.file.as_str().matches('/').count(), page.file.as_str())
        });
        let (pages, readings): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let linking = pages.iter().zip(&readings).filter(|(page, _)| page.genre != Genre::Index);
        let linked =
            BTreeSet::from_iter(linking.flat_map(|(_, it)| &it.targets).map(String::as_str));
        let mut duplicates = excess::duplicates(&pages);
        let entry = |(at, (page, reading)): (usize, (&&Page, &Reading))| {
            let mut findings =
                Vec::from_iter(reading.suspects.iter().filter_map(|it| it.clone().confirm(seen)));
            let sound = reading.sound + reading.suspects.len() - findings.len();
            findings.extend(excess::orphans(page, &pages));
            findings.extend(excess::bloat(page));
            findings.extend(duplicates.remove(&at).unwrap_or_default());
            findings.extend(others.remove(&page.file).unwrap_or_default());
            findings.sort_by_key(|it| it.line);
            let is_needed = linked.contains(page.file.as_str())
                || reading.is_on_site
                || names::is_common(page.file.as_str());
            // Elsewhere a program may load whatever a folder holds.
            let is_shelved = page.folder().is_empty()
                || page.file.starts_with("docs")
                || page.file.starts_with("doc");
            let may_go = !is_needed
                && (page.genre == Genre::Note || (page.genre == Genre::Guide && is_shelved));
            let copy = || {
                let is_same = |other: &&&Page| {
                    other.folder() == page.folder() && other.text.trim() == page.text.trim()
                };
                let is_repeated = findings.iter().any(|it| it.kind == Kind::Duplicate);
                is_repeated
                    .then(|| pages[..at].iter().find(is_same))?
                    .map(|it| format!("it is a copy of {}", it.file))
            };
            let redundancy = may_go
                .then(|| copy().or(page.text.trim().is_empty().then(|| "it is empty".into())))
                .flatten();
            let mut entry = Entry::new(page.file.clone(), page.genre, findings);
            if let Some(reason) = redundancy {
                (entry.action, entry.reason, entry.is_redundant) = (Action::Delete, reason, true);
            } else if may_go && is_obsolete(page, &entry.findings, sound) {
                (entry.action, entry.reason) =
                    (Action::Delete, "nearly all that it names is gone".into());
            }
            entry
        };
        let mut files = Vec::from_iter(pages.iter().zip(&readings).enumerate().map(entry));
        files.sort_by_key(|it| it.action);
        Self { files }
    }

    /// The names of the project's own files that it would delete.
    pub fn doomed(&self) -> impl Iterator<Item = &str> {
        let doomed =
            self.files.iter().filter(|it| it.action == Action::Delete && it.genre == Genre::Guide);
        doomed.filter_map(|it| it.file.file_name())
    }

    /// Keeps those of them that the code names.
    pub fn spare(&mut self, named: &BTreeSet<String>) {
        let is_named = |it: &&mut Entry| {
            it.genre == Genre::Guide && it.file.file_name().is_some_and(|name| named.contains(name))
        };
        for entry in self.files.iter_mut().filter(is_named) {
            *entry =
                Entry::new(entry.file.clone(), entry.genre, std::mem::take(&mut entry.findings));
        }
        self.files.sort_by_key(|it| it.action);
    }

    /// Those that need something.
    pub fn pressing(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().filter(|it| it.action != Action::Keep)
    }

    /// The docs that have findings which pass a test, with only those.
    #[must_use]
    pub fn only(self, is_wanted: impl Fn(&Entry, &Finding) -> bool) -> Self {
        let narrow = |entry: &Entry| {
            let findings =
                Vec::from_iter(entry.findings.iter().filter(|it| is_wanted(entry, it)).cloned());
            (!findings.is_empty()).then(|| Entry::new(entry.file.clone(), entry.genre, findings))
        };
        Self { files: self.files.iter().filter_map(narrow).collect() }
    }
}

impl Entry {
    fn new(file: Utf8PathBuf, genre: Genre, findings: Vec<Finding>) -> Self {
        let action = match findings.iter().map(|it| it.kind).min() {
            Some(kind) if kind.is_stale() => Action::Update,
            Some(_) => Action::Compress,
            None => Action::Keep,
        };
        let mut counts = BTreeMap::<Kind, usize>::new();
        findings.iter().for_each(|it| *counts.entry(it.kind).or_default() += 1);
        let told = |(kind, count): (Kind, usize)| {
            let noun = match kind {
                Kind::Link => "dead link",
                Kind::Anchor => "dead anchor",
                Kind::Path => "stale path",
                Kind::Symbol => "stale symbol",
                Kind::Script => "stale script",
                Kind::Orphan => "unlisted note",
                Kind::Duplicate => "duplicate",
                Kind::Bloat => return "too long".into(),
            };
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        };
        let reason = match action {
            Action::Keep if genre == Genre::Record => {
                "it tells of the past, or a tool writes it".into()
            }
            Action::Keep => "nothing in it is stale".into(),
            _ => Vec::from_iter(counts.into_iter().map(told)).join(", "),
        };
        Self { file, genre, action, reason, is_redundant: false, findings }
    }
}

/// Whether several things that a page names were removed with no successor, and little else is named.
fn is_obsolete(page: &Page, findings: &[Finding], sound: usize) -> bool {
    let gone = Vec::from_iter(
        findings.iter().filter(|it| it.loss.as_ref().is_some_and(|loss| loss.successor.is_none())),
    );
    let distinct = BTreeSet::from_iter(gone.iter().map(|it| &it.subject)).len();
    distinct >= if page.genre == Genre::Note { 2 } else { 3 }
        && gone.len() >= 4 * (sound + findings.len() - gone.len())
}
