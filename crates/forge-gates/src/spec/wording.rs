//! Gathers the words of a requirement, wherever in its document they stand.

use std::collections::BTreeMap;

use super::Sections;
use crate::catalog::Catalog;
use crate::digest::Digest;
use crate::markdown::Document;
use crate::{prose, standing};

/// Blocks in an acceptance section, or led by an acceptance ID, by the requirement that they name.
pub(super) fn distant_criteria(
    document: &Document,
    sections: &Sections,
    catalog: &Catalog,
) -> BTreeMap<usize, Vec<usize>> {
    let mut criteria: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (at, block) in document.blocks.iter().enumerate() {
        // A subsection of one requirement belongs to it, whichever others it mentions.
        let in_section = || {
            sections.above(document, at).any(|(heading, words)| {
                let parent = document.blocks[heading].section;
                words.has(&["acceptance"])
                    && parent.is_none_or(|p| document.is_title(p) || sections.0.contains_key(&p))
            })
        };
        if block.text.starts_with("AC-") || in_section() {
            let mentions = catalog.mentions_in(catalog.home(document.feature(at)), &block.text);
            for position in mentions.iter().filter_map(|m| m.position) {
                criteria.entry(position).or_default().extend(document.extent(at));
            }
        }
    }
    criteria
}

/// A status changes as work goes on, so it is no part of the wording.
pub(super) fn wording(document: &Document, blocks: impl Iterator<Item = usize>) -> Digest {
    let mut words = String::new();
    for at in blocks {
        let text = &document.blocks[at].text;
        if let Some(status) = document.cell(at, &["status"]) {
            words.extend(
                document.blocks[at].cells().filter(|cell| cell.as_ptr() != status.as_ptr()),
            );
        } else if let Some(status) = standing::status_field(text) {
            let value = prose::words(&text[status.clone()]).next().map_or(0, str::len);
            let rest = text[status.start..].trim_start_matches(|c: char| !c.is_alphanumeric());
            words.extend([&text[..status.start], &rest[value.min(rest.len())..]]);
        } else {
            words.push_str(text);
        }
    }
    Digest::of_prose(&words)
}
