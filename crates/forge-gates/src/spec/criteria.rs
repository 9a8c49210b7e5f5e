//! Counts the criteria that a requirement lists, so that `1.7` can be told from `1.2`.

use std::ops::Range;

use super::ACCEPTANCE;
use crate::id::Id;
use crate::markdown::{Block, Document, Kind};
use crate::prose::Folded;

/// The highest number that one of a requirement's criteria has, by its place or as it is written.
/// Bullets count only under a bare number, which has no other way to name them.
pub(super) fn last(document: &Document, id: &Id, blocks: Range<usize>) -> Option<u32> {
    let body = document.blocks[blocks].get(1..)?;
    let is_item = |block: &&Block| matches!(block.kind, Kind::Item(_));
    if !body.iter().filter(is_item).any(|item| item.number.is_some() || id.family().is_empty()) {
        return None;
    }
    let label = body.iter().position(|block| Folded::new(&block.text).opens_with(&ACCEPTANCE));
    let body = &body[label.map_or(0, |at| at + 1)..];
    let depth = body.iter().filter(is_item).map(|item| item.depth).min()?;
    let items = || body.iter().filter(is_item).filter(|item| item.depth == depth);
    // `1.3 WHEN …` and `AC-1.3` are no list markers to Markdown.
    let dotted = body.iter().flat_map(|block| block.text.lines()).filter_map(|line| {
        let (_, rest) = line.split_whitespace().next()?.trim_end_matches('.').rsplit_once('.')?;
        rest.trim_end_matches(|c: char| !c.is_ascii_digit()).parse().ok()
    });
    let count = u32::try_from(items().count()).ok();
    items().filter_map(|item| item.number).chain(dotted).chain(count).max()
}
