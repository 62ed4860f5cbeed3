//! Borrowed views of indexed bytes. They decode a number or a string only when asked.

mod canonical;
mod compound;
mod list;
mod repeats;
mod size;
mod validate;

use std::borrow::Cow;
use std::ops::Range;

pub use compound::{CompoundRef, Entries};
pub use list::{Elements, ListRef};
pub(crate) use repeats::repeated_key;
pub(crate) use size::{Sizes, total_widening};
pub(crate) use validate::{bad_strings, locate_bad_string};
use zerocopy::FromBytes;

use crate::array::{ArrayRef, Element};
use crate::error::{Error, Result};
use crate::index::{Indexed, Slot};
use crate::kind::TagKind;
use crate::node::{AsNode, Node, Value, number_accessors, sealed};
use crate::text::StrRef;

/// A tag inside a document's bytes. Sixteen bytes, `Copy`, and the same type for every encoding.
///
/// The first pass has checked the structure, so only reading a string can still fail.
///
/// ```
/// let document = nbtkit::Document::read(b"{Data: {Time: 24000L}}", &nbtkit::NbtReadOptions::any())?;
/// let data = document.root()?.get("Data").unwrap();
/// assert_eq!(data.get("Time").and_then(|time| time.as_long()), Some(24000));
/// assert_eq!(data, nbtkit::nbt!({ "Time": 24000i64 }));
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct NbtRef<'a> {
    pub(crate) indexed: &'a Indexed<'a>,
    /// The tag id in the low byte. Above it the place: the byte offset of a number, which may have
    /// no slot, or the slot of any other tag. As one word, a view travels in two registers.
    packed: u64,
}

impl<'a> NbtRef<'a> {
    #[inline]
    fn new(indexed: &'a Indexed<'a>, place: usize, id: u8) -> Self {
        Self { indexed, packed: (place as u64) << 8 | u64::from(id) }
    }

    #[inline]
    pub(crate) fn of_slot(indexed: &'a Indexed<'a>, index: usize, slot: Slot) -> Self {
        Self::new(indexed, if slot.id() < TagKind::ByteArray.id() { slot.start() } else { index }, slot.id())
    }

    #[inline]
    fn place(self) -> usize {
        (self.packed >> 8) as usize
    }

    #[inline]
    fn is(self, kind: TagKind) -> bool {
        self.packed as u8 == kind.id()
    }

    /// The index of the slot of a tag that is not a number.
    #[inline]
    pub(crate) fn slot_index(self) -> usize {
        self.place()
    }

    #[inline]
    pub(crate) fn slot(self) -> Slot {
        self.indexed.slots[self.slot_index()]
    }

    /// Where the tag's payload lies in the decompressed bytes. In a text file, the range only tells
    /// tags apart; [`size`](Self::size) measures them.
    #[inline]
    pub fn byte_range(self) -> Range<usize> {
        if !self.kind().is_number() {
            return self.slot().start()..self.slot().end();
        }
        let start = self.place();
        start..self.indexed.encoding.skip_number(self.kind(), self.indexed.bytes, start).unwrap_or(start)
    }

    /// The tag's type.
    #[inline]
    pub fn kind(self) -> TagKind {
        TagKind::from_id(self.packed as u8).unwrap_or_default()
    }

    /// The tag's value, to `match` on.
    // Inlined without optimisation, its locals would swell the frame of every recursive caller.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value(self) -> Value<'a, ListRef<'a>, CompoundRef<'a>> {
        let Indexed { bytes, encoding, .. } = *self.indexed;
        let at = self.place();
        match self.kind() {
            TagKind::Byte => Value::Byte(bytes[at] as i8),
            TagKind::Short => Value::Short(encoding.short(bytes, at).unwrap_or_default().0),
            TagKind::Int => Value::Int(encoding.int(bytes, at).unwrap_or_default().0),
            TagKind::Long => Value::Long(encoding.long(bytes, at).unwrap_or_default().0),
            TagKind::Float => Value::Float(encoding.float(bytes, at).unwrap_or_default().0),
            TagKind::Double => Value::Double(encoding.double(bytes, at).unwrap_or_default().0),
            TagKind::String => Value::String(self.indexed.text(self.indexed.string_range(self.slot()))),
            TagKind::List => Value::List(ListRef(self)),
            TagKind::Compound | TagKind::End => Value::Compound(CompoundRef(self)),
            TagKind::ByteArray => Value::ByteArray(<[i8]>::ref_from_bytes(self.array_bytes().0).unwrap_or_default()),
            TagKind::IntArray => Value::IntArray(self.array()),
            TagKind::LongArray => Value::LongArray(self.array()),
        }
    }

    #[inline]
    fn array_bytes(self) -> (&'a [u8], usize) {
        let (_, len, first) = self.indexed.sequence(self.slot());
        (&self.indexed.bytes[first..self.slot().end()], len)
    }

    #[inline]
    fn array<T: Element>(self) -> ArrayRef<'a, T> {
        let (bytes, len) = self.array_bytes();
        ArrayRef::stored(bytes, len, self.indexed.encoding)
    }

    /// The value of `key`, if this is a compound that has it.
    #[inline]
    pub fn get(self, key: &str) -> Option<Self> {
        self.as_compound()?.get(key)
    }

    number_accessors!();

    /// The string, still undecoded, if this is a String.
    #[inline]
    pub fn as_string(self) -> Option<StrRef<'a>> {
        (self.is(TagKind::String)).then(|| self.indexed.text(self.indexed.string_range(self.slot())))
    }

    /// The text of a String, borrowed whenever it is valid UTF-8 as stored.
    #[inline]
    pub fn to_str(self) -> Result<Cow<'a, str>> {
        let wrong_type = || Error::wrong_type(TagKind::String, self.kind());
        self.checked_str().and_then(|text| text.ok_or_else(wrong_type)).map_err(|error| self.locate(error))
    }

    #[inline]
    fn checked_str(self) -> Result<Option<Cow<'a, str>>> {
        self.as_string().map(StrRef::to_str).transpose()
    }

    /// The list, if this is one.
    #[inline]
    pub fn as_list(self) -> Option<ListRef<'a>> {
        (self.is(TagKind::List)).then_some(ListRef(self))
    }

    /// The compound, if this is one.
    #[inline]
    pub fn as_compound(self) -> Option<CompoundRef<'a>> {
        (self.is(TagKind::Compound)).then_some(CompoundRef(self))
    }

    /// The elements, if this is a ByteArray.
    #[inline]
    pub fn as_byte_array(self) -> Option<&'a [i8]> {
        match self.value() {
            Value::ByteArray(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The elements, if this is an IntArray.
    #[inline]
    pub fn as_int_array(self) -> Option<ArrayRef<'a, i32>> {
        (self.is(TagKind::IntArray)).then(|| self.array())
    }

    /// The elements, if this is a LongArray.
    #[inline]
    pub fn as_long_array(self) -> Option<ArrayRef<'a, i64>> {
        (self.is(TagKind::LongArray)).then(|| self.array())
    }
}

impl sealed::Sealed for NbtRef<'_> {}

impl<'a> Node<'a> for NbtRef<'a> {
    type List = ListRef<'a>;
    type Compound = CompoundRef<'a>;

    #[inline]
    fn kind(self) -> TagKind {
        self.kind()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(self) -> Value<'a, Self::List, Self::Compound> {
        self.value()
    }

    #[inline]
    fn entries(self) -> impl Iterator<Item = (StrRef<'a>, Self)> {
        Entries::of(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn elements(self) -> impl ExactSizeIterator<Item = Self> {
        Elements::of(self)
    }

    #[inline]
    fn element_kind(self) -> Option<TagKind> {
        match self.is(TagKind::List) {
            true => Some(self.indexed.list_element(self.slot())),
            false => self.kind().array_element(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn entry(self, key: &str) -> Option<(usize, StrRef<'a>, Self)> {
        self.as_compound()?.entry(key)
    }

    #[inline(always)]
    fn repeats_a_key(self) -> bool {
        self.is(TagKind::Compound) && repeats::repeats_a_key(self.indexed, self.slot_index())
    }

    #[inline(always)]
    fn may_be_wrapper(self) -> bool {
        self.is(TagKind::Compound)
            && self.indexed.slots.get(self.slot_index() + 1).is_some_and(|next| next.key_len() == 0)
    }

    fn as_stored(self) -> Option<(u8, &'a [u8])> {
        Some((self.indexed.encoding as u8, &self.indexed.bytes[self.byte_range()]))
    }

    fn to_owned_tag(self) -> Result<crate::tag::NbtTag> {
        self.to_tag().map_err(Error::without_path)
    }

    fn size_hint(self) -> usize {
        self.byte_range().len()
    }

    fn may_contain_key(self, key: &str) -> bool {
        // A search asks at every level of nesting, so scanning large subtrees would not be linear.
        const MOST_SCANNED: usize = 4096;
        if !self.kind().nests() {
            return false;
        }
        let below = &self.indexed.slots[self.slot_index() + 1..self.slot().next()];
        below.len() > MOST_SCANNED || below.iter().any(|&slot| self.indexed.has_key(slot, key))
    }

    #[cold]
    fn locate(self, error: Error) -> Error {
        // No child starts where its parent does, so the start names one slot.
        self.indexed.locate(self.byte_range().start, error)
    }
}

impl<'a> AsNode<'a> for NbtRef<'a> {
    type Node = Self;

    #[inline]
    fn as_node(self) -> Self {
        self
    }
}
