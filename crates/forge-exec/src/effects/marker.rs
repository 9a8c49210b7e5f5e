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

    /// The one on all the background work that shares this home of Forge's.
    pub fn background() -> Self {
        Self(
            forge_gates::digest::Digest::of(super::host::forge_home().as_str())
                .to_string()
                .to_uppercase(),
        )
    }

    /// The other processes that carry it.
    pub fn carriers(&self) -> Vec<u32> {
        platform::signal_marked(&format!("{}=1", self.variable()), None)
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
            while !platform::signal_marked(&entry, signal).is_empty() {
                if started.elapsed() > GRACE {
                    return true;
                }
                std::thread::sleep(Duration::from_millis(25));
            }
            false
        };
        let found = !platform::signal_marked(&entry, Some(Signal::Term)).is_empty();
        if found && outlasts(None) {
            outlasts(Some(Signal::Kill));
        }
        found
    }

    fn variable(&self) -> String {
        format!("FORGE_MARK_{}", self.0)
    }
}
