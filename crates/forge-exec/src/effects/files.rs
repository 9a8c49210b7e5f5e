//! Reading text, and writing it so that a crash leaves the old file or the new one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::{Error, Result};

/// The most that Forge reads of one document or record.
pub const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Bytes as text, by their byte order mark or else as UTF-8.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A file's text, or `None` if there is no such file.
pub fn read(path: &Utf8Path) -> Result<Option<String>> {
    let whole = |file: File| {
        let size = file.metadata()?.len();
        if size > MAX_TEXT_BYTES {
            return Err(io::Error::other(format!(
                "it is larger than the limit of {} MB",
                MAX_TEXT_BYTES >> 20
            )));
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(MAX_TEXT_BYTES).read_to_end(&mut bytes)?;
        Ok(decode(&bytes).into_owned())
    };
    absent_is_none(File::open(path).and_then(whole)).map_err(Error::io("read", path))
}

/// The text in a file's first or last bytes, or `None` if there is no such file.
pub fn read_part(path: &Utf8Path, part: Part) -> Result<Option<String>> {
    let some = |mut file: File| {
        let (Part::First(size) | Part::Last(size)) = part;
        if let Part::Last(_) = part {
            let start = file.metadata()?.len().saturating_sub(size as u64);
            io::Seek::seek(&mut file, io::SeekFrom::Start(start))?;
        }
        let mut bytes = Vec::with_capacity(size);
        file.take(size as u64).read_to_end(&mut bytes)?;
        Ok(decode(&bytes).into_owned())
    };
    absent_is_none(File::open(path).and_then(some)).map_err(Error::io("read", path))
}

/// An end of a file, and how many bytes of it.
#[derive(Debug, Clone, Copy)]
pub enum Part {
    /// Its start.
    First(usize),
    /// Its end.
    Last(usize),
}

fn absent_is_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Replaces a file in one step, and has it on disk before returning.
pub fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, |file| file.write_all(bytes.as_ref()).and_then(|()| file.sync_all()))
}

/// Replaces a file that can be made again, without waiting for the disk.
pub fn write_cache(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, |file| file.write_all(bytes.as_ref()))
}

/// Replaces a file with a copy of another, permissions included. The old one may be running.
pub fn copy(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let mut source = File::open(from).map_err(Error::io("read", from))?;
    replace(to, |file| {
        io::copy(&mut source, file)?;
        file.set_permissions(source.metadata()?.permissions())
    })
}

/// Whether two files are both there, with the same bytes and the same right to be run.
pub fn are_alike(one: &Utf8Path, other: &Utf8Path) -> bool {
    let whole = |path: &Utf8Path| {
        Some((super::platform::is_executable(&path.metadata().ok()?), fs::read(path).ok()?))
    };
    whole(one).is_some_and(|it| Some(it) == whole(other))
}

fn replace(path: &Utf8Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let create = |name: &std::path::Path| File::create_new(name);
        let mut temporary =
            tempfile::Builder::new().prefix(".forge-").make_in(parent(path)?, create)?;
        if let Ok(old) = path.metadata() {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        fill(temporary.as_file_mut())?;
        temporary.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(Error::io("write", path))
}

/// A path's folder, made if it is missing.
fn parent(path: &Utf8Path) -> io::Result<&Utf8Path> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map(|()| folder)
}

/// Writes a file unless there is one, and says whether it did.
pub fn create(path: &Utf8Path, text: &str) -> Result<bool> {
    let absent = path.symlink_metadata().is_err();
    if absent {
        write(path, text)?;
    }
    Ok(absent)
}

/// Adds a line to a file in one write, so that processes do not interleave.
pub fn append(path: &Utf8Path, line: &str) -> Result<()> {
    let unended =
        read_part(path, Part::Last(1))?.is_some_and(|last| !last.is_empty() && last != "\n");
    let line = format!("{}{line}\n", if unended { "\n" } else { "" });
    let open = || parent(path).and_then(|_| File::options().append(true).create(true).open(path));
    open().and_then(|mut file| file.write_all(line.as_bytes())).map_err(Error::io("write", path))
}

/// Moves a file or a folder, if there is one.
pub fn rename(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    if from.symlink_metadata().is_err() {
        return Ok(());
    }
    parent(to).and_then(|_| fs::rename(from, to)).map_err(Error::io("move", from))
}

/// Removes a file or a folder, if there is one.
pub fn remove(path: &Utf8Path) -> Result<()> {
    let removal = path.symlink_metadata().and_then(|found| {
        if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    });
    absent_is_none(removal).map(drop).map_err(Error::io("remove", path))
}

/// The names in a folder, sorted, or `None` if it is not one.
pub fn list(folder: &Utf8Path) -> Option<Vec<String>> {
    let mut names: Vec<_> =
        folder.read_dir_utf8().ok()?.flatten().map(|entry| entry.file_name().to_owned()).collect();
    names.sort();
    Some(names)
}

/// The files at or under a path, sorted.
pub fn under(path: &Utf8Path) -> Vec<Utf8PathBuf> {
    let found = ignore::WalkBuilder::new(path)
        .standard_filters(false)
        .sort_by_file_path(Ord::cmp)
        .build()
        .flatten();
    found
        .filter(|entry| entry.path().is_file())
        .filter_map(|entry| entry.into_path().try_into().ok())
        .collect()
}

/// An absolute path with `..` and symbolic links resolved, whether or not it exists yet.
pub fn resolve(path: &Utf8Path) -> Utf8PathBuf {
    const MAX_LINKS: usize = 40;
    let (mut resolved, mut rest, mut links) = (Utf8PathBuf::new(), path.to_owned(), 0);
    loop {
        let mut components = rest.components();
        let Some(first) = components.next() else { return resolved };
        let mut remainder = components.as_path().to_owned();
        match first {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir => _ = resolved.pop(),
            Utf8Component::Normal(name) if links < MAX_LINKS => {
                resolved.push(name);
                if let Ok(target) = resolved.read_link_utf8() {
                    resolved.pop();
                    (remainder, links) = (target.join(remainder), links + 1);
                }
            }
            other => resolved.push(other),
        }
        rest = remainder;
    }
}

/// What the file system says of a file. While that stays the same, so do its bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Marks(u64, i64, u64);

impl Marks {
    /// Gives `None` for a file that has only just changed: within one tick of the file system's
    /// clock, a second change would look like none.
    pub fn of(metadata: &fs::Metadata, now: jiff::Timestamp) -> Option<Self> {
        let (changed, identity) = super::platform::change_marks(metadata);
        let tick = if changed % 1_000_000_000 == 0 { 2_000_000_000 } else { 20_000_000 };
        (i128::from(changed + tick) < now.as_nanosecond()).then_some(Self(
            metadata.len(),
            changed,
            identity,
        ))
    }
}
