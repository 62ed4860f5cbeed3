//! The chunks that the game keeps loaded without a player, so that they gain no inhabited time.

use std::path::Path;

use super::folders::{DATA, LEVEL_FILE, OVERWORLD, TERRAIN};
use super::level::read_if_present;
use crate::error::{Error, InFile, Result};
use crate::node::Node;
use crate::path::NbtPath;
use crate::region::ChunkPos;
use crate::view::NbtRef;

/// Where the game, Forge and NeoForge list forced chunks, each as a Long or as two Ints.
const FORCED: [&str; 4] = [
    "data.Forced[]",
    r#"data.tickets[{type:"minecraft:forced"}].chunk_pos"#,
    "data.ForgeForced[]..Chunk",
    "data.ModForced[]..Chunk",
];

/// The forced chunks and the spawn's chunk of one dimension.
#[derive(Default)]
pub(crate) struct Kept {
    pub chunks: Vec<ChunkPos>,
    /// How many of old Forge's tickets there are. Only the mod that made one knows its place.
    pub unplaced_tickets: usize,
}

impl Kept {
    /// `home` is the folder of `dimension`. A file that is there and cannot be understood is an error.
    pub fn of(world: Option<&Path>, home: &Path, dimension: &str) -> Result<Self> {
        let mut kept = Self::default();
        let data = home.join(DATA);
        for file in [data.join("chunks.dat"), data.join("minecraft/chunk_tickets.dat")] {
            kept.read(&file, Self::add_forced)?;
        }
        kept.read(&home.join("forcedchunks.dat"), Self::add_old_tickets)?;
        kept.read(&data.join("paper/level_overrides.dat"), |kept, root| {
            kept.chunks.extend(spawn(root.get("data").unwrap_or(root)).map(|(chunk, _)| chunk));
            Ok(())
        })?;
        let Some(world) = world else { return Ok(kept) };
        // Bukkit gives each dimension a world of its own, with its own spawn.
        let has_own_world = !world.join(TERRAIN).exists() && home.parent() == Some(world);
        kept.read(&world.join(LEVEL_FILE), |kept, root| {
            let spawn = root.get("Data").and_then(spawn);
            kept.chunks.extend(spawn.filter(|(_, named)| has_own_world || named == dimension).map(|(chunk, _)| chunk));
            Ok(())
        })?;
        Ok(kept)
    }

    fn read(&mut self, file: &Path, add: impl FnOnce(&mut Self, NbtRef<'_>) -> Result<()>) -> Result<()> {
        read_if_present(file)?.map_or(Ok(()), |document| document.root().and_then(|root| add(self, root))).in_file(file)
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
