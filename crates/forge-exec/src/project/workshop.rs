//! The place where an agent edits, away from the person's files: a git worktree under Forge's home.
//!
//! It lasts until it is removed, so work that a crash or a pause cut short is still there when it is
//! opened again.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::Workspace;
use forge_core::evidence::state::ObjectId;
use forge_core::layout;
use forge_core::pipeline::Stage;

use super::{Checkout, Project};
use crate::effects::claim::Claim;
use crate::effects::git::{self, Repository};
use crate::effects::store::{self, Store};
use crate::effects::{files, host};
use crate::{Error, Result};

/// What guards and instructs an agent, and may be in no commit.
const SETTINGS: [&str; 8] = [
    layout::CONFIG,
    layout::RULES,
    layout::CURSOR_RULES,
    layout::ACCEPTED,
    layout::STATE,
    ".claude/settings.json",
    ".claude/settings.local.json",
    "CLAUDE.local.md",
];
/// Lists the files that [`Workshop::prepare`] put there. It is first written when the worktree is whole.
const LENT: &str = "lent.json";

/// A worktree of Forge's own. No other process uses it while this lives.
#[derive(Debug)]
pub struct Workshop {
    checkout: Checkout,
    original: Project,
    /// The folder that holds the worktree and its builds.
    home: Utf8PathBuf,
    is_reopened: bool,
}

/// What a workshop has checked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Footing<'a> {
    /// No branch.
    Detached,
    /// This branch. One that exists already is taken as it stands.
    Branch(&'a str),
}

impl Project {
    /// Opens the workshop of this name as it was left, or else makes it at `start`. It waits for
    /// any other process that has it open.
    pub fn workshop(&self, name: &str, footing: Footing<'_>, start: &ObjectId) -> Result<Workshop> {
        let mut workshop = Workshop::claim(self, name)?;
        workshop.is_reopened = workshop.recover(footing)?;
        if !workshop.is_reopened {
            workshop.build(footing, start)?;
        }
        Ok(workshop)
    }

    /// The names of its workshops.
    pub fn workshops(&self) -> Vec<String> {
        files::list(&self.workshops_home().join("shops")).unwrap_or_default()
    }

    /// Removes the workshop of this name, in whatever state it is.
    pub fn remove_workshop(&self, name: &str) -> Result<()> {
        Workshop::claim(self, name)?.remove()
    }

    /// What a command or an agent that works in it needs in its environment.
    pub fn environment(&self) -> &[(String, String)] {
        &self.environment
    }

    fn workshops_home(&self) -> Utf8PathBuf {
        files::resolve(&host::forge_home().join("worktrees").join(Store::name(&self.root)))
    }
}

impl Workshop {
    /// The project there. It shares the real one's evidence and spend caps.
    pub fn project(&self) -> &Project {
        &self.checkout.project
    }

    /// Whether it was there already, perhaps with unfinished work in it.
    pub fn is_reopened(&self) -> bool {
        self.is_reopened
    }

    /// The commit that it has checked out.
    pub fn head(&self) -> Result<ObjectId> {
        git::commit(&self.checkout.top, "HEAD")
    }

    /// Its files as a tree, less those that [`Workshop::prepare`] put there.
    pub fn tree(&self) -> Result<ObjectId> {
        let worktree = self.project().worktree()?;
        let mut status = worktree.status()?;
        for path in self.lent().unwrap_or_default().intersection(&status.untracked) {
            status.state.dirty.remove(path);
        }
        worktree.tree_of(&worktree.capture(&status)?)
    }

    /// Moves it, and its branch, to a commit. Any other work in it is lost, so keep that first.
    pub fn reset(&self, commit: &ObjectId) -> Result<()> {
        self.stand_on(commit).and_then(|()| self.switch(commit))
    }

    /// Moves it, and its branch, to a commit, and leaves its files as they are.
    pub fn stand_on(&self, commit: &ObjectId) -> Result<()> {
        self.git(&self.checkout.top, &["update-ref", "HEAD", commit.as_str()])
    }

    /// Makes it hold the files of a tree, as changes to its commit. What git ignores stays.
    pub fn switch(&self, tree: &ObjectId) -> Result<()> {
        self.checkout.switch(tree)
    }

    /// Makes it ready for an agent and the checks, and is due after each opening, reset and switch.
    /// The set-up command runs again only if a manifest changed. Gives what went wrong if that fails.
    pub fn prepare(&mut self, workspace: &Workspace) -> Result<Option<String>> {
        let worktree = self.project().worktree()?;
        let before = worktree.status()?.untracked;
        self.lend_settings()?;
        // A shared target folder would hold another tree's build.
        self.checkout.project.environment =
            vec![("CARGO_TARGET_DIR".into(), self.home.join("target").into_string())];
        let failure = self.checkout.prepare(&self.original, workspace)?;
        let earlier = self.lent().unwrap_or_default();
        let mut lent = worktree.status()?.untracked;
        lent.retain(|path| earlier.contains(path) || !before.contains(path));
        store::save(&self.project().store().own.join(LENT), &lent).map(|()| failure)
    }

    /// Removes the worktree, and keeps its builds warm for the next workshop of this name.
    pub fn vacate(self) -> Result<()> {
        self.dismantle()
    }

    /// Removes it with all that was kept for it. Its branch stays, and so does every other worktree.
    pub fn remove(self) -> Result<()> {
        self.dismantle()?;
        files::remove(&self.project().workshops_home())?;
        files::remove(&self.home)
    }

    fn claim(original: &Project, name: &str) -> Result<Self> {
        assert!(Utf8Path::new(name).file_name() == Some(name), "`{name}` cannot name a folder");
        let (repository, all) = (original.repository()?, original.workshops_home());
        let lock = all.join("locks").join(name);
        let _lock = Claim::queue(&lock, &format!("other work in the worktree `{name}`"))?;
        let home = all.join("shops").join(name);
        // Some tests depend on the folder's name.
        let top = home.join("tree").join(repository.top.file_name().unwrap_or("project"));
        let inside = original.root.strip_prefix(&repository.top).unwrap_or("".into());
        let root: Utf8PathBuf = top.join(inside).components().collect();
        // It is the store that the hook finds from there, once the worktree exists.
        let Store { shared, own } = original.store().clone();
        let store = Store { shared, own: own.with_file_name(Store::name(&root)) };
        let project = Project {
            store: store.into(),
            lender: original.lender.clone().or_else(|| Some(original.root.clone())),
            ..Project::at(&root)
        };
        let checkout = Checkout { project, top, original: repository, _lock };
        Ok(Self { checkout, original: original.clone(), home, is_reopened: false })
    }

    fn lent(&self) -> Option<BTreeSet<Utf8PathBuf>> {
        store::load(&self.project().store().own.join(LENT))
    }

    /// Says whether it is there, whole and on this footing, and clears a lock that a crash left.
    fn recover(&self, footing: Footing<'_>) -> Result<bool> {
        let Checkout { top, original, .. } = &self.checkout;
        let is_whole = self.lent().is_some()
            && Repository::around(top).is_some_and(|found| {
                found.top == *top && found.common == files::resolve(&original.common)
            });
        if !is_whole {
            return Ok(false);
        }
        let wanted = match footing {
            Footing::Detached => None,
            Footing::Branch(name) => Some(format!("refs/heads/{name}")),
        };
        if self.head().is_err() || git::run(top, &["symbolic-ref", "HEAD"]).ok() != wanted {
            return Ok(false);
        }
        let own = git::run(top, &["rev-parse", "--absolute-git-dir"])?;
        files::remove(&Utf8Path::new(&own).join("index.lock")).map(|()| true)
    }

    fn build(&self, footing: Footing<'_>, start: &ObjectId) -> Result<()> {
        self.dismantle()?;
        let Checkout { top, original, .. } = &self.checkout;
        let mut add = vec!["worktree", "add", "--quiet", "--no-checkout", top.as_str()];
        match footing {
            Footing::Detached => add.extend(["--detach", start.as_str()]),
            Footing::Branch(name) if self.original.worktree()?.branch(name).is_some() => {
                add.push(name)
            }
            Footing::Branch(name) => add.extend(["-b", name, start.as_str()]),
        }
        let lock = self.lock_list()?;
        self.git(&original.top, &add).map_err(|error| match (error, footing) {
            (Error::Git { stderr, .. }, Footing::Branch(name)) => Error::usage(
                format!("cannot work on the branch `{name}`: {stderr}"),
                "if `git worktree list` shows it, run `git switch --detach` there; then run the command again",
            ),
            (other, _) => other,
        })?;
        drop(lock);
        self.switch(&self.head()?)?;
        store::save(&self.project().store().own.join(LENT), &[""; 0])
    }

    /// `git worktree prune` would also forget others whose folders are out of reach just now.
    fn dismantle(&self) -> Result<()> {
        let Checkout { top, original, project, .. } = &self.checkout;
        files::remove(&project.store().own)?;
        files::remove(top)?;
        let _lock = self.lock_list()?;
        // It fails only if git does not know of it.
        _ = self.git(&original.top, &["worktree", "remove", "--force", "--force", top.as_str()]);
        Ok(())
    }

    /// Git fails on reading a worktree's entry while another process is writing it.
    fn lock_list(&self) -> Result<Claim> {
        Claim::wait(&self.original.store().shared.join("worktrees.lock"))
    }

    fn git(&self, folder: &Utf8Path, arguments: &[&str]) -> Result<()> {
        git::run(folder, &[&["-c", "core.hooksPath=/dev/null"], arguments].concat()).map(drop)
    }

    /// Without these, the guards and the person's deny rules would not hold there.
    fn lend_settings(&self) -> Result<()> {
        let (from, to) = (&self.original.root, &self.project().root);
        let receipts = Stage::all().map(|stage| stage.path(layout::RECEIPT));
        let paths: Vec<_> = SETTINGS.into_iter().map(Utf8PathBuf::from).chain(receipts).collect();
        let tracked = git::output(git::command(to).args(["ls-files", "-z", "--"]).args(&paths))?;
        for file in paths.iter().flat_map(|path| files::under(&from.join(path))) {
            let path = file.strip_prefix(from).expect("it was found under that folder");
            if !tracked.split('\0').any(|name| name == path) {
                files::copy(&file, &to.join(path))?;
            }
        }
        // Hooks that a tool has installed in an ignored folder, as husky does, would otherwise not run.
        let (original, top) = (&self.checkout.original.top, &self.checkout.top);
        if let Some(hooks) = git::run(top, &["config", "core.hooksPath"])
            .ok()
            .filter(|folder| !top.join(folder).exists())
        {
            for file in files::under(&original.join(hooks)) {
                file.strip_prefix(original)
                    .map_or(Ok(()), |path| files::copy(&file, &top.join(path)))?;
            }
        }
        // Or the hook would make these with its first audit line, and they would pass for the agent's.
        if to.join(".forge").exists() {
            self.project().prepare_shared()?;
        }
        Ok(())
    }
}
