//! `forge autopilot`

use std::fmt::Write;

use forge_core::autopilot::remarks::Attendance;
use forge_core::pipeline::Stage;
use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::autopilot::{self, Call, Forecast};
use forge_exec::runs::task::Which;

use super::work::{self, Permissions};
use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The last stage to work, by number or name [default: release]
    #[arg(long, value_name = "STAGE")]
    to: Option<Stage>,
    /// Ask nothing and pause at no checkpoint; write each assumption down
    #[arg(long)]
    unattended: bool,
    /// Show the stages, models and tasks of a new run, and do nothing
    #[arg(long)]
    pub dry_run: bool,
    /// What to build, if the project does not say so itself
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// The answer to a question that the run is paused on; give one for each, in order
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "unattended")]
    answer: Vec<String>,
    #[command(flatten)]
    permissions: Permissions,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = Project::nearest(&context.folder);
    if args.dry_run {
        let forecast = autopilot::forecast(&project, args.to)?;
        return Ok(Output::new(context.format, &forecast, || text(&forecast)));
    }
    args.permissions.save(context, &project)?;
    let call = Call {
        to: args.to,
        goal: args.goal,
        attendance: if args.unattended { Attendance::Unattended } else { Attendance::Attended },
        answers: args.answer,
        company: work::call(context, Which::Open(None)).company,
        caller: context.caller,
    };
    let account = autopilot::fly(&project, &call)?;
    let output = Output::new(context.format, &account, || account.markdown());
    Ok(output.passing_if(account.stop().is_none()).unless_paused(account.paused))
}

fn text(forecast: &Forecast) -> String {
    let mut text = String::from("Autopilot would work:\n");
    for stop in &forecast.stages {
        let model = stop.model.as_deref().unwrap_or("the default model");
        _ = writeln!(text, "  {:>2} {}, on {model}", stop.stage, stop.stage.title());
        for task in forecast.tasks.iter().filter(|_| stop.stage == Stage::BUILD) {
            _ = writeln!(text, "       {} {}", task.id, task.title);
        }
    }
    let verifier = if forecast.verify { "on" } else { "off" };
    _ = writeln!(
        text,
        "Heals a stage: at most {}. The verifier is {verifier}.",
        forecast.max_heal_attempts
    );
    forecast.caveat.iter().for_each(|caveat| _ = writeln!(text, "{caveat}."));
    text
}
