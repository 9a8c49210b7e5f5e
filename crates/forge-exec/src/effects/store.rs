//! What Forge keeps outside the working tree, where no clone can ship it.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::stored::Version;
use forge_gates::digest::Digest;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::git::Repository;
use super::{files, host};
use crate::Result;

/// The store of one project in one checkout.
#[derive(Debug, Clone)]
pub struct Store {
    /// What every worktree of the repository shares.
    pub shared: Utf8PathBuf,
    /// What is this checkout's alone.
    pub own: Utf8PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: Version,
    value: T,
}

impl Store {
    /// The store for a project's root: `forge/` in git's common directory, or under Forge's home
    /// outside a repository.
    pub fn of(root: &Utf8Path) -> Self {
        let name = Self::name(root);
        let shared = Repository::around(root).map_or_else(
            || host::forge_home().join("stores").join(&name),
            |repository| repository.common.join("forge"),
        );
        Self { own: shared.join("checkouts").join(name), shared }
    }

    /// A short name for a folder that no other has.
    pub fn name(folder: &Utf8Path) -> String {
        Digest::of(folder.as_str()).to_string()[..16].to_owned()
    }

    /// A file about one conversation.
    pub fn conversation(&self, id: &str, file: &str) -> Utf8PathBuf {
        self.shared.join("conversations").join(Digest::of(id).to_string()).join(file)
    }
}

/// A record that can be made again, so one that is missing or unreadable is simply not there.
pub fn load<T: DeserializeOwned>(path: &Utf8Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok().map(|stored: Versioned<T>| stored.value)
}

/// Keeps a record for [`load`].
pub fn save<T: Serialize>(path: &Utf8Path, value: &T) -> Result<()> {
    files::write_cache(
        path,
        serde_json::to_vec(&Versioned { version: Version, value }).expect("a record is valid JSON"),
    )
}

/// Removes all but the newest entries of a folder.
pub fn prune(folder: &Utf8Path, keep: usize) -> Result<()> {
    let mut entries: Vec<_> =
        files::list(folder).unwrap_or_default().into_iter().map(|name| folder.join(name)).collect();
    if entries.len() > keep {
        entries.sort_by_cached_key(|entry| {
            std::cmp::Reverse(entry.metadata().and_then(|found| found.modified()).ok())
        });
        entries[keep..].iter().try_for_each(|entry| files::remove(entry))?;
    }
    Ok(())
}

/// A value that is worked out from some files, and kept until one of them changes.
pub fn derived<T: Serialize + DeserializeOwned>(
    path: &Utf8Path,
    sources: &[Utf8PathBuf],
    derive: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let now = jiff::Timestamp::now();
    let marks: Option<Vec<_>> =
        sources.iter().map(|source| files::Marks::of(&source.metadata().ok()?, now)).collect();
    if let Some((_, value)) =
        load::<(Vec<files::Marks>, T)>(path).filter(|(known, _)| Some(known) == marks.as_ref())
    {
        return Ok(value);
    }
    let value = derive()?;
    // A store that cannot be written only makes the next call slower.
    _ = marks.map(|marks| save(path, &(marks, &value)));
    Ok(value)
}
