//! Sizes as a binary file has them. A text file is held in the wide encoding, which no file has.

use std::ops::Range;

use super::NbtRef;
use crate::index::Indexed;
use crate::kind::TagKind;
use crate::wire::Encoding;

/// A string's length takes this many bytes more in the wide encoding than in Java's.
const WIDER_BY: usize = 2;

/// For each of `slots`, the bytes that the wide encoding adds to its text or to its children's keys.
fn widening(indexed: &Indexed<'_>, slots: Range<usize>) -> impl Iterator<Item = usize> {
    slots.map(|index| match indexed.slots[index].kind() {
        TagKind::String => WIDER_BY,
        TagKind::Compound => WIDER_BY * indexed.children(index).count(),
        _ => 0,
    })
}

/// The bytes that the wide encoding adds to a whole document.
pub(crate) fn total_widening(wide: &Indexed<'_>) -> usize {
    WIDER_BY * wide.roots().count() + widening(wide, 0..wide.slots.len()).sum::<usize>()
}

impl NbtRef<'_> {
    /// The bytes that the tag's payload takes as stored, or as Java NBT if the file is text. For
    /// text, this visits every tag below.
    pub fn size(self) -> usize {
        self.byte_range().len() - widening(self.indexed, self.wide_slots()).sum::<usize>()
    }

    fn wide_slots(self) -> Range<usize> {
        let is_wide = self.indexed.encoding == Encoding::Wide && !self.kind().is_number();
        if is_wide { self.slot_index()..self.slot().next() } else { 0..0 }
    }
}

/// Gives the [`NbtRef::size`] of any tag at or below one root in constant time.
pub(crate) struct Sizes {
    first_slot: usize,
    /// The widening of the slots up to and including each.
    running: Vec<u32>,
}

impl Sizes {
    pub fn below(root: NbtRef<'_>) -> Self {
        let slots = root.wide_slots();
        let running = widening(root.indexed, slots.clone()).scan(0, |sum, more| {
            *sum += more as u32;
            Some(*sum)
        });
        Self { first_slot: slots.start, running: running.collect() }
    }

    pub fn of(&self, tag: NbtRef<'_>) -> usize {
        let before = |slot: usize| slot.checked_sub(self.first_slot + 1).map_or(0, |at| self.running[at] as usize);
        let slots = tag.wide_slots();
        tag.byte_range().len() - (before(slots.end) - before(slots.start))
    }
}
