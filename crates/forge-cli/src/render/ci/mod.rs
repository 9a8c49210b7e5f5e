//! What `check` and `verify` write for CI. Both make a list of cases, and SARIF and JUnit show that.

mod check;
mod junit;
mod markdown;
mod sarif;
mod verify;

use camino::Utf8PathBuf;
use forge_core::evidence::bundle::Bundle;
use forge_core::pipeline::Overrides;
use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::check::Checked;
use forge_exec::runs::report::{discretion, prefix};
use forge_gates::location::Location;

use super::export::Exports;
use crate::cli::Context;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Formats for CI")]
pub struct Formats {
    /// Write a summary for a pull request to FILE, or with none print it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    markdown: Option<Utf8PathBuf>,
    /// Write SARIF 2.1.0, for code scanning, to FILE, or with none print it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    sarif: Option<Utf8PathBuf>,
    /// Write JUnit XML, for a test report, to FILE, or with none print it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    junit: Option<Utf8PathBuf>,
}

#[derive(Debug, Clone, Copy)]
pub enum Form {
    Markdown,
    Sarif,
    Junit,
}

/// One thing that was asked of the project.
struct Case {
    /// Its stage, or its part of a comparison.
    suite: String,
    id: String,
    description: String,
    /// Where a finding with no place of its own is shown.
    home: Location,
    findings: Vec<Finding>,
}

/// What stands against a case. Its texts are fit for other people to see.
struct Finding {
    weight: Weight,
    location: Option<Location>,
    message: String,
    fix: String,
    output: String,
}

/// What a finding means for the verdict, the gravest first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Failure,
    /// It could not be judged, which is never a pass.
    Unknown,
    /// A person let it pass, in these words.
    Excused(String),
    /// It was so before the change.
    Inherited,
    Warning,
}

impl Formats {
    pub fn exports(self, context: &Context, project: &Project) -> Result<Exports<Form>> {
        let Self { markdown, sarif, junit } = self;
        Exports::new(
            context,
            project,
            [
                (Form::Markdown, markdown::OPENING, markdown),
                (Form::Sarif, sarif::OPENING, sarif),
                (Form::Junit, junit::OPENING, junit),
            ],
        )
    }
}

impl Form {
    pub fn of_check(self, project: &Project, checked: &Checked, overrides: Overrides) -> String {
        let discretion = discretion(project);
        let cases = check::cases(checked, overrides, &discretion);
        match self {
            Self::Markdown => {
                markdown::fit(markdown::check(checked, overrides, &cases, &discretion))
            }
            Self::Sarif => sarif::log("check", &cases, &prefix(project)),
            Self::Junit => junit::report("check", &cases),
        }
    }

    pub fn of_verify(self, project: &Project, bundle: &Bundle) -> String {
        let bundle = discretion(project).bundle(bundle);
        match self {
            Self::Markdown => markdown::fit(bundle.markdown()),
            Self::Sarif => sarif::log("verify", &verify::cases(&bundle), &prefix(project)),
            Self::Junit => {
                let mut cases = verify::cases(&bundle);
                cases.extend(verify::checks(&bundle));
                junit::report("verify", &cases)
            }
        }
    }
}

impl Finding {
    fn new(weight: Weight, location: Option<&Location>, message: impl Into<String>) -> Self {
        let (location, message) = (location.cloned(), message.into());
        Self { weight, location, message, fix: String::new(), output: String::new() }
    }

    /// Its message, after its place.
    fn headline(&self) -> String {
        self.location.iter().map(|place| format!("{place}: ")).collect::<String>() + &self.message
    }
}
