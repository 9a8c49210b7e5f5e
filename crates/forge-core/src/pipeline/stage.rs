//! The twelve stages, each with its brief, artifacts and criteria, from the files in `stages/`.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use camino::Utf8PathBuf;
use forge_gates::gate::Criterion;
use serde::{Deserialize, Deserializer, Serialize};

use crate::layout;

/// One of the twelve stages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Stage(u8);

/// A document that a stage produces.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArtifactKind {
    /// Its name in the stage's folder. One without `.md` is a folder of documents.
    pub name: String,
    /// It tells of one cycle only, and is put away when the next begins.
    #[serde(default)]
    pub per_cycle: bool,
    /// Its template is not laid out when the stage begins.
    #[serde(default)]
    pub on_request: bool,
}

/// A name that is no stage's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a stage; give a number from 1 to 12, or a name such as `srs` or `build`")]
pub struct UnknownStage(String);

struct Files {
    name: &'static str,
    command: &'static str,
    title: &'static str,
    brief: &'static str,
    gate: &'static str,
    templates: &'static [(&'static str, &'static str)],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GateFile {
    artifacts: Vec<ArtifactKind>,
    criteria: Vec<Criterion>,
}

macro_rules! stages {
    ($($name:literal $command:literal $title:literal [$($template:literal)*])*) => {
        [$(Files {
            name: $name,
            command: $command,
            title: $title,
            brief: include_str!(concat!("../../stages/", $name, "/brief.md")),
            gate: include_str!(concat!("../../stages/", $name, "/gate.yaml")),
            templates: &[$(($template, include_str!(concat!("../../stages/", $name, "/", $template, ".md")))),*],
        }),*]
    };
}

static STAGES: [Files; 12] = stages! {
    "01-srs" "srs" "Requirements" ["srs"]
    "02-product-ux" "product" "Product and UX" ["prd" "user-flows" "design-system"]
    "03-architecture" "arch" "Architecture" ["architecture" "data-model" "adr" "c4-diagrams" "api-contracts"]
    "04-spec" "spec" "Specification" ["technical-spec" "interface-spec" "test-strategy"]
    "05-plan" "plan" "Plan" ["task-dag" "risk-register" "milestones"]
    "06-implementation" "build" "Implementation" ["progress" "decisions"]
    "07-evaluation" "eval" "Evaluation" ["eval-report" "test-results"]
    "08-deploy" "deploy" "Deployment" ["deploy-plan" "deploy-log"]
    "09-monitor" "monitor" "Monitoring" ["observability" "incident-log" "health-report"]
    "10-feedback" "feedback" "Feedback" ["feedback-log" "triage"]
    "11-resolve" "resolve" "Resolution" ["hotfixes" "backlog-updates"]
    "12-release" "release" "Release" ["release-notes" "release-checklist" "retrospective"]
};

impl Stage {
    /// Requirements.
    pub const FIRST: Self = Self(1);
    /// Planning.
    pub const PLAN: Self = Self(5);
    /// Implementation, the first stage at which code may be written.
    pub const BUILD: Self = Self(6);
    /// Release.
    pub const LAST: Self = Self(12);

    /// The stage with this number.
    pub fn new(number: u8) -> Option<Self> {
        (1..=Self::LAST.0).contains(&number).then_some(Self(number))
    }

    /// Every stage, in order.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (1..=Self::LAST.0).map(Self)
    }

    /// This stage and those before it, in order.
    pub fn and_earlier(self) -> impl Iterator<Item = Self> {
        (1..=self.0).map(Self)
    }

    /// From 1 to 12.
    pub fn number(self) -> u8 {
        self.0
    }

    /// The stage after it.
    pub fn next(self) -> Option<Self> {
        Self::new(self.0 + 1)
    }

    /// The stage before it.
    pub fn previous(self) -> Option<Self> {
        Self::new(self.0 - 1)
    }

    /// Its folder's name, such as `01-srs`.
    pub fn name(self) -> &'static str {
        self.files().name
    }

    /// Its slash command, less `/forge:`.
    pub fn command(self) -> &'static str {
        self.files().command
    }

    /// Its title.
    pub fn title(self) -> &'static str {
        self.files().title
    }

    /// The path of a file in its folder.
    pub fn path(self, file: &str) -> Utf8PathBuf {
        format!("pipeline/{}/{file}", self.name()).into()
    }

    /// Where that file is kept once a cycle has ended.
    pub fn archived(self, cycle: u32, file: &str) -> Utf8PathBuf {
        format!("{}/{cycle}/{}/{file}", layout::CYCLES, self.name()).into()
    }

    /// The documents that it produces.
    pub fn artifacts(self) -> &'static [ArtifactKind] {
        &self.gate().artifacts
    }

    /// What one of them starts from.
    pub fn template(self, artifact: &str) -> &'static str {
        let stem = artifact.trim_end_matches(".md");
        self.files().templates.iter().find(|(name, _)| *name == stem).map_or("", |(_, text)| text)
    }

    /// The stage that produces the artifact with this name.
    pub fn of_artifact(name: &str) -> Option<Self> {
        Self::all().find(|stage| {
            !stage.template(name).is_empty()
                && stage.artifacts().iter().any(|kind| kind.name == name)
        })
    }

    /// Forge's own criteria for its gate.
    pub fn criteria(self) -> &'static [Criterion] {
        &self.gate().criteria
    }

    pub(super) fn brief(self) -> &'static str {
        self.files().brief
    }

    fn files(self) -> &'static Files {
        &STAGES[usize::from(self.0 - 1)]
    }

    fn gate(self) -> &'static GateFile {
        static GATES: [OnceLock<GateFile>; 12] = [const { OnceLock::new() }; 12];
        GATES[usize::from(self.0 - 1)].get_or_init(|| {
            crate::yaml::read(self.files().gate).expect("the embedded gates are valid")
        })
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Stage {
    type Err = UnknownStage;

    fn from_str(text: &str) -> Result<Self, UnknownStage> {
        let lower = text.trim().to_lowercase();
        let word = lower
            .trim_start_matches("/forge:")
            .trim_start_matches("stage")
            .trim_start_matches([' ', '-']);
        let is_named = |stage: &Self| {
            [stage.command(), stage.name(), &stage.name()[3..], &stage.title().to_lowercase()]
                .contains(&word)
        };
        word.parse()
            .ok()
            .and_then(Self::new)
            .or_else(|| Self::all().find(is_named))
            .ok_or_else(|| UnknownStage(text.to_owned()))
    }
}

impl<'de> Deserialize<'de> for Stage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberOrName;
        impl serde::de::Visitor<'_> for NumberOrName {
            type Value = Stage;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a stage's number or name")
            }

            fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<Stage, E> {
                self.visit_str(&number.to_string())
            }

            fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Stage, E> {
                text.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_any(NumberOrName)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_artifact_has_a_template_and_every_criterion_reads_one() {
        for stage in Stage::all() {
            assert_eq!(stage.artifacts().len(), stage.files().templates.len());
            assert!(
                stage.artifacts().iter().all(|kind| Stage::of_artifact(&kind.name) == Some(stage))
            );
            for criterion in stage.criteria() {
                assert!(criterion.id.starts_with(&format!("G{stage}-")));
                let is_known = |file: &&str| {
                    *file == "CHANGELOG.md"
                        || Stage::of_artifact(file).is_some_and(|at| at <= stage)
                };
                assert!(criterion.rule.files().iter().all(is_known), "{}", criterion.id);
            }
        }
    }

    #[test]
    fn a_stage_is_named_in_many_ways() {
        for name in
            ["6", "06", "stage-6", "Build", "/forge:build", "implementation", "06-implementation"]
        {
            assert_eq!(name.parse(), Ok(Stage::BUILD));
        }
        assert!(["0", "13", "", "ship"].iter().all(|name| name.parse::<Stage>().is_err()));
    }
}
