//! The tree interface over owned tags.

use super::stored::Written;
use super::{Key, NbtCompound, NbtList, NbtTag};
use crate::error::Error;
use crate::kind::TagKind;
use crate::node::{AsNode, Node, Value, number_accessors, sealed};
use crate::text::StrRef;

/// A borrowed part of an owned tree, as a path selects it.
///
/// It is not a `&NbtTag` because an array's element, or a root compound, is not stored as one.
#[derive(Clone, Copy)]
pub struct TagRef<'a>(Repr<'a>);

#[derive(Clone, Copy)]
enum Repr<'a> {
    Tag(&'a NbtTag),
    List(&'a NbtList),
    Compound(&'a NbtCompound),
    ArrayElement(&'a NbtTag, usize),
}

impl<'a> TagRef<'a> {
    /// The tag's type.
    #[inline]
    pub fn kind(self) -> TagKind {
        match self.0 {
            Repr::Tag(tag) => tag.kind(),
            Repr::List(_) => TagKind::List,
            Repr::Compound(_) => TagKind::Compound,
            Repr::ArrayElement(array, _) => array.kind().array_element().unwrap_or_default(),
        }
    }

    /// The tag's value, to `match` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value(self) -> Value<'a, &'a NbtList, &'a NbtCompound> {
        match self.0 {
            Repr::List(list) => Value::List(list),
            Repr::Compound(compound) => Value::Compound(compound),
            Repr::ArrayElement(NbtTag::ByteArray(array), index) => Value::Byte(array[index]),
            Repr::ArrayElement(NbtTag::IntArray(array), index) => Value::Int(array[index]),
            Repr::ArrayElement(NbtTag::LongArray(array), index) => Value::Long(array[index]),
            Repr::Tag(tag) | Repr::ArrayElement(tag, _) => tag.value(),
        }
    }

    /// A deep copy.
    #[must_use]
    pub fn to_tag(self) -> NbtTag {
        match (self.0, self.value()) {
            (_, Value::Byte(value)) => value.into(),
            (_, Value::Int(value)) => value.into(),
            (_, Value::Long(value)) => value.into(),
            (Repr::List(list), _) => list.clone().into(),
            (Repr::Compound(compound), _) => compound.clone().into(),
            (Repr::Tag(tag) | Repr::ArrayElement(tag, _), _) => tag.clone(),
        }
    }

    number_accessors!();

    /// The text, if this is a String without lone surrogates.
    pub fn as_str(self) -> Option<&'a str> {
        if let Repr::Tag(tag) = self.0 { tag.as_str() } else { None }
    }

    /// The list, if this is one.
    #[inline]
    pub fn as_list(self) -> Option<&'a NbtList> {
        match self.0 {
            Repr::Tag(NbtTag::List(list)) | Repr::List(list) => Some(list),
            _ => None,
        }
    }

    /// The compound, if this is one.
    #[inline]
    pub fn as_compound(self) -> Option<&'a NbtCompound> {
        match self.0 {
            Repr::Tag(NbtTag::Compound(compound)) | Repr::Compound(compound) => Some(compound),
            _ => None,
        }
    }
}

impl<'a> TagRef<'a> {
    #[inline]
    fn written(self) -> Option<Written<'a>> {
        self.as_compound().map_or_else(|| self.as_list()?.as_written(), NbtCompound::as_written)
    }
}

/// Takes a list's first and middle elements for all, so that few tags are looked at.
#[inline]
fn tag_size_hint(tag: &NbtTag, depth_left: usize) -> usize {
    match tag {
        NbtTag::Compound(compound) => compound_size_hint(compound, depth_left),
        NbtTag::List(list) => list_size_hint(list, depth_left),
        NbtTag::String(text) => 2 + text.as_str().map_or(0, str::len),
        NbtTag::ByteArray(array) => 4 + array.len(),
        NbtTag::IntArray(array) => 4 + 4 * array.len(),
        NbtTag::LongArray(array) => 4 + 8 * array.len(),
        NbtTag::Long(_) | NbtTag::Double(_) => 8,
        _ => 4,
    }
}

fn compound_size_hint(compound: &NbtCompound, depth_left: usize) -> usize {
    match (compound.as_written(), depth_left.checked_sub(1)) {
        (Some(written), _) => written.bytes.len(),
        (_, None) => 16 * compound.len(),
        (_, Some(depth_left)) => {
            let entry = |(key, value): &(Key, NbtTag)| 3 + key.as_bytes().len() + tag_size_hint(value, depth_left);
            compound.entries().iter().map(entry).fold(1, usize::saturating_add)
        }
    }
}

fn list_size_hint(list: &NbtList, depth_left: usize) -> usize {
    match (list.as_written(), depth_left.checked_sub(1)) {
        (Some(written), _) => written.bytes.len(),
        (_, Some(depth_left)) if !list.is_empty() => {
            let [first, middle] = [0, list.len() / 2].map(|at| tag_size_hint(&list.as_slice()[at], depth_left));
            // The smaller one, since one huge element must not be taken for a million of them.
            first.min(middle).saturating_mul(list.len() - 1).saturating_add(5 + first.max(middle)).min(MOST_HINTED)
        }
        _ => 5 + 16 * list.len(),
    }
}

const MOST_HINTED: usize = 16 << 20;

impl sealed::Sealed for TagRef<'_> {}

impl<'a> Node<'a> for TagRef<'a> {
    type List = &'a NbtList;
    type Compound = &'a NbtCompound;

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
        let entries = self.as_compound().map_or(&[][..], NbtCompound::entries);
        entries.iter().map(|(key, value)| (key.as_text(), value.as_node()))
    }

    #[inline]
    fn elements(self) -> impl ExactSizeIterator<Item = Self> {
        let (array, len) = match self.0 {
            Repr::Tag(tag @ NbtTag::ByteArray(array)) => (Some(tag), array.len()),
            Repr::Tag(tag @ NbtTag::IntArray(array)) => (Some(tag), array.len()),
            Repr::Tag(tag @ NbtTag::LongArray(array)) => (Some(tag), array.len()),
            _ => (None, 0),
        };
        let list = self.as_list().map_or(&[][..], NbtList::as_slice);
        Elements { array, list, indexes: 0..len + list.len() }
    }

    #[inline]
    fn element_kind(self) -> Option<TagKind> {
        self.as_list().map(NbtList::element_kind).or_else(|| self.kind().array_element())
    }

    #[inline]
    fn entry(self, key: &str) -> Option<(usize, StrRef<'a>, Self)> {
        let compound = self.as_compound()?;
        let position = compound.position(key)?;
        let (key, value) = &compound.entries()[position];
        Some((position, key.as_text(), value.as_node()))
    }

    fn to_owned_tag(self) -> Result<NbtTag, Error> {
        Ok(self.to_tag())
    }

    fn as_stored(self) -> Option<(u8, &'a [u8])> {
        self.written().map(|written| (written.encoding as u8, written.bytes))
    }

    #[inline]
    fn as_written(self, encoding: u8, depth_left: usize) -> Option<&'a [u8]> {
        let fits = |written: &Written<'_>| written.encoding as u8 == encoding && written.depth <= depth_left;
        self.written().filter(fits).map(|written| written.bytes)
    }

    #[inline]
    fn size_hint(self) -> usize {
        const LEVELS: usize = 6;
        match self.0 {
            Repr::Tag(tag) => tag_size_hint(tag, LEVELS),
            Repr::List(list) => list_size_hint(list, LEVELS),
            Repr::Compound(compound) => compound_size_hint(compound, LEVELS),
            Repr::ArrayElement(..) => 8,
        }
    }

    fn locate(self, error: Error) -> Error {
        error
    }
}

struct Elements<'a> {
    array: Option<&'a NbtTag>,
    list: &'a [NbtTag],
    indexes: std::ops::Range<usize>,
}

impl<'a> Iterator for Elements<'a> {
    type Item = TagRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<TagRef<'a>> {
        self.nth(0)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<TagRef<'a>> {
        let index = self.indexes.nth(skipped)?;
        Some(TagRef(self.array.map_or_else(|| Repr::Tag(&self.list[index]), |array| Repr::ArrayElement(array, index))))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indexes.size_hint()
    }
}

impl ExactSizeIterator for Elements<'_> {}

macro_rules! as_node {
    ($($source:ty => $convert:expr;)*) => {$(
        impl<'a> AsNode<'a> for $source {
            type Node = TagRef<'a>;

            #[inline]
            fn as_node(self) -> TagRef<'a> {
                TagRef($convert(self))
            }
        }
    )*};
}

as_node! {
    &'a NbtTag => Repr::Tag;
    &'a NbtList => Repr::List;
    &'a NbtCompound => Repr::Compound;
    TagRef<'a> => |tag: Self| tag.0;
}
