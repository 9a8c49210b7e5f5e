//! A log that several processes add to. What one adds at a time is one line, so it counts whole or
//! not at all, and nothing is added to a log that cannot be read.

use std::marker::PhantomData;

use camino::Utf8PathBuf;
use forge_core::stored::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::claim::Claim;
use super::lines::Lines;
use crate::Result;

/// Such a log, which need not exist yet.
#[derive(Debug)]
pub struct Log<T> {
    /// Its file.
    pub path: Utf8PathBuf,
    records: PhantomData<T>,
}

#[derive(Serialize, Deserialize)]
struct Batch<T> {
    version: Version,
    records: Vec<T>,
}

impl<T: Serialize + DeserializeOwned> Log<T> {
    /// The log at a path.
    pub fn at(path: Utf8PathBuf) -> Self {
        Self { path, records: PhantomData }
    }

    /// Its records, oldest first.
    pub fn read(&self) -> Result<Vec<T>> {
        read(&mut Lines::at(self.path.clone()))
    }

    /// Adds the records that follow from those so far, while no other process can.
    pub fn update<R>(&self, decide: impl FnOnce(Vec<T>) -> Result<(Vec<T>, R)>) -> Result<R> {
        let _lock = Claim::wait(&self.path.with_extension("lock"))?;
        let mut lines = Lines::at(self.path.clone());
        let (records, answer) = decide(read(&mut lines)?)?;
        if !records.is_empty() {
            lines.append(&Batch { version: Version, records })?;
        }
        Ok(answer)
    }

    /// Adds records.
    pub fn extend(&self, records: Vec<T>) -> Result<()> {
        if records.is_empty() { Ok(()) } else { self.update(|_| Ok((records, ()))) }
    }
}

fn read<T: DeserializeOwned>(lines: &mut Lines) -> Result<Vec<T>> {
    Ok(lines.read::<Batch<T>>()?.into_iter().flat_map(|batch| batch.records).collect())
}
