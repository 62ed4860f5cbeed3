//! The serializer, which builds an owned tag.

use serde::ser::{self, Serialize};

use super::exact::{LISTS, PACKED, kind_named};
use super::tags::byte_array;
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::tag::{CompoundBuilder, Key, NbtCompound, NbtList, NbtTag};
use crate::text::{NbtString, StrRef};

/// Options and newtypes add to the stack but not to the depth, so they have a bound of their own.
const WRAPPERS_PER_LEVEL: usize = 4;

/// Converts `value` to a tag. Nesting deeper than 512 is `LimitExceeded`, and a `None` that is not
/// the value of a key is `InvalidArgument`.
pub fn to_tag<T: Serialize + ?Sized>(value: &T) -> Result<NbtTag> {
    to_tag_within(value, Limits::default())
}

pub(super) fn to_tag_within<T: Serialize + ?Sized>(value: &T, limits: Limits) -> Result<NbtTag> {
    present(value.serialize(Sink { limits: &limits, depth: 0, wrappers: 0, role: Role::Value }))
}

fn present(tag: Result<Option<NbtTag>>) -> Result<NbtTag> {
    tag?.ok_or_else(|| Error::invalid("NBT can hold None only as a missing key"))
}

/// What the value at hand stands for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Value,
    Key,
    /// An `NbtList` with this element type.
    List(TagKind),
    /// The elements of an array, or the code units of a string.
    Packed(TagKind),
}

#[derive(Clone, Copy)]
struct Sink<'l> {
    limits: &'l Limits,
    depth: u16,
    wrappers: u16,
    role: Role,
}

impl Sink<'_> {
    fn descend(self) -> Result<Self> {
        Ok(Self { depth: self.limits.descend(self.depth.into())? as u16, role: Role::Value, ..self })
    }

    fn unwrap(self, role: Role) -> Result<Self> {
        if usize::from(self.wrappers) > (self.limits.depth + 16) * WRAPPERS_PER_LEVEL {
            return Err(self.limits.too_deep());
        }
        Ok(Self { wrappers: self.wrappers + 1, role, ..self })
    }
}

fn in_variant(variant: Option<&str>, tag: NbtTag) -> Option<NbtTag> {
    Some(match variant {
        Some(name) => NbtTag::Compound([(name, tag)].into_iter().collect()),
        None => tag,
    })
}

fn within_variant(variant: Option<&str>, error: Error) -> Error {
    variant.into_iter().fold(error, Error::within_key)
}

macro_rules! integers {
    ($($method:ident $source:ident $stored:ident)*) => {$(
        fn $method(self, value: $source) -> Result<Self::Ok> {
            Ok(Some(if self.role == Role::Key { value.to_string().into() } else { (value as $stored).into() }))
        }
    )*};
}

macro_rules! leaves {
    ($($method:ident($($name:tt: $source:ty),*) => $tag:expr;)*) => {$(
        fn $method(self, $($name: $source),*) -> Result<Self::Ok> {
            Ok(Some($tag.into()))
        }
    )*};
}

impl<'l> ser::Serializer for Sink<'l> {
    type Ok = Option<NbtTag>;
    type Error = Error;
    type SerializeSeq = ListSink<'l>;
    type SerializeTuple = ListSink<'l>;
    type SerializeTupleStruct = ListSink<'l>;
    type SerializeTupleVariant = ListSink<'l>;
    type SerializeMap = CompoundSink<'l>;
    type SerializeStruct = CompoundSink<'l>;
    type SerializeStructVariant = CompoundSink<'l>;

    integers! {
        serialize_i8 i8 i8 serialize_i16 i16 i16 serialize_i32 i32 i32 serialize_i64 i64 i64
        serialize_u8 u8 i8 serialize_u16 u16 i16 serialize_u32 u32 i32 serialize_u64 u64 i64
    }

    leaves! {
        serialize_bool(value: bool) => value;
        serialize_f32(value: f32) => value;
        serialize_f64(value: f64) => value;
        serialize_char(value: char) => value.to_string();
        serialize_str(value: &str) => value;
        serialize_bytes(value: &[u8]) => byte_array(value);
        serialize_unit_variant(_: &str, _: u32, variant: &str) => variant;
    }

    fn serialize_none(self) -> Result<Self::Ok> {
        Ok(None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Self::Ok> {
        value.serialize(self.unwrap(self.role)?)
    }

    fn serialize_unit(self) -> Result<Self::Ok> {
        self.descend().map(|_| Some(NbtCompound::new().into()))
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Self::Ok> {
        self.serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result<Self::Ok> {
        let role = kind_named(&LISTS, name).map(Role::List).or_else(|| kind_named(&PACKED, name).map(Role::Packed));
        value.serialize(self.unwrap(role.unwrap_or(self.role))?)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<Self::Ok> {
        let tag = present(value.serialize(self.descend()?));
        tag.map(|tag| in_variant(Some(variant), tag)).map_err(|error| error.within_key(variant))
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<ListSink<'l>> {
        let inner =
            if matches!(self.role, Role::Packed(_)) { Self { role: Role::Value, ..self } } else { self.descend()? };
        Ok(ListSink { inner, role: self.role, variant: None, elements: Vec::with_capacity(len.unwrap_or(0)) })
    }

    fn serialize_tuple(self, len: usize) -> Result<ListSink<'l>> {
        self.serialize_seq(Some(len))
    }

    fn serialize_tuple_struct(self, _: &str, len: usize) -> Result<ListSink<'l>> {
        self.serialize_seq(Some(len))
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, len: usize) -> Result<ListSink<'l>> {
        Ok(ListSink { variant: Some(variant), ..self.descend()?.serialize_seq(Some(len))? })
    }

    fn serialize_map(self, len: Option<usize>) -> Result<CompoundSink<'l>> {
        let entries = CompoundBuilder::with_capacity(len.unwrap_or(0));
        Ok(CompoundSink { inner: self.descend()?, variant: None, key: String::new(), entries })
    }

    fn serialize_struct(self, _: &str, len: usize) -> Result<CompoundSink<'l>> {
        self.serialize_map(Some(len))
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, len: usize) -> Result<CompoundSink<'l>> {
        Ok(CompoundSink { variant: Some(variant), ..self.descend()?.serialize_map(Some(len))? })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

struct ListSink<'l> {
    inner: Sink<'l>,
    role: Role,
    variant: Option<&'static str>,
    elements: Vec<NbtTag>,
}

impl ListSink<'_> {
    fn push(&mut self, element: Result<Option<NbtTag>>) -> Result<()> {
        let locate = |error: Error| within_variant(self.variant, error.within_index(self.elements.len()));
        self.elements.push(present(element).map_err(locate)?);
        Ok(())
    }

    fn finish(self) -> NbtTag {
        let elements = self.elements.iter();
        match self.role {
            Role::Packed(TagKind::ByteArray) => NbtTag::ByteArray(elements.filter_map(NbtTag::as_byte).collect()),
            Role::Packed(TagKind::IntArray) => NbtTag::IntArray(elements.filter_map(NbtTag::as_int).collect()),
            Role::Packed(TagKind::LongArray) => NbtTag::LongArray(elements.filter_map(NbtTag::as_long).collect()),
            Role::Packed(_) => {
                NbtString::Surrogates(elements.filter_map(NbtTag::as_short).map(i16::cast_unsigned).collect()).into()
            }
            Role::List(kind) if self.elements.is_empty() => NbtList::of_kind(kind).into(),
            // Reading takes one wrapper off, so an element that looks like one needs another.
            Role::Value if self.elements.iter().any(NbtTag::looks_wrapped) => {
                NbtList::mixed(self.elements.into_iter().map(NbtTag::into_mixed_element).collect()).into()
            }
            _ => NbtList::mixed(self.elements).into(),
        }
    }
}

macro_rules! list_sinks {
    ($($kind:ident $method:ident)*) => {$(
        impl ser::$kind for ListSink<'_> {
            type Ok = Option<NbtTag>;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                self.push(value.serialize(self.inner))
            }

            fn end(self) -> Result<Self::Ok> {
                Ok(in_variant(self.variant, self.finish()))
            }
        }
    )*};
}

list_sinks! {
    SerializeSeq serialize_element SerializeTuple serialize_element
    SerializeTupleStruct serialize_field SerializeTupleVariant serialize_field
}

struct CompoundSink<'l> {
    inner: Sink<'l>,
    variant: Option<&'static str>,
    /// A map's key, until its value comes.
    key: String,
    entries: CompoundBuilder,
}

impl CompoundSink<'_> {
    fn push(&mut self, key: &str, value: Result<Option<NbtTag>>) -> Result<()> {
        if let Some(value) = value.map_err(|error| within_variant(self.variant, error.within_key(key)))? {
            self.entries.push(Key::new(key), value);
        }
        Ok(())
    }

    fn finish(self) -> Option<NbtTag> {
        in_variant(self.variant, self.entries.finish().into())
    }
}

impl ser::SerializeMap for CompoundSink<'_> {
    type Ok = Option<NbtTag>;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key = match present(key.serialize(Sink { role: Role::Key, ..self.inner }))? {
            NbtTag::String(NbtString::Text(text)) => text,
            NbtTag::String(units) => StrRef::from(&units).decode_key()?.into_owned(),
            other => return Err(Error::wrong_type("a string or an integer as a key", other.kind())),
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let key = std::mem::take(&mut self.key);
        self.push(&key, value.serialize(self.inner))
    }

    fn end(self) -> Result<Self::Ok> {
        Ok(self.finish())
    }
}

macro_rules! struct_sinks {
    ($($kind:ident)*) => {$(
        impl ser::$kind for CompoundSink<'_> {
            type Ok = Option<NbtTag>;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<()> {
                self.push(key, value.serialize(self.inner))
            }

            fn end(self) -> Result<Self::Ok> {
                Ok(self.finish())
            }
        }
    )*};
}

struct_sinks!(SerializeStruct SerializeStructVariant);
