//! `dream`: one look over the lessons, kept as the day's digest.

use camino::Utf8PathBuf;
use forge_core::crew::{self, Role};
use forge_core::hook::context::clip;
use forge_memory::dream::Dream;

use super::background;
use crate::Result;
use crate::effects::{files, host, store};
use crate::memory::Pass;
use crate::project::Project;

const DIGESTS_KEPT: usize = 30;
const ADVISED_BYTES: usize = 20_000;

/// What a look found.
#[derive(Debug)]
pub struct Dreamt {
    /// As data.
    pub dream: Dream,
    /// In Markdown.
    pub digest: String,
    /// Where that is kept.
    pub file: Utf8PathBuf,
}

/// Graduates what is due, takes back what has expired, and looks the lessons over.
pub fn dream(project: &Project) -> Result<Dreamt> {
    let (memory, now) = (project.memory(), host::now());
    memory.graduate(Pass::Apply)?;
    memory.lend_skills()?;
    let lessons = memory.lessons()?;
    let dream = Dream::of(&lessons, &memory.instructions()?, now);
    let (digest, folder) = (dream.digest(&lessons, now), memory.digests());
    let file = folder.join(format!("daily-{}.md", now.strftime("%F")));
    files::write(&file, &digest)?;
    store::prune(&folder, DIGESTS_KEPT)?;
    Ok(Dreamt { dream, digest, file })
}

/// A model's advice on the pairs in a digest, if it has any pairs and background work is allowed.
pub fn advise(project: &Project, dreamt: &Dreamt) -> Result<Option<String>> {
    if dreamt.dream.duplicates.is_empty() && dreamt.dream.contradictions.is_empty() {
        host::narrate("no lessons repeat or contradict each other, so no model was asked");
        return Ok(None);
    }
    let prompt = crew::prompt([("digest", &*clip(&dreamt.digest, ADVISED_BYTES))]);
    let request = project.config()?.agents.request(Role::Dreamer, &project.root, prompt);
    let answer = background::ask(project, request)?.map_err(|excuse| excuse.to_string());
    let advice = answer.and_then(|answer| answer.text().map_err(|failure| failure.to_string()));
    let advice =
        advice.inspect_err(|cause| host::narrate(&format!("no model has advised: {cause}")));
    let section = advice.ok().map(|it| format!("\n## A model's advice\n\n{}\n", it.trim()));
    section.iter().try_for_each(|it| files::write(&dreamt.file, dreamt.digest.clone() + it))?;
    Ok(section)
}
