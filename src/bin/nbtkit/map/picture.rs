//! Lays out one dimension: its cells, their coordinates and the legend.

use std::collections::HashMap;

use super::Chunks;
use super::axis::{Axis, CUT, MOST_CELLS};
use super::canvas::{Canvas, Colour, LETTER_HEIGHT, LETTER_WIDTH};
use super::legend::Legend;

const PAPER: Colour = [255; 3];
const INK: Colour = [36, 41, 47];
const FAINT: Colour = [110, 119, 129];
const GRID: Colour = [234, 237, 240];
const CUT_OUT: Colour = [221, 235, 250];

const MARGIN: usize = 16;
const TICK: usize = 6;
const LINE: usize = LETTER_HEIGHT + 10;
const LARGEST_CELL: usize = 32;
const LONGEST_TITLE: usize = 80;

fn text_width(text: &str) -> usize {
    text.chars().count() * LETTER_WIDTH
}

/// Each tick's offset in pixels, with its label, where that has `room`.
fn labels(axis: &Axis, cell: usize, room: usize) -> Vec<(usize, String)> {
    let mut ticks = axis.ticks(room.div_ceil(cell));
    ticks.dedup_by(|next, kept| (next.0 - kept.0) * cell < room);
    ticks.into_iter().map(|(at, block)| (at * cell, block.to_string())).collect()
}

pub fn draw(dimension: &str, chunks: &Chunks, legend: &Legend) -> Canvas {
    let [x, z] = Axis::fit([chunks.keys().map(|it| it.x).collect(), chunks.keys().map(|it| it.z).collect()]);
    let cell = (2 * MOST_CELLS / x.cells.max(z.cells).max(1)).clamp(2, LARGEST_CELL);
    let [width, height] = [x.cells * cell, z.cells * cell];
    let widest = |axis: &Axis| axis.ticks(1).iter().map(|(_, block)| text_width(&block.to_string())).max().unwrap_or(0);
    let (across, down) = (labels(&x, cell, widest(&x) + 2 * LETTER_WIDTH), labels(&z, cell, 2 * LINE));

    let title: String = dimension.chars().take(LONGEST_TITLE).collect();
    let mut notes = vec!["X across, Z down, in blocks".to_owned()];
    notes.push(match 1u64 << x.shift {
        1 => "a cell is a chunk".into(),
        side => format!("a cell is {side} by {side} chunks, {}", legend.merging),
    });
    notes.extend((x.runs.len().max(z.runs.len()) > 1).then(|| "a blue band is empty land, cut out".into()));
    let [left, top] = [MARGIN + widest(&z) + 2 * TICK, MARGIN + 2 * LINE + 2 * TICK];
    let last_label = across.last().map_or(0, |(at, label)| at + text_width(label));
    let legend_left = left + width.max(last_label) + 2 * MARGIN;
    let entries = legend.entries().map(|(_, label)| LINE + text_width(label));
    let legend_right = legend_left + entries.fold(text_width(&legend.heading), usize::max);
    let notes_top = top + height.max(LINE * (legend.entries().count() + 1)) + MARGIN;
    let right = notes.iter().chain([&title]).map(|text| MARGIN + text_width(text)).fold(legend_right, usize::max);
    let mut canvas = Canvas::new([right + MARGIN, notes_top + notes.len() * LINE + TICK], PAPER);

    canvas.write([MARGIN; 2], &title, INK);
    canvas.fill([left - 1, top - 1], [width + 2, height + 2], FAINT);
    canvas.fill([left, top], [width, height], PAPER);
    for (at, label) in &across {
        canvas.fill([left + at, top], [1, height], GRID);
        canvas.fill([left + at, top - TICK], [1, TICK], INK);
        canvas.write([left + at, top - LINE], label, INK);
    }
    for (at, label) in &down {
        canvas.fill([left, top + at], [width, 1], GRID);
        canvas.fill([left - TICK, top + at], [TICK, 1], INK);
        canvas.write([left - 2 * TICK - text_width(label), top + at - LETTER_HEIGHT / 2], label, INK);
    }
    // A band leaves a cell free on each side.
    let cuts = |axis: &Axis| Vec::from_iter(axis.runs.iter().skip(1).map(|run| (run.first_cell + 1 - CUT) * cell));
    cuts(&x).into_iter().for_each(|at| canvas.fill([left + at, top], [(CUT - 2) * cell, height], CUT_OUT));
    cuts(&z).into_iter().for_each(|at| canvas.fill([left, top + at], [width, (CUT - 2) * cell], CUT_OUT));

    let mut cells = HashMap::<_, Option<f64>>::new();
    for (chunk, value) in chunks {
        let largest = cells.entry([x.cell(chunk.x), z.cell(chunk.z)]).or_default();
        *largest = largest.iter().chain(value).copied().reduce(f64::max);
    }
    let side = cell - usize::from(cell >= 8);
    for ([column, row], value) in cells {
        canvas.fill([left + column * cell, top + row * cell], [side; 2], legend.colour(value));
    }

    canvas.write([legend_left, top], &legend.heading, INK);
    for ((colour, label), y) in legend.entries().zip((top + LINE..).step_by(LINE)) {
        canvas.fill([legend_left, y], [LETTER_HEIGHT; 2], colour);
        canvas.write([legend_left + LINE, y], label, INK);
    }
    notes.iter().zip((notes_top..).step_by(LINE)).for_each(|(note, y)| canvas.write([MARGIN, y], note, FAINT));
    canvas
}
