//! A file lock that shows others that its holder is alive. The system drops it when the holder dies.

use std::fs::{self, File, TryLockError};
use std::io;

use camino::Utf8Path;

use crate::{Error, Result};

/// A lock on a file, held until it is dropped.
#[derive(Debug)]
pub struct Claim(File);

impl Claim {
    /// Takes it, waiting in silence: for a lock that is only ever held for a moment.
    pub fn wait(path: &Utf8Path) -> Result<Self> {
        let locked = open(path).and_then(|file| file.lock().map(|()| Self(file)));
        locked.map_err(Error::io("lock", path))
    }

    /// Takes it, saying what it waits for if it must.
    pub fn queue(path: &Utf8Path, holder: &str) -> Result<Self> {
        Self::take(path)?.map(Ok).unwrap_or_else(|| {
            super::host::narrate(&format!("waiting for {holder} to finish"));
            Self::wait(path)
        })
    }

    /// Takes it, unless someone has it.
    pub fn take(path: &Utf8Path) -> Result<Option<Self>> {
        let locked = open(path).and_then(|file| match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause),
        });
        locked.map_err(Error::io("lock", path))
    }
}

impl Drop for Claim {
    /// Closing is not enough: a child that another thread is starting shares the file for a moment.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

fn open(path: &Utf8Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::options().read(true).append(true).create(true).open(path)
}
