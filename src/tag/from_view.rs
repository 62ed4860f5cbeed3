//! From a view to an owned tree, with every capacity taken from the index.

use super::{CompoundBuilder, Key, NbtCompound, NbtList, NbtTag};
use crate::error::Result;
use crate::index::Slot;
use crate::limits::Budget;
use crate::node::{AsNode, Node, Value};
use crate::view::{CompoundRef, ListRef, NbtRef};

impl NbtRef<'_> {
    /// An owned copy. It fails on a string that does not decode, and on a tree that would take
    /// more memory than the limits allow. A repeated key keeps its first position and last value.
    pub fn to_tag(self) -> Result<NbtTag> {
        self.to_tag_within(&mut self.indexed.budget())
    }

    /// As `to_tag`, for one of many trees that share a budget.
    pub(crate) fn to_tag_within(self, budget: &mut Budget) -> Result<NbtTag> {
        Converter { budget }.tag(self).map_err(|error| self.locate(error))
    }

    fn convert<T>(self, convert: impl FnOnce(&mut Converter<'_>) -> Result<T>) -> Result<T> {
        convert(&mut Converter { budget: &mut self.indexed.budget() }).map_err(|error| self.locate(error))
    }
}

impl CompoundRef<'_> {
    /// An owned copy, as [`NbtRef::to_tag`] makes it.
    pub fn to_compound(self) -> Result<NbtCompound> {
        self.as_node().convert(|converter| converter.compound(self.as_node()))
    }
}

impl ListRef<'_> {
    /// An owned copy, as [`NbtRef::to_tag`] makes it.
    pub fn to_list(self) -> Result<NbtList> {
        self.as_node().convert(|converter| converter.list(self))
    }
}

struct Converter<'b> {
    budget: &'b mut Budget,
}

impl Converter<'_> {
    #[inline(always)]
    fn tag(&mut self, tag: NbtRef<'_>) -> Result<NbtTag> {
        Ok(match tag.value() {
            Value::Byte(value) => NbtTag::Byte(value),
            Value::Short(value) => NbtTag::Short(value),
            Value::Int(value) => NbtTag::Int(value),
            Value::Long(value) => NbtTag::Long(value),
            Value::Float(value) => NbtTag::Float(value),
            Value::Double(value) => NbtTag::Double(value),
            Value::String(text) => NbtTag::String(text.to_nbt_string()?),
            Value::List(list) => NbtTag::List(self.list(list)?),
            Value::Compound(_) => NbtTag::Compound(self.compound(tag)?),
            Value::ByteArray(array) => NbtTag::ByteArray(array.to_vec()),
            Value::IntArray(array) => {
                self.budget.spend(array.len() * 3)?;
                NbtTag::IntArray(array.to_vec())
            }
            Value::LongArray(array) => {
                self.budget.spend(array.len() * 7)?;
                NbtTag::LongArray(array.to_vec())
            }
        })
    }

    fn list(&mut self, list: ListRef<'_>) -> Result<NbtList> {
        let (kind, len) = (list.element_kind(), list.len());
        if len == 0 {
            return Ok(NbtList::of_kind(kind));
        }
        let own_block = if kind.is_number() { 0 } else { Budget::BLOCK };
        self.budget.spend(len.saturating_mul(size_of::<NbtTag>() + own_block))?;
        let mut elements = Vec::with_capacity(len);
        for element in list {
            match self.tag(element) {
                Ok(tag) => elements.push(tag),
                Err(error) => return Err(error.within_index(elements.len())),
            }
        }
        Ok(NbtList::from_uniform(kind, elements))
    }

    fn compound(&mut self, compound: NbtRef<'_>) -> Result<NbtCompound> {
        let indexed = compound.indexed;
        let children = indexed.children(compound.slot_index());
        let len = children.clone().count();
        self.budget.spend(len.saturating_mul(CompoundBuilder::ENTRY_COST + Budget::BLOCK))?;
        let mut builder = CompoundBuilder::with_capacity(len);
        for (index, slot) in children {
            let key = match Key::from_prefix(&indexed.bytes[slot.key().start..], slot.key_len()) {
                Some(key) => key,
                None => decode_key(compound, slot)?,
            };
            match self.tag(NbtRef::of_slot(indexed, index, slot)) {
                Ok(value) => builder.push(key, value),
                Err(error) => return Err(error.within_key(indexed.text(slot.key()))),
            }
        }
        Ok(builder.finish())
    }
}

#[inline(never)]
fn decode_key(compound: NbtRef<'_>, slot: Slot) -> Result<Key> {
    Ok(Key::new(&compound.indexed.text(slot.key()).decode_key()?))
}
