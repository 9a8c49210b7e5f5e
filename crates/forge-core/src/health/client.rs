//! Reads what Claude Code says and keeps of itself: its version, its plugins and their hooks, and
//! the errors of hooks in a transcript.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

/// The oldest Claude Code that Forge's tests have run against.
pub const OLDEST: &str = "2.1.358";
const ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";

/// A plugin, as `claude plugin list --json` gives it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plugin {
    /// Its name with its marketplace's.
    pub id: String,
    /// Its version.
    pub version: String,
    /// Whether it is turned on.
    pub enabled: bool,
    /// Why it does not load.
    pub errors: Vec<String>,
    install_path: Option<Utf8PathBuf>,
    read_from_folder: Option<Utf8PathBuf>,
}

/// A plugin's `hooks/hooks.json`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Hooks {
    hooks: BTreeMap<String, Vec<Matched>>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct Matched {
    hooks: Vec<Hook>,
}

/// One hook. One that is no command has an empty one.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Hook {
    command: String,
    args: Option<Vec<String>>,
}

/// A hook's failure that did not stop the conversation, as its transcript records it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Failure {
    r#type: String,
    command: String,
    /// The event.
    pub hook_event: String,
    /// What it printed.
    pub stderr: String,
}

/// Whether what `claude --version` printed names a version before [`OLDEST`].
pub fn is_too_old(printed: &str) -> bool {
    let numbers =
        |word: &str| word.split('.').map(|it| it.parse().ok()).collect::<Option<Vec<u32>>>();
    printed.split_whitespace().find_map(numbers).is_some_and(|found| Some(found) < numbers(OLDEST))
}

/// The folder under `projects/` that holds the transcripts of a working folder.
pub fn transcripts(folder: &Utf8Path) -> String {
    folder.as_str().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// The failures in some lines of a transcript.
pub fn failures(transcript: &str) -> Vec<Failure> {
    const TYPE: &str = "hook_non_blocking_error";
    #[derive(Deserialize)]
    struct Row {
        attachment: Failure,
    }
    let rows = transcript.lines().filter(|line| line.contains(TYPE));
    let rows = rows.filter_map(|line| serde_json::from_str::<Row>(line).ok());
    rows.map(|row| row.attachment).filter(|failure| failure.r#type == TYPE).collect()
}

impl Plugin {
    /// The folder that it is loaded from. A built-in one has none.
    pub fn root(&self) -> Option<&Utf8Path> {
        self.read_from_folder.as_deref().or(self.install_path.as_deref())
    }
}

impl Hooks {
    /// Each hook with its event.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Hook)> {
        self.hooks.iter().flat_map(|(event, matched)| {
            matched.iter().flat_map(|it| &it.hooks).map(move |hook| (event.as_str(), hook))
        })
    }

    /// Whether a failure is of one of these.
    pub fn has(&self, failure: &Failure) -> bool {
        self.iter().any(|(event, hook)| {
            let words = std::iter::once(&hook.command).chain(hook.args.iter().flatten());
            event == failure.hook_event
                && Vec::from_iter(words.map(String::as_str)).join(" ") == failure.command
        })
    }
}

impl Hook {
    /// The program and its arguments, for a plugin in this folder.
    pub fn words(&self, root: &Utf8Path) -> Vec<String> {
        let words = match &self.args {
            Some(arguments) => [std::slice::from_ref(&self.command), arguments].concat(),
            None => shlex::split(&self.command).unwrap_or_default(),
        };
        words.iter().map(|word| word.replace(ROOT, root.as_str())).collect()
    }

    /// The plugin's own file that it starts: its program, or the script that it gives an interpreter.
    pub fn script(&self, root: &Utf8Path) -> Option<Utf8PathBuf> {
        // A command that goes on after a failure has allowed for it.
        let words = self.words(root).into_iter().take(2).filter(|_| !self.command.contains("||"));
        let mut own = words.filter(|word| Utf8Path::new(word).starts_with(root));
        own.next().filter(|word| !word.contains(['$', '*', ';'])).map(Utf8PathBuf::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_by_number() {
        let old = ["2.1.99 (Claude Code)", "1.0.400", "2.0.358 (Claude Code)"];
        let fine = ["2.1.358 (Claude Code)", "2.10.0", "3.0.1", "no version"];
        assert_eq!((old.map(is_too_old), fine.map(is_too_old)), ([true; 3], [false; 4]));
    }

    #[test]
    fn only_a_file_that_a_hook_must_start_is_its_script() {
        let script = |command: &str| {
            Hook { command: command.into(), args: None }
                .script("/the plugin".into())
                .map(String::from)
        };
        let commands = [
            r#"python3 "${CLAUDE_PLUGIN_ROOT}/a.py" x"#,
            "${CLAUDE_PLUGIN_ROOT}/a.sh ${CLAUDE_PLUGIN_ROOT}/out.log",
            "echo a > ${CLAUDE_PLUGIN_ROOT}/out.log",
            "sh ${CLAUDE_PLUGIN_ROOT}/a.sh || true",
        ];
        let expected =
            [Some("/the plugin/a.py".into()), Some("/the plugin/a.sh".into()), None, None];
        assert_eq!(commands.map(script), expected);
    }
}
