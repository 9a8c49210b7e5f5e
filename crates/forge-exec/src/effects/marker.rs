//! Finds a child's descendants by a mark in their environment, which they keep when they leave its
//! session or outlive their parent.

use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::platform::{self, Signal};

/// How long marked processes have to go after each signal.
const GRACE: Duration = Duration::from_secs(2);

/// A random mark. Each is a variable of its own, so a Forge inside a Forge adds to them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Marker(pub String);

impl Marker {
    /// One that no process has.
    pub fn fresh() -> Self {
        Self(uuid::Uuid::new_v4().simple().to_string().to_uppercase())
    }

    /// The one on every child of this process.
    pub fn own() -> &'static Self {
        static OWN: LazyLock<Marker> = LazyLock::new(Marker::fresh);
        &OWN
    }

    /// Marks a command and all that it will start.
    pub fn put_on(&self, command: &mut Command) {
        command.env(self.variable(), "1");
    }

    /// Ends every process that carries it, and says whether there was one.
    pub fn sweep(&self) -> bool {
        let entry = format!("{}=1", self.variable());
        let outlasts = |signal| {
            let started = Instant::now();
            while platform::signal_marked(&entry, signal) {
                if started.elapsed() > GRACE {
                    return true;
                }
                std::thread::sleep(Duration::from_millis(25));
            }
            false
        };
        let found = platform::signal_marked(&entry, Some(Signal::Term));
        if found && outlasts(None) {
            outlasts(Some(Signal::Kill));
        }
        found
    }

    fn variable(&self) -> String {
        format!("FORGE_MARK_{}", self.0)
    }
}
