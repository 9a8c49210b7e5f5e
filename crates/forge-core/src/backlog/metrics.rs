//! A project's own numbers, such as coverage or a lint count, which a change must not make worse.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// Each metric's value, by name.
pub type Values = BTreeMap<String, f64>;

/// One of them.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Metric {
    /// A command. The last number that it prints is the value.
    pub run: String,
    better: Better,
    /// How much worse it may get: an amount, or a share such as `5%`.
    #[serde(default)]
    #[schemars(with = "crate::schema::Scalar")]
    tolerance: Tolerance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Better {
    Higher,
    Lower,
}

/// How much worse a value may be: an amount, and a share of the value that it is held to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
struct Tolerance(f64, f64);

impl TryFrom<String> for Tolerance {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = text
            .trim_end_matches('%')
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite() && *number >= 0.0);
        let number =
            number.ok_or_else(|| format!("`{text}` is not a tolerance, such as `0.5` or `5%`"))?;
        Ok(if text.ends_with('%') { Self(0.0, number / 100.0) } else { Self(number, 0.0) })
    }
}

/// The last number in what a metric's command printed.
pub fn read(output: &str) -> Option<f64> {
    let number = |word: &str| {
        let word =
            word.trim_start_matches(['(', '$']).trim_end_matches(|c: char| !c.is_ascii_digit());
        let is_grouped = word.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
        is_grouped
            .then(|| word.replace(',', "").parse::<f64>().ok())?
            .filter(|number| number.is_finite())
    };
    output.split(|c: char| c.is_whitespace() || c == '=' || c == ':').rev().find_map(number)
}

/// The metrics that have fallen too far behind their best values, each in words. They are held to the best,
/// and not the latest, so that many small losses do not add up.
pub fn losses(metrics: &[(String, Metric)], best: &Values, now: &Values) -> Vec<String> {
    let loss = |(name, metric): &(String, Metric)| {
        let (best, Some(value)) = (*best.get(name)?, now.get(name)) else {
            return Some(format!("the metric `{name}` gave no number"));
        };
        let Tolerance(amount, share) = metric.tolerance;
        // The margin keeps a loss of exactly the tolerance from failing on its rounding.
        (metric.loss(best, *value) > (amount + share * best.abs()) * (1.0 + 1e-9))
            .then(|| format!("the metric `{name}` went from {best} to {value}"))
    };
    metrics.iter().filter_map(loss).collect()
}

/// The better of each two values.
pub fn best(metrics: &[(String, Metric)], best: &Values, now: &Values) -> Values {
    let better = |(name, metric): &(String, Metric)| {
        let value = *now.get(name)?;
        Some((
            name.clone(),
            best.get(name).copied().filter(|&best| metric.loss(best, value) > 0.0).unwrap_or(value),
        ))
    };
    metrics.iter().filter_map(better).collect()
}

impl Metric {
    fn loss(&self, from: f64, to: f64) -> f64 {
        if self.better == Better::Higher { from - to } else { to - from }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{self, Pairs};

    #[test]
    fn numbers_as_tools_print_them() {
        let outputs = [
            "TOTAL 120 9 92.5%\n",
            "Found 3 errors.",
            "time: 1,204.5ms",
            "score=-2",
            "v1.2.3 is fine",
            "0,5",
        ];
        assert_eq!(
            outputs.map(read),
            [Some(92.5), Some(3.0), Some(1204.5), Some(-2.0), None, None]
        );
    }

    #[test]
    fn a_value_is_held_to_its_best_within_its_tolerance() {
        let text = "cover: {run: c, better: higher, tolerance: 0.3}\ntime: {run: t, better: lower, tolerance: 10%}";
        let metrics = yaml::read::<Pairs<Metric>>(text).unwrap().0;
        let values = |cover, time| Values::from([("cover".into(), cover), ("time".into(), time)]);
        let held = best(&metrics, &values(90.0, 120.0), &values(89.9, 100.0));
        assert_eq!(held, values(90.0, 100.0));
        assert!(losses(&metrics, &held, &values(89.7, 110.0)).is_empty());
        assert_eq!(losses(&metrics, &held, &values(89.6, 111.0)).len(), 2);
        assert_eq!(losses(&metrics, &held, &Values::new()).len(), 2);
    }
}
