//! What a chunk says about itself.

use crate::edit::Edit;
use crate::error::Result;
use crate::region::ChunkPos;
use crate::view::NbtRef;

/// The first version that keeps entities in files of their own: 20w45a, before 1.17.
const ENTITY_FILES: i32 = 2681;

/// The position of a terrain chunk.
pub(crate) fn terrain_position(root: NbtRef<'_>) -> Option<ChunkPos> {
    let position = |data: NbtRef<'_>| Some(ChunkPos::new(data.get("xPos")?.as_int()?, data.get("zPos")?.as_int()?));
    position(root).or_else(|| position(root.get("Level")?))
}

/// The position of a chunk of terrain or entities.
pub(crate) fn stored_position(root: NbtRef<'_>) -> Option<ChunkPos> {
    terrain_position(root).or_else(|| {
        let position = root.get("Position")?.as_int_array()?;
        Some(ChunkPos::new(position.get(0)?, position.get(1)?))
    })
}

/// The game tick at which a terrain chunk was saved.
pub(crate) fn last_update(root: NbtRef<'_>) -> Option<i64> {
    root.get("Level").unwrap_or(root).get("LastUpdate")?.as_long()
}

/// Whether a terrain chunk is of a version that keeps its entities inside it.
pub(crate) fn holds_its_entities(root: NbtRef<'_>) -> bool {
    root.get("Level").is_some() && root.get("DataVersion").and_then(|version| version.as_int()) < Some(ENTITY_FILES)
}

/// Takes the entities out of a chunk that [`holds_its_entities`].
pub(crate) fn removal_of_entities() -> Result<Edit> {
    "Level.Entities[]".parse().map(Edit::remove)
}
