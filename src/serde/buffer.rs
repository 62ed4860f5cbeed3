//! Hands a tag to serde's buffer in a form from which its exact type can be read back.

use std::any::type_name;
use std::borrow::Cow;

use serde::de::{Deserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::de::{TagReader, visit_bytes};
use super::exact::Mark;
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::{Node, Value, unwrapped, wrapped};

/// Whether `T` is the buffer. It is private to serde, so only its name tells.
#[inline]
pub(super) fn is_buffer<T>() -> bool {
    type_name::<T>().starts_with("serde") && holds_buffer::<T>()
}

/// Whether `T` is the buffer, or has it inside as that of a tagged enum does.
#[inline]
pub(super) fn holds_buffer<T>() -> bool {
    type_name::<T>().contains("::content::Content")
}

/// Whether `NbtList::mixed` makes this list again from its unwrapped elements.
fn is_mixed<'de>(list: impl Node<'de>) -> bool {
    let mut kinds = list.elements().map(|element| unwrapped(element).kind());
    let needs_wrapper = |inner| Node::kind(inner) != TagKind::Compound || wrapped(inner).is_some();
    list.element_kind() == Some(TagKind::Compound)
        && kinds.next().is_some_and(|first| kinds.any(|kind| kind != first))
        && list.elements().filter_map(wrapped).all(needs_wrapper)
}

impl<'de, N: Node<'de>> TagReader<N> {
    pub(super) fn buffer<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.kind() {
            TagKind::Compound => self.visit_entries(visitor, false),
            TagKind::List if self.node.elements().len() > 0 => self.visit_elements(visitor, is_mixed(self.node)),
            _ => self.buffer_leaf(visitor),
        }
    }

    fn buffer_leaf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match (Mark::of(self.node), self.node.value()) {
            (Some((mark, payload)), _) => Guarded { options: GUARDS, mark, payload }.deserialize_any(visitor),
            (_, Value::ByteArray(array)) => visit_bytes(array, visitor),
            _ => self.visit_leaf(visitor),
        }
    }
}

/// Each `Option` in a field's type takes one off, and one must remain.
const GUARDS: u8 = 3;

/// A marked sequence inside options. Without them a `Vec` of something that takes bytes, such as
/// `IgnoredAny`, would take the mark and the payload for two elements.
struct Guarded<'de> {
    options: u8,
    mark: Mark,
    payload: Cow<'de, [u8]>,
}

impl<'de> Deserializer<'de> for Guarded<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.options.checked_sub(1) {
            Some(options) => visitor.visit_some(Self { options, ..self }),
            None => self.mark.visit(self.payload, visitor),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
