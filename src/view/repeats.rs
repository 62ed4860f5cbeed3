//! Finds a key that one compound has twice.

use crate::error::Error;
use crate::index::{Indexed, Slot};
use crate::kind::TagKind;
use crate::text::same_bytes;

/// Watches the keys of one compound go by, and compares only those whose fingerprints collide.
#[derive(Default)]
pub(super) struct KeyWatch {
    seen: [u64; 8],
    collisions: usize,
}

impl KeyWatch {
    /// Keeps the watch linear. Past it, all keys are hashed once.
    const MOST_SCANS: usize = 12;

    /// Whether the entry at `index`, or possibly a later one of the compound, repeats a key. `sample` must
    /// depend on nothing but the key.
    #[inline]
    pub fn sees_repeat(&mut self, indexed: &Indexed<'_>, compound: usize, index: usize, sample: u32) -> bool {
        let print = (sample.wrapping_mul(0x9E37_79B1) >> 23) as usize;
        let (word, bit) = (&mut self.seen[print / 64], 1 << (print % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        !is_new && self.compare(indexed, compound, index)
    }

    #[cold]
    #[inline(never)]
    fn compare(&mut self, indexed: &Indexed<'_>, compound: usize, index: usize) -> bool {
        self.collisions += 1;
        let key = &indexed.bytes[indexed.slots[index].key()];
        let mut earlier = indexed.children(compound).take_while(|&(other, _)| other < index);
        match self.collisions {
            ..Self::MOST_SCANS => {
                earlier.any(|(_, other)| other.key_len() == key.len() && same_bytes(&indexed.bytes[other.key()], key))
            }
            Self::MOST_SCANS => last_of_a_repeat(indexed, compound).is_some(),
            _ => false,
        }
    }
}

/// The length and three bytes of a key. Real keys differ at their ends, or after a namespace.
#[inline]
pub(super) fn sample(key: &[u8]) -> u32 {
    match key {
        [] => 0,
        [first, .., last] | [first @ last] => u32::from_le_bytes([*first, key[key.len() / 2], *last, key.len() as u8]),
    }
}

fn last_of_a_repeat(indexed: &Indexed<'_>, compound: usize) -> Option<Slot> {
    let mut seen = hashbrown::HashSet::with_capacity(indexed.children(compound).count());
    indexed.children(compound).map(|(_, slot)| slot).find(|slot| !seen.insert(&indexed.bytes[slot.key()]))
}

#[inline(always)]
pub(super) fn repeats_a_key(indexed: &Indexed<'_>, compound: usize) -> bool {
    #[inline(never)]
    fn watch(indexed: &Indexed<'_>, compound: usize) -> bool {
        let mut watch = KeyWatch::default();
        let sample = |entry: Slot| sample(&indexed.bytes[entry.key()]);
        indexed.children(compound).any(|(at, entry)| watch.sees_repeat(indexed, compound, at, sample(entry)))
    }
    indexed.children(compound).count_and_compare_keys().1 && watch(indexed, compound)
}

/// The first such key, as an error with its path.
pub(crate) fn repeated_key(indexed: &Indexed<'_>) -> Option<Error> {
    let has_repeat =
        |&index: &usize| indexed.slots[index].id() == TagKind::Compound.id() && repeats_a_key(indexed, index);
    let last = last_of_a_repeat(indexed, (0..indexed.slots.len()).find(has_repeat)?)?;
    let error = Error::malformed("a key is repeated, and only its last value counts");
    Some(indexed.locate(last.start(), error.at_offset(last.key().start)))
}
