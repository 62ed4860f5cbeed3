//! The view of a list.

use std::fmt;

use super::{CompoundRef, NbtRef};
use crate::array::ArrayRef;
use crate::error::Error;
use crate::kind::TagKind;
use crate::node::{AsNode, Node, typed_elements};
use crate::text::StrRef;

/// A list inside a document's bytes.
///
/// ```
/// let document = nbtkit::Document::read(b"{Items: [{count: 3}, {count: 20}]}", &nbtkit::NbtReadOptions::any())?;
/// let items = document.root()?.as_compound().unwrap().get_list("Items")?;
/// let counts = items.compounds()?.map(|item| item.get_int("count"));
/// assert_eq!(counts.sum::<nbtkit::Result<i32>>()?, 23);
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ListRef<'a>(pub(super) NbtRef<'a>);

impl<'a> ListRef<'a> {
    /// The type of the elements. An empty list may have any type.
    #[inline]
    pub fn element_kind(&self) -> TagKind {
        self.iter().next.kind()
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.iter().left
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at `index`. For lists, compounds and varints this steps over the earlier
    /// elements, so prefer [`iter`](Self::iter) to a loop over indexes.
    pub fn get(&self, index: usize) -> Option<NbtRef<'a>> {
        self.iter().nth(index)
    }

    /// The elements in order.
    #[inline]
    pub fn iter(&self) -> Elements<'a> {
        Elements::of(self.0)
    }

    typed_elements!('a, numbers);

    typed_elements! {
        'a,
        strings String as_string StrRef<'a>;
        lists List as_list ListRef<'a>;
        compounds Compound as_compound CompoundRef<'a>;
        byte_arrays ByteArray as_byte_array &'a [i8];
        int_arrays IntArray as_int_array ArrayRef<'a, i32>;
        long_arrays LongArray as_long_array ArrayRef<'a, i64>;
    }

    fn locate(&self, error: Error) -> Error {
        self.0.locate(error)
    }
}

impl<'a> AsNode<'a> for ListRef<'a> {
    type Node = NbtRef<'a>;

    fn as_node(self) -> NbtRef<'a> {
        self.0
    }
}

impl<'a> IntoIterator for ListRef<'a> {
    type Item = NbtRef<'a>;
    type IntoIter = Elements<'a>;

    fn into_iter(self) -> Elements<'a> {
        self.iter()
    }
}

/// The elements of a [`ListRef`].
#[derive(Clone)]
#[must_use]
pub struct Elements<'a> {
    next: NbtRef<'a>,
    left: usize,
    /// How far apart the elements' places are, or 0 when that varies.
    stride: usize,
}

impl<'a> Elements<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(tag: NbtRef<'a>) -> Self {
        if !tag.is(TagKind::List) && tag.kind().array_element().is_none() {
            return Self { next: tag, left: 0, stride: 0 };
        }
        let indexed = tag.indexed;
        let (kind, left, first) = indexed.sequence(tag.slot());
        let (place, stride) = if kind.is_number() {
            (first, indexed.encoding.width(kind).unwrap_or(0))
        } else {
            (tag.place() + 1, usize::from(!kind.nests()))
        };
        Self { next: NbtRef::new(indexed, place, kind.id()), left, stride }
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = NbtRef<'a>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<NbtRef<'a>> {
        self.left = self.left.checked_sub(1)?;
        let element = self.next;
        let place = match self.stride {
            0 if element.kind().nests() => element.slot().next(),
            0 => element.byte_range().end,
            stride => element.place() + stride,
        };
        self.next = NbtRef::new(element.indexed, place, element.packed as u8);
        Some(element)
    }

    fn nth(&mut self, skipped: usize) -> Option<NbtRef<'a>> {
        let skipped = skipped.min(self.left);
        if self.stride == 0 {
            (0..skipped).for_each(|_| _ = self.next());
        } else {
            self.left -= skipped;
            self.next.packed += ((skipped * self.stride) as u64) << 8;
        }
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Elements<'_> {}

impl fmt::Debug for Elements<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
