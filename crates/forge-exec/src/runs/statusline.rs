//! `statusline`, and its entry in Claude Code's settings.

use camino::Utf8PathBuf;
use forge_core::task::statusline;
use serde_json::{Map, Value, json};

use super::install::step::{Step, installed};
use crate::effects::{files, host};
use crate::project::Project;
use crate::{Error, Result};

const KEY: &str = "statusLine";

/// The line for a project.
pub fn line(project: &Project) -> Result<String> {
    let position = project.state()?.map(|state| project.position(&state)).transpose()?;
    Ok(statusline::line(&project.board()?, position))
}

/// The step that makes it Claude Code's status line, unless there is one already.
pub fn plan_set() -> Result<Option<Step>> {
    let (file, text, settings) = settings()?;
    // The rest of the file stays as the person wrote it.
    let (start, rest) = text.split_once('{').unwrap_or(("", "\n}\n"));
    let comma = if settings.is_empty() { "" } else { "," };
    Ok((!settings.contains_key(KEY))
        .then(|| Step::Write(file, format!("{start}{{\n  \"{KEY}\": {}{comma}{rest}", entry()))))
}

/// The step that takes it out again, if it is Forge's.
pub fn plan_unset() -> Option<Step> {
    let (file, text, mut settings) = settings().ok()?;
    settings.remove(KEY).filter(|found| found["command"] == entry()["command"])?;
    let spliced = text.replacen(
        &format!("\n  \"{KEY}\": {}{}", entry(), if settings.is_empty() { "" } else { "," }),
        "",
        1,
    );
    let is_right = serde_json::from_str::<Map<_, _>>(&spliced).is_ok_and(|left| left == settings);
    Some(Step::Write(
        file,
        if is_right { spliced } else { format!("{:#}\n", Value::Object(settings)) },
    ))
}

fn entry() -> Value {
    let command = shlex::try_join([installed("forge").as_str(), "statusline"]).unwrap_or_default();
    json!({ "type": "command", "command": command })
}

fn settings() -> Result<(Utf8PathBuf, String, Map<String, Value>)> {
    // It may be a link into a repository of dotfiles.
    let file = files::resolve(&host::client_home().join("settings.json"));
    let text = files::read(&file)?.unwrap_or_default();
    let settings = serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text });
    let settings = settings.map_err(|cause| {
        Error::usage(format!("cannot read {file}: {cause}"), "correct the file")
    })?;
    Ok((file, text, settings))
}
