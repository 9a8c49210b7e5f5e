//! Moves changes between trees, and records them as commits. What a person has staged, or has not
//! committed, stays as it is.

use std::process::Command;
use std::time::Duration;

use camino::Utf8PathBuf;
use forge_core::evidence::bundle::{Baseline, Origin};
use forge_core::evidence::state::ObjectId;
use forge_core::journal::Capture;
use forge_gates::check::Ending;

use super::worktree::Worktree;
use super::{git, process};
use crate::{Error, Result};

/// How long git's hooks and signing may take.
const COMMIT_TIMEOUT: Duration = Duration::from_mins(20);

/// An index that is not the person's.
pub(super) struct ScratchIndex<'a> {
    worktree: &'a Worktree,
    folder: tempfile::TempDir,
}

/// The files in which two changes collide.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Conflict(pub Vec<Utf8PathBuf>);

/// Why git made no commit, in its own words.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Rejection {
    /// One of the project's hooks refused.
    Hook(String),
    /// It cannot sign, does not know who the author is, or the like.
    Setup(String),
}

impl<'a> ScratchIndex<'a> {
    /// One that holds a tree.
    pub fn of(worktree: &'a Worktree, tree: &ObjectId) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(Error::io("create", "a temporary folder"))?;
        let index = Self { worktree, folder };
        git::output(&mut index.git(&["read-tree", tree.as_str()])).map(|_| index)
    }

    /// The same with what the real index knows of the working files, so that git need not read them all.
    fn informed(worktree: &'a Worktree, tree: &ObjectId) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(Error::io("create", "a temporary folder"))?;
        let index = Self { worktree, folder };
        let real =
            worktree.top.join(git::run(&worktree.top, &["rev-parse", "--git-path", "index"])?);
        // Git goes by the index's own time to tell which entries it can trust.
        let copy = index.folder.path().join("index");
        let copied = std::fs::copy(&real, &copy).and_then(|_| {
            std::fs::File::options()
                .write(true)
                .open(&copy)?
                .set_modified(real.metadata()?.modified()?)
        });
        copied.map_or_else(
            |_| Self::of(worktree, tree),
            |()| {
                git::output(&mut index.git(&["read-tree", "--reset", tree.as_str()])).map(|_| index)
            },
        )
    }

    pub fn git(&self, arguments: &[&str]) -> Command {
        let mut command = git::command(&self.worktree.top);
        command.env("GIT_INDEX_FILE", self.folder.path().join("index"));
        command
            .args([
                "-c",
                "core.splitIndex=false",
                "-c",
                "core.fsmonitor=false",
                "-c",
                "core.safecrlf=false",
            ])
            .args(arguments);
        command
    }

    pub fn tree(&self) -> Result<ObjectId> {
        git::output(&mut self.git(&["write-tree"])).map(|hex| ObjectId::new(&hex))
    }
}

impl Worktree {
    /// Its commit, and its files as a tree.
    pub fn snapshot(&self) -> Result<Capture> {
        let status = self.status()?;
        let captured = self.capture(&status)?;
        let tree = if status.state.head.as_ref() == Some(&captured) {
            self.tree_of(&captured)?
        } else {
            captured
        };
        Ok(Capture { head: status.state.head, tree })
    }

    /// A commit's tree.
    pub fn tree_of(&self, commit: &ObjectId) -> Result<ObjectId> {
        git::run(&self.top, &["rev-parse", &format!("{commit}^{{tree}}")])
            .map(|hex| ObjectId::new(&hex))
    }

    /// A baseline of these files, which is just the commit if they are the commit's.
    pub fn baseline(&self, origin: Origin, commit: &ObjectId, tree: &ObjectId) -> Result<Baseline> {
        let tree = if self.tree_of(commit)? == *tree { commit } else { tree };
        Ok(Baseline { origin, commit: commit.clone(), tree: tree.clone() })
    }

    /// The tree with no files.
    pub fn empty_tree(&self) -> Result<ObjectId> {
        git::run(&self.top, &["mktree"]).map(|hex| ObjectId::new(&hex))
    }

    /// The project's files that differ between two trees.
    pub fn changed(&self, from: &ObjectId, to: &ObjectId) -> Result<Vec<Utf8PathBuf>> {
        if from == to {
            return Ok(Vec::new());
        }
        let mut command = git::command(&self.top);
        let names = git::output(
            command
                .args(["diff-tree", "-r", "-z", "--name-only", from.as_str(), to.as_str()])
                .args(self.scope()),
        )?;
        Ok(names
            .split_terminator('\0')
            .filter_map(|name| Some(self.inner(name)?.to_owned()))
            .collect())
    }

    /// The tree `onto`, with the change that leads from one tree to another.
    pub fn transplant(
        &self,
        [from, to]: [&ObjectId; 2],
        onto: &ObjectId,
    ) -> Result<std::result::Result<ObjectId, Conflict>> {
        if from == onto || to == onto {
            return Ok(Ok(to.clone()));
        }
        let differing = self.changed(from, onto)?;
        let (shared, own): (Vec<_>, Vec<_>) =
            self.changed(from, to)?.into_iter().partition(|path| differing.contains(path));
        let tree = self.compose(
            onto,
            own.into_iter().map(|path| (path, super::objects::Content::AsIn(to.clone()))).collect(),
        )?;
        // Where both sides came to the same, there is nothing to merge.
        let apart = if shared.is_empty() { Vec::new() } else { self.changed(to, onto)? };
        let shared: Vec<_> = shared.into_iter().filter(|path| apart.contains(path)).collect();
        if shared.is_empty() {
            return Ok(Ok(tree));
        }
        let index = ScratchIndex::of(self, &tree)?;
        let mut conflicts = Vec::new();
        for path in shared {
            let only = format!(":(literal){}", self.outer(&path));
            let patch = git::bytes(git::command(&self.top).args([
                "diff-tree",
                "-r",
                "--patch",
                "--binary",
                from.as_str(),
                to.as_str(),
                "--",
                &only,
            ]))?;
            // Both sides made the file. To merge that, git would write one side to the working files.
            if String::from_utf8_lossy(&patch).contains("\nnew file mode ") {
                conflicts.push(path);
                continue;
            }
            let mut apply = index.git(&["apply", "--cached", "--3way", "--whitespace=nowarn"]);
            conflicts.extend(git::output(git::feed(&mut apply, patch)?).is_err().then_some(path));
        }
        if conflicts.is_empty() { index.tree().map(Ok) } else { Ok(Err(Conflict(conflicts))) }
    }

    /// Changes the working files, which hold one tree, so that they hold another. If any of the files
    /// has changed meanwhile in a way that collides, none is touched.
    pub fn rewrite(&self, from: &ObjectId, to: &ObjectId) -> Result<()> {
        let patch = self.patch(from, to, &[])?;
        git::output(git::feed(
            git::command(&self.top).args(["apply", "--whitespace=nowarn", "--allow-empty"]),
            patch,
        )?)
        .map(drop)
    }

    /// Saves a tree as a commit under `refs/forge/`, where git will not prune it. No hook runs.
    pub fn keep(
        &self,
        name: &str,
        tree: &ObjectId,
        parent: Option<&ObjectId>,
        message: &str,
    ) -> Result<ObjectId> {
        let mut command = git::command(&self.top);
        command.args([
            "-c",
            "user.name=Forge",
            "-c",
            "user.email=forge@localhost",
            "commit-tree",
            "--no-gpg-sign",
            tree.as_str(),
        ]);
        command.args(parent.into_iter().flat_map(|parent| ["-p", parent.as_str()]));
        let commit = ObjectId::new(&git::output(git::feed(&mut command, message)?)?);
        git::run(&self.top, &["update-ref", &format!("refs/forge/{name}"), commit.as_str()])
            .map(|_| commit)
    }

    /// Commits a tree on the current branch, through the project's hooks and signing. A hook may alter
    /// what is committed. [`Worktree::follow`] comes next.
    pub fn commit(
        &self,
        tree: &ObjectId,
        message: &str,
    ) -> Result<std::result::Result<ObjectId, Rejection>> {
        let index = ScratchIndex::informed(self, tree)?;
        let file = index.folder.path().join("message");
        std::fs::write(&file, message).map_err(Error::io("write", "a temporary file"))?;
        let mut command =
            index.git(&["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file"]);
        command.arg(file);
        let finished = process::run(command, COMMIT_TIMEOUT, (), |(), _| {})?;
        let said = finished.tail.trim().to_owned();
        Ok(match finished.ending {
            Ending::Exited(0) => Ok(git::commit(&self.top, "HEAD")?),
            // Git gives up with 128 on its own troubles, and with 1 when a hook refuses.
            Ending::Exited(1) => Err(Rejection::Hook(said)),
            Ending::Exited(_) => Err(Rejection::Setup(said)),
            _ => Err(Rejection::Setup(format!("`git commit` did not end by itself. {said}"))),
        })
    }

    /// The git command that is half done here, during which a commit would become part of it.
    pub fn unfinished(&self) -> Result<Option<&'static str>> {
        let folder = Utf8PathBuf::from(git::run(&self.top, &["rev-parse", "--absolute-git-dir"])?);
        let signs = [
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
        ];
        Ok(signs
            .into_iter()
            .find(|(sign, _)| folder.join(sign).exists())
            .map(|(_, command)| command))
    }

    /// The latest commit after `since` whose message has this line.
    pub fn find_commit(&self, since: &ObjectId, line: &str) -> Result<Option<ObjectId>> {
        let found = git::run(
            &self.top,
            &[
                "rev-list",
                "-1",
                "--fixed-strings",
                &format!("--grep={line}"),
                &format!("{since}..HEAD"),
            ],
        )?;
        Ok((!found.is_empty()).then(|| ObjectId::new(&found)))
    }

    /// Why a commit could not be made here, found by making one that no branch holds.
    pub fn try_signing(&self) -> Result<Option<String>> {
        let signs = git::run(&self.top, &["config", "--type=bool", "commit.gpgSign"])
            .is_ok_and(|value| value == "true");
        let mut command = git::command(&self.top);
        command
            .args(["commit-tree", "-m", "trial", self.empty_tree()?.as_str()])
            .args(signs.then_some("--gpg-sign"));
        let finished = process::run(command, Duration::from_mins(1), (), |(), _| {})?;
        Ok((finished.ending != Ending::Exited(0)).then(|| finished.tail.trim().to_owned()))
    }

    /// Brings the person's index along with a branch that has moved, and keeps what they had staged.
    pub fn follow(&self, from: &ObjectId, to: &ObjectId) -> Result<()> {
        let mut command = git::command(&self.top);
        let staged = git::output(
            command
                .args(["diff-index", "--cached", "-z", "--name-only", from.as_str()])
                .args(self.scope()),
        )?;
        let staged: Vec<_> =
            staged.split_terminator('\0').filter_map(|name| self.inner(name)).collect();
        let mut paths = self.changed(from, to)?;
        let mut source = to.clone();
        if paths.iter().any(|path| staged.contains(&path.as_path())) {
            let index = ObjectId::new(&git::run(&self.top, &["write-tree"])?);
            match self.transplant([from, to], &index)? {
                Ok(merged) => source = merged,
                Err(_) => paths.retain(|path| !staged.contains(&path.as_path())),
            }
        }
        if paths.is_empty() {
            return Ok(());
        }
        let names: String =
            paths.iter().map(|path| format!(":(literal){}\0", self.outer(path))).collect();
        let mut reset = git::command(&self.top);
        reset.args([
            "reset",
            "--quiet",
            "--no-refresh",
            source.as_str(),
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        ]);
        git::output(git::feed(&mut reset, names)?).map(drop)
    }
}
