//! Where things are in a dimension.

use std::fmt;
use std::ops::RangeInclusive;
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

/// A box of blocks, with both corners inside. Written `X1,Z1:X2,Z2` for every height, or
/// `X1,Y1,Z1:X2,Y2,Z2`.
///
/// ```
/// use nbtkit::region::ChunkPos;
/// use nbtkit::world::Area;
///
/// let base: Area = "-20,0:31,15".parse()?;
/// assert!(base.contains([-20, 300, 15]));
/// assert!(base.touches(ChunkPos::new(-2, 0)) && !base.covers(ChunkPos::new(-2, 0)));
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area {
    min: [i64; 3],
    max: [i64; 3],
}

impl Area {
    /// The blocks between two opposite corners, each as X, Y and Z.
    #[must_use]
    pub fn between(a: [i64; 3], b: [i64; 3]) -> Self {
        Self { min: [0, 1, 2].map(|axis| a[axis].min(b[axis])), max: [0, 1, 2].map(|axis| a[axis].max(b[axis])) }
    }

    /// The blocks at every height between two opposite corners, each as X and Z.
    #[must_use]
    pub fn columns([x1, z1]: [i64; 2], [x2, z2]: [i64; 2]) -> Self {
        Self::between([x1, i64::MIN, z1], [x2, i64::MAX, z2])
    }

    /// The blocks of the chunks between two opposite corners.
    #[must_use]
    pub fn of_chunks(a: ChunkPos, b: ChunkPos) -> Self {
        let first = [a.x.min(b.x), a.z.min(b.z)].map(|chunk| i64::from(chunk) * 16);
        Self::columns(first, [a.x.max(b.x), a.z.max(b.z)].map(|chunk| i64::from(chunk) * 16 + 15))
    }

    /// The lowest X, Y and Z inside, and the highest.
    pub fn corners(&self) -> [[i64; 3]; 2] {
        [self.min, self.max]
    }

    /// The heights inside, unless those are all.
    pub fn heights(&self) -> Option<RangeInclusive<i64>> {
        Some(self.min[1]..=self.max[1]).filter(|heights| *heights != (i64::MIN..=i64::MAX))
    }

    /// Whether the block at X, Y and Z is inside.
    pub fn contains(&self, block: [i64; 3]) -> bool {
        (0..3).all(|axis| (self.min[axis]..=self.max[axis]).contains(&block[axis]))
    }

    /// The north-western and the south-eastern of the chunks that the area touches.
    pub fn chunks(&self) -> [ChunkPos; 2] {
        let chunk = |block: i64| (block >> 4).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        self.corners().map(|[x, _, z]| ChunkPos::new(chunk(x), chunk(z)))
    }

    /// Whether some block of the chunk is inside.
    pub fn touches(&self, chunk: ChunkPos) -> bool {
        self.overlaps(&Self::of_chunks(chunk, chunk))
    }

    /// Whether every block of the chunk is inside, which takes an area of every height.
    pub fn covers(&self, chunk: ChunkPos) -> bool {
        Self::of_chunks(chunk, chunk).corners().into_iter().all(|corner| self.contains(corner))
    }

    /// The chunks that the area [`covers`](Self::covers), as in [`chunks`](Self::chunks).
    pub fn whole_chunks(&self) -> Option<[ChunkPos; 2]> {
        let [[x1, y1, z1], [x2, y2, z2]] = self.corners();
        let [first, last] = [[x1, z1].map(|it| it.saturating_add(15)), [x2, z2].map(|it| it.saturating_sub(15))];
        let chunks = Self { min: [first[0], y1, first[1]], max: [last[0], y2, last[1]] }.chunks();
        chunks.iter().all(|&chunk| self.covers(chunk)).then_some(chunks)
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [[x1, y1, z1], [x2, y2, z2]] = self.corners();
        match self.heights() {
            Some(_) => write!(f, "{x1},{y1},{z1}:{x2},{y2},{z2}"),
            None => write!(f, "{x1},{z1}:{x2},{z2}"),
        }
    }
}

impl FromStr for Area {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let corner = |text: &str| text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<Vec<_>>>();
        let parse = |(a, b)| match (&corner(a)?[..], &corner(b)?[..]) {
            (&[x1, z1], &[x2, z2]) => Some(Self::columns([x1, z1], [x2, z2])),
            (&[x1, y1, z1], &[x2, y2, z2]) => Some(Self::between([x1, y1, z1], [x2, y2, z2])),
            _ => None,
        };
        text.split_once(':').and_then(parse).ok_or_else(|| {
            Error::invalid(format_args!(
                "{text:?} is not an area; write two corners in whole blocks, as X1,Z1:X2,Z2 or X1,Y1,Z1:X2,Y2,Z2"
            ))
        })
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
