//! The deserializer, for views and owned tags alike.

use std::any::type_name;
use std::borrow::Cow;
use std::marker::PhantomData;

use serde::de::value::{BorrowedBytesDeserializer, CowStrDeserializer, MapAccessDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::forward_to_deserialize_any;
use zerocopy::IntoBytes;

use super::buffer::is_buffer;
use super::exact::{EXACT, Mark};
use super::key::KeySource;
use super::repeats::distinct_entries;
use super::{refusal, wide};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::{AsNode, Node, Value, unwrapped};
use crate::text::{Charset, StrRef};

/// Reads a `T` from a view or an owned tag, and lets it borrow from there.
///
/// `T::deserialize` runs exactly once.
pub fn from_node<'a, T: Deserialize<'a>>(node: impl AsNode<'a>) -> Result<T> {
    let node = node.as_node();
    refusal::watch(|| T::deserialize(TagReader { node })).map_err(|error| node.locate(error))
}

#[derive(Clone, Copy)]
pub(super) struct TagReader<N> {
    pub node: N,
}

#[inline]
pub(super) fn visit_text<'de, V: Visitor<'de>>(text: Cow<'de, str>, visitor: V) -> Result<V::Value> {
    match text {
        Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
        Cow::Owned(text) => visitor.visit_string(text),
    }
}

#[inline]
pub(super) fn visit_bytes<'de, V: Visitor<'de>>(array: &'de [i8], visitor: V) -> Result<V::Value> {
    visitor.visit_borrowed_bytes(array.as_bytes())
}

/// Gives an integer of type `found` to a visitor of the unsigned type that is written as `wanted`.
#[inline]
pub(super) fn visit_unsigned<'de, V: Visitor<'de>, E: de::Error>(
    wanted: TagKind,
    found: TagKind,
    value: i64,
    visitor: V,
) -> Result<V::Value, E> {
    match wanted {
        // Not `Unexpected::Signed`, which would be taken for a refusal in serde's buffer.
        _ if found != wanted && value < 0 => {
            Err(E::invalid_value(Unexpected::Other(&format!("the {found} {value}")), &visitor))
        }
        _ if found != wanted => visitor.visit_i64(value),
        TagKind::Byte => visitor.visit_u8(value as u8),
        TagKind::Short => visitor.visit_u16(value as u16),
        TagKind::Int => visitor.visit_u32(value as u32),
        _ => visitor.visit_u64(value as u64),
    }
}

impl<'de, N: Node<'de>> TagReader<N> {
    #[inline(always)]
    fn mismatch<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        Err(Error::wrong_type(&visitor as &dyn de::Expected, self.node.kind()))
    }

    #[inline(never)]
    fn visit_other_number<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.node.kind().is_number() { self.visit_leaf(visitor) } else { self.mismatch(visitor) }
    }

    /// Kept apart from the containers, whose stack frames it would otherwise enlarge.
    #[inline(never)]
    pub fn visit_leaf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.value() {
            Value::Byte(value) => visitor.visit_i8(value),
            Value::Short(value) => visitor.visit_i16(value),
            Value::Int(value) => visitor.visit_i32(value),
            Value::Long(value) => visitor.visit_i64(value),
            Value::Float(value) => visitor.visit_f32(value),
            Value::Double(value) => visitor.visit_f64(value),
            Value::String(text) => visit_text(text.to_str()?, visitor),
            _ => self.visit_elements(visitor, false),
        }
    }

    fn visit_exact_leaf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match (Mark::of(self.node), self.node.value()) {
            (Some((mark, payload)), _) => mark.visit(payload, visitor),
            (_, Value::ByteArray(array)) => visit_bytes(array, visitor),
            _ => self.visit_leaf(visitor),
        }
    }

    #[inline]
    pub fn visit_elements<V: Visitor<'de>>(self, visitor: V, unwrap: bool) -> Result<V::Value> {
        let mut access = Elements { elements: self.node.elements(), index: 0, unwrap };
        let value = visitor.visit_seq(&mut access);
        match access.elements.len() {
            left if left > 0 && value.is_ok() => Err(too_many_elements(access.index, left)),
            _ => value,
        }
    }

    #[inline]
    pub fn visit_entries<V: Visitor<'de>>(self, visitor: V, is_struct: bool) -> Result<V::Value> {
        // With one call of the visitor, its code exists once and its value is built in registers.
        let (mut entries, mut distinct) = (self.node.entries(), Vec::new());
        if self.node.repeats_a_key() {
            distinct = distinct_entries(self.node);
            while entries.next().is_some() {}
        }
        visitor.visit_map(self.access(entries, &distinct, is_struct))
    }

    /// The elements of a list, if they are bytes that lie side by side.
    fn byte_list(self) -> Option<&'de [u8]> {
        let len = self.node.elements().len();
        if len == 0 {
            return Some(&[]);
        }
        let (_, list) = self.node.as_stored().filter(|_| self.node.element_kind() == Some(TagKind::Byte))?;
        Some(&list[list.len() - len..])
    }

    fn wide(self) -> Result<u128> {
        match self.node.kind() {
            TagKind::IntArray | TagKind::List => wide::deserialize(self),
            other => Err(Error::wrong_type("an integer, or an IntArray of four", other)),
        }
    }

    /// The last entry, if all have the same key.
    fn only_entry(self) -> Option<(StrRef<'de>, N)> {
        let mut entries = self.node.entries();
        let first = entries.next()?;
        entries.try_fold(first, |(key, _), next| (next.0.held_bytes() == key.held_bytes()).then_some(next))
    }

    #[inline]
    fn access<'d, I>(self, entries: I, distinct: &'d [(StrRef<'de>, N)], is_struct: bool) -> Entries<'d, 'de, N, I> {
        Entries { entries, distinct, key: &[], value: self.node, is_struct }
    }
}

#[cold]
fn too_many_elements(taken: usize, left: usize) -> Error {
    Error::invalid(format_args!("expected {taken} elements, found {}", taken + left))
}

macro_rules! numbers {
    ($($method:ident $kind:ident $visit:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            if self.node.kind() == TagKind::$kind && let Value::$kind(value) = self.node.value() {
                return visitor.$visit(value);
            }
            self.visit_other_number(visitor)
        }
    )*};
}

macro_rules! unsigned {
    ($($method:ident $kind:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match self.node.value().integer() {
                Some(value) => visit_unsigned(TagKind::$kind, self.node.kind(), value, visitor),
                None => self.visit_other_number(visitor),
            }
        }
    )*};
}

macro_rules! same_as {
    ($($method:ident($($ignored:ty),*) $other:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value> {
            self.$other(visitor)
        }
    )*};
}

impl<'de, N: Node<'de>> Deserializer<'de> for TagReader<N> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.kind() {
            _ if is_buffer::<V::Value>() => self.buffer(visitor),
            TagKind::Compound => self.visit_entries(visitor, false),
            TagKind::List => self.visit_elements(visitor, true),
            _ => self.visit_leaf(visitor),
        }
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.value().integer() {
            Some(value) => visitor.visit_bool(value != 0),
            None => self.mismatch(visitor),
        }
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.node.kind() != TagKind::String {
            return self.mismatch(visitor);
        }
        if let Value::String(text) = self.node.value()
            && let Some(plain) = text.as_plain_str()
        {
            return visitor.visit_borrowed_str(plain);
        }
        self.visit_leaf(visitor)
    }

    #[inline]
    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.value() {
            Value::ByteArray(array) => visit_bytes(array, visitor),
            Value::String(text) => match text.held_bytes() {
                Some(bytes) => visitor.visit_borrowed_bytes(bytes),
                None => self.mismatch(visitor),
            },
            Value::List(_) => match self.byte_list() {
                Some(bytes) => visitor.visit_borrowed_bytes(bytes),
                None => self.deserialize_seq(visitor),
            },
            _ => self.deserialize_seq(visitor),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.value().integer() {
            Some(value) => visit_unsigned(TagKind::IntArray, self.node.kind(), value, visitor),
            None => visitor.visit_u128(self.wide()?),
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.value().integer() {
            Some(value) => visitor.visit_i64(value),
            None => visitor.visit_i128(self.wide()?.cast_signed()),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        match self.node.kind() {
            _ if name != EXACT => visitor.visit_newtype_struct(self),
            TagKind::Compound => self.visit_entries(visitor, false),
            TagKind::List if self.node.elements().len() > 0 => self.visit_elements(visitor, false),
            _ => self.visit_exact_leaf(visitor),
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.element_kind() {
            Some(kind) => self.visit_elements(visitor, kind == TagKind::Compound),
            None => self.mismatch(visitor),
        }
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.node.kind() == TagKind::Compound { self.visit_entries(visitor, false) } else { self.mismatch(visitor) }
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        if self.node.kind() == TagKind::Compound { self.visit_entries(visitor, true) } else { self.mismatch(visitor) }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match (self.node.value(), self.only_entry()) {
            (Value::String(name), _) => visitor.visit_enum(CowStrDeserializer::new(name.to_str()?)),
            (_, Some(entry)) => {
                visitor.visit_enum(MapAccessDeserializer::new(self.access([entry].into_iter(), &[], false)))
            }
            _ => self.mismatch(visitor),
        }
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    numbers! {
        deserialize_i8 Byte visit_i8 deserialize_i16 Short visit_i16 deserialize_i32 Int visit_i32
        deserialize_i64 Long visit_i64 deserialize_f32 Float visit_f32 deserialize_f64 Double visit_f64
    }
    unsigned!(deserialize_u8 Byte deserialize_u16 Short deserialize_u32 Int deserialize_u64 Long);
    same_as! {
        deserialize_char() deserialize_str
        deserialize_string() deserialize_str
        deserialize_byte_buf() deserialize_bytes
        deserialize_unit_struct(&str) deserialize_unit
        deserialize_tuple(usize) deserialize_seq
        deserialize_tuple_struct(&str, usize) deserialize_seq
    }
    forward_to_deserialize_any!(identifier);
}

struct Elements<I> {
    elements: I,
    index: usize,
    /// Whether to see through the wrappers of a mixed list.
    unwrap: bool,
}

impl<'de, N: Node<'de>, I: ExactSizeIterator<Item = N>> SeqAccess<'de> for Elements<I> {
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if refusal::is_noted() {
            return Err(refusal::dropped().within_index(self.index.saturating_sub(1)));
        }
        let Some(element) = self.elements.next() else { return Ok(None) };
        self.index += 1;
        let node = if self.unwrap { unwrapped(element) } else { element };
        match seed.deserialize(TagReader { node }) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(error.within_index(self.index - 1)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>> {
        self.next_element_seed(PhantomData)
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.elements.len())
    }
}

struct Entries<'d, 'de, N, I> {
    entries: I,
    /// In place of `entries`, if those repeat a key.
    distinct: &'d [(StrRef<'de>, N)],
    key: &'de [u8],
    value: N,
    /// False with `flatten`, for which a struct is read as a map and keeps its keys for others.
    is_struct: bool,
}

/// Whether `T` is the type that `derive(Deserialize)` makes for a field's name. It is sure to take
/// bytes, which saves checking that they are UTF-8. Any other type may take only strings.
#[inline]
fn is_derived_field<T>() -> bool {
    type_name::<T>().ends_with("::deserialize::__Field")
}

#[cold]
#[inline(never)]
fn any_key<'de, S: DeserializeSeed<'de>>(key: StrRef<'de>, seed: S) -> Result<S::Value> {
    seed.deserialize(KeySource { key })
}

#[cold]
fn within_key(error: Error, key: &[u8]) -> Error {
    error.within_key(StrRef::stored(key, 0, Charset::JavaLenient))
}

impl<'de, N: Node<'de>, I: Iterator<Item = (StrRef<'de>, N)>> MapAccess<'de> for Entries<'_, 'de, N, I> {
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if refusal::is_noted() {
            return Err(within_key(refusal::dropped(), self.key));
        }
        let Some((key, value)) = self.entries.next() else {
            let Some(&(key, value)) = self.distinct.split_off_first() else { return Ok(None) };
            (self.key, self.value) = (key.held_bytes().unwrap_or_default(), value);
            return any_key(key, seed).map(Some);
        };
        (self.key, self.value) = (key.held_bytes().unwrap_or_default(), value);
        // A seed that holds something is an adapter's, which may want to see the key as a string.
        match key.as_plain() {
            Some(name) if self.is_struct && size_of::<S>() == 0 && is_derived_field::<S::Value>() => {
                seed.deserialize(BorrowedBytesDeserializer::new(name)).map(Some)
            }
            _ => seed.deserialize(KeySource { key }).map(Some),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(TagReader { node: self.value }).map_err(|error| within_key(error, self.key))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_key<K: Deserialize<'de>>(&mut self) -> Result<Option<K>> {
        self.next_key_seed(PhantomData)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_value<V: Deserialize<'de>>(&mut self) -> Result<V> {
        self.next_value_seed(PhantomData)
    }
}
