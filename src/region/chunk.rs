//! From a slot to a document: locate, load, decompress, index.

use std::fs::File;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use memchr::memmem::Finder;

use super::batch::SHORT_READ;
use super::live::{MOST_ATTEMPTS, restless};
use super::{ChunkCompression, ChunkPos, Header, Region, SECTOR, Sectors};
use crate::compress::{Compression, Ending};
use crate::error::{Error, ErrorKind, Result};
use crate::file::{DocumentRef, Format, Frame, Layout, Reader, bytes_to_spare, not_a_compound, read_limited};
use crate::index::Tape;
use crate::kind::TagKind;
use crate::memory;
use crate::wire::{Encoding, NbtFormat};

/// A chunk starts with its length, which counts the compression byte after it.
pub(super) const PREFIX: usize = 5;

/// A stream of this size is not kept beside its decompressed bytes.
const LARGE_STREAM: usize = 16 << 20;

/// Room for a deflate block's tables, before its data.
const DEFLATE_HEADER: usize = 192;

/// Added to the compression byte when the data is in a `.mcc` file.
pub(super) const EXTERNAL: u8 = 128;
const CUSTOM_CODEC: u8 = 127;

/// Mods store zstd under several compression bytes, LZ4's among them.
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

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
}

/// How many bytes from its `start` a chunk may need, going by its stated length.
pub(super) fn bytes_needed(start: &[u8]) -> usize {
    start.first_chunk().map_or(0, |&stated| (u32::from_be_bytes(stated) as usize).saturating_add(PREFIX))
}

/// A chunk whose stream is in a reader's input buffer.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    pub slot: usize,
    pub prefix: Prefix,
    pub place: Sectors,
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
    /// The stream stops after the whole NBT, before its checksum.
    NoChecksum,
}

impl Region {
    pub(super) fn fit(&self, slot: usize) -> Fit {
        [Fit::Unknown, Fit::Exact, Fit::OneShort, Fit::NoChecksum][usize::from(self.fits[slot].load(Relaxed))]
    }

    /// Whether a chunk that has been read has whole NBT, but no checksum after it.
    pub(crate) fn lacks_checksum(&self, slot: usize) -> bool {
        self.fit(slot) == Fit::NoChecksum
    }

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

    fn parse_prefix(bytes: &[u8], offset: u64, left: u64) -> Result<Prefix> {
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
    fn inline_prefix(&self, slot: usize, start: &[u8]) -> Option<Prefix> {
        let (offset, left) = Self::extent(self.place(slot), self.storage.len()).ok()?;
        Self::parse_prefix(start, offset, left).ok().filter(|prefix| !prefix.is_external)
    }

    /// `MalformedData` means that the chunk's bytes cannot be located.
    pub(crate) fn prefix(&self, slot: usize) -> Result<Prefix> {
        let mut bytes = self.prefixes[slot].load(Relaxed).to_ne_bytes();
        if bytes != [0; 8] {
            let (offset, left) = Self::extent(self.place(slot), self.storage.len())?;
            return Self::parse_prefix(&bytes, offset, left);
        }
        self.while_in_place(slot, |place, file_len| {
            let (offset, left) = Self::extent(place, file_len)?;
            self.storage.read(offset, &mut bytes[..PREFIX])?;
            Self::parse_prefix(&bytes, offset, left)
        })
    }

    /// `start` is the first bytes of the sectors that the chunk had when the region was opened.
    pub(super) fn remember_prefix(&self, slot: usize, start: &[u8]) {
        let mut bytes = [0; 8];
        bytes[..PREFIX].copy_from_slice(&start[..PREFIX]);
        self.prefixes[slot].store(u64::from_ne_bytes(bytes), Relaxed);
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

    /// A chunk with its stream, which has the byte that its length may leave out.
    pub(crate) fn read_with_stream(
        &mut self,
        region: &Region,
        slot: usize,
    ) -> Result<(DocumentRef<'_>, ChunkCompression, Vec<u8>)> {
        let mut stored = self.load(region, slot)?;
        let ending = self.decompress_chunk(region, &mut stored)?;
        let mut stream = stored.with_next_byte(&self.input).to_vec();
        let chunk = self.index_chunk(region, stored, ending)?;
        stream.truncate(stored.len + usize::from(region.fit(slot) == Fit::OneShort));
        Ok((chunk, stored.prefix.codec()?, stream))
    }

    /// Reads a chunk's stream.
    pub(crate) fn load(&mut self, region: &Region, slot: usize) -> Result<Stored> {
        self.load_from_batch(region, slot).map_or_else(|| self.load_alone(region, slot), Ok)
    }

    /// Takes only an ordinary chunk: one that ends inside its sectors, with room for a next byte.
    fn load_from_batch(&mut self, region: &Region, slot: usize) -> Option<Stored> {
        let sectors = self.batch.get(region, slot, usize::MAX)?;
        let prefix = region.inline_prefix(slot, sectors)?;
        let (bytes, place) = (sectors.get(..PREFIX + prefix.len + 1)?, region.place(slot));
        self.input.clear();
        self.input.extend_from_slice(bytes);
        Some(Stored { slot, prefix, place, start: PREFIX, len: prefix.len, has_next_byte: true })
    }

    fn load_alone(&mut self, region: &Region, slot: usize) -> Result<Stored> {
        region.while_in_place(slot, |place, file_len| {
            let stored = self.load_from(region, slot, place, file_len)?;
            if place == region.place(slot) {
                region.remember_prefix(slot, &self.input);
            }
            if stored.prefix.is_external { self.load_external(region, stored) } else { Ok(stored) }
        })
    }

    /// The chunk that starts at these sectors, if one does, whatever the header says.
    pub(super) fn read_unlisted(&mut self, region: &Region, place: Sectors) -> Option<(DocumentRef<'_>, Prefix)> {
        let mut start = [0; PREFIX];
        let (offset, _) = Region::extent(place, region.storage.len()).ok()?;
        region.storage.read(offset, &mut start).ok()?;
        // Anything else would be in a `.mcc` file.
        let is_plausible = start[0] == 0 && start[1] < 16 && ChunkCompression::from_id(start[4]).is_some();
        let stored = is_plausible.then(|| self.load_from(region, 0, place, region.storage.len()))?.ok()?;
        let ending = self.decompress_stream(stored).ok()?;
        Some((self.index_stream(stored, ending).ok()?.0, stored.prefix))
    }

    fn load_from(&mut self, region: &Region, slot: usize, place: Sectors, file_len: u64) -> Result<Stored> {
        let (offset, left) = Region::extent(place, file_len)?;
        let first_read = left.min((place.count * SECTOR) as u64) as usize;
        self.read_stored(region, offset, 0..first_read)?;
        let prefix = Region::parse_prefix(&self.input, offset, left)?;
        let wanted = left.min((PREFIX + prefix.len + 1) as u64) as usize;
        if wanted > first_read {
            self.decoder.options.limits().check_size(prefix.len.saturating_sub(prefix.len / 128 + SECTOR))?;
            self.read_stored(region, offset, first_read..wanted)?;
        }
        Ok(Stored { slot, prefix, place, start: PREFIX, len: prefix.len, has_next_byte: wanted > PREFIX + prefix.len })
    }

    /// Fills a part of the input buffer, whose start stands for `offset` in the file.
    fn read_stored(&mut self, region: &Region, offset: u64, part: Range<usize>) -> Result<()> {
        memory::will_hold(part.end);
        self.input.resize(self.input.len().max(part.end), 0);
        Ok(region.storage.read(offset + part.start as u64, &mut self.input[part])?)
    }

    fn load_external(&mut self, region: &Region, stub: Stored) -> Result<Stored> {
        let unreachable = || {
            Error::new(
                ErrorKind::UnsupportedFeature,
                "the chunk is in a .mcc file, so the region must be read from its folder",
            )
        };
        let path = region.external_path(stub.slot).ok_or_else(unreachable)?;
        let read = path.metadata().map_err(Error::from).and_then(|metadata| match metadata.is_file() {
            true => Ok((metadata.len(), File::open(&path)?)),
            false => Err(Error::invalid("it is not a regular file")),
        });
        read.and_then(|(size, file)| read_limited(file, size, self.decoder.options.limits(), &mut self.input))
            .map_err(|error| {
                let name = path.file_name().unwrap_or_default().display();
                error.reworded(|why| format!("cannot read the chunk's external file {name}: {why}"))
            })?;
        Ok(Stored { start: 0, len: self.input.len(), has_next_byte: false, ..stub })
    }

    pub(crate) fn unpack(&mut self, region: &Region, mut stored: Stored) -> Result<DocumentRef<'_>> {
        let ending = self.decompress_chunk(region, &mut stored)?;
        self.index_chunk(region, stored, ending)
    }

    /// As `unpack`, but `None` for a chunk that passes its checksum and does not contain `needle`.
    pub(crate) fn unpack_containing(
        &mut self,
        region: &Region,
        mut stored: Stored,
        needle: &Finder<'_>,
    ) -> Result<Option<DocumentRef<'_>>> {
        let ending = self.decompress_chunk(region, &mut stored)?;
        let is_verified = matches!(ending, Some(Ending::AsStated | Ending::OneByteLater));
        let bytes = self.decoder.inflater.output();
        if is_verified && bytes.first() == Some(&TagKind::Compound.id()) && needle.find(bytes).is_none() {
            return Ok(None);
        }
        self.index_chunk(region, stored, ending).map(Some)
    }

    /// Old games write a chunk over itself, so in a file that is changing, a bad stream is read again.
    fn decompress_chunk(&mut self, region: &Region, stored: &mut Stored) -> Result<Option<Ending>> {
        for _ in 0..MOST_ATTEMPTS {
            let outcome = self.decompress_stream(*stored);
            if !matches!(outcome, Err(_) | Ok(Some(Ending::Cut(_)))) || !region.has_changed() {
                return outcome;
            }
            let before = stored.stream(self).to_vec();
            std::thread::sleep(std::time::Duration::from_millis(2));
            *stored = self.load_alone(region, stored.slot)?;
            if stored.stream(self) == before {
                return outcome;
            }
        }
        Err(restless())
    }

    /// `None` for a chunk that is not compressed.
    fn decompress_stream(&mut self, stored: Stored) -> Result<Option<Ending>> {
        if stored.stream(self).starts_with(&ZSTD_MAGIC) {
            return Err(Error::new(ErrorKind::UnsupportedFeature, "the chunk has a mod's zstd compression"));
        }
        let (codec, limits) = (stored.prefix.codec()?, self.decoder.options.limits());
        if stored.len == 0 {
            return Err(Error::malformed("the chunk has a compression byte but no data"));
        }
        let inflate = || self.decoder.inflater.chunk(codec, stored.with_next_byte(&self.input), stored.len, limits);
        (codec != ChunkCompression::None).then(inflate).transpose()
    }

    fn index_chunk(&mut self, region: &Region, stored: Stored, ending: Option<Ending>) -> Result<DocumentRef<'_>> {
        let (document, fit) = self.index_stream(stored, ending)?;
        region.fits[stored.slot].store(fit as u8, Relaxed);
        Ok(document)
    }

    fn index_stream(&mut self, stored: Stored, ending: Option<Ending>) -> Result<(DocumentRef<'_>, Fit)> {
        match ending {
            // The game stops reading where the NBT ends, and so never misses the checksum.
            Some(Ending::Cut(cut)) => {
                let lenient = self.decoder.options.lenient;
                let whole = self.index_nbt(stored).ok().filter(|chunk| lenient && chunk.trailing().is_empty());
                Ok((whole.ok_or(cut)?, Fit::NoChecksum))
            }
            Some(Ending::OneByteLater) => Ok((self.index_nbt(stored)?, Fit::OneShort)),
            _ => {
                let chunk = self.index_nbt(stored)?;
                Ok((chunk, if ending.is_none() && chunk.size() > stored.len { Fit::OneShort } else { Fit::Exact }))
            }
        }
    }

    fn index_nbt(&mut self, stored: Stored) -> Result<DocumentRef<'_>> {
        let decoder = &mut self.decoder;
        let (limits, lenient) = (decoder.options.limits(), decoder.options.lenient);
        let is_plain = stored.prefix.codec_id == ChunkCompression::None as u8;
        if !is_plain && self.input.len() > LARGE_STREAM {
            self.input = Vec::new();
        }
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
        }
        if end < bytes.len() && !lenient {
            return Err(bytes_to_spare(end, bytes.len()));
        }
        Ok(DocumentRef::new(tape.finish(bytes), decoder.arena.alloc(chunk_frame(end))))
    }

    /// The tags in the first `len` bytes of a gzip or zlib chunk, without its checksum. Compounds
    /// that go on past there are unfinished. The chunk must be in the reader's batch.
    pub(crate) fn peek(&mut self, region: &Region, slot: usize, len: usize) -> Option<DocumentRef<'_>> {
        let start = self.batch.get(region, slot, SHORT_READ.max(DEFLATE_HEADER + len))?;
        let prefix = region.inline_prefix(slot, start)?;
        let is_deflate = |codec: &ChunkCompression| matches!(codec, ChunkCompression::Gzip | ChunkCompression::Zlib);
        let codec = ChunkCompression::from_id(prefix.codec_id).filter(is_deflate)?;
        let stream = &start[PREFIX..start.len().min(PREFIX + prefix.len).min(DEFLATE_HEADER + len)];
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
