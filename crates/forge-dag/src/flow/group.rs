//! A node that runs as several parts: the items of a `for_each`, or the children of a `decompose`.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use serde_json::{Map, Value, json};

use super::definition::{Node, Subgraph};
use super::fields::kind;
use super::job::{Change, Part};
use super::path::{Path, Scope};
use super::template::Template;
use crate::{Dag, NodeId, Scheduler};

pub(super) struct Group {
    pub parts: Parts,
    pub scheduler: Scheduler,
    /// What each part that has succeeded yielded.
    pub outputs: BTreeMap<NodeId, Output>,
}

pub(super) enum Parts {
    Items(Vec<Item>),
    /// With the reason why the generated graph was not used, if this is the fallback.
    Children(Subgraph, Option<String>),
}

pub(super) struct Item {
    position: usize,
    pub value: Value,
    /// How many equal items came before. With its value this names it for reuse, wherever it moves.
    pub repeat: usize,
}

/// A result, with its own changes and all those that it was built on.
#[derive(Clone, Default)]
pub(super) struct Output {
    pub value: Value,
    pub changes: BTreeSet<Change>,
}

impl Group {
    /// The items of a list that the node's `when` lets through.
    pub(super) fn of_items(node: &Node, list: &Path, scope: &Scope<'_>) -> Result<Self, String> {
        let values = match scope.get(list)? {
            Value::Array(values) => values.as_slice(),
            Value::Null => &[],
            other => return Err(format!("`{}` is {}, not a list", list.text, kind(other))),
        };
        let filter = node.when.as_ref().filter(|when| when.is_about_items());
        let (mut items, mut seen) = (Vec::new(), BTreeMap::new());
        for (position, value) in values.iter().enumerate() {
            if filter.map_or(Ok(true), |when| when.holds(&scope.clone().with_item(value)))? {
                let repeat = *seen.entry(value.to_string()).and_modify(|n| *n += 1).or_insert(0);
                items.push(Item { position, value: value.clone(), repeat });
            }
        }
        if let Some(most) = node.max_items.filter(|most| items.len() > *most) {
            return Err(format!("it has {} items, and `max_items` is {most}", items.len()));
        }
        let dag =
            Dag::new((0..items.len()).map(|at| (at, []))).expect("items have no dependencies");
        Ok(Self::new(Scheduler::new(&dag, NonZeroUsize::MAX, |_| 1), Parts::Items(items)))
    }

    pub(super) fn of_children(graph: Subgraph, rejection: Option<String>) -> Self {
        let scheduler = Scheduler::new(&graph.dag, NonZeroUsize::MAX, |_| 1);
        Self::new(scheduler, Parts::Children(graph, rejection))
    }

    fn new(scheduler: Scheduler, parts: Parts) -> Self {
        Self { parts, scheduler, outputs: BTreeMap::new() }
    }

    pub(super) fn len(&self) -> usize {
        match &self.parts {
            Parts::Items(items) => items.len(),
            Parts::Children(graph, _) => graph.dag.len(),
        }
    }

    /// How many parts it needs admitted. The node's own admission covers its first item.
    pub(super) fn claim(&self) -> usize {
        self.len().saturating_sub(matches!(self.parts, Parts::Items(_)).into())
    }

    /// Its parts, as a message counts them.
    pub(super) fn counted(&self) -> String {
        let noun = match (&self.parts, self.len()) {
            (Parts::Items(_), 1) => "item",
            (Parts::Items(_), _) => "items",
            (Parts::Children(..), 1) => "child",
            (Parts::Children(..), _) => "children",
        };
        format!("its {} {noun}", self.len())
    }

    pub(super) fn name(&self, part: NodeId) -> Part {
        match &self.parts {
            Parts::Items(items) => Part::Item(items[part.index()].position),
            Parts::Children(graph, _) => Part::Child(graph.dag[part].clone()),
        }
    }

    /// A child's prompt, and the outputs of the siblings that it depends on.
    pub(super) fn child<'a>(
        &'a self,
        graph: &'a Subgraph,
        part: NodeId,
    ) -> (&'a Template, BTreeMap<&'a str, &'a Output>) {
        let siblings = graph.dag.dependencies(part).map(|on| (&*graph.dag[on], &self.outputs[&on]));
        (&graph.prompts[part.index()], siblings.collect())
    }

    /// The node's output, once every part has ended. A partial result would pass for a whole one.
    pub(super) fn output(self) -> Result<Output, String> {
        if self.outputs.len() < self.len() {
            return Err(format!(
                "{} of {} had no result",
                self.len() - self.outputs.len(),
                self.counted()
            ));
        }
        let changes = self.outputs.values().flat_map(|it| it.changes.iter().cloned()).collect();
        let values = self.outputs.into_iter().map(|(part, output)| (part, output.value));
        let value = match self.parts {
            Parts::Items(_) => values.map(|(_, value)| value).collect(),
            Parts::Children(graph, rejection) => {
                let children: Map<_, _> =
                    values.map(|(id, it)| (graph.dag[id].clone(), it)).collect();
                let mut value = json!({"children": children, "generated": rejection.is_none()});
                if let Some(reason) = rejection {
                    value["reason"] = reason.into();
                }
                value
            }
        };
        Ok(Output { value, changes })
    }
}
