//! A file's next state, ready to take its place: new content, synced beside it, or its removal.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::claim::Claim;
use super::owner::{copy_access, give_to_world};
use super::paths::follow_links;
use super::{Stamp, folder_of, os};
use crate::error::{Error, InFile, Result};

/// No other saver can replace or remove the file while this lives.
pub(crate) struct Staged {
    claim: Claim,
    /// As it was named, and where its links lead.
    path: PathBuf,
    target: PathBuf,
    is_removal: bool,
}

impl Staged {
    /// A file that is new takes the mode and the owner of `model`, if there is one.
    pub fn write(path: &Path, model: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        Self::fill(path, |file, old| {
            match old.cloned().or_else(|| fs::metadata(model?).ok()) {
                Some(model) => copy_access(file, &model)?,
                None => give_to_world(path, file),
            }
            let mut writer = BufWriter::with_capacity(256 << 10, file);
            write(&mut writer)?;
            Ok(writer.flush()?)
        })
    }

    /// A copy of `source`, with its mode.
    pub(super) fn copy(path: &Path, mut source: &File) -> Result<Self> {
        Self::fill(path, |mut file, _| {
            file.set_permissions(source.metadata()?.permissions())?;
            Ok(io::copy(&mut source, &mut file).map(drop)?)
        })
    }

    fn fill(path: &Path, fill: impl FnOnce(&File, Option<&Metadata>) -> Result<()>) -> Result<Self> {
        let staged = Self { is_removal: false, ..Self::removal(path)? };
        let old = writable(&staged.target)?;
        if let Some(file) = &staged.claim.file {
            fill(file, old.as_ref())?;
            old.iter().for_each(|old| make_later_than(old, file));
            os::sync(file)?;
        }
        Ok(staged)
    }

    /// Dropped without a commit, this is only a claim on the file.
    pub fn removal(path: &Path) -> Result<Self> {
        let target = follow_links(path)?;
        // Nothing is created beside a device such as `/dev/null`.
        writable(&target)?;
        Ok(Self { claim: Claim::on(&target)?, path: path.to_owned(), target, is_removal: true })
    }

    pub fn is_removal(&self) -> bool {
        self.is_removal
    }

    /// Closes the file, for a caller whose claim on another file keeps other savers from this one.
    pub fn closed(mut self) -> Self {
        self.claim.file = None;
        self
    }

    /// Renames or removes, unless the file is no longer as `read` saw it.
    pub fn commit(self, read: Option<Stamp>) -> Result<()> {
        read.map_or(Ok(()), |stamp| stamp.check(&self.target))?;
        if self.is_removal {
            return remove_file(&self.path);
        }
        self.claim.rename_to(&self.target)?;
        Ok(os::sync_folder(folder_of(&self.target))?)
    }
}

/// The file, if it is there. A rename would get around one that is read-only.
fn writable(path: &Path) -> Result<Option<Metadata>> {
    match fs::metadata(path) {
        Ok(old) if !old.is_file() => Err(Error::invalid("this is not a regular file, so it cannot be replaced")),
        Ok(old) => Ok(OpenOptions::new().write(true).open(path).map(|_| Some(old))?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Refuses a read-only file, also for an administrator, whom the system would let delete it.
pub(crate) fn check_removable(path: &Path) -> Result<()> {
    if writable(path).in_file(path)?.is_some_and(|old| old.permissions().readonly()) {
        let refusal = io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only, so it is not deleted");
        return Err(refusal).in_file(path);
    }
    Ok(())
}

/// File times tick in milliseconds, and two saves within one tick must still differ in their stamps.
fn make_later_than(old: &Metadata, new: &File) {
    if let (Ok(old), Ok(own)) = (old.modified(), new.metadata().and_then(|new| new.modified()))
        && old.duration_since(own).is_ok_and(|ahead| ahead < Duration::from_secs(1))
    {
        let _ = new.set_modified(old + Duration::from_micros(1));
    }
}

/// Removes a file for good. Through a symlink it removes the file and the link.
pub(crate) fn remove_file(path: &Path) -> Result<()> {
    let remove = |path: &Path| match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.and_then(|()| os::sync_folder(folder_of(path))),
    };
    follow_links(path).and_then(|target| remove(path).and_then(|()| remove(&target))).in_file(path)
}
