//! All that differs between Unix and Windows.

use std::fs::Metadata;
use std::io;
use std::process::{Command, Stdio};

use camino::Utf8Path;
use process_wrap::std::{ChildWrapper, CommandWrap};
pub(crate) use sysinfo::Signal;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

#[cfg(unix)]
pub(crate) use self::unix::*;
#[cfg(windows)]
pub(crate) use self::windows::*;

/// A command line, for the POSIX shell that comes with the system or with git.
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(unix) { "/bin/sh" } else { "sh" });
    command.args(["-c", line]);
    command
}

/// A command that starts a program as nobody's descendant, with its stderr added to a file. The
/// shell in between exits at once. Give it to [`launch`].
pub(crate) fn detached(program: &Utf8Path, log: &Utf8Path) -> Command {
    let mut command = shell(r#"log=$1; shift; "$0" "$@" 2>>"$log" &"#);
    command.args([program, log]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Signals every other process that has this entry, `NAME=value`, in its environment, and gives
/// their IDs. Where the system has no such signal, a process is only named.
pub(crate) fn signal_marked(entry: &str, signal: Option<Signal>) -> Vec<u32> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let others = system.processes().values().filter(|it| it.pid().as_u32() != std::process::id());
    let marked: Vec<_> = others.filter(|it| it.environ().iter().any(|set| set == entry)).collect();
    for process in &marked {
        signal.and_then(|signal| process.kill_with(signal));
    }
    marked.iter().map(|process| process.pid().as_u32()).collect()
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    pub(crate) const STOP_SIGNALS: &[i32] =
        &[signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM, signal_hook::consts::SIGHUP];

    /// Starts a child in a session of its own, which has no terminal and can be ended whole.
    pub(crate) fn spawn_apart(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
        CommandWrap::from(command).wrap(process_wrap::std::ProcessSession).spawn()
    }

    /// Runs a command in a session of its own, and leaves whatever it starts running.
    pub(crate) fn launch(command: Command) -> io::Result<()> {
        spawn_apart(command)?.inner_mut().wait().map(drop)
    }

    pub(crate) fn ask_to_stop(child: &mut dyn ChildWrapper) -> io::Result<()> {
        child.signal(signal_hook::consts::SIGTERM)
    }

    /// What Ctrl-C would do.
    pub(crate) fn interrupt(child: &mut dyn ChildWrapper) -> io::Result<()> {
        child.signal(signal_hook::consts::SIGINT)
    }

    /// Has a folder's list of names on disk, without which a new file may not outlast a power cut.
    pub(crate) fn sync_folder(folder: &Utf8Path) -> io::Result<()> {
        std::fs::File::open(folder)?.sync_all()
    }

    /// When a file last changed in any way, in nanoseconds, and what else tells it from its successor.
    pub(crate) fn change_marks(metadata: &Metadata) -> (i64, u64) {
        (
            metadata.ctime() * 1_000_000_000 + metadata.ctime_nsec(),
            metadata.ino() ^ metadata.mtime_nsec().cast_unsigned().rotate_left(32),
        )
    }

    pub(crate) fn is_executable(metadata: &Metadata) -> bool {
        metadata.mode() & 0o100 != 0
    }

    pub(crate) fn link(target: &Utf8Path, link: &Utf8Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, link)
    }

    pub(crate) fn read_at(file: &std::fs::File, bytes: &mut [u8], start: u64) -> io::Result<usize> {
        std::os::unix::fs::FileExt::read_at(file, bytes, start)
    }
}

#[cfg(windows)]
mod windows {
    use super::*;

    pub(crate) const STOP_SIGNALS: &[i32] =
        &[signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM];

    pub(crate) fn spawn_apart(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
        CommandWrap::from(command).wrap(process_wrap::std::JobObject).spawn()
    }

    pub(crate) fn launch(mut command: Command) -> io::Result<()> {
        command.status().map(drop)
    }

    pub(crate) fn ask_to_stop(child: &mut dyn ChildWrapper) -> io::Result<()> {
        child.start_kill()
    }

    pub(crate) fn interrupt(_: &mut dyn ChildWrapper) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn sync_folder(_: &Utf8Path) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn change_marks(metadata: &Metadata) -> (i64, u64) {
        let since = metadata
            .modified()
            .ok()
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        (since.map_or(0, |since| since.as_nanos() as i64), 0)
    }

    pub(crate) fn is_executable(_: &Metadata) -> bool {
        false
    }

    pub(crate) fn link(target: &Utf8Path, link: &Utf8Path) -> io::Result<()> {
        if target.is_dir() {
            std::os::windows::fs::symlink_dir(target, link)
        } else {
            std::os::windows::fs::symlink_file(target, link)
        }
    }

    pub(crate) fn read_at(file: &std::fs::File, bytes: &mut [u8], start: u64) -> io::Result<usize> {
        std::os::windows::fs::FileExt::seek_read(file, bytes, start)
    }
}
