//! The canonical writer, for views and owned tags alike.
//!
//! The buffer is kept a little longer than what is written, and the offset travels by value. A
//! small tag then costs one check and a few stores, where appending to a vector costs several.

use std::marker::PhantomData;

use zerocopy::IntoBytes;

use crate::array::{ArrayRef, Element};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::node::{AsNode, Node, Value};
use crate::text::{PADDED, StrRef, copy_if_plain};
use crate::wire::{Encoding, Sink, Wire, with_wire};

/// Appends tags to a buffer in one encoding.
#[derive(Clone, Copy)]
pub(crate) struct Encoder {
    pub encoding: Encoding,
    pub limits: Limits,
}

impl Encoder {
    /// Writes a root or an entry that lies inside `depth` containers: its type, name and payload.
    pub fn tag<'a>(self, out: &mut Vec<u8>, name: Option<StrRef<'_>>, tag: impl Node<'a>, depth: usize) -> Result<()> {
        out.push(tag.kind().id());
        if let Some(text) = name {
            let at = out.len();
            with_wire!(self.encoding, W => Writer::<W>::new(out, self.limits).any_string(at, Text { text, is_key: true }))?;
        }
        self.payload(out, tag, depth)
    }

    pub fn payload<'a>(self, out: &mut Vec<u8>, tag: impl Node<'a>, depth: usize) -> Result<()> {
        let at = out.len();
        let end = with_wire!(self.encoding, W => Writer::<W>::new(out, self.limits).payload(at, tag, depth));
        out.truncate(end.map_err(|error| tag.locate(error))?);
        Ok(())
    }

    pub fn length(self, out: &mut Vec<u8>, len: usize) -> Result<()> {
        checked_length(len).map(|len| self.encoding.put_int(out, len))
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn checked_length(len: usize) -> Result<i32> {
    #[cold]
    fn too_long(len: usize) -> Error {
        Error::invalid(format_args!("a list or array of {len} elements is too long for NBT"))
    }
    len.try_into().map_err(|_| too_long(len))
}

/// Strings of up to this many plain bytes, which is nearly all, are written without a call.
const SHORT: usize = 64;

const ANY_KIND: u8 = TagKind::End.id();

/// Room for anything small.
struct Window<'w> {
    bytes: &'w mut [u8; SHORT + 8],
    used: usize,
}

impl Sink for Window<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.bytes[self.used..][..N].copy_from_slice(&bytes);
        self.used += N;
    }
}

/// Evaluates `$fill` with `$window` at `$at`, and gives the offset after what it put there.
macro_rules! small {
    ($writer:ident, $at:expr, |$window:ident| $fill:expr) => {{
        let $window = &mut $writer.window($at);
        $fill;
        $at + $window.used
    }};
}

struct Text<'a> {
    text: StrRef<'a>,
    is_key: bool,
}

/// Each method writes at an offset, and returns the one after.
struct Writer<'o, W> {
    out: &'o mut Vec<u8>,
    limits: Limits,
    wire: PhantomData<W>,
}

impl<'o, W: Wire> Writer<'o, W> {
    fn new(out: &'o mut Vec<u8>, limits: Limits) -> Self {
        Self { out, limits, wire: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn window(&mut self, at: usize) -> Window<'_> {
        #[cold]
        #[inline(never)]
        fn grow(out: &mut Vec<u8>, at: usize) -> &mut [u8; SHORT + 8] {
            out.resize(at + 1000, 0);
            out[at..].first_chunk_mut().expect("the buffer has grown")
        }
        let end = at.wrapping_add(SHORT + 8);
        if at > end || end > self.out.len() {
            return Window { bytes: grow(self.out, at), used: 0 };
        }
        Window { bytes: (&mut self.out[at..end]).try_into().expect("the range has that length"), used: 0 }
    }

    /// The buffer cut to `at`, for appending something large.
    fn end_at(&mut self, at: usize) -> &mut Vec<u8> {
        self.out.truncate(at);
        self.out
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn payload<'a>(&mut self, at: usize, tag: impl Node<'a>, depth: usize) -> Result<usize> {
        let wire = W::ENCODING;
        Ok(match tag.value() {
            Value::Byte(value) => small!(self, at, |out| out.put([value as u8])),
            Value::Short(value) => small!(self, at, |out| wire.put_short(out, value)),
            Value::Int(value) => small!(self, at, |out| wire.put_int(out, value)),
            Value::Long(value) => small!(self, at, |out| wire.put_long(out, value)),
            Value::Float(value) => small!(self, at, |out| wire.put_float(out, value)),
            Value::Double(value) => small!(self, at, |out| wire.put_double(out, value)),
            Value::String(text) => return self.string(at, text, false),
            Value::List(list) => return self.list(at, list, depth),
            Value::Compound(compound) => return self.compound(at, compound, depth),
            Value::ByteArray(array) => return self.byte_array(at, array),
            Value::IntArray(array) => return self.array(at, array),
            Value::LongArray(array) => return self.array(at, array),
        })
    }

    /// Copies a list or a compound that still has the bytes that it was read from.
    #[inline]
    fn copy<'a>(&mut self, at: usize, tag: impl Node<'a>, depth: usize) -> Option<usize> {
        let bytes = tag.as_written(W::ENCODING as u8, self.limits.depth.saturating_sub(depth))?;
        self.end_at(at).extend_from_slice(bytes);
        Some(self.out.len())
    }

    #[inline(never)]
    fn byte_array(&mut self, at: usize, array: &[i8]) -> Result<usize> {
        let out = self.end_at(at);
        W::ENCODING.put_int(out, checked_length(array.len())?);
        out.extend_from_slice(array.as_bytes());
        Ok(out.len())
    }

    #[inline(never)]
    fn array<T: Element>(&mut self, at: usize, array: ArrayRef<'_, T>) -> Result<usize> {
        let len = checked_length(array.len())?;
        let mut at = small!(self, at, |out| W::ENCODING.put_int(out, len));
        if len <= 4 {
            for value in array {
                at = small!(self, at, |out| if size_of::<T>() == 4 {
                    W::ENCODING.put_int(out, value.into() as i32)
                } else {
                    W::ENCODING.put_long(out, value.into())
                });
            }
            return Ok(at);
        }
        array.put(self.end_at(at), W::ENCODING);
        Ok(self.out.len())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn list<'a>(&mut self, at: usize, list: impl AsNode<'a>, depth: usize) -> Result<usize> {
        if let Some(end) = self.copy(at, list.as_node(), depth) {
            return Ok(end);
        }
        let depth = self.limits.descend(depth)?;
        let kind = list.as_node().element_kind().unwrap_or_default();
        let len = checked_length(list.as_node().elements().len())?;
        let at = small!(self, at, |out| {
            out.put([kind.id()]);
            W::ENCODING.put_int(out, len)
        });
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
            at = self.head(at, value.kind(), key)?;
            match self.payload(at, value, depth) {
                Ok(end) => at = end,
                Err(error) => return Err(within_entry(error, compound, position)),
            }
        }
        Ok(small!(self, at, |out| out.put([TagKind::End.id()])))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn head(&mut self, at: usize, kind: TagKind, key: StrRef<'_>) -> Result<usize> {
        let out = &mut self.window(at);
        out.put([kind.id()]);
        let Some((block, len)) = key.as_padded() else { return self.string(at + 1, key, true) };
        W::ENCODING.put_string_len(out, len % 32);
        out.put(*block);
        Ok(at + out.used - PADDED + len)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string(&mut self, at: usize, text: StrRef<'_>, is_key: bool) -> Result<usize> {
        if let Some(bytes) = text.held_bytes().filter(|bytes| bytes.len() <= SHORT) {
            let out = &mut self.window(at);
            W::ENCODING.put_string_len(out, bytes.len());
            if copy_if_plain(bytes, &mut out.bytes[out.used..]) {
                return Ok(at + out.used + bytes.len());
            }
        }
        self.any_string(at, Text { text, is_key })
    }

    #[inline(never)]
    fn any_string(&mut self, at: usize, Text { text, is_key }: Text<'_>) -> Result<usize> {
        let bytes = match text.as_plain() {
            Some(bytes) => bytes.into(),
            None if is_key => text.decode_key().and_then(|_| W::ENCODING.charset(false).encode(text.decode()?))?,
            None => W::ENCODING.charset(false).encode(text.decode()?)?,
        };
        let (len, most) = (bytes.len(), W::ENCODING.longest_string());
        if len > most {
            return Err(Error::invalid(format_args!(
                "a string takes {len} bytes, and this encoding holds at most {most}"
            )));
        }
        let out = self.end_at(at);
        W::ENCODING.put_string_len(out, len);
        out.extend_from_slice(&bytes);
        Ok(out.len())
    }
}

/// Finds the key again, so that the loop need not keep it.
#[cold]
fn within_entry<'a>(error: Error, compound: impl AsNode<'a>, position: usize) -> Error {
    compound.as_node().entries().nth(position).into_iter().fold(error, |error, (key, _)| error.within_key(key))
}
