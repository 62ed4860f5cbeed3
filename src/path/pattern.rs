//! Patterns, which match as the game's do.

use super::{Fallback, Watch};
use crate::node::{AsNode, Node, same_leaf, unwrapped};
use crate::tag::{NbtTag, TagRef};

/// `fallback` is there if `tag` is its stand-in for the root.
#[inline]
pub(super) fn matches<'a, N: Node<'a>>(
    pattern: &NbtTag,
    tag: N,
    fallback: Option<&Fallback>,
    watch: &impl Watch<N>,
) -> bool {
    pattern.kind() == tag.kind() && matches_node(pattern.as_node(), tag, fallback, watch)
}

fn matches_node<'a, N: Node<'a>>(
    pattern: TagRef<'_>,
    tag: N,
    fallback: Option<&Fallback>,
    watch: &impl Watch<N>,
) -> bool {
    if pattern.kind() != tag.kind() {
        false
    } else if let Some(compound) = pattern.as_compound() {
        compound.iter().all(|(key, wanted)| match tag.find(fallback.map_or(key, |it| it.name_in(tag, key))) {
            Some((_, value)) => matches(wanted, value, None, watch),
            None => {
                watch.missed(tag, key, |value| matches(wanted, value, None, &()));
                false
            }
        })
    } else if let Some(list) = pattern.as_list() {
        let has = |wanted| tag.elements().any(|it| matches_node(unwrapped(wanted), unwrapped(it), None, watch));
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
