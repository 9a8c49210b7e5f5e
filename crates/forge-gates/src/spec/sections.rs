//! The headings that a spec's requirements stand under, and the words that tell what they hold.

use std::collections::{BTreeMap, BTreeSet};

use crate::entry::Entry;
use crate::markdown::Document;
use crate::prose::Folded;

/// Sections whose IDs are something else, or only speak of requirements.
pub(super) const ASIDES: &[&str] = &[
    "traceability",
    "trace matrix",
    "coverage",
    "mapping",
    "risk",
    "risks",
    "acceptance",
    "success criteria",
    "measurable outcomes",
    "references",
    "applicable documents",
    "related documents",
    "glossary",
    "open questions",
    "assumptions",
    "revision history",
    "change log",
    "changelog",
    "dependencies",
    "table of contents",
    "contents",
    "test cases",
    "personas",
    "stakeholders",
    "annahmen",
    "offene fragen",
    "risiken",
    "hypothèses",
    "questions ouvertes",
    "risques",
    "supuestos",
    "suposiciones",
    "preguntas abiertas",
    "riesgos",
    "premissas",
    "questões em aberto",
    "riscos",
    "допущения",
    "открытые вопросы",
    "риски",
    "前提条件",
    "未決事項",
    "リスク",
    "假设",
    "待定问题",
    "风险",
    "가정",
    "미결 사항",
];
/// Asides that may as well name a part of the product.
pub(super) const SUBJECTS: [&str; 4] =
    ["acceptance of", "dependencies", "personas", "stakeholders"];
/// Sections of non-functional requirements.
pub(super) const QUALITIES: [&str; 14] = [
    "non functional",
    "nonfunctional",
    "quality attributes",
    "quality requirements",
    "nichtfunktional*",
    "nicht funktional*",
    "non fonctionnel*",
    "no funcional*",
    "não funciona*",
    "нефункциональн*",
    "非機能",
    "非功能",
    "비기능*",
    "비 기능*",
];

/// The words of the headings that are neither the title nor a definition.
pub(super) struct Sections(pub(super) BTreeMap<usize, Folded>);

impl Sections {
    pub(super) fn new(document: &Document, entries: &[Entry]) -> Self {
        let defining: BTreeSet<_> = entries.iter().map(|entry| entry.blocks.start).collect();
        let headings = document.blocks.iter().enumerate().filter(|(at, block)| {
            block.is_heading() && !document.is_title(*at) && !defining.contains(at)
        });
        Self(headings.map(|(at, block)| (at, Folded::new(&block.text))).collect())
    }

    pub(super) fn above<'a>(
        &'a self,
        document: &'a Document,
        at: usize,
    ) -> impl Iterator<Item = (usize, &'a Folded)> {
        document.headings_above(at).filter_map(|heading| Some((heading, self.0.get(&heading)?)))
    }
}
