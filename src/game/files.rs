//! What a file is, by its name and its folder. Names are in lower case.

use std::collections::HashSet;
use std::path::Path;

use super::folders::{DATA, LEVEL_FILE, is_player_folder, is_region_folder, name_of};

const NBT_EXTENSIONS: [&str; 3] = ["dat", "nbt", "snbt"];
/// Their coordinates are no place in any world.
pub(crate) const SCHEMATIC_EXTENSIONS: [&str; 5] = ["schem", "schematic", "litematic", "mcstructure", "blueprint"];

/// Common in a world or a server's folder, and not worth a look inside: the game's own spare copies,
/// parts of regions, and what is never NBT.
const PASSED_OVER: [&str; 19] = [
    "dat_old",
    "dat_new",
    "dat_mcr",
    "mcc",
    "nbtkit-tmp",
    "lock",
    "json",
    "mcmeta",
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
pub(crate) enum Listed {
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
pub(crate) fn classify(folder: &Path, name: &str, siblings: &HashSet<&str>) -> Listed {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let has_sibling = |stem: &str, extension: &str| siblings.contains(format!("{stem}.{extension}").as_str());
    match extension {
        _ if name.starts_with("._") || PASSED_OVER.contains(&extension) => Listed::Ignored,
        "mcr" if has_sibling(stem, "mca") => Listed::Ignored,
        "mca" | "mcr" if is_region_stem(stem) => Listed::Terrain,
        "mca" | "mcr" if is_region_folder(name_of(folder)) || original_of(stem).is_some_and(is_region_stem) => {
            Listed::Copy
        }
        "mca" | "mcr" => Listed::Terrain,
        "dat" if stem == "uid" || stem.contains("_corrupted_") => Listed::Ignored,
        "dat" if is_unfinished_save(stem, siblings) => Listed::Copy,
        "dat" if original_of(stem).is_some_and(|original| is_uuid(original) || has_sibling(original, "dat")) => {
            Listed::Copy
        }
        "dat" if is_alpha_chunk(stem) => Listed::Terrain,
        "nbt" if stem.ends_with(".oversized") => Listed::Ignored,
        _ if NBT_EXTENSIONS.contains(&extension) || SCHEMATIC_EXTENSIONS.contains(&extension) => Listed::Other,
        _ if extension.ends_with("linear") => Listed::Linear,
        _ if ["bak", "back", "backup", "old", "tmp"].iter().any(|spare| extension.ends_with(spare)) => Listed::Unknown,
        _ if is_player_folder(folder) && (is_uuid(stem) || has_sibling(stem, "dat")) => Listed::IfNbt,
        _ => Listed::Unknown,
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
pub(crate) fn is_games_own(file: &Path) -> bool {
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
pub(crate) fn is_saved_data_file(file: &Path) -> bool {
    file.parent().is_some_and(|folder| name_of(folder) == DATA)
}
