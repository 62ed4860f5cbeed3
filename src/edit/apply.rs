//! Applies a patch to an owned tree.

use super::{Patch, Within};
use crate::tag::{NbtCompound, NbtTag};

pub(super) fn apply(patch: Patch, tag: &mut NbtTag) {
    match (patch, tag) {
        (Patch::Replace(new), tag) => *tag = new,
        (Patch::Within(within), NbtTag::Compound(compound)) => apply_to_compound(within, compound),
        (Patch::Within(within), NbtTag::List(list)) => {
            list.change(|elements| apply_to_elements(within, elements, |tag| tag, apply))
        }
        (Patch::Within(within), NbtTag::ByteArray(array)) => apply_to_array(within, array, NbtTag::as_byte),
        (Patch::Within(within), NbtTag::IntArray(array)) => apply_to_array(within, array, NbtTag::as_int),
        (Patch::Within(within), NbtTag::LongArray(array)) => apply_to_array(within, array, NbtTag::as_long),
        // The container carries out a removal.
        _ => {}
    }
}

/// Patches the children that stay, and returns the positions of the others.
fn patch_children(children: Vec<(usize, Patch)>, mut patch_child: impl FnMut(usize, Patch)) -> Vec<usize> {
    let mut removed = Vec::new();
    for (position, patch) in children {
        match patch {
            Patch::Remove => removed.push(position),
            other => patch_child(position, other),
        }
    }
    removed
}

/// Tells for each child in turn whether it stays.
fn survivors(removed: Vec<usize>) -> impl FnMut() -> bool {
    let (mut removed, mut position) = (removed.into_iter().peekable(), 0);
    move || {
        position += 1;
        removed.next_if_eq(&(position - 1)).is_none()
    }
}

fn apply_to_compound(within: Within, compound: &mut NbtCompound) {
    let removed = patch_children(within.children, |position, patch| apply(patch, compound.value_at_mut(position)));
    if !removed.is_empty() {
        let mut stays = survivors(removed);
        compound.retain(|_, _| stays());
    }
    within.added.into_iter().for_each(|(key, value)| _ = compound.set(key.as_str(), value));
}

fn apply_to_elements<T>(
    within: Within,
    elements: &mut Vec<T>,
    convert: impl Fn(NbtTag) -> T,
    patch_element: impl Fn(Patch, &mut T),
) {
    let mut stays =
        survivors(patch_children(within.children, |position, patch| patch_element(patch, &mut elements[position])));
    elements.retain(|_| stays());
    // No edit both removes and inserts, so the position still holds.
    if let Some((position, new)) = within.inserted {
        elements.insert(position, convert(*new));
    }
}

fn apply_to_array<T: Default>(within: Within, array: &mut Vec<T>, number: fn(&NbtTag) -> Option<T>) {
    let convert = |tag: NbtTag| number(&tag).unwrap_or_default();
    apply_to_elements(within, array, convert, |patch, element| {
        if let Patch::Replace(new) = patch {
            *element = convert(new);
        }
    });
}
