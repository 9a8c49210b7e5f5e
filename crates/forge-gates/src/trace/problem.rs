//! Lists the gaps and contradictions in a trace.

use serde::Serialize;

use super::{Sources, Status, Traced};
use crate::drift::Retreat;
use crate::id::Id;
use crate::location::Location;
use crate::spec::Class;

/// A gap or a contradiction.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// Which sort.
    pub kind: ProblemKind,
    /// The requirement or task concerned.
    pub id: Id,
    /// Where to look.
    #[serde(flatten)]
    pub location: Location,
    /// What is wrong.
    pub message: String,
}

/// The sorts of problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    /// An ID is defined twice.
    Duplicate,
    /// An ID is cited and not defined.
    Dangling,
    /// An approved requirement was dropped or deferred without a person's consent.
    Unaccepted,
    /// What cites a requirement was written for its earlier wording.
    Reworded,
    /// A task is ticked, and no code or test cites its requirements.
    NoEvidence,
    /// No task serves a requirement.
    NoTask,
    /// No test cites a functional requirement.
    NoTest,
}

pub(super) fn find(sources: Sources<'_>, requirements: &[Traced]) -> Vec<Problem> {
    let Sources { spec, plan, history, .. } = sources;
    let mut problems = Vec::new();
    let mut add = |kind, id: &Id, location: &Location, message: &str| {
        problems.push(Problem {
            kind,
            id: id.clone(),
            location: location.clone(),
            message: format!("{id} {message}"),
        });
    };
    for (id, location) in spec.duplicates.iter().chain(&plan.duplicates) {
        add(ProblemKind::Duplicate, id, location, "is defined again");
    }
    let reworded: Vec<_> = (spec.requirements.iter())
        .map(|now| history.approved.get(&now.id).is_some_and(|then| history.is_reworded(now, then)))
        .collect();
    const REWORDED: &str = "was reworded after this was written for it";
    for citation in sources.documents.iter().flat_map(|document| spec.citations(document)) {
        match citation.position {
            None => add(
                ProblemKind::Dangling,
                &citation.id,
                &citation.location,
                "is cited, and no spec defines it",
            ),
            Some(at) if reworded[at] => {
                add(ProblemKind::Reworded, &citation.id, &citation.location, REWORDED)
            }
            Some(_) => {}
        }
    }
    for links in sources.files {
        for (id, line) in &links.dangling {
            let location = Location { file: links.file.clone(), line: *line };
            add(ProblemKind::Dangling, id, &location, "is cited by a test, and no spec defines it");
        }
    }
    for retreat in history.retreats(spec) {
        let (Retreat::Dropped(id) | Retreat::Demoted(id, _)) = retreat;
        add(
            ProblemKind::Unaccepted,
            id,
            &spec.locate(id),
            &format!("was {retreat}, and no person has accepted that"),
        );
    }
    for (position, requirement) in spec.in_force() {
        let traced = &requirements[position];
        let tests = traced.tests.iter().filter_map(|test| test.location.as_ref());
        for location in traced.code.iter().chain(tests).filter(|_| reworded[position]) {
            add(ProblemKind::Reworded, &traced.id, location, REWORDED);
        }
        if traced.tasks.is_empty() && !plan.tasks.is_empty() {
            add(ProblemKind::NoTask, &traced.id, &traced.location, "has no task");
        }
        if traced.tests.is_empty() && requirement.class == Class::Functional {
            add(ProblemKind::NoTest, &traced.id, &traced.location, "has no test");
        }
    }
    for task in plan.tasks.iter().filter(|task| task.is_done()) {
        let served = task.requirements.iter().map(|&position| &requirements[position]);
        let mut functional = served.filter(|traced| traced.class == Class::Functional).peekable();
        if functional.peek().is_some() && functional.all(|traced| traced.status == Status::Planned)
        {
            add(
                ProblemKind::NoEvidence,
                &task.id,
                &task.location,
                "is ticked, and no code or test cites its requirements",
            );
        }
    }
    problems.sort_by_key(|problem| problem.kind);
    problems
}
