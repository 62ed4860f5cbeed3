//! The ways in which a box of cells stores its indices.

use std::sync::OnceLock;

use super::Packed;
use super::clip::Clipped;
use crate::error::{Error, Result};
use crate::view::ListRef;

/// A varint's place is remembered at every so many cells.
const CHECKPOINT: usize = 64;

pub(super) enum Cells<'a> {
    /// Each has index 0.
    Uniform,
    Packed(Packed<'a>),
    /// An index is the id above four bits of data, and there is no palette.
    Numeric(Ids<&'a [i8]>),
    /// LEB128, with the offsets of the checkpoints.
    Varints(&'a [i8], OnceLock<Vec<u32>>),
    /// Ints, of which -1 is nothing.
    Ints(ListRef<'a>),
    /// The cells that have an index, in order.
    Sparse(Vec<(u32, u32)>),
    Clipped(Box<Clipped<'a>>),
}

/// Which half of a byte an array's even cells have, or the whole byte.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halves {
    LowFirst,
    HighFirst,
    Whole,
}

impl Halves {
    /// The byte, and the shift in it.
    pub fn place(self, cell: usize) -> (usize, usize) {
        match self {
            Self::LowFirst => (cell / 2, cell % 2 * 4),
            Self::HighFirst => (cell / 2, 4 - cell % 2 * 4),
            Self::Whole => (cell, 0),
        }
    }
}

/// The arrays of numeric ids.
#[derive(Clone, Copy)]
pub(super) struct Ids<A> {
    /// The ids' low eight bits.
    pub low: A,
    pub high: Option<(A, Halves)>,
    pub data: (A, Halves),
}

impl Ids<&[i8]> {
    #[inline]
    fn get(&self, cell: usize) -> u32 {
        let nibble = |(bytes, halves): (&[i8], Halves)| {
            let (at, shift) = halves.place(cell);
            u32::from(bytes.get(at).map_or(0, |&byte| byte as u8) >> shift & 15)
        };
        self.high.map_or(0, nibble) << 12 | u32::from(self.low[cell] as u8) << 4 | nibble(self.data)
    }
}

/// An index that is too long comes out as one that no palette has.
#[inline]
fn take_varint(bytes: &mut &[i8]) -> Option<u32> {
    let (mut index, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        index |= if shift < 28 || byte == 0 { u32::from(byte as u8 & 0x7F).unbounded_shl(shift) } else { u32::MAX };
        if byte >= 0 {
            return Some(index);
        }
        shift = shift.saturating_add(7);
    }
}

pub(super) fn put_varint(bytes: &mut Vec<i8>, mut index: u32) {
    while index >= 0x80 {
        bytes.push((index | 0x80) as i8);
        index >>= 7;
    }
    bytes.push(index as i8);
}

pub(super) fn check_len(what: &str, len: usize, due: usize) -> Result<()> {
    if len == due {
        Ok(())
    } else {
        Err(Error::malformed(format_args!("{what} must have {due} entries, and has {len}")))
    }
}

fn listed_index(index: crate::view::NbtRef<'_>) -> Option<u32> {
    Some(index.as_int().unwrap_or(i32::MAX)).filter(|&index| index != -1).map(i32::cast_unsigned)
}

impl<'a> Cells<'a> {
    pub fn varints(what: &str, bytes: &'a [i8], len: usize) -> Result<Self> {
        let is_cut = bytes.last().is_some_and(|&last| last < 0);
        check_len(what, bytes.iter().filter(|&&byte| byte >= 0).count(), len)?;
        if is_cut {
            Err(Error::malformed(format_args!("{what} ends inside an index")))
        } else {
            Ok(Self::Varints(bytes, OnceLock::new()))
        }
    }

    pub fn get(&self, cell: usize) -> Option<u32> {
        match self {
            Self::Uniform => Some(0),
            Self::Clipped(clipped) => clipped.stored.get(cell).filter(|_| clipped.has(cell)),
            Self::Packed(packed) => packed.get(cell),
            Self::Numeric(ids) => Some(ids.get(cell)),
            Self::Varints(bytes, checkpoints) => {
                let starts = || {
                    (0..bytes.len())
                        .filter(|&at| at == 0 || bytes[at - 1] >= 0)
                        .step_by(CHECKPOINT)
                        .map(|at| at as u32)
                        .collect()
                };
                let mut rest = &bytes[*checkpoints.get_or_init(starts).get(cell / CHECKPOINT)? as usize..];
                std::iter::from_fn(|| take_varint(&mut rest)).nth(cell % CHECKPOINT)
            }
            Self::Ints(list) => listed_index(list.get(cell)?),
            Self::Sparse(cells) => cells[..cells.partition_point(|&(own, _)| own as usize <= cell)]
                .last()
                .filter(|(own, _)| *own as usize == cell)
                .map(|&(_, index)| index),
        }
    }

    /// Calls `each` with every cell, of `len`, that has an index, and the index.
    #[inline]
    pub fn try_for_each<E>(&self, len: usize, mut each: impl FnMut(usize, u32) -> Result<(), E>) -> Result<(), E> {
        match self {
            Self::Clipped(clipped) => clipped.try_for_each(&mut each),
            Self::Uniform => (0..len).try_for_each(|cell| each(cell, 0)),
            Self::Packed(packed) => packed.iter().enumerate().try_for_each(|(cell, index)| each(cell, index)),
            Self::Numeric(ids) => (0..len).try_for_each(|cell| each(cell, ids.get(cell))),
            &Self::Varints(mut bytes, _) => std::iter::from_fn(|| take_varint(&mut bytes))
                .enumerate()
                .try_for_each(|(cell, index)| each(cell, index)),
            Self::Ints(list) => list
                .iter()
                .enumerate()
                .try_for_each(|(cell, index)| listed_index(index).map_or(Ok(()), |index| each(cell, index))),
            Self::Sparse(cells) => cells.iter().try_for_each(|&(cell, index)| each(cell as usize, index)),
        }
    }

    /// Whether a quick look shows that a palette of `len` entries has every index.
    pub fn is_surely_below(&self, len: usize) -> bool {
        match self {
            Self::Uniform | Self::Numeric(_) => true,
            Self::Packed(packed) => packed.is_surely_below(len),
            _ => false,
        }
    }

    /// Sets each of `counts` to how often its index occurs. The error is an index past its end.
    pub fn count(&self, len: usize, counts: &mut [u64]) -> Result<(), u32> {
        match (self, &mut *counts) {
            (Self::Uniform, [only]) => {
                *only = len as u64;
                return Ok(());
            }
            (Self::Packed(packed), counts) => {
                packed.count(counts);
                if counts.iter().sum::<u64>() == len as u64 {
                    return Ok(());
                }
            }
            _ => {}
        }
        counts.fill(0);
        self.try_for_each(len, |_, index| counts.get_mut(index as usize).map(|count| *count += 1).ok_or(index))
    }
}
