//! Fits chunk coordinates of any spread into a bounded row of cells.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// The most cells along one side of a picture.
pub const MOST_CELLS: usize = 512;

/// A longer stretch of cells without a chunk is cut out.
const LONGEST_VOID: i64 = 64;

/// The cells that stand for a cut.
pub const CUT: usize = 6;

/// Cells that follow each other in the world too.
pub struct Run {
    /// In units of a cell, from the world's origin.
    pub span: RangeInclusive<i64>,
    pub first_cell: usize,
}

pub struct Axis {
    pub runs: Vec<Run>,
    pub cells: usize,
    /// A cell is 2 to this power chunks wide.
    pub shift: u32,
}

impl Axis {
    /// Both axes, at the finest scale at which they fit.
    pub fn fit(coordinates: [BTreeSet<i32>; 2]) -> [Self; 2] {
        let at = |shift| coordinates.each_ref().map(|coordinates| Self::new(coordinates, shift));
        (0..i32::BITS)
            .map(at)
            .find(|axes| axes.iter().all(|axis| axis.cells <= MOST_CELLS))
            .unwrap_or_else(|| at(i32::BITS))
    }

    fn new(coordinates: &BTreeSet<i32>, shift: u32) -> Self {
        let (mut runs, mut cells) = (Vec::<Run>::new(), 0);
        for unit in coordinates.iter().map(|&chunk| i64::from(chunk) >> shift) {
            match runs.last_mut().filter(|run| unit - run.span.end() <= LONGEST_VOID) {
                Some(run) => {
                    cells += (unit - run.span.end()) as usize;
                    run.span = *run.span.start()..=unit;
                }
                None => {
                    let first_cell = if cells == 0 { 0 } else { cells + CUT };
                    runs.push(Run { span: unit..=unit, first_cell });
                    cells = first_cell + 1;
                }
            }
        }
        Self { runs, cells, shift }
    }

    /// The cell of one of the coordinates that the axis was made for.
    pub fn cell(&self, chunk: i32) -> usize {
        let unit = i64::from(chunk) >> self.shift;
        let run = &self.runs[self.runs.partition_point(|run| *run.span.end() < unit)];
        run.first_cell + (unit - run.span.start()) as usize
    }

    /// Cells that start at a round block coordinate, and that coordinate: at least one for each run, and
    /// in a run at least `apart` cells from each other.
    pub fn ticks(&self, apart: usize) -> Vec<(usize, i64)> {
        let step = apart.next_power_of_two() as i64;
        let of_run = |run: &Run| {
            let mut units: Vec<_> = run.span.clone().filter(|unit| unit % step == 0).collect();
            units.extend(units.is_empty().then_some(*run.span.start()));
            Vec::from_iter(
                units
                    .into_iter()
                    .map(|unit| (run.first_cell + (unit - run.span.start()) as usize, 16 * (unit << self.shift))),
            )
        };
        self.runs.iter().flat_map(of_run).collect()
    }
}

#[test]
fn voids_are_cut_out_before_cells_are_merged() {
    let [x, z] = Axis::fit([[-1_875_000, 0, 3, 1_875_000].into(), [i32::MIN, i32::MAX].into()]);
    assert_eq!([-1_875_000, 0, 3, 1_875_000].map(|chunk| x.cell(chunk)), [0, 7, 10, 17]);
    assert_eq!((x.shift, z.cells, x.ticks(4)), (0, 8, vec![(0, -30_000_000), (7, 0), (17, 30_000_000)]));
    let [x, _] = Axis::fit([(-1000..1000).collect(), [0].into()]);
    assert_eq!((x.shift, x.cells, x.cell(-1), x.cell(0)), (2, 500, 249, 250));
}
