//! A region that is updated in place: against a map, through crashes, and over damage.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::Path;

use nbtkit::region::ChunkCompression::{self, Gzip, Lz4, None as Plain, Zlib};
use nbtkit::region::{ChunkPos, ChunkStore, Region, RegionWriter, StoredChunk};
use nbtkit::{ErrorKind, NbtReadOptions, Reader, Reason};

use crate::support::*;

const SECTOR: usize = 4096;
const OVERSIZED: usize = 256 * SECTOR;
const CODECS: [ChunkCompression; 4] = [Gzip, Zlib, Plain, Lz4];

impl Random {
    /// Terrain that is unlike any other, with `len` bytes that do not compress.
    fn chunk(&mut self, len: usize) -> Vec<u8> {
        let mut bytes = encode(&tag("{xPos:0,zPos:0,Status:full,sections:[]}"), nbtkit::NbtFormat::Java);
        bytes.pop();
        bytes.extend([7, 0, 0].into_iter().chain((len as u32 + 8).to_be_bytes()));
        bytes.extend((0..len + 8).map(|_| self.below(256) as u8).chain([0]));
        bytes
    }
}

fn at(cell: usize) -> ChunkPos {
    ChunkPos::new(cell as i32 % 32, cell as i32 / 32)
}

fn over(bytes: &mut Vec<u8>) -> ChunkStore<Cursor<&mut Vec<u8>>> {
    ChunkStore::over(Cursor::new(bytes), at(0)).unwrap()
}

fn shortened(bytes: &mut Vec<u8>) -> ChunkStore<Cursor<&mut Vec<u8>>> {
    over(bytes).shortened_by(|stream, len| {
        stream.get_mut().truncate(len as usize);
        Ok(())
    })
}

fn leniently(bytes: &[u8], cell: usize) -> Option<Vec<u8>> {
    let region = Region::from_bytes(bytes.to_vec()).unwrap();
    Reader::new(NbtReadOptions::any()).read_chunk(&region, at(cell)).ok().map(|chunk| chunk.bytes().unwrap().to_vec())
}

#[test]
fn it_behaves_as_a_map_stays_bounded_and_is_read_by_others() {
    let (mut random, mut bytes, mut model, mut reader) = (Random(1), Vec::new(), HashMap::new(), Reader::default());
    for round in 0..10 {
        let mut store = if round % 2 == 0 { over(&mut bytes) } else { shortened(&mut bytes) };
        for _ in 0..200 {
            let (cell, len, codec) = (random.below(12) * 93, random.below(3 * SECTOR), CODECS[random.below(4)]);
            match random.below(20) {
                0 => store.sync().unwrap(),
                1..4 => store.remove(at(cell)).map(|()| drop(model.remove(&cell))).unwrap(),
                choice => {
                    let chunk = random.chunk(len);
                    let stored = StoredChunk::compress(&*chunk, codec).unwrap();
                    let written = if choice < 8 {
                        store.write_stored(at(cell), &stored)
                    } else {
                        store.write(at(cell), &*chunk, codec)
                    };
                    assert_eq!(written.and_then(|()| store.read_stored(at(cell))).unwrap(), Some(stored));
                    model.insert(cell, chunk);
                }
            }
            let cell = random.below(12) * 93;
            assert!(store.read_bytes(at(cell)).unwrap().as_ref() == model.get(&cell));
            assert!(
                store.read(at(cell), &mut reader).unwrap().map(|it| it.bytes().unwrap())
                    == model.get(&cell).map(|it| &**it)
            );
            assert_eq!(
                (store.chunks().count(), store.timestamp(at(cell)).is_some()),
                (model.len(), model.contains_key(&cell))
            );
        }
        drop(store);
        assert!(bytes.len() % SECTOR == 0 && bytes.len() <= 70 * SECTOR, "{}", bytes.len());
        let mut other = mca::RegionReader::new(&bytes).unwrap();
        for (&cell, chunk) in &model {
            assert!(other.chunk((cell % 32) as u8, (cell / 32) as u8).unwrap().unwrap() == *chunk);
            assert!(leniently(&bytes, cell).unwrap() == *chunk);
        }
    }
}

/// `count` chunks of `sectors(cell)` each, by cell.
fn write_all<S: Read + Write + Seek>(
    store: &mut ChunkStore<S>,
    count: usize,
    random: &mut Random,
    sectors: impl Fn(usize) -> usize,
) -> Vec<Vec<u8>> {
    let chunks: Vec<_> = (0..count).map(|cell| random.chunk(sectors(cell) * SECTOR - 4000)).collect();
    // 37 is prime to each count, so this is a shuffle.
    (0..count).map(|step| step * 37 % count).for_each(|cell| store.write(at(cell), &*chunks[cell], Plain).unwrap());
    chunks
}

#[test]
fn rewriting_leaves_a_file_as_small_as_it_was() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random(11));
    for count in [1, 3, 30, 300] {
        let path = folder.path().join(format!("{count}.mca"));
        let len = || fs::metadata(&path).unwrap().len() as usize;
        write_all(&mut ChunkStore::open(&path).unwrap(), count, &mut random, |cell| 1 + cell % 3);
        let (first_len, mut store, mut chunks) = (len(), ChunkStore::open(&path).unwrap(), Vec::new());
        for shift in 1..=3 {
            chunks = write_all(&mut store, count, &mut random, |cell| 1 + (cell + shift) % 3);
            store.sync().unwrap();
            assert!(len() <= first_len + (first_len / 25).max(18 * SECTOR), "{count}: {} from {first_len}", len());
        }
        drop(store);
        assert!(len() <= first_len + first_len / 25, "{count}: {} from {first_len}", len());
        let bytes = fs::read(&path).unwrap();
        assert!((0..count).all(|cell| leniently(&bytes, cell).as_ref() == Some(&chunks[cell])));
    }
}

#[test]
fn a_stream_that_cannot_be_shortened_hardly_grows() {
    let (mut random, mut bytes) = (Random(12), Vec::new());
    (0..4).for_each(|_| drop(write_all(&mut over(&mut bytes), 30, &mut random, |_| 1)));
    assert_eq!(bytes.len(), (2 + 30 + 1) * SECTOR);
}

#[test]
fn shortening_keeps_what_the_file_came_with_and_what_a_moved_stub_leads_to() {
    let (folder, mut random, mut bytes) = (tempfile::tempdir().unwrap(), Random(13), Vec::new());
    write_all(&mut over(&mut bytes), 30, &mut random, |_| 1);
    bytes.extend([0xAB; 40 * SECTOR]);
    let (before, large) = (bytes.len(), random.chunk(OVERSIZED));
    let mut store = shortened(&mut bytes).with_external_folder(&folder);
    write_all(&mut store, 30, &mut random, |_| 2);
    store.write(at(99), &*large, Plain).unwrap();
    let written_at = store.timestamp(at(99));
    store.sync().unwrap();
    assert!(store.read_bytes(at(99)).unwrap() == Some(large) && store.timestamp(at(99)) == written_at);
    drop(store);
    assert_eq!(bytes.len(), before);
}

/// A disk whose every step can be watched. A flush is its sync.
struct Disk<W> {
    cache: Cursor<Vec<u8>>,
    synced: Vec<u8>,
    unsynced: Vec<(usize, Vec<u8>)>,
    /// Called before each write and sync, which fails if it does.
    watch: W,
}

type Unsynced = [(usize, Vec<u8>)];

impl<W: FnMut(&[u8], &Unsynced) -> io::Result<()>> Disk<W> {
    fn new(bytes: Vec<u8>, watch: W) -> Self {
        Self { cache: Cursor::new(bytes.clone()), synced: bytes, unsynced: Vec::new(), watch }
    }
}

impl<W> Disk<W> {
    /// Takes effect at once, and so overtakes all that is unsynced.
    fn shorten(&mut self, len: u64) -> io::Result<()> {
        self.cache.get_mut().truncate(len as usize);
        self.synced.truncate(len as usize);
        Ok(())
    }
}

impl<W> Read for Disk<W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.cache.read(buffer)
    }
}

impl<W> Seek for Disk<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.cache.seek(to)
    }
}

impl<W: FnMut(&[u8], &Unsynced) -> io::Result<()>> Write for Disk<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.watch)(&self.synced, &self.unsynced)?;
        self.unsynced.push((self.cache.position() as usize, bytes.to_vec()));
        self.cache.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        (self.watch)(&self.synced, &self.unsynced)?;
        self.synced.clone_from(self.cache.get_ref());
        self.unsynced.clear();
        Ok(())
    }
}

/// What a crash may leave: none of the unsynced writes, all, the last alone, or any blocks in any order.
fn crashes(synced: &[u8], unsynced: &Unsynced, random: &mut Random) -> Vec<Vec<u8>> {
    fn blocks(writes: &Unsynced) -> Vec<(usize, &[u8])> {
        writes.iter().flat_map(|(offset, bytes)| (*offset..).step_by(512).zip(bytes.chunks(512))).collect()
    }
    let mut kept = vec![Vec::new(), blocks(unsynced), blocks(&unsynced[unsynced.len().saturating_sub(1)..])];
    for _ in 0..3 {
        let mut some = blocks(unsynced);
        some.retain(|_| random.below(2) == 0);
        some.sort_by_cached_key(|_| random.below(1000));
        kept.push(some);
    }
    let apply = |blocks: Vec<(usize, &[u8])>| {
        let mut disk = Cursor::new(synced.to_vec());
        for (offset, block) in blocks {
            disk.set_position(offset as u64);
            disk.write_all(block).unwrap();
        }
        disk.into_inner()
    };
    kept.into_iter().map(apply).collect()
}

enum Step {
    Write(usize, usize, ChunkCompression),
    Remove(usize),
    Sync,
}

/// Crashes before every write and sync, and after every step. Returns the last length in sectors.
fn assert_old_or_new(steps: impl IntoIterator<Item = Step>, stale_limit: u64, folder: &Path) -> usize {
    // By cell: what it was at the last sync, and each state since.
    let allowed = RefCell::new(HashMap::from([0, 1, 500, 1023].map(|cell| (cell, vec![None::<Vec<u8>>]))));
    let random = RefCell::new(Random(2));
    let watch = |synced: &[u8], unsynced: &Unsynced| {
        for image in crashes(synced, unsynced, &mut random.borrow_mut()) {
            let mut store = ChunkStore::over(Cursor::new(image), at(0)).unwrap().with_external_folder(folder);
            for (&cell, states) in &*allowed.borrow() {
                assert!(states.contains(&store.read_bytes(at(cell)).unwrap()), "cell {cell} is neither old nor new");
            }
        }
        Ok(())
    };
    let store = ChunkStore::over(Disk::new(Vec::new(), &watch), at(0)).unwrap();
    let mut store = store.with_external_folder(folder).with_stale_limit(stale_limit).shortened_by(Disk::shorten);
    let allow = |cell, state| allowed.borrow_mut().get_mut(&cell).unwrap().push(state);
    for step in steps {
        match step {
            Step::Write(cell, len, codec) => {
                let chunk = random.borrow_mut().chunk(len);
                allow(cell, Some(chunk.clone()));
                store.write(at(cell), chunk, codec).unwrap();
            }
            Step::Remove(cell) => {
                allow(cell, None);
                store.remove(at(cell)).unwrap();
            }
            Step::Sync => {
                store.sync().unwrap();
                allowed.borrow_mut().values_mut().for_each(|states| drop(states.drain(..states.len() - 1)));
            }
        }
        watch(&store.get_ref().synced, &store.get_ref().unsynced).unwrap();
    }
    store.get_ref().synced.len() / SECTOR
}

#[test]
fn after_any_crash_each_chunk_is_old_or_new_and_after_a_sync_it_is_new() {
    let (mut random, folder) = (Random(3), tempfile::tempdir().unwrap());
    for stale_limit in [0, u64::MAX] {
        let step = |_| match (random.below(8), [0, 1, 500, 1023][random.below(4)]) {
            (0 | 1, _) => Step::Sync,
            (2..5, cell) => Step::Remove(cell),
            (_, cell) => Step::Write(cell, random.below(2 * SECTOR), CODECS[random.below(4)]),
        };
        assert_old_or_new((0..250).map(step), stale_limit, folder.path());
    }
}

#[test]
fn chunks_that_are_moved_to_shorten_a_file_survive_crashes() {
    let round = |sectors: usize| {
        let writes = [0, 1, 500, 1023].map(|cell| Step::Write(cell, (sectors + cell % 2) * SECTOR, Plain));
        writes.into_iter().chain([Step::Sync])
    };
    let sectors = assert_old_or_new([5, 6, 4].into_iter().flat_map(round), u64::MAX, Path::new(""));
    assert_eq!(sectors, 2 + 4 * 5 + 2);
}

#[test]
fn external_files_survive_crashes_and_go_when_they_are_unused() {
    use Step::*;
    let folder = tempfile::tempdir().unwrap();
    let (large, small) = (|codec| Write(1, OVERSIZED, codec), || Write(1, 9, Zlib));
    let steps = [small(), Sync, large(Plain), large(Gzip), Sync, Remove(1), large(Zlib), Sync, small(), Sync];
    assert_old_or_new(steps.into_iter().chain([large(Gzip), Remove(1), Sync]), 0, folder.path());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_header_that_a_killed_process_left_unsynced_frees_nothing_yet() {
    let (mut random, mut bytes) = (Random(4), Vec::new());
    let versions = [random.chunk(9), random.chunk(9)];
    over(&mut bytes).write(at(0), &*versions[0], Zlib).unwrap();
    let old_header = bytes[..2 * SECTOR].to_vec();
    over(&mut bytes).write(at(0), &*versions[1], Zlib).unwrap();
    let mut disk = Disk::new(bytes, |synced: &[u8], unsynced: &Unsynced| {
        let images = crashes(synced, unsynced, &mut random);
        assert!(images.iter().all(|image| versions.contains(&leniently(image, 0).unwrap())));
        Ok(())
    });
    disk.synced[..2 * SECTOR].copy_from_slice(&old_header);
    ChunkStore::over(disk, at(0)).unwrap().write(at(1), Random(5).chunk(9), Zlib).unwrap();
}

#[test]
fn a_failed_write_changes_nothing_and_a_failed_sync_ends_writing() {
    let (is_full, mut random) = (std::cell::Cell::new(false), Random(6));
    let watch = |_: &[u8], _: &Unsynced| if is_full.take() { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) };
    let (mut store, old) = (ChunkStore::over(Disk::new(Vec::new(), watch), at(0)).unwrap(), random.chunk(9));
    store.write(at(0), &*old, Zlib).unwrap();
    is_full.set(true);
    fails(store.write(at(0), random.chunk(9), Zlib), ErrorKind::Io);
    store.sync().unwrap();
    store.write(at(0), random.chunk(9), Zlib).unwrap();
    is_full.set(true);
    for outcome in [store.sync(), store.sync(), store.remove(at(0)), store.write(at(1), &*old, Zlib)] {
        fails(outcome, ErrorKind::Io);
    }
    assert_eq!(leniently(&store.get_ref().synced, 0), Some(old));
}

#[test]
fn a_sync_that_cannot_shorten_has_still_saved() {
    let (mut random, mut bytes) = (Random(14), Vec::new());
    let mut store = over(&mut bytes).shortened_by(|_, _| Err(io::ErrorKind::PermissionDenied.into()));
    for _ in 0..3 {
        write_all(&mut store, 30, &mut random, |_| 2);
        store.sync().unwrap();
        let saved = store.get_ref().get_ref().to_vec();
        assert!((0..30).all(|cell| leniently(&saved, cell) == store.read_bytes(at(cell)).unwrap()));
    }
    assert_eq!(store.get_ref().get_ref().len(), (2 + 2 * 60) * SECTOR);
}

#[test]
fn a_file_that_only_appends_is_refused() {
    let (folder, mut random, mut bytes) = (tempfile::tempdir().unwrap(), Random(15), Vec::new());
    over(&mut bytes).write(at(0), random.chunk(9), Zlib).unwrap();
    for before in [Vec::new(), bytes] {
        let path = folder.path().join("r.0.0.mca");
        fs::write(&path, &before).unwrap();
        let mut store =
            ChunkStore::over(fs::File::options().read(true).append(true).open(&path).unwrap(), at(0)).unwrap();
        let error = fails(store.write(at(0), random.chunk(9), Zlib).and_then(|()| store.sync()), ErrorKind::Io);
        assert!(error.to_string().contains("append") && fs::read(&path).unwrap().starts_with(&before), "{error}");
    }
}

#[test]
fn damage_gets_no_worse() {
    let (mut random, mut sound) = (Random(7), Vec::new());
    let mut store = over(&mut sound);
    (0..3).for_each(|cell| store.write(at(cell), random.chunk(SECTOR + 99), Zlib).unwrap());
    drop(store);
    let last_len = u32::from_be_bytes(sound[6 * SECTOR..][..4].try_into().unwrap());
    let last_end = 6 * SECTOR + 4 + last_len as usize;
    let with = |offset: usize, new: [u8; 4]| [&sound[..offset], &new, &sound[offset + 4..]].concat();
    let cases = [
        ("shared sectors", with(4, [0, 0, 2, 2]), [true, true]),
        ("too few sectors", with(4, [0, 0, 4, 1]), [true, true]),
        ("an offset at the end", with(4, [0, 0, 8, 2]), [false, true]),
        ("an offset far away", with(4, [0xFF; 4]), [false, true]),
        ("an offset in the header", with(4, [0, 0, 1, 1]), [false, true]),
        ("a length one short", with(6 * SECTOR, (last_len - 1).to_be_bytes()), [true, true]),
        ("a short last sector", sound[..last_end].to_vec(), [true, true]),
        ("a cut checksum", sound[..last_end - 3].to_vec(), [true, true]),
        ("a cut stream", sound[..last_end - 900].to_vec(), [true, false]),
    ];
    for (name, mut bytes, readable) in cases {
        let before = [1, 2].map(|cell| leniently(&bytes, cell));
        assert_eq!(before.each_ref().map(Option::is_some), readable, "{name}");
        let (original, mut copy) = (bytes.clone(), Vec::new());
        if let Ok(Some(stored)) = over(&mut bytes).read_stored(at(2)) {
            over(&mut copy).write_stored(at(2), &stored).unwrap();
            assert!(leniently(&copy, 2) == before[1], "{name}");
        }
        assert!(bytes == original, "{name}");
        for cell in [0, 3, 0, 4, 5] {
            let chunk = random.chunk(9);
            shortened(&mut bytes).write(at(cell), &*chunk, Plain).unwrap();
            assert!(leniently(&bytes, cell) == Some(chunk), "{name}");
        }
        assert!([1, 2].map(|cell| leniently(&bytes, cell)) == before && bytes.len() < 16 * SECTOR, "{name}");
    }
}

#[test]
fn sectors_that_two_chunks_share_outlive_one_of_them() {
    let (mut random, mut bytes) = (Random(14), Vec::new());
    let shared = write_all(&mut over(&mut bytes), 1, &mut random, |_| 2).remove(0);
    bytes.copy_within(0..4, 4 * 99);
    let mut store = shortened(&mut bytes);
    for _ in 0..3 {
        write_all(&mut store, 3, &mut random, |_| 1);
        store.sync().unwrap();
    }
    drop(store);
    assert!(leniently(&bytes, 99) == Some(shared));
}

#[test]
fn a_wiped_table_is_refused_and_an_emptied_one_is_not() {
    let mut bytes = Vec::new();
    over(&mut bytes).write(at(0), Random(8).chunk(9), Zlib).unwrap();
    let wiped = [&[0; SECTOR], &bytes[SECTOR..]].concat();
    assert_eq!(ChunkStore::over(Cursor::new(wiped), at(0)).unwrap_err().reason(), Some(Reason::WipedTable));
    fails(ChunkStore::over(Cursor::new(bytes[..99].to_vec()), at(0)), ErrorKind::MalformedData);
    over(&mut bytes).remove(at(0)).unwrap();
    assert_eq!(Region::from_bytes(bytes).unwrap().chunks().count(), 0);
}

#[test]
fn what_cannot_be_stored_is_refused() {
    let (mut bytes, mut random) = (Vec::new(), Random(9));
    let mut store = over(&mut bytes);
    fails(store.write(ChunkPos::new(-1, 0), random.chunk(9), Zlib), ErrorKind::InvalidArgument);
    fails(store.read_bytes(ChunkPos::new(0, 32)), ErrorKind::InvalidArgument);
    fails(store.write(at(0), [random.chunk(9), vec![0]].concat(), Zlib), ErrorKind::MalformedData);
    fails(store.write(at(0), random.chunk(OVERSIZED), Plain), ErrorKind::UnsupportedFeature);
    fails(store.write_stored(at(0), &StoredChunk { compression: Zlib, bytes: Vec::new() }), ErrorKind::InvalidArgument);
    assert_eq!(store.chunks().count(), 0);
}

#[test]
fn a_file_has_one_writer_and_a_copy_leaves_its_external_files() {
    let (folder, large, position) = (tempfile::tempdir().unwrap(), Random(10).chunk(OVERSIZED), ChunkPos::new(-1, 40));
    let [path, copy] = ["r.-1.1.mca", "r.-1.1.mca.bak"].map(|name| folder.path().join(name));
    let mut store = ChunkStore::open(&path).unwrap();
    store.write(position, &*large, Plain).unwrap();
    for other in [ChunkStore::open(&path).map(drop), RegionWriter::open(&path).unwrap().save()] {
        assert_eq!(other.unwrap_err().reason(), Some(Reason::BeingSaved));
    }
    drop(store);
    fs::copy(&path, &copy).unwrap();
    let mut store = ChunkStore::open(&copy).unwrap();
    fails(store.write(position, &*large, Plain), ErrorKind::InvalidArgument);
    store.remove(position).unwrap();
    drop(store);
    assert!(Reader::default().read_chunk(&Region::open(&path).unwrap(), position).unwrap().bytes().unwrap() == large);
    assert!(folder.path().join("c.-1.40.mcc").is_file() && fs::read_dir(&folder).unwrap().count() == 3);
}
