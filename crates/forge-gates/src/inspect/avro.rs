//! Whether one Avro schema can read what another wrote, by the specification's rules of resolution.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

const PRIMITIVES: [&str; 8] =
    ["null", "boolean", "int", "long", "float", "double", "bytes", "string"];
/// What a writer's type may be read as, besides itself.
const PROMOTIONS: [(&str, &[&str]); 5] = [
    ("int", &["long", "float", "double"]),
    ("long", &["float", "double"]),
    ("float", &["double"]),
    ("string", &["bytes"]),
    ("bytes", &["string"]),
];

/// The named types of some schemas, by their names without a namespace.
pub(super) struct Names<'a>(BTreeMap<&'a str, &'a Value>);

impl<'a> Names<'a> {
    pub(super) fn of(schemas: impl IntoIterator<Item = &'a Value>) -> Self {
        let (mut names, mut pending) = (BTreeMap::new(), Vec::from_iter(schemas));
        while let Some(schema) = pending.pop() {
            if matches!(schema["type"].as_str(), Some("record" | "error" | "enum" | "fixed")) {
                names.entry(short(&schema["name"])).or_insert(schema);
            }
            pending.extend(list(schema));
            pending.extend(
                ["type", "items", "values", "fields"].iter().filter_map(|key| schema.get(key)),
            );
        }
        Self(names)
    }

    /// A schema's definition, and its type.
    fn resolve(&self, schema: &'a Value) -> (&'a Value, &'a str) {
        match schema {
            Value::Array(_) => (schema, "union"),
            Value::String(name) if PRIMITIVES.contains(&name.as_str()) => (schema, name),
            Value::String(_) => self
                .0
                .get(short(schema))
                .map_or((schema, short(schema)), |found| self.resolve(found)),
            _ => match schema["type"].as_str() {
                Some(kind @ ("record" | "error" | "enum" | "fixed" | "array" | "map")) => {
                    (schema, kind)
                }
                _ => schema.get("type").map_or((schema, "nothing"), |inner| self.resolve(inner)),
            },
        }
    }
}

/// The schemas that wrote some data, and those that must read it.
pub(super) struct Resolution<'a> {
    pub old: Names<'a>,
    pub new: Names<'a>,
}

impl<'a> Resolution<'a> {
    /// Why data written with `old` cannot be read with `new`.
    pub(super) fn breaks(
        &self,
        old: &'a Value,
        new: &'a Value,
        at: &str,
        open: &BTreeSet<&'a str>,
    ) -> Vec<String> {
        let ((old, was), (new, is)) = (self.old.resolve(old), self.new.resolve(new));
        let answers_to = |new: &Value, old: &Value| {
            list(&new["aliases"])
                .chain([&new["name"]])
                .any(|name| short(name) == short(&old["name"]))
        };
        match (was, is) {
            ("union", _) => {
                list(old).flat_map(|branch| self.breaks(branch, new, at, open)).collect()
            }
            (_, "union") => {
                let tries: Vec<_> = list(new)
                    .map(|branch| (self.new.resolve(branch).1, self.breaks(old, branch, at, open)))
                    .collect();
                let nearest = tries
                    .into_iter()
                    .min_by_key(|(kind, found)| (!found.is_empty(), *kind != was, found.len()));
                match nearest.filter(|(kind, found)| found.is_empty() || *kind == was) {
                    Some((_, found)) => found,
                    None => vec![format!("{at} may no longer be {was}")],
                }
            }
            _ if PROMOTIONS.iter().any(|(from, to)| *from == was && to.contains(&is)) => Vec::new(),
            _ if was != is => vec![format!("{at} was {was} and is {is}")],
            ("array", _) => self.breaks(&old["items"], &new["items"], &format!("{at}[]"), open),
            ("map", _) => self.breaks(&old["values"], &new["values"], &format!("{at}.*"), open),
            ("record" | "error" | "enum" | "fixed", _) if !answers_to(new, old) => {
                vec![format!("{at} is renamed from {} with no alias", short(&old["name"]))]
            }
            ("fixed", _) if old["size"] != new["size"] => vec![format!("{at} has another size")],
            ("enum", _) if new.get("default").is_none() => {
                let lost = list(&old["symbols"])
                    .filter(|symbol| !list(&new["symbols"]).any(|kept| kept == *symbol));
                lost.map(|symbol| format!("{at} may no longer be {symbol}")).collect()
            }
            ("record" | "error", _) if !open.contains(short(&old["name"])) => {
                let open = open.iter().copied().chain([short(&old["name"])]).collect();
                let field = |field: &'a Value| {
                    let at = format!("{at}.{}", short(&field["name"]));
                    match list(&old["fields"]).find(|written| answers_to(field, written)) {
                        Some(written) => self.breaks(&written["type"], &field["type"], &at, &open),
                        None if field.get("default").is_some() => Vec::new(),
                        None => vec![format!("{at} is new and has no default")],
                    }
                };
                list(&new["fields"]).flat_map(field).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn short(name: &Value) -> &str {
    name.as_str().and_then(|name| name.rsplit('.').next()).unwrap_or_default()
}
