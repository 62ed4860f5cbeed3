//! `check`, and what each kind of damage means for reading, pruning and restoring.

use crate::support::*;

const FILE: &str = "world/region/r.0.0.mca";

fn sound() -> RawRegion {
    (0..3).fold(RawRegion::new(), |region, x| region.with(x, &terrain(x as i32, 0, 7)))
}

/// Regions whose chunk 1,0 cannot be read, each with its cause.
fn unreadable() -> Vec<(RawRegion, &'static str)> {
    let (nbt, stream) = (terrain(1, 0, 7), zlib(&terrain(1, 0, 7)));
    vec![
        (sound().with_place(1, 1, 1), "offset points into the header"),
        (sound().with_place(1, 900, 1), "offset lies past the end"),
        (sound().with_place(1, 3, 0), "sector count of 0"),
        (sound().with_length(1, 0), "length of 0"),
        (sound().with_length(1, 90_000), "runs past the end"),
        (sound().with_length(1, 1), "no data"),
        (sound().with_bad_checksum(1), "checksum"),
        (sound().with_stream(1, ZLIB, &stream[..stream.len() / 2]), "zlib stream is cut short"),
        (sound().with_stream(1, GZIP, &stream), "bad gzip stream"),
        (sound().with_stream(1, 4, &stream), "lz4 stream"),
        (sound().with(1, &nbt[..nbt.len() - 4]), "bad NBT"),
    ]
}

/// Regions that read, in which `check` faults chunk 1,0.
fn readable_but_damaged() -> Vec<(RawRegion, &'static str)> {
    vec![
        (sound().with_place(1, 3, 2), "shares sectors"),
        (sound().with(1, &chunk_of_size(5000)).with_place(1, 5, 1), "longer than its sectors"),
        (sound().with(1, &terrain(9, 0, 7)), "stored position is 9,0"),
        (sound().with(1, &java("{Level:{xPos:1,zPos:4,InhabitedTime:7L}}")), "stored position is 1,4"),
        (sound().with(1, &java("{Position:[I;-1,0],InhabitedTime:7L}")), "stored position is -1,0"),
    ]
}

fn with_region(region: impl AsRef<[u8]>) -> Sandbox {
    let dir = Sandbox::new();
    dir.write(FILE, region);
    dir.write("backup/region/r.0.0.mca", sound());
    dir
}

#[test]
fn each_kind_of_damage_has_its_own_cause() {
    let kinds: Vec<_> = unreadable().into_iter().chain(readable_but_damaged()).collect();
    for (region, cause) in &kinds {
        let run = with_region(region).run("check world").exits(1);
        assert!(run.out.starts_with("world/region/r.0.0.mca:1,0\tdamaged\t"), "{run:?}");
        let named = kinds.iter().map(|(_, cause)| cause).filter(|&cause| run.column(2)[0].contains(cause));
        assert_eq!(Vec::from_iter(named), [cause], "{run:?}");
    }
}

#[test]
fn an_unreadable_chunk_costs_only_itself() {
    for (region, cause) in unreadable() {
        let run = with_region(region).run("get InhabitedTime world").exits(2).says(cause).says("r.0.0.mca:1,0");
        assert_eq!((run.column(2), run.err.lines().count()), (vec!["7L", "7L"], 1));
    }
}

#[test]
fn prune_removes_an_unreadable_chunk_from_its_own_file_only() {
    for (region, cause) in unreadable() {
        let dir = with_region(region);
        dir.write("world/entities/r.0.0.mca", sound());
        dir.ok("prune --damaged world --write --no-backup");
        assert_eq!(dir.region(FILE).slots(), [0, 2], "{cause}");
        assert_eq!(dir.region(FILE).chunk(2), sound().chunk(2));
        assert_eq!(dir.region("world/entities/r.0.0.mca").slots(), [0, 1, 2]);
    }
}

#[test]
fn damage_that_only_check_reports_is_read_and_never_pruned() {
    for (region, cause) in readable_but_damaged() {
        let dir = with_region(&region);
        assert_eq!(dir.ok("get InhabitedTime world --count"), "3");
        dir.run("prune --damaged world --write --no-backup").exits(1);
        assert!(dir.read(FILE) == region.0, "{cause}");
    }
}

#[test]
fn restore_makes_the_diff_empty_after_any_damage() {
    let cut_header = (RawRegion(sound().0[..5000].to_vec()), "cut header");
    let cut_file = (RawRegion(sound().0[..3 * SECTOR + 9].to_vec()), "cut file");
    let lost_external = (sound().with_stream(1, 128 + ZLIB, &[]), "lost .mcc");
    let others = readable_but_damaged().into_iter().filter(|(_, cause)| !cause.starts_with("longer"));
    for (region, cause) in unreadable().into_iter().chain(others).chain([cut_header, cut_file, lost_external]) {
        let dir = with_region(region);
        dir.ok("restore backup world --damaged --write");
        assert_eq!(dir.ok("diff backup world") + &dir.ok("check world"), "", "{cause}");
        dir.region(FILE).assert_strict();
    }
}

#[test]
fn restore_keeps_newer_data_whose_only_fault_is_its_sectors() {
    let dir = with_region(sound().with(1, &chunk_of_size(5000)).with_place(1, 5, 1));
    dir.ok("restore backup world --damaged --write");
    assert_eq!(dir.ok("check world"), "");
    assert_eq!(dir.ok("get InhabitedTime world --values"), "7L\n1L\n7L");
}

#[test]
fn a_codec_a_limit_or_a_missing_file_is_no_reason_to_prune() {
    let dir = with_region(sound().with_stream(1, 127, b"\0\x08mod:zstd"));
    dir.run("check world").exits(2).says("127");
    dir.refuses("prune --damaged world --write --no-backup", "127");
    dir.write(FILE, sound().with_stream(1, 128 + ZLIB, &[]));
    dir.refuses("prune --damaged world --write --no-backup", "c.1.0.mcc");
    dir.write(FILE, sound().with(1, &java("{a:{b:{}}}")));
    dir.refuses("prune --damaged world --write --no-backup --max-depth 2", "--max-depth");
    dir.refuses("prune --damaged world --write --no-backup --max-size 10", "--max-size");
}

#[test]
fn a_lenient_form_is_a_note_and_is_not_pruned_even_when_reading_strictly() {
    let dir = with_region(sound().with(1, &[terrain(1, 0, 7), vec![1, 2]].concat()));
    dir.write("world/overlong.nbt", b"\x0a\0\0\x08\0\x01s\0\x02\xc1\x81\0");
    assert_eq!(dir.run("check world").exits(0).column(1), ["note", "note"]);
    assert_eq!(dir.run("check world --strict").exits(1).column(1), ["damaged", "damaged"]);
    dir.run("prune --damaged world --strict --write --no-backup").exits(1);
    assert_eq!(dir.region(FILE).slots(), [0, 1, 2]);
}

#[test]
fn damaged_files_are_reported_with_every_string_read() {
    let dir = Sandbox::new();
    dir.write("a.dat", []);
    dir.write("b.dat", [0; 64]);
    dir.write("c.dat", &gzip(&java("{a:1}"))[..14]);
    dir.write("d.nbt", b"\x0a\0\0\x08\0\x01s\0\x01\xff\0");
    dir.write("r.0.0.mca", [0; 100]);
    let run = dir.run("check .").exits(1);
    assert_eq!(run.column(1), ["damaged"; 5]);
    for (cause, expected) in run.column(2).into_iter().zip(["empty", "zeros", "cut short", "UTF-8", "header"]) {
        assert!(cause.contains(expected), "{cause}");
    }
}

fn wiped(mut region: RawRegion) -> RawRegion {
    region.0[..SECTOR].fill(0);
    region
}

#[test]
fn a_wiped_table_is_damage_that_no_save_makes_final_and_restore_mends() {
    let chunk = |x, tick| java(&format!("{{xPos:{x},zPos:0,LastUpdate:{tick}L}}"));
    let dir = with_region(wiped(RawRegion::new().with(0, &chunk(0, 9)).with(1, &chunk(0, 8)).with(5, &chunk(5, 1))));
    assert!(dir.run("check world").exits(1).out.contains("wiped, though its sectors hold 2 chunks"));
    dir.run("get xPos world").exits(2).says("wiped");
    dir.refuses("prune --damaged world --write --no-backup", "wiped");
    dir.refuses("restore backup world --chunk 1,0 --write", "wiped");
    assert!(nbtkit::region::RegionWriter::open(dir.path(FILE)).is_err());
    dir.ok("restore backup world --damaged --write");
    assert_eq!([dir.ok("get xPos world --values"), dir.ok("get LastUpdate world --values")], ["0\n1\n2\n5", "9L\n1L"]);
}

#[test]
fn the_game_itself_empties_the_table_of_entities() {
    let dir = Sandbox::new();
    for file in ["entities/r.0.0.mca", "r.0.0.mca"] {
        dir.write(file, wiped(RawRegion::new().with(0, &java("{Position:[I;0,0],Entities:[]}"))));
    }
    assert_eq!(dir.ok("check ."), "");
}

#[test]
fn a_file_that_the_game_reads_through_gzip_needs_it() {
    let dir = Sandbox::with_world();
    dir.ok(&format!("convert {LEVEL} {LEVEL} --force --compression none"));
    dir.ok(&format!("convert {GUEST} {GUEST} --force --compression zlib"));
    dir.write("world/data/idcounts.dat", java("{map:1s}"));
    let run = dir.run("check world").exits(1);
    assert_eq!((run.column(0), run.column(1)), (vec![LEVEL, GUEST], vec!["damaged"; 2]));
}

#[test]
fn a_repeated_key_is_a_note() {
    let dir = Sandbox::new();
    dir.write("a.nbt", b"\x0a\0\0\x0a\0\x01c\x01\0\x01v\x05\x01\0\x01w\x06\x01\0\x01v\x07\0\0");
    dir.write("b.nbt", java("{av:1,bv:2}"));
    let run = dir.run("check .").exits(0);
    assert!(run.column(1) == ["note"] && run.out.contains("repeated") && run.out.contains("path c.v"), "{run:?}");
}

#[test]
fn a_mods_own_dat_is_no_damage_but_one_of_the_games_is() {
    let dir = Sandbox::with_world();
    for (number, content) in [&[0][..], &[1], &[], b"\n", b"\ntext", &gzip(b"not NBT")].into_iter().enumerate() {
        dir.write(format!("world/EnderStorage/lock{number}.dat"), content);
    }
    assert_eq!(dir.run("check world").exits(0).says("skipped").out, "");
    dir.run("find elytra world").exits(0);
    for own in [GUEST, "world/data/map_3.dat", LEVEL] {
        dir.write(own, "not NBT at all");
        assert!(dir.run("check world").exits(1).column(0).contains(&own));
        dir.run("find elytra world").exits(2).says(own);
    }
}
