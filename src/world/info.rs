//! Facts about files, regions and worlds, and where their bytes are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::listing::Source;
use super::walk::Part;
use super::{Event, Location, Output, Position, Visit, Walk};
use crate::error::Result;
use crate::file::{Layout, Reader};
use crate::game::folders::{LEVEL_FILE, is_player_folder};
use crate::region::ChunkCompression;
use crate::save::{absolute, folder_of};
use crate::usage::Largest;
use crate::view::NbtRef;

/// One record of [`Walk::info`].
#[derive(Clone, Debug)]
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

/// A large chunk or root, or a large tag of the only one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Usage {
    /// Its size after decompression.
    pub bytes: usize,
    /// Where it is stored.
    pub location: Location,
    /// A chunk's north-west corner, at Y 64.
    pub position: Option<Position>,
    /// The tag's path, or the path that holds the largest share of a chunk or a root.
    pub path: String,
}

/// Old mods give a dimension a `level.dat` of its own.
fn is_top_of_world(source: &Source) -> bool {
    source.place().world.as_deref().is_none_or(|world| {
        !absolute(folder_of(&source.path)).starts_with(world) || absolute(folder_of(&source.path)) == world
    })
}

fn data_version(root: NbtRef<'_>) -> Option<i32> {
    let holders = [Some(root), root.get("Data"), root.get("Schematic")].into_iter().flatten();
    holders
        .filter_map(|tag| tag.get("DataVersion").or_else(|| tag.get("MinecraftDataVersion")))
        .find_map(|version| version.as_int())
}

impl Walk {
    /// Describes each file and region, and each world in a folder. It inflates no chunks.
    pub fn info(&self, mut consume: impl FnMut(Event<Info>) -> Result<()> + Send) -> Result<()> {
        let work = |reader: &mut Reader, _, source: &Source, part, out: &mut Output<'_, '_, Info>| match part {
            Part::Failed(error) => Err(error),
            Part::Chunks(..) => Ok(()),
            Part::RegionEnd(region) => {
                let mut info = RegionInfo {
                    file: Arc::clone(&source.path),
                    size: source.size,
                    chunks: 0,
                    compressions: BTreeMap::new(),
                };
                region.read_prefixes(self.slot_range());
                out.each_chunk(source, &region, self.slot_range(), |slot, _| {
                    info.chunks += 1;
                    *info.compressions.entry(region.prefix(slot)?.codec()?).or_default() += 1;
                    Ok(())
                })?;
                out.send(Info::Region(info))
            }
            Part::File => {
                let Some((document, _)) = self.read_file(reader, source, out)? else { return Ok(()) };
                let root = document.root().ok();
                let world = root
                    .filter(|_| source.folder.is_some() && is_top_of_world(source) && source.path.ends_with(LEVEL_FILE))
                    .map(|root| self.world_info(source, root));
                let info = FileInfo {
                    file: Arc::clone(&source.path),
                    layout: document.layout(),
                    roots: document.roots().count(),
                    root_name: document.roots().next().map(|(name, _)| name.to_string()).unwrap_or_default(),
                    size: 0,
                    decompressed_size: document.size(),
                    data_version: root.and_then(data_version),
                };
                out.send(Info::File(FileInfo { size: reader.input.len(), ..info }))?;
                world.map_or(Ok(()), |world| out.send(Info::World(world)))
            }
        };
        self.run(work, &mut consume, &mut |_| None)
    }

    fn world_info(&self, level: &Source, root: NbtRef<'_>) -> WorldInfo {
        let folder = level.path.parent().unwrap_or(&level.path);
        let own: Vec<_> = self
            .sources()
            .filter(|source| source.path.starts_with(folder) && source.place().world == level.place().world)
            .collect();
        let is_player = |source: &&&Source| {
            source.path.parent().is_some_and(is_player_folder)
                && source.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dat"))
        };
        let data = root.get("Data").unwrap_or(root);
        let text = |tag: Option<NbtRef<'_>>| Some(tag?.as_string()?.to_string());
        let bedrock_version = || {
            let numbers = data.get("lastOpenedWithVersion")?.as_list()?.iter().take(3);
            Some(numbers.map(|number| number.to_string()).collect::<Vec<_>>().join("."))
        };
        WorldInfo {
            folder: folder.to_owned(),
            name: text(data.get("LevelName")),
            version: text(data.get("Version").and_then(|version| version.get("Name"))).or_else(bedrock_version),
            dimensions: own
                .iter()
                .filter(|source| self.is_region(source))
                .map(|source| source.place().dimension.clone())
                .collect(),
            players: own.iter().filter(is_player).count().max(usize::from(data.get("Player").is_some())),
        }
    }

    /// The `count` largest chunks and roots, largest first; or the largest paths, if the walk is one
    /// document. `consume` gets only failures and notes.
    pub fn largest(&self, count: usize, mut consume: impl FnMut(Event<()>) -> Result<()> + Send) -> Result<Vec<Usage>> {
        let mut largest = Largest::new(count);
        let measure = |visit: &Visit<'_>, out: &mut Output<'_, '_, Usage>| {
            let location = visit.location();
            if self.is_single_file() && location.root.is_none() {
                return visit.root().largest_paths(count).into_iter().try_for_each(|(bytes, path)| {
                    out.send(Usage { bytes, location: location.clone(), position: None, path })
                });
            }
            let corner = visit.chunk().map(|chunk| [i64::from(chunk.x) * 16, 64, i64::from(chunk.z) * 16]);
            let position = corner.map(|block| Position { dimension: visit.dimension().to_owned(), block });
            let bytes = if location.root.is_some() { visit.root().size() } else { visit.document().size() };
            out.send(Usage { bytes, location, position, path: visit.root().heaviest_path() })
        };
        self.scan(measure, |event| {
            event.try_retag().map_or_else(|usage| Ok(_ = largest.offer(usage.bytes, || usage)), &mut consume)
        })?;
        Ok(largest.into_sorted().map(|(_, usage)| usage).collect())
    }
}
