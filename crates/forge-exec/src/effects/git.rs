//! Asks git, through its command line.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::evidence::state::ObjectId;
use forge_gates::links::Commit;

use super::files;
use crate::{Error, Result};

/// What a git hook or an alias sets to point git at one repository. Forge and the checks that it
/// runs work in others too.
pub(crate) const LOCATING_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];
/// How many commits that cite something are read, newest first.
const MAX_COMMITS: &str = "--max-count=5000";

/// The repository around a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repository {
    /// The top of its working tree.
    pub top: Utf8PathBuf,
    /// The git directory that all its worktrees share.
    pub common: Utf8PathBuf,
}

impl Repository {
    /// Finds it from the files alone, since a hook cannot afford to start git.
    pub fn around(folder: &Utf8Path) -> Option<Self> {
        let pointer = |file: &Utf8Path, prefix: &str| {
            let text = files::read(file).ok()??;
            Some(files::resolve(&file.parent()?.join(text.strip_prefix(prefix)?.trim())))
        };
        folder.ancestors().find_map(|top| {
            let entry = top.join(".git");
            let own =
                if entry.metadata().ok()?.is_dir() { entry } else { pointer(&entry, "gitdir:")? };
            Some(Self {
                top: top.to_owned(),
                common: pointer(&own.join("commondir"), "").unwrap_or(own),
            })
        })
    }
}

/// A git command in a folder, which takes no lock that it can do without.
pub fn command(folder: &Utf8Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
    LOCATING_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    command
}

/// What a git command prints, less the final line end.
pub fn output(command: &mut Command) -> Result<String> {
    let mut text = String::from_utf8(bytes(command)?)
        .unwrap_or_else(|bytes| String::from_utf8_lossy(bytes.as_bytes()).into_owned());
    text.truncate(text.trim_end_matches('\n').len());
    Ok(text)
}

/// Gives a git command its input.
pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Result<&mut Command> {
    let file = tempfile::tempfile()
        .and_then(|mut file| file.write_all(input.as_ref()).and(file.rewind()).map(|()| file));
    Ok(command.stdin(file.map_err(Error::io("write", "a temporary file"))?))
}

/// What a git command prints.
pub fn bytes(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|cause| Error::Start { program: "git".into(), cause })?;
    if !output.status.success() {
        let name = command
            .get_args()
            .map(|word| word.to_string_lossy())
            .find(|word| !word.starts_with('-') && !word.contains('='));
        let stderr = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        return Err(Error::Git { command: name.unwrap_or_default().into_owned(), stderr });
    }
    Ok(output.stdout)
}

/// Runs git with these arguments in a folder.
pub fn run(folder: &Utf8Path, arguments: &[&str]) -> Result<String> {
    output(command(folder).args(arguments))
}

/// The name that git would put on a commit here.
pub fn user(folder: &Utf8Path) -> Option<String> {
    run(folder, &["config", "user.name"]).ok().filter(|name| !name.is_empty())
}

/// The commit that a revision names.
pub fn commit(folder: &Utf8Path, revision: &str) -> Result<ObjectId> {
    lookup(
        folder,
        &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")],
        revision,
    )
}

/// The commit at which HEAD's history left a revision's.
pub fn fork_point(folder: &Utf8Path, revision: &str) -> Result<ObjectId> {
    lookup(folder, &["merge-base", "--end-of-options", revision, "HEAD"], revision)
}

fn lookup(folder: &Utf8Path, arguments: &[&str], revision: &str) -> Result<ObjectId> {
    run(folder, arguments).map(|hex| ObjectId::new(&hex)).map_err(|error| match error {
        Error::Git { .. } => Error::UnknownRevision(revision.to_owned()),
        other => other,
    })
}

/// The default branch, and the latest commit that HEAD shares with it, here or at its remote. On that
/// branch itself only the remote counts.
pub fn default_branch(folder: &Utf8Path) -> Result<Option<(String, ObjectId)>> {
    const USUAL: [&str; 4] = ["main", "master", "trunk", "develop"];
    let list = |names: &[&str]| {
        let patterns = names
            .iter()
            .flat_map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/*/{name}")]);
        output(
            command(folder)
                .args([
                    "for-each-ref",
                    "--format=%(HEAD)%(refname) %(symref)",
                    "refs/remotes/origin/HEAD",
                ])
                .args(patterns),
        )
    };
    let mut listed = list(&USUAL)?;
    let declared = listed
        .lines()
        .find_map(|line| Some(line.split_once("/HEAD refs/remotes/origin/")?.1.to_owned()));
    if let Some(name) = declared.as_deref().filter(|name| !USUAL.contains(name)) {
        listed = list(&[name])?;
    }
    let called = |name: &str| -> Vec<_> {
        listed
            .lines()
            .filter_map(|line| line.strip_suffix(' '))
            .filter(|line| line.ends_with(&format!("/{name}")))
            .collect()
    };
    let found =
        declared.as_deref().into_iter().chain(USUAL).map(called).find(|found| !found.is_empty());
    let others: Vec<_> = found.iter().flatten().filter_map(|line| line.strip_prefix(' ')).collect();
    let Some(first) = others.first() else { return Ok(None) };
    let name = first.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
    // Histories that never met have no such commit.
    let shared = output(command(folder).args(["merge-base", "HEAD"]).args(&others)).ok();
    Ok(shared.map(|hex| (name.to_owned(), ObjectId::new(&hex))))
}

/// The commits whose messages have any of these words, with the files that they changed under a folder.
pub fn commits_naming(folder: &Utf8Path, words: &[String]) -> Result<Vec<Commit>> {
    let mut log = command(folder);
    log.args([
        "log",
        "--no-merges",
        "--no-renames",
        "--no-show-signature",
        "--relative",
        "--name-only",
        "-z",
        "-F",
        MAX_COMMITS,
    ]);
    log.args(["--format=%x01%h%x02%B%x02", "--ignore-missing"])
        .args(words.iter().map(|word| format!("--grep={word}")))
        .args(["HEAD", "--"]);
    let commit = |record: &str| {
        let (hash, rest) = record.split_once('\u{2}')?;
        let (message, files) = rest.rsplit_once('\u{2}')?;
        let files = files
            .split('\0')
            .map(|file| file.trim_start_matches('\n'))
            .filter(|file| !file.is_empty());
        Some(Commit {
            hash: hash.to_owned(),
            message: message.to_owned(),
            files: files.map(Utf8PathBuf::from).collect(),
        })
    };
    Ok(output(&mut log)?.split('\u{1}').filter_map(commit).collect())
}
