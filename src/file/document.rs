//! The borrowed document: roots with all that surrounds them.

use std::fmt;

use bumpalo::Bump;

use super::{Format, Layout, binary, text};
use crate::compress::Compression;
use crate::edit::{Edit, Patch, rewrite_text, splice};
use crate::error::{Error, ErrorKind, Result};
use crate::index::{Indexed, Tape};
use crate::limits::{Capped, Limits};
use crate::node::AsNode;
use crate::text::Charset;
use crate::view::{Entries, NbtRef, bad_strings, locate_bad_string};
use crate::wire::{Encoding, NbtFormat};
use crate::write::Encoder;

/// What a document knows besides its index.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub layout: Layout,
    /// Where the roots lie in the bytes. For text, where they would as Java NBT.
    pub start: usize,
    pub end: usize,
    /// How many bytes more than that the roots of a text file are held in.
    pub widening: usize,
    pub has_comments: bool,
    pub may_be_json: bool,
    /// How many stray bytes follow the compressed stream.
    pub after_stream: usize,
    /// Whether the bytes after the root belong to something else.
    pub is_excerpt: bool,
}

impl Frame {
    #[inline]
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            start: 0,
            end: 0,
            widening: 0,
            has_comments: false,
            may_be_json: false,
            after_stream: 0,
            is_excerpt: false,
        }
    }

    #[inline]
    pub fn uncompressed(format: NbtFormat) -> Self {
        Self::new(Layout { compression: Compression::None, ..Layout::new(Format::Binary(format)) })
    }
}

/// A file or a chunk that a [`Reader`](crate::Reader) or a [`Document`](crate::Document) holds.
///
/// Unlike a [`NamedTag`](crate::NamedTag) it can have any root type, several roots and trailing
/// bytes, and it knows how it was stored.
///
/// ```
/// let document = nbtkit::Document::read(b"{ count: 3 }", &nbtkit::NbtReadOptions::any())?;
/// let edit = nbtkit::Edit::set("count".parse()?, 4);
/// assert_eq!(document.view().layout().format, nbtkit::Format::Snbt);
/// assert_eq!(document.view().splice(&edit)?.unwrap(), b"{ count: 4 }");
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct DocumentRef<'a> {
    pub(crate) indexed: &'a Indexed<'a>,
    pub(crate) frame: &'a Frame,
}

impl<'a> DocumentRef<'a> {
    #[inline]
    pub(crate) fn new(indexed: &'a Indexed<'a>, frame: &'a Frame) -> Self {
        Self { indexed, frame }
    }

    /// The first root. A Java network document that is a lone `00` has none, nor has SNBT that is only
    /// comments.
    #[inline]
    pub fn root(self) -> Result<NbtRef<'a>> {
        let root = self.indexed.roots().next().map(|(index, slot)| NbtRef::of_slot(self.indexed, index, slot));
        root.ok_or_else(|| Error::invalid("the document has no root"))
    }

    /// Each root with its name.
    #[inline]
    pub fn roots(self) -> Entries<'a> {
        Entries::roots(self.indexed)
    }

    /// How the document was stored.
    pub fn layout(self) -> Layout {
        self.frame.layout
    }

    /// The size after decompression. For a text file, the size of its tags as Java NBT.
    pub fn size(self) -> usize {
        self.frame.end + self.own_trailing().len()
    }

    /// The decompressed bytes, which offsets and [`NbtRef::byte_range`] refer to. `None` for text.
    pub fn bytes(self) -> Option<&'a [u8]> {
        matches!(self.layout().format, Format::Binary(_)).then_some(self.own().bytes)
    }

    /// The bytes after the last root. After [`read_at`](crate::Reader::read_at) they are the rest of
    /// the input, and no part of the document.
    pub fn trailing(self) -> &'a [u8] {
        if self.frame.layout.format == Format::Snbt { &[] } else { self.after_roots() }
    }

    fn own_trailing(self) -> &'a [u8] {
        if self.frame.is_excerpt { &[] } else { self.trailing() }
    }

    /// The index, with only the bytes that belong to the document.
    #[inline]
    pub(super) fn own(self) -> Indexed<'a> {
        let bytes = self.indexed.bytes;
        Indexed { bytes: if self.frame.is_excerpt { &bytes[..self.frame.end] } else { bytes }, ..*self.indexed }
    }

    /// The trailing bytes, or the text of SNBT, which has none.
    fn after_roots(self) -> &'a [u8] {
        &self.indexed.bytes[self.frame.end + self.frame.widening..]
    }

    /// Whether this is SNBT with comments, which [`to_bytes`](Self::to_bytes) and [`Layout::write`]
    /// leave out.
    pub fn has_comments(self) -> bool {
        self.frame.has_comments
    }

    /// Whether detection took for SNBT a text that may be plain JSON, by its file's name or by
    /// the needless quotes of its keys. If it is JSON, its numbers have lost their types, so an edit
    /// of it is refused. A file named `.snbt`, or read as [`Format::Snbt`], is never in doubt.
    pub fn may_be_plain_json(self) -> bool {
        self.frame.may_be_json
    }

    /// Checks every key and string now. Otherwise each is checked when it is read.
    pub fn validate(self) -> Result<()> {
        bad_strings(*self.indexed).next().map_or(Ok(()), |error| Err(locate_bad_string(self.indexed, error)))
    }

    /// The file written canonically in `layout`. Trailing bytes stay if the encoding does.
    pub fn to_bytes(self, layout: &Layout) -> Result<Vec<u8>> {
        let trailing = self.trailing_in(layout);
        match layout.format {
            Format::Binary(format) => layout.encode(format, self.roots(), trailing, Limits::WIDEST),
            _ => Capped::collect(self.indexed.limits, |text| layout.write(text, self.roots(), trailing)),
        }
    }

    /// The trailing bytes, unless they would mean nothing in `layout`'s encoding.
    pub fn trailing_in(self, layout: &Layout) -> &'a [u8] {
        if layout.binary_format() == self.layout().binary_format() { self.own_trailing() } else { &[] }
    }

    /// The file with `root` in place of its only root, and with the same name, layout and trailing
    /// bytes: the way to save an owned tree as it was stored. In SNBT, only what differs is rewritten.
    pub fn with_root<'b>(self, root: impl AsNode<'b>) -> Result<Vec<u8>>
    where
        'a: 'b,
    {
        let mut roots = self.roots();
        let (Some((name, _)), None) = (roots.next(), roots.next()) else {
            return Err(Error::invalid("the document does not have exactly one root"));
        };
        let mut bytes = Vec::new();
        if self.layout().format == Format::Snbt {
            let encoder = Encoder { encoding: Encoding::Wide, limits: self.indexed.limits };
            encoder.tag(&mut bytes, Some("".into()), root.as_node(), 0)?;
            return self.pack(self.edited_text(&bytes, &[])?);
        }
        self.layout().write(&mut bytes, [(name, root)], self.own_trailing()).map(|()| bytes)
    }

    /// The file with `edit` made in each root, or `None` if nothing would change.
    ///
    /// Every decompressed byte that the edit does not touch stays as it was, in SNBT too, where new
    /// text follows its neighbours. Only typed JSON is printed anew. For binary it builds no tree.
    #[inline]
    pub fn splice(self, edit: &Edit) -> Result<Option<Vec<u8>>> {
        let budget = &mut self.indexed.budget();
        let patches = self.roots().map(|(_, root)| Ok(edit.plan_within(root, budget)?.patch));
        let patches: Vec<_> = patches.collect::<Result<_>>()?;
        if patches.iter().all(Option::is_none) { Ok(None) } else { self.pack(self.patched(&patches)?).map(Some) }
    }

    /// The decompressed bytes with a patch, or none, for each root. For SNBT they are UTF-8, and for
    /// typed JSON binary. Whatever can refuse an edit is here, so a preview needs no more.
    #[inline]
    pub(crate) fn patched(self, patches: &[Option<Patch>]) -> Result<Vec<u8>> {
        let bytes = splice(&self.own(), self.frame.start, patches.iter().map(Option::as_ref))?;
        if self.layout().format == Format::Snbt {
            self.edited_text(&bytes[..bytes.len() - self.after_roots().len()], patches)
        } else {
            Ok(bytes)
        }
    }

    /// The SNBT changed to have the roots in `wide`.
    fn edited_text(self, wide: &[u8], patches: &[Option<Patch>]) -> Result<Vec<u8>> {
        if self.frame.may_be_json {
            let why = "this looks like plain JSON, which is never saved as SNBT; if it is SNBT, name it .snbt or state its format";
            return Err(Error::new(ErrorKind::UnsupportedFeature, why));
        }
        let (lenient, limits) = (self.indexed.charset == Charset::JavaLenient, self.indexed.limits);
        let arena = Bump::new();
        let new = Entries::roots(self.index_wide(&arena, wide, wide.len())?);
        let old_text = str::from_utf8(self.after_roots()).map_err(Error::malformed)?;
        // The parser steps over a second byte-order mark, and counts from there.
        let (mark, old_text) = old_text.split_at(if old_text.starts_with('\u{FEFF}') { 3 } else { 0 });
        let mut text = rewrite_text(old_text, (lenient, limits), (self.roots(), new.clone()), patches)?;
        text.insert_str(0, mark);
        limits.check_size(text.len())?;
        text::check_reads_as(&text, lenient, limits, new).map(|()| text.into_bytes())
    }

    fn index_wide<'b>(self, arena: &'b Bump, bytes: &'b [u8], end: usize) -> Result<&'b Indexed<'b>> {
        let mut tape = Tape::new(arena, Encoding::Wide, self.indexed.limits, false);
        tape.index_wide(bytes, end)?;
        Ok(tape.finish(bytes))
    }

    /// Turns the result of [`patched`](Self::patched) into the file's bytes.
    #[inline]
    pub(crate) fn pack(self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let layout = &self.frame.layout;
        match (
            layout.format,
            binary::header(&self.indexed.bytes[self.frame.start.saturating_sub(binary::HEADER_LEN)..]),
        ) {
            (Format::Binary(NbtFormat::BedrockLevel), Some((_, len))) => {
                let uncounted = (self.size() - self.frame.start).saturating_sub(len);
                binary::set_header_length(&mut bytes[self.frame.start - binary::HEADER_LEN..], uncounted)?;
            }
            (Format::Binary(_), _) => {}
            (Format::Snbt, _) => bytes = layout.text.encode(bytes),
            _ => return self.reprint(&bytes),
        }
        layout.pack(bytes)
    }

    fn reprint(self, bytes: &[u8]) -> Result<Vec<u8>> {
        let arena = Bump::new();
        let frame = Frame { end: bytes.len() - self.trailing().len(), widening: 0, ..*self.frame };
        DocumentRef::new(self.index_wide(&arena, bytes, frame.end)?, &frame).to_bytes(&frame.layout)
    }
}

impl fmt::Debug for DocumentRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.layout().format)?;
        f.debug_map().entries(self.roots()).finish()
    }
}
