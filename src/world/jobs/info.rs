//! Facts about files, regions and worlds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compress::ChunkCompression;
use crate::error::Result;
use crate::file::Layout;
use crate::game::bedrock::{DIMENSION_RECORDS, PLAYERS};
use crate::game::files::is_player_file;
use crate::game::folders::{LEVEL_FILE, NUMBERED_DIMENSIONS};
use crate::game::level::{data_version, game_version, single_player, world_name};
use crate::game::players::{cached_names, player_position, player_uuid, stored_name};
use crate::save::{absolute, folder_of};
use crate::store::{Loader, RecordKey};
use crate::view::NbtRef;
use crate::world::engine::{self, Part};
use crate::world::source::Source;
use crate::world::{Event, Location, Output, Position, Visit, Walk};

/// One record of [`Walk::info`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Info {
    /// A file of roots.
    File(FileInfo),
    /// A region.
    Region(RegionInfo),
    /// A Bedrock world's database.
    Database(DatabaseInfo),
    /// A world. Worlds come before all files.
    World(WorldInfo),
    /// A player of the world that came last.
    Player(PlayerInfo),
}

/// A player.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlayerInfo {
    /// The file that the game reads the player from.
    pub file: Arc<Path>,
    /// With dashes. Old worlds have none.
    pub uuid: Option<String>,
    /// From the server's or the game's `usercache.json`, or else from the world.
    pub name: Option<String>,
    /// Where the player is.
    pub position: Option<Position>,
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

/// A Bedrock world's database.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DatabaseInfo {
    /// Its folder.
    pub folder: Arc<Path>,
    /// The size of its files together.
    pub size: u64,
    /// How many tables it has.
    pub tables: usize,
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
    let is_level =
        |source: &&Source| source.folder.is_some() && source.path.ends_with(LEVEL_FILE) && is_top_of_world(source);
    for level in walk.sources().filter(is_level).filter(|level| walk.is_selected(level)) {
        world_and_players(walk, level)?.into_iter().try_for_each(|info| consume(Event::Item(info)))?;
    }
    let work = |source: &Source, part: Result<Part<'_>>, loader: &mut Loader, out: &mut Output<'_, '_, Info>| {
        let part = part?;
        if let Some(database) = part.store.as_database() {
            let info =
                DatabaseInfo { folder: Arc::clone(&source.path), size: source.size, tables: database.table_count() };
            return if part.rank.is_last { out.send(Info::Database(info)) } else { Ok(()) };
        }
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
                let info = FileInfo {
                    file: Arc::clone(&source.path),
                    layout: document.layout(),
                    roots: document.roots().count(),
                    root_name: document.roots().next().map(|(name, _)| name.to_string()).unwrap_or_default(),
                    size: 0,
                    decompressed_size: document.size(),
                    data_version: root.and_then(data_version),
                };
                out.send(Info::File(FileInfo { size: loader.reader.stored().len(), ..info }))
            }
        }
    };
    engine::run(walk, work, &mut consume, None)
}

/// Nothing, if the world's settings cannot be read. Failures are left to the records of the files.
fn world_and_players(walk: &Walk, level: &Source) -> Result<Vec<Info>> {
    let mut own = walk.keeping(|source| {
        source.path == level.path
            || (is_player_file(&source.path) && source.whereabouts().world == level.whereabouts().world)
    });
    own.settings.progress = None;
    let describe = |visit: &Visit<'_>, out: &mut Output<'_, '_, Info>| {
        let (path, root) = (&visit.source.path, visit.root());
        let (file, player) = if *path == level.path {
            out.send(Info::World(world_info(walk, level, root)))?;
            (None, single_player(root))
        } else {
            (Some(&**path), Some(root))
        };
        let Some(player) = player else { return Ok(()) };
        let (uuid, name) = (player_uuid(file, player), stored_name(file, player));
        out.send(Info::Player(PlayerInfo { file: Arc::clone(path), uuid, name, position: player_position(player) }))
    };
    let (mut world, mut players) = (None, Vec::new());
    super::scan::scan(&own, describe, |event| {
        match event {
            Event::Item(Info::Player(player)) => players.push(player),
            Event::Item(other) => world = Some(other),
            _ => {}
        }
        Ok(())
    })?;
    let Some(world) = world else { return Ok(Vec::new()) };
    // The single player has a file too, which the game does not read.
    let single = players.iter().find(|player| player.file == level.path).and_then(|player| player.uuid.clone());
    players.retain(|player| player.file == level.path || single.is_none() || player.uuid != single);
    let names = cached_names(&absolute(folder_of(&level.path)));
    for player in &mut players {
        player.name = player.uuid.as_ref().and_then(|uuid| names.get(uuid).cloned()).or(player.name.take());
    }
    Ok([world].into_iter().chain(players.into_iter().map(Info::Player)).collect())
}

fn world_info(walk: &Walk, level: &Source, root: NbtRef<'_>) -> WorldInfo {
    let folder = level.path.parent().unwrap_or(&level.path);
    let own: Vec<_> = walk
        .sources()
        .filter(|source| source.path.starts_with(folder) && source.whereabouts().world == level.whereabouts().world)
        .collect();
    let databases = own.iter().filter(|source| source.is_database).filter_map(|source| walk.open(source).ok());
    let (mut entered, mut accounts) = (Vec::new(), 0);
    for database in databases.filter_map(|store| store.as_database().cloned()) {
        let dimensions =
            DIMENSION_RECORDS.iter().zip(NUMBERED_DIMENSIONS).filter(|(key, _)| database.count_under(key) > 0);
        entered.extend(dimensions.map(|(_, name)| name.to_owned()));
        accounts += PLAYERS.iter().map(|start| database.count_under(start)).sum::<usize>();
    }
    WorldInfo {
        folder: folder.to_owned(),
        name: world_name(root),
        version: game_version(root),
        dimensions: own
            .iter()
            .filter(|source| walk.is_region(source))
            .map(|source| source.whereabouts().dimension.clone())
            .chain(entered)
            .collect(),
        players: own
            .iter()
            .filter(|source| is_player_file(&source.path))
            .count()
            .max(accounts)
            .max(usize::from(single_player(root).is_some())),
    }
}
