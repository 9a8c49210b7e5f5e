//! A lasting checkout of another commit, in which the checks run that commit's code.
//!
//! It is a repository of its own that borrows the project's objects, so the person's tree, index and
//! list of worktrees are never touched.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::evidence::state::ObjectId;

use super::Project;
use crate::effects::claim::Claim;
use crate::effects::files;
use crate::effects::git::{self, Repository};
use crate::effects::host;
use crate::effects::store::Store;
use crate::effects::worktree::Worktree;
use crate::{Error, Result};

/// The settings that decide which bytes git writes for a file.
const SETTINGS: &str = r"^core\.(autocrlf|eol|symlinks)$";

/// The project as it was at some commit. No other process uses it while this lives.
#[derive(Debug)]
pub struct Checkout {
    /// The project there. It shares the real one's evidence.
    pub project: Project,
    /// The top of its repository.
    pub(super) top: Utf8PathBuf,
    /// The repository that it borrows from.
    pub(super) original: Repository,
    pub(super) _lock: Claim,
}

impl Project {
    /// Its repository, where there must be one.
    pub fn repository(&self) -> Result<Repository> {
        Repository::around(&self.root).ok_or_else(|| Error::NoRepository(self.root.clone()))
    }

    /// Its folder in that repository.
    pub fn worktree(&self) -> Result<Worktree> {
        Worktree::of(&self.root, self.store())
    }

    /// Checks a commit out under Forge's home, with the files of `tree`.
    pub fn check_out(&self, commit: &ObjectId, tree: &ObjectId) -> Result<Checkout> {
        self.check_out_in(&self.annex(), commit, tree)
    }

    /// Its folder under Forge's home, for checkouts and builds.
    pub fn annex(&self) -> Utf8PathBuf {
        host::forge_home().join("worktrees").join(Store::name(&self.root))
    }

    /// Checks a commit out in a folder of its own, so that it holds up no other checkout.
    pub fn check_out_in(
        &self,
        home: &Utf8Path,
        commit: &ObjectId,
        tree: &ObjectId,
    ) -> Result<Checkout> {
        let repository = self.repository()?;
        let lock = Claim::queue(&home.join("base.lock"), "another run on the baseline")?;
        let home = files::resolve(home);
        // Some tests depend on the folder's name.
        let top = home.join("base").join(repository.top.file_name().unwrap_or("project"));
        mirror(&repository, &top, commit)?;
        let root = top
            .join(self.root.strip_prefix(&repository.top).unwrap_or(&self.root))
            .components()
            .collect();
        // A shared target folder would hold the other tree's build.
        let environment = vec![("CARGO_TARGET_DIR".into(), home.join("target").into_string())];
        let store = Store { shared: self.store().shared.clone(), own: home.join("store") };
        let project =
            Self { root, environment, store: store.into(), is_borrowed: true, lender: None };
        let checkout = Checkout { project, top, original: repository, _lock: lock };
        checkout.switch(tree)?;
        Ok(checkout)
    }
}

impl Checkout {
    /// Makes it hold the files of a tree. Those that are the same are not written, so builds stay warm.
    pub fn switch(&self, tree: &ObjectId) -> Result<()> {
        switch(&self.original, &self.top, tree)
    }
}

/// Makes `top` a repository at `commit` that has the objects and the manners of another.
fn mirror(original: &Repository, top: &Utf8Path, commit: &ObjectId) -> Result<()> {
    let own = top.join(".git");
    if !own.join("HEAD").exists() {
        let format = git::run(&original.top, &["rev-parse", "--show-object-format"])?;
        let format = format!("--object-format={format}");
        git::run(&original.top, &["init", "--quiet", "--template=", &format, top.as_str()])?;
        git::run(top, &["config", "include.path", "borrowed"])?;
    }
    let theirs =
        |file: &str| files::read(&original.common.join(file)).map(Option::unwrap_or_default);
    // Git's status is 1 when none is set.
    let settings =
        git::run(&original.top, &["config", "--get-regexp", SETTINGS]).unwrap_or_default();
    let settings = settings.lines().filter_map(|line| line.strip_prefix("core.")?.split_once(' '));
    let settings: String =
        settings.flat_map(|(key, value)| ["[core]\n", key, "=", value, "\n"]).collect();
    if files::read(&own.join("borrowed"))?.unwrap_or_default() != settings {
        // With no index, every file is written again.
        files::remove(&own.join("index"))?;
    }
    files::remove(&own.join("index.lock"))?;
    [
        ("borrowed", settings),
        ("objects/info/alternates", format!("{}\n", original.common.join("objects"))),
        ("shallow", theirs("shallow")?),
        ("info/attributes", theirs("info/attributes")?),
        ("info/exclude", theirs("info/exclude")? + "\nnode_modules\n.venv\n/target\n"),
        ("HEAD", format!("{commit}\n")),
    ]
    .iter()
    .try_for_each(|(file, text)| files::write_cache(&own.join(file), text))
}

fn switch(original: &Repository, top: &Utf8Path, tree: &ObjectId) -> Result<()> {
    let reset = ["read-tree", "--reset", "-u", "--no-recurse-submodules", tree.as_str()];
    git::run(top, &[&["-c", "core.hooksPath=/dev/null"], &reset[..]].concat())?;
    let installed = ["--exclude=node_modules", "--exclude=.venv"];
    git::run(top, &[&["clean", "--quiet", "-d", "--force", "--force"], &installed[..]].concat())?;
    if !top.join(".gitmodules").exists() {
        return Ok(());
    }
    // Git leaves a submodule's folder empty, so it is mirrored in turn if the person has it.
    let listing = git::run(top, &["ls-files", "-z", "--stage"])?;
    let links = listing.split('\0').filter_map(|entry| {
        let (fields, path) = entry.strip_prefix("160000 ")?.split_once('\t')?;
        Some((ObjectId::new(fields.split(' ').next()?), path))
    });
    for (wanted, path) in links.filter(|(_, path)| original.top.join(path).join(".git").exists()) {
        let Some(inner) = Repository::around(&original.top.join(path)) else { continue };
        let head = git::commit(&inner.top, "HEAD")?;
        let is_fetched = git::run(&inner.top, &["cat-file", "-e", wanted.as_str()]).is_ok();
        let commit = git::commit(&inner.top, wanted.as_str()).unwrap_or(head.clone());
        mirror(&inner, &top.join(path), &commit)?;
        switch(&inner, &top.join(path), if is_fetched { &wanted } else { &head })?;
    }
    Ok(())
}
