//! A child in its own session does not hear Ctrl-C, so while one runs Forge listens for it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

use super::platform;
use crate::{Error, Result};

/// While any of these lives, a signal to stop is only noted. Otherwise it ends Forge at once.
#[derive(Debug)]
pub struct Interrupts(());

struct Signals {
    seen: Arc<AtomicBool>,
    idle: Arc<AtomicBool>,
    watchers: Mutex<usize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals =
        Signals { seen: Arc::default(), idle: Arc::new(true.into()), watchers: Mutex::new(0) };
    for &signal in platform::STOP_SIGNALS {
        signal_hook::flag::register_conditional_default(signal, signals.idle.clone())
            .and_then(|_| signal_hook::flag::register(signal, signals.seen.clone()))
            .expect("these signals can be handled");
    }
    signals
});

impl Interrupts {
    /// Starts listening.
    pub fn watch() -> Self {
        count(1);
        Self(())
    }

    /// Fails if a signal has been noted.
    pub fn check() -> Result<()> {
        if SIGNALS.seen.load(SeqCst) { Err(Error::Interrupted) } else { Ok(()) }
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        count(-1);
    }
}

fn count(change: isize) {
    let mut watchers = SIGNALS.watchers.lock().expect("counting does not panic");
    *watchers = watchers.saturating_add_signed(change);
    SIGNALS.idle.store(*watchers == 0, SeqCst);
}
