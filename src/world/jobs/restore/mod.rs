//! Copies chunks back from another copy of a world.

mod pairing;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pairing::{Pairing, are_of_one_world, role};

use super::Verdict;
use super::check::{DamagedRegion, damaged_regions};
use super::chunk_changes::{Action, ChunkChange, Proposal, change_chunks};
use super::prune::is_in;
use crate::compress::compress_chunk;
use crate::error::{Error, ErrorKind, Result};
use crate::file::{NbtReadOptions, Reader};
use crate::game::blocks::check_blocks;
use crate::game::chunk::{holds_its_entities, removal_of_entities, stored_position};
use crate::game::folders::{ENTITIES, REGION_FOLDERS, TERRAIN, dimension_named, is_dimension, name_of};
use crate::game::position::{CELLS, ChunkPos};
use crate::save::{absolute, create_folders_for, folder_of};
use crate::store::RecordKey;
use crate::store::region::{Region, RegionWriter};
use crate::world::listing::Listed;
use crate::world::source::{Source, Whereabouts};
use crate::world::transaction::Transaction;
use crate::world::{Event, Location, Note, SaveOptions, Summary, Walk};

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

pub(in crate::world) fn restore_chunk(
    walk: &Walk,
    backup: impl AsRef<Path>,
    dimension: &str,
    chunk: ChunkPos,
    save: &SaveOptions,
    mut consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
) -> Result<Summary> {
    let (backup, dimension) = (backup.as_ref(), dimension_named(dimension));
    let (copies, world) =
        (backup_walk(walk, backup)?.only_chunk(chunk), backup_walk(walk, only_input(walk)?)?.only_chunk(chunk));
    let is_wanted = |source: &&Source| {
        copies.is_selected(source)
            && (source.folder.is_none() || is_dimension(&source.whereabouts().dimension, &dimension))
    };
    let mut files: Vec<_> = copies.sources().filter(is_wanted).collect();
    files.sort_by_key(|source| REGION_FOLDERS.iter().position(|&folder| folder == role(source).1));
    if files.windows(2).any(|pair| role(pair[0]).1 == role(pair[1]).1) {
        return Err(Error::invalid("the backup holds several worlds; name the folder of one").in_file(backup));
    }
    let regions: Vec<_> = files.iter().map(|source| Region::open(&source.path)).collect::<Result<_>>()?;
    let terrain = files.iter().position(|source| role(source).1 == TERRAIN);
    if !terrain.map_or_else(|| regions.iter().any(|region| region.contains(chunk)), |at| regions[at].contains(chunk)) {
        return Err(
            Error::invalid(format_args!("the backup does not have chunk {chunk} of {dimension}")).in_file(backup)
        );
    }

    let homes: Vec<_> =
        world.sources().filter_map(|own| Some(entities_beside(&own.path)?.parent()?.parent()?.to_owned())).collect();
    Transaction::run(walk, save, &homes, |transaction| {
        let mut reader = lenient_reader(walk);
        let (mut writers, mut changes, mut events) = (Vec::new(), Vec::new(), Vec::new());
        let in_world = Pairing::new(&world);
        let mut steps = Vec::new();
        for (source, copy) in files.iter().zip(regions) {
            steps.push((
                in_world.target_for(source, only_input(walk)?)?,
                copy,
                format!("as in {}", source.path.display()),
            ));
        }
        let entities = steps
            .iter()
            .find_map(|(target, copy, _)| entities_beside(target).filter(|_| is_old_terrain(copy, chunk, &mut reader)));
        if let Some(file) = entities
            .filter(|file| !save.destination.is_copy() && steps.iter().all(|step| absolute(&step.0) != absolute(file)))
        {
            steps.insert(
                0,
                (file, Region::empty(), "the restored terrain is from before 1.17, and holds the entities".into()),
            );
        }
        if let Some((target, ..)) =
            steps.iter().find(|(target, copy, _)| terrain.is_none() && is_in(target, ENTITIES) && copy.contains(chunk))
            && Region::open(beside(target, TERRAIN)).is_ok_and(|own| is_old_terrain(&own, chunk, &mut reader))
        {
            let why =
                "the world's terrain is from before 1.17 and holds its entities, and the backup has none to replace it";
            return Err(Error::invalid(why).in_file(target));
        }
        let targets: Vec<_> = steps.iter().map(|(target, ..)| absolute(target)).collect();
        for (target, copy, reason) in steps {
            let (target, copy) = (Arc::<Path>::from(target), &copy);
            let mut writer = RegionWriter::open(&target)?;
            let action = match (copy.contains(chunk), writer.old().contains(chunk)) {
                (true, _) => take_chunk(&mut writer, copy, chunk.cell(), Mobs::Keep, &mut reader)?,
                (false, true) => writer.remove_chunk(chunk).map(|()| Some(Action::Remove))?,
                (false, false) => None,
            };
            let Some(action) = action else { continue };
            if !transaction.is_preview() {
                create_folders_for(transaction.target(&target))?;
            }
            changes.push(ChunkChange { location: Location::of(&target, RecordKey::Chunk(chunk)), action, reason });
            writers.push(writer);
        }
        let in_backup = Pairing::new(&copies);
        let lacks_copy = |own: &&Source| {
            in_backup.counterpart(own).is_none()
                && !targets.contains(&absolute(&own.path))
                && files.iter().any(|copy| are_of_one_world(own, copy))
        };
        for own in world.sources().filter(is_wanted).filter(lacks_copy) {
            events.push(Event::Note(Note::NotInBackup(own.path.to_path_buf())));
        }
        events.into_iter().try_for_each(&mut consume)?;
        let proposal = Proposal { chunks: usize::from(!writers.is_empty()), regions: writers, changes, bytes: 0 };
        change_chunks(walk, transaction, [proposal].into_iter(), |proposal, _| Ok(Some(proposal)), &mut consume)
    })
    .map(|summary| Summary { matches: 1, ..summary })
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
    let copies = backup_walk(walk, backup.as_ref())?;
    Transaction::run(walk, save, &[], |transaction| {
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
            Ok(action) => changes.push(ChunkChange { location, action, reason: finding.cause.clone() }),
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
