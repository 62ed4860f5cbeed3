//! Writes the small world that the documentation and the tests use.
//!
//!     cargo run --example make_sample_world -- examples/sample-world

use std::fs;
use std::path::Path;

use nbtkit::blocks::Packing;
use nbtkit::region::{ChunkCompression, ChunkPos, RegionWriter};
use nbtkit::{NamedTag, NbtFormat, NbtList, NbtTag, NbtWriteOptions, Result, nbt};

const VERSION_1_21_3: i32 = 4082;
const VERSION_1_16_5: i32 = 2586;

type Block = ([i32; 3], &'static str);

/// What the overworld has besides stone and air.
const BUILT: [Block; 10] = [
    ([20, 50, 5], "minecraft:diamond_ore"),
    ([21, 50, 5], "minecraft:diamond_ore"),
    ([21, 51, 5], "minecraft:diamond_ore"),
    ([40, 50, 9], "minecraft:diamond_ore"),
    ([24, 60, 2], "oldmod:tin_ore"),
    ([25, 60, 2], "oldmod:tin_ore"),
    ([4, 64, 2], "minecraft:oak_planks"),
    ([4, 65, 2], "minecraft:oak_sign"),
    ([7, 64, 7], "minecraft:red_bed"),
    ([-12, 64, 7], "minecraft:chest"),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: make_sample_world FOLDER")?;
    Ok(write_world(Path::new(&folder))?)
}

/// Writes every file of the world into `world`.
pub fn write_world(world: &Path) -> Result<()> {
    write_file(&world.join("level.dat"), level())?;
    write_file(&world.join("playerdata/00000000-0000-0001-0000-000000000001.dat"), owner())?;
    write_file(&world.join("playerdata/00000000-0000-0001-0000-000000000002.dat"), guest())?;
    write_overworld(world)?;
    write_nether(&world.join("DIM-1"))
}

fn write_file(path: &Path, root: NbtTag) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    nbtkit::write_file(path, &NamedTag::new("", root.try_into()?), &NbtWriteOptions::default())
}

fn write_chunk(folder: &Path, at: ChunkPos, root: NbtTag) -> Result<()> {
    fs::create_dir_all(folder)?;
    let options = NbtWriteOptions::uncompressed(NbtFormat::Java);
    let bytes = nbtkit::write_bytes(&NamedTag::new("", root.try_into()?), &options)?;
    let mut region = RegionWriter::open(folder.join(at.region_file_name()))?;
    region.set_chunk(at, bytes, ChunkCompression::Zlib)?;
    region.save()
}

fn level() -> NbtTag {
    nbt!({ "Data": {
        "DataVersion": VERSION_1_21_3,
        "LevelName": "Sample World",
        "Version": { "Id": VERSION_1_21_3, "Name": "1.21.3", "Series": "main", "Snapshot": false },
        "GameType": 0,
        "LastPlayed": 1_730_000_000_000i64,
        "SpawnX": 8, "SpawnY": 64, "SpawnZ": 8,
        "Player": owner(),
    } })
}

/// The single player, who is in `level.dat` too.
fn owner() -> NbtTag {
    nbt!({
        "DataVersion": VERSION_1_21_3,
        "UUID": [I; 0, 1, 0, 1],
        "Dimension": "minecraft:overworld",
        "Pos": [8.5, 64.0, 8.5],
        "Health": 7.5f32,
        "Inventory": [item(0, "minecraft:diamond", 3), item(1, "minecraft:bread", 12)],
        "EnderItems": [item(0, "minecraft:diamond", 10)],
    })
}

fn guest() -> NbtTag {
    nbt!({
        "DataVersion": VERSION_1_21_3,
        "UUID": [I; 0, 1, 0, 2],
        "Dimension": "minecraft:the_nether",
        "Pos": [-0.5, 70.0, 3.25],
        "Health": 20f32,
        "Inventory": [item(0, "minecraft:golden_apple", 99)],
        "EnderItems": [],
        "oldmod:data": { "mana": 40 },
    })
}

fn item(slot: i8, id: &str, count: i32) -> NbtTag {
    nbt!({ "Slot": slot, "id": id, "count": count })
}

/// A base around the origin, and a trail eastward that was only flown over.
fn write_overworld(world: &Path) -> Result<()> {
    let (plains, desert) = (&["minecraft:plains"][..], &["minecraft:desert"][..]);
    let (home, yard, outpost) = (ChunkPos::new(0, 0), ChunkPos::new(-1, 0), ChunkPos::new(9, 0));
    for (at, ticks, biomes, block_entities) in [
        (home, 360_000, plains, vec![sign()]),
        (yard, 72_000, plains, vec![chest()]),
        (ChunkPos::new(1, 0), 400, plains, vec![]),
        (ChunkPos::new(2, 0), 35, &["minecraft:plains", "minecraft:desert"], vec![]),
        (ChunkPos::new(8, 0), 20, desert, vec![]),
        (outpost, 0, desert, vec![]),
    ] {
        write_chunk(&world.join("region"), at, terrain(at, ticks, biomes, block_entities, &BUILT)?)?;
    }
    write_chunk(&world.join("region"), ChunkPos::new(0, 1), old_terrain())?;

    let mut horse = entity("minecraft:horse", [-3.5, 64.0, 12.5]);
    let mut rider = entity("minecraft:zombie", [-3.5, 65.25, 12.5]);
    set(&mut rider, "CustomName", nbt!("\"Sir Rotsalot\""));
    set(&mut horse, "Passengers", nbt!([rider]));
    let litter = (0..3).map(|step| dropped("minecraft:cobblestone", 64, [2.5 + f64::from(step), 64.0, 5.5]));
    let at_home = litter.chain([dropped("minecraft:diamond", 1, [9.5, 64.0, 1.5])]).collect();
    for (at, list) in [
        (home, at_home),
        (yard, vec![horse, entity("minecraft:cow", [-9.5, 64.0, 2.5]), entity("minecraft:cow", [-8.5, 64.0, 3.5])]),
        (outpost, vec![entity("minecraft:villager", [150.5, 64.0, 7.5])]),
    ] {
        write_chunk(&world.join("entities"), at, entities(at, list))?;
    }
    write_chunk(&world.join("poi"), home, poi("minecraft:home", [7, 64, 7]))?;
    write_chunk(&world.join("poi"), outpost, poi("minecraft:meeting", [151, 64, 8]))
}

fn write_nether(nether: &Path) -> Result<()> {
    let (portal, far) = (ChunkPos::new(0, 0), ChunkPos::new(9, 0));
    for (at, ticks) in [(portal, 9000), (far, 10)] {
        write_chunk(&nether.join("region"), at, terrain(at, ticks, &["minecraft:nether_wastes"], vec![], &[])?)?;
    }
    let piglin = entity("minecraft:piglin", [4.5, 70.0, 4.5]);
    write_chunk(&nether.join("entities"), portal, entities(portal, vec![piglin]))?;
    write_chunk(&nether.join("poi"), portal, poi("minecraft:nether_portal", [1, 70, 1]))
}

fn terrain(
    at: ChunkPos,
    ticks: i64,
    biome_names: &[&str],
    block_entities: Vec<NbtTag>,
    built: &[Block],
) -> Result<NbtTag> {
    let mut biomes = nbt!({ "palette": biome_names.iter().copied().collect::<NbtList>() });
    if biome_names.len() > 1 {
        set(&mut biomes, "data", nbt!([L; 0x3333_3333_3333_3333]));
    }
    let mut sections =
        vec![nbt!({ "Y": 3i8, "block_states": states(at, 3, "minecraft:stone", built)?, "biomes": biomes.clone() })];
    if blocks_in(at, 4, built).next().is_some() {
        sections.push(nbt!({ "Y": 4i8, "block_states": states(at, 4, "minecraft:air", built)?, "biomes": biomes }));
    }
    Ok(nbt!({
        "DataVersion": VERSION_1_21_3,
        "xPos": at.x, "yPos": -4, "zPos": at.z,
        "Status": "minecraft:full",
        "InhabitedTime": ticks,
        "sections": NbtList::mixed(sections),
        "block_entities": NbtList::mixed(block_entities),
    }))
}

fn blocks_in(at: ChunkPos, y: i32, built: &[Block]) -> impl Iterator<Item = &Block> {
    built.iter().filter(move |(place, _)| place.map(|axis| axis >> 4) == [at.x, y, at.z])
}

/// A section of `filling`, with the blocks that lie in it.
fn states(at: ChunkPos, y: i32, filling: &str, built: &[Block]) -> Result<NbtTag> {
    let (mut names, mut indices) = (vec![filling], [0; 4096]);
    for &([x, y, z], name) in blocks_in(at, y, built) {
        let index = names.iter().position(|&own| own == name).unwrap_or(names.len());
        names.extend((index == names.len()).then_some(name));
        indices[((y & 15) * 256 + (z & 15) * 16 + (x & 15)) as usize] = index as u32;
    }
    let mut states = nbt!({ "palette": NbtList::mixed(names.iter().map(|&name| nbt!({ "Name": name })).collect()) });
    if names.len() > 1 {
        set(&mut states, "data", NbtTag::LongArray(Packing::Padded.pack(indices, 4)?));
    }
    Ok(states)
}

/// A chunk that the game has not loaded since before 1.18.
fn old_terrain() -> NbtTag {
    nbt!({
        "DataVersion": VERSION_1_16_5,
        "Level": {
            "xPos": 0, "zPos": 1,
            "Status": "full",
            "InhabitedTime": 5000i64,
            "Sections": [],
            "Entities": [entity("minecraft:sheep", [5.5, 64.0, 20.5])],
            "TileEntities": [{
                "id": "minecraft:chest", "x": 3, "y": 64, "z": 18,
                "Items": [{ "Slot": 0i8, "id": "minecraft:diamond", "Count": 5i8 }],
                "oldmod:data": { "locked": true },
            }],
        },
    })
}

fn sign() -> NbtTag {
    let messages = nbt!(["\"Keep out\"", "\"\"", "\"\"", "\"\""]);
    nbt!({ "id": "minecraft:sign", "x": 4, "y": 65, "z": 2, "front_text": { "messages": messages } })
}

fn chest() -> NbtTag {
    let mut shulker_box = item(0, "minecraft:shulker_box", 1);
    let contents = nbt!([
        { "slot": 0, "item": { "id": "minecraft:elytra", "count": 1 } },
        { "slot": 1, "item": { "id": "minecraft:diamond", "count": 64 } },
    ]);
    set(&mut shulker_box, "components", nbt!({ "minecraft:container": contents }));
    let items = nbt!([shulker_box, item(1, "minecraft:diamond", 22)]);
    nbt!({ "id": "minecraft:chest", "x": -12, "y": 64, "z": 7, "Items": items })
}

fn entity(id: &str, [x, y, z]: [f64; 3]) -> NbtTag {
    nbt!({ "id": id, "Pos": [x, y, z] })
}

fn dropped(id: &str, count: i32, position: [f64; 3]) -> NbtTag {
    let mut dropped = entity("minecraft:item", position);
    set(&mut dropped, "Item", nbt!({ "id": id, "count": count }));
    dropped
}

fn entities(at: ChunkPos, list: Vec<NbtTag>) -> NbtTag {
    nbt!({ "DataVersion": VERSION_1_21_3, "Position": [I; at.x, at.z], "Entities": NbtList::mixed(list) })
}

fn poi(kind: &str, [x, y, z]: [i32; 3]) -> NbtTag {
    let record = nbt!({ "type": kind, "pos": [I; x, y, z], "free_tickets": 1 });
    nbt!({ "DataVersion": VERSION_1_21_3, "Sections": { "4": { "Valid": true, "Records": [record] } } })
}

fn set(compound: &mut NbtTag, key: &str, value: NbtTag) {
    if let NbtTag::Compound(compound) = compound {
        compound.set(key, value);
    }
}
