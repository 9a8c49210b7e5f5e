//! Where a report is written.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::layout::{self, Zone};

use crate::effects::files::{self, Part};
use crate::project::Project;
use crate::{Error, Result};

/// A file that a report may replace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Destination(Utf8PathBuf);

impl Destination {
    /// The page's usual place: in the store, which is no part of the tree.
    pub fn usual(project: &Project) -> Self {
        Self(project.store().own.join("report.html"))
    }

    /// The file at an absolute path, unless writing there would lose something. An earlier report, which
    /// may be replaced, is known by its `opening`.
    pub fn named(project: &Project, path: Utf8PathBuf, opening: &str) -> Result<Self> {
        let real = files::resolve(&path);
        let owner = Project::around(&real).map_or_else(|| project.root.clone(), |it| it.root);
        let is_guarded = real.starts_with(&project.store().shared)
            || (real.strip_prefix(owner))
                .is_ok_and(|inner| matches!(layout::zone(inner), Zone::Record | Zone::Setting));
        let start = path.is_file().then(|| files::read_part(&path, Part::First(opening.len())));
        let start = start.transpose()?.flatten().unwrap_or_default();
        let problem = match () {
            () if path.is_dir() || path.as_str().ends_with('/') => "is a folder",
            () if is_guarded => "is one of Forge's records or settings",
            () if !start.is_empty() && start != opening => {
                "holds something other than such a report"
            }
            () => return Ok(Self(path)),
        };
        Err(Error::usage(format!("{path} {problem}"), "name another file for the report"))
    }

    /// Its path.
    pub fn path(&self) -> &Utf8Path {
        &self.0
    }

    /// Writes it in place, since it may be a pipe, a device, or a file that a CI runner has mounted.
    pub fn write(&self, text: &str) -> Result<()> {
        let made = self.0.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.and_then(|()| std::fs::write(&self.0, text)).map_err(Error::io("write", &self.0))
    }
}
