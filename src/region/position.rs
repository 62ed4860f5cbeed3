//! Chunk coordinates, and the file names that carry them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::{Error, Result};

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

    pub(crate) fn slot(self) -> usize {
        ((self.x & 31) + 32 * (self.z & 31)) as usize
    }

    pub(crate) fn at_slot(self, slot: usize) -> Self {
        Self::new(self.x + (slot % 32) as i32, self.z + (slot / 32) as i32)
    }

    pub(super) fn external_path(self, region: &Path) -> PathBuf {
        region.with_file_name(format!("c.{}.{}.mcc", self.x, self.z))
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

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether `.mca` or `.mcr` is in the name, as in `r.0.0.mca.bak`, and it does not end as another
/// format does, as in `r.0.0.mca.snbt`.
pub fn is_region_name(path: &Path) -> bool {
    let name = lowercase_name(path);
    let is_extension = |part: &str| {
        let rest = part.strip_prefix("mca").or_else(|| part.strip_prefix("mcr"));
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    name.split('.').skip(1).any(is_extension)
        && ![".snbt", ".json", ".nbt", ".dat"].iter().any(|other| name.ends_with(other))
}

/// The first chunk of the region named `r.X.Z.…`.
pub(crate) fn origin_in_name(path: &Path) -> Option<ChunkPos> {
    let name = lowercase_name(path);
    // A copy's name goes on after the number, as in `r.1.0(1).mca`.
    let number = |part: &str| part.split(|c: char| c != '-' && !c.is_ascii_digit()).next()?.parse::<i32>().ok();
    let mut coordinates = name.strip_prefix("r.")?.split('.').map(|part| number(part)?.checked_mul(32));
    Some(ChunkPos::new(coordinates.next()??, coordinates.next()??))
}
