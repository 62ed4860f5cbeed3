//! Rolls back a chunk or an area: terrain, entities and poi together.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pairing::{Pairing, are_of_one_world, role};
use super::{Mobs, backup_walk, beside, entities_beside, is_old_terrain, lenient_reader, only_input, take_chunk};
use crate::error::{Error, Result};
use crate::file::Reader;
use crate::game::files::origin_in_name;
use crate::game::folders::{ENTITIES, OVERWORLD, REGION_FOLDERS, TERRAIN, dimension_named, is_dimension};
use crate::game::position::{Area, ChunkPos};
use crate::save::{absolute, create_folders_for};
use crate::store::region::{Region, RegionWriter};
use crate::store::{RecordKey, Selection};
use crate::world::jobs::chunk_changes::{Action, ChunkChange, Proposal, change_chunks};
use crate::world::jobs::prune::is_in;
use crate::world::source::Source;
use crate::world::transaction::Transaction;
use crate::world::{Event, Location, Note, SaveOptions, Summary, Walk};

pub(in crate::world) fn restore_chunk(
    walk: &Walk,
    backup: impl AsRef<Path>,
    dimension: &str,
    chunk: ChunkPos,
    save: &SaveOptions,
    consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
) -> Result<Summary> {
    let selection = Selection {
        chunk: Some(chunk),
        area: None,
        dimension: Some(dimension_named(dimension)),
        ..Selection::default()
    };
    restore(walk, backup.as_ref(), selection, &format!("chunk {chunk}"), save, consume)
}

pub(in crate::world) fn restore_area(
    walk: &Walk,
    backup: &Path,
    area: Area,
    save: &SaveOptions,
    consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
) -> Result<Summary> {
    let selection = Selection { area: Some(area), ..walk.settings.selection.clone() };
    restore(walk, backup, selection, &format!("the area {area}"), save, consume)
}

/// `place` names the selection in errors.
fn restore(
    walk: &Walk,
    backup: &Path,
    mut selection: Selection,
    place: &str,
    save: &SaveOptions,
    mut consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
) -> Result<Summary> {
    let (mut copies, mut world) = (backup_walk(walk, backup)?, backup_walk(walk, only_input(walk)?)?);
    let dimension = selection.dimension.take();
    (copies.settings.selection, world.settings.selection) = (selection.clone(), selection.clone());
    let dimension = match dimension {
        Some(dimension) => dimension,
        None => copies.only_dimension(place)?.unwrap_or_else(|| OVERWORLD.into()),
    };
    let is_wanted = |source: &&Source| {
        copies.is_selected(source)
            && (source.folder.is_none() || is_dimension(&source.whereabouts().dimension, &dimension))
    };
    let mut by_origin = BTreeMap::<_, Vec<_>>::new();
    for source in copies.sources().filter(is_wanted) {
        by_origin.entry(origin_in_name(&source.path).unwrap_or_default()).or_default().push(source);
    }
    let mut groups = Vec::new();
    for (origin, mut files) in by_origin {
        files.sort_by_key(|source| REGION_FOLDERS.iter().position(|&folder| folder == role(source).1));
        if files.windows(2).any(|pair| role(pair[0]).1 == role(pair[1]).1) {
            return Err(Error::invalid("the backup holds several worlds; name the folder of one").in_file(backup));
        }
        let mut chunks = BTreeSet::new();
        // Terrain decides which chunks the backup has, if that file is there.
        for file in files.iter().filter(|file| role(file).1 == TERRAIN || !has_terrain(&files)) {
            let region = Region::open(&file.path)?;
            chunks.extend(selection.cells(origin).into_iter().flatten().filter(|&cell| region.has(cell)));
        }
        groups.push((files, Vec::from_iter(chunks.into_iter().map(|cell| origin.at_cell(cell)))));
    }
    groups.retain(|(_, chunks)| !chunks.is_empty());
    let in_backup: HashSet<ChunkPos> = groups.iter().flat_map(|(_, chunks)| chunks).copied().collect();
    if in_backup.is_empty() {
        return Err(Error::invalid(format_args!("the backup does not have {place} of {dimension}")).in_file(backup));
    }

    let homes: Vec<_> =
        world.sources().filter_map(|own| Some(entities_beside(&own.path)?.parent()?.parent()?.to_owned())).collect();
    Transaction::run(walk, save, &homes, |transaction| {
        let (in_world, in_copies) = (Pairing::new(&world), Pairing::new(&copies));
        let own: Vec<_> = world.sources().filter(is_wanted).collect();
        let (mut reader, mut targets) = (lenient_reader(walk), HashSet::new());
        for (files, chunks) in &groups {
            let mut steps = Vec::new();
            for source in files {
                let target = in_world.target_for(source, only_input(walk)?)?;
                let reason = format!("as in {}", source.path.display());
                steps.push(Step { target, copy: Region::open(&source.path)?, chunks: Vec::new(), reason });
            }
            for &chunk in chunks {
                match check_chunk(&steps, chunk, has_terrain(files), &mut reader) {
                    Ok(()) => steps.iter_mut().for_each(|step| step.chunks.push(chunk)),
                    Err(error) if selection.area.is_none() => return Err(error),
                    Err(error) => consume(Event::Failed(error))?,
                }
            }
            let displaced = displaced_entities(&steps, &mut reader).filter(|_| !save.destination.is_copy());
            steps.splice(..0, displaced);
            targets.extend(steps.iter().map(|step| absolute(&step.target)));
            let proposal = propose(steps, transaction, &mut reader)?;
            change_chunks(walk, transaction, [proposal].into_iter(), |proposal, _| Ok(Some(proposal)), &mut consume)?;
        }
        let lacks_copy = |own: &&&Source| {
            in_copies.counterpart(own).is_none()
                && !targets.contains(&absolute(&own.path))
                && are_of_one_world(own, groups[0].0[0])
        };
        for own in own.iter().filter(lacks_copy) {
            consume(Event::Note(Note::NotInBackup(own.path.to_path_buf())))?;
        }
        let terrain = own.iter().filter(|own| role(own).1 == TERRAIN && in_copies.counterpart(own).is_some());
        let is_newer = |chunk: &ChunkPos| selection.takes_chunk(*chunk) && !in_backup.contains(chunk);
        let regions = terrain.filter_map(|own| Region::open(&own.path).ok());
        match regions.map(|region| region.chunks().filter(is_newer).count()).sum() {
            0 => Ok(()),
            newer => consume(Event::Note(Note::ChunksNotInBackup(newer))),
        }
    })
    .map(|summary| Summary { matches: in_backup.len(), ..summary })
}

fn has_terrain(files: &[&Source]) -> bool {
    files.iter().any(|file| role(file).1 == TERRAIN)
}

/// Makes some chunks of one of the world's regions what they are in `copy`.
struct Step {
    target: PathBuf,
    copy: Region,
    chunks: Vec<ChunkPos>,
    reason: String,
}

/// A chunk comes back in all of its files or in none.
fn check_chunk(steps: &[Step], chunk: ChunkPos, has_terrain: bool, reader: &mut Reader) -> Result<()> {
    for Step { target, copy, .. } in steps.iter().filter(|step| step.copy.contains(chunk)) {
        if !has_terrain
            && is_in(target, ENTITIES)
            && Region::open(beside(target, TERRAIN)).is_ok_and(|own| is_old_terrain(&own, chunk, reader))
        {
            let why =
                "the world's terrain is from before 1.17 and holds its entities, and the backup has none to replace it";
            return Err(Error::invalid(why).in_file(target));
        }
        take_chunk(&mut RegionWriter::anew(target, None), copy, chunk.cell(), Mobs::Keep, reader)?;
    }
    Ok(())
}

/// Takes out the world's entities where old terrain brings its own, and no other step sees to them.
fn displaced_entities(steps: &[Step], reader: &mut Reader) -> Option<Step> {
    let (target, terrain) = steps.iter().find_map(|step| Some((entities_beside(&step.target)?, step)))?;
    if steps.iter().any(|step| absolute(&step.target) == absolute(&target)) {
        return None;
    }
    let chunks: Vec<_> =
        terrain.chunks.iter().copied().filter(|&chunk| is_old_terrain(&terrain.copy, chunk, reader)).collect();
    let reason = "the restored terrain is from before 1.17, and holds the entities".into();
    (!chunks.is_empty()).then(|| Step { target, copy: Region::empty(), chunks, reason })
}

fn propose(steps: Vec<Step>, transaction: &Transaction<'_>, reader: &mut Reader) -> Result<Proposal> {
    let (mut proposal, mut changed) = (Proposal::default(), HashSet::new());
    for Step { target, copy, chunks, reason } in steps {
        let target = Arc::<Path>::from(target);
        let (mut writer, before) = (RegionWriter::open(&target)?, proposal.changes.len());
        for chunk in chunks {
            let action = match (copy.contains(chunk), writer.old().contains(chunk)) {
                (true, _) => take_chunk(&mut writer, &copy, chunk.cell(), Mobs::Keep, reader)?,
                (false, true) => writer.remove_chunk(chunk).map(|()| Some(Action::Remove))?,
                (false, false) => None,
            };
            let Some(action) = action else { continue };
            let location = Location::of(&target, RecordKey::Chunk(chunk));
            proposal.changes.push(ChunkChange::new(location, action, reason.clone()));
            changed.insert(chunk);
        }
        if proposal.changes.len() > before {
            if !transaction.is_preview() {
                create_folders_for(transaction.target(&target))?;
            }
            proposal.regions.push(writer);
        }
    }
    Ok(Proposal { chunks: changed.len(), ..proposal })
}
