//! Runs a child with no terminal, a timeout and capped output, and leaves none of it running.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::time::{Duration, Instant};

use forge_gates::check::Ending;
use process_wrap::std::ChildWrapper;

use super::platform;
use crate::{Error, Result};

/// The most that a child may print, the longest line passed on, and how much of the end is kept.
const MAX_OUTPUT: u64 = 256 << 20;
const MAX_LINE: u64 = 64 << 10;
const TAIL: usize = 16 << 10;
/// How long a child has to stop when asked, and its output to end once it has.
const GRACE: Duration = Duration::from_secs(2);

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
    let program = command.get_program().to_string_lossy().into_owned();
    let failed = |cause| Error::Start { program: program.clone(), cause };
    let (output, input) = io::pipe().map_err(failed)?;
    command.stdin(Stdio::null()).stdout(input.try_clone().map_err(failed)?).stderr(input);
    let _watch = Interrupts::watch();
    let started = Instant::now();
    let mut child = platform::spawn_apart(command).map_err(failed)?;

    let sink = Arc::new(Mutex::new(Some((reader, VecDeque::new()))));
    let printed = Arc::new(AtomicU64::new(0));
    let (alive, drained) = mpsc::channel::<()>();
    std::thread::spawn({
        let (sink, printed) = (sink.clone(), printed.clone());
        move || {
            let (mut output, mut line, _alive) =
                (BufReader::with_capacity(1 << 16, output), Vec::new(), alive);
            while output
                .by_ref()
                .take(MAX_LINE)
                .read_until(b'\n', &mut line)
                .is_ok_and(|size| size > 0)
            {
                let mut sink = sink.lock().expect("a reader does not panic");
                let Some((reader, tail)) = sink.as_mut() else { return };
                read(reader, String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']));
                printed.fetch_add(line.len() as u64, SeqCst);
                tail.extend(line.drain(..));
                tail.drain(..tail.len().saturating_sub(TAIL));
            }
        }
    });

    let cut_short = || match () {
        () if Interrupts::seen() => Some(Ending::Killed),
        () if printed.load(SeqCst) > MAX_OUTPUT => Some(Ending::Flooded(MAX_OUTPUT >> 20)),
        () if started.elapsed() > timeout => Some(Ending::TimedOut(timeout.as_secs())),
        () => None,
    };
    let ending = wait(child.as_mut(), cut_short).map_err(failed)?;
    let elapsed = started.elapsed();
    end(child.as_mut());
    // A daemon that left the session may hold the pipe open for good.
    _ = drained.recv_timeout(GRACE);
    let (reader, tail) = sink.lock().expect("a reader does not panic").take().expect("taken once");
    if Interrupts::seen() {
        return Err(Error::Interrupted);
    }
    Ok(Finished {
        ending,
        tail: String::from_utf8_lossy(&Vec::from(tail)).into_owned(),
        reader,
        elapsed,
    })
}

fn wait(
    child: &mut dyn ChildWrapper,
    cut_short: impl Fn() -> Option<Ending>,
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
    let asked = Instant::now();
    if platform::ask_to_stop(child).is_ok() {
        _ = wait(child, || (asked.elapsed() > GRACE).then_some(Ending::Killed));
        _ = child.kill();
    }
}

/// A child in its own session does not hear Ctrl-C, so while one runs Forge listens for it.
struct Interrupts;

struct Signals {
    seen: Arc<AtomicBool>,
    idle: Arc<AtomicBool>,
    children: AtomicUsize,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals =
        Signals { seen: Arc::default(), idle: Arc::default(), children: AtomicUsize::new(0) };
    for &signal in platform::STOP_SIGNALS {
        signal_hook::flag::register_conditional_default(signal, signals.idle.clone())
            .and_then(|_| signal_hook::flag::register(signal, signals.seen.clone()))
            .expect("these signals can be handled");
    }
    signals
});

impl Interrupts {
    fn watch() -> Self {
        SIGNALS.children.fetch_add(1, SeqCst);
        SIGNALS.idle.store(false, SeqCst);
        Self
    }

    fn seen() -> bool {
        SIGNALS.seen.load(SeqCst)
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        SIGNALS.idle.store(SIGNALS.children.fetch_sub(1, SeqCst) == 1, SeqCst);
    }
}
