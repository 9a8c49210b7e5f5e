//! What a command prints, and the status that it exits with.

use std::io::Write;
use std::process::ExitCode;

use forge_core::journal::Pause;
use forge_exec::Error;
use forge_exec::effects::host;
use serde::Serialize;
use serde_json::json;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Against = 1,
    Bad = 2,
    Paused = 3,
    Interrupted = 130,
}

#[derive(Debug)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub exit: Exit,
}

impl Output {
    /// The data as JSON, or else the text.
    pub fn new(format: Format, data: &impl Serialize, text: impl FnOnce() -> String) -> Self {
        let stdout = match format {
            Format::Json => {
                let json = serde_json::to_string_pretty(data).expect("output is valid JSON");
                forge_core::markup::printable_json(json) + "\n"
            }
            Format::Text => host::printable(&host::spell(&text())),
        };
        Self { stdout, stderr: String::new(), exit: Exit::Done }
    }

    /// Makes it a verdict against, unless it passed.
    pub fn passing_if(self, passed: bool) -> Self {
        Self { exit: if passed { Exit::Done } else { Exit::Against }, ..self }
    }

    /// Makes it what a run has yielded so far, if the run is paused.
    pub fn unless_paused(self, pause: Option<Pause>) -> Self {
        match pause {
            Some(pause) => Self { stdout: self.stdout, ..Self::paused(&pause, Format::Text) },
            None => self,
        }
    }

    pub fn error(error: &Error, format: Format) -> Self {
        let exit = match error {
            Error::Paused(pause) => return Self::paused(pause, format),
            Error::PersonOnly(_) => Exit::Against,
            Error::Interrupted => Exit::Interrupted,
            _ => Exit::Bad,
        };
        Self { exit, ..Self::failure(&error.to_string(), &error.hint(), format) }
    }

    /// A pause is not a failure: the same command goes on from it.
    fn paused(pause: &Pause, format: Format) -> Self {
        let hint = pause.hint();
        let data =
            json!({ "error": pause.to_string(), "hint": host::spell(&hint), "paused": pause });
        let output = Self::aside(format, &data, format!("paused: {pause}\nhint: {hint}\n"));
        Self { exit: Exit::Paused, ..output }
    }

    pub fn usage(error: &clap::Error, format: Format) -> Self {
        let text = error.render().to_string();
        let problem = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Self::failure(problem, "`forge --help` lists the commands and their options", format)
    }

    fn failure(problem: &str, hint: &str, format: Format) -> Self {
        let data = json!({ "error": problem, "hint": host::spell(hint) });
        let output = Self::aside(format, &data, format!("error: {problem}\nhint: {hint}\n"));
        Self { exit: Exit::Bad, ..output }
    }

    /// The data as JSON on stdout, or else the text on stderr.
    fn aside(format: Format, data: &impl Serialize, text: String) -> Self {
        let mut output = Self::new(format, data, || text);
        if format == Format::Text {
            std::mem::swap(&mut output.stdout, &mut output.stderr);
        }
        output
    }

    pub fn print(self) -> ExitCode {
        _ = std::io::stderr().write_all(host::fitted(&self.stderr, &std::io::stderr()).as_bytes());
        // JSON is for a program, even on a terminal.
        let stdout = if self.stdout.starts_with('{') {
            self.stdout.as_str().into()
        } else {
            host::fitted(&self.stdout, &std::io::stdout())
        };
        match std::io::stdout().write_all(stdout.as_bytes()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                host::narrate(&format!("cannot write the output: {error}"));
                ExitCode::from(Exit::Bad as u8)
            }
            _ => ExitCode::from(self.exit as u8),
        }
    }
}
