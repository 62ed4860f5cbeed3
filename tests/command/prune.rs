//! `prune --inhabited-below`. Pruning damage is in `check`.

use nbtkit::world::{Event, SaveOptions, Walk};

use crate::support::*;

pub const PRUNE: &str = "prune --inhabited-below 30s --write --no-backup";

/// A dimension with terrain, entities and poi for each `(x, z, ticks)`.
pub fn add_chunks(dir: &Sandbox, dimension: &str, chunks: &[(i32, i32, i64)]) {
    for &(x, z, ticks) in chunks {
        for (kind, nbt) in [("region", terrain(x, z, ticks)), ("entities", java("{}")), ("poi", java("{}"))] {
            let file = format!("{dimension}/{kind}/r.{}.{}.mca", x >> 5, z >> 5);
            let region = if dir.has(&file) { dir.region(&file) } else { RawRegion::new() };
            dir.write(file, region.with((x.rem_euclid(32) + 32 * z.rem_euclid(32)) as usize, &nbt));
        }
    }
}

pub fn with_chunks(chunks: &[(i32, i32, i64)]) -> Sandbox {
    let dir = Sandbox::new();
    dir.write(LEVEL, gzip(&java("{Data:{}}")));
    add_chunks(&dir, "world", chunks);
    dir
}

/// The chunks that are left, which must be the same in terrain, entities and poi.
#[track_caller]
pub fn left(dir: &Sandbox, dimension: &str) -> String {
    let [terrain, entities, poi] = ["region", "entities", "poi"].map(|kind| {
        let run = dir.run(&format!("get . {dimension}/{kind}"));
        let mut chunks: Vec<_> = run.column(0).iter().map(|location| location.split_once(':').unwrap().1).collect();
        chunks.sort_unstable();
        chunks.join(" ")
    });
    assert_eq!([&entities, &poi], [&terrain; 2]);
    terrain
}

#[test]
fn the_threshold_takes_units_and_a_chunk_that_meets_it_stays() {
    for (threshold, ticks) in [("600", 600), ("30s", 600), ("5m", 6000), ("2h", 144_000)] {
        let dir = with_chunks(&[(0, 0, ticks), (9, 0, ticks - 1)]);
        dir.ok(&format!("prune --inhabited-below {threshold} world --write --no-backup"));
        assert_eq!(left(&dir, "world"), "0,0");
    }
}

#[test]
fn a_preview_counts_chunks_and_bytes_and_a_write_frees_them() {
    let dir = with_chunks(&[(0, 0, 600), (8, 0, 0), (9, 0, 0)]);
    let (before, kept) = (dir.files("world"), dir.region(TERRAIN).chunk(0));
    assert!(dir.ok("prune --inhabited-below 30s world").contains("would remove 2 chunks (24576 bytes"));
    assert!(dir.files("world") == before);
    dir.refuses("prune --inhabited-below 30s world --write", "--no-backup");

    let run = dir.run("prune --inhabited-below 30s world --write --backup saved").exits(0);
    assert_eq!(run.column(1), ["world/entities/r.0.0.mca", "world/poi/r.0.0.mca", TERRAIN]);
    assert_eq!((dir.read(TERRAIN).len(), dir.region(TERRAIN).chunk(0)), (3 * SECTOR, kept));
    assert!(dir.copies("saved").iter().eq(before.iter().filter(|(name, _)| name.ends_with(".mca"))));
}

#[test]
fn the_margin_is_a_square_that_crosses_region_edges() {
    let chunks = [(0, 0, 600), (-2, -2, 0), (-3, 0, 0), (2, -1, 0), (0, 3, 0), (63, 63, 600), (65, 65, 0), (66, 63, 0)];
    for (margin, expected) in [
        ("", "-2,-2 0,0 2,-1 63,63 65,65"),
        ("--margin 0", "0,0 63,63"),
        ("--margin 4000000000", "-2,-2 -3,0 0,0 0,3 2,-1 63,63 65,65 66,63"),
    ] {
        let dir = with_chunks(&chunks);
        assert_ne!(dir.run(&format!("{PRUNE} world {margin}")).code, Some(2));
        assert_eq!(left(&dir, "world"), expected);
    }
}

#[test]
fn the_margin_holds_among_many_regions_and_for_one_named_region() {
    let far = (1..8).map(|region| (0, 320 * region, 600));
    let dir = with_chunks(&far.chain([(-1, -1, 600), (1, 1, 0), (2, 1, 0), (-9, -9, 0)]).collect::<Vec<_>>());
    dir.ok(&format!("{PRUNE} {TERRAIN}"));
    assert_eq!(dir.region(TERRAIN).slots(), [33]);
    assert!(left(&dir, "world").contains("-9,-9"));
}

#[test]
fn kept_areas_include_their_corners_in_any_order() {
    let dir = with_chunks(&[(0, 0, 600), (-10, -10, 0), (-8, -5, 0), (-7, -5, 0), (20, 0, 0), (21, 0, 0)]);
    dir.ok(&format!("{PRUNE} world --keep -8,-10:-10,-5 --keep 20,0:20,0"));
    assert_eq!(left(&dir, "world"), "-10,-10 -8,-5 0,0 20,0");
}

#[test]
fn a_chunk_without_a_readable_time_stays_with_its_margin() {
    let dir = with_chunks(&[(0, 0, 600), (10, 0, 0), (11, 0, 0), (12, 0, 0), (14, 0, 0), (15, 0, 0)]);
    let region = dir.region(TERRAIN).with(10, &java("{}")).with(11, &java("{InhabitedTime:\"0\"}"));
    dir.write(TERRAIN, region.with_bad_checksum(12).with(15, &java("{Level:{InhabitedTime:0L}}")));
    dir.run(&format!("{PRUNE} world")).exits(2).says("12,0");
    for file in [TERRAIN, "world/entities/r.0.0.mca"] {
        assert_eq!(dir.region(file).slots(), [0, 10, 11, 12, 14]);
    }
}

#[test]
fn each_dimension_is_judged_alone_and_an_unvisited_one_has_its_own_flag() {
    for [home, nether, custom] in [
        ["world", "world/DIM-1", "world/dimensions/mod/caves"],
        ["world/dimensions/minecraft/overworld", "world/dimensions/minecraft/the_nether", "other/DIM1"],
    ] {
        let dir = with_chunks(&[]);
        add_chunks(&dir, home, &[(0, 0, 600), (9, 0, 0)]);
        add_chunks(&dir, nether, &[(0, 0, 0), (9, 0, 600)]);
        add_chunks(&dir, custom, &[(0, 0, 0), (9, 0, 0)]);
        dir.run(&format!("{PRUNE} . --force")).exits(0).says("--unvisited");
        assert_eq!([home, nether, custom].map(|dimension| left(&dir, dimension)), ["0,0", "9,0", "0,0 9,0"]);
        dir.ok(&format!("{PRUNE} {custom} --unvisited"));
        assert!(dir.files(custom).is_empty());
    }
}

#[test]
fn entities_and_poi_go_and_are_backed_up_however_the_terrain_is_named() {
    let routes =
        [(".", "world/region"), ("world", "region"), ("world", "region/"), ("world", "."), ("world/region", ".")];
    for (folder, input) in routes.into_iter().chain([("world/region", "r.0.0.mca"), ("world/poi", "../region")]) {
        let dir = with_chunks(&[(0, 0, 600), (9, 0, 0)]);
        add_chunks(&dir, "other", &[(0, 0, 600), (9, 0, 0)]);
        let saved = "../".repeat(folder.split('/').filter(|&name| name != ".").count()) + "saved";
        dir.run_in(folder, &format!("prune --inhabited-below 30s {input} --write --backup {saved}")).exits(0);
        assert_eq!(["world", "saved", "other"].map(|name| left(&dir, name)), ["0,0", "0,0 9,0", "0,0 9,0"]);
    }
}

#[cfg(unix)]
#[test]
fn entities_and_poi_go_with_terrain_reached_through_a_link() {
    let dir = with_chunks(&[(0, 0, 600), (9, 0, 0)]);
    dir.link("shortcut", "world/region");
    dir.ok("prune --inhabited-below 30s shortcut --write --backup saved");
    assert_eq!(left(&dir, "world"), "0,0");
}

#[test]
fn terrain_stays_when_its_entities_cannot_be_removed() {
    let dir = with_chunks(&[(0, 0, 600), (9, 0, 0)]);
    dir.write("world/poi/r.0.0.mca", [1; 100]);
    dir.refuses(&format!("{PRUNE} world"), "header");
}

#[test]
fn an_emptied_region_is_deleted_with_its_external_chunks() {
    let dir = with_chunks(&[(-9, 0, 600)]);
    dir.write(TERRAIN, RawRegion::new().with_stream(0, 128 + ZLIB, &[]));
    dir.write("world/region/c.0.0.mcc", zlib(&terrain(0, 0, 0)));
    dir.ok("prune --inhabited-below 30s world --write --backup saved");
    assert_eq!(Vec::from_iter(dir.files("world/region").into_keys()), ["r.-1.0.mca"]);
    assert_eq!(dir.ok("get InhabitedTime saved --values"), "0L");
}

#[test]
fn a_chunk_that_was_saved_anew_after_the_check_is_neither_pruned_nor_restored() {
    for restores in [false, true] {
        let dir = with_chunks(&[(-1, 0, 0), (0, 0, 0)]);
        dir.copy("world", "backup");
        dir.write("world/region/r.-1.0.mca", dir.region("world/region/r.-1.0.mca").with_bad_checksum(31));
        dir.write(TERRAIN, dir.region(TERRAIN).with_bad_checksum(0));
        let (newer, mut failures) = (dir.region(TERRAIN).with(0, &terrain(0, 0, 5)), Vec::new());
        let consume = |event| {
            match event {
                Event::Failed(error) => failures.push(error.to_string()),
                _ => dir.write(TERRAIN, &newer),
            }
            Ok(())
        };
        let (walk, save) = (Walk::new([dir.path("world")]), SaveOptions::in_place());
        if restores {
            walk.restore_damaged(dir.path("backup"), &save, consume)
        } else {
            walk.prune_damaged(&save, consume)
        }
        .unwrap();
        assert!(failures.concat().contains("changed after it was read"), "{failures:?}");
        assert!(dir.read(TERRAIN) == newer.0);
    }
}
