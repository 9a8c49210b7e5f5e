//! The plan's tasks as a graph, and what is written when one is built.

use std::collections::BTreeSet;

use forge_dag::{Dag, GraphError};
use forge_gates::id::Id;
use forge_gates::plan::Plan;
use forge_gates::spec::Spec;
use serde::{Deserialize, Serialize};

use crate::pipeline::Stage;

/// The tasks that still count, each after what it depends on and otherwise in the plan's order.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskGraph {
    tasks: Vec<Planned>,
}

/// One task of the plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Planned {
    /// Its ID.
    pub id: Id,
    /// Its title.
    pub title: String,
    /// The file and line that define it.
    pub place: String,
    /// The requirements that it serves.
    pub requirements: Vec<Id>,
    /// The tasks that come first.
    pub depends_on: Vec<Id>,
    /// Whether it is marked as done.
    pub done: bool,
}

impl TaskGraph {
    /// Orders a plan. A dependency on a task that is dropped or not defined holds nothing back.
    pub fn new(spec: &Spec, plan: &Plan) -> Result<Self, GraphError<String>> {
        let defined = |id: &Id| plan.live().find(|task| task.id == *id).map(|task| task.id.clone());
        let planned = plan.live().map(|task| {
            let stated = plan.dependencies.iter().filter(|it| it.task == task.id);
            let depends_on: BTreeSet<_> = stated.filter_map(|it| defined(&it.on)).collect();
            Planned {
                id: task.id.clone(),
                title: task.title.clone(),
                place: format!("{}:{}", task.location.file, task.location.line),
                requirements: task
                    .requirements
                    .iter()
                    .map(|&at| spec.requirements[at].id.clone())
                    .collect(),
                depends_on: Vec::from_iter(depends_on),
                done: task.is_done(),
            }
        });
        let listed: Vec<_> = planned.collect();
        let dag = Dag::new(
            listed
                .iter()
                .map(|task| (task.id.to_string(), task.depends_on.iter().map(Id::to_string))),
        )?;
        Ok(Self { tasks: dag.order().map(|node| listed[node.index()].clone()).collect() })
    }

    /// Every task, in order.
    pub fn tasks(&self) -> &[Planned] {
        &self.tasks
    }

    /// The task with an ID.
    pub fn get(&self, id: &Id) -> Option<&Planned> {
        self.tasks.iter().find(|task| task.id == *id)
    }

    /// The tasks that are not done, in order.
    pub fn open(&self) -> impl DoubleEndedIterator<Item = &Planned> {
        self.tasks.iter().filter(|task| !task.done)
    }

    /// What a task still waits for.
    pub fn unmet<'a>(&'a self, task: &'a Planned) -> impl Iterator<Item = &'a Id> {
        task.depends_on.iter().filter(|id| self.get(id).is_some_and(|it| !it.done))
    }

    /// The tasks that can start now and have not been tried, in the order of their IDs.
    pub fn ready(&self, tried: &BTreeSet<Id>) -> Vec<Planned> {
        let can_start =
            |task: &&Planned| !tried.contains(&task.id) && self.unmet(task).next().is_none();
        let mut ready: Vec<_> = self.open().filter(can_start).cloned().collect();
        // By length first, so that T-9 comes before T-10.
        ready.sort_by_key(|task| {
            (task.id.family().to_owned(), task.id.as_str().len(), task.id.clone())
        });
        ready
    }

    /// Marks a task as done.
    pub fn finish(&mut self, id: &Id) {
        self.tasks.iter_mut().filter(|task| task.id == *id).for_each(|task| task.done = true);
    }

    /// The open tasks that `is_wanted` picks, with the open ones that they need, in order.
    pub fn needed_for(&self, is_wanted: impl Fn(&Id) -> bool) -> Vec<&Planned> {
        let mut needed = BTreeSet::new();
        for task in self.open().rev() {
            if is_wanted(&task.id) || needed.contains(&task.id) {
                needed.extend(task.depends_on.iter().chain([&task.id]));
            }
        }
        self.open().filter(|task| needed.contains(&task.id)).collect()
    }
}

impl Planned {
    /// Its ID, as part of a step's key, a folder's name or a ref.
    pub fn slug(&self) -> String {
        self.id.as_str().replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
    }

    /// The requirements that it serves, as a list.
    fn serves(&self) -> String {
        Vec::from_iter(self.requirements.iter().map(Id::as_str)).join(", ")
    }

    /// What its builder is asked.
    pub fn assignment(&self) -> String {
        let serves = if self.requirements.is_empty() {
            String::new()
        } else {
            format!(" It serves {}.", self.serves())
        };
        format!(
            "Build {}: {}\nIt is defined at {}.{serves}\nBuild this task and no other. Whatever the stage's brief says, Forge \
             marks it as done, commits it and advances. If it needs no change to the code, record what you observed in {}.",
            self.id,
            self.title,
            self.place,
            Stage::BUILD.path("decisions.md")
        )
    }

    /// What its commit says under the subject.
    pub fn citation(&self) -> String {
        let serves = if self.requirements.is_empty() {
            String::new()
        } else {
            format!("Serves {}.\n", self.serves())
        };
        format!("{}: {}\n{serves}", self.id, self.title)
    }

    /// The progress log with this task marked as done, once, and without the template's row.
    pub fn tick(&self, log: &str) -> String {
        let names_it = |line: &str| {
            let row = line.trim_start().strip_prefix("- [").and_then(|rest| rest.split_once("] "));
            row.and_then(|(_, text)| text.split([' ', ':']).next())
                .is_some_and(|id| Id::new(id) == self.id)
        };
        let template = Stage::BUILD.template(crate::pipeline::PROGRESS);
        let is_blank = |line: &&str| line.contains("{{") && template.contains(line.trim());
        let log = if log.trim().is_empty() { template } else { log };
        let mut lines: Vec<_> =
            log.lines().filter(|line| !is_blank(line)).map(String::from).collect();
        match lines.iter_mut().rfind(|line| names_it(line)) {
            Some(line) => {
                let (before, row) = line.split_once('[').expect("a row has a box");
                *line = format!("{before}[x]{}", row.split_once(']').map_or("", |(_, text)| text));
            }
            None => lines.push(format!("- [x] {}: {}", self.id, self.title)),
        }
        lines.join("\n") + "\n"
    }
}

#[cfg(test)]
pub(super) mod tests {
    use forge_gates::markdown::Document;

    use super::*;

    pub fn graph(plan: &str, progress: &str) -> Result<TaskGraph, GraphError<String>> {
        let spec = Spec::read(&Document::new("srs.md", "### REQ-001 — Count\nIt counts.\n"));
        let mut plan = Plan::read(&Document::new("task-dag.md", plan), &spec);
        plan.track(&Document::new("progress.md", progress));
        TaskGraph::new(&spec, &plan)
    }

    const PLAN: &str =
        "### T-10 Last\n### T-2 Second\nFor REQ-001.\n\nDepends on: T-9\n### T-9 First\n";

    #[test]
    fn a_task_is_ready_only_when_what_it_needs_is_done() {
        let mut graph = graph(PLAN, "").unwrap();
        let ready = |graph: &TaskGraph, tried: &[&str]| {
            let ready = graph.ready(&tried.iter().map(|id| Id::new(*id)).collect());
            Vec::from_iter(ready.iter().map(Planned::slug)).join(" ")
        };
        assert_eq!(ready(&graph, &[]), "T-9 T-10");
        assert_eq!(ready(&graph, &["T-9"]), "T-10");
        graph.finish(&Id::new("T-9"));
        assert_eq!(ready(&graph, &["T-9"]), "T-2 T-10");
        assert_eq!(
            graph.get(&Id::new("T-2")).unwrap().citation(),
            "T-2: Second\nServes REQ-001.\n"
        );
    }

    #[test]
    fn a_tick_is_made_once_and_the_gate_reads_it() {
        let tasks = graph(PLAN, "").unwrap().tasks;
        let first = tasks[0].tick("") + "- [ ] T-9: my own words\n";
        let log = tasks.iter().chain(&tasks).fold(first, |log, task| task.tick(&log));
        assert_eq!(graph(PLAN, &log).unwrap().open().count(), 0);
        insta::assert_snapshot!(log, @"
        # Progress

        - [x] T-10: Last
        - [x] T-9: my own words
        - [x] T-2: Second
        ");
    }

    #[test]
    fn a_cycle_is_named() {
        let error =
            graph("### T-1 A\nDepends on: T-2\n### T-2 B\nDepends on: T-1\n", "").unwrap_err();
        assert!(matches!(error, GraphError::Cycle(ids) if ids.len() == 3));
    }
}
