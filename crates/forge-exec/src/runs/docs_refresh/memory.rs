//! Finds what steers an agent from outside git, and the lessons that repeat each other.

use camino::Utf8PathBuf;
use forge_core::docs_refresh::memory;
use forge_gates::docs::{Finding, Genre, MEMORY_INDEX};
use forge_memory::dream::Dream;

use crate::Result;
use crate::effects::git::Repository;
use crate::effects::{files, host};
use crate::project::Project;

/// Claude Code's memory files for the project, and the instructions that git may ignore.
pub(super) fn private_files(project: &Project) -> Vec<(Utf8PathBuf, Genre)> {
    let notes = folder(project)
        .into_iter()
        .flat_map(|it| files::under(&it))
        .filter(|it| it.extension() == Some("md"));
    let sort = |file: Utf8PathBuf| {
        let genre = if file.file_name() == Some(MEMORY_INDEX) { Genre::Index } else { Genre::Note };
        (file.strip_prefix(&project.root).map_or(file.clone(), Utf8PathBuf::from), genre)
    };
    let local = ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"].into_iter();
    let local = local
        .filter(|it| project.root.join(it).is_file())
        .map(|it| (it.into(), Genre::Instructions));
    notes.map(sort).chain(local).collect()
}

/// Every worktree of a repository shares the memory of its main checkout.
fn folder(project: &Project) -> Option<Utf8PathBuf> {
    let client = host::client_home();
    let chosen =
        |file: Utf8PathBuf| memory::chosen_folder(&files::read(&file).ok()??, &host::home());
    let settings = [project.root.join(".claude/settings.local.json"), client.join("settings.json")];
    settings
        .into_iter()
        .find_map(chosen)
        .or_else(|| {
            let checkout = Repository::around(&project.root).map_or(project.root.clone(), |it| {
                match it.common.parent() {
                    Some(main) if it.common.ends_with(".git") => main.to_owned(),
                    _ => it.top,
                }
            });
            let projects = client.join("projects");
            let name = files::list(&projects)?
                .into_iter()
                .find(|it| memory::is_folder_of(&checkout, it))?;
            Some(projects.join(name).join("memory"))
        })
        .map(|it| files::resolve(&it))
}

/// The project's lessons that say what an earlier one does. `text` is their file's.
pub(super) fn repeated_lessons(project: &Project, text: &str) -> Result<Vec<Finding>> {
    let mut lessons = project.memory().lessons()?;
    lessons.retain(|it| it.tier == forge_memory::votes::Tier::Project);
    let lesson = |id| lessons.iter().map(|it| &it.lesson).find(|it| it.id == id);
    let pairs = Dream::of(&lessons, "", host::now()).duplicates.into_iter();
    Ok(pairs
        .filter_map(|[first, later]| {
            Some(memory::repetition(text, [lesson(first)?, lesson(later)?]))
        })
        .collect())
}
