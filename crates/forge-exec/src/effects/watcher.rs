//! Sleeps until a project's files change. Folders that git ignores are not watched, so builds and
//! installs wake nobody.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use notify::event::{EventKind, ModifyKind};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::tree;
use crate::{Error, Result};

/// Changes have settled after this long without one, or else after the longer time.
const QUIET: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(30);

/// A watch on the folders under a root.
#[derive(Debug)]
pub struct Watcher {
    root: Utf8PathBuf,
    system: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    changes: Receiver<()>,
    /// Whether names have come or gone since the folders were listed.
    is_reshaped: Arc<AtomicBool>,
}

impl Watcher {
    /// Starts to watch.
    pub fn start(root: &Utf8Path) -> Result<Self> {
        // However many events come while the caller is busy, one waits.
        let (sender, changes) = mpsc::sync_channel(1);
        let is_reshaped = Arc::new(AtomicBool::new(false));
        let reshaped = is_reshaped.clone();
        let hear = move |event: notify::Result<notify::Event>| {
            let kind = event.map_or(EventKind::Any, |event| event.kind);
            let is_edit =
                matches!(kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)));
            reshaped.fetch_or(!is_edit, Ordering::Relaxed);
            _ = sender.try_send(());
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let system =
            RecommendedWatcher::new(hear, config).map_err(|cause| refusal(root, &cause))?;
        let mut watcher =
            Self { root: root.to_owned(), system, watched: BTreeSet::new(), changes, is_reshaped };
        watcher.cover().map(|()| watcher)
    }

    /// Waits up to `limit` for a change and then for it to settle, and says whether one came.
    pub fn wait(&mut self, limit: Duration) -> Result<bool> {
        if self.changes.recv_timeout(limit).is_err() {
            return Ok(false);
        }
        let first = Instant::now();
        while first.elapsed() < PATIENCE && self.changes.recv_timeout(QUIET).is_ok() {}
        if self.is_reshaped.swap(false, Ordering::Relaxed) {
            self.cover()?;
        }
        Ok(true)
    }

    /// A folder that was removed and made again has lost its watch, so each is watched anew.
    fn cover(&mut self) -> Result<()> {
        let is_folder = |entry: &ignore::DirEntry| {
            entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.file_name() != ".git"
        };
        let walk = tree::walk(&self.root).filter_entry(is_folder).build();
        let folders = BTreeSet::from_iter(walk.flatten().map(ignore::DirEntry::into_path));
        self.watched.difference(&folders).for_each(|folder| _ = self.system.unwatch(folder));
        for folder in &folders {
            match self.system.watch(folder, RecursiveMode::NonRecursive) {
                Err(cause) if matches!(cause.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(refusal(&self.root, &cause));
                }
                // It has gone again, or may not be read.
                _ => {}
            }
        }
        self.watched = folders;
        Ok(())
    }
}

fn refusal(root: &Utf8Path, cause: &notify::Error) -> Error {
    Error::usage(
        format!("cannot watch {root}: {cause}"),
        "have git ignore generated folders or raise the system's limits on watches (`fs.inotify` on Linux), then run `forge watch`",
    )
}
