//! Says why a path has no results.

use super::{Found, NbtPath, Op};
use crate::node::{AsNode, Node};
use crate::step::Step;
use crate::text::StrRef;

const MOST_KEYS: usize = 60;
const MOST_NEAR: usize = 3;

impl NbtPath {
    /// For a path without results: how far it got, what is there, and which keys come near.
    #[must_use]
    pub fn explain_miss<'a>(&self, root: impl AsNode<'a>) -> String {
        let mut prefix = Self { conditions: Vec::new(), ..self.clone() };
        let first = loop {
            if let Err(reached) = prefix.try_for_each(root, |found| Err((found.path(), found.value()))) {
                break reached;
            }
            prefix.ops.pop();
        };
        let Some(next) = self.ops.get(prefix.ops.len()) else {
            return "the path has results, but none meets the condition".into();
        };
        let (mut reached, mut near) = (first, Vec::new());
        if let Op::Key(key) = next {
            // The root's keys were candidates as much as those of its stand-in.
            let has_fallen_back = matches!(prefix.ops.last(), Some(Op::Fallback(_)));
            prefix.for_each(root, |found| {
                for found in [Some(found), found.parent().filter(|_| has_fallen_back)].into_iter().flatten() {
                    let here = near_keys(found, key);
                    if here.first().is_some_and(|(best, _)| near.first().is_none_or(|(so_far, _)| best < so_far)) {
                        (reached, near) = ((found.path(), found.value()), here);
                    }
                }
            });
        }
        let near: Vec<_> = near.into_iter().map(|(_, key)| key).collect();
        let hint = match next {
            Op::Filter(_) => "; a pattern's values must have the same types, such as 1b for a Byte".into(),
            _ if !near.is_empty() => format!("; did you mean {}?", near.join(" or ")),
            _ => String::new(),
        };
        let (place, tag) = reached;
        let place = if place == "." { "the root" } else { &place };
        let quotes = if self.unquoted().is_some() { format!("{QUOTES}; ") } else { String::new() };
        format!("{quotes}the path got as far as {place}, {}{hint}", describe(tag))
    }

    /// The path inside the quotes, if this one is a single key in single quotes that reads as a
    /// longer path. That is how cmd.exe passes on `'Data.GameType'`.
    #[doc(hidden)]
    pub fn unquoted(&self) -> Option<Self> {
        let inner = Self::parse(self.text.strip_prefix('\'')?.strip_suffix('\'')?).ok()?;
        let is_one_key =
            |path: &Self| path.is_plain_keys() && path.ops.iter().filter(|op| matches!(op, Op::Key(_))).count() == 1;
        let inner = Some(inner).filter(|inner| is_one_key(self) && !is_one_key(inner))?;
        Some(self.fallback.map_or(inner.clone(), |fallback| inner.falling_back(fallback)))
    }
}

/// What to say of a path for which there is an [`unquoted`](NbtPath::unquoted) one.
pub(crate) const QUOTES: &str = "the single quotes arrived with the path, as they do in cmd.exe, and make all of it \
                                 one key: leave them out, or use double quotes there";

fn describe<'a>(tag: impl Node<'a>) -> String {
    let keys: Vec<_> = tag.entries().take(MOST_KEYS).map(|(key, _)| Step::Key(key).to_string()).collect();
    let more = if tag.entries().nth(MOST_KEYS).is_some() { ", …" } else { "" };
    match tag.element_kind() {
        Some(_) => {
            format!("a tag of type {} with {} elements, which [] or [0] selects", tag.kind(), tag.elements().len())
        }
        None if !keys.is_empty() => format!("a compound with the keys {}{more}", keys.join(", ")),
        None if tag.kind().nests() => "an empty compound".into(),
        None => format!("a tag of type {}", tag.kind()),
    }
}

/// The keys that come nearest to `wanted`, each with its distance.
fn near_keys<'a, N: Node<'a>>(compound: &Found<'_, 'a, N>, wanted: &str) -> Vec<(u8, String)> {
    let keys = compound.value().entries().filter_map(|(key, _)| Some((distance(key, wanted)?, key)));
    let mut near: Vec<_> = keys.collect();
    near.sort_by_key(|(distance, _)| *distance);
    near.into_iter().take(MOST_NEAR).map(|(distance, key)| (distance, Step::Key(key).to_string())).collect()
}

/// How many slips turn `wanted` into `key`, case aside, if they are few for its length.
pub(super) fn distance(key: StrRef<'_>, wanted: &str) -> Option<u8> {
    let most = (wanted.len() / 4).min(2) as u8;
    (0..=most).find(|&slips| key.held_bytes().is_some_and(|key| is_within(key, wanted.as_bytes(), slips)))
}

/// A slip is a byte that is added, dropped, changed or swapped with the next.
fn is_within(a: &[u8], b: &[u8], slips: u8) -> bool {
    if a.len().abs_diff(b.len()) > slips.into() {
        return false;
    }
    let same = a.iter().zip(b).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    match (&a[same..], &b[same..]) {
        ([], _) | (_, []) => true,
        _ if slips == 0 => false,
        ([a0, a1, a @ ..], [b0, b1, b @ ..])
            if [*a0, *a1].eq_ignore_ascii_case(&[*b1, *b0]) && is_within(a, b, slips - 1) =>
        {
            true
        }
        (a, b) => [(1, 1), (1, 0), (0, 1)].iter().any(|&(i, j)| is_within(&a[i..], &b[j..], slips - 1)),
    }
}
