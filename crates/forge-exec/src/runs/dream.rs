//! `dream`: one look over the lessons, kept as the day's digest. It asks no model.

use camino::Utf8PathBuf;
use forge_memory::dream::Dream;

use crate::Result;
use crate::effects::{files, host, store};
use crate::memory::Pass;
use crate::project::Project;

const DIGESTS_KEPT: usize = 30;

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
