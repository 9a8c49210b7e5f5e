//! The scripts that a doc's commands name, and those that the project has.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::page::{Form, Mention};
use super::tree::{extension, name, parent};
use super::{Kind, Page, Survey, Suspect, names};

/// Where Cargo finds targets that no manifest lists.
const CARGO_FOLDERS: [&str; 4] = ["bin", "examples", "tests", "benches"];

/// What runs a script.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Runner {
    /// npm, pnpm, yarn or bun.
    Npm,
    Make,
    Just,
    /// Its scripts are packages, programs, examples, tests and benchmarks.
    Cargo,
}

/// Every script of a project, in whichever folder.
#[derive(Debug, Clone, Default)]
pub struct Scripts {
    names: BTreeSet<String>,
    /// What its packages are called, less any scope.
    packages: BTreeSet<String>,
    /// The runners whose files were read.
    read: BTreeSet<Runner>,
    /// Those that may have scripts which no file lists.
    open: BTreeSet<Runner>,
}

impl Runner {
    /// The one that a file lists scripts for.
    pub(super) fn of(file: &str) -> Option<Self> {
        match name(file) {
            "package.json" => Some(Self::Npm),
            "Makefile" | "makefile" | "GNUmakefile" => Some(Self::Make),
            "justfile" | "Justfile" | ".justfile" => Some(Self::Just),
            "Cargo.toml" => Some(Self::Cargo),
            own if own.ends_with(".mk") => Some(Self::Make),
            own => own.ends_with(".just").then_some(Self::Just),
        }
    }

    pub(super) fn key(self, script: &str) -> String {
        format!("{} {script}", self.noun())
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Npm => "npm script",
            Self::Make => "make target",
            Self::Just => "just recipe",
            Self::Cargo => "Cargo package or target",
        }
    }

    /// The script that one line of its file may define.
    pub(super) fn defined_by(self, line: &str) -> Option<&str> {
        let script = match self {
            Self::Npm => {
                let (key, value) = line.trim().strip_prefix('"')?.split_once("\": \"")?;
                let is_version = value
                    .starts_with(|c: char| c.is_ascii_digit() || "^~*<>=".contains(c))
                    || ["workspace:", "catalog:", "npm:", "file:", "link:", "latest"]
                        .iter()
                        .any(|it| value.starts_with(it));
                Some(key).filter(|_| !is_version)?
            }
            Self::Cargo => {
                line.strip_prefix("name")?.trim_start().strip_prefix('=')?.split('"').nth(1)?
            }
            Self::Just if line.starts_with("alias ") => line.split(' ').nth(1)?,
            Self::Make | Self::Just => rule(line)?.split(' ').next()?.trim_start_matches('@'),
        };
        is_script(script).then_some(script)
    }
}

/// What stands before the colon of a rule.
fn rule(line: &str) -> Option<&str> {
    line.split_once(':')
        .filter(|(_, rest)| !rest.starts_with('=') && !line.starts_with([' ', '\t', '#']))
        .map(|it| it.0)
}

fn is_script(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
        && word.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-:".contains(&it))
        && !word.ends_with([':', '-'])
}

impl Scripts {
    /// Whether a file lists scripts.
    pub fn are_in(file: &Utf8Path) -> bool {
        Runner::of(file.as_str()).is_some()
    }

    pub(super) fn is_package(&self, name: &str) -> bool {
        self.packages.contains(name)
    }

    /// Takes in such a file.
    pub fn add(&mut self, file: &Utf8Path, text: &str) {
        let Some(runner) = Runner::of(file.as_str()) else { return };
        self.read.insert(runner);
        let mut add = |script: &str| _ = self.names.insert(runner.key(script));
        let is_open = match runner {
            Runner::Npm => {
                let manifest = serde_json::from_str::<serde_json::Value>(text).ok();
                let listed = |key| manifest.as_ref()?.get(key)?.as_object();
                self.packages.extend(
                    manifest.as_ref().and_then(|it| Some(name(it["name"].as_str()?).to_owned())),
                );
                // Some runners also start a dependency's program.
                ["scripts", "dependencies", "devDependencies", "bin"]
                    .into_iter()
                    .filter_map(listed)
                    .flatten()
                    .for_each(|it| add(name(it.0)));
                false
            }
            Runner::Make => {
                let joined = text.replace("\r\n", "\n").replace("\\\n", " ");
                let targets =
                    Vec::from_iter(joined.lines().filter_map(rule).flat_map(str::split_whitespace));
                targets.iter().for_each(|it| add(it));
                let is_pattern = |it: &&str| {
                    it.contains('$') || (it.contains('%') && !it.contains('.')) || *it == ".DEFAULT"
                };
                targets.iter().any(is_pattern)
                    || joined.lines().any(|it| it.trim_start_matches('-').starts_with("include "))
            }
            Runner::Just | Runner::Cargo => {
                text.lines().filter_map(|it| runner.defined_by(it)).for_each(add);
                runner == Runner::Cargo || text.lines().any(|it| it.starts_with("mod "))
            }
        };
        self.open.extend(is_open.then_some(runner));
    }
}

impl Survey<'_> {
    pub(super) fn has_script(&self, runner: Runner, script: &str) -> bool {
        let is_target = |path: &&str| CARGO_FOLDERS.contains(&name(parent(path)));
        let as_file = || {
            [&format!("{script}.rs"), script]
                .iter()
                .any(|it| self.tree.called(it).iter().any(is_target))
        };
        self.scripts.names.contains(&runner.key(script)) || (runner == Runner::Cargo && as_file())
    }

    pub(super) fn script(&self, page: &Page, mention: &Mention, runner: Runner) -> Option<Suspect> {
        let script = &page.text[mention.span.clone()];
        let exists = |script: &str| self.has_script(runner, script);
        if exists(script) {
            return None;
        }
        let lost_file = || {
            let folders = CARGO_FOLDERS.iter().filter(|_| runner == Runner::Cargo);
            let file = folders
                .flat_map(|it| self.history.paths_ending(format!("{it}/{script}.rs")))
                .next()?;
            let mut loss = self.history.path(file, self.tree)?;
            loss.successor = loss
                .successor
                .and_then(|it| Some(name(&it).strip_suffix(".rs")?.to_owned()))
                .filter(|it| exists(it));
            Some(loss)
        };
        let loss = self.history.script(runner, script, exists).or_else(lost_file);
        // Elsewhere a command may be for the reader's project, and the usual names are everyone's.
        let (is_own, is_listed) =
            (page.is_for_contributors(), !self.scripts.open.contains(&runner));
        let is_usual = matches!(
            script,
            "build"
                | "dev"
                | "start"
                | "test"
                | "lint"
                | "install"
                | "preview"
                | "serve"
                | "deploy"
                | "clean"
        );
        let is_explicit =
            runner != Runner::Npm || page.text[..mention.span.start].ends_with("run ");
        let is_missing = match loss {
            Some(_) => {
                (is_own || !is_usual)
                    && (is_listed || runner != Runner::Make || !script.contains(['-', '_']))
            }
            None => is_own && is_listed && is_explicit && self.scripts.read.contains(&runner),
        };
        let is_example = page.text.contains(&format!("\"{script}\":"))
            || page.text.contains(&format!("\n{script}:"));
        let goes_elsewhere = page.text
            [mention.block.start.min(mention.span.start)..mention.span.start]
            .contains("cd ")
            && loss.is_none();
        if !is_missing
            || is_example
            || goes_elsewhere
            || names::is_placeholder(script)
            || page.looks_back(mention)
        {
            return None;
        }
        let fate = loss.as_ref().map_or("does not exist".into(), |it| it.fate("was renamed to"));
        let message = format!("the {} `{script}` {fate}", runner.noun());
        let fix = loss.as_ref().and_then(|it| it.successor.clone());
        Some(
            Suspect::new(page, &mention.span, Kind::Script, message)
                .lost(loss)
                .fixed(mention.span.clone(), fix),
        )
    }
}

/// Gives each script and file that a line for a shell runs, as a slice of it.
pub(super) fn read<'a>(line: &'a str, mut found: impl FnMut(Form, &'a str)) {
    let line = line.trim_start().trim_start_matches("$ ");
    for command in line.split('#').next().unwrap_or_default().split(['&', ';', '|']) {
        let words = command.split_whitespace().skip_while(|it| it.contains('=') || *it == "sudo");
        let words = Vec::from_iter(words.take_while(|it| *it != "--"));
        let mut script = |runner, word: &'a str| {
            if is_script(word) {
                found(Form::Script(runner), word);
            }
        };
        match words[..] {
            ["npm" | "pnpm" | "yarn" | "bun", "run" | "run-script", word, ..] => {
                script(Runner::Npm, word)
            }
            ["pnpm" | "yarn", word, ..] if !is_builtin(word) => script(Runner::Npm, word),
            ["just", word] => script(Runner::Just, word),
            ["make", ref rest @ ..] if rest.iter().filter(|it| !it.contains('=')).count() == 1 => {
                rest.iter().for_each(|it| script(Runner::Make, it));
            }
            ["cargo", verb, ref rest @ ..]
                if !matches!(verb, "update" | "tree" | "install" | "new" | "add") =>
            {
                let options = ["-p", "--package", "--bin", "--example", "--test", "--bench"];
                rest.windows(2)
                    .filter(|it| options.contains(&it[0]))
                    .for_each(|it| script(Runner::Cargo, it[1]));
            }
            _ => {}
        }
        let is_starter = |word: &str| {
            matches!(
                word,
                "sh" | "bash"
                    | "source"
                    | "python"
                    | "python3"
                    | "node"
                    | "tsx"
                    | "npx"
                    | "uv"
                    | "poetry"
                    | "bun"
                    | "deno"
                    | "run"
                    | "pytest"
                    | "cd"
            )
        };
        let file = words.iter().find(|it| !is_starter(it)).and_then(|it| names::as_path(it));
        if let Some(file) = file.filter(|it| {
            it.contains('/')
                && (extension(it).is_some() || it.starts_with("./") || is_starter(words[0]))
        }) {
            found(Form::Path, file);
        }
    }
}

fn is_builtin(word: &str) -> bool {
    "add install i remove update up upgrade link pack publish exec dlx create init audit why list info version patch deploy setup config"
        .split(' ')
        .any(|it| it == word)
}
