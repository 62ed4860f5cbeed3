//! The tape under construction: gives the pass room in the arena, and explains its faults.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::pass::{self, Cursor, Fault, LONGEST_KEY, NO_PARENT, Stop};
use super::{Indexed, Slot, UNFINISHED};
use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::wire::{Encoding, with_wire};

/// Slots are blanked this many at a time, so that the cost follows the tags and not the bytes.
static BLANKS: [Slot; 256] = [Slot::EMPTY; 256];

/// The first reservation, which holds any ordinary chunk.
const USUAL_SLOTS: usize = 1 << 14;

pub(crate) struct Tape<'a> {
    arena: &'a Bump,
    slots: ArenaVec<'a, Slot>,
    filled: usize,
    encoding: Encoding,
    limits: Limits,
    lenient: bool,
}

impl<'a> Tape<'a> {
    #[inline]
    pub fn new(arena: &'a Bump, encoding: Encoding, limits: Limits, lenient: bool) -> Self {
        Self { arena, slots: ArenaVec::new_in(arena), filled: 0, encoding, limits, lenient }
    }

    /// Forgets every root and keeps the memory.
    pub fn restart(&mut self, encoding: Encoding) {
        (self.filled, self.encoding) = (0, encoding);
    }

    /// The bytes with what is indexed so far.
    #[inline]
    pub fn indexed<'b>(&'b self, bytes: &'b [u8]) -> Indexed<'b> {
        let (encoding, limits) = (self.encoding, self.limits);
        Indexed { bytes, slots: &self.slots[..self.filled], encoding, charset: encoding.charset(self.lenient), limits }
    }

    #[inline]
    pub fn finish(self, bytes: &'a [u8]) -> &'a Indexed<'a> {
        let Indexed { encoding, charset, limits, .. } = self.indexed(bytes);
        let slots = &self.slots.into_bump_slice()[..self.filled];
        self.arena.alloc(Indexed { bytes, slots, encoding, charset, limits })
    }

    /// Indexes the root at `at`, and returns the offset after it.
    ///
    /// After an error the tape holds the tags before the fault, with the ones around it unfinished.
    #[inline]
    pub fn push_root(&mut self, bytes: &[u8], at: usize, named: bool) -> Result<usize> {
        let (id, name_len, start) = self.root_header(bytes, at, named).map_err(|fault| self.error(fault, at))?;
        let root = self.filled;
        let depth_left = self.limits.depth;
        let mut cursor = Cursor { at: start, filled: root, open: NO_PARENT, left: 1, element: id, depth_left };
        let stop = loop {
            if cursor.filled == self.slots.len() && !self.grow(bytes.len().saturating_sub(cursor.at)) {
                break Stop::Full;
            }
            match with_wire!(self.encoding, W => pass::run::<W>(bytes, &mut self.slots, &mut cursor)) {
                Ok(()) if cursor.at <= bytes.len() => {
                    self.filled = cursor.filled;
                    self.slots[root].head |= (name_len as u32) << 8;
                    return Ok(cursor.at);
                }
                Ok(()) => break Stop::BeforeTag(Fault::Cut),
                Err(Stop::Full) => {}
                Err(stop) => break stop,
            }
        };
        Err(self.explain(bytes, root, cursor, stop))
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

    /// After an error, drops what is unfinished, except for compounds, which keep their whole entries.
    pub fn keep_finished(&mut self) {
        let slots = &mut self.slots[..self.filled];
        let is_unusable = |slot: &Slot| !slot.is_finished() && slot.kind() != TagKind::Compound;
        self.filled = slots.iter().position(is_unusable).unwrap_or(self.filled);
        slots.iter_mut().for_each(|slot| slot.next = slot.next.min(self.filled as u32));
    }

    #[inline]
    fn root_header(&self, bytes: &[u8], at: usize, named: bool) -> Result<(u8, usize, usize), Fault> {
        let id = *bytes.get(at).ok_or(Fault::Cut)?;
        if TagKind::from_id(id).is_none_or(|kind| kind == TagKind::End) {
            return Err(Fault::UnknownTag(id));
        }
        let (name_len, name) = if named { self.encoding.string_len(bytes, at + 1)? } else { (0, at + 1) };
        match name_len {
            _ if name + name_len > bytes.len() => Err(Fault::Cut),
            0..=LONGEST_KEY => Ok((id, name_len, name + name_len)),
            _ => Err(Fault::LongKey),
        }
    }

    /// Adds blank slots, unless the limit is reached. No tag is shorter than a byte.
    #[inline]
    fn grow(&mut self, bytes_left: usize) -> bool {
        let len = self.slots.len();
        let most_needed = (bytes_left + 1).min(self.limits.indexed_tags() - len);
        if len == self.slots.capacity() {
            // An arena cannot free what a growing vector leaves behind, so grow in few steps.
            self.slots.reserve_exact(most_needed.min(USUAL_SLOTS.max(len * 15)));
        }
        let added = most_needed.min(self.slots.capacity() - len).min(BLANKS.len());
        self.slots.extend_from_slice_copy(&BLANKS[..added]);
        added > 0
    }

    #[cold]
    fn error(&self, fault: Fault, offset: usize) -> Error {
        let error = match fault {
            Fault::TooDeep => self.limits.too_deep(),
            Fault::LongKey => Error::limit(fault),
            Fault::UnknownTag(0) => Error::malformed("the root is an End tag, which holds nothing"),
            _ => Error::malformed(fault),
        };
        error.at_offset(offset)
    }

    /// Leaves the tape walkable, and finds the offset and the path of the fault.
    #[cold]
    fn explain(&mut self, bytes: &[u8], root: usize, mut cursor: Cursor, stop: Stop) -> Error {
        let header_len = |key_len: usize| {
            let mut header = vec![0];
            self.encoding.put_string_len(&mut header, key_len);
            header.len() + key_len
        };
        let (mut fault, mut offset) = (None, cursor.at);
        match stop {
            Stop::Full => {}
            Stop::BeforeTag(cause) => {
                let unknown = bytes.get(offset).copied().filter(|&id| TagKind::from_id(id).is_none());
                fault = Some(unknown.map_or(cause, Fault::UnknownTag));
            }
            Stop::InTag { head, fault: cause @ Fault::UnknownTag(_) } => {
                (fault, offset) = (Some(cause), offset - header_len(head as usize >> 8));
            }
            Stop::InTag { head, fault: cause } => {
                fault = Some(cause);
                let next = cursor.filled as u32 + 1;
                self.slots[cursor.filled] = Slot { head, start: offset as u32, end: UNFINISHED, next };
                cursor.filled += 1;
            }
        }
        let mut open = cursor.open;
        while open != NO_PARENT {
            let slot = &mut self.slots[open as usize];
            open = slot.next;
            (slot.next, slot.end) = (cursor.filled as u32, UNFINISHED);
        }
        self.filled = cursor.filled;

        // The pass may have gone past the end some tags ago. Drop those that start beyond it.
        let beyond = self.slots[root..self.filled].iter().position(|slot| slot.start() > bytes.len());
        if let Some(beyond) = beyond {
            offset = self.slots[root + beyond].key().start.min(offset);
            self.filled = root + beyond;
        }
        for slot in &mut self.slots[root..self.filled] {
            slot.next = slot.next.min(self.filled as u32);
            if slot.end() > bytes.len() {
                if slot.is_finished() {
                    offset = slot.start();
                }
                slot.end = UNFINISHED;
            }
        }
        let offset = offset.min(bytes.len());
        let error = match fault {
            _ if cursor.at > bytes.len() && !matches!(fault, Some(Fault::UnknownTag(_))) => {
                self.error(Fault::Cut, offset)
            }
            Some(fault) => self.error(fault, offset),
            None => self.limits.too_many_tags().at_offset(offset),
        };
        self.indexed(bytes).locate(offset, error)
    }
}
