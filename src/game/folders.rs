//! A world's folders: where a world starts, and which dimension a folder stands for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub(crate) const LEVEL_FILE: &str = "level.dat";
pub(crate) const SESSION_LOCK: &str = "session.lock";
/// A Bedrock world's LevelDB.
pub(crate) const DATABASE: &str = "db";
pub(crate) const DATABASE_LOCK: &str = "db/LOCK";

pub(crate) const TERRAIN: &str = "region";
pub(crate) const ENTITIES: &str = "entities";
pub(crate) const POI: &str = "poi";
/// The folders in which a dimension keeps regions. Terrain is last, the order of deleting.
pub(crate) const REGION_FOLDERS: [&str; 3] = [ENTITIES, POI, TERRAIN];
/// The folders whose chunks belong to the terrain's.
pub(crate) const BESIDE_TERRAIN: &[&str] = REGION_FOLDERS.split_at(2).0;
pub(crate) const DATA: &str = "data";
const NETHER: &str = "DIM-1";
const END: &str = "DIM1";
const DIMENSIONS: &str = "dimensions";

/// From 1.7.6, from 26.1, and before 1.7.6.
const PLAYER_FOLDERS: [&str; 3] = ["playerdata", "players/data", "players"];

pub(crate) const OVERWORLD: &str = "minecraft:overworld";

/// As Bedrock numbers them.
pub(crate) const NUMBERED_DIMENSIONS: [&str; 3] = [OVERWORLD, "minecraft:the_nether", "minecraft:the_end"];

/// Where 26.1 moved each folder, and where it was before.
const MOVED_IN_26_1: [(&str, &str); 4] = [
    ("dimensions/minecraft/overworld", ""),
    ("dimensions/minecraft/the_nether", NETHER),
    ("dimensions/minecraft/the_end", END),
    (PLAYER_FOLDERS[1], PLAYER_FOLDERS[0]),
];

pub(crate) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub(crate) fn is_region_folder(name: &str) -> bool {
    REGION_FOLDERS.iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub(crate) fn is_player_folder(folder: &Path) -> bool {
    PLAYER_FOLDERS.iter().any(|known| folder.ends_with(known))
}

/// `DIM-1`, or an old mod's `DIM7` or `DIM_MYST5`.
fn is_dim_folder(name: &str) -> bool {
    name.strip_prefix("DIM").is_some_and(|rest| rest.starts_with('_') || rest.parse::<i64>().is_ok())
}

/// Whether the game would keep a folder of this name at the top of a world.
pub(crate) fn is_top_folder(name: &str) -> bool {
    is_region_folder(name)
        || is_dim_folder(name)
        || [DIMENSIONS, DATABASE, DATA, "generated"].contains(&name)
        || PLAYER_FOLDERS.contains(&name)
}

/// Whether a folder has the chunks of a world, and not only a stray `level.dat`.
pub(crate) fn has_chunk_folder(folder: &Path) -> bool {
    [TERRAIN, DIMENSIONS, DATABASE, NETHER, END].iter().any(|name| folder.join(name).is_dir())
}

/// Whether a walk of some world would come upon this folder.
pub(crate) fn is_inside_a_world(folder: &Path) -> bool {
    folder.ancestors().skip(1).any(|above| above.join(LEVEL_FILE).is_file() && has_chunk_folder(above))
}

/// A world that has lost its `level.dat` still has its lock.
pub(crate) fn starts_a_world(folder: &Path) -> bool {
    [LEVEL_FILE, SESSION_LOCK].iter().any(|name| folder.join(name).is_file())
}

/// The world that an absolute path lies in. Old mods give a dimension a `level.dat` of its own.
pub(crate) fn world_of(path: &Path) -> Option<&Path> {
    let nearest = path.ancestors().find(|folder| starts_a_world(folder))?;
    if is_dim_folder(name_of(nearest)) {
        return nearest.parent();
    }
    let holders = nearest.ancestors().skip(2).filter(|folder| name_of(folder) == DIMENSIONS);
    holders.filter_map(Path::parent).find(|folder| starts_a_world(folder)).or(Some(nearest))
}

/// The folder above a region's own folder and its dimension's folders, for a copy of a world that
/// has nothing but regions.
pub(crate) fn world_by_layout(region: &Path) -> &Path {
    let mut folders = region.ancestors().skip(1).peekable();
    folders.next_if(|folder| is_region_folder(name_of(folder)));
    if let Some(world) = folders.clone().skip(2).find(|folder| name_of(folder) == DIMENSIONS).and_then(Path::parent)
        && world_of(region).is_none_or(|nearest| world.starts_with(nearest))
    {
        return world;
    }
    folders.next_if(|folder| is_dim_folder(name_of(folder)));
    folders.next().unwrap_or(region)
}

/// The dimension of a file, by its absolute path.
pub(crate) fn dimension_of(file: &Path, world: Option<&Path>) -> String {
    let inside = world.and_then(|world| file.strip_prefix(world).ok()).unwrap_or(file);
    let folders: Vec<_> = inside.parent().into_iter().flatten().map(|name| name.to_string_lossy()).collect();
    let folders: Vec<&str> = folders.iter().map(AsRef::as_ref).collect();
    let own = |folders: &[&str]| folders.iter().position(|&name| name == DATA || is_region_folder(name));
    if let Some(at) = folders.iter().rposition(|&name| name == DIMENSIONS)
        && let [namespace, first, rest @ ..] = &folders[at + 1..]
    {
        let more = &rest[..own(rest).unwrap_or(rest.len())];
        return more.iter().fold(format!("{namespace}:{first}"), |name, part| name + "/" + part);
    }
    if let Some(name) = folders.iter().rev().find(|name| is_dim_folder(name)) {
        return dimension_named(name);
    }
    // Any other folder with terrain, in a world, is a mod's dimension.
    let name = folders[..own(&folders).unwrap_or(0)].join("/");
    match world {
        Some(world) if !name.is_empty() && has_chunk_folder(world) && world.join(&name).join(TERRAIN).is_dir() => name,
        _ => OVERWORLD.into(),
    }
}

pub(crate) fn numbered_dimension(number: i64) -> String {
    match number {
        0 => OVERWORLD.into(),
        -1 => NUMBERED_DIMENSIONS[1].into(),
        1 => NUMBERED_DIMENSIONS[2].into(),
        _ => format!("DIM{number}"),
    }
}

/// The full name of a dimension as someone would type it.
pub(crate) fn dimension_named(name: &str) -> String {
    match name {
        "nether" | "end" => format!("minecraft:the_{name}"),
        "overworld" | "the_nether" | "the_end" => format!("minecraft:{name}"),
        _ => name.strip_prefix("DIM").and_then(|number| number.parse().ok()).map_or(name.into(), numbered_dimension),
    }
}

/// Whether `typed`, from [`dimension_named`], means this dimension.
pub(crate) fn is_dimension(dimension: &str, typed: &str) -> bool {
    dimension == typed || dimension.strip_prefix("minecraft:") == Some(typed)
}

/// Whether a folder is the LevelDB of a Bedrock world. `names` are those in it, in lower case.
pub(crate) fn is_database(folder: &Path, names: &HashSet<&str>) -> bool {
    folder.ends_with(DATABASE) && (folder.with_file_name(LEVEL_FILE).is_file() || names.contains("current"))
}

/// Where a file lay before 26.1, if that version moved it.
pub(crate) fn before_26_1(file: &Path) -> Option<PathBuf> {
    file.ancestors().find_map(|folder| {
        let (new, old) = MOVED_IN_26_1.iter().find(|(new, _)| folder.ends_with(new))?;
        let world = folder.ancestors().nth(new.split('/').count())?;
        Some(world.join(old).join(file.strip_prefix(folder).ok()?))
    })
}
