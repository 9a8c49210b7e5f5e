//! A project on disk: finding it, and reading and writing its files.

mod artifacts;
mod board;
mod checkout;
mod checks;
mod comparison;
mod conversation;
mod dependencies;
mod ground;
mod local;
mod papers;
mod proofs;
mod records;
mod rescue;
mod rules;
mod scan;
mod site;
mod syntax;
mod workshop;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::{Check, Config, detect};
use forge_core::layout;
use forge_core::pipeline::Stamp;

pub use self::board::Carried;
pub use self::checkout::Checkout;
pub use self::checks::{Running, Scope};
pub use self::comparison::{Manner, Rerun};
pub use self::conversation::{Conversation, DISPATCHES, Moment};
pub use self::dependencies::is_manifest;
pub use self::ground::Ground;
pub(crate) use self::site::Inspector;
pub use self::workshop::{Footing, Workshop};
use crate::effects::host::{self, Caller};
use crate::effects::store::Store;
use crate::effects::{files, git, tree};
use crate::{Error, Result};

/// A folder that Forge works in.
#[derive(Debug, Clone)]
pub struct Project {
    /// Absolute, with no symbolic link in it.
    pub root: Utf8PathBuf,
    /// What its checks need in their environment.
    environment: Vec<(String, String)>,
    store: std::sync::OnceLock<Store>,
    /// Whether it is Forge's own checkout, which may lack something that the person's has.
    is_borrowed: bool,
    /// For a workshop, the person's project. Its config holds there too, committed or not.
    lender: Option<Utf8PathBuf>,
}

impl Project {
    /// The folder itself, whether or not Forge has been set up in it.
    pub fn at(root: &Utf8Path) -> Self {
        Self {
            root: root.to_owned(),
            environment: Vec::new(),
            store: std::sync::OnceLock::new(),
            is_borrowed: false,
            lender: None,
        }
    }

    /// The nearest project at or above a resolved path.
    pub fn around(path: &Utf8Path) -> Option<Self> {
        path.ancestors()
            .find(|folder| layout::MARKERS.iter().any(|marker| folder.join(marker).exists()))
            .map(Self::at)
    }

    /// The same, where there must be one.
    pub fn find(folder: &Utf8Path) -> Result<Self> {
        Self::around(folder).ok_or_else(|| Error::NoProject(folder.to_owned()))
    }

    /// The same, or with none the repository or the folder itself, for commands that need no set-up.
    pub fn nearest(folder: &Utf8Path) -> Self {
        Self::around(folder).unwrap_or_else(|| {
            Self::at(&git::Repository::around(folder).map_or(folder.to_owned(), |found| found.top))
        })
    }

    /// Its store.
    pub fn store(&self) -> &Store {
        self.store.get_or_init(|| Store::of(&self.root))
    }

    /// The same project with a store of its own under this name, whose runs are not among the
    /// checkout's. Evidence and spend are still shared.
    pub(crate) fn aside(&self, name: &str) -> Self {
        let store = Store { own: self.store().own.join(name), ..self.store().clone() };
        Self { store: store.into(), ..self.clone() }
    }

    /// The text of one of its files, if it exists.
    pub fn read(&self, file: impl AsRef<Utf8Path>) -> Result<Option<String>> {
        files::read(&self.root.join(file))
    }

    /// Its settings. With no file, the defaults.
    pub fn config(&self) -> Result<Config> {
        if let Some(root) = &self.lender {
            return Self::at(root).config();
        }
        Config::read(&self.read(layout::CONFIG)?.unwrap_or_default())
            .map_err(Error::format(layout::CONFIG))
    }

    /// Its checks: the configured ones, or else the usual ones for its files.
    pub fn checks(&self, config: &Config) -> Result<Vec<Check>> {
        if config.checks.is_empty() {
            Ok(self.detect(&tree::list(&self.root)?))
        } else {
            Ok(config.checks.clone())
        }
    }

    /// The usual checks for these files of it.
    pub fn detect(&self, files: &[Utf8PathBuf]) -> Vec<Check> {
        detect::checks(detect::Survey {
            files,
            read: &|file| self.read(file).ok()?,
            has_tool: &|tool| host::find(tool).is_some(),
        })
    }

    /// Now, and who is acting.
    pub fn stamp(&self, caller: Caller) -> Stamp {
        let person = || {
            git::user(&self.root)
                .or_else(|| host::variable("USER"))
                .unwrap_or_else(|| "a person".into())
        };
        Stamp {
            at: host::now(),
            by: if caller == Caller::Agent { "agent".into() } else { person() },
        }
    }
}
