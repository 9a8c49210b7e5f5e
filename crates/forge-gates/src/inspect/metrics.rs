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
/// A negation if there is one, a comparison, a number and its percent sign.
const BOUND: &str = concat!(
    r"((?:\b(?:not|never|cannot|no)|n['’]t)\s+",
    r"(?:(?:be|ever|to|allowed|falls?|drops?|dips?|sinks?|go|goes|gets?|rises?|grows?|climbs?|takes?|becomes?)\s+)*)?",
    r"(>=|≥|>|<=|≤|<|at least|at most|above|over|exceeds?|below|under|(?:less|lower|smaller|greater|more|higher|larger) than)",
    r"\s*(-?\d*\.?\d+)\s*(%)?"
);
/// A negation that stands apart from its bound, as in "must not have an RMSE above 2".
const DENIAL: &str =
    r"(?i)\b(cannot|(must|shall|should|may|can|will) (not|never)|(must|should|ca|wo)n['’]t)\b";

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
        let (is_negated, comparison) = (found.get(1).is_some(), &found[2]);
        let is_upward = pattern("^(>|≥|at least|above|over|exceed|greater|more|higher|larger)")
            .is_match(comparison);
        let is_inclusive = [">=", "≥", "<=", "≤", "at least", "at most"].contains(&comparison);
        let (is_floor, is_strict) = (is_upward != is_negated, is_inclusive == is_negated);
        let percent = found.get(4).map_or("", |it| it.as_str());
        // The text follows "must be" in a finding.
        let plain = match (is_floor, is_strict) {
            (true, true) => "above",
            (true, false) => "at least",
            (false, true) => "below",
            (false, false) => "at most",
        };
        let is_reworded = is_negated && !lower.starts_with("no ");
        Ok(Self {
            is_floor,
            is_strict,
            value: found[3].parse().map_err(|_| format!("`{}` is not a number", &found[3]))?,
            is_percent: !percent.is_empty(),
            text: if is_reworded { format!("{plain} {}{percent}", &found[3]) } else { text },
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
    let names = Vec::from_iter(measured.chain(USUAL));
    let texts = site
        .spec
        .in_force()
        .flat_map(|(_, requirement)| document.texts(requirement.blocks.clone()));
    texts.flat_map(|text| bounds(text, &names)).collect()
}

fn bounds(text: &str, names: &[&str]) -> Vec<(String, Threshold)> {
    let (mut found, mut from) = (Vec::new(), 0);
    let joint = pattern(r"(?i)\b(and|but|if|when|while|unless|until|so|is|are|has)\b");
    let (denial, amount) =
        (pattern(DENIAL), pattern(r"(?i)^(over|(more|larger|smaller) than)[^.%]*$"));
    for parts in pattern(&format!("(?i){BOUND}")).captures_iter(text) {
        let Some(it) = parts.get(0) else { continue };
        let clause = text[from..it.start()]
            .rsplit(". ")
            .next()
            .and_then(|rest| rest.rsplit([';', ',']).next())
            .unwrap_or_default();
        let is_denied = parts.get(1).is_none()
            && joint.split(clause).last().is_some_and(|rest| denial.is_match(rest));
        // "Accuracy over 500 images" sets no bound.
        if !is_denied && amount.is_match(it.as_str()) {
            continue;
        }
        let clause = format!("-{}-", slug(clause));
        let place =
            |name: &str| Some((clause.rfind(&format!("-{name}-"))? + name.len(), name.len()));
        let name = names.iter().filter(|name| place(name).is_some()).max_by_key(|name| place(name));
        let bound = format!("{}{}", if is_denied { "not " } else { "" }, it.as_str().trim());
        found.extend(name.map(|name| name.to_string()).zip(bound.try_into().ok()));
        from = it.end();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negation_turns_a_bound_round() {
        for (text, met, missed) in [
            ("latency must not exceed 100", 100.0, 180.0),
            ("latency must not be greater than 100", 80.0, 180.0),
            ("latency never exceeds 100", 80.0, 180.0),
            ("latency cannot go over 100", 80.0, 180.0),
            ("latency doesn't rise above 100", 80.0, 180.0),
            ("latency is no more than 100", 100.0, 180.0),
            ("It must not have a latency above 100", 80.0, 180.0),
            ("accuracy must not fall below 90%", 0.9, 0.8),
            ("accuracy is no less than 90%", 0.9, 0.8),
            ("latency when not cached is below 100", 80.0, 100.0),
            ("It must not crash and accuracy >= 0.9", 0.9, 0.8),
            ("accuracy over 500 images exceeds 90%", 0.95, 0.9),
        ] {
            let found = bounds(text, &["latency", "accuracy"]);
            assert!(
                matches!(&found[..], [(_, it)] if it.is_met(met) && !it.is_met(missed)),
                "{text}: {found:?}"
            );
        }
    }
}
