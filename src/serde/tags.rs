//! The owned tags as fields: exact in NBT, and their plain values in other formats.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Serialize, Serializer};
use zerocopy::{FromBytes, IntoBytes};

use super::arrays::{serialize_array, serialize_byte_array, serialize_packed};
use super::error::wrong_kind;
use super::exact::{self, EXACT, LISTS, Mark};
use crate::kind::TagKind;
use crate::tag::{CompoundBuilder, Key, NbtCompound, NbtList, NbtTag};
use crate::text::NbtString;

impl Serialize for NbtTag {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Byte(value) => serializer.serialize_i8(*value),
            Self::Short(value) => serializer.serialize_i16(*value),
            Self::Int(value) => serializer.serialize_i32(*value),
            Self::Long(value) => serializer.serialize_i64(*value),
            Self::Float(value) => serializer.serialize_f32(*value),
            Self::Double(value) => serializer.serialize_f64(*value),
            Self::String(string) => string.serialize(serializer),
            Self::List(list) => list.serialize(serializer),
            Self::Compound(compound) => compound.serialize(serializer),
            Self::ByteArray(array) => serialize_byte_array(array, serializer),
            Self::IntArray(array) => serialize_array(&array[..], serializer),
            Self::LongArray(array) => serialize_array(&array[..], serializer),
        }
    }
}

/// A text format gets U+FFFD for a lone surrogate.
impl Serialize for NbtString {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => serializer.serialize_str(text),
            Self::Surrogates(_) if serializer.is_human_readable() => serializer.collect_str(self),
            Self::Surrogates(units) => serialize_packed(TagKind::String, units, serializer),
        }
    }
}

impl Serialize for NbtList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(LISTS[usize::from(self.element_kind().id())], self.as_slice())
    }
}

impl Serialize for NbtCompound {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self)
    }
}

/// An element of a sequence: a tag, or the mark that says what the sequence really is.
pub(super) enum Item {
    Tag(NbtTag),
    Mark(Mark),
}

impl Item {
    fn into_tag<E: de::Error>(self) -> Result<NbtTag, E> {
        match self {
            Self::Tag(tag) => Ok(tag),
            // A `Vec<NbtTag>` has met a marked sequence.
            Self::Mark(mark) => Err(E::invalid_type(Unexpected::Bytes(&mark.to_bytes()), &"a tag")),
        }
    }
}

fn byte_array(bytes: &[u8]) -> NbtTag {
    <[i8]>::ref_from_bytes(bytes).unwrap_or_default().into()
}

impl<'de> Deserialize<'de> for Item {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(EXACT, ItemVisitor)
    }
}

impl<'de> Deserialize<'de> for NbtTag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Item::deserialize(deserializer).and_then(Item::into_tag)
    }
}

macro_rules! one_kind {
    ($($target:ident $kind:ident)*) => {$(
        impl<'de> Deserialize<'de> for $target {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match NbtTag::deserialize(deserializer)? {
                    NbtTag::$kind(value) => Ok(value),
                    other => Err(wrong_kind(other.kind(), &stringify!($kind))),
                }
            }
        }
    )*};
}

one_kind!(NbtString String NbtList List NbtCompound Compound);

struct ItemVisitor;

macro_rules! leaves {
    ($($method:ident $source:ty),*) => {$(
        fn $method<E>(self, value: $source) -> Result<Item, E> {
            Ok(Item::Tag(value.into()))
        }
    )*};
    (@unsigned $($method:ident $source:ty),*) => {$(
        fn $method<E>(self, value: $source) -> Result<Item, E> {
            Ok(Item::Tag(value.cast_signed().into()))
        }
    )*};
}

impl<'de> Visitor<'de> for ItemVisitor {
    type Value = Item;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tag")
    }

    leaves! {
        visit_bool bool, visit_i8 i8, visit_i16 i16, visit_i32 i32, visit_i64 i64, visit_f32 f32, visit_f64 f64,
        visit_str &str, visit_string String
    }
    leaves!(@unsigned visit_u8 u8, visit_u16 u16, visit_u32 u32, visit_u64 u64);

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Item, E> {
        Ok(Item::Tag(byte_array(bytes)))
    }

    #[inline]
    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Item, E> {
        Ok(Mark::parse(bytes).map_or_else(|| Item::Tag(byte_array(bytes)), Item::Mark))
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Item, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Item, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Item, A::Error> {
        let mut elements = Vec::new();
        while let Some(item) = seq.next_element()? {
            match item {
                Item::Tag(tag) => elements.push(tag),
                Item::Mark(mark) => return read_marked(mark, seq),
            }
        }
        Ok(Item::Tag(NbtTag::List(NbtList::mixed(elements))))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Item, A::Error> {
        let mut entries = CompoundBuilder::with_capacity(0);
        while let Some(key) = map.next_key::<String>()? {
            // NBT has no null, and a missing key is what stands for one.
            if let Some(value) = map.next_value()? {
                push_entry(&mut entries, &key, value);
            }
        }
        Ok(finish_compound(entries))
    }
}

// Functions of their own, because inlined they would enlarge every frame of the recursion.
fn push_entry(entries: &mut CompoundBuilder, key: &str, value: NbtTag) {
    entries.push(Key::new(key), value);
}

fn finish_compound(entries: CompoundBuilder) -> Item {
    Item::Tag(entries.finish().into())
}

fn read_marked<'de, A: SeqAccess<'de>>(mark: Mark, mut seq: A) -> Result<Item, A::Error> {
    Ok(Item::Tag(match mark {
        Mark::IntArray(encoding) => {
            exact::array::<i32>(seq.next_element()?.unwrap_or_default(), encoding).to_vec().into()
        }
        Mark::LongArray(encoding) => {
            exact::array::<i64>(seq.next_element()?.unwrap_or_default(), encoding).to_vec().into()
        }
        Mark::EmptyList(kind) => seq.next_element::<de::IgnoredAny>().map(|_| NbtList::of_kind(kind))?.into(),
        Mark::Surrogates => {
            let payload = seq.next_element::<NbtTag>()?;
            let bytes = payload.as_ref().and_then(NbtTag::as_byte_array).unwrap_or_default().as_bytes();
            NbtString::Surrogates(bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect()).into()
        }
    }))
}
