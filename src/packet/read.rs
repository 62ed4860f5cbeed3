//! Reads a tag from the front of a slice.

use std::fmt;

use bumpalo::Bump;

use super::Protocol;
use crate::error::{Error, Reason, Result};
use crate::index::{Arrived, Indexed, Progress, Tape};
use crate::lent::{Lent, MOST_KEPT, per_thread};
use crate::tag::NbtTag;
use crate::view::NbtRef;

/// The memory that a view lives in. Reuse it, and reading allocates nothing once it has grown.
///
/// ```
/// use nbtkit::packet::{Buffers, Protocol};
///
/// let (mut input, mut buffers) = (&[0x01, 20, 0x01, 22][..], Buffers::new());
/// let mut sum = 0;
/// while !input.is_empty() {
///     sum += Protocol::JAVA.view(&mut input, &mut buffers)?.and_then(|tag| tag.as_byte()).unwrap_or(0);
/// }
/// assert_eq!(sum, 42);
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Default)]
pub struct Buffers {
    pub(super) arena: Bump,
    /// A tag that came from a stream.
    pub(super) bytes: Vec<u8>,
}

impl Buffers {
    /// Empty buffers, which hold no memory yet.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }
}

per_thread!(Buffers, |buffers| buffers.arena.allocated_bytes() + buffers.bytes.capacity() <= MOST_KEPT);

impl fmt::Debug for Buffers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffers").finish_non_exhaustive()
    }
}

#[inline(always)]
pub(super) fn root<'a>(indexed: &'a Indexed<'a>) -> NbtRef<'a> {
    NbtRef::of_slot(indexed, 0, indexed.slots[0])
}

impl Protocol {
    /// Views the tag at the front of `input`, and moves `input` past it. Nothing is copied, and a
    /// string is checked when it is read.
    ///
    /// An error leaves `input` as it was. If more bytes could complete the tag within the limits, its
    /// reason is [`NeedsMoreBytes`](Reason::NeedsMoreBytes).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn view<'a, 'i: 'a>(&self, input: &mut &'i [u8], buffers: &'a mut Buffers) -> Result<Option<NbtRef<'a>>> {
        if let [0, rest @ ..] = *input {
            *input = rest;
            return Ok(None);
        }
        let indexed = self.index(input, &mut buffers.arena)?;
        *input = &input[indexed.bytes.len()..];
        Ok(Some(root(indexed)))
    }

    /// As [`view`](Self::view), into an owned tag.
    ///
    /// ```
    /// use nbtkit::{nbt, packet::Protocol};
    ///
    /// let mut input: &[u8] = b"\x08\x00\x02hi\x00";
    /// assert_eq!(Protocol::JAVA.read(&mut input)?, Some(nbt!("hi")));
    /// assert_eq!(Protocol::JAVA.read(&mut input)?, None);
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    #[inline]
    pub fn read(&self, input: &mut &[u8]) -> Result<Option<NbtTag>> {
        let mut tag = None;
        self.convert(input, |root| root.map_or(Ok(()), |root| root.build_in(&mut tag)))?;
        Ok(tag)
    }

    /// Makes something of the view at the front of `input`, which moves only if that works.
    #[inline(always)]
    pub(super) fn convert<T>(
        &self,
        input: &mut &[u8],
        make: impl FnOnce(Option<NbtRef<'_>>) -> Result<T>,
    ) -> Result<T> {
        let (mut rest, mut buffers) = (*input, Lent::new());
        let made = make(self.view(&mut rest, buffers.get())?);
        if made.is_ok() {
            *input = rest;
        }
        made
    }

    #[inline(always)]
    fn index<'a>(&self, input: &'a [u8], arena: &'a mut Bump) -> Result<&'a Indexed<'a>> {
        let bytes = &input[..input.len().min(self.limits.size)];
        let mut tape = self.tape(arena).with_room_for(bytes.len());
        match tape.push_root(bytes, 0, self.names_its_root) {
            Ok(end) => Ok(tape.finish(&bytes[..end])),
            Err(error) => Err(self.refusal(tape, bytes, error)),
        }
    }

    #[inline(always)]
    pub(super) fn tape<'a>(&self, arena: &'a mut Bump) -> Tape<'a> {
        arena.reset();
        Tape::new(arena, self.encoding, self.limits, false)
    }

    /// Tells a tag that is cut from one that could never fit.
    #[cold]
    fn refusal(&self, mut tape: Tape<'_>, bytes: &[u8], error: Error) -> Error {
        if error.reason() != Some(Reason::NeedsMoreBytes) {
            return error;
        }
        tape.restart(self.encoding);
        match tape.resume_root(bytes, self.names_its_root, &mut Progress::default()) {
            Ok(Arrived::Part(least)) if least > self.limits.size => self.too_large(least),
            Ok(_) => error,
            Err(malformed) => malformed,
        }
    }
}
