//! Deletes whole chunks: the ones that nobody has spent time in, the unreadable ones, or those of a place.

mod places;
mod survey;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) use places::prune_all;
use survey::{is_set, survey};

use super::Verdict;
use super::check::{DamagedRegion, damaged_regions};
use super::chunk_changes::{Action, ChunkChange, Proposal, change_chunks};
use crate::error::{Error, ErrorKind, Result};
use crate::file::{NbtReadOptions, Reader};
use crate::game::files::{is_live_region, origin_in_name};
use crate::game::folders::{BESIDE_TERRAIN, TERRAIN};
use crate::game::position::{Area, CELLS, ChunkPos};
use crate::save::{Stamp, absolute, canonical, folder_of};
use crate::store::RecordKey;
use crate::store::region::{Region, RegionWriter};
use crate::world::listing::Listed;
use crate::world::source::Source;
use crate::world::transaction::Transaction;
use crate::world::{Contents, Event, Location, Note, SaveOptions, Summary, Walk};

/// Which chunks [`Walk::prune_uninhabited`] deletes.
///
/// ```
/// use nbtkit::world::Uninhabited;
///
/// let half_a_minute = Uninhabited { margin: 4, ..Uninhabited::below(600) };
/// ```
#[derive(Clone, Debug)]
pub struct Uninhabited {
    /// Chunks go if their `InhabitedTime` is below this many ticks, at 20 a second.
    pub below_ticks: i64,
    /// Chunks stay within this many chunks of one that reaches the threshold, has no readable
    /// time, is force-loaded or holds the spawn.
    pub margin: u32,
    /// Chunks stay in each of these areas, given by two opposite corners.
    pub keep: Vec<(ChunkPos, ChunkPos)>,
    /// Also prune a dimension in which no chunk reaches the threshold. A map made with tools looks
    /// like that.
    pub force: bool,
}

impl Uninhabited {
    /// A threshold with a margin of 2.
    #[must_use]
    pub fn below(ticks: i64) -> Self {
        Self { below_ticks: ticks, margin: 2, keep: Vec::new(), force: false }
    }

    fn keeps(&self, chunk: ChunkPos) -> bool {
        let between = |value: i32, a: i32, b: i32| (a.min(b)..=a.max(b)).contains(&value);
        self.keep.iter().any(|(a, b)| between(chunk.x, a.x, b.x) && between(chunk.z, a.z, b.z))
    }
}

fn is_named(folder: &Path, name: &str) -> bool {
    folder.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

pub(super) fn is_in(file: &Path, folder_name: &str) -> bool {
    is_named(&absolute(folder_of(file)), folder_name)
}

/// The folder that has the entities and poi of a terrain folder: above it by name, or else above
/// its real place, as for `.` or a link.
pub(super) fn above(terrain: &Path) -> Option<PathBuf> {
    let routes = [Some(terrain.to_owned()), Some(absolute(terrain)), canonical(terrain).ok()];
    routes.into_iter().flatten().find(|folder| is_named(folder, TERRAIN)).map(|folder| folder.with_file_name(""))
}

pub(in crate::world) fn prune_uninhabited(
    walk: &Walk,
    rule: &Uninhabited,
    save: &SaveOptions,
    mut consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
) -> Result<Summary> {
    check_whole_height(walk.settings.selection.area)?;
    walk.check_one_dimension()?;
    let regions = walk.regions_only();
    let mut dimensions: BTreeMap<&Path, Vec<&Source>> = BTreeMap::new();
    for entry in &regions.listed {
        match entry {
            Listed::Failed(error) => consume(Event::Failed(error.clone()))?,
            Listed::Note(note) => consume(Event::Note(note.clone()))?,
            Listed::Source(source) if BESIDE_TERRAIN.iter().any(|name| is_in(&source.path, name)) => {}
            Listed::Source(source) => dimensions
                .entry(if is_live_region(&source.path) { folder_of(&source.path) } else { &source.path })
                .or_default()
                .push(source),
        }
    }
    let home_of = |terrain: &Path| above(terrain).filter(|_| !save.destination.is_copy());
    let beside: Vec<_> = dimensions.keys().filter_map(|terrain| home_of(terrain)).collect();
    Transaction::run(walk, save, &beside, |transaction| {
        for (terrain, files) in dimensions {
            let survey = survey(walk, terrain, above(terrain).as_deref(), rule.below_ticks, &mut consume)?;
            if let Some(gap) = survey.gap {
                let kept =
                    |why: &str| format!("{why}, so nothing is deleted from the dimension of {}", terrain.display());
                consume(Event::Failed(gap.reworded(kept)))?;
                continue;
            }
            if !survey.has_inhabited && !rule.force {
                if !survey.below.is_empty() {
                    consume(Event::Note(Note::Unvisited(terrain.into())))?;
                }
                continue;
            }
            let home = home_of(terrain);
            let reason = format!("inhabited for less than {} ticks", rule.below_ticks);
            let propose = |source: &Source, _: &mut _| {
                let Some((below, read)) = survey.below.get(&absolute(&source.path)) else { return Ok(None) };
                let origin = origin_in_name(&source.path).unwrap_or_default();
                let goes = |chunk| {
                    is_wholly_selected(walk, chunk) && !rule.keeps(chunk) && !survey.is_near_anchor(chunk, rule.margin)
                };
                let cells = walk
                    .settings
                    .selection
                    .cells(origin)
                    .into_iter()
                    .flatten()
                    .filter(|&cell| is_set(below, cell) && goes(origin.at_cell(cell)));
                let doomed: Vec<_> = cells.map(|cell| (cell, &*reason)).collect();
                if doomed.is_empty() {
                    return Ok(None);
                }
                let files = with_companions(source, home.as_deref());
                let removal = remove_chunks(files, &doomed, reader_of_contents(walk, transaction))?;
                // Only now is it certain that the file that was opened is the one that was surveyed.
                read.map_or(Ok(()), |stamp| stamp.check(&source.path)).map(|()| Some(removal))
            };
            let files = files.into_iter().filter(|source| walk.is_selected(source));
            change_chunks(walk, transaction, files, propose, &mut consume)?;
        }
        Ok(())
    })
}

pub(in crate::world) fn prune_damaged(
    walk: &Walk,
    save: &SaveOptions,
    mut consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
) -> Result<Summary> {
    walk.check_one_dimension()?;
    Transaction::run(walk, save, &[], |transaction| {
        let damaged = damaged_regions(walk, &mut consume)?;
        change_chunks(walk, transaction, damaged.iter(), remove_unreadable, &mut consume)
    })
}

fn remove_unreadable(region: &DamagedRegion, failures: &mut Vec<Error>) -> Result<Option<Proposal>> {
    let file = &region.findings[0].location.file;
    let mut doomed = Vec::new();
    for finding in &region.findings {
        match (finding.verdict, finding.location.chunk) {
            (Verdict::Unreadable, chunk) => doomed.push((chunk.map_or(CELLS, ChunkPos::cell), &*finding.cause)),
            (Verdict::WipedTable, _) => {
                let why = format!("{}; they were kept, and restoring the damage lists them again", finding.cause);
                failures.push(finding.location.blame(Error::malformed(why)));
            }
            (Verdict::MissingFile, _) => {
                let why = format!("{}; the chunk was kept, since the file may only be mislaid", finding.cause);
                failures.push(finding.location.blame(Error::new(ErrorKind::Io, why)));
            }
            _ => {}
        }
    }
    let removal = match doomed[..] {
        [] => None,
        [(CELLS, reason)] => Some(remove_headless(file, reason, region.read)),
        _ => Some(remove_chunks(vec![Arc::clone(file)], &doomed, None)?),
    };
    region.check_unchanged().map(|()| removal)
}

/// A chunk has every height, so no area with a Y says which chunks go.
fn check_whole_height(areas: impl IntoIterator<Item = Area>) -> Result<()> {
    let partial = areas.into_iter().find(|area| area.heights().is_some());
    partial.map_or(Ok(()), |area| {
        Err(Error::invalid(format_args!("pruning deletes chunks at every height, so give the area {area} without Y")))
    })
}

fn is_wholly_selected(walk: &Walk, chunk: ChunkPos) -> bool {
    walk.settings.selection.area.is_none_or(|area| area.covers(chunk))
}

/// A region of terrain, after those of its entities and poi in the dimension's folder `home`.
fn with_companions(terrain: &Source, home: Option<&Path>) -> Vec<Arc<Path>> {
    let name = origin_in_name(&terrain.path).unwrap_or_default().region_file_name();
    let companions = BESIDE_TERRAIN.iter().filter_map(|folder| Some(home?.join(folder).join(&name)));
    companions.filter(|file| file.exists()).map(Arc::from).chain([Arc::clone(&terrain.path)]).collect()
}

/// Only a preview tells what the chunks hold.
fn reader_of_contents(walk: &Walk, transaction: &Transaction<'_>) -> Option<Reader> {
    transaction.is_preview().then(|| Reader::new(NbtReadOptions { lenient: true, ..walk.settings.options.clone() }))
}

/// Removes these cells, each with its reason, from whichever of the files have them.
fn remove_chunks(files: Vec<Arc<Path>>, cells: &[(usize, &str)], mut reader: Option<Reader>) -> Result<Proposal> {
    let mut removal = Proposal { chunks: cells.len(), ..Proposal::default() };
    for file in files {
        let region = Arc::new(Region::open(&file)?);
        let mut present = cells.iter().filter(|(cell, _)| region.has(*cell)).peekable();
        if present.peek().is_none() {
            continue;
        }
        region.read_prefixes(0..CELLS);
        let mut writer = RegionWriter::over(Arc::clone(&region), &file);
        for &(cell, reason) in present {
            writer.remove_cell(cell);
            removal.bytes += region.disk_size(cell);
            let location = Location::of(&file, RecordKey::Chunk(region.position(cell)));
            let root = reader.as_mut().and_then(|it| it.read_chunk(&region, region.position(cell)).ok()?.root().ok());
            let contents = root.map(Contents::of).unwrap_or_default();
            removal
                .changes
                .push(ChunkChange { contents, ..ChunkChange::new(location, Action::Remove, reason.to_owned()) });
        }
        removal.regions.push(writer);
    }
    Ok(removal)
}

/// Removes a region whose header is cut, which has no room for any chunk.
fn remove_headless(file: &Arc<Path>, reason: &str, read: Option<Stamp>) -> Proposal {
    let change = ChunkChange::new(Location::of_file(file), Action::Remove, reason.to_owned());
    Proposal { regions: vec![RegionWriter::anew(file, read)], changes: vec![change], chunks: 1, bytes: 0 }
}
