//! Which files an input stands for, in what order, and in which dimension.

use serde_json::json;

use crate::support::*;

#[test]
fn a_folder_means_its_known_files_by_path() {
    let dir = Sandbox::new();
    let taken = ["A.NBT", "b/c.dat", "d.schem", "e.schematic", "f.litematic", "g.mcstructure", "h.snbt"];
    let left_out = ["uid.dat", "x.oversized.nbt", "p_corrupted_1.dat", "._a.nbt", "level.dat_old", "a.json"];
    taken.iter().chain(&left_out).for_each(|name| dir.write(name, java("{a:1}")));
    for name in ["r.0.0.mca", "r.0.0.mcr", "r.1.0.mcr", "r.0.0.mca.bak"] {
        dir.write(name, RawRegion::new().with(32, &java("{a:1}")).with(1, &java("{a:1}")));
    }
    let chunks = ["r.0.0.mca:1,0", "r.0.0.mca:0,1", "r.1.0.mcr:33,0", "r.1.0.mcr:32,1"];
    let expected: Vec<_> = taken.iter().chain(&chunks).map(|name| format!("./{name}")).collect();
    assert_eq!(dir.run("get a .").exits(0).column(0), expected);
    let named = dir.run("get a uid.dat r.0.0.mca.bak level.dat_old").exits(0);
    assert_eq!(named.column(0), ["uid.dat", "r.0.0.mca.bak:1,0", "r.0.0.mca.bak:0,1", "level.dat_old"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_each_file_is_taken_once() {
    let dir = Sandbox::new();
    dir.write("in/a.nbt", java("{a:1}"));
    dir.write("out/b.nbt", java("{a:2}"));
    [("in/again.nbt", "in/a.nbt"), ("in/loop", "in"), ("in/out", "out")]
        .iter()
        .for_each(|(link, to)| dir.link(link, to));
    assert_eq!(dir.ok("get a in out --values"), "1\n2");
}

#[test]
fn what_is_skipped_or_unreadable_is_said_and_the_run_goes_on() {
    let dir = Sandbox::new();
    dir.write("level.dat", java("{a:1}"));
    dir.write("data/mod.dat", "a mod's own format");
    assert_eq!(dir.run("get a . --values").exits(0).says("mod.dat: skipped").out, "1\n");
    dir.run("check .").says("mod.dat: skipped");
    dir.run("get a data/mod.dat").exits(2);
    dir.write("data/crashed.dat", [0; 50]);
    assert_eq!(dir.run("get a absent . --values").exits(2).says("absent").says("zeros").out, "1\n");
}

#[test]
fn standard_input_and_an_overridden_format_are_read() {
    let dir = Sandbox::with_world();
    assert_eq!(dir.feed("get Data.GameType -", &dir.read(LEVEL)).exits(0).out, "0\n");
    assert_eq!(dir.feed("get xPos - --from region --chunk 2,0", &dir.read(TERRAIN)).exits(0).out, "2\n");
    dir.run("show world/level.dat --from bedrock").exits(2);
    dir.run("show world/level.dat --from json").exits(2);
    dir.run("show world --chunk 20,20").exits(1).says("20,20");
}

#[test]
fn folders_give_the_dimension_in_both_layouts_and_on_a_server() {
    let dir = Sandbox::new();
    let dimensions = [
        ("new/dimensions/minecraft/overworld", "minecraft:overworld"),
        ("new/dimensions/minecraft/the_end", "minecraft:the_end"),
        ("world/DIM1", "minecraft:the_end"),
        ("world/dimensions/mod/caves/deep", "mod:caves/deep"),
        ("world", "minecraft:overworld"),
        ("world_nether/DIM-1", "minecraft:the_nether"),
    ];
    for (folder, _) in dimensions {
        let chunk = java("{Entities:[{id:cow,Pos:[-0.5d,1d,2d]}]}");
        dir.write(format!("DIM1/{folder}/entities/r.0.0.mca"), RawRegion::new().with(0, &chunk));
        dir.write(format!("DIM1/{}/level.dat", folder.split('/').next().unwrap()), java("{Data:{}}"));
    }
    dir.write("DIM1/new/players/data/a.dat", java("{}"));
    assert_eq!(dir.run("find cow DIM1").column(3), dimensions.map(|(_, name)| format!("{name} -1 1 2")));
    assert_eq!(dir.run_in("DIM1/world/DIM1/entities", "find cow r.0.0.mca").column(3), ["minecraft:the_end -1 1 2"]);
    let worlds: Vec<_> =
        dir.run("info DIM1 --json").records().into_iter().filter(|info| info["world"].is_string()).collect();
    assert_eq!(worlds.len(), 3);
    assert_eq!(
        worlds[0],
        json!({ "world": "DIM1/new", "dimensions": ["minecraft:overworld", "minecraft:the_end"], "players": 1 })
    );
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let dir = Sandbox::with_world();
    let chunk =
        |slot: usize| java(&format!("{{InhabitedTime:{slot}L,f:{}d,id:x{}}}", 1.0 / (1 + slot) as f64, slot % 7));
    let region = (0..400).fold(RawRegion::new(), |region, slot| region.with(slot, &chunk(slot)));
    dir.write("world/region/r.3.3.mca", region.with_bad_checksum(77).with_bad_checksum(301));
    for line in [
        "show world",
        "get f world --sum",
        "get ..id world --tally",
        "get InhabitedTime world --peek",
        "find x world",
        "check world",
        "du world",
        "diff backup world",
        "set InhabitedTime 1 world",
        "prune --inhabited-below 300 world",
    ] {
        let [one, two, many] = [1, 2, 9].map(|threads| dir.run(&format!("{line} -j {threads}")));
        assert!(!one.out.is_empty() && one == two && one == many, "{line}");
    }
    assert_eq!(dir.differing("world", "backup"), ["region/r.3.3.mca"]);
}
