//! The specification's functions, which read and write an owned root compound with its name.

use std::io;
use std::path::Path;

use super::binary::{Extent, trailing_bytes};
use super::{DocumentRef, Expect, Format, Layout, NbtReadOptions, NbtWriteOptions, Reader, read_limited, with_reader};
use crate::compress::Compression;
use crate::error::{Error, InFile, Result};
use crate::limits::Limits;
use crate::node::AsNode;
use crate::save::replace_file;
use crate::tag::NbtCompound;
use crate::text::StrRef;
use crate::view::NbtRef;

/// A root compound with its name, which is usually empty.
///
/// ```
/// use nbtkit::{NamedTag, NbtReadOptions, NbtWriteOptions, read_bytes, write_bytes};
///
/// let root = NamedTag::new("hello", "{a: 1}".parse()?);
/// let bytes = write_bytes(&root, &NbtWriteOptions::default())?;
/// assert_eq!(read_bytes(&bytes, &NbtReadOptions::default())?, root);
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NamedTag {
    /// The name. The Java network encoding has none.
    pub name: String,
    /// The root.
    pub tag: NbtCompound,
}

impl NamedTag {
    /// A root with a name.
    pub fn new(name: impl Into<String>, tag: NbtCompound) -> Self {
        Self { name: name.into(), tag }
    }
}

/// What [`read_bytes_at`] read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NbtReadResult {
    /// The root.
    pub tag: NamedTag,
    /// The offset just after it.
    pub end: usize,
}

/// Fills a new `NamedTag` in place. Returning one would copy it right after its fields were stored,
/// and the processor cannot forward several narrow stores to one wide load.
#[inline]
fn take_only_root(document: DocumentRef<'_>, lenient: bool, named: &mut NamedTag) -> Result<()> {
    let mut roots = document.roots();
    let Some((name, root)) = roots.next() else { return document.root().map(drop) };
    if !lenient && roots.next().is_some() {
        return Err(trailing_bytes(root.byte_range().end, document.size()));
    }
    if name.held_bytes().is_none_or(|name| !name.is_empty()) {
        named.name = name.decode_key()?.into_owned();
    }
    let wrong_type = || Error::wrong_type("a Compound as the root (a Document can hold any)", root.kind());
    root.as_compound().ok_or_else(wrong_type)?.build_in(&mut named.tag)
}

/// Reads one root. Unless reading is lenient, bytes after it are `MalformedData`.
#[inline]
pub fn read_bytes(bytes: &[u8], options: &NbtReadOptions) -> Result<NamedTag> {
    #[inline(never)]
    fn read(bytes: &[u8], options: &NbtReadOptions, named: &mut NamedTag) -> Result<()> {
        with_reader(options, |reader| take_only_root(reader.decoder.read(bytes, Extent::One)?, options.lenient, named))
    }
    let mut named = NamedTag::default();
    read(bytes, options, &mut named).map(|()| named)
}

/// As [`read_bytes`], from a file.
pub fn read_file(path: impl AsRef<Path>, options: &NbtReadOptions) -> Result<NamedTag> {
    let (path, mut named) = (path.as_ref(), NamedTag::default());
    let read = |reader: &mut Reader| {
        reader.fill_from(path)?;
        let document = reader.decoder.decode(&reader.input, Expect::Options(Some(path)), Extent::One)?;
        take_only_root(document, options.lenient, &mut named)
    };
    with_reader(options, read).in_file(path).map(|()| named)
}

/// As [`read_bytes`], from a stream, to its end.
pub fn read_from(source: impl io::Read, options: &NbtReadOptions) -> Result<NamedTag> {
    let mut bytes = Vec::new();
    read_limited(source, 0, options.limits(), &mut bytes)?;
    read_bytes(&bytes, options)
}

/// Reads one root at `offset`, whatever follows it.
///
/// An offset past the end, gzip, zlib and detection are `InvalidArgument`.
pub fn read_bytes_at(bytes: &[u8], offset: usize, options: &NbtReadOptions) -> Result<NbtReadResult> {
    with_reader(options, |reader| {
        let (document, mut tag) = (reader.read_at(bytes, offset)?, NamedTag::default());
        take_only_root(document, true, &mut tag).map_err(|error| error.after_bytes(offset))?;
        Ok(NbtReadResult { tag, end: offset + document.size() })
    })
}

/// Reads roots until the input is used up. Empty input has none.
pub fn read_bytes_all(bytes: &[u8], options: &NbtReadOptions) -> Result<Vec<NamedTag>> {
    let mut reader = Reader::new(options.clone());
    let compression =
        if options.compression == Compression::Auto { Compression::sniff(bytes) } else { options.compression };
    if bytes.is_empty() || reader.decoder.inflater.is_empty_stream(compression.codec(), bytes) {
        return Ok(Vec::new());
    }
    let document = reader.read(bytes)?;
    let budget = &mut document.indexed.budget();
    let convert = |(name, root): (StrRef<'_>, NbtRef<'_>)| {
        budget.spend(2 * size_of::<NamedTag>())?;
        Ok(NamedTag::new(name.decode_key()?, root.to_tag_within(budget)?.try_into()?))
    };
    document.roots().map(convert).collect()
}

impl NbtWriteOptions {
    #[inline]
    pub(crate) fn layout(&self) -> Layout {
        let usual = Layout::new(Format::Binary(self.format));
        Layout { compression: self.compression.unwrap_or(usual.compression), ..usual }
    }

    #[inline]
    pub(crate) fn limits(&self) -> Limits {
        Limits::new(self.max_depth, -1)
    }
}

/// The canonical bytes of a root. A string that is too long for the encoding is `InvalidArgument`.
pub fn write_bytes(root: &NamedTag, options: &NbtWriteOptions) -> Result<Vec<u8>> {
    let roots = std::iter::once((root.name.as_str().into(), root.tag.as_node()));
    options.layout().encode(options.format, roots, &[], options.limits())
}

/// As [`write_bytes`], to a stream. Nothing is written if the root cannot be.
pub fn write_to(mut writer: impl io::Write, root: &NamedTag, options: &NbtWriteOptions) -> Result<()> {
    Ok(writer.write_all(&write_bytes(root, options)?)?)
}

/// As [`write_bytes`], to a file, which [`replace_file`] replaces whole or not at all.
pub fn write_file(path: impl AsRef<Path>, root: &NamedTag, options: &NbtWriteOptions) -> Result<()> {
    replace_file(path, &write_bytes(root, options)?)
}
