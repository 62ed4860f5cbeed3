//! `restore`: which chunks it takes, and where it puts them. Each kind of damage is in `check`.

use crate::support::*;

fn with_edited_world() -> Sandbox {
    let dir = Sandbox::with_world();
    dir.ok("set ..DataVersion 1 world --write");
    dir
}

fn restored(dir: &Sandbox) -> Vec<String> {
    dir.run("get DataVersion world --where .!=1").column(0).into_iter().map(Into::into).collect()
}

#[test]
fn a_chunk_comes_back_with_its_entities_and_poi_in_one_dimension() {
    for (flag, folder) in [("", "world"), ("--dimension nether", "world/DIM-1")] {
        let dir = with_edited_world();
        assert!(
            dir.ok(&format!("restore backup world --chunk 0,0 {flag}")).contains("would restore 1 chunk in 3 files")
        );
        assert!(restored(&dir).is_empty());
        dir.ok(&format!("restore backup world --chunk 0,0 {flag} --write"));
        assert_eq!(restored(&dir), ["entities", "poi", "region"].map(|kind| format!("{folder}/{kind}/r.0.0.mca:0,0")));
    }
}

#[test]
fn entities_that_the_backup_lacks_go_and_lost_files_come_back() {
    let dir = Sandbox::with_world();
    dir.write("world/entities/r.0.0.mca", dir.region("world/entities/r.0.0.mca").with(1, &java("{}")));
    dir.remove("world/entities/r.-1.0.mca");
    dir.remove("world/region/r.-1.0.mca");
    dir.remove("world/DIM-1");
    for chunk in ["1,0", "-1,0", "0,0 --dimension nether", "9,0 --dimension minecraft:the_nether"] {
        dir.ok(&format!("restore backup world --write --chunk {chunk}"));
    }
    assert_eq!(dir.ok("diff backup world"), "");
}

#[test]
fn a_prune_is_undone_from_its_backup() {
    let dir = Sandbox::with_world();
    dir.ok("prune --inhabited-below 30s world --write --backup saved");
    for chunk in ["8,0", "9,0", "9,0 --dimension nether"] {
        dir.run(&format!("restore saved world --write --chunk {chunk}")).exits(0);
    }
    assert_eq!(dir.ok("diff backup world"), "");
}

#[test]
fn a_backup_in_the_old_layout_restores_a_world_in_the_new() {
    let dir = Sandbox::with_world();
    let nether = "world/dimensions/minecraft/the_nether";
    dir.copy("world/DIM-1", nether);
    dir.remove("world/DIM-1");
    dir.remove(&format!("{nether}/poi"));
    let file = format!("{nether}/region/r.0.0.mca");
    dir.write(&file, dir.region(&file).with_bad_checksum(9));
    dir.ok("restore backup world --damaged --write");
    dir.ok("restore backup world --chunk 0,0 --dimension nether --write");
    assert_eq!(dir.ok(&format!("diff backup/DIM-1 {nether}")), "");
}

#[test]
fn a_chunk_that_the_backup_lacks_or_has_damaged_is_an_error() {
    let dir = with_edited_world();
    dir.refuses("restore backup world --chunk 20,20 --write", "does not have chunk 20,20");
    dir.refuses("restore backup world --write", "--damaged");
    for file in [TERRAIN, "backup/region/r.0.0.mca"] {
        dir.write(file, dir.region(file).with_bad_checksum(0));
    }
    dir.refuses("restore backup world --chunk 0,0 --write", "cannot be used");
    dir.refuses("restore backup world --damaged --write", "cannot be used");
}

#[test]
fn one_world_of_a_server_never_gets_the_chunks_of_another() {
    let dir = with_edited_world();
    dir.copy("world", "server/alpha");
    dir.copy("world", "server/beta");
    dir.copy("backup", "saved/beta");
    dir.refuses("restore backup server --chunk 0,0 --write", "name one world");
    dir.refuses("restore saved server/alpha --chunk 0,0 --write", "name one world");
    dir.refuses("restore server world --chunk 0,0 --write", "several worlds");

    dir.remove("server/beta/poi");
    dir.ok("restore saved server --chunk 0,0 --write");
    dir.ok("restore saved/beta server --chunk -1,0 --write");
    assert_eq!(dir.differing("world", "server/alpha"), [""; 0]);
    assert_eq!(dir.ok("diff backup server/beta --chunk -1,0"), "");
    assert!(dir.has("server/beta/poi/r.0.0.mca"));

    dir.write("server/alpha/region/r.0.0.mca", dir.region(TERRAIN).with_bad_checksum(0));
    dir.refuses("restore saved server --damaged --write", "does not have it");
}

#[test]
fn a_named_region_takes_only_chunks_of_its_own_place_and_kind() {
    let dir = with_edited_world();
    dir.refuses("restore backup/region/r.0.0.mca world/region/r.-1.0.mca --chunk 0,0 --write", "cannot tell where");
    dir.refuses(&format!("restore backup/poi/r.0.0.mca {TERRAIN} --chunk 0,0 --write"), "cannot tell where");
    dir.write("old.mca", dir.read("backup/region/r.0.0.mca"));
    dir.refuses("restore old.mca world/region/r.-1.0.mca --chunk 0,0 --write", "stored position is 0,0");
    dir.ok(&format!("restore old.mca {TERRAIN} --chunk 0,0 --write"));
    assert_eq!(restored(&dir), ["world/region/r.0.0.mca:0,0"]);
}

#[test]
fn a_mob_is_never_both_in_old_terrain_and_in_the_entities_file() {
    let upgraded = || {
        let dir = Sandbox::with_world();
        let sheep = java("{Position:[I;0,1],Entities:[{id:'minecraft:sheep'}]}");
        dir.write(TERRAIN, dir.region(TERRAIN).with(32, &terrain(0, 1, 0)));
        dir.write("world/entities/r.0.0.mca", dir.region("world/entities/r.0.0.mca").with(32, &sheep));
        dir.remove("backup/entities");
        dir.remove("backup/poi");
        dir
    };
    for sides in ["backup world", "backup/region/r.0.0.mca world/region/r.0.0.mca"] {
        let dir = upgraded();
        dir.run(&format!("restore {sides} --chunk 0,1 --write --backup saved")).exits(0);
        assert_eq!(dir.run("find sheep world").column(1), ["Level.Entities[0].id"]);
        assert_eq!(dir.run("find sheep saved").column(1), ["Entities[0].id"]);
    }
    let dir = upgraded();
    dir.write(TERRAIN, dir.region(TERRAIN).with_bad_checksum(32));
    dir.ok("restore backup world --damaged --write");
    assert_eq!(dir.run("find sheep world").column(1), ["Entities[0].id"]);
}

#[test]
fn a_mods_dimension_is_restored_from_a_backup_that_has_only_its_regions() {
    let dir = Sandbox::with_world();
    dir.copy("world/DIM-1", "world/Abyss");
    dir.copy("world", "before");
    dir.ok("prune --inhabited-below 30s world --write --backup saved");
    dir.run("restore saved world --chunk 9,0 --dimension Abyss --write").exits(0);
    assert_eq!(dir.ok("diff before/Abyss world/Abyss"), "");
    assert!(!dir.region(TERRAIN).slots().contains(&9));
}
