//! Compares two scans, in the categories that both judged alike.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Category, Finding, Scan, score};

/// What changed between two scans.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The score over the compared categories alone, if there are any.
    pub score: Option<Shift>,
    /// The categories that the same analysers scored both times.
    pub compared: BTreeMap<Category, Shift>,
    /// Those that were scored only once, or by other analysers.
    pub not_compared: Vec<Category>,
    /// The findings in compared categories that were not there before.
    pub new: Vec<Finding>,
    /// Those that are gone.
    pub fixed: Vec<Finding>,
}

/// A score, then and now.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Shift {
    /// Then.
    pub before: u32,
    /// Now.
    pub after: u32,
}

impl Change {
    /// From one scan to a later one of the same folder.
    pub fn between(before: &Scan, after: &Scan) -> Self {
        let alike = after.categories.iter().filter_map(|now| {
            let then = before.categories.iter().find(|it| it.category == now.category)?;
            let shift = Shift { before: then.score?, after: now.score? };
            (then.analysers == now.analysers
                && before.omitted(now.category) == after.omitted(now.category))
            .then_some((now.category, shift))
        });
        let compared: BTreeMap<_, _> = alike.collect();
        let overall = |scan: &Scan| {
            score::overall(scan.categories.iter().filter(|it| compared.contains_key(&it.category)))
        };
        let marks = before.categories.iter().chain(&after.categories);
        let others = marks.filter(|it| it.score.is_some() && !compared.contains_key(&it.category));
        let mut not_compared: Vec<_> = others.map(|it| it.category).collect();
        not_compared.sort();
        not_compared.dedup();
        let beyond = |one, other| {
            beyond(one, other).filter(|it| compared.contains_key(&it.category)).cloned().collect()
        };
        Self {
            score: overall(before)
                .zip(overall(after))
                .map(|(before, after)| Shift { before, after }),
            new: beyond(after, before),
            fixed: beyond(before, after),
            compared,
            not_compared,
        }
    }
}

/// The findings of one scan that have no like in another.
fn beyond<'a>(one: &'a Scan, other: &'a Scan) -> impl Iterator<Item = &'a Finding> {
    let mut likes: BTreeMap<_, usize> = BTreeMap::new();
    other.findings.iter().for_each(|it| *likes.entry(it.identity()).or_default() += 1);
    one.findings.iter().filter(move |it| {
        let left = likes.entry(it.identity()).or_default();
        std::mem::replace(left, left.saturating_sub(1)) == 0
    })
}
