//! From changed records to a store's new state on disk: gather, stage, commit.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::leveldb::{Records, StagedLog};
use super::region::{RegionWriter, StagedRegion, WhenEmpty};
use super::{Form, Record, RecordKey, Store};
use crate::compress::compress_chunk;
use crate::error::{Error, InFile, Result};
use crate::file::{NbtReadOptions, with_reader};
use crate::game::bedrock::DatabaseKey;
use crate::save::{Backup, Staged, Stamp, check_removable, create_folders_for, is_same_file};

/// A record as its store will hold it.
pub(crate) struct NewRecord {
    key: RecordKey,
    form: Form,
    bytes: Vec<u8>,
}

impl NewRecord {
    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

impl Record<'_> {
    /// The record with the bytes from [`DocumentRef::patched`](crate::DocumentRef), compressed as it
    /// was. A preview only checks it.
    pub fn replaced(&self, key: &RecordKey, patched: Vec<u8>, is_preview: bool) -> Result<NewRecord> {
        if let Some(key) = key.in_database() {
            with_reader(&NbtReadOptions::any(), |reader| {
                let mut pairs = self.document.roots().zip(reader.index_roots(&patched, 0, None)?.roots());
                pairs.try_for_each(|((_, old), (_, new))| key.check_change(old, new))
            })?;
        }
        let pack = |patched| match self.form {
            Form::File(_) => self.document.pack(patched),
            Form::Chunk(codec) => compress_chunk(codec, patched),
            Form::Value => Ok(patched),
        };
        Ok(NewRecord { key: key.clone(), form: self.form, bytes: if is_preview { Vec::new() } else { pack(patched)? } })
    }
}

/// All the changes to one store.
pub(crate) enum Rewrite {
    File {
        path: Arc<Path>,
        bytes: Vec<u8>,
        read: Option<Stamp>,
    },
    Region(RegionWriter, WhenEmpty),
    /// Any file becomes a copy of another, or goes.
    Whole {
        path: Arc<Path>,
        from: Option<PathBuf>,
        read: Option<Stamp>,
    },
    Database {
        path: Arc<Path>,
        records: Arc<Records>,
        values: Vec<(DatabaseKey, Vec<u8>)>,
    },
}

impl Store {
    /// `None` for a file whose one record is not among `records`.
    pub fn rewrite(&self, path: &Arc<Path>, records: Vec<NewRecord>) -> Option<Rewrite> {
        if let Some(database) = self.as_database() {
            let values = records
                .into_iter()
                .filter_map(|record| Some((record.key.in_database()?.clone(), record.bytes)))
                .collect();
            return Some(Rewrite::Database { path: Arc::clone(path), records: Arc::clone(database), values });
        }
        let mut writer = self.as_region().map(|region| RegionWriter::over(Arc::clone(region), path));
        for NewRecord { key, form, bytes } in records {
            match form {
                Form::File(read) => return Some(Rewrite::File { path: Arc::clone(path), bytes, read }),
                Form::Chunk(codec) => writer.as_mut()?.set_stream(key.chunk()?.cell(), codec, bytes),
                Form::Value => return None,
            }
        }
        writer.map(|writer| Rewrite::Region(writer, WhenEmpty::Keep))
    }
}

/// Where a rewrite goes.
pub(crate) enum Target<'t> {
    /// It is only checked.
    Nowhere,
    Memory,
    Disk {
        /// `None` replaces the store itself.
        copy: Option<&'t Path>,
        /// The state in which the copy must be.
        expected: Option<Stamp>,
        backup: Option<&'t Backup>,
    },
}

/// A rewrite that is written and synced. Dropped, it changes nothing.
pub(crate) struct StagedStore {
    pub path: PathBuf,
    state: State,
}

enum State {
    Checked,
    Bytes(Vec<u8>),
    File(Staged, Option<Stamp>),
    Region(StagedRegion),
    Database(StagedLog),
}

/// What a commit did.
pub(crate) enum Committed {
    Nothing,
    Bytes(Vec<u8>),
    Saved,
    Deleted,
}

impl Rewrite {
    pub fn stage(self, target: &Target<'_>) -> Result<StagedStore> {
        let own = match &self {
            Self::File { path, .. } | Self::Whole { path, .. } | Self::Database { path, .. } => path,
            Self::Region(writer, _) => writer.path(),
        };
        let path = if let Target::Disk { copy: Some(copy), .. } = target { copy } else { own }.to_owned();
        let state = match (self, target) {
            (Self::File { .. } | Self::Whole { .. }, Target::Nowhere) => State::Checked,
            (Self::Database { records, values, .. }, Target::Nowhere) => {
                records.puts_for(values).map(|_| State::Checked)?
            }
            (Self::Database { records, values, .. }, &Target::Disk { copy: None, backup, .. }) => {
                let puts = records.puts_for(values)?;
                State::Database(records.stage(&puts, backup)?)
            }
            (Self::Database { .. }, _) => return Err(Error::invalid("a database can only be changed in place")),
            (Self::Region(writer, _), Target::Nowhere) => writer.untouched().map(|_| State::Checked)?,
            (Self::File { bytes, .. }, Target::Memory) => State::Bytes(bytes),
            (Self::Whole { from, .. }, Target::Memory) => {
                State::Bytes(from.map(|from| fs::read(&from).in_file(&from)).transpose()?.unwrap_or_default())
            }
            (Self::Whole { path: own, from, read }, &Target::Disk { expected, backup, .. }) => {
                let staged = match from {
                    Some(from) => {
                        let mut source = File::open(&from).in_file(&from)?;
                        create_folders_for(&path)?;
                        Staged::write(&path, None, |out| Ok(io::copy(&mut source, out).map(drop)?))
                    }
                    None => check_removable(&path).and_then(|()| Staged::removal(&path)),
                };
                let staged = staged.in_file(&path)?;
                backup.iter().try_for_each(|backup| backup.copy(&path, &[]))?;
                State::File(staged, read.filter(|_| is_same_file(&path, &own)).or(expected))
            }
            (Self::Region(..), Target::Memory) => return Err(Error::invalid("a region can only be written to a file")),
            (Self::File { path: own, bytes, read }, &Target::Disk { expected, backup, .. }) => {
                let staged = Staged::write(&path, None, |out| Ok(out.write_all(&bytes)?)).in_file(&path)?;
                backup.iter().try_for_each(|backup| backup.copy(&path, &[]))?;
                State::File(staged, read.filter(|_| is_same_file(&path, &own)).or(expected))
            }
            (Self::Region(writer, when_empty), &Target::Disk { copy, expected, backup }) => {
                let when_empty = if copy.is_some() { WhenEmpty::Keep } else { when_empty };
                State::Region(writer.saved_to(&path, expected).stage(backup, when_empty)?)
            }
        };
        Ok(StagedStore { path, state })
    }
}

impl StagedStore {
    pub fn keeps_a_file_open(&self) -> bool {
        matches!(self.state, State::File(..) | State::Region(_) | State::Database(_))
    }

    pub fn commit(self) -> Result<Committed> {
        match self.state {
            State::Checked => Ok(Committed::Nothing),
            State::Bytes(bytes) => Ok(Committed::Bytes(bytes)),
            State::File(staged, read) if staged.is_removal() => {
                staged.commit(read).in_file(&self.path).map(|()| Committed::Deleted)
            }
            State::File(staged, read) => staged.commit(read).in_file(&self.path).map(|()| Committed::Saved),
            State::Database(log) => log.commit().map(|()| Committed::Saved),
            State::Region(staged) if staged.is_deletion() => staged.commit().map(|()| Committed::Deleted),
            State::Region(staged) => staged.commit().map(|()| Committed::Saved),
        }
    }
}
