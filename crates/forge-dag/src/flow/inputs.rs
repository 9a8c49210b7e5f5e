//! What a flow asks of whoever starts it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::definition::Flow;
use super::fields::{self, Checked, kind};
use super::path::is_name;
use super::problem::{Problem, listed};

/// An input, as its flow declares it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Input {
    /// What templates call it, after `inputs.`.
    pub name: String,
    /// What it is for.
    pub description: Option<String>,
    /// The type of its values.
    #[serde(rename = "type")]
    pub kind: InputKind,
    /// Its value when none is given. `None` if one must be.
    pub default: Option<Value>,
}

/// The type of an input's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputKind {
    /// Text.
    String,
    /// A number.
    #[serde(alias = "integer")]
    Number,
    /// `true` or `false`.
    Boolean,
    /// A list.
    Array,
    /// A map.
    Object,
}

/// A value for each input of a flow. [`Flow::bind`] makes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Inputs(pub(super) Value);

impl InputKind {
    fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Null => return None,
            Value::Bool(_) => Self::Boolean,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        })
    }

    fn expected(self) -> &'static str {
        match self {
            Self::String => "text",
            Self::Number => "a number",
            Self::Boolean => "`true` or `false`",
            Self::Array => r#"a list, such as `["a", "b"]`"#,
            Self::Object => r#"a map, such as `{"a": 1}`"#,
        }
    }
}

impl Input {
    /// Reads the `inputs:` map. A faulty input is kept, so that references to it are not faulted too.
    pub(super) fn read_all(value: &Value, problems: &mut Vec<Problem>) -> Checked<Vec<Self>> {
        let Value::Object(map) = value else {
            return Err(
                Problem::new(format!("expected a map of names, found {}", kind(value))).into()
            );
        };
        let read = |(name, value): (&String, &Value)| {
            let mut own = Vec::new();
            let input = fields::map(value, &mut own, |fields| Self::read(name, fields));
            problems.extend(own.into_iter().map(|problem| problem.under(&["inputs", name])));
            input
        };
        Ok(map.iter().map(read).collect())
    }

    fn read(name: &str, fields: &mut fields::Fields<'_>) -> Self {
        let description = fields.read("description", fields::text);
        let default = fields.read("default", Ok).cloned();
        let is_required = fields.read("required", fields::typed).unwrap_or(default.is_none());
        let default_kind = default.as_ref().and_then(InputKind::of);
        let kind = fields.read("type", fields::typed).or(default_kind).unwrap_or(InputKind::String);
        if !is_name(name) {
            let problem = Problem::new(format!("`{name}` cannot name an input"));
            fields.report(problem.hint("use letters, digits, `-` and `_`"));
        }
        if default_kind.is_some_and(|other| other != kind) {
            fields
                .report(Problem::new(format!("expected {}", kind.expected())).under(&["default"]));
        }
        if is_required && default.is_some() {
            fields.report(Problem::new("a required input can have no default").under(&["default"]));
        }
        let default = (!is_required).then(|| default.unwrap_or_default());
        Self { name: name.into(), description, kind, default }
    }

    fn accept(&self, value: Value) -> Result<Value, Problem> {
        let value = match value {
            Value::String(text) if self.kind != InputKind::String => {
                serde_json::from_str(&text).unwrap_or_default()
            }
            other => other,
        };
        (InputKind::of(&value) == Some(self.kind)).then_some(value).ok_or_else(|| {
            Problem::new(format!("input `{}` must be {}", self.name, self.kind.expected()))
        })
    }
}

impl Flow {
    /// Checks the given inputs and fills in the defaults. Text given for an input of another type
    /// is read as JSON, so the words of a command line can be passed as they are.
    pub fn bind(
        &self,
        given: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<Inputs, Vec<Problem>> {
        let names = || self.inputs.iter().map(|input| input.name.as_str());
        let (mut values, mut problems) = (Map::new(), Vec::new());
        for (name, value) in given {
            let value = match self.inputs.iter().find(|input| input.name == name) {
                _ if values.contains_key(&name) => {
                    Err(Problem::new(format!("input `{name}` is given twice")))
                }
                Some(input) => input.accept(value),
                None if self.inputs.is_empty() => {
                    Err(Problem::new(format!("`{name}` is given, but the flow takes no inputs")))
                }
                None => Err(Problem::new(format!("the flow has no input `{name}`"))
                    .suggest(&name, names())
                    .hint(format!("its inputs are {}", listed(names())))),
            };
            values
                .insert(name, value.map_err(|problem| problems.push(problem)).unwrap_or_default());
        }
        for Input { name, description, default, .. } in &self.inputs {
            match default {
                _ if values.contains_key(name) => {}
                Some(default) => _ = values.insert(name.clone(), default.clone()),
                None => problems.push(Problem {
                    hint: description.clone(),
                    ..Problem::new(format!("input `{name}` is required"))
                }),
            }
        }
        if problems.is_empty() { Ok(Inputs(values.into())) } else { Err(problems) }
    }
}
