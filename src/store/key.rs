//! What names a record in its store, and which records a walk wants.

use std::fmt;
use std::ops::Range;

use crate::error::Error;
use crate::game::position::{CELLS, ChunkPos};

/// Which record of a file is meant. It displays as it stands after the colon of a location.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RecordKey {
    /// The file is one record.
    Whole,
    /// A chunk of a region.
    Chunk(ChunkPos),
}

impl RecordKey {
    /// The chunk that the record belongs to.
    pub fn chunk(&self) -> Option<ChunkPos> {
        match self {
            Self::Whole => None,
            Self::Chunk(chunk) => Some(*chunk),
        }
    }

    pub(crate) fn blame(&self, error: Error) -> Error {
        if *self == Self::Whole { error } else { error.in_record(self, self.chunk().map(|chunk| (chunk.x, chunk.z))) }
    }
}

impl fmt::Display for RecordKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole => Ok(()),
            Self::Chunk(chunk) => chunk.fmt(f),
        }
    }
}

/// Which records to take.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub chunk: Option<ChunkPos>,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.chunk.is_none()
    }

    /// Whether the region that starts at `origin` can have a wanted chunk.
    pub fn touches_region(&self, origin: ChunkPos) -> bool {
        self.chunk.is_none_or(|chunk| chunk.origin() == origin)
    }

    /// The cells of such a region that are wanted.
    pub fn cells(&self) -> Range<usize> {
        self.chunk.map_or(0..CELLS, |chunk| chunk.cell()..chunk.cell() + 1)
    }
}
