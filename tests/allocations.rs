//! The hot paths allocate nothing once they are warm. The counting allocator needs a binary of its own.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use nbtkit::packet::{Buffers, Protocol, Unbuffered};
use nbtkit::region::{ChunkCompression, ChunkPos, Region, RegionWriter};
use nbtkit::world::Walk;
use nbtkit::{
    NamedTag, NbtCompound, NbtFormat, NbtList, NbtPath, NbtReadOptions, NbtString, NbtTag, NbtWriteOptions, Reader, nbt,
};

/// Counts on this thread only, so the tests can run side by side.
fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

fn chunk(format: NbtFormat) -> Vec<u8> {
    let section = |y: i8| nbt!({ "Y": y, "palette": [{ "Name": "stone" }, { "Name": "é" }], "data": vec![7i64; 64] });
    let root = nbt!({ "InhabitedTime": 1i64, "sections": NbtList::mixed((0..24).map(section).collect()) });
    nbtkit::write_bytes(&NamedTag::new("", root.try_into().unwrap()), &NbtWriteOptions::uncompressed(format)).unwrap()
}

fn region(folder: &Path, chunks: i32, compression: ChunkCompression) -> PathBuf {
    let (file, nbt) = (folder.join("r.0.0.mca"), chunk(NbtFormat::Java));
    let mut writer = RegionWriter::open(&file).unwrap();
    for slot in 0..chunks {
        writer.set_chunk(ChunkPos::new(slot % 32, slot / 32), nbt.clone(), compression).unwrap();
    }
    writer.save().unwrap();
    file
}

#[test]
fn the_counter_counts() {
    assert_eq!(allocations(|| drop(std::hint::black_box(Box::new(1)))), 1);
}

#[test]
fn indexing_and_selecting_allocate_nothing() {
    let paths = ["InhabitedTime", "absent", "sections[-1].data[]", "..Name", "..{Name:'é'}", "sections[{Y:3b}].*"];
    let mut paths = paths.map(|text| NbtPath::parse(text).unwrap()).to_vec();
    paths.push(NbtPath::parse("sections[]").unwrap().narrowed("Y>=20".parse().unwrap()).for_chunks());
    for format in [NbtFormat::Java, NbtFormat::Bedrock, NbtFormat::BedrockNetwork] {
        let (bytes, mut reader) = (chunk(format), Reader::new(NbtReadOptions::new(format)));
        let mut query = || {
            let (root, mut results) = (reader.read(&bytes).unwrap().root().unwrap(), 0);
            paths.iter().for_each(|path| path.for_each(root, |_| results += 1));
            assert_eq!(results, 1 + 64 + 48 + 24 + 3 + 4);
        };
        // The arena settles on one block at its first reset.
        (0..2).for_each(|_| query());
        assert_eq!(allocations(query), 0, "{format}");
    }
}

#[test]
fn reading_chunks_allocates_nothing() {
    // Without `fast-deflate`, each gzip stream needs a new inflater.
    let gzip = cfg!(feature = "fast-deflate").then_some(ChunkCompression::Gzip);
    for compression in [ChunkCompression::Zlib, ChunkCompression::None, ChunkCompression::Lz4].into_iter().chain(gzip) {
        let folder = tempfile::tempdir().unwrap();
        let (region, mut reader) = (Region::open(region(folder.path(), 32, compression)).unwrap(), Reader::default());
        let mut read = |count| {
            let chunks = region.chunks().take(count);
            assert_eq!(chunks.filter(|&position| reader.read_chunk(&region, position).is_ok()).count(), count);
        };
        read(2);
        assert_eq!(allocations(|| read(32)), 0, "{compression}");
    }
}

#[test]
fn a_scan_allocates_no_more_for_more_chunks() {
    let (path, this_thread) = (NbtPath::parse("InhabitedTime").unwrap(), std::thread::current().id());
    let scan = |chunks: i32| {
        let folder = tempfile::tempdir().unwrap();
        let walk = Walk::new([region(folder.path(), chunks, ChunkCompression::Zlib)]).threads(1);
        let found = AtomicUsize::new(0);
        let count = allocations(|| {
            let outcome = walk.scan::<()>(
                |visit, _| {
                    assert_eq!(std::thread::current().id(), this_thread, "the counter would miss this thread");
                    path.for_each(visit.root(), |_| _ = found.fetch_add(1, Ordering::Relaxed));
                    Ok(())
                },
                |event| event.item().map(drop),
            );
            outcome.unwrap();
        });
        assert_eq!(found.into_inner(), chunks as usize);
        count
    };
    let (few, many) = (scan(32), scan(512));
    assert!(many <= few, "{few} allocations for 32 chunks, and {many} for 512");
}

#[test]
fn a_small_piece_of_a_huge_tree_does_not_keep_the_rest() {
    let many = |count: i32| (0..count).map(|at| (at.to_string(), at)).collect::<nbtkit::NbtCompound>();
    let root = nbt!({ "small": (many(40)), "huge": (many(400_000)) });
    let bytes = nbtkit::write_bytes(&NamedTag::new("", root.try_into().unwrap()), &Default::default()).unwrap();
    let takers: [fn(nbtkit::NbtCompound) -> nbtkit::NbtTag; 5] = [
        |root| root.get("small").unwrap().clone(),
        |mut root| root.remove("small").unwrap(),
        |mut root| std::mem::replace(root.get_mut("small").unwrap(), nbt!(0)),
        |root| root.into_iter().next().unwrap().1,
        |mut root| root.remove("huge").map(|_| root.into()).unwrap(),
    ];
    for take in takers {
        let mut piece = None;
        let read = || nbtkit::read_bytes(&bytes, &NbtReadOptions::default()).unwrap().tag;
        let held = allocation_counter::measure(|| piece = Some(take(read()))).bytes_current;
        assert!(held < 100_000 && piece.unwrap().to_string().contains("39:39"), "{held} bytes");
    }
}

#[test]
fn viewing_and_writing_packets_allocate_nothing() {
    let chat = nbt!({ "text": "hi", "extra": [{ "text": "there", "bold": true }] });
    for protocol in [Protocol::JAVA, Protocol::BEDROCK] {
        let (mut packet, mut copies, mut buffers) = (Vec::new(), Vec::new(), Buffers::new());
        let mut relay = || {
            packet.clear();
            copies.clear();
            protocol.write(&mut packet, &chat).unwrap();
            protocol.write_optional(&mut copies, protocol.view(&mut &packet[..], &mut buffers).unwrap()).unwrap();
            let streamed = protocol.view_from(&mut Unbuffered(&packet[..]), &mut buffers).unwrap().unwrap();
            protocol.write_to(&mut copies, streamed).unwrap();
            #[cfg(feature = "serde")]
            protocol.serialize(&mut copies, &chat).unwrap();
            assert!(copies.chunks(packet.len()).all(|copy| copy == packet));
        };
        (0..2).for_each(|_| relay());
        assert_eq!(allocations(relay), 0);
    }
}

#[test]
fn a_claimed_length_is_not_allocated() {
    // Within the limit, and beyond it.
    for claim in [[0x07, 0, 0x1F, 0, 0], [0x0C, 0x7F, 0xFF, 0xFF, 0xFF]] {
        let held = allocation_counter::measure(|| {
            Protocol::JAVA.read(&mut &claim[..]).unwrap_err();
            Protocol::JAVA.read_from(&mut &claim[..]).unwrap_err();
            Protocol::JAVA.read_from(&mut Unbuffered(&claim[..])).unwrap_err();
        });
        assert!(held.bytes_max < 32 << 10, "{} bytes", held.bytes_max);
    }
}

/// Every kind of buffer that a tree can own, in compounds and lists of each form.
fn tree_of_every_buffer() -> NbtTag {
    let many = |count: i32| (0..count).map(|at| (at.to_string(), "text")).collect::<NbtCompound>();
    let small = nbt!({
        "a key that is too long to be kept in place": [I; 1],
        "é": [[1, 2], [], ["", "é", ("long".repeat(99))]],
        "surrogate": (NbtString::from_utf16(vec![0xD800])),
        "arrays": [{ "bytes": [B; 1], "longs": [L; 1] }],
    });
    nbt!({ "small": small, "stored": [(many(70)), (many(3))], "indexed": (many(200)) })
}

#[test]
fn dropping_a_tree_leaks_nothing() {
    let tree = tree_of_every_buffer();
    let mut packets = [Vec::new(), Vec::new()];
    Protocol::JAVA.write(&mut packets[0], &tree).unwrap();
    Protocol::JAVA.write(&mut packets[1], &tree["small"]).unwrap();
    let held = |work: &dyn Fn()| allocation_counter::measure(work).bytes_current;
    let read = || {
        for packet in &packets {
            let read = || Protocol::JAVA.read(&mut &packet[..]).unwrap().unwrap();
            let (unopened, opened, mut changed) = (read(), read(), read());
            changed.as_compound_mut().unwrap().iter_mut().for_each(drop);
            assert_eq!(opened.to_string(), changed.to_string());
            drop(unopened);
        }
        // The second string fails when the first is built.
        Protocol::JAVA.read(&mut &b"\x0a\x08\0\x01a\0\x01a\x08\0\x01b\0\x01\xFF\0"[..]).unwrap_err();
    };
    // A thread that has read no tree has no spares.
    let copy = || drop(tree.clone());
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| held(&copy)).join().unwrap()), 0);
    // One that reads gets back from its spares all that it gives them.
    (0..4).for_each(|_| read());
    assert_eq!(held(&read), 0);
}

#[test]
fn a_thread_keeps_only_so_many_spare_buffers() {
    let string = |_| Protocol::JAVA.read(&mut &b"\x08\0\x01a"[..]).unwrap().unwrap();
    let held = allocation_counter::measure(|| drop(NbtList::mixed((0..100_000).map(string).collect()))).bytes_current;
    assert!((256 << 10..600 << 10).contains(&held), "{held} bytes");
}
