//! Reads a Bash command line for what it visibly writes and which programs it starts.
//!
//! The text is parsed into a tree, and the tree is walked much as Bash would run it, with a mark in
//! place of every value that the text does not show. What rests on such a value is left out.

mod builtin;
mod call;
mod disk;
mod expansion;
mod find;
mod inline;
mod interpreter;
mod mark;
mod parser;
mod pattern;
mod token;
mod transfer;
mod vcs;
mod walk;
mod word;
mod wrapper;
mod writer;

#[cfg(test)]
mod tests;

use camino::{Utf8Path, Utf8PathBuf};

/// How far commands, substitutions and brackets may nest. What lies deeper is not read.
const MAX_DEPTH: usize = 48;

/// Reports what `command`, the text of one Bash call, visibly writes and runs.
///
/// Any text is accepted, and the work is linear in its length. Conditions are not evaluated: every
/// branch counts. A path that cannot be known is left out, unless only the stem of its last part is
/// unknown: `src/$name.rs` is reported as `src/_.rs`. In [`Effects::commands`] an unknown piece is
/// `_` as well, globs stay as typed, and a program goes by its file name.
///
/// ```
/// use forge_core::shell::{Context, read};
///
/// let context = Context { cwd: "/app".into(), variable: &|_| None, list: &|_| None };
/// let effects = read("cd src && echo 'a > b' | sudo tee lib.rs", context);
/// assert_eq!(effects.writes[0].path, "/app/src/lib.rs");
/// assert_eq!(effects.commands[2], ["tee", "lib.rs"]);
/// ```
pub fn read(command: &str, context: Context<'_>) -> Effects {
    let mut shell = walk::Shell::new(context, command.len());
    shell.script(command);
    Effects {
        texts: std::mem::take(&mut shell.disk.texts),
        writes: shell.disk.into_writes(),
        commands: shell.commands,
        wrappers: shell.wrappers,
    }
}

/// What a command line would do, as far as its text shows.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Effects {
    /// The paths that it changes, in order of appearance.
    pub writes: Vec<Write>,
    /// The words of each simple command, unquoted, with assignments and wrappers such as `env` removed.
    pub commands: Vec<Vec<String>>,
    /// Each wrapper that was removed, with all that follows it.
    pub wrappers: Vec<Vec<String>>,
    /// What it shows of the content that it writes: heredocs, and the output of `echo` and `printf`.
    pub texts: Vec<Text>,
}

/// Text that a command puts in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    /// The file, as [`Write::path`] gives it.
    pub path: Utf8PathBuf,
    /// The text, with `_` for each unknown piece.
    pub text: String,
    /// How it gets there.
    pub landing: Landing,
}

/// What becomes of a file's content when text is put in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Landing {
    /// The text takes its place.
    Replace,
    /// The text follows it.
    Append,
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
