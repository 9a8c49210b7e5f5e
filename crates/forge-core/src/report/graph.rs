//! A run's graphs: what it records of them, and their nodes in columns for drawing.

use forge_dag::Dag;
use forge_dag::flow::{self, Flow, Job, Omission, Purpose};

use super::timeline::{Bar, Timeline, stems};
use crate::autopilot::graph::{Planned, TaskGraph};
use crate::journal::{Ending, Journal, Node};

/// The name of a flow's graph.
pub const FLOW_GRAPH: &str = "Nodes";
/// That of the plan that autopilot builds.
pub const PLAN_GRAPH: &str = "Tasks";
/// That of the order in which other work was done.
pub const COURSE: &str = "Course";

/// A graph, laid out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Graph {
    /// Its name.
    pub name: String,
    /// Its nodes, each in a later column than those that it waits for.
    pub columns: Vec<Vec<Node>>,
}

/// A flow's nodes, with what a report says of them.
pub fn flow_graph(flow: &Flow, report: &flow::Report) -> Vec<Node> {
    let dag = flow.dag();
    let node = |at| {
        let id: &String = &dag[at];
        let reason = |omissions: &[Omission]| {
            omissions.iter().find(|it| it.id.node == *id).map(|it| it.reason.clone())
        };
        let (ending, note) = match (reason(&report.dropped), reason(&report.skipped)) {
            (dropped, _) if report.results.contains_key(id) => (Ending::Done, dropped),
            (Some(reason), _) => (Ending::Failed, Some(reason)),
            (_, Some(reason)) => (Ending::Skipped, Some(reason)),
            _ => (Ending::Open, None),
        };
        let after = dag.dependencies(at).map(|other| dag[other].clone()).collect();
        Node { id: id.clone(), after, ending, step: None, note }
    };
    dag.nodes().map(node).collect()
}

/// A plan's tasks, given the key of the step that builds each.
pub fn plan_graph(graph: &TaskGraph, key_of: impl Fn(&Planned) -> String) -> Vec<Node> {
    let node = |task: &Planned| Node {
        id: task.id.to_string(),
        after: task.depends_on.iter().map(ToString::to_string).collect(),
        ending: if task.done { Ending::Done } else { Ending::Open },
        step: Some(key_of(task)),
        note: Some(task.title.clone()),
    };
    graph.tasks().iter().map(node).collect()
}

/// A job's title on a timeline.
pub fn job_title(job: &Job) -> String {
    let purpose = match job.key.purpose {
        Purpose::Work => String::new(),
        Purpose::Decompose => ", splitting".into(),
        Purpose::Verify { skeptic, .. } => format!(", verifier {skeptic}"),
        Purpose::Heal => ", healing".into(),
    };
    let attempt = (job.key.attempt > 1).then(|| format!(", attempt {}", job.key.attempt));
    format!("{}{purpose}{}", job.key.unit, attempt.unwrap_or_default())
}

impl Graph {
    /// The course that a run took, unless a flow set that, then the graphs that it recorded.
    pub fn all_of(journal: &Journal, timeline: &Timeline) -> Vec<Self> {
        let graphs = &journal.remarks().graphs;
        let course = (!graphs.contains_key(FLOW_GRAPH)).then(|| Self::course(journal, timeline));
        let recorded = graphs.iter().filter_map(|(name, nodes)| Self::of(name, nodes, journal));
        course.into_iter().chain(recorded).filter(|graph| !graph.columns.is_empty()).collect()
    }

    fn of(name: &str, nodes: &[Node], journal: &Journal) -> Option<Self> {
        let dag = Dag::new(nodes.iter().map(|node| (&node.id, &node.after))).ok()?;
        let settled = |at: forge_dag::NodeId| {
            let node = &nodes[at.index()];
            let result = node.step.as_ref().and_then(|key| journal.remarks().results.get(key));
            Node { ending: result.map_or(node.ending, |it| it.1), ..node.clone() }
        };
        let mut waves = dag.waves();
        // What waits for nothing stands just before what needs it, so that its edges pass no column.
        let roots = waves.first_mut().map(std::mem::take).unwrap_or_default();
        for root in roots {
            let needs = |wave: &Vec<_>| dag.dependants(root).any(|node| wave.contains(&node));
            let column = waves.iter().position(needs).map_or(0, |needing| needing - 1);
            waves[column].push(root);
        }
        let columns = waves.into_iter().map(|wave| wave.into_iter().map(settled).collect());
        Some(Self { name: name.into(), columns: columns.collect() })
    }

    /// A node for each stage or iteration, or else each piece of work. What ran at once shares a column.
    fn course(journal: &Journal, timeline: &Timeline) -> Self {
        let remarks = journal.remarks();
        let together =
            |a: &Bar, b: &Bar| !a.titles.is_empty() && a.titles.first() == b.titles.first();
        let (mut columns, mut busy_until) = (Vec::<Vec<Node>>::new(), 0);
        for bars in timeline.bars.chunk_by(together) {
            let (first, last) = (&bars[0], &bars[bars.len() - 1]);
            let whole = stems(&first.key).find(|stem| remarks.titles.contains_key(*stem));
            let ending = match whole.map(|key| (remarks.results.get(key), journal.step(key))) {
                Some((Some((_, ending)), _)) => *ending,
                Some((None, Some(step))) if step.done.is_none() => Ending::Open,
                _ => last.ending,
            };
            let id = first.titles.first().unwrap_or(&first.work).clone();
            let node = Node { id, after: Vec::new(), ending, step: None, note: None };
            match columns.last_mut().filter(|_| first.offset < busy_until) {
                Some(column) => column.push(node),
                None => columns.push(vec![node]),
            }
            busy_until = busy_until.max(last.offset + last.length());
        }
        Self { name: COURSE.into(), columns }
    }
}

#[cfg(test)]
mod tests {
    use super::super::timeline::tests::{dispatch, journal};
    use super::*;
    use crate::journal::Event;

    fn check(records: Vec<(i64, &str, Event)>) -> String {
        let journal = journal(records);
        let column = |nodes: &Vec<Node>| {
            Vec::from_iter(nodes.iter().map(|it| format!("{} {:?}", it.id, it.ending))).join(" + ")
        };
        let line = |graph: Graph| {
            let columns = Vec::from_iter(graph.columns.iter().map(column));
            format!("{}: {}\n", graph.name, columns.join(" > "))
        };
        Graph::all_of(&journal, &Timeline::of(&journal, None)).into_iter().map(line).collect()
    }

    #[test]
    fn what_ran_at_once_shares_a_column() {
        let steps = [
            ("b", "builder", [0, 4]),
            ("r/1", "reviewer", [4, 9]),
            ("r/2", "skeptic", [5, 6]),
            ("c", "collector", [9, 10]),
        ];
        let records = steps.into_iter().flat_map(|(key, role, at)| dispatch(key, role, at));
        insta::assert_snapshot!(check(records.collect()), @"Course: builder Answered > reviewer Answered + skeptic Answered > collector Answered");
    }

    #[test]
    fn a_plan_shows_what_its_tasks_came_to_later() {
        let node = |id: &str, after: &[&str]| Node {
            id: id.into(),
            after: after.iter().map(|it| it.to_string()).collect(),
            ending: Ending::Open,
            step: Some(format!("leg/{id}")),
            note: None,
        };
        let plan = Event::Graphs(vec![node("a", &[]), node("b", &["a"]), node("c", &[])]);
        let records = [
            vec![
                (0, "leg", Event::Titled("Build".into())),
                (0, "leg", Event::Began),
                (0, PLAN_GRAPH, plan),
            ],
            dispatch("leg/a/agent", "builder", [0, 1]),
            dispatch("leg/c/agent", "builder", [1, 2]),
            vec![(2, "leg/a", Event::Came("task".into(), Ending::Failed))],
            vec![(2, "leg/c", Event::Came("task".into(), Ending::Done))],
        ];
        insta::assert_snapshot!(check(records.concat()), @"
        Course: Build Open
        Tasks: a Failed + c Done > b Open
        ");
    }
}
