//! Checks, before anything runs, that each reference names something that its node can see.

use serde_json::Value;

use super::definition::{Body, Node};
use super::inputs::{Input, InputKind};
use super::path::{INPUTS, ITEM, Path, Step};
use super::problem::Problem;

pub(super) fn check(nodes: &[Node], inputs: &[Input]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        let body = if matches!(node.body, Body::Command(_)) { "run" } else { "prompt_template" };
        let fallback = node.decompose.iter().flat_map(|it| &it.fallback).flat_map(|it| &it.prompts);
        let uses = (node.body.references().into_iter().map(|path| (body, path)))
            .chain(node.when.iter().flat_map(|it| it.references()).map(|path| ("when", path)))
            .chain(node.for_each.iter().map(|path| ("for_each", path)))
            .chain(fallback.flat_map(|it| it.references()).map(|path| ("decompose", path)));
        for (key, path) in uses {
            let problem = match path.root.as_str() {
                INPUTS => of_input(path, key, inputs),
                ITEM => (node.for_each.is_none() || key == "for_each").then(|| {
                    Problem::new("there is no `item` here").hint("`for_each` gives a node items")
                }),
                _ => of_node(path, key, node, nodes),
            };
            let place = ["nodes", &at.to_string(), key];
            problems.extend(problem.map(|problem| problem.quoting(&path.text).under(&place)));
        }
    }
    problems.dedup();
    problems
}

fn of_input(path: &Path, key: &str, inputs: &[Input]) -> Option<Problem> {
    let Step::Field(name) = path.steps.first()? else {
        return Some(Problem::new("`inputs` is not a list"));
    };
    let Some(input) = inputs.iter().find(|input| input.name == *name) else {
        let problem = Problem::new(format!("the flow has no input `{name}`"))
            .suggest(name, inputs.iter().map(|input| input.name.as_str()));
        return Some(problem.hint("declare it under `inputs:`"));
    };
    (key == "for_each" && path.steps.len() == 1 && input.kind != InputKind::Array).then(|| {
        Problem::new(format!("input `{name}` is not a list")).hint("give it `type: array`")
    })
}

fn of_node(path: &Path, key: &str, node: &Node, nodes: &[Node]) -> Option<Problem> {
    let (id, root) = (&node.id, &path.root);
    let Some(source) = nodes.iter().find(|other| other.id == *root) else {
        let names = nodes.iter().map(|other| other.id.as_str()).filter(|other| other != id);
        let problem = Problem::new(format!("node `{id}` refers to `{root}`, which is not defined"))
            .suggest(root, names.chain([INPUTS, ITEM]));
        return Some(match key {
            "when" => problem.hint(format!("if it is text, write '{root}'")),
            _ => problem
                .hint(format!(r"write `{{{{inputs.{root}}}}}` for an input, or `\{{{{` for text")),
        });
    };
    if root == id {
        return Some(Problem::new(format!("node `{id}` refers to itself")));
    }
    if !node.depends_on.contains(root) {
        let problem =
            Problem::new(format!("node `{id}` refers to `{root}` but does not wait for it"));
        return Some(problem.hint(format!("add `{root}` to its `depends_on`")));
    }
    let steps = match (&source.for_each, path.steps.split_first()?) {
        (Some(_), (Step::Index(_), rest)) => rest,
        (Some(_), _) => {
            let problem =
                Problem::new(format!("`{root}` has a `for_each`, so its result is a list"));
            return Some(problem.hint(format!("write `{root}` or `{root}[0]`")));
        }
        (None, _) => &path.steps,
    };
    let schema = source.schema.as_ref().filter(|_| source.decompose.is_none())?;
    forbidden_field(&schema.source, steps, root)
}

/// The first field on a path that a schema rules out.
fn forbidden_field(mut schema: &Value, steps: &[Step], root: &str) -> Option<Problem> {
    for step in steps {
        schema = match step {
            Step::Index(_) if schema["prefixItems"].is_null() => schema.get("items")?,
            Step::Index(_) => return None,
            Step::Field(name) => {
                let known = schema["properties"].as_object()?;
                let is_closed = schema["additionalProperties"] == false
                    && schema["patternProperties"].is_null();
                if is_closed && !known.contains_key(name) {
                    let message = format!("the schema of `{root}` allows no field `{name}`");
                    return Some(Problem::new(message).suggest(name, known.keys().map(|it| &**it)));
                }
                known.get(name)?
            }
        };
    }
    None
}
