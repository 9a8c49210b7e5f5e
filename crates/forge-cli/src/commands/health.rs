//! `forge health`

use forge_core::health::Chart;
use forge_exec::Result;
use forge_exec::runs::doctor;

use crate::cli::Context;
use crate::output::Output;

pub fn run(context: &Context) -> Result<Output> {
    Ok(super::doctor::examine(context, doctor::health, Chart::health))
}
