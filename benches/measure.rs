//! Runs two commands in turns, so that whatever else the machine does weighs on both.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// A command with what it is given on stdin.
pub struct Case {
    pub command: Command,
    pub input: String,
}

impl Case {
    pub fn new(mut command: Command, arguments: &[&str]) -> Self {
        command.args(arguments);
        Self { command, input: String::new() }
    }

    pub fn given(self, input: impl ToString) -> Self {
        Self { input: input.to_string(), ..self }
    }

    /// Runs it once, from its start to its exit, reading all that it prints.
    pub fn once(&mut self) -> (Duration, String) {
        let started = Instant::now();
        let mut child = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        // A floor exits without reading.
        _ = child.stdin.take().unwrap().write_all(self.input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let elapsed = started.elapsed();
        assert!(output.status.success(), "{:?} failed", self.command);
        (elapsed, String::from_utf8(output.stdout).unwrap())
    }

    /// Asserts that it does the work that it is timed for.
    pub fn printing(mut self, text: &str) -> Self {
        let (_, printed) = self.once();
        assert!(
            printed.contains(text) && printed.is_empty() == text.is_empty(),
            "no {text:?} in {printed:.2000}"
        );
        self
    }
}

/// Prints the medians of both and their ratio.
pub fn compare(
    name: &str,
    mut ours: Case,
    peer: (&str, &mut Case),
    rounds: usize,
    target: Option<f64>,
) {
    let (mut own, mut other): (Vec<_>, Vec<_>) =
        (0..rounds).map(|_| (ours.once().0, peer.1.once().0)).unzip();
    row(name, median(&mut own), (peer.0, median(&mut other)), target);
}

pub fn median(times: &mut [Duration]) -> Duration {
    times.sort();
    times[times.len() / 2]
}

pub fn row(name: &str, own: Duration, (peer, other): (&str, Duration), target: Option<f64>) {
    let ratio = own.div_duration_f64(other);
    let target = target
        .map(|most| format!("{most}×{}", if ratio > most { " MISSED" } else { "" }))
        .unwrap_or_default();
    println!("| {name} | {own:.2?} | `{peer}` | {other:.2?} | {ratio:.2}× | {target} |");
}
