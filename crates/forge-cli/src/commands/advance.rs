//! `forge advance`

use std::fmt::Write;

use forge_core::pipeline::Outcome;
use forge_exec::runs::advance::Advance;
use forge_exec::{Result, runs};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;
use crate::render::{self, findings};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What was learned in this stage, for pipeline/reflections.md
    #[arg(long, value_name = "TEXT")]
    reflection: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    Ok(render(
        context,
        runs::advance::advance(
            &context.project()?,
            context.caller,
            None,
            args.reflection.as_deref(),
        )?,
    ))
}

pub fn render(context: &Context, advance: Advance) -> Output {
    match advance {
        Advance::Blocked(reviews) => {
            let stage = reviews.last().map(|review| review.stage);
            let data = json!({ "advanced": false, "stage": stage, "gates": findings::reviews_json(&reviews) });
            let text = || {
                findings::failing(&reviews)
                    + "Nothing moved. Fix these, then run `forge advance` again.\n"
            };
            Output::new(context.format, &data, text).passing_if(false)
        }
        Advance::Overtaken(now) => {
            let text = || {
                format!(
                    "Another command moved the pipeline meanwhile, so this one did nothing.\n{}",
                    render::position(now)
                )
            };
            Output::new(
                context.format,
                &json!({ "advanced": false, "stage": now.stage, "released": now.released }),
                text,
            )
            .passing_if(false)
        }
        Advance::Moved { from, to, reviews, overridden, templates } => {
            let data = json!({
                "advanced": from != to, "from": from.stage, "stage": to.stage, "released": to.released,
                "overridden": overridden, "created": templates, "gates": findings::reviews_json(&reviews),
            });
            Output::new(context.format, &data, || {
                let mut text = String::new();
                for review in &reviews {
                    let (stage, title) = (review.stage, review.stage.title());
                    if overridden.contains(&stage) {
                        let ids: Vec<_> =
                            review.failures.iter().map(|judged| judged.id.as_str()).collect();
                        _ = writeln!(
                            text,
                            "Stage {stage} ({title}) is overridden, past {}.",
                            ids.join(", ")
                        );
                    } else if stage >= from.stage && review.outcome() == Some(Outcome::Skipped) {
                        _ = writeln!(
                            text,
                            "Stage {stage} ({title}) is skipped: it does not apply to this profile."
                        );
                    } else if stage >= from.stage {
                        _ = writeln!(text, "Stage {stage} ({title}) passed.");
                    }
                    // Of earlier stages' warnings, only those about a requirement can be news.
                    let is_news = |judged: &&forge_gates::gate::Judged| {
                        stage >= from.stage || judged.findings.iter().any(|f| f.subject.is_some())
                    };
                    text.extend(
                        review
                            .warnings
                            .iter()
                            .filter(|_| {
                                review.failures.is_empty()
                                    && review.outcome() != Some(Outcome::Adopted)
                            })
                            .filter(is_news)
                            .map(findings::criterion),
                    );
                }
                templates.iter().for_each(|file| _ = writeln!(text, "Created {file}"));
                text + &render::position(to)
            })
        }
    }
}
