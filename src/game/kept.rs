//! The chunks that the game keeps loaded without a player, so that they gain no inhabited time.

use std::path::Path;

use super::folders::{DATA, LEVEL_FILE, OVERWORLD, TERRAIN};
use super::level::settings;
use super::position::ChunkPos;
use crate::error::{Error, Result};
use crate::node::Node;
use crate::path::NbtPath;
use crate::view::NbtRef;

/// Where the game, Forge and NeoForge list forced chunks, each as a Long or as two Ints.
const FORCED: [&str; 4] = [
    "data.Forced[]",
    r#"data.tickets[{type:"minecraft:forced"}].chunk_pos"#,
    "data.ForgeForced[]..Chunk",
    "data.ModForced[]..Chunk",
];

/// Calls a function with the root of a file, if the file is there.
pub(crate) type ReadIfPresent = fn(&Path, &mut dyn FnMut(NbtRef<'_>) -> Result<()>) -> Result<()>;

/// The forced chunks and the spawn's chunk of one dimension.
#[derive(Default)]
pub(crate) struct Kept {
    pub chunks: Vec<ChunkPos>,
    /// How many of old Forge's tickets there are. Only the mod that made one knows its place.
    pub unplaced_tickets: usize,
}

impl Kept {
    /// `home` is the folder of `dimension`. A file that is there and cannot be understood is an error.
    pub fn of(world: Option<&Path>, home: &Path, dimension: &str, read: ReadIfPresent) -> Result<Self> {
        let mut kept = Self::default();
        let data = home.join(DATA);
        for file in [data.join("chunks.dat"), data.join("minecraft/chunk_tickets.dat")] {
            read(&file, &mut |root| kept.add_forced(root))?;
        }
        read(&home.join("forcedchunks.dat"), &mut |root| kept.add_old_tickets(root))?;
        read(&data.join("paper/level_overrides.dat"), &mut |root| {
            kept.chunks.extend(spawn(root.get("data").unwrap_or(root)).map(|(chunk, _)| chunk));
            Ok(())
        })?;
        let Some(world) = world else { return Ok(kept) };
        // Bukkit gives each dimension a world of its own, with its own spawn.
        let has_own_world = !world.join(TERRAIN).exists() && home.parent() == Some(world);
        read(&world.join(LEVEL_FILE), &mut |root| {
            let spawn = spawn(settings(root));
            kept.chunks.extend(spawn.filter(|(_, named)| has_own_world || named == dimension).map(|(chunk, _)| chunk));
            Ok(())
        })?;
        Ok(kept)
    }

    fn add_forced(&mut self, root: NbtRef<'_>) -> Result<()> {
        for path in FORCED {
            NbtPath::parse(path)?.try_for_each(root, |found| {
                let chunk = match (found.value().as_long(), &integers(found.value())[..]) {
                    (Some(both), _) => ChunkPos::new(both as i32, (both >> 32) as i32),
                    (_, &[x, z]) => ChunkPos::new(x, z),
                    _ => return Err(Error::malformed(format_args!("{} is not a chunk's position", found.path()))),
                };
                self.chunks.push(chunk);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn add_old_tickets(&mut self, root: NbtRef<'_>) -> Result<()> {
        self.unplaced_tickets += NbtPath::parse("TicketList[].Tickets[]")?.all(root).len();
        Ok(())
    }
}

fn integers(sequence: NbtRef<'_>) -> Vec<i32> {
    sequence.elements().filter_map(|number| number.as_int()).collect()
}

/// The spawn's chunk and dimension: one compound from 1.21.9, and three keys before.
fn spawn(data: NbtRef<'_>) -> Option<(ChunkPos, String)> {
    let Some(spawn) = data.get("spawn") else {
        let [x, z] = ["SpawnX", "SpawnZ"].map(|key| data.get(key)?.as_int());
        return Some((ChunkPos::new(x? >> 4, z? >> 4), OVERWORLD.into()));
    };
    let [x, _, z] = integers(spawn.get("pos")?)[..] else { return None };
    let dimension =
        spawn.get("dimension").and_then(NbtRef::as_string).map_or(OVERWORLD.into(), |name| name.to_string());
    Some((ChunkPos::new(x >> 4, z >> 4), dimension))
}
