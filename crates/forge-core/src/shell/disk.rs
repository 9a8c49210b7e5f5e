//! Paths: resolves them, records their changes, and lists folders as the line so far has left them.

use std::collections::{BTreeSet, VecDeque};
use std::path::is_separator;

use camino::{Utf8Path, Utf8PathBuf};

use super::mark::{self, ANY, STAR, UNKNOWN, WILDCARDS};
use super::walk::Shell;
use super::{Change, Landing, Text, Write, pattern};

/// The longest path that is followed, in bytes.
const MAX_PATH: usize = 1024;
/// The most changes that later listings take into account, since each listing replays them.
const MAX_HISTORY: usize = 64;
/// The most entries that one search or one copy of a folder looks at.
const MAX_ENTRIES: usize = 1024;
/// What asking the caller for a listing takes from the budget.
const LISTING_COST: usize = 128;

/// The changes that the command line has made so far.
#[derive(Default)]
pub struct Disk {
    writes: Vec<Write>,
    /// What the line shows of the content that it writes.
    pub texts: Vec<Text>,
    /// The first changes, with a new folder as an `Unpack`.
    history: Vec<Write>,
}

/// Something that a descent came upon.
pub struct Entry<'a> {
    /// The root as it was written, then the path below it.
    pub path: &'a str,
    /// How many levels it lies below the root.
    pub depth: usize,
    /// Whether it is a folder.
    pub is_folder: bool,
}

impl Disk {
    /// Every write in order of appearance, once.
    pub fn into_writes(self) -> Vec<Write> {
        let mut seen = BTreeSet::new();
        let is_new = |write: &Write| seen.insert((write.path.to_string(), write.change as u8));
        self.writes.into_iter().filter(is_new).collect()
    }

    fn remember(&mut self, write: Write) {
        if self.history.len() < MAX_HISTORY {
            self.history.push(write);
        }
    }
}

/// `path` as seen from `folder`, where an empty folder is the current one.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.starts_with('/') {
        path.to_owned()
    } else if folder.len() > MAX_PATH {
        mark::unknown()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}

/// The last part of `path`.
pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// What follows `folder` in `path`, if `path` is that folder or lies under it.
fn below<'a>(path: &'a Utf8Path, folder: &Utf8Path) -> Option<&'a str> {
    let rest = path.as_str().strip_prefix(folder.as_str())?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(is_separator) }
}

impl Shell<'_> {
    /// The absolute form of `path`, if all of it is known.
    pub fn resolve(&self, path: &str) -> Option<Utf8PathBuf> {
        if path.is_empty() || path.len() > MAX_PATH || path.contains(UNKNOWN) {
            return None;
        }
        let path = Utf8PathBuf::from(mark::literal(path));
        let path = if path.has_root() { path } else { self.scope.cwd.as_ref()?.join(path) };
        (path.as_str().len() <= MAX_PATH).then(|| path.components().collect())
    }

    /// The file that a write to `path` changes, unless it is unknown, a device, or `-` for standard
    /// output.
    pub fn written(&self, path: &str) -> Option<Utf8PathBuf> {
        let only_stem_is_unknown = path.split_once(UNKNOWN).is_some_and(|(before, after)| {
            let has_extension = after.rsplit(UNKNOWN).next().is_some_and(|end| end.contains('.'));
            // An unknown start could be any folder at all.
            !before.is_empty() && !after.contains('/') && has_extension
        });
        let resolved = if only_stem_is_unknown {
            self.resolve(&mark::shown(path))
        } else {
            self.resolve(path)
        };
        resolved.filter(|resolved| path != "-" && !resolved.starts_with("/dev"))
    }

    /// Records the text that lands in a file.
    pub fn fill(&mut self, path: Utf8PathBuf, text: &str, landing: Landing) {
        if !text.is_empty() && self.budget.afford_repeat(text.len()) {
            self.disk.texts.push(Text { path, text: mark::shown(text), landing });
        }
    }

    /// Records a change to `path`, if it names a file.
    pub fn write(&mut self, path: &str, change: Change) {
        if let Some(path) = self.written(path) {
            self.budget.spend(path.as_str().len());
            let write = Write { path, change };
            self.disk.remember(write.clone());
            self.disk.writes.push(write);
        }
    }

    /// Records a change to each of `paths` that is not a folder.
    pub fn write_files(&mut self, paths: &[String], change: Change) {
        for path in paths {
            if !self.is_folder(path) {
                self.write(path, change);
            }
        }
    }

    /// Notes that `path` is a folder from here on.
    pub fn make_folder(&mut self, path: &str) {
        if let Some(path) = self.resolve(path) {
            self.disk.remember(Write { path, change: Change::Unpack });
        }
    }

    /// Whether `path` is a folder.
    pub fn is_folder(&mut self, path: &str) -> bool {
        self.list(path).is_some()
    }

    /// Whether the folder above `path` lists it.
    pub fn exists(&mut self, path: &str) -> bool {
        let Some(path) = self.resolve(path) else { return false };
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return true };
        self.list(folder.as_str()).is_some_and(|names| names.contains(name))
    }

    fn list(&mut self, folder: &str) -> Option<BTreeSet<String>> {
        let folder = self.resolve(folder)?;
        let mut names = (self.context.list)(&folder).map(BTreeSet::from_iter);
        self.budget.spend(LISTING_COST + names.as_ref().map_or(0, BTreeSet::len));
        for Write { path, change } in &self.disk.history {
            match (change, below(path, &folder)) {
                (Change::Removal, _) if below(&folder, path).is_some() => names = None,
                (Change::Removal, Some(name)) => {
                    names.iter_mut().for_each(|names| names.retain(|kept| kept != name));
                }
                (Change::Content, Some("")) | (_, None) => {}
                (_, Some(rest)) => {
                    let name =
                        rest.split(is_separator).next().filter(|name| !matches!(*name, "" | ".."));
                    names.get_or_insert_default().extend(name.map(str::to_owned));
                }
            }
        }
        names
    }

    /// Replaces each glob among `fields` by the paths that it matches.
    pub fn glob(&mut self, fields: &[String]) -> Vec<String> {
        let mut paths = Vec::new();
        for field in fields {
            let is_glob =
                field.contains(WILDCARDS) && !field.starts_with('-') && !field.contains("://");
            let matched =
                if is_glob && field.len() <= MAX_PATH { self.matching(field) } else { Vec::new() };
            if !matched.is_empty() {
                paths.extend(matched);
            } else if is_glob && field.contains([STAR, ANY]) {
                // Bash passes the pattern on, but unlike `[id].tsx` it was never meant as a name.
                paths.push(mark::unknown());
            } else {
                paths.push(mark::literal(field));
            }
        }
        paths
    }

    fn matching(&mut self, glob: &str) -> Vec<String> {
        let mut paths = vec![if glob.starts_with('/') { "/".to_owned() } else { String::new() }];
        let mut has_matched = false;
        for part in glob.split('/').filter(|part| !part.is_empty()) {
            has_matched |= part.contains(WILDCARDS);
            for folder in std::mem::take(&mut paths) {
                if !has_matched || matches!(part, "." | "..") {
                    paths.push(join(&folder, part));
                } else if self.budget.afford_repeat(part.len()) {
                    let names = self.list(&join(&folder, ".")).into_iter().flatten();
                    let visible =
                        names.filter(|name| part.starts_with('.') || !name.starts_with('.'));
                    let matched = visible.filter(|name| pattern::matches(part, name));
                    paths.extend(matched.map(|name| join(&folder, &name)));
                }
            }
        }
        if glob.ends_with('/') {
            paths.retain(|path| self.budget.afford_repeat(1) && self.is_folder(path));
            paths.iter_mut().for_each(|path| path.push('/'));
        }
        paths
    }

    /// Shows `visit` the root and what lies under it, shallowest first, entering the folders for which
    /// it returns true. Returns whether everything was seen within the bounds.
    pub fn descend(&mut self, root: &str, mut visit: impl FnMut(Entry<'_>) -> bool) -> bool {
        let mut queue = VecDeque::from([(root.to_owned(), 0)]);
        for _ in 0..MAX_ENTRIES {
            let Some((path, depth)) = queue.pop_front() else { break };
            let names = self.list(&path);
            if visit(Entry { path: &path, depth, is_folder: names.is_some() }) {
                queue.extend(names.iter().flatten().map(|name| (join(&path, name), depth + 1)));
            }
            if !self.budget.afford_repeat(path.len()) {
                break;
            }
        }
        queue.is_empty()
    }
}
