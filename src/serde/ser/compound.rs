//! Writes a struct or a map, and notices a key that comes twice.

use std::ops::Range;

use serde::ser::{self, Serialize};

use super::{Output, Sink, TagSite, Written, end_variant, within_variant};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::text::StrRef;
use crate::wire::Wire;
use crate::write::Writer;

/// Up to this many keys, one that may have come before is looked for at once. More are sorted.
const MOST_SCANNED: usize = 64;

/// The hashes of this many keys stay in the sink. For a small struct they are then never stored.
const RECENT: usize = 4;

pub(super) struct CompoundSink<'s, 'o, W> {
    output: &'s mut Output<'o, W>,
    inner: TagSite,
    variant: Option<&'static str>,
    /// The offset of the next entry.
    at: usize,
    /// The end of a map's key, until its value comes.
    key_end: Option<usize>,
    len: usize,
    /// The hashes of the last keys, and where those of the others begin in `Output::keys`.
    recent: [u64; RECENT],
    first_key: usize,
    /// Bits that the keys so far have chosen. Those of a struct are known when it is compiled.
    seen: u128,
    has_empty_key: bool,
    has_other_key: bool,
}

impl<'s, 'o, W: Wire> CompoundSink<'s, 'o, W> {
    #[inline]
    pub fn new(sink: Sink<'s, 'o, W>, variant: Option<&'static str>) -> Result<Self> {
        let Sink { output, at, place: inner } = sink.descend()?;
        let first_key = output.keys.len();
        Ok(Self {
            output,
            inner,
            variant,
            at,
            key_end: None,
            len: 0,
            recent: [0; RECENT],
            first_key,
            seen: 0,
            has_empty_key: false,
            has_other_key: false,
        })
    }

    /// Keeps the entry at `self.at`, whose key and value are written, unless the value is `None`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep(&mut self, hash: u64, is_empty_key: bool, value: Written) {
        if value.is_nothing() {
            return;
        }
        self.output.writer.set_kind(self.at, value.kind());
        self.at = value.end();
        self.has_empty_key |= is_empty_key;
        self.has_other_key |= !is_empty_key;
        let bit = 1 << (hash >> 57);
        let [a, b, c, oldest] = self.recent;
        if self.seen & bit != 0 && self.len < MOST_SCANNED {
            self.output.may_repeat_a_key |=
                [a, b, c, oldest].contains(&hash) || self.output.has_key(self.first_key, hash);
        }
        if self.len >= RECENT {
            self.output.keys.push(oldest);
        }
        (self.seen, self.recent, self.len) = (self.seen | bit, [hash, a, b, c], self.len + 1);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<()> {
        let variant = self.variant;
        if is_fastnbt_array(key.as_bytes()) {
            return Err(within_variant(variant, fastnbt_array()));
        }
        let at = self.output.writer.head(self.at, TagKind::End, key.into());
        let at = at.map_err(|error| within_variant(variant, error))?;
        let value = value.serialize(Sink { output: self.output, at, place: self.inner });
        let value = value.map_err(|error| within_variant(variant, error.within_key(key)))?;
        self.keep(hash(key.as_bytes()), key.is_empty(), value);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(self) -> Result<Written> {
        if self.len > MOST_SCANNED {
            let [a, b, c, d] = self.recent;
            self.output.keys.extend([a, b, c, d]);
            self.output.compare_all_keys(self.first_key);
        }
        if self.len > RECENT {
            self.output.keys.truncate(self.first_key);
        }
        let end = self.output.writer.kind(self.at, TagKind::End);
        let compound = Written::compound(end, self.has_empty_key && !self.has_other_key);
        Ok(end_variant(&mut self.output.writer, self.variant, compound))
    }
}

impl<W> Output<'_, W> {
    #[inline(never)]
    fn has_key(&self, first: usize, hash: u64) -> bool {
        self.keys[first..].contains(&hash)
    }

    #[inline(never)]
    fn compare_all_keys(&mut self, first: usize) {
        let keys = &mut self.keys[first..];
        keys.sort_unstable();
        self.may_repeat_a_key |= keys.windows(2).any(|pair| pair[0] == pair[1]);
    }
}

/// Whether a struct's field is the one by which fastnbt's arrays signal to its own serializer.
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_fastnbt_array(key: &[u8]) -> bool {
    matches!(key, b"__fastnbt_byte_array" | b"__fastnbt_int_array" | b"__fastnbt_long_array")
}

#[cold]
fn fastnbt_array() -> Error {
    Error::invalid("only fastnbt can write its array types; use the ones in nbtkit::serde, or NbtTag for its Value")
}

/// Simple enough to be worked out when a struct is compiled. Two keys with one hash cost only time.
#[cfg_attr(not(debug_assertions), inline(always))]
fn hash(key: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let len = key.len() as u64 + 1;
    if let Some(&last) = key.last_chunk() {
        let words = key.as_chunks().0.iter();
        mix(words.fold(mix(0, len), |hash, &word| mix(hash, u64::from_le_bytes(word))), u64::from_le_bytes(last))
    } else if let (Some(&first), Some(&last)) = (key.first_chunk(), key.last_chunk()) {
        mix(mix(0, len), u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last)))
    } else {
        mix(0, key.iter().fold(len, |word, &byte| word << 8 | u64::from(byte)))
    }
}

/// The key of a map, as it was written with its length.
#[inline]
fn written_key<'w, W: Wire>(writer: &'w Writer<'_, W>, key: Range<usize>) -> &'w [u8] {
    let key = writer.written(key);
    W::ENCODING.string_len(key, 0).map_or(key, |(_, start)| &key[start..])
}

impl<W: Wire> ser::SerializeMap for CompoundSink<'_, '_, W> {
    type Ok = Written;
    type Error = Error;

    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key_end = None;
        let at = self.output.writer.kind(self.at, TagKind::End);
        let key = key.serialize(Sink { output: self.output, at, place: TagSite { is_key: true, ..self.inner } })?;
        if key.present()?.kind() != TagKind::String {
            return Err(Error::wrong_type("a string or an integer as a key", key.kind()));
        }
        self.key_end = Some(key.end());
        Ok(())
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let at = self.key_end.take().ok_or_else(|| Error::invalid("a map gave a value without a key"))?;
        let value = value.serialize(Sink { output: self.output, at, place: self.inner });
        let key = written_key(&self.output.writer, self.at + 1..at);
        let value = value.map_err(|error| error.within_key(StrRef::stored(key, 0, W::ENCODING.charset(false))))?;
        self.keep(hash(key), key.is_empty(), value);
        Ok(())
    }

    #[inline]
    fn end(self) -> Result<Written> {
        self.finish()
    }
}

macro_rules! struct_sinks {
    ($($kind:ident)*) => {$(
        impl<W: Wire> ser::$kind for CompoundSink<'_, '_, W> {
            type Ok = Written;
            type Error = Error;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<()> {
                self.field(key, value)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn end(self) -> Result<Written> {
                self.finish()
            }
        }
    )*};
}

struct_sinks!(SerializeStruct SerializeStructVariant);
