//! The machine and the caller: the environment, the clock, and who is asking.

use std::borrow::Cow;
use std::env;
use std::io::{IsTerminal, Read, Write};

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::guard::Act;

use crate::{Error, Result};

/// Who started this command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// A person at their own terminal, or their script.
    Person,
    /// A person who typed a slash command, which the hook is carrying out.
    Typed,
    /// An agent's shell.
    Agent,
}

impl Caller {
    /// Tells an agent's shell from a person's. An editor's terminal may have `CLAUDECODE` set too,
    /// and an agent's shell has no terminal.
    pub fn of_shell() -> Self {
        let inside = variable("CLAUDECODE").is_some() && !std::io::stdin().is_terminal();
        if inside || variable("CLAUDE_CODE_CHILD_SESSION").is_some() {
            Self::Agent
        } else {
            Self::Person
        }
    }

    /// Tells a slash command that a person typed from one that a program sent.
    pub fn of_slash_command() -> Self {
        if variable("CLAUDE_CODE_SESSION_ATTENDED").as_deref() == Some("1") {
            Self::Typed
        } else {
            Self::Agent
        }
    }

    /// Refuses an act unless a person asks for it.
    pub fn permit(self, act: Act) -> Result<()> {
        if self == Self::Agent { Err(Error::PersonOnly(act)) } else { Ok(()) }
    }
}

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// All that comes on stdin.
pub fn input() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).map_err(Error::io("read", "stdin"))?;
    Ok(super::files::decode(&bytes).into_owned())
}

/// The working directory.
pub fn cwd() -> Result<Utf8PathBuf> {
    let cwd = env::current_dir()
        .and_then(|cwd| Utf8PathBuf::try_from(cwd).map_err(|error| error.into_io_error()));
    cwd.map_err(Error::io("use", "the working directory"))
}

/// Every variable of the environment that is text.
pub fn variables() -> impl Iterator<Item = (String, String)> {
    env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}

/// The user's home folder.
pub fn home() -> Utf8PathBuf {
    env::home_dir().and_then(|home| home.try_into().ok()).unwrap_or_default()
}

/// Where Forge keeps what belongs to no one project.
pub fn forge_home() -> Utf8PathBuf {
    let home = variable("FORGE_HOME").map_or_else(|| home().join(".forge"), Utf8PathBuf::from);
    camino::absolute_utf8(&home).unwrap_or(home)
}

/// Claude Code's own folder.
pub fn client_home() -> Utf8PathBuf {
    variable("CLAUDE_CONFIG_DIR").map_or_else(|| home().join(".claude"), Utf8PathBuf::from)
}

/// The name or path of Claude Code.
pub fn client() -> String {
    variable("FORGE_CLAUDE").unwrap_or_else(|| "claude".into())
}

/// One of Forge's two programs, beside the one that is running.
pub fn sibling(program: &str) -> Utf8PathBuf {
    let running = env::current_exe()
        .ok()
        .and_then(|path| Utf8PathBuf::try_from(path).ok())
        .unwrap_or_default();
    running.with_file_name(format!("{program}{}", env::consts::EXE_SUFFIX))
}

/// Where a program is found on PATH.
pub fn find(program: &str) -> Option<Utf8PathBuf> {
    which::which(program).ok()?.try_into().ok()
}

/// Another project's `forge` that comes first on PATH. Ours always has its hook beside it.
pub fn foreign_forge() -> Option<Utf8PathBuf> {
    let is_ours = |found: &Utf8Path| {
        let real = super::files::resolve(found);
        real == sibling("forge")
            || real.with_file_name(format!("forge-hook{}", env::consts::EXE_SUFFIX)).exists()
    };
    find("forge").filter(|found| !is_ours(found))
}

/// Makes the commands in a text work as they stand, by full path if another `forge` would answer.
pub fn spell(text: &str) -> String {
    if !text.contains("forge ") || foreign_forge().is_none() {
        return text.to_owned();
    }
    let path = sibling("forge");
    let program = shlex::try_quote(path.as_str()).unwrap_or_default();
    let text = text.replace("`forge ", &format!("`{program} "));
    text.strip_prefix("forge ").map_or(text.clone(), |rest| format!("{program} {rest}"))
}

/// The time, to the second.
pub fn now() -> jiff::Timestamp {
    jiff::Timestamp::from_second(jiff::Timestamp::now().as_second())
        .expect("the present is in range")
}

/// The time, as file systems count it.
pub fn nanos() -> i64 {
    jiff::Timestamp::now().as_nanosecond() as i64
}

/// Tells the person what is going on, on stderr.
pub fn narrate(text: &str) {
    let line = format!("forge: {}\n", printable(text));
    _ = std::io::stderr().write_all(fitted(&line, &std::io::stderr()).as_bytes());
}

/// Text for a stream: wrapped if that is a terminal, and else as it is.
pub fn fitted<'a>(text: &'a str, stream: &impl IsTerminal) -> Cow<'a, str> {
    match stream.is_terminal().then(terminal_size::terminal_size).flatten() {
        Some((columns, _)) => forge_core::markup::wrapped(text, columns.0.into()).into(),
        None => text.into(),
    }
}

/// Whether a person is at a terminal to answer.
pub fn is_attended() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Asks that person, and gives the line that they type.
pub fn ask(question: &str) -> Result<String> {
    _ = write!(std::io::stderr(), "{}\n> ", printable(question.trim_end()));
    let mut line = String::new();
    match std::io::stdin().read_line(&mut line).map_err(Error::io("read", "the terminal"))? {
        0 => Err(Error::Interrupted),
        _ => Ok(line.trim().to_owned()),
    }
}

/// Text from files, commands and models must not drive the terminal.
pub fn printable(text: &str) -> String {
    forge_core::markup::printable(text)
}
