//! `forge why`

use std::fmt::Write;

use forge_exec::runs::why::{self, Explanation};
use forge_exec::{Error, Result};
use forge_memory::votes::Rated;
use serde_json::{Value, json};

use crate::cli::Context;
use crate::output::Output;
use crate::render::{count, findings, trace};

/// How many lessons of a tag, and how many of a rule's refusals, are spelled out.
const LATEST: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A criterion (G1-003), a stage (6), a requirement (REQ-001), a rule's name, or a lesson's tag
    /// or ID [default: the blockers]
    topic: Vec<String>,
    /// Also have a model read the files and explain. The topic may then be any question
    #[arg(long)]
    pub deep: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Output> {
    let (project, topic) = (context.project()?, args.topic.join(" "));
    let found = match why::why(&project, Some(&*topic).filter(|topic| !topic.is_empty())) {
        Err(Error::Usage { .. }) if args.deep => why::why(&project, None).unwrap_or_default(),
        found => found?,
    };
    let (parts, texts): (Vec<_>, Vec<_>) = found.into_iter().map(render).unzip();
    let fields = parts.into_iter().filter_map(|part| part.as_object().cloned()).flatten();
    let (mut data, mut text) = (Value::from_iter(fields), texts.join("\n"));
    if args.deep {
        let question = if topic.is_empty() { "What is in the way?" } else { &topic };
        let reading = why::interpret(&project, question, &text)?;
        _ = writeln!(text, "\nA model's reading, which Forge has not checked:\n{}", reading.trim());
        data["reading"] = reading.into();
    }
    Ok(Output::new(context.format, &data, || text.trim_start().to_owned()))
}

fn render(explanation: Explanation) -> (Value, String) {
    match explanation {
        Explanation::Blockers(position, reviews, listed) => {
            let noted =
                listed.iter().map(|it| format!("Listed by hand in pipeline/state.md: {it}\n"));
            let text = match findings::failing(&reviews) {
                none if none.is_empty() && position.released => {
                    "No gate is in the way: the project is released.\n".into()
                }
                none if none.is_empty() => "No gate is in the way. Next: `forge advance`.\n".into(),
                failing => failing,
            };
            let gates = findings::reviews_json(&reviews);
            (
                json!({ "stage": position.stage, "gates": gates, "listed": listed }),
                String::from_iter(noted) + &text,
            )
        }
        Explanation::Criterion(criterion, stage, judged) => {
            let how = criterion.rule.explanation();
            let text = format!(
                "{} belongs to stage {stage} ({}).\n{how}\nAs things stand:\n{}",
                judged.id,
                stage.title(),
                findings::criterion(&judged)
            );
            (
                json!({ "stage": stage, "how": how, "criterion": findings::criterion_json(&judged) }),
                text,
            )
        }
        Explanation::Stage(stage, receipt, criteria) => {
            let record = receipt.as_ref().map_or("has not passed in this cycle".into(), |it| {
                let reason =
                    it.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
                format!(
                    "was {} by {} on {}{reason}",
                    it.outcome.as_str(),
                    it.by,
                    it.at.strftime("%F")
                )
            });
            let text = format!(
                "Stage {stage} ({}) {record}.\n`forge brief {stage}` describes its work. As things stand:\n{}",
                stage.title(),
                String::from_iter(criteria.iter().map(findings::criterion))
            );
            let criteria = Vec::from_iter(criteria.iter().map(findings::criterion_json));
            (json!({ "stage": stage, "receipt": receipt, "criteria": criteria }), text)
        }
        Explanation::Requirement(traced, problems) => {
            let text = format!(
                "{}  spec    {}\n{}{}\n",
                trace::entry(&traced, 0),
                traced.location,
                trace::problems(&problems),
                traced.status.meaning()
            );
            (json!({ "requirement": traced, "problems": problems }), text)
        }
        Explanation::Rule(rule, refusals) => {
            let mut text =
                format!("{} is a rule, in {}.\n{}\n", rule.name(), rule.file, rule.body.trim());
            _ = writeln!(text, "The agent is told of it {}.", super::rules::moment(&rule));
            rule.problems.iter().for_each(|it| _ = writeln!(text, "Broken: {}", rule.locate(it)));
            _ = match rule.blocked() {
                None => writeln!(text, "It is advice, and refuses nothing."),
                Some(blocked) => writeln!(
                    text,
                    "Forge refuses {blocked}, and has refused {} here.",
                    count(refusals.len(), "call")
                ),
            };
            for it in refusals.iter().rev().take(LATEST) {
                let what = it
                    .details
                    .reason
                    .split_once(". ")
                    .map_or(&*it.details.reason, |(first, _)| first);
                _ = writeln!(text, "  {}  {}: {what}", it.ts.strftime("%F %R"), it.details.tool);
            }
            (json!({ "rule": super::rules::data(&rule), "refusals": refusals }), text)
        }
        Explanation::Lessons(lessons) => {
            let mut text = String::from_iter(lessons.iter().take(LATEST).map(lesson));
            if lessons.len() > LATEST {
                _ = writeln!(text, "`forge lessons list --tag` lists all {}.", lessons.len());
            }
            (json!({ "lessons": Vec::from_iter(lessons.iter().map(super::lessons::data)) }), text)
        }
    }
}

fn lesson(rated: &Rated) -> String {
    let Rated { lesson, standing, .. } = rated;
    let date = lesson.date.map(|date| format!(", {}", date.strftime("%F"))).unwrap_or_default();
    let source = json!(lesson.source);
    let record = format!(
        "source: {}{date}; helped {}, failed {}",
        source.as_str().unwrap_or_default(),
        count(standing.helped as usize, "time"),
        count(standing.harmed as usize, "time")
    );
    let failure =
        (!lesson.failure.is_empty()).then(|| format!("  learned from: {}\n", lesson.failure));
    format!("{}  {record}\n{}", super::lessons::line(rated), failure.unwrap_or_default())
}
