//! The analysers: what each is called, what it judges and how to get it.

use std::fmt;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::{Category, Codebase, packages};

/// Something that yields findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Analyser {
    /// This crate's own readers of imports and tests.
    BuiltIn,
    /// TypeScript's compiler.
    Tsc,
    /// Unused files, exports and packages of JavaScript.
    Knip,
    /// Imports of JavaScript.
    DependencyCruiser,
    /// Rust's compiler and linter.
    Clippy,
    /// Python's linter.
    Ruff,
    /// The project's own patterns.
    Semgrep,
    /// Copied code.
    Jscpd,
    /// Branches in each file.
    Scc,
    /// Mutation testing for Rust.
    CargoMutants,
    /// Mutation testing for JavaScript.
    Stryker,
    /// Mutation testing for Python.
    Mutmut,
}

/// How far a scan goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// It runs no test.
    Static,
    /// It adds mutation testing.
    Deep,
}

/// What became of an analyser that fits the project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "status")]
pub enum Standing {
    /// It judged everything.
    Ran,
    /// Errors in the code kept it from looking for anything else.
    Stopped,
    /// It is not installed.
    Missing {
        /// The command that installs it.
        install: String,
    },
    /// The project lacks something that it needs.
    Unready {
        /// What.
        cause: String,
        /// What to do.
        fix: String,
    },
    /// It could not be run, or gave no result.
    Failed {
        /// Why.
        cause: String,
        /// What to do.
        fix: String,
    },
}

impl Analyser {
    /// The programs that a scan may run, in order.
    pub fn programs(depth: Depth) -> impl Iterator<Item = Self> {
        use Analyser::*;
        let mutators = [CargoMutants, Stryker, Mutmut];
        [Tsc, Knip, DependencyCruiser, Clippy, Ruff, Semgrep, Jscpd, Scc]
            .into_iter()
            .chain(mutators.into_iter().filter(move |_| depth == Depth::Deep))
    }

    /// The name of the file that is run.
    pub fn program(self) -> String {
        match self {
            Self::DependencyCruiser => "depcruise".into(),
            Self::Clippy => "cargo-clippy".into(),
            _ => self.to_string(),
        }
    }

    /// Its standing where that file is not found for a run in a folder.
    pub fn missing(self, codebase: &Codebase, folder: &Utf8Path) -> Standing {
        let add = |package| packages::install(codebase, folder, Some(package));
        let install = match self {
            Self::BuiltIn => "",
            Self::Tsc => &add("typescript"),
            Self::Knip => &add("knip"),
            Self::DependencyCruiser => &add("dependency-cruiser"),
            Self::Clippy => "rustup component add clippy",
            Self::Ruff => "pipx install ruff",
            Self::Semgrep => "pipx install semgrep",
            Self::Jscpd => "npm install --global jscpd",
            Self::Scc => "go install github.com/boyter/scc/v3@latest",
            Self::CargoMutants => "cargo install --locked cargo-mutants",
            Self::Stryker => &add("@stryker-mutator/core"),
            Self::Mutmut => "python3 -m pip install mutmut",
        };
        Standing::Missing { install: install.into() }
    }

    /// What to do about a failure, if what it printed tells.
    pub fn remedy(self, printed: &str) -> Option<&'static str> {
        let has = |sign| printed.contains(sign);
        match self {
            Self::Clippy if has("is not installed for the toolchain") => {
                Some("run `rustup component add clippy`")
            }
            Self::Clippy | Self::CargoMutants
                if has("--offline") || has("offline mode") || has("--locked was passed") =>
            {
                Some("run `cargo fetch`: a scan downloads nothing and changes no lockfile")
            }
            _ => None,
        }
    }

    /// The categories that have no score without it, where it fits.
    pub fn categories(self) -> &'static [Category] {
        use Category::*;
        match self {
            Self::BuiltIn => &[Tests, Cycles],
            Self::Tsc => &[Correctness],
            Self::Knip => &[Dependencies, DeadCode],
            Self::DependencyCruiser => &[Dependencies],
            Self::Clippy | Self::Ruff => &[Correctness, DeadCode, Lint],
            Self::Semgrep => &[Security],
            Self::Jscpd => &[Duplication],
            Self::Scc => &[Complexity],
            Self::CargoMutants | Self::Stryker | Self::Mutmut => &[Mutation],
        }
    }
}

impl fmt::Display for Analyser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn => f.write_str("built-in"),
            Self::DependencyCruiser => f.write_str("dependency-cruiser"),
            Self::CargoMutants => f.write_str("cargo-mutants"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}
