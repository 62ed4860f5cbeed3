//! What every job that changes files shares: previews, locks, backups and the saves themselves.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::listing::{Entry, Source};
use super::{Event, Walk};
use crate::error::{Error, ErrorKind, InFile, Result};
use crate::game::folders::{LEVEL_FILE, is_player_folder, world_of};
use crate::game::level::is_single_players_file;
use crate::limits::Limits;
use crate::region::{ChunkCompression, Region, RegionWriter, is_region_name};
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

/// What an edit's workers hand to the saver.
pub(super) enum Rewrite {
    Matches(usize),
    Chunk(usize, ChunkCompression, Vec<u8>),
    RegionEnd { entry: usize, region: Arc<Region> },
    File { entry: usize, bytes: Vec<u8>, read: Option<Stamp>, roots: usize },
}

/// The changed chunks of the region that is under way.
#[derive(Default)]
pub(super) struct Waiting {
    chunks: Vec<(usize, ChunkCompression, Vec<u8>)>,
    bytes: usize,
    overflow: Option<Error>,
}

impl Waiting {
    pub fn push(&mut self, slot: usize, codec: ChunkCompression, stream: Vec<u8>, limits: Limits) {
        self.bytes += stream.len();
        self.chunks.push((slot, codec, stream));
        if self.bytes > limits.memory_unit() {
            self.chunks.clear();
            self.overflow =
                Some(limits.too_large().reworded(|why| format!("in the region's changed chunks together, {why}")));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty() && self.overflow.is_none()
    }

    pub fn take(&mut self) -> Result<Vec<(usize, ChunkCompression, Vec<u8>)>> {
        let Self { chunks, overflow, .. } = std::mem::take(self);
        overflow.map_or(Ok(chunks), Err)
    }
}

/// Holds the worlds' locks for as long as a job runs.
pub(super) struct Saver<'s> {
    options: &'s SaveOptions,
    backup: Option<Backup>,
    locks: Vec<WorldLock>,
    /// The state that an output file must still have when it is written.
    expected: Option<Stamp>,
    /// The players' files and each `level.dat` that changed.
    changed: Vec<PathBuf>,
    pub summary: Summary,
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
        Ok(Self {
            options,
            backup,
            locks: locks.collect::<Result<_>>()?,
            expected,
            changed: Vec::new(),
            summary: Summary::default(),
        })
    }

    pub fn is_preview(&self) -> bool {
        self.options.destination == Destination::Preview
    }

    pub fn target<'p>(&'p self, source: &'p Path) -> &'p Path {
        self.options.destination.file().unwrap_or(source)
    }

    fn confirm_locks(&self) -> Result<()> {
        self.locks.iter().try_for_each(WorldLock::confirm)
    }

    pub fn save_file<T>(&mut self, source: &Path, bytes: &[u8], read: Option<Stamp>) -> Result<Option<Event<T>>> {
        let path = self.target(source).to_owned();
        let mut event = None;
        if path.as_os_str() == "-" && !self.is_preview() {
            std::io::stdout().write_all(bytes).and_then(|()| std::io::stdout().flush())?;
        } else if !self.is_preview() {
            let read = read.filter(|_| is_same_file(&path, source)).or(self.expected);
            let staged = Staged::write(&path, None, |out| Ok(out.write_all(bytes)?)).in_file(&path)?;
            self.backup.iter().try_for_each(|backup| backup.copy(&path, &[]))?;
            self.confirm_locks()?;
            staged.commit(read).in_file(&path)?;
            event = Some(Event::Saved(path));
        }
        self.summary.files += 1;
        let whole = absolute(self.target(source));
        if whole.ends_with(LEVEL_FILE) || whole.parent().is_some_and(is_player_folder) {
            self.changed.push(self.target(source).to_owned());
        }
        Ok(event)
    }

    /// What to say when the job is done.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let changed: HashSet<_> = self.changed.iter().map(|file| absolute(file)).collect();
        let is_in_vain = move |file: &&PathBuf| {
            let file = absolute(file);
            world_of(&file).is_some_and(|world| !changed.contains(&world.join(LEVEL_FILE)))
                && is_single_players_file(&file)
        };
        let why = "in single player the game reads this player from Data.Player in level.dat, which does not change";
        self.changed.iter().filter(is_in_vain).map(move |file| format!("{}: warning: {why}", file.display()))
    }

    /// Saves regions that belong together, in order. None is replaced unless all could be written.
    pub fn save_regions<T>(
        &mut self,
        regions: Vec<RegionWriter>,
        delete_if_empty: bool,
        saved: &mut Vec<Event<T>>,
    ) -> Result<()> {
        if self.is_preview() {
            regions.iter().try_for_each(|region| region.untouched().map(drop))?;
            self.summary.files += regions.len();
            return Ok(());
        }
        if self.target(Path::new("")).as_os_str() == "-" {
            return Err(Error::invalid("a region cannot go to standard output; name a file"));
        }
        let delete_if_empty = delete_if_empty && self.options.destination == Destination::InPlace;
        let stage = |region: RegionWriter| {
            let target = self.target(region.path()).to_owned();
            region.saved_to(&target, self.expected).stage(self.backup.as_ref(), delete_if_empty)
        };
        for staged in regions.into_iter().map(stage).collect::<Result<Vec<_>>>()? {
            let event = if staged.is_deletion() { Event::Deleted } else { Event::Saved }(staged.path.clone());
            self.confirm_locks()?;
            staged.commit()?;
            self.summary.files += 1;
            saved.push(event);
        }
        Ok(())
    }
}
