//! Saving: one batch in a new log, so that no file changes and the edit is whole or absent.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::log::{SIGNED_START, is_ours, log_of};
use super::{CURRENT, LOG, Records, changed_meanwhile, file_number, names_in, number_in};
use crate::error::{Error, ErrorKind, InFile, Reason, Result};
use crate::game::bedrock::DatabaseKey;
use crate::save::{Backup, RECENTLY, Staged, Stamp, check_not_open, folder_of};
use crate::store::Input;

/// A new log, written and synced under a name that no reader looks at.
pub(crate) struct StagedLog {
    records: Arc<Records>,
    log: Staged,
    path: PathBuf,
}

impl Records {
    /// The pairs to put for these values, with the checksum records that cover them.
    pub fn puts_for(&self, values: Vec<(DatabaseKey, Vec<u8>)>) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let mut puts = BTreeMap::new();
        for (key, value) in values {
            if let Some(sums_key) = key.checksums_key() {
                let sums =
                    puts.remove(&sums_key).map_or_else(|| self.database.get(&sums_key), |sums| Ok(Some(sums)))?;
                puts.extend(sums.map(|sums| (sums_key, key.with_checksum(sums, &value))));
            }
            puts.insert(key.to_bytes(), value);
        }
        if self.database.has_met_damage.load(Relaxed) {
            let why = "nothing is saved, since the database is damaged: an older value could become the newest";
            return Err(Error::malformed(why).in_file(&self.database.folder.path));
        }
        Ok(Vec::from_iter(puts))
    }

    pub fn stage(self: Arc<Self>, puts: &[(Vec<u8>, Vec<u8>)], backup: Option<&Backup>) -> Result<StagedLog> {
        let (database, folder) = (&self.database, &self.database.folder.path);
        let (path, bytes) = (
            folder.join(format!("{:06}{LOG}", database.next_file)),
            log_of(database.last_sequence.saturating_add(1), puts)?,
        );
        let log = Staged::write(&path, Some(&folder.join(CURRENT)), |out| Ok(out.write_all(&bytes)?)).in_file(&path)?;
        backup.iter().try_for_each(|backup| backup.will_create(&path))?;
        Ok(StagedLog { records: self, log, path })
    }
}

impl StagedLog {
    pub fn commit(self) -> Result<()> {
        let folder = folder_of(&self.path);
        check_not_open(folder)?;
        if !self.records.database.is_unchanged() {
            return Err(
                changed_meanwhile("the database changed after it was read, so nothing was saved").in_file(folder)
            );
        }
        self.log.commit(Some(Stamp::MISSING)).in_file(&self.path)
    }
}

fn is_our_log(file: &Path) -> bool {
    let mut start = Vec::new();
    file.to_string_lossy().ends_with(LOG)
        && File::open(file).and_then(|log| log.take(SIGNED_START as u64).read_to_end(&mut start)).is_ok()
        && is_ours(&start)
}

/// The game may hold no lock, so a database that it has just written counts as in use.
pub(crate) fn check_at_rest(folder: &Path) -> Result<()> {
    for name in names_in(&Input::path(folder))?.iter().filter(|name| *name == CURRENT || file_number(name).is_some()) {
        let file = folder.join(name);
        let age = fs::metadata(&file)
            .and_then(|file| file.modified())
            .in_file(&file)?
            .elapsed()
            .unwrap_or_else(|ahead| ahead.duration());
        if age < RECENTLY && !is_our_log(&file) {
            let why = "the world seems to be in use: its database was written or copied in the last six minutes";
            return Err(Error::new(ErrorKind::Io, why).because(Reason::RecentlyPlayed).in_file(folder));
        }
    }
    Ok(())
}

/// Refuses if `file` is a log that deleting would not undo: a game that opens the database moves the log
/// into a table, and a later edit repeats its values.
pub(crate) fn check_undoable(file: &Path, goes_too: impl Fn(&Path) -> bool) -> Result<()> {
    let folder = folder_of(file);
    let Some(own) =
        file.file_name().and_then(|name| number_in(name.to_str()?, LOG)).filter(|_| folder.join(CURRENT).is_file())
    else {
        return Ok(());
    };
    let later = names_in(&Input::path(folder))?
        .into_iter()
        .filter(|name| file_number(name) > Some(own) && !goes_too(&folder.join(name)));
    let why = match later.map(|name| is_our_log(&folder.join(name))).min() {
        None => return Ok(()),
        Some(true) if !file.exists() => return Ok(()),
        Some(true) => "a later edit of the database builds on this one; undo that first",
        Some(false) => "the game has opened the world since, and made the edit a part of it, so it cannot be undone",
    };
    Err(Error::new(ErrorKind::Io, why).because(Reason::ChangedMeanwhile).in_file(file))
}
