//! The space, commas and comments between the items of one container, as items go and come.

use std::ops::Range;

use super::habits::{Habits, Surroundings, last_line, line_end};
use crate::snbt::Outline;

/// What surrounds one item.
struct Row<'t> {
    /// From the end of the row before: blank lines and comments, then the indent or a space.
    before: &'t str,
    /// What lies between the item and its comma, if it has one.
    to_comma: Option<&'t str>,
    /// The rest of the line with its end, if no item follows on it.
    after: &'t str,
    starts_line: bool,
}

/// The end of the last item that was written, whose comma may yet have to go.
struct Ending<'t> {
    at: usize,
    to_comma: Option<&'t str>,
}

pub(super) struct Rows<'t> {
    text: &'t str,
    habits: &'t Habits<'t>,
    inside: Range<usize>,
    pub items: &'t [Outline],
    /// Where the container's inside starts in the output.
    out_start: usize,
    /// What came before an item that is gone, for the next one on its line: the space, and whether
    /// the line starts there.
    inherited: Option<(&'t str, bool)>,
    /// The comments above the first item, while new items go in front of them.
    held_back: &'t str,
    last: Option<Ending<'t>>,
}

/// Splits a gap after its first line end. Without one, all of it is the second part.
fn split_first_line(gap: &str) -> (&str, &str) {
    gap.split_at(gap.find(['\r', '\n']).map_or(0, |at| at + line_end(&gap[at..]).map_or(0, str::len)))
}

fn has_comment(gap: &str) -> bool {
    !gap.trim_ascii().is_empty()
}

impl<'t> Rows<'t> {
    pub fn new(
        text: &'t str,
        habits: &'t Habits<'t>,
        inside: Range<usize>,
        items: &'t [Outline],
        out_start: usize,
    ) -> Self {
        Self { text, habits, inside, items, out_start, inherited: None, held_back: "", last: None }
    }

    /// What lies between the bracket or the comma before an item, and the item. After the last item,
    /// what lies before the closing bracket.
    fn gap_before(&self, row: usize) -> &'t str {
        let after = |item: &Outline| item.comma(self.text).map_or(item.end(), |comma| comma + 1);
        let start = row.checked_sub(1).map_or(self.inside.start, |previous| after(&self.items[previous]));
        &self.text[start..self.items.get(row).map_or(self.inside.end, Outline::label)]
    }

    fn row(&self, row: usize) -> Row<'t> {
        let (item, (line_before, before)) = (&self.items[row], split_first_line(self.gap_before(row)));
        let (before, starts_line) = self.inherited.unwrap_or((before, !line_before.is_empty()));
        let to_comma = item.comma(self.text).map(|comma| &self.text[item.end()..comma]);
        Row { before, to_comma, after: split_first_line(self.gap_before(row + 1)).0, starts_line }
    }

    pub fn place<'p>(&self, row: usize, outer: Surroundings<'p>) -> Surroundings<'p>
    where
        't: 'p,
    {
        let Row { before, starts_line, after, .. } = self.row(row);
        let newline = line_end(after).unwrap_or(outer.newline);
        let indent = if starts_line { last_line(before).1 } else { outer.indent };
        Surroundings {
            indent,
            newline,
            has_own_line: starts_line,
            in_array: self.text[..self.inside.start].ends_with(';'),
        }
    }

    /// The rest of the opening bracket's line goes before whatever becomes of the first item.
    fn open(&self, out: &mut String, row: usize) {
        if row == 0 {
            out.push_str(split_first_line(self.gap_before(0)).0);
        }
    }

    /// Leaves out an item, with its line if nothing else is on it. Comments around it stay.
    pub fn drop(&mut self, out: &mut String, row: usize) {
        self.open(out, row);
        let Row { before, to_comma, after, starts_line } = self.row(row);
        let (above, space) = last_line(before);
        out.push_str(above);
        self.inherited = after.is_empty().then_some((space, starts_line));
        let mut starts_line = starts_line;
        if let Some(comments) = to_comma.filter(|gap| has_comment(gap)) {
            let lines = last_line(comments).0;
            out.push_str(if starts_line { split_first_line(lines).1 } else { lines });
            starts_line = true;
            self.inherited = self.inherited.map(|_| (last_line(comments).1, true));
        }
        if !starts_line {
            out.push_str(after);
        }
    }

    /// Writes what comes before an item that stays, or before the new ones in front of it.
    pub fn begin(&mut self, out: &mut String, row: usize, has_new_in_front: bool) {
        self.open(out, row);
        let Row { before, starts_line, .. } = self.row(row);
        let (above, space) = last_line(before);
        if has_new_in_front && starts_line && self.joint(row).1.is_some() {
            self.held_back = above;
        } else {
            out.push_str(above);
        }
        out.push_str(space);
    }

    /// How the items around one are joined: the comma, the line end if there is one, and the space.
    fn joint(&self, row: usize) -> (&'t str, Option<&'t str>, &'t str) {
        let own = self.row(row);
        let (comma, gap) = match self.items.len() {
            1 if own.starts_line => (self.habits.line_comma, self.gap_before(0)),
            1 => return (self.habits.inline_joint, None, ""),
            len => {
                let left = row.min(len - 2);
                let (item, gap) = (&self.items[left], self.gap_before(left + 1));
                let whole = &self.text[item.end()..self.items[left + 1].label()];
                if line_end(gap).is_none() && !has_comment(&whole[..whole.len() - gap.len() - 1]) {
                    return (whole, None, "");
                }
                (if item.comma(self.text).is_some() { "," } else { "" }, whole)
            }
        };
        let indent = last_line(if own.starts_line { own.before } else { gap }).1;
        (comma, line_end(own.after).or(line_end(gap)), if indent.contains(',') { "" } else { indent })
    }

    /// Writes what parts a new item from its neighbour. `is_item_next` if that is the old item.
    pub fn join(&mut self, out: &mut String, row: usize, is_item_next: bool) {
        let (comma, newline, indent) = self.joint(row);
        let comments = if is_item_next { std::mem::take(&mut self.held_back) } else { "" };
        out.extend([comma, newline.unwrap_or_default(), comments, indent]);
    }

    /// Writes what comes after an item that stays.
    pub fn end(&mut self, out: &mut String, row: usize) {
        let Row { to_comma, after, .. } = self.row(row);
        self.last = Some(Ending { at: out.len(), to_comma });
        out.extend([to_comma.unwrap_or_default(), to_comma.map_or("", |_| ","), after]);
        self.inherited = None;
    }

    /// Writes what comes before the closing bracket. The last item has a comma only if it had one.
    pub fn finish(self, out: &mut String) {
        out.push_str(split_first_line(self.gap_before(self.items.len())).1);
        let ends_with_comma = self.items.last().and_then(|item| item.comma(self.text)).is_some();
        match self.last {
            Some(Ending { at, to_comma: Some(gap) }) if !ends_with_comma => {
                out.replace_range(at + if has_comment(gap) { gap.len() } else { 0 }..=at + gap.len(), "");
            }
            None if !has_comment(&out[self.out_start..]) => {
                let is_array = out[..self.out_start].ends_with(';');
                out.replace_range(self.out_start.., if is_array { "" } else { self.habits.empty });
            }
            _ => {}
        }
    }
}
