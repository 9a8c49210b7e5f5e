//! A lesson, and the draft that one is made from.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{secrets, short_digest};

/// The most characters in a new lesson's rule, or in any other of its texts.
pub const MAX_CHARS: usize = 500;
/// The most lessons that are taken from the learner after one run.
pub const PER_RUN: usize = 3;
/// The learner's standing brief.
pub const LEARNER_BRIEF: &str = include_str!("learner.md");

/// Names a lesson, whatever edits it goes through.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(pub String);

/// Something to do, or not to do, in some situation. An empty text or list says nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    /// Its name.
    pub id: Id,
    /// When it applies.
    pub when: String,
    /// What to do.
    pub rule: String,
    /// What happens otherwise.
    pub why: String,
    /// Its subjects.
    pub tags: Vec<String>,
    /// The only stages in which it holds.
    pub stages: Vec<u8>,
    /// The only types of project in which it holds.
    pub project_types: Vec<String>,
    /// Globs for the files whose first edit recalls it.
    pub paths: Vec<String>,
    /// The error that it came from.
    pub failure: String,
    /// Where it came from.
    pub source: Source,
    /// When it was added, or last used by the tool that wrote it.
    pub date: Option<Timestamp>,
    /// Whether its file puts it out of use.
    pub dormant: bool,
}

/// Where a lesson came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// It was written into the file, or given to `lessons add`.
    #[default]
    Hand,
    /// Another file or tool had it.
    Import,
    /// The learner drew it from a run.
    Learner,
    /// It is a completed task's note.
    Note,
    /// A spike refuted an assumption.
    Spike,
    /// A check that Forge ran failed, and was fixed.
    Check,
    /// A check that an agent ran for itself failed, and was fixed.
    Command,
    /// Reviewers kept finding it.
    Review,
    /// A person corrected the agent.
    Correction,
}

/// A lesson as a person or a model words it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[expect(missing_docs, reason = "the fields are those of a lesson")]
pub struct Draft {
    pub when: String,
    pub rule: String,
    pub why: String,
    pub tags: Vec<String>,
    pub paths: Vec<String>,
    pub failure: String,
}

/// The learner's reply.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drafts {
    /// What it drew from the run, the most useful first.
    pub lessons: Vec<Draft>,
}

impl Id {
    /// The name of a new lesson. Two branches that learn the same thing give it the same name.
    pub fn of(when: &str, rule: &str) -> Self {
        Self(format!("L-{}", short_digest(&format!("{when}\n{rule}").to_lowercase())))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Lesson {
    /// Changes when, and only when, its words do.
    pub fn wording(&self) -> String {
        short_digest(&[&*self.when, &self.rule, &self.why].join("\n"))
    }

    /// Whether some of it was taken out for looking like a credential.
    pub fn is_redacted(&self) -> bool {
        let texts = [&self.when, &self.rule, &self.why, &self.failure].into_iter();
        texts.chain(&self.tags).chain(&self.paths).any(|text| text.contains(secrets::REDACTED))
    }

    /// Changes when anything that it says does.
    pub fn digest(&self) -> String {
        let plain = Self { date: None, ..self.clone() };
        blake3::hash(json!(plain).to_string().as_bytes()).to_hex()[..16].to_owned()
    }

    /// With what another that says the same adds to it. None of its own texts is replaced.
    pub fn joined(&self, other: &Self) -> Self {
        fn both<T: Clone + PartialEq>(own: &[T], more: &[T]) -> Vec<T> {
            let mut all = own.to_vec();
            for item in more {
                if !all.contains(item) {
                    all.push(item.clone());
                }
            }
            all
        }
        let either = |own: &str, other: &str| if own.is_empty() { other } else { own }.to_owned();
        Self {
            when: either(&self.when, &other.when),
            why: either(&self.why, &other.why),
            failure: either(&self.failure, &other.failure),
            tags: both(&self.tags, &other.tags),
            paths: both(&self.paths, &other.paths),
            stages: both(&self.stages, &other.stages),
            project_types: both(&self.project_types, &other.project_types),
            ..self.clone()
        }
    }

    /// Its conditions and details, each under its key in the file.
    pub fn details(&self) -> [(&'static str, Value); 7] {
        [
            ("when", json!(self.when)),
            ("paths", json!(self.paths)),
            ("tags", json!(self.tags)),
            ("why", json!(self.why)),
            ("failure", json!(self.failure)),
            ("stages", json!(self.stages)),
            ("project_types", json!(self.project_types)),
        ]
    }

    /// Whether the two could hold at one time, as far as stages, types and paths tell.
    pub fn may_meet(&self, other: &Self) -> bool {
        fn meet<T>(a: &[T], b: &[T], alike: impl Fn(&T, &T) -> bool) -> bool {
            a.is_empty() || b.is_empty() || a.iter().any(|a| b.iter().any(|b| alike(a, b)))
        }
        let stem = |glob: &str| {
            let is_anchored = glob.trim_end_matches('/').contains('/') || glob.ends_with('/');
            let stem = glob.split(['*', '?', '[', '{', '!']).next().filter(|_| is_anchored);
            stem.unwrap_or_default().to_owned()
        };
        meet(&self.stages, &other.stages, u8::eq)
            && meet(&self.project_types, &other.project_types, |a, b| a.eq_ignore_ascii_case(b))
            && meet(&self.paths, &other.paths, |a, b| {
                stem(a).starts_with(&stem(b)) || stem(b).starts_with(&stem(a))
            })
    }

    /// Whether someone wrote it for every conversation in its project.
    pub fn is_standing(&self) -> bool {
        let always = self.when.is_empty() || self.when.eq_ignore_ascii_case("always");
        always && self.source == Source::Hand && self.paths.is_empty() && self.failure.is_empty()
    }

    /// Its condition and its rule, in one line.
    pub fn advice(&self) -> String {
        let when = self.when.trim_end_matches(['.', ':']);
        let first = when.split(' ').next().unwrap_or_default().to_lowercase();
        match first.as_str() {
            "" | "always" => self.rule.clone(),
            "when" | "whenever" | "if" | "before" | "after" | "while" => {
                format!("{when}: {}", self.rule)
            }
            _ => format!("When {when}: {}", self.rule),
        }
    }
}

impl Source {
    /// On how many occasions something must be seen before it is a lesson.
    pub fn sightings_needed(self) -> usize {
        match self {
            Self::Review => 3,
            // Most of what an agent's own runs report is the ordinary course of writing code.
            Self::Command => 2,
            _ => 1,
        }
    }

    /// Whether Forge worded it, from an error and its fix.
    pub fn is_fix(self) -> bool {
        matches!(self, Self::Check | Self::Command)
    }
}

impl Draft {
    /// The lesson, each text on one line and with no secret in it. `None` if it has no rule.
    pub fn lesson(&self, source: Source, now: Timestamp) -> Option<Lesson> {
        self.lesson_with(&[], source, now)
    }

    /// All its texts, a line each.
    pub fn text(&self) -> String {
        let texts = [&self.when, &self.rule, &self.why, &self.failure].into_iter();
        texts.chain(&self.tags).chain(&self.paths).flat_map(|text| [text, "\n"]).collect()
    }

    /// The lesson, with some words that are known to be no secret left in.
    pub fn lesson_with(&self, public: &[&str], source: Source, now: Timestamp) -> Option<Lesson> {
        let tidy = |text: &str| bounded(secrets::redact_except(&one_line(text), public));
        let list = |items: &[String]| {
            Vec::from_iter(items.iter().map(|item| tidy(item)).filter(|item| !item.is_empty()))
        };
        let (when, rule) = (tidy(&self.when), tidy(&self.rule));
        rule.contains(char::is_alphanumeric).then(|| Lesson {
            id: Id::of(&when, &rule),
            when,
            rule,
            why: tidy(&self.why),
            tags: list(&self.tags),
            paths: list(&self.paths),
            failure: tidy(&self.failure),
            source,
            date: Some(now),
            ..Lesson::default()
        })
    }
}

impl Drafts {
    /// The JSON Schema of this type.
    pub fn schema() -> Value {
        let text =
            |about: &str| json!({ "type": "string", "maxLength": MAX_CHARS, "description": about });
        let list = |about: &str| json!({ "type": "array", "maxItems": 5, "items": text(about) });
        let draft = json!({
            "type": "object",
            "required": ["when", "rule", "why"],
            "additionalProperties": false,
            "properties": {
                "when": text("The situation, in the words that a later task would use"),
                "rule": text("What to do then, as one instruction"),
                "why": text("What went wrong, or right, in this run"),
                "tags": list("A tool, library or subject"),
                "paths": list("A glob for the files that the rule is about"),
                "failure": text("The line of the error, exactly as it was printed"),
            },
        });
        json!({
            "type": "object",
            "required": ["lessons"],
            "additionalProperties": false,
            "properties": { "lessons": { "type": "array", "maxItems": PER_RUN, "items": draft } },
        })
    }
}

/// A text on one line, with no control characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// The same, fit to be stored: with no secret, and of a bounded length.
pub fn tidy(text: &str) -> String {
    bounded(secrets::redact(&one_line(text)))
}

fn bounded(text: String) -> String {
    match text.char_indices().nth(MAX_CHARS - 1) {
        Some((end, _)) if text.chars().count() > MAX_CHARS => format!("{}…", &text[..end]),
        _ => text,
    }
}
