//! Reads and writes what only Forge writes: state, receipts, acceptances, journals and the audit log.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::pipeline::acceptance::Acceptance;
use forge_core::pipeline::status::Attempts;
use forge_core::pipeline::{Change, Pipeline, Position, ReceiptHead, Stage, State};
use forge_core::{layout, stored};
use forge_gates::digest::Digest;
use forge_gates::drift::{History, Witness};
use forge_gates::id::Id;
use forge_memory::journal::{self, Entry, Journal};
use serde::Serialize;

use super::Project;
use crate::effects::claim::Claim;
use crate::effects::files::{self, Part};
use crate::effects::{host, store};
use crate::{Error, Result};

const PROOFS: &str = "proofs.json";
const ATTEMPTS: &str = "attempts.json";

impl Project {
    /// Keeps other commands from moving the pipeline.
    pub fn lock(&self) -> Result<Claim> {
        Claim::queue(&self.store().own.join("lock"), "another forge command")
    }

    /// Its state, if it has a pipeline.
    pub fn state(&self) -> Result<Option<State>> {
        self.read(layout::STATE)?
            .map(|text| State::read(&text).map_err(Error::format(layout::STATE)))
            .transpose()
    }

    /// Where it stands. Only the start of each receipt is read.
    pub fn position(&self, state: &State) -> Result<Position> {
        Position::of(state, |stage| {
            let file = stage.path(layout::RECEIPT);
            let Some(start) =
                files::read_part(&self.root.join(&file), Part::First(ReceiptHead::BYTES))?
            else {
                return Ok(None);
            };
            match ReceiptHead::from_start(&start) {
                Some(head) => Ok(Some(head)),
                None => ReceiptHead::read(&self.read(&file)?.unwrap_or_default())
                    .map(Some)
                    .map_err(Error::format(file)),
            }
        })
    }

    /// The text of each receipt that there is.
    pub(crate) fn receipt_texts(&self) -> Result<BTreeMap<Stage, String>> {
        let text = |stage: Stage| {
            Some(self.read(stage.path(layout::RECEIPT)).transpose()?.map(|text| (stage, text)))
        };
        Stage::all().filter_map(text).collect()
    }

    /// Its state and receipts.
    pub fn pipeline(&self) -> Result<Pipeline> {
        let state = self.state()?.ok_or(Error::NoPipeline)?;
        let read = |(stage, text): (Stage, String)| {
            Ok((
                stage,
                stored::from_json(&text).map_err(Error::format(stage.path(layout::RECEIPT)))?,
            ))
        };
        Ok(Pipeline {
            state,
            receipts: self.receipt_texts()?.into_iter().map(read).collect::<Result<_>>()?,
        })
    }

    /// Writes a change. The state goes last: until then it claims no more than the receipts show.
    pub(crate) fn apply(&self, change: &Change) -> Result<()> {
        for receipt in &change.receipts {
            self.write_record(&receipt.stage.path(layout::RECEIPT), &receipt.write())?;
        }
        change.entries.iter().try_for_each(|entry| self.note(entry))?;
        if self.state().ok().flatten().is_none_or(|old| old.write() != change.state.write()) {
            self.write_record(layout::STATE.into(), &change.state.write())?;
        }
        Ok(())
    }

    /// Writes one of Forge's own records.
    pub(crate) fn write_record(&self, path: &Utf8Path, text: &str) -> Result<()> {
        files::write(&self.root.join(path), text).map(|()| self.vouch(path))
    }

    /// Notes that Forge left a record as it is, or removed it, so that no agent is blamed for that.
    pub(crate) fn vouch(&self, path: &Utf8Path) {
        _ = files::write_cache(&self.voucher(path), self.mark(path));
    }

    /// Whether Forge left a record as it is.
    pub(crate) fn is_vouched(&self, path: &Utf8Path) -> bool {
        files::read(&self.voucher(path)).is_ok_and(|voucher| voucher == Some(self.mark(path)))
    }

    fn voucher(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.store().own.join("vouched").join(Digest::of(path.as_str()).to_string())
    }

    fn mark(&self, path: &Utf8Path) -> String {
        std::fs::read(self.root.join(path))
            .map(|bytes| Digest::of(bytes).to_string())
            .unwrap_or_default()
    }

    /// Adds a line to a journal.
    pub(crate) fn note(&self, entry: &Entry) -> Result<()> {
        let file = self.root.join(entry.journal.file());
        files::create(&file, entry.journal.heading())?;
        files::append(&file, &entry.to_string())
    }

    /// The last lines of a journal.
    pub(crate) fn latest(&self, journal: Journal, count: usize) -> Result<Vec<String>> {
        let end = files::read_part(&self.root.join(journal.file()), Part::Last(16 << 10))?;
        Ok(journal::latest(&end.unwrap_or_default(), count))
    }

    /// What people have accepted.
    pub(crate) fn acceptances(&self) -> Result<Vec<Acceptance>> {
        stored::from_json_lines(&self.read(layout::ACCEPTED)?.unwrap_or_default())
            .map_err(Error::format(layout::ACCEPTED))
    }

    /// The requirements' past: from the receipts, the acceptances, and the proofs seen in this checkout.
    pub(crate) fn history(&self, pipeline: Option<&Pipeline>) -> Result<History> {
        let mut history = History {
            consents: self.acceptances()?.iter().filter_map(Acceptance::consent).collect(),
            ..History::default()
        };
        pipeline.into_iter().for_each(|pipeline| pipeline.recall(&mut history));
        history.add_proofs(self.proofs());
        Ok(history)
    }

    fn proofs(&self) -> BTreeSet<(Id, Witness)> {
        store::load(&self.store().own.join(PROOFS)).unwrap_or_default()
    }

    /// Remembers proofs, so that a rewording is noticed before the next receipt is written.
    pub(crate) fn remember(&self, proofs: impl Iterator<Item = (Id, Witness)>) -> Result<()> {
        let mut known = self.proofs();
        let count = known.len();
        known.extend(proofs);
        if known.len() > count {
            store::save(&self.store().own.join(PROOFS), &known)
        } else {
            Ok(())
        }
    }

    /// How the gate last fared.
    pub(crate) fn attempts(&self) -> Option<Attempts> {
        store::load(&self.store().own.join(ATTEMPTS))
    }

    /// Records how the gate fared, or with `None` forgets it.
    pub(crate) fn set_attempts(&self, attempts: Option<&Attempts>) -> Result<()> {
        let file = self.store().own.join(ATTEMPTS);
        attempts.map_or_else(|| files::remove(&file), |attempts| store::save(&file, attempts))
    }

    /// Adds a line to the audit log. What it records has happened whether or not this succeeds.
    pub(crate) fn audit(&self, event: &str, details: impl Serialize) {
        #[derive(Serialize)]
        struct Line<'a, T> {
            schema_version: stored::Version,
            ts: jiff::Timestamp,
            event: &'a str,
            details: T,
        }
        let line = Line { schema_version: stored::Version, ts: host::now(), event, details };
        let line = serde_json::to_string(&line).expect("an event is valid JSON");
        _ = self
            .prepare_shared()
            .and_then(|_| files::append(&self.root.join(layout::EVENTS), &line));
    }

    /// Tells git how to treat the files in `.forge/`, and gives the files made to do so.
    pub(crate) fn prepare_shared(&self) -> Result<Vec<Utf8PathBuf>> {
        self.create(Self::SHARING.map(|(path, text)| (path.into(), text)))
    }

    /// Those files, each with its text.
    pub(crate) const SHARING: [(&str, &str); 2] = [
        (".forge/.gitignore", "/events.jsonl\n"),
        (".forge/.gitattributes", "*.jsonl merge=union\nlessons.yaml merge=union\n"),
    ];
}
