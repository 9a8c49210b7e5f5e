//! An HTTP API's OpenAPI file: whether it is valid, traced, and still what the base promised.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use serde_json::Value;

use super::schema::{Bundle, Comparison, Flow};
use super::version::{Rise, Version};
use super::{Findings, Site, Tree, failure, locate, own_files, pattern};
use crate::gate::Finding;

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

struct Operation<'a> {
    /// Such as `GET /pots/{id}`.
    name: String,
    path: &'a str,
    body: &'a Value,
    /// By where each goes and what it is called; one in the path, by its place there.
    parameters: BTreeMap<(&'a str, String), &'a Value>,
}

/// The OpenAPI files among a project's own.
pub(super) fn files<'a>(site: Site<'_>, tree: &'a dyn Tree) -> Vec<&'a Utf8Path> {
    let declares = pattern(r#"(?m)(^|")(openapi|swagger)"?\s*:"#);
    let is_one = |path: &&Utf8Path| match &site.settings.openapi {
        Some(named) => path.components().eq(named.strip_prefix("./").unwrap_or(named).components()),
        None => {
            let name = path.file_name().unwrap_or_default().to_lowercase();
            let is_likely =
                ["api", "swagger"].iter().any(|word| path.as_str().to_lowercase().contains(word));
            let is_named = name.starts_with("openapi.") || name.starts_with("swagger.");
            matches!(path.extension(), Some("yaml" | "yml" | "json"))
                && name != "package.json"
                && (is_named
                    || (is_likely
                        && tree.read(path).is_some_and(|text| {
                            declares.is_match(&text) && text.contains("paths")
                        })))
        }
    };
    own_files(tree).filter(is_one).collect()
}

/// Judges each file, of which there must be one. `faults` gives each with the path that it concerns.
fn each(site: Site<'_>, fix: &str, faults: impl Fn(&Bundle) -> Vec<(String, String)>) -> Findings {
    let paths = files(site, site.now);
    if paths.is_empty() {
        let fix = "write openapi.yaml, or name the file under `profile.openapi` in the config";
        return Err(Box::new(failure("there is no OpenAPI file", fix)));
    }
    let mut findings = Vec::new();
    for path in paths {
        let found = faults(&Bundle::read(site, site.now, path)?).into_iter();
        findings.extend(found.map(|(near, fault)| {
            Finding::at(locate(site.now, path, &near), &fault, fix).about(fault)
        }));
    }
    Ok(findings)
}

/// The operations of a file, by their method and path with its parameters' names left out.
fn operations(bundle: &Bundle) -> BTreeMap<String, Operation<'_>> {
    let (mut found, slot) = (BTreeMap::new(), pattern(r"\{[^}]*\}"));
    for (path, item) in bundle.0["paths"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(path, _)| !path.starts_with("x-"))
    {
        let item = bundle.follow(item);
        for (method, body) in METHODS
            .iter()
            .filter_map(|method| Some((method.to_uppercase(), bundle.follow(item.get(method)?))))
        {
            let listed = [item, body]
                .into_iter()
                .filter_map(|owner| owner["parameters"].as_array())
                .flatten();
            let parameters =
                listed.map(|parameter| bundle.follow(parameter)).filter_map(|parameter| {
                    let (place, name) = (parameter["in"].as_str()?, parameter["name"].as_str()?);
                    let position =
                        slots(path).position(|slot| slot == name).filter(|_| place == "path");
                    let key = if place == "header" { name.to_lowercase() } else { name.to_owned() };
                    Some(((place, position.map_or(key, |at| at.to_string())), parameter))
                });
            let operation = Operation {
                name: format!("{method} {path}"),
                path,
                body,
                parameters: parameters.collect(),
            };
            found.insert(slot.replace_all(&operation.name, "{}").into_owned(), operation);
        }
    }
    found
}

fn slots(path: &str) -> impl Iterator<Item = &str> {
    path.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

fn responses(operation: &Value) -> impl Iterator<Item = (&String, &Value)> {
    operation["responses"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(status, _)| !status.starts_with("x-"))
}

/// A scalar as it was written, since YAML reads `2.0` as a number.
fn scalar(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string))
}

pub(super) fn valid(site: Site<'_>) -> Findings {
    let status = pattern("^([1-5]([0-9]{2}|XX)|default)$");
    each(site, "correct it, as the OpenAPI specification describes", |bundle| {
        let (root, mut faults) = (&bundle.0, Vec::new());
        let mut ensure = |holds: bool, near: &str, fault: String| {
            faults.extend((!holds).then(|| (near.to_owned(), fault)))
        };
        let version =
            scalar(&root["openapi"]).or_else(|| scalar(&root["swagger"])).unwrap_or_default();
        ensure(
            version.starts_with("3.") || version == "2.0",
            "",
            "`openapi` names no version such as 3.1.0".into(),
        );
        for field in ["title", "version"] {
            ensure(
                scalar(&root["info"][field]).is_some(),
                "info",
                format!("`info` has no {field}"),
            );
        }
        let (operations, mut ids) = (operations(bundle), BTreeSet::new());
        ensure(!operations.is_empty(), "paths", "`paths` has no operation".into());
        for Operation { name, path, body, parameters } in operations.values() {
            ensure(
                path.starts_with('/'),
                path,
                format!("the path of {name} does not start with /"),
            );
            ensure(responses(body).next().is_some(), path, format!("{name} has no response"));
            for (code, response) in responses(body) {
                let response = bundle.follow(response);
                let is_described =
                    response["description"].is_string() || response["$ref"].is_string();
                ensure(
                    status.is_match(code),
                    path,
                    format!("{name} answers `{code}`, which is no status"),
                );
                ensure(is_described, path, format!("response {code} of {name} has no description"));
            }
            for (at, slot) in slots(path).enumerate() {
                let is_declared = parameters.contains_key(&("path", at.to_string()));
                ensure(
                    is_declared,
                    path,
                    format!("{name} does not declare its parameter `{slot}`"),
                );
            }
            if let Some(id) = body["operationId"].as_str() {
                ensure(
                    ids.insert(id),
                    path,
                    format!("{name} has the operationId `{id}`, as another does"),
                );
            }
        }
        for reference in bundle.unresolved() {
            ensure(false, &reference, format!("the reference `{reference}` leads nowhere"));
        }
        faults
    })
}

pub(super) fn traced(site: Site<'_>) -> Findings {
    let route =
        pattern(r"\b(GET|PUT|POST|DELETE|OPTIONS|HEAD|PATCH|TRACE)\s+(/[\w/{}:<>.-]*[\w}>]|/)");
    let slot = pattern(r"\{[^}]*\}|<[^>]*>|:\w+");
    let texts = site
        .spec_document
        .into_iter()
        .flat_map(|document| document.texts(0..document.blocks.len()));
    let named: BTreeSet<_> = texts
        .flat_map(|text| route.captures_iter(text))
        .map(|found| format!("{} {}", &found[1], slot.replace_all(&found[2], "{}")))
        .collect();
    each(
        site,
        "give it `x-requirements` with the IDs of the requirements that it serves",
        |bundle| {
            let mut faults = Vec::new();
            for (key, Operation { name, path, body, .. }) in operations(bundle) {
                let is_note = |key: &str| {
                    key.starts_with("x-") || ["summary", "description", "tags"].contains(&key)
                };
                let notes = body.as_object().into_iter().flatten().filter(|(key, _)| is_note(key));
                let text: String = notes
                    .map(|(_, note)| scalar(note).unwrap_or_else(|| note.to_string()) + "\n")
                    .collect();
                let mentions = site.spec.catalog.mentions(&text);
                let undefined = mentions.iter().filter(|mention| mention.position.is_none());
                faults.extend(undefined.map(|it| {
                    (
                        path.to_owned(),
                        format!(
                            "{name} cites {}, which is not one requirement of the spec",
                            &text[it.span.clone()]
                        ),
                    )
                }));
                if mentions.is_empty() && !named.contains(&key) {
                    faults.push((path.to_owned(), format!("{name} serves no requirement")));
                }
            }
            faults
        },
    )
}

pub(super) fn compatible(site: Site<'_>) -> Findings {
    let Some(base) = site.base else { return Ok(Vec::new()) };
    let read = |tree, path| Ok((path, Bundle::read(site, tree, path)?));
    let news = files(site, site.now)
        .into_iter()
        .map(|path| read(site.now, path))
        .collect::<Result<Vec<_>, Box<Finding>>>()?;
    let mut findings = Vec::new();
    // What could not be read at the base promised nothing.
    for (was_at, old) in
        files(site, base.tree).into_iter().filter_map(|path| read(base.tree, path).ok())
    {
        let kept = operations(&old);
        let overlap =
            |new: &Bundle| operations(new).keys().filter(|key| kept.contains_key(*key)).count();
        let Some((path, new)) =
            news.iter().max_by_key(|(path, new)| (*path == was_at, overlap(new)))
        else {
            findings.push(
                failure(format!("{was_at} is gone since {}", base.name), "restore it")
                    .about(was_at),
            );
            continue;
        };
        let [before, after] =
            [&old, new].map(|bundle| Version::read(&scalar(&bundle.0["info"]["version"])?));
        if before.zip(after).is_some_and(|(before, after)| after.rise_from(&before) == Rise::Major)
        {
            continue;
        }
        let now = operations(new);
        for (key, was) in &kept {
            let breaks = now
                .get(key)
                .map_or_else(|| vec!["it is gone".into()], |is| breaks((&old, was), (new, is)));
            findings.extend(breaks.into_iter().map(|how| {
                let fix = "keep what clients rely on, or raise the major version in `info.version`";
                let message = format!("{} breaks against {}: {how}", was.name, base.name);
                Finding::at(locate(site.now, path, was.path), message, fix)
                    .about(format!("{}: {how}", was.name))
            }));
        }
    }
    Ok(findings)
}

fn breaks<'a>(
    (old, was): (&'a Bundle, &Operation<'a>),
    (new, is): (&'a Bundle, &Operation<'a>),
) -> Vec<String> {
    let mut found = Vec::new();
    let is_required = |value: &Value| value["required"] == true;
    // Version 2 has a schema, or only its keywords, where version 3 has one for each media type.
    let schemas = |value: &'a Value| -> BTreeMap<&str, &Value> {
        match value["content"].as_object() {
            Some(content) => {
                content.iter().map(|(media, it)| (media.as_str(), &it["schema"])).collect()
            }
            None => value
                .get("schema")
                .or(value.get("type").map(|_| value))
                .map(|it| ("", it))
                .into_iter()
                .collect(),
        }
    };
    let mut compare = |flow, what: &str, before: Option<&'a Value>, after: &'a Value| {
        let (before, after) = (before.map(|it| old.follow(it)), new.follow(after));
        if flow == Flow::In && is_required(after) && !before.is_some_and(is_required) {
            found.push(format!("{what} is now required"));
        }
        let now = schemas(after);
        for (media, schema) in before.map(schemas).unwrap_or_default() {
            let any = || now.values().next().filter(|_| media.is_empty());
            match now.get(media).or_else(any) {
                Some(other) => {
                    found.extend(Comparison { old, new, flow }.breaks(schema, other, what))
                }
                None => {
                    found.push(format!("{what} has lost its {media} content").replace("  ", " "))
                }
            }
        }
    };
    for (key, parameter) in
        is.parameters.iter().filter(|(key, _)| key.0 != "path" || was.parameters.contains_key(key))
    {
        let what = format!("the parameter {}", parameter["name"].as_str().unwrap_or_default());
        compare(Flow::In, &what, was.parameters.get(key).copied(), parameter);
    }
    if let Some(body) = is.body.get("requestBody") {
        compare(Flow::In, "the request", was.body.get("requestBody"), body);
    }
    let mut gone = Vec::new();
    for (status, response) in responses(was.body).filter(|(status, _)| status.starts_with('2')) {
        match is.body["responses"].get(status) {
            Some(now) => compare(Flow::Out, &format!("response {status}"), Some(response), now),
            None => gone.push(format!("response {status} is gone")),
        }
    }
    // Media types mostly share one schema.
    let mut said = BTreeSet::new();
    found.into_iter().chain(gone).filter(|how| said.insert(how.clone())).collect()
}
