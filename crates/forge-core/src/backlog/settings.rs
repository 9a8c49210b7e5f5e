//! The `loop:` block of the config, and the presets that it is laid over.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hats::{Hat, Hats};
use super::metrics::Metric;
use crate::yaml::{self, Pairs, Span};

/// A ready-made set of hats and limits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// A planner and a builder.
    #[default]
    Standard,
    /// With a reviewer.
    Reviewed,
    /// With acceptance too, tighter limits, and a push after each task.
    Overnight,
}

/// The block as it is written. What it leaves out is the preset's.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Written {
    /// The hats and limits to start from.
    preset: Option<Preset>,
    /// Hats by name. One that is left empty is taken away.
    hats: Option<Pairs<Option<Hat>>>,
    /// Your own measures, by name.
    metrics: Option<Pairs<Metric>>,
    /// The most iterations in a run.
    max_iterations: Option<NonZeroU32>,
    /// The most attempts to build one task.
    max_attempts: Option<NonZeroU32>,
    /// The most iterations in a row in which no task is done.
    max_idle: Option<NonZeroU32>,
    /// The longest that a run lasts.
    max_time: Option<Span>,
    /// Whether it pushes after each task.
    push: Option<bool>,
    /// The pattern of its commits' subjects.
    subject: Option<String>,
}

/// How a loop runs.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// Who answers which event.
    pub hats: Hats,
    /// The project's own measures, by name.
    pub metrics: Vec<(String, Metric)>,
    /// When it stops.
    pub limits: Limits,
    /// Whether it pushes after each task.
    pub push: bool,
    subject: String,
}

/// When a loop stops, or gives a task up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// Iterations in a run.
    pub iterations: u32,
    /// Attempts to build one task.
    pub attempts: u32,
    /// Iterations in a row in which no task is done.
    pub idle: u32,
    /// Time from its start.
    pub time: Duration,
}

impl std::str::FromStr for Preset {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        serde_json::from_value(name.into())
            .map_err(|_| "the presets are standard, reviewed and overnight".into())
    }
}

impl Written {
    /// The settings, with a preset that the command line names in place of the block's. A hat that the block
    /// names replaces the preset's hat of that name, or joins them; one that it leaves empty is taken away.
    pub fn settle(&self, preset: Option<Preset>) -> Result<Settings, String> {
        let text = match preset.or(self.preset).unwrap_or_default() {
            Preset::Standard => include_str!("../../presets/standard.yaml"),
            Preset::Reviewed => include_str!("../../presets/reviewed.yaml"),
            Preset::Overnight => include_str!("../../presets/overnight.yaml"),
        };
        let usual: Self = yaml::read(text).expect("the presets are valid");
        let hats = [&usual, self]
            .into_iter()
            .flat_map(|block| &block.hats)
            .flat_map(|pairs| pairs.0.clone());
        let number = |own: Option<NonZeroU32>, usual: Option<NonZeroU32>| {
            own.or(usual).map_or(1, NonZeroU32::get)
        };
        Ok(Settings {
            hats: Hats::new(
                BTreeMap::from_iter(hats)
                    .into_iter()
                    .filter_map(|(name, hat)| Some((name, hat?)))
                    .collect(),
            )?,
            metrics: self.metrics.clone().map_or(Vec::new(), |pairs| pairs.0),
            limits: Limits {
                iterations: number(self.max_iterations, usual.max_iterations),
                attempts: number(self.max_attempts, usual.max_attempts),
                idle: number(self.max_idle, usual.max_idle),
                time: self.max_time.or(usual.max_time).map_or(Duration::ZERO, |span| span.0),
            },
            push: self.push.or(usual.push).unwrap_or_default(),
            subject: self.subject.clone().unwrap_or_else(|| "forge({hat}): iteration {n}".into()),
        })
    }
}

/// The next time at which the clock shows `07:00`, or the time that is `3h` from now.
pub fn deadline(text: &str, now: &ZonedDateTime) -> Result<Timestamp, String> {
    let by_clock = || {
        let today =
            now.with().time(jiff::civil::Time::strptime("%H:%M", text).ok()?).build().ok()?;
        Some(if today > *now { today } else { today.tomorrow().ok()? }.timestamp())
    };
    let by_span = || now.timestamp().checked_add(humantime::parse_duration(text).ok()?).ok();
    by_clock()
        .or_else(by_span)
        .ok_or_else(|| "give a time such as 07:00, or a length of time such as 3h".into())
}

impl Settings {
    /// The subject of an iteration's commit.
    pub fn subject(&self, hat: &str, iteration: u32) -> String {
        self.subject.replace("{hat}", hat).replace("{n}", &iteration.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_that_has_passed_today_is_tomorrows() {
        let now = "2027-01-04T22:30:00+02:00[+02:00]".parse().unwrap();
        let at = |text| deadline(text, &now).map(|at| at.to_string()).unwrap_or_default();
        assert_eq!(
            ["7:00", "23:00", "90m", "soon"].map(at),
            ["2027-01-05T05:00:00Z", "2027-01-04T21:00:00Z", "2027-01-04T22:00:00Z", ""]
        );
    }

    #[test]
    fn hats_are_checked_before_the_start() {
        assert!(
            [Preset::Standard, Preset::Reviewed, Preset::Overnight]
                .iter()
                .all(|preset| Written::default().settle(Some(*preset)).is_ok())
        );
        let mistakes = [
            "other: { job: review, triggers: [task.ready], pass: task.done, fail: task.ready }",
            "other: { job: review, triggers: [build.kept], pass: task.done, fail: task.ready }",
            "builder: { job: build, triggers: [task.ready], pass: task.done, fail: task.redy }",
            "planner: { job: plan, triggers: [work.start], pass: task.ready, fail: task.done }",
            "builder: { job: review, triggers: [task.ready], pass: task.done, fail: task.ready }",
            "builder: { job: build, triggers: [task.ready], pass: task.ready, fail: task.ready }",
        ];
        let problem = |hat: &str| {
            yaml::read::<Written>(&format!("hats: {{ {hat} }}")).unwrap().settle(None).unwrap_err()
                + "\n"
        };
        insta::assert_snapshot!(mistakes.map(problem).concat(), @"
        `task.ready` triggers `builder` and something else; an event has one listener
        no hat publishes an event that triggers `other`
        no hat is triggered by `task.redy`; did you mean `task.ready`?
        `task.done` leads to `task.done` with no change kept on the way
        `task.ready` leads to `task.done` with no change kept on the way
        nothing leads from `work.start` to `task.done`
        ");
    }
}
