//! Whether JSON Schema, Avro and protobuf files are still what the base promised.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use serde_json::Value;

use super::avro::{Names, Resolution};
use super::schema::{Bundle, Comparison, Flow};
use super::{Base, Findings, Site, Tree, failure, own_files, unknown};
use crate::gate::Finding;
use crate::location::Location;

const FIX: &str =
    "keep what readers and writers rely on, or publish the change as a new schema beside it";

fn with_ending<'a>(tree: &'a dyn Tree, ending: &str) -> Vec<&'a Utf8Path> {
    own_files(tree).filter(|path| path.extension() == Some(ending)).collect()
}

fn json_schemas(tree: &dyn Tree) -> Vec<&Utf8Path> {
    let is_one = |path: &&Utf8Path| {
        let is_filed = path.iter().any(|part| ["schema", "schemas", "contracts"].contains(&part));
        let declares = |text: String| {
            text.contains("json-schema.org/") || (is_filed && text.contains("properties"))
        };
        matches!(path.extension(), Some("json" | "yaml" | "yml"))
            && (path.as_str().contains(".schema.") || tree.read(path).is_some_and(declares))
    };
    own_files(tree).filter(is_one).collect()
}

pub(super) fn compatible(site: Site<'_>) -> Findings {
    let (schemas, records, protos) =
        (json_schemas(site.now), with_ending(site.now, "avsc"), with_ending(site.now, "proto"));
    let bundles = schemas.iter().map(|&path| Ok((path, Bundle::read(site, site.now, path)?)));
    let bundles = bundles.collect::<Result<BTreeMap<_, _>, Box<Finding>>>()?;
    let records = records.iter().map(|&path| Ok((path, site.data(site.now, path)?)));
    let records = records.collect::<Result<BTreeMap<_, _>, Box<Finding>>>()?;
    let mut findings = Vec::new();
    if let Some(base) = site.base {
        let mut report = |path: &Utf8Path, breaks: Option<Vec<String>>| {
            for how in breaks.unwrap_or_else(|| vec!["the file is gone".into()]) {
                let message = format!("it breaks against {}: {how}", base.name);
                findings.push(
                    Finding::at(Location::top(path), message, FIX).about(format!("{path}: {how}")),
                );
            }
        };
        // What could not be read at the base promised nothing.
        for path in json_schemas(base.tree) {
            let Ok(old) = &Bundle::read(site, base.tree, path) else { continue };
            report(path, bundles.get(path).map(|new| json_breaks(old, new)));
        }
        let written = with_ending(base.tree, "avsc").into_iter();
        let written: BTreeMap<_, _> =
            written.filter_map(|path| Some((path, site.data(base.tree, path).ok()?))).collect();
        for (path, old) in &written {
            // A file's own names come before those of the files beside it.
            let breaks = |new| {
                let resolution = Resolution {
                    old: Names::of(written.values().chain([old])),
                    new: Names::of(records.values().chain([new])),
                };
                resolution.breaks(old, new, old["name"].as_str().unwrap_or("$"), &BTreeSet::new())
            };
            report(path, records.get(path).map(breaks));
        }
        findings.extend(protobuf(site, base).unwrap_or_else(|obstacle| vec![*obstacle]));
    }
    if findings.is_empty() && bundles.is_empty() && records.is_empty() && protos.is_empty() {
        return Err(unknown(
            "there is no JSON Schema, Avro or protobuf file",
            "add the contract as `*.schema.json`, `*.avsc` or `*.proto`",
        ));
    }
    Ok(findings)
}

/// A file may be only a store of definitions, which other files refer to.
fn json_breaks(old: &Bundle, new: &Bundle) -> Vec<String> {
    let comparison = Comparison { old, new, flow: Flow::Through };
    let mut found = comparison.breaks(&old.0, &new.0, "$");
    let stores = ["$defs", "definitions"]
        .into_iter()
        .filter(|_| ["type", "properties", "$ref"].iter().all(|key| old.0.get(key).is_none()));
    for store in stores {
        for (name, was) in old.0[store].as_object().into_iter().flatten() {
            found.extend(new.0[store].get(name).map_or_else(
                || vec![format!("{name} is gone")],
                |is| comparison.breaks(was, is, name),
            ));
        }
    }
    found
}

fn protobuf(site: Site<'_>, base: Base<'_>) -> Findings {
    /// What buf exits with when it has findings.
    const FOUND: i32 = 100;
    let is_input = |path: &Utf8Path| {
        path.extension() == Some("proto")
            || matches!(path.file_name(), Some("buf.yaml" | "buf.work.yaml" | "buf.lock"))
    };
    if with_ending(base.tree, "proto").is_empty() || !base.changed.iter().any(|path| is_input(path))
    {
        return Ok(Vec::new());
    }
    let local = "node_modules/.bin/buf";
    let buf = if (site.products)(local.into()).is_empty() { "buf" } else { local };
    if buf != local {
        site.needs(buf, "npm install --global @bufbuild/buf")?;
    }
    let inputs: Vec<_> =
        base.tree.paths().iter().map(|path| path.as_path()).filter(|path| is_input(path)).collect();
    // Imports start from the folder of buf's own settings.
    let module = inputs
        .iter()
        .filter(|path| path.extension() == Some("yaml"))
        .filter_map(|path| path.parent());
    let module = module.min_by_key(|folder| folder.iter().count()).filter(|folder| *folder != "");
    let module = super::quoted(module.map_or(".", Utf8Path::as_str));
    let command = format!(
        "{buf} breaking {module} --against {}/{module} --error-format=json",
        (base.export)(&inputs)
    );
    let (status, output) = site.outcome(&command)?;
    let finding = |line: &str| {
        let found: Value = serde_json::from_str(line).ok()?;
        let (how, line) =
            (found["message"].as_str()?, found["start_line"].as_u64().unwrap_or(1) as u32);
        let location = found["path"].as_str().map(|file| Location { file: file.into(), line });
        Some(
            Finding { location, ..failure(format!("it breaks against {}: {how}", base.name), FIX) }
                .about(how),
        )
    };
    let findings: Vec<_> = output.lines().filter_map(finding).collect();
    match status {
        0 => Ok(Vec::new()),
        FOUND if !findings.is_empty() => Ok(findings),
        _ => Err(Box::new(Finding {
            output,
            ..*unknown("buf could not compare the files", format!("run `{command}`"))
        })),
    }
}
