//! The world's `session.lock`.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{absolute, os, paths};
use crate::error::{Error, ErrorKind, InFile, Reason, Result};
use crate::game::folders::{DATABASE, DATABASE_LOCK, LEVEL_FILE, SESSION_LOCK, has_chunk_folder, starts_a_world};
use crate::game::level::last_played;

/// Fills a `session.lock` that was made only to hold the lock, so that any run can remove it.
const PLACEHOLDER: &[u8] = b"nbtkit";

/// Games from 1.16 write this over the start of the file. Older ones hold no lock, and write the
/// time at which they opened the world.
const MODERN_LOCK: &[u8] = "☃".as_bytes();

/// Bukkit saves every five minutes.
pub(crate) const RECENTLY: Duration = Duration::from_secs(6 * 60);

/// A process loses an `fcntl` lock when it closes any handle to the file, so each world's is
/// opened once and shared.
static HELD: Mutex<Vec<Held>> = Mutex::new(Vec::new());

fn held() -> MutexGuard<'static, Vec<Held>> {
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Held {
    world: PathBuf,
    users: usize,
    files: Vec<LockFile>,
}

/// Keeps the game from opening a world, for as long as it lives.
///
/// Every save takes this lock by itself. Take it yourself to hold it across several saves.
#[derive(Debug)]
#[must_use = "the lock ends when this is dropped"]
pub struct WorldLock(Vec<PathBuf>);

impl WorldLock {
    /// Locks every world that `path` lies in: each ancestor with a `level.dat` or a `session.lock`.
    /// A world in use is `Io`.
    ///
    /// Old games hold no lock, so their world counts as in use if it was opened or saved in the last
    /// six minutes. [`acquire_forced`](Self::acquire_forced) does without that guess.
    ///
    /// ```no_run
    /// let _lock = nbtkit::WorldLock::acquire("world")?;
    /// nbtkit::replace_file("world/data/a.snbt", b"{}")?;
    /// nbtkit::replace_file("world/data/b.snbt", b"{}")?;
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    pub fn acquire(path: impl AsRef<Path>) -> Result<Self> {
        Self::take(path.as_ref(), false)
    }

    /// As [`acquire`](Self::acquire), also in an old game's world that was just played. A lock that
    /// is held still counts.
    pub fn acquire_forced(path: impl AsRef<Path>) -> Result<Self> {
        Self::take(path.as_ref(), true)
    }

    pub(crate) fn take(path: &Path, force: bool) -> Result<Self> {
        // A symlink can lead out of one world and into another.
        let routes = [absolute(path), paths::resolve(&paths::follow_links(path).in_file(path)?)];
        let mut lock = Self(Vec::new());
        for folder in routes.iter().flat_map(|route| route.ancestors()) {
            if !starts_a_world(folder) && !folder.join(DATABASE_LOCK).is_file() {
                continue;
            }
            let world = paths::canonical(folder).in_file(folder)?;
            let mut held = held();
            match held.iter_mut().find(|held| held.world == world) {
                Some(held) => held.users += 1,
                None => held.push(Held {
                    files: lock_world(&world, force).in_file(&world)?,
                    world: world.clone(),
                    users: 1,
                }),
            }
            lock.0.push(world);
        }
        Ok(lock)
    }

    /// Makes sure, just before a file is replaced, that no game has taken a lock that this process
    /// lost by reading the lock's file.
    pub(crate) fn confirm(&self) -> Result<()> {
        for held in held().iter().filter(|held| self.0.contains(&held.world)) {
            held.files
                .iter()
                .try_for_each(|lock| os::lock_again(&lock.file))
                .map_err(in_use_or)
                .in_file(&held.world)?;
        }
        Ok(())
    }
}

impl Drop for WorldLock {
    fn drop(&mut self) {
        held().retain_mut(|held| {
            held.users -= self.0.iter().filter(|&world| *world == held.world).count();
            held.users > 0
        });
    }
}

fn lock_world(world: &Path, force: bool) -> Result<Vec<LockFile>> {
    if world.join(DATABASE).is_dir() {
        super::check_not_open(&world.join(DATABASE))?;
    }
    let session = world.join(SESSION_LOCK);
    if has_chunk_folder(world) {
        create_placeholder(&session, world)?;
    }
    // A Bedrock server locks its database instead.
    let paths = [session, world.join(DATABASE_LOCK)].into_iter().filter(|path| path.is_file());
    let files: Vec<_> = paths.map(LockFile::acquire).collect::<Result<_>>()?;
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
    let is_recent = |millis: i64| u128::from(millis.abs_diff(now)) < RECENTLY.as_millis();
    let level = Some(world.join(LEVEL_FILE)).filter(|level| level.is_file());
    let last_saved = || last_played(&fs::read(level.as_ref()?).ok()?);
    let opened = files.first().and_then(LockFile::old_games_time).filter(|_| !force);
    if opened.is_some_and(|opened| is_recent(opened) || last_saved().is_some_and(is_recent)) {
        let why = "the world seems to be in use: it was played in the last six minutes";
        return Err(Error::new(ErrorKind::Io, why).because(Reason::RecentlyPlayed));
    }
    Ok(files)
}

/// Where that fails, the file is there already, or no game could make one either.
fn create_placeholder(path: &Path, world: &Path) -> Result<()> {
    let Ok(mut new) = File::create_new(path) else { return Ok(()) };
    // If this run is killed, the game must still be able to open the file.
    let _ = fs::metadata(world.join(LEVEL_FILE)).map(|model| {
        let _ = os::copy_owner(&new, &model);
        new.set_permissions(os::open_to_owner(model.permissions()))
    });
    new.write_all(PLACEHOLDER).inspect_err(|_| _ = fs::remove_file(path)).in_file(path)
}

struct LockFile {
    file: File,
    path: PathBuf,
    start: Vec<u8>,
}

impl LockFile {
    fn acquire(path: PathBuf) -> Result<Self> {
        let opened = OpenOptions::new().read(true).write(true).open(&path);
        let mut file = match opened {
            Err(error) if !os::is_contended(&error) => return Err(error).in_file(&path),
            other => other.map_err(in_use_or)?,
        };
        os::lock_like_java(&file).map_err(in_use_or)?;
        // Another run may have removed its placeholder after this one opened it.
        if !os::names(&path, &file) {
            return Err(in_use_or(io::ErrorKind::WouldBlock.into()));
        }
        let mut start = Vec::new();
        (&mut file).take(16).read_to_end(&mut start)?;
        Ok(Self { file, path, start })
    }

    fn old_games_time(&self) -> Option<i64> {
        Some(i64::from_be_bytes(self.start[..].try_into().ok()?)).filter(|_| !self.start.starts_with(MODERN_LOCK))
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        if self.start == PLACEHOLDER && os::lock_again(&self.file).is_ok() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn in_use_or(error: io::Error) -> Error {
    if !os::is_contended(&error) {
        return error.into();
    }
    Error::new(ErrorKind::Io, "the world is in use; close the game or stop the server, then run again")
        .because(Reason::InUse)
}
