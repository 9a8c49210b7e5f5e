//! IDs and dependencies, whether a person or a model wrote them.

use std::collections::BTreeSet;

use serde_json::Value;

use super::definition::Subgraph;
use super::fields::{Checked, Fields, text};
use super::path::{INPUTS, ITEM, is_name};
use super::problem::Problem;
use super::template::Template;
use crate::{Dag, GraphError};

/// A node's `id`, empty if it has none, and its `depends_on`.
pub(super) fn read(fields: &mut Fields<'_>) -> (String, Vec<String>) {
    if !fields.has("id") {
        fields.report(Problem::new("a node has no `id`"));
    }
    let id = fields.read("id", text);
    if let Some(id) = id.as_deref().filter(|id| !is_name(id) || [INPUTS, ITEM].contains(id)) {
        let hint = "use up to 80 letters, digits, `-` and `_`, and neither `inputs` nor `item`";
        fields.report(Problem::new(format!("`{id}` cannot be an ID")).under(&["id"]).hint(hint));
    }
    let depends_on = fields.read("depends_on", |value| match value {
        Value::Array(ids) => ids.iter().map(text).collect(),
        one => text(one).map(|id| vec![id]),
    });
    (id.unwrap_or_default(), depends_on.unwrap_or_default())
}

/// Makes a graph, in ID order, of the nodes listed under `key`.
pub(super) fn connect(key: &str, nodes: &[(&String, &Vec<String>)]) -> Checked<Dag<String>> {
    let ids: BTreeSet<_> = nodes.iter().map(|(id, _)| id.as_str()).collect();
    let (mut seen, mut sound, mut problems) = (BTreeSet::new(), Vec::new(), Vec::new());
    for (at, &(id, depends_on)) in nodes.iter().enumerate() {
        let place = [key, &at.to_string()];
        let (mut known, mut is_new) = (BTreeSet::new(), true);
        if !seen.insert(id) {
            is_new = false;
            let twice = Problem::new(GraphError::Duplicate(id).to_string());
            problems.extend((!id.is_empty()).then(|| twice.under(&["id"]).under(&place)));
        }
        for (position, missing) in depends_on.iter().enumerate() {
            if ids.contains(missing.as_str()) {
                known.insert(missing.clone());
                continue;
            }
            let message = GraphError::UnknownDependency { node: id, missing }.to_string();
            problems.push(
                Problem::new(format!("node {message}"))
                    .under(&["depends_on", &position.to_string()])
                    .under(&place)
                    .suggest(missing, ids.iter().copied().filter(|other| other != id))
                    .hint(format!("add a node with `id: {missing}`")),
            );
        }
        sound.extend(is_new.then(|| (id.clone(), known)));
    }
    sound.sort();
    match Dag::new(sound) {
        Ok(dag) if problems.is_empty() => return Ok(dag),
        Ok(_) => {}
        Err(error) => {
            let is_first = |id| matches!(&error, GraphError::Cycle(ids) if ids[0] == id);
            let at = nodes.iter().position(|(id, _)| is_first(id.as_str())).unwrap_or(0);
            problems.push(Problem::new(error.to_string()).under(&[
                key,
                &at.to_string(),
                "depends_on",
            ]));
        }
    }
    Err(problems)
}

impl Subgraph {
    /// From the IDs, dependencies and prompts listed under `key`.
    pub(super) fn new(key: &str, mut nodes: Vec<(String, Vec<String>, Template)>) -> Checked<Self> {
        let dag = connect(key, &nodes.iter().map(|(id, on, _)| (id, on)).collect::<Vec<_>>())?;
        nodes.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Self { dag, prompts: nodes.into_iter().map(|(.., prompt)| prompt).collect() })
    }
}
