//! Who a player is, and where.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::folders::OVERWORLD;
use super::holders::{block_of, named_dimension};
use super::level::uuid_of;
use super::position::Position;
use crate::snbt::{ParseOptions, parse_with};
use crate::tag::NbtTag;
use crate::view::NbtRef;

/// With dashes. A file's name comes first, since the game goes by that.
pub(crate) fn player_uuid(file: Option<&Path>, player: NbtRef<'_>) -> Option<String> {
    let hex = format!("{:032x}", file.and_then(uuid_in_name).or_else(|| uuid_of(player))?);
    Some([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
}

fn uuid_in_name(file: &Path) -> Option<u128> {
    let digits = file.file_stem()?.to_str()?.replace('-', "");
    u128::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 32)
}

/// Bukkit stores the name, and before 1.7.6 the file had it.
pub(crate) fn stored_name(file: Option<&Path>, player: NbtRef<'_>) -> Option<String> {
    let by_bukkit = || Some(player.get("bukkit")?.get("lastKnownName")?.to_str().ok()?.into_owned());
    let by_file = || Some(file.filter(|file| uuid_in_name(file).is_none())?.file_stem()?.to_str()?.to_owned());
    by_bukkit().or_else(by_file)
}

pub(crate) fn player_position(player: NbtRef<'_>) -> Option<Position> {
    Some(Position { block: block_of(player)?, dimension: named_dimension(player).unwrap_or_else(|| OVERWORLD.into()) })
}

/// Names by dashed UUID. A server keeps them beside its world, and the game beside `saves`.
pub(crate) fn cached_names(world: &Path) -> HashMap<String, String> {
    let read = |folder: &Path| {
        let text = fs::read_to_string(folder.join("usercache.json")).ok()?;
        // This JSON has only lists, objects and strings, which SNBT spells alike.
        parse_with(&text, &ParseOptions { lenient: true, ..ParseOptions::default() }).ok()
    };
    let Some(NbtTag::List(users)) = world.ancestors().take(3).find_map(read) else { return HashMap::new() };
    let entry = |user: &NbtTag| {
        let NbtTag::Compound(user) = user else { return None };
        Some((user.get("uuid")?.as_str()?.to_ascii_lowercase(), user.get("name")?.as_str()?.to_owned()))
    };
    users.iter().filter_map(entry).collect()
}
