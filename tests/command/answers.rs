//! An answer is whole, or the run says so.

use nbtkit::world::Walk;
use nbtkit::{Edit, ErrorKind, Reader};

use crate::support::*;

const SUM: &str = "get ..count world --sum";

#[test]
fn terrain_that_is_not_read_is_an_error_and_no_damage() {
    for (file, cause) in [("world/region/r.5.5.linear", "Linear"), ("world/DIM1/region3d/0.0.0.3dr", "Cubic Chunks")] {
        let dir = Sandbox::with_world();
        dir.write(file, "x");
        dir.run(SUM).exits(2).says(cause);
        assert_eq!(dir.run("check world").exits(2).says(cause).out, "");
    }
    let dir = Sandbox::with_world();
    dir.write("r.0.0.linear", "x");
    dir.run("show r.0.0.linear").exits(2).says("Linear");
    #[cfg(unix)]
    {
        dir.link("world/DIM1", "unmounted");
        assert_eq!(dir.run("check world").exits(2).says("DIM1: the link leads nowhere").out, "");
    }
}

#[test]
fn a_world_without_terrain_gets_a_note() {
    let dir = Sandbox::with_world();
    ["region", "DIM-1/region"].iter().for_each(|folder| dir.remove(&format!("world/{folder}")));
    dir.run(SUM).exits(0).says("no terrain");
}

#[test]
fn copies_that_the_game_does_not_load_are_left_out_with_a_note() {
    let guest = GUEST.trim_end_matches(".dat");
    for (original, copy) in [
        ("world/region/r.-1.0.mca", "world/region/r.-1.0(1).mca".to_owned()),
        ("world/region/r.-1.0.mca", "world/region/r.-1.0 - Copy.mca".into()),
        ("world/region/r.-1.0.mca", "world/region/old.mca".into()),
        (GUEST, format!("{guest}-8423795120398.dat")),
        (GUEST, format!("{guest} (2).dat")),
        (LEVEL, "world/level4417830021.dat".into()),
    ] {
        let dir = Sandbox::with_world();
        let sum = dir.run(SUM).exits(0).out.trim().to_owned();
        dir.write(&copy, dir.read(original));
        assert_eq!(dir.run(SUM).exits(0).says(&format!("{copy}: left out")).out.trim(), sum);
    }
}

#[test]
fn a_copy_that_a_pattern_names_is_read_with_a_warning() {
    let dir = Sandbox::with_world();
    dir.write("world/region/r.0.0(1).mca", dir.read(TERRAIN));
    let own: usize = dir.ok("get xPos 'world/region/r.0.0(1).mca' --count").parse().unwrap();
    let both = dir.run(&format!("get xPos 'world/region/r.0.0(1).mca' {TERRAIN} --count"));
    assert_eq!(both.exits(0).says("r.0.0(1).mca: warning: read because").out, format!("{}\n", 2 * own));
}

#[test]
fn mods_files_are_read_or_counted() {
    let dir = Sandbox::with_world();
    let guest = GUEST.trim_end_matches(".dat");
    for file in [
        &format!("{guest}.cosarmor"),
        &format!("{guest}.dat_old"),
        "world/a.blueprint",
        "world/a.grave",
        "world/b.GRAVE",
    ] {
        dir.write(file, gzip(&java("{mod:1}")));
    }
    dir.write(format!("{guest}.notes"), "\nplain text");
    let run = dir.run("get mod world --count").exits(0);
    assert_eq!(
        (&*run.out, run.err.trim()),
        ("2\n", "nbtkit: left out files that look like NBT: 2 .grave; --ext adds an extension")
    );
    assert_eq!(dir.ok("get mod world --count --ext .grave --ext dat_old"), "5");
}

#[test]
fn a_dimension_keeps_its_name_beside_a_nested_level_dat_and_under_any_folder() {
    let dir = Sandbox::with_world();
    dir.copy("world/DIM-1", "world/AoA_Abyss");
    dir.copy("world/DIM-1", "world/dimensions/mod/caves");
    for folder in ["DIM-1", "dimensions/mod/caves"] {
        dir.write(format!("world/{folder}/level.dat"), dir.read(LEVEL));
    }
    let places = ["AoA_Abyss", "minecraft:the_nether", "mod:caves"].map(|name| format!("{name} 4 70 4"));
    assert_eq!(dir.run("find piglin world").column(3), places);
    assert_eq!(dir.ok("info world").matches("\tworld ").count(), 1);
}

#[test]
fn diff_pairs_chunks_across_the_move_of_26_1() {
    let dir = Sandbox::with_world();
    let overworld =
        ["region", "entities", "poi"].map(|folder| (folder, format!("dimensions/minecraft/overworld/{folder}")));
    let others = [("DIM-1", "dimensions/minecraft/the_nether".into()), ("playerdata", "players/data".into())];
    for (old, new) in overworld.into_iter().chain(others) {
        dir.copy(format!("world/{old}"), &format!("world/{new}"));
        dir.remove(&format!("world/{old}"));
    }
    assert_eq!(dir.ok("diff backup world") + &dir.ok("diff world backup"), "");
    dir.ok("set InhabitedTime 1 world --chunk 1,0 --write");
    assert_eq!(dir.run("diff backup world").column(0), ["dimensions/minecraft/overworld/region/r.0.0.mca:1,0"; 2]);
}

/// Without turns at the memory, four threads would hold 400 MB, and twice that in an edit.
#[cfg(target_os = "linux")]
#[test]
fn threads_take_turns_at_large_chunks() {
    let dir = Sandbox::new();
    let root = nbtkit::nbt!({ "a": 1, "filler": (nbtkit::NbtTag::ByteArray(vec![0; 100 << 20])) });
    let region = RawRegion::new().with(0, &encode(root, nbtkit::NbtFormat::Java));
    (0..6).for_each(|x| dir.write(format!("r.{x}.0.mca"), &region));
    assert_eq!(dir.run_after("ulimit -d 380000", "get a . --sum -j4").exits(0).out, "6\n");
    dir.run_after("ulimit -d 480000", "set a 2 . -j4").exits(0);
}

#[cfg(unix)]
#[test]
fn four_threads_work_with_64_file_descriptors() {
    let dir = Sandbox::new();
    let region = RawRegion::new().with(0, &terrain(0, 0, 1));
    (0..300).for_each(|x| dir.write(format!("world/region/r.{x}.0.mca"), &region));
    dir.copy("world", "backup");
    for line in ["set InhabitedTime 2 world --write --backup saved", "get InhabitedTime world", "info world"] {
        dir.run_after("ulimit -n 64", &format!("{line} -j4")).exits(0);
    }
    assert_eq!(dir.run_after("ulimit -n 64", "diff backup world -j4").exits(1).column(0).len(), 600);
    ["entities", "poi"].iter().for_each(|folder| dir.copy("world/region", &format!("world/{folder}")));
    let prune = "prune --inhabited-below 5 --unvisited world --write --backup pruned -j4";
    assert_eq!(dir.run_after("ulimit -n 64", prune).exits(0).column(1).len(), 900);
}

#[test]
fn read_single_leaves_the_readers_options() {
    let dir = Sandbox::new();
    let loose = [java("{a:1}"), vec![7]].concat();
    dir.write("a.nbt", &loose);
    let mut reader = Reader::default();
    assert_eq!(Walk::new([dir.path("a.nbt")]).read_single(&mut reader).unwrap().trailing(), [7]);
    assert_eq!(reader.read(&loose).unwrap_err().kind(), ErrorKind::MalformedData);
}

#[test]
fn an_error_in_one_of_several_roots_names_the_file_and_the_root_apart() {
    let dir = Sandbox::new();
    dir.write("two.nbt", [java("{a:[1]}"), java("{a:1}")].concat());
    let (walk, edit) = (Walk::new([dir.path("two.nbt")]), Edit::append("a".parse().unwrap(), 2));
    let error =
        walk.edit::<()>(&edit, &Default::default(), |_, _, _| Ok(()), |event| event.item().map(drop)).unwrap_err();
    assert_eq!((error.file(), error.root()), (Some(&*dir.path("two.nbt")), Some(1)));
    assert!(error.to_string().contains("two.nbt#1: "));
}
