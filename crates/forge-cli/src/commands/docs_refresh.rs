//! `forge docs-refresh`

use forge_exec::Result;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {}

impl Args {
    pub fn is_long(&self) -> bool {
        todo!()
    }
}

pub fn run(_: &Context, _: Args) -> Result<Output> {
    todo!()
}
