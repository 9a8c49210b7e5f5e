//! Rules on the plan and its progress.

use std::collections::BTreeMap;

use petgraph::graph::DiGraph;

use super::coverage::LONGEST_LIST;
use super::{Finding, Findings, Subject};
use crate::cycles::cycles;
use crate::location::Location;
use crate::markdown::Document;
use crate::plan::Task;
use crate::{entry, prose};

const DONE_WHEN: [&str; 7] = [
    "done when",
    "done criteria",
    "definition of done",
    "acceptance criteria",
    "acceptance",
    "verify",
    "dod",
];
/// The distinct words that a "done when" needs.
const DONE_WHEN_WORDS: usize = 2;

/// The plan's document, which must list a task.
fn plan<'a>(subject: Subject<'a>, file: &str) -> Result<&'a Document, Box<Finding>> {
    let document = subject.document(file)?;
    if subject.plan.live().next().is_none() {
        let fix = "give each task an ID at the start of a heading, list item or table row, such as `### T-001 — Title`";
        return Err(Box::new(Finding::at(
            Location::top(document.file()),
            "no task is defined",
            fix,
        )));
    }
    Ok(document)
}

pub(super) fn described(subject: Subject<'_>, file: &str) -> Findings {
    let document = plan(subject, file)?;
    let repeated = subject.plan.duplicates.iter().map(|(id, location)| {
        Finding::at(
            location.clone(),
            format!("{id} is defined twice"),
            "give one of them an unused ID",
        )
        .about(id)
    });
    let open_ended = subject.plan.live().filter(|task| {
        let end = entry::labelled(document, task.blocks.clone(), &DONE_WHEN).unwrap_or_default();
        let circular = prose::Folded::new(&end).is(&[
            "it is done",
            "it s done",
            "the task is done",
            "it works",
            "it is finished",
        ]);
        prose::outcome_weight(&end) < DONE_WHEN_WORDS || circular || prose::is_admission(&end)
    });
    let open_ended = open_ended.map(|Task { id, location, .. }| {
        let fix = "add `Done when:` with an outcome that can be observed";
        Finding::at(location.clone(), format!("{id} does not say when it is done"), fix).about(id)
    });
    Ok(repeated.chain(open_ended).collect())
}

pub(super) fn acyclic(subject: Subject<'_>, file: &str) -> Findings {
    plan(subject, file)?;
    let mut graph = DiGraph::new();
    let nodes: BTreeMap<_, _> =
        subject.plan.tasks.iter().map(|task| (&task.id, graph.add_node(task))).collect();
    let mut findings = Vec::new();
    for dependency in &subject.plan.dependencies {
        match [&dependency.task, &dependency.on].map(|id| nodes.get(id).ok_or(id)) {
            [Ok(&task), Ok(&on)] => _ = graph.update_edge(task, on, &dependency.location),
            [Err(id), _] | [_, Err(id)] => {
                let message = format!("a dependency names {id}, which is not a task");
                findings.push(
                    Finding::at(
                        dependency.location.clone(),
                        message,
                        "correct the ID, or add the task",
                    )
                    .about(id),
                );
            }
        }
    }
    for cycle in cycles(&graph) {
        let names: Vec<_> = cycle.iter().map(|&node| graph[node].id.as_str()).collect();
        let edge = graph.find_edge(cycle[0], cycle[1]).expect("a cycle follows edges");
        let message = format!("these tasks wait for each other: {}", names.join(" → "));
        findings.push(
            Finding::at(
                graph[edge].clone(),
                message,
                "remove one of these dependencies, or split a task",
            )
            .about(names[0]),
        );
    }
    findings.dedup();
    Ok(findings)
}

pub(super) fn planned(subject: Subject<'_>, file: &str) -> Findings {
    let document = plan(subject, file)?;
    subject.has_requirements()?;
    let mut serving: BTreeMap<usize, &Task> = BTreeMap::new();
    for task in subject.plan.live() {
        for &position in &task.requirements {
            let narrowest = serving.entry(position).or_insert(task);
            if task.requirements.len() < narrowest.requirements.len() {
                *narrowest = task;
            }
        }
    }
    let findings = subject.spec.in_force().filter_map(|(position, requirement)| {
        let id = &requirement.id;
        let tasks = subject.spec.lineage(position).into_iter().filter_map(|at| serving.get(&at));
        let finding = match tasks.min_by_key(|task| task.requirements.len()) {
            Some(task) if task.requirements.len() <= LONGEST_LIST => return None,
            Some(task) => Finding::at(
                task.location.clone(),
                format!(
                    "{id} is only one of {} requirements listed in {}",
                    task.requirements.len(),
                    task.id
                ),
                format!("give it a task that serves at most {LONGEST_LIST}"),
            ),
            None => Finding::at(
                Location::top(document.file()),
                format!("{id} ({}) has no task", prose::excerpt(&requirement.title)),
                "cite it in the task that delivers it",
            ),
        };
        Some(finding.about(id))
    });
    Ok(findings.collect())
}

pub(super) fn done(subject: Subject<'_>, file: &str) -> Findings {
    // A log of no file stands for tasks that carry their own marks.
    let log = Some(subject.document(file)?.file()).filter(|log| *log != "");
    let open = subject.plan.live().filter(|task| !task.is_done()).map(
        |Task { id, title, location, .. }| {
            let fix = log.map_or("finish it, then tick it".into(), |log| {
                format!("finish it, then add `- [x] {id}: what you did` to {log}")
            });
            Finding::at(
                location.clone(),
                format!("{id} ({}) is not done", prose::excerpt(title)),
                fix,
            )
            .about(id)
        },
    );
    Ok(open.collect())
}
