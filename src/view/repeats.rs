//! Finds a key that one compound has twice.

use crate::error::Error;
use crate::index::{Indexed, Slot};
use crate::kind::TagKind;

/// The first such key, as an error with its path.
pub(crate) fn repeated_key(indexed: &Indexed<'_>) -> Option<Error> {
    let key = |slot: &Slot| &indexed.bytes[slot.key()];
    let mut children = Vec::new();
    let compounds = indexed
        .slots
        .iter()
        .enumerate()
        .filter(|&(index, slot)| slot.id() == TagKind::Compound.id() && slot.next() > index + 2);
    for (index, _) in compounds {
        // Keys that differ in length or in their last byte need no comparing.
        let mut seen = [0u64; 4];
        let mut collides = |(_, slot): (usize, Slot)| {
            let mark = (slot.key_len() * 29 + usize::from(indexed.bytes[slot.start() - 1])) % 256;
            let word = seen[mark / 64];
            seen[mark / 64] |= 1 << (mark % 64);
            seen[mark / 64] == word
        };
        if !indexed.children(index).any(&mut collides) {
            continue;
        }
        children.clear();
        children.extend(indexed.children(index).map(|(_, slot)| slot));
        children.sort_unstable_by_key(|slot| (slot.key_len(), key(slot), slot.start()));
        if let Some([_, last]) = children.windows(2).find(|pair| key(&pair[0]) == key(&pair[1])) {
            let error = Error::malformed("a key is repeated, and only its last value counts");
            return Some(indexed.locate(last.start(), error.at_offset(last.key().start)));
        }
    }
    None
}
