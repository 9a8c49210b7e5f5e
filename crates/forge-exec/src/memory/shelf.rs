//! One file of lessons, with the votes on them and the index that hooks read.

use std::fs::File;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::layout;
use forge_core::memory::file;
use forge_memory::index::Index;
use forge_memory::lesson::Lesson;
use forge_memory::table::Table;
use forge_memory::votes::{self, Ballot, Rated, Tier};
use serde::{Deserialize, Serialize};

use super::merging;
use crate::effects::files::{self, Marks};
use crate::effects::log::Log;
use crate::effects::{host, platform};
use crate::project::Project;
use crate::{Error, Result};

/// The lessons that have graduated, in Forge's home.
pub const GLOBAL_LESSONS: &str = "global-lessons.yaml";
/// Another version of Forge may lay the same lessons out differently.
const INDEX: &str = concat!("lessons-", env!("CARGO_PKG_VERSION"), ".index");
const HEAD: &str = "head";

/// A project's lessons, or with none the machine's.
pub(super) struct Shelf<'a>(Option<&'a Project>);

/// What to add to one.
#[derive(Default)]
pub(super) struct Additions {
    pub lessons: Vec<Lesson>,
    pub amended: Vec<Lesson>,
    pub ballots: Vec<Ballot>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    /// Of the file and the votes that the index was made from.
    marks: [Option<Marks>; 2],
    /// Why they could not be read. It is kept, so that a damaged file is not parsed for every call.
    problem: Option<String>,
}

impl<'a> Shelf<'a> {
    pub fn of(project: &'a Project, tier: Tier) -> Self {
        Self((tier == Tier::Project).then_some(project))
    }

    fn tier(&self) -> Tier {
        self.0.map_or(Tier::Global, |_| Tier::Project)
    }

    fn file(&self) -> Utf8PathBuf {
        self.0.map_or_else(
            || host::forge_home().join(GLOBAL_LESSONS),
            |it| it.root.join(layout::LESSONS),
        )
    }

    pub fn votes(&self) -> Log<Ballot> {
        self.0.map_or_else(|| super::global_log("votes"), |project| project.memory().log("votes"))
    }

    /// Its lessons, in the order of the file. A wording that is new is recorded, as an edit.
    pub fn lessons(&self) -> Result<Vec<Rated>> {
        let (_, lessons, news) = self.read(&self.votes().read()?)?;
        // Where the store cannot be written, the lessons can still be read.
        if !news.is_empty() {
            _ = self.votes().extend(news);
            // This may be the first that a fresh clone sees of them.
            _ = self.0.map(merging::register);
        }
        Ok(lessons)
    }

    /// Adds what follows from its lessons, while no other process can.
    pub fn change<R>(
        &self,
        decide: impl FnOnce(Vec<Rated>) -> Result<(Additions, R)>,
    ) -> Result<R> {
        self.votes().update(|ballots| {
            let (text, lessons, mut news) = self.read(&ballots)?;
            let (additions, answer) = decide(lessons)?;
            if !additions.lessons.is_empty() || !additions.amended.is_empty() {
                let mut text = Ok(text);
                if !additions.amended.is_empty() {
                    text = text.and_then(|text| file::amended(&text, &additions.amended));
                }
                if !additions.lessons.is_empty() {
                    text = text.and_then(|text| file::extended(&text, &additions.lessons));
                }
                let text = text.map_err(Error::format(self.file()))?;
                self.0.map(Project::prepare_shared).transpose()?;
                files::write(&self.file(), text)?;
            }
            // Without it, git merges the file by lines.
            _ = self.0.map(merging::register);
            news.extend(additions.ballots);
            Ok((news, answer))
        })
    }

    fn read(&self, ballots: &[Ballot]) -> Result<(String, Vec<Rated>, Vec<Ballot>)> {
        let text = files::read(&self.file())?.unwrap_or_default();
        let lessons = file::read(&text).map_err(Error::format(self.file()))?;
        let (lessons, news) = votes::rate(lessons, ballots, self.tier(), host::now());
        Ok((text, lessons, news))
    }

    fn index_file(&self) -> Utf8PathBuf {
        let folder =
            self.0.map_or_else(|| host::forge_home().join("memory"), |it| it.store().own.clone());
        folder.join(INDEX)
    }

    /// Removes an index of an earlier text, which may hold what a person has since taken out.
    pub fn drop_stale_index(&self) -> Result<()> {
        let marks =
            self.file().metadata().ok().and_then(|it| Marks::of(&it, jiff::Timestamp::now()));
        let head = open(&self.index_file()).and_then(|table| table.get::<Head>(HEAD));
        match head {
            Some(head) if head.marks[0] != marks => files::remove(&self.index_file()),
            _ => Ok(()),
        }
    }

    /// Its index, made again if the file or the votes have changed, or why there is none. With no
    /// file, this costs one system call.
    pub fn index(&self) -> Option<std::result::Result<Index, String>> {
        let sources = [Some(self.file().metadata().ok()?), self.votes().path.metadata().ok()];
        let now = jiff::Timestamp::now();
        let marks = sources.each_ref().map(|source| Marks::of(source.as_ref()?, now));
        let is_settled =
            marks.iter().zip(&sources).all(|(mark, it)| mark.is_some() == it.is_some());
        let path = self.index_file();
        let kept = open(&path).and_then(|table| Some((table.get::<Head>(HEAD)?, table)));
        let (head, table) =
            kept.filter(|(head, _)| is_settled && head.marks == marks).unwrap_or_else(|| {
                let lessons = self.lessons().map_err(|error| error.explained());
                let head = Head { marks, problem: lessons.as_ref().err().cloned() };
                let mut table = Index::build(lessons.unwrap_or_default());
                table.put(HEAD, &head);
                let bytes = table.finish();
                if is_settled {
                    // An index that cannot be kept only makes the next call slower.
                    _ = files::write_cache(&path, &bytes);
                } else {
                    _ = files::remove(&path);
                }
                (head, Table::of(bytes))
            });
        Some(head.problem.map_or(Ok(Index(table)), Err))
    }
}

fn open(path: &Utf8Path) -> Option<Table> {
    let file = File::open(path).ok()?;
    Table::open(Box::new(move |start, length| {
        (length as u64 <= files::MAX_TEXT_BYTES).then_some(())?;
        let mut bytes = vec![0; length];
        (platform::read_at(&file, &mut bytes, start as u64).ok()? == length).then_some(bytes)
    }))
}
