//! The sole right to save one file, among threads and processes.
//!
//! The right is a lock on the temporary file beside it, whose name is fixed. One rule keeps it sole:
//! **only the saver who has locked the file that the name leads to may rename or remove that name.**
//! A lock is taken on an open file, which may have lost the name by then, so each saver looks at the
//! name again once it has the lock. A file with the name and without a lock is a killed saver's.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use super::os;
use crate::error::{Error, ErrorKind, Reason, Result};

/// Removes its temporary file when it is dropped before a rename.
pub(super) struct Claim {
    /// `None` once another claim stands in for this one.
    pub file: Option<File>,
    temporary: Option<PathBuf>,
}

impl Claim {
    pub fn on(target: &Path) -> Result<Self> {
        let temporary = temporary_name(target);
        let create = || os::open_alone(OpenOptions::new().write(true).create_new(true), &temporary);
        let (file, _) = match create() {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                remove_abandoned(&temporary)?;
                create()
            }
            other => other,
        }
        .map_err(busy_or)?;
        if !os::names(&temporary, &file) {
            return Err(busy());
        }
        Ok(Self { file: Some(file), temporary: Some(temporary) })
    }

    /// Ends the claim: the temporary file becomes `target`.
    pub fn rename_to(mut self, target: &Path) -> io::Result<()> {
        self.temporary.as_ref().map_or(Ok(()), |temporary| fs::rename(temporary, target))?;
        self.temporary = None;
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // The file closes after this, so the lock still holds.
        let _ = self.temporary.as_ref().map(fs::remove_file);
    }
}

fn remove_abandoned(temporary: &Path) -> Result<()> {
    let in_the_way = || {
        let why = format!("{} is in the way; if no other program is saving this file, delete it", temporary.display());
        Error::new(ErrorKind::Io, why).because(Reason::BeingSaved)
    };
    if temporary.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(in_the_way());
    }
    // It has the mode of the file that it was to become, which may be read-only.
    let opened = os::open_alone(OpenOptions::new().write(true), temporary)
        .or_else(|_| os::open_alone(OpenOptions::new().read(true), temporary));
    match opened {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(in_the_way()),
        Err(error) => Err(busy_or(error)),
        Ok((_, false)) => Err(in_the_way()),
        Ok((file, true)) if os::names(temporary, &file) => Ok(fs::remove_file(temporary)?),
        Ok(_) => Ok(()),
    }
}

fn busy() -> Error {
    Error::new(ErrorKind::Io, "another program is saving this file; run again when it is done")
        .because(Reason::BeingSaved)
}

fn busy_or(error: io::Error) -> Error {
    if os::is_contended(&error) || error.kind() == io::ErrorKind::AlreadyExists { busy() } else { error.into() }
}

/// A long name is shortened to leave room, and a hash keeps it apart from others that start alike.
fn temporary_name(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default();
    let mut start: String =
        name.to_string_lossy().char_indices().take_while(|&(at, _)| at < 200).map(|(_, c)| c).collect();
    if *name != *start {
        let mut hash = flate2::Crc::new();
        hash.update(name.as_encoded_bytes());
        start += &format!("~{:08x}", hash.sum());
    }
    target.with_file_name(format!(".{start}.nbtkit-tmp"))
}
