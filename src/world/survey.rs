//! Which chunks of a dimension players have spent time in, at two bits a chunk.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::listing::{Entry, Source};
use super::walk::Part;
use super::{Event, Location, Output, Walk};
use crate::error::Result;
use crate::file::Reader;
use crate::path::NbtPath;
use crate::region::{ChunkPos, origin_in_name};
use crate::save::{Stamp, absolute, folder_of};

/// One bit for each chunk of a region, a row for each Z.
pub(super) type Grid = [u32; 32];

pub(super) fn is_set(grid: &Grid, slot: usize) -> bool {
    grid[slot / 32] >> (slot % 32) & 1 == 1
}

/// What the scan of one dimension's terrain found.
#[derive(Default)]
pub(super) struct Survey {
    /// The chunks that reach the threshold, by their region's first chunk.
    pub inhabited: HashMap<ChunkPos, Grid>,
    /// The chunks below it, by their file's absolute path.
    pub below: HashMap<PathBuf, (Grid, Option<Stamp>)>,
}

impl Survey {
    pub fn is_near_inhabited(&self, chunk: ChunkPos, margin: u32) -> bool {
        let around = |center: i32| i64::from(center) - i64::from(margin)..=i64::from(center) + i64::from(margin);
        let (xs, zs) = (around(chunk.x), around(chunk.z));
        let has_one = |(origin, grid): (&ChunkPos, &Grid)| {
            let inside = |range: &RangeInclusive<i64>, first: i32| {
                (range.start() - i64::from(first)).max(0)..=(range.end() - i64::from(first)).min(31)
            };
            let columns = inside(&xs, origin.x).fold(0, |columns, x| columns | 1 << x);
            inside(&zs, origin.z).any(|z| grid[z as usize] & columns != 0)
        };
        let regions_across = u64::from(margin) / 16 + 2;
        if regions_across * regions_across > self.inhabited.len() as u64 {
            return self.inhabited.iter().any(has_one);
        }
        let origins = |range: &RangeInclusive<i64>| {
            (range.start() >> 5..=range.end() >> 5).filter_map(|region| i32::try_from(region << 5).ok())
        };
        origins(&xs)
            .any(|x| origins(&zs).any(|z| self.inhabited.get_key_value(&ChunkPos::new(x, z)).is_some_and(has_one)))
    }
}

/// Whether the file is a region under its own name, and so not a copy such as `r.0.0.mca.bak`.
pub(super) fn is_live(file: &Path) -> bool {
    origin_in_name(file).is_some()
        && file.file_name().is_some_and(|name| name.to_string_lossy().split('.').count() == 4)
        && file.extension().is_some_and(|extension| extension.len() == 3)
}

impl Walk {
    /// Scans the regions in a terrain folder, or one region that stands alone.
    pub(super) fn survey<T>(
        &self,
        terrain: &Path,
        threshold: i64,
        consume: &mut (impl FnMut(Event<T>) -> Result<()> + Send),
    ) -> Result<Survey> {
        let mut walk = self.over([terrain]);
        walk.settings.chunk = None;
        let is_stray =
            |source: &Source| source.folder.is_some() && (!is_live(&source.path) || folder_of(&source.path) != terrain);
        walk.entries.retain(|entry| !matches!(entry, Entry::Source(source) if is_stray(source)));
        let walk = walk.regions_only();
        let time = NbtPath::parse("InhabitedTime")?.for_chunks();
        let work = |reader: &mut Reader, _, source: &Source, part: Part, out: &mut Output<'_, '_, _>| {
            let read = if let Part::Chunks(region, _) = &part { region.stamp } else { None };
            walk.visit_part(reader, source, part, out, |chunk, out| {
                match time.first(chunk.root()).and_then(|time| time.value().integer()) {
                    Some(ticks) => out.send((chunk.location(), ticks >= threshold, read)),
                    None => Ok(()),
                }
            })
        };
        let mut survey = Survey::default();
        let mut note = |event: Event<(Location, bool, Option<Stamp>)>| {
            let (location, is_inhabited, read) = match event.try_retag() {
                Ok(event) => return consume(event),
                Err(item) => item,
            };
            let chunk = location.chunk.unwrap_or_default();
            let grid = if is_inhabited {
                survey.inhabited.entry(chunk.origin()).or_default()
            } else {
                &mut survey.below.entry(absolute(&location.file)).or_insert((Grid::default(), read)).0
            };
            grid[chunk.slot() / 32] |= 1 << (chunk.slot() % 32);
            Ok(())
        };
        walk.run(work, &mut note, &mut |_| None)?;
        Ok(survey)
    }
}
