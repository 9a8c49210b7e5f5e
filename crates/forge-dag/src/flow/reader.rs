//! Turns a definition into a [`Flow`], finding every problem that it can on the way.

use std::time::Duration;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::condition::Condition;
use super::definition::{Body, Decompose, Flow, Node, Subgraph, Verify};
use super::fields::{self, Checked, Fields, number, text, typed};
use super::inputs::Input;
use super::job::Tools;
use super::path::Path;
use super::problem::Problem;
use super::schema::Schema;
use super::script::Script;
use super::template::Template;
use super::{references, wiring};

/// The most nodes that a definition may have.
pub const MAX_NODES: usize = 1_000;

/// Keys that mean nothing together.
const CLASHES: [(&str, &str); 6] = [
    ("run", "prompt"),
    ("run", "prompt_template"),
    ("run", "model"),
    ("run", "verify"),
    ("run", "decompose"),
    ("for_each", "decompose"),
];

impl Flow {
    /// Reads a definition, which may have come from JSON, YAML or code.
    pub fn new(definition: &Value) -> Result<Self, Vec<Problem>> {
        let count = definition["nodes"].as_array().map_or(0, Vec::len);
        if count > MAX_NODES {
            let message = format!("it has {count} nodes, and the limit is {MAX_NODES}");
            return Err(Problem::new(message).under(&["nodes"]).into());
        }
        let (mut problems, mut of_inputs) = (Vec::new(), Vec::new());
        let (name, description, inputs, mut nodes) = fields::map(definition, &mut problems, |it| {
            if count == 0 && (definition["nodes"].is_array() || !it.has("nodes")) {
                it.report(Problem::new("the flow has no nodes").hint("list them under `nodes:`"));
            }
            let (name, description) = (it.read("name", text), it.read("description", text));
            let inputs = it.read("inputs", |value| Input::read_all(value, &mut of_inputs));
            (name, description, inputs.unwrap_or_default(), it.maps("nodes", node))
        });
        problems.append(&mut of_inputs);
        problems.extend(references::check(&nodes, &inputs));
        let links: Vec<_> = nodes.iter().map(|node| (&node.id, &node.depends_on)).collect();
        match wiring::connect("nodes", &links) {
            Ok(dag) if problems.is_empty() => {
                nodes.sort_by(|a, b| a.id.cmp(&b.id));
                Ok(Self { name, description, inputs, nodes, dag })
            }
            other => Err(problems.into_iter().chain(other.err().into_iter().flatten()).collect()),
        }
    }
}

impl<'de> Deserialize<'de> for Flow {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&Value::deserialize(deserializer)?).map_err(|problems| {
            let lines = problems.into_iter().map(|it| format!("/{}: {it}", it.at.join("/")));
            serde::de::Error::custom(lines.collect::<Vec<_>>().join("\n"))
        })
    }
}

fn node(fields: &mut Fields<'_>) -> Node {
    let (id, depends_on) = wiring::read(fields);
    let script = fields.read("run", |value| Script::parse(&words(value)?));
    let prompt = prompt(fields);
    if !["prompt", "prompt_template", "run"].iter().any(|key| fields.has(key)) {
        let problem = Problem::new(format!("node `{id}` has nothing to do"));
        fields.report(problem.hint("give it a `prompt`, a `prompt_template` or a `run`"));
    }
    for (key, other) in CLASHES {
        if fields.has(key) && fields.has(other) {
            let message = format!("a node cannot have both `{key}` and `{other}`");
            fields.report(Problem::new(message).under(&[other]));
        }
    }
    if fields.has("max_items") && !fields.has("for_each") {
        fields.report(Problem::new("`max_items` needs a `for_each`").under(&["max_items"]));
    }
    let model = fields.read("model", words);
    let tools = fields.read("tools", typed).unwrap_or_default();
    Node {
        schema: fields.read("schema", Schema::new),
        when: fields.read("when", |value| Ok(Condition::parse(&text(value)?)?)),
        join: fields.read("join", typed).unwrap_or_default(),
        for_each: fields.read("for_each", |value| Ok(Path::parse(&list_reference(value)?)?)),
        max_items: fields.read("max_items", number(1, 1_000_000)).map(|most| most as usize),
        retries: fields.read("retries", number(0, 10)).unwrap_or(script.is_none().into()),
        timeout: fields.read("timeout", timeout),
        is_reusable: fields.read("reuse", typed).unwrap_or(true),
        verify: fields.read("verify", |value| verify(value, &model, tools)).flatten(),
        decompose: fields.read("decompose", |value| decompose(value, &model)).flatten(),
        body: script.map_or(Body::Prompt(prompt), Body::Command),
        id,
        depends_on,
        model,
        tools,
    }
}

/// Text that says something.
pub(super) fn words(value: &Value) -> Checked<String> {
    let text = text(value)?;
    if text.trim().is_empty() { Err(Problem::new("it is blank").into()) } else { Ok(text) }
}

fn prompt(fields: &mut Fields<'_>) -> Template {
    let literal = fields.read("prompt", words).map(Template::literal);
    let template = fields.read("prompt_template", |value| Template::parse(&words(value)?));
    template.or(literal).unwrap_or_default()
}

fn list_reference(value: &Value) -> Checked<String> {
    if value.is_array() {
        let hint = "make the list an input's default, and write `for_each: inputs.NAME`";
        return Err(Problem::new("expected a reference, found a list").hint(hint).into());
    }
    text(value)
}

fn timeout(value: &Value) -> Checked<Duration> {
    let text = text(value)?;
    let time = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(&text));
    time.ok().filter(|time| (1..=86_400_000).contains(&time.as_millis())).ok_or_else(|| {
        Problem::new(format!("`{text}` is not a time of up to a day, such as `90s` or `10m`"))
            .into()
    })
}

fn verify(value: &Value, model: &Option<String>, tools: Tools) -> Checked<Option<Verify>> {
    let plain =
        Verify { criteria: None, model: model.clone(), tools: tools.min(Tools::Read), skeptics: 1 };
    match value {
        Value::Bool(is_on) => Ok(is_on.then_some(plain)),
        Value::String(text) if ["yes", "no", "on", "off"].contains(&&*text.to_lowercase()) => {
            Err(Problem::new(format!("expected `true` or `false`, found `{text}`")).into())
        }
        Value::String(_) => Ok(Some(Verify { criteria: Some(words(value)?), ..plain })),
        _ => fields::whole(value, |fields| {
            let tools = fields.read("tools", typed).unwrap_or(plain.tools);
            if tools == Tools::Edit {
                fields.report(Problem::new("a verifier cannot edit").under(&["tools"]));
            }
            Some(Verify {
                criteria: fields.read("criteria", words),
                model: fields.read("model", words).or(plain.model),
                skeptics: fields.read("skeptics", number(1, 9)).unwrap_or(plain.skeptics),
                tools,
            })
        }),
    }
}

fn decompose(value: &Value, model: &Option<String>) -> Checked<Option<Decompose>> {
    let value = match value {
        Value::Bool(false) => return Ok(None),
        Value::Bool(true) => &Value::Null,
        other => other,
    };
    fields::whole(value, |fields| {
        let children = fields.maps("fallback", |child| {
            let (id, depends_on) = wiring::read(child);
            if !child.has("prompt") && !child.has("prompt_template") {
                child.report(Problem::new(format!("node `{id}` has no prompt")));
            }
            (id, depends_on, prompt(child))
        });
        let fallback = (!children.is_empty()).then(|| Subgraph::new("fallback", children));
        let fallback = fallback.transpose().unwrap_or_else(|problems| {
            problems.into_iter().for_each(|problem| fields.report(problem));
            None
        });
        Some(Decompose {
            model: fields.read("model", words).or(model.clone()),
            max_nodes: fields.read("max_nodes", number(1, MAX_NODES as u32)).unwrap_or(8) as usize,
            max_chars: fields.read("max_chars", number(1, 1 << 20)).unwrap_or(4096) as usize,
            fallback,
        })
    })
}
