//! The shape of a flow's file. Its reader goes key by key in order to find every mistake, so it has
//! no types to derive that from; a test holds the two together.
#![expect(dead_code, reason = "only their schemas are used")]

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde_json::{Map, Value};

use super::Scalar;
use crate::yaml::Span;

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Flow {
    /// Its name in reports.
    name: Option<Scalar>,
    /// What it is for.
    description: Option<Scalar>,
    /// What it asks for, by name.
    inputs: Option<BTreeMap<String, Option<Input>>>,
    /// Its prompts and commands.
    #[schemars(length(min = 1, max = forge_dag::flow::MAX_NODES))]
    nodes: Vec<Node>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    /// What it is for.
    description: Option<Scalar>,
    /// Its value when none is given. Without one the input is required.
    default: Option<Value>,
    /// With `false` and no default, its value may be null.
    required: Option<bool>,
    /// By default that of `default`, or `string`.
    #[schemars(extend("enum" = ["string", "number", "integer", "boolean", "array", "object", null]))]
    r#type: Option<String>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
struct Node {
    /// Up to 80 letters, digits, `-` and `_`.
    id: Scalar,
    /// The nodes that it waits for. It may refer only to these.
    depends_on: Option<Or<Vec<Scalar>>>,
    /// A prompt, sent as written.
    prompt: Option<Scalar>,
    /// A prompt with references such as `{{inputs.file}}`.
    prompt_template: Option<Scalar>,
    /// A command for `sh`, in place of a prompt. Its output is its result.
    run: Option<Scalar>,
    /// The model to ask.
    model: Option<String>,
    /// What it may use. The default is `read`, and edits become a proposed change.
    #[schemars(extend("enum" = ["none", "read", "edit", null]))]
    tools: Option<String>,
    /// A JSON Schema that the result must match.
    schema: Option<Map<String, Value>>,
    /// Further attempts.
    #[schemars(range(max = 10))]
    retries: Option<u32>,
    /// The time for each attempt.
    timeout: Option<Span>,
    /// A condition on which it runs.
    when: Option<Scalar>,
    /// With `any`, it runs unless all its dependencies were skipped.
    #[schemars(extend("enum" = ["all", "any", null]))]
    join: Option<String>,
    /// A reference to a list. It runs once for each `item`.
    for_each: Option<String>,
    /// A longer list fails the node.
    #[schemars(range(min = 1))]
    max_items: Option<u32>,
    /// Has a fresh agent judge the result: `true`, the criteria, or a map.
    verify: Option<Or<Verify>>,
    /// Lets a model split it into smaller nodes: `true`, or a map.
    decompose: Option<Or<Decompose>>,
    /// With `false` it runs every time.
    reuse: Option<bool>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
struct Verify {
    /// What the result must satisfy.
    criteria: Option<Scalar>,
    /// The verifier's model.
    model: Option<String>,
    /// What the verifier may use.
    #[schemars(extend("enum" = ["none", "read", null]))]
    tools: Option<String>,
    /// How many verifiers vote.
    #[schemars(range(min = 1, max = 9))]
    skeptics: Option<u32>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
struct Decompose {
    /// The model that splits it.
    model: Option<String>,
    /// The most children.
    #[schemars(range(min = 1))]
    max_nodes: Option<u32>,
    /// The most characters in the graph that the model gives.
    #[schemars(range(min = 1))]
    max_chars: Option<u32>,
    /// The children to run if that graph is refused.
    fallback: Option<Vec<Child>>,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
struct Child {
    /// Its name among the children.
    id: Scalar,
    /// The children that it waits for.
    depends_on: Option<Or<Vec<Scalar>>>,
    /// A prompt, sent as written.
    prompt: Option<Scalar>,
    /// A prompt with references.
    prompt_template: Option<Scalar>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum Or<T> {
    Short(Scalar),
    Long(T),
}
