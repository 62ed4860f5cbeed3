//! A chunk's stream on its way into a region.

use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

use super::ChunkCompression;
use crate::compress::{Ending, Inflater, compress_chunk};
use crate::error::Result;
use crate::file::{NbtReadOptions, trailing_bytes, with_reader};
use crate::limits::Limits;
use crate::wire::NbtFormat;

/// A chunk as a region stores it. It can be compressed on one thread and written on another.
///
/// ```
/// use nbtkit::region::{ChunkCompression, StoredChunk};
///
/// let chunk = StoredChunk::compress(b"\x0a\0\0\0", ChunkCompression::Gzip)?;
/// assert!(chunk.bytes.starts_with(&[0x1F, 0x8B]));
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct StoredChunk {
    /// How `bytes` are compressed.
    pub compression: ChunkCompression,
    /// The stream, without its length and its compression byte.
    pub bytes: Vec<u8>,
}

impl fmt::Debug for StoredChunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoredChunk").field("compression", &self.compression).field("len", &self.bytes.len()).finish()
    }
}

impl StoredChunk {
    /// Checks that `nbt` is one uncompressed Java root compound, and compresses it.
    ///
    /// A chunk that fits one sector as it is gets a gzip or zlib stream that merely wraps it.
    pub fn compress(nbt: impl Into<Vec<u8>>, compression: ChunkCompression) -> Result<Self> {
        let nbt = nbt.into();
        let unlimited =
            NbtReadOptions { max_depth: i32::MAX, max_decompressed_size: -1, ..NbtReadOptions::new(NbtFormat::Java) };
        let end = with_reader(&unlimited, |reader| reader.read_at(&nbt, 0)?.root().map(|root| root.byte_range().end))?;
        if end < nbt.len() {
            return Err(trailing_bytes(end, nbt.len()));
        }
        Ok(Self { compression, bytes: compress_chunk(compression, nbt)? })
    }
}

pub(super) fn recompress(stream: &[u8], from: ChunkCompression, to: ChunkCompression) -> Result<Vec<u8>> {
    if from == ChunkCompression::None {
        return compress_chunk(to, stream.to_vec());
    }
    let mut inflater = Inflater::default();
    match inflater.chunk(from, stream, stream.len(), Limits::WIDEST)? {
        // A new checksum would vouch for what may be only a part.
        Ending::Cut(cut) => Err(cut),
        _ => compress_chunk(to, inflater.output().to_vec()),
    }
}

pub(super) fn timestamp_now() -> u32 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as u32
}
