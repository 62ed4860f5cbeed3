//! Copies chunks back from another copy of a world.

mod files;
mod pairing;
mod places;
mod undo;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::restore_files;
use pairing::Pairing;
pub(super) use places::{restore_area, restore_chunk};
pub use undo::Undo;

use super::Verdict;
use super::check::{DamagedRegion, damaged_regions};
use super::chunk_changes::{Action, ChunkChange, Proposal, change_chunks};
use super::prune::is_in;
use crate::compress::compress_chunk;
use crate::error::{Error, ErrorKind, InFile, Result};
use crate::file::{NbtReadOptions, Reader};
use crate::game::blocks::check_blocks;
use crate::game::chunk::{holds_its_entities, removal_of_entities, stored_position};
use crate::game::folders::{ENTITIES, TERRAIN, name_of};
use crate::game::position::{CELLS, ChunkPos};
use crate::save::{absolute, folder_of};
use crate::store::RecordKey;
use crate::store::region::{Region, RegionWriter};
use crate::world::listing::Listed;
use crate::world::source::Whereabouts;
use crate::world::transaction::Transaction;
use crate::world::{Event, Location, SaveOptions, Summary, Walk};

fn backup_walk(walk: &Walk, backup: &Path) -> Result<Walk> {
    let mut copies = walk.over([backup]).regions_only();
    // A region that is named stands for whichever dimension is meant.
    copies.settings.selection.dimension = None;
    for entry in &mut copies.listed {
        match entry {
            Listed::Failed(error) => return Err(error.clone()),
            Listed::Source(copy) => {
                // A backup may lack the `level.dat` that tells a mod's dimension from another world.
                let original = walk.input_paths().next().map(|world| world.join(copy.relative()));
                let has_own_world =
                    copy.whereabouts().world.as_ref().is_some_and(|world| world.starts_with(absolute(backup)));
                if let Some(original) =
                    original.filter(|file| copy.folder.is_some() && !has_own_world && folder_of(file).is_dir())
                {
                    *copy = copy.in_dimension(Whereabouts::of(&original).dimension);
                }
            }
            Listed::Note(_) => {}
        }
    }
    Ok(copies)
}

fn only_input(walk: &Walk) -> Result<&Path> {
    if let [input] = &walk.inputs[..] {
        Ok(&input.path)
    } else {
        Err(Error::invalid("restoring takes exactly one world"))
    }
}

fn lenient_reader(walk: &Walk) -> Reader {
    Reader::new(NbtReadOptions { lenient: true, ..walk.settings.options.clone() })
}

pub(in crate::world) fn restore_damaged(
    walk: &Walk,
    backup: impl AsRef<Path>,
    save: &SaveOptions,
    mut consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
) -> Result<Summary> {
    let backup = backup.as_ref();
    let is_one_file = matches!(&walk.listed[..], [Listed::Source(own)] if own.folder.is_none() && !walk.is_region(own));
    if is_one_file {
        std::fs::metadata(backup).in_file(backup)?;
        return Transaction::run(walk, save, &[], |transaction| restore_files(walk, backup, transaction, &mut consume));
    }
    let copies = backup_walk(walk, backup)?;
    Transaction::run(walk, save, &[], |transaction| {
        restore_files(walk, backup, transaction, &mut consume)?;
        let in_backup = Pairing::new(&copies);
        let sources: HashMap<_, _> = walk.sources().map(|source| (&source.path, source)).collect();
        let damaged = damaged_regions(walk, &mut consume)?;
        let propose = |region: &DamagedRegion, failures: &mut _| {
            let source = sources.get(&region.findings[0].location.file);
            let copy = source.and_then(|source| in_backup.counterpart(source)).map(|copy| &*copy.path);
            let repair = repair(region, copy, &mut lenient_reader(walk), failures);
            region.check_unchanged().and(repair)
        };
        change_chunks(walk, transaction, damaged.iter(), propose, &mut consume)
    })
}

fn repair(
    DamagedRegion { findings, read }: &DamagedRegion,
    copy: Option<&Path>,
    reader: &mut Reader,
    failures: &mut Vec<Error>,
) -> Result<Option<Proposal>> {
    let file = &findings[0].location.file;
    let copy = copy.map_or_else(|| Ok(Region::empty()), Region::open)?;
    let is_wiped = findings[0].verdict == Verdict::WipedTable;
    let mut writer = match findings[0].location.chunk {
        None if is_wiped => RegionWriter::over(Arc::new(Region::open_rebuilt(file)?), file),
        None => RegionWriter::anew(file, *read),
        Some(_) => RegionWriter::open(file)?,
    };
    let entities = entities_beside(file).and_then(|file| Region::open(file).ok());
    let mut damaged = BTreeMap::new();
    for finding in findings {
        match finding.location.chunk {
            Some(chunk) => _ = damaged.entry(chunk.cell()).or_insert(finding),
            None => {
                damaged.extend(copy.cells(0..CELLS).chain(writer.old().cells(0..CELLS)).map(|cell| (cell, finding)))
            }
        }
    }
    let not_in_backup = |cause: &str| {
        Error::new(
            ErrorKind::MalformedData,
            format_args!("{cause}; it cannot be restored, since the backup does not have it"),
        )
    };
    if damaged.is_empty() {
        return Err(not_in_backup(&findings[0].cause).in_file(file));
    }
    let mut changes = Vec::new();
    for (cell, finding) in damaged {
        let location = Location::of(file, RecordKey::Chunk(writer.old().position(cell)));
        let mobs = if entities.as_ref().is_some_and(|newer| newer.has(cell)) { Mobs::Leave } else { Mobs::Keep };
        let action = match copy.has(cell) {
            _ if finding.has_sound_data || (is_wiped && writer.old().has(cell)) => Ok(Action::Move),
            true => take_chunk(&mut writer, &copy, cell, mobs, reader).map(|action| action.unwrap_or(Action::Move)),
            false => Err(location.blame(not_in_backup(&finding.cause))),
        };
        match action {
            Ok(action) => changes.push(ChunkChange::new(location, action, finding.cause.clone())),
            Err(error) => failures.push(error),
        }
    }
    let chunks = changes.len();
    Ok((chunks > 0).then(|| Proposal { regions: vec![writer], changes, chunks, bytes: 0 }))
}

/// The region of the same name in another folder of the dimension.
fn beside(region: &Path, folder: &str) -> PathBuf {
    let own = Some(folder_of(region).to_owned()).filter(|own| own.file_name().is_some());
    own.unwrap_or_else(|| absolute(folder_of(region))).with_file_name(folder).join(name_of(region))
}

fn entities_beside(terrain: &Path) -> Option<PathBuf> {
    Some(beside(terrain, ENTITIES)).filter(|file| is_in(terrain, TERRAIN) && file.is_file())
}

fn is_old_terrain(region: &Region, chunk: ChunkPos, reader: &mut Reader) -> bool {
    reader.read_chunk(region, chunk).and_then(|chunk| chunk.root()).is_ok_and(holds_its_entities)
}

/// What becomes of the entities inside terrain from before 1.17.
#[derive(Clone, Copy, PartialEq)]
enum Mobs {
    Keep,
    /// The world has them, newer, in its entities file.
    Leave,
}

/// Takes a backup's chunk if it is sound. `None` means that the world has the same bytes already.
fn take_chunk(
    writer: &mut RegionWriter,
    copy: &Region,
    cell: usize,
    mobs: Mobs,
    reader: &mut Reader,
) -> Result<Option<Action>> {
    let mut take = || {
        let (chunk, codec, mut stream) = copy.read_with_stream(cell, reader)?;
        chunk.validate().and_then(|()| check_blocks(chunk.root()?))?;
        let due = writer.old().origin.or(copy.origin).map(|origin| origin.at_cell(cell));
        if let Some(other) = stored_position(chunk.root()?).filter(|&stored| due.is_some_and(|due| due != stored)) {
            return Err(Error::malformed(format_args!("its stored position is {other}")));
        }
        if mobs == Mobs::Leave
            && holds_its_entities(chunk.root()?)
            && let Some(emptied) = chunk.splice(&removal_of_entities()?)?
        {
            stream = compress_chunk(codec, emptied)?;
        }
        let old = writer.old();
        let own = old.has(cell).then(|| old.load(cell, reader).ok()).flatten();
        if own.is_some_and(|own| own.prefix.codec_id == codec as u8 && own.stream(reader) == stream) {
            return Ok(None);
        }
        writer.set_stream_saved_at(cell, codec, stream, copy.timestamp(copy.position(cell)).unwrap_or(0));
        Ok(Some(Action::Restore))
    };
    take().map_err(|error| {
        copy.blame(Some(cell), error.reworded(|why| format!("the backup's chunk cannot be used: {why}")))
    })
}
