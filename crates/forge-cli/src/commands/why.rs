//! `forge why`

use forge_exec::runs::why::Explanation;
use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render::{findings, trace};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A criterion (G1-003), a stage (6) or a requirement (REQ-001) [default: the blockers]
    topic: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let topic = Some(args.topic.join(" ")).filter(|topic| !topic.is_empty());
    let format = context.format;
    Ok(match runs::why::why(&context.project()?, topic.as_deref())? {
        Explanation::Blockers(position, reviews) => Output::new(
            format,
            &json!({ "stage": position.stage, "gates": findings::reviews_json(&reviews) }),
            || match findings::failing(&reviews) {
                none if none.is_empty() && position.released => {
                    "Nothing is in the way: the project is released.\n".into()
                }
                none if none.is_empty() => "Nothing is in the way. Next: `forge advance`.\n".into(),
                failing => failing,
            },
        ),
        Explanation::Criterion(criterion, stage, judged) => {
            let how = criterion.rule.explanation();
            Output::new(
                format,
                &json!({ "stage": stage, "how": how, "criterion": findings::criterion_json(&judged) }),
                || {
                    format!(
                        "{} belongs to stage {stage} ({}).\n{how}\nAs things stand:\n{}",
                        judged.id,
                        stage.title(),
                        findings::criterion(&judged)
                    )
                },
            )
        }
        Explanation::Stage(stage, receipt, criteria) => {
            let data = json!({ "stage": stage, "receipt": receipt, "criteria": criteria.iter().map(findings::criterion_json).collect::<Vec<_>>() });
            Output::new(format, &data, || {
                let record =
                    receipt.as_ref().map_or("has not passed in this cycle".into(), |receipt| {
                        let how = receipt.outcome.as_str();
                        let reason = receipt
                            .reason
                            .as_ref()
                            .map(|reason| format!(": {reason}"))
                            .unwrap_or_default();
                        format!(
                            "was {how} by {} on {}{reason}",
                            receipt.by,
                            receipt.at.strftime("%Y-%m-%d")
                        )
                    });
                let criteria: String = criteria.iter().map(findings::criterion).collect();
                format!(
                    "Stage {stage} ({}) {record}.\n`forge brief {stage}` describes its work. As things stand:\n{criteria}",
                    stage.title()
                )
            })
        }
        Explanation::Requirement(traced, problems) => {
            Output::new(format, &json!({ "requirement": traced, "problems": problems }), || {
                format!(
                    "{}  spec    {}\n{}{}\n",
                    trace::entry(&traced, 0),
                    traced.location,
                    trace::problems(&problems),
                    traced.status.meaning()
                )
            })
        }
    })
}
