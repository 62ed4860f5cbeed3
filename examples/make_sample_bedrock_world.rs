//! Writes the small Bedrock world that the documentation and the tests use. Its database comes from
//! another implementation of LevelDB.
//!
//!     cargo run --example make_sample_bedrock_world -- examples/sample-bedrock-world

use std::error::Error;
use std::fs;
use std::path::Path;

use nbtkit::{NamedTag, NbtFormat, NbtTag, NbtWriteOptions, nbt};
use rusty_leveldb::{DB, Options};

fn main() -> Result<(), Box<dyn Error>> {
    write_world(Path::new(&std::env::args_os().nth(1).ok_or("usage: make_sample_bedrock_world FOLDER")?))
}

/// Writes every file of the world into `world`, which must be new.
pub fn write_world(world: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir(world)?;
    let level = nbt!({ "LevelName": "Sample Bedrock World", "lastOpenedWithVersion": [1, 21, 50, 0, 0] });
    fs::write(world.join("level.dat"), encode(level, NbtFormat::BedrockLevel)?)?;

    let roots = |roots: Vec<NbtTag>| {
        roots
            .into_iter()
            .map(|root| encode(root, NbtFormat::Bedrock))
            .collect::<Result<Vec<_>, _>>()
            .map(|all| all.concat())
    };
    let player = |level: i32| nbt!({ "Pos": [8.5f32, 65.6f32, 8.5f32], "DimensionId": 0, "PlayerLevel": level });
    let entity = |id: &str, x: f32| nbt!({ "identifier": id, "Pos": [x, 64f32, 4.5f32] });
    let chest =
        nbt!({ "id": "Chest", "x": 3, "y": 64, "z": 5, "Items": [{ "Name": "minecraft:elytra", "Count": 1i8 }] });
    let sign = nbt!({ "id": "Sign", "x": 4, "y": 65, "z": 2, "FrontText": { "Text": "Keep out" } });
    let state = |name: &str| nbt!({ "name": name, "states": {}, "version": 18_163_713 });
    // One bit for each block, and the second block of the first column is ore.
    let mut blocks = [&[9, 1, 3, 2, 2][..], &[0; 511], &2i32.to_le_bytes()].concat();
    blocks.extend(roots(vec![state("minecraft:stone"), state("minecraft:diamond_ore")])?);
    let (home, nether, id) = ([0; 8], [0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0], u64::to_be_bytes);

    let mut database = DB::open(world.join("db"), Options::default())?;
    for (key, value) in [
        (b"~local_player".to_vec(), roots(vec![player(1)])?),
        (b"Overworld".to_vec(), roots(vec![nbt!({ "data": {} })])?),
        (b"Nether".to_vec(), roots(vec![nbt!({ "data": {} })])?),
        ([&home[..], &[44]].concat(), vec![40]),
        ([&home[..], &[47, 3]].concat(), blocks),
        ([&home[..], &[49]].concat(), roots(vec![chest, sign])?),
        ([&b"digp"[..], &home].concat(), [id(1), id(2)].concat()),
        ([&b"digp"[..], &nether].concat(), id(3).to_vec()),
        ([&b"actorprefix"[..], &id(1)].concat(), roots(vec![entity("minecraft:cow", 2.5)])?),
        ([&b"actorprefix"[..], &id(2)].concat(), roots(vec![entity("minecraft:cow", 6.5)])?),
        ([&b"actorprefix"[..], &id(3)].concat(), roots(vec![entity("minecraft:piglin", 4.5)])?),
        ([&b"actorprefix"[..], &id(4)].concat(), roots(vec![entity("minecraft:bat", 9.5)])?),
    ] {
        database.put(&key, &value)?;
    }
    database.compact_range(&[0], &[0xFF])?;
    // This stays in the log, and hides the table's player.
    database.put(b"~local_player", &roots(vec![player(7)])?)?;
    database.flush()?;
    drop(database);
    Ok(["LOG", "LOCK"].iter().try_for_each(|name| fs::remove_file(world.join("db").join(name)))?)
}

fn encode(root: NbtTag, format: NbtFormat) -> nbtkit::Result<Vec<u8>> {
    nbtkit::write_bytes(&NamedTag::new("", root.try_into()?), &NbtWriteOptions::uncompressed(format))
}
