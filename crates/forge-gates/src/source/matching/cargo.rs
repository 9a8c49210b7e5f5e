//! Judges whether a Cargo test target holds a given file, from Cargo's conventional layout.

use std::collections::{HashMap, HashSet};

use camino::Utf8Path;

use super::layout::{Fit, Parts, module};
use crate::report::{Runner, TestResult};

/// One way in which a file can be part of a target.
pub(super) struct Mount<'a> {
    /// The module path that the file has in the target.
    pub modules: Parts<'a>,
    /// The rest of its path: the target's root file or, if there are modules, the root's folder.
    base: Parts<'a>,
}

pub(super) fn mounts(file: &Utf8Path) -> Vec<Mount<'_>> {
    let mut parts = module(file);
    let name = parts.last().copied().unwrap_or_default();
    let mut mounts = vec![Mount { modules: Vec::new(), base: parts.clone() }];
    if matches!(name, "lib" | "main") {
        return mounts;
    }
    parts.pop_if(|name| *name == "mod");
    for at in 0..parts.len() {
        let (base, modules) = (parts[..at].to_vec(), parts[at..].to_vec());
        // `#[path = "parser_tests.rs"] mod tests;` in `parser.rs`.
        if let Some(tested) = name.strip_suffix("_tests").or(name.strip_suffix("_test")) {
            let modules = [&modules[..modules.len() - 1], &[tested, "tests"]].concat();
            mounts.push(Mount { modules, base: base.clone() });
        }
        mounts.push(Mount { modules, base });
    }
    mounts
}

/// The packages of a workspace. Reports give their names and files give their folders, and the
/// two are paired by likeness.
pub(super) struct Packages<'a> {
    /// For each folder's name, its likeness to the reported name that is most like it.
    by_folder: HashMap<&'a str, u8>,
    /// For each reported name, its likeness to the best folder that has no better name.
    by_name: HashMap<&'a str, u8>,
    /// Whether the folders come from manifests, and so are all known.
    is_complete: bool,
}

impl<'a> Packages<'a> {
    pub fn new(files: impl Iterator<Item = &'a Utf8Path>, results: &'a [TestResult]) -> Self {
        let cargo = results.iter().filter(|result| result.runner == Runner::Cargo);
        let names: HashSet<&str> = cargo.filter_map(package_name).collect();
        let (mut by_folder, mut is_complete) = (HashMap::new(), false);
        for file in files {
            let folder = if file.file_name() == Some("Cargo.toml") {
                is_complete = true;
                file.parent().and_then(Utf8Path::file_name)
            } else {
                let parts = if file.extension() == Some("rs") { module(file) } else { continue };
                parts.windows(2).find(|pair| matches!(pair[1], "src" | "tests")).map(|pair| pair[0])
            };
            let Some(folder) = folder else { continue };
            by_folder.entry(folder).or_insert_with(|| {
                names.iter().map(|name| likeness(name, folder)).max().unwrap_or(0)
            });
        }
        let best_folder = |name| {
            let paired = by_folder.iter().filter(|&(folder, &best)| likeness(name, folder) == best);
            paired.map(|(_, &best)| best).max().unwrap_or(0)
        };
        let by_name = names.iter().map(|&name| (name, best_folder(name))).collect();
        Self { by_folder, by_name, is_complete }
    }

    pub fn fit(&self, result: &TestResult, mount: &Mount) -> Option<Fit> {
        let (rank, package) =
            roots(result).iter().find_map(|root| Some((root.len(), package_of(mount, root)?)))?;
        let folder = package.last().copied().unwrap_or_default();
        let Some(name) = package_name(result) else {
            // A binary's name is a hint at most, and an integration test's is none.
            let is_binary = mount.base.get(package.len()) == Some(&"src");
            let hint = if is_binary { likeness(&result.suite, folder) } else { 0 };
            let is_anothers = is_binary
                && hint == 0
                && self.by_folder.keys().any(|it| likeness(&result.suite, it) == 2);
            return (!is_anothers).then_some((hint.into(), rank as isize));
        };
        let own = likeness(name, folder);
        let rival = self.by_name.get(name).max(self.by_folder.get(folder)).copied().unwrap_or(0);
        // With the others unknown, a folder in `crates` is taken to be named after its package.
        let is_stranger =
            own == 0 && !self.is_complete && package.iter().rev().nth(1) == Some(&"crates");
        (own >= rival && !is_stranger).then_some((own.into(), rank as isize))
    }
}

/// The folder of the package, if a target with this root file holds the mounted file.
fn package_of<'a>(mount: &'a Mount, root: &[&str]) -> Option<&'a [&'a str]> {
    let strip = |end: &[&str]| {
        let (package, rest) = mount.base.split_at(mount.base.len().checked_sub(end.len())?);
        rest.iter().zip(end).all(|(a, b)| is_same_name(a, b)).then_some(package)
    };
    match root.split_last() {
        // `tests/cli.rs` may also mount the files in `tests/cli` by path.
        Some((_, folder)) if !mount.modules.is_empty() => strip(folder).or_else(|| strip(root)),
        _ => strip(root),
    }
}

/// The root files, relative to the package, that a result's target may have.
fn roots(result: &TestResult) -> Vec<Parts<'_>> {
    if let Some(file) = &result.file {
        return vec![module(file)];
    }
    let named = |folder: &[&'static str], name| {
        [[folder, &[name]].concat(), [folder, &[name, "main"]].concat()]
    };
    let (lib, main) = (vec!["src", "lib"], vec!["src", "main"]);
    let Some((_, target)) = result.suite.split_once("::") else {
        let name = result.suite.as_str();
        let folders = [&["tests"][..], &["src", "bin"]].into_iter();
        return folders.flat_map(|folder| named(folder, name)).chain([lib, main]).collect();
    };
    match target.split_once('/') {
        Some(("bin", name)) => named(&["src", "bin"], name).into_iter().chain([main]).collect(),
        Some(("example", name)) => named(&["examples"], name).into(),
        Some(("bench", name)) => named(&["benches"], name).into(),
        _ => named(&["tests"], target).into(),
    }
}

/// The name of a result's package, if its suite tells that.
fn package_name(result: &TestResult) -> Option<&str> {
    match (result.suite.split_once("::"), &result.file) {
        (Some((package, _)), _) => Some(package),
        (None, Some(file)) if module(file).last() != Some(&"lib") => None,
        (None, _) => Some(result.suite.as_str()).filter(|name| !name.is_empty()),
    }
}

/// 2 if a package is named as a folder is, 1 if one name ends with the other, else 0.
fn likeness(name: &str, folder: &str) -> u8 {
    let ends_with = |long: &str, short: &str| {
        let split = long.len().checked_sub(short.len()).and_then(|at| long.split_at_checked(at));
        split.is_some_and(|(start, end)| start.ends_with(['-', '_']) && is_same_name(end, short))
    };
    if is_same_name(name, folder) {
        2
    } else {
        u8::from(ends_with(name, folder) || ends_with(folder, name))
    }
}

fn is_same_name(a: &str, b: &str) -> bool {
    let underscored = |letter| if letter == b'-' { b'_' } else { letter };
    a.len() == b.len() && a.bytes().map(underscored).eq(b.bytes().map(underscored))
}
