//! The totals of `get` and `find` for each chunk.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use nbtkit::Result;
use nbtkit::region::ChunkPos;
use nbtkit::world::{Area, Location, Position, Visit};

use crate::console::Console;
use crate::map::Map;
use crate::results::{Measure, Total};

/// The results of one document.
pub struct Share {
    pub total: Total,
    location: Location,
    dimension: String,
    position: Option<Position>,
}

impl Share {
    /// `position` is that of the first result that has one.
    pub fn new(visit: &Visit<'_>, total: Total, position: Option<Position>) -> Self {
        let (location, dimension) = (visit.location(), visit.dimension().to_owned());
        let middle = |chunk| {
            let [[x, _, z], _] = Area::of_chunks(chunk, chunk).corners();
            Position { dimension: dimension.clone(), block: [x + 8, 64, z + 8] }
        };
        Self { total, position: position.or_else(|| location.chunk.map(middle)), location, dimension }
    }

    /// A player's file counts for the chunk in which the player stands.
    pub fn draw(&self, map: &mut Map, measure: Measure) {
        let place = match (self.location.chunk, &self.position) {
            (Some(chunk), _) => Some((&self.dimension, chunk)),
            (None, Some(at)) => ChunkPos::of_block(at.block).map(|chunk| (&at.dimension, chunk)),
            (None, None) => None,
        };
        place.into_iter().for_each(|(dimension, chunk)| map.add(dimension, chunk, self.total.size(measure)));
    }
}

/// A row for each chunk, in which its terrain, entities and poi are one, and for each other document.
#[derive(Default)]
pub struct ByChunk {
    /// With the size of the largest share, whose location and position the row has.
    rows: Vec<(Share, f64)>,
    /// The folder above a region's own tells one world from another.
    numbers: HashMap<(Option<PathBuf>, String, ChunkPos), usize>,
}

impl ByChunk {
    pub fn add(&mut self, share: Share, measure: Measure) {
        let (size, next) = (share.total.size(measure), self.rows.len());
        let home = share.location.file.ancestors().nth(2).map(Path::to_owned);
        let number = share
            .location
            .chunk
            .map(|chunk| *self.numbers.entry((home, share.dimension.clone(), chunk)).or_insert(next));
        let Some((row, largest)) = number.and_then(|number| self.rows.get_mut(number)) else {
            return self.rows.push((share, size));
        };
        row.total.add(share.total);
        if size > *largest {
            (*row, *largest) = (Share { total: row.total, ..share }, size);
        }
    }

    pub fn print(mut self, console: &Console, measure: Measure) -> Result<()> {
        self.rows.sort_by(|(a, _), (b, _)| b.total.compare(&a.total, measure));
        self.rows.iter().try_for_each(|(row, _)| {
            console.line(|line| {
                row.total.write(line.field(measure.name())?, console.look, measure)?;
                line.location(&row.location)?.position(row.position.as_ref()).map(drop)
            })
        })
    }
}
