//! The tape under construction: gives the pass room in the arena, and explains its faults.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::pass::{self, Cursor, LONGEST_KEY, NO_PARENT, Stop};
use super::{Indexed, Slot, UNFINISHED};
use crate::error::{Error, Limit, Result};
use crate::kind::TagKind;
use crate::limits::{Limits, string_too_long};
use crate::memory;
use crate::wire::{Encoding, with_wire};

/// The first reservation, which holds any ordinary chunk.
const USUAL_SLOTS: usize = 1 << 14;

pub(crate) struct Tape<'a> {
    arena: &'a Bump,
    pub(super) slots: ArenaVec<'a, Slot>,
    pub(super) encoding: Encoding,
    limits: Limits,
    lenient: bool,
}

impl<'a> Tape<'a> {
    #[inline]
    pub fn new(arena: &'a Bump, encoding: Encoding, limits: Limits, lenient: bool) -> Self {
        Self { arena, slots: ArenaVec::new_in(arena), encoding, limits, lenient }
    }

    /// Makes the first reservation, for an input of `len` bytes.
    #[inline]
    pub fn with_room_for(self, len: usize) -> Self {
        Self { slots: ArenaVec::with_capacity_in(USUAL_SLOTS.min(len), self.arena), ..self }
    }

    /// Forgets every root and keeps the memory.
    pub fn restart(&mut self, encoding: Encoding) {
        self.slots.clear();
        self.encoding = encoding;
    }

    /// The bytes with what is indexed so far.
    #[inline]
    pub fn indexed<'b>(&'b self, bytes: &'b [u8]) -> Indexed<'b> {
        let (encoding, limits) = (self.encoding, self.limits);
        Indexed { bytes, slots: &self.slots, encoding, charset: encoding.charset(self.lenient), limits }
    }

    #[inline]
    pub fn finish(self, bytes: &'a [u8]) -> &'a Indexed<'a> {
        let Indexed { encoding, charset, limits, .. } = self.indexed(bytes);
        let slots = self.slots.into_bump_slice();
        self.arena.alloc(Indexed { bytes, slots, encoding, charset, limits })
    }

    /// Indexes the root at `at`, and returns the offset after it.
    ///
    /// After an error the tape holds the tags before the fault, with the ones around it unfinished.
    #[inline(always)]
    pub fn push_root(&mut self, bytes: &[u8], at: usize, named: bool) -> Result<usize> {
        self.try_root(bytes, at, named).map_err(|(stop, offset)| self.located(stop, bytes, offset))
    }

    /// Indexes as much of a named root as `bytes` hold. Only compounds are left unfinished, and
    /// their entries are whole.
    pub fn push_start_of_root(&mut self, bytes: &[u8]) {
        if self.try_root(bytes, 0, true).is_err() {
            self.cut_before(|slot| !slot.is_finished() && slot.kind() != TagKind::Compound);
        }
    }

    /// An error is why the pass stopped, and at which offset.
    #[inline(always)]
    fn try_root(&mut self, bytes: &[u8], at: usize, named: bool) -> Result<usize, (Stop, usize)> {
        let (mut cursor, name_len) = self.root_header(bytes, at, named).map_err(|stop| (stop, at))?;
        let root = self.slots.len();
        if let Err(stop) = self.run(bytes, &mut cursor, 0) {
            return Err(self.explain(bytes, cursor, stop));
        }
        self.name_root(root, name_len);
        Ok(cursor.at)
    }

    /// Runs the pass to the root's end. Slots are reserved as if `expected` more bytes followed.
    #[inline]
    pub(super) fn run(&mut self, bytes: &[u8], cursor: &mut Cursor, expected: usize) -> Result<(), Stop> {
        loop {
            let is_full = self.slots.len() == self.slots.capacity();
            if is_full && !self.grow(bytes.len().saturating_sub(cursor.at) + expected) {
                return Err(Stop::Full);
            }
            match with_wire!(self.encoding, W => pass::run::<W>(bytes, &mut self.slots, cursor)) {
                Ok(()) if cursor.at > bytes.len() => return Err(Stop::Cut),
                Err(Stop::Full) => {}
                outcome => return outcome,
            }
        }
    }

    #[inline(always)]
    pub(super) fn name_root(&mut self, root: usize, name_len: usize) {
        if name_len > 0 {
            self.slots[root].head |= (name_len as u32) << 8;
        }
    }

    /// Whether the pass stopped in the payload of the last slot.
    #[inline]
    pub(super) fn is_in_payload(&self, cursor: &Cursor) -> bool {
        // An open container's slot holds its parent's state, which can look unfinished too.
        self.slots.last().is_some_and(|slot| slot.next == UNFINISHED && cursor.open as usize != self.slots.len() - 1)
    }

    /// Indexes, in place of what it held, the roots of a text file's binary form up to `end`.
    pub fn index_wide(&mut self, bytes: &[u8], end: usize) -> Result<()> {
        self.restart(Encoding::Wide);
        let mut at = 0;
        while at < end {
            at = self.push_root(bytes, at, true)?;
        }
        Ok(())
    }

    /// Drops the first slot that `is_unusable` and all after it, and returns that slot.
    fn cut_before(&mut self, is_unusable: impl Fn(&Slot) -> bool) -> Option<Slot> {
        let len = self.slots.iter().position(is_unusable)?;
        let first = self.slots[len];
        self.slots.truncate(len);
        self.slots.iter_mut().for_each(|slot| slot.next = slot.next.min(len as u32));
        Some(first)
    }

    /// The cursor at the payload of the root at `at`, and the length of its name.
    #[inline(always)]
    pub(super) fn root_header(&self, bytes: &[u8], at: usize, named: bool) -> Result<(Cursor, usize), Stop> {
        let id = *bytes.get(at).ok_or(Stop::Cut)?;
        if TagKind::from_id(id).is_none_or(|kind| kind == TagKind::End) {
            return Err(Stop::UnknownTag);
        }
        let (name_len, name) = if named { self.encoding.string_len(bytes, at + 1)? } else { (0, at + 1) };
        let cursor = Cursor { at: name + name_len, open: NO_PARENT, left: 1, root: id, depth_left: self.limits.depth };
        match name_len {
            _ if cursor.at > bytes.len() => Err(Stop::Cut),
            0..=LONGEST_KEY => Ok((cursor, name_len)),
            _ => Err(Stop::LongKey),
        }
    }

    /// Makes room for more slots, unless the limit is reached. No tag is shorter than a byte.
    #[cold]
    fn grow(&mut self, bytes_left: usize) -> bool {
        let len = self.slots.len();
        // An arena cannot free what a growing vector leaves behind, so grow in few steps.
        let more = USUAL_SLOTS.max(len * 15).min(bytes_left + 1).min(self.limits.indexed_tags() - len);
        memory::will_hold((len + more) * size_of::<Slot>());
        if len == 0 {
            self.slots = ArenaVec::with_capacity_in(more, self.arena);
        } else {
            self.slots.reserve_exact(more);
        }
        more > 0
    }

    #[cold]
    pub(super) fn located(&self, stop: Stop, bytes: &[u8], offset: usize) -> Error {
        let error = match (stop, bytes.get(offset)) {
            (Stop::Full, _) => self.limits.too_many_tags(),
            (Stop::TooDeep, _) => self.limits.too_deep(),
            (Stop::LongString, _) => string_too_long(),
            (Stop::LongKey, _) => Error::limit(Limit::StringLength, stop),
            (Stop::Cut | Stop::Overrun, _) => Error::cut_short(stop),
            (Stop::UnknownTag, Some(0)) => Error::malformed("the root is an End tag, which holds nothing"),
            (Stop::UnknownTag | Stop::UnknownElement, Some(id)) => Error::malformed(format_args!("{stop} {id}")),
            _ => Error::malformed(stop),
        };
        self.indexed(bytes).locate(offset, error.at_offset(offset))
    }

    /// Leaves the tape walkable, and finds the cause and the offset of the fault.
    #[cold]
    pub(super) fn explain(&mut self, bytes: &[u8], cursor: Cursor, mut stop: Stop) -> (Stop, usize) {
        let mut offset = cursor.at;
        let (mut open, len) = (cursor.open, self.slots.len() as u32);
        let is_in_payload = self.is_in_payload(&cursor);
        match self.slots.last_mut().filter(|_| is_in_payload) {
            Some(slot) if stop == Stop::UnknownTag => {
                let mut header = vec![0];
                self.encoding.put_string_len(&mut header, slot.key_len());
                offset = slot.key().start - header.len();
                self.slots.pop();
            }
            Some(slot) => slot.next = len,
            // An entry's key is read before its type is judged.
            None if stop != Stop::Full && is_unknown_type(bytes, offset) => {
                stop = Stop::UnknownTag;
            }
            None => {}
        }
        let len = self.slots.len() as u32;
        while open != NO_PARENT {
            let slot = &mut self.slots[open as usize];
            open = slot.next;
            (slot.next, slot.end) = (len, UNFINISHED);
        }

        // The pass may have gone past the end some tags ago.
        if let Some(beyond) = self.cut_before(|slot| slot.start() > bytes.len()) {
            offset = beyond.key().start.min(offset);
        }
        for slot in self.slots.iter_mut().filter(|slot| slot.is_finished() && slot.end() > bytes.len()) {
            (offset, slot.end) = (slot.start(), UNFINISHED);
        }
        let has_overrun = cursor.at > bytes.len() && stop != Stop::UnknownTag;
        (if has_overrun { Stop::Cut } else { stop }, offset.min(bytes.len()))
    }
}

pub(super) fn is_unknown_type(bytes: &[u8], at: usize) -> bool {
    bytes.get(at).is_some_and(|&id| TagKind::from_id(id).is_none())
}
