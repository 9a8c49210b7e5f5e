//! Cases as SARIF 2.1.0: a rule for each, and a result for each finding.

use std::collections::BTreeMap;
use std::fmt::Write;

use camino::{Utf8Component, Utf8Path};
use forge_core::markup::printable_json;
use forge_gates::digest::Digest;
use serde_json::{Value, json};

use super::{Case, Finding, Weight};

pub const OPENING: &str = "{\n  \"$schema\": \"https://docs.oasis-open.org/sarif/";
const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// `prefix` is the project's folder in its repository.
pub fn log(command: &str, cases: &[Case], prefix: &Utf8Path) -> String {
    // A criterion of a project's own may be asked at several stages.
    let rules: BTreeMap<_, _> = cases.iter().map(|case| (&case.id, &case.description)).collect();
    let rules = rules
        .into_iter()
        .map(|(id, words)| json!({ "id": id, "shortDescription": { "text": message(words) } }));
    let results =
        cases.iter().flat_map(|case| case.findings.iter().map(|it| result(case, it, prefix)));
    // Code scanning keeps the results of each category apart: all that is before the last slash.
    let category = Vec::from_iter(["forge", command].into_iter().chain(prefix)).join("/");
    let run = json!({
        "tool": { "driver": { "name": "Forge", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules) } },
        "automationDetails": { "id": format!("{category}/") },
        "results": Vec::from_iter(results),
    });
    printable_json(format!(
        "{:#}\n",
        json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] })
    ))
}

fn result(case: &Case, finding: &Finding, prefix: &Utf8Path) -> Value {
    let placed = finding.location.as_ref().and_then(|it| Some((uri(prefix, &it.file)?, it.line)));
    let (uri, line) =
        placed.unwrap_or_else(|| (uri(prefix, &case.home.file).unwrap_or_default(), 1));
    let (level, aside) = match &finding.weight {
        Weight::Failure | Weight::Unknown => ("error", String::new()),
        Weight::Warning => ("warning", String::new()),
        Weight::Excused(words) => ("note", format!("\nIt was {words}")),
        Weight::Inherited => ("note", "\nIt was so before this change.".into()),
    };
    let fix =
        if finding.fix.is_empty() { String::new() } else { format!("\nFix: {}", finding.fix) };
    let mut result = json!({
        "ruleId": case.id,
        "level": level,
        "message": { "text": message(&format!("{}{aside}{fix}", finding.message)) },
        "partialFingerprints": { "forgeFinding/v1": Digest::of_parts([&case.id, &uri, &finding.message]) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": line.max(1) },
        } }],
        // Either every result says this, or none may.
        "suppressions": [],
    });
    if let Weight::Excused(words) = &finding.weight {
        result["suppressions"] = json!([{ "kind": "external", "justification": words }]);
    }
    result
}

/// In a message, braces are placeholders and `[text](target)` is a link.
fn message(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

/// A file's address from the top of the repository, if it is in that.
fn uri(prefix: &Utf8Path, file: &Utf8Path) -> Option<String> {
    let mut parts = Vec::new();
    for component in prefix.components().chain(file.components()) {
        match component {
            Utf8Component::Normal(name) => parts.push(name),
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir => _ = parts.pop()?,
            Utf8Component::RootDir | Utf8Component::Prefix(_) => return None,
        }
    }
    let mut uri = String::new();
    for byte in parts.join("/").bytes() {
        let is_plain = byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
        _ = if is_plain { write!(uri, "{}", char::from(byte)) } else { write!(uri, "%{byte:02X}") };
    }
    (!uri.is_empty() && file != "").then_some(uri)
}
