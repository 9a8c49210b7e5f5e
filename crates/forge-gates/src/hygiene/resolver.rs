//! Finds the project's own file that an import names.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::Codebase;
use super::codebase::{JAVASCRIPT, folder_of, tidy};
use crate::source::Target;

pub(super) struct Resolver<'a> {
    codebase: &'a Codebase,
    /// The `src` of each crate, under the name that code uses.
    crates: BTreeMap<String, Utf8PathBuf>,
    /// The folders that hold outermost Python packages.
    python_roots: BTreeSet<&'a Utf8Path>,
}

impl<'a> Resolver<'a> {
    pub fn new(codebase: &'a Codebase) -> Self {
        let named = |name| codebase.sources.keys().filter(move |it| it.file_name() == Some(name));
        let crates = named("Cargo.toml").filter_map(|path| {
            let manifest: toml::Table = toml::from_str(codebase.text(path)).ok()?;
            let name = ["lib", "package"].iter().find_map(|it| manifest.get(*it)?.get("name"))?;
            Some((name.as_str()?.replace('-', "_"), folder_of(path).join("src")))
        });
        let mut resolver =
            Self { codebase, crates: crates.collect(), python_roots: BTreeSet::new() };
        let packages = named("__init__.py").map(|path| resolver.python_root(path));
        resolver.python_roots = packages.chain(["".into(), "src".into()]).collect();
        resolver
    }

    pub fn resolve(&self, from: &Utf8Path, target: &Target) -> Option<&'a Utf8Path> {
        match target {
            Target::Path(path) => self.rust(from, path),
            Target::Dotted { dots: 0, names } => {
                let own = self.python_root(from);
                // A package's own files do not hide the modules of the standard library.
                let others = self.python_roots.iter().copied().filter(|root| {
                    names.first().is_some_and(|name| {
                        from.starts_with(root.join(name))
                            || self.file(root.join(name).join("__init__.py")).is_some()
                    })
                });
                [own].into_iter().chain(others).find_map(|root| self.python(root, names, 1))
            }
            Target::Dotted { dots, names } => self.python(from.ancestors().nth(*dots)?, names, 0),
            Target::Specifier(name) if name.starts_with('.') => {
                self.javascript(&tidy(&folder_of(from).join(name))?)
            }
            Target::Specifier(_) => None,
        }
    }

    fn file(&self, path: impl AsRef<Utf8Path>) -> Option<&'a Utf8Path> {
        self.codebase.sources.get_key_value(path.as_ref()).map(|(path, _)| path.as_path())
    }

    fn python_root<'p>(&self, file: &'p Utf8Path) -> &'p Utf8Path {
        let mut above = file.ancestors().skip(1);
        above.find(|it| self.file(it.join("__init__.py")).is_none()).unwrap_or("".into())
    }

    /// The last name may be that of something in a module.
    fn python(&self, root: &Utf8Path, names: &[String], least: usize) -> Option<&'a Utf8Path> {
        (names.len().saturating_sub(1).max(least)..=names.len()).rev().find_map(|length| {
            let path: Utf8PathBuf =
                root.iter().chain(names[..length].iter().map(|it| &**it)).collect();
            self.file(path.join("__init__.py")).or_else(|| self.file(format!("{path}.py")))
        })
    }

    fn javascript(&self, path: &Utf8Path) -> Option<&'a Utf8Path> {
        // TypeScript imports `a.ts` as `a.js`.
        let compiled = path.extension().filter(|it| JAVASCRIPT.contains(it));
        let stem = compiled.map_or(path.to_owned(), |_| path.with_extension(""));
        let ended =
            |stem: Utf8PathBuf| JAVASCRIPT.iter().find_map(|it| self.file(format!("{stem}.{it}")));
        let exact = compiled.and_then(|_| self.file(path));
        exact.or_else(|| ended(stem)).or_else(|| ended(path.join("index")))
    }

    fn rust(&self, from: &Utf8Path, path: &[String]) -> Option<&'a Utf8Path> {
        let own = rust_module(from);
        let src = || from.ancestors().find(|it| it.ends_with("src"));
        let (first, rest) = path.split_first()?;
        let (mut module, rest) = match first.as_str() {
            // A program under `bin` is a crate of its own.
            "crate" if from.starts_with(src()?.join("bin")) => return None,
            "crate" => (src()?.to_owned(), rest),
            "self" | "super" => (own, path),
            _ if self.rust_file(&own.join(first)).is_some() => (own, path),
            _ => (self.crates.get(first)?.clone(), rest),
        };
        for name in rest {
            match name.as_str() {
                "self" => {}
                "super" => _ = module.pop(),
                _ if self.rust_file(&module.join(name)).is_some() => module.push(name),
                _ => break,
            }
        }
        self.rust_file(&module)
    }

    fn rust_file(&self, module: &Utf8Path) -> Option<&'a Utf8Path> {
        let inside =
            || ["mod.rs", "lib.rs", "main.rs"].iter().find_map(|it| self.file(module.join(it)));
        self.file(format!("{module}.rs")).or_else(inside)
    }
}

/// The folder in which a Rust file's submodules are.
pub(super) fn rust_module(file: &Utf8Path) -> Utf8PathBuf {
    match file.file_stem() {
        Some("mod" | "lib" | "main") => folder_of(file).to_owned(),
        _ => file.with_extension(""),
    }
}
