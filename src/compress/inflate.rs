//! Decompression into one buffer that is kept from stream to stream.
//!
//! sirocco is tried first where it is built in. It does not say why a stream is bad, so zlib-rs takes
//! every stream that it refuses. Nothing is thus called damaged on the word of one library.

use flate2::{Decompress, FlushDecompress, Status};

use super::ChunkCompression;
use crate::error::{Error, ErrorKind, Reason, Result};
use crate::limits::Limits;
use crate::memory;

/// The first size of the buffer, which holds any ordinary chunk.
const USUAL_SIZE: usize = 256 << 10;

/// Deflate cannot expand by more than this.
const MOST_EXPANSION: usize = 1032;

/// No chunk has deflate without a header, so inside this module "none" stands for that.
const HEADERLESS: ChunkCompression = ChunkCompression::None;

/// How a chunk's stream ends.
pub(crate) enum Ending {
    AsStated,
    OneByteLater,
    /// It does not. The output is what came before, and is not verified.
    Cut(Error),
}

pub(super) fn cut_short(codec: ChunkCompression) -> Error {
    Error::cut_short(format_args!("the {codec} stream is cut short"))
}

#[derive(Default)]
pub(crate) struct Inflater {
    /// Initialised to its full length, so that no stream pays for zeroing it.
    buffer: Vec<u8>,
    len: usize,
    zlib: Option<Decompress>,
    #[cfg(feature = "fast-deflate")]
    fast: Option<Box<sirocco::inflate::Decoder>>,
}

impl Inflater {
    #[inline]
    pub fn output(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    pub fn capacity(&self) -> usize {
        self.buffer.capacity()
    }

    /// Decompresses a chunk whose stream should end at `stated`, and may end a byte later if
    /// `input` has one.
    pub fn chunk(&mut self, codec: ChunkCompression, input: &[u8], stated: usize, limits: Limits) -> Result<Ending> {
        self.start(USUAL_SIZE, limits);
        match self.stream(codec, input, limits) {
            Ok(used) => Ok(if used > stated { Ending::OneByteLater } else { Ending::AsStated }),
            // The byte after the stated end may be padding, which would spoil a cut checksum, or pass for the
            // start of another member.
            Err(error) if error.kind() == ErrorKind::MalformedData => {
                self.len = 0;
                match self.stream(codec, &input[..stated], limits) {
                    Ok(_) => Ok(Ending::AsStated),
                    Err(cut) if cut.reason() == Some(Reason::NeedsMoreBytes) => Ok(Ending::Cut(cut)),
                    Err(_) => Err(error),
                }
            }
            Err(error) => Err(error),
        }
    }

    /// Decompresses a file, and returns the bytes after its last stream.
    pub fn file<'a>(&mut self, codec: ChunkCompression, input: &'a [u8], limits: Limits) -> Result<&'a [u8]> {
        let is_gzip = codec == ChunkCompression::Gzip;
        let stated = input.last_chunk().filter(|_| is_gzip).map(|&size| u32::from_le_bytes(size) as usize);
        self.start(stated.filter(|&size| size / MOST_EXPANSION <= input.len()).unwrap_or(0), limits);
        Ok(&input[self.stream(codec, input, limits)?..])
    }

    /// Decompresses deflate that has no header and no checksum.
    pub fn headerless(&mut self, input: &[u8], limits: Limits) -> Result<()> {
        self.start(USUAL_SIZE, limits);
        let is_limit = |error: &Error| error.kind() == ErrorKind::LimitExceeded;
        self.member(HEADERLESS, input, limits)
            .map(drop)
            .map_err(|error| if is_limit(&error) { error } else { Error::malformed("bad deflate stream") })
    }

    /// Decompresses at most `len` bytes from the start of a gzip or zlib stream, unverified.
    pub fn prefix(&mut self, codec: ChunkCompression, input: &[u8], len: usize) -> &[u8] {
        self.start(len, Limits::WIDEST);
        let out = &mut self.buffer[..len];
        #[cfg(feature = "fast-deflate")]
        let written = fresh_decoder(codec, &mut self.fast).decompress(input, out, false).map(|done| done.output.len());
        #[cfg(not(feature = "fast-deflate"))]
        let written = {
            let mut gzip = None;
            let stream = fresh_stream(codec, &mut self.zlib, &mut gzip);
            stream.decompress(input, out, FlushDecompress::None).map(|_| stream.total_out() as usize)
        };
        self.len = written.unwrap_or(0);
        self.output()
    }

    /// Whether `input` is a sound gzip or zlib stream of no bytes.
    pub fn is_empty_stream(&mut self, codec: ChunkCompression, input: &[u8]) -> bool {
        codec != ChunkCompression::None && self.file(codec, input, Limits { size: 0, ..Limits::default() }).is_ok()
    }

    fn start(&mut self, size: usize, limits: Limits) {
        self.len = 0;
        let size = size.min(limits.size);
        if self.buffer.len() < size {
            memory::will_hold(size);
            // Zeroed pages from the system cost nothing until they are used.
            self.buffer = Vec::new();
            self.buffer = vec![0; size];
        }
    }

    /// Returns how much of the input was used.
    fn stream(&mut self, codec: ChunkCompression, input: &[u8], limits: Limits) -> Result<usize> {
        #[cfg(feature = "world")]
        if codec == ChunkCompression::Lz4 {
            return super::lz4::decompress(input, &mut self.buffer, &mut self.len, limits);
        }
        let mut used = self.member(codec, input, limits)?;
        while codec == ChunkCompression::Gzip && matches!(input[used..], [0x1F] | [0x1F, 0x8B, ..]) {
            used += self.member(codec, &input[used..], limits)?;
        }
        Ok(used)
    }

    /// As `member`, or `None` if the stream is not sound.
    #[cfg(feature = "fast-deflate")]
    fn sound_member(&mut self, codec: ChunkCompression, input: &[u8], limits: Limits) -> Result<Option<usize>> {
        let (decoder, mut end, mut used) = (fresh_decoder(codec, &mut self.fast), self.len, 0);
        loop {
            grow_if_full(&mut self.buffer, end, limits);
            let Ok(progress) = decoder.decompress(&input[used..], &mut self.buffer[self.len..], true) else {
                return Ok(None);
            };
            (used, end) = (used + progress.consumed, end + progress.output.len());
            limits.check_size(end)?;
            if progress.done {
                self.len = end;
                return Ok(Some(used));
            }
        }
    }

    /// Appends the output of one stream, and returns how much of the input that was.
    fn member(&mut self, codec: ChunkCompression, input: &[u8], limits: Limits) -> Result<usize> {
        #[cfg(feature = "fast-deflate")]
        if let Some(used) = self.sound_member(codec, input, limits)? {
            return Ok(used);
        }
        let mut gzip = None;
        let stream = fresh_stream(codec, &mut self.zlib, &mut gzip);
        let start = self.len;
        loop {
            grow_if_full(&mut self.buffer, self.len, limits);
            let rest = &input[stream.total_in() as usize..];
            let status = stream.decompress(rest, &mut self.buffer[self.len..], FlushDecompress::None);
            self.len = start + stream.total_out() as usize;
            limits.check_size(self.len)?;
            match status {
                Ok(Status::StreamEnd) => return Ok(stream.total_in() as usize),
                Ok(_) if self.len == self.buffer.len() => {}
                Ok(_) => return Err(cut_short(codec)),
                Err(error) => {
                    let why = match error.message() {
                        Some("incorrect data check") => "its checksum does not match",
                        why => why.unwrap_or("it is not deflate data"),
                    };
                    return Err(Error::malformed(format_args!("bad {codec} stream: {why}")));
                }
            }
        }
    }
}

fn grow_if_full(buffer: &mut Vec<u8>, len: usize, limits: Limits) {
    if len == buffer.len() {
        // One byte past the limit shows whether the stream goes on.
        let size = (2 * len).max(4096).min(limits.size + 1);
        memory::will_hold(size);
        buffer.reserve_exact(size - len);
        buffer.resize(size, 0);
    }
}

#[cfg(feature = "fast-deflate")]
fn fresh_decoder(
    codec: ChunkCompression,
    kept: &mut Option<Box<sirocco::inflate::Decoder>>,
) -> &mut sirocco::inflate::Decoder {
    let format = match codec {
        ChunkCompression::Gzip => sirocco::Format::Gzip,
        HEADERLESS => sirocco::Format::Deflate,
        _ => sirocco::Format::Zlib,
    };
    kept.take_if(|decoder| decoder.format() != format);
    let decoder = kept.get_or_insert_with(|| Box::new(sirocco::inflate::Decoder::new(format)));
    decoder.reset();
    decoder
}

/// flate2 can reset a stream to zlib but not to gzip.
fn fresh_stream<'a>(
    codec: ChunkCompression,
    zlib: &'a mut Option<Decompress>,
    gzip: &'a mut Option<Decompress>,
) -> &'a mut Decompress {
    if codec == ChunkCompression::Gzip {
        return gzip.insert(Decompress::new_gzip(15));
    }
    let stream = zlib.get_or_insert_with(|| Decompress::new(true));
    stream.reset(codec != HEADERLESS);
    stream
}
