//! Which chunks of a dimension may go and which must stay, at a few bits a chunk.

use std::collections::HashMap;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::listing::{Entry, Source};
use super::place::Place;
use super::walk::Part;
use super::{Event, Output, Walk};
use crate::error::{Error, ErrorKind, InFile, Result};
use crate::file::Reader;
use crate::game::files::is_live_region;
use crate::game::folders::REGION_FOLDERS;
use crate::game::kept::Kept;
use crate::path::NbtPath;
use crate::region::{ChunkPos, SLOTS, origin_in_name};
use crate::save::{Stamp, absolute, folder_of};

/// One bit for each chunk of a region, a row for each Z.
pub(super) type Grid = [u32; 32];

pub(super) fn is_set(grid: &Grid, slot: usize) -> bool {
    grid[slot / 32] >> (slot % 32) & 1 == 1
}

fn set(grid: &mut Grid, slot: usize) {
    grid[slot / 32] |= 1 << (slot % 32);
}

/// What the scan of one dimension found.
#[derive(Default)]
pub(super) struct Survey {
    /// The chunks that stay with a margin around them, by their region's first chunk: those that reach
    /// the threshold, those whose time is unknown, and those that the game keeps loaded.
    anchors: HashMap<ChunkPos, Grid>,
    /// The chunks below the threshold, by their file's absolute path.
    pub below: HashMap<PathBuf, (Grid, Option<Stamp>)>,
    pub has_inhabited: bool,
    /// Why some of the dimension is unknown, so that no margin can be trusted.
    pub gap: Option<Error>,
}

/// What a worker has learnt about some slots of one file.
enum Sighting {
    Chunks { file: Arc<Path>, read: Option<Stamp>, below: Grid, anchors: Box<Grid>, has_inhabited: bool },
    Gap(Error),
}

impl Survey {
    fn anchor(&mut self, origin: ChunkPos, chunks: &Grid) {
        self.anchors.entry(origin).or_default().iter_mut().zip(chunks).for_each(|(row, more)| *row |= more);
    }

    fn add(&mut self, sighting: Sighting) {
        match sighting {
            Sighting::Gap(error) => _ = self.gap.get_or_insert(error),
            Sighting::Chunks { file, read, below, anchors, has_inhabited } => {
                self.anchor(origin_in_name(&file).unwrap_or_default(), &anchors);
                self.has_inhabited |= has_inhabited;
                if below != Grid::default() {
                    let (all, _) = self.below.entry(absolute(&file)).or_insert((Grid::default(), read));
                    all.iter_mut().zip(below).for_each(|(row, more)| *row |= more);
                }
            }
        }
    }

    pub fn is_near_anchor(&self, chunk: ChunkPos, margin: u32) -> bool {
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
        if regions_across * regions_across > self.anchors.len() as u64 {
            return self.anchors.iter().any(has_one);
        }
        let origins = |range: &RangeInclusive<i64>| {
            (range.start() >> 5..=range.end() >> 5).filter_map(|region| i32::try_from(region << 5).ok())
        };
        origins(&xs)
            .any(|x| origins(&zs).any(|z| self.anchors.get_key_value(&ChunkPos::new(x, z)).is_some_and(has_one)))
    }
}

impl Walk {
    /// Scans the regions in a terrain folder, or one region that stands alone. `home` is the folder
    /// of the dimension.
    pub(super) fn survey<T>(
        &self,
        terrain: &Path,
        home: Option<&Path>,
        threshold: i64,
        consume: &mut (impl FnMut(Event<T>) -> Result<()> + Send),
    ) -> Result<Survey> {
        let mut survey = Survey::default();
        let mut walk = self.over([terrain]).regions_only();
        walk.settings.chunk = None;
        walk.entries.retain(|entry| match entry {
            Entry::Source(source) => {
                source.folder.is_none() || (is_live_region(&source.path) && folder_of(&source.path) == terrain)
            }
            Entry::Failed(error) => {
                survey.add(Sighting::Gap(error.clone()));
                false
            }
            Entry::Note(_) => false,
        });
        if let Some(home) = home {
            match check_companions(home).and_then(|()| kept_in(home)) {
                Err(error) => survey.add(Sighting::Gap(error)),
                Ok(Kept { chunks, unplaced_tickets }) => {
                    chunks
                        .into_iter()
                        .for_each(|chunk| set(survey.anchors.entry(chunk.origin()).or_default(), chunk.slot()));
                    if unplaced_tickets > 0 {
                        let why =
                            "tickets of chunk loaders, whose places only their mods know; keep those areas yourself";
                        consume(Event::Note(format!(
                            "{}: warning: there are {unplaced_tickets} {why}",
                            terrain.display()
                        )))?;
                    }
                }
            }
        }
        if survey.gap.is_some() {
            return Ok(survey);
        }
        let time = NbtPath::parse("InhabitedTime")?.for_chunks();
        let work = |reader: &mut Reader, _, source: &Source, part: Part, out: &mut Output<'_, '_, Sighting>| {
            let (file, mut below, mut anchors, mut has_inhabited) =
                (Arc::clone(&source.path), Grid::default(), Box::<Grid>::default(), false);
            match part {
                Part::Failed(error) if error.kind() == ErrorKind::MalformedData => {
                    (0..SLOTS).for_each(|slot| set(&mut anchors, slot));
                    out.send(Sighting::Chunks { file, read: None, below, anchors, has_inhabited }).and(Err(error))
                }
                Part::Failed(error) => out.send(Sighting::Gap(error.in_file(&file))),
                Part::File | Part::RegionEnd(_) => Ok(()),
                Part::Chunks(region, slots) => {
                    out.each_chunk(source, &region, slots, |slot, _| {
                        let root = reader.read_slot(&region, slot).and_then(|chunk| chunk.root());
                        let ticks = root.as_ref().ok().and_then(|&root| time.first(root)?.value().integer());
                        has_inhabited |= ticks >= Some(threshold);
                        set(if ticks.is_some_and(|ticks| ticks < threshold) { &mut below } else { &mut anchors }, slot);
                        root.map(drop)
                    })?;
                    out.send(Sighting::Chunks { file, read: region.stamp, below, anchors, has_inhabited })
                }
            }
        };
        let mut note = |event: Event<Sighting>| {
            event.try_retag().map_or_else(
                |sighting| {
                    survey.add(sighting);
                    Ok(())
                },
                &mut *consume,
            )
        };
        walk.run(work, &mut note, &mut |_| None)?;
        Ok(survey)
    }
}

fn kept_in(home: &Path) -> Result<Kept> {
    let Place { world, dimension } =
        Place::of(&home.join(REGION_FOLDERS[2]).join(ChunkPos::default().region_file_name()));
    Kept::of(world.as_deref(), &absolute(home), &dimension)
}

/// Terrain must not go while its entities or poi are out of reach.
fn check_companions(home: &Path) -> Result<()> {
    let folders = REGION_FOLDERS[..2].iter().map(|name| home.join(name));
    let walk = Walk::new(folders.filter(|folder| folder.symlink_metadata().is_ok())).regions_only();
    walk.entries.iter().try_for_each(|entry| match entry {
        Entry::Failed(error) => Err(error.clone()),
        Entry::Source(source) => File::open(&source.path).map(drop).in_file(&source.path),
        Entry::Note(_) => Ok(()),
    })
}
