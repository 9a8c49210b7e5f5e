//! `global.db` in Forge's home: the spikes about outside tools, which hold in any project.
//!
//! The plan-review plugin keeps a database at the same path, and `user_version` is its to set. Forge
//! has tables of its own there, and only reads that plugin's. No hook may call this module.

use std::time::Duration;

use camino::Utf8PathBuf;
use forge_core::stored::Version;
use forge_memory::spike::{Showing, Spike};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior, params};

use crate::effects::host;
use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(30);
const SCHEMA: &str = "
    CREATE TABLE forge_schema (version INTEGER NOT NULL);
    INSERT INTO forge_schema VALUES (1);
    CREATE TABLE forge_spikes (
        assumption TEXT NOT NULL,
        result TEXT NOT NULL CHECK (result IN ('confirmed', 'refuted')),
        actual TEXT NOT NULL,
        technology TEXT NOT NULL,
        tested_at TEXT NOT NULL,
        UNIQUE (assumption, result, technology, tested_at)
    );";
const TABLES: [&str; 2] = ["global_spikes", "forge_spikes"];

fn file() -> Utf8PathBuf {
    host::forge_home().join("global.db")
}

/// Every spike there, oldest first.
pub(super) fn read() -> Result<Vec<Spike>> {
    if !file().exists() {
        return Ok(Vec::new());
    }
    let database = open(OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    is_prepared(&database)?;
    let mut spikes = Vec::new();
    for table in TABLES {
        if has(&database, table)? {
            spikes.extend(rows(&database, table).map_err(failure)?);
        }
    }
    spikes.sort_by_key(|spike| spike.at);
    Ok(spikes)
}

/// Adds spikes, each once.
pub(super) fn extend(spikes: &[Spike]) -> Result<()> {
    std::fs::create_dir_all(host::forge_home()).map_err(Error::io("create", host::forge_home()))?;
    let mut database = open(OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    let change =
        database.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failure)?;
    if !is_prepared(&change)? {
        change.execute_batch(SCHEMA).map_err(failure)?;
    }
    for Spike { assumption, showing, seen, tool, at } in spikes {
        let row = params![assumption, showing.word(), seen, tool, at.to_string()];
        change
            .execute("INSERT OR IGNORE INTO forge_spikes VALUES (?, ?, ?, ?, ?)", row)
            .map_err(failure)?;
    }
    change.commit().map_err(failure)
}

fn open(flags: OpenFlags) -> Result<Connection> {
    let database = Connection::open_with_flags(file(), flags).map_err(failure)?;
    database.busy_timeout(PATIENCE).map(|()| database).map_err(failure)
}

fn has(database: &Connection, table: &str) -> Result<bool> {
    let query = "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name = ?";
    database.query_row(query, [table], |row| row.get(0)).map_err(failure)
}

/// Whether it has Forge's tables. Those of a later Forge are refused.
fn is_prepared(database: &Connection) -> Result<bool> {
    if !has(database, "forge_schema")? {
        return Ok(false);
    }
    let version = database.query_row("SELECT version FROM forge_schema", [], |row| row.get(0));
    Version::check(version.map_err(failure)?).map(|_| true).map_err(Error::stored(file()))
}

/// A row with no result or no time says nothing that could be trusted, and is passed over.
fn rows(database: &Connection, table: &str) -> rusqlite::Result<Vec<Spike>> {
    let mut query = database.prepare(&format!(
        "SELECT assumption, result, actual, technology, strftime('%Y-%m-%dT%H:%M:%SZ', tested_at)
         FROM {table} ORDER BY rowid"
    ))?;
    let rows = query.query_map([], |row| {
        Ok([0, 1, 2, 3, 4].map(|at| row.get::<_, String>(at).unwrap_or_default()))
    })?;
    let spike = |[assumption, result, seen, tool, at]: [String; 5]| {
        let showing =
            [Showing::Confirmed, Showing::Refuted].into_iter().find(|it| it.word() == result)?;
        Some(Spike::new(&assumption, showing, &seen, Some(&tool), at.parse().ok()?))
    };
    rows.filter_map(|row| row.map(spike).transpose()).collect()
}

fn failure(error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
            Error::Damaged { file: file(), cause: error.to_string() }
        }
        Some(_) => Error::io("use", file())(std::io::Error::other(error)),
    }
}
