//! The `forge` command: arguments, one call, and the rendering of its answer.

mod cli;
mod commands;
#[cfg(test)]
mod generated;
mod output;
mod overview;
mod plugin;
mod render;

use std::process::ExitCode;

use clap::Parser;
use forge_exec::effects::host::Caller;

use crate::cli::Cli;
use crate::output::{Format, Output};

fn main() -> ExitCode {
    match Cli::try_parse() {
        Ok(cli) => cli.run(Caller::of_shell()).print(),
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            Output::usage(&error, Format::Json).print()
        }
        Err(error) => overview::command().try_get_matches().err().unwrap_or(error).exit(),
    }
}
