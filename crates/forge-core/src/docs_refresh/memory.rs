//! Where Claude Code keeps its memory of a project.

use camino::{Utf8Path, Utf8PathBuf};
use forge_gates::docs::Finding;
use forge_memory::lesson::Lesson;

/// The client cuts a longer name off here, and adds a hash.
const LONGEST_NAME: usize = 200;

/// Whether a folder under the client's `projects` is that of a repository's main checkout.
pub fn is_folder_of(checkout: &Utf8Path, name: &str) -> bool {
    let spell =
        |unit| char::from_u32(u32::from(unit)).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    let own = String::from_iter(checkout.as_str().encode_utf16().map(spell));
    if own.len() > LONGEST_NAME { name.starts_with(&own[..LONGEST_NAME]) } else { name == own }
}

/// The folder that a file of the client's settings puts memory in instead.
pub fn chosen_folder(settings: &str, home: &Utf8Path) -> Option<Utf8PathBuf> {
    let settings: serde_json::Value = serde_json::from_str(settings).ok()?;
    let folder = settings["autoMemoryDirectory"].as_str()?;
    Some(folder.strip_prefix("~/").map_or(folder.into(), |it| home.join(it)))
        .filter(|it| it.is_absolute())
}

/// That a lesson repeats an earlier one, at its place in their file.
pub fn repetition(text: &str, [first, later]: [&Lesson; 2]) -> Finding {
    let opening = &later.rule[..later.rule.floor_char_boundary(40)];
    let at = text.find(&later.id.0).or_else(|| text.rfind(opening)).unwrap_or(0);
    let line = text[..at].matches('\n').count() as u32 + 1;
    Finding::duplicate(line, &later.id.0, format!("lesson {} repeats {}", later.id, first.id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_named_for_its_checkout() {
        assert!(is_folder_of("/srv/my_app.v2/é".into(), "-srv-my-app-v2--"));
        assert!(!is_folder_of("/srv/app".into(), "-srv-app-docs"));
        let long = format!("/{}", "a".repeat(250));
        assert!(is_folder_of(long.as_str().into(), &format!("-{}-1x9k", "a".repeat(199))));
    }

    #[test]
    fn settings_may_choose_another() {
        let chosen =
            |it| chosen_folder(&format!(r#"{{"autoMemoryDirectory":"{it}"}}"#), "/h".into());
        assert_eq!([chosen("~/notes"), chosen("notes")], [Some("/h/notes".into()), None]);
    }
}
