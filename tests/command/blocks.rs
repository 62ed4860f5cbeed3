//! `blocks` and `replace`, and bad blocks in `check`.

use serde_json::json;

use crate::support::*;

const POI: &str = "world/poi/r.0.0.mca";

fn numeric_chunk(x: i32) -> Vec<u8> {
    let array = |len, byte| format!("[B;{}]", vec![byte; len].join(","));
    let section = format!("{{Y:0b,Blocks:{},Data:{}}}", array(4096, "1b"), array(2048, "0b"));
    java(&format!("{{Level:{{xPos:{x},zPos:0,Sections:[{section}]}}}}"))
}

/// A chunk for slot 1 whose palette has two states.
fn chunk_with(longs: &[&str]) -> Vec<u8> {
    let states = format!("{{palette:[{{Name:'a:a'}},{{Name:'a:b'}}],data:[L;{}]}}", longs.join(","));
    java(&format!("{{xPos:1,zPos:0,sections:[{{Y:0b,block_states:{states}}}]}}"))
}

const HUT: &str = "{size:[2,1,1],palette:[{Name:'minecraft:oak_log',Properties:{axis:x}},
    {Name:'minecraft:oak_log',Properties:{axis:y}}],blocks:[{pos:[0,0,0],state:0},{pos:[1,0,0],state:1}]}";

#[test]
fn blocks_are_counted_listed_and_looked_up() {
    let dir = Sandbox::with_world();
    dir.write("hut.nbt", java(HUT));
    for (line, expected) in [
        ("world --only '*_ore'", "4\tminecraft:diamond_ore\n2\toldmod:tin_ore"),
        ("world --only diamond_ore --by y", "1\tminecraft:diamond_ore\t51\n3\tminecraft:diamond_ore\t50"),
        ("world --only air --only chest", "8188\tminecraft:air\n1\tminecraft:chest"),
        ("world/DIM-1 --biomes", "8192\tminecraft:nether_wastes"),
        ("world --at -11.5,64,7.9", "minecraft:chest"),
        ("world --at 0,200,0", "minecraft:air"),
        ("world --at 130,50,0 --biomes", "minecraft:desert"),
        ("hut.nbt", "2\tminecraft:oak_log"),
        ("hut.nbt --states", "1\tminecraft:oak_log[axis=x]\n1\tminecraft:oak_log[axis=y]"),
        ("hut.nbt --only '*[axis=y]' --list", "hut.nbt\tminecraft:oak_log[axis=y]\t1 0 0"),
    ] {
        assert_eq!(dir.ok(&format!("blocks {line}")), expected);
    }
    assert_eq!(dir.ok("blocks world --by chunk -j1"), dir.ok("blocks world --by chunk -j4"));
    dir.run("blocks world --only bedrock").exits(1).says("no block matches");
    dir.run("blocks world/DIM-1 --at 20,50,5").exits(1).says("nothing is stored");
    dir.refuses("blocks world/level.dat", "neither a chunk of terrain nor");
    dir.refuses("blocks world --only 'a['", "in brackets");
    dir.refuses("blocks world backup --at 0,50,0", "name one world");
}

#[test]
fn a_worlds_saved_structures_are_not_its_terrain() {
    let dir = Sandbox::with_world();
    dir.write("world/generated/minecraft/structures/hut.nbt", gzip(&java(HUT)));
    dir.run("blocks world --only oak_log").exits(1);
    dir.run("replace oak_log air world").exits(1);
    assert_eq!(dir.ok("blocks world/generated"), "2\tminecraft:oak_log");
}

#[test]
fn both_commands_print_json() {
    let dir = Sandbox::with_world();
    let records = |line: &str| dir.run(&format!("{line} --json")).exits(0).records();
    let (chest, file) = ("minecraft:chest", "world/region/r.-1.0.mca");
    for (flags, expected) in [
        ("", json!({"count": 1, "name": chest})),
        ("--states --by y", json!({"count": 1, "state": chest, "y": 64})),
        ("--by chunk", json!({"count": 1, "name": chest, "file": file, "chunk": [-1, 0]})),
        (
            "--list",
            json!({"file": file, "chunk": [-1, 0], "state": chest, "dimension": "minecraft:overworld", "pos": [-12, 64, 7]}),
        ),
    ] {
        assert_eq!(records(&format!("blocks world --only chest {flags}")), [expected]);
    }
    assert_eq!(records("blocks world --at -12,64,7"), [json!({"state": chest})]);
    let preview = records("replace chest air world");
    assert_eq!(preview[0], json!({"count": 1, "old": chest, "new": "minecraft:air"}));
    assert_eq!(preview[1], json!({"block_entities": 1, "with_items": 1}));
    assert_eq!((&preview[2]["written"], &preview[2]["matches"]), (&json!(false), &json!(1)));
}

#[test]
fn replace_previews_insists_on_a_backup_and_keeps_other_chunks() {
    let dir = Sandbox::with_world();
    dir.ok("replace 'oldmod:*' stone world");
    dir.refuses("replace 'oldmod:*' stone world --write", "--no-backup");
    dir.refuses("replace stone Dirt world", "bad TO");
    assert!(dir.differing("world", "backup").is_empty());

    let before = dir.region(TERRAIN);
    dir.ok("replace 'oldmod:*' stone world --write --backup saved");
    assert_eq!(dir.differing("world", "backup"), ["region/r.0.0.mca"]);
    assert_eq!(Vec::from_iter(dir.copies("saved").into_values()), [&before.0[..]]);
    let after = dir.region(TERRAIN);
    assert_eq!(Vec::from_iter(before.slots().into_iter().filter(|&slot| before.chunk(slot) != after.chunk(slot))), [1]);
    assert_eq!(dir.ok("blocks world --at 24,60,2") + &dir.ok("check world"), "minecraft:stone");
    dir.run("replace 'oldmod:*' stone world").exits(1);
    dir.run("replace stone dirtt world").exits(0).says("check its spelling");
}

#[test]
fn a_schematic_is_replaced_into_a_copy() {
    let dir = Sandbox::new();
    dir.write("hut.nbt", gzip(&java(HUT)));
    dir.run("replace 'oak_log[axis=y]' 'birch_log[axis=y]' hut.nbt -o birch.nbt").exits(0);
    assert_eq!(dir.ok("blocks birch.nbt"), "1\tminecraft:birch_log\n1\tminecraft:oak_log");
    assert_eq!(dir.read("hut.nbt"), gzip(&java(HUT)));
}

#[test]
fn poi_follow_their_blocks() {
    let dir = Sandbox::with_world();
    let poi = |path: &str| dir.run(&format!("get 'Sections.4.{path}' {POI} --chunk 0,0")).out;
    dir.run(&format!("replace red_bed air {TERRAIN} -o copy.mca")).exits(0);
    assert!(dir.differing("world", "backup").is_empty());
    dir.ok("replace oak_planks air world --write --no-backup");
    assert_eq!([poi("Valid"), poi("Records[].type")], ["0b\n", "\"minecraft:home\"\n"]);
    dir.ok(&format!("replace red_bed air {TERRAIN} --write --backup saved"));
    assert_eq!(poi("Records[].type"), "");
    assert_eq!(dir.copies("saved").len(), 2);
    assert_eq!(dir.region(POI).chunk(9), dir.region("backup/poi/r.0.0.mca").chunk(9));
}

#[test]
fn terrain_stays_when_its_poi_cannot_follow() {
    let dir = Sandbox::with_world();
    dir.write(POI, dir.region(POI).with_bad_checksum(0));
    dir.refuses("replace red_bed air world --write --no-backup", "the terrain of these poi stays");
}

#[test]
fn numeric_chunks_are_noted_and_refused() {
    let dir = Sandbox::with_world();
    dir.write(TERRAIN, dir.region(TERRAIN).with(3, &numeric_chunk(3)).with(4, &numeric_chunk(4)));
    dir.run("blocks world --only diamond_ore").exits(0).says("2 of the chunks or schematics store numeric ids");
    assert_eq!(dir.ok("blocks world --only diamond_ore --only 1"), "8192\t1\n4\tminecraft:diamond_ore");
    let before = dir.region(TERRAIN).chunk(3);
    dir.run("replace diamond_ore air world --write --no-backup").exits(2).says("2 of the chunks or schematics stay");
    dir.run("blocks world --only diamond_ore").exits(1);
    assert_eq!(dir.region(TERRAIN).chunk(3), before);
    dir.ok("replace 1 35:14 world --chunk 3,0 --write --no-backup");
    assert_eq!(dir.ok("blocks world --only 1 --only 35 --states"), "4096\t1:0\n4096\t35:14");
}

#[test]
fn default_states_are_noted() {
    let dir = Sandbox::new();
    dir.write("chunk.nbt", java("{xPos:0,zPos:0,sections:[{Y:0b,block_states:{palette:['minecraft:oak_log']}}]}"));
    for line in
        ["blocks --only 'oak_log[axis=y]'", "blocks --list --only 'oak_log[axis=y]'", "replace 'oak_log[axis=y]' air"]
    {
        dir.run(&format!("{line} chunk.nbt")).exits(1).says("4096 blocks are left out");
    }
}

#[test]
fn palettes_point_to_these_commands() {
    let dir = Sandbox::with_world();
    dir.run("find diamond_ore world --tally").exits(0).says("`nbtkit blocks`");
    dir.run("get 'sections[].block_states.palette[].Name' world --count").exits(0).says("`nbtkit blocks`");
    dir.refuses("remove 'sections[].block_states.palette[1]' world --write", "`nbtkit replace`");
}

#[test]
fn bad_blocks_are_damage_that_a_backup_mends() {
    for (longs, cause) in [(&["0L"; 255][..], "take 256 longs, and there are 255"), (&["2L"; 256], "has the index 2")] {
        let dir = Sandbox::with_world();
        dir.write(TERRAIN, dir.region(TERRAIN).with(1, &chunk_with(longs)));
        let found = dir.run("check world").exits(1);
        assert_eq!((found.column(0), found.column(1)), (vec!["world/region/r.0.0.mca:1,0"], vec!["damaged"]));
        assert!(found.out.contains(cause), "{found:?}");
        dir.run("blocks world").exits(2).says(cause);
        dir.refuses("replace a:a a:b world --write --no-backup", cause);

        // The chunk is readable, and its chests may be worth saving.
        let damaged = dir.read(TERRAIN);
        dir.run("prune --damaged world --write --no-backup");
        assert_eq!(dir.read(TERRAIN), damaged);
        dir.copy("world", "as-bad");
        dir.refuses("restore as-bad world --damaged --write", cause);
        dir.run("restore backup world --damaged --write").exits(0);
        assert_eq!(dir.ok("diff backup world"), "");
    }
}

#[test]
fn unused_entries_and_other_forms_are_no_damage() {
    let dir = Sandbox::new();
    dir.write("r.0.0.mca", RawRegion::new().with(1, &chunk_with(&["0L"; 256])));
    dir.write("new.nbt", java("{xPos:0,zPos:0,sections:[{Y:0b,new_blocks:{}}]}"));
    dir.write("claims.dat", java("{Version:1,Regions:{spawn:{owner:a}}}"));
    assert_eq!(dir.ok("check ."), "");
    dir.refuses("blocks new.nbt", "unknown form");
}
