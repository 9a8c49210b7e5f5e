//! A project's docs with all that they are held against, read once and scanned as often as needed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::layout;
use forge_gates::docs::{
    Finding, Genre, History, Page, Scan, Scripts, Search, Sightings, Survey, Suspect, Tree,
};
use forge_gates::links;
use rayon::prelude::*;

use super::history::Past;
use super::memory;
use crate::Result;
use crate::effects::{files, git, tree};
use crate::project::Project;

/// A longer doc or source file was not written by hand.
const MOST_BYTES: u64 = 2 << 20;

pub(super) struct Corpus<'a> {
    project: &'a Project,
    /// What git does not ignore.
    files: Vec<Utf8PathBuf>,
    /// As they would be with the changes made so far.
    pub pages: BTreeMap<String, Page>,
    /// The docs that git does not keep.
    pub private: BTreeSet<Utf8PathBuf>,
    pub notes: Vec<String>,
    history: History,
    scripts: Scripts,
    remote: Option<String>,
    repeated_lessons: Vec<Finding>,
}

impl<'a> Corpus<'a> {
    /// Reads the docs, while `past` asks git.
    pub fn gather(
        project: &'a Project,
        past: impl FnOnce() -> Result<Past> + Send,
    ) -> Result<Self> {
        let remote = || git::run(&project.root, &["config", "remote.origin.url"]).ok();
        // That thread mostly waits, and so takes no place in the pool.
        let (corpus, (past, remote)) = std::thread::scope(|scope| {
            let asked = scope.spawn(|| (past(), remote()));
            (Self::read(project), asked.join().expect("reading history does not panic"))
        });
        let (mut corpus, Past { history, deleted, note }) = (corpus?, past?);
        let deleted = BTreeSet::from_iter(
            deleted.iter().map(String::as_str).filter(|it| !project.root.join(it).exists()),
        );
        corpus.files.retain(|it| !deleted.contains(it.as_str()));
        corpus.notes.extend(note);
        Ok(Self { history, remote, ..corpus })
    }

    fn read(project: &'a Project) -> Result<Self> {
        let (root, files) = (&project.root, tree::list(&project.root)?);
        let mut docs =
            BTreeMap::from_iter(files.iter().filter_map(|it| Some((it.as_str(), Genre::of(it)?))));
        let folders = BTreeSet::from_iter(
            docs.keys().flat_map(|it| it.match_indices('/').map(|(at, _)| &it[..=at])),
        );
        let nested =
            Vec::from_iter(folders.into_iter().filter(|it| root.join(it).join(".git").exists()));
        docs.retain(|file, _| !nested.iter().any(|it| file.starts_with(it)));
        let (others, mut private) = (memory::private_files(project), BTreeSet::new());
        for (file, genre) in &others {
            private.extend(docs.insert(file.as_str(), *genre).is_none().then(|| file.clone()));
        }
        // A link to another doc is not a second copy of it.
        let read = |(file, genre): (&str, Genre)| {
            let path = root.join(file);
            let size = path.symlink_metadata().ok().filter(|it| it.is_file())?.len();
            Some(match size > MOST_BYTES {
                true => Err(format!("{file} was not read: it is over {} MB", MOST_BYTES >> 20)),
                false => match std::fs::read(&path) {
                    Ok(bytes) => {
                        let text = String::from_utf8(bytes)
                            .unwrap_or_else(|it| files::decode(it.as_bytes()).into_owned());
                        Ok((file.to_owned(), Page::read(file.into(), genre, text)))
                    }
                    Err(cause) => Err(format!("{file} was not read: {cause}")),
                },
            })
        };
        let (mut pages, mut notes) = (BTreeMap::new(), Vec::new());
        for page in Vec::from_iter(docs).into_par_iter().filter_map(read).collect::<Vec<_>>() {
            page.map_or_else(|note| notes.push(note), |(file, page)| _ = pages.insert(file, page));
        }
        let mut scripts = Scripts::default();
        for file in files.iter().filter(|it| Scripts::are_in(it)) {
            scripts.add(file, &project.read(file).ok().flatten().unwrap_or_default());
        }
        let repeated =
            pages.get(layout::LESSONS).map(|it| memory::repeated_lessons(project, &it.text));
        let repeated_lessons = repeated.transpose().unwrap_or_else(|error| {
            notes.push(format!("the lessons were not compared: {error}"));
            None
        });
        let repeated_lessons = repeated_lessons.unwrap_or_default();
        Ok(Self {
            project,
            files,
            pages,
            private,
            notes,
            history: History::default(),
            scripts,
            remote: None,
            repeated_lessons,
        })
    }

    /// Sorts the docs. If one has just been rewritten, it is given with its earlier text.
    pub fn scan(&self, rewritten: Option<(&Utf8Path, &str)>) -> Result<Scan> {
        let paths = self.files.iter().chain(&self.private).map(|it| it.as_str());
        let tree = Tree::new(self.project.root.as_str(), paths, self.remote.as_deref());
        let survey = Survey::new(self.pages.values(), &tree, &self.history, &self.scripts);
        let read = |page: &Page| match rewritten {
            Some((file, earlier)) if file == page.file => survey.read_rewritten(page, earlier),
            _ => survey.read(page),
        };
        let readings: Vec<_> =
            Vec::from_iter(self.pages.values()).into_par_iter().map(|it| (it, read(it))).collect();
        let suspects = Vec::from_iter(readings.iter().flat_map(|(_, it)| &it.suspects));
        let (words, paths) = rayon::join(
            || self.words(suspects.iter().flat_map(|it| it.words())),
            || self.paths(&suspects),
        );
        let others = BTreeMap::from([(layout::LESSONS.into(), self.repeated_lessons.clone())]);
        let mut scan = Scan::of(readings, &Sightings { words, paths: paths? }, others);
        scan.spare(&self.words(scan.doomed()));
        Ok(scan)
    }

    /// Which of some words the code has.
    fn words<'w>(&self, words: impl Iterator<Item = &'w str>) -> BTreeSet<String> {
        let Some(search) = Search::new(words) else {
            return BTreeSet::new();
        };
        let look = |(search, bytes): &mut (Search<'w>, Vec<u8>), file: &Utf8PathBuf| {
            let is_code = !links::is_document(file) && !file.as_str().starts_with(".forge/");
            let mut opened =
                is_code.then(|| File::open(self.project.root.join(file)))?.ok()?.take(MOST_BYTES);
            bytes.clear();
            opened.read_to_end(bytes).ok()?;
            let found =
                search.in_code(Some(&*bytes).filter(|it| !it[..it.len().min(512)].contains(&0))?);
            Some(Vec::from_iter(found.into_iter().map(str::to_owned)))
        };
        let files = self.files.par_iter().with_min_len(256);
        files
            .map_init(|| (search.clone(), Vec::with_capacity(1 << 16)), look)
            .flatten_iter()
            .flatten_iter()
            .collect()
    }

    /// Which of the suspects' paths are there after all, or would be ignored if they were.
    fn paths(&self, suspects: &[&Suspect]) -> Result<BTreeSet<String>> {
        let root = &self.project.root;
        // What lies behind a link, or in a submodule that is not checked out, cannot be told.
        let is_opaque = |folder: &Utf8Path| {
            let folder = root.join(folder);
            folder.is_symlink()
                || (root.join(".gitmodules").exists()
                    && files::list(&folder).is_some_and(|it| it.is_empty()))
        };
        let is_there = |path: &&str| {
            let mut folders =
                Utf8Path::new(path).ancestors().skip(1).filter(|it| it.is_relative() && *it != "");
            root.join(path).exists()
                || layout::is_byproduct((*path).into())
                || folders.any(is_opaque)
        };
        let asked = BTreeSet::from_iter(suspects.iter().filter_map(|it| it.path.as_deref()));
        let (mut seen, rest): (BTreeSet<_>, BTreeSet<_>) = asked.into_iter().partition(is_there);
        let rest =
            rest.into_iter().filter(|it| Utf8Path::new(it).is_relative() && !it.contains('\0'));
        let input = String::from_iter(rest.map(|it| format!("./{it}\0./{it}/\0")));
        let mut command = git::command(root);
        command.args(["check-ignore", "--no-index", "-z", "--stdin"]);
        // It fails where it finds none, and outside a repository.
        let ignored = match input.is_empty() {
            true => String::new(),
            false => git::output(git::feed(&mut command, input)?).unwrap_or_default(),
        };
        seen.extend(
            ignored
                .split_terminator('\0')
                .map(|it| it.trim_start_matches("./").trim_end_matches('/')),
        );
        Ok(seen.into_iter().map(str::to_owned).collect())
    }
}
