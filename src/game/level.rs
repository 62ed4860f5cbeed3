//! What `level.dat` says.

use std::io;
use std::path::Path;

use super::folders::{LEVEL_FILE, is_player_folder, world_of};
use crate::error::{Error, InFile, Result};
use crate::file::{Document, NbtReadOptions};
use crate::view::NbtRef;

/// One of a world's small files, if it is there.
pub(crate) fn read_if_present(file: &Path) -> Result<Option<Document>> {
    match file.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !file.is_symlink() => Ok(None),
        Err(error) => Err(error).in_file(file),
        Ok(metadata) if !metadata.is_file() => Err(Error::invalid("this is not a regular file").in_file(file)),
        Ok(_) => Document::open(file, &NbtReadOptions::any()).map(Some),
    }
}

/// When a game last saved the world, in milliseconds since 1970.
pub(crate) fn last_played(world: &Path) -> Option<i64> {
    let level = read_if_present(&world.join(LEVEL_FILE)).ok()??;
    level.root().ok()?.get("Data")?.get("LastPlayed")?.as_long()
}

/// The single player, whom `level.dat` holds before 26.1.
pub(crate) fn single_player(level: NbtRef<'_>) -> Option<NbtRef<'_>> {
    level.get("Data")?.get("Player")
}

/// Four ints from 1.16, and two longs before.
pub(crate) fn uuid_of(entity: NbtRef<'_>) -> Option<u128> {
    if let Some(ints) = entity.get("UUID").and_then(NbtRef::as_int_array) {
        return Some(ints.iter().fold(0, |uuid, int| uuid << 32 | u128::from(int as u32)));
    }
    let half = |key| Some(u128::from(entity.get(key)?.as_long()? as u64));
    Some(half("UUIDMost")? << 64 | half("UUIDLeast")?)
}

/// Whether this is the file of the single player, in whose place the game reads `level.dat`. The
/// path is absolute.
pub(crate) fn is_single_players_file(file: &Path) -> bool {
    let uuid_in = |file: &Path, player: fn(NbtRef<'_>) -> Option<NbtRef<'_>>| {
        uuid_of(player(read_if_present(file).ok()??.root().ok()?)?)
    };
    let own = world_of(file).filter(|_| file.parent().is_some_and(is_player_folder));
    own.and_then(|world| uuid_in(&world.join(LEVEL_FILE), single_player))
        .is_some_and(|uuid| uuid_in(file, |root| Some(root)) == Some(uuid))
}
