//! `forge run`

use std::num::NonZeroU32;

use forge_core::backlog::settings::Preset;
use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::backlog::{self, Options};
use jiff::{Timestamp, ZonedDateTime};

use super::work::Permissions;
use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// standard (a planner and a builder), reviewed (adds a reviewer) or overnight (adds acceptance and tighter limits, and pushes)
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,
    /// Start no iteration after this local time, such as 07:00, or this long from now, such as 3h
    #[arg(long, value_name = "TIME", value_parser = until)]
    until: Option<Timestamp>,
    /// Stop after this many iterations
    #[arg(long, value_name = "N")]
    iterations: Option<NonZeroU32>,
    /// Open the tasks that were set aside again
    #[arg(long)]
    retry: bool,
    #[command(flatten)]
    permissions: Permissions,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = Project::nearest(&context.folder);
    args.permissions.save(context, &project)?;
    let options = Options {
        preset: args.preset,
        until: args.until,
        iterations: args.iterations.map(NonZeroU32::get),
        retry: args.retry,
    };
    let (account, is_well) = backlog::run(&project, context.caller, options)?;
    Ok(Output::new(context.format, &account, || account.markdown()).passing_if(is_well))
}

fn until(text: &str) -> std::result::Result<Timestamp, String> {
    forge_core::backlog::settings::deadline(text, &ZonedDateTime::now())
}
