//! What spares a run from doing work again: kept results, and knowing which files its journal is about.

use std::sync::Mutex;

use camino::Utf8PathBuf;
use forge_core::flow::patch::Patch;
use forge_dag::flow::{Cache, Kept};
use forge_gates::digest::Digest;

use crate::Result;
use crate::effects::tree::Snapshot;
use crate::effects::{git, store};
use crate::engine::Run;
use crate::project::Project;

const RESULTS_KEPT: usize = 5000;
/// Starts the key of a step that says to which epoch a state of the files belongs.
const FILES: &str = "files ";
/// Starts the key of a command that runs among the project's own files.
pub(super) const IN_PLACE: &str = "in place ";

/// The results that a repository keeps from run to run.
pub(super) struct Reuse<'a> {
    project: &'a Project,
    run: &'a Run,
    /// The standing rules, which agents with tools are told.
    rules: String,
    /// The files as they were before the run's own commands changed any. Steps that see the files
    /// have it in their keys, so they are done again if someone else changed one meanwhile.
    pub epoch: Digest,
    /// Whether what the journal replays was found on the files as they now are.
    is_current: bool,
    noting: Mutex<()>,
}

impl<'a> Reuse<'a> {
    pub fn open(project: &'a Project, run: &'a Run, rules: String) -> Result<Self> {
        let (now, steps) = (digest(project, &rules)?, run.steps());
        // A command that was cut short left no record of what it changed.
        let mut cut_short = steps.iter().filter(|step| step.done.is_none());
        let own = cut_short.rfind(|step| step.key.starts_with(IN_PLACE));
        let own = own.and_then(|step| step.key[IN_PLACE.len()..].split(' ').next()?.parse().ok());
        let epoch = run.step(&format!("{FILES}{now}"), || Ok(own.unwrap_or(now)))?;
        let reuse =
            Self { project, run, rules, epoch, is_current: epoch == now, noting: Mutex::new(()) };
        store::prune(&reuse.folder(), RESULTS_KEPT).map(|()| reuse)
    }

    /// Records that the files are as one of the run's own commands left them.
    pub fn note_files(&self) -> Result<()> {
        let _alone = self.noting.lock();
        let key = format!("{FILES}{}", digest(self.project, &self.rules)?);
        self.run.step(&key, || Ok(self.epoch)).map(drop)
    }

    fn folder(&self) -> Utf8PathBuf {
        self.project.store().shared.join("flow-results")
    }

    /// Git drops a tree that no ref holds.
    fn has(&self, change: &str) -> bool {
        let exists = |tree: &str| git::run(&self.project.root, &["cat-file", "-e", tree]).is_ok();
        Patch::named(change).is_some_and(|it| exists(it.from.as_str()) && exists(it.to.as_str()))
    }
}

impl Cache for Reuse<'_> {
    fn tree(&self) -> Option<String> {
        digest(self.project, &self.rules).ok().map(|digest| digest.to_string())
    }

    fn look_up(&self, digest: &str) -> Option<Kept> {
        let kept: Kept = store::load(&self.folder().join(digest))?;
        kept.change.as_deref().is_none_or(|change| self.has(change)).then_some(kept)
    }

    fn keep(&self, digest: &str, result: &Kept) {
        if self.is_current {
            // A store that cannot be written only makes the next run dearer.
            _ = store::save(&self.folder().join(digest), result);
        }
    }
}

/// Forge's own folder is left out, or a change to one node or one cap would run every node again.
fn digest(project: &Project, rules: &str) -> Result<Digest> {
    let files = Snapshot::take(&project.root, project.store())?;
    let files = files.digest(|path| !path.starts_with(".forge"));
    Ok(Digest::of_parts([&files.to_bytes(), rules.as_bytes()]))
}
