//! All that a file has besides its tags, and the writing of a file that has it.

use std::str::FromStr;
use std::{fmt, io};

use super::binary::{self, DEFAULT_HEADER_VERSION};
use super::text::TextForm;
use crate::compress::{Compression, compress_file};
use crate::error::{Error, Result};
use crate::json::typed::{self, Envelope};
use crate::kind::TagKind;
use crate::limits::{Capped, Limits};
use crate::node::{AsNode, Node};
use crate::print::{Dialect, Printer};
use crate::text::StrRef;
use crate::wire::NbtFormat;
use crate::write::{Encoder, collect};

/// The syntax of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// One of the five binary encodings.
    Binary(NbtFormat),
    /// SNBT text.
    Snbt,
    /// Plain JSON, which can only be written.
    Json,
    /// JSON with every type, from which a binary file comes back byte for byte.
    TypedJson,
}

const TEXT_NAMES: [(Format, &str); 3] =
    [(Format::Snbt, "snbt"), (Format::Json, "json"), (Format::TypedJson, "typed-json")];

/// The name that `FromStr` takes, such as `bedrock-level` or `snbt`.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary(format) => format.fmt(f),
            text => TEXT_NAMES.iter().filter(|(format, _)| format == text).try_for_each(|(_, name)| f.pad(name)),
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = name.to_ascii_lowercase();
        let text = || TEXT_NAMES.iter().find(|(_, known)| *known == name).map(|&(format, _)| format);
        NbtFormat::from_name(&name)
            .map(Self::Binary)
            .or_else(text)
            .ok_or_else(|| Error::invalid(format_args!("unknown format {name:?}")))
    }
}

/// How a file is stored. Writing with the layout that a file was read with keeps it in its form.
///
/// ```
/// let document = nbtkit::Document::read(b"{a: 1b}", &nbtkit::NbtReadOptions::any())?;
/// let layout = nbtkit::Layout::new(nbtkit::Format::Binary(nbtkit::NbtFormat::Network));
/// assert_eq!(document.view().to_bytes(&layout)?, b"\x0a\x01\0\x01a\x01\0");
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Layout {
    /// The syntax.
    pub format: Format,
    /// The compression. `Auto` cannot be written.
    pub compression: Compression,
    /// The storage version in a Bedrock `level.dat`. Unset, it is written as 10.
    pub header_version: Option<u32>,
    /// Whether text has a line for each entry.
    pub pretty: bool,
    /// The binary form that typed JSON stands for.
    pub(super) recorded: Option<(NbtFormat, Compression)>,
    pub(super) text: TextForm,
}

impl Layout {
    /// The usual layout of a format: gzip for Java, no compression for the rest, and pretty text.
    #[inline]
    pub fn new(format: Format) -> Self {
        let compression = if format == Format::Binary(NbtFormat::Java) { Compression::Gzip } else { Compression::None };
        Self { format, compression, header_version: None, pretty: true, recorded: None, text: TextForm::default() }
    }

    /// The encoding of a binary file, or the one that a typed JSON file records.
    pub fn binary_format(&self) -> Option<NbtFormat> {
        self.binary().map(|(format, _)| format)
    }

    fn binary(&self) -> Option<(NbtFormat, Compression)> {
        if let Format::Binary(format) = self.format { Some((format, self.compression)) } else { self.recorded }
    }

    /// The layout in another format. The compression and the header version stay if the binary
    /// encoding does, and typed JSON records them.
    pub fn converted(&self, format: Format) -> Self {
        let usual = Self::new(format);
        match (format, self.binary()) {
            (Format::TypedJson, recorded) => Self { recorded, header_version: self.header_version, ..usual },
            (Format::Binary(to), Some((from, compression))) if to == from => {
                Self { compression, header_version: self.header_version, ..usual }
            }
            _ if format == self.format => Self { compression: self.compression, ..usual },
            _ => usual,
        }
    }

    /// Writes a file of named roots, canonically. Several roots must all be compounds. The
    /// `trailing` bytes go after them in binary and typed JSON.
    pub fn write<'a, T: AsNode<'a>>(
        &self,
        mut writer: impl io::Write,
        roots: impl IntoIterator<Item = (impl Into<StrRef<'a>>, T), IntoIter: Clone>,
        trailing: &[u8],
    ) -> Result<()> {
        let roots = roots.into_iter().map(|(name, tag)| (name.into(), tag.as_node()));
        if let Some((_, odd)) =
            roots.clone().find(|(_, tag)| tag.kind() != TagKind::Compound).filter(|_| roots.clone().count() > 1)
        {
            return Err(Error::wrong_type("a Compound, since the file has several roots", odd.kind()));
        }
        let is_streamed = self.compression == Compression::None && self.text == TextForm::default();
        let bytes = match self.format {
            Format::Binary(format) => self.encode(format, roots, trailing, Limits::WIDEST)?,
            _ if is_streamed => return self.print(&mut writer, roots, trailing),
            _ => self.pack(
                self.text.encode_printed(Capped::collect(Limits::default(), |text| self.print(text, roots, trailing))?),
            )?,
        };
        Ok(writer.write_all(&bytes)?)
    }

    #[inline]
    pub(super) fn encode<'a, N: Node<'a>>(
        &self,
        format: NbtFormat,
        roots: impl Iterator<Item = (StrRef<'a>, N)> + Clone,
        trailing: &[u8],
        limits: Limits,
    ) -> Result<Vec<u8>> {
        let encoder = Encoder { encoding: format.encoding(), limits };
        // Bytes that are at hand tell their size. Measuring a tree that was built costs more than a copy.
        let has_bytes = |tag: N| tag.as_stored().is_some();
        let is_measured =
            roots.clone().any(|(_, root)| has_bytes(root) || root.entries().any(|(_, tag)| has_bytes(tag)));
        let size = is_measured.then(|| expected_size(roots.clone()) + trailing.len());
        self.frame(format, size, trailing, |out, mut at| {
            for (name, root) in roots {
                at = encoder.tag_at(out, at, format.names_its_root().then_some(name), root, 0)?;
            }
            Ok(at)
        })
    }

    /// The file around the roots that `write` puts at an offset. It returns the offset after them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn frame(
        &self,
        format: NbtFormat,
        size: Option<usize>,
        trailing: &[u8],
        write: impl FnOnce(&mut Vec<u8>, usize) -> Result<usize>,
    ) -> Result<Vec<u8>> {
        let bytes = collect(size, |out| {
            let mut start = 0;
            if format == NbtFormat::BedrockLevel {
                out.clear();
                out.extend(u64::from(self.header_version.unwrap_or(DEFAULT_HEADER_VERSION)).to_le_bytes());
                start = out.len();
            }
            let end = write(out, start)?;
            if start == 0 && end > 0 && trailing.is_empty() {
                return Ok(end);
            }
            out.truncate(end);
            finish_file(format, out, end > start, trailing).map(|()| out.len())
        })?;
        self.pack(bytes)
    }

    #[inline]
    pub(super) fn pack(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        if self.compression == Compression::Auto {
            return Err(Error::invalid("Compression::Auto is for reading; name a compression to write"));
        }
        if self.compression == Compression::None { Ok(bytes) } else { compress_file(self.compression.codec(), bytes) }
    }

    fn print<'a, N: Node<'a>>(
        &self,
        writer: &mut dyn io::Write,
        roots: impl Iterator<Item = (StrRef<'a>, N)>,
        trailing: &[u8],
    ) -> Result<()> {
        let dialect = match self.format {
            Format::Json => Dialect::Json,
            Format::TypedJson => Dialect::TypedJson,
            _ => Dialect::Snbt,
        };
        let mut printer = Printer::new(dialect, self.pretty, Some(writer));
        if dialect == Dialect::TypedJson {
            let (format, compression) = self.recorded.unwrap_or((NbtFormat::Java, Compression::Gzip));
            let envelope =
                Envelope { format, compression, header_version: self.header_version, trailing: trailing.to_vec() };
            typed::write(&mut printer, &envelope, roots)?;
        } else {
            for (_, tag) in roots {
                printer.print(tag)?;
                printer.text("\n");
                printer.flush_if_full()?;
            }
        }
        printer.flush()
    }
}

#[inline(never)]
fn expected_size<'a>(roots: impl Iterator<Item = (StrRef<'a>, impl Node<'a>)>) -> usize {
    roots.map(|(name, root)| 3 + name.held_bytes().map_or(0, <[u8]>::len) + root.size_hint()).sum()
}

/// Adds what follows the roots, and fills in a header's length.
fn finish_file(format: NbtFormat, out: &mut Vec<u8>, has_root: bool, trailing: &[u8]) -> Result<()> {
    match format {
        _ if has_root => {}
        NbtFormat::Network => out.push(TagKind::End.id()),
        _ => return Err(Error::invalid(format_args!("there is no root to write, and {format} needs one"))),
    }
    out.extend_from_slice(trailing);
    if format == NbtFormat::BedrockLevel { binary::set_header_length(out, 0) } else { Ok(()) }
}
