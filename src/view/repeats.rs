//! Finds a key that one compound has twice.

use crate::error::Error;
use crate::index::{Indexed, Slot};
use crate::kind::TagKind;

/// Watches the keys of one compound go by. Keys that differ in their length or in their first or last
/// byte are seldom compared.
#[derive(Default)]
pub(super) struct KeyWatch {
    seen: [u64; 4],
    comparisons: usize,
}

impl KeyWatch {
    /// Keeps the watch linear. Past it, the keys are hashed once.
    const MOST_SCANS: usize = 32;

    /// Whether `entry`, or possibly a later entry of the compound, repeats a key.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sees_repeat(&mut self, indexed: &Indexed<'_>, compound: usize, entry: Slot) -> bool {
        // Around an empty key lie its length and its value, so one byte is taken from before it.
        let ends =
            [indexed.bytes[entry.key().start - usize::from(entry.key_len() == 0)], indexed.bytes[entry.start() - 1]];
        let sample = u32::from(u16::from_le_bytes(ends)) | (entry.key_len() as u32) << 16;
        let print = (sample.wrapping_mul(0x9E37_79B1) >> 24) as usize;
        let (word, bit) = (&mut self.seen[print / 64], 1 << (print % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        !is_new && self.compare(indexed, compound, entry)
    }

    #[inline(never)]
    fn compare(&mut self, indexed: &Indexed<'_>, compound: usize, entry: Slot) -> bool {
        self.comparisons += 1;
        let mut earlier = indexed.children(compound).take_while(|(_, other)| other.start() < entry.start());
        match self.comparisons {
            ..Self::MOST_SCANS => earlier.any(|(_, other)| {
                other.key_len() == entry.key_len() && indexed.bytes[other.key()] == indexed.bytes[entry.key()]
            }),
            Self::MOST_SCANS => last_of_a_repeat(indexed, compound).is_some(),
            _ => false,
        }
    }
}

fn last_of_a_repeat(indexed: &Indexed<'_>, compound: usize) -> Option<Slot> {
    let key = |slot: &Slot| &indexed.bytes[slot.key()];
    let mut seen = hashbrown::HashSet::new();
    indexed.children(compound).map(|(_, slot)| slot).find(|slot| !seen.insert(key(slot)))
}

/// The first such key, as an error with its path.
pub(crate) fn repeated_key(indexed: &Indexed<'_>) -> Option<Error> {
    let has_repeat = |&index: &usize| {
        let mut watch = KeyWatch::default();
        indexed.slots[index].id() == TagKind::Compound.id()
            && indexed.children(index).any(|(_, entry)| watch.sees_repeat(indexed, index, entry))
    };
    let last = last_of_a_repeat(indexed, (0..indexed.slots.len()).find(has_repeat)?)?;
    let error = Error::malformed("a key is repeated, and only its last value counts");
    Some(indexed.locate(last.start(), error.at_offset(last.key().start)))
}
