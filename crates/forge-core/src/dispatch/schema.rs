//! The shape that a reply must have.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// A JSON Schema for an object, known to be valid. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Schema(Arc<(Value, jsonschema::Validator)>);

/// Why a schema cannot describe a reply.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SchemaError {
    /// It is not a JSON Schema.
    #[error("the reply's schema is invalid: {0}")]
    Invalid(String),
    /// The model gives its reply as a tool's input, which is always an object.
    #[error("the reply's schema must have `type: object`; put any other value in a property")]
    NotAnObject,
}

impl Schema {
    /// Checks a schema. Its `$schema` is dropped, since the client refuses the newer drafts by name.
    pub fn new(mut schema: Value) -> Result<Self, SchemaError> {
        let keys = schema.as_object_mut().ok_or(SchemaError::NotAnObject)?;
        keys.remove("$schema");
        if keys.entry("type").or_insert("object".into()) != "object" {
            return Err(SchemaError::NotAnObject);
        }
        let validator = jsonschema::validator_for(&schema)
            .map_err(|error| SchemaError::Invalid(error.to_string()))?;
        Ok(Self(Arc::new((schema, validator))))
    }

    /// The schema itself.
    pub fn json(&self) -> &Value {
        &self.0.0
    }

    /// Gives the first way in which a value does not fit.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        self.0.1.validate(value).map_err(|error| match error.instance_path().as_str() {
            "" => super::excerpt(&error.to_string()),
            path => super::excerpt(&format!("{path}: {error}")),
        })
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.json() == other.json()
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
