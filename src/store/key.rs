//! What names a record in its store, and which records a walk wants.

use std::fmt;
use std::ops::Range;

use crate::error::Error;
use crate::game::folders::is_dimension;
use crate::game::position::{Area, CELLS, ChunkPos};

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

/// Which records to take, and which of the things in them. Each part that is set narrows it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub chunk: Option<ChunkPos>,
    pub area: Option<Area>,
    /// As `dimension_named` gives it.
    pub dimension: Option<String>,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.takes_every_chunk() && self.dimension.is_none()
    }

    /// Whether a dimension that is taken is taken whole.
    pub fn takes_every_chunk(&self) -> bool {
        self.chunk.is_none() && self.area.is_none()
    }

    pub fn takes_chunk(&self, chunk: ChunkPos) -> bool {
        self.chunk.is_none_or(|only| only == chunk) && self.area.is_none_or(|area| area.touches(chunk))
    }

    pub fn takes_dimension(&self, dimension: &str) -> bool {
        self.dimension.as_ref().is_none_or(|typed| is_dimension(dimension, typed))
    }

    /// Whether the region that starts at `origin` can have a wanted chunk.
    pub fn touches_region(&self, origin: ChunkPos) -> bool {
        self.chunk.is_none_or(|chunk| chunk.origin() == origin)
            && self.area.is_none_or(|area| area.overlaps(&Area::of_chunks(origin, origin.at_cell(CELLS - 1))))
    }

    /// The wanted cells of such a region, as ascending runs.
    pub fn cells(&self, origin: ChunkPos) -> Vec<Range<usize>> {
        let run = |cells| std::iter::once(cells).collect();
        match (self.chunk, self.area) {
            (None, None) => run(0..CELLS),
            (Some(chunk), _) if self.takes_chunk(chunk) => run(chunk.cell()..chunk.cell() + 1),
            _ => {
                let mut runs: Vec<Range<usize>> = Vec::new();
                for cell in (0..CELLS).filter(|&cell| self.takes_chunk(origin.at_cell(cell))) {
                    match runs.last_mut().filter(|run| run.end == cell) {
                        Some(run) => run.end += 1,
                        None => runs.push(cell..cell + 1),
                    }
                }
                runs
            }
        }
    }
}
