//! The eight kinds of product, each with what it adds to briefs and gates, from the files in `profiles/`.

mod detect;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use forge_gates::gate::Criterion;
use serde::{Deserialize, Serialize, Serializer};

pub use self::detect::{Detected, detect};
use crate::pipeline::Stage;

/// A kind of product.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "`about` says what each is")]
pub enum Profile {
    Api,
    Fullstack,
    MlPipeline,
    Cli,
    Library,
    Monorepo,
    Mobile,
    DataContract,
}

/// A name that is no profile's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a profile; there are {names}", names = Profile::ALL.map(Profile::name).join(", "))]
pub struct UnknownProfile(String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    about: String,
    #[serde(default)]
    skips: Vec<Stage>,
    briefs: BTreeMap<Stage, String>,
    criteria: BTreeMap<Stage, Vec<Criterion>>,
}

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../profiles/", $name, ".yaml")))),*] };
}

static FILES: [(&str, &str); 8] =
    files!["api" "fullstack" "ml-pipeline" "cli" "library" "monorepo" "mobile" "data-contract"];

impl Profile {
    /// Every profile.
    pub const ALL: [Self; 8] = [
        Self::Api,
        Self::Fullstack,
        Self::MlPipeline,
        Self::Cli,
        Self::Library,
        Self::Monorepo,
        Self::Mobile,
        Self::DataContract,
    ];

    /// Reads a name, where `none` or `unknown` asks for no profile.
    pub fn choose(name: &str) -> Result<Option<Self>, UnknownProfile> {
        let is_none = ["none", "unknown"].iter().any(|word| name.trim().eq_ignore_ascii_case(word));
        (!is_none).then(|| name.parse()).transpose()
    }

    /// Its name, such as `ml-pipeline`.
    pub fn name(self) -> &'static str {
        FILES[self as usize].0
    }

    /// What sort of product it is for.
    pub fn about(self) -> &'static str {
        &self.file().about
    }

    /// The stages that do not apply to it.
    pub fn skips(self) -> &'static [Stage] {
        &self.file().skips
    }

    /// What it adds to a stage's brief.
    pub fn brief(self, stage: Stage) -> Option<&'static str> {
        self.file().briefs.get(&stage).map(String::as_str)
    }

    /// What it adds to a stage's gate.
    pub fn criteria(self, stage: Stage) -> &'static [Criterion] {
        self.file().criteria.get(&stage).map_or(&[], Vec::as_slice)
    }

    fn file(self) -> &'static File {
        static READ: [OnceLock<File>; 8] = [const { OnceLock::new() }; 8];
        READ[self as usize].get_or_init(|| {
            crate::yaml::read(FILES[self as usize].1).expect("the embedded profiles are valid")
        })
    }
}

impl FromStr for Profile {
    type Err = UnknownProfile;

    fn from_str(text: &str) -> Result<Self, UnknownProfile> {
        let name = text.trim().to_lowercase().replace(['_', ' '], "-");
        Self::ALL
            .into_iter()
            .find(|profile| profile.name() == name)
            .ok_or_else(|| UnknownProfile(text.to_owned()))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Profile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_profile_adds_a_gate_and_says_nothing_of_the_stages_that_it_skips() {
        for profile in Profile::ALL {
            assert_eq!(profile.name().to_uppercase().parse(), Ok(profile));
            assert!(Stage::all().any(|stage| !profile.criteria(stage).is_empty()));
            for stage in Stage::all() {
                assert!(
                    profile
                        .criteria(stage)
                        .iter()
                        .all(|it| it.id.starts_with(&format!("G{stage}-")))
                );
            }
            assert!(
                profile
                    .skips()
                    .iter()
                    .all(|&it| profile.brief(it).is_none() && profile.criteria(it).is_empty())
            );
        }
    }
}
