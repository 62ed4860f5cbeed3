//! Writes a sequence: as a list, which turns into a mixed one when an element calls for it.

use serde::ser::{self, Serialize};

use super::root::with_index;
use super::{Output, Role, Sink, TagSite, Written, end_variant, within_variant};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::node::Node;
use crate::text::{NbtString, StrRef};
use crate::wire::Wire;
use crate::write::{Encoder, Writer};

/// The shape of no element, so that the first one is looked at.
const UNDECIDED: u8 = u8::MAX;

pub(super) struct ListSink<'s, 'o, W> {
    output: &'s mut Output<'o, W>,
    inner: TagSite,
    role: Role,
    variant: Option<&'static str>,
    /// The offsets of the list, of its first element and of its next one.
    start: usize,
    first: usize,
    at: usize,
    len: usize,
    /// The length that is written at the start for now.
    stated_len: usize,
    /// The shape of an element that can stay as it is.
    shape: u8,
}

impl<'s, 'o, W: Wire> ListSink<'s, 'o, W> {
    #[inline]
    pub fn new(sink: Sink<'s, 'o, W>, variant: Option<&'static str>, len: Option<usize>) -> Result<Self> {
        let role = sink.place.role;
        let Sink { output, at: start, place } = if matches!(role, Role::Packed(_)) { sink } else { sink.descend()? };
        let stated_len = len.filter(|&len| i32::try_from(len).is_ok()).unwrap_or(0);
        let first = output.writer.list_head(start, TagKind::End, stated_len)?;
        let inner = TagSite { role: Role::Value, ..place };
        Ok(Self { output, inner, role, variant, start, first, at: first, len: 0, stated_len, shape: UNDECIDED })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let place = TagSite { is_key: false, ..self.inner };
        match value.serialize(Sink { output: self.output, at: self.at, place }) {
            Ok(element) if element.shape() == self.shape => self.at = element.end(),
            Ok(element) if self.len == 0 && !element.is_nothing() && !element.looks_wrapped() => {
                (self.shape, self.at) = (element.shape(), element.end());
            }
            other => {
                let so_far = Elements { first: self.first, end: self.at, len: self.len, shape: self.shape };
                let at = other.and_then(|element| so_far.add_unlike(self.output, self.role, element));
                self.at = at.map_err(|error| within_variant(self.variant, error.within_index(so_far.len)))?;
                self.shape = TagKind::Compound.id();
            }
        }
        self.len += 1;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(self) -> Result<Written> {
        let (writer, mut end) = (&mut self.output.writer, self.at);
        let kind = match self.role {
            Role::Packed(kind) => {
                let elements = Elements { first: self.first, end, len: self.len, shape: self.shape };
                return elements.pack(writer, self.start, kind, self.inner.is_key);
            }
            Role::List(kind) if self.len == 0 => kind,
            _ => TagKind::from_id(self.shape).unwrap_or_default(),
        };
        writer.set_kind(self.start, kind);
        if self.len != self.stated_len {
            let len = self.len;
            end = writer.replace(self.start + 1..self.first, end, move |writer, at| writer.length(at, len))?;
        }
        Ok(end_variant(writer, self.variant, Written::new(end, TagKind::List)))
    }
}

/// The elements that a list has so far.
#[derive(Clone, Copy)]
struct Elements {
    first: usize,
    end: usize,
    len: usize,
    shape: u8,
}

impl Elements {
    /// Makes this a list of compounds with `element`, which follows it, and returns the new end.
    #[inline(never)]
    fn add_unlike<W: Wire>(self, output: &mut Output<'_, W>, role: Role, element: Written) -> Result<usize> {
        let (writer, mut end) = (&mut output.writer, element.present()?.end());
        let kind = TagKind::from_id(self.shape).unwrap_or(TagKind::Compound);
        // Reading takes one wrapper off, so an element that looks like one needs another. An
        // `NbtList` has its wrappers already.
        let is_as_meant = matches!(role, Role::List(_)) && kind == TagKind::Compound;
        if element.kind() != TagKind::Compound || element.looks_wrapped() && !is_as_meant {
            output.has_mixed_list = true;
            end = writer.replace(self.end..self.end, end, |writer, at| writer.head(at, element.kind(), "".into()))?;
            end = writer.kind(end, TagKind::End);
        }
        if kind == TagKind::Compound {
            return Ok(end);
        }
        output.has_mixed_list = true;
        writer.replace(self.first..self.end, end, |writer, at| self.write_wrapped(writer, at, kind))
    }

    /// Writes each element again, in a wrapper.
    fn write_wrapped<W: Wire>(self, writer: &mut Writer<'_, W>, at: usize, kind: TagKind) -> Result<usize> {
        let mut list = vec![TagKind::List.id(), kind.id()];
        Encoder { encoding: W::ENCODING, limits: writer.limits }.length(&mut list, self.len)?;
        list.extend_from_slice(writer.written(self.first..self.end));
        with_index(&list, W::ENCODING, |root| {
            root.elements().try_fold(at, |at, element| {
                let at = writer.head(at, kind, "".into())?;
                let at = writer.bytes(at, &list[element.byte_range()]);
                Ok(writer.kind(at, TagKind::End))
            })
        })
    }

    /// Turns the list at `start` into an array or a string. An array comes this way from an
    /// attribute, or from a serializer that is wrapped around ours.
    #[inline(never)]
    fn pack<W: Wire>(self, writer: &mut Writer<'_, W>, start: usize, kind: TagKind, is_key: bool) -> Result<Written> {
        let element = kind.array_element().unwrap_or(TagKind::Short);
        if self.len > 0 && self.shape != element.id() {
            return Err(Error::wrong_type(element, TagKind::from_id(self.shape).unwrap_or_default()));
        }
        if element != TagKind::Short {
            let end = writer.replace(start..self.first, self.end, |writer, at| writer.length(at, self.len))?;
            return Ok(Written::new(end, kind));
        }
        let units = writer.written(self.first..self.end).chunks(2).flat_map(|unit| W::ENCODING.short(unit, 0));
        let string = NbtString::Surrogates(units.map(|(unit, _)| unit.cast_unsigned()).collect());
        if is_key {
            StrRef::from(&string).decode_key()?;
        }
        writer.string(start, (&string).into()).map(|end| Written::new(end, TagKind::String))
    }
}

macro_rules! list_sinks {
    ($($kind:ident $method:ident)*) => {$(
        impl<W: Wire> ser::$kind for ListSink<'_, '_, W> {
            type Ok = Written;
            type Error = Error;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                self.push(value)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn end(self) -> Result<Written> {
                self.finish()
            }
        }
    )*};
}

list_sinks! {
    SerializeSeq serialize_element SerializeTuple serialize_element
    SerializeTupleStruct serialize_field SerializeTupleVariant serialize_field
}
