//! Writes a region anew, with its `.mcc` files, so that a crash leaves each chunk old or new.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::layout::{Placed, write_region};
use super::prefix::{Prefix, needs_external};
use super::stored::{recompress, timestamp_now};
use super::{CELLS, ChunkCompression, ChunkPos, Region, StoredChunk, origin_in_name};
use crate::error::{Error, InFile, Reason, Result};
use crate::file::{NbtReadOptions, Reader};
use crate::game::files::hides_older_region;
use crate::save::{
    Backup, Staged, Stamp, WorldLock, absolute, check_removable, is_same_file, output_exists, remove_file,
};

/// Changes to a region, which [`save`](Self::save) writes all at once.
///
/// Untouched chunks keep their sectors' bytes and their timestamps, readable or not. The new file
/// is padded, and has no gaps or overlaps.
///
/// ```no_run
/// use nbtkit::region::{ChunkCompression, ChunkPos, RegionWriter};
///
/// let mut region = RegionWriter::open("world/region/r.0.0.mca")?;
/// region.set_chunk(ChunkPos::new(3, 4), std::fs::read("chunk.nbt")?, ChunkCompression::Zlib)?;
/// region.remove_chunk(ChunkPos::new(0, 0))?;
/// region.save()?;
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[must_use = "nothing is written before `save`"]
pub struct RegionWriter {
    old: Arc<Region>,
    path: PathBuf,
    /// The state in which a file other than the old one must be, if it matters.
    expected: Option<Stamp>,
    /// `None` removes the chunk.
    changes: BTreeMap<usize, Option<NewChunk>>,
}

struct NewChunk {
    codec: ChunkCompression,
    stream: Vec<u8>,
    timestamp: u32,
}

impl fmt::Debug for RegionWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RegionWriter").field("path", &self.path).field("changes", &self.changes.len()).finish()
    }
}

/// Whether a region that has lost its last chunk stays as a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WhenEmpty {
    Keep,
    Delete,
}

/// Every new file of a save, synced and waiting to be renamed.
pub(crate) struct StagedRegion {
    path: PathBuf,
    read: Option<Stamp>,
    externals: Vec<(PathBuf, Staged)>,
    region: Staged,
    /// The `.mcc` files that the new region has no use for, by cell.
    obsolete: Vec<(usize, PathBuf)>,
}

/// The names of `.mcc` files do not say whose they are, so a copy beside its region sees the region's.
pub(super) fn is_copy_beside_its_region(path: &Path) -> bool {
    let own_name = origin_in_name(path).unwrap_or_default().region_file_name();
    !path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&own_name)) && path.with_file_name(own_name).exists()
}

pub(super) fn shared_externals() -> Error {
    Error::invalid("the copy would share .mcc files with the original; keep it in another folder")
}

impl RegionWriter {
    /// Starts from the region at `path`, or from an empty one if there is no such file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match Region::open(path) {
            Err(error) if error.io_kind() == Some(io::ErrorKind::NotFound) => {
                Ok(Self::anew(path, Some(Stamp::MISSING)))
            }
            opened => Ok(Self::over(Arc::new(opened?), path)),
        }
    }

    /// Starts from nothing, in place of the file that `read` saw.
    pub(crate) fn anew(path: &Path, read: Option<Stamp>) -> Self {
        Self::over(Arc::new(Region { stamp: read, ..Region::empty().named(path) }), path)
    }

    /// Saves to `path`, which need not be where `old` came from.
    pub(crate) fn over(old: Arc<Region>, path: &Path) -> Self {
        Self { old, path: path.to_owned(), expected: None, changes: BTreeMap::new() }
    }

    pub(crate) fn saved_to(self, path: &Path, expected: Option<Stamp>) -> Self {
        Self { path: path.to_owned(), expected, ..self }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn old(&self) -> &Region {
        &self.old
    }

    /// Adds or replaces a chunk. `nbt` is one uncompressed Java root compound, which is checked.
    pub fn set_chunk(&mut self, position: ChunkPos, nbt: Vec<u8>, compression: ChunkCompression) -> Result<()> {
        let cell = self.old.cell(position)?;
        let chunk = StoredChunk::compress(nbt, compression).map_err(|error| self.old.blame(Some(cell), error))?;
        self.set_stream(cell, compression, chunk.bytes);
        Ok(())
    }

    pub(crate) fn set_stream(&mut self, cell: usize, codec: ChunkCompression, stream: Vec<u8>) {
        self.set_stream_saved_at(cell, codec, stream, timestamp_now());
    }

    pub(crate) fn set_stream_saved_at(
        &mut self,
        cell: usize,
        codec: ChunkCompression,
        stream: Vec<u8>,
        timestamp: u32,
    ) {
        self.changes.insert(cell, Some(NewChunk { codec, stream, timestamp }));
    }

    /// Removes a chunk, if it is there.
    pub fn remove_chunk(&mut self, position: ChunkPos) -> Result<()> {
        self.remove_cell(self.old.cell(position)?);
        Ok(())
    }

    pub(crate) fn remove_cell(&mut self, cell: usize) {
        self.changes.insert(cell, None);
    }

    /// Replaces the file, as [`replace_file`](crate::replace_file) does.
    ///
    /// It fails, and changes nothing, if the file changed since it was opened, or if the bytes of
    /// an untouched chunk cannot be located.
    pub fn save(self) -> Result<()> {
        let lock = WorldLock::acquire(&self.path)?;
        let staged = self.stage(None, WhenEmpty::Keep)?;
        lock.confirm().and_then(|()| staged.commit())
    }

    /// The untouched chunks, or the refusal that a save would end in.
    pub(crate) fn untouched(&self) -> Result<Vec<(usize, Prefix)>> {
        let refusal = |cell, error: Error| {
            let error = error.reworded(|why| format!("{why}, so the region was not rewritten"));
            self.old.blame(Some(cell), error.because(Reason::LostChunk))
        };
        self.old.read_prefixes(0..CELLS);
        let cells = self.old.cells(0..CELLS).filter(|cell| !self.changes.contains_key(cell));
        cells.map(|cell| Ok((cell, self.old.prefix(cell).map_err(|error| refusal(cell, error))?))).collect()
    }

    /// Makes the backups and writes every new file, but replaces none yet.
    pub(crate) fn stage(mut self, backup: Option<&Backup>, when_empty: WhenEmpty) -> Result<StagedRegion> {
        let path = self.path.clone();
        let in_place = self.old.path.as_deref().is_some_and(|old| is_same_file(old, &path));
        let read = if in_place { self.old.stamp.or(self.expected) } else { self.expected };
        read.map_or(Ok(()), |stamp| stamp.check(&path))?;
        let origin = origin_in_name(&path).unwrap_or_default();
        let external_path = |cell| path.with_file_name(origin.at_cell(cell).external_file_name());
        let is_copy = is_copy_beside_its_region(&path);
        let (old, untouched) = (Arc::clone(&self.old), self.untouched()?);
        let old_prefix = |cell| old.prefix(cell).ok().filter(|_| old.has(cell));
        for (&cell, chunk) in &mut self.changes {
            if let (Some(chunk), Some(stub)) = (chunk, old_prefix(cell).filter(|prefix| prefix.is_external)) {
                chunk.match_stub(stub)?;
            }
        }

        let mut reader = Reader::new(NbtReadOptions::any());
        let mut entries: Vec<_> =
            untouched.iter().map(|&(cell, prefix)| Placed::untouched(&old, cell, prefix, &mut reader)).collect();
        let (mut streams, mut obsolete) = (Vec::new(), Vec::new());
        for (&cell, chunk) in &self.changes {
            let was = old_prefix(cell);
            let was_long = was.is_some_and(|was| was.is_long(old.place(cell)));
            let is_external = chunk.as_ref().is_some_and(|chunk| needs_external(chunk.stream.len()) && !was_long);
            if in_place && !is_copy && !is_external && was.is_some_and(|was| was.is_external) {
                obsolete.push((cell, external_path(cell)));
            }
            let Some(NewChunk { codec, stream, timestamp }) = chunk else { continue };
            entries.push(Placed::new(cell, *timestamp, *codec, (!is_external).then_some(stream)));
            streams.extend(is_external.then(|| (external_path(cell), stream)));
        }

        obsolete.iter().try_for_each(|(_, file)| check_removable(file))?;
        // The claim on the region comes first, since it stands for one on each of its `.mcc` files.
        let region = if entries.is_empty() && when_empty == WhenEmpty::Delete && !hides_older_region(&path) {
            check_removable(&path).and_then(|()| Staged::removal(&path))
        } else {
            Staged::write(&path, None, |out| write_region(out, &old, &mut entries))
        };
        let region = region.in_file(&path)?;
        let stage_external = |file: PathBuf, bytes: &[u8]| {
            let staged = Staged::write(&file, Some(&path), |out| Ok(out.write_all(bytes)?)).in_file(&file)?;
            Ok::<_, Error>((file, staged.closed()))
        };
        let mut externals: Vec<_> =
            streams.into_iter().map(|(file, stream)| stage_external(file, stream)).collect::<Result<_>>()?;
        for &(cell, _) in untouched.iter().filter(|(_, prefix)| prefix.is_external && !in_place) {
            let stored = old.load(cell, &mut reader).map_err(|error| old.blame(Some(cell), error))?;
            externals.push(stage_external(external_path(cell), stored.stream(&reader))?);
        }
        let shares_externals = |(file, _): &(PathBuf, Staged)| {
            (0..CELLS).filter_map(|cell| old.external_path(cell)).any(|own| absolute(&own) == absolute(file))
        };
        if (is_copy && !externals.is_empty()) || (!in_place && externals.iter().any(shares_externals)) {
            return Err(shared_externals().in_file(&path));
        }
        if let Some((file, _)) =
            externals.iter().find(|(file, _)| self.expected == Some(Stamp::MISSING) && file.exists())
        {
            return Err(output_exists(file));
        }
        if let Some(backup) = backup {
            // Untouched external chunks go too, so that the copy is a whole region.
            let was_external = old.cells(0..CELLS).filter(|&cell| old_prefix(cell).is_some_and(|was| was.is_external));
            let replaced = externals.iter().map(|(file, _)| file.clone());
            backup.copy(&path, &was_external.map(external_path).chain(replaced).collect::<Vec<_>>())?;
        }
        Ok(StagedRegion { read, path, externals, region, obsolete })
    }
}

impl NewChunk {
    /// A `.mcc` file is replaced before its stub. If both are to stay readable in between, they must
    /// agree on the compression.
    fn match_stub(&mut self, stub: Prefix) -> Result<()> {
        let Some(codec) = stub.codec().ok().filter(|&codec| codec != self.codec && needs_external(self.stream.len()))
        else {
            return Ok(());
        };
        (self.stream, self.codec) = (recompress(&self.stream, self.codec, codec)?, codec);
        Ok(())
    }
}

impl StagedRegion {
    pub fn is_deletion(&self) -> bool {
        self.region.is_removal()
    }

    /// New `.mcc` files come before the region that points to them, and old ones go after it.
    pub fn commit(self) -> Result<()> {
        self.read.map_or(Ok(()), |stamp| stamp.check(&self.path))?;
        for (file, staged) in self.externals {
            staged.commit(None).in_file(&file)?;
        }
        self.region.commit(self.read).in_file(&self.path)?;
        if self.obsolete.is_empty() {
            return Ok(());
        }
        // The rename ended the claim, and a later save may need these files again. A stray one is harmless.
        let Ok(_claim) = Staged::removal(&self.path) else { return Ok(()) };
        let now = RegionWriter::open(&self.path)?.old;
        let is_unused = |cell: usize| !now.has(cell) || now.prefix(cell).is_ok_and(|prefix| !prefix.is_external);
        self.obsolete.iter().filter(|(cell, _)| is_unused(*cell)).try_for_each(|(_, file)| remove_file(file))
    }
}
