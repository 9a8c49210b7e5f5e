//! `forge report`

use camino::Utf8PathBuf;
use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::report::{self, Destination};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render::export::Exports;
use crate::render::page;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write the page to FILE, or with `-` print it [default: in Forge's store, outside the tree]
    #[arg(long, short, value_name = "FILE")]
    out: Option<Utf8PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = Project::nearest(&context.folder);
    let usual = || Destination::usual(&project);
    let exports = match args.out {
        Some(file) => Exports::new(context, &project, [((), page::OPENING, Some(file))])?,
        None => Exports::to((), usual()),
    };
    let found = report::report(&project)?;
    let path = exports.files().next().map(|file| file.path().to_owned());
    let output = Output::new(context.format, &json!({ "path": path }), || {
        path.iter()
            .map(|path| format!("Wrote the report. Open it in a browser:\n{path}\n"))
            .collect()
    });
    let output = exports.write(output, |()| page::page(&found, &report::discretion(&project)));
    // Freeing it piece by piece would take longer than the process has left.
    std::mem::forget(found);
    output
}
