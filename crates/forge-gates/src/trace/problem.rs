//! Lists the gaps and contradictions in a trace.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Sources, Status, Traced, TracedTask};
use crate::catalog::Home;
use crate::discovery;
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
    #[serde(flatten, serialize_with = "super::id_and_feature")]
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
    /// A test cites an ID that several features define, and does not say whose.
    Ambiguous,
    /// A requirement or a phase is ticked in one place and unfinished in another.
    Contradiction,
    /// An approved requirement was dropped or deferred without a person's consent.
    Unaccepted,
    /// What cites a requirement was written for its earlier wording.
    Reworded,
    /// Something is ticked, and what it names gives no sign that it was done.
    NoEvidence,
    /// No task serves a requirement.
    NoTask,
    /// No test cites a functional requirement.
    NoTest,
    /// A task is ticked, and names nothing by which that could be checked.
    Unlinked,
}

pub(super) fn find(
    sources: Sources<'_>,
    requirements: &[Traced],
    tasks: &[TracedTask],
) -> Vec<Problem> {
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
    for (id, location) in &spec.contradictions {
        let message = format!("is unfinished here, and ticked at {}", spec.locate(id));
        add(ProblemKind::Contradiction, id, location, &message);
    }
    for (at, tick) in &plan.contradictions {
        let task = &plan.tasks[*at];
        let message = format!("is open here, and its phase is ticked at {tick}");
        if !task.is_done() {
            add(ProblemKind::Contradiction, &task.id, &task.location, &message);
        }
    }
    let undefined =
        |home: Home, id: &Id| match spec.catalog.last_criterion(home, id).zip(id.parent()) {
            Some((last, parent)) => {
                format!("the criteria of requirement {parent} end at {parent}.{last}")
            }
            None => "no spec defines it".into(),
        };
    let reworded: Vec<_> = (spec.requirements.iter())
        .map(|now| history.approved.get(&now.id).is_some_and(|then| history.is_reworded(now, then)))
        .collect();
    const REWORDED: &str = "was reworded after this was written for it";
    for citation in sources.documents.iter().flat_map(|document| spec.citations(document)) {
        match citation.position {
            None => {
                let home = spec.catalog.home(discovery::feature(&citation.location.file));
                let message = format!("is cited, and {}", undefined(home, &citation.id));
                add(ProblemKind::Dangling, &citation.id, &citation.location, &message);
            }
            Some(at) if reworded[at] => {
                add(ProblemKind::Reworded, &citation.id, &citation.location, REWORDED)
            }
            Some(_) => {}
        }
    }
    for links in sources.files {
        for (id, line) in &links.dangling {
            let location = Location { file: links.file.clone(), line: *line };
            let message = format!("is cited by a test, and {}", undefined(links.home, id));
            add(ProblemKind::Dangling, id, &location, &message);
        }
        for (id, line) in &links.ambiguous {
            let location = Location { file: links.file.clone(), line: *line };
            let rival = spec.requirements.iter().find(|rival| rival.id.key() == id.key());
            let example =
                rival.map_or_else(|| "Feature: NAME".into(), |rival| rival.id.to_string());
            let message = format!(
                "is defined by several features, so this test proves none; say whose, as in `{example}`"
            );
            add(ProblemKind::Ambiguous, id, &location, &message);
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
    // spec-kit's tasks cite stories, so a feature may well be planned with no requirement cited.
    let mut cites_any: BTreeMap<_, bool> = BTreeMap::new();
    for task in &plan.tasks {
        *cites_any.entry(task.id.feature()).or_default() |= !task.requirements.is_empty();
    }
    for (position, requirement) in spec.in_force() {
        let traced = &requirements[position];
        let tests = traced.tests.iter().filter_map(|test| test.location.as_ref());
        for location in traced.code.iter().chain(tests).filter(|_| reworded[position]) {
            add(ProblemKind::Reworded, &traced.id, location, REWORDED);
        }
        if requirement.is_ticked && traced.status <= Status::Planned && traced.tests.is_empty() {
            add(
                ProblemKind::NoEvidence,
                &traced.id,
                &traced.location,
                "is ticked, and no code or test cites it",
            );
        }
        // A standing OpenSpec spec describes what is built already.
        let is_standing = traced.location.file.as_str().contains("openspec/")
            && !discovery::is_proposal(&traced.location.file);
        if traced.tasks.is_empty() && !plan.tasks.is_empty() && !is_standing {
            let message = match cites_any.get(&traced.id.feature()) {
                Some(false) => "has no task that cites it: the tasks cite no requirement",
                _ => "has no task",
            };
            add(ProblemKind::NoTask, &traced.id, &traced.location, message);
        }
        if traced.tests.is_empty() && requirement.class == Class::Functional {
            add(ProblemKind::NoTest, &traced.id, &traced.location, "has no test");
        }
    }
    for (task, traced) in plan.tasks.iter().zip(tasks) {
        if !traced.done || traced.evidence.is_some() {
            continue;
        }
        let is_functional = |&at: &usize| requirements[at].class == Class::Functional;
        let (kind, lack) = match task.files.iter().find(|path| !path.as_str().ends_with('/')) {
            Some(file) => {
                (ProblemKind::NoEvidence, format!("{file} is not among the project's files"))
            }
            None if task.requirements.iter().any(is_functional) => {
                (ProblemKind::NoEvidence, "no code or test cites its requirements".into())
            }
            None if task.requirements.is_empty() => (
                ProblemKind::Unlinked,
                "nothing links it to a requirement, a file or a commit".into(),
            ),
            None => continue,
        };
        let title = if task.has_id() {
            String::new()
        } else {
            format!("({}) ", crate::prose::excerpt(&task.title))
        };
        add(kind, &task.id, &task.location, &format!("{title}is ticked, and {lack}"));
    }
    problems.sort_by_key(|problem| problem.kind);
    problems
}
