//! A lasting checkout of another commit, in which the checks run that commit's code.
//!
//! It is a repository of its own that borrows the project's objects, so the person's tree, index and
//! list of worktrees are never touched.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::{DEFAULT_TIMEOUT, Workspace};
use forge_core::evidence::state::ObjectId;
use forge_gates::check::Ending;
use forge_gates::digest::Digest;

use super::Project;
use crate::effects::claim::Claim;
use crate::effects::files;
use crate::effects::git::{self, Repository};
use crate::effects::store::{self, Store};
use crate::effects::worktree::Worktree;
use crate::effects::{host, platform, process, tree};
use crate::{Error, Result};

/// Ignored files that checks commonly need.
const USUAL_COPIES: [&str; 4] = [".env", ".env.local", ".env.test", ".npmrc"];
/// When one of these changes, the dependencies are installed again.
const MANIFESTS: [&str; 12] = [
    "Cargo.lock",
    "Gemfile.lock",
    "composer.lock",
    "go.sum",
    "package-lock.json",
    "package.json",
    "pnpm-lock.yaml",
    "poetry.lock",
    "pyproject.toml",
    "requirements.txt",
    "uv.lock",
    "yarn.lock",
];

/// The project as it was at some commit. No other process uses it while this lives.
#[derive(Debug)]
pub struct Checkout {
    /// The project there. It shares the real one's evidence.
    pub project: Project,
    top: Utf8PathBuf,
    _lock: Claim,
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
        let repository = self.repository()?;
        let home = host::forge_home().join("worktrees").join(Store::name(&self.root));
        let lock = Claim::queue(&home.join("base.lock"), "another run on the baseline")?;
        let home = files::resolve(&home);
        // Some tests depend on the folder's name.
        let top = home.join("base").join(repository.top.file_name().unwrap_or("project"));
        if !top.join(".git/HEAD").exists() {
            let format = format!(
                "--object-format={}",
                git::run(&self.root, &["rev-parse", "--show-object-format"])?
            );
            git::run(&home, &["init", "--quiet", "--template=", &format, top.as_str()])?;
        }
        files::write_cache(
            &top.join(".git/objects/info/alternates"),
            format!("{}\n", repository.common.join("objects")),
        )?;
        files::write_cache(
            &top.join(".git/shallow"),
            files::read(&repository.common.join("shallow"))?.unwrap_or_default(),
        )?;
        files::write_cache(&top.join(".git/info/exclude"), "node_modules\n.venv\n/target\n")?;
        files::remove(&top.join(".git/index.lock"))?;
        files::write_cache(&top.join(".git/HEAD"), format!("{commit}\n"))?;
        let root = top
            .join(self.root.strip_prefix(&repository.top).unwrap_or(&self.root))
            .components()
            .collect();
        // A shared target folder would hold the other tree's build.
        let environment = vec![("CARGO_TARGET_DIR".into(), home.join("target").into_string())];
        let store = Store { shared: self.store().shared.clone(), own: home.join("store") };
        let project = Self { root, environment, store: store.into(), is_borrowed: true };
        let checkout = Checkout { project, top, _lock: lock };
        checkout.switch(tree)?;
        Ok(checkout)
    }
}

impl Checkout {
    /// Makes it hold the files of a tree. Those that are the same are not written, so builds stay warm.
    pub fn switch(&self, tree: &ObjectId) -> Result<()> {
        git::run(
            &self.top,
            &["-c", "core.hooksPath=/dev/null", "read-tree", "--reset", "-u", tree.as_str()],
        )?;
        git::run(&self.top, &["clean", "--quiet", "-d", "--force"]).map(drop)
    }

    /// Makes it ready to run the checks. Gives what went wrong if the set-up command fails.
    pub fn prepare(&mut self, original: &Project, workspace: &Workspace) -> Result<Option<String>> {
        let root = self.project.root.clone();
        self.borrow_submodules(original)?;
        let paths = tree::list(&root)?;
        let usual = USUAL_COPIES.map(Utf8PathBuf::from);
        for file in workspace
            .copy
            .as_deref()
            .unwrap_or(&usual)
            .iter()
            .flat_map(|path| files::under(&original.root.join(path)))
        {
            let relative = file.strip_prefix(&original.root).unwrap_or(&file);
            if relative.is_relative() && !paths.iter().any(|path| path == relative) {
                files::copy(&file, &root.join(relative))?;
            }
        }
        let holding = |names: &'static [&str]| {
            paths
                .iter()
                .filter(move |path| path.file_name().is_some_and(|name| names.contains(&name)))
                .filter_map(|path| path.parent())
        };
        // An editable install points at the person's tree, and PYTHONPATH comes before it.
        let packages = std::iter::once("".into()).chain(holding(&["pyproject.toml", "setup.py"]));
        let sources = packages.flat_map(|package: &Utf8Path| {
            ["src", "lib", ""].map(|folder| root.join(package).join(folder))
        });
        let inherited = host::variable("PYTHONPATH")
            .unwrap_or_default()
            .replace(original.root.as_str(), root.as_str());
        let sources = sources.filter(|folder| {
            folder.is_dir() && (folder.ends_with(&root) || !folder.join("__init__.py").exists())
        });
        let search = sources
            .map(Utf8PathBuf::into_std_path_buf)
            .chain(std::env::split_paths(&inherited).filter(|path| !path.as_os_str().is_empty()));
        let search =
            std::env::join_paths(search).unwrap_or_default().to_string_lossy().into_owned();
        self.project.environment.push(("PYTHONPATH".into(), search));

        let Some(setup) = &workspace.setup else {
            // uv would otherwise point the borrowed environment at this checkout.
            self.project.environment.push(("UV_NO_SYNC".into(), "1".into()));
            link(&original.root.join(".venv"), &root.join(".venv"))?;
            holding(&["package.json"]).try_for_each(|package| {
                borrow_modules(&original.root, &root, &package.join("node_modules"))
            })?;
            return Ok(None);
        };
        self.set_up(setup, holding(&["package.json"]))
    }

    /// Git leaves a submodule's folder empty, so it gets a copy of the project's.
    fn borrow_submodules(&self, original: &Project) -> Result<()> {
        let declared = self.project.read(".gitmodules")?.unwrap_or_default();
        let folders = declared
            .lines()
            .filter_map(|line| line.trim().strip_prefix("path")?.trim().strip_prefix('='));
        for folder in folders.map(|folder| files::resolve(&original.root.join(folder.trim()))) {
            let Ok(inside) = folder.strip_prefix(&original.root) else { continue };
            for path in if folder.join(".git").exists() { tree::list(&folder)? } else { Vec::new() }
            {
                let (from, to) = (folder.join(&path), self.project.root.join(inside).join(path));
                if from.is_file() && std::fs::read(&from).ok() != std::fs::read(&to).ok() {
                    files::copy(&from, &to)?;
                }
            }
        }
        Ok(())
    }

    fn set_up<'a>(
        &self,
        setup: &str,
        packages: impl Iterator<Item = &'a Utf8Path>,
    ) -> Result<Option<String>> {
        let project = &self.project;
        let manifests = MANIFESTS
            .iter()
            .map(|name| Ok(project.read(name)?.unwrap_or_default()))
            .collect::<Result<Vec<_>>>()?;
        let wanted = Digest::of_parts(manifests.iter().map(String::as_str).chain([setup]));
        let marker = project.store().own.join("setup.json");
        match store::load::<Digest>(&marker) {
            Some(done) if done == wanted => return Ok(None),
            Some(_) => files::remove(&marker)?,
            // What was borrowed before must not be installed into.
            None => packages
                .map(|package| package.join("node_modules"))
                .chain([".venv".into()])
                .try_for_each(|borrowed| files::remove(&project.root.join(borrowed)))?,
        }
        host::narrate(&format!("setting up the baseline: {setup}"));
        let finished = process::run(project.command(setup), DEFAULT_TIMEOUT, (), |(), _| {})?;
        if finished.ending != Ending::Exited(0) {
            return Ok(Some(format!(
                "`{setup}` failed in the baseline's checkout: {}",
                finished.tail.trim_end().lines().last().unwrap_or_default()
            )));
        }
        store::save(&marker, &wanted).map(|()| None)
    }
}

/// Mirrors a `node_modules` by links, with the project's own packages pointing into the checkout.
fn borrow_modules(original: &Utf8Path, checkout: &Utf8Path, modules: &Utf8Path) -> Result<()> {
    files::remove(&checkout.join(modules))?;
    for name in files::list(&original.join(modules)).unwrap_or_default() {
        let module = modules.join(&name);
        if name.starts_with('@') || name == ".bin" {
            borrow_modules(original, checkout, &module)?;
        } else if !matches!(name.as_str(), ".cache" | ".vite" | ".vite-temp") {
            let real = files::resolve(&original.join(&module));
            let own = real
                .strip_prefix(original)
                .ok()
                .filter(|inside| !inside.iter().any(|part| part == "node_modules"));
            link(
                &own.map_or(real.clone(), |inside| checkout.join(inside)),
                &checkout.join(module),
            )?;
        }
    }
    Ok(())
}

fn link(target: &Utf8Path, link: &Utf8Path) -> Result<()> {
    if !target.exists() || link.symlink_metadata().is_ok() {
        return Ok(());
    }
    let folder = link.parent().unwrap_or(link);
    std::fs::create_dir_all(folder)
        .and_then(|()| platform::link(target, link))
        .map_err(Error::io("link", link))
}
