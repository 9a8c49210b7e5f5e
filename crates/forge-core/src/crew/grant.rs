//! What a headless builder may do: the kinds of permission on offer, and the allow rules for each.

use serde::{Deserialize, Serialize};

use crate::config::Check;
use crate::dispatch::Grant;

/// A kind of permission.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leave {
    /// Editing the project's files.
    Edits,
    /// Running its checks.
    Checks,
    /// Running the product, from its source.
    Run,
    /// Adding and installing dependencies.
    Packages,
    /// Any command, inside Claude Code's sandbox.
    Sandbox,
}

/// What a person has allowed in a repository.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    /// The kinds.
    pub leaves: Vec<Leave>,
    /// Further allow rules.
    pub rules: Vec<String>,
}

/// Each package manager, by a file that shows it is in use.
const MANAGERS: [(&str, &[&str]); 8] = [
    ("Cargo.toml", &["cargo add", "cargo remove", "cargo update", "cargo fetch"]),
    ("package-lock.json", &["npm install", "npm uninstall", "npm ci"]),
    ("pnpm-lock.yaml", &["pnpm add", "pnpm remove", "pnpm install"]),
    ("yarn.lock", &["yarn add", "yarn remove", "yarn install"]),
    ("go.mod", &["go get", "go mod"]),
    ("uv.lock", &["uv add", "uv remove", "uv sync"]),
    ("poetry.lock", &["poetry add", "poetry remove", "poetry install"]),
    (".venv/pyvenv.cfg", &[".venv/bin/pip install", ".venv/bin/python -m pip install"]),
];

/// What starts the product, by a file that shows its language. `go run` could also fetch a stranger's program.
const STARTERS: [(&str, &[&str]); 3] = [
    ("Cargo.toml", &["cargo run"]),
    ("go.mod", &["go run .", "go run ./cmd/*"]),
    ("package.json", &["node ."]),
];

impl std::str::FromStr for Leave {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        serde_json::from_value(word.trim().to_lowercase().into())
            .map_err(|_| format!("`{word}` is not one of edits, checks, run, packages and sandbox"))
    }
}

impl Default for Saved {
    /// The least with which a change can be made and tried.
    fn default() -> Self {
        Self { leaves: vec![Leave::Edits, Leave::Checks, Leave::Run], rules: Vec::new() }
    }
}

impl Saved {
    /// The rules that it comes to in a project, with those of its config. `has` says whether a file exists.
    pub fn grant(
        &self,
        configured: Option<&Grant>,
        checks: &[Check],
        has: impl Fn(&str) -> bool,
    ) -> Grant {
        let in_use = |table: &[(&str, &[&str])]| {
            let rows = table.iter().filter(|(file, _)| has(file));
            rows.flat_map(|(_, commands)| commands.iter().map(|it| it.to_string())).collect()
        };
        let commands = |leave: &Leave| -> Vec<String> {
            match leave {
                Leave::Checks => checks
                    .iter()
                    .flat_map(|check| check.run.split(['&', '|', ';', '\n']))
                    .filter_map(stem)
                    .collect(),
                Leave::Packages => in_use(&MANAGERS),
                Leave::Run => in_use(&STARTERS),
                Leave::Edits | Leave::Sandbox => Vec::new(),
            }
        };
        let mut grant = configured.cloned().unwrap_or_default();
        grant.allow.extend(self.leaves.contains(&Leave::Edits).then(|| "Edit".into()));
        grant.allow.extend(
            self.leaves
                .iter()
                .flat_map(commands)
                .map(|command| {
                    format!("Bash({command}{})", if command.ends_with('*') { "" } else { " *" })
                })
                .chain(self.rules.clone()),
        );
        grant.sandbox |= self.leaves.contains(&Leave::Sandbox);
        grant.allow.sort();
        grant.allow.dedup();
        grant
    }
}

/// A command without its trailing options, so that it may be run on one file or test. What is left
/// of `python3 -m pytest -q` is no leave to run any Python.
fn stem(command: &str) -> Option<String> {
    let words: Vec<_> =
        command.split_whitespace().take_while(|word| !word.contains(['>', '<'])).collect();
    let ends = |&at: &usize| {
        words[at].starts_with('-') && words[at] != "-m" && !words[at - 1].starts_with('-')
    };
    let kept = &words[..(2..words.len()).find(ends).unwrap_or(words.len())];
    kept.first().filter(|program| program.contains(char::is_alphabetic)).map(|_| kept.join(" "))
}

/// The same grant for a role that only runs things.
pub fn without_edits(grant: &Grant) -> Grant {
    Grant {
        allow: grant.allow.iter().filter(|rule| !rule.starts_with("Edit")).cloned().collect(),
        sandbox: grant.sandbox,
    }
}

/// Why a builder with this grant could not work, given the deny and ask rules in Claude Code's settings.
pub fn obstacle(grant: &Grant, refused: &[String], allowed: &[String]) -> Option<String> {
    let blocks = |rule: &&String| match rule.strip_suffix(')').and_then(|rule| rule.split_once('('))
    {
        None => matches!(rule.as_str(), "Edit" | "Write"),
        Some((tool, pattern)) => {
            matches!(tool, "Edit" | "Write") && matches!(pattern, "*" | "**" | "./**" | "/**")
        }
    };
    if let Some(rule) = refused.iter().find(blocks) {
        return Some(format!(
            "the rule `{rule}` in Claude Code's settings keeps a headless builder from editing"
        ));
    }
    let may_edit =
        grant.sandbox || grant.allow.iter().chain(allowed).any(|rule| rule.starts_with("Edit"));
    (!may_edit).then(|| "nothing allows a headless builder to edit files".into())
}

/// A grant in words.
pub fn describe(grant: &Grant) -> String {
    let sandbox = grant.sandbox.then(|| "any command inside the sandbox".to_owned());
    let all: Vec<_> = grant.allow.iter().cloned().chain(sandbox).collect();
    if all.is_empty() { "nothing".into() } else { all.join(", ") }
}

/// The part of a prompt that spares an agent finding out by refusals what it may run.
pub fn notice(grant: &Grant) -> String {
    let text = format!(
        "{}, and plain commands such as `echo` and `grep`. Others may be refused; try one once if you need it.",
        describe(grant)
    );
    super::prompt([("allowed", text.as_str())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checks_may_be_narrowed_and_interpreters_stay_closed() {
        let lines = [
            "cargo clippy --workspace -- -D warnings",
            "uv run python -m pytest -q",
            "node --test",
            "npx --no-install jest --ci",
            "cd web && make test 2>&1",
        ];
        let checks = lines.map(|line| Check::new("test", line));
        let saved = Saved {
            leaves: vec![Leave::Checks, Leave::Run, Leave::Packages],
            rules: vec!["Bash(ls)".into()],
        };
        insta::assert_snapshot!(saved.grant(None, &checks, |file| file == "go.mod").allow.join("\n"), @"
        Bash(cargo clippy *)
        Bash(cd web *)
        Bash(go get *)
        Bash(go mod *)
        Bash(go run . *)
        Bash(go run ./cmd/*)
        Bash(ls)
        Bash(make test *)
        Bash(node --test *)
        Bash(npx --no-install jest *)
        Bash(uv run python -m pytest *)
        ");
    }
}
