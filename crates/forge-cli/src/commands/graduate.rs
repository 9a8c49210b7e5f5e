//! `forge graduate`

use forge_exec::Result;
use forge_exec::memory::{Graduate, Pass};
use forge_exec::project::Project;
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    /// Show what would graduate, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List all that has graduated on this machine
    List,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let due = "Nothing more is due. `forge graduate list` shows what has graduated.";
    let (graduates, heading, none) = match (args.command, args.dry_run) {
        (Some(Command::List), _) => (
            Some(Project::nearest(&context.folder).memory().graduates()?),
            "",
            "Nothing has graduated yet.",
        ),
        (None, true) => {
            (context.project()?.memory().graduate(Pass::Preview)?, "Would graduate:\n", due)
        }
        (None, false) => (context.project()?.memory().graduate(Pass::Apply)?, "Graduated:\n", due),
    };
    let data = json!({ "off": graduates.is_none(), "graduates": graduates.as_deref().unwrap_or_default() });
    Ok(Output::new(context.format, &data, || match graduates.as_deref() {
        None => "FORGE_NO_GRADUATE is set, so nothing graduates.\n".into(),
        Some([]) => format!("{none}\n"),
        Some(graduates) => heading.to_owned() + &String::from_iter(graduates.iter().map(line)),
    }))
}

fn line(graduate: &Graduate) -> String {
    let Graduate { kind, name, summary, last_used, live } = graduate;
    let state = if *live { "" } else { ", out of use" };
    format!("{kind:?} {name} (last used {}{state}) {summary}\n", last_used.strftime("%F"))
}
