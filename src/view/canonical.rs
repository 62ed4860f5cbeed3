//! Tells whether a tag's bytes are exactly what the writer would make of its tree.

use super::NbtRef;
use super::repeats::{KeyWatch, sample};
use crate::index::{Indexed, Slot};
use crate::kind::TagKind;
use crate::text::{is_plain, short_plain};
use crate::wire::Encoding;

impl NbtRef<'_> {
    /// The depth of a list or a compound in which every string is spelled canonically and no key is
    /// repeated. Such bytes can stand for their tree: opening them cannot fail, and writing is copying.
    pub(crate) fn canonical_depth(self) -> Option<usize> {
        // A varint has several spellings, and a text file's bytes are never written.
        if !matches!(self.indexed.encoding, Encoding::Big | Encoding::Little) {
            return None;
        }
        let strict = Indexed { charset: self.indexed.encoding.charset(false), ..*self.indexed };
        child(&strict, self.slot_index(), self.slot())
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn child(indexed: &Indexed<'_>, index: usize, slot: Slot) -> Option<usize> {
    if slot.id() == TagKind::String.id() {
        let start = slot.start() + 2;
        let is_canonical = short_plain(indexed.bytes, start, slot.end() - start).is_some() || is_string(indexed, index);
        is_canonical.then_some(0)
    } else if slot.next() == index + 1 {
        Some(usize::from(slot.id().wrapping_sub(TagKind::List.id()) < 2))
    } else if slot.id() == TagKind::List.id() {
        list(indexed, index)
    } else {
        compound(indexed, index)
    }
}

#[inline(never)]
fn list(indexed: &Indexed<'_>, index: usize) -> Option<usize> {
    let mut depth = 0;
    for (index, slot) in indexed.children(index) {
        depth = depth.max(if slot.id() == TagKind::Compound.id() {
            entries(indexed, index)
        } else {
            child(indexed, index, slot)
        }?);
    }
    Some(depth + 1)
}

#[inline(never)]
fn compound(indexed: &Indexed<'_>, index: usize) -> Option<usize> {
    entries(indexed, index)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn entries(indexed: &Indexed<'_>, compound: usize) -> Option<usize> {
    let (mut depth, mut watch) = (0, KeyWatch::default());
    for (index, slot) in indexed.children(compound) {
        let sample = match short_plain(indexed.bytes, slot.key().start, slot.key_len()) {
            Some(key) => sample(key),
            None => sample_of_other_key(indexed, index)?,
        };
        if watch.sees_repeat(indexed, compound, index, sample) {
            return None;
        }
        depth = depth.max(child(indexed, index, slot)?);
    }
    Some(depth + 1)
}

#[inline(never)]
fn is_string(indexed: &Indexed<'_>, index: usize) -> bool {
    let range = indexed.string_range(indexed.slots[index]);
    is_plain(&indexed.bytes[range.clone()]) || indexed.text(range).decode().is_ok()
}

#[inline(never)]
fn sample_of_other_key(indexed: &Indexed<'_>, index: usize) -> Option<u32> {
    let range = indexed.slots[index].key();
    let key = &indexed.bytes[range.clone()];
    (is_plain(key) || indexed.text(range).decode_key().is_ok()).then(|| sample(key))
}
