//! Patterns, which match as the game's do.

use crate::node::{AsNode, Node, same_leaf, unwrapped};
use crate::tag::{NbtTag, TagRef};

#[inline]
pub(super) fn matches<'a>(pattern: &NbtTag, tag: impl Node<'a>) -> bool {
    pattern.kind() == tag.kind() && matches_node(pattern.as_node(), tag)
}

fn matches_node<'a>(pattern: TagRef<'_>, tag: impl Node<'a>) -> bool {
    if pattern.kind() != tag.kind() {
        false
    } else if let Some(compound) = pattern.as_compound() {
        compound.iter().all(|(key, wanted)| tag.find(key).is_some_and(|(_, value)| matches(wanted, value)))
    } else if let Some(list) = pattern.as_list() {
        let has = |wanted| tag.elements().any(|element| matches_node(unwrapped(wanted), unwrapped(element)));
        let len = tag.elements().len();
        if list.is_empty() { len == 0 } else { len >= list.len() && pattern.elements().all(has) }
    } else {
        same_leaf(pattern, tag)
    }
}

/// The longest string value in a pattern. Every match contains it.
pub(super) fn longest_string(pattern: &NbtTag) -> &str {
    let longest = match pattern {
        NbtTag::Compound(compound) => compound.values().map(longest_string).max_by_key(|text| text.len()),
        NbtTag::List(list) => list.iter().map(longest_string).max_by_key(|text| text.len()),
        other => other.as_str(),
    };
    longest.unwrap_or_default()
}
