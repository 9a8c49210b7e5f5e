//! How a working tree differs from its commit, and from how it was.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::evidence::conversation::Nanos;
use forge_core::evidence::reflog::Move;
use forge_core::evidence::state::{Former, ObjectId, TreeState};
use forge_core::layout;

use super::git::{self, Repository};
use super::store::Store;
use super::tree::{self, Snapshot};
use crate::{Error, Result};

/// A project's folder in its repository. Paths are given from that folder.
#[derive(Debug, Clone)]
pub struct Worktree {
    /// The project's folder.
    pub root: Utf8PathBuf,
    /// The top of the repository, where git is run.
    pub top: Utf8PathBuf,
    cache: Utf8PathBuf,
}

/// What `git status` says.
#[derive(Debug, Clone, Default)]
pub struct Status {
    /// The tree.
    pub state: TreeState,
    /// Those of its files that git has not been told of.
    pub untracked: BTreeSet<Utf8PathBuf>,
}

/// Which of the commits that HEAD has moved through count as changes.
#[derive(Debug, Clone, Copy)]
pub enum Commits {
    /// All.
    Any,
    /// Those that were made here after this time, and not those that were pulled or switched to.
    MadeSince(Nanos),
}

impl Worktree {
    /// The one around a project's root.
    pub fn of(root: &Utf8Path, store: &Store) -> Result<Self> {
        let repository =
            Repository::around(root).ok_or_else(|| Error::NoRepository(root.to_owned()))?;
        Ok(Self { root: root.to_owned(), top: repository.top, cache: store.own.join("dirty.v1") })
    }

    /// A path as git names it.
    pub fn outer(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.prefix().join(path)
    }

    /// The inverse of [`Worktree::outer`].
    pub fn inner<'a>(&self, path: &'a str) -> Option<&'a Utf8Path> {
        Utf8Path::new(path).strip_prefix(self.prefix()).ok()
    }

    fn prefix(&self) -> &Utf8Path {
        self.root.strip_prefix(&self.top).unwrap_or("".into())
    }

    /// The arguments that confine a git command to the project.
    pub fn scope(&self) -> Vec<String> {
        let folder = Some(self.prefix()).filter(|prefix| !prefix.as_str().is_empty());
        std::iter::once("--".into())
            .chain(folder.map(|folder| format!(":(literal){folder}")))
            .collect()
    }

    /// How it stands. Of the files that differ from the commit, only those that have changed are read.
    pub fn status(&self) -> Result<Status> {
        let mut command = git::command(&self.top);
        command.args([
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
        ]);
        let listing = git::output(command.args(self.scope()))?;
        let mut status = Status::default();
        let mut names = Vec::new();
        for entry in listing.split_terminator('\0') {
            let fields = match entry.as_bytes()[0] {
                b'?' => 2,
                b'1' => 9,
                b'u' => 11,
                _ => {
                    let head =
                        entry.strip_prefix("# branch.oid ").filter(|head| *head != "(initial)");
                    head.into_iter().for_each(|head| status.state.head = Some(ObjectId::new(head)));
                    continue;
                }
            };
            let Some(path) = entry.splitn(fields, ' ').last().and_then(|name| self.inner(name))
            else {
                continue;
            };
            // A repository that merely lies inside this one is not part of it.
            if fields == 2 && (entry.ends_with('/') || layout::is_byproduct(path)) {
                continue;
            }
            status.untracked.extend((fields == 2).then(|| path.to_owned()));
            names.push(path.as_str());
        }
        if names.is_empty() {
            return Ok(status);
        }
        names.sort();
        names.dedup();
        let snapshot =
            Snapshot::of(&self.root, || Ok(names.iter().map(Into::into).collect()), &self.cache)?;
        for path in names.into_iter().map(Utf8Path::new) {
            let digest = snapshot.get(path).map(Ok).or_else(|| self.submodule(path)).transpose()?;
            status.state.dirty.insert(path.to_owned(), digest);
        }
        Ok(status)
    }

    fn submodule(&self, path: &Utf8Path) -> Option<Result<forge_gates::digest::Digest>> {
        let root = Some(self.root.join(path)).filter(|folder| folder.join(".git").exists())?;
        let cache = self.cache.with_file_name(format!("dirty-{}.v1", Store::name(&root)));
        Some(Self { top: root.clone(), root, cache }.status().map(|status| status.state.digest()))
    }

    /// The files that differ between two states of it, the later of which is the present one.
    pub fn changes(
        &self,
        then: &TreeState,
        now: &TreeState,
        commits: Commits,
    ) -> Result<BTreeMap<Utf8PathBuf, Former>> {
        let committed = match (&then.head, &now.head, commits) {
            (old, new, _) if old == new => BTreeMap::new(),
            (Some(old), Some(new), Commits::Any) => {
                self.differences(&[(old.clone(), new.clone())])?
            }
            (Some(old), Some(_), Commits::MadeSince(time)) => {
                let made = self.moves_since(old, time)?.into_iter().filter(Move::is_authored);
                self.differences(&Vec::from_iter(made.map(|step| (step.from, step.to))))?
            }
            // What a first commit holds was there before it, and untracked.
            _ => BTreeMap::new(),
        };
        let digest = |path: &Utf8PathBuf| {
            let file = self.root.join(path);
            tree::digest(&file, &file.symlink_metadata().ok()?).ok()
        };
        Ok(then.changes(now, &committed, digest))
    }

    /// Each step by which HEAD moved on from `start`, latest first.
    pub fn moves_since(&self, start: &ObjectId, time: Nanos) -> Result<Vec<Move>> {
        let log = git::run(
            &self.top,
            &[
                "log",
                "--walk-reflogs",
                "--max-count=500",
                "--no-show-signature",
                "--date=unix",
                "--format=%H %gd %gs",
                "HEAD",
            ],
        )?;
        let entry = |line| {
            let (commit, rest) = str::split_once(line, " HEAD@{")?;
            let (seconds, action) = rest.split_once("} ")?;
            Some((ObjectId::new(commit), seconds.parse::<Nanos>().ok()?, action))
        };
        let entries: Vec<_> = log.lines().filter_map(entry).collect();
        let seconds = time / 1_000_000_000;
        let steps = entries.windows(2).take_while(|pair| {
            pair[0].1 > seconds || (pair[0].1 == seconds && pair[0].0 != *start)
        });
        Ok(steps
            .map(|pair| Move {
                from: pair[1].0.clone(),
                to: pair[0].0.clone(),
                action: pair[0].2.into(),
            })
            .collect())
    }

    /// The files that these steps change, each with the start of the last step that does.
    fn differences(
        &self,
        steps: &[(ObjectId, ObjectId)],
    ) -> Result<BTreeMap<Utf8PathBuf, ObjectId>> {
        let mut found = BTreeMap::new();
        for (old, new) in steps {
            found.extend(self.changed(old, new)?.into_iter().map(|path| (path, old.clone())));
        }
        Ok(found)
    }
}
