//! `forge docs-refresh`

use forge_core::docs_refresh::setup;
use forge_exec::Result;
use forge_exec::project::Project;
use forge_exec::runs::docs_refresh::{self, Means, Scope};
use forge_exec::runs::flow::{Freshness, Ran};

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Report what is stale, and propose nothing
    #[arg(long, conflicts_with_all = ["no_model", "fresh"])]
    scan_only: bool,
    /// Look only at what agents are told: CLAUDE.md, AGENTS.md, rules, memory files and lessons
    #[arg(long)]
    memory_only: bool,
    /// Exit with status 1 if anything is found
    #[arg(long)]
    strict: bool,
    /// Propose only the fixes that need no model
    #[arg(long, conflicts_with = "fresh")]
    no_model: bool,
    /// Ask the model again, even about docs that have not changed
    #[arg(long)]
    fresh: bool,
    /// Write the change that was last proposed (a person only)
    #[arg(long, conflicts_with_all = ["scan_only", "memory_only", "strict", "no_model", "fresh", "setup"])]
    apply: bool,
    /// Add a docs layout and starter semgrep rules, and overwrite nothing
    #[arg(long, conflicts_with_all = ["scan_only", "memory_only", "strict", "no_model", "fresh"])]
    setup: bool,
}

impl Args {
    /// Whether it may ask a model. `--apply` counts too, since a job is what carries a person's say.
    pub fn is_long(&self) -> bool {
        !(self.scan_only || self.setup || self.no_model)
    }
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let project = Project::nearest(&context.folder);
    if args.setup {
        let created = docs_refresh::set_up(&project)?;
        let line = |(file, _): (&str, &str)| {
            format!(
                "{} {file}\n",
                if created.iter().any(|it| it == file) { "created" } else { "kept   " }
            )
        };
        let data = serde_json::json!({ "created": created });
        return Ok(Output::new(context.format, &data, || setup::FILES.map(line).concat()));
    }
    if args.apply {
        let outcome = docs_refresh::apply(&project, context.caller)?;
        return Ok(Output::new(context.format, &outcome, || outcome.applied())
            .passing_if(outcome.objections().is_empty()));
    }
    let scope = if args.memory_only { Scope::Memory } else { Scope::All };
    let freshness = if args.fresh { Freshness::Fresh } else { Freshness::Reuse };
    let means = if args.no_model { Means::Mechanical } else { Means::Model(freshness) };
    let ran = match args.scan_only {
        true => Ran { value: docs_refresh::scan(&project, scope)?, pause: None },
        false => docs_refresh::refresh(&project, scope, means)?,
    };
    let output = Output::new(context.format, &ran, || ran.value.text());
    Ok(output.passing_if(!args.strict || ran.value.is_fresh()).unless_paused(ran.pause))
}
