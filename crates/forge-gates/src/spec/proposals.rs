//! What OpenSpec's open changes propose for the standing specs.

use std::collections::BTreeMap;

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
    let proposes: Vec<_> = document.files().map(discovery::is_proposal).collect();
    if !proposes.contains(&true) {
        return;
    }
    let place = |entry: &Entry| {
        let file = document.blocks[entry.blocks.start].file;
        (proposes[file], file)
    };
    let mut owners = BTreeMap::new();
    for entry in &*entries {
        let owner = owners.entry(entry.id.clone()).or_insert(place(entry));
        *owner = place(entry).min(*owner);
    }
    entries.retain(|entry| !place(entry).0 || owners[&entry.id] == place(entry));
}

/// Each change's folder with the requirements that it renames, and those that it `touched` at a block.
pub(super) fn positions(
    document: &Document,
    catalog: &Catalog,
    touched: &[(usize, Id)],
) -> BTreeMap<String, Vec<usize>> {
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
    let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (at, position) in all {
        let change = discovery::change(document.file_of(at)).unwrap_or_default();
        changes.entry(change.to_owned()).or_default().extend(position);
    }
    changes
}
