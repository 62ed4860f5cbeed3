//! The region format, through the library.

use nbtkit::region::{ChunkCompression, ChunkPos, Region, RegionWriter};
use nbtkit::{ErrorKind, Reader};

use crate::support::*;

const FILE: &str = "r.0.0.mca";
const ALL: [ChunkCompression; 4] =
    [ChunkCompression::Gzip, ChunkCompression::Zlib, ChunkCompression::None, ChunkCompression::Lz4];

fn set(dir: &Sandbox, x: i32, nbt: &[u8], compression: ChunkCompression) {
    let mut writer = RegionWriter::open(dir.path(FILE)).unwrap();
    writer.set_chunk(ChunkPos::new(x, 0), nbt.to_vec(), compression).unwrap();
    writer.save().unwrap();
}

fn remove(dir: &Sandbox, x: i32) -> nbtkit::Result<()> {
    let mut writer = RegionWriter::open(dir.path(FILE))?;
    writer.remove_chunk(ChunkPos::new(x, 0))?;
    writer.save()
}

fn get(dir: &Sandbox, x: i32) -> Vec<u8> {
    let (region, mut reader) = (Region::open(dir.path(FILE)).unwrap(), Reader::default());
    let chunk = reader.read_chunk(&region, ChunkPos::new(x, 0)).unwrap();
    chunk.to_bytes(&chunk.layout()).unwrap()
}

#[test]
fn chunks_are_added_replaced_and_removed_in_each_compression() {
    for compression in ALL {
        let (dir, large) = (Sandbox::new(), chunk_of_size(150_000));
        set(&dir, 0, &terrain(0, 0, 1), compression);
        set(&dir, 5, &terrain(5, 0, 2), compression);
        set(&dir, 7, &terrain(7, 0, 3), compression);
        let untouched = dir.region(FILE).chunk(7);
        set(&dir, 0, &large, compression);
        remove(&dir, 5).unwrap();

        let region = dir.region(FILE);
        region.assert_strict();
        assert_eq!(region.slots(), [0, 7]);
        assert_eq!((region.chunk(0).codec, region.chunk(7)), (compression as u8, untouched));
        assert!(get(&dir, 0) == large);
        assert!(mca::RegionReader::new(&region.0).unwrap().chunk(0, 0).unwrap().unwrap() == large, "{compression}");
    }
}

#[test]
fn negative_coordinates_have_their_slot_and_external_name() {
    let (dir, at) = (Sandbox::new(), ChunkPos::new(-1, -34));
    let mut writer = RegionWriter::open(dir.path(at.region_file_name())).unwrap();
    writer.set_chunk(at, chunk_of_size(OVERSIZED), ChunkCompression::None).unwrap();
    writer.save().unwrap();
    assert_eq!(dir.region("r.-1.-2.mca").slots(), [31 + 32 * 30]);
    assert!(dir.has("c.-1.-34.mcc"));
    assert_eq!(dir.ok("get InhabitedTime r.-1.-2.mca --chunk -1,-34"), "1L");
}

#[test]
fn a_foreign_position_and_bad_nbt_are_refused() {
    let mut writer = RegionWriter::open(Sandbox::new().path(FILE)).unwrap();
    let mut set = |x, nbt| writer.set_chunk(ChunkPos::new(x, 0), nbt, ChunkCompression::Zlib).unwrap_err().kind();
    assert_eq!(set(32, java("{}")), ErrorKind::InvalidArgument);
    assert_eq!(set(0, vec![10, 0, 0, 1]), ErrorKind::MalformedData);
    assert_eq!(set(0, [java("{}"), java("{}")].concat()), ErrorKind::MalformedData);
}

#[test]
fn sector_counts_change_at_the_exact_byte() {
    let dir = Sandbox::new();
    for (len, sectors, is_external) in
        [(4091, 1, false), (4092, 2, false), (255 * SECTOR - 5, 255, false), (255 * SECTOR - 4, 1, true)]
    {
        set(&dir, 0, &chunk_of_size(len), ChunkCompression::None);
        assert_eq!((dir.region(FILE).place(0).1, dir.has("c.0.0.mcc")), (sectors, is_external), "{len}");
        dir.ok("set InhabitedTime 2 r.0.0.mca --write");
        assert_eq!(dir.region(FILE).place(0).1, sectors, "{len}");
        assert_eq!(get(&dir, 0).len(), len);
    }
}

#[test]
fn a_chunk_moves_to_and_from_an_external_file() {
    let large = chunk_of_size(OVERSIZED);
    for compression in ALL {
        let dir = Sandbox::new();
        set(&dir, 1, &large, compression);
        set(&dir, 0, &terrain(0, 0, 0), compression);
        let stub = dir.region(FILE).chunk(1);
        assert_eq!((stub.codec, stub.stream.len()), (128 + compression as u8, 0));
        assert!(get(&dir, 1) == large);
        set(&dir, 1, &terrain(1, 0, 0), compression);
        assert!(!dir.has("c.1.0.mcc"));
        set(&dir, 1, &large, compression);
        remove(&dir, 1).unwrap();
        assert_eq!(Vec::from_iter(dir.files(".").into_keys()), [FILE]);
    }
}

#[test]
fn a_new_external_file_is_readable_through_the_old_region() {
    let (dir, newer) = (Sandbox::new(), chunk_of_size(OVERSIZED + 1));
    set(&dir, 0, &chunk_of_size(OVERSIZED), ChunkCompression::Zlib);
    let before_the_crash = dir.read(FILE);
    set(&dir, 0, &newer, ChunkCompression::Lz4);
    dir.write(FILE, before_the_crash);
    assert!(get(&dir, 0) == newer);
}

#[test]
fn a_copy_beside_a_region_never_changes_its_external_files() {
    let dir = Sandbox::new();
    set(&dir, 0, &chunk_of_size(OVERSIZED), ChunkCompression::None);
    dir.write("r.0.0.mca.bak", dir.read(FILE));
    dir.refuses("set InhabitedTime 2 r.0.0.mca.bak --write", "share .mcc files");
    dir.refuses("set InhabitedTime 2 r.0.0.mca -o copy.mca", "share .mcc files");
    dir.ok("prune --inhabited-below 5 r.0.0.mca.bak --unvisited --write --no-backup");
    assert!(!dir.has("r.0.0.mca.bak"));
    assert!(get(&dir, 0) == chunk_of_size(OVERSIZED));
}

#[test]
fn a_chunk_in_the_255_form_stays_in_it() {
    let dir = Sandbox::new();
    dir.write(FILE, RawRegion::new().with_stream(0, PLAIN, &chunk_of_size(OVERSIZED)).with(1, &terrain(1, 0, 0)));
    assert_eq!(dir.ok("check r.0.0.mca"), "");
    for (x, ticks) in [(1, 5), (0, 6)] {
        dir.ok(&format!("set InhabitedTime {ticks} r.0.0.mca --chunk {x},0 --write"));
        dir.region(FILE).assert_strict();
        assert_eq!(dir.region(FILE).chunk(0).stream.len(), OVERSIZED);
    }
    assert_eq!(dir.ok("get InhabitedTime . --values"), "6L\n5L");
}

#[test]
fn a_length_one_byte_short_is_read_and_survives_a_save() {
    let nbt = terrain(0, 0, 7);
    for compression in ALL {
        let dir = Sandbox::new();
        set(&dir, 0, &nbt, compression);
        let whole = dir.region(FILE).chunk(0);
        dir.write(FILE, dir.region(FILE).with_length(0, whole.stream.len()));
        assert_eq!(dir.ok("check r.0.0.mca"), "");
        set(&dir, 1, &terrain(1, 0, 0), compression);
        assert_eq!(get(&dir, 0), nbt);
        // An edit has read the chunk, and so knows its true length.
        dir.ok("set InhabitedTime 7 r.0.0.mca --write");
        assert_eq!(dir.region(FILE).chunk(0), whole, "{compression}");
    }
}

#[test]
fn a_left_out_byte_that_starts_a_sector_survives_a_save() {
    let (dir, nbt) = (Sandbox::new(), chunk_of_size(SECTOR - 4));
    for count in [1, 2] {
        dir.write(FILE, RawRegion::new().with_stream(5, PLAIN, &nbt).with_length(5, nbt.len()).with_place(5, 2, count));
        assert_eq!(dir.ok("get InhabitedTime r.0.0.mca --values"), "1L");
        set(&dir, 1, &terrain(1, 0, 0), ChunkCompression::Zlib);
        dir.region(FILE).assert_strict();
        assert!(dir.region(FILE).chunk(5).stream == nbt);
    }
}

#[test]
fn scattered_chunks_of_any_size_are_read_and_copied_as_they_are() {
    let dir = Sandbox::new();
    let size = |x: usize| [100, SECTOR - 5, 3 * SECTOR, 200, SECTOR - 6, 300, 40 * SECTOR][x % 7];
    let slots = (0..200).map(|number| number * 37 % 200);
    let mut old = slots.fold(RawRegion::new(), |region, x| region.with_stream(x, PLAIN, &chunk_of_size(size(x))));
    old = (0..200).step_by(9).fold(old, |region, x| region.with_place(x, 0, 0));
    dir.write(FILE, &old);
    let mut seen = Vec::new();
    let scanned = nbtkit::world::Walk::new([dir.path(FILE)]).scan(
        |chunk, out| out.send(chunk.document().bytes().unwrap().to_vec()),
        |event| event.item().map(|chunk| seen.extend(chunk)),
    );
    assert!(scanned.is_ok() && seen.into_iter().eq(old.slots().into_iter().map(|x| chunk_of_size(size(x)))));
    remove(&dir, 1).unwrap();
    let new = dir.region(FILE);
    new.assert_strict();
    assert_eq!(new.slots(), old.slots()[1..]);
    assert!(new.slots().into_iter().all(|slot| new.chunk(slot) == old.chunk(slot)));
}

#[test]
fn ordinary_oddities_are_read_without_complaint() {
    let dir = Sandbox::new();
    dir.write("r.1.0.mca", []);
    dir.write("r.2.0.mca", RawRegion::new().with_timestamp(3, 99));
    dir.write("r.3.0.mca", [0; SECTOR]);
    let padded = RawRegion::new().with(0, &terrain(0, 0, 7));
    dir.write(FILE, &padded.0[..2 * SECTOR + 5 + padded.chunk(0).stream.len()]);
    dir.write("unplaced.mca", RawRegion::new().with_stream(33, GZIP, &gzip(&terrain(500, 500, 8))));
    assert_eq!(dir.ok("check ."), "");
    assert_eq!(dir.run("get InhabitedTime .").exits(0).column(0), ["./r.0.0.mca:0,0", "./unplaced.mca:1,1"]);
    set(&dir, 1, &terrain(1, 0, 0), ChunkCompression::Zlib);
    dir.region(FILE).assert_strict();
}

#[test]
fn a_region_with_a_lost_chunk_is_rewritten_only_to_remove_it() {
    let dir = Sandbox::new();
    dir.write(FILE, RawRegion::new().with(0, &terrain(0, 0, 0)).with_place(1, 900, 1));
    dir.refuses("set InhabitedTime 2 r.0.0.mca --write", "not rewritten");
    assert_eq!(remove(&dir, 0).unwrap_err().kind(), ErrorKind::MalformedData);
    remove(&dir, 1).unwrap();
    assert_eq!(dir.region(FILE).slots(), [0]);
}

#[test]
#[cfg_attr(windows, ignore = "renames over an open file, which Wine 8 cannot")]
fn a_region_that_changed_after_it_was_opened_is_not_saved() {
    let dir = Sandbox::new();
    set(&dir, 0, &terrain(0, 0, 0), ChunkCompression::Zlib);
    let mut stale = RegionWriter::open(dir.path(FILE)).unwrap();
    stale.set_chunk(ChunkPos::new(2, 0), chunk_of_size(OVERSIZED), ChunkCompression::None).unwrap();
    set(&dir, 1, &terrain(1, 0, 0), ChunkCompression::Zlib);
    let before = dir.files(".");
    assert!(stale.save().unwrap_err().to_string().contains("changed after it was read"));
    assert!(dir.files(".") == before);
}

#[test]
fn a_region_that_appeared_after_it_was_found_missing_is_not_replaced() {
    let dir = Sandbox::new();
    let mut stale = RegionWriter::open(dir.path(FILE)).unwrap();
    stale.set_chunk(ChunkPos::new(0, 0), terrain(0, 0, 0), ChunkCompression::Zlib).unwrap();
    set(&dir, 1, &terrain(1, 0, 0), ChunkCompression::Zlib);
    assert!(stale.save().unwrap_err().to_string().contains("changed after it was read"));
    assert_eq!(dir.region(FILE).slots(), [1]);
}
