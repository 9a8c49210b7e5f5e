//! Where memory meets the rest of Forge: its files, rules and retrospectives. [`forge_memory`] does
//! the learning.

pub mod enforce;
pub mod file;
mod listing;
pub mod merge;
pub mod retro;

use forge_memory::skill::Text;
use serde::Deserialize;

use crate::stored::FormatError;
use crate::yaml;

/// The words of a `SKILL.md` that a person has edited. With no front matter, the description stays.
pub fn read_skill(file: &str, old: &Text) -> Result<Text, FormatError> {
    #[derive(Deserialize)]
    struct Front {
        description: Option<String>,
    }
    let file = file.replace("\r\n", "\n");
    let fenced = file.trim_start().strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
    let (description, body) = match fenced {
        Some((front, body)) => (yaml::read::<Front>(front)?.description, body.trim()),
        None => (None, file.trim()),
    };
    if body.is_empty() {
        return Err(FormatError::Invalid("it has no instructions".into()));
    }
    Ok(Text {
        description: description.unwrap_or_else(|| old.description.clone()),
        body: body.into(),
    })
}
