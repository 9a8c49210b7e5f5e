//! `forge schema`

use forge_core::schema;

use crate::output::{Format, Output};

#[derive(Debug, clap::Args)]
#[command(after_help = "Save it beside the file, and give that the first line\n\
    `# yaml-language-server: $schema=config.schema.json`.")]
pub struct Args {
    /// Whose schema
    file: File,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum File {
    Config,
    Flow,
}

pub fn run(args: Args) -> Output {
    of(args.file)
}

pub fn of(file: File) -> Output {
    let schema = match file {
        File::Config => schema::config(),
        File::Flow => schema::flow(),
    };
    Output::new(Format::Json, &schema, String::new)
}
