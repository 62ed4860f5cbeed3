//! The reader, which owns the buffers that one document after another is read into.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use bumpalo::Bump;

use super::binary::{self, Extent};
use super::text::{self, TextHint};
use super::{DocumentRef, Format, Frame, NbtReadOptions, detect, foreign};
use crate::compress::{Compression, Inflater};
use crate::error::{Error, ErrorKind, InFile, Result};
use crate::index::Tape;
use crate::kind::TagKind;
use crate::lent::{Lent, MOST_KEPT, per_thread};
use crate::limits::Limits;
use crate::memory;
use crate::view::total_widening;
use crate::wire::{Encoding, NbtFormat};

/// Reads documents as borrowed views. Once its buffers have grown, it allocates nothing.
///
/// ```
/// let bytes = b"\x0a\x00\x00\x03\x00\x01a\x00\x00\x00\x07\x00";
/// let mut reader = nbtkit::Reader::default();
/// let root = reader.read(bytes)?.root()?;
/// assert_eq!(root.get("a").and_then(|a| a.as_int()), Some(7));
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Default)]
pub struct Reader {
    /// A file's or a chunk's bytes as stored.
    pub(super) input: Vec<u8>,
    pub(super) decoder: Decoder,
    /// Holds a document that was read with other options than these.
    guest: Option<Box<Self>>,
}

/// The part of a reader that can be borrowed beside its input.
#[derive(Default)]
pub(super) struct Decoder {
    pub options: NbtReadOptions,
    pub arena: Bump,
    pub inflater: Inflater,
    /// A text file in binary form, and after it the text of SNBT.
    converted: Vec<u8>,
}

/// What the caller knows of the input's format.
#[derive(Clone, Copy)]
pub(crate) enum Expect<'p> {
    Format(Format),
    /// What the options say. A file's name helps detection with text.
    Options(Option<&'p Path>),
}

impl Reader {
    /// A reader with these options.
    pub fn new(options: NbtReadOptions) -> Self {
        Self { decoder: Decoder { options, ..Decoder::default() }, ..Self::default() }
    }

    /// Decompresses, checks and indexes a whole file's bytes, which may hold several roots.
    #[inline]
    pub fn read<'a>(&'a mut self, bytes: &'a [u8]) -> Result<DocumentRef<'a>> {
        self.decoder.read(bytes, Extent::All)
    }

    /// As [`read`](Self::read), in a given format, which may be a text format.
    pub fn read_as<'a>(&'a mut self, bytes: &'a [u8], format: Format) -> Result<DocumentRef<'a>> {
        self.decoder.decode(bytes, Expect::Format(format), Extent::All)
    }

    /// Reads one uncompressed root at `offset`. For a tag in a packet, see [`packet`](crate::packet).
    ///
    /// The document is that root alone: its size, its bytes and what it writes have nothing of what
    /// lies around it, and its offsets count from `offset`. Only [`trailing`](DocumentRef::trailing)
    /// shows what follows. The offset in an error of this call counts from the start of `bytes`.
    pub fn read_at<'a>(&'a mut self, bytes: &'a [u8], offset: usize) -> Result<DocumentRef<'a>> {
        let options = &self.decoder.options;
        if offset > bytes.len() {
            return Err(Error::invalid(format_args!("offset {offset} lies past the input's {} bytes", bytes.len())));
        }
        if options.detect || matches!(options.compression, Compression::Gzip | Compression::Zlib) {
            return Err(Error::invalid("reading at an offset takes neither compression nor detection"));
        }
        self.decoder.read(&bytes[offset..], Extent::Front).map_err(|error| error.after_bytes(offset))
    }

    /// As [`read`](Self::read), from a file.
    pub fn read_file(&mut self, path: impl AsRef<Path>) -> Result<DocumentRef<'_>> {
        let path = path.as_ref();
        self.fill_from(path)?;
        self.decode_input(Expect::Options(Some(path))).in_file(path)
    }

    /// As [`read`](Self::read), from a stream, to its end.
    pub fn read_from(&mut self, source: impl Read) -> Result<DocumentRef<'_>> {
        self.fill(source, 0)?;
        self.decode_input(Expect::Options(None))
    }

    pub(crate) fn options(&self) -> &NbtReadOptions {
        &self.decoder.options
    }

    pub(crate) fn set_options(&mut self, options: NbtReadOptions) {
        self.decoder.options = options;
    }

    /// A reader with other options, whose documents live as long as this one's.
    pub(crate) fn guest(&mut self, options: NbtReadOptions) -> &mut Self {
        let guest = self.guest.get_or_insert_default();
        guest.set_options(options);
        guest
    }

    pub(crate) fn fill(&mut self, source: impl Read, size: u64) -> Result<()> {
        read_limited(source, size, self.decoder.options.limits(), &mut self.input)
    }

    pub(crate) fn fill_from(&mut self, path: &Path) -> Result<std::fs::Metadata> {
        let file = File::open(path).in_file(path)?;
        let metadata = file.metadata().in_file(path)?;
        self.fill(file, metadata.len()).in_file(path)?;
        Ok(metadata)
    }

    pub(crate) fn decode_input(&mut self, expect: Expect<'_>) -> Result<DocumentRef<'_>> {
        self.decoder.decode(&self.input, expect, Extent::All)
    }
}

per_thread!(Reader, |reader| {
    let Decoder { arena, inflater, converted, .. } = &reader.decoder;
    arena.allocated_bytes() + inflater.capacity() + converted.capacity() + reader.input.capacity() <= MOST_KEPT
});

/// Lends the reader that this thread keeps.
#[inline]
pub(crate) fn with_reader<T>(options: &NbtReadOptions, read: impl FnOnce(&mut Reader) -> T) -> T {
    let mut lent = Lent::<Reader>::new();
    let reader = lent.get();
    reader.decoder.options = options.clone();
    read(reader)
}

/// Reads a stream to its end into `buffer`, and refuses one that is sure to pass the size limit.
pub(crate) fn read_limited(source: impl Read, size: u64, limits: Limits, buffer: &mut Vec<u8>) -> Result<()> {
    // Compression makes data that does not compress a little larger.
    let most = limits.size as u64 + limits.size as u64 / 128 + 4096;
    buffer.clear();
    if size <= most {
        memory::will_hold(size as usize);
        buffer.reserve_exact(size as usize);
        source.take(most + 1).read_to_end(buffer)?;
    }
    if size.max(buffer.len() as u64) > most { Err(limits.too_large()) } else { Ok(()) }
}

impl Decoder {
    /// As `decode` by the options. The commonest input, one uncompressed compound in a known encoding,
    /// skips decompression and detection, whose fixed costs dominate on a small packet.
    #[inline(always)]
    pub(super) fn read<'a>(&'a mut self, input: &'a [u8], extent: Extent) -> Result<DocumentRef<'a>> {
        let NbtReadOptions { format, compression, detect, lenient, .. } = self.options;
        let (limits, is_excerpt) = (self.options.limits(), extent == Extent::Front);
        if detect
            || format == NbtFormat::BedrockLevel
            || matches!(compression, Compression::Gzip | Compression::Zlib)
            || input.first() != Some(&TagKind::Compound.id())
            || input.len() > limits.size
        {
            return self.decode(input, Expect::Options(None), extent);
        }
        self.arena.reset();
        let mut tape = Tape::new(&self.arena, format.encoding(), limits, lenient).with_room_for(input.len());
        let mut end = tape.push_root(input, 0, format.names_its_root())?;
        if end < input.len() && !is_excerpt {
            end = binary::index_rest(&mut tape, input, format, extent, end, lenient)?;
        }
        let frame = self.arena.alloc_with(|| Frame { end, is_excerpt, ..Frame::uncompressed(format) });
        Ok(DocumentRef::new(tape.finish(input), frame))
    }

    #[inline(never)]
    pub(super) fn decode<'a>(
        &'a mut self,
        input: &'a [u8],
        expect: Expect<'_>,
        extent: Extent,
    ) -> Result<DocumentRef<'a>> {
        let (limits, lenient) = (self.options.limits(), self.options.lenient);
        let is_plain =
            matches!(self.options.compression, Compression::Auto | Compression::None) && input.first() == Some(&0x0A);
        let (compression, after_stream) = match extent {
            _ if is_plain => (Compression::None, 0),
            Extent::Front => (Compression::None, 0),
            _ => self.decompress(input, limits)?,
        };
        let mut bytes = if compression == Compression::None { input } else { self.inflater.output() };
        let judged = |error: Error| if compression == Compression::None { error } else { error.in_whole_input() };
        match extent {
            Extent::Front => Limits::WIDEST.check_size(bytes.len())?,
            _ if bytes.is_empty() => {
                return Err(judged(Error::cut_short("the file is empty, as a crash can leave it").at_offset(0)));
            }
            _ => limits.check_size(bytes.len())?,
        }
        self.arena.reset();
        let mut tape = Tape::new(&self.arena, Encoding::Big, limits, lenient);
        let (format, path) = match expect {
            Expect::Format(format) => (Some(format), None),
            Expect::Options(path) => ((!self.options.detect).then_some(Format::Binary(self.options.format)), path),
        };
        let frame = if let Some(Format::Binary(format)) = format {
            self.arena.alloc(binary::index(&mut tape, bytes, format, extent, lenient).map_err(judged)?)
        } else {
            let reading = match format {
                Some(text) => Err(TextHint::Is(text)),
                None => detect(&mut tape, bytes, path, lenient).map_err(judged)?,
            };
            self.arena.alloc(match reading {
                Ok(frame) => frame,
                Err(hint) => {
                    let frame = text::to_binary(bytes, hint, lenient, limits, &mut self.converted)?;
                    bytes = &self.converted;
                    tape.index_wide(bytes, frame.end)?;
                    let widening = total_widening(&tape.indexed(bytes));
                    Frame { end: frame.end - widening, widening, ..frame }
                }
            })
        };
        (frame.layout.compression, frame.after_stream) = (compression, after_stream);
        let document = DocumentRef::new(tape.finish(bytes), frame);
        match extent {
            Extent::Front => limits.check_size(frame.end)?,
            _ if lenient || frame.end == bytes.len() || document.trailing().is_empty() => {}
            _ => return Err(binary::trailing_bytes(frame.end, document.size())),
        }
        Ok(document)
    }

    /// Returns the compression, and how many stray bytes follow its stream.
    #[inline(never)]
    fn decompress(&mut self, input: &[u8], limits: Limits) -> Result<(Compression, usize)> {
        let is_guess = self.options.compression == Compression::Auto;
        let compression = if is_guess { Compression::sniff(input) } else { self.options.compression };
        if compression == Compression::None {
            return Ok((compression, 0));
        }
        match self.inflater.file(compression.codec(), input, limits) {
            Ok(rest) if rest.iter().all(|&byte| byte == 0) => Ok((compression, 0)),
            Ok(rest) if self.options.lenient => Ok((compression, rest.len())),
            Ok(rest) => Err(Error::malformed(format_args!("{} bytes follow the {compression} stream", rest.len()))),
            // The SNBT `80` has zlib's magic, as does a network string of some lengths. No real
            // compressor writes those headers.
            Err(error) if is_guess && matches!(input[0], 0x08 | b'8') && error.kind() == ErrorKind::MalformedData => {
                Ok((Compression::None, 0))
            }
            Err(error) => Err(error),
        }
    }
}

/// The binary reading, or else what is known of the text.
#[inline(never)]
fn detect(tape: &mut Tape<'_>, bytes: &[u8], path: Option<&Path>, lenient: bool) -> Result<Result<Frame, TextHint>> {
    let reading = detect::index(tape, bytes, lenient);
    if reading.as_ref().is_ok_and(|frame| frame.end == bytes.len()) {
        return reading.map(Ok);
    }
    if let Some(error) = foreign::identify(bytes) {
        return Err(error);
    }
    match reading {
        Err(error) if error.kind() == ErrorKind::LimitExceeded => Err(error),
        _ if detect::looks_like_text(bytes) => Ok(Err(path.map_or(TextHint::None, TextHint::of_name))),
        other => other.map(Ok),
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("options", self.options()).finish_non_exhaustive()
    }
}
