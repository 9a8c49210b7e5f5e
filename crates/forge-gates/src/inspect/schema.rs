//! Compares JSON Schemas, as files of their own and inside OpenAPI.

use std::collections::BTreeSet;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::{Site, Tree};
use crate::gate::Finding;

/// Where a bundle keeps the other files that its references lead to.
const FILES: &str = "x-forge-files";
/// How many references in a row are followed.
const MAX_HOPS: usize = 32;

/// A file with those that it refers to, so that every reference is a pointer into it.
pub(super) struct Bundle(pub Value);

impl Bundle {
    pub(super) fn read(
        site: Site<'_>,
        tree: &dyn Tree,
        path: &Utf8Path,
    ) -> Result<Self, Box<Finding>> {
        let mut root = site.data(tree, path)?;
        let (mut wanted, mut files) = (Vec::new(), serde_json::Map::new());
        relocate(&mut root, path, path, &mut wanted);
        while let Some(file) = wanted.pop() {
            // One that cannot be read leaves its references unresolved.
            if !files.contains_key(file.as_str())
                && let Ok(mut part) = site.data(tree, &file)
            {
                relocate(&mut part, &file, path, &mut wanted);
                files.insert(file.into_string(), part);
            }
        }
        if let Some(root) = root.as_object_mut() {
            root.insert(FILES.into(), files.into());
        }
        Ok(Self(root))
    }

    /// What a value stands for, once its references are followed.
    pub(super) fn follow<'a>(&'a self, value: &'a Value) -> &'a Value {
        let hops = std::iter::successors(Some(value), |value| self.target(value["$ref"].as_str()?));
        hops.take(MAX_HOPS).last().unwrap_or(value)
    }

    /// The references that lead nowhere. Those to other hosts or to anchors are not followed.
    pub(super) fn unresolved(&self) -> BTreeSet<String> {
        let (mut pending, mut found) = (vec![&self.0], BTreeSet::new());
        while let Some(value) = pending.pop() {
            let reference = value["$ref"]
                .as_str()
                .filter(|it| it.starts_with("#/") && self.target(it).is_none());
            found.extend(
                reference.map(|it| it.replace(&format!("#/{FILES}/"), "").replace("~1", "/")),
            );
            pending.extend(value.as_array().into_iter().flatten());
            pending.extend(value.as_object().into_iter().flat_map(|map| map.values()));
        }
        found
    }

    fn target(&self, reference: &str) -> Option<&Value> {
        self.0.pointer(
            &reference
                .strip_prefix('#')?
                .replace("%7B", "{")
                .replace("%7D", "}")
                .replace("%20", " "),
        )
    }

    /// A schema and those that its `allOf` brings in.
    fn facets<'a>(&'a self, schema: &'a Value) -> Facets<'a> {
        let (mut found, mut pending): (Vec<&Value>, _) = (Vec::new(), vec![schema]);
        while let Some(next) = pending.pop() {
            if !found.iter().any(|known| std::ptr::eq(*known, next)) {
                pending.extend(next["$ref"].as_str().and_then(|reference| self.target(reference)));
                pending.extend(next["allOf"].as_array().into_iter().flatten());
                found.push(next);
            }
        }
        Facets(found)
    }
}

/// Points the references of one file into the bundle whose first file is `root`.
fn relocate(value: &mut Value, file: &Utf8Path, root: &Utf8Path, wanted: &mut Vec<Utf8PathBuf>) {
    if let Some(Value::String(reference)) = value.get_mut("$ref")
        && !reference.contains(':')
    {
        let (other, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let mut target = if other.is_empty() { file.to_owned() } else { file.with_file_name("") };
        for part in Utf8Path::new(other).components() {
            match part {
                Utf8Component::ParentDir => _ = target.pop(),
                Utf8Component::Normal(name) => target.push(name),
                _ => {}
            }
        }
        *reference = if target == root {
            format!("#{pointer}")
        } else {
            format!("#/{FILES}/{}{pointer}", target.as_str().replace('~', "~0").replace('/', "~1"))
        };
        wanted.extend(Some(target).filter(|target| target != root));
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| relocate(item, file, root, wanted)),
        Value::Object(map) => map.values_mut().for_each(|item| relocate(item, file, root, wanted)),
        _ => {}
    }
}

/// Schemas that all hold of one value.
struct Facets<'a>(Vec<&'a Value>);

impl<'a> Facets<'a> {
    fn get(&self, keyword: &str) -> Option<&'a Value> {
        self.0.iter().find_map(|schema| schema.get(keyword))
    }

    fn types(&self) -> Option<Vec<&'a str>> {
        let named = self.get("type")?;
        let listed =
            named.as_array().into_iter().flatten().chain([named]).filter_map(Value::as_str);
        Some(
            listed
                .chain((self.get("nullable") == Some(&Value::Bool(true))).then_some("null"))
                .collect(),
        )
    }

    fn values(&self) -> Option<&'a [Value]> {
        self.get("const").map(std::slice::from_ref).or_else(|| Some(self.get("enum")?.as_array()?))
    }

    fn choices(&self) -> Option<&'a Vec<Value>> {
        self.get("oneOf").or_else(|| self.get("anyOf"))?.as_array()
    }

    fn required(&self) -> BTreeSet<&'a str> {
        self.0
            .iter()
            .filter_map(|schema| schema["required"].as_array())
            .flatten()
            .filter_map(Value::as_str)
            .collect()
    }

    fn properties(&self) -> std::collections::BTreeMap<&'a String, &'a Value> {
        self.0.iter().filter_map(|schema| schema["properties"].as_object()).flatten().collect()
    }
}

/// Who makes the data that a schema describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    /// Others do, so the new schema must accept all that the old one did.
    In,
    /// The product does, so the new schema must promise all that the old one did.
    Out,
    /// Others make it and others read it: as `In`, and no field may go.
    Through,
}

/// Two versions of a bundle.
pub(super) struct Comparison<'a> {
    pub old: &'a Bundle,
    pub new: &'a Bundle,
    pub flow: Flow,
}

impl<'a> Comparison<'a> {
    /// How the change from one schema to the other breaks its users.
    pub(super) fn breaks(&self, old: &'a Value, new: &'a Value, at: &str) -> Vec<String> {
        self.compare(old, new, at, &mut BTreeSet::new())
    }

    fn compare(
        &self,
        old: &'a Value,
        new: &'a Value,
        at: &str,
        seen: &mut BTreeSet<[*const Value; 2]>,
    ) -> Vec<String> {
        if !seen.insert([self.old.follow(old), self.new.follow(new)].map(std::ptr::from_ref)) {
            return Vec::new();
        }
        let (was, is) = (self.old.facets(old), self.new.facets(new));
        if was.choices().is_some() || is.choices().is_some() {
            let options = |facets: &Facets<'a>, whole: &'a Value| {
                facets.choices().map_or(std::slice::from_ref(whole), Vec::as_slice)
            };
            let (olds, news) = (options(&was, old), options(&is, new));
            let fits = |old, new| self.compare(old, new, at, &mut seen.clone()).is_empty();
            let holds = match self.flow {
                Flow::Out => news.iter().all(|new| olds.iter().any(|old| fits(old, new))),
                _ => olds.iter().all(|old| news.iter().any(|new| fits(old, new))),
            };
            if !holds {
                return vec![format!("{at} has other alternatives than it had")];
            }
            if was.choices().is_none() || is.choices().is_none() {
                return Vec::new();
            }
        }
        let (writer, reader) = if self.flow == Flow::Out { (&is, &was) } else { (&was, &is) };
        let mut found: Vec<_> =
            self.narrowings(writer, reader).into_iter().map(|how| format!("{at} {how}")).collect();
        let (before, after) = (was.properties(), is.properties());
        let is_closed = is.get("additionalProperties") == Some(&Value::Bool(false));
        let unsent = if self.flow == Flow::Out { "writeOnly" } else { "readOnly" };
        for name in reader.required().difference(&writer.required()) {
            let field =
                after.iter().find(|(known, _)| known.as_str() == *name).map(|(_, field)| *field);
            match (self.flow, field) {
                (_, Some(field))
                    if self.new.facets(field).get(unsent) == Some(&Value::Bool(true)) => {}
                (Flow::Out, None) => {}
                (Flow::Out, Some(_)) => found.push(format!("{at}.{name} may now be absent")),
                _ => found.push(format!("{at}.{name} is now required")),
            }
        }
        for (name, old) in before {
            match after.get(name) {
                Some(new) => found.extend(self.compare(old, new, &format!("{at}.{name}"), seen)),
                None if self.flow != Flow::In || is_closed => {
                    found.push(format!("{at}.{name} is gone"))
                }
                None => {}
            }
        }
        for (keyword, step) in [("items", "[]"), ("additionalProperties", ".*")] {
            if let (Some(old), Some(new)) = (was.get(keyword), is.get(keyword)) {
                found.extend(self.compare(old, new, &format!("{at}{step}"), seen));
            }
        }
        found
    }

    /// What `writer` allows of a value itself and `reader` does not.
    fn narrowings(&self, writer: &Facets<'_>, reader: &Facets<'_>) -> Vec<String> {
        const LOWER: [&str; 5] =
            ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
        const UPPER: [&str; 5] =
            ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
        let verb = if self.flow == Flow::Out { "may now be" } else { "may no longer be" };
        let mut found = Vec::new();
        if let Some(read) = reader.types() {
            let is_read = |kind: &&str| {
                read.contains(kind) || (*kind == "integer" && read.contains(&"number"))
            };
            let is_implied = writer.values().is_some() || !writer.properties().is_empty();
            let written =
                writer.types().unwrap_or_else(|| if is_implied { Vec::new() } else { vec!["any"] });
            found.extend(
                written
                    .into_iter()
                    .filter(|kind| !is_read(kind))
                    .map(|kind| format!("{verb} of type {kind}")),
            );
        }
        match (writer.values(), reader.values()) {
            (Some(written), Some(read)) => {
                found.extend(
                    written
                        .iter()
                        .filter(|value| !read.contains(value))
                        .map(|value| format!("{verb} {value}")),
                );
            }
            (None, Some(_)) => found.push(format!("{verb} a value that is not listed")),
            _ => {}
        }
        if self.flow == Flow::Out {
            return found;
        }
        for (keywords, sign) in [(LOWER, 1.0), (UPPER, -1.0)] {
            for keyword in keywords {
                let bound = |facets: &Facets<'_>| Some(facets.get(keyword)?.as_f64()? * sign);
                let unbounded =
                    if sign > 0.0 && keyword.contains(['L', 'I', 'P']) { 0.0 } else { f64::MIN };
                if bound(reader).is_some_and(|new| new > bound(writer).unwrap_or(unbounded)) {
                    found.push(format!("has a stricter {keyword}"));
                }
            }
        }
        for keyword in ["pattern", "multipleOf"] {
            if reader.get(keyword).is_some_and(|new| writer.get(keyword) != Some(new)) {
                found.push(format!("has a new {keyword}"));
            }
        }
        let is_closed =
            |facets: &Facets<'_>| facets.get("additionalProperties") == Some(&Value::Bool(false));
        found.extend(
            (is_closed(reader) && !is_closed(writer))
                .then(|| "now refuses other fields".to_owned()),
        );
        found
    }
}
