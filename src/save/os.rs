//! What saving needs from each operating system.

pub(crate) use system::*;

#[cfg(unix)]
mod system {
    use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
    use std::io;
    use std::os::unix::fs::{MetadataExt, fchown};
    use std::path::{Path, PathBuf};

    use rustix::io::Errno;

    pub fn path_from_bytes(bytes: Vec<u8>) -> Option<PathBuf> {
        Some(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into())
    }

    pub fn identity(metadata: &Metadata) -> (u64, i64, i64) {
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    }

    /// Whether `path` still names the open file. While that is open, no other can get its number.
    pub fn names(path: &Path, file: &File) -> bool {
        let number = |metadata: Metadata| (metadata.dev(), metadata.ino());
        fs::metadata(path).is_ok_and(|there| file.metadata().is_ok_and(|open| number(open) == number(there)))
    }

    pub fn has_same_owner(a: &Metadata, b: &Metadata) -> bool {
        a.uid() == b.uid()
    }

    pub fn copy_owner(file: &File, model: &Metadata) -> io::Result<()> {
        let own = file.metadata()?;
        if (own.uid(), own.gid()) == (model.uid(), model.gid()) {
            Ok(())
        } else {
            fchown(file, Some(model.uid()), Some(model.gid()))
        }
    }

    pub fn open_to_owner(permissions: std::fs::Permissions) -> std::fs::Permissions {
        use std::os::unix::fs::PermissionsExt;
        PermissionsExt::from_mode(permissions.mode() | 0o600)
    }

    /// Opens a file so that no other handle, in this process or another, has it. The flag is false
    /// on a file system without locks.
    pub fn open_alone(options: &mut OpenOptions, path: &Path) -> io::Result<(File, bool)> {
        let file = options.open(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::ErrorKind::WouldBlock.into()),
            locked => Ok((file, locked.is_ok())),
        }
    }

    /// Java locks with `fcntl`, which `File::try_lock` does not see.
    pub fn lock_like_java(file: &File) -> io::Result<()> {
        match rustix::fs::fcntl_lock(file, rustix::fs::FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::ACCESS) => Err(io::ErrorKind::WouldBlock.into()),
            locked => Ok(locked?),
        }
    }

    /// A process loses an `fcntl` lock when it closes any handle to the file.
    pub fn lock_again(file: &File) -> io::Result<()> {
        lock_like_java(file)
    }

    pub fn is_contended(error: &io::Error) -> bool {
        error.kind() == io::ErrorKind::WouldBlock
    }

    fn is_unsupported(error: &io::Error) -> bool {
        Errno::from_io_error(error).is_some_and(|code| {
            [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL, Errno::NOSYS].contains(&code)
        })
    }

    /// On macOS `sync_all` is `F_FULLFSYNC`, which an SMB share refuses though it takes `fsync`.
    fn or_plain_fsync(synced: io::Result<()>, file: &File) -> io::Result<()> {
        synced.or_else(|error| if is_unsupported(&error) { Ok(rustix::fs::fsync(file)?) } else { Err(error) })
    }

    pub fn sync(file: &File) -> io::Result<()> {
        or_plain_fsync(file.sync_all(), file)
    }

    /// Some network and shared-folder file systems cannot sync a folder at all.
    pub fn sync_folder(folder: &Path) -> io::Result<()> {
        sync(&File::open(folder)?).or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
    }

    #[test]
    fn only_a_refused_kind_of_sync_falls_back() {
        let file = tempfile::tempfile().unwrap();
        assert!(or_plain_fsync(Err(Errno::NOTSUP.into()), &file).is_ok());
        assert!(or_plain_fsync(Err(Errno::IO.into()), &file).is_err());
        assert!(or_plain_fsync(Err(Errno::NOSPC.into()), &file).is_err());
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata, OpenOptions};
    use std::io;
    use std::path::{Path, PathBuf};

    pub fn path_from_bytes(bytes: Vec<u8>) -> Option<PathBuf> {
        String::from_utf8(bytes).ok().map(PathBuf::from)
    }

    /// Stable Rust has no file id on Windows; the length and the time of change remain.
    pub fn identity(_: &Metadata) -> (u64, i64, i64) {
        (0, 0, 0)
    }

    /// Opening and locking are one step here, so the name cannot have moved on in between.
    pub fn names(_: &Path, _: &File) -> bool {
        true
    }

    pub fn has_same_owner(_: &Metadata, _: &Metadata) -> bool {
        true
    }

    /// A new file on Windows takes its access list from the folder.
    pub fn copy_owner(_: &File, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    #[expect(clippy::permissions_set_readonly_false, reason = "only on Unix does it open a file to everyone")]
    pub fn open_to_owner(mut permissions: std::fs::Permissions) -> std::fs::Permissions {
        permissions.set_readonly(false);
        permissions
    }

    pub fn open_alone(options: &mut OpenOptions, path: &Path) -> io::Result<(File, bool)> {
        // `FILE_SHARE_DELETE` alone, which renaming needs.
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::share_mode(options, 4);
        Ok((options.open(path)?, cfg!(windows)))
    }

    /// Both Java and `File::try_lock` use `LockFileEx`.
    pub fn lock_like_java(file: &File) -> io::Result<()> {
        Ok(file.try_lock()?)
    }

    /// The lock belongs to its handle, and cannot be lost.
    pub fn lock_again(_: &File) -> io::Result<()> {
        Ok(())
    }

    pub fn is_contended(error: &io::Error) -> bool {
        const SHARING_VIOLATION: i32 = 32;
        error.kind() == io::ErrorKind::WouldBlock || error.raw_os_error() == Some(SHARING_VIOLATION)
    }

    pub fn sync(file: &File) -> io::Result<()> {
        file.sync_all()
    }

    /// NTFS journals the rename itself.
    pub fn sync_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }
}
