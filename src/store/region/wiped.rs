//! Terrain whose location table is blank while its sectors still hold chunks.
//!
//! The game empties the table of entities and poi itself, but never that of terrain.

use std::collections::BTreeMap;
use std::path::Path;

use super::{CELLS, Header, Region, SECTOR, Sectors};
use crate::error::{Error, Reason, Result};
use crate::file::{NbtReadOptions, Reader};
use crate::game::chunk::{last_update, terrain_position};
use crate::game::folders::{BESIDE_TERRAIN, name_of};

/// As the last timestamp, this says that a blank table is meant. A chunk store leaves stale sectors under one.
pub(super) const MEANT_TO_BE_BLANK: u32 = 0x6E62;

impl Region {
    pub(super) fn has_unexplained_blank_table(&self) -> bool {
        self.cells(0..CELLS).next().is_none() && self.header.timestamps[CELLS - 1].get() != MEANT_TO_BE_BLANK
    }

    pub(super) fn refuse_if_wiped(self) -> Result<Self> {
        let folder = self.path.as_deref().and_then(Path::parent).map(name_of);
        if !self.has_unexplained_blank_table() || BESIDE_TERRAIN.contains(&folder.unwrap_or_default()) {
            return Ok(self);
        }
        let lost = self.terrain_in_sectors();
        // A server writes a new region's first chunk before it lists it.
        if lost.is_empty() || self.has_changed() {
            return Ok(self);
        }
        let why = format!("the region's location table is wiped, though its sectors hold {} chunks", lost.len());
        Err(self.blame(None, Error::malformed(why).because(Reason::WipedTable)))
    }

    /// Opens a wiped region with a table that lists the newest copy of each chunk in its sectors.
    pub(crate) fn open_rebuilt(path: &Path) -> Result<Self> {
        let mut region = Self::open_unchecked(path)?;
        for (cell, (_, place)) in region.terrain_in_sectors() {
            region.header.places[cell].set(place.entry());
        }
        Ok(Self { is_rebuilt: true, ..region })
    }

    /// By cell: when the chunk was saved, and where it is.
    fn terrain_in_sectors(&self) -> BTreeMap<usize, (Option<i64>, Sectors)> {
        let (mut reader, mut found) = (Reader::new(NbtReadOptions::any()), BTreeMap::new());
        let mut first = size_of::<Header>() / SECTOR;
        while ((first * SECTOR) as u64) < self.storage.len().min((SECTOR as u64) << 24) {
            let mut place = Sectors { first, count: 1 };
            if let Some((chunk, prefix)) = self.read_unlisted(place, &mut reader)
                && let Ok(root) = chunk.root()
                && let Some(position) = terrain_position(root)
                && self.origin.is_none_or(|origin| origin == position.origin())
            {
                place.count = prefix.sectors();
                let newest = found.entry(position.cell()).or_insert((None, place));
                if last_update(root) >= newest.0 {
                    *newest = (last_update(root), place);
                }
            }
            first += place.count;
        }
        found
    }
}
