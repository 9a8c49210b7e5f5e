//! `forge uninstall`

use forge_exec::Result;
use forge_exec::runs::install;

pub use super::install::Args;
use crate::cli::Context;
use crate::output::Output;

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let steps = install::plan_uninstall(context.caller)?;
    let done = if steps.is_empty() {
        "The plugin is not installed.\n"
    } else {
        "The plugin is removed. Your projects and their records are kept.\n"
    };
    super::install::carry_out(context, &args, &steps, done)
}
