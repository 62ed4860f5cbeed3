//! The field types that are written as arrays, where a `Vec` is written as a list.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use zerocopy::IntoBytes;

use super::error::wrong_kind;
use super::exact::{self, EXACT, Mark, PACKED, STORED};
use super::ser::is_ours;
use super::tags::Item;
use crate::array::{ArrayRef, Element};
use crate::kind::TagKind;
use crate::tag::NbtTag;

pub(super) struct Sequence<I>(pub I);

impl<I: IntoIterator<Item: Serialize> + Copy> Serialize for Sequence<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0)
    }
}

/// Writes a tag of `kind` to NBT, and a plain sequence to other formats.
pub(super) fn serialize_packed<S: Serializer>(
    kind: TagKind,
    elements: impl IntoIterator<Item: Serialize> + Copy,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_newtype_struct(PACKED[usize::from(kind.id())], &Sequence(elements))
}

struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// As `serialize_packed`, but our own serializer gets all the elements at once.
#[inline]
pub(super) fn serialize_byte_array<S: Serializer>(array: &[i8], serializer: S) -> Result<S::Ok, S::Error> {
    if is_ours::<S>() {
        return serializer.serialize_bytes(array.as_bytes());
    }
    serialize_packed(TagKind::ByteArray, array, serializer)
}

/// As `serialize_byte_array`, for an IntArray or a LongArray.
#[inline]
pub(super) fn serialize_array<'a, T: Element + Serialize, S: Serializer>(
    array: impl Into<ArrayRef<'a, T>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let (array, kind) = (array.into(), if size_of::<T>() == 4 { TagKind::IntArray } else { TagKind::LongArray });
    if is_ours::<S>() {
        let (bytes, encoding) = array.as_stored();
        return serializer.serialize_newtype_variant(STORED, exact::stored_variant(kind, encoding), "", &Bytes(bytes));
    }
    serialize_packed(kind, array, serializer)
}

fn from_list<T: TryFrom<i64>, E: de::Error>(tag: &NbtTag, expected: &str) -> Result<Vec<T>, E> {
    let convert = |element: &NbtTag| {
        let value = element.value().integer().ok_or_else(|| wrong_kind::<E>(element.kind(), &"an integer"))?;
        T::try_from(value).map_err(|_| E::invalid_value(de::Unexpected::Signed(value), &expected))
    };
    tag.as_list().ok_or_else(|| wrong_kind::<E>(tag.kind(), &expected))?.iter().map(convert).collect()
}

macro_rules! owned_arrays {
    ($($name:ident $element:ident $serialize:ident;)*) => {$(
        #[doc = concat!("A `Vec<", stringify!($element), ">` that is written as a tag of type ", stringify!($name), ".")]
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub Vec<$element>);

        impl Deref for $name {
            type Target = Vec<$element>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $serialize(&self.0[..], serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match NbtTag::deserialize(deserializer)? {
                    NbtTag::$name(elements) => Ok(Self(elements)),
                    other => from_list(&other, stringify!($name)).map(Self),
                }
            }
        }
    )*};
}

owned_arrays! {
    ByteArray i8 serialize_byte_array;
    IntArray i32 serialize_array;
    LongArray i64 serialize_array;
}

macro_rules! borrowed_arrays {
    ($($kind:ident $element:ty;)*) => {$(
        impl Serialize for ArrayRef<'_, $element> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serialize_array(*self, serializer)
            }
        }

        /// Copies nothing, and so reads only from NBT and only from an array.
        impl<'de: 'a, 'a> Deserialize<'de> for ArrayRef<'a, $element> {
            #[inline]
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Borrower;

                impl<'de> Visitor<'de> for Borrower {
                    type Value = ArrayRef<'de, $element>;

                    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                        f.write_str(stringify!($kind))
                    }

                    fn visit_bytes<E: de::Error>(self, _: &[u8]) -> Result<Self::Value, E> {
                        Err(wrong_kind(TagKind::ByteArray, &self))
                    }

                    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Self::Value, D::Error> {
                        inner.deserialize_any(self)
                    }

                    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Self::Value, D::Error> {
                        inner.deserialize_any(self)
                    }

                    #[inline]
                    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
                        match seq.next_element()? {
                            Some(Item::Mark(Mark::$kind(encoding))) => {
                                Ok(exact::array(seq.next_element()?.unwrap_or_default(), encoding))
                            }
                            Some(Item::Mark(other)) => Err(wrong_kind(other.kind(), &self)),
                            _ => Err(wrong_kind(TagKind::List, &self)),
                        }
                    }
                }

                deserializer.deserialize_newtype_struct(EXACT, Borrower)
            }
        }
    )*};
}

borrowed_arrays! {
    IntArray i32;
    LongArray i64;
}
