//! From a slot to a document: locate, load, decompress, index.

use std::fs::File;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use memchr::memmem::Finder;

use super::{ChunkCompression, ChunkPos, Header, Region, SECTOR};
use crate::compress::Compression;
use crate::error::{Error, ErrorKind, Result};
use crate::file::{DocumentRef, Format, Frame, Layout, Reader, bytes_to_spare, not_a_compound, read_limited};
use crate::index::Tape;
use crate::kind::TagKind;
use crate::wire::{Encoding, NbtFormat};

/// A chunk starts with its length, which counts the compression byte after it.
pub(super) const PREFIX: usize = 5;

const SMALL_CHUNK: usize = 512;

/// Room for a deflate block's tables, before its data.
const DEFLATE_HEADER: usize = 320;

/// Added to the compression byte when the data is in a `.mcc` file.
pub(super) const EXTERNAL: u8 = 128;
const CUSTOM_CODEC: u8 = 127;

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
        ChunkCompression::from_id(self.codec_id).ok_or_else(|| match self.codec_id {
            CUSTOM_CODEC => {
                Error::new(ErrorKind::UnsupportedFeature, "the chunk uses a mod's own compression (type 127)")
            }
            other => Error::malformed(format_args!("the chunk has the unknown compression type {other}")),
        })
    }

    pub fn sectors(self) -> usize {
        (PREFIX + self.len).div_ceil(SECTOR)
    }
}

/// A chunk whose stream is in a reader's input buffer.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    pub slot: usize,
    pub prefix: Prefix,
    start: usize,
    /// The stream's stated length.
    len: usize,
    /// Whether the buffer has the next byte too. Old tools wrote lengths one byte short.
    has_next_byte: bool,
}

impl Stored {
    pub fn stream(self, reader: &Reader) -> &[u8] {
        &reader.input[self.start..][..self.len]
    }

    fn with_next_byte(self, input: &[u8]) -> &[u8] {
        &input[self.start..][..self.len + usize::from(self.has_next_byte)]
    }
}

/// What reading has shown about a chunk's stated length.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// Not read yet, or unreadable.
    Unknown,
    Exact,
    OneShort,
}

impl Region {
    pub(super) fn fit(&self, slot: usize) -> Fit {
        [Fit::Unknown, Fit::Exact, Fit::OneShort][usize::from(self.fits[slot].load(Relaxed))]
    }

    /// The stream of a chunk that has been unpacked, with the byte that its length may leave out.
    pub(crate) fn whole_stream<'r>(&self, stored: Stored, reader: &'r Reader) -> &'r [u8] {
        if self.fit(stored.slot) == Fit::OneShort {
            stored.with_next_byte(&reader.input)
        } else {
            stored.stream(reader)
        }
    }

    /// Where a chunk starts, and how many bytes the file has from there.
    fn extent(&self, slot: usize) -> Result<(u64, u64)> {
        let (first, count) = self.place(slot);
        let offset = first as u64 * SECTOR as u64;
        Err(Error::malformed(match self.storage.len().checked_sub(offset) {
            _ if offset < size_of::<Header>() as u64 => Lost::InHeader,
            _ if count == 0 => Lost::NoSectors,
            Some(left) if left >= PREFIX as u64 => return Ok((offset, left)),
            _ => Lost::PastEnd,
        }))
    }

    fn parse_prefix(bytes: &[u8], offset: u64, left: u64) -> Result<Prefix> {
        match u32::from_be_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as usize {
            0 => Err(Error::malformed(Lost::NoLength)),
            stated if stated as u64 + 4 > left => Err(Error::malformed(Lost::TooLong(stated))),
            stated => Ok(Prefix {
                offset,
                len: stated - 1,
                codec_id: bytes[4] & !EXTERNAL,
                is_external: bytes[4] & EXTERNAL != 0,
            }),
        }
    }

    /// `MalformedData` means that the chunk's bytes cannot be located.
    pub(crate) fn prefix(&self, slot: usize) -> Result<Prefix> {
        let (offset, left) = self.extent(slot)?;
        let mut bytes = self.prefixes[slot].load(Relaxed).to_ne_bytes();
        if bytes == [0; 8] {
            self.storage.read(offset, &mut bytes[..PREFIX])?;
        }
        Self::parse_prefix(&bytes, offset, left)
    }

    fn present_slot(&self, position: ChunkPos) -> Result<usize> {
        let slot = self.slot(position)?;
        if self.has(slot) {
            Ok(slot)
        } else {
            Err(self.blame(Some(slot), Error::invalid("the region does not have this chunk")))
        }
    }

    /// How a chunk is compressed. This reads only its first bytes.
    pub fn compression(&self, position: ChunkPos) -> Result<ChunkCompression> {
        let slot = self.present_slot(position)?;
        self.prefix(slot).and_then(Prefix::codec).map_err(|error| self.blame(Some(slot), error))
    }

    /// The bytes that a chunk takes on disk, with its `.mcc` file.
    pub(crate) fn disk_size(&self, slot: usize) -> u64 {
        let Ok(prefix) = self.prefix(slot) else { return 0 };
        let external = self.external_path(slot).filter(|_| prefix.is_external).and_then(|path| path.metadata().ok());
        (prefix.sectors() * SECTOR) as u64 + external.map_or(0, |metadata| metadata.len())
    }
}

impl Reader {
    /// Reads a chunk. One that the region does not have is `InvalidArgument`.
    ///
    /// A chunk is always Java NBT, whatever format the options name.
    pub fn read_chunk(&mut self, region: &Region, position: ChunkPos) -> Result<DocumentRef<'_>> {
        let slot = region.present_slot(position)?;
        self.read_slot(region, slot).map_err(|error| region.blame(Some(slot), error))
    }

    pub(crate) fn read_slot(&mut self, region: &Region, slot: usize) -> Result<DocumentRef<'_>> {
        let stored = self.load(region, slot)?;
        self.unpack(region, stored)
    }

    /// Reads a chunk's stream, usually with one system call.
    pub(crate) fn load(&mut self, region: &Region, slot: usize) -> Result<Stored> {
        let (offset, left) = region.extent(slot)?;
        let sectors = region.place(slot).1 * SECTOR;
        // Unfinished terrain is runs of chunks that fill a small part of their one sector.
        let guess = if sectors == SECTOR && self.last_chunk_len < SMALL_CHUNK {
            SMALL_CHUNK + SMALL_CHUNK / 2
        } else {
            sectors
        };
        let first_read = left.min(guess as u64) as usize;
        self.read_stored(region, offset, 0..first_read)?;
        let prefix = Region::parse_prefix(&self.input, offset, left)?;
        region.prefixes[slot].store(self.input.first_chunk().copied().map_or(0, u64::from_ne_bytes), Relaxed);
        if prefix.is_external {
            return self.load_external(region, slot, prefix);
        }
        self.last_chunk_len = prefix.len;
        let wanted = left.min((PREFIX + prefix.len + 1) as u64) as usize;
        if wanted > first_read {
            self.decoder.options.limits().check_size(prefix.len.saturating_sub(prefix.len / 128 + SECTOR))?;
            self.read_stored(region, offset, first_read..wanted)?;
        }
        Ok(Stored { slot, prefix, start: PREFIX, len: prefix.len, has_next_byte: wanted > PREFIX + prefix.len })
    }

    /// Fills a part of the input buffer, whose start stands for `offset` in the file.
    fn read_stored(&mut self, region: &Region, offset: u64, part: Range<usize>) -> Result<()> {
        self.input.resize(self.input.len().max(part.end), 0);
        Ok(region.storage.read(offset + part.start as u64, &mut self.input[part])?)
    }

    fn load_external(&mut self, region: &Region, slot: usize, prefix: Prefix) -> Result<Stored> {
        let unreachable = || {
            Error::new(
                ErrorKind::UnsupportedFeature,
                "the chunk is in a .mcc file, so the region must be read from its folder",
            )
        };
        let path = region.external_path(slot).ok_or_else(unreachable)?;
        let read = File::open(&path).and_then(|file| Ok((file.metadata()?.len(), file))).map_err(Error::from);
        read.and_then(|(size, file)| read_limited(file, size, self.decoder.options.limits(), &mut self.input))
            .map_err(|error| {
                let name = path.file_name().unwrap_or_default().display();
                error.reworded(|why| format!("cannot read the chunk's external file {name}: {why}"))
            })?;
        Ok(Stored { slot, prefix, start: 0, len: self.input.len(), has_next_byte: false })
    }

    pub(crate) fn unpack(&mut self, region: &Region, stored: Stored) -> Result<DocumentRef<'_>> {
        self.decompress_chunk(region, stored)?;
        self.index_chunk(region, stored)
    }

    /// As `unpack`, but `None` for a chunk that passes its checksum and does not contain `needle`.
    pub(crate) fn unpack_containing(
        &mut self,
        region: &Region,
        stored: Stored,
        needle: &Finder<'_>,
    ) -> Result<Option<DocumentRef<'_>>> {
        let has_checksum = self.decompress_chunk(region, stored)? != ChunkCompression::None;
        let bytes = self.decoder.inflater.output();
        if has_checksum && bytes.first() == Some(&TagKind::Compound.id()) && needle.find(bytes).is_none() {
            return Ok(None);
        }
        self.index_chunk(region, stored).map(Some)
    }

    fn decompress_chunk(&mut self, region: &Region, stored: Stored) -> Result<ChunkCompression> {
        let codec = stored.prefix.codec()?;
        if stored.len == 0 {
            return Err(Error::malformed("the chunk has a compression byte but no data"));
        }
        if codec != ChunkCompression::None {
            let limits = self.decoder.options.limits();
            let is_short =
                self.decoder.inflater.chunk(codec, stored.with_next_byte(&self.input), stored.len, limits)?;
            region.fits[stored.slot].store(if is_short { Fit::OneShort } else { Fit::Exact } as u8, Relaxed);
        }
        Ok(codec)
    }

    fn index_chunk(&mut self, region: &Region, stored: Stored) -> Result<DocumentRef<'_>> {
        let decoder = &mut self.decoder;
        let (limits, lenient) = (decoder.options.limits(), decoder.options.lenient);
        let is_plain = stored.prefix.codec_id == ChunkCompression::None as u8;
        let mut bytes = if is_plain { stored.with_next_byte(&self.input) } else { decoder.inflater.output() };
        decoder.arena.reset();
        let mut tape = Tape::new(&decoder.arena, Encoding::Big, limits, lenient);
        let bad_nbt = |error: Error| match error.kind() {
            ErrorKind::MalformedData => error.reworded(|why| format!("bad NBT: {why}")),
            _ => error,
        };
        if let Some(kind) = bytes.first().and_then(|&id| TagKind::from_id(id)).filter(|&kind| kind != TagKind::Compound)
        {
            return Err(bad_nbt(not_a_compound(kind).at_offset(0)));
        }
        let end = tape.push_root(bytes, 0, true).map_err(bad_nbt)?;
        if is_plain {
            bytes = &bytes[..end.max(stored.len)];
            limits.check_size(bytes.len())?;
            region.fits[stored.slot].store(if end > stored.len { Fit::OneShort } else { Fit::Exact } as u8, Relaxed);
        }
        if end < bytes.len() && !lenient {
            return Err(bytes_to_spare(end, bytes.len()));
        }
        Ok(DocumentRef::new(tape.finish(bytes), decoder.arena.alloc(chunk_frame(end))))
    }

    /// The tags in the first `len` bytes of a gzip or zlib chunk, without its checksum. Compounds
    /// that go on past there are unfinished.
    pub(crate) fn peek(&mut self, region: &Region, slot: usize, len: usize) -> Option<DocumentRef<'_>> {
        let (offset, left) = region.extent(slot).ok()?;
        let read = left.min((DEFLATE_HEADER + len) as u64) as usize;
        self.read_stored(region, offset, 0..read).ok()?;
        let prefix = Region::parse_prefix(&self.input, offset, left).ok().filter(|prefix| !prefix.is_external)?;
        let is_deflate = |codec: &ChunkCompression| matches!(codec, ChunkCompression::Gzip | ChunkCompression::Zlib);
        let codec = ChunkCompression::from_id(prefix.codec_id).filter(is_deflate)?;
        let stream = &self.input[PREFIX..read.min(PREFIX + prefix.len)];
        let decoder = &mut self.decoder;
        let limits = decoder.options.limits();
        let bytes = decoder.inflater.prefix(codec, stream, len.min(limits.size));
        decoder.arena.reset();
        let mut tape = Tape::new(&decoder.arena, Encoding::Big, limits, decoder.options.lenient);
        tape.push_start_of_root(bytes);
        Some(DocumentRef::new(tape.finish(bytes), decoder.arena.alloc(chunk_frame(bytes.len()))))
    }
}

/// As a document, a chunk is uncompressed: its compression belongs to the region.
fn chunk_frame(end: usize) -> Frame {
    let mut layout = Layout::new(Format::Binary(NbtFormat::Java));
    layout.compression = Compression::None;
    Frame { end, ..Frame::new(layout) }
}
