//! Matches tests as they are written to the results that runners reported.
//!
//! Names find the candidates. Each runner's idea of where a test lives then tells a test's own runs
//! from those of its namesakes.

mod cargo;
mod junit;
mod layout;
mod template;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use camino::Utf8Path;

use self::cargo::Packages;
use self::layout::{Fit, Layout, parts, stem};
use super::language::Language;
use super::{Naming, TestCase};
use crate::report::{Runner, TestResult};

/// The results of a run, arranged to be looked up by test.
pub struct ResultIndex<'a> {
    results: &'a [TestResult],
    /// Each result's path without the parameters of its case.
    paths: Vec<Vec<&'a str>>,
    /// Results by the hash of a [`Key`]. A collision only adds a candidate that is then refused.
    buckets: HashMap<u64, Vec<usize>>,
    files: Vec<&'a Utf8Path>,
}

#[derive(Hash)]
enum Key<'a> {
    /// A runner, the stem of the file where it tells that, and the start of a path.
    Prefix(u8, &'a str, &'a [&'a str]),
    /// A runner and the end of a path.
    Name(u8, &'a str),
    /// A name in a report with no conventions, reduced to its letters and digits.
    Loose(&'a str),
}

impl Key<'_> {
    fn hashed(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}

impl<'a> ResultIndex<'a> {
    /// Indexes results, which may come from several runners and several runs.
    pub fn new(results: &'a [TestResult]) -> Self {
        let paths: Vec<_> = results.iter().map(plain_path).collect();
        let mut buckets: HashMap<u64, Vec<usize>> = HashMap::new();
        for (index, (result, path)) in results.iter().zip(&paths).enumerate() {
            let mut add = |key: Key| buckets.entry(key.hashed()).or_default().push(index);
            let runner = result.runner as u8;
            let file = match result.runner {
                Runner::Other => {
                    junit::reported_names(result).iter().for_each(|name| add(Key::Loose(name)));
                    continue;
                }
                Runner::Python | Runner::JavaScript => {
                    layout::place(result).pop().unwrap_or_default()
                }
                Runner::Cargo | Runner::Go => "",
            };
            (0..=path.len()).for_each(|length| add(Key::Prefix(runner, file, &path[..length])));
            add(Key::Name(runner, path.last().unwrap_or(&"")));
        }
        Self { results, paths, buckets, files: Vec::new() }
    }

    /// Tells it the project's files, relative to the root, manifests such as `go.mod` included.
    ///
    /// Runners name files relative to folders that they do not mention. Knowing what else exists
    /// settles cases that are otherwise guessed, such as a namesake in the only package that ran.
    #[must_use]
    pub fn with_files(mut self, files: impl IntoIterator<Item = &'a Utf8Path>) -> Self {
        self.files.extend(files);
        self
    }

    /// For each test, given with its file relative to the project's root, the ascending indexes of
    /// the results that are runs of it. Namesakes that cannot be told apart are all included.
    pub fn assign(&self, tests: &[(&Utf8Path, &TestCase)]) -> Vec<Vec<usize>> {
        let files = || self.files.iter().copied().chain(tests.iter().map(|&(file, _)| file));
        let layout = Layout::new(files(), self.results);
        let packages = Packages::new(files(), self.results);
        let runs = tests.iter().map(|&(file, test)| {
            let path: Vec<&str> = test.path.iter().map(|name| name.trim()).collect();
            let mut runs = match Language::of(file) {
                _ if test.naming == Naming::Shadowed || path.is_empty() => return Vec::new(),
                Some(Language::Rust) => self.rust(file, &path, &test.naming, &packages),
                Some(Language::Python) => self.python(file, &path, &test.naming, &layout),
                Some(Language::JavaScript) => self.javascript(file, &path, &test.naming, &layout),
                Some(Language::Go) => self.go(file, test, &layout),
                _ => Vec::new(),
            };
            if runs.is_empty() {
                let names = junit::written_names(test);
                let named = names.iter().flat_map(|name| self.bucket(Key::Loose(name))).copied();
                runs = self.best(named, |result| junit::fit(result, file, test, &layout));
            }
            runs.sort_unstable();
            runs.dedup();
            runs
        });
        runs.collect()
    }

    fn rust(
        &self,
        file: &Utf8Path,
        path: &[&str],
        naming: &Naming,
        packages: &Packages,
    ) -> Vec<usize> {
        let runs = cargo::mounts(file).into_iter().map(|mount| {
            let path = [&mount.modules, path].concat();
            let named = self.named(Runner::Cargo, "", &path, naming);
            self.best(named, |result| packages.fit(result, &mount))
        });
        runs.flatten().collect()
    }

    fn python(
        &self,
        file: &Utf8Path,
        path: &[&str],
        naming: &Naming,
        layout: &Layout,
    ) -> Vec<usize> {
        let (module, name) = (layout::module(file), path[path.len() - 1]);
        let class = path.len().checked_sub(2);
        let mut named = self.named(Runner::Python, stem(file), path, naming);
        if let (Naming::Inherited(heirs), Some(class)) = (naming, class) {
            for heir in heirs {
                let path = [&path[..class], &[heir, name]].concat();
                named.extend(self.named(Runner::Python, stem(file), &path, naming));
            }
        }
        let runs = self
            .best(named, |result| layout.fit_file(Runner::Python, &layout::place(result), &module));
        let is_for_heirs = |class: usize| {
            ["Mixin", "Base", "Abstract", "Contract", "Common", "Shared"]
                .iter()
                .any(|it| path[class].contains(it))
        };
        if !runs.is_empty() || !class.is_some_and(is_for_heirs) {
            return runs;
        }
        // Its heirs are in other files, and nothing here says which they are.
        let namesakes = self.bucket(Key::Name(Runner::Python as u8, name)).iter().copied();
        namesakes
            .filter(|&it| self.paths[it].len() > 1 && self.paths[it].ends_with(&[name]))
            .filter(|&it| self.paths[it] != path)
            .filter(|&it| layout::place(&self.results[it]).last() != module.last())
            .collect()
    }

    fn javascript(
        &self,
        file: &Utf8Path,
        path: &[&str],
        naming: &Naming,
        layout: &Layout,
    ) -> Vec<usize> {
        let named = self.named(Runner::JavaScript, stem(file), path, naming);
        let runs = self.best(named, |result| layout.fit_script(result, file));
        if !runs.is_empty() {
            return runs;
        }
        let mut unplaced = self.named(Runner::JavaScript, "", path, naming);
        unplaced.retain(|&index| self.results[index].file.is_none());
        unplaced
    }

    fn go(&self, file: &Utf8Path, test: &TestCase, layout: &Layout) -> Vec<usize> {
        let joined = test.path.join("/").replace(char::is_whitespace, "_");
        let path: Vec<&str> = joined.split('/').map(unnumbered).collect();
        // A report may hold only the subtests of a test.
        let naming = if test.naming == Naming::Written { &Naming::Cases } else { &test.naming };
        let mut folder = parts(file.as_str());
        folder.pop();
        self.best(self.named(Runner::Go, "", &path, naming), |result| {
            layout.fit_package(result, &folder)
        })
    }

    fn bucket(&self, key: Key) -> &[usize] {
        self.buckets.get(&key.hashed()).map_or(&[], Vec::as_slice)
    }

    /// The results whose path is one that a test could be reported under.
    fn named(&self, runner: Runner, file: &str, path: &[&str], naming: &Naming) -> Vec<usize> {
        let literal = match naming {
            Naming::Shared => 0,
            Naming::Template => path.iter().take_while(|name| template::is_literal(name)).count(),
            _ => path.len(),
        };
        let mut candidates = self.bucket(Key::Prefix(runner as u8, file, &path[..literal]));
        if let Some(name) = path[literal..].last().filter(|name| template::is_literal(name)) {
            let namesakes = self.bucket(Key::Name(runner as u8, name));
            candidates = std::cmp::min_by_key(candidates, namesakes, |it| it.len());
        }
        let is_named_so = |index: &usize| match (naming, &self.paths[*index]) {
            (Naming::Template, reported) => {
                reported.len() == path.len() && template::fills(path, reported)
            }
            (Naming::Shared, reported) => template::fills(path, reported),
            (Naming::Cases, reported) => reported.starts_with(path),
            (_, reported) => reported == path,
        };
        candidates.iter().copied().filter(is_named_so).collect()
    }

    /// The candidates that fit best. A test's own result speaks for those of its subtests.
    fn best(
        &self,
        candidates: impl IntoIterator<Item = usize>,
        fit: impl Fn(&TestResult) -> Option<Fit>,
    ) -> Vec<usize> {
        let fits: Vec<_> =
            candidates.into_iter().filter_map(|it| Some((fit(&self.results[it])?, it))).collect();
        let best = fits.iter().map(|&(fit, _)| fit).max();
        let mut runs: Vec<_> =
            fits.into_iter().filter(|it| Some(it.0) == best).map(|it| it.1).collect();
        let shortest = runs.iter().map(|&it| &self.paths[it]).min_by_key(|path| path.len());
        runs.retain(|&it| {
            shortest.is_none_or(|own| {
                self.paths[it].len() == own.len() || !self.paths[it].starts_with(own)
            })
        });
        runs
    }
}

fn plain_path(result: &TestResult) -> Vec<&str> {
    let names = result.path.iter().map(|name| name.trim());
    match result.runner {
        Runner::Python => {
            let length = result
                .path
                .iter()
                .position(|name| name.contains('['))
                .map_or(usize::MAX, |at| at + 1);
            names.take(length).filter_map(|name| name.split(['[', '(', ' ']).next()).collect()
        }
        Runner::Go => names.map(unnumbered).collect(),
        _ => names.collect(),
    }
}

/// A subtest's name without the `#01` by which Go tells repeats apart.
fn unnumbered(name: &str) -> &str {
    let is_repeat = |number: &str| number.len() == 2 && number.parse::<u8>().is_ok();
    name.rsplit_once('#').filter(|(_, number)| is_repeat(number)).map_or(name, |(name, _)| name)
}
