//! Blocks narrowed to an area.

use super::Blocks;
use super::cells::Cells;
use super::volume::{Shape, Volume};
use crate::error::Result;
use crate::game::position::Area;

/// The cells of a volume that lie wholly in an area. The others count as having no index.
pub(super) struct Clipped<'a> {
    pub stored: Cells<'a>,
    shape: Shape,
    area: Area,
}

/// Whether the box from `least` with these sides is inside.
fn holds(area: Area, least: [i64; 3], sides: [i64; 3]) -> bool {
    area.contains(least) && area.contains([0, 1, 2].map(|axis| least[axis] + sides[axis] - 1))
}

impl Clipped<'_> {
    pub fn has(&self, cell: usize) -> bool {
        cell < self.shape.len() && holds(self.area, self.shape.corner_of(cell), self.shape.scale.map(i64::from))
    }

    pub fn try_for_each<E>(&self, each: &mut dyn FnMut(usize, u32) -> Result<(), E>) -> Result<(), E> {
        if !self.area.overlaps(&Area::between(self.shape.origin, self.shape.end().map(|end| end - 1))) {
            return Ok(());
        }
        self.stored
            .try_for_each(self.shape.len(), |cell, index| if self.has(cell) { each(cell, index) } else { Ok(()) })
    }
}

impl<'a> Cells<'a> {
    /// All the cells, whatever the area.
    pub fn stored(&self) -> &Self {
        if let Self::Clipped(clipped) = self { clipped.stored.stored() } else { self }
    }

    pub fn is_in_area(&self, cell: usize) -> bool {
        if let Self::Clipped(clipped) = self { clipped.has(cell) && clipped.stored.is_in_area(cell) } else { true }
    }
}

impl Blocks<'_> {
    /// Only the blocks in an area, as if the others were not stored. A cell of biomes must lie wholly inside.
    #[must_use]
    pub fn within(mut self, area: Area) -> Self {
        for Volume { shape, cells, .. } in &mut self.volumes {
            if !holds(area, shape.origin, [0, 1, 2].map(|axis| shape.end()[axis] - shape.origin[axis])) {
                let stored = std::mem::replace(cells, Cells::Uniform);
                *cells = Cells::Clipped(Box::new(Clipped { stored, shape: *shape, area }));
            }
        }
        self.areas.push(area);
        self
    }

    /// How often each index occurs in all of a volume, whatever the area.
    pub(super) fn count_stored(&self, volume: &Volume<'_>) -> Result<Vec<u64>> {
        let mut counts = vec![0; self.palette(volume).len()];
        volume.cells.stored().count(volume.shape.len(), &mut counts).map_err(|index| volume.past_palette(index))?;
        Ok(counts)
    }
}
