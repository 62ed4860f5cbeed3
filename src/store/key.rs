//! What names a record in its store, and which records a walk wants.

use std::fmt;
use std::ops::Range;

use crate::error::Error;
use crate::game::bedrock::{Content, DatabaseKey};
use crate::game::folders::{OVERWORLD, is_dimension};
use crate::game::position::{Area, CELLS, ChunkPos};

/// Which record of a file is meant. It displays as it stands after the colon of a location.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RecordKey {
    /// The file is one record.
    Whole,
    /// A chunk of a region.
    Chunk(ChunkPos),
    /// A record of a Bedrock world's database.
    Database(DatabaseKey),
}

impl RecordKey {
    /// The chunk that the record belongs to.
    pub fn chunk(&self) -> Option<ChunkPos> {
        match self {
            Self::Whole => None,
            Self::Chunk(chunk) => Some(*chunk),
            Self::Database(key) => key.chunk(),
        }
    }

    pub(crate) fn in_database(&self) -> Option<&DatabaseKey> {
        if let Self::Database(key) = self { Some(key) } else { None }
    }

    /// Whether the record is meant to be NBT and nothing else.
    pub(crate) fn is_document(&self) -> bool {
        self.in_database().is_none_or(|key| key.content() == Content::Roots)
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
            Self::Database(key) => key.fmt(f),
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
    /// Patterns for the keys of a database, of which one must match.
    pub keys: Vec<String>,
    pub wanted: Wanted,
    /// Whether the job holds each result to the area and the dimension, and so wants the files and
    /// records that belong to no chunk too.
    pub places_results: bool,
}

/// What a job wants of a store that holds more than documents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Wanted {
    #[default]
    Documents,
    Blocks,
    Everything,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.takes_every_chunk() && self.dimension.is_none() && self.keys.is_empty()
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

    /// For a store that has several dimensions, and records of none.
    pub fn takes_record(&self, dimension: Option<&str>, chunk: Option<ChunkPos>) -> bool {
        match dimension.zip(chunk) {
            Some((dimension, chunk)) => self.takes_chunk(chunk) && self.takes_dimension(dimension),
            None if self.places_results => self.chunk.is_none(),
            None => self.takes_every_chunk() && self.takes_dimension(OVERWORLD),
        }
    }

    /// Whether it names one record of a database.
    pub fn is_one_key(&self) -> bool {
        matches!(&self.keys[..], [key] if !key.contains('*'))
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
