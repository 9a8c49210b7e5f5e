//! Reads a Bash command line for what it visibly writes and which programs it starts.

use camino::{Utf8Path, Utf8PathBuf};

/// What a command line would do, as far as its text shows.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Effects {
    /// The paths that it changes, in order of appearance.
    pub writes: Vec<Write>,
    /// The words of each simple command, unquoted, with assignments and wrappers such as `env` removed.
    pub commands: Vec<Vec<String>>,
}

/// One path that a command changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Write {
    /// Absolute. `..` and symbolic links are left for the caller to resolve.
    pub path: Utf8PathBuf,
    /// What happens to it.
    pub change: Change,
}

/// What happens to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// A file is created or its content changes.
    Content,
    /// The path is removed, with everything under it.
    Removal,
    /// Files whose names the command line does not show are written under this folder.
    Unpack,
}

/// Where a command line starts.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The shell's working directory, absolute.
    pub cwd: &'a Utf8Path,
    /// The value of an environment variable.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// The names in a folder, sorted, or `None` if the path is not a folder.
    pub list: &'a dyn Fn(&Utf8Path) -> Option<Vec<String>>,
}
