//! Whether another process has a database open, for a game that takes no lock.

use std::path::Path;

use crate::error::{Error, ErrorKind, Reason, Result};

/// It can tell on Linux, of processes that this user may look into, and on Windows.
pub(crate) fn check_not_open(database: &Path) -> Result<()> {
    let Some(holder) = holder_of(database) else { return Ok(()) };
    let why = format!("the world is in use by {holder}; close the game or stop the server, then run again");
    Err(Error::new(ErrorKind::Io, why).because(Reason::InUse).in_file(database))
}

#[cfg(not(windows))]
fn holder_of(database: &Path) -> Option<String> {
    let (database, entries) =
        (database.canonicalize().ok()?, |folder: &Path| folder.read_dir().into_iter().flatten().flatten());
    let others = entries(Path::new("/proc"))
        .filter_map(|process| process.file_name().to_str()?.parse::<u32>().ok())
        .filter(|&id| id != std::process::id());
    let mut holders = others.filter(|id| {
        entries(Path::new(&format!("/proc/{id}/fd")))
            .any(|handle| handle.path().read_link().is_ok_and(|file| file.parent() == Some(&database)))
    });
    holders.next().map(|id| format!("process {id}"))
}

/// A game keeps the manifest open for as long as it has the database.
#[cfg(windows)]
fn holder_of(database: &Path) -> Option<String> {
    let mut manifests =
        database.read_dir().ok()?.flatten().filter(|file| file.file_name().to_string_lossy().starts_with("MANIFEST"));
    let is_shared = |file: std::fs::DirEntry| {
        super::os::open_alone(std::fs::File::options().read(true), &file.path())
            .is_err_and(|error| super::os::is_contended(&error))
    };
    manifests.any(is_shared).then(|| "another program".into())
}
