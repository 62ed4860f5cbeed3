//! What a file is, by its name and its folder. Names are in lower case.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::folders::{
    DATA, DATABASE_LOCK, LEVEL_FILE, SESSION_LOCK, is_player_folder, is_region_folder, name_of, world_of,
};
use super::position::ChunkPos;

/// The extension of a region file.
pub(crate) const REGION_EXTENSION: &str = "mca";
/// The extension of the JSON that describes a pack.
pub(crate) const PACK_EXTENSION: &str = "mcmeta";

const NBT_EXTENSIONS: [&str; 3] = ["dat", "nbt", "snbt"];
pub(super) const SCHEMATIC_EXTENSIONS: [&str; 5] = ["schem", "schematic", "litematic", "mcstructure", "blueprint"];

/// Common in a world or a server's folder, and not worth a look inside: the game's own backups,
/// parts of regions, and what is never NBT.
const PASSED_OVER: [&str; 19] = [
    "dat_old",
    "dat_new",
    "dat_mcr",
    "mcc",
    "nbtkit-tmp",
    "lock",
    "json",
    PACK_EXTENSION,
    "mcfunction",
    "png",
    "txt",
    "log",
    "zip",
    "jar",
    "yml",
    "toml",
    "cfg",
    "properties",
    "ogg",
];

/// The folder of the Cubic Chunks mod's terrain.
pub(crate) const CUBIC_TERRAIN: &str = "region3d";

/// What a walk does with a file that it finds in a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Terrain,
    Other,
    /// Read if it starts like NBT: a mod's file beside a player's.
    IfNbt,
    /// The game does not load it, and it would double sums.
    Copy,
    /// Terrain in the Linear format of some servers.
    Linear,
    /// Not read, but worth a word if it starts like NBT.
    Unknown,
    Ignored,
}

/// `siblings` are all the names in the folder.
pub(crate) fn classify(folder: &Path, name: &str, siblings: &HashSet<&str>) -> FileKind {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let has_sibling = |stem: &str, extension: &str| siblings.contains(format!("{stem}.{extension}").as_str());
    match extension {
        _ if name.starts_with("._") || PASSED_OVER.contains(&extension) => FileKind::Ignored,
        "mcr" if has_sibling(stem, "mca") => FileKind::Ignored,
        "mca" | "mcr" if is_region_stem(stem) => FileKind::Terrain,
        "mca" | "mcr" if is_region_folder(name_of(folder)) || original_of(stem).is_some_and(is_region_stem) => {
            FileKind::Copy
        }
        "mca" | "mcr" => FileKind::Terrain,
        "dat" if stem == "uid" || stem.contains("_corrupted_") => FileKind::Ignored,
        "dat" if is_unfinished_save(stem, siblings) => FileKind::Copy,
        "dat" if original_of(stem).is_some_and(|original| is_uuid(original) || has_sibling(original, "dat")) => {
            FileKind::Copy
        }
        "dat" if is_alpha_chunk(stem) => FileKind::Terrain,
        "nbt" if stem.ends_with(".oversized") => FileKind::Ignored,
        _ if NBT_EXTENSIONS.contains(&extension) || SCHEMATIC_EXTENSIONS.contains(&extension) => FileKind::Other,
        _ if extension.ends_with("linear") => FileKind::Linear,
        _ if ["bak", "back", "backup", "old", "tmp"].iter().any(|ending| extension.ends_with(ending)) => {
            FileKind::Unknown
        }
        _ if is_player_folder(folder) && (is_uuid(stem) || has_sibling(stem, "dat")) => FileKind::IfNbt,
        _ => FileKind::Unknown,
    }
}

/// `r.X.Z` as the game spells it.
fn is_region_stem(stem: &str) -> bool {
    let is_number = |text: &str| text.parse::<i32>().is_ok_and(|number| number.to_string() == text);
    stem.strip_prefix("r.").and_then(|rest| rest.split_once('.')).is_some_and(|(x, z)| is_number(x) && is_number(z))
}

/// Whether the file is a region under its own name, and so not a copy such as `r.0.0.mca.bak`.
pub(crate) fn is_live_region(file: &Path) -> bool {
    let name = name_of(file).to_ascii_lowercase();
    name.strip_suffix(".mca").or_else(|| name.strip_suffix(".mcr")).is_some_and(is_region_stem)
}

/// Whether an `.mca` hides the `.mcr` that it was converted from.
pub(crate) fn hides_older_region(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mca"))
        && ["mcr", "MCR"].iter().any(|older| file.with_extension(older).exists())
}

fn is_alpha_chunk(stem: &str) -> bool {
    stem.starts_with("c.") && stem.split('.').count() == 3
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

/// The name that a file manager or a browser made this one from: `a (1)`, `a - copy`, `copy of a`.
fn original_of(stem: &str) -> Option<&str> {
    let numbered = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).map(|(original, _)| original);
    let copied = stem.split_once(" copy").map(|(original, _)| original.trim_end_matches(" -"));
    copied.or(numbered).or_else(|| stem.strip_prefix("copy of ")).map(str::trim_end)
}

/// The game saves through `level<digits>.dat` and `<uuid>-<digits>.dat`, which a crash leaves behind.
fn is_unfinished_save(stem: &str, siblings: &HashSet<&str>) -> bool {
    let start = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    match stem.len() - start.len() {
        0 => false,
        digits if start == "level" => digits > 5 && siblings.contains(LEVEL_FILE),
        _ => start.strip_suffix('-').is_some_and(is_uuid),
    }
}

/// Whether Java Edition reads this file only through gzip.
pub(crate) fn needs_gzip(file: &Path) -> bool {
    let name = name_of(file).to_ascii_lowercase();
    name == LEVEL_FILE
        || (file.parent().is_some_and(is_player_folder) && name.strip_suffix(".dat").is_some_and(is_uuid))
}

/// Whether a `.dat` file is the game's own, and so must be NBT. Mods keep anything under that extension.
fn is_games_own(file: &Path) -> bool {
    const SAVED_DATA: [&str; 18] = [
        "map_",
        "idcounts",
        "raids",
        "scoreboard",
        "chunks",
        "random_sequences",
        "command_storage_",
        "villages",
        "village",
        "fortress",
        "mineshaft",
        "monument",
        "stronghold",
        "temple",
        "endcity",
        "mansion",
        "villages_",
        "raids_",
    ];
    let name = name_of(file).to_ascii_lowercase();
    let stem = name.trim_end_matches(".dat");
    let is_saved_data = |known: &&str| stem == *known || (known.ends_with('_') && stem.starts_with(known));
    needs_gzip(file)
        || is_alpha_chunk(stem)
        || file.ancestors().skip(1).take(2).any(|folder| folder.ends_with("data/minecraft"))
        || (is_saved_data_file(file) && SAVED_DATA.iter().any(is_saved_data))
}

/// Whether the file is in the folder where the game saves NBT for itself and for mods.
fn is_saved_data_file(file: &Path) -> bool {
    file.parent().is_some_and(|folder| name_of(folder) == DATA)
}

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether `.mca` or `.mcr` is in the name, as in `r.0.0.mca.bak`, and it does not end as another
/// format does, as in `r.0.0.mca.snbt`.
pub fn is_region_name(path: &Path) -> bool {
    let name = lowercase_name(path);
    let is_extension = |part: &str| {
        let rest = part.strip_prefix("mca").or_else(|| part.strip_prefix("mcr"));
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    name.split('.').skip(1).any(is_extension)
        && ![".snbt", ".json", ".nbt", ".dat"].iter().any(|other| name.ends_with(other))
}

/// The first chunk of the region named `r.X.Z.…`.
pub(crate) fn origin_in_name(path: &Path) -> Option<ChunkPos> {
    let name = lowercase_name(path);
    // A copy's name goes on after the number, as in `r.1.0(1).mca`.
    let number = |part: &str| part.split(|c: char| c != '-' && !c.is_ascii_digit()).next()?.parse::<i32>().ok();
    let mut coordinates = name.strip_prefix("r.")?.split('.').map(|part| number(part)?.checked_mul(32));
    Some(ChunkPos::new(coordinates.next()??, coordinates.next()??))
}

/// Where the game keeps the state before its last save of the world's settings or of a player.
pub(crate) fn previous_save(file: &Path) -> Option<PathBuf> {
    lowercase_name(file).ends_with(".dat").then(|| file.with_extension("dat_old"))
}

/// The region beside an external chunk, `c.X.Z.mcc`, that points to it.
pub(crate) fn region_of_external(file: &Path) -> Option<PathBuf> {
    let (x, z) = name_of(file).strip_prefix("c.")?.strip_suffix(".mcc")?.split_once('.')?;
    Some(file.with_file_name(ChunkPos::new(x.parse().ok()?, z.parse().ok()?).region_file_name()))
}

/// Whether a file is a player's own, and not a mod's beside it.
pub(crate) fn is_player_file(file: &Path) -> bool {
    file.parent().is_some_and(is_player_folder) && lowercase_name(file).ends_with(".dat")
}

/// Mods keep all sorts of data under two of the extensions that NBT has.
pub(crate) fn may_be_foreign(file: &Path) -> bool {
    let name = lowercase_name(file);
    (name.ends_with(".dat") || name.ends_with(".blueprint")) && !is_games_own(file)
}

/// A crash leaves a file empty, and so do mods that use one as a flag.
pub(crate) fn is_nbt_when_empty(file: &Path) -> bool {
    world_of(file).is_none() || is_saved_data_file(file)
}

/// Whether this is a world's lock, which a process gives up when it closes any handle to it.
pub(crate) fn is_lock(file: &Path) -> bool {
    file.ends_with(SESSION_LOCK) || file.ends_with(DATABASE_LOCK)
}

/// Whether a file that is named as an input is a world in a zip.
pub(crate) fn is_archive(file: &Path) -> bool {
    [".mcworld", ".mctemplate", ".zip"].iter().any(|extension| lowercase_name(file).ends_with(extension))
}
