//! Judges what is particular to one kind of product: its contract, its bundle, its version.
//!
//! An inspection sees a project only through [`Site`], so it is as pure as what is passed to it.

mod avro;
mod command_line;
mod contracts;
mod library;
pub mod manifest;
mod metrics;
mod mobile;
mod openapi;
mod packages;
mod schema;
mod version;
mod web;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::Value;

pub use self::metrics::Threshold;
use crate::check::{CheckRun, Ending, Verdict};
use crate::gate::Finding;
use crate::location::{Lines, Location};
use crate::markdown::Document;
use crate::spec::Spec;

/// One thing that is judged of a product.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "`explanation` says what each is")]
pub enum Inspection {
    OpenapiValid,
    OpenapiTraced,
    OpenapiCompatible,
    DesignTokens,
    BundleSize,
    Metrics,
    Help,
    Misuse,
    ApiVersion,
    Changelog,
    PackageCycles,
    AppIdentifiers,
    AppVersion,
    SchemasCompatible,
}

/// What a project says where the usual places will not do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Settings {
    /// The revision to compare with.
    pub base: Option<String>,
    /// The OpenAPI file.
    #[cfg_attr(feature = "schemars", schemars(with = "Option<String>"))]
    pub openapi: Option<Utf8PathBuf>,
    /// The command that starts the program.
    pub program: Option<String>,
    /// The folder that the build fills for browsers.
    #[cfg_attr(feature = "schemars", schemars(with = "Option<String>"))]
    pub bundle: Option<Utf8PathBuf>,
    /// The most that its scripts and styles may weigh.
    pub budget_kb: Option<u64>,
    /// The command that measures the model.
    pub measure: Option<String>,
    /// What each metric must be.
    #[cfg_attr(feature = "schemars", schemars(with = "BTreeMap<String, String>"))]
    pub thresholds: BTreeMap<String, Threshold>,
}

/// A project's files, now or at some commit.
pub trait Tree {
    /// Their paths, from the project's root.
    fn paths(&self) -> &[Utf8PathBuf];
    /// The text of one.
    fn read(&self, path: &Utf8Path) -> Option<String>;
}

/// A file that a command may have made.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Product {
    /// From the project's root.
    pub path: Utf8PathBuf,
    /// Its size.
    pub bytes: u64,
    /// When it last changed, in any unit.
    pub changed: i64,
}

/// The commit that a project is compared with.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    /// What a person calls it.
    pub name: &'a str,
    /// Its hash.
    pub commit: &'a str,
    /// Its files.
    pub tree: &'a dyn Tree,
    /// The files that differ now.
    pub changed: &'a [Utf8PathBuf],
    /// Puts some of its files in a folder for a tool to read, and gives that as a shell's word.
    pub export: &'a dyn Fn(&[&Utf8Path]) -> String,
}

/// All that an inspection may look at and do.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The files as they stand.
    pub now: &'a dyn Tree,
    /// With none, nothing has been published that could break.
    pub base: Option<Base<'a>>,
    /// The project's settings.
    pub settings: &'a Settings,
    /// Its requirements.
    pub spec: &'a Spec,
    /// The document that states them.
    pub spec_document: Option<&'a Document>,
    /// Its build command.
    pub build: Option<&'a str>,
    /// Runs a command at the root.
    pub run: &'a dyn Fn(&str) -> CheckRun,
    /// Whether a program is installed.
    pub has_tool: &'a dyn Fn(&str) -> bool,
    /// The files at or under a path, whether or not git ignores them.
    pub products: &'a dyn Fn(&Utf8Path) -> Vec<Product>,
    /// Reads YAML.
    pub yaml: &'a dyn Fn(&str) -> Result<Value, String>,
}

/// An inspection's findings, or the one that kept it from going on.
type Findings = Result<Vec<Finding>, Box<Finding>>;

impl Inspection {
    /// What stands against it.
    pub fn judge(self, site: Site<'_>) -> Vec<Finding> {
        let found = match self {
            Self::OpenapiValid => openapi::valid(site),
            Self::OpenapiTraced => openapi::traced(site),
            Self::OpenapiCompatible => openapi::compatible(site),
            Self::DesignTokens => web::tokens(site),
            Self::BundleSize => web::bundle(site),
            Self::Metrics => metrics::met(site),
            Self::Help => command_line::help(site),
            Self::Misuse => command_line::misuse(site),
            Self::ApiVersion => library::versioned(site),
            Self::Changelog => library::logged(site),
            Self::PackageCycles => packages::acyclic(site),
            Self::AppIdentifiers => mobile::identified(site),
            Self::AppVersion => mobile::risen(site),
            Self::SchemasCompatible => contracts::compatible(site),
        };
        found.unwrap_or_else(|obstacle| vec![*obstacle])
    }

    /// What it compares the project with, if anything.
    pub fn baseline(self) -> Option<Baseline> {
        match self {
            Self::OpenapiCompatible | Self::SchemasCompatible => Some(Baseline::Contract),
            Self::ApiVersion | Self::Changelog | Self::AppVersion => Some(Baseline::Release),
            _ => None,
        }
    }

    /// How it is judged, for someone who must satisfy it.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::OpenapiValid => {
                "Each file named like `openapi.yaml` or `swagger.json` needs a version, a title, operations with responses, declared path parameters, unique operation IDs and references that resolve."
            }
            Self::OpenapiTraced => {
                "Each operation must cite a requirement, as in `x-requirements: [REQ-001]` or its description, or the spec must name its method and path."
            }
            Self::OpenapiCompatible => {
                "No operation, success response or response field of the base may go, and no request that it allowed may be refused, unless the major version in `info` rises."
            }
            Self::DesignTokens => {
                "Colours are defined once, as CSS or Sass variables or in a theme file. No other style or component may hold a colour of its own."
            }
            Self::BundleSize => {
                "Forge runs the build and adds up the scripts and styles that it made, uncompressed, against `profile.budget_kb`."
            }
            Self::Metrics => {
                "Forge runs the evaluation, and holds the figures that it prints or writes to `profile.thresholds`, or to those in the spec, such as `accuracy >= 0.9`."
            }
            Self::Help => {
                "Forge runs the program with `--help`. It must exit with 0 and say how it is used."
            }
            Self::Misuse => {
                "Forge runs the program with an unknown option. It must say so and exit with another status than 0, without crashing."
            }
            Self::ApiVersion => {
                "Against the last release, changed code needs a higher version, a new public name a minor one, and a lost one a major one. cargo-semver-checks judges a crate."
            }
            Self::Changelog => {
                "The changelog needs an entry for the version, which names each public name that was lost or says that it breaks."
            }
            Self::PackageCycles => {
                "The packages of Cargo, npm, pnpm, Go and Python manifests must not depend on each other in a ring. Cargo's dev-dependencies do not count."
            }
            Self::AppIdentifiers => {
                "Each Android, iOS, Flutter or Expo app needs its identifier and version, and no `com.example` placeholder."
            }
            Self::AppVersion => {
                "If anything changed since the last release, each app's build number must be higher, or its version where it has none."
            }
            Self::SchemasCompatible => {
                "Each JSON Schema and Avro schema must accept what the base's did, and none may go. `buf breaking` judges protobuf."
            }
        }
    }
}

/// What a comparison is with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    /// What others build on: the branch that this one left, or else the last release.
    Contract,
    /// The last release.
    Release,
}

impl Site<'_> {
    /// A JSON or YAML file's data.
    fn data(&self, tree: &dyn Tree, path: &Utf8Path) -> Result<Value, Box<Finding>> {
        let unreadable = |cause| {
            Box::new(Finding::at(
                Location::top(path),
                format!("it cannot be read: {cause}"),
                "correct the file",
            ))
        };
        let text = tree.read(path).ok_or_else(|| unreadable("there is no such file".into()))?;
        match path.extension() {
            Some("yaml" | "yml") => (self.yaml)(&text),
            _ => serde_json::from_str(&text).map_err(|error| error.to_string()),
        }
        .map_err(unreadable)
    }

    /// Runs a command, and gives the status and output with which it ended by itself.
    fn outcome(&self, command: &str) -> Result<(i32, String), Box<Finding>> {
        let run = (self.run)(command);
        match (&run.ending, run.shortfall()) {
            (Ending::Exited(status), _) if ![126, 127].contains(status) => {
                Ok((*status, run.output))
            }
            (_, shortfall) => {
                let (cause, fix) = shortfall.map(|it| (it.cause, it.fix)).unwrap_or_default();
                Err(Box::new(Finding {
                    output: run.output,
                    ..*unknown(format!("`{command}` {cause}"), fix)
                }))
            }
        }
    }

    /// Runs a command that must succeed before anything can be judged, and gives its output.
    fn prepare(&self, command: &str) -> Result<String, Box<Finding>> {
        match self.outcome(command)? {
            (0, output) => Ok(output),
            (status, output) => Err(Box::new(Finding {
                output,
                ..failure(
                    format!("`{command}` exited with status {status}"),
                    "run it, and fix what it reports",
                )
            })),
        }
    }

    /// Stops at a tool that is not installed.
    fn needs(&self, tool: &str, install: &str) -> Result<(), Box<Finding>> {
        if (self.has_tool)(tool) {
            Ok(())
        } else {
            Err(unknown(format!("{tool} is not installed"), format!("run `{install}`")))
        }
    }
}

/// The files that are the product's own, and not its tests' data, its examples or others' code.
pub fn own_files(tree: &dyn Tree) -> impl Iterator<Item = &Utf8Path> {
    tree.paths().iter().map(Utf8PathBuf::as_path).filter(|path| crate::discovery::is_own(path))
}

/// The line on which a text first stands in a file, or else its top.
fn locate(tree: &dyn Tree, path: &Utf8Path, needle: &str) -> Location {
    let line = tree.read(path).and_then(|text| Some(Lines::new(&text).at(text.find(needle)?)));
    Location { file: path.to_owned(), line: line.unwrap_or(1) }
}

fn failure(message: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding { location: None, ..Finding::at(Location::top(""), message, fix) }
}

fn unknown(message: impl Into<String>, fix: impl Into<String>) -> Box<Finding> {
    Box::new(Finding { verdict: Verdict::Unknown, ..failure(message, fix) })
}

/// A text as one word of a shell.
fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is valid")
}

#[cfg(test)]
mod tests;
