//! Reads what the project has lost from git. What commits show is kept, so each is read once.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use forge_core::evidence::state::ObjectId;
use forge_gates::docs::{History, Reader, SOURCES};
use serde::{Deserialize, Serialize};

use crate::effects::git::{self, Repository};
use crate::effects::{files, host};
use crate::project::Project;
use crate::{Error, Result};

/// How many commits are read for the files that they moved or deleted, and how many for their lines.
const FOR_PATHS: &str = "--max-count=20000";
const FOR_LINES: &str = "--max-count=2000";
/// A diff as the reader expects it, whatever the person's settings.
const PLAIN: [&str; 9] = [
    "--relative",
    "--find-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules",
    "--inter-hunk-context=0",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

/// What history shows.
#[derive(Debug, Default)]
pub(super) struct Past {
    pub history: History,
    /// The files that are deleted, though git may still list them.
    pub deleted: Vec<String>,
    /// Why it may not show all.
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    /// The version of Forge that read it.
    reader: String,
    head: String,
    is_shallow: bool,
    is_whole: bool,
    history: History,
}

/// All that was lost, up to the files as they are.
pub(super) fn whole(project: &Project) -> Result<Past> {
    let head = Repository::around(&project.root).zip(git::commit(&project.root, "HEAD").ok());
    let Some((repository, head)) = head else {
        return Ok(Past {
            note: Some("there is no git history here, so little but links could be checked".into()),
            ..Past::default()
        });
    };
    let is_shallow = repository.common.join("shallow").exists();
    let (kept, uncommitted) = rayon::join(
        || committed(project, head.as_str(), is_shallow),
        || {
            read(
                project,
                &["diff-index", "--raw", "--patch", "-U0", "--diff-filter=DMR", "HEAD", "--"],
            )
        },
    );
    let (Kept { mut history, is_whole, .. }, (uncommitted, _)) = (kept?, uncommitted?);
    let deleted: Vec<_> = uncommitted.paths().map(str::to_owned).collect();
    history.extend(uncommitted);
    // Git sees a move to a file that is not yet added only in a tree that has that file.
    if !deleted.is_empty()
        && let Ok(now) = project.worktree().and_then(|it| it.snapshot())
    {
        let moves =
            ["diff-tree", "-r", "--raw", "--diff-filter=R", head.as_str(), now.tree.as_str()];
        history.extend(read(project, &moves)?.0);
    }
    let note = "this clone lacks some of its history, so some stale names may be missed";
    Ok(Past { history, deleted, note: (is_shallow || !is_whole).then(|| note.into()) })
}

/// What was lost from one tree to another.
pub(super) fn between(project: &Project, from: &ObjectId, to: &ObjectId) -> Result<Past> {
    let (history, _) =
        read(project, &["diff-tree", "-r", "--raw", "--patch", "-U0", from.as_str(), to.as_str()])?;
    Ok(Past { deleted: history.paths().map(str::to_owned).collect(), history, note: None })
}

fn committed(project: &Project, head: &str, is_shallow: bool) -> Result<Kept> {
    let (file, reader) = (project.store().own.join("docs/history"), env!("CARGO_PKG_VERSION"));
    let kept = std::fs::read(&file).ok().and_then(|it| postcard::from_bytes::<Kept>(&it).ok());
    let is_behind =
        |old: &str| git::run(&project.root, &["merge-base", "--is-ancestor", old, head]).is_ok();
    let (range, mut history, mut is_whole) =
        match kept.filter(|it| it.reader == reader && it.is_shallow == is_shallow) {
            Some(kept) if kept.head == head => return Ok(kept),
            Some(kept) if is_behind(&kept.head) => {
                (format!("{}..{head}", kept.head), kept.history, kept.is_whole)
            }
            _ => {
                host::narrate("reading the history; later scans read only new commits");
                (head.to_owned(), History::default(), true)
            }
        };
    let log = |options: &[&str], paths: &[&str]| {
        let common = [
            "log",
            "--first-parent",
            "--diff-merges=first-parent",
            "--no-show-signature",
            "--no-notes",
            "--format=%x01%h",
        ];
        read(project, &[&common, options, &[&range, "--"], paths].concat())
    };
    let moves = |renames| log(&["--raw", "--diff-filter=DR", renames, FOR_PATHS], &[]);
    let (paths, lines) = rayon::join(
        // Finding a rename takes the files' contents, which a partial clone lacks.
        || match moves("--find-renames")? {
            (found, false) => {
                let (mut all, _) = moves("--no-renames")?;
                all.extend(found);
                Ok::<_, Error>((all, false))
            }
            whole => Ok(whole),
        },
        || log(&["--patch", "-U0", "--diff-filter=DMR", FOR_LINES], &SOURCES),
    );
    for (found, succeeded) in [paths?, lines?] {
        history.extend(found);
        is_whole &= succeeded;
    }
    crate::effects::interrupts::Interrupts::check()?;
    let kept = Kept { reader: reader.into(), head: head.into(), is_shallow, is_whole, history };
    // A store that cannot be written only makes the next scan slower.
    _ = postcard::to_stdvec(&kept).map(|bytes| files::write_cache(&file, bytes));
    Ok(kept)
}

/// What a git command's diffs show, and whether it got to their end.
fn read(project: &Project, arguments: &[&str]) -> Result<(History, bool)> {
    let mut command = git::command(&project.root);
    // A partial clone would fetch what it lacks.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    command.args([
        "-c",
        "core.quotePath=false",
        "-c",
        "core.bigFileThreshold=512k",
        "-c",
        "log.showRoot=false",
    ]);
    command
        .arg(arguments[0])
        .args(PLAIN)
        .args(&arguments[1..])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child =
        command.spawn().map_err(|cause| Error::Start { program: "git".into(), cause })?;
    let mut output = BufReader::with_capacity(1 << 16, child.stdout.take().expect("it is piped"));
    let (mut reader, mut line) = (Reader::default(), Vec::new());
    while output.read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
        reader.line(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']));
        line.clear();
    }
    drop(output);
    Ok((reader.finish(), child.wait().is_ok_and(|status| status.success())))
}
