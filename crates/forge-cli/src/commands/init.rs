//! `forge init`

use std::fmt::Write;

use forge_exec::Result;
use forge_exec::runs::init::{self, Extent, Sharing};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write the config only, with no stages
    #[arg(long)]
    no_pipeline: bool,
    /// Have git ignore all of Forge's files, to use it alone in a team's repository
    #[arg(long)]
    local: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let extent = if args.no_pipeline { Extent::ConfigOnly } else { Extent::Pipeline };
    let sharing = if args.local { Sharing::Local } else { Sharing::Shared };
    let done = init::init(&context.folder, context.caller, extent, sharing)?;
    let checks: Vec<_> = done
        .checks
        .iter()
        .map(|check| json!({ "name": check.name, "command": check.run }))
        .collect();
    let data = json!({ "root": context.folder, "created": done.created, "checks": checks, "profile": done.profile.as_ref().map(|found| found.profile), "stage": done.position.map(|at| at.stage) });
    Ok(Output::new(context.format, &data, || {
        let mut text: String =
            done.created.iter().map(|file| format!("Created {file}\n")).collect();
        if done.created.is_empty() {
            text.push_str("This project is already set up, and nothing was changed.\n");
        }
        text.push_str(if done.checks.is_empty() {
            "No build or test command yet; Forge looks again once there is code.\n"
        } else {
            "Checks:\n"
        });
        done.checks
            .iter()
            .for_each(|check| _ = writeln!(text, "  {:<6} {}", check.name, check.run));
        text.extend(done.profile.as_ref().map(render::profile));
        if done.is_adoptable {
            text.push_str("There is work here already, and code is shut until stage 6. To start from that work, a person runs `forge adopt`.\n");
        }
        text + &done.position.map(render::position).unwrap_or_default()
    }))
}
