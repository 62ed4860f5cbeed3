//! What every job that changes files shares: previews, locks, backups and the saves themselves.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::listing::{Entry, Source};
use super::{Event, Walk};
use crate::error::{Error, ErrorKind, InFile, Result};
use crate::game::folders::{LEVEL_FILE, is_player_folder, world_of};
use crate::game::level::is_single_players_file;
use crate::region::{RegionWriter, StagedRegion, is_region_name};
use crate::save::{Backup, Staged, Stamp, WorldLock, absolute, is_same_file, output_exists};

/// Where changes go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Destination {
    /// Nowhere: the job only reports what it would do.
    #[default]
    Preview,
    /// Each file that changes is replaced.
    InPlace,
    /// The one input file is written here with the changes. `-` is standard output. Another file
    /// that is there already is refused.
    File(PathBuf),
    /// As `File`, but replacing whatever file is there.
    Overwrite(PathBuf),
}

impl Destination {
    pub(super) fn file(&self) -> Option<&Path> {
        if let Self::File(path) | Self::Overwrite(path) = self { Some(path) } else { None }
    }
}

/// How a job saves. The default is a preview.
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    /// Where changes go.
    pub destination: Destination,
    /// A folder that first gets a copy of each file that will change, under its path in the world.
    /// It may not lie inside an input, and a copy in it is never overwritten.
    pub backup: Option<PathBuf>,
    /// See [`WorldLock::acquire`].
    pub force: bool,
}

impl SaveOptions {
    /// Replaces files, without a backup.
    pub fn in_place() -> Self {
        Self { destination: Destination::InPlace, ..Self::default() }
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
    files: Vec<(PathBuf, NewFile)>,
    /// See [`Summary`].
    pub documents: usize,
    pub bytes: u64,
}

enum NewFile {
    Previewed,
    Printed(Vec<u8>),
    Document(Staged, Option<Stamp>),
    Region(StagedRegion),
}

impl Prepared {
    /// How many files it keeps open.
    pub fn open_files(&self) -> usize {
        self.files.iter().filter(|(_, file)| matches!(file, NewFile::Document(..) | NewFile::Region(_))).count()
    }
}

/// Holds the worlds' locks for as long as a job runs. Any worker may stage files, and the consumer
/// commits them in order.
pub(super) struct Saver<'s> {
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

impl<'s> Saver<'s> {
    /// Refuses the whole job if any of its worlds is in use. `beside` are more folders that it may
    /// write to.
    pub fn begin(walk: &Walk, options: &'s SaveOptions, beside: &[PathBuf]) -> Result<Self> {
        let mut expected = None;
        let targets: Vec<&Path> = match (&options.destination, &walk.entries[..]) {
            (Destination::Preview, _) => Vec::new(),
            (Destination::InPlace, _) if walk.sources().any(Source::is_stdin) => {
                return Err(Error::invalid("standard input cannot be changed in place; name an output file"));
            }
            (Destination::InPlace, _) => {
                // Often a value with a space in it, of which only the first word would be saved.
                if let Some(missing) = walk.inputs.iter().find(|input| !input.exists()) {
                    return Err(
                        Error::new(ErrorKind::Io, "there is no such input, so nothing was changed").in_file(missing)
                    );
                }
                walk.sources().map(|source| &*source.path).chain(walk.inputs.iter().map(PathBuf::as_path)).collect()
            }
            (_, [Entry::Failed(error)]) => return Err(error.clone()),
            (Destination::File(path) | Destination::Overwrite(path), [Entry::Source(source)])
                if source.folder.is_none() =>
            {
                if is_region_name(path) != walk.is_region(source) && (is_region_name(path) || path.exists()) {
                    return Err(Error::invalid(
                        "a region cannot take the place of another kind of file, nor the reverse",
                    )
                    .in_file(path));
                }
                if matches!(options.destination, Destination::File(_))
                    && path.as_os_str() != "-"
                    && !is_same_file(path, &source.path)
                {
                    if path.symlink_metadata().is_ok() {
                        return Err(output_exists(path));
                    }
                    expected = Some(Stamp::MISSING);
                }
                Vec::from_iter((path.as_os_str() != "-").then_some(&**path))
            }
            _ => return Err(Error::invalid("an output file takes exactly one input file")),
        };
        let mut bases: HashSet<_> = beside.iter().map(|folder| absolute(folder)).collect();
        let backup = options.backup.as_deref().map(|folder| {
            match options.destination.file() {
                Some(path) => bases = HashSet::from([Source::named(path).base()]),
                None => bases.extend(walk.sources().map(Source::base)),
            }
            Backup::new(folder, bases.iter().map(PathBuf::as_path), &walk.inputs)
        });
        let backup = backup.transpose()?;
        let mut folders = HashSet::new();
        let needs_lock =
            |path: &&Path| path.is_symlink() || path.is_dir() || folders.insert(path.parent().map(Path::to_owned));
        let locks = targets.into_iter().filter(needs_lock).map(|path| WorldLock::acquire(path, options.force));
        Ok(Self { options, backup, locks: locks.collect::<Result<_>>()?, expected, done: Mutex::default() })
    }

    pub fn is_preview(&self) -> bool {
        self.options.destination == Destination::Preview
    }

    pub fn target<'p>(&'p self, source: &'p Path) -> &'p Path {
        self.options.destination.file().unwrap_or(source)
    }

    fn done(&self) -> MutexGuard<'_, Done> {
        self.done.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn summary(&self) -> Summary {
        self.done().summary
    }

    pub fn count_matches(&self, matches: usize) {
        self.done().summary.matches += matches;
    }

    /// Stages a file in which this many `documents` changed.
    pub fn stage_file(&self, source: &Path, bytes: Vec<u8>, read: Option<Stamp>, documents: usize) -> Result<Prepared> {
        let path = self.target(source).to_owned();
        let file = if self.is_preview() {
            NewFile::Previewed
        } else if path.as_os_str() == "-" {
            NewFile::Printed(bytes)
        } else {
            let staged = Staged::write(&path, None, |out| Ok(out.write_all(&bytes)?)).in_file(&path)?;
            self.backup.iter().try_for_each(|backup| backup.copy(&path, &[]))?;
            NewFile::Document(staged, read.filter(|_| is_same_file(&path, source)).or(self.expected))
        };
        Ok(Prepared { files: vec![(path, file)], documents, bytes: 0 })
    }

    /// Stages regions that belong together, so that none is replaced unless all could be written.
    pub fn stage_regions(
        &self,
        regions: Vec<RegionWriter>,
        delete_if_empty: bool,
        documents: usize,
    ) -> Result<Prepared> {
        if self.target(Path::new("")).as_os_str() == "-" {
            return Err(Error::invalid("a region cannot go to standard output; name a file"));
        }
        let delete_if_empty = delete_if_empty && self.options.destination == Destination::InPlace;
        let stage = |region: RegionWriter| {
            let path = self.target(region.path()).to_owned();
            if self.is_preview() {
                return region.untouched().map(|_| (path, NewFile::Previewed));
            }
            let staged = region.saved_to(&path, self.expected).stage(self.backup.as_ref(), delete_if_empty)?;
            Ok((path, NewFile::Region(staged)))
        };
        Ok(Prepared { files: regions.into_iter().map(stage).collect::<Result<_>>()?, documents, bytes: 0 })
    }

    /// Puts the files in their places, and stops at the first that fails.
    pub fn commit<T>(&self, prepared: Prepared, saved: &mut Vec<Event<T>>) -> Result<()> {
        let confirm_locks = || self.locks.iter().try_for_each(WorldLock::confirm);
        for (path, file) in prepared.files {
            let whole = absolute(&path);
            match file {
                NewFile::Previewed => {}
                NewFile::Printed(bytes) => io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())?,
                NewFile::Document(staged, read) => {
                    confirm_locks().and_then(|()| staged.commit(read).in_file(&path))?;
                    saved.push(Event::Saved(path.clone()));
                }
                NewFile::Region(staged) => {
                    let event = if staged.is_deletion() { Event::Deleted } else { Event::Saved }(path.clone());
                    confirm_locks().and_then(|()| staged.commit())?;
                    saved.push(event);
                }
            }
            let mut done = self.done();
            done.summary.files += 1;
            if whole.ends_with(LEVEL_FILE) || whole.parent().is_some_and(is_player_folder) {
                done.changed.push(path);
            }
        }
        let summary = &mut self.done().summary;
        summary.documents += prepared.documents;
        summary.bytes += prepared.bytes;
        Ok(())
    }

    /// What to say when the job is done.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let files = std::mem::take(&mut self.done().changed);
        let changed: HashSet<_> = files.iter().map(|file| absolute(file)).collect();
        let is_in_vain = move |file: &PathBuf| {
            let file = absolute(file);
            world_of(&file).is_some_and(|world| !changed.contains(&world.join(LEVEL_FILE)))
                && is_single_players_file(&file)
        };
        let why = "in single player the game reads this player from Data.Player in level.dat, which does not change";
        files.into_iter().filter(is_in_vain).map(move |file| format!("{}: warning: {why}", file.display()))
    }
}
