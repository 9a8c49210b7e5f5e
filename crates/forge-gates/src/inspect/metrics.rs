//! Holds what an evaluation measured to the thresholds that were stated.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use super::{Findings, Site, failure, own_files, pattern, quoted, unknown};
use crate::gate::Finding;
use crate::id::slug;

/// Metrics that a spec may set a threshold for, though the evaluation does not report them.
const USUAL: [&str; 14] = [
    "accuracy",
    "precision",
    "recall",
    "f1",
    "auc",
    "rmse",
    "mae",
    "mse",
    "mape",
    "r2",
    "bleu",
    "perplexity",
    "ndcg",
    "iou",
];
const FILES: [&str; 3] = ["metrics.json", "reports/metrics.json", "eval/metrics.json"];
const BOUND: &str = r"(>=|≥|>|<=|≤|<|at least|no less than|above|over|exceeds?|at most|no more than|below|under|less than|greater than)\s*(-?\d*\.?\d+)\s*(%)?";

/// A bound on a metric, such as `>= 0.9` or `at most 5%`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Threshold {
    text: String,
    is_floor: bool,
    is_strict: bool,
    value: f64,
    is_percent: bool,
}

impl Threshold {
    fn is_met(&self, measured: f64) -> bool {
        // A share is reported as 0.93 or as 93.
        let bound =
            if self.is_percent && measured.abs() <= 1.0 { self.value / 100.0 } else { self.value };
        let is_level = (measured - bound).abs() < 1e-12;
        if is_level { !self.is_strict } else { (measured > bound) == self.is_floor }
    }
}

impl TryFrom<String> for Threshold {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let found = pattern(&format!("^{BOUND}$")).captures(&lower);
        let found = found.ok_or_else(|| {
            format!("`{text}` is not a threshold, such as \">= 0.9\" or \"at most 5%\"")
        })?;
        Ok(Self {
            is_floor: [
                ">=",
                "≥",
                ">",
                "at least",
                "no less than",
                "above",
                "over",
                "exceed",
                "exceeds",
                "greater than",
            ]
            .contains(&&found[1]),
            is_strict: ![
                ">=",
                "≥",
                "<=",
                "≤",
                "at least",
                "no less than",
                "at most",
                "no more than",
            ]
            .contains(&&found[1]),
            value: found[2].parse().map_err(|_| format!("`{}` is not a number", &found[2]))?,
            is_percent: found.get(3).is_some(),
            text,
        })
    }
}

impl PartialEq for Threshold {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Threshold {}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub(super) fn met(site: Site<'_>) -> Findings {
    let script = own_files(site.now)
        .filter(|path| matches!(path.file_name(), Some("evaluate.py" | "eval.py")));
    let usual = script
        .min_by_key(|path| path.iter().count())
        .map(|path| format!("{} {}", super::command_line::python(site), quoted(path.as_str())));
    let command = site.settings.measure.clone().or(usual).ok_or_else(|| {
        unknown(
            "no command measures the model",
            "write evaluate.py, or name a command under `profile.measure` in the config",
        )
    })?;
    let before = FILES.map(|file| (site.products)(file.into()));
    let mut measured = printed(&site.prepare(&command)?);
    // A file that this run did not write is only someone's word.
    for (file, _) in
        FILES.iter().zip(before).filter(|(file, before)| (site.products)(file.as_ref()) != *before)
    {
        flatten("", &site.data(site.now, file.as_ref())?, &mut measured);
    }
    let mut thresholds: Vec<_> =
        site.settings.thresholds.iter().map(|(name, bound)| (slug(name), bound.clone())).collect();
    thresholds.extend(stated(site, measured.keys().map(String::as_str)));
    if thresholds.is_empty() {
        let fix = "state one in a requirement, such as `accuracy >= 0.9`, or under `profile.thresholds` in the config";
        return Err(Box::new(failure("no threshold is stated", fix)));
    }
    let mut findings: Vec<Finding> = Vec::new();
    for (name, threshold) in thresholds {
        let is_it = |known: &str| format!("-{known}-").contains(&format!("-{name}-"));
        let mut values: Vec<_> = measured
            .iter()
            .filter(|(known, _)| is_it(known) && !known.starts_with("train"))
            .collect();
        if measured.contains_key(&name) {
            values.retain(|(known, _)| **known == name);
        }
        if values.is_empty() {
            let fix = format!("have it print `{name}: NUMBER` or JSON, or write metrics.json");
            findings.push(unknown(format!("`{command}` did not report {name}"), fix).about(&name));
        }
        for (known, value) in values.into_iter().filter(|(_, value)| !threshold.is_met(**value)) {
            let message = format!("{known} is {value}, and must be {threshold}");
            findings.push(
                failure(message, "improve the model; only a person lowers a threshold")
                    .about(&name),
            );
        }
    }
    findings.dedup();
    Ok(findings)
}

/// The figures in lines of JSON or in `name: 0.9` and `name=0.9`. The last for each name stands.
fn printed(output: &str) -> BTreeMap<String, f64> {
    let figure =
        pattern(r#"(?i)([a-z][\w@ /-]*?)['"]?\s*[:=]\s*(-?\d*\.?\d+(?:e-?\d+)?|nan)\s*(%)?"#);
    let mut found = BTreeMap::new();
    for line in output.lines() {
        match serde_json::from_str(line) {
            Ok(data) => flatten("", &data, &mut found),
            Err(_) => found.extend(figure.captures_iter(line).filter_map(|it| {
                Some((
                    slug(&it[1]),
                    it[2].parse::<f64>().ok()? / if it.get(3).is_some() { 100.0 } else { 1.0 },
                ))
            })),
        }
    }
    found.retain(|_, value| value.is_finite());
    found
}

fn flatten(name: &str, data: &Value, found: &mut BTreeMap<String, f64>) {
    found.extend(data.as_f64().map(|value| (slug(name), value)));
    data.as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, inner)| flatten(&format!("{name} {key}"), inner, found));
}

/// The thresholds in the requirements in force: a bound, with the nearest metric's name before it.
fn stated<'a>(site: Site<'_>, measured: impl Iterator<Item = &'a str>) -> Vec<(String, Threshold)> {
    let Some(document) = site.spec_document else { return Vec::new() };
    let (bound, names) =
        (pattern(&format!("(?i){BOUND}")), measured.chain(USUAL).collect::<Vec<_>>());
    let mut found = Vec::new();
    for text in
        site.spec.in_force().flat_map(|(_, requirement)| document.texts(requirement.blocks.clone()))
    {
        let mut from = 0;
        for it in bound.find_iter(text) {
            let clause = text[from..it.start()]
                .rsplit(". ")
                .next()
                .and_then(|rest| rest.rsplit([';', ',']).next());
            let clause = format!("-{}-", slug(clause.unwrap_or_default()));
            let place =
                |name: &str| Some((clause.rfind(&format!("-{name}-"))? + name.len(), name.len()));
            let name =
                names.iter().filter(|name| place(name).is_some()).max_by_key(|name| place(name));
            // "Accuracy over 500 images" sets no bound.
            let counts =
                it.as_str().to_lowercase().starts_with("over") && !it.as_str().contains(['.', '%']);
            found.extend(
                name.filter(|_| !counts)
                    .map(|name| name.to_string())
                    .zip(it.as_str().trim().to_owned().try_into().ok()),
            );
            from = if counts { from } else { it.end() };
        }
    }
    found
}
