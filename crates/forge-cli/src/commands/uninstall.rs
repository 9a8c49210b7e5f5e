//! `forge uninstall`

use forge_exec::effects::host;
use forge_exec::project::Project;
use forge_exec::runs::install::{self, Step, purge};
use forge_exec::{Error, Result};
use serde_json::json;

use super::install::carry_out;
use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    common: super::install::Args,
    /// Also remove ~/.forge, and this project's .forge/, records and store. Documents and unmerged
    /// commits are kept
    #[arg(long)]
    purge: bool,
    /// Purge without asking first
    #[arg(long, short, requires = "purge")]
    yes: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    if !args.purge {
        let steps = install::plan_uninstall(context.caller)?;
        let done = if steps.is_empty() {
            "The plugin is not installed.\n"
        } else {
            "The plugin is removed. Your projects and their records are kept.\n"
        };
        return carry_out(context, &args.common, &steps, done);
    }
    let project = Project::nearest(&context.folder);
    let steps = purge::plan(&project, context.caller)?;
    if args.common.dry_run || steps.is_empty() {
        return carry_out(context, &args.common, &steps, "Nothing of Forge's is left to remove.\n");
    }
    let listed = Vec::from_iter(steps.iter().map(Step::to_string));
    host::narrate(&format!("this will\n  {}", listed.join("\n  ")));
    if !args.yes
        && host::is_attended()
        && !host::ask("Go on? [y/N]")?.to_lowercase().starts_with('y')
    {
        return Err(Error::Usage {
            problem: "nothing was removed".into(),
            hint: "answer `y` to purge".into(),
        });
    }
    install::perform(&steps)?;
    let kept = purge::kept(&project);
    Ok(Output::new(
        context.format,
        &json!({ "dry_run": false, "steps": listed, "kept": kept }),
        || {
            let refs = (!kept.is_empty())
                .then(|| format!("Kept, since HEAD lacks their work:\n  {}\n", kept.join("\n  ")));
            format!(
                "Forge is purged.\n{}To clear another project, run this there too. Then delete forge and forge-hook\nfrom {}.\n",
                refs.unwrap_or_default(),
                host::sibling("forge").parent().map_or("", |folder| folder.as_str())
            )
        },
    ))
}
