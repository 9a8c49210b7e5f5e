//! Keeps Forge's files out of git, for one person in a team's repository.

use camino::Utf8PathBuf;
use forge_core::layout;
use forge_core::pipeline::Stage;

use super::Project;
use crate::effects::{files, git};
use crate::{Error, Result};

const HEADING: &str = "# Forge's files here are local. To share them, remove these lines.";
const OWN: &str = ".forge/.gitignore";
const PIPELINE: &str = "pipeline/.gitignore";

impl Project {
    /// Whether git is told to ignore Forge's files.
    pub(crate) fn is_local(&self) -> bool {
        self.hides(OWN)
    }

    /// The files that must be written for git to ignore all of Forge's.
    pub(crate) fn left_to_hide(&self) -> impl Iterator<Item = &str> {
        [OWN, PIPELINE].into_iter().filter(|file| !self.hides(file))
    }

    fn hides(&self, file: &str) -> bool {
        self.read(file).is_ok_and(|text| text.is_some_and(|text| text.contains(HEADING)))
    }

    /// Refuses a project whose Forge files the team shares, since git ignores no tracked file.
    pub(crate) fn may_be_local(&self) -> Result<()> {
        let tracked = || {
            git::run(&self.root, &["ls-files", "--", layout::CONFIG, layout::STATE, OWN, PIPELINE])
        };
        match self
            .repository()
            .ok()
            .map(|_| tracked())
            .transpose()?
            .unwrap_or_default()
            .lines()
            .next()
        {
            Some(file) => Err(Error::usage(
                format!("git tracks {file}, which `--local` would have to change or hide"),
                "run the command without `--local`",
            )),
            None => Ok(()),
        }
    }

    /// Has git ignore `.forge/`, by a file that ignores itself, and gives that file if it is new.
    pub(crate) fn hide_settings(&self) -> Result<Option<Utf8PathBuf>> {
        self.ignore(OWN, "*".into())
    }

    /// The same for the pipeline. Its folder may hold the team's code too, so only Forge's names are listed.
    pub(crate) fn hide_pipeline(&self) -> Result<Option<Utf8PathBuf>> {
        let names = [
            ".gitignore",
            ".gitattributes",
            "state.md",
            "decisions.md",
            "reflections.md",
            "cycles",
        ];
        let patterns: Vec<_> = names
            .into_iter()
            .chain(Stage::all().map(Stage::name))
            .map(|name| format!("/{name}"))
            .collect();
        self.ignore(PIPELINE, patterns.join("\n"))
    }

    fn ignore(&self, file: &str, patterns: String) -> Result<Option<Utf8PathBuf>> {
        let known = self.read(file)?;
        if !known.as_ref().is_some_and(|text| text.contains(HEADING)) {
            files::append(&self.root.join(file), &format!("{HEADING}\n{patterns}"))?;
        }
        Ok(known.is_none().then(|| file.into()))
    }
}
