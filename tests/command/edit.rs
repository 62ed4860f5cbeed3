//! `set`, `merge`, `insert` and `remove`.

use nbtkit::NbtFormat;

use crate::support::*;

/// The document after an edit of a file that holds it.
#[track_caller]
fn edited(snbt: &str, edit: &str) -> String {
    let dir = Sandbox::new();
    dir.write("a.nbt", java(snbt));
    dir.ok(&format!("{edit} a.nbt --write"));
    dir.ok("show --compact a.nbt")
}

#[test]
fn each_edit_does_what_it_says_and_numbers_keep_their_type() {
    for (before, edit, after) in [
        ("{a:1f}", "set a 20", "{a:20.0f}"),
        ("{a:1b}", "set a -5", "{a:-5b}"),
        ("{a:1b}", "set a 5L --retype", "{a:5L}"),
        ("{a:[1d]}", "set a [0,64]", "{a:[0.0d,64.0d]}"),
        ("{a:x}", "set a --text '5 \"x\"'", r#"{a:"5 \"x\""}"#),
        ("{}", "set a 1 --create", "{a:1}"),
        ("{}", "set a.b 1 --create", "{a:{b:1}}"),
        ("{a:{b:1s,c:2}}", "merge . '{a:{b:3,d:4}}'", "{a:{b:3s,c:2,d:4}}"),
        ("{rule:'false'}", "set rule true", r#"{rule:"true"}"#),
        ("{a:[I;1]}", "set a [2,3]", "{a:[I;2,3]}"),
        ("{a:[x]}", "insert a {id:y} --retype", r#"{a:[{"":"x"},{id:"y"}]}"#),
        ("{a:1}", "merge . {a:x} --retype", r#"{a:"x"}"#),
        ("{}", "set \"'a.b'\" 1 --create", "{a.b:1}"),
        ("{a:[1L]}", "insert a 2", "{a:[1L,2L]}"),
        ("{a:[{k:1b},{f:1f}]}", "insert a '{k:3,f:2}'", "{a:[{k:1b},{f:1.0f},{k:3b,f:2.0f}]}"),
        ("{a:[{f:1f},{k:2b}]}", "set a '[{k:2},{f:2}]'", "{a:[{k:2b},{f:2.0f}]}"),
        ("{a:[B;1b]}", "insert a 2 --at 0", "{a:[B;2b,1b]}"),
        ("{a:[1,2,3]}", "remove a[] --where '.>=2'", "{a:[1]}"),
        ("{a:{k:{k:1}},k:2}", "remove ..k", "{a:{}}"),
    ] {
        assert_eq!(edited(before, edit), after, "{edit}");
    }
}

#[test]
fn a_number_that_does_not_fit_is_an_error() {
    let dir = Sandbox::new();
    dir.write("a.nbt", java("{a:1b}"));
    dir.refuses("set a 300 a.nbt --write", "300");
}

#[test]
fn a_preview_shows_both_values_and_a_change_of_type_and_writes_nothing() {
    let dir = Sandbox::with_world();
    assert_eq!(
        dir.ok("set Data.Player.Health 20b --retype world/level.dat --backup saved"),
        "world/level.dat\tData.Player.Health\t7.5f\t20b\ttype changes from Float to Byte\n\
         would change 1 document in 1 file; add --write to save"
    );
    assert!(dir.differing("world", "backup").is_empty() && !dir.has("saved"));
}

#[test]
fn across_a_world_keys_are_added_only_on_request() {
    let dir = Sandbox::with_world();
    dir.run("set Health 20 world --write").exits(0);
    assert_eq!(dir.ok("get Health world --tally"), "2\t20.0f");
    for line in
        ["set New 1 world/region/r.0.0.mca", "set ..New 1 world --create", "set Inventory[5].id x world --create"]
    {
        dir.run(&format!("{line} --write")).exits(1);
    }
    dir.ok("set New 1 world/region --create --write");
    assert_eq!(dir.ok("get New world --count"), "7");
}

#[test]
fn an_edit_reaches_under_level_and_keeps_to_its_chunk() {
    let dir = Sandbox::with_world();
    dir.ok("set InhabitedTime 1 world --chunk 0,1 --write");
    assert_eq!(dir.run("diff backup world").exits(1).column(2), ["Level.InhabitedTime"]);
}

#[test]
fn an_edit_keeps_the_encoding_the_name_and_every_other_byte() {
    let dir = Sandbox::new();
    for format in ["java", "java-network", "bedrock", "bedrock-level", "bedrock-network"] {
        for compression in ["none", "gzip", "zlib"] {
            for (name, number) in [("old", 1), ("new", 70_000)] {
                let source = [&b"\x0a\0\x04root"[..], &java(&format!("{{z:\"é\",a:{number},b:[]}}"))[3..]].concat();
                dir.feed(&format!("convert - {name} --force --to {format} --compression {compression}"), &source)
                    .exits(0);
            }
            dir.ok("set a 70000 old --write");
            assert_eq!(dir.read("old"), dir.read("new"), "{format} {compression}");
        }
    }
}

#[test]
fn a_bedrock_level_keeps_its_header_version() {
    let with_header = |snbt: &str| {
        let body = encode(snbt.parse().unwrap(), NbtFormat::Bedrock);
        [&8u32.to_le_bytes()[..], &(body.len() as u32).to_le_bytes(), &body].concat()
    };
    let dir = Sandbox::new();
    dir.write("level.dat", with_header("{LevelName:a}"));
    dir.ok("set LevelName longer level.dat --write");
    assert_eq!(dir.read("level.dat"), with_header("{LevelName:longer}"));
    dir.ok("convert level.dat level.snbt");
    dir.ok("convert level.snbt level.dat --force");
    assert_eq!(dir.read("level.dat"), with_header("{LevelName:longer}"));
}

#[test]
fn several_roots_and_bytes_after_the_root_are_kept() {
    let dir = Sandbox::new();
    let tail = |snbt| [java(snbt), vec![0xFE; 3]].concat();
    dir.write("roots.nbt", [java("{a:1}"), java("{b:1}")].concat());
    dir.write("tail.nbt", tail("{a:1}"));
    dir.write("r.0.0.mca", RawRegion::new().with_stream(0, PLAIN, &tail("{a:1}")));
    assert_eq!(dir.run("set a 2 . --write").exits(0).err.matches("warning").count(), 1);
    assert_eq!(dir.read("roots.nbt"), [java("{a:2}"), java("{b:1}")].concat());
    assert_eq!([dir.read("tail.nbt"), dir.region("r.0.0.mca").chunk(0).stream], [tail("{a:2}"), tail("{a:2}")]);
}

#[test]
fn a_changed_chunk_keeps_its_compression_and_its_neighbours_their_bytes() {
    let dir = Sandbox::new();
    let before = RawRegion::new()
        .with_stream(0, GZIP, &gzip(&java("{a:1}")))
        .with(1, &java("{a:1}"))
        .with_bad_checksum(1)
        .with_stream(2, 127, b"a mod's own")
        .with(3, &java("{b:1}"));
    dir.write("r.0.0.mca", &before);
    dir.run("set a 2 r.0.0.mca --write").exits(2).says("checksum");
    let after = dir.region("r.0.0.mca");
    assert_eq!([1, 2, 3].map(|slot| after.chunk(slot)), [1, 2, 3].map(|slot| before.chunk(slot)));
    assert_eq!((after.chunk(0).codec, dir.ok("get a r.0.0.mca --chunk 0,0").as_str()), (GZIP, "2"));
}

#[test]
fn an_output_file_takes_the_result_of_one_input() {
    let dir = Sandbox::with_world();
    dir.ok("set Data.GameType 1 world/level.dat -o new.dat");
    dir.ok(&format!("set InhabitedTime 1 {TERRAIN} -o r.0.0.mca"));
    assert_eq!([dir.ok("get Data.GameType new.dat"), dir.ok("get InhabitedTime r.0.0.mca --sum")], ["1", "6"]);
    assert_eq!(dir.differing("world", "backup"), [""; 0]);
    dir.refuses("set Data.GameType 1 world -o other.dat", "one input file");
    dir.refuses("set a 2 - --write", "standard input");
    assert_eq!(dir.feed("set a 2 - -o -", &java("{a:1}")).exits(0).out.as_bytes(), java("{a:2}"));
}

#[test]
fn a_file_named_twice_is_edited_once() {
    assert_eq!(edited("{a:[1]}", "insert a 2 ./a.nbt ."), "{a:[1,2]}");
}

#[test]
fn a_slip_of_the_hand_saves_nothing() {
    let dir = Sandbox::with_world();
    dir.refuses(&format!("set Data.LevelName --text My Land {LEVEL} --write"), "no such input");
    dir.refuses(&format!("set Data.LevelName --dry-run {LEVEL} --write"), "unknown flag");
    dir.refuses(&format!("set Data.LevelName x {LEVEL} -o {TERRAIN}"), "another kind of file");
    dir.refuses(&format!("set InhabitedTime 1 {TERRAIN} -o {LEVEL}"), "another kind of file");
}

#[test]
fn a_merge_into_an_old_chunk_reaches_the_keys_under_level() {
    let dir = Sandbox::new();
    dir.write("r.0.0.mca", RawRegion::new().with(0, &java("{Level:{InhabitedTime:1L}}")).0);
    dir.ok("merge . '{InhabitedTime:5,new:1}' r.0.0.mca --write");
    assert_eq!(dir.ok("show --compact r.0.0.mca"), "{Level:{InhabitedTime:5L},new:1}");
}

#[test]
fn a_miss_says_how_far_the_path_got() {
    Sandbox::with_world()
        .run(&format!("set Data.Playr.Health 20 {LEVEL}"))
        .exits(1)
        .says("as far as Data,")
        .says("--create");
}

#[test]
fn a_change_of_type_is_refused_with_both_types_and_the_flag() {
    let dir = Sandbox::with_world();
    for why in ["from Int to String (at path Data.GameType)", "add --retype"] {
        dir.refuses(&format!("set Data.GameType creative {LEVEL} --write"), why);
    }
    dir.refuses("set Data.Player.Inventory - world --write", "from List to String");
}

#[test]
fn a_slip_in_a_key_plants_nothing_and_names_the_key_that_is_there() {
    let dir = Sandbox::with_world();
    dir.ok(&format!("set Data.allowCommands 0b --create {LEVEL} --write"));
    let before = dir.files("world");
    for input in [LEVEL, "world", "world -j 1"] {
        let run = dir.run(&format!("set Data.AllowCommands 1 {input} --write")).exits(1);
        run.says("level.dat: nothing matches").says("as far as Data,").says("did you mean allowCommands?");
    }
    dir.run("set Helth 1 world --write").exits(1).says("0001.dat: nothing matches").says("did you mean Health?");
    dir.run("remove block_entities[].Itmes world --write").exits(1).says("did you mean Items?");
    assert!(dir.files("world") == before);
}

#[test]
fn a_key_that_is_added_beside_one_in_another_case_gets_a_note() {
    let dir = Sandbox::with_world();
    for edit in ["merge . {Data:{gametype:1}}", "set Data.gametype 1 --create"] {
        assert_eq!(
            dir.run(&format!("{edit} {LEVEL}")).exits(0).err,
            "nbtkit: the key gametype is added 1 time beside GameType, which differs only in case\n"
        );
    }
}

#[test]
fn quotes_that_the_shell_passed_on_are_named_and_never_planted() {
    let dir = Sandbox::with_world();
    for input in [LEVEL, "world"] {
        let run = dir.run(&format!("set \"'Data.GameType'\" 1 {input} --write")).exits(1).says("cmd.exe");
        assert!(!run.err.contains("--create"));
        dir.run(&format!("get \"'Data.GameType'\" {input}")).exits(1).says("cmd.exe");
        dir.refuses(&format!("set \"'Data.GameType'\" 1 {input} --create --write"), "cmd.exe");
    }
}

#[test]
fn a_palette_keeps_its_length_while_indices_refer_to_it() {
    let dir = Sandbox::with_world();
    dir.refuses("remove '..{Name:\"minecraft:stone\"}' world --write", "sections[0].block_states.palette");
    dir.refuses("remove '..{Name:\"minecraft:stone\"}' world", "palette from 1 to 0");
    let (list, compound) = ("[{a:1},{a:2}]", "{x:0,y:1}");
    for (document, at, palette) in [
        ("{sections:[{block_states:{palette:@,data:[L;1]}}]}", "sections[].block_states.palette", list),
        ("{sections:[{biomes:{palette:@,data:[L;1]}}]}", "sections[].biomes.palette", list),
        ("{Level:{Sections:[{block_states:{palette:@}}]}}", "Level.Sections[].block_states.palette", list),
        ("{Level:{Sections:[{Palette:@,BlockStates:[L;1]}]}}", "Level.Sections[].Palette", list),
        ("{palette:@,blocks:[{state:1}]}", "palette", list),
        ("{palettes:[@],blocks:[{state:1}]}", "palettes[0]", list),
        ("{palette:@,size:[1,1,1],data:[{state:x}]}", "palette", list),
        ("{Palette:@,BlockData:[B;1]}", "Palette", compound),
        ("{BiomePalette:@,BiomeData:[B;1]}", "BiomePalette", compound),
        ("{Schematic:{Blocks:{Palette:@,Data:[B;1]}}}", "Schematic.Blocks.Palette", compound),
        ("{Schematic:{Biomes:{Palette:@,Data:[B;1]}}}", "Schematic.Biomes.Palette", compound),
        ("{Regions:{r:{BlockStatePalette:@,BlockStates:[L;1]}}}", "Regions.r.BlockStatePalette", list),
        ("{structure:{block_indices:[[1]],palette:{default:{block_palette:@}}}}", "..block_palette", list),
    ] {
        let dir = Sandbox::new();
        dir.write("a.nbt", java(&document.replace('@', palette)));
        let (refused, allowed) = if palette == list {
            (["remove @[0]", "insert @ {a:3}", "set @ [{a:1}]", "remove @"], "set @ [{a:3},{a:4}]")
        } else {
            (["remove @.x", "merge @ {z:2}", "set @ {x:0}", "remove @"], "set @ {x:0,z:1}")
        };
        refused.iter().for_each(|edit| dir.refuses(&format!("{} a.nbt --write", edit.replace('@', at)), "a palette"));
        dir.ok(&format!("{} a.nbt --write", allowed.replace('@', at)));
    }
}

#[test]
fn a_palette_may_go_with_its_indices_and_other_lists_are_not_guarded() {
    let dir = Sandbox::new();
    let states = "{palette:[a,b],data:[L;1,2]}";
    dir.write("a.nbt", java(&format!("{{sections:[{{block_states:{states}}}],item:{states}}}")));
    dir.write("b.nbt", java("{structure:{block_indices:[[0]],palette:{default:{block_palette:[{}]}}}}"));
    for edit in [
        "merge sections[] {block_states:{palette:[a]}} a.nbt",
        "remove sections[].block_states.*[0] a.nbt",
        "remove structure.palette b.nbt",
        "set structure.palette {default:{block_palette:[]}} b.nbt",
    ] {
        dir.refuses(edit, "a palette");
    }
    for edit in [
        "set sections[].block_states.palette[0] {id:c} --retype",
        "set sections[].block_states {palette:[a]}",
        "merge sections[] {block_states:{palette:[a,b,c],data:[3,4]}}",
        "remove sections[0]",
        "remove item.palette[0]",
    ] {
        assert!(dir.ok(&format!("{edit} a.nbt")).contains("would change"), "{edit}");
    }
}

#[test]
fn a_backup_inside_the_world_gets_a_warning() {
    Sandbox::with_world()
        .run(&format!("set Data.LevelName x {LEVEL} --write --backup world/old"))
        .exits(0)
        .says("inside a world");
}
