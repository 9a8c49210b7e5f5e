//! What a node is given by its dependencies, and the work that this makes of it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::cache::digest;
use super::definition::{Body, Decompose, Node};
use super::group::{Group, Output, Parts};
use super::inputs::Inputs;
use super::job::{Action, Prompt, UnitId};
use super::path::{INPUTS, Path, Scope};
use super::prompts;
use super::schema::Packaging;
use super::template::Template;
use super::unit::Unit;
use crate::NodeId;

/// A node, and the outputs of those of its dependencies that were not skipped.
pub(super) struct Upstream<'a, 'run> {
    pub node: &'run Node,
    pub inputs: &'a Inputs,
    pub outputs: BTreeMap<&'a str, &'a Output>,
}

impl<'a, 'run> Upstream<'a, 'run> {
    pub(super) fn scope(&self) -> Scope<'a> {
        let results = self.outputs.iter().map(|(id, output)| (*id, &output.value));
        Scope(results.chain([(INPUTS, &self.inputs.0)]).collect())
    }

    /// The node's own work.
    pub(super) fn whole(&self) -> Result<Unit<'run>, String> {
        self.unit(&self.node.body, &self.scope())
    }

    /// The work of writing the node's graph.
    pub(super) fn generation(&self, decompose: &'run Decompose) -> Result<Unit<'run>, String> {
        let mut unit = self.whole()?;
        if let Action::Prompt(prompt) = &mut unit.action {
            prompt.text = prompts::decompose(&prompt.text, decompose);
            prompt.model.clone_from(&decompose.model);
            prompt.schema = Some(prompts::graph_schema());
        }
        Ok(Unit { decompose: Some(decompose), packaging: Packaging::Introduced, ..unit })
    }

    /// The work of one item or child.
    pub(super) fn part(&self, group: &Group, part: NodeId) -> Result<Unit<'run>, String> {
        let (mut unit, name) = match &group.parts {
            Parts::Items(items) => {
                let item = &items[part.index()];
                let unit = self.unit(&self.node.body, &self.scope().with_item(&item.value))?;
                (unit, json!([item.value, item.repeat]))
            }
            Parts::Children(graph, _) => {
                let (prompt, siblings) = group.child(graph, part);
                (self.child(prompt, &siblings)?, json!(graph.dag[part]))
            }
        };
        unit.id.part = Some(group.name(part));
        unit.context = json!([unit.context, name]);
        Ok(unit)
    }

    fn child(
        &self,
        prompt: &Template,
        siblings: &BTreeMap<&str, &Output>,
    ) -> Result<Unit<'run>, String> {
        let mut unit = self.unit(&Body::Prompt(prompt.clone()), &self.scope())?;
        if let Action::Prompt(prompt) = &mut unit.action {
            let results = siblings.iter().map(|(id, output)| (*id, &output.value)).collect();
            prompt.text = prompts::child(std::mem::take(&mut prompt.text), &results);
        }
        unit.changes.extend(siblings.values().flat_map(|output| output.changes.iter().cloned()));
        unit.changes.sort();
        unit.changes.dedup();
        Ok(unit)
    }

    fn unit(&self, body: &Body, scope: &Scope<'_>) -> Result<Unit<'run>, String> {
        let node = self.node;
        let (action, packaging) = match body {
            Body::Command(script) => (Action::Command(script.render(scope)?), Packaging::Bare),
            Body::Prompt(template) => {
                let schema = node.schema.as_ref().map(|schema| schema.source.clone());
                let wants_json = schema.is_some() || template.mentions_json();
                let (text, model) = (template.render(scope)?, node.model.clone());
                let prompt = Action::Prompt(Prompt { text, model, schema, session: None });
                (prompt, if wants_json { Packaging::Introduced } else { Packaging::Fenced })
            }
        };
        let changes: BTreeSet<_> = self.outputs.values().flat_map(|it| &it.changes).collect();
        Ok(Unit {
            id: UnitId { node: node.id.clone(), part: None },
            node,
            action,
            packaging,
            decompose: None,
            changes: changes.into_iter().cloned().collect(),
            context: digest(self.unquoted()).into(),
        })
    }

    /// The results of dependencies that the node waits for but does not quote. Nothing says which
    /// part of those matters, so any change to one runs the node again.
    fn unquoted(&self) -> Value {
        let quoted: Vec<&Path> =
            self.node.body.references().into_iter().chain(&self.node.for_each).collect();
        let rest = self.outputs.iter().filter(|(id, _)| quoted.iter().all(|it| it.root != **id));
        rest.map(|(id, output)| (*id, output.value.clone())).collect()
    }
}
