//! Copies chunks back from another copy of a world.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::check::DamagedRegion;
use super::chunk_changes::Proposal;
use super::listing::{Entry, Source};
use super::pairing::{Pairing, are_of_one_world, role};
use super::place::Place;
use super::prune::is_in;
use super::saving::Saver;
use super::{ChunkChange, Event, Location, SaveOptions, Summary, Verdict, Walk};
use crate::compress::compress_chunk;
use crate::error::{Error, ErrorKind, Result};
use crate::file::{NbtReadOptions, Reader};
use crate::game::folders::{ENTITIES, REGION_FOLDERS, TERRAIN, dimension_named, is_dimension, name_of};
use crate::game::terrain::{holds_its_entities, removal_of_entities, stored_position};
use crate::region::{ChunkPos, Region, RegionWriter, SLOTS};
use crate::save::{absolute, create_folders_for, folder_of};

impl Walk {
    fn backup_walk(&self, backup: &Path) -> Result<Self> {
        let mut walk = self.over([backup]).regions_only();
        for entry in &mut walk.entries {
            match entry {
                Entry::Failed(error) => return Err(error.clone()),
                Entry::Source(copy) => {
                    // A backup may lack the `level.dat` that tells a mod's dimension from another world.
                    let original = self.inputs.first().map(|world| world.join(copy.relative()));
                    let has_own_world =
                        copy.place().world.as_ref().is_some_and(|world| world.starts_with(absolute(backup)));
                    if let Some(original) =
                        original.filter(|file| copy.folder.is_some() && !has_own_world && folder_of(file).is_dir())
                    {
                        *copy = copy.in_dimension(Place::of(&original).dimension);
                    }
                }
                Entry::Note(_) => {}
            }
        }
        Ok(walk)
    }

    /// Copies one chunk's terrain, entities and poi from `backup`, another copy of this walk's
    /// world. `dimension` is a name such as `overworld`, `nether` or `mod:caves`.
    ///
    /// Entities or poi that the backup's region lacks are removed. Where the backup lacks that whole
    /// file they stay, with a note, since a backup may hold only the files that changed. But
    /// terrain from before 1.17 brings its own entities, and the others go.
    pub fn restore_chunk(
        &self,
        backup: impl AsRef<Path>,
        dimension: &str,
        chunk: ChunkPos,
        save: &SaveOptions,
        mut consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
    ) -> Result<Summary> {
        let (backup, dimension) = (backup.as_ref(), dimension_named(dimension));
        let (copies, world) =
            (self.backup_walk(backup)?.only_chunk(chunk), self.backup_walk(self.only_input()?)?.only_chunk(chunk));
        let is_wanted = |source: &&Source| {
            copies.may_have_chunk(source)
                && (source.folder.is_none() || is_dimension(&source.place().dimension, &dimension))
        };
        let mut files: Vec<_> = copies.sources().filter(is_wanted).collect();
        files.sort_by_key(|source| REGION_FOLDERS.iter().position(|&folder| folder == role(source).1));
        if files.windows(2).any(|pair| role(pair[0]).1 == role(pair[1]).1) {
            return Err(Error::invalid("the backup holds several worlds; name the folder of one").in_file(backup));
        }
        let regions: Vec<_> = files.iter().map(|source| Region::open(&source.path)).collect::<Result<_>>()?;
        let terrain = files.iter().position(|source| role(source).1 == TERRAIN);
        if !terrain
            .map_or_else(|| regions.iter().any(|region| region.contains(chunk)), |at| regions[at].contains(chunk))
        {
            return Err(
                Error::invalid(format_args!("the backup does not have chunk {chunk} of {dimension}")).in_file(backup)
            );
        }

        let homes: Vec<_> = world
            .sources()
            .filter_map(|own| Some(entities_beside(&own.path)?.parent()?.parent()?.to_owned()))
            .collect();
        let saver = Saver::begin(self, save, &homes)?;
        let mut reader = self.lenient_reader();
        let (mut writers, mut changes, mut events) = (Vec::new(), Vec::new(), Vec::new());
        let in_world = Pairing::new(&world);
        let mut steps = Vec::new();
        for (source, copy) in files.iter().zip(regions) {
            steps.push((
                in_world.target_for(source, self.only_input()?)?,
                copy,
                format!("as in {}", source.path.display()),
            ));
        }
        let entities = steps
            .iter()
            .find_map(|(target, copy, _)| entities_beside(target).filter(|_| is_old_terrain(copy, chunk, &mut reader)));
        if let Some(file) = entities.filter(|file| {
            save.destination.file().is_none() && steps.iter().all(|step| absolute(&step.0) != absolute(file))
        }) {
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
                (true, _) => take_chunk(&mut writer, copy, chunk.slot(), Mobs::Keep, &mut reader)?,
                (false, true) => writer.remove_chunk(chunk).map(|()| Some("remove"))?,
                (false, false) => None,
            };
            let Some(action) = action else { continue };
            if !saver.is_preview() {
                create_folders_for(saver.target(&target))?;
            }
            changes.push(ChunkChange { location: Location::of(&target, Some(chunk)), action, reason });
            writers.push(writer);
        }
        let in_backup = Pairing::new(&copies);
        let lacks_copy = |own: &&Source| {
            in_backup.counterpart(own).is_none()
                && !targets.contains(&absolute(&own.path))
                && files.iter().any(|copy| are_of_one_world(own, copy))
        };
        for own in world.sources().filter(is_wanted).filter(lacks_copy) {
            events.push(Event::Note(format!(
                "{}: left as it is, since the backup does not have this file",
                own.path.display()
            )));
        }
        events.into_iter().try_for_each(&mut consume)?;
        let proposal = Proposal { chunks: usize::from(!writers.is_empty()), regions: writers, changes, bytes: 0 };
        self.change_chunks(&saver, [proposal].into_iter(), |proposal, _| Ok(Some(proposal)), &mut consume)?;
        Ok(Summary { matches: 1, ..saver.summary() })
    }

    fn only_input(&self) -> Result<&Path> {
        if let [input] = &self.inputs[..] {
            Ok(input)
        } else {
            Err(Error::invalid("restoring takes exactly one world"))
        }
    }

    fn lenient_reader(&self) -> Reader {
        Reader::new(NbtReadOptions { lenient: true, ..self.settings.options.clone() })
    }

    /// Copies every damaged chunk back from `backup`, each into its own file only.
    ///
    /// A chunk whose data is sound, and which only has bad sectors, keeps its data and is moved, as
    /// does one that a wiped location table has lost. A
    /// chunk that the backup lacks, or has damaged too, is an [`Event::Failed`].
    pub fn restore_damaged(
        &self,
        backup: impl AsRef<Path>,
        save: &SaveOptions,
        mut consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
    ) -> Result<Summary> {
        let copies = self.backup_walk(backup.as_ref())?;
        let saver = Saver::begin(self, save, &[])?;
        let in_backup = Pairing::new(&copies);
        let sources: HashMap<_, _> = self.sources().map(|source| (&source.path, source)).collect();
        let damaged = self.damaged_regions(&mut consume)?;
        let propose = |region: &DamagedRegion, failures: &mut _| {
            let source = sources.get(&region.findings[0].location.file);
            let copy = source.and_then(|source| in_backup.counterpart(source)).map(|copy| &*copy.path);
            let repair = repair(region, copy, &mut self.lenient_reader(), failures);
            region.check_unchanged().and(repair)
        };
        self.change_chunks(&saver, damaged.iter(), propose, &mut consume)?;
        Ok(saver.summary())
    }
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
            Some(chunk) => _ = damaged.entry(chunk.slot()).or_insert(finding),
            None => {
                damaged.extend(copy.slots(0..SLOTS).chain(writer.old().slots(0..SLOTS)).map(|slot| (slot, finding)))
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
    for (slot, finding) in damaged {
        let location = Location::of(file, Some(writer.old().position(slot)));
        let mobs = if entities.as_ref().is_some_and(|newer| newer.has(slot)) { Mobs::Leave } else { Mobs::Keep };
        let action = match copy.has(slot) {
            _ if finding.has_sound_data || (is_wiped && writer.old().has(slot)) => Ok("move"),
            true => take_chunk(&mut writer, &copy, slot, mobs, reader).map(|action| action.unwrap_or("move")),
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
    slot: usize,
    mobs: Mobs,
    reader: &mut Reader,
) -> Result<Option<&'static str>> {
    let mut take = || {
        let (chunk, codec, mut stream) = reader.read_with_stream(copy, slot)?;
        chunk.validate()?;
        let due = writer.old().origin.or(copy.origin).map(|origin| origin.at_slot(slot));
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
        let own = old.has(slot).then(|| reader.load(old, slot).ok()).flatten();
        if own.is_some_and(|own| own.prefix.codec_id == codec as u8 && own.stream(reader) == stream) {
            return Ok(None);
        }
        writer.set_stream_saved_at(slot, codec, stream, copy.timestamp(copy.position(slot)).unwrap_or(0));
        Ok(Some("restore"))
    };
    take().map_err(|error| {
        copy.blame(Some(slot), error.reworded(|why| format!("the backup's chunk cannot be used: {why}")))
    })
}
