//! Why a run could not be carried out. A gate that fails is a verdict, and not among these.

use camino::Utf8PathBuf;
use forge_core::dispatch::Obstacle;
use forge_core::guard::Act;
use forge_core::journal::Pause;
use forge_core::layout;
use forge_core::pipeline::Refusal;
use forge_core::stored::FormatError;

/// The result of anything that has effects.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run could not be carried out.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum Error {
    #[error("cannot {action} {path}: {cause}")]
    Io { action: &'static str, path: Utf8PathBuf, cause: std::io::Error },
    #[error("cannot read {file}: {cause}")]
    Format { file: Utf8PathBuf, cause: FormatError },
    #[error("{0} is not in a Forge project")]
    NoProject(Utf8PathBuf),
    #[error("this project has no pipeline")]
    NoPipeline,
    #[error("{0} is not in a git repository")]
    NoRepository(Utf8PathBuf),
    #[error("this repository has no commit yet, so there is no baseline")]
    NoCommit,
    #[error("`git {command}` failed: {stderr}")]
    Git { command: String, stderr: String },
    #[error("git knows no commit `{0}` that shares history with this one")]
    UnknownRevision(String),
    #[error("cannot start `{program}`: {cause}")]
    Start { program: String, cause: std::io::Error },
    #[error("`{command}` failed: {output}")]
    Client { command: String, output: String },
    #[error("{}", .0.refusal())]
    PersonOnly(Act),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Board(#[from] forge_core::task::board::BoardError),
    #[error("{problem}")]
    Usage { problem: String, hint: String },
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Paused(#[from] Pause),
    #[error(transparent)]
    Barred(#[from] Obstacle),
    #[error("`{title}` is already running, in process {pid}")]
    Busy { title: String, pid: u32 },
    #[error("{file} is damaged: {cause}")]
    Damaged { file: Utf8PathBuf, cause: String },
    #[error("cannot replay step `{key}` of the run in {folder}: {cause}")]
    Replay { key: String, folder: Utf8PathBuf, cause: String },
}

impl Error {
    /// What to do about it.
    pub fn hint(&self) -> String {
        match self {
            Self::Io { cause, .. } if cause.kind() == std::io::ErrorKind::NotFound => "check the path".into(),
            Self::Io { .. } => "check its permissions and the free space, then run the command again".into(),
            Self::Format { cause: FormatError::Newer(_), .. } => "upgrade Forge, then run `forge install`".into(),
            Self::Format { file, .. } if layout::zone(file) == layout::Zone::Record => {
                "run `forge repair`, which keeps a copy and judges the gates again".into()
            }
            Self::Format { .. } => "correct the file; `forge doctor` checks it".into(),
            Self::NoProject(_) | Self::NoPipeline => "run `forge init` in the project's root".into(),
            Self::NoRepository(_) => "run `git init` and make a first commit".into(),
            Self::NoCommit => "make a first commit, then run the command again".into(),
            Self::Git { .. } => "see that `git status` works here".into(),
            Self::UnknownRevision(_) => "name a branch, tag or commit; in a shallow clone, run `git fetch --unshallow` first".into(),
            Self::Start { program, .. } if program == "git" => "install git".into(),
            Self::Start { .. } => "install it; FORGE_CLAUDE names Claude Code if it is not `claude` on PATH".into(),
            Self::Client { .. } => "update Claude Code, then run the command again".into(),
            Self::PersonOnly(act) => act.hint().into(),
            Self::Refused(refusal) => refusal.hint(),
            Self::Board(error) => error.hint.clone(),
            Self::Usage { hint, .. } => hint.clone(),
            Self::Interrupted => "nothing was recorded for what was cut short; run the command again".into(),
            Self::Paused(pause) => pause.hint(),
            Self::Barred(obstacle) => obstacle.hint(),
            Self::Busy { pid, .. } => format!("wait for it, or end it with `forge stop` (at once, with `kill {pid}`) and run the command again to take it over"),
            Self::Damaged { .. } => "remove that record or move the file aside, then run the command again".into(),
            Self::Replay { .. } => "finish the run with the Forge that began it, or remove that folder to start afresh".into(),
        }
    }

    /// The cause and the fix, in one line.
    pub fn explained(&self) -> String {
        format!("{self}; {}", self.hint())
    }

    pub(crate) fn io(
        action: &'static str,
        path: impl Into<Utf8PathBuf>,
    ) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }

    pub(crate) fn format(file: impl Into<Utf8PathBuf>) -> impl FnOnce(FormatError) -> Self {
        move |cause| Self::Format { file: file.into(), cause }
    }

    /// For a file in the store, which a person cannot be asked to correct.
    pub(crate) fn stored(file: impl Into<Utf8PathBuf>) -> impl FnOnce(FormatError) -> Self {
        move |cause| match cause {
            FormatError::Newer(_) => Self::Format { file: file.into(), cause },
            _ => Self::Damaged { file: file.into(), cause: cause.to_string() },
        }
    }

    pub(crate) fn usage(problem: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Usage { problem: problem.into(), hint: hint.into() }
    }
}
