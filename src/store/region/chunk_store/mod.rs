//! A region that stays open and is updated in place.

mod change;
mod commit;
mod growth;
mod medium;
mod space;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use growth::CHEAP_SLACK;
use medium::Medium;
use space::Space;

use super::prefix::Prefix;
use super::{ChunkCompression, ChunkPos, Header, LoadedChunk, Region, SECTOR, Storage, StoredChunk};
use crate::compress::Ending;
use crate::error::{InFile, Result};
use crate::file::{DocumentRef, NbtReadOptions, Reader, with_reader};
use crate::save::{Staged, Stamp, WorldLock, sync_file};

/// A region that stays open, as a server keeps one. Saving a chunk writes only that chunk.
///
/// Reads see earlier writes at once. The file shows them after the next [`sync`](Self::sync), and a process
/// that is killed before that may lose them. Dropping the store syncs too, but cannot report a failure.
///
/// # After a crash
///
/// Each chunk is whole, and is as the last sync left it or as some later call did. Chunks may differ in which,
/// and a timestamp may not be its chunk's. This holds if a sync is honoured, and an aligned block of 512
/// bytes is written whole or not at all. [`RegionWriter`](super::RegionWriter) promises more: it replaces the
/// whole file.
///
/// ```
/// use nbtkit::region::{ChunkCompression, ChunkPos, ChunkStore};
///
/// let at = ChunkPos::new(3, -4);
/// let mut store = ChunkStore::over(std::io::Cursor::new(Vec::new()), at)?;
/// store.write(at, b"\x0a\0\0\x01\0\x01a\x07\0", ChunkCompression::Zlib)?;
/// store.sync()?;
///
/// let mut reader = nbtkit::Reader::default();
/// let chunk = store.read(at, &mut reader)?.expect("it was just written");
/// assert_eq!(chunk.root()?.to_string(), "{a:7b}");
/// assert_eq!(store.read_bytes(ChunkPos::new(4, -4))?, None);
/// # Ok::<(), nbtkit::Error>(())
/// ```
pub struct ChunkStore<S: Read + Write + Seek = File> {
    medium: Medium<S>,
    /// The header as it will be, and the region's names. Its own storage is empty.
    table: Region,
    space: Option<Space>,
    /// By cell, the stub of each `.mcc` file that either header may lead to.
    externals: BTreeMap<usize, Prefix>,
    /// Those of them to which the header in memory does not.
    unused_externals: BTreeSet<usize>,
    /// In sectors.
    most_stale: Option<usize>,
    /// The sectors that the file came with, none of which is ever cut off.
    opened_end: usize,
    has_failed: bool,
    /// With the claim that keeps other savers from the file.
    locks: Option<(WorldLock, Staged)>,
}

impl<S: Read + Write + Seek> fmt::Debug for ChunkStore<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chunks = self.chunks().count();
        f.debug_struct("ChunkStore").field("path", &self.table.path).field("chunks", &chunks).finish_non_exhaustive()
    }
}

impl ChunkStore {
    /// Opens a region file, or creates it. One whose name has no coordinates is region 0,0.
    ///
    /// The store holds its world's [`WorldLock`], and is the file's only writer: another store or save of it
    /// fails with [`Reason::BeingSaved`](crate::Reason::BeingSaved). What [`Region::open`] refuses, a cut
    /// header or a wiped location table, is refused here too.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let open = || {
            let world = WorldLock::acquire(path)?;
            if !path.try_exists()? {
                let blank = |out: &mut dyn Write| Ok(out.write_all(&[0; size_of::<Header>()])?);
                Staged::write(path, None, blank)?.commit(Some(Stamp::MISSING))?;
            }
            let claim = Staged::removal(path)?;
            let file = File::options().read(true).write(true).open(path)?;
            let store = Self::new(file, |region| region.named(path))?;
            let mut store = store.synced_by(|file| sync_file(file)).shortened_by(|file, len| file.set_len(len));
            store.locks = Some((world, claim));
            Result::<_>::Ok(store)
        };
        open().in_file(path)
    }
}

impl<S: Read + Write + Seek> ChunkStore<S> {
    /// The region that holds `chunk`, in a stream, which may be empty. Pass `&mut stream` to keep it.
    ///
    /// A write past the stream's end must fill the gap with zeros, as a file and a `Cursor<Vec<u8>>` do. A
    /// sync only flushes the stream, unless [`synced_by`](Self::synced_by) says more. No lock is taken. With a file
    /// that was opened to append, the first write or sync fails.
    pub fn over(stream: S, chunk: ChunkPos) -> Result<Self> {
        Self::new(stream, |region| Region { origin: Some(chunk.origin()), ..region })
    }

    fn new(stream: S, name: impl Fn(Region) -> Region) -> Result<Self> {
        let mut medium = Medium::new(stream)?;
        let mut read = |len| Region::new(Storage::Bytes(medium.start(len)?)).map(&name);
        let mut table = read(size_of::<Header>() as u64)?;
        if table.has_unexplained_blank_table() {
            table = read(u64::MAX)?.refuse_if_wiped()?;
        }
        Ok(Self {
            opened_end: medium.sectors(),
            medium,
            table: Region { storage: Storage::Bytes(Vec::new()), ..table },
            space: None,
            externals: BTreeMap::new(),
            unused_externals: BTreeSet::new(),
            most_stale: None,
            has_failed: false,
            locks: None,
        })
    }

    /// Sets what makes the flushed stream durable, such as `|file| file.sync_data()`.
    #[must_use]
    pub fn synced_by(mut self, sync: fn(&mut S) -> io::Result<()>) -> Self {
        self.medium.make_durable = Some(sync);
        self
    }

    /// Sets what cuts the stream to a length, such as `|file, len| file.set_len(len)`. With that, as after
    /// [`open`](ChunkStore::open), the stream grows between syncs and no write has to sync by itself.
    #[must_use]
    pub fn shortened_by(mut self, set_len: fn(&mut S, u64) -> io::Result<()>) -> Self {
        self.medium.shorten = Some(set_len);
        self
    }

    /// Gives a stream a folder for `.mcc` files, which hold chunks of about a megabyte or more after
    /// compression. Without one, such a chunk is `UnsupportedFeature`.
    #[must_use]
    pub fn with_external_folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.table.path = Some(folder.as_ref().join(self.table.position(0).region_file_name()));
        self
    }

    /// Sets how many bytes of replaced chunks may wait for a sync, before a write syncs by itself rather than
    /// grow the file. Without a limit, the file may hold two copies of each chunk until the next sync.
    ///
    /// A file, or a stream that is [`shortened_by`](Self::shortened_by) something, has none by default. Any other
    /// stream has 1/32 of its length, and at least 64 KiB if it is [`synced_by`](Self::synced_by) something.
    #[must_use]
    pub fn with_stale_limit(mut self, bytes: u64) -> Self {
        self.most_stale = Some(usize::try_from(bytes / SECTOR as u64).unwrap_or(usize::MAX));
        self
    }

    /// The stream. Its header is that of the last sync.
    #[must_use]
    pub fn get_ref(&self) -> &S {
        &self.medium.stream
    }

    /// The chunks that the region lists, readable or not, row by row from north to south.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos> {
        self.table.chunks()
    }

    /// Whether the region lists this chunk.
    #[must_use]
    pub fn contains(&self, position: ChunkPos) -> bool {
        self.table.contains(position)
    }

    /// When a chunk was last written, in seconds since 1970.
    #[must_use]
    pub fn timestamp(&self, position: ChunkPos) -> Option<u32> {
        self.table.timestamp(position)
    }

    /// Reads a chunk as a view, with the reader's limits and strictness. An absent one is `None`, and one of
    /// another region is `InvalidArgument`.
    pub fn read<'r>(&mut self, position: ChunkPos, reader: &'r mut Reader) -> Result<Option<DocumentRef<'r>>> {
        self.load(position, reader, |chunk, reader| Ok(chunk.index(chunk.decompress(reader)?, reader)?.0))
    }

    /// Reads a chunk's decompressed bytes, up to the default size limit. The stream's checksum is verified,
    /// and the NBT in it is not.
    pub fn read_bytes(&mut self, position: ChunkPos) -> Result<Option<Vec<u8>>> {
        with_reader(&NbtReadOptions::default(), |reader| {
            self.load(position, reader, |chunk, reader| match chunk.decompress(reader)? {
                Some(Ending::Cut(cut)) => Err(cut),
                Some(_) => Ok(reader.inflated().to_vec()),
                // Only its NBT tells where a chunk without compression ends.
                None => Ok(chunk.index(None, reader)?.0.bytes().unwrap_or_default().to_vec()),
            })
        })
    }

    /// Reads a chunk as it is stored, unverified.
    pub fn read_stored(&mut self, position: ChunkPos) -> Result<Option<StoredChunk>> {
        with_reader(&NbtReadOptions::default(), |reader| {
            self.load(position, reader, |chunk, reader| {
                Ok(StoredChunk { compression: chunk.prefix.codec()?, bytes: chunk.whole_stream(reader).to_vec() })
            })
        })
    }

    fn load<'r, T>(
        &mut self,
        position: ChunkPos,
        reader: &'r mut Reader,
        unpack: impl FnOnce(LoadedChunk, &'r mut Reader) -> Result<T>,
    ) -> Result<Option<T>> {
        self.in_cell(position, |Self { medium, table, .. }, cell| {
            if !table.has(cell) {
                return Ok(None);
            }
            let chunk = LoadedChunk::load(cell, table.place(cell), medium.len, reader, |at, to| medium.read(at, to))?;
            let chunk = if chunk.prefix.is_external { table.load_external(chunk, reader)? } else { chunk };
            unpack(chunk, reader).map(Some)
        })
    }

    /// Adds or replaces a chunk. `nbt` is one uncompressed Java root compound, which is checked.
    ///
    /// A chunk that is in a `.mcc` file and stays in one keeps that file's compression.
    pub fn write(&mut self, position: ChunkPos, nbt: impl Into<Vec<u8>>, compression: ChunkCompression) -> Result<()> {
        self.in_cell(position, |store, cell| {
            store.put(cell, compression, &StoredChunk::compress(nbt, compression)?.bytes)
        })
    }

    /// As [`write`](Self::write), for a chunk that is compressed already. It is not checked.
    pub fn write_stored(&mut self, position: ChunkPos, chunk: &StoredChunk) -> Result<()> {
        self.in_cell(position, |store, cell| store.put(cell, chunk.compression, &chunk.bytes))
    }

    /// Removes a chunk, if it is there. Its sectors go to other chunks.
    pub fn remove(&mut self, position: ChunkPos) -> Result<()> {
        self.in_cell(position, |store, cell| if store.table.has(cell) { store.point(cell, None) } else { Ok(()) })
    }

    /// Makes every change so far durable, and visible to other readers of the file. A file that has grown by
    /// copies of replaced chunks is shortened again, as far as its gaps and the system allow.
    ///
    /// Once a sync has failed, nobody knows what the disk holds. Every later change and sync then fails,
    /// until the region is opened again.
    pub fn sync(&mut self) -> Result<()> {
        self.settle(CHEAP_SLACK).map_err(|error| self.table.blame(None, error))
    }

    /// Names the file and the chunk in an error.
    fn in_cell<T>(&mut self, position: ChunkPos, act: impl FnOnce(&mut Self, usize) -> Result<T>) -> Result<T> {
        let cell = self.table.cell(position)?;
        act(self, cell).map_err(|error| self.table.blame(Some(cell), error))
    }
}

impl<S: Read + Write + Seek> Drop for ChunkStore<S> {
    fn drop(&mut self) {
        let _ = self.settle(0);
    }
}
