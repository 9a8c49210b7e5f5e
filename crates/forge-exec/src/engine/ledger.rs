//! The spend ledger, which every worktree and process of a repository shares: a file for each day.

use std::collections::BTreeMap;
use std::sync::Mutex;

use camino::Utf8PathBuf;
use forge_core::journal::Pause;
use forge_core::spend::{
    self, Admission, Book, CostCap, Entry, Line, Money, Need, Reservation, Settlement,
};
use forge_core::stored::Version;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use crate::Result;
use crate::effects::claim::Claim;
use crate::effects::lines::Lines;
use crate::effects::{files, host};
use crate::project::Project;

/// The ledger, as far as this process has read it. Each use reads only what is new.
#[derive(Debug)]
pub struct Ledger(Mutex<Pages>);

#[derive(Debug)]
struct Pages {
    folder: Utf8PathBuf,
    first: Date,
    days: BTreeMap<Date, Lines>,
    book: Book,
}

/// A reservation whose dispatch is alive. If it is dropped unsettled, or its process dies, the next
/// reader of the ledger charges its ceiling.
#[derive(Debug)]
pub(super) struct Hold {
    pub ceiling: Money,
    id: String,
    _claim: Claim,
}

impl Ledger {
    /// The last 30 days of a project's ledger, or more if `since` is earlier.
    pub fn of(project: &Project, since: Timestamp) -> Self {
        Self(Mutex::new(Pages {
            folder: project.store().shared.join("spend"),
            first: spend::day(since).min(spend::month_start(host::now())),
            days: BTreeMap::new(),
            book: Book::default(),
        }))
    }

    /// Looks at it as it now stands.
    pub fn read<T>(&self, look: impl FnOnce(&Book) -> T) -> Result<T> {
        let pages = self.0.lock().expect("the ledger does not panic");
        if !pages.folder.exists() {
            return Ok(look(&pages.book));
        }
        drop(pages);
        self.with_pages(|pages| Ok(look(&pages.book)))
    }

    /// Sets aside as much of a reservation's ceiling as the caps allow. `None` means ask again soon.
    pub(super) fn reserve(
        &self,
        caps: &CostCap,
        wanted: Reservation,
        need: Need,
    ) -> Result<Option<Hold>> {
        self.with_pages(|pages| {
            match pages.book.admit(caps, &wanted.run, wanted.ceiling, need, wanted.at) {
                Admission::Wait => Ok(None),
                Admission::Refuse(reached) => Err(Pause::Cap(reached).into()),
                Admission::Grant(ceiling) => {
                    let id = uuid::Uuid::new_v4().simple().to_string();
                    let _claim = Claim::wait(&pages.sign_of_life(&id))?;
                    let day = spend::day(wanted.at);
                    pages.write(day, &id, Entry::Reserved(Reservation { ceiling, ..wanted }))?;
                    Ok(Some(Hold { ceiling, id, _claim }))
                }
            }
        })
    }

    /// Replaces a reservation with what was used.
    pub(super) fn settle(&self, hold: Hold, settlement: Settlement) -> Result<()> {
        self.with_pages(|pages| {
            let id = hold.id.clone();
            drop(hold);
            pages.close(&id, settlement)
        })
    }

    fn with_pages<T>(&self, work: impl FnOnce(&mut Pages) -> Result<T>) -> Result<T> {
        let mut pages = self.0.lock().expect("the ledger does not panic");
        let _lock = Claim::wait(&pages.folder.join("lock"))?;
        pages.catch_up()?;
        work(&mut pages)
    }
}

impl Pages {
    fn catch_up(&mut self) -> Result<()> {
        // Another process's clock may be past midnight already.
        let last = spend::day(host::now()).saturating_add(1.day());
        self.first
            .series(1.day())
            .take_while(|day| *day <= last)
            .try_for_each(|day| self.turn_to(day).map(drop))?;
        for id in self.book.open().keys().cloned().collect::<Vec<_>>() {
            let is_abandoned = Claim::take(&self.sign_of_life(&id))?.is_some();
            if is_abandoned {
                self.close(&id, Settlement::default())?;
            }
        }
        Ok(())
    }

    /// A day's file, read to its end.
    fn turn_to(&mut self, day: Date) -> Result<&mut Lines> {
        let file = || Lines::at(self.folder.join(format!("{day}.jsonl")));
        let lines = self.days.entry(day).or_insert_with(file);
        lines.read()?.into_iter().for_each(|line| self.book.enter(line));
        Ok(lines)
    }

    fn write(&mut self, day: Date, id: &str, entry: Entry) -> Result<()> {
        let line = Line { version: Version, id: id.to_owned(), entry };
        self.turn_to(day)?.append(&line)?;
        self.book.enter(line);
        Ok(())
    }

    fn close(&mut self, id: &str, settlement: Settlement) -> Result<()> {
        if let Some(day) = self.book.open().get(id).map(|open| spend::day(open.at)) {
            self.write(day, id, Entry::Settled(settlement))?;
        }
        files::remove(&self.sign_of_life(id))
    }

    /// The file that a dispatch keeps locked. The ID comes from the ledger, so it is not a path.
    fn sign_of_life(&self, id: &str) -> Utf8PathBuf {
        self.folder.join("held").join(id.replace(['/', '\\', '.'], "_"))
    }
}
