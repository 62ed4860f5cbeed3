//! The view of a compound.

use std::borrow::Cow;
use std::fmt;

use super::{ListRef, NbtRef};
use crate::array::ArrayRef;
use crate::error::Error;
use crate::index::{Indexed, Siblings};
use crate::kind::TagKind;
use crate::node::{AsNode, Node, typed_getters};
use crate::text::{Charset, StrRef, is_plain, same_bytes};

/// A compound inside a document's bytes.
///
/// A lookup compares keys in order without decoding them, and skips whole subtrees. To look up
/// many keys in a very large compound, iterate over it or convert it to an owned one.
///
/// ```
/// let document = nbtkit::Document::read(b"{id: stone, count: 3}", &nbtkit::NbtReadOptions::any())?;
/// let item = document.root()?.as_compound().unwrap();
/// assert_eq!((&*item.get_string("id")?, item.get_int("count")?), ("stone", 3));
/// # Ok::<(), nbtkit::Error>(())
/// ```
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

    #[inline(always)]
    pub(super) fn entry(&self, key: &str) -> Option<(usize, StrRef<'a>, NbtRef<'a>)> {
        let indexed = self.0.indexed;
        let (position, index) = last_entry(indexed, self.0.slot_index(), key)?;
        let slot = indexed.slots[index as usize];
        Some((position as usize, indexed.text(slot.key()), NbtRef::of_slot(indexed, index as usize, slot)))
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

/// The position and the slot of the last entry of `key`.
fn last_entry(indexed: &Indexed<'_>, compound: usize, key: &str) -> Option<(u32, u32)> {
    let mut found = None;
    for (position, (index, slot)) in indexed.children(compound).enumerate() {
        if slot.key_len() == key.len() && same_bytes(&indexed.bytes[slot.key()], key.as_bytes()) {
            found = Some((position as u32, index as u32));
        }
    }
    match indexed.charset {
        _ if found.is_some() => found,
        Charset::Bedrock => None,
        Charset::Java if is_plain(key.as_bytes()) => None,
        _ => last_entry_spelled_otherwise(indexed, compound, key),
    }
}

#[inline(never)]
fn last_entry_spelled_otherwise(indexed: &Indexed<'_>, compound: usize, key: &str) -> Option<(u32, u32)> {
    let entries = indexed.children(compound).enumerate().filter(|&(_, (_, slot))| indexed.has_key(slot, key));
    entries.last().map(|(position, (index, _))| (position as u32, index as u32))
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
#[must_use]
pub struct Entries<'a> {
    indexed: &'a Indexed<'a>,
    slots: Siblings<'a>,
}

impl<'a> Entries<'a> {
    #[inline]
    pub(super) fn of(tag: NbtRef<'a>) -> Self {
        let indexed = tag.indexed;
        let is_compound = tag.is(TagKind::Compound);
        Self { indexed, slots: if is_compound { indexed.children(tag.slot_index()) } else { indexed.no_children() } }
    }

    #[inline]
    pub(crate) fn roots(indexed: &'a Indexed<'a>) -> Self {
        Self { indexed, slots: indexed.roots() }
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = (StrRef<'a>, NbtRef<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (index, slot) = self.slots.next()?;
        Some((self.indexed.text(slot.key()), NbtRef::of_slot(self.indexed, index, slot)))
    }
}

impl fmt::Debug for Entries<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.clone()).finish()
    }
}
