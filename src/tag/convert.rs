//! Rust values to tags, and tags to their containers.

use std::borrow::Cow;

use super::{NbtCompound, NbtList, NbtTag};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::text::NbtString;

macro_rules! tag_from {
    ($($variant:ident: $($source:ty),+;)*) => {$($(
        impl From<$source> for NbtTag {
            #[inline]
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)*};
}

tag_from! {
    Byte: i8, bool;
    Short: i16;
    Int: i32;
    Long: i64;
    Float: f32;
    Double: f64;
    ByteArray: Vec<i8>, &[i8];
    String: NbtString, String, &String, &str, Cow<'_, str>;
    List: NbtList;
    Compound: NbtCompound;
    IntArray: Vec<i32>, &[i32];
    LongArray: Vec<i64>, &[i64];
}

/// For the elements that NBT has no array of.
macro_rules! list_from {
    ($($element:ty),*) => {$(
        impl From<Vec<$element>> for NbtTag {
            fn from(elements: Vec<$element>) -> Self {
                Self::List(elements.into_iter().collect())
            }
        }

        impl From<&[$element]> for NbtTag {
            fn from(elements: &[$element]) -> Self {
                Self::List(elements.iter().cloned().collect())
            }
        }
    )*};
}

list_from!(bool, i16, f32, f64, &str, String, NbtString, NbtList, NbtCompound);

/// The same tag as from a `Vec<T>`.
impl<T, const N: usize> From<[T; N]> for NbtTag
where
    Self: From<Vec<T>>,
{
    fn from(elements: [T; N]) -> Self {
        Vec::from(elements).into()
    }
}

impl<K: AsRef<str>, V: Into<NbtTag>, const N: usize> From<[(K, V); N]> for NbtCompound {
    fn from(entries: [(K, V); N]) -> Self {
        entries.into_iter().collect()
    }
}

macro_rules! container_from_tag {
    ($($container:ident $variant:ident),*) => {$(
        impl TryFrom<NbtTag> for $container {
            type Error = Error;

            #[inline]
            fn try_from(tag: NbtTag) -> Result<Self> {
                match tag {
                    NbtTag::$variant(container) => Ok(container),
                    other => Err(Error::wrong_type(TagKind::$variant, other.kind())),
                }
            }
        }
    )*};
}

container_from_tag!(NbtCompound Compound, NbtList List);
