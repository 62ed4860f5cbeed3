//! Gives the chunks of a new region file their sectors, and writes them.

use std::io::{self, Write};
use std::ops::Range;

use zerocopy::{FromZeros, IntoBytes};

use super::prefix::{PREFIX, Prefix, compression_byte};
use super::read::Fit;
use super::{ChunkCompression, DATA_SECTORS, Header, Region, SECTOR, Sectors};
use crate::error::{Error, Limit, Result};
use crate::file::Reader;

/// How many bytes are copied at once.
const STEP: usize = 256 << 10;

/// A chunk as the new file has it.
pub(super) struct Placed<'w> {
    cell: usize,
    timestamp: u32,
    data: Data<'w>,
}

enum Data<'w> {
    /// Whole sectors of the old file, with their prefix and their padding.
    Sectors(Range<u64>),
    /// A stated length, a compression byte, and bytes of the old file. For an unreadable chunk they
    /// may be more than its stated length, since that may be what is wrong.
    Mended(usize, u8, Range<u64>),
    /// A compression byte and a stream.
    New(u8, &'w [u8]),
}

impl<'w> Placed<'w> {
    /// Without a stream, it is the stub of a `.mcc` file.
    pub fn new(cell: usize, timestamp: u32, codec: ChunkCompression, stream: Option<&'w [u8]>) -> Self {
        Self { cell, timestamp, data: Data::New(compression_byte(codec, stream), stream.unwrap_or_default()) }
    }

    /// A chunk that ends inside its last sector is copied unread: if its length is one byte short,
    /// that byte comes along. Only reading shows which bytes any other chunk needs.
    pub fn untouched(old: &Region, cell: usize, prefix: Prefix, reader: &mut Reader) -> Self {
        let (timestamp, count) = (old.header.timestamps[cell].get(), old.place(cell).count);
        let (start, sectors_end) = (prefix.offset + PREFIX as u64, prefix.offset + (count * SECTOR) as u64);
        let is_ordinary = count == prefix.sectors() && start + (prefix.len as u64) < sectors_end;
        if is_ordinary && sectors_end <= old.storage.len() && old.fit(cell) != Fit::OneShort {
            return Self { cell, timestamp, data: Data::Sectors(prefix.offset..sectors_end) };
        }
        if old.fit(cell) == Fit::Unknown && !prefix.is_external {
            // An error leaves it unknown.
            let _ = old.read(cell, reader);
        }
        let len = prefix.len + usize::from(old.fit(cell) == Fit::OneShort);
        let end = match old.fit(cell) {
            Fit::Unknown if !prefix.is_external => (start + len as u64).max(sectors_end.min(old.storage.len())),
            _ => start + len as u64,
        };
        Self { cell, timestamp, data: Data::Mended(len, prefix.compression_byte(), start..end) }
    }

    fn size(&self) -> u64 {
        match &self.data {
            Data::Sectors(bytes) => bytes.end - bytes.start,
            Data::Mended(_, _, bytes) => PREFIX as u64 + bytes.end - bytes.start,
            Data::New(_, stream) => (PREFIX + stream.len()) as u64,
        }
    }

    fn old_offset(&self) -> u64 {
        if let Data::Sectors(bytes) | Data::Mended(_, _, bytes) = &self.data { bytes.start } else { u64::MAX }
    }
}

/// Old chunks come first and keep their order, so that neighbours are copied as one run.
pub(super) fn write_region(out: &mut dyn Write, old: &Region, entries: &mut [Placed<'_>]) -> Result<()> {
    entries.sort_unstable_by_key(|entry| (entry.old_offset(), entry.cell));
    out.write_all(header_of(entries)?.as_bytes())?;
    let mut buffer = Vec::new();
    let mut copy = |out: &mut dyn Write, bytes: Range<u64>| {
        bytes.clone().step_by(STEP).try_for_each(|offset| {
            let len = (bytes.end - offset).min(STEP as u64) as usize;
            buffer.resize(buffer.len().max(len), 0);
            old.storage.read(offset, &mut buffer[..len]).and_then(|()| out.write_all(&buffer[..len]))
        })
    };
    let are_neighbours = |a: &Placed<'_>, b: &Placed<'_>| matches!((&a.data, &b.data), (Data::Sectors(a), Data::Sectors(b)) if a.end == b.start);
    for run in entries.chunk_by(are_neighbours) {
        let size: u64 = run.iter().map(Placed::size).sum();
        match run[0].data {
            Data::Sectors(Range { start, .. }) => copy(out, start..start + size),
            Data::Mended(len, byte, ref bytes) => write_prefix(out, len, byte).and_then(|()| copy(out, bytes.clone())),
            Data::New(byte, stream) => write_prefix(out, stream.len(), byte).and_then(|()| out.write_all(stream)),
        }?;
        pad(out, size)?;
    }
    Ok(())
}

pub(super) fn write_prefix(out: &mut dyn Write, len: usize, compression_byte: u8) -> io::Result<()> {
    out.write_all(&(len as u32 + 1).to_be_bytes()).and_then(|()| out.write_all(&[compression_byte]))
}

/// Fills the last sector of `size` bytes.
pub(super) fn pad(out: &mut dyn Write, size: u64) -> io::Result<()> {
    out.write_all(&[0; SECTOR][..(size.next_multiple_of(SECTOR as u64) - size) as usize])
}

/// The sectors of a chunk of `size` bytes, with its prefix, if the format can express them.
pub(super) fn sectors_at(first: usize, size: u64) -> Result<Sectors> {
    if !DATA_SECTORS.contains(&first) || size >= i32::MAX as u64 {
        return Err(Error::limit(Limit::RegionSize, "the chunks are too large for one region file"));
    }
    Ok(Sectors { first, count: size.div_ceil(SECTOR as u64) as usize })
}

fn header_of(entries: &[Placed<'_>]) -> Result<Header> {
    let mut header = Header::new_zeroed();
    let mut first = DATA_SECTORS.start;
    for entry in entries {
        let place = sectors_at(first, entry.size())?;
        header.places[entry.cell].set(place.entry());
        header.timestamps[entry.cell].set(entry.timestamp);
        first += place.count;
    }
    Ok(header)
}
