//! The deserializer, for views and owned tags alike.

use std::borrow::Cow;

use serde::de::value::{CowStrDeserializer, MapAccessDeserializer};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;
use zerocopy::IntoBytes;

use super::buffer::is_buffer;
use super::exact::{EXACT, Mark};
use super::key::KeySource;
use super::replay::{self, Place};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::{AsNode, Lookup, Node, Value, unwrapped};
use crate::text::StrRef;

/// Reads a `T` from a view or an owned tag, and lets it borrow from there.
///
/// `T::deserialize` may run more than once: after an error, and for
/// [buffered values](super#flatten-untagged-and-internally-tagged-enums).
pub fn from_node<'a, T: Deserialize<'a>>(node: impl AsNode<'a>) -> Result<T> {
    let node = node.as_node();
    let read = |careful| replay::settle(|| T::deserialize(Source { node, place: Place::default(), careful }));
    read(false).or_else(|_| read(true)).map_err(|error| node.locate(error))
}

#[derive(Clone, Copy)]
pub(super) struct Source<'p, N> {
    pub node: N,
    pub place: Place<'p>,
    /// Leaves out the shortcuts that nearly always hold: that no key is repeated, and that a field's
    /// name is taken as bytes.
    careful: bool,
}

#[inline(always)]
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

impl<'de, N: Node<'de>> Source<'_, N> {
    #[cold]
    fn mismatch<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        Err(Error::wrong_type(&visitor as &dyn serde::de::Expected, self.node.kind()))
    }

    /// Kept apart from the containers, whose stack frames it would otherwise enlarge.
    #[inline]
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

    #[inline]
    pub fn visit_unsigned<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.value() {
            Value::Byte(value) => visitor.visit_u8(value as u8),
            Value::Short(value) => visitor.visit_u16(value as u16),
            Value::Int(value) => visitor.visit_u32(value as u32),
            Value::Long(value) => visitor.visit_u64(value as u64),
            _ => self.mismatch(visitor),
        }
    }

    fn visit_exact_leaf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match (Mark::of(self.node), self.node.value()) {
            (Some((mark, payload)), _) => mark.visit(payload, false, visitor),
            (_, Value::ByteArray(array)) => visit_bytes(array, visitor),
            _ => self.visit_leaf(visitor),
        }
    }

    #[inline]
    pub fn visit_elements<V: Visitor<'de>>(self, visitor: V, unwrap: bool) -> Result<V::Value> {
        let mut access = Elements { list: &self, elements: self.node.elements(), index: 0, unwrap };
        let value = visitor.visit_seq(&mut access);
        match access.elements.len() {
            left if left > 0 && value.is_ok() => Err(too_many_elements(access.index, left)),
            _ => value,
        }
    }

    #[inline]
    pub fn visit_entries<V: Visitor<'de>>(self, visitor: V, is_struct: bool) -> Result<V::Value> {
        visitor.visit_map(&mut self.entries(is_struct))
    }

    #[inline]
    fn entries(&self, is_struct: bool) -> impl MapAccess<'de, Error = Error> {
        Entries {
            compound: self,
            entries: self.node.entries().enumerate(),
            current: ("".into(), self.node),
            last_values: self.careful.then(|| Box::new(Lookup::new(self.node, usize::MAX))),
            // With `flatten` a struct is read as a map, and keeps its keys for others to read.
            keys_as_bytes: is_struct && !self.careful,
        }
    }
}

#[cold]
fn too_many_elements(taken: usize, left: usize) -> Error {
    Error::invalid(format_args!("expected {taken} elements, found {}", taken + left))
}

macro_rules! numbers {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            if self.node.kind().is_number() { self.visit_leaf(visitor) } else { self.mismatch(visitor) }
        }
    )*};
}

macro_rules! unsigned {
    ($($method:ident $kind:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            if self.node.kind() == TagKind::$kind { self.visit_unsigned(visitor) } else { self.deserialize_i64(visitor) }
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

impl<'de, N: Node<'de>> Deserializer<'de> for Source<'_, N> {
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
        match self.node.value() {
            Value::String(text) => visit_text(text.to_str()?, visitor),
            _ => self.mismatch(visitor),
        }
    }

    #[inline]
    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.value() {
            Value::ByteArray(array) => visit_bytes(array, visitor),
            _ => self.deserialize_seq(visitor),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.node.kind() == TagKind::Compound { visitor.visit_unit() } else { self.mismatch(visitor) }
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
        let has_one_key = || {
            let mut keys = self.node.entries().map(|(key, _)| key);
            keys.next().is_some_and(|first| keys.all(|key| self.careful && key.held_bytes() == first.held_bytes()))
        };
        match self.node.value() {
            Value::String(name) => visitor.visit_enum(CowStrDeserializer::new(name.to_str()?)),
            Value::Compound(_) if has_one_key() => visitor.visit_enum(MapAccessDeserializer::new(self.entries(false))),
            _ => self.mismatch(visitor),
        }
    }

    #[inline(always)]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    numbers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_f32 deserialize_f64);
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

struct Elements<'s, N, I> {
    list: &'s Source<'s, N>,
    elements: I,
    index: usize,
    /// Whether to see through the wrappers of a mixed list.
    unwrap: bool,
}

impl<'de, N: Node<'de>, I: ExactSizeIterator<Item = N>> SeqAccess<'de> for Elements<'_, N, I> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(source) = self.advance() else { return Ok(None) };
        seed.deserialize(source).map(Some).map_err(|error| error.within_index(self.index - 1))
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.elements.len())
    }
}

impl<'de, 's, N: Node<'de>, I: Iterator<Item = N>> Elements<'s, N, I> {
    #[inline]
    fn advance(&mut self) -> Option<Source<'s, N>> {
        let element = self.elements.next()?;
        self.index += 1;
        Some(Source { node: if self.unwrap { unwrapped(element) } else { element }, ..*self.list })
    }
}

struct Entries<'s, 'de, N, I> {
    compound: &'s Source<'s, N>,
    entries: I,
    current: (StrRef<'de>, N),
    last_values: Option<Box<Lookup<'de, N>>>,
    keys_as_bytes: bool,
}

#[cold]
fn is_overridden<'de>(last_values: &Lookup<'de, impl Node<'de>>, key: StrRef<'_>, position: usize) -> bool {
    last_values.find(&key.to_str_lossy()).is_some_and(|(last, _)| last != position)
}

impl<'de, N: Node<'de>, I: Iterator<Item = (usize, (StrRef<'de>, N))>> MapAccess<'de> for Entries<'_, 'de, N, I> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        for (position, (key, value)) in &mut self.entries {
            if !self.last_values.as_ref().is_some_and(|last| is_overridden(last, key, position)) {
                self.current = (key, value);
                return seed.deserialize(KeySource { key, as_bytes: self.keys_as_bytes }).map(Some);
            }
        }
        Ok(None)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, node) = self.current;
        let place = Place { key: key.held_bytes().unwrap_or_default(), parent: Some(&self.compound.place) };
        seed.deserialize(Source { node, place, careful: self.compound.careful }).map_err(|error| error.within_key(key))
    }
}
