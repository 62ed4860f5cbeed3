//! Makes a patch's new elements fit their array, and a list fit its new elements.

use std::mem;

use super::{Patch, Within, apply};
use crate::error::Result;
use crate::kind::TagKind;
use crate::node::{Node, Value, unwrapped};
use crate::tag::{NbtList, NbtTag};

impl Within {
    fn new_elements(&mut self) -> impl Iterator<Item = (usize, &mut NbtTag)> {
        let replaced = self.children.iter_mut().filter_map(|(position, patch)| match patch {
            Patch::Replace(new) => Some((*position, new)),
            _ => None,
        });
        replaced.chain(self.inserted.iter_mut().map(|(position, new)| (*position, &mut **new)))
    }

    /// The type that the list is stored with afterwards, unless it ends up empty.
    fn final_kind<'a>(&self, list: impl Node<'a>) -> Option<TagKind> {
        let mut patches = self.children.iter().peekable();
        let stay = list.elements().enumerate().filter_map(|(position, element)| {
            match patches.next_if(|(at, _)| *at == position) {
                Some((_, Patch::Remove)) => None,
                Some((_, Patch::Replace(new))) => Some(new.kind()),
                _ => Some(unwrapped(element).kind()),
            }
        });
        let kinds = stay.chain(self.inserted.iter().map(|(_, new)| new.kind()));
        kinds.reduce(|all, next| if all == next { all } else { TagKind::Compound })
    }
}

/// Stores the list as the game would: with wrappers if its elements differ in type, and else without.
/// `charge` sees each element that has to be copied for that.
pub(super) fn fit_list<'a>(
    list: impl Node<'a>,
    kind: TagKind,
    within: &mut Within,
    mut charge: impl FnMut(NbtTag) -> Result<NbtTag>,
) -> Result<()> {
    if within.inserted.is_none() && within.children.iter().all(|(_, patch)| matches!(patch, Patch::Within(_))) {
        return Ok(());
    }
    let final_kind = within.final_kind(list).unwrap_or(kind);
    if final_kind != kind {
        within.retyped = Some(final_kind);
        let mut patches = mem::take(&mut within.children).into_iter().peekable();
        for (position, element) in list.elements().enumerate() {
            let patch = match patches.next_if(|(at, _)| *at == position) {
                Some((_, patch @ (Patch::Remove | Patch::Replace(_)))) => patch,
                inside => {
                    let mut kept = charge(copy(element).map_err(|error| error.within_index(position))?)?;
                    inside.into_iter().for_each(|(_, patch)| apply::apply(patch, &mut kept));
                    if let Some(inner) = kept.get_mut("") {
                        kept = mem::replace(inner, NbtTag::Byte(0));
                    }
                    Patch::Replace(kept)
                }
            };
            within.children.push((position, patch));
        }
    }
    if final_kind == TagKind::Compound {
        within.new_elements().for_each(|(_, new)| *new = mem::replace(new, NbtTag::Byte(0)).into_mixed_element());
    }
    Ok(())
}

pub(super) fn fit_array<'a>(array: impl Node<'a>, kind: TagKind, within: &mut Within) -> Result<()> {
    for (position, new) in within.new_elements() {
        let fitted = mem::replace(new, NbtTag::Byte(0)).into_array_element(kind);
        *new = fitted.map_err(|error| error.within_index(position))?;
    }
    let mut olds = array.elements().enumerate();
    within.children.retain(|(position, patch)| match (patch, olds.find(|(at, _)| at == position)) {
        (Patch::Replace(new), Some((_, old))) => old.value().integer() != new.value().integer(),
        _ => true,
    });
    Ok(())
}

fn copy<'a>(tag: impl Node<'a>) -> Result<NbtTag> {
    Ok(match tag.value() {
        Value::Byte(value) => value.into(),
        Value::Short(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Long(value) => value.into(),
        Value::Float(value) => value.into(),
        Value::Double(value) => value.into(),
        Value::String(text) => text.to_nbt_string()?.into(),
        Value::ByteArray(array) => array.into(),
        Value::IntArray(array) => NbtTag::IntArray(array.iter().collect()),
        Value::LongArray(array) => NbtTag::LongArray(array.iter().collect()),
        Value::List(_) => {
            let elements = tag.elements().map(copy).collect::<Result<_>>()?;
            NbtList::from_uniform(tag.element_kind().unwrap_or_default(), elements).into()
        }
        Value::Compound(_) => {
            let entries = tag.entries().map(|(key, value)| Ok((key.decode_key()?, copy(value)?)));
            NbtTag::Compound(entries.collect::<Result<_>>()?)
        }
    })
}
