//! Which chunks of a dimension may go and which must stay, at a few bits a chunk.

use std::collections::HashMap;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, ErrorKind, InFile, Result};
use crate::game::chunk::inhabited_time;
use crate::game::files::{is_live_region, origin_in_name};
use crate::game::folders::{BESIDE_TERRAIN, TERRAIN};
use crate::game::kept::Kept;
use crate::game::position::{CELLS, ChunkPos};
use crate::save::{Stamp, absolute, folder_of};
use crate::store::{Loaded, Loader, Selection, read_if_present};
use crate::world::engine::{self, Part};
use crate::world::listing::Listed;
use crate::world::source::{Source, Whereabouts};
use crate::world::{Event, Note, Output, Walk};

/// One bit for each chunk of a region, a row for each Z.
pub(super) type Grid = [u32; 32];

pub(super) fn is_set(grid: &Grid, cell: usize) -> bool {
    grid[cell / 32] >> (cell % 32) & 1 == 1
}

fn set(grid: &mut Grid, cell: usize) {
    grid[cell / 32] |= 1 << (cell % 32);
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

/// What a worker has learnt about some cells of one file.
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

/// Scans the regions in a terrain folder, or one region that stands alone. `home` is the folder
/// of the dimension.
pub(super) fn survey<T>(
    walk: &Walk,
    terrain: &Path,
    home: Option<&Path>,
    threshold: i64,
    consume: &mut (impl FnMut(Event<T>) -> Result<()> + Send),
) -> Result<Survey> {
    let mut survey = Survey::default();
    let mut whole = walk.over([terrain]).regions_only();
    whole.settings.selection = Selection::default();
    whole.listed.retain(|entry| match entry {
        Listed::Source(source) => {
            source.folder.is_none() || (is_live_region(&source.path) && folder_of(&source.path) == terrain)
        }
        Listed::Failed(error) => {
            survey.add(Sighting::Gap(error.clone()));
            false
        }
        Listed::Note(_) => false,
    });
    if let Some(home) = home {
        match check_companions(home).and_then(|()| kept_in(home)) {
            Err(error) => survey.add(Sighting::Gap(error)),
            Ok(Kept { chunks, unplaced_tickets }) => {
                chunks
                    .into_iter()
                    .for_each(|chunk| set(survey.anchors.entry(chunk.origin()).or_default(), chunk.cell()));
                if unplaced_tickets > 0 {
                    consume(Event::Note(Note::UnplacedTickets(terrain.into(), unplaced_tickets)))?;
                }
            }
        }
    }
    if survey.gap.is_some() {
        return Ok(survey);
    }
    let work = |source: &Source, part: Result<Part<'_>>, loader: &mut Loader, out: &mut Output<'_, '_, Sighting>| {
        let (file, mut below, mut anchors, mut has_inhabited) =
            (Arc::clone(&source.path), Grid::default(), Box::<Grid>::default(), false);
        match part {
            Err(error) if error.kind() == ErrorKind::MalformedData => {
                (0..CELLS).for_each(|cell| set(&mut anchors, cell));
                out.send(Sighting::Chunks { file, read: None, below, anchors, has_inhabited }).and(Err(error))
            }
            Err(error) => out.send(Sighting::Gap(error.in_file(&file))),
            Ok(part) => {
                part.each_key(loader, out, |key, loader, _| {
                    let (cell, loaded) = (key.chunk().unwrap_or_default().cell(), part.store.load(key, None, loader));
                    let ticks = if let Ok(Loaded::Record(chunk)) = &loaded {
                        chunk.document.root().ok().and_then(inhabited_time)
                    } else {
                        None
                    };
                    has_inhabited |= ticks >= Some(threshold);
                    set(if ticks.is_some_and(|ticks| ticks < threshold) { &mut below } else { &mut anchors }, cell);
                    loaded.map(drop)
                })?;
                out.send(Sighting::Chunks {
                    file,
                    read: part.store.as_region().and_then(|region| region.stamp),
                    below,
                    anchors,
                    has_inhabited,
                })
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
    engine::run(&whole, work, &mut note, None)?;
    Ok(survey)
}

fn kept_in(home: &Path) -> Result<Kept> {
    let Whereabouts { world, dimension } =
        Whereabouts::of(&home.join(TERRAIN).join(ChunkPos::default().region_file_name()));
    Kept::of(world.as_deref(), &absolute(home), &dimension, read_if_present)
}

/// Terrain must not go while its entities or poi are out of reach.
pub(super) fn check_companions(home: &Path) -> Result<()> {
    let folders = BESIDE_TERRAIN.iter().map(|name| home.join(name));
    let walk = Walk::new(folders.filter(|folder| folder.symlink_metadata().is_ok())).regions_only();
    walk.listed.iter().try_for_each(|entry| match entry {
        Listed::Failed(error) => Err(error.clone()),
        Listed::Source(source) => File::open(&source.path).map(drop).in_file(&source.path),
        Listed::Note(_) => Ok(()),
    })
}
