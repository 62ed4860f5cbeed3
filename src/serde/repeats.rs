//! Gives a repeated key its last value, which a visitor must be shown first and alone.

use hashbrown::HashMap;

use crate::node::Node;
use crate::text::{StrRef, same_bytes};

/// Keeps the check linear where many keys share their fingerprints.
const MOST_SCANS: usize = 16;

/// False if no key of `compound` is repeated. It is true of some very large ones too.
#[inline]
pub(super) fn may_repeat<'de>(compound: impl Node<'de>) -> bool {
    // Most compounds are small, and the lengths of their keys settle it.
    let mut lengths = 0u64;
    for (key, _) in compound.entries() {
        // Only an owned compound has such a key, and it has each key once.
        if key.as_padded().is_some() {
            return false;
        }
        let bit = 1 << (key.held_bytes().unwrap_or_default().len() % 64);
        if lengths & bit != 0 {
            return keys_collide(compound);
        }
        lengths |= bit;
    }
    false
}

#[inline(never)]
fn keys_collide<'de>(compound: impl Node<'de>) -> bool {
    let mut seen = [0u64; 8];
    let mut scans = 0;
    for (key, _) in compound.entries() {
        let key = key.held_bytes().unwrap_or_default();
        let print = fingerprint(key);
        let (word, bit) = (&mut seen[print / 64], 1 << (print % 64));
        if *word & bit != 0 {
            scans += 1;
            if scans > MOST_SCANS || occurs_twice(compound, key) {
                return true;
            }
        }
        *word |= bit;
    }
    false
}

/// Nine bits, from the length and three bytes.
#[inline]
fn fingerprint(key: &[u8]) -> usize {
    let (Some(&first), Some(&last)) = (key.first(), key.last()) else { return 0 };
    let sample = u32::from_le_bytes([first, key[key.len() / 2], last, key.len() as u8]);
    (sample.wrapping_mul(0x9E37_79B1) >> 23) as usize
}

#[cold]
fn occurs_twice<'de>(compound: impl Node<'de>, key: &[u8]) -> bool {
    compound.entries().filter(|(other, _)| same_bytes(other.held_bytes().unwrap_or_default(), key)).count() > 1
}

/// The entries as an owned compound has them: each key in its first place, with its last value.
pub(super) fn distinct_entries<'de, N: Node<'de>>(compound: N) -> Vec<(StrRef<'de>, N)> {
    let mut places = HashMap::new();
    let mut entries = Vec::new();
    for (key, value) in compound.entries() {
        let place = *places.entry(key.to_str_lossy()).or_insert(entries.len());
        match entries.get_mut(place) {
            Some(entry) => *entry = (key, value),
            None => entries.push((key, value)),
        }
    }
    entries
}
