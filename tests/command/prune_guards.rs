//! Prune deletes only what it understands.

use crate::prune::{PRUNE, add_chunks, left, with_chunks};
use crate::support::*;

/// The chunk -40,70 as one Long.
const PACKED: i64 = 70 << 32 | (-40i32 as u32 as i64);

#[test]
fn forced_chunks_and_the_spawn_stay_with_their_margin() {
    let tickets =
        r#"{data:{tickets:[{type:"minecraft:forced",chunk_pos:[I;-40,70]},{type:portal,chunk_pos:[I;9,0]}]}}"#;
    let (new_home, spawn) = ("world/dimensions/minecraft/overworld", "spawn:{pos:[I;-625,0,1120],dimension:");
    for (home, file, content) in [
        ("world", "world/data/chunks.dat", format!("{{data:{{Forced:[L;{PACKED}L]}}}}")),
        ("world/DIM-1", "world/DIM-1/data/chunks.dat", tickets.into()),
        (new_home, &format!("{new_home}/data/minecraft/chunk_tickets.dat"), tickets.into()),
        ("world", "world/data/chunks.dat", format!("{{data:{{ForgeForced:[{{ModForced:[{{Chunk:{PACKED}L}}]}}]}}}}")),
        ("world", "world/data/chunks.dat", format!("{{data:{{ModForced:[{{ModForced:[{{Chunk:{PACKED}L}}]}}]}}}}")),
        ("world", LEVEL, "{Data:{SpawnX:-625,SpawnY:0,SpawnZ:1120}}".into()),
        (new_home, LEVEL, format!("{{Data:{{{spawn}'minecraft:overworld'}}}}}}")),
        ("world/DIM1", LEVEL, format!("{{Data:{{{spawn}'minecraft:the_end'}}}}}}")),
        (new_home, &format!("{new_home}/data/paper/level_overrides.dat"), format!("{{data:{{{spawn}x}}}}}}")),
    ] {
        let dir = with_chunks(&[]);
        add_chunks(&dir, home, &[(0, 0, 600), (9, 0, 0), (-40, 70, 0), (-42, 72, 0), (-43, 70, 0)]);
        dir.write(file, gzip(&java(&content)));
        dir.ok(&format!("{PRUNE} {home}/region"));
        assert_eq!(left(&dir, home), "-40,70 -42,72 0,0", "{content}");
    }
}

#[test]
fn the_spawn_keeps_nothing_in_another_dimension() {
    let dir = with_chunks(&[(0, 0, 600)]);
    add_chunks(&dir, "world/DIM-1", &[(0, 0, 600), (9, 0, 0)]);
    dir.write(LEVEL, gzip(&java("{Data:{SpawnX:144,SpawnZ:0}}")));
    dir.ok(&format!("{PRUNE} world"));
    assert_eq!(left(&dir, "world/DIM-1"), "0,0");
}

#[test]
fn an_unreadable_region_gets_a_margin() {
    let dir = with_chunks(&[(0, 0, 600), (29, 0, 0), (30, 0, 0)]);
    dir.write("world/region/r.1.0.mca", [1; 100]);
    dir.run(&format!("{PRUNE} world")).exits(2).says("header");
    assert_eq!(dir.region(TERRAIN).slots(), [0, 30]);
}

#[cfg(unix)]
#[test]
fn a_dimension_of_which_a_part_is_out_of_reach_stays_whole() {
    let pipe = |dir: &Sandbox, file: &str| rustix::fs::mkfifoat(rustix::fs::CWD, dir.path(file), 0o600.into()).unwrap();
    let faults: [&dyn Fn(&Sandbox); 8] = [
        &|dir| dir.link("world/region/r.5.5.mca", "gone"),
        &|dir| dir.link("world/entities/r.5.5.mca", "gone"),
        &|dir| {
            dir.remove("world/poi");
            dir.link("world/poi", "gone");
        },
        &|dir| {
            dir.remove("world/entities/r.0.0.mca");
            pipe(dir, "world/entities/r.0.0.mca");
        },
        &|dir| pipe(dir, "world/region/r.5.5.mca"),
        &|dir| dir.write("world/region/r.5.5.linear", "x"),
        &|dir| dir.write("world/data/chunks.dat", [0; 40]),
        &|dir| dir.write("world/data/chunks.dat", java("{data:{Forced:[x]}}")),
    ];
    for fault in faults {
        let dir = with_chunks(&[(0, 0, 600), (9, 0, 0)]);
        add_chunks(&dir, "world/DIM-1", &[(0, 0, 600), (9, 0, 0)]);
        fault(&dir);
        dir.run(&format!("{PRUNE} world")).exits(2).says("nothing is deleted");
        assert_eq!((dir.region(TERRAIN).slots(), left(&dir, "world/DIM-1").as_str()), (vec![0, 9], "0,0"));
    }
}

#[test]
fn a_read_only_region_is_not_deleted() {
    let dir = with_chunks(&[(-9, 0, 600), (9, 0, 0)]);
    let mut permissions = std::fs::metadata(dir.path(TERRAIN)).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(dir.path(TERRAIN), permissions).unwrap();
    dir.refuses(&format!("{PRUNE} world"), "r.0.0.mca");
}

#[test]
fn an_emptied_region_stays_to_hide_its_older_twin() {
    let dir = with_chunks(&[(-9, 0, 600), (9, 0, 0)]);
    dir.write("world/region/r.0.0.mcr", dir.read(TERRAIN));
    dir.ok(&format!("{PRUNE} world"));
    assert_eq!(left(&dir, "world"), "-9,0");
}

#[test]
fn an_unknown_compression_is_no_damage() {
    let zstd = b"\x28\xb5\x2f\xfd and a frame";
    for (codec, stream) in [(0, &zlib(b"a")[..]), (53, zstd), (ZLIB, zstd), (PLAIN, zstd), (4, zstd), (127, b"\0\x01x")]
    {
        let dir = Sandbox::new();
        dir.write(TERRAIN, RawRegion::new().with_stream(0, codec, stream));
        assert_eq!(dir.run("check world").exits(2).says("compression").out, "");
        dir.refuses("prune --damaged world --write --no-backup", "compression");
    }
}

#[test]
fn a_chunk_that_lacks_only_its_checksum_is_read_and_kept() {
    let nbt = terrain(0, 0, 7);
    for (codec, stream, trailer) in [(ZLIB, zlib(&nbt), 4), (GZIP, gzip(&nbt), 8)] {
        for missing in 1..=trailer {
            let short = RawRegion::new().with_stream(0, codec, &stream[..stream.len() - missing]);
            let cut_file =
                RawRegion::new().with_stream(0, codec, &stream).0[..2 * SECTOR + 5 + stream.len() - missing].to_vec();
            for region in [short.0, cut_file] {
                let dir = Sandbox::new();
                dir.write(TERRAIN, &region);
                dir.run("prune --damaged world --write --no-backup").exits(1);
                assert!(dir.read(TERRAIN) == region);
                assert!(dir.run("check world").exits(0).column(1).iter().all(|&status| status == "note"));
                assert_eq!(dir.run("get InhabitedTime world --values").exits(0).out, "7L\n");
            }
        }
    }
}
