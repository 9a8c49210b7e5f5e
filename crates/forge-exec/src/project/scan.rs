//! Searches a project's source files and commits for the requirements that they cite.

use std::fs::File;
use std::io::Read;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::layout;
use forge_gates::catalog::Catalog;
use forge_gates::id::Id;
use forge_gates::links::{self, Commit, FileLinks};
use forge_gates::plan::{Plan, Task};
use forge_gates::spec::Spec;
use rayon::prelude::*;

use super::Project;
use crate::Result;
use crate::effects::files;
use crate::effects::git::{self, Repository};

/// How much of a source file is searched. Anything longer is generated.
const MAX_SOURCE_BYTES: u64 = 8 << 20;

impl Project {
    /// What each of these files cites, in their order. A project inside this one has its own IDs.
    pub(crate) fn scan(&self, paths: &[Utf8PathBuf], catalog: &Catalog) -> Vec<FileLinks> {
        let nested = paths.iter().filter_map(|path| {
            layout::MARKERS.iter().find_map(|marker| path.as_str().strip_suffix(marker))
        });
        let mut skipped: Vec<_> = nested.filter(|root| root.ends_with('/')).collect();
        skipped.extend(["spikes/", ".claude/"]);
        let is_source = |path: &Utf8Path| {
            !links::is_document(path)
                && layout::is_in_tree(path)
                && !skipped.iter().any(|root| path.as_str().starts_with(root))
        };
        let scan = |bytes: &mut Vec<u8>, path: &Utf8PathBuf| {
            bytes.clear();
            is_source(path)
                .then(|| File::open(self.root.join(path)))?
                .ok()?
                .take(MAX_SOURCE_BYTES)
                .read_to_end(bytes)
                .ok()?;
            let is_binary = bytes[..bytes.len().min(512)]
                .chunks_exact(2)
                .fold(false, |any, pair| any | (pair == [0, 0]));
            FileLinks::scan(path, &files::decode(Some(bytes).filter(|_| !is_binary)?), catalog)
        };
        paths
            .par_iter()
            .with_min_len(64)
            .map_init(|| Vec::with_capacity(1 << 16), scan)
            .flatten_iter()
            .collect()
    }

    /// The commits that may cite a requirement or a task.
    pub(crate) fn commits(&self, spec: &Spec, plan: &Plan) -> Result<Vec<Commit>> {
        let tasks = plan.tasks.iter().filter(|task| task.has_id()).map(|task| &task.id);
        let ids = spec.requirements.iter().map(|requirement| &requirement.id).chain(tasks);
        let mut prefixes: Vec<_> = ids
            .filter(|id| !id.family().is_empty())
            .map(Id::stem)
            .chain(spec.catalog.nouns().iter().copied())
            .map(str::to_owned)
            // The start of a scope is enough, and git tries each pattern on each commit.
            .chain(plan.tasks.iter().filter_map(Task::scope).map(|it| it.chars().take(2).collect()))
            .collect();
        prefixes.sort();
        prefixes.dedup();
        if prefixes.is_empty() || Repository::around(&self.root).is_none() {
            return Ok(Vec::new());
        }
        git::commits_naming(&self.root, &prefixes)
    }
}
