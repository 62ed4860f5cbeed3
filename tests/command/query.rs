//! `get` and `find`.

use nbtkit::region::{ChunkCompression, ChunkPos, RegionWriter};
use nbtkit::{NbtFormat, NbtTag, nbt};
use serde_json::json;

use crate::support::*;

#[test]
fn one_document_gives_values_alone_and_a_miss_is_explained() {
    let dir = Sandbox::with_world();
    assert_eq!(dir.ok("get Data.LevelName world/level.dat"), "\"Sample World\"");
    assert_eq!(dir.ok("get Data.LevelName world/level.dat --raw"), "Sample World");
    assert_eq!(dir.ok("get Data.Player.Pos[] world/level.dat --raw"), "8.5\n64.0\n8.5");
    assert_eq!(dir.run("get Data.Player.Helth world/level.dat").exits(1).says("Data.Player").says("Health").out, "");
    assert_eq!(dir.run("get Nothing world --count").exits(1).out, "0\n");
}

#[test]
fn many_documents_give_locations_and_concrete_paths() {
    let dir = Sandbox::with_world();
    assert_eq!(
        dir.ok("get InhabitedTime world/region --where '.>=5000' --where '.<1e5'"),
        "world/region/r.-1.0.mca:-1,0\tInhabitedTime\t72000L\nworld/region/r.0.0.mca:0,1\tLevel.InhabitedTime\t5000L"
    );
    assert_eq!(dir.feed("get a -", &[java("{a:1}"), java("{a:2}")].concat()).out, "-#0\ta\t1\n-#1\ta\t2\n");
}

#[test]
fn conditions_compare_numbers_across_types() {
    let dir = Sandbox::new();
    dir.write("a.snbt", "{a:1b,b:2L,c:2.5f}");
    for (operator, expected) in [("=", "2"), ("!=", "1 2.5"), ("<", "1"), ("<=", "1 2"), (">", "2.5"), (">=", "2 2.5")]
    {
        assert_eq!(dir.ok(&format!("get '*' a.snbt --raw --where '.{operator}2'")).replace('\n', " "), expected);
    }
}

#[test]
fn an_integer_sum_is_exact_and_only_numbers_are_summed() {
    let dir = Sandbox::new();
    dir.write("a.snbt", "{a:[L;9223372036854775807L,9223372036854775807L,1L],b:{x:1,y:0.5f},c:text}");
    assert_eq!(dir.ok("get a[] a.snbt --sum"), "18446744073709551615");
    assert_eq!(dir.ok("get 'b.*' a.snbt --sum"), "1.5");
    dir.run("get c a.snbt --sum").exits(2).says("cannot sum");
}

#[test]
fn json_records_leave_out_what_does_not_apply() {
    let dir = Sandbox::with_world();
    assert_eq!(
        dir.run("find sheep world --json").records(),
        [json!({
            "file": TERRAIN, "chunk": [0, 1], "path": "Level.Entities[0].id", "value": "minecraft:sheep",
            "dimension": "minecraft:overworld", "pos": [5, 64, 20],
        })]
    );
    let level = dir.run("get Data.GameType world/level.dat --json").records();
    assert_eq!(level, [json!({ "file": LEVEL, "path": "Data.GameType", "value": 0 })]);
}

#[test]
fn a_position_is_that_of_the_nearest_holder_rounded_down() {
    let dir = Sandbox::with_world();
    for (line, position) in [
        ("find elytra", "minecraft:overworld -12 64 7"),
        ("find Rotsalot", "minecraft:overworld -4 65 12"),
        ("find piglin", "minecraft:the_nether 4 70 4"),
        ("find golden_apple", "minecraft:the_nether -1 70 3"),
        ("find 'Sample World'", ""),
        ("get --pos EnderItems[].id", "minecraft:overworld 8 64 8"),
        ("get --pos TileEntities[].Items[].Count", "minecraft:overworld 3 64 18"),
    ] {
        assert_eq!(dir.run(&format!("{line} world")).exits(0).column(3), [position], "{line}");
    }
}

#[test]
fn the_single_player_is_counted_once_but_found_and_edited_twice() {
    let dir = Sandbox::with_world();
    let bread = "'..{id:\"minecraft:bread\"}.count'";
    assert_eq!(dir.ok(&format!("get {bread} world --sum")), "12");
    assert_eq!(dir.ok(&format!("get {bread} {LEVEL} {GUEST} --sum")), "12");
    assert_eq!(dir.ok(&format!("get {bread} . --sum")), "24");
    assert_eq!(dir.ok("find bread world --count"), "2");
    assert!(dir.ok(&format!("set {bread} 1 world")).contains("2 documents"));
}

#[test]
fn only_what_the_players_file_has_too_is_left_out_of_level_dat() {
    for file in ["playerdata/00000000-0000-0000-0000-000000000001.dat", "players/data/a.dat", "players/Steve.dat"] {
        let dir = Sandbox::new();
        dir.write("w/level.dat", java("{Data:{Player:{UUID:[I;0,0,0,1],same:{k:1},other:{k:20},own:{k:300}}}}"));
        dir.write(format!("w/{file}"), java("{UUID:[I;0,0,0,1],same:{k:1},other:{k:4000},moved:{k:300}}"));
        assert_eq!(dir.run("get ..k w --sum").exits(0).out, "4621\n", "{file}");
    }
}

#[test]
fn block_entities_are_found_in_old_chunks_too() {
    let run = Sandbox::with_world().run("get block_entities[].id world --chunk 0,1").exits(0);
    assert_eq!(run.column(1), ["Level.TileEntities[0].id"]);
}

#[test]
fn one_closing_note_counts_the_keys_in_another_case() {
    let dir = Sandbox::new();
    let chunk = java("{l:[{id:a,count:1},{id:a,Count:2},{id:b,tag:{in:{Count:3}}}]}");
    dir.write("r.0.0.mca", RawRegion::new().with(0, &chunk).with(1, &chunk));
    for (line, times) in [
        ("get l[].count", 2),
        ("get ..count", 4),
        ("get l[] --where count>0", 2),
        ("set ..count 5", 4),
        ("remove l[] --where count>0", 2),
    ] {
        let note =
            format!("nbtkit: the key count was missing {times} times beside Count, which differs only in case\n");
        assert_eq!(dir.run(&format!("{line} .")).exits(0).err, note, "{line}");
    }
    dir.run("get ..{count:3} .").exits(1).says("missing 2 times beside Count");
    // The other key would not have given a result either.
    assert_eq!(dir.ok("get ..{count:1} . --count") + &dir.ok("get ..count --where .=1 . --count"), "22");
}

#[test]
fn one_closing_note_names_a_condition_whose_path_no_result_has() {
    let dir = Sandbox::with_world();
    for line in ["get Inventory[]", "find diamond", "remove Inventory[]"] {
        let run = dir.run(&format!("{line} world --where .=1 --where cuont>1")).exits(1);
        assert_eq!(run.err.lines().next(), Some("nbtkit: no result has the condition's path cuont"), "{line}");
    }
    assert_eq!(dir.run("get Inventory[] world --where count>1000").exits(1).err, "");
}

#[test]
fn find_sees_the_same_in_chunks_and_in_files_of_both_editions() {
    let dir = Sandbox::new();
    let root = nbt!({ "Größe": ["Grüße 😀", "ÄRGER", "nul\0", "plain", "plainer"] });
    let bytes = encode(root.clone(), NbtFormat::Java);
    dir.write("r.0.0.mca", RawRegion::new().with(0, &bytes));
    dir.write("java.nbt", bytes);
    dir.write("bedrock.nbt", encode(root, NbtFormat::Bedrock));
    for (search, hits) in [
        ("üß", 1),
        ("😀", 1),
        ("'e 😀'", 1),
        ("ärger", 0),
        ("-i ärger", 1),
        ("-i PLAIN", 2),
        ("plain --exact", 1),
        ("öß --keys", 1),
        ("öß", 0),
    ] {
        for file in ["r.0.0.mca", "java.nbt", "bedrock.nbt"] {
            assert_eq!(dir.run(&format!("find {search} {file} --count")).out, format!("{hits}\n"), "{search} {file}");
        }
    }
}

#[test]
fn peeking_gives_the_same_results_on_sound_data() {
    let dir = Sandbox::new();
    let mut writer = RegionWriter::open(dir.path("r.0.0.mca")).unwrap();
    let codecs = [ChunkCompression::Zlib, ChunkCompression::Gzip, ChunkCompression::None, ChunkCompression::Lz4];
    for (z, compression) in (0..).zip(codecs) {
        for x in 0..32 {
            // The first guess of how much to inflate ends at a different place in each chunk.
            let step = 25 * x as usize;
            let data = nbt!({
                "early": x,
                "lead": NbtTag::ByteArray(noise(step)),
                "nested": { "a": [{ "b": 1 }, { "b": [[2], [3]] }], "text": "t".repeat(step), "empty": {}, "last": x },
                "list": [{ "a": "x".repeat(step) }, {}],
                "filler": NbtTag::ByteArray(noise(6000)),
                "late": z,
            });
            let root = if x % 3 == 0 { nbt!({ "Level": data, "DataVersion": 1 }) } else { data };
            writer.set_chunk(ChunkPos::new(x, z), encode(root, NbtFormat::Java), compression).unwrap();
        }
    }
    writer.save().unwrap();
    let paths =
        "early lead nested nested.a nested.empty nested.last list late missing nested.missing DataVersion Level.early";
    for path in paths.split(' ').chain(["nested --where last=7", "nested --where 'last!=7'"]) {
        assert!(
            dir.run(&format!("get {path} r.0.0.mca --peek")) == dir.run(&format!("get {path} r.0.0.mca")),
            "{path}"
        );
    }
    dir.refuses("get ..early r.0.0.mca --peek", "plain keys");
}

#[test]
fn only_peeking_skips_the_checksum() {
    let dir = Sandbox::new();
    dir.write("r.0.0.mca", RawRegion::new().with(0, &chunk_of_size(9000)).with_bad_checksum(0));
    assert_eq!(dir.ok("get InhabitedTime . --peek --values"), "1L");
    assert!(dir.ok("get --help").contains("checksum"));
    for line in ["get InhabitedTime .", "find absent .", "get '..{id:\"absent\"}' ."] {
        dir.run(line).exits(2).says("checksum");
    }
}

#[test]
fn a_template_has_no_positions_and_a_named_mod_dimension_keeps_its_name() {
    let dir = Sandbox::with_world();
    let chest = "{id:lost_chest,x:1,y:2,z:3}";
    dir.write("house.nbt", java(&format!("{{size:[1,1,1],blocks:[{{nbt:{chest}}}]}}")));
    dir.write("world/DIM_MYST5/region/r.0.0.mca", RawRegion::new().with(0, &java(&format!("{{a:{chest}}}"))).0);
    assert_eq!(dir.run("find lost_chest house.nbt world").column(3), ["", "DIM_MYST5 1 2 3"]);
}
