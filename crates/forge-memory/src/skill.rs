//! A mined skill from its proposal on, as a fold over what happened to it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::mining::{Motif, Pattern};
use crate::short_digest;
use crate::votes::{Standing, Vote};

/// How many reuses an approved skill needs to graduate.
pub const REUSES_NEEDED: u32 = 2;

/// One thing that happened to a skill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// To which.
    pub name: String,
    /// What.
    pub change: Change,
    /// When.
    pub at: Timestamp,
}

/// What can happen to one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// It was mined.
    Proposed(Motif, Text),
    /// Its words were changed.
    Edited(Text),
    /// A person approved it.
    Approved,
    /// It was turned down.
    Rejected,
    /// An outcome voted on it.
    Voted(Vote),
}

/// A skill's words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    /// When to use it, in a line.
    pub description: String,
    /// Its instructions, in Markdown.
    pub body: String,
}

/// Where a skill stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It waits for a person.
    Proposed,
    /// It loads in Claude Code.
    Approved,
    /// It is kept so that it is not proposed again.
    Rejected,
}

/// A mined skill.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skill {
    /// Its name, and its folder's.
    pub name: String,
    /// The steps that it was mined from.
    pub motif: Motif,
    /// Its words.
    pub text: Text,
    /// Where it stands.
    pub status: Status,
    /// What the votes come to. Each outcome for it is a reuse.
    pub standing: Standing,
}

impl Skill {
    /// The skills that a log tells of, in the order of their proposal.
    pub fn all(log: &[Entry]) -> Vec<Self> {
        let mut skills: Vec<Self> = Vec::new();
        for Entry { name, change, at } in log {
            match (skills.iter_mut().find(|skill| skill.name == *name), change) {
                (None, Change::Proposed(motif, text)) => skills.push(Self {
                    name: name.clone(),
                    motif: motif.clone(),
                    text: text.clone(),
                    status: Status::Proposed,
                    standing: Standing::new(*at),
                }),
                (None, _) | (_, Change::Proposed(..)) => {}
                (Some(skill), Change::Edited(text)) => {
                    skill.text = text.clone();
                    skill.standing.count(&Vote::Up, *at);
                }
                (Some(skill), Change::Approved) => skill.status = Status::Approved,
                (Some(skill), Change::Rejected) => skill.status = Status::Rejected,
                (Some(skill), Change::Voted(vote)) => skill.standing.count(vote, *at),
            }
        }
        skills
    }

    /// The proposal of a pattern, unless it has been proposed before, whatever came of that.
    pub fn propose(
        pattern: &Pattern,
        manual: &str,
        known: &[Self],
        at: Timestamp,
    ) -> Option<Entry> {
        if known.iter().any(|skill| skill.motif.resembles(&pattern.motif)) {
            return None;
        }
        let (mut name, (description, body)) = (pattern.name(), pattern.words(manual));
        if known.iter().any(|skill| skill.name == name) {
            name = format!("{name}-{}", &short_digest(&body)[..4]);
        }
        Some(Entry {
            name,
            change: Change::Proposed(pattern.motif.clone(), Text { description, body }),
            at,
        })
    }

    /// Whether it has earned a place in other projects.
    pub fn has_earned_graduation(&self) -> bool {
        self.status == Status::Approved
            && self.standing.weight > 0
            && self.standing.helped >= REUSES_NEEDED
    }

    /// The text of its `SKILL.md`. It grants no tools.
    pub fn file(&self) -> String {
        let description = serde_json::Value::from(&*self.text.description);
        format!(
            "---\nname: {}\ndescription: {description}\n---\n\n{}\n",
            self.name,
            self.text.body.trim()
        )
    }
}
