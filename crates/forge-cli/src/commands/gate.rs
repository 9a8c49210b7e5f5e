//! `forge gate`

use forge_core::pipeline::Stage;
use forge_exec::runs::advance::Judged;
use forge_exec::{Result, runs};
use forge_gates::check::Verdict;
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render::findings;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A number or a name, such as 3 or arch [default: the stage being worked]
    stage: Option<Stage>,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let Judged { gate, position } = runs::advance::gate(&context.project()?, args.stage)?;
    let (stage, verdict) = (gate.stage, gate.judgement.verdict());
    let criteria: Vec<_> = gate.judgement.criteria.iter().map(findings::criterion_json).collect();
    let data = json!({ "stage": stage, "passed": verdict == Verdict::Pass, "verdict": verdict, "criteria": criteria });
    let output = Output::new(context.format, &data, || {
        let criteria: String = gate.judgement.criteria.iter().map(findings::criterion).collect();
        let ending = match verdict {
            _ if gate.is_skipped() => {
                "This stage does not apply to the project's profile, and is skipped."
            }
            Verdict::Pass if stage == position.stage && !position.released => {
                "The gate passes. Next: `forge advance`."
            }
            Verdict::Pass => "The gate passes.",
            Verdict::Unknown => "The gate could not be judged, so it does not pass.",
            Verdict::Fail => "The gate fails.",
        };
        format!("Stage {stage}: {}\n{criteria}{ending}\n", stage.title())
    });
    Ok(output.passing_if(verdict == Verdict::Pass))
}
