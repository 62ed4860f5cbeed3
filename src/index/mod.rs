//! The index: a flat tape with one slot for each tag, in document order.
//!
//! Numbers in lists and arrays get no slot, since their offsets follow from the list's.

mod pass;
mod resume;
mod tape;

use std::ops::Range;

pub(crate) use resume::{Arrived, Progress};
pub(crate) use tape::Tape;

use crate::error::Error;
use crate::kind::TagKind;
use crate::limits::{Budget, Limits};
use crate::step::Step;
use crate::text::{Charset, StrRef, same_bytes};
use crate::wire::Encoding;

/// The `end` of a tag that the input stopped in.
const UNFINISHED: u32 = u32::MAX;

/// One tag. Its children, if it has slots for them, follow it directly.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Slot {
    /// The tag id in the low byte, and above it the length of the key, which ends at `start`.
    head: u32,
    start: u32,
    end: u32,
    /// The slot after this tag's last descendant.
    next: u32,
}

impl Slot {
    #[inline]
    pub fn kind(self) -> TagKind {
        TagKind::from_id(self.id()).unwrap_or_default()
    }

    #[inline]
    pub fn id(self) -> u8 {
        self.head as u8
    }

    #[inline]
    pub fn key_len(self) -> usize {
        (self.head >> 8) as usize
    }

    #[inline]
    pub fn start(self) -> usize {
        self.start as usize
    }

    #[inline]
    pub fn end(self) -> usize {
        self.end as usize
    }

    #[inline]
    pub fn next(self) -> usize {
        self.next as usize
    }

    #[inline]
    pub fn key(self) -> Range<usize> {
        self.start() - self.key_len()..self.start()
    }

    /// The same tag in a copy of the bytes and the slots from `root`, which is at `index`.
    #[inline]
    pub fn rebased(self, root: Self, index: usize) -> Self {
        Self {
            head: self.head,
            start: self.start - root.start,
            end: self.end - root.start,
            next: self.next - index as u32,
        }
    }

    pub fn without_key(self) -> Self {
        Self { head: self.id().into(), ..self }
    }

    pub fn is_finished(self) -> bool {
        self.end != UNFINISHED
    }
}

/// Bytes with their index: all that a view needs.
#[derive(Clone, Copy)]
pub(crate) struct Indexed<'a> {
    pub bytes: &'a [u8],
    pub slots: &'a [Slot],
    pub encoding: Encoding,
    pub charset: Charset,
    pub limits: Limits,
}

/// The slots of one container's children, or of the roots.
#[derive(Clone)]
pub(crate) struct Siblings<'a> {
    /// The tape up to the end of the container.
    slots: &'a [Slot],
    at: usize,
}

impl Iterator for Siblings<'_> {
    type Item = (usize, Slot);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let slot = *self.slots.get(self.at)?;
        Some((std::mem::replace(&mut self.at, slot.next()), slot))
    }
}

impl Siblings<'_> {
    /// How many there are, and whether two may have keys of one length. Most compounds are small, and
    /// that shows that none of their keys is repeated.
    #[inline(always)]
    pub fn count_and_compare_keys(self) -> (usize, bool) {
        let (mut count, mut lengths, mut sum) = (0, 0u64, 0u64);
        for (_, slot) in self {
            // Only a bit that comes twice makes the sum differ, and the sum has room for it.
            let bit = 1 << (slot.key_len() % 32);
            (count, lengths, sum) = (count + 1, lengths | bit, sum + bit);
        }
        (count, sum != lengths)
    }
}

impl<'a> Indexed<'a> {
    /// The memory left for a tree or an edit. Either may copy every byte, so those count twice.
    #[inline]
    pub fn budget(&self) -> Budget {
        self.limits.budget(2 * self.bytes.len() + size_of_val(self.slots))
    }

    #[inline]
    pub fn roots(&self) -> Siblings<'a> {
        Siblings { slots: self.slots, at: 0 }
    }

    #[inline]
    pub fn children(&self, parent: usize) -> Siblings<'a> {
        Siblings { slots: &self.slots[..self.slots[parent].next()], at: parent + 1 }
    }

    #[inline]
    pub fn no_children(&self) -> Siblings<'a> {
        Siblings { slots: &[], at: 0 }
    }

    #[inline]
    pub fn text(&self, range: Range<usize>) -> StrRef<'a> {
        StrRef::stored(&self.bytes[range.clone()], range.start, self.charset)
    }

    /// Whether the slot's key is `key`, in any spelling.
    #[inline(always)]
    pub fn has_key(&self, slot: Slot, key: &str) -> bool {
        if slot.key_len() <= key.len() {
            return slot.key_len() == key.len() && same_bytes(&self.bytes[slot.key()], key.as_bytes());
        }
        // Any other spelling is longer than UTF-8, and starts with the same byte or a high one.
        let first = self.bytes[slot.key().start];
        (first >= 0x80 || first == key.bytes().next().unwrap_or(0)) && self.has_long_spelling(slot, key)
    }

    #[inline(never)]
    fn has_long_spelling(&self, slot: Slot, key: &str) -> bool {
        self.text(slot.key()) == key
    }

    /// The bytes of a String tag, without their length.
    #[inline]
    pub fn string_range(&self, slot: Slot) -> Range<usize> {
        let start = match self.encoding {
            Encoding::Big | Encoding::Little => slot.start() + 2,
            other => other.string_len(self.bytes, slot.start()).map_or(slot.end(), |(_, start)| start),
        };
        start..slot.end()
    }

    /// The element type, the length and the offset of the first element of a list or an array.
    #[inline]
    pub fn sequence(&self, slot: Slot) -> (TagKind, usize, usize) {
        let (element, at) = match slot.kind().array_element() {
            Some(element) => (element, slot.start()),
            None => (self.list_element(slot), slot.start() + 1),
        };
        let (len, first) = self.encoding.int(self.bytes, at).unwrap_or((0, slot.end()));
        (element, len as usize, first)
    }

    #[inline]
    pub fn list_element(&self, list: Slot) -> TagKind {
        TagKind::from_id(self.bytes[list.start()]).unwrap_or_default()
    }

    /// Puts in front of the error's path the path of the innermost slot that holds `offset`.
    #[cold]
    pub fn locate(&self, offset: usize, error: Error) -> Error {
        let holds = |slot: &Slot| (slot.start()..slot.end()).contains(&offset);
        let mut steps = Vec::new();
        let mut parent = self.roots().find(|(_, slot)| holds(slot));
        while let Some((index, container)) = parent {
            let child = self.children(index).enumerate().find(|(_, (_, slot))| holds(slot));
            steps.extend(child.map(|(position, (_, slot))| match container.kind() {
                TagKind::List => Step::Index(position),
                _ => Step::Key(self.text(slot.key())),
            }));
            parent = child.map(|(_, child)| child);
        }
        steps.into_iter().rev().fold(error, Error::within)
    }
}
