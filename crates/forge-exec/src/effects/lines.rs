//! A file of JSON records that only grows. A record counts once its line has ended, so what a crash
//! tore off is never read, and the next record is written over it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};

use camino::Utf8PathBuf;
use forge_core::stored::{self, FormatError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::platform;
use crate::{Error, Result};

/// Such a file, and how far it has been read.
#[derive(Debug)]
pub struct Lines {
    path: Utf8PathBuf,
    bytes: u64,
    records: usize,
}

impl Lines {
    /// The file at a path, which need not exist yet.
    pub fn at(path: Utf8PathBuf) -> Self {
        Self { path, bytes: 0, records: 0 }
    }

    /// The records that have been added since the last call.
    pub fn read<T: DeserializeOwned>(&mut self) -> Result<Vec<T>> {
        let mut bytes = Vec::new();
        let read = File::open(&self.path).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.bytes)).and_then(|_| file.read_to_end(&mut bytes))
        });
        if let Err(cause) = read
            && cause.kind() != io::ErrorKind::NotFound
        {
            return Err(Error::io("read", &self.path)(cause));
        }
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        let text = String::from_utf8_lossy(&bytes);
        let record = |(line, number): (&str, usize)| match stored::from_json(line) {
            Err(FormatError::Invalid(cause)) => {
                Err(FormatError::Invalid(format!("record {number}: {cause}")))
            }
            other => other,
        };
        let records: Vec<T> = (text.lines().zip(self.records + 1..).map(record))
            .collect::<std::result::Result<_, _>>()
            .map_err(Error::stored(&self.path))?;
        self.bytes += bytes.len() as u64;
        self.records += records.len();
        Ok(records)
    }

    /// Adds a record, and has it on disk before returning. The caller must be the only writer, and
    /// must have read all that there is.
    pub fn append(&mut self, record: &impl Serialize) -> Result<()> {
        self.write(record, File::sync_data)
    }

    /// The same for a record that a power cut may take. It reaches the disk with the next one.
    pub fn append_lightly(&mut self, record: &impl Serialize) -> Result<()> {
        self.write(record, |_| Ok(()))
    }

    fn write(&mut self, record: &impl Serialize, sync: fn(&File) -> io::Result<()>) -> Result<()> {
        let line = serde_json::to_string(record).expect("a record is valid JSON") + "\n";
        let folder = self.path.parent().unwrap_or(&self.path);
        let attempt = || {
            fs::create_dir_all(folder)?;
            let mut file =
                File::options().write(true).create(true).truncate(false).open(&self.path)?;
            let length = file.metadata()?.len();
            if length > self.bytes {
                file.set_len(self.bytes)?;
            }
            let start = file.seek(SeekFrom::End(0))?;
            file.write_all(line.as_bytes())?;
            sync(&file)?;
            if start == 0 {
                platform::sync_folder(folder)?;
            }
            Ok(start + line.len() as u64)
        };
        self.bytes = attempt().map_err(Error::io("write", &self.path))?;
        self.records += 1;
        Ok(())
    }
}
