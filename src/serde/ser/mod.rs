//! The serializer, which writes straight into the output.
//!
//! Serde tells a value's type only as it gives the value, so each type is filled in afterwards.

mod compound;
mod list;
mod root;

use serde::ser::{self, Serialize};

use self::compound::CompoundSink;
use self::list::ListSink;
pub use self::root::to_tag;
pub(super) use self::root::write_root;
pub(crate) use self::root::write_root_or_end;
use super::exact::{self, LISTS, PACKED, STORED, kind_named};
use super::wide;
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::wire::{Encoding, Wire};
use crate::write::Writer;

/// Options and newtypes add to the stack but not to the depth, so they have a bound of their own.
const WRAPPERS_PER_LEVEL: usize = 4;

/// Whether `S` is this serializer. Any other gets no more than serde's data model.
#[inline]
pub(super) fn is_ours<S>() -> bool {
    std::any::type_name::<S>().starts_with(concat!(module_path!(), "::Sink<"))
}

/// What all the values of one root share.
struct Output<'o, W> {
    writer: Writer<'o, W>,
    /// The hashes of the keys of every open compound.
    keys: &'o mut Vec<u64>,
    may_repeat_a_key: bool,
    has_mixed_list: bool,
    /// Whether more than half of the depth limit is used, so that mixed lists could take the rest.
    is_deep: bool,
}

/// A payload that has been written: its end, its type, and whether it is `{"": value}`. As one word,
/// it is returned in a register.
#[derive(Clone, Copy)]
struct Written(u64);

impl Written {
    /// What `None` gives.
    const NOTHING: Self = Self(0);
    const LOOKS_WRAPPED: u8 = 0x80;

    #[inline]
    fn new(end: usize, kind: TagKind) -> Self {
        Self((end as u64) << 8 | u64::from(kind.id()))
    }

    #[inline]
    fn compound(end: usize, looks_wrapped: bool) -> Self {
        Self(Self::new(end, TagKind::Compound).0 | u64::from(if looks_wrapped { Self::LOOKS_WRAPPED } else { 0 }))
    }

    #[inline]
    fn end(self) -> usize {
        (self.0 >> 8) as usize
    }

    /// The type's id, but for a compound that looks wrapped.
    #[inline]
    fn shape(self) -> u8 {
        self.0 as u8
    }

    #[inline]
    fn kind(self) -> TagKind {
        TagKind::from_id(self.shape() & !Self::LOOKS_WRAPPED).unwrap_or_default()
    }

    #[inline]
    fn looks_wrapped(self) -> bool {
        self.shape() & Self::LOOKS_WRAPPED != 0
    }

    #[inline]
    fn is_nothing(self) -> bool {
        self.shape() == Self::NOTHING.shape()
    }

    #[inline]
    fn present(self) -> Result<Self> {
        if self.is_nothing() { Err(Error::invalid("NBT can hold None only as a missing key")) } else { Ok(self) }
    }
}

/// What the value at hand stands for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Value,
    /// An `NbtList` with this element type.
    List(TagKind),
    /// The elements of an array, or the code units of a string.
    Packed(TagKind),
    /// The bytes of an array's elements.
    Stored(TagKind, Encoding),
}

/// Where a value lies among the others.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct TagSite {
    depth: u16,
    wrappers: u16,
    role: Role,
    is_key: bool,
}

/// Writes one payload at `at`.
struct Sink<'s, 'o, W> {
    output: &'s mut Output<'o, W>,
    at: usize,
    place: TagSite,
}

impl<W: Wire> Sink<'_, '_, W> {
    #[inline]
    fn descend(mut self) -> Result<Self> {
        let (depth, limits) = (usize::from(self.place.depth), self.output.writer.limits);
        if depth >= limits.depth / 2 {
            self.output.is_deep = true;
            limits.descend(depth)?;
        }
        self.place = TagSite { depth: self.place.depth + 1, role: Role::Value, is_key: false, ..self.place };
        Ok(self)
    }

    #[inline]
    fn unwrap(mut self, role: Role) -> Result<Self> {
        let limits = self.output.writer.limits;
        if usize::from(self.place.wrappers) > (limits.depth + 16) * WRAPPERS_PER_LEVEL {
            return Err(limits.too_deep());
        }
        self.place = TagSite { wrappers: self.place.wrappers + 1, role, ..self.place };
        Ok(self)
    }

    /// Opens the compound `{name: …}` around a variant's content.
    #[inline]
    fn in_variant(self, name: &'static str, kind: TagKind) -> Result<Self> {
        let inner = self.descend()?;
        Ok(Self { at: inner.output.writer.head(inner.at, kind, name.into())?, ..inner })
    }
}

/// Closes the compound around a variant's content, if there is one.
#[inline]
fn end_variant<W: Wire>(writer: &mut Writer<'_, W>, variant: Option<&str>, content: Written) -> Written {
    variant.map_or(content, |name| Written::compound(writer.kind(content.end(), TagKind::End), name.is_empty()))
}

#[cold]
fn within_variant(variant: Option<&str>, error: Error) -> Error {
    variant.into_iter().fold(error, Error::within_key)
}

macro_rules! numbers {
    ($($method:ident $source:ident $write:ident $kind:ident $($stored:ident)?;)*) => {$(
        #[inline]
        fn $method(self, value: $source) -> Result<Written> {
            $(
                if self.place.is_key {
                    return self.integer_key(value);
                }
                let value = value as $stored;
            )?
            Ok(Written::new(self.output.writer.$write(self.at, value.into()), TagKind::$kind))
        }
    )*};
}

impl<W: Wire> Sink<'_, '_, W> {
    #[inline(never)]
    fn integer_key(self, value: impl itoa::Integer) -> Result<Written> {
        ser::Serializer::serialize_str(self, itoa::Buffer::new().format(value))
    }
}

impl<'s, 'o, W: Wire> ser::Serializer for Sink<'s, 'o, W> {
    type Ok = Written;
    type Error = Error;
    type SerializeSeq = ListSink<'s, 'o, W>;
    type SerializeTuple = ListSink<'s, 'o, W>;
    type SerializeTupleStruct = ListSink<'s, 'o, W>;
    type SerializeTupleVariant = ListSink<'s, 'o, W>;
    type SerializeMap = CompoundSink<'s, 'o, W>;
    type SerializeStruct = CompoundSink<'s, 'o, W>;
    type SerializeStructVariant = CompoundSink<'s, 'o, W>;

    numbers! {
        serialize_i8 i8 byte Byte i8; serialize_i16 i16 short Short i16;
        serialize_i32 i32 int Int i32; serialize_i64 i64 long Long i64;
        serialize_u8 u8 byte Byte i8; serialize_u16 u16 short Short i16;
        serialize_u32 u32 int Int i32; serialize_u64 u64 long Long i64;
        serialize_bool bool byte Byte; serialize_f32 f32 float Float; serialize_f64 f64 double Double;
    }

    fn serialize_u128(self, value: u128) -> Result<Written> {
        if self.place.is_key { self.integer_key(value) } else { wide::serialize(value, self) }
    }

    fn serialize_i128(self, value: i128) -> Result<Written> {
        if self.place.is_key { self.integer_key(value) } else { wide::serialize(value.cast_unsigned(), self) }
    }

    fn serialize_char(self, value: char) -> Result<Written> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<Written> {
        self.output.writer.string(self.at, value.into()).map(|end| Written::new(end, TagKind::String))
    }

    #[inline]
    fn serialize_bytes(self, bytes: &[u8]) -> Result<Written> {
        let (writer, at) = (&mut self.output.writer, self.at);
        let (end, kind) = match self.place.role {
            Role::Stored(kind @ TagKind::IntArray, from) => (writer.array(at, exact::array::<i32>(bytes, from)), kind),
            Role::Stored(kind @ TagKind::LongArray, from) => (writer.array(at, exact::array::<i64>(bytes, from)), kind),
            _ => (writer.byte_array(at, bytes), TagKind::ByteArray),
        };
        Ok(Written::new(end?, kind))
    }

    #[inline]
    fn serialize_none(self) -> Result<Written> {
        Ok(Written::NOTHING)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Written> {
        let role = self.place.role;
        value.serialize(self.unwrap(role)?)
    }

    fn serialize_unit(self) -> Result<Written> {
        let inner = self.descend()?;
        Ok(Written::new(inner.output.writer.kind(inner.at, TagKind::End), TagKind::Compound))
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Written> {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Written> {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result<Written> {
        let role = if name.starts_with('$') { role_named(name) } else { None }.unwrap_or(self.place.role);
        value.serialize(self.unwrap(role)?)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Written> {
        if name == STORED
            && let Some((kind, encoding)) = exact::stored_form(index)
        {
            return value.serialize(self.unwrap(Role::Stored(kind, encoding))?);
        }
        let head = self.at;
        let Self { output, at, place } = self.in_variant(variant, TagKind::End)?;
        let content = value.serialize(Sink { output, at, place }).and_then(Written::present);
        let content = content.map_err(|error| error.within_key(variant))?;
        output.writer.set_kind(head, content.kind());
        Ok(end_variant(&mut output.writer, Some(variant), content))
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Self::SerializeSeq> {
        ListSink::new(self, None, len)
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<Self::SerializeSeq> {
        self.serialize_seq(Some(len))
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, len: usize) -> Result<Self::SerializeSeq> {
        self.serialize_seq(Some(len))
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, len: usize) -> Result<Self::SerializeSeq> {
        ListSink::new(self.in_variant(variant, TagKind::List)?, Some(variant), Some(len))
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap> {
        CompoundSink::new(self, None)
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self::SerializeMap> {
        CompoundSink::new(self, None)
    }

    #[inline]
    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Self::SerializeMap> {
        CompoundSink::new(self.in_variant(variant, TagKind::Compound)?, Some(variant))
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

fn role_named(name: &str) -> Option<Role> {
    kind_named(&LISTS, name).map(Role::List).or_else(|| kind_named(&PACKED, name).map(Role::Packed))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Fixed;

    #[test]
    fn the_serializer_knows_itself_by_name() {
        assert!(is_ours::<Sink<'_, '_, Fixed<0>>>());
        assert!(!is_ours::<&mut Sink<'_, '_, Fixed<0>>>());
    }
}
