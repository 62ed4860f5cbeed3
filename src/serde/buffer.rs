//! Hands a tag to serde's buffer so that a field of any type can take it from there.

use std::any::type_name;

use serde::de::Visitor;

use super::de::{Source, visit_bytes};
use super::exact::Mark;
use super::replay::{self, Alternative, Form};
use crate::error::Result;
use crate::kind::TagKind;
use crate::node::{Node, Value, unwrapped, wrapped};

/// Whether `T` is the buffer. It is private to serde, so only its name tells.
#[inline(always)]
pub(super) fn is_buffer<T>() -> bool {
    let name = type_name::<T>();
    name.starts_with("serde") && name.contains("::content::Content")
}

/// Whether `NbtList::mixed` makes this list again from its unwrapped elements.
fn is_mixed<'de>(list: impl Node<'de>) -> bool {
    let mut kinds = list.elements().map(|element| unwrapped(element).kind());
    let needs_wrapper = |inner| Node::kind(inner) != TagKind::Compound || wrapped(inner).is_some();
    list.element_kind() == Some(TagKind::Compound)
        && kinds.next().is_some_and(|first| kinds.any(|kind| kind != first))
        && list.elements().filter_map(wrapped).all(needs_wrapper)
}

impl<'de, N: Node<'de>> Source<'_, N> {
    pub(super) fn buffer<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.node.kind() {
            TagKind::Compound => self.visit_entries(visitor, false),
            TagKind::List if self.node.elements().len() > 0 => self.visit_elements(visitor, is_mixed(self.node)),
            _ => self.buffer_leaf(visitor),
        }
    }

    fn buffer_leaf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let form = |alternative| replay::form(self.place, alternative);
        match (self.node.value(), Mark::of(self.node)) {
            (Value::String(_), Some((mark, payload))) => mark.visit(payload, false, visitor),
            (_, Some((mark, payload))) => match form(Alternative::Sequence) {
                Form::Exact => mark.visit(payload, false, visitor),
                Form::Alternative => self.visit_elements(visitor, false),
                Form::Probe(bit) => mark.visit(payload, bit, visitor),
            },
            (Value::ByteArray(array), _) => match form(Alternative::Sequence) {
                Form::Exact => visit_bytes(array, visitor),
                Form::Alternative => self.visit_elements(visitor, false),
                Form::Probe(bit) => visit_bytes(if bit { &[-1, 1] } else { &[-1, 0] }, visitor),
            },
            (Value::Byte(value @ (0 | 1)), _) => match form(Alternative::Boolean) {
                Form::Exact => visitor.visit_i8(value),
                Form::Alternative => visitor.visit_bool(value == 1),
                Form::Probe(bit) => visitor.visit_i8(bit.into()),
            },
            (value, _) if value.integer().is_some_and(i64::is_negative) => match form(Alternative::Unsigned) {
                Form::Exact => self.visit_leaf(visitor),
                Form::Alternative => self.visit_unsigned(visitor),
                Form::Probe(bit) => visitor.visit_i8(-1 - i8::from(bit)),
            },
            _ => self.visit_leaf(visitor),
        }
    }
}
