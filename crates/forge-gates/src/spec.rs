//! Reads the requirements of a spec from its Markdown structure.

mod criteria;
mod proposals;
mod sections;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use self::sections::{ASIDES, QUALITIES, SUBJECTS, Sections};
use self::wording::{distant_criteria, wording};
use crate::catalog::{Catalog, Mention};
use crate::digest::Digest;
use crate::entry::{self, Entry, Form};
use crate::id::Id;
use crate::location::Location;
use crate::markdown::{Document, Kind};
use crate::prose::{self, Folded};
use crate::standing::{self, Standing};

/// The requirements that a document defines.
#[derive(Debug, Clone)]
pub struct Spec {
    /// In the document's order.
    pub requirements: Vec<Requirement>,
    /// Definitions of an ID after its first.
    pub duplicates: Vec<(Id, Location)>,
    /// IDs that the document marks as deleted.
    pub tombstones: Vec<Id>,
    /// Rows that call a ticked requirement unfinished.
    pub contradictions: Vec<(Id, Location)>,
    /// Finds mentions of the requirements, by their position in [`Spec::requirements`].
    pub catalog: Catalog,
    /// The document's first file.
    pub file: Utf8PathBuf,
    /// By the folder of each proposed change, the requirements that it adds, modifies or renames.
    pub(crate) proposed: BTreeMap<String, Vec<usize>>,
}

/// A place where a document names a requirement.
#[derive(Debug, Clone)]
pub struct Citation {
    /// As it is written there.
    pub id: Id,
    /// Its position in the spec, or `None` if the spec does not define it.
    pub position: Option<usize>,
    /// Where.
    pub location: Location,
}

/// One requirement.
#[derive(Debug, Clone)]
pub struct Requirement {
    /// Its ID.
    pub id: Id,
    /// The rest of the line that defines it, or else the paragraph that follows.
    pub title: String,
    /// Where it is defined.
    pub location: Location,
    /// What must be shown of it.
    pub class: Class,
    /// The digest of its words, acceptance criteria included.
    pub wording: Digest,
    /// Whether dotted children carry its substance.
    pub is_group: bool,
    /// Whether the spec itself marks it as finished, with a checkbox.
    pub is_ticked: bool,
    pub(crate) blocks: Range<usize>,
    /// Blocks elsewhere that give acceptance criteria for it.
    pub(crate) criteria: Vec<usize>,
}

/// What must be shown of a requirement, from most to least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// Behaviour, which a test proves.
    Functional,
    /// A quality, which an evaluation measures.
    NonFunctional,
    /// Put off to a later release.
    Deferred,
}

pub(crate) const ACCEPTANCE: [&str; 16] = [
    "acceptance criteria",
    "acceptance criterion",
    "acceptance scenarios",
    "acceptance tests",
    "acceptance test",
    "acceptance",
    "fit criterion",
    "done when",
    "verified by",
    "scenario",
    "ac",
    "akzeptanzkriterien",
    "criterios de aceptación",
    "Критерии приёмки",
    "受け入れ基準",
    "验收标准",
];

/// What a heading calls a requirement that has only a number or a name.
const NOUNS: [&str; 10] = [
    "Requirement",
    "Anforderung",
    "Exigence",
    "Requisito",
    "Requerimiento",
    "Требование",
    "要件",
    "要求",
    "需求",
    "요구사항",
];

const DEFERRED: [&str; 8] = [
    "deferred",
    "out of scope",
    "future requirements",
    "future work",
    "future enhancements",
    "postponed",
    "won t have",
    "later releases",
];
const DELETED: [&str; 4] = ["deleted", "removed", "withdrawn", "obsolete"];
/// Prefixes of what specs number besides requirements.
const OTHER_IDS: [&str; 12] =
    ["AC", "SC", "TC", "RISK", "RSK", "ADR", "OQ", "Q", "T", "M", "ASM", "DELETED"];
/// Prefixes that are requirements only in a spec that has no others.
const STORIES: [&str; 6] = ["US", "UC", "FEAT", "EPIC", "G", "GOAL"];

impl Spec {
    /// Reads a document. Mentions, ranges, trace tables and code examples define nothing.
    pub fn read(document: &Document) -> Self {
        let mut entries = entry::entries(document, &NOUNS);
        let sections = Sections::new(document, &entries);
        let standing = |entry: &Entry| Standing::of_entry(document, entry.blocks.clone());
        let pending: Vec<_> = (entries.iter())
            .filter(|entry| entry.form == Form::Row && standing(entry) == Some(Standing::Open))
            .map(|entry| (entry.id.clone(), document.locate(entry.blocks.start, 0)))
            .collect();
        let defines = |entry: &Entry, is_new| defines(document, &sections, entry, is_new);
        let mut known: BTreeSet<_> =
            entries.iter().filter(|it| defines(it, false)).map(|it| it.id.clone()).collect();
        entries
            .retain(|it| defines(it, false) || (defines(it, true) && known.insert(it.id.clone())));
        drop_stories(&mut entries);
        let (leaving, touched): (Vec<_>, Vec<_>) = (entries.iter())
            .filter(|entry| proposals::is_proposed(document, entry.blocks.start))
            .partition(|entry| is_deleted(document, &sections, entry));
        let leaving: BTreeSet<_> = leaving.into_iter().map(|entry| entry.id.clone()).collect();
        let touched: Vec<_> =
            touched.into_iter().map(|it| (it.blocks.start, it.id.clone())).collect();
        proposals::drop_repeats(document, &mut entries);
        let definitions = entry::definitions(document, entries);
        let (deleted, live): (Vec<_>, Vec<_>) =
            definitions.first.into_iter().partition(|entry| is_deleted(document, &sections, entry));
        let is_used = |noun: &&str| {
            let mut numbered = live.iter().filter(|entry| entry.id.family().is_empty());
            numbered.any(|entry| document.blocks[entry.blocks.start].text.contains(noun))
        };
        let nouns: Vec<_> = NOUNS[1..].iter().copied().filter(is_used).collect();
        let mut catalog =
            Catalog::with_nouns(live.iter().map(|entry| &entry.id), &["REQ", "FR", "NFR"], &nouns);
        let groups: BTreeSet<_> = live.iter().filter_map(|entry| entry.id.parent()).collect();
        let mut criteria = distant_criteria(document, &sections, &catalog);
        let mut requirements = Vec::with_capacity(live.len());
        for (position, entry) in live.iter().enumerate() {
            let mut blocks = entry.blocks.clone();
            blocks.end =
                blocks.end.min(live.get(position + 1).map_or(usize::MAX, |next| next.blocks.start));
            let mut criteria = criteria.remove(&position).unwrap_or_default();
            criteria.retain(|at| !blocks.contains(at));
            if let Some(last) =
                criteria::last(document, &entry.id, blocks.clone()).filter(|_| criteria.is_empty())
            {
                catalog.limit(position, last);
            }
            requirements.push(Requirement {
                id: entry.id.clone(),
                title: title(document, entry, blocks.clone()),
                location: document.locate(blocks.start, 0),
                class: if leaving.contains(&entry.id) {
                    Class::Deferred
                } else {
                    class(document, &sections, entry, blocks.clone())
                },
                wording: wording(document, blocks.clone().chain(criteria.iter().copied())),
                is_group: groups.contains(&entry.id),
                is_ticked: document.blocks[blocks.start].checkbox().is_some()
                    && standing(entry) == Some(Standing::Done),
                blocks,
                criteria,
            });
        }
        let place = |entry: Entry| (entry.id, document.locate(entry.blocks.start, 0));
        let is_ticked = |id: &Id| catalog.position(id).is_some_and(|at| requirements[at].is_ticked);
        Self {
            contradictions: pending.into_iter().filter(|(id, _)| is_ticked(id)).collect(),
            requirements,
            duplicates: definitions.repeated.into_iter().map(place).collect(),
            tombstones: deleted.into_iter().map(|entry| entry.id).collect(),
            proposed: proposals::positions(document, &catalog, &touched),
            catalog,
            file: document.file().to_owned(),
        }
    }

    /// The requirement with this ID.
    pub fn get(&self, id: &Id) -> Option<&Requirement> {
        self.catalog
            .position(id)
            .map(|position| &self.requirements[position])
            .filter(|r| r.id == *id)
    }

    /// A requirement's position and those of the groups that it belongs to.
    pub(crate) fn lineage(&self, position: usize) -> Vec<usize> {
        let groups = std::iter::successors(self.requirements[position].id.parent(), Id::parent);
        std::iter::once(position)
            .chain(groups.filter_map(|group| self.catalog.position(&group)))
            .collect()
    }

    /// Where a requirement is defined, or the top of the spec if it is gone.
    pub fn locate(&self, id: &Id) -> Location {
        self.get(id).map_or_else(|| Location::top(&self.file), |found| found.location.clone())
    }

    /// Every place where a document names a requirement, outside its code examples.
    pub fn citations(&self, document: &Document) -> Vec<Citation> {
        let prose =
            document.blocks.iter().enumerate().filter(|(_, block)| block.kind != Kind::Code);
        prose
            .flat_map(|(at, block)| {
                let mentions = self.mentions(document, at).into_iter();
                mentions.filter(|mention| !mention.is_ambiguous).map(move |mention| Citation {
                    location: document.locate(at, mention.span.start),
                    id: Id::new(&block.text[mention.span]),
                    position: mention.position,
                })
            })
            .collect()
    }

    /// The requirements that a block names, as its own feature numbers them.
    pub(crate) fn mentions(&self, document: &Document, at: usize) -> Vec<Mention> {
        self.catalog.mentions_in(self.catalog.home(document.feature(at)), &document.blocks[at].text)
    }

    /// The requirements that this release must meet, with their positions.
    pub fn in_force(&self) -> impl Iterator<Item = (usize, &Requirement)> {
        self.requirements
            .iter()
            .enumerate()
            .filter(|(_, r)| r.class != Class::Deferred && !r.is_group)
    }
}

/// An entry `is_new` if nothing else defines its ID.
fn defines(document: &Document, sections: &Sections, entry: &Entry, is_new: bool) -> bool {
    let at = entry.blocks.start;
    // GSD names each family after a part of the product, so `RISK-01` there is a requirement.
    let is_gsd = || {
        document.blocks[at].checkbox().is_some()
            && document.locate(at, 0).file.ends_with(".planning/REQUIREMENTS.md")
    };
    let other =
        OTHER_IDS.contains(&entry.id.family().split('-').next().unwrap_or_default()) && !is_gsd();
    let headings = || sections.above(document, at).map(|(_, heading)| heading);
    let aside = headings().any(|heading| {
        if is_new && entry.id.is_well_known() && heading.has(&SUBJECTS) {
            return false;
        }
        if heading.has(&["traceability"])
            || (heading.has(&["acceptance"]) && !heading.has(&["requirements"]))
        {
            return true;
        }
        if (entry.id.is_well_known() || entry.id.family().is_empty()) && entry.form == Form::Heading
        {
            return false;
        }
        // "Risk scoring" under "Requirements" is the product's subject; "Risks" is the spec's.
        let topic = heading.as_str().trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        let of_product = entry.id.is_well_known() || headings().any(|h| h.has(&["requirements"]));
        ASIDES.contains(&topic) || (heading.has(ASIDES) && !of_product)
    });
    let traces = || {
        let risk = document.cell(at, &["likelihood", "mitigation", "probability"]).is_some();
        risk || prose::weight([document.blocks[at].text.as_str()]) < 3
    };
    let names_document = document.is_title(at) && !entry.id.is_well_known();
    !(other || aside || names_document || (entry.form == Form::Row && traces()))
}

/// Kiro's headings are only numbers, and a user story follows.
fn title(document: &Document, entry: &Entry, blocks: Range<usize>) -> String {
    let next = document.blocks[blocks].get(1).filter(|next| next.kind == Kind::Paragraph);
    let Some(next) = next.filter(|_| entry.title.is_empty()) else { return entry.title.clone() };
    let story = prose::field(&next.text, &["user story", "objective"]).unwrap_or(&next.text);
    story.trim().replace('\n', " ")
}

/// Stories and goals are requirements only in a feature that has no others.
fn drop_stories(entries: &mut Vec<Entry>) {
    let is_story = |entry: &Entry| STORIES.contains(&entry.id.family());
    let feature = |entry: &Entry| entry.id.feature().map(str::to_owned);
    let stated: BTreeSet<_> =
        entries.iter().filter(|entry| !is_story(entry)).map(feature).collect();
    entries.retain(|entry| !is_story(entry) || !stated.contains(&feature(entry)));
}

/// Whether a requirement's title or status is, or sets off, one of these words.
fn is_marked(document: &Document, entry: &Entry, blocks: Range<usize>, marks: &[&str]) -> bool {
    let set_off = entry.title.split(['(', ')', '[', ']', '—', '–']).any(|part| {
        let part = Folded::new(part);
        part.is(marks)
            || (part.opens_with(&["deferred to", "deferred until"]) && marks.contains(&"deferred"))
    });
    set_off
        || standing::status(document, blocks)
            .is_some_and(|status| Folded::new(&status).opens_with(marks))
}

fn is_deleted(document: &Document, sections: &Sections, entry: &Entry) -> bool {
    let at = entry.blocks.start;
    document.blocks[at].struck
        || is_marked(document, entry, entry.blocks.clone(), &DELETED)
        || sections.above(document, at).any(|(_, heading)| {
            heading.is(&DELETED) || (heading.opens_with(&DELETED) && heading.has(&["requirements"]))
        })
}

fn class(document: &Document, sections: &Sections, entry: &Entry, blocks: Range<usize>) -> Class {
    let at = blocks.start;
    let put_off = |(heading, words): (usize, &Folded)| {
        let intro = document.blocks.get(heading + 1).filter(|next| next.kind == Kind::Paragraph);
        words.has(&DEFERRED)
            || words.is(&["future", "later"])
            || (words.is(&["v2 requirements"])
                && sections.0.values().any(|it| it.is(&["v1 requirements"])))
            || intro.is_some_and(|intro| Folded::new(&intro.text).opens_with(&["deferred to"]))
    };
    if is_marked(document, entry, blocks, &DEFERRED) || sections.above(document, at).any(put_off) {
        return Class::Deferred;
    }
    // The nearest heading that says which kind decides; one that names both says nothing.
    let by_heading = sections.above(document, at).find_map(|(_, heading)| {
        let both = heading.has(&["functional and non", "functional non"]);
        (heading.has(&QUALITIES) || heading.has(&["functional", "constraints"]))
            .then(|| !both && (heading.has(&QUALITIES) || heading.has(&["constraints"])))
    });
    let by_id = entry.id.is_of(&["NFR", "NF", "QR", "RNF"]);
    if by_id || (by_heading == Some(true) && entry.id.family() != "FR") {
        Class::NonFunctional
    } else {
        Class::Functional
    }
}

#[cfg(test)]
mod tests;
