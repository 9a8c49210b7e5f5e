//! `forge set-profile`

use std::fmt::Write;

use forge_core::pipeline::Stage;
use forge_core::profile::Profile;
use forge_exec::{Error, Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// api, fullstack, ml-pipeline, cli, library, monorepo, mobile, data-contract or none [default: list them]
    name: Option<String>,
    /// Show what the profile asks for, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = context.project()?;
    let current = project.state()?.ok_or(Error::NoPipeline)?.profile();
    let Some(name) = args.name else {
        let detected = project.detect_profile()?.map(|found| found.profile);
        let data = json!({ "profile": current, "detected": detected, "profiles": Profile::ALL });
        return Ok(Output::new(context.format, &data, || {
            let line = |profile: Profile| {
                let mark = if current == Some(profile) { '*' } else { ' ' };
                let note = if detected == Some(profile) { " (detected)" } else { "" };
                format!("{mark} {profile:<14} {}{note}\n", profile.about())
            };
            Profile::ALL.map(line).concat() + "A person changes it with `forge set-profile NAME`.\n"
        }));
    };
    let profile = Profile::choose(&name).map_err(|error| Error::Usage {
        problem: error.to_string(),
        hint: "`forge set-profile` describes them".into(),
    })?;
    if !args.dry_run {
        runs::profile::set(&project, context.caller, profile)?;
    }
    let data = json!({ "profile": profile, "previous": current, "dry_run": args.dry_run });
    Ok(Output::new(context.format, &data, || {
        let verb = if args.dry_run { "would be" } else { "is now" };
        let mut text = format!("The profile {verb} {}.\n", profile.map_or("none", Profile::name));
        for (profile, stage) in
            profile.into_iter().flat_map(|profile| Stage::all().map(move |stage| (profile, stage)))
        {
            if profile.skips().contains(&stage) {
                _ = writeln!(text, "  Stage {stage} ({}) is skipped", stage.title());
            }
            profile
                .criteria(stage)
                .iter()
                .for_each(|it| _ = writeln!(text, "  {} {}", it.id, it.description));
        }
        text
    }))
}
