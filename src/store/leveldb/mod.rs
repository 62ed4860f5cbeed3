//! A Bedrock world's LevelDB.
//!
//! A [`Walk`](crate::world::Walk) reads and edits such a world as it does any other. [`Database`] is for
//! the raw pairs.

mod bytes;
mod cursor;
mod framing;
mod log;
mod manifest;
mod records;
mod save;
mod table;

use std::collections::VecDeque;
use std::fs::File;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use cursor::Cursor;
pub(crate) use cursor::KeyRange;
use log::Recent;
use manifest::{ListedTable, Manifest};
pub(crate) use records::{RecordCursor, Records};
pub(crate) use save::{StagedLog, check_at_rest, check_undoable};

use super::Input;
use super::region::Storage;
use crate::error::{Error, ErrorKind, InFile, Reason, Result};
pub use crate::game::bedrock::DatabaseKey;
use crate::game::folders::DATABASE;
use crate::limits::Limits;
use crate::save::Stamp;

/// Names the manifest.
const CURRENT: &str = "CURRENT";
const MANIFEST: &str = "MANIFEST-";
const LOG: &str = ".log";

/// How often to start again when a running game changes the set of tables.
const MOST_ATTEMPTS: usize = 8;

/// How many tables of an archive stay unpacked, beside those that a cursor is in.
const UNPACKED_TABLES: usize = 8;

struct Table {
    name: String,
    listed: ListedTable,
    /// Held from the start, so that a running game can delete it.
    held: Option<Arc<Storage>>,
}

/// The database of a Bedrock world, as it was when it was opened.
///
/// It writes nothing, takes no lock, and verifies every checksum of what it reads.
///
/// ```no_run
/// let database = nbtkit::bedrock::Database::open("world")?;
/// let player = database.get(b"~local_player")?;
/// let mut bytes = 0;
/// database.try_for_each(|_key, value| Ok(bytes += value.len()))?;
/// # Ok::<(), nbtkit::Error>(())
/// ```
pub struct Database {
    folder: Input,
    limits: Limits,
    /// Tells a cursor whether its blocks are of this database.
    identity: u64,
    /// In each chain the tables follow each other by key.
    chains: Vec<Vec<Table>>,
    recent: Recent,
    /// What the logs have lost, which may concern any key.
    log_damage: Vec<Error>,
    has_met_damage: AtomicBool,
    /// The files that a writer would change, as they were before they were read.
    seen: Vec<(String, Stamp)>,
    last_sequence: u64,
    next_file: u64,
    unpacked: Mutex<VecDeque<(String, Arc<Storage>)>>,
}

fn number_in(name: &str, suffix: &str) -> Option<u64> {
    name.strip_suffix(suffix).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}

/// The number of a log, a table or a manifest.
fn file_number(name: &str) -> Option<u64> {
    number_in(name.strip_prefix(MANIFEST).or_else(|| Some(name.split_once('.')?.0))?, "")
}

fn names_in(folder: &Input) -> Result<Vec<String>> {
    let mut names: Vec<_> = folder
        .children()
        .in_file(&folder.path)?
        .into_iter()
        .filter_map(|child| child.name.into_string().ok())
        .collect();
    names.sort();
    Ok(names)
}

/// The state of the files that change with every write.
fn stamps(folder: &Input, names: &[String]) -> Result<Vec<(String, Stamp)>> {
    let changing = names.iter().filter(|name| {
        !folder.is_in_archive() && (*name == CURRENT || name.starts_with(MANIFEST) || number_in(name, LOG).is_some())
    });
    changing.map(|name| Ok((name.clone(), Stamp::of_file(folder.path.join(name))?))).collect()
}

fn changed_meanwhile(what: &str) -> Error {
    Error::new(ErrorKind::Io, format_args!("{what}; close the game or stop the server, then run again"))
        .because(Reason::ChangedMeanwhile)
}

impl Database {
    /// Opens a world's folder, its `db`, or an archive such as a `.mcworld`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let world = Input::path(path).entered()?;
        let inner = world.child(DATABASE);
        Self::open_in(if inner.stat().is_ok() { inner } else { world }, Limits::default())
    }

    pub(crate) fn open_in(folder: Input, limits: Limits) -> Result<Self> {
        let without_logs =
            |seen: Vec<(String, Stamp)>| Vec::from_iter(seen.into_iter().filter(|(name, _)| !name.ends_with(LOG)));
        for _ in 0..MOST_ATTEMPTS {
            let names = names_in(&folder)?;
            let seen = stamps(&folder, &names)?;
            let opened = Self::read(&folder, &names, seen.clone(), limits);
            // A game notes in the manifest that a table or a log is done with before it deletes it.
            if without_logs(seen) == without_logs(stamps(&folder, &names_in(&folder)?)?) {
                return opened.in_file(&folder.path);
            }
        }
        Err(changed_meanwhile("the database changes faster than it can be opened").in_file(&folder.path))
    }

    fn read(folder: &Input, names: &[String], seen: Vec<(String, Stamp)>, limits: Limits) -> Result<Self> {
        static OPENED: AtomicU64 = AtomicU64::new(1);
        let read = |name: &str| folder.child(name).read_all(limits).map_err(|error| about(name, error));
        let current = read(CURRENT)?;
        let name = str::from_utf8(current.trim_ascii())
            .ok()
            .filter(|name| name.strip_prefix(MANIFEST).is_some_and(|number| number_in(number, "").is_some()));
        let name = name.ok_or_else(|| match current.iter().all(u8::is_ascii) {
            true => Error::malformed("CURRENT does not name a manifest"),
            false => Error::new(
                ErrorKind::UnsupportedFeature,
                "the world is encrypted, as those of the Marketplace and of NetEase are, and cannot be read",
            ),
        })?;
        let manifest = Manifest::read(&read(name)?).map_err(|error| about(name, error))?;

        let mut logs: Vec<_> = names
            .iter()
            .filter_map(|name| Some((number_in(name, LOG).filter(|&number| manifest.needs_log(number))?, name)))
            .collect();
        logs.sort();
        let (mut recent, mut log_damage, mut logged) = (Recent::default(), Vec::new(), 0);
        for (_, name) in logs {
            let log = read(name)?;
            logged += log.len();
            limits.check_size(logged).map_err(|error| error.reworded(|why| format!("in the logs together, {why}")))?;
            log_damage
                .extend(recent.replay(&log).map(|error| with_consequence(about(name, error)).in_file(&folder.path)));
        }
        recent.sort();

        let mut handles_left = if folder.is_in_archive() { 0 } else { handles_to_hold() };
        let mut chains: Vec<Vec<Table>> = Vec::new();
        let mut tables = Vec::from_iter(manifest.tables);
        tables.sort_by(|((a_level, _), a), ((b_level, _), b)| (a_level, &a.smallest).cmp(&(b_level, &b.smallest)));
        for ((_, number), listed) in tables {
            let older_name = format!("{number:06}.sst");
            let name = if names.binary_search(&older_name).is_ok() { older_name } else { format!("{number:06}.ldb") };
            let held = (handles_left > 0).then(|| open_file(&folder.path.join(&name)).ok()).flatten();
            handles_left = handles_left.saturating_sub(1);
            let table = Table { name, listed, held };
            match chains
                .last_mut()
                .filter(|chain| chain.last().is_some_and(|last| last.listed.largest < table.listed.smallest))
            {
                Some(chain) => chain.push(table),
                None => chains.push(vec![table]),
            }
        }
        Ok(Self {
            folder: folder.clone(),
            limits,
            identity: OPENED.fetch_add(1, Relaxed),
            chains,
            has_met_damage: AtomicBool::new(!log_damage.is_empty()),
            log_damage,
            seen,
            last_sequence: manifest.last_sequence.max(recent.last_sequence),
            next_file: names
                .iter()
                .filter_map(|name| file_number(name))
                .fold(manifest.next_file, u64::max)
                .saturating_add(1),
            recent,
            unpacked: Mutex::default(),
        })
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        self.chains.iter().flatten()
    }

    fn open_table(&self, table: &Table) -> Result<Arc<Storage>> {
        let file = self.folder.child(&table.name);
        let opened = match &table.held {
            Some(held) => Ok(Arc::clone(held)),
            None if self.folder.is_in_archive() => self.unpack(&table.name),
            None => open_file(&file.path).map_err(Error::from),
        };
        match opened {
            Ok(opened) if opened.len() < table.listed.size => Err(Error::malformed(format_args!(
                "the table is cut short: it has {} of {} bytes",
                opened.len(),
                table.listed.size
            ))),
            Err(error) if error.io_kind() == Some(io::ErrorKind::NotFound) && self.is_unchanged() => {
                Err(Error::malformed("the table is missing"))
            }
            Err(error) if error.io_kind() == Some(io::ErrorKind::NotFound) => {
                Err(changed_meanwhile("the game has deleted the table"))
            }
            other => other,
        }
    }

    fn unpack(&self, name: &str) -> Result<Arc<Storage>> {
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, table)) = unpacked.iter().find(|(own, _)| own == name) {
            return Ok(Arc::clone(table));
        }
        // Waiting for memory with this lock held would stop the thread whose turn it is.
        let table = Arc::new(Storage::Bytes(crate::memory::with_share(None, || {
            self.folder.child(name).read_all(self.limits)
        })?));
        unpacked.truncate(UNPACKED_TABLES - 1);
        unpacked.push_front((name.to_owned(), Arc::clone(&table)));
        Ok(table)
    }

    fn is_unchanged(&self) -> bool {
        names_in(&self.folder).and_then(|names| stamps(&self.folder, &names)).is_ok_and(|now| now == self.seen)
    }

    /// Names a part of a table that cannot be read.
    #[cold]
    fn damaged(&self, name: &str, error: Error) -> Error {
        self.has_met_damage.store(true, Relaxed);
        with_consequence(about(name, error)).in_file(&self.folder.path)
    }

    fn try_for_each_in(&self, range: &KeyRange, mut each: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        self.log_damage.first().cloned().map_or(Ok(()), Err)?;
        let mut cursor = Cursor::default();
        cursor.seek(self, range);
        while cursor.advance(self)? {
            each(cursor.key(), cursor.value(self))?;
        }
        Ok(())
    }

    /// Calls `each` with every live key and its value, in the order of the keys. It stops at the first
    /// damage; a walk goes on.
    pub fn try_for_each(&self, each: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        self.try_for_each_in(&KeyRange::default(), each)
    }

    /// The value of a key. It reads only the blocks that can hold it.
    pub fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        let mut found = None;
        self.try_for_each_in(&KeyRange::only(key), |_, value| {
            found = Some(value.to_vec());
            Ok(())
        })?;
        Ok(found)
    }
}

fn about(name: &str, error: Error) -> Error {
    error.reworded(|why| format!("{name}: {why}"))
}

fn with_consequence(error: Error) -> Error {
    error.reworded(|why| format!("{why}; its records are missing, or show with older values"))
}

fn open_file(path: &Path) -> io::Result<Arc<Storage>> {
    // Opening a pipe would wait for ever.
    let file = if path.metadata()?.is_file() {
        File::open(path)?
    } else {
        return Err(io::Error::other("this is not a regular file"));
    };
    let len = file.metadata()?.len();
    Ok(Arc::new(Storage::File(file, len)))
}

/// How many tables one database may hold open. The others are opened when they are read.
fn handles_to_hold() -> u64 {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return limit / 4;
    }
    u64::MAX
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database").field("folder", &self.folder.path).field("tables", &self.tables().count()).finish()
    }
}
