//! From a cell to a document: load, decompress, index.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::live::{MOST_ATTEMPTS, restless};
use super::prefix::{PREFIX, Prefix};
use super::read_ahead::SHORT_READ;
use super::{ChunkCompression, ChunkPos, ReadAhead, Region, SECTOR, Sectors};
use crate::compress::Ending;
use crate::error::{Error, ErrorKind, Result};
use crate::file::{DocumentRef, Payload, Reader};
use crate::kind::TagKind;
use crate::memory;
use crate::store::Input;

/// Room for a deflate block's tables, before its data.
const DEFLATE_HEADER: usize = 192;

/// Mods store zstd under several compression bytes, LZ4's among them.
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// A chunk whose stream is among a reader's stored bytes.
#[derive(Clone, Copy)]
pub(crate) struct LoadedChunk {
    cell: usize,
    pub prefix: Prefix,
    pub(super) place: Sectors,
    payload: Payload,
}

impl LoadedChunk {
    pub fn stream(self, reader: &Reader) -> &[u8] {
        &reader.stored()[self.payload.stated()]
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

impl Reader {
    /// Reads a chunk. One that the region does not have is `InvalidArgument`.
    ///
    /// A chunk is always Java NBT, whatever format the options name.
    pub fn read_chunk(&mut self, region: &Region, position: ChunkPos) -> Result<DocumentRef<'_>> {
        let cell = region.present_cell(position)?;
        region.read(cell, self).map_err(|error| region.blame(Some(cell), error))
    }
}

impl Region {
    pub(super) fn fit(&self, cell: usize) -> Fit {
        [Fit::Unknown, Fit::Exact, Fit::OneShort, Fit::NoChecksum][usize::from(self.fits[cell].load(Relaxed))]
    }

    /// Whether a chunk that has been read has whole NBT, but no checksum after it.
    pub(crate) fn lacks_checksum(&self, cell: usize) -> bool {
        self.fit(cell) == Fit::NoChecksum
    }

    pub(crate) fn read<'r>(&self, cell: usize, reader: &'r mut Reader) -> Result<DocumentRef<'r>> {
        self.unpack(self.load(cell, reader)?, reader)
    }

    /// A chunk with its stream, which has the byte that its length may leave out.
    pub(crate) fn read_with_stream<'r>(
        &self,
        cell: usize,
        reader: &'r mut Reader,
    ) -> Result<(DocumentRef<'r>, ChunkCompression, Vec<u8>)> {
        let mut chunk = self.load(cell, reader)?;
        let ending = self.decompress(&mut chunk, reader)?;
        let mut stream = reader.stored()[chunk.payload.with_next_byte()].to_vec();
        let document = self.index(chunk, ending, reader)?;
        stream.truncate(chunk.payload.len + usize::from(self.fit(cell) == Fit::OneShort));
        Ok((document, chunk.prefix.codec()?, stream))
    }

    /// Reads a chunk's stream.
    pub(crate) fn load(&self, cell: usize, reader: &mut Reader) -> Result<LoadedChunk> {
        self.while_in_place(cell, |place, file_len| {
            let chunk = self.load_from(cell, place, file_len, reader)?;
            if place == self.place(cell) {
                self.remember_prefix(cell, reader.stored());
            }
            if chunk.prefix.is_external { self.load_external(chunk, reader) } else { Ok(chunk) }
        })
    }

    /// As `load`. Only an ordinary chunk comes from `ahead`: one that ends inside its sectors, with room
    /// for a next byte.
    pub(crate) fn load_ahead(&self, cell: usize, ahead: &mut ReadAhead, reader: &mut Reader) -> Result<LoadedChunk> {
        let ordinary = ahead.get(self, cell, usize::MAX).and_then(|sectors| {
            let prefix = self.inline_prefix(cell, sectors)?;
            Some((prefix, sectors.get(..PREFIX + prefix.len + 1)?))
        });
        let Some((prefix, bytes)) = ordinary else { return self.load(cell, reader) };
        reader.stored_mut().clear();
        reader.stored_mut().extend_from_slice(bytes);
        let payload = Payload { start: PREFIX, len: prefix.len, has_next_byte: true };
        Ok(LoadedChunk { cell, prefix, place: self.place(cell), payload })
    }

    /// The chunk that starts at these sectors, if one does, whatever the header says.
    pub(super) fn read_unlisted<'r>(
        &self,
        place: Sectors,
        reader: &'r mut Reader,
    ) -> Option<(DocumentRef<'r>, Prefix)> {
        let mut start = [0; PREFIX];
        let (offset, _) = Self::extent(place, self.storage.len()).ok()?;
        self.storage.read(offset, &mut start).ok()?;
        // A chunk of a megabyte or more would be in a `.mcc` file.
        let is_plausible = start[0] == 0 && start[1] < 16 && ChunkCompression::from_id(start[4]).is_some();
        let chunk = is_plausible.then(|| self.load_from(0, place, self.storage.len(), reader))?.ok()?;
        let ending = chunk.decompress(reader).ok()?;
        Some((chunk.index(ending, reader).ok()?.0, chunk.prefix))
    }

    fn load_from(&self, cell: usize, place: Sectors, file_len: u64, reader: &mut Reader) -> Result<LoadedChunk> {
        LoadedChunk::load(cell, place, file_len, reader, |offset, buffer| self.storage.read(offset, buffer))
    }

    pub(super) fn load_external(&self, stub: LoadedChunk, reader: &mut Reader) -> Result<LoadedChunk> {
        let why = "the chunk is in a .mcc file, so the region must be read from its folder";
        let path = self.external_path(stub.cell).ok_or_else(|| Error::new(ErrorKind::UnsupportedFeature, why))?;
        let file = self.member.as_ref().map_or_else(|| Input::path(&path), |region| region.at(&path));
        let read = file.read_regular(|stream, size| reader.fill(stream, size));
        let name = path.file_name().unwrap_or_default().display();
        read.map_err(|error| error.reworded(|why| format!("cannot read the chunk's external file {name}: {why}")))?;
        Ok(LoadedChunk { payload: Payload { start: 0, len: reader.stored().len(), has_next_byte: false }, ..stub })
    }

    pub(crate) fn unpack<'r>(&self, mut chunk: LoadedChunk, reader: &'r mut Reader) -> Result<DocumentRef<'r>> {
        let ending = self.decompress(&mut chunk, reader)?;
        self.index(chunk, ending, reader)
    }

    /// As `unpack`, but `None` for a chunk that passes its checksum and not the sieve.
    pub(crate) fn unpack_if<'r>(
        &self,
        mut chunk: LoadedChunk,
        sieve: crate::store::Sieve<'_>,
        reader: &'r mut Reader,
    ) -> Result<Option<DocumentRef<'r>>> {
        let ending = self.decompress(&mut chunk, reader)?;
        let is_verified = matches!(ending, Some(Ending::AsStated | Ending::OneByteLater));
        let bytes = reader.inflated();
        if is_verified && bytes.first() == Some(&TagKind::Compound.id()) && !sieve(bytes) {
            return Ok(None);
        }
        self.index(chunk, ending, reader).map(Some)
    }

    /// Old games write a chunk over itself, so in a file that is changing, a bad stream is read again.
    fn decompress(&self, chunk: &mut LoadedChunk, reader: &mut Reader) -> Result<Option<Ending>> {
        for _ in 0..MOST_ATTEMPTS {
            let outcome = chunk.decompress(reader);
            if !matches!(outcome, Err(_) | Ok(Some(Ending::Cut(_)))) || !self.has_changed() {
                return outcome;
            }
            let before = chunk.stream(reader).to_vec();
            std::thread::sleep(std::time::Duration::from_millis(2));
            *chunk = self.load(chunk.cell, reader)?;
            if chunk.stream(reader) == before {
                return outcome;
            }
        }
        Err(restless())
    }

    fn index<'r>(&self, chunk: LoadedChunk, ending: Option<Ending>, reader: &'r mut Reader) -> Result<DocumentRef<'r>> {
        let (document, fit) = chunk.index(ending, reader)?;
        self.fits[chunk.cell].store(fit as u8, Relaxed);
        Ok(document)
    }

    /// The tags in the first `len` bytes of a gzip or zlib chunk that `ahead` expects.
    pub(crate) fn peek<'r>(
        &self,
        cell: usize,
        len: usize,
        ahead: &mut ReadAhead,
        reader: &'r mut Reader,
    ) -> Option<DocumentRef<'r>> {
        let start = ahead.get(self, cell, SHORT_READ.max(DEFLATE_HEADER + len))?;
        let prefix = self.inline_prefix(cell, start)?;
        let is_deflate = |codec: &ChunkCompression| matches!(codec, ChunkCompression::Gzip | ChunkCompression::Zlib);
        let codec = ChunkCompression::from_id(prefix.codec_id).filter(is_deflate)?;
        Some(reader.index_start(
            codec,
            &start[PREFIX..start.len().min(PREFIX + prefix.len).min(DEFLATE_HEADER + len)],
            len,
        ))
    }
}

impl LoadedChunk {
    /// Reads a chunk's sectors with `read_at`, which fills a buffer from an offset in the file.
    pub(super) fn load(
        cell: usize,
        place: Sectors,
        file_len: u64,
        reader: &mut Reader,
        mut read_at: impl FnMut(u64, &mut [u8]) -> std::io::Result<()>,
    ) -> Result<Self> {
        let (offset, left) = Region::extent(place, file_len)?;
        let mut read_into = |buffer: &mut Vec<u8>, part: Range<usize>| {
            memory::will_hold(part.end);
            buffer.resize(buffer.len().max(part.end), 0);
            read_at(offset + part.start as u64, &mut buffer[part])
        };
        let first_read = left.min((place.count * SECTOR) as u64) as usize;
        read_into(reader.stored_mut(), 0..first_read)?;
        let prefix = Region::parse_prefix(reader.stored(), offset, left)?;
        let wanted = left.min((PREFIX + prefix.len + 1) as u64) as usize;
        if wanted > first_read {
            reader.options().limits().check_size(prefix.len.saturating_sub(prefix.len / 128 + SECTOR))?;
            read_into(reader.stored_mut(), first_read..wanted)?;
        }
        let payload = Payload { start: PREFIX, len: prefix.len, has_next_byte: wanted > PREFIX + prefix.len };
        Ok(Self { cell, prefix, place, payload })
    }

    /// The stream, with the byte that its length may leave out. Where that would be a zero of the padding
    /// it is not looked for, since a copy gets the same padding.
    pub(super) fn whole_stream(self, reader: &mut Reader) -> &[u8] {
        let next_byte = reader.stored()[self.payload.with_next_byte()].get(self.payload.len);
        let is_padding = |&byte: &u8| byte == 0 && !(PREFIX + self.payload.len).is_multiple_of(SECTOR);
        let is_one_short = next_byte.is_some_and(|byte| !is_padding(byte))
            && matches!(self.decompress(reader), Ok(Some(Ending::OneByteLater)));
        &reader.stored()[if is_one_short { self.payload.with_next_byte() } else { self.payload.stated() }]
    }

    /// `None` for a chunk that is not compressed.
    pub(super) fn decompress(self, reader: &mut Reader) -> Result<Option<Ending>> {
        if self.stream(reader).starts_with(&ZSTD_MAGIC) {
            return Err(Error::new(ErrorKind::UnsupportedFeature, "the chunk has a mod's zstd compression"));
        }
        let codec = self.prefix.codec()?;
        if self.payload.len == 0 {
            return Err(Error::malformed("the chunk has a compression byte but no data"));
        }
        (codec != ChunkCompression::None).then(|| reader.inflate(codec, self.payload)).transpose()
    }

    pub(super) fn index(self, ending: Option<Ending>, reader: &mut Reader) -> Result<(DocumentRef<'_>, Fit)> {
        let lenient = reader.options().lenient;
        let document = reader.index_payload(self.prefix.codec()?, self.payload);
        match ending {
            // The game stops reading where the NBT ends, and so never misses the checksum.
            Some(Ending::Cut(cut)) => {
                Ok((document.ok().filter(|whole| lenient && whole.trailing().is_empty()).ok_or(cut)?, Fit::NoChecksum))
            }
            Some(Ending::OneByteLater) => Ok((document?, Fit::OneShort)),
            Some(Ending::AsStated) => Ok((document?, Fit::Exact)),
            None => {
                document.map(|plain| (plain, if plain.size() > self.payload.len { Fit::OneShort } else { Fit::Exact }))
            }
        }
    }
}
