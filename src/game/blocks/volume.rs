//! A box of cells with its palette: a chunk's section, or a schematic's region.

use std::ops::Range;

use super::cells::Cells;
use super::state::Spelling;
use super::{BlockState, Packing};
use crate::error::{Error, ErrorKind, Result};

/// No format's arrays can hold more cells than an int counts.
const MOST_CELLS: i128 = i32::MAX as i128;

/// The axes, from the one that changes slowest.
pub(super) type Order = [usize; 3];
pub(super) const YZX: Order = [1, 2, 0];
pub(super) const XZY: Order = [0, 2, 1];
pub(super) const XYZ: Order = [0, 1, 2];

/// Where cells lie.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The least corner.
    pub origin: [i64; 3],
    /// In cells.
    pub size: [u32; 3],
    /// A cell's size in blocks.
    pub scale: [u32; 3],
    pub order: Order,
}

impl Shape {
    pub fn new(origin: [i64; 3], size: [i64; 3], order: Order) -> Result<Self> {
        let [x, y, z] = size;
        if size.iter().any(|&side| side < 0) {
            return Err(Error::malformed(format_args!("the size {x} by {y} by {z} is negative")));
        }
        if size.iter().any(|&side| i128::from(side) > MOST_CELLS)
            || size.map(i128::from).iter().product::<i128>() > MOST_CELLS
        {
            return Err(Error::new(
                ErrorKind::LimitExceeded,
                format_args!("the size {x} by {y} by {z} is past the limit of {MOST_CELLS} blocks"),
            ));
        }
        Ok(Self { origin, size: size.map(|side| side as u32), scale: [1; 3], order })
    }

    /// A section's 16 blocks each way, in `across` cells.
    pub fn section(origin: [i64; 3], across: u32, order: Order) -> Self {
        Self { origin, size: [across; 3], scale: [16 / across; 3], order }
    }

    /// Whether this has a cell for each block of a chunk's section, a height after the other.
    pub fn is_section(&self) -> bool {
        self.size == [16; 3] && self.order == YZX && self.origin[1] % 16 == 0
    }

    pub fn len(&self) -> usize {
        self.size.iter().map(|&side| side as usize).product()
    }

    pub fn blocks_per_cell(&self) -> u64 {
        self.scale.iter().map(|&side| u64::from(side)).product()
    }

    /// One past the greatest corner.
    pub fn end(&self) -> [i64; 3] {
        [0, 1, 2].map(|axis| self.origin[axis] + i64::from(self.size[axis]) * i64::from(self.scale[axis]))
    }

    pub fn cell_at(&self, block: [i64; 3]) -> Option<usize> {
        self.order.iter().try_fold(0, |cell, &axis| {
            let offset =
                u32::try_from(block[axis].checked_sub(self.origin[axis])?).ok()?.checked_div(self.scale[axis])?;
            (offset < self.size[axis]).then(|| cell * self.size[axis] as usize + offset as usize)
        })
    }

    /// The least corner of a cell.
    #[inline]
    pub fn corner_of(&self, cell: usize) -> [i64; 3] {
        let (mut block, mut rest) = (self.origin, cell as u32);
        for &axis in self.order.iter().rev() {
            block[axis] += i64::from(rest % self.size[axis] * self.scale[axis]);
            rest /= self.size[axis];
        }
        block
    }
}

/// Where in its document a volume is stored, and by what rule, so that it can be written again.
#[derive(Clone, Copy)]
pub(super) struct Convention {
    /// The keys from the section, the region or the document's base to the compound with the arrays.
    pub within: &'static [&'static str],
    /// The palette's key; of numeric ids, that of their high bits.
    pub palette: &'static str,
    pub indices: &'static str,
    pub least_bits: u32,
    pub packing: Packing,
    /// Whether a palette of one entry goes without indices.
    pub omits_uniform: bool,
}

impl Convention {
    pub const fn new(within: &'static [&'static str], palette: &'static str, indices: &'static str) -> Self {
        Self { within, palette, indices, least_bits: 0, packing: Packing::Padded, omits_uniform: false }
    }

    pub fn bits_for(&self, states: usize) -> u32 {
        super::packed::bits_for(states).max(self.least_bits)
    }
}

pub(super) struct Volume<'a> {
    pub shape: Shape,
    pub cells: Cells<'a>,
    /// Its part of all the document's states.
    pub palette: Range<usize>,
    pub convention: &'static Convention,
    /// Its position among the sections or regions.
    pub position: usize,
}

/// What a volume's indices stand for.
#[derive(Clone, Copy)]
pub(super) enum Palette<'p, 'a> {
    Listed(&'p [BlockState<'a>]),
    /// Every index below this is a numeric id with its data.
    Numeric(usize),
}

impl<'a> Palette<'_, 'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Listed(states) => states.len(),
            Self::Numeric(len) => len,
        }
    }

    #[inline]
    pub fn get(self, index: u32) -> Option<BlockState<'a>> {
        match self {
            Self::Listed(states) => {
                states.get(index as usize).copied().filter(|state| !matches!(state.0, Spelling::Gap))
            }
            Self::Numeric(_) => Some(BlockState(Spelling::Numeric(index as u16))),
        }
    }
}

impl Volume<'_> {
    #[cold]
    pub fn past_palette(&self, index: u32) -> Error {
        let (len, y) = (self.palette.len(), self.shape.origin[1]);
        Error::malformed(format_args!(
            "`{}` from Y {y} has the index {index}, which its palette of {len} lacks",
            self.convention.indices
        ))
    }
}
