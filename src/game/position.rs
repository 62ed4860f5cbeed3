//! Where things are in a dimension.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::escape::Printable;

/// A region has a cell for each of its 32 by 32 chunks.
pub(crate) const CELLS: usize = 1024;

/// A chunk's coordinates in its dimension: block coordinates divided by 16. Written `X,Z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChunkPos {
    /// West to east.
    pub x: i32,
    /// North to south.
    pub z: i32,
}

impl ChunkPos {
    /// The chunk at `x`, `z`.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The name of the region file that holds the chunk, such as `r.-1.0.mca`.
    pub fn region_file_name(self) -> String {
        format!("r.{}.{}.mca", self.x >> 5, self.z >> 5)
    }

    /// The first chunk of the same region.
    pub(crate) fn origin(self) -> Self {
        Self::new(self.x & !31, self.z & !31)
    }

    pub(crate) fn cell(self) -> usize {
        ((self.x & 31) + 32 * (self.z & 31)) as usize
    }

    pub(crate) fn at_cell(self, cell: usize) -> Self {
        Self::new(self.x + (cell % 32) as i32, self.z + (cell / 32) as i32)
    }

    /// The name of the file that holds the chunk if it is too large for its region.
    pub(crate) fn external_file_name(self) -> String {
        format!("c.{}.{}.mcc", self.x, self.z)
    }

    /// The chunk that has the block at X, Y and Z.
    pub fn of_block([x, _, z]: [i64; 3]) -> Option<Self> {
        Some(Self::new((x >> 4).try_into().ok()?, (z >> 4).try_into().ok()?))
    }

    /// The chunk's north-west corner, at sea level.
    pub(crate) fn corner(self) -> [i64; 3] {
        [i64::from(self.x) * 16, 64, i64::from(self.z) * 16]
    }
}

impl fmt::Display for ChunkPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.z)
    }
}

impl FromStr for ChunkPos {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |(x, z): (&str, &str)| Some(Self::new(x.trim().parse().ok()?, z.trim().parse().ok()?));
        let invalid =
            || Error::invalid(format_args!("{text:?} is not a chunk; write its coordinates as X,Z, such as -3,12"));
        text.split_once(',').and_then(parse).ok_or_else(invalid)
    }
}

/// A block in a dimension. Displays as `minecraft:overworld -12 64 307`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The dimension's name, with its namespace.
    pub dimension: String,
    /// X, Y and Z, rounded down.
    pub block: [i64; 3],
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.block;
        write!(f, "{} {x} {y} {z}", Printable(&self.dimension))
    }
}
