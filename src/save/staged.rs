//! A file's new content, synced beside it and ready to be renamed over it.

use std::ffi::OsString;
use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{absolute, world_of};
use crate::error::{Error, ErrorKind, InFile, Result};

/// What tells one state of a file from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
    identity: (u64, i64, i64),
}

impl Stamp {
    /// The state of a file that is not there.
    pub const MISSING: Self = Self { len: u64::MAX, modified: None, identity: (0, 0, 0) };

    pub fn of(metadata: &Metadata) -> Self {
        Self { len: metadata.len(), modified: metadata.modified().ok(), identity: os::identity(metadata) }
    }

    pub fn check(self, path: &Path) -> Result<()> {
        if fs::metadata(path).map_or(Self::MISSING, |now| Self::of(&now)) == self {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Io, "the file changed after it was read, so it was left as it is; run again")
            .in_file(path))
    }
}

/// Removes its temporary file when it is dropped without a commit.
pub(crate) struct Staged {
    /// Open, and so locked against other writers, until the rename.
    file: File,
    temporary: PathBuf,
    target: PathBuf,
    is_committed: bool,
}

impl Staged {
    /// A file that is new takes the mode and the owner of `model`, if there is one.
    pub fn write(path: &Path, model: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let target = follow_links(path)?;
        let old = match fs::metadata(&target) {
            Ok(old) if !old.is_file() => {
                return Err(Error::invalid("this is not a regular file, so it cannot be replaced"));
            }
            // A rename would get around a read-only file.
            Ok(old) => OpenOptions::new().write(true).open(&target).map(|_| Some(old))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => model.and_then(|model| fs::metadata(model).ok()),
            Err(error) => return Err(error.into()),
        };
        let temporary = temporary_name(&target);
        let staged = Self { file: create_alone(&temporary)?, temporary, target, is_committed: false };
        match old {
            Some(old) => copy_access(&staged.file, &old)?,
            None => give_to_world(&staged.temporary),
        }
        let mut writer = BufWriter::with_capacity(256 << 10, &staged.file);
        write(&mut writer)?;
        writer.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        Ok(staged)
    }

    /// Renames, unless the file is no longer as `read` saw it.
    pub fn commit(mut self, read: Option<Stamp>) -> Result<()> {
        read.map_or(Ok(()), |stamp| stamp.check(&self.target))?;
        fs::rename(&self.temporary, &self.target)?;
        self.is_committed = true;
        Ok(sync_folder_of(&self.target)?)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if !self.is_committed {
            let _ = fs::remove_file(&self.temporary);
        }
    }
}

/// Removes a file for good. Through a symlink it removes the file and the link.
pub(crate) fn remove_file(path: &Path) -> Result<()> {
    let remove = |path: &Path| match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.and_then(|()| sync_folder_of(path)),
    };
    follow_links(path).and_then(|target| remove(path).and_then(|()| remove(&target))).in_file(path)
}

/// Creates and syncs the folders that a new file lacks.
pub(crate) fn create_folders_for(file: &Path) -> Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let missing: Vec<_> = file.ancestors().skip(1).take_while(is_missing).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir_all(folder).and_then(|()| sync_folder_of(folder)).in_file(folder)?;
        give_to_world(folder);
    }
    Ok(())
}

/// A server cannot save to what an administrator has created in its world, so that goes to the
/// world's owner. Only an administrator can give a file away, so a failure is no error.
fn give_to_world(new: &Path) {
    if let Some(level) = world_of(&absolute(new)).and_then(|world| fs::metadata(world.join("level.dat")).ok()) {
        let _ = File::open(new).and_then(|file| os::copy_owner(&file, &level));
    }
}

pub(super) fn copy_access(file: &File, model: &Metadata) -> Result<()> {
    os::copy_owner(file, model)
        .map_err(|error| Error::from(error).reworded(|why| format!("cannot keep the file's owner: {why}")))?;
    Ok(file.set_permissions(model.permissions())?)
}

/// The folder that holds a file, as it was reached.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn sync_folder_of(path: &Path) -> io::Result<()> {
    os::sync_folder(folder_of(path))
}

/// Unlike `canonicalize`, this also follows a link to a file that is not there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(Path::new("")).join(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// The name is fixed, so that the next run replaces what a killed one left.
fn temporary_name(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let mut temporary = OsString::from(".");
    temporary.push(name.char_indices().take_while(|&(at, _)| at < 200).map(|(_, c)| c).collect::<String>());
    temporary.push(".nbtkit-tmp");
    target.with_file_name(temporary)
}

/// Creates and locks the temporary file. One that is there without a lock is a killed run's.
fn create_alone(temporary: &Path) -> Result<File> {
    let busy = || Error::new(ErrorKind::Io, "another program is saving this file; run again when it is done");
    let lock = |file: &File| match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(busy()),
        // Some file systems have no locks.
        _ => Ok(()),
    };
    if let Ok(stale) = File::open(temporary) {
        lock(&stale)?;
        fs::remove_file(temporary)?;
    }
    let file = File::create_new(temporary)?;
    lock(&file)?;
    // Another writer may have taken the file for stale between its creation and its lock.
    let is_ours = fs::metadata(temporary)
        .is_ok_and(|there| file.metadata().is_ok_and(|ours| os::identity(&ours).0 == os::identity(&there).0));
    if is_ours { Ok(file) } else { Err(busy()) }
}

#[cfg(unix)]
mod os {
    use std::os::unix::fs::{MetadataExt, fchown};

    use super::*;

    pub fn identity(metadata: &Metadata) -> (u64, i64, i64) {
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    }

    pub fn copy_owner(file: &File, model: &Metadata) -> io::Result<()> {
        let own = file.metadata()?;
        if (own.uid(), own.gid()) == (model.uid(), model.gid()) {
            Ok(())
        } else {
            fchown(file, Some(model.uid()), Some(model.gid()))
        }
    }

    pub fn sync_folder(folder: &Path) -> io::Result<()> {
        match File::open(folder)?.sync_all() {
            // Some network and shared-folder file systems cannot sync a folder.
            Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
            synced => synced,
        }
    }
}

#[cfg(not(unix))]
mod os {
    use super::*;

    /// Stable Rust has no file id on Windows; the length and the time of change remain.
    pub fn identity(_: &Metadata) -> (u64, i64, i64) {
        (0, 0, 0)
    }

    /// A new file on Windows takes its access list from the folder.
    pub fn copy_owner(_: &File, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    /// NTFS journals the rename itself.
    pub fn sync_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }
}
