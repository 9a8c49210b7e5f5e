//! Reads a roadmap that lists its phases once, and then gives each a section with its plans.

use std::collections::BTreeMap;

use crate::location::Location;
use crate::markdown::{Document, Kind};
use crate::prose::Folded;
use crate::standing::Standing;

/// What stands before the number in the ID of a phase.
pub(super) const PREFIX: &str = "Phase-";

/// The phases of a document, by file and number.
pub(super) struct Phases<'a> {
    document: &'a Document,
    known: BTreeMap<(usize, &'a str), Phase>,
}

#[derive(Default)]
struct Phase {
    /// The heading of its section.
    details: Option<usize>,
    /// The checkbox that stands for it as a whole.
    listing: Option<usize>,
    /// Whether it is broken down into tasks.
    has_parts: bool,
}

/// A checkbox such as `02-01: Search` or `02-01-PLAN.md — Search`.
struct Part<'a> {
    phase: &'a str,
    id: String,
    title: &'a str,
}

impl<'a> Phases<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        let mut phases = Self { document, known: BTreeMap::new() };
        for (at, block) in document.blocks.iter().enumerate() {
            let is_box = block.checkbox().is_some();
            let Some(number) = named(&block.text).filter(|_| is_box || block.is_heading()) else {
                continue;
            };
            let is_outside = phases.around(at) != Some(number);
            let phase = phases.known.entry((block.file, number)).or_default();
            if is_outside {
                let place = if is_box { &mut phase.listing } else { &mut phase.details };
                place.get_or_insert(at);
            }
        }
        for (at, block) in document.blocks.iter().enumerate() {
            if !phases.known.is_empty()
                && block.checkbox().is_some()
                && named(&block.text).is_none()
                && !phases.is_placeholder(at)
                && let Some(number) = phases.owner(at)
            {
                phases.known.entry((block.file, number)).or_default().has_parts = true;
            }
        }
        phases
    }

    /// Whether a checkbox or a row only sums up tasks that are listed elsewhere, or keeps their place.
    pub(super) fn is_no_task(&self, at: usize) -> bool {
        let block = &self.document.blocks[at];
        let Kind::Row(header) = block.kind else {
            let phase = named(&block.text).and_then(|number| self.get(at, number));
            return phase.is_some_and(|it| it.has_parts && it.listing == Some(at))
                || self.is_placeholder(at);
        };
        let is_by_phase = (self.document.blocks[header].cells().next())
            .is_some_and(|column| Folded::new(column).is(&["phase"]))
            && self.document.cell(at, &["task", "item"]).is_none();
        let cell = block.cells().next().unwrap_or_default();
        let number = cell.split([' ', ':']).find(|word| !word.eq_ignore_ascii_case("phase"));
        let phase = number.and_then(|number| self.get(at, unpadded(number.trim_end_matches('.'))));
        is_by_phase && phase.is_some_and(|phase| phase.has_parts || phase.listing.is_some())
    }

    /// The ID and title of a checkbox that is a plan, or a phase.
    pub(super) fn name(&self, at: usize) -> Option<(String, String)> {
        let text = &self.document.blocks[at].text;
        let whole = || {
            let number = named(text).filter(|number| self.is_listing(at, number))?;
            Some((format!("{PREFIX}{number}"), text.as_str()))
        };
        let (id, title) = self.part(at).map(|part| (part.id, part.title)).or_else(whole)?;
        Some((id, title.trim().replace('\n', " ")))
    }

    /// The heading of the phase that a task is, or is a plan of.
    pub(super) fn details(&self, at: usize) -> Option<usize> {
        let number = named(&self.document.blocks[at].text).or_else(|| Some(self.part(at)?.phase));
        self.get(at, number?)?.details
    }

    /// Where the phase that a task is part of is ticked as a whole.
    pub(super) fn tick_over(&self, at: usize) -> Option<Location> {
        let listing = self.get(at, self.owner(at)?)?.listing?;
        (Standing::of_entry(self.document, listing..listing + 1) == Some(Standing::Done))
            .then(|| self.document.locate(listing, 0))
    }

    fn get(&self, at: usize, number: &'a str) -> Option<&Phase> {
        self.known.get(&(self.document.blocks[at].file, number))
    }

    fn is_listing(&self, at: usize, number: &'a str) -> bool {
        self.get(at, number).is_some_and(|phase| phase.listing == Some(at))
    }

    fn owner(&self, at: usize) -> Option<&'a str> {
        self.part(at).map(|part| part.phase).or_else(|| self.around(at))
    }

    /// The phase in whose section a block stands.
    fn around(&self, at: usize) -> Option<&'a str> {
        let document = self.document;
        document.headings_above(at).find_map(|heading| named(&document.blocks[heading].text))
    }

    /// GSD writes `TBD` under a phase until it is planned.
    fn is_placeholder(&self, at: usize) -> bool {
        let opening = self.document.blocks[at].text.split('(').next().unwrap_or_default();
        opening.trim().eq_ignore_ascii_case("TBD") && self.around(at).is_some()
    }

    /// Only its phase tells a plan's number from a date.
    fn part(&self, at: usize) -> Option<Part<'a>> {
        let text = self.document.blocks[at].text.trim_start();
        let (word, title) = text.split_once([' ', ':']).unwrap_or((text, text));
        let stem = word.rsplit_once('.').filter(|(_, ending)| ending.eq_ignore_ascii_case("md"));
        let mut pieces = stem.map_or(word, |(stem, _)| stem).split('-');
        let phase = pieces.next().filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))?;
        let plan = pieces.find(|piece| !piece.eq_ignore_ascii_case("plan"));
        let is_padded = phase.split('.').next().is_some_and(|whole| whole.len() > 1);
        let is_file = word.to_lowercase().contains("-plan");
        let plan = plan.filter(|it| is_file || it.starts_with(|c: char| c.is_ascii_digit()))?;
        self.get(at, unpadded(phase)).filter(|_| is_padded || plan.starts_with('0') || is_file)?;
        let title = title.trim_start_matches([' ', ':', '-', '–', '—']);
        Some(Part { phase: unpadded(phase), id: format!("{phase}-{plan}"), title })
    }
}

/// The number in "Phase 2: Search".
fn named(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (_, rest) =
        text.split_at_checked(6).filter(|(word, _)| word.eq_ignore_ascii_case("phase "))?;
    let (number, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '.')?);
    let is_set_off =
        after.trim_start().starts_with([':', '：', '—', '–']) || after.starts_with(" - ");
    is_set_off.then(|| unpadded(number))
}

fn unpadded(number: &str) -> &str {
    let rest = number.strip_prefix('0');
    rest.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(number)
}
