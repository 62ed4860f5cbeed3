//! A chunk's keys, in each version.

use super::level::data_version;
use super::position::ChunkPos;
use crate::edit::Edit;
use crate::error::Result;
use crate::path::{Fallback, NbtPath};
use crate::view::NbtRef;

/// Chunks kept their data under this key before 1.18.
pub(super) const LEVEL: &str = "Level";

/// `sections` is not among the names: the old `Sections` hold their blocks in another form.
const BEFORE_1_18: Fallback = Fallback {
    under: LEVEL,
    names: &[
        ("block_entities", "TileEntities"),
        ("entities", "Entities"),
        ("block_ticks", "TileTicks"),
        ("fluid_ticks", "LiquidTicks"),
        ("structures", "Structures"),
    ],
};

impl NbtPath {
    /// The path for chunks of any version: where the root lacks the first key, it is looked for
    /// under `Level`, where chunks kept their data before 1.18.
    ///
    /// There, `block_entities`, `entities`, `block_ticks`, `fluid_ticks` and `structures` also stand
    /// for their old names, such as `TileEntities`.
    pub fn for_chunks(&self) -> Self {
        self.falling_back(&BEFORE_1_18)
    }
}

impl Edit {
    /// The edit for chunks of any version, as [`NbtPath::for_chunks`] has it. A merge into the root
    /// reaches the keys under `Level` too.
    pub fn for_chunks(&self) -> Self {
        self.with_path(self.path().for_chunks())
    }
}

/// The first version that keeps entities in files of their own: 20w45a, before 1.17.
const ENTITY_FILES: i32 = 2681;

/// The position of a terrain chunk.
pub(crate) fn terrain_position(root: NbtRef<'_>) -> Option<ChunkPos> {
    let position = |data: NbtRef<'_>| Some(ChunkPos::new(data.get("xPos")?.as_int()?, data.get("zPos")?.as_int()?));
    position(root).or_else(|| position(root.get(LEVEL)?))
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
    root.get(LEVEL).unwrap_or(root).get("LastUpdate")?.as_long()
}

/// Whether a terrain chunk is of a version that keeps its entities inside it.
pub(crate) fn holds_its_entities(root: NbtRef<'_>) -> bool {
    root.get(LEVEL).is_some() && data_version(root) < Some(ENTITY_FILES)
}

/// Takes the entities out of a chunk that [`holds_its_entities`].
pub(crate) fn removal_of_entities() -> Result<Edit> {
    format!("{LEVEL}.Entities[]").parse().map(Edit::remove)
}

/// How many ticks players have spent near a terrain chunk.
pub(crate) fn inhabited_time(root: NbtRef<'_>) -> Option<i64> {
    let time = |data: NbtRef<'_>| data.get("InhabitedTime").map(|time| time.value().integer());
    time(root).or_else(|| time(root.get(LEVEL)?))?
}

/// Whether this is a chunk of entities or of poi.
pub(crate) fn is_beside_terrain(root: NbtRef<'_>) -> bool {
    root.get("Position").is_some()
        || root.get("Data").unwrap_or(root).get("Sections").is_some_and(|poi| poi.as_compound().is_some())
}

/// Text that every chunk with a palette has, whatever the case of the key's first letter.
pub(crate) const SIGN_OF_PALETTE: &[u8] = b"alette";
