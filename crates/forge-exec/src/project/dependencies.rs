//! Gives a baseline's checkout what git does not hold: ignored files, and installed dependencies.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::{DEFAULT_TIMEOUT, Workspace};
use forge_gates::check::Ending;
use forge_gates::digest::Digest;

use super::{Checkout, Project};
use crate::effects::{files, host, platform, process, store, tree};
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

impl Checkout {
    /// Makes it ready to run the checks. Gives what went wrong if the set-up command fails.
    pub fn prepare(&mut self, original: &Project, workspace: &Workspace) -> Result<Option<String>> {
        let root = self.project.root.clone();
        let paths = tree::list(&root)?;
        let holding = |names: &'static [&str]| {
            paths
                .iter()
                .filter(move |path| path.file_name().is_some_and(|name| names.contains(&name)))
                .filter_map(|path| path.parent())
        };
        // Installing a Python package often writes its version into it.
        let versions = holding(&["__init__.py"]).map(|package| package.join("_version.py"));
        let usual: Vec<_> =
            USUAL_COPIES.into_iter().map(Utf8PathBuf::from).chain(versions).collect();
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
        let start_up = self.project.store().own.join("python");
        files::write_cache(&start_up.join("sitecustomize.py"), include_str!("sitecustomize.py"))?;
        let search = std::iter::once(start_up)
            .chain(sources)
            .map(Utf8PathBuf::into_std_path_buf)
            .chain(std::env::split_paths(&inherited).filter(|path| !path.as_os_str().is_empty()));
        let search =
            std::env::join_paths(search).unwrap_or_default().to_string_lossy().into_owned();
        self.project.environment.extend([
            ("PYTHONPATH".into(), search),
            ("FORGE_ORIGINAL".into(), files::resolve(&self.original.top).into_string()),
            ("FORGE_CHECKOUT".into(), self.top.to_string()),
        ]);

        let Some(setup) = &workspace.setup else {
            // uv would otherwise point the borrowed environment at this checkout.
            self.project.environment.push(("UV_NO_SYNC".into(), "1".into()));
            link(&original.root.join(".venv"), &root.join(".venv"))?;
            let inside = root.strip_prefix(&self.top).unwrap_or("".into());
            // A workspace keeps the dependencies of its packages above them.
            let above = inside.ancestors().skip(1).map(ToOwned::to_owned);
            above
                .chain(holding(&["package.json"]).map(|package| inside.join(package)))
                .map(|package| package.join("node_modules"))
                .try_for_each(|modules| borrow_modules(&self.original.top, &self.top, &modules))?;
            return Ok(None);
        };
        self.set_up(setup, holding(&["package.json"]))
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
        let place = if project.is_borrowed { "the baseline's checkout" } else { "a worktree" };
        host::narrate(&format!("setting up {place}: {setup}"));
        let finished = process::run(project.command(setup), DEFAULT_TIMEOUT, (), |(), _| {})?;
        if finished.ending != Ending::Exited(0) {
            return Ok(Some(format!(
                "`{setup}` failed in {place}: {}",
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

/// Whether a change to a file calls for the dependencies to be installed again.
pub fn is_manifest(path: &Utf8Path) -> bool {
    path.file_name().is_some_and(|name| MANIFESTS.contains(&name))
}
