//! From a view to an owned tree, with every capacity taken from the index.

use std::marker::PhantomData;

use super::compound::{Entry, Repeats};
use super::{Borrowed, CompoundBuilder, Key, NbtCompound, NbtList, NbtTag, Spares};
use crate::error::Result;
use crate::index::{Indexed, Slot};
use crate::kind::TagKind;
use crate::limits::Budget;
use crate::node::{AsNode, Node, Value};
use crate::text::NbtString;
use crate::view::{CompoundRef, ListRef, NbtRef};
use crate::wire::{Wire, with_wire};

impl NbtRef<'_> {
    /// An owned copy. It fails on a string that does not decode, and on a tree that would take
    /// more memory than the limits allow. A repeated key keeps its first position and last value.
    pub fn to_tag(self) -> Result<NbtTag> {
        self.to_tag_within(&mut self.indexed.budget())
    }

    /// As `to_tag`, for one of many trees that share a budget.
    pub(crate) fn to_tag_within(self, budget: &mut Budget) -> Result<NbtTag> {
        let (whole, mut tag) = (self.indexed, None);
        let mut borrowed = Borrowed::new();
        let spares = borrowed.get();
        with_wire!(whole.encoding, W => Converter::<W> { whole, budget, spares, wire: PhantomData }.tag(self, &mut tag))
            .map_err(|error| self.locate(error))?;
        Ok(tag.unwrap_or(NbtTag::Byte(0)))
    }
}

impl CompoundRef<'_> {
    /// An owned copy, as [`NbtRef::to_tag`] makes it.
    pub fn to_compound(self) -> Result<NbtCompound> {
        self.as_node().to_tag()?.try_into()
    }
}

impl ListRef<'_> {
    /// An owned copy, as [`NbtRef::to_tag`] makes it.
    pub fn to_list(self) -> Result<NbtList> {
        self.as_node().to_tag()?.try_into()
    }
}

/// Where a tag goes. Each is built in its place, since moving a tag that was just written stalls
/// the processor for longer than building it takes.
trait Place {
    fn put(&mut self, tag: NbtTag) -> Option<&mut NbtTag>;
}

impl Place for Option<NbtTag> {
    fn put(&mut self, tag: NbtTag) -> Option<&mut NbtTag> {
        Some(self.insert(tag))
    }
}

impl Place for Vec<NbtTag> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(&mut self, tag: NbtTag) -> Option<&mut NbtTag> {
        push_reserved(self, tag)
    }
}

/// An entry that has its key and a placeholder.
impl Place for Entry {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(&mut self, tag: NbtTag) -> Option<&mut NbtTag> {
        std::mem::forget(std::mem::replace(&mut self.1, tag));
        Some(&mut self.1)
    }
}

/// Pushes into capacity that is known to be there. Without a way to grow, the value needs no copy
/// on the stack.
#[cfg_attr(not(debug_assertions), inline(always))]
fn push_reserved<T>(vec: &mut Vec<T>, value: T) -> Option<&mut T> {
    if vec.len() == vec.capacity() {
        std::mem::forget(value);
        unreachable!("the index gives exact lengths");
    }
    vec.push(value);
    vec.last_mut()
}

struct Converter<'a, W> {
    whole: &'a Indexed<'a>,
    budget: &'a mut Budget,
    spares: &'a mut Spares,
    wire: PhantomData<W>,
}

impl<'a, W: Wire> Converter<'a, W> {
    /// The index with its encoding as a constant, so that views do not ask for it at run time.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn indexed(&self) -> Indexed<'a> {
        Indexed { encoding: W::ENCODING, ..*self.whole }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tag(&mut self, tag: NbtRef<'_>, place: &mut impl Place) -> Result<()> {
        match tag.kind() {
            TagKind::List => match place.put(NbtTag::List(NbtList::of_kind(tag.element_kind().unwrap_or_default()))) {
                Some(NbtTag::List(target)) if tag.elements().len() > 0 => self.list(tag.slot_index(), target),
                _ => Ok(()),
            },
            TagKind::Compound => match place.put(NbtTag::Compound(NbtCompound::new())) {
                Some(NbtTag::Compound(target)) => self.compound(tag.slot_index(), target),
                _ => Ok(()),
            },
            _ => self.leaf(tag, place),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leaf(&mut self, tag: NbtRef<'_>, place: &mut impl Place) -> Result<()> {
        match tag.value() {
            Value::Byte(value) => _ = place.put(NbtTag::Byte(value)),
            Value::Short(value) => _ = place.put(NbtTag::Short(value)),
            Value::Int(value) => _ = place.put(NbtTag::Int(value)),
            Value::Long(value) => _ = place.put(NbtTag::Long(value)),
            Value::Float(value) => _ = place.put(NbtTag::Float(value)),
            Value::Double(value) => _ = place.put(NbtTag::Double(value)),
            Value::String(text) => match text.as_plain_str() {
                Some(plain) => _ = place.put(NbtTag::String(NbtString::Text(self.spares.string(plain)))),
                None => _ = place.put(self.rare(tag.slot_index())?),
            },
            _ => _ = place.put(self.rare(tag.slot_index())?),
        }
        Ok(())
    }

    /// An array, or a string that is not ASCII.
    #[inline(never)]
    fn rare(&mut self, index: usize) -> Result<NbtTag> {
        let tag = NbtRef::of_slot(self.whole, index, self.whole.slots[index]);
        // Beyond its bytes, a varint takes up to seven more in a tree, and a string as many again.
        self.budget.spend(match tag.kind() {
            TagKind::ByteArray => 0,
            TagKind::String => tag.byte_range().len(),
            _ => 7 * tag.elements().len(),
        })?;
        Ok(match tag.value() {
            Value::ByteArray(array) => NbtTag::ByteArray(array.to_vec()),
            Value::IntArray(array) => NbtTag::IntArray(array.to_vec()),
            Value::LongArray(array) => NbtTag::LongArray(array.to_vec()),
            _ => NbtTag::String(tag.as_string().map(|text| text.to_nbt_string()).transpose()?.unwrap_or_default()),
        })
    }

    fn list(&mut self, index: usize, target: &mut NbtList) -> Result<()> {
        let indexed = &self.indexed();
        let elements = NbtRef::of_slot(indexed, index, indexed.slots[index]).elements();
        // A short vector's capacity is rounded up, and other elements have blocks of their own.
        let is_exact = target.element_kind().is_number() && elements.len() > 64;
        self.budget.spend(elements.len().saturating_mul(size_of::<NbtTag>() * if is_exact { 1 } else { 2 }))?;
        let tags = target.fill(self.spares.elements.take(elements.len()));
        for element in elements {
            let position = tags.len();
            self.tag(element, tags).map_err(|error| error.within_index(position))?;
        }
        Ok(())
    }

    fn compound(&mut self, index: usize, target: &mut NbtCompound) -> Result<()> {
        let indexed = &self.indexed();
        let children = indexed.children(index);
        let len = children.clone().count();
        self.budget.spend(len.saturating_mul(CompoundBuilder::ENTRY_COST + Budget::BLOCK))?;
        let (entries, mut repeats) = (target.fill(self.spares.entries.take(len)), Repeats::default());
        for (index, slot) in children {
            let entry = match Key::from_prefix(&indexed.bytes[slot.key().start..], slot.key_len()) {
                Some(key) => {
                    repeats.note(&key, entries);
                    push_reserved(entries, (key, NbtTag::Byte(0)))
                }
                None => self.push_rare_key(slot, entries, &mut repeats)?,
            };
            if let Some(entry) = entry {
                let converted = self.tag(NbtRef::of_slot(indexed, index, slot), entry);
                converted.map_err(|error| error.within_key(self.whole.text(slot.key())))?;
            }
        }
        repeats.resolve(target);
        Ok(())
    }

    #[inline(never)]
    fn push_rare_key<'e>(
        &self,
        slot: Slot,
        entries: &'e mut Vec<Entry>,
        repeats: &mut Repeats,
    ) -> Result<Option<&'e mut Entry>> {
        let key = Key::new(&self.whole.text(slot.key()).decode_key()?);
        repeats.note(&key, entries);
        Ok(push_reserved(entries, (key, NbtTag::Byte(0))))
    }
}
