//! Finds and reads the specs and task lists that a project keeps in places of its own.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::papers::Papers;
use forge_core::layout;
use forge_gates::discovery::{self, Foreign, Found};
use forge_gates::markdown::Document;
use rayon::prelude::*;

use super::Project;
use crate::effects::{files, tree};
use crate::{Error, Result};

impl Project {
    /// Those of its files that are the product's code, tests and build settings.
    pub(crate) fn sources(&self, paths: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
        // spec-kit and its like keep their own scripts in hidden folders.
        let is_own = |path: &&Utf8PathBuf| {
            !path.iter().any(|part| part.starts_with('.'))
                && discovery::foreign(path).all(|reason| reason != Foreign::Vendored)
        };
        paths.iter().filter(|path| layout::is_source(path)).filter(is_own).cloned().collect()
    }

    /// The files that these patterns name, whether or not git ignores them.
    pub(crate) fn expand(&self, papers: &Papers) -> Result<Vec<Utf8PathBuf>> {
        let mut found = Vec::new();
        for pattern in papers.patterns() {
            let stem = Papers::stem(pattern);
            let mut near =
                if stem == "" { tree::list(&self.root)? } else { self.files_under(stem) };
            near.retain(|file| Papers::matches(pattern, file) && !found.contains(file));
            found.extend(near);
        }
        Ok(found)
    }

    /// The files at or under a path, from the root, whether or not git ignores them.
    pub(crate) fn files_under(&self, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        let found = files::under(&self.root.join(path));
        found
            .iter()
            .filter_map(|file| Some(file.strip_prefix(&self.root).ok()?.to_owned()))
            .collect()
    }

    /// The specs and task lists among its files, and in the usual folders that git ignores.
    pub(crate) fn discover(&self, paths: &[Utf8PathBuf]) -> Vec<Found> {
        let is_listed = |folder: &str| paths.iter().any(|path| path.as_str().starts_with(folder));
        let unlisted = discovery::FOLDERS
            .iter()
            .filter(|folder| self.root.join(folder).is_dir() && !is_listed(folder));
        let ignored: Vec<_> =
            unlisted.flat_map(|folder| self.files_under(folder.as_ref())).collect();
        let mut found = discovery::discover(paths.iter().chain(&ignored));
        let is_nested = |path: &Utf8Path| {
            let mut folders = path.ancestors().skip(1).filter(|folder| *folder != "");
            folders.any(|folder| {
                layout::MARKERS.iter().any(|marker| self.root.join(folder).join(marker).exists())
            })
        };
        found.retain(|found| !is_nested(&found.path));
        found
    }

    /// Why a path that a person named gives no document, with those that would.
    pub(crate) fn no_document(&self, path: &Utf8Path) -> Error {
        let problem = if self.root.join(path).is_dir() {
            format!("there is no Markdown file in {path}")
        } else {
            format!("there is no file {path}")
        };
        let found = self.discover(&tree::list(&self.root).unwrap_or_default());
        let alike = found.iter().find(|it| it.path.file_name() == path.file_name());
        let hint = match alike.or(found.first()) {
            Some(Found { path, .. }) => {
                format!("name one that exists, such as {path}, or none to read all that are found")
            }
            None => "check the path, which starts from the current folder".into(),
        };
        Error::usage(problem, hint)
    }

    /// The text and structure of several documents as one, each with its own feature.
    pub(crate) fn documents(&self, paths: &[Utf8PathBuf]) -> Result<Option<(String, Document)>> {
        let read = |path: &Utf8PathBuf| {
            Ok(self
                .document(path)?
                .map(|(text, read)| (text, read.of_feature(discovery::feature(path)))))
        };
        let read: Vec<_> = paths.par_iter().map(read).collect::<Result<_>>()?;
        Ok(read
            .into_iter()
            .flatten()
            .reduce(|(all, whole), (text, next)| (all + "\n" + &text, whole.join(next))))
    }
}
