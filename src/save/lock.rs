//! The world's `session.lock`.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::staged::copy_access;
use crate::error::{Error, ErrorKind, InFile, Result};
use crate::file::{NbtReadOptions, Reader};

/// Fills a `session.lock` that was made only to hold the lock, so that any run can remove it.
const PLACEHOLDER: &[u8] = b"nbtkit";

/// Games before 1.16 hold no lock, and write an 8-byte time to the file.
const OLD_LOCK_LEN: u64 = 8;
const RECENTLY: Duration = Duration::from_secs(120);

/// A process loses an `fcntl` lock when it closes any handle to the file, so each world's is
/// opened once and shared.
static HELD: Mutex<Vec<Held>> = Mutex::new(Vec::new());

struct Held {
    world: PathBuf,
    users: usize,
    _files: Vec<LockFile>,
}

/// Keeps the game from opening a world, for as long as it lives.
///
/// Every save takes this lock by itself. Take it yourself to hold it across several saves.
#[derive(Debug)]
pub struct WorldLock(Vec<PathBuf>);

impl WorldLock {
    /// Locks the world that `path` lies in, if any: its nearest ancestor with a `level.dat`. A
    /// world in use is `Io`.
    ///
    /// Old games hold no lock, so their world counts as in use if it was played in the last two
    /// minutes. `force` overrides only that guess.
    pub fn acquire(path: impl AsRef<Path>, force: bool) -> Result<Self> {
        let path = path.as_ref();
        let mut lock = Self(Vec::new());
        // A symlink can lead out of one world and into another.
        for route in [Some(absolute(path)), fs::canonicalize(path).ok()].into_iter().flatten() {
            let Some(world) = world_of(&route) else { continue };
            let world = fs::canonicalize(world).in_file(world)?;
            let mut held = HELD.lock().unwrap_or_else(PoisonError::into_inner);
            match held.iter_mut().find(|held| held.world == world) {
                Some(held) => held.users += 1,
                None => held.push(Held {
                    _files: lock_world(&world, force).in_file(&world)?,
                    world: world.clone(),
                    users: 1,
                }),
            }
            lock.0.push(world);
        }
        Ok(lock)
    }
}

impl Drop for WorldLock {
    fn drop(&mut self) {
        HELD.lock().unwrap_or_else(PoisonError::into_inner).retain_mut(|held| {
            held.users -= self.0.iter().filter(|&world| *world == held.world).count();
            held.users > 0
        });
    }
}

/// The absolute path, with `..` resolved but the symlinks after it kept.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    // The folder above a bare name is the empty path, which `std::path::absolute` refuses.
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let last_dots = path.ancestors().find(|ancestor| ancestor.components().next_back() == Some(Component::ParentDir));
    let resolved = last_dots.and_then(|dots| {
        // The folder before the dots may not exist yet.
        let above = fs::canonicalize(dots).ok().or_else(|| Some(absolute(dots.parent()?).parent()?.to_owned()))?;
        Some(above.join(path.strip_prefix(dots).ok()?))
    });
    resolved.unwrap_or(path)
}

/// The nearest folder with a `level.dat`, from an absolute path upward.
pub(crate) fn world_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join("level.dat").is_file())
}

fn lock_world(world: &Path, force: bool) -> Result<Vec<LockFile>> {
    let session = world.join("session.lock");
    let is_old = fs::metadata(&session).is_ok_and(|metadata| metadata.len() == OLD_LOCK_LEN);
    // A Bedrock server locks its database instead.
    let bedrock = Some(world.join("db/LOCK")).filter(|path| path.is_file());
    let files = [Some(session), bedrock]
        .into_iter()
        .flatten()
        .map(|path| LockFile::acquire(path, world))
        .collect::<Result<_>>()?;
    if is_old && !force && was_played_recently(world) {
        let why = "the world seems to be in use: it was played in the last two minutes; close the game, or use --force";
        return Err(Error::new(ErrorKind::Io, why));
    }
    Ok(files)
}

fn was_played_recently(world: &Path) -> bool {
    let mut reader = Reader::new(NbtReadOptions::any());
    let root = reader.read_file(world.join("level.dat")).and_then(|level| level.root());
    let last_played = root.ok().and_then(|root| root.get("Data")?.get("LastPlayed")?.as_long());
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
    last_played.is_some_and(|millis| u128::from(millis.abs_diff(now)) < RECENTLY.as_millis())
}

struct LockFile {
    _file: File,
    placeholder: Option<PathBuf>,
}

impl LockFile {
    fn acquire(path: PathBuf, world: &Path) -> Result<Self> {
        let in_use =
            || Error::new(ErrorKind::Io, "the world is in use; close the game or stop the server, then run again");
        if let Ok(mut new) = File::create_new(&path) {
            // If this run is killed, the game must still be able to open the file.
            let _ = fs::metadata(world.join("level.dat")).map(|model| copy_access(&new, &model));
            new.write_all(PLACEHOLDER).inspect_err(|_| _ = fs::remove_file(&path))?;
        }
        let opened = OpenOptions::new().read(true).write(true).open(&path);
        let mut file =
            opened.map_err(|error| if is_contended(&error) { in_use() } else { Error::from(error).in_file(&path) })?;
        try_lock(&file).map_err(|error| {
            if is_contended(&error) || error.kind() == io::ErrorKind::PermissionDenied {
                in_use()
            } else {
                error.into()
            }
        })?;
        let mut content = Vec::new();
        (&mut file).take(16).read_to_end(&mut content)?;
        Ok(Self { _file: file, placeholder: (content == PLACEHOLDER).then_some(path) })
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        if let Some(path) = &self.placeholder {
            let _ = fs::remove_file(path);
        }
    }
}

fn is_contended(error: &io::Error) -> bool {
    const WINDOWS_SHARING_VIOLATION: i32 = 32;
    error.kind() == io::ErrorKind::WouldBlock
        || (cfg!(windows) && error.raw_os_error() == Some(WINDOWS_SHARING_VIOLATION))
}

/// Java locks with `fcntl`, which `File::try_lock` does not see.
#[cfg(unix)]
fn try_lock(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fcntl_lock(file, rustix::fs::FlockOperation::NonBlockingLockExclusive)?)
}

/// On Windows both Java and `File::try_lock` use `LockFileEx`.
#[cfg(not(unix))]
fn try_lock(file: &File) -> io::Result<()> {
    Ok(file.try_lock()?)
}
