//! Results kept from one run for the next.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Where results are kept, each under a digest of everything that went into it.
///
/// Only whole results are kept: those that matched their schema and passed their verifiers.
pub trait Cache: Sync {
    /// A digest of the files as they are now. A command, or a prompt with tools, is reused only on
    /// the same files, and is kept only if they did not change while it ran. With `None` it is neither.
    fn tree(&self) -> Option<String>;

    /// The result kept under a digest. Answer `None` if its change no longer exists.
    fn look_up(&self, digest: &str) -> Option<Kept>;

    /// Keeps a result.
    fn keep(&self, digest: &str, result: &Kept);
}

/// The result of a node, an item or a child.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kept {
    /// What its dependants see.
    pub value: Value,
    /// The change that it proposed.
    pub change: Option<String>,
}

/// A cache that lasts as long as the program.
#[derive(Debug, Default)]
pub struct MemoryCache {
    /// What [`Cache::tree`] answers.
    pub tree: String,
    results: Mutex<BTreeMap<String, Kept>>,
}

impl Cache for MemoryCache {
    fn tree(&self) -> Option<String> {
        Some(self.tree.clone())
    }

    fn look_up(&self, digest: &str) -> Option<Kept> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner).get(digest).cloned()
    }

    fn keep(&self, digest: &str, result: &Kept) {
        let mut results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
        results.insert(digest.into(), result.clone());
    }
}

/// Sorted first, in case another crate has turned on serde_json's `preserve_order`.
pub(super) fn digest(mut value: Value) -> String {
    value.sort_all_objects();
    let mut hasher = blake3::Hasher::new_derive_key("forge-dag flow 1");
    hasher.update(value.to_string().as_bytes()).finalize().to_hex().to_string()
}
