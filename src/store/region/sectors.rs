//! Faults in how sectors are given out. They leave a chunk readable until the game next writes.

use super::prefix::Prefix;
use super::read::LoadedChunk;
use super::{CELLS, ChunkPos, MOST_SECTORS, Region, Sectors};

impl LoadedChunk {
    /// How many sectors the chunk has, if that is too few.
    pub(crate) fn too_few_sectors(self) -> Option<usize> {
        Some(self.place.count).filter(|&count| count < self.prefix.sectors() && count != MOST_SECTORS)
    }
}

impl Region {
    /// Another chunk with which this one shares a sector.
    pub(crate) fn sharer(&self, cell: usize) -> Option<ChunkPos> {
        self.sharers.get_or_init(|| self.find_sharers())[cell].map(|other| self.position(other.into()))
    }

    fn find_sharers(&self) -> Vec<Option<u16>> {
        let span = |cell: usize| {
            let Sectors { first, count } = self.place(cell);
            let long = (count == MOST_SECTORS).then(|| self.prefix(cell).ok()).flatten().map_or(0, Prefix::sectors);
            (first, first + count.max(long), cell)
        };
        let in_file = |first: usize| first >= 2 && ((first * super::SECTOR) as u64) < self.storage.len();
        let mut spans: Vec<_> =
            self.cells(0..CELLS).map(span).filter(|&(first, end, _)| in_file(first) && end > first).collect();
        spans.sort_unstable();
        let mut sharers = vec![None; CELLS];
        let (mut furthest_end, mut furthest) = (0, 0);
        for (first, end, cell) in spans {
            if first < furthest_end {
                sharers[cell] = Some(furthest as u16);
                sharers[furthest].get_or_insert(cell as u16);
            }
            if end > furthest_end {
                (furthest_end, furthest) = (end, cell);
            }
        }
        sharers
    }
}
