//! Slices the task graph into sprints, and says how each has gone.

use std::num::NonZeroUsize;

use camino::Utf8PathBuf;
use forge_gates::id::Id;
use serde::Serialize;

use super::graph::{Planned, TaskGraph};
use crate::pipeline::Stage;

/// A slice of the plan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sprint {
    /// From 1.
    pub number: u32,
    /// Its tasks, in order.
    pub tasks: Vec<Id>,
}

/// How a sprint stands, going by the progress log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Standing {
    /// Its number.
    pub sprint: u32,
    /// Those of its tasks that the plan still has.
    pub tasks: Vec<Row>,
}

/// How one task of a sprint stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Row {
    /// Its ID.
    pub id: Id,
    /// Its title.
    pub title: String,
    /// Whether it is marked as done.
    pub done: bool,
    /// The open tasks that it depends on.
    pub waits_for: Vec<Id>,
}

impl Sprint {
    /// The sprint after `last`: what that left open, then the open tasks that `is_wanted` picks.
    /// Each task comes after those that it needs, whether or not they are wanted.
    pub fn plan(
        graph: &TaskGraph,
        last: Option<&Self>,
        size: NonZeroUsize,
        is_wanted: impl Fn(&Id) -> bool,
    ) -> Self {
        let carried = graph.needed_for(|id| last.is_some_and(|last| last.tasks.contains(id)));
        let new = graph.needed_for(is_wanted).into_iter().filter(|task| !carried.contains(task));
        let tasks = carried.iter().copied().chain(new).take(size.get()).map(|task| task.id.clone());
        Self {
            number: last.map_or(1, |last| last.number.saturating_add(1)),
            tasks: tasks.collect(),
        }
    }

    /// Reads a file of the plan's folder, if its name is a sprint's.
    pub fn read(name: &str, text: &str) -> Option<Self> {
        let number = name.strip_prefix("sprint-")?.strip_suffix(".md")?.parse().ok()?;
        let task = |line: &str| {
            let (_, row) = line.trim_start().strip_prefix("- [")?.split_once("] ")?;
            words(row).next().map(Id::new)
        };
        Some(Self { number, tasks: text.lines().filter_map(task).collect() })
    }

    /// How it stands.
    pub fn standing(&self, graph: &TaskGraph) -> Standing {
        let row = |task: &Planned| Row {
            id: task.id.clone(),
            title: task.title.clone(),
            done: task.done,
            waits_for: graph.unmet(task).filter(|_| !task.done).cloned().collect(),
        };
        let tasks = self.tasks.iter().filter_map(|id| graph.get(id)).map(row);
        Standing { sprint: self.number, tasks: tasks.collect() }
    }
}

impl Standing {
    /// Where the sprint's plan is kept.
    pub fn plan_file(&self) -> Utf8PathBuf {
        Stage::PLAN.path(&format!("sprint-{:02}.md", self.sprint))
    }

    /// Where its review is kept.
    pub fn review_file(&self) -> Utf8PathBuf {
        Stage::LAST.path(&format!("sprint-{:02}-review.md", self.sprint))
    }

    /// Its progress, in one line.
    pub fn headline(&self) -> String {
        let done = self.tasks.iter().filter(|row| row.done).count();
        format!("Sprint {:02}: {done} of {} done", self.sprint, self.tasks.len())
    }

    /// The text of its plan.
    pub fn plan(&self) -> String {
        let rows = self.tasks.iter().map(|row| format!("- [ ] {}: {}\n", row.id, row.title));
        format!("# Sprint {:02}\n\n{}", self.sprint, String::from_iter(rows))
    }

    /// The text of its review. The blockers are the pipeline's.
    pub fn review(&self, blockers: &[String]) -> String {
        let line = |row: &Row| match Vec::from_iter(row.waits_for.iter().map(Id::as_str)).join(", ")
        {
            ids if ids.is_empty() => format!("{}: {}", row.id, row.title),
            ids => format!("{}: {} (waits for {ids})", row.id, row.title),
        };
        let rows =
            |done| Vec::from_iter(self.tasks.iter().filter(|row| row.done == done).map(line));
        let parts =
            [("Done", rows(true)), ("Carried over", rows(false)), ("Blockers", blockers.to_vec())];
        let sections = parts.map(|(title, lines)| super::account::section(title, &lines));
        format!("# {}\n{}", self.headline(), sections.concat())
    }
}

/// The words of a document's part on a milestone, the IDs of its tasks among them. The part is a
/// section headed `Milestone N` or `MN`, or with `items` also a list item or row that starts so or with `N.`.
fn milestone_in(text: &str, number: u32, items: bool) -> Option<Vec<Id>> {
    let level = |line: &str| line.len() - line.trim_start_matches('#').len();
    let opens = |line: &&str| {
        let lower = line.to_lowercase();
        let name = lower.trim_start_matches(['#', '-', '*', '|', ' ']);
        let numbered = name.strip_prefix("milestone").or(name.strip_prefix('m'));
        let found = numbered.or(items.then_some(name)).and_then(|rest| words(rest).next());
        (items || level(line) > 0) && found.and_then(|it| it.parse().ok()) == Some(number)
    };
    let mut lines = text.lines().skip_while(|line| !opens(line));
    let first = lines.next()?;
    let belongs = |line: &&str| match level(first) {
        0 => line.starts_with([' ', '\t']),
        own => !(1..=own).contains(&level(line)),
    };
    Some(
        [first].into_iter().chain(lines.take_while(belongs)).flat_map(words).map(Id::new).collect(),
    )
}

/// The words of a milestone's section in the plan, or else of its entry among the milestones.
pub fn milestone(plan: &str, milestones: &str, number: u32) -> Option<Vec<Id>> {
    milestone_in(plan, number, false).or_else(|| milestone_in(milestones, number, true))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| !c.is_alphanumeric() && !"-_.#".contains(c));
    pieces.map(|piece| piece.trim_matches(['.', '-'])).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::autopilot::graph::tests::graph;

    const PLAN: &str = "## Milestone 1\n### T-1 One\n### T-2 Two\n## Milestone 2\n### T-3 Three\nDepends on: T-4\n### T-4 Four\n";

    fn ids(ids: &[&str]) -> Vec<Id> {
        ids.iter().map(|id| Id::new(*id)).collect()
    }

    #[test]
    fn what_is_carried_over_comes_first_and_is_reviewed() {
        let graph = graph(PLAN, "- [x] T-1: done\n").unwrap();
        let last = Sprint { number: 1, tasks: ids(&["T-1", "T-3", "T-77"]) };
        let next = Sprint::plan(&graph, Some(&last), NonZeroUsize::MAX, |_| true);
        assert_eq!(next.tasks, ids(&["T-4", "T-3", "T-2"]));
        assert_eq!(Sprint::read("sprint-02.md", &next.standing(&graph).plan()), Some(next));
        insta::assert_snapshot!(last.standing(&graph).review(&["No key yet".into()]), @"
        # Sprint 01: 1 of 2 done

        ## Done

        - T-1: One

        ## Carried over

        - T-3: Three (waits for T-4)

        ## Blockers

        - No key yet
        ");
    }

    #[test]
    fn a_milestone_is_a_section_of_the_plan_or_an_entry_among_the_milestones() {
        let graph = graph(PLAN, "").unwrap();
        let tasks = |number| {
            let named = milestone(PLAN, "# Milestones\n\n3. After T-3.\n4. After T-2.\n", number)?;
            Some(Sprint::plan(&graph, None, NonZeroUsize::MAX, |id| named.contains(id)).tasks)
        };
        assert_eq!(tasks(1), Some(ids(&["T-1", "T-2"])));
        assert_eq!(tasks(3), Some(ids(&["T-4", "T-3"])));
        assert_eq!(tasks(5), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn sprints_take_every_task_and_none_before_what_it_needs(
            needs in prop::collection::vec(0..8usize, 1..10), size in 1..5usize, pace in 1..5usize,
        ) {
            let task = |(at, need): (usize, &usize)| match at + need + 1 {
                on if on < needs.len() => format!("### T-{at} Work\nDepends on: T-{on}\n"),
                _ => format!("### T-{at} Work\n"),
            };
            let mut graph = graph(&String::from_iter(needs.iter().enumerate().map(task)), "").unwrap();
            let mut last: Option<Sprint> = None;
            for _ in 0..needs.len() {
                let next = Sprint::plan(&graph, last.as_ref(), size.try_into().unwrap(), |_| true);
                let carried = last.iter().flat_map(|last| last.tasks.iter().skip(pace));
                prop_assert!(next.tasks.len() <= size && next.tasks.starts_with(&Vec::from_iter(carried.cloned())));
                for id in next.tasks.iter().take(pace) {
                    prop_assert_eq!(graph.unmet(graph.get(id).unwrap()).count(), 0);
                    graph.finish(id);
                }
                last = Some(next);
            }
            prop_assert_eq!(graph.open().count(), 0);
        }
    }
}
