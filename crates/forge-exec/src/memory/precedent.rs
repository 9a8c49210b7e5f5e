//! Keeps and gathers what a project has to go by: gate results, spikes, plans and architecture.

use forge_memory::lesson::Source;
use forge_memory::precedent::{self, Record, Round};
use forge_memory::spike::Spike;

use super::{Memory, Pass, graduation, promoted, soft};
use crate::Result;
use crate::effects::files::{self, Part};
use crate::effects::host;
use crate::effects::log::Log;

/// Where past plans and architecture documents are usually kept.
const PLACES: [&str; 8] = [
    "implementations",
    "ARCHITECTURE.md",
    "docs/architecture.md",
    "docs/architecture",
    "docs/adr",
    "docs/decisions",
    "docs/design",
    "pipeline/03-architecture",
];
/// How many documents are read from each place, and how much of each.
const DOCUMENTS: usize = 200;
const DOCUMENT_BYTES: usize = 32 << 10;

impl Memory<'_> {
    pub(super) fn rounds(self) -> Log<Round> {
        self.log("gates")
    }

    pub(super) fn spikes(self) -> Log<Spike> {
        self.log("spikes")
    }

    /// All of it that can be read: damage to one part takes no other with it.
    pub(super) fn precedent(self) -> Record {
        let mut documents = Vec::new();
        for place in PLACES {
            let found = files::under(&self.project.root.join(place)).into_iter();
            for file in found.filter(|file| file.extension() == Some("md")).rev().take(DOCUMENTS) {
                let text =
                    soft(files::read_part(&file, Part::First(DOCUMENT_BYTES))).unwrap_or_default();
                let path = file.strip_prefix(&self.project.root).unwrap_or(&file);
                documents.push((path.to_string(), text));
            }
        }
        // The project's own come last, so they have the last word.
        let spikes = [soft(promoted::read()), soft(self.spikes().read())].concat();
        Record {
            rounds: soft(self.rounds().read()),
            spikes: Spike::live(spikes.into_iter(), host::now()),
            documents,
        }
    }

    /// A line for each system, and each pair, whose gates often fail.
    pub(crate) fn risks(self) -> Result<Vec<String>> {
        Ok(precedent::risks(&self.rounds().read()?, |_| true))
    }

    pub(super) fn keep_spike(self, spike: Spike) -> Result<()> {
        self.spikes().extend(vec![spike.clone()])?;
        if spike.tool.is_some() && graduation::is_on() {
            soft(self.promote_spikes(Pass::Apply));
        }
        self.take_in(spike.draft().map(|draft| (draft, Source::Spike)), None).map(drop)
    }
}
