//! `why`: explains a criterion, a stage, a requirement, a rule, a lesson tag or the blockers, from
//! the record.

use forge_core::crew::{self, Role};
use forge_core::layout;
use forge_core::pipeline::{Position, Receipt, Review, Stage};
use forge_core::rules::Rule;
use forge_gates::catalog::Catalog;
use forge_gates::gate::{Criterion, Judged};
use forge_gates::id::Id;
use forge_gates::prose;
use forge_gates::trace::{Problem, Traced};
use forge_memory::votes::Rated;
use serde::{Deserialize, Serialize};

use super::court::Court;
use crate::effects::files::{self, Part};
use crate::effects::host;
use crate::engine::Run;
use crate::project::{Project, Running};
use crate::{Error, Result};

/// How much of the end of the audit log is searched for a rule's refusals.
const AUDIT_BYTES: usize = 4 << 20;

/// An answer to `why`. No command is run for it: checks speak through their stored evidence.
#[derive(Debug)]
pub enum Explanation {
    /// What keeps the project from advancing: its gates, and what a person has listed in the state.
    Blockers(Position, Vec<Review>, Vec<String>),
    /// A criterion of a stage, as it now stands.
    Criterion(Criterion, Stage, Judged),
    /// A stage: its receipt, if in force, and its criteria as they now stand.
    Stage(Stage, Option<Receipt>, Vec<Judged>),
    /// A requirement, with the problems that concern it.
    Requirement(Traced, Vec<Problem>),
    /// A rule, with the calls that it has refused here, oldest first.
    Rule(Box<Rule>, Vec<Refused>),
    /// The lessons with a tag, or the one with an ID, the latest first.
    Lessons(Vec<Rated>),
}

/// A tool call that the hook objected to, as the audit log has it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Refused {
    /// When.
    pub ts: jiff::Timestamp,
    /// Which call, and why.
    pub details: Details,
}

/// See [`Refused`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Details {
    /// The tool.
    pub tool: String,
    /// What the agent was told.
    pub reason: String,
}

/// Explains a topic, or with none the blockers. A name that is both a rule and a tag gets both.
pub fn why(project: &Project, topic: Option<&str>) -> Result<Vec<Explanation>> {
    let is_blockers =
        |topic: &&str| ["blocker", "blockers", "blocked"].contains(&&*topic.to_lowercase());
    let Some(topic) = topic.filter(|topic| !is_blockers(topic)) else {
        return Ok(vec![blockers(Court::open(project, Running::Never)?)?]);
    };
    let mut known = Vec::new();
    if project.state()?.is_some()
        && let Some(found) = of_pipeline(Court::open(project, Running::Never)?, topic, &mut known)?
    {
        return Ok(vec![found]);
    }
    let mut found = Vec::new();
    let rules = project.rules()?;
    known.extend(rules.iter().map(|rule| rule.name().to_owned()));
    for rule in rules.named(topic.trim_start_matches('@')) {
        found.push(Explanation::Rule(rule.clone().into(), refusals(project, rule)?));
    }
    let mut lessons = project.memory().lessons()?;
    known.extend(lessons.iter().flat_map(|it| it.lesson.tags.clone()));
    lessons.retain(|Rated { lesson, .. }| {
        lesson.tags.iter().chain([&lesson.id.0]).any(|name| name.eq_ignore_ascii_case(topic))
    });
    lessons.sort_by_key(|it| std::cmp::Reverse(it.lesson.date));
    found.extend((!lessons.is_empty()).then_some(Explanation::Lessons(lessons)));
    if found.is_empty() {
        found.extend(requirement(project, topic, &mut known)?);
    }
    if !found.is_empty() {
        return Ok(found);
    }
    let hint = prose::nearest(topic, known.iter().map(String::as_str)).map_or(
        "`forge gate`, `trace`, `rules` and `lessons` list those; with `--deep`, a model takes any question".into(),
        |name| format!("did you mean `{name}`?"),
    );
    let problem =
        format!("`{topic}` is not a criterion, a stage, a requirement, a rule or a lesson's tag");
    Err(Error::usage(problem, hint))
}

/// Has a model that can read the project's files explain what the record says.
pub fn interpret(project: &Project, question: &str, record: &str) -> Result<String> {
    let config = project.config()?;
    let prompt = crew::prompt([("question", question), ("record", record)]);
    let request = config.agents.request(Role::Explainer, &project.root, prompt);
    let run = Run::open(project, "why", &request.digest().to_string()[..12], config.cost_cap)?;
    host::narrate("asking a model, which may read the project's files");
    let text = run.dispatch("explain", &request)?.text();
    host::narrate(&format!("that cost {}", run.spent()?));
    run.finish(question)?;
    text.map_err(|failure| {
        Error::usage(
            format!("the model gave no answer: {failure}"),
            "run it again, or without `--deep`",
        )
    })
}

fn blockers(mut court: Court<'_>) -> Result<Explanation> {
    let position = court.pipeline.position();
    let gates = court.judge(position.stage.and_earlier())?;
    let reviews = gates.iter().map(|gate| court.pipeline.review(gate)).collect();
    Ok(Explanation::Blockers(position, reviews, court.pipeline.state.blockers))
}

fn of_pipeline(
    mut court: Court<'_>,
    topic: &str,
    known: &mut Vec<String>,
) -> Result<Option<Explanation>> {
    let criteria: Vec<_> = Stage::all()
        .flat_map(|stage| court.config.criteria_of(stage).map(move |c| (stage, c.clone())))
        .collect();
    known.extend(criteria.iter().map(|(_, criterion)| criterion.id.clone()));
    if let Some((stage, asked)) =
        criteria.into_iter().find(|(_, c)| c.id.eq_ignore_ascii_case(topic))
    {
        let mut gate = court.judge_by(stage, |criterion| *criterion == asked)?;
        return Ok(Some(Explanation::Criterion(asked, stage, gate.judgement.criteria.remove(0))));
    }
    if let Ok(stage) = topic.parse() {
        let gate = court.judge_by(stage, |_| true)?;
        let receipt = court.pipeline.standing(stage).cloned();
        return Ok(Some(Explanation::Stage(stage, receipt, gate.judgement.criteria)));
    }
    let is_listed = court.pipeline.state.blockers.iter().any(|it| it.eq_ignore_ascii_case(topic));
    is_listed.then(|| blockers(court)).transpose()
}

fn requirement(
    project: &Project,
    topic: &str,
    known: &mut Vec<String>,
) -> Result<Option<Explanation>> {
    let mut trace = trace_if_specified(project)?;
    known.extend(trace.requirements.iter().map(|it| it.id.to_string()));
    let catalog = Catalog::new(trace.requirements.iter().map(|it| &it.id), &[]);
    let mentioned = || catalog.mentions(&topic.to_uppercase()).first()?.position;
    Ok(catalog.position(&Id::new(topic)).or_else(mentioned).map(|at| {
        let traced = trace.requirements.swap_remove(at);
        trace.problems.retain(|problem| problem.id == traced.id);
        Explanation::Requirement(traced, trace.problems)
    }))
}

fn refusals(project: &Project, rule: &Rule) -> Result<Vec<Refused>> {
    let log = files::read_part(&project.root.join(layout::EVENTS), Part::Last(AUDIT_BYTES))?;
    let (log, mark) = (log.unwrap_or_default(), format!("rule `{}`", rule.name()));
    let refused = log.lines().filter_map(|line| serde_json::from_str::<Refused>(line).ok());
    Ok(refused.filter(|it| it.details.reason.contains(&mark)).collect())
}

/// The trace, which is empty where there is no spec.
pub(super) fn trace_if_specified(project: &Project) -> Result<forge_gates::trace::Trace> {
    match super::trace::trace(project, &Default::default()) {
        Err(Error::Usage { .. }) => Ok(Default::default()),
        traced => traced,
    }
}
