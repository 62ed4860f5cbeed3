//! Deletes chunks for where they are, whatever they hold.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::check_companions;
use super::{above, check_whole_height, is_in, is_wholly_selected, reader_of_contents, remove_chunks, with_companions};
use crate::error::Result;
use crate::game::files::{is_live_region, origin_in_name};
use crate::game::folders::BESIDE_TERRAIN;
use crate::game::position::Area;
use crate::save::{absolute, canonical, folder_of};
use crate::store::region::Region;
use crate::world::jobs::chunk_changes::{ChunkChange, change_chunks};
use crate::world::listing::Listed;
use crate::world::source::Source;
use crate::world::transaction::Transaction;
use crate::world::{Event, SaveOptions, Summary, Walk};

pub(in crate::world) fn prune_all(
    walk: &Walk,
    keep: &[Area],
    save: &SaveOptions,
    mut consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
) -> Result<Summary> {
    let (regions, selection) = (walk.regions_only(), &walk.settings.selection);
    check_whole_height(keep.iter().copied().chain(selection.area))?;
    regions.only_dimension("what would be pruned")?;
    let mut sources = Vec::new();
    for entry in &regions.listed {
        match entry {
            Listed::Failed(error) => consume(Event::Failed(error.clone()))?,
            Listed::Note(note) => consume(Event::Note(note.clone()))?,
            Listed::Source(source) => sources.extend(Some(source).filter(|source| walk.is_selected(source))),
        }
    }
    let home_of = |source: &Source| {
        above(folder_of(&source.path)).filter(|_| is_live_region(&source.path) && !save.destination.is_copy())
    };
    let homes = Vec::from_iter(sources.iter().filter_map(|source| home_of(source)).collect::<BTreeSet<_>>());
    homes.iter().try_for_each(|home| check_companions(home))?;
    let reason = match (selection.area, keep) {
        (Some(area), _) => format!("inside {area}"),
        (None, []) => "the whole dimension goes".to_owned(),
        (None, [area]) => format!("outside {area}"),
        (None, _) => "outside the areas that stay".to_owned(),
    };
    Transaction::run(walk, save, &homes, |transaction| {
        let propose = |files: Vec<Arc<Path>>, _: &mut _| {
            let origin = origin_in_name(&files[0]).unwrap_or_default();
            let goes = |chunk| is_wholly_selected(walk, chunk) && !keep.iter().any(|area| area.touches(chunk));
            let regions: Vec<_> = files.iter().map(Region::open).collect::<Result<_>>()?;
            let cells = selection.cells(origin).into_iter().flatten();
            let doomed = cells.filter(|&cell| goes(origin.at_cell(cell)) && regions.iter().any(|it| it.has(cell)));
            let doomed: Vec<_> = doomed.map(|cell| (cell, &*reason)).collect();
            (!doomed.is_empty())
                .then(|| remove_chunks(files, &doomed, reader_of_contents(walk, transaction)))
                .transpose()
        };
        change_chunks(walk, transaction, by_place(&sources, home_of).into_iter(), propose, &mut consume)
    })
}

/// The files that hold the same chunks, in the order of deleting. Entities and poi may have no terrain.
fn by_place(sources: &[&Source], home_of: impl Fn(&Source) -> Option<PathBuf>) -> Vec<Vec<Arc<Path>>> {
    let real = |file: &Path| canonical(file).unwrap_or_else(|_| absolute(file));
    let (beside, terrain): (Vec<&Source>, Vec<_>) =
        sources.iter().partition(|source| BESIDE_TERRAIN.iter().any(|name| is_in(&source.path, name)));
    let mut groups: Vec<_> = terrain.iter().map(|source| with_companions(source, home_of(source).as_deref())).collect();
    let taken: HashSet<_> = groups.iter().flatten().map(|file| real(file)).collect();
    let mut strays = BTreeMap::<_, Vec<_>>::new();
    for source in beside.into_iter().filter(|source| !taken.contains(&real(&source.path))) {
        strays.entry(origin_in_name(&source.path)).or_default().push(Arc::clone(&source.path));
    }
    groups.extend(strays.into_values());
    groups
}
