//! Looks for anything that shows that a ticked task was done.

use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;

use camino::Utf8PathBuf;
use serde::Serialize;

use super::{Status, Traced};
use crate::id::Id;
use crate::plan::Task;
use crate::spec::Class;

/// What shows that a task was worked on, from most telling to least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// Code or a test cites a requirement that it serves.
    Requirement,
    /// A commit names it.
    Commit,
    /// A file that it names exists.
    File,
}

pub(super) struct Finder<'a> {
    paths: &'a [Utf8PathBuf],
    requirements: &'a [Traced],
    committed: BTreeSet<&'a Id>,
    /// Every file and folder, from the root and from each folder on the way, since a task may
    /// give a path from its own package.
    endings: OnceLock<HashSet<&'a str>>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(
        paths: &'a [Utf8PathBuf],
        requirements: &'a [Traced],
        committed: BTreeSet<&'a Id>,
    ) -> Self {
        Self { paths, requirements, committed, endings: OnceLock::new() }
    }

    pub(super) fn of(&self, task: &Task) -> Option<Evidence> {
        let is_answered =
            |traced: &Traced| traced.class == Class::Functional && traced.status != Status::Planned;
        if task.requirements.iter().any(|&at| is_answered(&self.requirements[at])) {
            Some(Evidence::Requirement)
        } else if self.committed.contains(&task.id) {
            Some(Evidence::Commit)
        } else {
            task.files.iter().any(|file| self.exists(file.as_str())).then_some(Evidence::File)
        }
    }

    fn exists(&self, path: &str) -> bool {
        let endings = || {
            let mut endings = HashSet::new();
            for path in self.paths.iter().map(|path| path.as_str()) {
                let starts =
                    || std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1));
                for end in starts().skip(1).chain([path.len()]) {
                    endings.extend(
                        starts().take_while(|&start| start < end).map(|start| &path[start..end]),
                    );
                }
            }
            endings
        };
        self.endings.get_or_init(endings).contains(path)
    }
}
