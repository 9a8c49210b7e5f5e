//! `forge trace`

use camino::Utf8PathBuf;
use forge_exec::effects::files;
use forge_exec::project::Project;
use forge_exec::runs::trace::Request;
use forge_exec::{Result, runs};
use forge_gates::trace::Status;

use crate::cli::Context;
use crate::output::Output;
use crate::render::export::Exports;
use crate::render::{csv, mermaid, trace};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Read the requirements from FILE [default: the pipeline's SRS, or else the specs that are found]
    #[arg(long, value_name = "FILE")]
    spec: Option<Utf8PathBuf>,
    /// Read the tasks from FILE [default: the pipeline's plan, or else the lists that are found]
    #[arg(long, value_name = "FILE")]
    tasks: Option<Utf8PathBuf>,
    /// Run the tests, unless they have passed on these very files
    #[arg(long)]
    run: bool,
    /// Write a row for each requirement to FILE, or with none print it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    csv: Option<Utf8PathBuf>,
    /// Write a Mermaid flowchart to FILE, or with none print it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    mermaid: Option<Utf8PathBuf>,
}

#[derive(Debug, Clone, Copy)]
enum Form {
    Csv,
    Mermaid,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let absolute = |file: Utf8PathBuf| files::resolve(&context.folder.join(file));
    let request =
        Request { spec: args.spec.map(absolute), tasks: args.tasks.map(absolute), run: args.run };
    let project = Project::nearest(&context.folder);
    let exports = Exports::new(
        context,
        &project,
        [(Form::Csv, csv::OPENING, args.csv), (Form::Mermaid, mermaid::OPENING, args.mermaid)],
    )?;
    let found = runs::trace::trace(&project, &request)?;
    let output = Output::new(context.format, &found, || {
        let width = trace::id_width(&found);
        let mut text: String =
            found.requirements.iter().map(|traced| trace::entry(traced, width)).collect();
        if !found.problems.is_empty() {
            text += &format!("\nProblems:\n{}", trace::problems(&found.problems));
        }
        text += &format!("\n{}{}", trace::sources(&found), trace::summary(&found));
        if !found.tests_run
            && !args.run
            && found.requirements.iter().any(|traced| !traced.tests.is_empty())
        {
            text.push_str(
                "No test has run on the files as they stand. Next: `forge trace --run`.\n",
            );
        }
        text
    });
    let output = exports.write(output, |form| match form {
        Form::Csv => csv::table(&found, &runs::report::discretion(&project)),
        Form::Mermaid => mermaid::chart(&found, &runs::report::discretion(&project)),
    })?;
    let failing = found.requirements.iter().any(|traced| traced.status == Status::Failing);
    let untested = args.run && !found.tests_run;
    // Freeing it piece by piece would take longer than the process has left.
    std::mem::forget(found);
    Ok(output.passing_if(!failing && !untested))
}
