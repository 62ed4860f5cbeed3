//! The canonical writer, for views and owned tags alike.

use std::marker::PhantomData;

use zerocopy::IntoBytes;

use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::node::{Node, Value};
use crate::text::{Decoded, StrRef};
use crate::wire::{Encoding, Wire, with_wire};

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
        if let Some(name) = name {
            with_wire!(self.encoding, W => Writer::<W>::new(self.limits).key(out, name))?;
        }
        self.payload(out, tag, depth)
    }

    pub fn payload<'a>(self, out: &mut Vec<u8>, tag: impl Node<'a>, depth: usize) -> Result<()> {
        with_wire!(self.encoding, W => Writer::<W>::new(self.limits).payload(out, tag, depth))
            .map_err(|error| tag.locate(error))
    }

    pub fn length(self, out: &mut Vec<u8>, len: usize) -> Result<()> {
        put_length(self.encoding, out, len)
    }
}

#[inline(always)]
fn put_length(encoding: Encoding, out: &mut Vec<u8>, len: usize) -> Result<()> {
    let too_long = |_| Error::invalid(format_args!("a list or array of {len} elements is too long for NBT"));
    encoding.put_int(out, len.try_into().map_err(too_long)?);
    Ok(())
}

struct Writer<W> {
    limits: Limits,
    wire: PhantomData<W>,
}

impl<W: Wire> Writer<W> {
    fn new(limits: Limits) -> Self {
        Self { limits, wire: PhantomData }
    }

    #[inline(always)]
    fn payload<'a>(&self, out: &mut Vec<u8>, tag: impl Node<'a>, depth: usize) -> Result<()> {
        match tag.value() {
            Value::Byte(value) => out.push(value as u8),
            Value::Short(value) => W::ENCODING.put_short(out, value),
            Value::Int(value) => W::ENCODING.put_int(out, value),
            Value::Long(value) => W::ENCODING.put_long(out, value),
            Value::Float(value) => W::ENCODING.put_float(out, value),
            Value::Double(value) => W::ENCODING.put_double(out, value),
            Value::String(text) => return self.string(out, text),
            Value::List(_) => return self.list(out, tag, depth),
            Value::Compound(_) => return self.compound(out, tag, depth),
            _ => return self.array(out, tag),
        }
        Ok(())
    }

    #[inline(never)]
    fn array<'a>(&self, out: &mut Vec<u8>, array: impl Node<'a>) -> Result<()> {
        put_length(W::ENCODING, out, array.elements().len())?;
        match array.value() {
            Value::ByteArray(array) => out.extend_from_slice(array.as_bytes()),
            Value::IntArray(array) => array.put(out, W::ENCODING),
            Value::LongArray(array) => array.put(out, W::ENCODING),
            _ => {}
        }
        Ok(())
    }

    fn list<'a>(&self, out: &mut Vec<u8>, list: impl Node<'a>, depth: usize) -> Result<()> {
        let depth = self.limits.descend(depth)?;
        let elements = list.elements();
        out.push(list.element_kind().unwrap_or_default().id());
        put_length(W::ENCODING, out, elements.len())?;
        for (index, element) in elements.enumerate() {
            self.payload(out, element, depth).map_err(|error| error.within_index(index))?;
        }
        Ok(())
    }

    fn compound<'a>(&self, out: &mut Vec<u8>, compound: impl Node<'a>, depth: usize) -> Result<()> {
        let depth = self.limits.descend(depth)?;
        for (key, value) in compound.entries() {
            out.push(value.kind().id());
            self.key(out, key)?;
            self.payload(out, value, depth).map_err(|error| error.within_key(key))?;
        }
        out.push(TagKind::End.id());
        Ok(())
    }

    #[inline(always)]
    fn key(&self, out: &mut Vec<u8>, key: StrRef<'_>) -> Result<()> {
        if let Some((block, len)) = key.as_padded() {
            W::ENCODING.put_string_len(out, len);
            // A copy of fixed size is two instructions, where one of `len` bytes is a call.
            let end = out.len() + len;
            out.extend_from_slice(block);
            out.truncate(end);
            return Ok(());
        }
        match key.as_plain() {
            Some(bytes) => self.string_bytes(out, bytes),
            None => self.encoded(out, Decoded::Text(key.decode_key()?)),
        }
    }

    #[inline(always)]
    fn string(&self, out: &mut Vec<u8>, text: StrRef<'_>) -> Result<()> {
        match text.as_plain() {
            Some(bytes) => self.string_bytes(out, bytes),
            None => self.encoded(out, text.decode()?),
        }
    }

    #[inline(never)]
    fn encoded(&self, out: &mut Vec<u8>, text: Decoded<'_>) -> Result<()> {
        self.string_bytes(out, &W::ENCODING.charset(false).encode(text)?)
    }

    #[inline(always)]
    fn string_bytes(&self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
        if bytes.len() > W::ENCODING.longest_string() {
            return Err(string_too_long(bytes.len(), W::ENCODING));
        }
        W::ENCODING.put_string_len(out, bytes.len());
        out.extend_from_slice(bytes);
        Ok(())
    }
}

#[cold]
fn string_too_long(len: usize, encoding: Encoding) -> Error {
    let most = encoding.longest_string();
    Error::invalid(format_args!("a string takes {len} bytes, and this encoding holds at most {most}"))
}
