//! Runs the pass over a root whose bytes are still arriving.
//!
//! The pass stops where the bytes do, and goes on from there. This tells how many it is sure to need
//! first, so that a caller takes nothing that follows the root, and no byte is looked at over and over.

use super::Tape;
use super::pass::{self, Cursor, NO_PARENT, Stop};
use super::tape::is_unknown_type;
use crate::error::Result;
use crate::kind::TagKind;
use crate::wire::{BadNumber, Encoding, with_wire};

/// How far the pass has come in a root that starts at offset 0.
#[derive(Default)]
pub(crate) struct Progress {
    /// With the length of the root's name, once the pass is past it.
    cursor: Option<(Cursor, usize)>,
    /// In a list or an array of varints that is cut: the offset of the next, and how many are left.
    varints: Option<(usize, usize)>,
}

pub(crate) enum Arrived {
    /// The root is indexed, and has this length.
    Whole(usize),
    /// The root has at least this length, which is more than has arrived.
    Part(usize),
}

impl Tape<'_> {
    /// Indexes what `bytes` have gained since the last call with this `progress`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn resume_root(&mut self, bytes: &[u8], named: bool, progress: &mut Progress) -> Result<Arrived> {
        let (cursor, name_len) = match &mut progress.cursor {
            Some(started) => started,
            unstarted => match self.root_header(bytes, 0, named) {
                Ok(started) => unstarted.insert(started),
                Err(Stop::Cut) if bytes.is_empty() => return Ok(Arrived::Part(1)),
                Err(Stop::Cut) => return Ok(Arrived::Part(string_end(self.encoding, bytes, 1))),
                Err(stop) => return Err(self.located(stop, bytes, 0)),
            },
        };
        if let Some(varints) = &mut progress.varints {
            if let Some(least) = self.skip_varints(bytes, varints) {
                return Ok(Arrived::Part(least));
            }
            progress.varints = None;
        }
        let mut outcome = Ok(());
        if self.is_in_payload(cursor) {
            outcome = with_wire!(self.encoding, W => pass::retry_payload::<W>(bytes, &mut self.slots, cursor));
        }
        // The slots must grow by a factor, however few bytes have come.
        let expected = self.slots.len().max(64);
        match outcome.and_then(|()| self.run(bytes, cursor, expected)) {
            Ok(()) => {
                self.name_root(0, *name_len);
                Ok(Arrived::Whole(cursor.at))
            }
            Err(Stop::Cut | Stop::Overrun) if self.is_in_payload(cursor) || !is_unknown_type(bytes, cursor.at) => {
                Ok(Arrived::Part(self.least_len(bytes, cursor, &mut progress.varints)))
            }
            // The error names a path, whose last key is still to come.
            Err(Stop::TooDeep | Stop::Full) if cursor.at > bytes.len() => Ok(Arrived::Part(cursor.at)),
            Err(stop) => {
                let (stop, offset) = self.explain(bytes, *cursor, stop);
                Err(self.located(stop, bytes, offset))
            }
        }
    }

    /// The least length of a root in which the pass ran out of bytes at `cursor`.
    fn least_len(&self, bytes: &[u8], cursor: &Cursor, varints: &mut Option<(usize, usize)>) -> usize {
        let (encoding, at) = (self.encoding, cursor.at);
        let Some(slot) = self.slots.last().filter(|_| self.is_in_payload(cursor)) else {
            return match cursor.open {
                NO_PARENT => at,
                _ if at >= bytes.len() => at + 1,
                _ => string_end(encoding, bytes, at + 1),
            };
        };
        let length_at = match slot.kind() {
            TagKind::String => return string_end(encoding, bytes, at),
            TagKind::Int | TagKind::Long => return at.max(bytes.len()) + 1,
            TagKind::List => at + 1,
            _ => at,
        };
        let Ok((len, first)) = encoding.int(bytes, length_at) else {
            return encoding.width(TagKind::Int).map_or(length_at.max(bytes.len()) + 1, |width| length_at + width);
        };
        let (element, len) = (self.element_of_last(bytes), len as usize);
        let width = element.is_number().then(|| encoding.width(element)).flatten().unwrap_or(1);
        match first.saturating_add(len.saturating_mul(width)) {
            least if least > bytes.len() => least,
            // Only varints can have a byte each and still be cut.
            _ => self.skip_varints(bytes, varints.insert((first, len))).unwrap_or(bytes.len() + 1),
        }
    }

    fn element_of_last(&self, bytes: &[u8]) -> TagKind {
        self.slots.last().map_or(TagKind::End, |&slot| self.indexed(bytes).sequence(slot).0)
    }

    /// Steps over the varints that have arrived. Gives the root's least length if it has to wait for more.
    fn skip_varints(&self, bytes: &[u8], (at, left): &mut (usize, usize)) -> Option<usize> {
        let element = self.element_of_last(bytes);
        while *left > 0 {
            match self.encoding.skip_number(element, bytes, *at) {
                Ok(next) => (*at, *left) = (next, *left - 1),
                Err(BadNumber::Cut) => return Some(bytes.len().saturating_add(*left)),
                Err(BadNumber::LongVarint) => break,
            }
        }
        None
    }
}

/// Where the string at `at` ends at the earliest.
fn string_end(encoding: Encoding, bytes: &[u8], at: usize) -> usize {
    match encoding.stated_string_len(bytes, at) {
        Ok((len, start)) => start.saturating_add(len),
        Err(_) if encoding == Encoding::Varint => at.max(bytes.len()) + 1,
        Err(_) => at + 2,
    }
}
