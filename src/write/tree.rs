//! Writes a view or an owned tag.

use zerocopy::IntoBytes;

use super::writer::{Text, Writer};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::{AsNode, Node, Value};
use crate::wire::{Sink, Wire};

const ANY_KIND: u8 = TagKind::End.id();

/// Writes a payload after what `$window`, which lies at `$at`, holds. It is a macro because the window
/// borrows the writer, which anything large needs.
macro_rules! payload {
    ($writer:ident, $window:ident, $at:ident, $tag:ident, $depth:ident) => {
        'end: {
            let start = $at + $window.used;
            match $tag.value() {
                Value::Byte(value) => $window.put([value as u8]),
                Value::Short(value) => W::ENCODING.put_short($window, value),
                Value::Int(value) => W::ENCODING.put_int($window, value),
                Value::Long(value) => W::ENCODING.put_long($window, value),
                Value::Float(value) => W::ENCODING.put_float($window, value),
                Value::Double(value) => W::ENCODING.put_double($window, value),
                Value::String(text) if $window.string(text) => {}
                Value::String(text) => break 'end $writer.any_string(start, Text { text, is_key: false }),
                Value::List(list) => break 'end $writer.list(start, list, $depth),
                Value::Compound(compound) => break 'end $writer.compound(start, compound, $depth),
                Value::ByteArray(array) => break 'end $writer.byte_array(start, array.as_bytes()),
                Value::IntArray(array) => break 'end $writer.array(start, array),
                Value::LongArray(array) => break 'end $writer.array(start, array),
            }
            Ok($at + $window.used)
        }
    };
}

impl<W: Wire> Writer<'_, W> {
    /// The payload of a tag that lies inside `depth` containers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tag<'a>(&mut self, at: usize, tag: impl Node<'a>, depth: usize) -> Result<usize> {
        let end = match tag.value() {
            Value::Compound(compound) => self.compound(at, compound, depth),
            _ => self.any_payload(at, tag, depth),
        };
        end.map_err(|error| tag.locate(error))
    }

    #[inline(never)]
    fn any_payload<'a>(&mut self, at: usize, tag: impl Node<'a>, depth: usize) -> Result<usize> {
        self.payload(at, tag, depth)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn payload<'a>(&mut self, at: usize, tag: impl Node<'a>, depth: usize) -> Result<usize> {
        let out = &mut self.window(at);
        payload!(self, out, at, tag, depth)
    }

    /// Copies a list or a compound that still has the bytes that it was read from.
    #[inline]
    fn copy<'a>(&mut self, at: usize, tag: impl Node<'a>, depth: usize) -> Option<usize> {
        let bytes = tag.as_written(W::ENCODING as u8, self.limits.depth.saturating_sub(depth))?;
        Some(self.bytes(at, bytes))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn list<'a>(&mut self, at: usize, list: impl AsNode<'a>, depth: usize) -> Result<usize> {
        if let Some(end) = self.copy(at, list.as_node(), depth) {
            return Ok(end);
        }
        let depth = self.limits.descend(depth)?;
        let kind = list.as_node().element_kind().unwrap_or_default();
        let len = list.as_node().elements().len();
        let at = self.list_head(at, kind, len)?;
        match kind {
            _ if len == 0 => Ok(at),
            TagKind::Compound => self.elements::<{ TagKind::Compound.id() }>(at, list, depth),
            TagKind::String => self.elements::<{ TagKind::String.id() }>(at, list, depth),
            TagKind::Int => self.elements::<{ TagKind::Int.id() }>(at, list, depth),
            TagKind::Double => self.elements::<{ TagKind::Double.id() }>(at, list, depth),
            _ => self.elements::<ANY_KIND>(at, list, depth),
        }
    }

    /// The commonest element types get a loop of their own, without a dispatch on the type.
    #[inline(never)]
    fn elements<'a, const ID: u8>(&mut self, mut at: usize, list: impl AsNode<'a>, depth: usize) -> Result<usize> {
        for (index, element) in list.as_node().elements().enumerate() {
            let written = match element.kind() {
                kind if ID != ANY_KIND && kind.id() != ID => unreachable!("a list has one type"),
                TagKind::Compound if ID != ANY_KIND => self.entries(at, element, depth),
                _ => self.payload(at, element, depth),
            };
            at = written.map_err(|error| error.within_index(index))?;
        }
        Ok(at)
    }

    #[inline(never)]
    fn compound<'a>(&mut self, at: usize, compound: impl AsNode<'a>, depth: usize) -> Result<usize> {
        self.entries(at, compound.as_node(), depth)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn entries<'a>(&mut self, mut at: usize, compound: impl Node<'a>, depth: usize) -> Result<usize> {
        if let Some(end) = self.copy(at, compound, depth) {
            return Ok(end);
        }
        let depth = self.limits.descend(depth)?;
        let Value::Compound(compound) = compound.value() else { return Ok(at) };
        for (position, (key, value)) in compound.as_node().entries().enumerate() {
            let mut out = self.window(at);
            if !out.head(value.kind(), key) {
                at = self.any_string(at + 1, Text { text: key, is_key: true })?;
                out = self.window(at);
            }
            let out = &mut out;
            match payload!(self, out, at, value, depth) {
                Ok(end) => at = end,
                Err(error) => return Err(within_entry(error, compound, position)),
            }
        }
        Ok(self.kind(at, TagKind::End))
    }
}

/// Finds the key again, so that the loop need not keep it.
#[cold]
fn within_entry<'a>(error: Error, compound: impl AsNode<'a>, position: usize) -> Error {
    compound.as_node().entries().nth(position).into_iter().fold(error, |error, (key, _)| error.within_key(key))
}
