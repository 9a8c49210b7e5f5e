//! Remembers what Forge saw of the latest trees, so that the Stop gate need run nothing.

use camino::Utf8PathBuf;
use forge_core::evidence::bundle::Bundle;
use forge_core::evidence::state::{ObjectId, TreeState};
use forge_core::evidence::stop::Proof;
use forge_core::report::Shelved;
use forge_gates::digest::Digest;
use jiff::Timestamp;

use super::Project;
use crate::Result;
use crate::effects::worktree::{Commits, Worktree};
use crate::effects::{files, store};

const KEPT: usize = 8;
const BUNDLE: &str = "bundle.json";
const SHELF: &str = "bundles";
const SHELVED: usize = 20;

impl Project {
    fn verdicts_file(&self) -> Utf8PathBuf {
        self.store().own.join("verdicts.json")
    }

    /// Keeps a bundle as the latest, and as what Forge saw of a tree. `key` is what it follows from.
    pub(crate) fn keep_bundle(
        &self,
        key: Option<Digest>,
        state: TreeState,
        bundle: &Bundle,
    ) -> Result<()> {
        store::save(&self.store().own.join(BUNDLE), &(key, bundle))?;
        self.keep_proof(Proof::of_bundle(state, bundle))
    }

    /// The latest bundle in this checkout, with its key.
    pub fn last_bundle(&self) -> Option<(Option<Digest>, Bundle)> {
        store::load(&self.store().own.join(BUNDLE))
    }

    /// Adds a bundle to those that reports show, in place of an earlier one on the same change. What
    /// is judged in a workshop is kept with the person's project.
    pub(crate) fn shelve(&self, tree: &ObjectId, bundle: &Bundle) -> Result<()> {
        let lender = self.lender.as_deref().map(Self::at);
        let folder = lender.as_ref().unwrap_or(self).store().own.join(SHELF);
        let name = Digest::of_parts([bundle.baseline.tree.as_str(), tree.as_str()]);
        let judged = Shelved { at: Timestamp::now(), tree: tree.clone(), bundle: bundle.clone() };
        store::save(&folder.join(format!("{name}.json")), &judged)?;
        store::prune(&folder, SHELVED)
    }

    /// The latest bundles, the last one first.
    pub(crate) fn shelved(&self) -> Vec<Shelved> {
        let folder = self.store().own.join(SHELF);
        let names = files::list(&folder).unwrap_or_default();
        let mut found: Vec<Shelved> =
            names.iter().filter_map(|name| store::load(&folder.join(name))).collect();
        found.sort_by_key(|it| std::cmp::Reverse(it.at));
        found
    }

    /// Keeps a proof, in place of those that say the same of the same tree.
    pub(crate) fn keep_proof(&self, proof: Proof) -> Result<()> {
        let mut known: Vec<Proof> = store::load(&self.verdicts_file()).unwrap_or_default();
        // A gate compares nothing, so it does not outweigh a comparison.
        let is_outweighed =
            proof.files.is_none() && known.iter().any(|old| old.state == proof.state);
        if is_outweighed || known.first() == Some(&proof) {
            return Ok(());
        }
        known.retain(|old| {
            old.state != proof.state
                || old.files != proof.files
                || (old.settles() && proof.partial && proof.verdict.passes())
        });
        known.insert(0, proof);
        known.truncate(KEPT);
        store::save(&self.verdicts_file(), &known)
    }

    /// What Forge saw of the change to these files, as they now stand. A comparison says more than a gate.
    pub(crate) fn proof(
        &self,
        worktree: &Worktree,
        now: &TreeState,
        sources: &[Utf8PathBuf],
    ) -> Option<Proof> {
        let mut known: Vec<Proof> = store::load(&self.verdicts_file()).unwrap_or_default();
        known.retain(|proof| proof.covers(sources));
        known.sort_by_key(|proof| proof.files.is_none());
        let is_current = |proof: &Proof| {
            let changes = worktree.changes(&proof.state, now, Commits::Any);
            changes.is_ok_and(|changes| !sources.iter().any(|path| changes.contains_key(path)))
        };
        known.into_iter().find(is_current)
    }
}
