//! The view of a compound.

use std::borrow::Cow;

use super::{ListRef, NbtRef};
use crate::array::ArrayRef;
use crate::error::Error;
use crate::index::{Indexed, Siblings};
use crate::kind::TagKind;
use crate::node::{AsNode, Node, typed_getters};
use crate::text::{Charset, StrRef, is_plain};

/// A compound inside a document's bytes.
///
/// A lookup compares keys in order without decoding them, and skips whole subtrees. To look up
/// many keys in a very large compound, iterate over it or convert it to an owned one.
#[derive(Clone, Copy)]
pub struct CompoundRef<'a>(pub(super) NbtRef<'a>);

impl<'a> CompoundRef<'a> {
    /// The number of entries as stored. This counts them.
    pub fn len(&self) -> usize {
        self.iter().slots.count()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.iter().slots.next().is_none()
    }

    /// The entries as stored, repeated keys included.
    #[inline]
    pub fn iter(&self) -> Entries<'a> {
        Entries::of(self.0)
    }

    /// The value of `key`; the last one if the key is repeated.
    #[inline]
    pub fn get(&self, key: &str) -> Option<NbtRef<'a>> {
        self.entry(key).map(|(.., value)| value)
    }

    /// Whether `key` is present.
    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    #[inline]
    pub(super) fn entry(&self, key: &str) -> Option<(usize, StrRef<'a>, NbtRef<'a>)> {
        let indexed = self.0.indexed;
        let mut found = None;
        for (position, (index, slot)) in indexed.children(self.0.slot_index()).enumerate() {
            if slot.key_len() == key.len() && indexed.bytes[slot.key()] == *key.as_bytes() {
                found = Some((position, index));
            }
        }
        match (found, indexed.charset) {
            (Some((position, index)), _) => {
                let slot = indexed.slots[index];
                Some((position, indexed.text(slot.key()), NbtRef::of_slot(indexed, index, slot)))
            }
            (None, Charset::Bedrock) => None,
            (None, Charset::Java) if is_plain(key.as_bytes()) => None,
            _ => self.find_other_spelling(key),
        }
    }

    fn find_other_spelling(&self, key: &str) -> Option<(usize, StrRef<'a>, NbtRef<'a>)> {
        let matches = self.iter().enumerate().filter(|(_, (stored, _))| *stored == key);
        matches.last().map(|(position, (key, value))| (position, key, value))
    }

    fn locate(&self, error: Error) -> Error {
        self.0.locate(error)
    }

    typed_getters!(numbers);

    typed_getters! {
        get_string opt_string String checked_str Cow<'a, str>;
        get_byte_array opt_byte_array ByteArray as_byte_array &'a [i8];
        get_int_array opt_int_array IntArray as_int_array ArrayRef<'a, i32>;
        get_long_array opt_long_array LongArray as_long_array ArrayRef<'a, i64>;
        get_list opt_list List as_list ListRef<'a>;
        get_compound opt_compound Compound as_compound CompoundRef<'a>;
    }
}

impl<'a> AsNode<'a> for CompoundRef<'a> {
    type Node = NbtRef<'a>;

    fn as_node(self) -> NbtRef<'a> {
        self.0
    }
}

impl<'a> IntoIterator for CompoundRef<'a> {
    type Item = (StrRef<'a>, NbtRef<'a>);
    type IntoIter = Entries<'a>;

    fn into_iter(self) -> Entries<'a> {
        self.iter()
    }
}

/// Named tags in order: the entries of a [`CompoundRef`], or the roots of a document.
#[derive(Clone)]
pub struct Entries<'a> {
    indexed: &'a Indexed<'a>,
    slots: Siblings<'a>,
}

impl<'a> Entries<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(tag: NbtRef<'a>) -> Self {
        let indexed = tag.indexed;
        let is_compound = tag.kind == TagKind::Compound;
        Self { indexed, slots: if is_compound { indexed.children(tag.slot_index()) } else { indexed.no_children() } }
    }

    #[inline]
    pub(crate) fn roots(indexed: &'a Indexed<'a>) -> Self {
        Self { indexed, slots: indexed.roots() }
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = (StrRef<'a>, NbtRef<'a>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        let (index, slot) = self.slots.next()?;
        Some((self.indexed.text(slot.key()), NbtRef::of_slot(self.indexed, index, slot)))
    }
}
