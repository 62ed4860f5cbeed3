//! Where a chunk's bytes lie, and what the five bytes in front of them say.

use std::sync::atomic::Ordering::Relaxed;

use super::{ChunkCompression, ChunkPos, Header, MOST_SECTORS, Region, SECTOR, Sectors};
use crate::error::{Error, ErrorKind, Result};

/// A chunk starts with its length, which counts the compression byte after it.
pub(super) const PREFIX: usize = 5;

/// Added to the compression byte when the data is in a `.mcc` file.
const EXTERNAL: u8 = 128;
const CUSTOM_CODEC: u8 = 127;

/// gzip's checksum and length.
const LONGEST_TRAILER: u64 = 8;

/// Why a chunk's bytes cannot be located.
#[derive(Debug, thiserror::Error)]
enum Lost {
    #[error("the chunk's offset points into the header")]
    InHeader,
    #[error("the chunk's offset lies past the end of the file")]
    PastEnd,
    #[error("the chunk has a sector count of 0")]
    NoSectors,
    #[error("the chunk has a length of 0")]
    NoLength,
    #[error("the chunk's length of {0} bytes runs past the end of the file")]
    TooLong(usize),
}

/// What a chunk's prefix says.
#[derive(Clone, Copy)]
pub(crate) struct Prefix {
    /// Where the prefix starts in the file.
    pub offset: u64,
    /// The length of the data, without the compression byte.
    pub len: usize,
    /// The compression byte, without `EXTERNAL`.
    pub codec_id: u8,
    pub is_external: bool,
}

impl Prefix {
    pub fn codec(self) -> Result<ChunkCompression> {
        ChunkCompression::from_id(self.codec_id).ok_or_else(|| {
            let whose = if self.codec_id == CUSTOM_CODEC { "a mod's own" } else { "the unknown" };
            let why = format!("the chunk has {whose} compression type {}", self.codec_id);
            Error::new(ErrorKind::UnsupportedFeature, why)
        })
    }

    pub fn sectors(self) -> usize {
        (PREFIX + self.len).div_ceil(SECTOR)
    }

    pub fn compression_byte(self) -> u8 {
        self.codec_id | if self.is_external { EXTERNAL } else { 0 }
    }

    /// Whether a chunk that is too large for a region lies in it all the same, as some servers store it.
    /// They may not read a `.mcc` file, so it stays there.
    pub(super) fn is_long(self, place: Sectors) -> bool {
        !self.is_external && needs_external(self.len) && place.count == MOST_SECTORS
    }
}

pub(super) fn needs_external(stream_len: usize) -> bool {
    (PREFIX + stream_len).div_ceil(SECTOR) > MOST_SECTORS
}

/// Without a stream, it is that of the stub of a `.mcc` file.
pub(super) fn compression_byte(codec: ChunkCompression, stream: Option<&[u8]>) -> u8 {
    codec as u8 | if stream.is_some() { 0 } else { EXTERNAL }
}

/// How many bytes from its `start` a chunk may need, going by its stated length.
pub(super) fn bytes_needed(start: &[u8]) -> usize {
    start.first_chunk().map_or(0, |&stated| (u32::from_be_bytes(stated) as usize).saturating_add(PREFIX))
}

impl Region {
    /// Where a chunk starts, and how many bytes the file has from there.
    pub(super) fn extent(Sectors { first, count }: Sectors, file_len: u64) -> Result<(u64, u64)> {
        let offset = first as u64 * SECTOR as u64;
        Err(Error::malformed(match file_len.checked_sub(offset) {
            _ if offset < size_of::<Header>() as u64 => Lost::InHeader,
            _ if count == 0 => Lost::NoSectors,
            Some(left) if left >= PREFIX as u64 => return Ok((offset, left)),
            _ => Lost::PastEnd,
        }))
    }

    pub(super) fn parse_prefix(bytes: &[u8], offset: u64, left: u64) -> Result<Prefix> {
        match u32::from_be_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as usize {
            0 => Err(Error::malformed(Lost::NoLength)),
            stated if stated as u64 + 4 > left + LONGEST_TRAILER => Err(Error::malformed(Lost::TooLong(stated))),
            stated => Ok(Prefix {
                offset,
                // The end of the file may have cut off no more than the checksum.
                len: (stated as u64 - 1).min(left - PREFIX as u64) as usize,
                codec_id: bytes[4] & !EXTERNAL,
                is_external: bytes[4] & EXTERNAL != 0,
            }),
        }
    }

    /// The prefix at the `start` of a chunk's sectors, if it is sound and the stream follows it.
    pub(super) fn inline_prefix(&self, cell: usize, start: &[u8]) -> Option<Prefix> {
        let (offset, left) = Self::extent(self.place(cell), self.storage.len()).ok()?;
        Self::parse_prefix(start, offset, left).ok().filter(|prefix| !prefix.is_external)
    }

    /// `MalformedData` means that the chunk's bytes cannot be located.
    pub(crate) fn prefix(&self, cell: usize) -> Result<Prefix> {
        let mut bytes = self.prefixes[cell].load(Relaxed).to_ne_bytes();
        if bytes != [0; 8] {
            let (offset, left) = Self::extent(self.place(cell), self.storage.len())?;
            return Self::parse_prefix(&bytes, offset, left);
        }
        self.while_in_place(cell, |place, file_len| {
            let (offset, left) = Self::extent(place, file_len)?;
            self.storage.read(offset, &mut bytes[..PREFIX])?;
            Self::parse_prefix(&bytes, offset, left)
        })
    }

    /// `start` is the first bytes of the sectors that the chunk had when the region was opened.
    pub(super) fn remember_prefix(&self, cell: usize, start: &[u8]) {
        let mut bytes = [0; 8];
        bytes[..PREFIX].copy_from_slice(&start[..PREFIX]);
        self.prefixes[cell].store(u64::from_ne_bytes(bytes), Relaxed);
    }

    pub(crate) fn present_cell(&self, position: ChunkPos) -> Result<usize> {
        let cell = self.cell(position)?;
        if self.has(cell) {
            Ok(cell)
        } else {
            Err(self.blame(Some(cell), Error::invalid("the region does not have this chunk")))
        }
    }

    /// How a chunk is compressed. This reads only its first bytes.
    pub fn compression(&self, position: ChunkPos) -> Result<ChunkCompression> {
        let cell = self.present_cell(position)?;
        self.prefix(cell).and_then(Prefix::codec).map_err(|error| self.blame(Some(cell), error))
    }

    /// The bytes that a chunk takes on disk, with its `.mcc` file.
    pub(crate) fn disk_size(&self, cell: usize) -> u64 {
        let Ok(prefix) = self.prefix(cell) else { return 0 };
        let external = self.external_path(cell).filter(|_| prefix.is_external).and_then(|path| path.metadata().ok());
        (prefix.sectors() * SECTOR) as u64 + external.map_or(0, |metadata| metadata.len())
    }
}
