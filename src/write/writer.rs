//! The pieces that tags are written from.
//!
//! The buffer is kept a little longer than what is written, and the offset travels by value. A
//! small tag then costs one check and a few stores, where appending to a vector costs several.

use std::marker::PhantomData;

use crate::array::{ArrayRef, Element};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::text::{PADDED, StrRef, copy_if_plain};
use crate::wire::{Sink, Wire};

#[inline]
pub(super) fn checked_length(len: usize) -> Result<i32> {
    #[cold]
    fn too_long(len: usize) -> Error {
        Error::invalid(format_args!("a list or array of {len} elements is too long for NBT"))
    }
    len.try_into().map_err(|_| too_long(len))
}

/// Strings of up to this many plain bytes, which is nearly all, are written without a call.
const SHORT: usize = 64;

/// Room for an entry whose key and value are both short.
pub(super) const WINDOW: usize = 2 * (SHORT + 8);

/// The buffer from some offset, checked once for several small pieces.
pub(super) struct Window<'w, W> {
    bytes: &'w mut [u8; WINDOW],
    pub used: usize,
    wire: PhantomData<W>,
}

impl<W> Sink for Window<'_, W> {
    #[inline]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.bytes[self.used..][..N].copy_from_slice(&bytes);
        self.used += N;
    }
}

impl<W: Wire> Window<'_, W> {
    /// Puts a type and a key, or returns false if the key is not short and plain.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn head(&mut self, kind: TagKind, key: StrRef<'_>) -> bool {
        self.put([kind.id()]);
        let Some((block, len)) = key.as_padded() else { return self.string(key) };
        // The remainder tells the compiler what the key's type does not.
        let len = len % 32;
        W::ENCODING.put_string_len(self, len);
        self.bytes[self.used..][..PADDED].copy_from_slice(block);
        self.used += len;
        true
    }

    /// Puts a string, or returns false if it is not short and plain.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn string(&mut self, text: StrRef<'_>) -> bool {
        let Some(bytes) = text.held_bytes().filter(|bytes| bytes.len() <= SHORT) else { return false };
        W::ENCODING.put_string_len(self, bytes.len());
        let is_plain = copy_if_plain(bytes, &mut self.bytes[self.used..]);
        self.used += bytes.len();
        is_plain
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

macro_rules! numbers {
    ($($name:ident $put:ident $number:ty;)*) => {$(
        #[inline]
        pub fn $name(&mut self, at: usize, value: $number) -> usize {
            small!(self, at, |out| W::ENCODING.$put(out, value))
        }
    )*};
}

pub(super) struct Text<'a> {
    pub text: StrRef<'a>,
    pub is_key: bool,
}

/// Each method writes at an offset, and returns the one after. It may overwrite what follows.
pub(crate) struct Writer<'o, W> {
    out: &'o mut Vec<u8>,
    /// Where the present run of small pieces began.
    start: usize,
    pub limits: Limits,
    wire: PhantomData<W>,
}

impl<'o, W: Wire> Writer<'o, W> {
    #[inline]
    pub fn new(out: &'o mut Vec<u8>, start: usize, limits: Limits) -> Self {
        Self { out, start, limits, wire: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn window(&mut self, at: usize) -> Window<'_, W> {
        let end = at.wrapping_add(WINDOW);
        if at > end || end > self.out.len() {
            return Window { bytes: self.grow(at), used: 0, wire: PhantomData };
        }
        Window {
            bytes: (&mut self.out[at..end]).try_into().expect("the range has that length"),
            used: 0,
            wire: PhantomData,
        }
    }

    /// Lengthens the buffer in proportion to the run so far, and within its capacity if it can.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, at: usize) -> &mut [u8; WINDOW] {
        let wanted = at.saturating_sub(self.start).clamp(3 * WINDOW, 2048);
        let room = self.out.capacity() - at;
        self.out.resize(at + if room < WINDOW { wanted } else { wanted.min(room) }, 0);
        self.out[at..].first_chunk_mut().expect("the buffer has grown")
    }

    /// Cuts the buffer to `at`, for appending something large.
    #[inline]
    fn append(&mut self, at: usize, append: impl FnOnce(&mut Vec<u8>)) {
        self.out.truncate(at);
        append(self.out);
        self.start = self.out.len();
    }

    numbers!(int put_int i32; long put_long i64;);

    /// Bytes as they are.
    #[inline]
    pub fn bytes(&mut self, at: usize, bytes: &[u8]) -> usize {
        match self.out.get_mut(at..at + bytes.len()) {
            Some(room) => room.copy_from_slice(bytes),
            None => self.append(at, |out| out.extend_from_slice(bytes)),
        }
        at + bytes.len()
    }

    /// The length of a list or an array.
    #[inline]
    pub fn length(&mut self, at: usize, len: usize) -> Result<usize> {
        Ok(self.int(at, checked_length(len)?))
    }

    #[inline(never)]
    pub fn byte_array(&mut self, at: usize, array: &[u8]) -> Result<usize> {
        let at = self.length(at, array.len())?;
        Ok(self.bytes(at, array))
    }

    #[inline(never)]
    pub fn array<T: Element>(&mut self, at: usize, array: ArrayRef<'_, T>) -> Result<usize> {
        let mut at = self.length(at, array.len())?;
        if array.len() <= 4 {
            for value in array {
                at = if size_of::<T>() == 4 { self.int(at, value.into() as i32) } else { self.long(at, value.into()) };
            }
            return Ok(at);
        }
        self.append(at, |out| array.put(out, W::ENCODING));
        Ok(self.out.len())
    }

    #[inline]
    pub fn list_head(&mut self, at: usize, kind: TagKind, len: usize) -> Result<usize> {
        let len = checked_length(len)?;
        Ok(small!(self, at, |out| {
            out.put([kind.id()]);
            W::ENCODING.put_int(out, len)
        }))
    }

    /// A type alone. `End` closes a compound.
    #[inline]
    pub fn kind(&mut self, at: usize, kind: TagKind) -> usize {
        small!(self, at, |out| out.put([kind.id()]))
    }

    /// The type of a root, and its name in a format that has one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn root_head(&mut self, at: usize, kind: TagKind, name: Option<StrRef<'_>>) -> Result<usize> {
        match name {
            // The usual name, spelled out so that it compiles to two stores.
            Some(name) if name == "" => self.head(at, kind, "".into()),
            Some(name) => self.head(at, kind, name),
            None => Ok(self.kind(at, kind)),
        }
    }

    /// The type and the key of an entry.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn head(&mut self, at: usize, kind: TagKind, key: StrRef<'_>) -> Result<usize> {
        let out = &mut self.window(at);
        if out.head(kind, key) {
            return Ok(at + out.used);
        }
        self.any_string(at + 1, Text { text: key, is_key: true })
    }

    #[inline(never)]
    pub(super) fn any_string(&mut self, at: usize, Text { text, is_key }: Text<'_>) -> Result<usize> {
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
        let at = small!(self, at, |out| W::ENCODING.put_string_len(out, len));
        Ok(self.bytes(at, &bytes))
    }
}

/// For a caller that gives one value at a time, and learns some things only afterwards.
#[cfg(feature = "serde")]
impl<W: Wire> Writer<'_, W> {
    numbers!(short put_short i16; float put_float f32; double put_double f64;);

    #[inline]
    pub fn byte(&mut self, at: usize, value: i8) -> usize {
        small!(self, at, |out| out.put([value as u8]))
    }

    #[inline]
    pub fn string(&mut self, at: usize, text: StrRef<'_>) -> Result<usize> {
        let out = &mut self.window(at);
        if out.string(text) {
            return Ok(at + out.used);
        }
        self.any_string(at, Text { text, is_key: false })
    }

    #[inline]
    pub fn written(&self, range: std::ops::Range<usize>) -> &[u8] {
        &self.out[range]
    }

    /// Fills in a type, and leaves what follows it.
    #[inline]
    pub fn set_kind(&mut self, at: usize, kind: TagKind) {
        self.out[at] = kind.id();
    }

    /// Puts what `write` writes in place of `old`, and moves the bytes from there up to `end` to
    /// follow it. Returns their new end.
    #[cold]
    pub fn replace(
        &mut self,
        old: std::ops::Range<usize>,
        end: usize,
        write: impl FnOnce(&mut Self, usize) -> Result<usize>,
    ) -> Result<usize> {
        let new_end = write(self, end)?;
        let len = new_end - end;
        if len == old.len() {
            self.out.copy_within(end..new_end, old.start);
        } else {
            self.out[old.end..new_end].rotate_right(len);
            if !old.is_empty() {
                self.out.copy_within(old.end..new_end, old.start);
            }
        }
        Ok(new_end - old.len())
    }
}
