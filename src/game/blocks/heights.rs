//! Blocks counted at each height.

use hashbrown::HashMap;

use super::cells::Cells;
use super::pattern::Fit;
use super::volume::Volume;
use super::{BlockFilter, BlockState, Blocks};
use crate::error::Result;

/// Counts at sixteen heights, from a multiple of 16 up.
pub(crate) type Slab = [u64; 16];

impl<'a> Blocks<'a> {
    /// Calls `each` with states, heights and their counts; a state may come several times at one height.
    pub fn count_by_y(&self, filter: &BlockFilter, mut each: impl FnMut(BlockState<'a>, i64, u64)) -> Result<()> {
        self.count_in_slabs(filter, |state, bottom, slab| {
            (bottom..).zip(slab).filter(|&(_, count)| count > 0).for_each(|(y, count)| each(state, y, count));
        })
    }

    /// Calls `each` with states, the bottoms of slabs and the counts in them.
    pub(crate) fn count_in_slabs(
        &self,
        filter: &BlockFilter,
        mut each: impl FnMut(BlockState<'a>, i64, Slab),
    ) -> Result<()> {
        let mut rows = Vec::new();
        for volume in &self.volumes {
            let (states, bottom) = (&self.states[volume.palette.clone()], volume.shape.origin[1]);
            let fits = |state: &BlockState<'_>| filter.fit(state) == Fit::Yes;
            match (&volume.cells, states) {
                (Cells::Uniform, [only]) if fits(only) => each(*only, bottom, [256; 16]),
                (Cells::Uniform, [_]) => {}
                (Cells::Packed(packed), _) if volume.shape.is_section() && packed.is_surely_below(states.len()) => {
                    rows.resize(states.iter().rposition(fits).map_or(0, |last| last + 1), [0; 16]);
                    if !rows.is_empty() {
                        packed.count_by_height(&mut rows);
                    }
                    let found = states.iter().zip(&rows).filter(|&(state, row)| *row != [0; 16] && fits(state));
                    found.for_each(|(state, row)| each(*state, bottom, row.map(u64::from)));
                }
                _ => self.count_cell_by_cell(volume, filter, &mut each)?,
            }
        }
        Ok(())
    }

    fn count_cell_by_cell(
        &self,
        volume: &Volume<'_>,
        filter: &BlockFilter,
        each: &mut impl FnMut(BlockState<'a>, i64, Slab),
    ) -> Result<()> {
        let (shape, palette) = (volume.shape, self.palette(volume));
        let faster_than_y = shape.order.iter().skip_while(|&&axis| axis != 1).skip(1);
        let stride = faster_than_y.map(|&axis| shape.size[axis]).fold(1, u32::saturating_mul) as usize;
        let ([wide, high, long], mut slabs) = (shape.scale.map(i64::from), HashMap::<(u32, i64), Slab>::new());
        // Runs of one state at one height are the rule, and each costs one lookup.
        let (mut runs, mut run, mut length) = (HashMap::<(u32, u32), u64>::new(), (0, 0), 0);
        let (mut layer, mut end_of_layer) = (0, 0);
        self.cells_in(volume, filter, |cell, index| {
            if cell >= end_of_layer {
                (layer, end_of_layer) = ((cell / stride) as u32 % shape.size[1], (cell / stride + 1) * stride);
            }
            if run != (index, layer) {
                *runs.entry(run).or_default() += length;
                (run, length) = ((index, layer), 0);
            }
            length += 1;
            Ok(())
        })?;
        *runs.entry(run).or_default() += length;
        for ((index, layer), count) in runs.into_iter().filter(|&(_, count)| count > 0) {
            let bottom = shape.origin[1] + i64::from(layer) * high;
            for y in bottom..bottom + high {
                slabs.entry((index, y & !15)).or_default()[(y & 15) as usize] += count * (wide * long) as u64;
            }
        }
        for ((index, bottom), slab) in slabs {
            each(palette.get(index).ok_or_else(|| volume.past_palette(index))?, bottom, slab);
        }
        Ok(())
    }
}
