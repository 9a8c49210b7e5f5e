//! The roles that headless agents take: their briefs, tools and models, and the shapes of their replies.

pub mod findings;
pub mod grant;
pub mod trials;

use std::collections::BTreeMap;
use std::fmt;

use camino::Utf8Path;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dispatch::{Grant, Request, Schema, Tools};

/// What an agent is there to do. Its brief is the file of its name under `roles/`.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the briefs explain them")]
pub enum Role {
    Clarifier,
    Researcher,
    Challenger,
    Planner,
    Skeptic,
    Integrator,
    SecondOpinion,
    Builder,
    Tester,
    Reviewer,
    Collector,
    Auditor,
    Foreman,
    Learner,
    Author,
    Verifier,
    Observer,
    Dreamer,
    Explainer,
}

/// The `agents:` block of the config.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Agents {
    /// The model of each role that is not to have its usual one.
    pub models: BTreeMap<Role, String>,
    /// The models of a large change's three reviewers.
    pub panel: Option<[String; 3]>,
    /// A command that gives the second opinions, such as `codex`.
    pub second_opinion: Option<String>,
    /// What builders and testers may do, besides what a person has saved.
    pub grant: Option<Grant>,
}

enum Reach {
    None,
    Read,
    Inspect,
    Edit,
}

impl Role {
    fn sheet(self) -> (&'static str, &'static str, Reach, &'static str) {
        macro_rules! sheet {
            ($name:literal, $reach:ident, $model:literal) => {
                ($name, include_str!(concat!("../../roles/", $name, ".md")), Reach::$reach, $model)
            };
        }
        match self {
            Self::Clarifier => sheet!("clarifier", Read, "sonnet"),
            Self::Researcher => sheet!("researcher", Inspect, "sonnet"),
            Self::Challenger => sheet!("challenger", Read, "opus"),
            Self::Planner => sheet!("planner", Read, "opus"),
            Self::Skeptic => sheet!("skeptic", Read, "opus"),
            Self::Integrator => sheet!("integrator", Read, "sonnet"),
            Self::SecondOpinion => sheet!("second-opinion", Read, "opus"),
            Self::Foreman => sheet!("foreman", Read, "sonnet"),
            Self::Learner => ("learner", forge_memory::lesson::LEARNER_BRIEF, Reach::None, "haiku"),
            Self::Builder => sheet!("builder", Edit, "sonnet"),
            Self::Tester => sheet!("tester", Inspect, "haiku"),
            Self::Reviewer => sheet!("reviewer", Read, "sonnet"),
            Self::Collector => sheet!("collector", Inspect, "sonnet"),
            Self::Auditor => sheet!("auditor", Inspect, "opus"),
            Self::Author => sheet!("author", Edit, "sonnet"),
            Self::Verifier => sheet!("verifier", Read, "opus"),
            Self::Observer => sheet!("observer", None, "haiku"),
            Self::Dreamer => sheet!("dreamer", None, "haiku"),
            Self::Explainer => sheet!("explainer", Read, "sonnet"),
        }
    }

    /// Its brief without the last paragraph, which says how to reply.
    pub fn duties(self) -> &'static str {
        let brief = self.sheet().1;
        brief.rsplit_once("\n\n").map_or(brief, |(duties, _)| duties)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.sheet().0)
    }
}

impl Agents {
    /// A fresh request to a role, with nothing granted yet. No setting changes a role's tools or lets it share a conversation.
    pub fn request(&self, role: Role, folder: &Utf8Path, prompt: String) -> Request {
        let (name, brief, reach, usual) = role.sheet();
        let tools = match reach {
            Reach::None => Tools::None,
            Reach::Read => Tools::Read,
            Reach::Inspect => Tools::Inspect(Grant::default()),
            Reach::Edit => Tools::Edit(Grant::default()),
        };
        let model = Some(self.models.get(&role).map_or(usual, String::as_str).to_owned());
        let request = Request {
            system: brief.to_owned(),
            model,
            ..Request::new(name, tools, folder, prompt)
        };
        match self
            .second_opinion
            .as_deref()
            .map(str::trim)
            .filter(|_| matches!(role, Role::Challenger | Role::SecondOpinion))
        {
            Some("codex") => request.via("codex exec --sandbox read-only -"),
            Some(command) if !command.is_empty() => request.via(command),
            _ => request,
        }
    }

    /// The models of a large change's reviewers.
    pub fn panel(&self) -> [String; 3] {
        self.panel.clone().unwrap_or_else(|| ["sonnet", "haiku", "opus"].map(String::from))
    }
}

/// Whether a role's work is judged by the files alone. Its steps are traced, and its commands not kept.
pub fn is_maker(role: &str) -> bool {
    [Role::Builder, Role::Author].iter().any(|maker| maker.to_string() == role)
}

/// The schema of a reply. Its type's doc comments tell the model what each field is for.
pub fn schema_of<T: JsonSchema>() -> Schema {
    let settings = schemars::generate::SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    ["title", "description"].iter().for_each(|key| _ = schema.remove(*key));
    Schema::new(schema.to_value()).expect("a reply is an object")
}

/// A prompt of named parts. Each is fenced, so that its text cannot pass for another part. Empty ones are left out.
pub fn prompt<'a>(parts: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let part = |(name, text): (&str, &str)| {
        format!(
            "<{name}>\n{}\n</{name}>\n",
            text.trim().replace(&format!("</{name}>"), &format!("<\\/{name}>"))
        )
    };
    parts.into_iter().filter(|(_, text)| !text.trim().is_empty()).map(part).collect()
}
