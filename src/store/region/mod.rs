//! Region files (`r.X.Z.mca` and `.mcr`), which hold 32 by 32 chunks.
//!
//! A [`Region`] reads one, a [`RegionWriter`] replaces one whole, and a [`ChunkStore`] keeps one open and
//! updates it in place.
//!
//! ```no_run
//! use nbtkit::{Reader, region::Region};
//!
//! let region = Region::open("world/region/r.0.0.mca")?;
//! let mut reader = Reader::default();
//! for position in region.chunks() {
//!     // Damage costs only its own chunk.
//!     match reader.read_chunk(&region, position) {
//!         Ok(chunk) => println!("{position}: {:?}", chunk.root()?.get("Status")),
//!         Err(error) => eprintln!("{error}"),
//!     }
//! }
//! # Ok::<(), nbtkit::Error>(())
//! ```

mod chunk_store;
mod layout;
mod live;
mod prefix;
mod read;
mod read_ahead;
mod sectors;
mod storage;
mod stored;
mod wiped;
mod writer;

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, AtomicU64};

pub use chunk_store::ChunkStore;
pub(crate) use read::LoadedChunk;
pub(crate) use read_ahead::{ReadAhead, batches};
pub(crate) use storage::Storage;
pub use stored::StoredChunk;
pub use writer::RegionWriter;
pub(crate) use writer::{StagedRegion, WhenEmpty};
use zerocopy::big_endian::U32;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use super::RecordKey;
pub use crate::compress::ChunkCompression;
use crate::error::{Error, InFile, Result};
pub use crate::game::files::is_region_name;
use crate::game::files::origin_in_name;
use crate::game::position::CELLS;
pub use crate::game::position::ChunkPos;
use crate::save::Stamp;

const SECTOR: usize = 4096;

/// The sector count that stands for "this many or more".
const MOST_SECTORS: usize = 255;

/// The first sector after the header, and the first that an entry cannot name.
const DATA_SECTORS: std::ops::Range<usize> = size_of::<Header>() / SECTOR..1 << 24;

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Header {
    /// A sector offset in three bytes, and a sector count in one.
    places: [U32; CELLS],
    timestamps: [U32; CELLS],
}

/// A chunk's entry in the location table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Sectors {
    first: usize,
    count: usize,
}

impl Sectors {
    fn of(entry: u32) -> Self {
        Self { first: entry as usize >> 8, count: entry as usize & 0xFF }
    }

    fn entry(self) -> u32 {
        (self.first << 8 | self.count.min(MOST_SECTORS)) as u32
    }
}

/// An open region. It holds only the header, reads chunks on demand, and can be shared by threads.
pub struct Region {
    storage: Storage,
    path: Option<PathBuf>,
    pub(crate) stamp: Option<Stamp>,
    /// The first chunk, if the file's name gives it.
    pub(crate) origin: Option<ChunkPos>,
    header: Box<Header>,
    /// What reading has shown about each chunk's length, which writing needs.
    fits: Box<[AtomicU8; CELLS]>,
    /// The first bytes of each chunk that was read, so that writing need not read them again.
    prefixes: Box<[AtomicU64; CELLS]>,
    sharers: OnceLock<Vec<Option<u16>>>,
    /// Whether the header was worked out from the sectors, and is not the file's.
    is_rebuilt: bool,
    /// For a region in an archive, the way to its `.mcc` files.
    pub(super) member: Option<super::Input>,
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Region").field("path", &self.path).field("chunks", &self.chunks().count()).finish()
    }
}

impl Region {
    /// Opens a file. One whose name has no coordinates is region 0,0.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_unchecked(path.as_ref())?.refuse_if_wiped()
    }

    fn open_unchecked(path: &Path) -> Result<Self> {
        // Opening a pipe would wait for its writer.
        if !path.metadata().in_file(path)?.is_file() {
            return Err(Error::invalid("this is not a regular file").in_file(path));
        }
        let file = File::open(path).in_file(path)?;
        let metadata = file.metadata().in_file(path)?;
        let region = Self::new(Storage::File(file, metadata.len())).in_file(path)?;
        Ok(Self { stamp: Some(Stamp::of(&metadata)), ..region.named(path) })
    }

    /// A region in memory, as region 0,0. It cannot reach chunks that are in `.mcc` files.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::new(Storage::Bytes(bytes))?.refuse_if_wiped()
    }

    fn new(storage: Storage) -> Result<Self> {
        let mut region = Self { storage, ..Self::empty() };
        let len = region.storage.len().min(size_of::<Header>() as u64) as usize;
        let header = &mut region.header.as_mut_bytes()[..len];
        region.storage.read(0, header)?;
        // Some tools make an empty region of the location table alone.
        let is_blank = (len == 0 || len >= SECTOR) && header.iter().all(|&byte| byte == 0);
        if len < size_of::<Header>() && !is_blank {
            return Err(Error::malformed(format_args!("the region's header is cut short: it has {len} of 8192 bytes")));
        }
        Ok(region)
    }

    pub(crate) fn empty() -> Self {
        let (header, fits) = (Box::new(Header::new_zeroed()), Box::new([const { AtomicU8::new(0) }; CELLS]));
        Self {
            storage: Storage::Bytes(Vec::new()),
            path: None,
            stamp: None,
            origin: None,
            header,
            fits,
            prefixes: Box::new([const { AtomicU64::new(0) }; CELLS]),
            sharers: OnceLock::new(),
            is_rebuilt: false,
            member: None,
        }
    }

    pub(crate) fn named(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), origin: origin_in_name(path), ..self }
    }

    /// The chunks that the header lists, readable or not, row by row from north to south.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos> {
        self.cells(0..CELLS).map(|cell| self.position(cell))
    }

    /// Whether the header lists this chunk.
    pub fn contains(&self, position: ChunkPos) -> bool {
        self.cell(position).is_ok_and(|cell| self.has(cell))
    }

    /// When a chunk was last saved, in seconds since 1970.
    pub fn timestamp(&self, position: ChunkPos) -> Option<u32> {
        self.cell(position).ok().filter(|&cell| self.has(cell)).map(|cell| self.header.timestamps[cell].get())
    }

    /// Tells the system that most of the file is about to be read. Cell order jumps around in it,
    /// which defeats the usual read-ahead.
    pub(crate) fn prefetch(&self) {
        self.storage.prefetch();
    }

    pub(crate) fn has(&self, cell: usize) -> bool {
        self.header.places[cell].get() != 0
    }

    pub(crate) fn cells(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(|&cell| self.has(cell))
    }

    /// How many sectors a chunk has: at least one, if it is listed.
    pub(crate) fn sectors(&self, cell: usize) -> usize {
        self.place(cell).count.max(usize::from(self.has(cell)))
    }

    fn place(&self, cell: usize) -> Sectors {
        Sectors::of(self.header.places[cell].get())
    }

    pub(crate) fn position(&self, cell: usize) -> ChunkPos {
        self.origin.unwrap_or_default().at_cell(cell)
    }

    pub(crate) fn cell(&self, position: ChunkPos) -> Result<usize> {
        let outside =
            || self.blame(None, Error::invalid(format_args!("chunk {position} does not belong in this region")));
        (position.origin() == self.origin.unwrap_or_default()).then(|| position.cell()).ok_or_else(outside)
    }

    /// The file that holds a chunk too large for the region.
    pub(crate) fn external_path(&self, cell: usize) -> Option<PathBuf> {
        self.path.as_deref().map(|path| path.with_file_name(self.position(cell).external_file_name()))
    }

    /// Names the file and the chunk in an error.
    #[cold]
    pub(crate) fn blame(&self, cell: Option<usize>, error: Error) -> Error {
        let error = match cell.map(|cell| self.position(cell)) {
            Some(position) => RecordKey::Chunk(position).blame(error),
            None => error,
        };
        match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}
