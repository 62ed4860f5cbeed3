//! The one way to replace a file, with the world's lock and backups.

mod backup;
mod claim;
mod journal;
mod lock;
mod open_files;
mod os;
mod owner;
mod paths;
mod staged;
mod stamp;

use std::io::Write;
use std::path::Path;

pub(crate) use backup::{Backup, same_content};
pub(crate) use journal::{Fingerprint, History, JOURNAL, Journal};
pub(crate) use lock::RECENTLY;
pub use lock::WorldLock;
pub(crate) use open_files::check_not_open;
pub(crate) use os::sync as sync_file;
pub(crate) use owner::create_folders_for;
pub(crate) use paths::{absolute, canonical, folder_of, is_same_file, resolve};
pub(crate) use staged::{Staged, check_removable, remove_file};
pub use stamp::Stamp;
pub(crate) use stamp::output_exists;

use crate::error::{InFile, Result};

/// Replaces or creates a file, whole or not at all.
///
/// The bytes go to a temporary file beside it, which is synced and then renamed. The mode and the
/// owner stay, and a symlink is followed. It fails with `Io` in a world that a game has open, and
/// while another thread or process is saving the same file.
pub fn replace_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    replace_file_with(path, |file| Ok(file.write_all(bytes)?))
}

/// As [`replace_file`], with what `write` writes. If that fails, the file stays as it was.
pub fn replace_file_with(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    replace(path.as_ref(), None, write)
}

/// As [`replace_file_with`], unless the file is no longer as `read` saw it.
///
/// ```no_run
/// let read = nbtkit::Stamp::of_file("level.dat")?;
/// let bytes = std::fs::read("level.dat")?;
/// nbtkit::replace_unchanged_file("level.dat", read, |file| Ok(file.write_all(&bytes)?))?;
/// # Ok::<(), nbtkit::Error>(())
/// ```
pub fn replace_unchanged_file(
    path: impl AsRef<Path>,
    read: Stamp,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    replace(path.as_ref(), Some(read), write)
}

fn replace(path: &Path, read: Option<Stamp>, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let lock = WorldLock::acquire(path)?;
    let staged = Staged::write(path, None, write).in_file(path)?;
    lock.confirm().and_then(|()| staged.commit(read)).in_file(path)
}
