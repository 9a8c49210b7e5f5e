//! `forge brief`

use forge_core::pipeline::Stage;
use forge_exec::project::Project;
use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A number or a name, such as 3 or arch [default: the stage being worked]
    stage: Option<Stage>,
    /// Print the templates of the stage's artifacts too
    #[arg(long)]
    templates: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let (stage, brief) =
        runs::status::brief(Project::around(&context.folder).as_ref(), args.stage)?;
    let templates = || {
        stage
            .artifacts()
            .iter()
            .map(move |kind| (stage.path(&kind.name), stage.template(&kind.name)))
    };
    let artifacts: Vec<_> =
        templates().map(|(file, template)| json!({ "file": file, "template": template })).collect();
    Ok(Output::new(
        context.format,
        &json!({ "stage": stage, "brief": brief, "artifacts": artifacts }),
        || {
            let shown = templates()
                .filter(|_| args.templates)
                .map(|(file, template)| format!("\n==> {file}\n{template}"));
            std::iter::once(brief.clone()).chain(shown).collect()
        },
    ))
}
