//! Remembers what Forge saw of the latest trees, so that the Stop gate need run nothing.

use camino::Utf8PathBuf;
use forge_core::evidence::bundle::Bundle;
use forge_core::evidence::state::TreeState;
use forge_core::evidence::stop::Proof;
use forge_gates::digest::Digest;

use super::Project;
use crate::Result;
use crate::effects::store;
use crate::effects::worktree::{Commits, Worktree};

const KEPT: usize = 8;
const BUNDLE: &str = "bundle.json";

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
