//! Gives a repeated key its last value, which a visitor must be shown first and alone.

use hashbrown::HashMap;

use crate::node::Node;
use crate::text::StrRef;

/// The entries as an owned compound has them: each key in its first place, with its last value.
#[cold]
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
