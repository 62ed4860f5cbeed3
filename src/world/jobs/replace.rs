//! Replaces blocks over a walk, and keeps each region's poi in step.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::blocks::{blocks_of, of_blocks};
use super::edit::{Companions, patch_all};
use super::prune::above;
use crate::edit::{Patch, Plan};
use crate::error::{Error, ErrorKind, InFile, Result};
use crate::game::blocks::poi::ChangedSections;
use crate::game::blocks::{Layer, Outcome, Replaced, Replacement};
use crate::game::files::is_live_region;
use crate::game::folders::POI;
use crate::game::position::ChunkPos;
use crate::save::folder_of;
use crate::store::{Input, Loaded, Loader, RecordKey, Rewrite, Selection, Store};
use crate::world::pool::lock;
use crate::world::source::Source;
use crate::world::{Event, Note, Output, SaveOptions, Summary, Visit, Walk};

/// What has been planned in one source.
#[derive(Default)]
struct Planned {
    replaced: Replaced,
    chunks: Vec<(ChunkPos, ChangedSections)>,
}

pub(super) fn replace_blocks(
    walk: &Walk,
    replacement: &Replacement,
    save: &SaveOptions,
    mut consume: impl FnMut(Event<()>) -> Result<()> + Send,
) -> Result<(Summary, Replaced)> {
    walk.refuse_databases()?;
    let walk = &of_blocks(walk);
    let (planned, done) = (Mutex::<HashMap<Arc<Path>, Planned>>::default(), Arc::<Mutex<Replaced>>::default());
    let plan = |visit: &Visit<'_>, _: &mut _, _: &mut Output<'_, '_, ()>| {
        let Outcome { root, replaced, sections } = match blocks_of(walk, visit, replacement.layer)? {
            Some(blocks) => replacement.apply_to(&blocks)?,
            None => Outcome::default(),
        };
        let matches = (replaced.unchanged + replaced.blocks.values().sum::<u64>()) as usize;
        if root.is_none() {
            lock(&done).add(replaced);
        } else {
            let mut planned = lock(&planned);
            let own = planned.entry(Arc::clone(&visit.source.path)).or_default();
            own.replaced.add(replaced);
            own.chunks.extend(visit.chunk().filter(|_| !sections.is_empty()).map(|chunk| (chunk, sections)));
        }
        Ok(Plan { matches, patch: root.map(Patch::Replace) })
    };
    let home_of = |source: &Source| {
        above(folder_of(&source.path)).filter(|_| is_live_region(&source.path) && !save.destination.is_copy())
    };
    let with_poi = |source: &Source| {
        let Planned { replaced, chunks } = lock(&planned).remove(&source.path).unwrap_or_default();
        let poi =
            home_of(source).zip(chunks.first()).map(|(home, (chunk, _))| home.join(POI).join(chunk.region_file_name()));
        let rewrite = poi
            .filter(|poi| poi.symlink_metadata().is_ok())
            .map(|poi| follow_in_poi(walk, &poi, &chunks).in_file(&poi))
            .transpose();
        let rewrite = rewrite
            .map_err(|error| error.reworded(|why| format!("{why}, so the terrain of these poi stays as it is")))?;
        let done = Arc::clone(&done);
        Ok((rewrite.flatten(), Box::new(move || lock(&done).add(replaced)) as _))
    };
    let mut homes: Vec<PathBuf> = walk.sources().filter_map(home_of).collect();
    homes.dedup();
    let summary = patch_all(walk, save, plan, Some(Companions { folders: &homes, of: &with_poi }), &mut consume)?;
    let replaced = std::mem::take(&mut *lock(&done));
    if replaced.undecided > 0 {
        consume(Event::Note(Note::DefaultStates(replaced.undecided)))?;
    }
    if replaced.refused > 0 {
        let why = match replacement.layer {
            Layer::Biomes => "stay as they are: their biomes are numbers, as before 1.18",
            Layer::Blocks => "stay as they are: replace numeric ids with numbers, and names with names",
        };
        consume(Event::Failed(Error::new(
            ErrorKind::UnsupportedFeature,
            format_args!("{} of the chunks or schematics {why}", replaced.refused),
        )))?;
    }
    Ok((summary, replaced))
}

fn follow_in_poi(walk: &Walk, file: &Path, chunks: &[(ChunkPos, ChangedSections)]) -> Result<Option<Rewrite>> {
    if !file.is_file() {
        return Err(Error::invalid("this is not a regular file"));
    }
    let (input, options) = (Input::path(file), &walk.settings.options);
    let store = Store::open_region(&input, &Selection::default(), options.limits())?;
    let (mut loader, mut records) = (Loader::new(options.clone()), Vec::new());
    for (chunk, sections) in
        chunks.iter().filter(|(chunk, _)| store.as_region().is_some_and(|region| region.contains(*chunk)))
    {
        let key = RecordKey::Chunk(*chunk);
        let mut follow = || {
            let Loaded::Record(record) = store.load(&key, None, &mut loader)? else { return Ok(None) };
            let Some(new) = sections.follow(record.document.root()?)? else { return Ok(None) };
            record.replaced(&key, record.document.patched(&[Some(Patch::Replace(new.into()))])?, false).map(Some)
        };
        records.extend(follow().map_err(|error| key.blame(error))?);
    }
    Ok((!records.is_empty()).then(|| store.rewrite(&input.path, records)).flatten())
}
