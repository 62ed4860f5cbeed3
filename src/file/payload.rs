//! What a store needs of a [`Reader`]: a buffer for a record's stored bytes, and the steps from there to
//! a document, one at a time.

use std::ops::Range;

use super::binary::{not_a_compound, trailing_bytes};
use super::{DocumentRef, Frame, Reader};
use crate::compress::{ChunkCompression, Compression, Ending};
use crate::error::{Error, ErrorKind, Result};
use crate::index::Tape;
use crate::kind::TagKind;
use crate::wire::{Encoding, NbtFormat};

/// A stream of this size is not kept beside its decompressed bytes.
const LARGE_STREAM: usize = 16 << 20;

/// One Java root compound among the stored bytes.
#[derive(Clone, Copy)]
pub(crate) struct Payload {
    pub start: usize,
    /// The stated length.
    pub len: usize,
    /// Whether the next byte is there too. Old tools wrote lengths one byte short.
    pub has_next_byte: bool,
}

impl Payload {
    pub fn stated(self) -> Range<usize> {
        self.start..self.start + self.len
    }

    pub fn with_next_byte(self) -> Range<usize> {
        self.start..self.start + self.len + usize::from(self.has_next_byte)
    }
}

impl Reader {
    pub(crate) fn stored(&self) -> &[u8] {
        &self.input
    }

    pub(crate) fn stored_mut(&mut self) -> &mut Vec<u8> {
        &mut self.input
    }

    /// What the last call of `inflate` gave.
    pub(crate) fn inflated(&self) -> &[u8] {
        self.decoder.inflater.output()
    }

    pub(crate) fn inflate(&mut self, codec: ChunkCompression, payload: Payload) -> Result<Ending> {
        let limits = self.decoder.options.limits();
        self.decoder.inflater.chunk(codec, &self.input[payload.with_next_byte()], payload.len, limits)
    }

    /// Indexes a payload, which has been inflated unless it has no compression. As a document it has
    /// none: that belongs to its store.
    pub(crate) fn index_payload(&mut self, codec: ChunkCompression, payload: Payload) -> Result<DocumentRef<'_>> {
        let decoder = &mut self.decoder;
        let (limits, lenient) = (decoder.options.limits(), decoder.options.lenient);
        let is_plain = codec == ChunkCompression::None;
        if !is_plain && self.input.len() > LARGE_STREAM {
            self.input = Vec::new();
        }
        let mut bytes = if is_plain { &self.input[payload.with_next_byte()] } else { decoder.inflater.output() };
        decoder.arena.reset();
        let mut tape = Tape::new(&decoder.arena, Encoding::Big, limits, lenient);
        let bad_nbt = |error: Error| match error.kind() {
            ErrorKind::MalformedData => error.in_whole_input().reworded(|why| format!("bad NBT: {why}")),
            _ => error,
        };
        if let Some(kind) = bytes.first().and_then(|&id| TagKind::from_id(id)).filter(|&kind| kind != TagKind::Compound)
        {
            return Err(bad_nbt(not_a_compound(kind).at_offset(0)));
        }
        let end = tape.push_root(bytes, 0, true).map_err(bad_nbt)?;
        if is_plain {
            bytes = &bytes[..end.max(payload.len)];
            limits.check_size(bytes.len())?;
        }
        if end < bytes.len() && !lenient {
            return Err(trailing_bytes(end, bytes.len()));
        }
        Ok(DocumentRef::new(
            tape.finish(bytes),
            decoder.arena.alloc(Frame { end, ..Frame::uncompressed(NbtFormat::Java) }),
        ))
    }

    /// Indexes Bedrock compounds that lie back to back from `start`: so many, or else up to the end.
    /// The document's bytes end with the last.
    pub(crate) fn index_roots<'r>(
        &'r mut self,
        bytes: &'r [u8],
        start: usize,
        count: Option<usize>,
    ) -> Result<DocumentRef<'r>> {
        self.decoder.index_roots(bytes, start, count)
    }

    /// As `index_roots`, for all the stored bytes.
    pub(crate) fn index_stored_roots(&mut self) -> Result<DocumentRef<'_>> {
        self.decoder.index_roots(&self.input, 0, None)
    }

    /// The tags in the first `len` bytes of a gzip or zlib stream, without its checksum. Compounds that
    /// go on past there are unfinished.
    pub(crate) fn index_start(&mut self, codec: ChunkCompression, stream: &[u8], len: usize) -> DocumentRef<'_> {
        let decoder = &mut self.decoder;
        let limits = decoder.options.limits();
        let bytes = decoder.inflater.prefix(codec, stream, len.min(limits.size));
        decoder.arena.reset();
        let mut tape = Tape::new(&decoder.arena, Encoding::Big, limits, decoder.options.lenient);
        tape.push_start_of_root(bytes);
        let frame = Frame { end: bytes.len(), ..Frame::uncompressed(NbtFormat::Java) };
        DocumentRef::new(tape.finish(bytes), decoder.arena.alloc(frame))
    }

    /// Whether the first `len` bytes or more of a stored file, decompressed, pass `test`. `None` if they
    /// do not and its gzip stream is damaged, since that can start with anything.
    pub(crate) fn stored_file_starts(&mut self, len: usize, test: impl FnOnce(&[u8]) -> bool) -> Option<bool> {
        let (compression, limits) = (Compression::sniff(&self.input), self.decoder.options.limits());
        let inflater = &mut self.decoder.inflater;
        let passes = match compression {
            Compression::None => test(&self.input),
            compressed => test(inflater.prefix(compressed.codec(), &self.input, len)),
        };
        let is_sure = passes
            || compression != Compression::Gzip
            || inflater.file(compression.codec(), &self.input, limits).is_ok();
        is_sure.then_some(passes)
    }
}

impl super::reader::Decoder {
    fn index_roots<'r>(&'r mut self, bytes: &'r [u8], start: usize, count: Option<usize>) -> Result<DocumentRef<'r>> {
        let limits = self.options.limits();
        limits.check_size(bytes.len())?;
        self.arena.reset();
        let mut tape =
            Tape::new(&self.arena, Encoding::Little, limits, self.options.lenient).with_room_for(bytes.len() - start);
        let (mut end, mut roots) = (start, 0);
        while count.map_or(end < bytes.len(), |count| roots < count) {
            if let Some(kind) =
                bytes.get(end).copied().and_then(TagKind::from_id).filter(|&kind| kind != TagKind::Compound)
            {
                return Err(not_a_compound(kind).at_offset(end));
            }
            (end, roots) = (tape.push_root(bytes, end, true).map_err(Error::in_whole_input)?, roots + 1);
        }
        let frame = self.arena.alloc(Frame { start, end, ..Frame::uncompressed(NbtFormat::Bedrock) });
        Ok(DocumentRef::new(tape.finish(&bytes[..end]), frame))
    }
}

impl DocumentRef<'_> {
    /// The lenient form of bytes after the root or after the compressed stream, if the document has it.
    pub(crate) fn stray_bytes(self) -> Option<Error> {
        match (self.trailing().len(), self.frame.after_stream) {
            (0, 0) => None,
            (0, stray) => Some(Error::malformed(format_args!("{stray} bytes follow the compressed stream"))),
            _ => Some(trailing_bytes(self.frame.end, self.size())),
        }
    }
}
