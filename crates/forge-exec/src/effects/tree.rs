//! The tree: the exact bytes of the files that git does not ignore, less Forge's own records.

use std::fs::{File, Metadata};
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::layout;
use forge_gates::digest::Digest;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::git::{self, Repository};
use super::store::Store;
use super::{files, platform};
use crate::Result;

/// The files under a folder that git does not ignore, sorted. A submodule gives its own.
pub fn list(root: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    let mut names = Vec::new();
    if Repository::around(root).is_some() {
        list_repository(root, "", &mut names)?;
    } else {
        let walk = walk(root).build().flatten();
        let found = walk.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        names.extend(
            found.filter_map(|entry| {
                Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned())
            }),
        );
    }
    names.sort();
    names.dedup();
    Ok(names.into_iter().map(Utf8PathBuf::from).collect())
}

/// A walk that leaves out what ignore files name and what tools generate. It asks nothing of git.
pub(super) fn walk(root: &Utf8Path) -> ignore::WalkBuilder {
    let mut generated = ignore::overrides::OverrideBuilder::new(root);
    layout::GENERATED.iter().for_each(|pattern| _ = generated.add(&format!("!{pattern}")));
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false)
        .require_git(false)
        .overrides(generated.build().expect("the patterns are valid"));
    walk
}

fn list_repository(folder: &Utf8Path, prefix: &str, names: &mut Vec<String>) -> Result<()> {
    let mut command = git::command(folder);
    command.args(["ls-files", "-z", "--stage", "--others", "--exclude-standard"]);
    // A pattern's leading slash means the repository's top, which may be above this folder.
    let here = Repository::around(folder)
        .and_then(|repository| Some(folder.strip_prefix(repository.top).ok()?.to_owned()));
    let here = Utf8Path::new("/").join(here.unwrap_or_default());
    let anchored =
        |pattern: &str| pattern.strip_prefix('/').map_or(pattern.into(), |name| here.join(name));
    command.args(layout::GENERATED.map(|pattern| format!("--exclude={}", anchored(pattern))));
    for entry in git::output(&mut command)?.split_terminator('\0') {
        let tracked = entry
            .split_once('\t')
            .filter(|(fields, _)| fields.len() > 48 && fields.starts_with('1'));
        let name = tracked.map_or(entry, |(_, name)| name);
        if !(name.ends_with('/') || (tracked.is_some() && entry.starts_with("160000"))) {
            names.push([prefix, name].concat());
        } else if folder.join(name).join(".git").exists() && !name.starts_with(".claude/") {
            list_repository(
                &folder.join(name),
                &format!("{prefix}{}/", name.trim_end_matches('/')),
                names,
            )?;
        }
    }
    Ok(())
}

/// Each file of a tree with the digest of its bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    path: String,
    marks: Option<files::Marks>,
    digest: [u8; 16],
}

impl Snapshot {
    /// Takes one, reading only the files that changed since the last. Forge's records are included.
    pub fn take(root: &Utf8Path, store: &Store) -> Result<Self> {
        Self::of(root, || list(root), &store.own.join("tree.v1"))
    }

    /// One of only these files, which `list` gives sorted.
    pub fn of(
        root: &Utf8Path,
        list: impl FnOnce() -> Result<Vec<Utf8PathBuf>> + Send,
        cache: &Utf8Path,
    ) -> Result<Self> {
        let (paths, last) = rayon::join(list, || Self::load(cache).unwrap_or_default());
        let now = jiff::Timestamp::now();
        let entry = |path: Utf8PathBuf| {
            let file = root.join(&path);
            let metadata = file.symlink_metadata().ok()?;
            let marks = files::Marks::of(&metadata, now);
            let known =
                last.find(path.as_str()).filter(|known| marks.is_some() && known.marks == marks);
            let digest = known
                .map(|known| known.digest)
                .or_else(|| Some(digest(&file, &metadata).ok()?.to_bytes()))?;
            Some(Entry { path: path.into_string(), marks, digest })
        };
        let snapshot = Self { entries: paths?.into_par_iter().filter_map(entry).collect() };
        if snapshot != last {
            // A store that cannot be written only makes the next snapshot slower.
            _ = snapshot.save(cache);
        }
        Ok(snapshot)
    }

    /// One that was saved.
    pub fn load(path: &Utf8Path) -> Option<Self> {
        postcard::from_bytes(&std::fs::read(path).ok()?).ok()
    }

    /// Keeps it in a file.
    pub fn save(&self, path: &Utf8Path) -> Result<()> {
        files::write_cache(path, postcard::to_stdvec(self).expect("a snapshot can be encoded"))
    }

    /// The digest of the files that `counts` picks.
    pub fn digest(&self, counts: impl Fn(&Utf8Path) -> bool) -> Digest {
        let entries = self.entries.iter().filter(|entry| counts(entry.path.as_str().into()));
        Digest::of_parts(entries.flat_map(|entry| [entry.path.as_bytes(), &entry.digest]))
    }

    /// The files that differ in another snapshot, or are in only one of the two.
    pub fn differences(&self, other: &Self) -> Vec<Utf8PathBuf> {
        let altered = self.entries.iter().filter(|entry| {
            other.find(&entry.path).is_none_or(|found| found.digest != entry.digest)
        });
        let added = other.entries.iter().filter(|entry| self.find(&entry.path).is_none());
        let mut paths: Vec<_> =
            altered.chain(added).map(|entry| Utf8PathBuf::from(&entry.path)).collect();
        paths.sort();
        paths
    }

    /// The digest of one of its files.
    pub fn get(&self, path: &Utf8Path) -> Option<Digest> {
        self.find(path.as_str()).map(|entry| Digest::from_bytes(entry.digest))
    }

    fn find(&self, path: &str) -> Option<&Entry> {
        self.entries
            .binary_search_by(|entry| entry.path.as_str().cmp(path))
            .ok()
            .map(|at| &self.entries[at])
    }
}

/// The digest of a file's bytes and kind.
pub fn digest(file: &Utf8Path, metadata: &Metadata) -> io::Result<Digest> {
    let mut hasher = blake3::Hasher::new();
    if metadata.is_file() {
        hasher
            .update(&[u8::from(platform::is_executable(metadata))])
            .update_reader(File::open(file)?)?;
    } else {
        hasher.update(&[2]).update(file.read_link()?.as_os_str().as_encoded_bytes());
    }
    Ok(hasher.finalize().into())
}
