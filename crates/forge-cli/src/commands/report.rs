//! `forge report`

use forge_exec::Result;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Context, _: Args) -> Result<Output> {
    todo!()
}
