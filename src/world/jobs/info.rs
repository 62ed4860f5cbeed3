//! Facts about files, regions and worlds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compress::ChunkCompression;
use crate::error::Result;
use crate::file::Layout;
use crate::game::files::is_player_file;
use crate::game::folders::LEVEL_FILE;
use crate::game::level::{data_version, game_version, single_player, world_name};
use crate::save::{absolute, folder_of};
use crate::store::{Loader, RecordKey};
use crate::view::NbtRef;
use crate::world::engine::{self, Part};
use crate::world::source::Source;
use crate::world::{Event, Location, Output, Walk};

/// One record of [`Walk::info`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Info {
    /// A file of roots.
    File(FileInfo),
    /// A region.
    Region(RegionInfo),
    /// A world, which comes after the record of its `level.dat`.
    World(WorldInfo),
}

/// A file of roots.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileInfo {
    /// The file.
    pub file: Arc<Path>,
    /// Its format and compression.
    pub layout: Layout,
    /// How many roots it has.
    pub roots: usize,
    /// The first root's name.
    pub root_name: String,
    /// Its size as stored.
    pub size: usize,
    /// See [`DocumentRef::size`](crate::DocumentRef::size).
    pub decompressed_size: usize,
    /// The version of the game's data format.
    pub data_version: Option<i32>,
}

/// A region.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RegionInfo {
    /// The file.
    pub file: Arc<Path>,
    /// Its size.
    pub size: u64,
    /// How many chunks its header lists.
    pub chunks: usize,
    /// How many chunks use each compression.
    pub compressions: BTreeMap<ChunkCompression, usize>,
}

/// A world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldInfo {
    /// Its folder.
    pub folder: PathBuf,
    /// Its name in the game.
    pub name: Option<String>,
    /// The game version that saved it last.
    pub version: Option<String>,
    /// The dimensions that have regions.
    pub dimensions: BTreeSet<String>,
    /// How many players it has.
    pub players: usize,
}

/// Old mods give a dimension a `level.dat` of its own.
fn is_top_of_world(source: &Source) -> bool {
    source.whereabouts().world.as_deref().is_none_or(|world| {
        !absolute(folder_of(&source.path)).starts_with(world) || absolute(folder_of(&source.path)) == world
    })
}

pub(super) fn info(walk: &Walk, mut consume: impl FnMut(Event<Info>) -> Result<()> + Send) -> Result<()> {
    let work = |source: &Source, part: Result<Part<'_>>, loader: &mut Loader, out: &mut Output<'_, '_, Info>| {
        let part = part?;
        match part.store.as_region() {
            Some(_) if !part.rank.is_last => Ok(()),
            Some(region) => {
                let mut info = RegionInfo {
                    file: Arc::clone(&source.path),
                    size: source.size,
                    chunks: 0,
                    compressions: BTreeMap::new(),
                };
                let cells = walk.settings.selection.cells(region.origin.unwrap_or_default());
                cells.iter().for_each(|run| region.read_prefixes(run.clone()));
                for cell in cells.into_iter().flat_map(|run| region.cells(run)) {
                    info.chunks += 1;
                    let codec = region.prefix(cell).and_then(|prefix| prefix.codec());
                    let counted = codec.map(|codec| *info.compressions.entry(codec).or_default() += 1);
                    out.report(counted, || Location::of(&source.path, RecordKey::Chunk(region.position(cell))))?;
                }
                out.send(Info::Region(info))
            }
            None => {
                let Some(document) = part.read(&RecordKey::Whole, loader, out)?.map(|file| file.document) else {
                    return Ok(());
                };
                let root = document.root().ok();
                let world = root
                    .filter(|_| source.folder.is_some() && is_top_of_world(source) && source.path.ends_with(LEVEL_FILE))
                    .map(|root| world_info(walk, source, root));
                let info = FileInfo {
                    file: Arc::clone(&source.path),
                    layout: document.layout(),
                    roots: document.roots().count(),
                    root_name: document.roots().next().map(|(name, _)| name.to_string()).unwrap_or_default(),
                    size: 0,
                    decompressed_size: document.size(),
                    data_version: root.and_then(data_version),
                };
                out.send(Info::File(FileInfo { size: loader.reader.stored().len(), ..info }))?;
                world.map_or(Ok(()), |world| out.send(Info::World(world)))
            }
        }
    };
    engine::run(walk, work, &mut consume, None)
}

fn world_info(walk: &Walk, level: &Source, root: NbtRef<'_>) -> WorldInfo {
    let folder = level.path.parent().unwrap_or(&level.path);
    let own: Vec<_> = walk
        .sources()
        .filter(|source| source.path.starts_with(folder) && source.whereabouts().world == level.whereabouts().world)
        .collect();
    WorldInfo {
        folder: folder.to_owned(),
        name: world_name(root),
        version: game_version(root),
        dimensions: own
            .iter()
            .filter(|source| walk.is_region(source))
            .map(|source| source.whereabouts().dimension.clone())
            .collect(),
        players: own
            .iter()
            .filter(|source| is_player_file(&source.path))
            .count()
            .max(usize::from(single_player(root).is_some())),
    }
}
