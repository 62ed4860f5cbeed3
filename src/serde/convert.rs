//! Makes, on the way out of serde's buffer, the conversions that the deserializer makes elsewhere.

use std::fmt;

use serde::de::value::SeqDeserializer;
use serde::de::{self, DeserializeSeed, IntoDeserializer, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, forward_to_deserialize_any};

use super::buffer::holds_buffer;
use super::de::visit_unsigned;
use super::error::wrong_kind;
use super::wide;
use crate::kind::TagKind;
use crate::tag::NbtTag;

/// Writes the value as it is written without the attribute.
pub fn serialize<T: Serialize + ?Sized, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.serialize(serializer)
}

/// Reads the value, whether serde has buffered it or not. Other formats must be self-describing.
pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::deserialize(Converting(deserializer))
}

/// A deserializer, a seed or a sequence that converts, down through options and sequences. It stops
/// at structs and maps, since a recursive type would be wrapped without end.
struct Converting<T>(T);

macro_rules! methods {
    ($($method:ident($($name:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.0.$method($($name,)* visitor)
        }
    )*};
    (@any $($method:ident($($ignored:ty),*) $wrap:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value, D::Error> {
            self.0.deserialize_any($wrap(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Converting<D> {
    type Error = D::Error;

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_option(Optional(visitor))
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if !holds_buffer::<D>() {
            return self.0.deserialize_u128(visitor);
        }
        visitor.visit_u128(wide::deserialize(self.0)?)
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if !holds_buffer::<D>() {
            return self.0.deserialize_i128(visitor);
        }
        visitor.visit_i128(wide::deserialize(self.0)?.cast_signed())
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }

    methods! {
        @any
        deserialize_bool() Boolean;
        deserialize_u8() |visitor| Unsigned(TagKind::Byte, visitor);
        deserialize_u16() |visitor| Unsigned(TagKind::Short, visitor);
        deserialize_u32() |visitor| Unsigned(TagKind::Int, visitor);
        deserialize_u64() |visitor| Unsigned(TagKind::Long, visitor);
        deserialize_byte_buf() Sequence;
        deserialize_seq() Sequence;
        deserialize_tuple(usize) Sequence;
        deserialize_tuple_struct(&str, usize) Sequence;
    }

    methods! {
        deserialize_any() deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
        deserialize_f32() deserialize_f64() deserialize_char() deserialize_str()
        deserialize_string() deserialize_bytes() deserialize_unit() deserialize_map() deserialize_identifier()
        deserialize_ignored_any()
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Converting<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Converting(deserializer))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Converting<A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(Converting(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        self.0.size_hint()
    }
}

/// Makes a visitor give and expect what the one in its field does.
macro_rules! around {
    ($field:tt) => {
        type Value = V::Value;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.$field.expecting(f)
        }
    };
}

struct Optional<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Optional<V> {
    around!(0);

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.0.visit_some(Converting(inner))
    }

    fn visit_none<E: de::Error>(self) -> Result<V::Value, E> {
        self.0.visit_none()
    }

    fn visit_unit<E: de::Error>(self) -> Result<V::Value, E> {
        self.0.visit_unit()
    }
}

struct Boolean<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Boolean<V> {
    around!(0);

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<V::Value, E> {
        self.0.visit_bool(value)
    }

    fn visit_i8<E: de::Error>(self, value: i8) -> Result<V::Value, E> {
        self.0.visit_bool(value != 0)
    }

    /// A wider integer is left to a later variant.
    fn visit_i64<E: de::Error>(self, _: i64) -> Result<V::Value, E> {
        Err(E::invalid_type(Unexpected::Other("an integer that is not a Byte"), &self))
    }

    /// For formats such as JSON, in which a Byte has become a plain number.
    fn visit_u64<E: de::Error>(self, value: u64) -> Result<V::Value, E> {
        self.0.visit_bool(value != 0)
    }
}

/// With the type that the wanted integer is written as.
struct Unsigned<V>(TagKind, V);

macro_rules! signed {
    ($($method:ident $source:ident $kind:ident)*) => {$(
        fn $method<E: de::Error>(self, value: $source) -> Result<V::Value, E> {
            visit_unsigned(self.0, TagKind::$kind, value.into(), self.1)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Unsigned<V> {
    around!(1);
    signed!(visit_i8 i8 Byte visit_i16 i16 Short visit_i32 i32 Int visit_i64 i64 Long);

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<V::Value, E> {
        self.1.visit_u64(value)
    }
}

struct Sequence<V>(V);

impl<'de, V: Visitor<'de>> Sequence<V> {
    fn visit_array<E: de::Error>(
        self,
        array: impl IntoIterator<Item: IntoDeserializer<'de, E>>,
    ) -> Result<V::Value, E> {
        SeqDeserializer::new(array.into_iter().map(|value| Element(value.into_deserializer()))).deserialize_any(self)
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Sequence<V> {
    around!(0);

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<V::Value, A::Error> {
        self.0.visit_seq(Converting(seq))
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<V::Value, E> {
        self.visit_array(bytes.iter().map(|byte| byte.cast_signed()))
    }

    fn visit_some<D: Deserializer<'de>>(self, marked: D) -> Result<V::Value, D::Error> {
        match NbtTag::deserialize(marked)? {
            NbtTag::IntArray(array) => self.visit_array(array),
            NbtTag::LongArray(array) => self.visit_array(array),
            NbtTag::List(list) if list.is_empty() => self.visit_bytes(&[]),
            other => Err(wrong_kind(other.kind(), &self)),
        }
    }
}

/// An array's element, which unlike serde's plain numbers also fills an option or a newtype.
struct Element<D>(D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Element<D> {
    type Error = D::Error;

    methods!(deserialize_any());

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_newtype_struct(Converting(self))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de, D: Deserializer<'de>> IntoDeserializer<'de, D::Error> for Element<D> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
