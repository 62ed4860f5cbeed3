//! What `level.dat` and the players' files say.

use std::path::Path;

use bumpalo::Bump;

use crate::compress::{ChunkCompression, Inflater};
use crate::index::Tape;
use crate::limits::Limits;
use crate::view::{Entries, NbtRef};
use crate::wire::Encoding;

/// Java Edition keeps everything in `level.dat` under one key, and Bedrock in the root.
pub(super) fn settings(level: NbtRef<'_>) -> NbtRef<'_> {
    level.get("Data").unwrap_or(level)
}

/// When Java Edition last saved the world, in milliseconds since 1970, from the bytes of `level.dat`.
/// It needs no reader, since saving lies below reading.
pub(crate) fn last_played(file: &[u8]) -> Option<i64> {
    let (mut inflater, arena, limits) = (Inflater::default(), Bump::new(), Limits::default());
    let bytes = if inflater.file(ChunkCompression::Gzip, file, limits).is_ok() { inflater.output() } else { file };
    let mut tape = Tape::new(&arena, Encoding::Big, limits, true);
    tape.push_root(bytes, 0, true).ok()?;
    settings(Entries::roots(tape.finish(bytes)).next()?.1).get("LastPlayed")?.as_long()
}

fn text(tag: Option<NbtRef<'_>>) -> Option<String> {
    Some(tag?.as_string()?.to_string())
}

pub(crate) fn world_name(level: NbtRef<'_>) -> Option<String> {
    text(settings(level).get("LevelName"))
}

/// The version of the game that saved the world last.
pub(crate) fn game_version(level: NbtRef<'_>) -> Option<String> {
    let data = settings(level);
    text(data.get("Version").and_then(|version| version.get("Name"))).or_else(|| {
        let numbers = data.get("lastOpenedWithVersion")?.as_list()?.iter().take(3);
        Some(numbers.map(|number| number.to_string()).collect::<Vec<_>>().join("."))
    })
}

/// The version of the data format, in any file of Java Edition.
pub(crate) fn data_version(root: NbtRef<'_>) -> Option<i32> {
    let holders = [Some(root), Some(settings(root)), root.get("Schematic")].into_iter().flatten();
    holders
        .filter_map(|tag| tag.get("DataVersion").or_else(|| tag.get("MinecraftDataVersion")))
        .find_map(|version| version.as_int())
}

/// The single player, whom `level.dat` holds before 26.1.
pub(crate) fn single_player(level: NbtRef<'_>) -> Option<NbtRef<'_>> {
    settings(level).get("Player")
}

/// Four ints from 1.16, and two longs before.
pub(crate) fn uuid_of(entity: NbtRef<'_>) -> Option<u128> {
    if let Some(ints) = entity.get("UUID").and_then(NbtRef::as_int_array) {
        return Some(ints.iter().fold(0, |uuid, int| uuid << 32 | u128::from(int as u32)));
    }
    let half = |key| Some(u128::from(entity.get(key)?.as_long()? as u64));
    Some(half("UUIDMost")? << 64 | half("UUIDLeast")?)
}

/// Whether a player's file has this UUID for its name.
pub(crate) fn is_named_for(file: &Path, uuid: u128) -> bool {
    file.file_stem().is_some_and(|stem| stem.to_string_lossy().replace('-', "") == format!("{uuid:032x}"))
}
