//! Views as values to serialize. Each gives what its owned tag would, without building that.

use serde::ser::{Error as _, SerializeMap};
use serde::{Serialize, Serializer};

use super::arrays::{Sequence, serialize_array, serialize_byte_array};
use super::exact::LISTS;
use crate::node::{Node, Value};
use crate::tag::TagRef;
use crate::text::{NbtString, StrRef};
use crate::view::{CompoundRef, ListRef, NbtRef};

/// A string that does not decode is an error.
impl Serialize for StrRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.to_str() {
            Ok(text) => serializer.serialize_str(&text),
            Err(_) => NbtString::serialize(&self.to_nbt_string().map_err(S::Error::custom)?, serializer),
        }
    }
}

fn serialize_node<'a, N, S>(tag: N, serializer: S) -> Result<S::Ok, S::Error>
where
    N: Node<'a, List: Serialize, Compound: Serialize>,
    S: Serializer,
{
    match tag.value() {
        Value::Byte(value) => serializer.serialize_i8(value),
        Value::Short(value) => serializer.serialize_i16(value),
        Value::Int(value) => serializer.serialize_i32(value),
        Value::Long(value) => serializer.serialize_i64(value),
        Value::Float(value) => serializer.serialize_f32(value),
        Value::Double(value) => serializer.serialize_f64(value),
        Value::String(string) => string.serialize(serializer),
        Value::List(list) => list.serialize(serializer),
        Value::Compound(compound) => compound.serialize(serializer),
        Value::ByteArray(array) => serialize_byte_array(array, serializer),
        Value::IntArray(array) => serialize_array(array, serializer),
        Value::LongArray(array) => serialize_array(array, serializer),
    }
}

impl Serialize for NbtRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_node(*self, serializer)
    }
}

impl Serialize for TagRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_node(*self, serializer)
    }
}

impl Serialize for ListRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(LISTS[usize::from(self.element_kind().id())], &Sequence(*self))
    }
}

impl Serialize for CompoundRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Some formats need the length first, which the iterator does not know.
        let mut map = serializer.serialize_map(Some(self.len()))?;
        self.iter()
            .try_for_each(|(key, value)| map.serialize_entry(&*key.decode_key().map_err(S::Error::custom)?, &value))?;
        map.end()
    }
}
