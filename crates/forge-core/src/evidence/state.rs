//! A working tree, described by how it differs from its commit. That takes one `git status`.

use std::collections::BTreeMap;
use std::fmt;

use camino::Utf8PathBuf;
use forge_gates::digest::Digest;
use serde::{Deserialize, Serialize};

/// Git's name for a commit, a tree or a blob.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId(String);

/// A working tree.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeState {
    /// Its commit, unless there is none yet.
    pub head: Option<ObjectId>,
    /// The digest of each file that differs from that commit, or `None` where it is deleted.
    pub dirty: BTreeMap<Utf8PathBuf, Option<Digest>>,
}

/// What a file held at some earlier time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Former {
    /// It did not exist.
    Absent,
    /// What it holds in this commit, which may be nothing.
    Committed(ObjectId),
    /// Bytes that were in no commit.
    Loose(Digest),
}

impl ObjectId {
    /// The name as git printed it.
    pub fn new(hex: &str) -> Self {
        Self(hex.trim().to_owned())
    }

    /// The name, for git's command line.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl TreeState {
    /// Tells it from every other.
    pub fn digest(&self) -> Digest {
        Digest::of(serde_json::to_vec(self).expect("a state is valid JSON"))
    }

    /// The files that differ in a later state, each with what it held in this one.
    ///
    /// `committed` names the files that commits since then have changed, each with the commit before
    /// the first of those. `digest` gives what a file holds now.
    pub fn changes(
        &self,
        later: &Self,
        committed: &BTreeMap<Utf8PathBuf, ObjectId>,
        digest: impl Fn(&Utf8PathBuf) -> Option<Digest>,
    ) -> BTreeMap<Utf8PathBuf, Former> {
        let former = |path: &Utf8PathBuf| match self.dirty.get(path) {
            Some(then) => {
                let now = later.dirty.get(path).copied().unwrap_or_else(|| digest(path));
                (now != *then).then(|| then.map_or(Former::Absent, Former::Loose))
            }
            None => {
                let commit = committed.get(path).or(later.head.as_ref());
                Some(
                    commit
                        .filter(|_| self.head.is_some())
                        .cloned()
                        .map_or(Former::Absent, Former::Committed),
                )
            }
        };
        let candidates = self.dirty.keys().chain(later.dirty.keys()).chain(committed.keys());
        candidates.filter_map(|path| Some((path.clone(), former(path)?))).collect()
    }

    /// Whether a file is known to hold what it formerly did.
    pub fn holds(&self, path: &Utf8PathBuf, former: &Former) -> bool {
        match (former, self.dirty.get(path)) {
            (Former::Absent, now) => now == Some(&None),
            (Former::Loose(then), now) => now == Some(&Some(*then)),
            (Former::Committed(commit), now) => now.is_none() && self.head.as_ref() == Some(commit),
        }
    }
}
