//! Starts a headless agent once. Limits, spend and the journal are the engine's.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::dispatch::client::{self, Setting};
use forge_core::dispatch::{Agent, Outcome, Payer, ROLE_VARIABLE, Request, Stream, command};

use super::{git, host, platform, process};
use crate::{Error, Result};

/// Something that answers requests.
pub trait Executor {
    /// Puts a request to it, and leaves none of its processes running. An error means that it was
    /// never started, and so cost nothing.
    fn execute(&self, request: &Request) -> Result<Outcome>;
}

/// Headless Claude Code.
#[derive(Debug, Clone, Copy)]
pub struct Claude;

/// A shell command that reads the prompt on stdin.
#[derive(Debug, Clone, Copy)]
pub struct AnyCommand<'a>(pub &'a str);

/// The executor for an agent.
pub fn of(agent: &Agent) -> Box<dyn Executor + '_> {
    match agent {
        Agent::Claude => Box::new(Claude),
        Agent::Command(line) => Box::new(AnyCommand(line)),
    }
}

/// Who will be billed for dispatches in a folder, as the client itself says. It makes no request.
pub fn payer(folder: &Utf8Path) -> Result<Payer> {
    let mut command = placed(Claude::command()?, folder)?;
    command.args(["auth", "status", "--json"]);
    let finished = process::run(command, Duration::from_secs(30), String::new(), collect)?;
    Ok(Payer::read(&finished.reader, |name| host::variable(name).is_some()))
}

impl Claude {
    /// A relative path to the client is from where Forge was started, not from where an agent works.
    fn command() -> Result<Command> {
        let named = Utf8PathBuf::from(host::client());
        let is_path = named.components().count() > 1;
        Ok(Command::new(if is_path { host::cwd()?.join(named) } else { named }))
    }
}

impl Executor for Claude {
    fn execute(&self, request: &Request) -> Result<Outcome> {
        let hook = Some(host::sibling("forge-hook")).filter(|hook| hook.exists());
        let hook = hook.or_else(|| host::find("forge-hook")).ok_or_else(|| {
            Error::usage(
                "`forge-hook` is missing, so an agent would work unguarded",
                "install the `forge-hook` crate beside `forge`, as the README shows",
            )
        })?;
        let written = tempfile::NamedTempFile::with_prefix("forge-role-").and_then(|mut file| {
            file.write_all(client::system_prompt(request).as_bytes()).map(|()| file)
        });
        let system = written.map_err(Error::io("write", "a temporary file"))?;
        let system_file = Utf8PathBuf::from(system.path().to_string_lossy().as_ref());
        let setting = Setting { hook: &hook, system_file: &system_file, variable: &host::variable };
        let invocation = client::invocation(request, setting);

        let mut command = placed(Self::command()?, &request.folder)?;
        invocation.cleared.iter().for_each(|name| _ = command.env_remove(name));
        command.envs(request.environment.iter().cloned());
        command.args(invocation.arguments).envs(invocation.environment);
        let finished = process::converse(
            command,
            invocation.input,
            request.timeout,
            Stream::default(),
            Stream::line,
            Stream::is_concluded,
        )?;
        Ok(finished.reader.finish(request, &finished.ending, &finished.tail))
    }
}

impl Executor for AnyCommand<'_> {
    fn execute(&self, request: &Request) -> Result<Outcome> {
        let mut shell = placed(platform::shell(self.0), &request.folder)?;
        shell.envs(request.environment.iter().cloned());
        shell.env(ROLE_VARIABLE, &request.role).env("NO_COLOR", "1");
        let input = command::input(request);
        let finished =
            process::converse(shell, input, request.timeout, String::new(), collect, |_| false)?;
        Ok(command::outcome(request, &finished.ending, &finished.reader, &finished.tail))
    }
}

fn placed(mut command: Command, folder: &Utf8Path) -> Result<Command> {
    // Starting in a missing folder fails just as a missing program does.
    folder.metadata().map_err(Error::io("work in", folder))?;
    command.current_dir(folder);
    git::LOCATING_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    Ok(command)
}

/// Gathers a child's lines.
pub(crate) fn collect(all: &mut String, line: &str) {
    all.extend([line, "\n"]);
}
