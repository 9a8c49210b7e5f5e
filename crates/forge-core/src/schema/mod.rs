//! JSON Schemas of the config and of flows, for editors. Forge itself reads those files without them.

mod flow;

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use crate::glob::Globs;
use crate::pipeline::Stage;
use crate::yaml::{Pairs, Shorthand, Span};

/// That of `.forge/config.yaml`.
pub fn config() -> Value {
    root::<crate::config::File>("Forge's config")
}

/// That of a flow's file.
pub fn flow() -> Value {
    root::<flow::Flow>("A Forge flow")
}

/// Editors know draft 7 best.
fn root<T: JsonSchema>(title: &str) -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    schema.to_value()
}

/// Text, or a number or a truth value that is taken as it reads.
pub(crate) struct Scalar;

/// Gives a type with a reader of its own the schema of what that reader takes.
macro_rules! reads {
    ($(<$parameter:ident>)? for $type:ty, |$generator:pat_param| $schema:expr) => {
        impl$(<$parameter: JsonSchema>)? JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

reads!(for Scalar, |_| json_schema!({ "type": ["string", "number", "boolean"] }));
reads!(for Span, |_| json_schema!({ "type": ["string", "integer"], "examples": ["90s", "10m"] }));
reads!(for Globs, |_| json_schema!({ "type": ["string", "array"], "items": { "type": "string" } }));
reads!(<T> for Pairs<T>, |generator| BTreeMap::<String, T>::json_schema(generator));
reads!(<T> for Shorthand<T>, |generator| {
    json_schema!({ "anyOf": [{ "type": ["string", "boolean"] }, generator.subschema_for::<T>()] })
});
reads!(for Stage, |_| {
    let names = Vec::from_iter(Stage::all().map(Stage::command));
    json_schema!({ "type": ["string", "integer"], "minimum": 1, "maximum": Stage::LAST, "examples": names })
});

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    /// Whether the schema and the reader each take a text.
    fn takes(schema: &Value, read: impl Fn(&str) -> bool, text: &str) -> [bool; 2] {
        [jsonschema::is_valid(schema, &crate::yaml::read(text).unwrap()), read(text)]
    }

    #[test]
    fn the_configs_schema_agrees_with_its_reader() {
        let takes = |text| takes(&config(), |text| Config::read(text).is_ok(), text);
        for good in [
            "checks: {lint: true, test: {run: make, timeout: 90, paths: src, kind: test}}",
            "criteria: [{id: A, stage: 7, run: a, severity: warning}, {id: B, stage: srs, file: b}]",
            "autopilot: {models: {6: opus, srs: haiku}, context_threshold_percent: 72.5, max_budget_usd: 1.5}",
            "loop: {preset: reviewed, hats: {reviewer: }, metrics: {size: {run: a, better: lower, tolerance: 3}}}",
            "agents: {models: {observer: sonnet}, grant: {allow: [Edit]}}\ncost_cap: {background_usd: 1}",
            "specs: [a.md]\nrisk: {red: a}\nprofile: {thresholds: {f1: '>= 0.9'}}\nhealth: {a: 1}\nnotify:",
        ] {
            assert_eq!(takes(good), [true; 2], "{good}");
        }
        for bad in [
            "chekcs: {}",
            "checks: {test: {run: a, kind: tset}}",
            "criteria: [{id: A, stage: 13, run: a}]",
            "agents: {models: {nobody: opus}}",
            "profile: {budget: 1}",
            "version: 2",
        ] {
            assert_eq!(takes(bad), [false; 2], "{bad}");
        }
    }

    /// The reader lists a map's keys when it meets one that is like none of them.
    #[test]
    fn a_flows_schema_has_the_keys_that_its_reader_has() {
        let schema = flow();
        let node = |extra: &str| format!("nodes: [{{id: a, prompt: b, {extra}}}]");
        for (name, text) in [
            ("", "zzzzzz: 1\n".to_owned() + &node("")),
            ("Input", "inputs: {a: {zzzzzz: 1}}\n".to_owned() + &node("")),
            ("Node", node("zzzzzz: 1")),
            ("Verify", node("verify: {zzzzzz: 1}")),
            ("Decompose", node("decompose: {zzzzzz: 1}")),
            ("Child", node("decompose: {fallback: [{id: c, prompt: d, zzzzzz: 1}]}")),
        ] {
            let message = crate::flow::read(&text).unwrap_err().to_string();
            let mut known = Vec::from_iter(message.split('`').skip(3).step_by(2));
            known.sort();
            let map = if name.is_empty() { &schema } else { &schema["definitions"][name] };
            let mut keys = Vec::from_iter(map["properties"].as_object().unwrap().keys());
            keys.sort();
            assert_eq!(keys, known, "{message}");
            assert!(!jsonschema::is_valid(&schema, &crate::yaml::read(&text).unwrap()));
        }
        let good = "inputs: {a: , b: {default: 1}}\nnodes:\n- {id: 1, run: true, timeout: 5}\n\
                    - {id: b, depends_on: 1, prompt: c, verify: Right., decompose: true, tools: none}";
        assert_eq!(takes(&schema, |text| crate::flow::read(text).is_ok(), good), [true; 2]);
    }
}
