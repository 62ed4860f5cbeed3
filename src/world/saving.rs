//! What every job that changes files shares: previews, locks, backups and the saves themselves.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::listing::{Entry, Source};
use super::{Event, Walk};
use crate::error::{Error, ErrorKind, InFile, Result};
use crate::region::{ChunkCompression, Region, RegionWriter, is_region_name};
use crate::save::{Backup, Staged, Stamp, WorldLock, absolute};

/// Where changes go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Destination {
    /// Nowhere: the job only reports what it would do.
    #[default]
    Preview,
    /// Each file that changes is replaced.
    InPlace,
    /// The one input file is written here with the changes. `-` is standard output.
    File(PathBuf),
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

/// Holds the worlds' locks for as long as a job runs.
pub(super) struct Saver<'s> {
    options: &'s SaveOptions,
    backup: Option<Backup>,
    _locks: Vec<WorldLock>,
    pub summary: Summary,
}

impl<'s> Saver<'s> {
    /// Refuses the whole job if any of its worlds is in use. `beside` are more folders that it may
    /// write to.
    pub fn begin(walk: &Walk, options: &'s SaveOptions, beside: &[PathBuf]) -> Result<Self> {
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
            (Destination::File(_), [Entry::Failed(error)]) => return Err(error.clone()),
            (Destination::File(path), [Entry::Source(source)]) if source.folder.is_none() => {
                if is_region_name(path) != walk.is_region(source) && (is_region_name(path) || path.exists()) {
                    return Err(Error::invalid(
                        "a region cannot take the place of another kind of file, nor the reverse",
                    )
                    .in_file(path));
                }
                Vec::from_iter((path.as_os_str() != "-").then_some(&**path))
            }
            (Destination::File(_), _) => return Err(Error::invalid("an output file takes exactly one input file")),
        };
        let mut bases: HashSet<_> = beside.iter().map(|folder| absolute(folder)).collect();
        let backup = options.backup.as_deref().map(|folder| {
            match &options.destination {
                Destination::File(path) => bases = HashSet::from([Source::named(path).base()]),
                _ => bases.extend(walk.sources().map(Source::base)),
            }
            Backup::new(folder, bases.iter().map(PathBuf::as_path), &walk.inputs)
        });
        let backup = backup.transpose()?;
        let mut folders = HashSet::new();
        let needs_lock =
            |path: &&Path| path.is_symlink() || path.is_dir() || folders.insert(path.parent().map(Path::to_owned));
        let locks = targets.into_iter().filter(needs_lock).map(|path| WorldLock::acquire(path, options.force));
        Ok(Self { options, backup, _locks: locks.collect::<Result<_>>()?, summary: Summary::default() })
    }

    pub fn is_preview(&self) -> bool {
        self.options.destination == Destination::Preview
    }

    pub fn target<'p>(&'p self, source: &'p Path) -> &'p Path {
        if let Destination::File(path) = &self.options.destination { path } else { source }
    }

    pub fn save_file<T>(&mut self, source: &Path, bytes: &[u8], read: Option<Stamp>) -> Result<Option<Event<T>>> {
        let path = self.target(source).to_owned();
        let mut event = None;
        if path.as_os_str() == "-" && !self.is_preview() {
            std::io::stdout().write_all(bytes).and_then(|()| std::io::stdout().flush())?;
        } else if !self.is_preview() {
            let read = read.filter(|_| absolute(&path) == absolute(source));
            let staged = Staged::write(&path, None, |out| Ok(out.write_all(bytes)?)).in_file(&path)?;
            self.backup.iter().try_for_each(|backup| backup.copy(&path))?;
            staged.commit(read).in_file(&path)?;
            event = Some(Event::Saved(path));
        }
        self.summary.files += 1;
        Ok(event)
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
        let stage = |region: RegionWriter| region.stage(self.backup.as_ref(), delete_if_empty);
        for staged in regions.into_iter().map(stage).collect::<Result<Vec<_>>>()? {
            let event = if staged.is_deletion() { Event::Deleted } else { Event::Saved }(staged.path.clone());
            staged.commit()?;
            self.summary.files += 1;
            saved.push(event);
        }
        Ok(())
    }
}
