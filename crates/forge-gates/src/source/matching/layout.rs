//! Judges whether the module, file or package that a result names is a given file of the project.
//!
//! A runner names it relative to a folder that it does not mention, so the two are compared from
//! their ends.

use std::collections::{HashMap, HashSet};

use camino::Utf8Path;

use crate::report::{Runner, TestResult};
use crate::source::language::Language;

/// The folders and the last name of a path, a dotted module or an import path.
pub(super) type Parts<'a> = Vec<&'a str>;

/// How well a result fits a file: the greater, the better.
pub(super) type Fit = (usize, isize);

const OUTPUT_FOLDERS: [&str; 8] =
    ["dist", "build", "out", "lib", "cjs", "esm", "compiled", "tsc-out"];

pub(super) struct Layout<'a> {
    /// The modules of Python and JavaScript and the packages of Go that are known to exist.
    known: HashSet<(u8, Parts<'a>)>,
    /// The folders with a manifest, from which a runner may be started.
    projects: HashSet<(u8, Parts<'a>)>,
    stems: HashSet<&'a str>,
    /// What all the places of one origin start with. The project's root is somewhere in that.
    common: HashMap<(u8, Parts<'a>), Parts<'a>>,
}

impl<'a> Layout<'a> {
    pub fn new(files: impl Iterator<Item = &'a Utf8Path>, results: &'a [TestResult]) -> Self {
        let (known, projects, stems, common) = Default::default();
        let mut layout = Self { known, projects, stems, common };
        for file in files {
            let folder = || parts(file.parent().map_or("", Utf8Path::as_str));
            let (set, runner, parts) =
                match (Language::of(file), file.file_name().unwrap_or_default()) {
                    (_, "go.mod") => (&mut layout.projects, Runner::Go, folder()),
                    (_, "package.json") => (&mut layout.projects, Runner::JavaScript, folder()),
                    (_, "pyproject.toml" | "setup.py" | "setup.cfg" | "pytest.ini" | "tox.ini") => {
                        (&mut layout.projects, Runner::Python, folder())
                    }
                    (Some(Language::Go), _) => (&mut layout.known, Runner::Go, folder()),
                    (Some(Language::Python), _) => {
                        (&mut layout.known, Runner::Python, module(file))
                    }
                    (Some(Language::JavaScript), _) => {
                        (&mut layout.known, Runner::JavaScript, module(file))
                    }
                    (Some(_), _) => {
                        layout.stems.insert(stem(file));
                        continue;
                    }
                    _ => continue,
                };
            set.insert((runner as u8, parts));
            layout.stems.insert(stem(file));
        }
        for result in
            results.iter().filter(|it| !matches!(it.runner, Runner::Cargo | Runner::Other))
        {
            let place = without_output(result.runner, place(result));
            let common =
                layout.common.entry(origin(result.runner, &place)).or_insert_with(|| place.clone());
            common.truncate(common.iter().zip(&place).take_while(|(a, b)| a == b).count());
        }
        layout
    }

    pub fn has_file_with_stem(&self, stem: &str) -> bool {
        self.stems.contains(stem)
    }

    /// Whether the first `length` parts of a place can all lie above the project's own folders.
    fn is_above_project(&self, runner: Runner, place: &[&'a str], length: usize) -> bool {
        let common = || self.common.get(&origin(runner, place));
        let above = without_output(runner, place[..length].to_vec());
        length == 0 || common().is_none_or(|common| common.starts_with(&above))
    }

    fn is_known(&self, runner: Runner, parts: &[&'a str]) -> bool {
        self.known.contains(&(runner as u8, parts.to_vec()))
    }

    fn is_project(&self, runner: Runner, folder: &[&'a str]) -> bool {
        self.projects.contains(&(runner as u8, folder.to_vec()))
    }

    pub fn fit_file(&self, runner: Runner, place: &[&'a str], file: &[&'a str]) -> Option<Fit> {
        let shared = shared_end(place, file);
        let (above, below) = (place.len() - shared, file.len() - shared);
        let names_another = if below > 0 {
            above > 0 || self.is_known(runner, place) && !self.is_project(runner, &file[..below])
        } else {
            !self.is_above_project(runner, place, above)
                || (0..above).any(|at| self.is_known(runner, &place[at..]))
        };
        (shared > 0 && !names_another).then_some((shared, -(above as isize)))
    }

    /// As [`Self::fit_file`], where what ran may have been compiled from the file.
    pub fn fit_script(&self, result: &'a TestResult, file: &'a Utf8Path) -> Option<Fit> {
        let runner = Runner::JavaScript;
        let (ran, written) = (result.file.as_ref()?.extension()?, file.extension()?);
        let (place, file) = (place(result), module(file));
        let direct = self.fit_file(runner, &place, &file);
        if ran == written && direct.is_some() || !ran.ends_with("js") {
            return direct.filter(|_| ran == written);
        }
        let compiled = without_output(runner, place.clone());
        let beside = direct.filter(|_| !written.ends_with("js"));
        // The output folder either holds the source folder or takes its place.
        let source = file.iter().position(|it| matches!(*it, "src" | "test" | "tests" | "lib"));
        let unrooted = source.map(|at| [&file[..at], &file[at + 1..]].concat());
        let moved =
            [Some(file), unrooted].into_iter().flatten().filter(|_| compiled.len() < place.len());
        let fit =
            beside.or(moved.filter_map(|file| self.fit_file(runner, &compiled, &file)).max())?;
        Some((0, fit.0 as isize + fit.1))
    }

    pub fn fit_package(&self, result: &'a TestResult, folder: &[&'a str]) -> Option<Fit> {
        let (runner, place) = (Runner::Go, place(result));
        let origin = origin(runner, &place).1.len();
        // A repository's name is no folder in it, though one may well be named after it.
        let shared = shared_end(&place[if origin == 3 { 3 } else { 0 }..], folder);
        let above = place.len() - shared;
        let module = (0..=folder.len()).rfind(|&length| self.is_project(runner, &folder[..length]));
        let covers_folder = match module {
            Some(module) => shared >= folder.len() - module,
            None => shared > 0 || folder.is_empty() || place.len() <= origin,
        };
        let names_another = (0..above).any(|at| {
            (at >= origin
                || self.is_project(runner, &place[at..=at]) && folder.first() != Some(&place[at]))
                && self.is_known(runner, &place[at..])
        });
        let is_version =
            |name: &str| name.strip_prefix('v').is_some_and(|it| it.parse::<u8>().is_ok());
        let above_version =
            above - usize::from(place[..above].last().is_some_and(|it| is_version(it)));
        (covers_folder && !names_another && self.is_above_project(runner, &place, above_version))
            .then_some((shared_end(&place, folder), above as isize))
    }
}

/// The module, file or package that a result names.
pub(super) fn place(result: &TestResult) -> Parts<'_> {
    match result.runner {
        Runner::Go => parts(&result.suite),
        Runner::Python if !result.suite.is_empty() => result.suite.split('.').collect(),
        _ => result.file.as_deref().map(module).unwrap_or_default(),
    }
}

/// The start of a place, by which those that share a root are told from those that need not.
fn origin<'a>(runner: Runner, place: &[&'a str]) -> (u8, Parts<'a>) {
    let length = match (runner, place.first().copied().unwrap_or_default()) {
        (Runner::Go, "github.com" | "gitlab.com" | "bitbucket.org" | "codeberg.org") => 3,
        (Runner::Go, host) => 1 + usize::from(host.contains('.')),
        (_, first) => usize::from(first == "/" || first.ends_with(':')),
    };
    (runner as u8 * 2 + u8::from(place.is_empty()), place[..length.min(place.len())].to_vec())
}

fn without_output(runner: Runner, mut place: Parts) -> Parts {
    let is_output = |name: &str| {
        OUTPUT_FOLDERS.contains(&name.trim_start_matches('.')) || name.starts_with("dist-")
    };
    place.retain(|name| runner != Runner::JavaScript || !is_output(name));
    place
}

/// The parts of a path from any system. An absolute one starts with `/` or a drive.
pub(super) fn parts(path: &str) -> Parts<'_> {
    let path = path.trim_start_matches("file://");
    let names = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | ".."));
    path.starts_with('/').then_some("/").into_iter().chain(names).collect()
}

/// The parts of a file's path, without its extension.
pub(super) fn module(file: &Utf8Path) -> Parts<'_> {
    let mut parts = parts(file.as_str());
    if let Some(name) = parts.last_mut() {
        *name = name.rsplit_once('.').map_or(*name, |(stem, _)| stem);
    }
    parts
}

pub(super) fn stem(file: &Utf8Path) -> &str {
    module(file).pop().unwrap_or_default()
}

pub(super) fn shared_end(a: &[&str], b: &[&str]) -> usize {
    a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}
