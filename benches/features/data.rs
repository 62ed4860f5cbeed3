//! Seeded documents in the shapes and sizes that the game has.

use nbtkit::world::{Event, Walk};
use nbtkit::{NbtCompound, NbtList, NbtTag, nbt};

const CHUNKS: usize = 256;
const NAMES: [&str; 8] =
    ["air", "stone", "deepslate", "oak_log", "water", "diamond", "polished_blackstone_stairs", "dirt"];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn name(&mut self) -> String {
        format!("minecraft:{}", NAMES[self.below(NAMES.len())])
    }

    fn list(&mut self, len: std::ops::Range<usize>, mut element: impl FnMut(&mut Self) -> NbtTag) -> NbtList {
        NbtList::mixed((0..len.start + self.below(len.len())).map(|_| element(self)).collect())
    }

    fn coordinates(&mut self) -> NbtList {
        self.list(3..4, |random| (random.below(1 << 30) as f64 / 77_777.0).into())
    }

    fn item(&mut self) -> NbtTag {
        let mut item = nbt!({ "Slot": self.below(27) as i8, "id": self.name(), "count": self.below(64) as i32 });
        if let (0, Some(item)) = (self.below(4), item.as_compound_mut()) {
            item.set(
                "components",
                nbt!({ "minecraft:custom_name": "Größe ⚔", "minecraft:damage": self.below(500) as i32 }),
            );
        }
        item
    }

    fn block(&mut self) -> NbtTag {
        let mut block = NbtCompound::new();
        if self.below(3) == 0 {
            let properties = [("facing", "north"), ("waterlogged", "false"), ("half", "top")];
            block.set("Properties", properties.into_iter().take(1 + self.below(3)).collect::<NbtCompound>());
        }
        block.set("Name", self.name());
        block.into()
    }

    /// Runs of one value, which compress as terrain does.
    fn runs(&mut self, len: usize, values: usize) -> impl Iterator<Item = usize> {
        let mut value = 0;
        (0..len).map(move |_| {
            if self.below(6) == 0 {
                value = self.below(values);
            }
            value
        })
    }

    fn chunk(&mut self, slot: i32) -> NbtTag {
        let section = |random: &mut Self| {
            let data: Vec<_> =
                random.runs(256, 4096).map(|value| (value as i64).wrapping_mul(0x1111_1111_1111)).collect();
            nbt!({
                "block_states": { "palette": random.list(1..14, Self::block), "data": data },
                "biomes": { "palette": random.list(1..3, |random| random.name().into()) },
                "Y": random.below(20) as i8,
            })
        };
        let chest = |random: &mut Self| nbt!({ "id": "minecraft:chest", "x": 1, "y": 2, "z": 3, "Items": random.list(0..27, Self::item) });
        nbt!({
            "Status": "minecraft:full", "zPos": slot / 32, "InhabitedTime": self.below(9000) as i64, "xPos": slot % 32,
            "block_entities": self.list(0..3, chest), "sections": self.list(16..24, section), "DataVersion": 4082,
        })
    }
}

/// Real terrain if there is a corpus, and else generated.
pub fn chunks() -> Vec<NbtTag> {
    let Some(corpus) = std::env::var_os("NBT_CORPUS") else {
        let mut random = Random(1);
        return (0..CHUNKS as i32).map(|slot| random.chunk(slot)).collect();
    };
    let mut chunks = Vec::new();
    let keep = |event| {
        if let Event::Item(chunk) = event {
            chunks.extend((chunks.len() < CHUNKS).then_some(chunk));
        }
        Ok(())
    };
    let walked = Walk::new([corpus]).scan(
        |visit, out| match (visit.chunk(), visit.root().get("sections")) {
            (Some(chunk), Some(_)) if (chunk.x + chunk.z) % 8 == 0 => out.send(visit.root().to_tag()?),
            _ => Ok(()),
        },
        keep,
    );
    assert!(walked.is_ok() && !chunks.is_empty(), "NBT_CORPUS has no chunks from 1.18 or later");
    chunks
}

/// Each group of documents is made when its turn comes, since the schematic has 200 MB.
pub fn inputs() -> impl Iterator<Item = (&'static str, Vec<NbtTag>)> {
    let mut random = Random(2);
    ["packet", "player", "chunks", "schematic"].into_iter().map(move |name| {
        let tags = match name {
            "packet" => vec![nbt!({ "text": "Hello", "color": "red" })],
            "player" => vec![nbt!({
                "DataVersion": 4082, "Health": 17.5f32, "Pos": random.coordinates(), "Motion": random.coordinates(),
                "UUID": [I; 1, -2, 3, -4], "Inventory": random.list(30..36, Random::item), "EnderItems": random.list(20..27, Random::item),
                "recipeBook": { "recipes": random.list(200..300, |random| random.name().into()) },
            })],
            "chunks" => chunks(),
            _ => {
                let blocks: Vec<_> = random.runs(200_000_000, 120).map(|block| block as i8).collect();
                let palette: NbtCompound = (0..120).map(|id| (format!("{}[id={id}]", random.name()), id)).collect();
                vec![nbt!({ "DataVersion": 4082, "Palette": palette, "BlockData": blocks })]
            }
        };
        (name, tags)
    })
}
