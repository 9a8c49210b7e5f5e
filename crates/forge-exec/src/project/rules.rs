//! A project's rule files, and the index of them that the hook reads for each tool call.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::layout;
use forge_core::pipeline::Stage;
use forge_core::rules::{Rule, Rules, is_rule_file};

use super::Project;
use crate::effects::{files, store};
use crate::{Error, Result};

/// Another version of Forge may read the same files differently.
const INDEX: &str = concat!("rules-", env!("CARGO_PKG_VERSION"), ".json");
/// How far down Cursor's folders are followed, which also ends a loop of links.
const MAX_DEPTH: usize = 6;

impl Project {
    /// Its rules, as they hold at its present stage. A file that is broken or unreadable is among
    /// them, with its problems.
    pub fn rules(&self) -> Result<Rules> {
        Ok(self.staged(self.read_rules(&self.rule_files()?)))
    }

    /// The same without their text, from an index that is kept until a rule's file changes.
    pub(crate) fn abridged_rules(&self) -> Result<Rules> {
        let files = self.rule_files()?;
        if files.is_empty() {
            return Ok(Rules::default());
        }
        let sources = Vec::from_iter(files.iter().map(|file| self.root.join(file)));
        let derive = || Ok(self.read_rules(&files).abridged());
        Ok(self.staged(store::derived(&self.store().own.join(INDEX), &sources, derive)?))
    }

    /// The rule in one of its files.
    pub(crate) fn rule(&self, file: &Utf8Path) -> Rule {
        match files::read(&self.root.join(file)) {
            Ok(Some(text)) => Rule::read(file, &text),
            Ok(None) => Rule::unreadable(file, "it is a link to nothing; mend or remove it".into()),
            Err(error) => Rule::unreadable(file, error.explained()),
        }
    }

    /// The stage being worked, if it has a pipeline.
    pub(crate) fn stage(&self) -> Result<Option<Stage>> {
        self.state()?.map(|state| Ok(self.position(&state)?.stage)).transpose()
    }

    fn read_rules(&self, files: &[Utf8PathBuf]) -> Rules {
        Rules::new(files.iter().map(|file| self.rule(file)).collect())
    }

    /// With a state that cannot be read, the rules of every stage hold.
    fn staged(&self, rules: Rules) -> Rules {
        match rules.depend_on_stage().then(|| self.stage()) {
            Some(Ok(stage)) => rules.at(stage),
            Some(Err(_)) | None => rules,
        }
    }

    fn rule_files(&self) -> Result<Vec<Utf8PathBuf>> {
        let mut found = Vec::new();
        self.gather(layout::RULES.into(), 0, &mut found)?;
        // Cursor's rules guard nothing, so a folder of them that cannot be read stops nothing.
        _ = self.gather(layout::CURSOR_RULES.into(), MAX_DEPTH, &mut found);
        found.sort_unstable_by(|a, b| a.as_str().cmp(b.as_str()));
        Ok(found)
    }

    fn gather(&self, folder: &Utf8Path, depth: usize, found: &mut Vec<Utf8PathBuf>) -> Result<()> {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        let entries = match self.root.join(folder).read_dir_utf8() {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(()),
            other => other.map_err(Error::io("read", folder))?,
        };
        for entry in entries.flatten() {
            let path = folder.join(entry.file_name());
            let Ok(kind) = entry.file_type() else { continue };
            if !kind.is_dir() && is_rule_file(&path) {
                found.push(path);
            } else if !kind.is_file() && depth > 0 {
                _ = self.gather(&path, depth - 1, found);
            }
        }
        Ok(())
    }
}
