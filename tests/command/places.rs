//! `--area` and `--dimension`, and the commands that go by place.

use nbtkit::{NbtFormat, NbtTag};

use crate::support::*;

#[test]
fn a_result_goes_by_its_position_and_else_by_its_chunk() {
    let dir = Sandbox::with_world();
    let count = |flags: &str| dir.run(&format!("get {flags} world --count")).out.trim().to_owned();
    // The litter lies at X 2.5, 3.5 and 4.5, and a piglin at 4.5, 70, 4.5.
    assert_eq!(count("Entities[] --area 3,0:4,15"), "3");
    assert_eq!(count("Entities[] --area 4,15:3,0 --dimension overworld"), "2");
    assert_eq!(count("Entities[] --area 3,65,0:4,70,15"), "1");
    assert_eq!(count("Entities[] --area -9,0:-9,15"), "1");
    assert_eq!(count("InhabitedTime --area -1,15:0,16 --dimension overworld"), "3");
    assert_eq!(count("InhabitedTime --area -1,15:0,16 --chunk 0,1"), "1");
    assert_eq!(count("InhabitedTime --area -1,15:0,16 --chunk 1,0"), "0");
    assert_eq!(count("InhabitedTime --dimension nether"), "2");
    assert_eq!(dir.ok("get Health world --dimension nether --values"), "20.0f");
    assert_eq!(dir.ok("get Health world --area 8,8:8,8 --values"), "7.5f");
    assert_eq!(count("Data.LevelName --area -99,-99:99,99"), "0");
    dir.run("find elytra world --area -12,7:-12,7").exits(0);
    dir.run("find elytra world --area -11,7:0,7").exits(1);
    dir.run("get . world --dimension nehter")
        .exits(1)
        .says("no dimension nehter, only minecraft:overworld, minecraft:the");
    dir.run("get . world --area 1,2:3,4,5").exits(2).says("is not an area");
    dir.run("show world/level.dat --area 0,0:1,1").exits(2).says("not a region");
}

#[test]
fn what_lies_outside_is_not_read() {
    let dir = Sandbox::with_world();
    dir.write(TERRAIN, dir.region(TERRAIN).with_bad_checksum(1));
    dir.write("world/region/r.5.5.mca", "cut");
    dir.write("world/DIM-1/region/r.0.0.mca", "cut");
    let place = "--area 0,0:15,31 --dimension overworld";
    for command in ["check", "show", "info", "du", "find e", "blocks", "diff backup"] {
        dir.run(&format!("{command} world {place}")).exits(0);
    }
    assert_eq!(dir.run("check world --area 0,0:16,0 --dimension overworld").column(0), [format!("{TERRAIN}:1,0")]);
    assert_eq!(dir.run(&format!("info {TERRAIN} --json --area 0,0:16,16")).records()[0]["chunks"], 3);
}

#[test]
fn an_edit_changes_only_what_is_inside_and_in_one_dimension() {
    let dir = Sandbox::with_world();
    dir.refuses("remove Entities[] world --area 3,0:4,15 --write", "or add --dimension");
    dir.refuses("set Health 1 world/playerdata --area -9,-9:9,9 --write", "several dimensions");
    dir.ok("remove Entities[] world --area 3,0:4,15 --dimension overworld --write");
    assert_eq!(dir.ok("get Entities[].Pos[0] world --chunk 0,0 --values --raw"), "4.5\n2.5\n9.5");
    dir.ok("set Entities[].Glowing 1b world --area -9,0:-9,15 --create --write");
    assert_eq!(dir.run("get Entities[].Glowing world --pos").column(3), ["minecraft:overworld -9 64 3"]);
    dir.ok("set Health 1 world --dimension nether --write");
    assert_eq!(dir.ok("get Health world --values"), "7.5f\n1.0f");
}

#[test]
fn pruning_takes_only_chunks_that_are_wholly_inside_or_outside() {
    let dir = Sandbox::with_world();
    let lines = |flags: &str| {
        let run = dir.run(&format!("prune world --dimension overworld {flags} --json")).exits(0);
        let changes = run.records().into_iter().filter(|record| record["action"] == "remove");
        Vec::from_iter(changes.map(|record| record["chunk"].to_string())).join("")
    };
    assert_eq!(lines("--area 1,0:47,15"), "[1,0][2,0]");
    assert_eq!(lines("--area 1,0:47,15 --keep 2,0:2,0"), "[1,0]");
    assert_eq!(lines("--outside -1,0:32,16 --outside 144,0:144,0"), "[8,0]");
    assert_eq!(lines("--inhabited-below 30s --area 128,0:158,15"), "[8,0]");
    assert_eq!(lines("--inhabited-below 30s --outside 144,0:144,0"), "[8,0]");
    assert!(
        dir.ok("prune world --area 1,0:47,15 --dimension overworld")
            .contains("touch chunks 0,0:2,0, and hold all of 1,0:2,0")
    );
    for (flags, why) in [
        ("", "say what to prune"),
        ("--dimension nether", "say what to prune"),
        ("--all", "needs --dimension"),
        ("--area 0,0:15,15", "several dimensions"),
        ("--outside 0,0:15,15", "several dimensions"),
        ("--area 16,0:31,15 --margin 3", "need --inhabited-below"),
        ("--area 16,0,0:31,99,15", "without Y"),
        ("--outside 0,0,0:1,1,1 --dimension nether", "without Y"),
    ] {
        dir.refuses(&format!("prune world {flags} --write --no-backup"), why);
    }
}

#[test]
fn a_dimension_is_reset_with_entities_that_have_no_terrain() {
    let dir = Sandbox::with_world();
    dir.write("world/DIM-1/entities/r.3.3.mca", RawRegion::new().with(0, &java("{Entities:[]}")));
    assert!(dir.ok("prune world --dimension nether --all --write --backup before").contains("removed 3 chunks"));
    assert!(dir.files("world/DIM-1").is_empty());
    assert!(dir.differing("world", "backup").iter().all(|file| file.starts_with("DIM-1")));
}

#[test]
fn an_area_is_rolled_back_across_regions_and_what_the_backup_lacks_stays() {
    let dir = Sandbox::with_world();
    dir.ok("set InhabitedTime 7 world --write");
    dir.ok("remove Entities[] world --write");
    dir.write(TERRAIN, dir.region(TERRAIN).with(33, &terrain(1, 1, 7)));
    dir.refuses("restore backup world --area -1,0:16,16 --write", "several dimensions");
    dir.write("backup/region/r.0.0.mca", dir.region("backup/region/r.0.0.mca").with_bad_checksum(1));
    let run = dir.run("restore backup world --area -1,0:16,16 --dimension overworld --write").exits(2);
    assert!(run.says("1,0: the backup's chunk cannot be used").says("lacks 1 of").out.contains("restored 3 chunks"));
    assert_eq!(dir.ok("get InhabitedTime world --area -1,0:32,16 --values --raw"), "7\n72000\n360000\n7\n7\n5000\n7");
    assert_eq!(dir.run("get Entities[] world --count").out, "8\n");
    dir.refuses("restore backup world --area 900,900:999,999 --write", "does not have the area");
}

fn stone_in_each_form(dir: &Sandbox) {
    let write = |name: &str, snbt: String| dir.write(name, encode(snbt.parse::<NbtTag>().unwrap(), NbtFormat::Java));
    let list = |item: &str, len: usize| vec![item; len].join(",");
    let size = "Width:4s,Height:1s,Length:1s";
    let blocks = (0..4).map(|x| format!("{{pos:[{x},0,0],state:0}}")).collect::<Vec<_>>().join(",");
    write("a.nbt", format!(r#"{{size:[4,1,1],palette:[{{Name:"minecraft:stone"}}],blocks:[{blocks}]}}"#));
    write(
        "a.schem",
        format!(r#"{{Version:2,{size},Palette:{{"minecraft:stone":0}},BlockData:[B;{}]}}"#, list("0b", 4)),
    );
    write(
        "a.schematic",
        format!(r#"{{{size},Materials:"Alpha",Blocks:[B;{}],Data:[B;{}]}}"#, list("1b", 4), list("0b", 4)),
    );
    let region = r#"{Position:{x:0,y:0,z:0},Size:{x:4,y:1,z:1},BlockStates:[L;85L],
        BlockStatePalette:[{Name:"minecraft:air"},{Name:"minecraft:stone"}]}"#;
    write("a.litematic", format!("{{Version:6,Metadata:{{TotalBlocks:4}},Regions:{{a:{region}}}}}"));
    let structure = r#"{block_indices:[[0,0,0,0],[-1,-1,-1,-1]],
        palette:{default:{block_palette:[{name:"minecraft:stone",states:{},version:1}]}}}"#;
    let root = format!("{{format_version:1,size:[4,1,1],structure:{structure},structure_world_origin:[0,0,0]}}");
    dir.write("a.mcstructure", encode(root.parse().unwrap(), NbtFormat::Bedrock));
}

#[test]
fn blocks_are_replaced_only_inside_in_every_form_of_schematic() {
    let dir = Sandbox::new();
    stone_in_each_form(&dir);
    for file in ["a.nbt", "a.schem", "a.schematic", "a.litematic", "a.mcstructure"] {
        assert_eq!(dir.run(&format!("blocks {file} --area 1,0:2,0")).exits(0).column(0), ["2"], "{file}");
        dir.run(&format!("replace '*' air {file} --area 1,0:2,0 --write --no-backup")).exits(0);
        assert_eq!(dir.run(&format!("blocks {file} --list")).column(2), ["0 0 0", "3 0 0"], "{file}");
    }
    assert_eq!(dir.ok("get Metadata.TotalBlocks a.litematic"), "2");
}

#[test]
fn blocks_are_counted_and_replaced_within_a_partly_covered_section() {
    let dir = Sandbox::with_world();
    // Chunks 8,0 and 9,0 each have one section of nothing but stone, from Y 48.
    let (area, next) =
        ("--area 142,62,3:146,70,4 --dimension overworld", "--area 146,63,0:147,63,3 --dimension overworld");
    assert_eq!(dir.ok(&format!("blocks world {area}")), "20\tminecraft:stone");
    assert_eq!(dir.ok(&format!("blocks world {area} --by y")), "10\tminecraft:stone\t63\n10\tminecraft:stone\t62");
    let inside = dir.run(&format!("blocks world {area} --list"));
    dir.refuses("replace stone gold_block world --area 142,0:146,4 --write --no-backup", "several dimensions");
    dir.run(&format!("replace stone gold_block world {area} --write --no-backup")).exits(0);
    assert_eq!(dir.run("blocks world --only gold_block --list").column(2), inside.column(2));
    dir.run(&format!("replace '*' clay world {next} --write --no-backup")).exits(0);
    assert_eq!(dir.run("blocks world --area 128,0:159,15 --dimension overworld").column(0), ["8165", "19", "8"]);
    assert_eq!(dir.ok("blocks world --at 146,63,3"), "minecraft:clay");
    assert_eq!(dir.ok("blocks world --at 146,63,3 --dimension nether"), "minecraft:stone");
    dir.run("replace desert swamp world --biomes --area 128,48,0:133,51,3 --write --no-backup").exits(0);
    assert_eq!(dir.ok("blocks world --biomes --only swamp --area 128,0:159,15"), "64\tminecraft:swamp");
    dir.ok("check world");
}

#[test]
fn block_entities_and_poi_outside_the_area_stay() {
    let dir = Sandbox::new();
    let chests = r#"[{id:"chest",x:0,y:0,z:0},{id:"chest",x:1,y:0,z:0}]"#;
    let sections = r#"[{Y:0b,block_states:{palette:[{Name:"minecraft:barrel"}]}}]"#;
    let chunk = format!("{{DataVersion:4082,xPos:0,zPos:0,sections:{sections},block_entities:{chests}}}");
    dir.write("w/region/r.0.0.mca", RawRegion::new().with(0, &java(&chunk)));
    let poi = r#"{Sections:{"0":{Valid:1b,Records:[{pos:[I;0,0,0]},{pos:[I;1,0,0]}]}}}"#;
    dir.write("w/poi/r.0.0.mca", RawRegion::new().with(0, &java(poi)));
    dir.ok("replace barrel air w --area 0,0:0,0 --write --no-backup");
    assert_eq!(dir.ok("get block_entities[].x w --values") + &dir.ok("get ..pos[0] w --values"), "11");
}

#[test]
fn a_tilde_matches_text_with_stars() {
    let dir = Sandbox::new();
    dir.write("a.snbt", r#"{l:[{id:"a:iron_sword"},{id:"b:sword_rack"},{id:"1 2"},{id:12},{}]}"#);
    let kept = |condition: &str| dir.run(&format!("get l[] a.snbt --count --where '{condition}'")).out;
    let conditions = ["id~*_sword", "id ~ *sword*", "id~sword", "id!~a:*", "id~1*", r#"id~"* 2""#];
    assert_eq!(conditions.map(kept).concat(), "1\n2\n0\n3\n1\n1\n");
}
