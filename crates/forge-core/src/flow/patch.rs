//! The changes that nodes propose: how they are named and merged.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use forge_dag::flow::{Change, Part, UnitId};
use serde::{Deserialize, Serialize};

use crate::evidence::state::ObjectId;

/// One node's change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    /// The tree that it was given.
    pub from: ObjectId,
    /// The tree that it left.
    pub to: ObjectId,
    /// The nodes whose changes it builds on.
    pub after: Vec<String>,
}

/// What came of merging some changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merge {
    /// The tree with all that could be merged.
    pub tree: ObjectId,
    /// Whose changes are in it, in the order in which they were merged.
    pub merged: Vec<String>,
    /// The rest.
    pub left_out: Vec<LeftOut>,
}

/// A change that could not be merged.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LeftOut {
    /// Who proposed it.
    pub node: UnitId,
    /// The change.
    pub patch: Patch,
    /// Why, as the end of a sentence about the change.
    pub reason: String,
}

impl Patch {
    /// What a flow knows it by. The name holds all of it.
    pub fn name(&self) -> String {
        serde_json::to_string(self).expect("a patch is valid JSON")
    }

    /// The inverse of [`Patch::name`].
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_str(name).ok()
    }
}

impl Merge {
    /// Merges changes onto a tree in ID order, but each after those that it builds on. `transplant`
    /// gives a tree with one more patch, or the files in which that collides.
    pub fn of<E>(
        changes: &[Change],
        onto: ObjectId,
        mut transplant: impl FnMut(&Patch, &ObjectId) -> Result<Result<ObjectId, Vec<Utf8PathBuf>>, E>,
    ) -> Result<Self, E> {
        let patch = |it: &Change| Patch::named(&it.id).expect("a change is named by its patch");
        let mut waiting: BTreeMap<_, _> = changes.iter().map(|it| (&it.node, patch(it))).collect();
        let mut merge = Self { tree: onto, merged: Vec::new(), left_out: Vec::new() };
        loop {
            let names: Vec<_> = waiting.keys().map(ToString::to_string).collect();
            let is_due = |patch: &Patch| patch.after.iter().all(|other| !names.contains(other));
            let Some((node, patch)) = waiting.extract_if(.., |_, patch| is_due(patch)).next()
            else {
                return Ok(merge);
            };
            let reason = match patch.after.iter().find(|other| !merge.merged.contains(other)) {
                Some(other) => format!("builds on that of `{other}`, which was left out"),
                None => match transplant(&patch, &merge.tree)? {
                    Ok(tree) => {
                        merge.tree = tree;
                        merge.merged.push(node.to_string());
                        continue;
                    }
                    Err(files) => {
                        let files = Vec::from_iter(files.iter().map(|file| file.as_str()));
                        format!("has a conflict in {}", files.join(", "))
                    }
                },
            };
            merge.left_out.push(LeftOut { node: node.clone(), patch, reason });
        }
    }
}

/// A node, item or child as part of the name of a ref or a folder. No ID has a `+`.
pub fn slug(unit: &UnitId) -> String {
    match &unit.part {
        None => unit.node.clone(),
        Some(Part::Item(at)) => format!("{}+{at}", unit.node),
        Some(Part::Child(child)) => format!("{}+{child}", unit.node),
    }
}

/// The branch of a node, item or child that edits.
pub fn branch(unit: &UnitId) -> String {
    format!("forge/wt/{}", slug(unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_merge_by_id_after_what_they_build_on_and_fall_with_it() {
        let change = |(node, after): (&str, &[&str])| {
            let after = after.iter().map(|&it| it.into()).collect();
            let patch = Patch { from: ObjectId::new(""), to: ObjectId::new(node), after };
            Change { node: UnitId { node: node.into(), part: None }, id: patch.name() }
        };
        let changes = [("a", &["d"][..]), ("b", &["x"]), ("c", &[]), ("d", &[]), ("x", &[])];
        let merge = Merge::of(&changes.map(change), ObjectId::new("-"), |patch, tree| {
            Ok::<_, ()>(match patch.to.as_str() {
                "x" => Err(vec!["notes.md".into()]),
                own => Ok(ObjectId::new(&format!("{tree}{own}"))),
            })
        });
        let Merge { tree, left_out, .. } = merge.unwrap();
        assert_eq!(tree.as_str(), "-cda");
        assert_eq!(
            Vec::from_iter(left_out.iter().map(|it| format!("{} {}", it.node, it.reason))),
            ["x has a conflict in notes.md", "b builds on that of `x`, which was left out"]
        );
    }
}
