//! JSON Schemas, and reading a reply as the value that it holds.

use std::sync::Arc;

use serde_json::Value;

use super::fields::{Checked, kind};
use super::problem::Problem;

const MAX_ERRORS: usize = 5;
const MAX_ERROR_CHARS: usize = 200;

#[derive(Debug, Clone)]
pub(super) struct Schema {
    pub source: Value,
    validator: Arc<jsonschema::Validator>,
}

/// Where in a reply's text its JSON may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Packaging {
    /// It is the whole text.
    Bare,
    /// It may be in a Markdown fence.
    Fenced,
    /// It may be the only fenced block among other words.
    Introduced,
}

impl Schema {
    /// A reference to anything outside the schema is an error: nothing is ever fetched.
    pub(super) fn new(source: &Value) -> Checked<Self> {
        if !source.is_object() {
            return Err(Problem::new(format!("expected a schema, found {}", kind(source))).into());
        }
        let validator = jsonschema::options().offline().build(source).map_err(|error| {
            let path = error.instance_path().to_string();
            Problem::new(format!("the schema is invalid: {error}"))
                .under(&path.split('/').skip(1).collect::<Vec<_>>())
        })?;
        Ok(Self { source: source.clone(), validator: Arc::new(validator) })
    }

    /// Says what is wrong with a value, briefly and in a fixed order.
    pub(super) fn check(&self, value: &Value) -> Result<(), String> {
        let describe = |error: jsonschema::ValidationError<'_>| {
            let path = error.instance_path().to_string();
            let subject = if path.is_empty() { "it".into() } else { format!("`{path}`") };
            let mut said = error.masked_with(&subject).to_string();
            if !path.is_empty() && !said.contains(&subject) {
                said = format!("in {subject}, {said}");
            }
            said.chars().take(MAX_ERROR_CHARS).collect::<String>()
        };
        let mut errors: Vec<_> = self.validator.iter_errors(value).map(describe).collect();
        errors.sort();
        errors.truncate(MAX_ERRORS);
        if errors.is_empty() {
            return Ok(());
        }
        Err(format!("the reply does not match the schema: {}", errors.join("; ")))
    }
}

/// The JSON that a text holds, if it holds any.
pub(super) fn json_in(text: &str, packaging: Packaging) -> Option<Value> {
    let text = text.trim();
    // `1.10` and `12e345` are more likely a version and a hash, which a number would spoil.
    let parse = |text: &str| {
        let value: Value = serde_json::from_str(text).ok()?;
        (!value.is_number() || serde_json::to_string(&value).ok()? == text.trim()).then_some(value)
    };
    parse(text).or_else(|| {
        let lines: Vec<_> = text.lines().collect();
        let is_fence = |at: &usize| lines[*at].trim_start().starts_with("```");
        let [open, close] = (0..lines.len()).filter(is_fence).collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_allowed = match packaging {
            Packaging::Bare => false,
            Packaging::Fenced => open == 0 && close + 1 == lines.len(),
            Packaging::Introduced => true,
        };
        is_allowed.then(|| parse(&lines[open + 1..close].join("\n")))?
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Packaging::*;
    use super::*;

    #[test]
    fn json_is_found_only_where_it_may_be() {
        let (fenced, introduced) = ("```json\r\n[1]\r\n```\n", "Here:\n```\n[1]\n```");
        assert_eq!(json_in(" 42\n", Bare), Some(json!(42)));
        assert_eq!(json_in("1.10", Bare), None);
        assert_eq!(json_in(fenced, Bare), None);
        assert_eq!(json_in(fenced, Fenced), Some(json!([1])));
        assert_eq!(json_in(introduced, Fenced), None);
        assert_eq!(json_in(introduced, Introduced), Some(json!([1])));
        assert_eq!(json_in(&fenced.repeat(2), Introduced), None);
    }

    #[test]
    fn errors_name_the_place_and_not_the_value() {
        let items = json!({"type": "object", "required": ["id"]});
        let schema = Schema::new(&json!({"items": items, "maxItems": 1})).unwrap();
        insta::assert_snapshot!(schema.check(&json!([{}, "secret"])).unwrap_err(), @r#"the reply does not match the schema: `/1` is not of type "object"; in `/0`, "id" is a required property; it has more than 1 item"#);
    }

    #[test]
    fn a_schema_that_is_only_a_loop_ends() {
        let looped = json!({"allOf": [{"$ref": "#"}], "type": "array"});
        assert!(Schema::new(&looped).unwrap().check(&json!(1)).is_err());
    }

    #[test]
    fn nothing_outside_the_schema_is_resolved() {
        assert!(Schema::new(&json!({"$ref": "other.json"})).is_err());
        assert!(Schema::new(&json!({"$ref": "#/$defs/a", "$defs": {"a": {}}})).is_ok());
    }
}
