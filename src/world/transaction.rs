//! What every job that changes files shares: previews, locks, backups and the saves themselves.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use super::listing::Listed;
use super::pool::lock;
use super::source::Source;
use super::{Event, Note, Walk};
use crate::error::{Error, ErrorKind, Result};
use crate::game::files::{is_player_file, is_region_name};
use crate::game::folders::{LEVEL_FILE, is_inside_a_world, world_of};
use crate::game::level::{single_player, uuid_of};
use crate::save::{Backup, Stamp, WorldLock, absolute, canonical, is_same_file, output_exists};
use crate::store::leveldb::check_at_rest;
use crate::store::{Committed, Rewrite, StagedStore, Target, read_if_present};
use crate::view::NbtRef;

/// Where changes go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// Nowhere: the job only reports what it would do.
    #[default]
    Preview,
    /// Each file that changes is replaced.
    InPlace,
    /// The one input file is written here with the changes. Another file
    /// that is there already is refused.
    File(PathBuf),
    /// As `File`, but replacing whatever file is there.
    Overwrite(PathBuf),
    /// The one input file, with the changes, goes to the consumer as [`Event::Bytes`].
    Bytes,
}

impl Destination {
    /// Whether the changes go into a copy of the one input.
    pub(super) fn is_copy(&self) -> bool {
        !matches!(self, Self::Preview | Self::InPlace)
    }

    fn file(&self) -> Option<&Path> {
        if let Self::File(path) | Self::Overwrite(path) = self { Some(path) } else { None }
    }
}

/// How a job saves. The default is a preview.
///
/// ```
/// use nbtkit::world::SaveOptions;
///
/// let save = SaveOptions { backup: Some("before".into()), ..SaveOptions::in_place() };
/// ```
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    /// Where changes go.
    pub destination: Destination,
    /// A folder that first gets a copy of each file that will change, under its path in the world.
    /// It may not lie inside an input, and a copy in it is never overwritten. [`Undo`](super::Undo) takes
    /// the run back.
    pub backup: Option<PathBuf>,
    /// See [`WorldLock::acquire_forced`].
    pub force: bool,
}

impl SaveOptions {
    /// Replaces files, without a backup.
    #[must_use]
    pub fn in_place() -> Self {
        Self { destination: Destination::InPlace, ..Self::default() }
    }

    /// Whether the backup's folder exists inside a world, whose later walks would then include it.
    #[must_use]
    pub fn has_backup_inside_a_world(&self) -> bool {
        self.backup.as_ref().and_then(|folder| canonical(folder).ok()).is_some_and(|real| is_inside_a_world(&real))
    }
}

/// What a job changed, or in a preview would change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The results of an edit's path, changed or not; the chunks that another job chose.
    pub matches: usize,
    /// The chunks and roots that change. Pruning counts a chunk's terrain, entities and poi as one.
    pub documents: usize,
    /// The files that change, without `.mcc` files.
    pub files: usize,
    /// The bytes that pruned chunks took on disk.
    pub bytes: u64,
}

/// New files that belong together, written and synced. Dropped, they change nothing.
#[derive(Default)]
pub(super) struct Prepared {
    /// In the order in which they take their places.
    files: Vec<StagedStore>,
    /// See [`Summary`].
    pub documents: usize,
    pub bytes: u64,
    pub on_commit: Option<OnCommit>,
}

pub(super) type OnCommit = Box<dyn FnOnce() + Send>;

impl Prepared {
    /// How many files it keeps open.
    pub fn open_files(&self) -> usize {
        self.files.iter().filter(|file| file.keeps_a_file_open()).count()
    }
}

/// Holds the worlds' locks for as long as a job runs. Any worker may stage files, and the consumer
/// commits them in order.
pub(super) struct Transaction<'s> {
    options: &'s SaveOptions,
    backup: Option<Backup>,
    locks: Vec<WorldLock>,
    /// The state that an output file must still have when it is written.
    expected: Option<Stamp>,
    done: Mutex<Done>,
}

#[derive(Default)]
struct Done {
    summary: Summary,
    /// The players' files and each `level.dat` that changed.
    changed: Vec<PathBuf>,
}

impl<'s> Transaction<'s> {
    /// Refuses the whole job if any of its worlds is in use. `beside` are more folders that it may
    /// write to.
    pub fn run(
        walk: &Walk,
        options: &'s SaveOptions,
        beside: &[PathBuf],
        job: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Summary> {
        let transaction = Self::begin(walk, options, beside)?;
        walk.settings.stop.forgive(job(&transaction)).and_then(|()| transaction.finish())
    }

    /// For a job without a walk, which changes these files with what it reads
    /// in the folder `input`.
    pub fn of_files(options: &'s SaveOptions, files: &[&Path], input: &Path) -> Result<Self> {
        if options.destination.is_copy() {
            return Err(Error::invalid("whole files are restored in place, and not to an output file"));
        }
        if let Some(folder) = options.backup.as_ref().filter(|folder| is_same_file(folder, input)) {
            return Err(Error::invalid("this is the backup that is restored; choose another folder").in_file(folder));
        }
        let bases: HashSet<_> = files.iter().map(|file| Source::named(file).base()).collect();
        let new_backup = |folder| Backup::new(folder, bases.iter().map(PathBuf::as_path), &[input.to_owned()]);
        let backup = options.backup.as_deref().map(new_backup).transpose()?;
        let targets = if options.destination == Destination::Preview { &[] } else { files };
        Self::locking(targets, options, backup, None)
    }

    pub fn finish(&self) -> Result<Summary> {
        self.backup.iter().try_for_each(Backup::finish).map(|()| self.summary())
    }

    fn begin(walk: &Walk, options: &'s SaveOptions, beside: &[PathBuf]) -> Result<Self> {
        let mut expected = None;
        let targets: Vec<&Path> = match (&options.destination, &walk.listed[..]) {
            (Destination::Preview, _) => Vec::new(),
            (Destination::InPlace, _) if walk.sources().any(|source| source.input.is_stream()) => {
                return Err(Error::invalid(
                    "a stream, such as standard input, cannot be changed in place; name an output file",
                ));
            }
            (Destination::InPlace, _) if walk.sources().any(|source| source.input.is_in_archive()) => {
                return Err(Error::invalid("an archive is never written; unpack it, and change the folder"));
            }
            (Destination::InPlace, _) => {
                let mut databases = walk.sources().filter(|source| source.is_database && !options.force);
                databases.try_for_each(|database| check_at_rest(&database.path))?;
                // Often a value with a space in it, of which only the first word would be saved.
                if let Some(missing) = walk.input_paths().find(|input| !input.exists()) {
                    return Err(
                        Error::new(ErrorKind::Io, "there is no such input, so nothing was changed").in_file(missing)
                    );
                }
                walk.sources().map(|source| &*source.path).chain(walk.input_paths()).collect()
            }
            (_, [Listed::Failed(error)]) => return Err(error.clone()),
            (Destination::Bytes, [Listed::Source(source)]) if source.folder.is_none() => Vec::new(),
            (Destination::File(path) | Destination::Overwrite(path), [Listed::Source(source)])
                if source.folder.is_none() =>
            {
                if is_region_name(path) != walk.is_region(source) && (is_region_name(path) || path.exists()) {
                    return Err(Error::invalid(
                        "a region cannot take the place of another kind of file, nor the reverse",
                    )
                    .in_file(path));
                }
                if matches!(options.destination, Destination::File(_))
                    && (source.input.is_stream() || !is_same_file(path, &source.path))
                {
                    if path.symlink_metadata().is_ok() {
                        return Err(output_exists(path));
                    }
                    expected = Some(Stamp::MISSING);
                }
                vec![&**path]
            }
            _ => return Err(Error::invalid("an output file takes exactly one input file")),
        };
        let mut bases: HashSet<_> = beside.iter().map(|folder| absolute(folder)).collect();
        let backup = options.backup.as_deref().map(|folder| {
            match options.destination.file() {
                Some(path) => bases = HashSet::from([Source::named(path).base()]),
                None => bases.extend(walk.sources().map(Source::base)),
            }
            Backup::new(
                folder,
                bases.iter().map(PathBuf::as_path),
                &Vec::from_iter(walk.input_paths().map(Path::to_owned)),
            )
        });
        Self::locking(&targets, options, backup.transpose()?, expected)
    }

    fn locking(
        targets: &[&Path],
        options: &'s SaveOptions,
        backup: Option<Backup>,
        expected: Option<Stamp>,
    ) -> Result<Self> {
        let mut folders = HashSet::new();
        let needs_lock =
            |path: &&Path| path.is_symlink() || path.is_dir() || folders.insert(path.parent().map(Path::to_owned));
        let locks = targets.iter().copied().filter(needs_lock).map(|path| WorldLock::take(path, options.force));
        Ok(Self { options, backup, locks: locks.collect::<Result<_>>()?, expected, done: Mutex::default() })
    }

    pub fn is_preview(&self) -> bool {
        self.options.destination == Destination::Preview
    }

    pub fn target<'p>(&'p self, source: &'p Path) -> &'p Path {
        self.options.destination.file().unwrap_or(source)
    }

    fn done(&self) -> MutexGuard<'_, Done> {
        lock(&self.done)
    }

    pub fn summary(&self) -> Summary {
        self.done().summary
    }

    pub fn count_matches(&self, matches: usize) {
        self.done().summary.matches += matches;
    }

    /// Stages stores that belong together, so that none is replaced unless all could be written. This
    /// many `documents` change in them.
    pub fn stage(&self, rewrites: impl IntoIterator<Item = Rewrite>, documents: usize) -> Result<Prepared> {
        let target = match &self.options.destination {
            Destination::Preview => Target::Nowhere,
            Destination::Bytes => Target::Memory,
            other => Target::Disk { copy: other.file(), expected: self.expected, backup: self.backup.as_ref() },
        };
        let files = rewrites.into_iter().map(|rewrite| rewrite.stage(&target)).collect::<Result<_>>()?;
        Ok(Prepared { files, documents, ..Prepared::default() })
    }

    /// Puts the files in their places, and stops at the first that fails.
    pub fn commit<T>(&self, prepared: Prepared, saved: &mut Vec<Event<T>>) -> Result<()> {
        for file in prepared.files {
            self.locks.iter().try_for_each(WorldLock::confirm)?;
            let (path, whole) = (file.path.clone(), absolute(&file.path));
            saved.extend(match file.commit()? {
                Committed::Nothing => None,
                Committed::Bytes(bytes) => Some(Event::Bytes(bytes)),
                Committed::Saved => Some(Event::Saved(path.clone())),
                Committed::Deleted => Some(Event::Deleted(path.clone())),
            });
            self.backup.iter().try_for_each(|backup| backup.committed(&path))?;
            let mut done = self.done();
            done.summary.files += 1;
            if whole.ends_with(LEVEL_FILE) || is_player_file(&whole) {
                done.changed.push(path);
            }
        }
        prepared.on_commit.into_iter().for_each(|then| then());
        let summary = &mut self.done().summary;
        summary.documents += prepared.documents;
        summary.bytes += prepared.bytes;
        Ok(())
    }

    /// What to say when the job is done.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let files = std::mem::take(&mut self.done().changed);
        let changed: HashSet<_> = files.iter().map(|file| absolute(file)).collect();
        let is_in_vain = move |file: &PathBuf| {
            let file = absolute(file);
            let Some(level) = world_of(&file).map(|world| world.join(LEVEL_FILE)) else { return false };
            let in_level = || uuid_in(&level, |root| uuid_of(single_player(root)?));
            !changed.contains(&level)
                && is_player_file(&file)
                && in_level().is_some_and(|uuid| uuid_in(&file, uuid_of) == Some(uuid))
        };
        files.into_iter().filter(is_in_vain).map(Note::ShadowedPlayer)
    }
}

fn uuid_in(file: &Path, find: fn(NbtRef<'_>) -> Option<u128>) -> Option<u128> {
    let mut uuid = None;
    let read = read_if_present(file, &mut |root| {
        uuid = find(root);
        Ok(())
    });
    read.ok().and(uuid)
}
