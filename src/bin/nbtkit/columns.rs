//! Lines up tab-separated columns, for a terminal.

use unicode_width::UnicodeWidthChar;

use crate::highlight::RESET;

/// A wider cell pushes the rest of its own line aside, and no other line.
const WIDEST: usize = 120;

const CLIPPED: usize = 60;

/// Columns only widen, so that lines which are printed later still fit those before.
#[derive(Default)]
pub struct Columns {
    widths: Vec<usize>,
}

/// Each character with its offset and the room that it takes, which for a colour code is none.
fn measured(cell: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut is_in_code = false;
    cell.char_indices().map(move |(at, c)| {
        let is_code = is_in_code || c == '\u{1b}';
        is_in_code = is_code && c != 'm';
        (at, if is_code { 0 } else { c.width().unwrap_or(0) })
    })
}

fn width(cell: &str) -> usize {
    measured(cell).map(|(_, width)| width).sum()
}

/// The cell, cut short if it is long.
pub fn clipped(cell: &str) -> String {
    let mut room = CLIPPED;
    let is_past = |&(_, width): &(usize, usize)| {
        room.checked_sub(width).inspect(|&left| room = left).is_none_or(|left| left == 0)
    };
    match measured(cell).find(is_past).filter(|_| width(cell) > CLIPPED) {
        Some((end, _)) => format!("{}{}…", &cell[..end], if cell.contains('\u{1b}') { RESET } else { "" }),
        None => cell.to_owned(),
    }
}

impl Columns {
    pub fn align(&mut self, text: &str) -> String {
        // A line that starts with a tab is indented text.
        fn split(line: &str) -> Option<(&str, &str)> {
            line.rsplit_once('\t').filter(|_| !line.starts_with('\t'))
        }
        for (cells, _) in text.lines().filter_map(split) {
            for (column, width) in cells.split('\t').map(width).enumerate() {
                self.widths.resize(self.widths.len().max(column + 1), 0);
                self.widths[column] = self.widths[column].max(if width > WIDEST { 0 } else { width });
            }
        }
        let mut aligned = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            let Some((cells, last)) = split(line) else {
                aligned += line;
                continue;
            };
            for (cell, widest) in cells.split('\t').zip(&self.widths) {
                aligned += cell;
                aligned.extend(std::iter::repeat_n(' ', widest.saturating_sub(width(cell)) + 2));
            }
            aligned += last;
        }
        aligned
    }
}

#[test]
fn columns_line_up_across_colours_wide_characters_and_calls() {
    let mut columns = Columns::default();
    assert_eq!(columns.align("\u{1b}[1ma\u{1b}[0m\tb\n猫猫\tc\ntext\n"), "\u{1b}[1ma\u{1b}[0m     b\n猫猫  c\ntext\n");
    assert_eq!(columns.align("d\te\n\tindented\n"), "d     e\n\tindented\n");
    assert_eq!(clipped(&"x".repeat(CLIPPED)), "x".repeat(CLIPPED));
    assert_eq!(clipped(&"x".repeat(CLIPPED + 1)), "x".repeat(CLIPPED - 1) + "…");
}
