//! What OpenSpec's open changes propose for the standing specs.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use crate::catalog::Catalog;
use crate::discovery;
use crate::entry::Entry;
use crate::id::Id;
use crate::markdown::Document;

/// Whether a block is in a proposal.
pub(super) fn is_proposed(document: &Document, at: usize) -> bool {
    discovery::is_proposal(document.file_of(at))
}

/// A proposal to add, modify or remove a requirement does not define it a second time.
pub(super) fn drop_repeats(document: &Document, entries: &mut Vec<Entry>) {
    if !document.files().any(discovery::is_proposal) {
        return;
    }
    let place = |entry: &Entry| {
        (is_proposed(document, entry.blocks.start), document.blocks[entry.blocks.start].file)
    };
    let mut owners = BTreeMap::new();
    for entry in &*entries {
        let owner = owners.entry(entry.id.clone()).or_insert(place(entry));
        *owner = place(entry).min(*owner);
    }
    entries.retain(|entry| !place(entry).0 || owners[&entry.id] == place(entry));
}

/// Each proposal's file with the requirements that it renames, and those that it `touched` at a block.
pub(super) fn positions(
    document: &Document,
    catalog: &Catalog,
    touched: &[(usize, Id)],
) -> Vec<(Utf8PathBuf, usize)> {
    let blocks = document.blocks.iter().enumerate();
    let renamings = blocks.filter(|(at, block)| {
        block.text.get(..5).is_some_and(|label| label.eq_ignore_ascii_case("from:"))
            && is_proposed(document, *at)
    });
    let renamed = renamings.flat_map(|(at, block)| {
        let mentions = catalog.mentions_in(catalog.home(document.feature(at)), &block.text);
        mentions.into_iter().map(move |mention| (at, mention.position))
    });
    let all = touched.iter().map(|(at, id)| (*at, catalog.position(id))).chain(renamed);
    all.filter_map(|(at, position)| Some((document.file_of(at).to_owned(), position?))).collect()
}
