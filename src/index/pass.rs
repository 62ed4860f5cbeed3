//! The validating first pass: the only code that parses binary NBT.
//!
//! It is one loop without recursion. The stack of open containers is threaded through their own
//! slots, whose `next` and `end` hold the parent's state until the container closes.
//!
//! Numbers and short strings are not checked against the end of the input. Stepping past it makes
//! the next read fail, and the tape then blames the tag that overran.

use std::marker::PhantomData;

use bumpalo::collections::Vec as ArenaVec;

use super::{Slot, UNFINISHED};
use crate::kind::TagKind;
use crate::limits::LONGEST_STRING;
use crate::wire::{BadNumber, Encoding, Wire};

pub(super) const NO_PARENT: u32 = u32::MAX;

/// The value of `Cursor::left` while the open container is a compound.
const IN_COMPOUND: u32 = u32::MAX;

/// A slot has 24 bits for the length of a key.
pub(super) const LONGEST_KEY: usize = (1 << 24) - 1;

/// Where the pass stands. It can resume from here when the tape or the input has grown.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub at: usize,
    /// The slot of the innermost open container.
    pub open: u32,
    /// How many elements of the open list are still to come.
    pub left: u32,
    /// The root's tag id.
    pub root: u8,
    pub depth_left: usize,
}

/// Why the pass stopped early. It carries no data, so that the hot loop keeps none alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Stop {
    #[error("every slot is filled")]
    Full,
    #[error("the data is cut short")]
    Cut,
    #[error("a varint is too long for its type")]
    LongVarint,
    #[error("unknown tag type")]
    UnknownTag,
    #[error("a list has the unknown element type")]
    UnknownElement,
    #[error("a list of End has elements")]
    ElementsOfEnd,
    #[error("a list or array has a negative length")]
    NegativeLength,
    #[error("the data is cut short: a list or array is longer than what is left")]
    Overrun,
    #[error("a key is longer than the fixed limit of {LONGEST_KEY} bytes")]
    LongKey,
    #[error("a string is too long")]
    LongString,
    #[error("too deep")]
    TooDeep,
}

impl From<BadNumber> for Stop {
    #[inline]
    fn from(bad: BadNumber) -> Self {
        match bad {
            BadNumber::Cut => Self::Cut,
            BadNumber::LongVarint => Self::LongVarint,
        }
    }
}

const END: u8 = TagKind::End.id();
const STRING: u8 = TagKind::String.id();
const LIST: u8 = TagKind::List.id();
const COMPOUND: u8 = TagKind::Compound.id();

/// For each number's id, four bits with the log of its width. A shift is quicker than a product.
const WIDTH_BITS: u64 = 0x3232100;

/// By tag id. A `match` would become a jump table, which is predicted worse than branches.
static ARRAY_ELEMENTS: [Option<TagKind>; 256] = {
    let (mut elements, mut id) = ([None; 256], 0);
    while let Some(kind) = TagKind::from_id(id) {
        elements[id as usize] = kind.array_element();
        id += 1;
    }
    elements
};

/// Indexes from `cursor` until the root closes or the slots have no more capacity.
#[inline(never)]
pub(super) fn run<W: Wire>(bytes: &[u8], slots: &mut ArenaVec<'_, Slot>, cursor: &mut Cursor) -> Result<(), Stop> {
    let mut pass = Pass::<W>::new(bytes, slots, cursor);
    let outcome = pass.walk(cursor.root);
    pass.leave(cursor);
    outcome
}

/// Starts again on the payload of the last slot, in which the bytes had ended.
#[inline(never)]
pub(super) fn retry_payload<W: Wire>(
    bytes: &[u8],
    slots: &mut ArenaVec<'_, Slot>,
    cursor: &mut Cursor,
) -> Result<(), Stop> {
    let id = slots.last().map_or(cursor.root, |slot| slot.id());
    let mut pass = Pass::<W>::new(bytes, slots, cursor);
    let outcome = pass.payload(id);
    pass.leave(cursor);
    outcome.map(drop)
}

struct Pass<'a, 'b, W> {
    bytes: &'a [u8],
    slots: &'a mut ArenaVec<'b, Slot>,
    at: usize,
    open: u32,
    left: u32,
    depth_left: usize,
    wire: PhantomData<W>,
}

impl<'a, 'b, W: Wire> Pass<'a, 'b, W> {
    /// Copied into locals, the state lives in registers.
    #[inline]
    fn new(bytes: &'a [u8], slots: &'a mut ArenaVec<'b, Slot>, cursor: &Cursor) -> Self {
        let Cursor { at, open, left, depth_left, .. } = *cursor;
        Self { bytes, slots, at, open, left, depth_left, wire: PhantomData }
    }

    #[inline(always)]
    fn leave(self, cursor: &mut Cursor) {
        let Self { at, open, left, depth_left, .. } = self;
        *cursor = Cursor { at, open, left, depth_left, ..*cursor };
    }

    #[inline]
    fn walk(&mut self, root: u8) -> Result<(), Stop> {
        // Saves a packet the way through `elements`.
        if (self.open, self.left, root) == (NO_PARENT, 1, COMPOUND) && self.depth_left > 0 && !self.is_full() {
            self.left = 0;
            self.begin(COMPOUND.into());
            self.open(self.at, IN_COMPOUND);
        }
        loop {
            if self.left == IN_COMPOUND {
                self.entries()?;
            }
            if self.left > 0 {
                let list = self.slots.get(self.open as usize);
                self.elements(list.map_or(root, |list| self.bytes[list.start()]))?;
            } else if self.open == NO_PARENT {
                return Ok(());
            } else {
                self.close();
            }
        }
    }

    /// Runs for as long as the open container is a compound.
    #[inline]
    fn entries(&mut self) -> Result<(), Stop> {
        loop {
            let id = *self.bytes.get(self.at).ok_or(Stop::Cut)?;
            if id == END {
                self.at += 1;
                self.close();
                if self.left == IN_COMPOUND {
                    continue;
                }
                if self.left == 0 || self.is_full() {
                    return Ok(());
                }
                self.left -= 1;
                self.begin(COMPOUND.into());
                self.open(self.at, IN_COMPOUND);
                continue;
            }
            if self.is_full() {
                return Err(Stop::Full);
            }
            let (key_len, key) = W::ENCODING.string_len(self.bytes, self.at + 1)?;
            if key_len > LONGEST_KEY {
                return Err(Stop::LongKey);
            }
            self.at = key + key_len;
            self.begin((key_len as u32) << 8 | u32::from(id));
            if self.payload(id)? == Now::InList {
                return Ok(());
            }
        }
    }

    /// Runs until the open list ends, or one of its elements opens.
    #[inline]
    fn elements(&mut self, id: u8) -> Result<(), Stop> {
        while self.left > 0 {
            if self.is_full() {
                return Err(Stop::Full);
            }
            self.left -= 1;
            self.begin(id.into());
            if self.payload(id)? != Now::Beside {
                break;
            }
        }
        Ok(())
    }

    /// Indexes a leaf whole, or opens a container.
    #[inline(always)]
    fn payload(&mut self, id: u8) -> Result<Now, Stop> {
        if id == STRING {
            let (len, start) = W::ENCODING.string_len(self.bytes, self.at)?;
            return if len > LONGEST_STRING { Err(Stop::LongString) } else { Ok(self.leaf(start + len)) };
        }
        // These branches are predicted. With a table of widths, the next tag's offset would wait for a load.
        if id < TagKind::ByteArray.id() {
            return if W::ENCODING == Encoding::Varint && is_one_of(id, [TagKind::Int, TagKind::Long]) {
                let kind = if id == TagKind::Int.id() { TagKind::Int } else { TagKind::Long };
                Ok(self.leaf(W::ENCODING.skip_number(kind, self.bytes, self.at)?))
            } else if is_one_of(id, [TagKind::Int, TagKind::Float]) {
                Ok(self.leaf(self.at + 4))
            } else if id <= TagKind::Short.id() {
                Ok(self.leaf(self.at + usize::from(id)))
            } else {
                Ok(self.leaf(self.at + 8))
            };
        }
        if id == COMPOUND {
            self.check_depth()?;
            self.open(self.at, IN_COMPOUND);
            return Ok(Now::InCompound);
        }
        let Some(element) = ARRAY_ELEMENTS[usize::from(id)] else {
            return if id == LIST { self.list() } else { Err(Stop::UnknownTag) };
        };
        let (len, first) = self.length(self.at)?;
        self.skip_numbers(element, len, first).map(|end| self.leaf(end))
    }

    #[inline]
    fn list(&mut self) -> Result<Now, Stop> {
        let (len, first) = self.length(self.at + 1)?;
        let element = TagKind::from_id(self.bytes[self.at]).ok_or(Stop::UnknownElement)?;
        self.check_depth()?;
        if len == 0 {
            Ok(self.leaf(first))
        } else if element.is_number() {
            self.skip_numbers(element, len, first).map(|end| self.leaf(end))
        } else if element == TagKind::End {
            Err(Stop::ElementsOfEnd)
        } else if len as usize > self.bytes.len() - first {
            Err(Stop::Overrun)
        } else {
            self.open(first, len);
            Ok(Now::InList)
        }
    }

    #[inline]
    fn length(&self, at: usize) -> Result<(u32, usize), Stop> {
        let (len, first) = W::ENCODING.int(self.bytes, at)?;
        if len < 0 { Err(Stop::NegativeLength) } else { Ok((len as u32, first)) }
    }

    #[inline]
    fn skip_numbers(&self, number: TagKind, len: u32, first: usize) -> Result<usize, Stop> {
        let width = W::ENCODING.width(number);
        let end = first as u64 + (u64::from(len) << width.map_or(0, |_| WIDTH_BITS >> (4 * number.id()) & 3));
        if end > self.bytes.len() as u64 {
            return Err(Stop::Overrun);
        }
        match width {
            Some(_) => Ok(end as usize),
            None => Ok((0..len).try_fold(first, |at, _| W::ENCODING.skip_number(number, self.bytes, at))?),
        }
    }

    #[inline]
    fn check_depth(&self) -> Result<(), Stop> {
        if self.depth_left == 0 { Err(Stop::TooDeep) } else { Ok(()) }
    }

    /// Checked before each push, which then compiles to plain stores. `>=` also shows that the length cannot wrap.
    #[inline]
    fn is_full(&self) -> bool {
        self.slots.len() >= self.slots.capacity()
    }

    /// Adds the slot of the tag whose payload is next. A stop in the payload leaves it unfinished.
    #[inline]
    fn begin(&mut self, head: u32) {
        self.slots.push(Slot { head, start: self.at as u32, end: UNFINISHED, next: UNFINISHED });
    }

    #[inline]
    fn leaf(&mut self, end: usize) -> Now {
        let next = self.slots.len() as u32;
        if let Some(slot) = self.slots.last_mut() {
            (slot.end, slot.next) = (end as u32, next);
        }
        self.at = end;
        Now::Beside
    }

    #[inline(always)]
    fn open(&mut self, first_child: usize, children: u32) {
        if let Some(slot) = self.slots.last_mut() {
            (slot.end, slot.next) = (self.left, self.open);
        }
        (self.open, self.left) = (self.slots.len() as u32 - 1, children);
        self.depth_left -= 1;
        self.at = first_child;
    }

    #[inline]
    fn close(&mut self) {
        let next = self.slots.len() as u32;
        let slot = &mut self.slots[self.open as usize];
        (self.open, self.left) = (slot.next, slot.end);
        (slot.next, slot.end) = (next, self.at as u32);
        self.depth_left += 1;
    }
}

#[inline]
fn is_one_of(id: u8, [a, b]: [TagKind; 2]) -> bool {
    (1u32 << a.id() | 1 << b.id()) >> id & 1 == 1
}

/// Where the pass is after a tag's start.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Now {
    Beside,
    InCompound,
    InList,
}
