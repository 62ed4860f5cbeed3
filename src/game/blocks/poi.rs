//! Points of interest, which the game keeps beside the terrain and does not check against it.

use std::collections::BTreeMap;

use super::repack::Change;
use super::schematics::triple;
use crate::error::Result;
use crate::node::AsNode;
use crate::tag::{NbtCompound, NbtTag};
use crate::view::NbtRef;

/// The blocks of a chunk that changed: by section, a bit for each that has another name now.
#[derive(Default)]
pub(crate) struct ChangedSections(BTreeMap<i64, Box<[u16; 256]>>);

fn row([_, y, z]: [i64; 3]) -> usize {
    ((y & 15) * 16 + (z & 15)) as usize
}

impl ChangedSections {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, change: &Change<'_>) -> Result<()> {
        // Numeric ids ended before there were poi.
        if change.target.numeric().is_some() {
            return Ok(());
        }
        let shape = change.volume.shape;
        let renamed: Vec<_> = (0..change.palette.len() as u32).map(|index| u16::from(change.renames(index))).collect();
        let rows = self.0.entry(shape.origin[1] >> 4).or_insert_with(|| Box::new([0; 256]));
        change.volume.cells.try_for_each(shape.len(), |cell, index| {
            rows[cell / 16] |= renamed[index as usize] << (cell % 16);
            Ok(())
        })
    }

    /// The chunk of poi without the records of renamed blocks, and with the changed sections marked for
    /// the game to scan again. `None` if it needs no change.
    pub fn follow(&self, poi: NbtRef<'_>) -> Result<Option<NbtCompound>> {
        let mut root = NbtCompound::try_from(poi.to_tag()?)?;
        // Before 1.16 everything was one level down.
        let data = if root.contains_key("Data") { root.get_compound_mut("Data")? } else { &mut root };
        let (Ok(sections), mut has_changed) = (data.get_compound_mut("Sections"), false) else { return Ok(None) };
        for (y, section) in sections.iter_mut() {
            let (Some(rows), Some(section)) = (y.parse().ok().and_then(|y| self.0.get(&y)), section.as_compound_mut())
            else {
                continue;
            };
            has_changed |= section.set("Valid", NbtTag::Byte(0)) != Some(NbtTag::Byte(0));
            let Ok(records) = section.get_list_mut("Records") else { continue };
            let before = records.len();
            records.retain(|record| {
                record
                    .get("pos")
                    .and_then(|pos| triple(pos.as_node()))
                    .is_none_or(|pos| rows[row(pos)] >> (pos[0] & 15) & 1 == 0)
            });
            has_changed |= records.len() != before;
        }
        Ok(has_changed.then_some(root))
    }
}
