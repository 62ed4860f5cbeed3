//! Copies of files, made before they change, and the record of what changed.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::journal::{Fact, Fingerprint, JournalWriter};
use super::paths::resolve;
use super::{Staged, Stamp, absolute, create_folders_for, is_same_file};
use crate::error::{Error, ErrorKind, InFile, Result};

pub(crate) struct Backup {
    folder: PathBuf,
    /// Copies keep their paths relative to this.
    base: PathBuf,
    /// Held for what the copies of several files have in common: their folders, and their parts.
    shared: Mutex<()>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// Opened for its first line, so that a run without changes leaves no folder.
    journal: Option<JournalWriter>,
    /// Files that are about to change, each after the file whose commit changes it.
    pending: Vec<(PathBuf, PathBuf)>,
}

impl Backup {
    /// `bases` are absolute folders that hold every file that may change. The backup may not lie in
    /// one of the `inputs`, where the next run would edit it too.
    pub fn new<'p>(folder: &Path, bases: impl Iterator<Item = &'p Path>, inputs: &[PathBuf]) -> Result<Self> {
        let resolved = resolve(folder);
        if let Some(input) = inputs.iter().find(|input| resolved.starts_with(resolve(input))) {
            let why = format!("the backup folder lies inside the input {}; choose one outside it", input.display());
            return Err(Error::invalid(why).in_file(folder));
        }
        let common =
            |a: &'p Path, b: &'p Path| a.ancestors().find(|above| b.starts_with(above)).unwrap_or(Path::new(""));
        Ok(Self {
            folder: folder.to_owned(),
            base: bases.reduce(common).unwrap_or(Path::new("")).to_owned(),
            shared: Mutex::default(),
            progress: Mutex::default(),
        })
    }

    fn relative(&self, file: &Path) -> Result<PathBuf> {
        let whole = absolute(file);
        let relative = whole.strip_prefix(&self.base).ok().filter(|relative| relative.is_relative());
        Ok(relative.ok_or_else(|| Error::invalid("one backup cannot hold files from several drives"))?.to_owned())
    }

    fn place_of(&self, file: &Path) -> Result<PathBuf> {
        Ok(self.folder.join(self.relative(file)?))
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, fact: Fact, file: &Path) -> Result<()> {
        let (relative, mut progress) = (self.relative(file)?, self.progress());
        let journal = match &mut progress.journal {
            Some(journal) => journal,
            none => none.insert(JournalWriter::open(&self.folder)?),
        };
        journal.add(fact, &self.base, &relative)?;
        if matches!(fact, Fact::Created) { journal.sync() } else { Ok(()) }
    }

    /// Records, and syncs, that the run is about to create this file, so that an undo takes it away.
    pub fn will_create(&self, file: &Path) -> Result<()> {
        self.record(Fact::Created, file)?;
        self.progress().pending.push((file.to_owned(), file.to_owned()));
        Ok(())
    }

    /// Records what the commit of a file, or of a store that is a folder, has left behind.
    pub fn committed(&self, store: &Path) -> Result<()> {
        let done: Vec<_> = self.progress().pending.extract_if(.., |(owner, _)| owner.starts_with(store)).collect();
        done.iter().try_for_each(|(_, file)| self.record(Fact::Left(Fingerprint::of(file)?), file))
    }

    /// Syncs the record at the end of a run.
    pub fn finish(&self) -> Result<()> {
        self.progress().journal.iter().try_for_each(JournalWriter::sync)
    }

    /// Copies and syncs a file, after the `parts` that belong to it and lie beside it. One that does not
    /// exist is recorded as created.
    ///
    /// A save replaces the parts first. So if the file has an equal copy already, an earlier run was
    /// interrupted, and its copies of the parts are the ones to keep.
    pub fn copy(&self, file: &Path, parts: &[PathBuf]) -> Result<()> {
        let is_resumed = self.has_equal_copy(file)?;
        let shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        if file.exists() || parts.iter().any(|part| part.exists()) {
            create_folders_for(&self.place_of(file)?)?;
        }
        for part in parts {
            let is_copied = (is_resumed && self.place_of(part)?.is_file()) || self.has_equal_copy(part)?;
            if !is_copied {
                self.copy_anew(part)?;
            }
        }
        drop(shared);
        if !file.try_exists().in_file(file)? {
            self.will_create(file)?;
        } else {
            if !is_resumed {
                self.copy_anew(file)?;
            }
            self.progress().pending.push((file.to_owned(), file.to_owned()));
        }
        self.progress().pending.extend(parts.iter().map(|part| (file.to_owned(), part.clone())));
        Ok(())
    }

    /// A copy with other content is an error.
    fn has_equal_copy(&self, file: &Path) -> Result<bool> {
        let copy = self.place_of(file)?;
        if copy.symlink_metadata().is_err() || !file.try_exists().in_file(file)? {
            return Ok(false);
        }
        if copy.is_file() && !is_same_file(&copy, file) && same_content(file, &copy).in_file(&copy)? {
            return Ok(true);
        }
        let why = format!("not saved, since the backup {} exists already; choose a new backup folder", copy.display());
        Err(Error::new(ErrorKind::Io, why).in_file(file))
    }

    fn copy_anew(&self, file: &Path) -> Result<()> {
        if !file.try_exists().in_file(file)? {
            return self.record(Fact::Created, file);
        }
        self.record(Fact::Saved, file)?;
        let (source, copy) = (File::open(file).in_file(file)?, self.place_of(file)?);
        Staged::copy(&copy, &source).and_then(|staged| staged.commit(Some(Stamp::MISSING))).in_file(&copy)
    }
}

pub(crate) fn same_content(a: &Path, b: &Path) -> io::Result<bool> {
    let (mut a, mut b) = (BufReader::new(File::open(a)?), BufReader::new(File::open(b)?));
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let len = left.len().min(right.len());
        if len == 0 || left[..len] != right[..len] {
            return Ok(left.is_empty() && right.is_empty());
        }
        a.consume(len);
        b.consume(len);
    }
}
