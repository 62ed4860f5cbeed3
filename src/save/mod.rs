//! The one way to replace a file, with the world's lock and backups.

mod backup;
mod lock;
mod staged;

use std::io::Write;
use std::path::Path;

pub(crate) use backup::Backup;
pub use lock::WorldLock;
pub(crate) use lock::{absolute, world_of};
pub(crate) use staged::{Staged, Stamp, create_folders_for, folder_of, remove_file};

use crate::error::{InFile, Result};

/// Replaces or creates a file, whole or not at all.
///
/// The bytes go to a temporary file beside it, which is synced and then renamed. The mode and the
/// owner stay, and a symlink is followed. In a world that a game has open, it fails with `Io`.
pub fn replace_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    replace_file_with(path, |file| Ok(file.write_all(bytes)?))
}

/// As [`replace_file`], with what `write` writes. If that fails, the file stays as it was.
pub fn replace_file_with(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let path = path.as_ref();
    let _lock = WorldLock::acquire(path, false)?;
    Staged::write(path, None, write).and_then(|staged| staged.commit(None)).in_file(path)
}
