//! Runs a child with no terminal, a timeout and capped output, and leaves none of it running.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::time::{Duration, Instant};

use forge_gates::check::Ending;
use process_wrap::std::ChildWrapper;

use super::interrupts::Interrupts;
use super::marker::Marker;
use super::platform;
use crate::{Error, Result};

/// The most that a child may print, the longest line passed on, and how much of the end is kept.
const MAX_OUTPUT: u64 = 256 << 20;
const MAX_LINE: u64 = 64 << 10;
const TAIL: usize = 16 << 10;
/// How long a child has to stop when asked, and its output to end once it has.
const GRACE: Duration = Duration::from_secs(2);
/// How long a child must be silent after saying that it watches for changes. A test may start a watcher.
const QUIET: Duration = Duration::from_secs(10);
/// An agent's event is one line, and may hold a whole file.
const MAX_EVENT: u64 = 64 << 20;
/// How long an agent may stay once it has given its result. Its closing hooks get up to 3 s.
const LINGER: Duration = Duration::from_secs(3);

/// What came of running a child.
#[derive(Debug)]
pub struct Finished<R> {
    /// How it ended.
    pub ending: Ending,
    /// The end of its output.
    pub tail: String,
    /// What read its lines.
    pub reader: R,
    /// How long it ran.
    pub elapsed: Duration,
}

/// Runs a command, giving each line of its stdout and stderr, in order, to `read`.
pub fn run<R: Send + 'static>(
    mut command: Command,
    timeout: Duration,
    reader: R,
    read: fn(&mut R, &str),
) -> Result<Finished<R>> {
    let failed = start_error(&command);
    let (output, input) = io::pipe().map_err(&failed)?;
    command.stdin(Stdio::null()).stdout(input.try_clone().map_err(&failed)?).stderr(input);
    let mut child = Child::start(command, &failed)?;
    let output = Drain::start(output, MAX_LINE, reader, read);
    let ending =
        child.watch(timeout, || output.flood().or_else(|| output.watching())).map_err(&failed)?;
    let elapsed = child.started.elapsed();
    end(child.process.as_mut());
    // A check that ended by itself may have started a daemon on purpose, as Gradle does.
    if !matches!(ending, Ending::Exited(_)) {
        child.marker.sweep();
    }
    let (reader, tail) = output.finish();
    Interrupts::check()?;
    Ok(Finished { ending, tail, reader, elapsed })
}

/// Runs an agent with `input` on its stdin, giving each line of its stdout to `read`. The tail is
/// of its stderr. Once `is_concluded` has held for a while, it is ended.
///
/// Ctrl-C is no error here, so that the caller learns what was spent before it checks for that.
pub fn converse<R: Send + 'static>(
    mut command: Command,
    input: String,
    timeout: Duration,
    reader: R,
    read: fn(&mut R, &str),
    is_concluded: fn(&R) -> bool,
) -> Result<Finished<R>> {
    let failed = start_error(&command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = Child::start(command, &failed)?;
    let process = child.process.as_mut();
    let mut stdin = process.stdin().take().expect("stdin is piped");
    // A child may exit, or fill its own pipes, before it has read this.
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let stdout = process.stdout().take().expect("stdout is piped");
    let stderr = process.stderr().take().expect("stderr is piped");
    let output = Drain::start(stdout, MAX_EVENT, reader, read);
    let errors = Drain::start(stderr, MAX_LINE, (), |(), _| {});

    let mut unconcluded = Instant::now();
    let cut_short = || {
        if !output.sink().reader.as_ref().is_some_and(is_concluded) {
            unconcluded = Instant::now();
        }
        let lingers = (unconcluded.elapsed() > LINGER).then_some(Ending::Killed);
        output.flood().or_else(|| errors.flood()).or(lingers)
    };
    let ending = child.watch(timeout, cut_short).map_err(&failed)?;
    let elapsed = child.started.elapsed();
    let process = child.process.as_mut();
    // Claude Code reports its cost when interrupted, and not when terminated.
    if !matches!(ending, Ending::Exited(_)) && platform::interrupt(process).is_ok() {
        wait_for_grace(process);
    }
    end(process);
    child.marker.sweep();
    Ok(Finished { ending, reader: output.finish().0, tail: errors.finish().1, elapsed })
}

fn start_error(command: &Command) -> impl Fn(io::Error) -> Error + use<> {
    let program = command.get_program().to_string_lossy().into_owned();
    move |cause| Error::Start { program: program.clone(), cause }
}

/// A running child, marked as its own and as this process's.
struct Child {
    process: Box<dyn ChildWrapper>,
    marker: Marker,
    started: Instant,
    _interrupts: Interrupts,
}

impl Child {
    fn start(mut command: Command, failed: impl Fn(io::Error) -> Error) -> Result<Self> {
        let _interrupts = Interrupts::watch();
        Interrupts::check()?;
        let marker = Marker::fresh();
        marker.put_on(&mut command);
        Marker::own().put_on(&mut command);
        let started = Instant::now();
        let process = platform::spawn_apart(command).map_err(failed)?;
        Ok(Self { process, marker, started, _interrupts })
    }

    /// Waits until it exits or must be cut short.
    fn watch(
        &mut self,
        timeout: Duration,
        mut cut_short: impl FnMut() -> Option<Ending>,
    ) -> io::Result<Ending> {
        wait(self.process.as_mut(), || match () {
            () if Interrupts::check().is_err() => Some(Ending::Killed),
            () if self.started.elapsed() > timeout => Some(Ending::TimedOut(timeout.as_secs())),
            () => cut_short(),
        })
    }
}

/// A thread that empties one of a child's pipes.
struct Drain<R> {
    sink: Arc<Mutex<Sink<R>>>,
    ended: mpsc::Receiver<()>,
}

struct Sink<R> {
    /// Taken when nobody is listening any more.
    reader: Option<R>,
    tail: VecDeque<u8>,
    printed: u64,
    printed_at: Instant,
}

impl<R: Send + 'static> Drain<R> {
    fn start(
        pipe: impl Read + Send + 'static,
        max_line: u64,
        reader: R,
        read: fn(&mut R, &str),
    ) -> Self {
        let sink = Sink {
            reader: Some(reader),
            tail: VecDeque::new(),
            printed: 0,
            printed_at: Instant::now(),
        };
        let (alive, ended) = mpsc::channel();
        let drain = Self { sink: Arc::new(Mutex::new(sink)), ended };
        let sink = drain.sink.clone();
        std::thread::spawn(move || {
            let (mut pipe, mut line, _alive) =
                (BufReader::with_capacity(1 << 16, pipe), Vec::new(), alive);
            while pipe
                .by_ref()
                .take(max_line)
                .read_until(b'\n', &mut line)
                .is_ok_and(|size| size > 0)
            {
                let mut sink = sink.lock().expect("a reader does not panic");
                let Sink { reader: Some(reader), tail, printed, printed_at } = &mut *sink else {
                    return;
                };
                read(reader, String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']));
                (*printed, *printed_at) = (*printed + line.len() as u64, Instant::now());
                tail.extend(&line[line.len().saturating_sub(TAIL)..]);
                tail.drain(..tail.len().saturating_sub(TAIL));
                line.clear();
            }
        });
        drain
    }

    fn sink(&self) -> MutexGuard<'_, Sink<R>> {
        self.sink.lock().expect("a reader does not panic")
    }

    fn flood(&self) -> Option<Ending> {
        (self.sink().printed > MAX_OUTPUT).then_some(Ending::Flooded(MAX_OUTPUT >> 20))
    }

    fn watching(&self) -> Option<Ending> {
        let mut sink = self.sink();
        let is_quiet = sink.printed_at.elapsed() > QUIET;
        (is_quiet
            && Ending::announces_watching(&String::from_utf8_lossy(sink.tail.make_contiguous())))
        .then_some(Ending::Watching)
    }

    /// The reader, and the end of the output.
    fn finish(self) -> (R, String) {
        // A daemon that left the session may hold the pipe open for good.
        _ = self.ended.recv_timeout(GRACE);
        let mut sink = self.sink();
        let tail = String::from_utf8_lossy(sink.tail.make_contiguous()).into_owned();
        (sink.reader.take().expect("taken once"), tail)
    }
}

fn wait(
    child: &mut dyn ChildWrapper,
    mut cut_short: impl FnMut() -> Option<Ending>,
) -> io::Result<Ending> {
    let started = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.code().map_or(Ending::Killed, Ending::Exited));
        }
        if let Some(ending) = cut_short() {
            return Ok(ending);
        }
        std::thread::sleep(
            (started.elapsed() / 20).clamp(Duration::from_micros(200), Duration::from_millis(50)),
        );
    }
}

/// Ends what is left of a child's group. Errors mean that nothing was.
fn end(child: &mut dyn ChildWrapper) {
    if platform::ask_to_stop(child).is_ok() {
        wait_for_grace(child);
        _ = child.kill();
    }
}

fn wait_for_grace(child: &mut dyn ChildWrapper) {
    let asked = Instant::now();
    _ = wait(child, || (asked.elapsed() > GRACE).then_some(Ending::Killed));
}
