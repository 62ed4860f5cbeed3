//! The validating first pass: the only code that parses binary NBT.
//!
//! It is one loop without recursion. The stack of open containers is threaded through their own
//! slots, whose `next` and `end` hold the parent's state until the container closes.
//!
//! Numbers and short strings are not checked against the end of the input. Stepping past it makes
//! the next read fail, and the tape then blames the tag that overran.

use std::marker::PhantomData;

use super::Slot;
use crate::kind::TagKind;
use crate::wire::{BadNumber, Wire};

pub(super) const NO_PARENT: u32 = u32::MAX;

/// The value of `Cursor::left` while the open container is a compound.
const IN_COMPOUND: u32 = u32::MAX;

/// A slot has 24 bits for the length of a key.
pub(super) const LONGEST_KEY: usize = (1 << 24) - 1;

/// Where the pass stands. It can resume from here when the tape has grown.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub at: usize,
    /// How many slots are filled.
    pub filled: usize,
    /// The slot of the innermost open container.
    pub open: u32,
    /// How many elements of the open list are still to come.
    pub left: u32,
    /// The open list's element type.
    pub element: u8,
    pub depth_left: usize,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("the data is cut short")]
    Cut,
    #[error("a varint is too long for its type")]
    LongVarint,
    #[error("unknown tag type {0}")]
    UnknownTag(u8),
    #[error("a list has the unknown element type {0}")]
    UnknownElement(u8),
    #[error("a list of End has elements")]
    ElementsOfEnd,
    #[error("a list or array has the negative length {0}")]
    NegativeLength(i32),
    #[error("the data is cut short: a list or array of {0} elements does not fit in what is left")]
    Overrun(i32),
    #[error("a key is longer than the fixed limit of {LONGEST_KEY} bytes")]
    LongKey,
    #[error("too deep")]
    TooDeep,
}

impl From<BadNumber> for Fault {
    #[inline(always)]
    fn from(bad: BadNumber) -> Self {
        match bad {
            BadNumber::Cut => Self::Cut,
            BadNumber::LongVarint => Self::LongVarint,
        }
    }
}

/// Why the pass stopped early.
pub(super) enum Stop {
    /// Every slot is filled.
    Full,
    /// In the type or the key of an entry, which starts at the cursor.
    BeforeTag(Fault),
    /// In the payload that starts at the cursor.
    InTag { head: u32, fault: Fault },
}

/// Indexes from `cursor` until the root closes.
#[inline(never)]
pub(super) fn run<W: Wire>(bytes: &[u8], slots: &mut [Slot], cursor: &mut Cursor) -> Result<(), Stop> {
    // Working on a copy lets the state live in registers.
    let mut pass = Pass::<W> { bytes, slots, cursor: *cursor, wire: PhantomData };
    let outcome = pass.walk();
    *cursor = pass.cursor;
    outcome
}

struct Pass<'a, W> {
    bytes: &'a [u8],
    slots: &'a mut [Slot],
    cursor: Cursor,
    wire: PhantomData<W>,
}

impl<W: Wire> Pass<'_, W> {
    #[inline(always)]
    fn walk(&mut self) -> Result<(), Stop> {
        loop {
            if self.cursor.left == IN_COMPOUND {
                self.entries()?;
            } else if self.cursor.left > 0 {
                self.check_room()?;
                self.cursor.left -= 1;
                self.tag(self.cursor.element.into())?;
            } else if self.cursor.open == NO_PARENT {
                return Ok(());
            } else {
                self.close();
                self.cursor.element = TagKind::List.id();
            }
        }
    }

    /// Runs for as long as the open container is a compound.
    #[inline(always)]
    fn entries(&mut self) -> Result<(), Stop> {
        loop {
            let id = *self.bytes.get(self.cursor.at).ok_or(Stop::BeforeTag(Fault::Cut))?;
            if id == TagKind::End.id() {
                self.cursor.at += 1;
                self.close();
                if self.cursor.left == IN_COMPOUND {
                    continue;
                }
                if self.cursor.left == 0 || self.check_room().is_err() {
                    self.cursor.element = TagKind::Compound.id();
                    return Ok(());
                }
                self.cursor.left -= 1;
                self.open(TagKind::Compound.id().into(), self.cursor.at, IN_COMPOUND);
                continue;
            }
            self.check_room()?;
            let (key_len, key) =
                W::ENCODING.string_len(self.bytes, self.cursor.at + 1).map_err(|bad| Stop::BeforeTag(bad.into()))?;
            if key_len > LONGEST_KEY {
                return Err(Stop::BeforeTag(Fault::LongKey));
            }
            self.cursor.at = key + key_len;
            self.tag((key_len as u32) << 8 | u32::from(id))?;
            if self.cursor.left != IN_COMPOUND {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn check_room(&self) -> Result<(), Stop> {
        if self.cursor.filled < self.slots.len() { Ok(()) } else { Err(Stop::Full) }
    }

    #[inline(always)]
    fn tag(&mut self, head: u32) -> Result<(), Stop> {
        self.payload(head).map_err(|fault| Stop::InTag { head, fault })
    }

    /// Indexes a leaf whole, or opens a container.
    #[inline(always)]
    fn payload(&mut self, head: u32) -> Result<(), Fault> {
        let (id, at) = (head as u8, self.cursor.at);
        let end = if id == TagKind::String.id() {
            let (len, start) = W::ENCODING.string_len(self.bytes, at)?;
            start + len
        } else if id == TagKind::Compound.id() {
            self.check_depth()?;
            self.open(head, at, IN_COMPOUND);
            return Ok(());
        } else {
            match TagKind::from_id(id) {
                Some(number) if number.is_number() => W::ENCODING.skip_number(number, self.bytes, at)?,
                Some(TagKind::List) => return self.list(head),
                kind => {
                    let element = kind.and_then(TagKind::array_element).ok_or(Fault::UnknownTag(id))?;
                    let (len, first) = self.length(at)?;
                    self.skip_numbers(element, len, first)?
                }
            }
        };
        self.leaf(head, end);
        Ok(())
    }

    #[inline(always)]
    fn list(&mut self, head: u32) -> Result<(), Fault> {
        let id = *self.bytes.get(self.cursor.at).ok_or(Fault::Cut)?;
        let (len, first) = self.length(self.cursor.at + 1)?;
        let element = TagKind::from_id(id).ok_or(Fault::UnknownElement(id))?;
        self.check_depth()?;
        if len == 0 {
            self.leaf(head, first);
        } else if element.is_number() {
            let end = self.skip_numbers(element, len, first)?;
            self.leaf(head, end);
        } else if element == TagKind::End {
            return Err(Fault::ElementsOfEnd);
        } else if len as usize > self.bytes.len() - first {
            return Err(Fault::Overrun(len));
        } else {
            self.open(head, first, len as u32);
            self.cursor.element = id;
        }
        Ok(())
    }

    #[inline(always)]
    fn length(&self, at: usize) -> Result<(i32, usize), Fault> {
        let (len, first) = W::ENCODING.int(self.bytes, at)?;
        if len < 0 { Err(Fault::NegativeLength(len)) } else { Ok((len, first)) }
    }

    #[inline(always)]
    fn skip_numbers(&self, number: TagKind, len: i32, first: usize) -> Result<usize, Fault> {
        let width = W::ENCODING.width(number);
        let end = first as u64 + len as u64 * width.unwrap_or(1) as u64;
        if end > self.bytes.len() as u64 {
            return Err(Fault::Overrun(len));
        }
        match width {
            Some(_) => Ok(end as usize),
            None => Ok((0..len).try_fold(first, |at, _| W::ENCODING.skip_number(number, self.bytes, at))?),
        }
    }

    #[inline(always)]
    fn check_depth(&self) -> Result<(), Fault> {
        if self.cursor.depth_left == 0 { Err(Fault::TooDeep) } else { Ok(()) }
    }

    #[inline(always)]
    fn leaf(&mut self, head: u32, end: usize) {
        let Cursor { at, filled, .. } = self.cursor;
        self.slots[filled] = Slot { head, start: at as u32, end: end as u32, next: filled as u32 + 1 };
        self.cursor.filled += 1;
        self.cursor.at = end;
    }

    #[inline(always)]
    fn open(&mut self, head: u32, first_child: usize, children: u32) {
        let Cursor { at, filled, open, left, .. } = self.cursor;
        self.slots[filled] = Slot { head, start: at as u32, end: left, next: open };
        self.cursor.open = filled as u32;
        self.cursor.filled += 1;
        self.cursor.left = children;
        self.cursor.depth_left -= 1;
        self.cursor.at = first_child;
    }

    #[inline(always)]
    fn close(&mut self) {
        let slot = &mut self.slots[self.cursor.open as usize];
        (self.cursor.open, self.cursor.left) = (slot.next, slot.end);
        (slot.next, slot.end) = (self.cursor.filled as u32, self.cursor.at as u32);
        self.cursor.depth_left += 1;
    }
}
