//! What must stay true of a database when one of its values changes.

use super::DatabaseKey;
use super::keys::{BLOCK_ENTITIES, CHECKSUMS, ENTITIES, Kind};
use crate::error::{Error, Result};
use crate::game::holders::block_of;
use crate::game::position::ChunkPos;
use crate::view::NbtRef;

/// An entry of a checksum record: the tag in two bytes, a Y, and the hash.
const CHECKSUM_ENTRY: usize = 11;

/// An entity repeats the end of its key, as a string that is seldom text.
fn storage_key(entity: NbtRef<'_>) -> Option<&[u8]> {
    entity.get("internalComponents")?.get("EntityStorageKeyComponent")?.get("StorageKey")?.as_string()?.held_bytes()
}

impl DatabaseKey {
    /// The key of the record that may hold this one's checksum.
    pub(crate) fn checksums_key(&self) -> Option<Vec<u8>> {
        matches!(self.kind, Kind::Tagged(BLOCK_ENTITIES | ENTITIES))
            .then(|| Self { kind: Kind::Tagged(CHECKSUMS), ..self.clone() }.to_bytes())
    }

    /// That record, with the entry for this one, if it has one, made for `value`.
    pub(crate) fn with_checksum(&self, mut checksums: Vec<u8>, value: &[u8]) -> Vec<u8> {
        let entries = checksums.get_mut(4..).unwrap_or_default().as_chunks_mut::<CHECKSUM_ENTRY>().0;
        for entry in entries.iter_mut().filter(|entry| self.kind == Kind::Tagged(entry[0]) && entry[1] == 0) {
            entry[3..].copy_from_slice(&twox_hash::XxHash64::oneshot(0, value).to_le_bytes());
        }
        checksums
    }

    /// Refuses a change after which the game would not find a root where it is filed.
    pub(crate) fn check_change(&self, old: NbtRef<'_>, new: NbtRef<'_>) -> Result<()> {
        if !matches!(self.kind, Kind::Entity(_) | Kind::Tagged(BLOCK_ENTITIES | ENTITIES)) {
            return Ok(());
        }
        let [before, after] = [old, new].map(|root| block_of(root).and_then(ChunkPos::of_block));
        match (self.chunk(), after) {
            (Some(own), Some(other)) if after != before && other != own => Err(Error::invalid(format_args!(
                "this would move it to chunk {other}, while the world files it under chunk {own}"
            ))),
            _ if storage_key(old) != storage_key(new) => {
                Err(Error::invalid("this would change the StorageKey, by which the world files the entity"))
            }
            _ => Ok(()),
        }
    }
}
