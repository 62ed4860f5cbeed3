//! The walk, its pool and each job, through the library.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier, Mutex};

use nbtkit::region::{ChunkCompression, ChunkPos, RegionWriter};
use nbtkit::world::*;
use nbtkit::{Edit, Error, ErrorKind, NbtFormat, NbtTag, Result, TextSearch, nbt};

use crate::support::*;

/// Regions in a row, in each of which chunk `n` has been inhabited for `n` ticks.
struct World(tempfile::TempDir);

fn position(region: i32, cell: i32) -> ChunkPos {
    ChunkPos::new(32 * region + cell % 32, cell / 32)
}

fn chunk(at: ChunkPos, ticks: i64) -> NbtTag {
    nbt!({ "xPos": (at.x), "zPos": (at.z), "InhabitedTime": ticks, "Status": (format!("at {at}!")) })
}

impl World {
    fn new(regions: i32, chunks: i32) -> Self {
        let world = Self(tempfile::tempdir().unwrap());
        fs::create_dir(world.0.path().join("region")).unwrap();
        for region in 0..regions {
            world.set((0..chunks).map(|cell| (position(region, cell), chunk(position(region, cell), cell.into()))));
        }
        world
    }

    fn file(&self, at: ChunkPos) -> PathBuf {
        self.0.path().join("region").join(at.region_file_name())
    }

    /// The chunks are of one region.
    fn set(&self, chunks: impl IntoIterator<Item = (ChunkPos, NbtTag)>) {
        let chunks = Vec::from_iter(chunks);
        let mut writer = RegionWriter::open(self.file(chunks[0].0)).unwrap();
        for (at, root) in chunks {
            writer.set_chunk(at, encode(&root, NbtFormat::Java), ChunkCompression::Zlib).unwrap();
        }
        writer.save().unwrap();
    }

    /// Spoils the stream of chunk 0,0.
    fn damage(&self) {
        let file = self.file(ChunkPos::default());
        let mut bytes = fs::read(&file).unwrap();
        let start = usize::from(bytes[2]) * 4096;
        bytes[start + 10] ^= 0xFF;
        fs::write(file, bytes).unwrap();
    }

    fn walk(&self) -> Walk {
        Walk::new([self.0.path()])
    }

    fn ticks(&self) -> Vec<i64> {
        let ticks = |visit: &Visit<'_>| visit.root().get("InhabitedTime").unwrap().as_long().unwrap();
        items(|consume| self.walk().scan(|visit, out| out.send(ticks(visit)), consume)).1
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = fs::read_dir(self.0.path().join("region")).unwrap().map(|entry| entry.unwrap().path());
        entries.map(|file| (file.clone(), fs::read(file).unwrap())).collect()
    }
}

type Consumer<'c, T> = &'c mut (dyn FnMut(Event<T>) -> Result<()> + Send);

/// What a job returns, and its items. It may not report a failure.
fn items<T: Send, R>(job: impl FnOnce(Consumer<'_, T>) -> Result<R>) -> (R, Vec<T>) {
    let mut items = Vec::new();
    (job(&mut |event| event.item().map(|item| items.extend(item))).unwrap(), items)
}

fn actions(changes: &[ChunkChange]) -> Vec<(ChunkPos, Action)> {
    changes.iter().map(|change| (change.location.chunk.unwrap(), change.action)).collect()
}

fn set_ticks() -> Edit {
    Edit::set(path("InhabitedTime"), 7i64)
}

#[test]
fn the_pool_delivers_in_one_order_for_any_number_of_threads() {
    let world = World::new(4, 150);
    let expected: Vec<_> = (0..4).flat_map(|region| (0..150).map(move |cell| position(region, cell))).collect();
    // Heavy items make workers wait for their turn.
    for (threads, weight) in [(1, 0), (3, 0), (16, 0), (3, 1 << 20), (16, 1 << 20)] {
        let walk = world.walk().threads(threads);
        let ((), keys) = items(|consume| walk.scan(|visit, out| out.send_sized(visit.key().clone(), weight), consume));
        assert!(keys.into_iter().eq(expected.iter().copied().map(RecordKey::Chunk)), "{threads} threads");
    }
}

#[test]
fn the_pool_works_on_several_threads_and_keeps_close_to_its_consumer() {
    let world = World::new(3, 150);
    let (both, visited, mut consumed, mut lead) = (Barrier::new(2), AtomicUsize::new(0), 0, 0);
    let visit = |visit: &Visit<'_>, out: &mut Output<'_, '_, ()>| {
        if [position(0, 0), position(0, 64)].contains(&visit.chunk().unwrap()) {
            both.wait();
        }
        visited.fetch_add(1, SeqCst);
        out.send_sized((), 1 << 20)
    };
    let consume = |_| {
        consumed += 1;
        lead = lead.max(visited.load(SeqCst) - consumed);
        Ok(())
    };
    world.walk().threads(3).scan(visit, consume).unwrap();
    assert!(consumed == 450 && lead <= 32, "{consumed} items, with up to {lead} MiB waiting");
}

#[test]
fn an_error_of_a_visit_costs_one_chunk_and_an_error_of_the_consumer_ends_the_walk() {
    let world = World::new(2, 100);
    let visit = |visit: &Visit<'_>, out: &mut Output<'_, '_, ()>| match visit.chunk() {
        Some(ChunkPos { x: 5, z: 0 }) => Err(Error::new(ErrorKind::InvalidArgument, "mine")),
        _ => out.send(()),
    };
    let mut events = Vec::new();
    let keep = |event: Event<()>| {
        events.push(event.item());
        Ok(())
    };
    world.walk().threads(4).scan(visit, keep).unwrap();
    assert_eq!((events.len(), events.iter().filter(|event| event.is_err()).count()), (200, 1));
    assert!(events[5].as_ref().unwrap_err().to_string().contains("r.0.0.mca:5,0"));
    let mut seen = 0;
    let ended = world.walk().threads(4).scan(visit, |event| event.item().map(|_| seen += 1));
    assert_eq!((fails(ended, ErrorKind::InvalidArgument).message(), seen), ("mine", 5));
}

#[test]
fn a_panic_on_a_worker_reaches_the_caller() {
    let world = World::new(3, 100);
    let visit = |visit: &Visit<'_>, out: &mut Output<'_, '_, ()>| {
        assert_ne!(visit.chunk(), Some(position(1, 3)));
        out.send_sized((), 1 << 20)
    };
    let walk = std::panic::AssertUnwindSafe(|| world.walk().threads(4).scan(visit, |_| Ok(())));
    assert!(std::panic::catch_unwind(walk).is_err());
}

#[test]
fn progress_rises_to_the_size_of_the_input() {
    let (world, reports) = (World::new(2, 100), Arc::new(Mutex::new(Vec::new())));
    let log = Arc::clone(&reports);
    let walk = world.walk().threads(3).on_progress(move |done, all| log.lock().unwrap().push((done, all)));
    assert!(items(|consume| walk.check(consume)).1.is_empty());
    let (reports, size) = (reports.lock().unwrap(), world.files().values().map(|bytes| bytes.len() as u64).sum());
    assert!(reports.len() > 2 && reports.is_sorted() && reports.last() == Some(&(size, size)));
}

#[test]
fn a_consumer_stops_a_walk_without_an_error() {
    let (world, stop, mut seen) = (World::new(3, 100), Stop::new(), 0);
    let consume = |_| {
        seen += 1;
        if seen == 3 {
            stop.stop();
        }
        Ok(())
    };
    world.walk().threads(4).stopped_by(&stop).scan(|_, out| out.send(()), consume).unwrap();
    assert_eq!(seen, 3);
}

type Changing = fn(&Walk, &SaveOptions, &mut (dyn FnMut() -> Result<()> + Send)) -> Result<Summary>;

/// Each calls its last argument for every event.
const CHANGING: [Changing; 3] = [
    |walk, save, tell| walk.edit(&set_ticks(), save, |_, _, out| out.send(()), |_| tell()),
    |walk, save, tell| walk.rewrite::<()>(save, |_, _| Ok(Some(tag("{}"))), |_| tell()),
    |walk, save, tell| walk.prune_uninhabited(&Uninhabited { margin: 0, ..Uninhabited::below(9) }, save, |_| tell()),
];

#[test]
fn a_stopped_job_tells_nothing_more_and_changes_no_further_file() {
    for job in CHANGING {
        for (save, saved) in [(SaveOptions::in_place(), 1), (SaveOptions::default(), 0)] {
            let (world, stop, mut events) = (World::new(5, 40), Stop::new(), 0);
            let before = world.files();
            let summary = job(&world.walk().threads(4).stopped_by(&stop), &save, &mut || {
                events += 1;
                stop.stop();
                Ok(())
            });
            let (files, after) = (summary.unwrap().files, world.files());
            assert!(after.keys().eq(before.keys()), "a staged file was left");
            assert_eq!(before.iter().filter(|(file, bytes)| after[*file] != **bytes).count(), saved);
            assert!(saved == 0 || (files, events) == (1, 1));
            assert!(events <= 1);
        }
    }
}

#[test]
fn the_progress_callback_stops_a_job_before_its_first_save() {
    for job in CHANGING {
        let (world, stop) = (World::new(3, 100), Stop::new());
        let (before, handle) = (world.files(), stop.clone());
        let walk = world.walk().threads(4).stopped_by(&stop).on_progress(move |_, _| handle.stop());
        let summary = job(&walk, &SaveOptions::in_place(), &mut || panic!("an event after the stop")).unwrap();
        assert!(summary.files == 0 && world.files() == before);
    }
}

#[test]
fn a_stop_is_no_error_to_any_job_that_mends() {
    let (world, backup, stop, save) = (World::new(1, 3), World::new(1, 3), Stop::new(), SaveOptions::in_place());
    world.damage();
    stop.stop();
    let (before, walk, backup) = (world.files(), world.walk().stopped_by(&stop), backup.0.path());
    let deaf = |_| panic!("an event after the stop");
    assert_eq!(walk.prune_damaged(&save, deaf).unwrap().files, 0);
    assert_eq!(walk.restore_damaged(backup, &save, deaf).unwrap().files, 0);
    assert_eq!(walk.restore_chunk(backup, "overworld", position(0, 0), &save, deaf).unwrap().files, 0);
    assert!(world.files() == before);
}

#[test]
fn a_stream_is_edited_into_bytes_and_never_in_place() {
    let stream = || Walk::of([Input::stream("upload", &b"{ InhabitedTime: 1L } "[..])]);
    let (save, mut bytes) = (SaveOptions { destination: Destination::Bytes, ..SaveOptions::default() }, Vec::new());
    let consume = |event: Event<()>| {
        let Event::Bytes(new) = event else { panic!("{event:?}") };
        bytes.push(new);
        Ok(())
    };
    assert_eq!(stream().edit(&set_ticks(), &save, |_, _, _| Ok(()), consume).unwrap().documents, 1);
    assert_eq!(bytes, [b"{ InhabitedTime: 7L } "]);
    let in_place = stream().edit::<()>(&set_ticks(), &SaveOptions::in_place(), |_, _, _| Ok(()), |_| Ok(()));
    fails(in_place, ErrorKind::InvalidArgument);
}

#[test]
fn a_stream_may_be_a_region_and_a_dash_is_only_a_name() {
    let region = fs::File::open(World::new(1, 2).file(position(0, 0))).unwrap();
    let walk = Walk::of([Input::stream("upload", region)]).format(InputFormat::Region);
    let ((), places) = items(|consume| walk.scan(|visit, out| out.send(visit.location().to_string()), consume));
    assert_eq!(places, ["upload:0,0", "upload:1,0"]);
    fails(Walk::new(["-"]).check(|event| event.item().map(drop)), ErrorKind::Io);
}

#[test]
fn search_finds_paths_and_text() {
    let world = World::new(2, 3);
    let search = |query| {
        let send = |hits: &Hits<'_, '_>, out: &mut Output<'_, '_, _>| {
            hits.try_for_each(|found| out.send(found.value().to_string()))
        };
        items(|consume| world.walk().search(&query, send, consume)).1
    };
    assert_eq!(search(Query::Path(path("xPos"))), ["0", "1", "2", "32", "33", "34"]);
    assert_eq!(search(Query::Peek(path("xPos"))), ["0", "1", "2", "32", "33", "34"]);
    assert_eq!(search(Query::Text(TextSearch::new("at 33,", Default::default()).into())), ["\"at 33,0!\""]);
}

#[test]
fn edit_previews_and_saves() {
    let world = World::new(1, 9);
    let edit = |save| items(|consume| world.walk().edit(&set_ticks(), &save, |_, _, out| out.send(()), consume));
    let (summary, described) = edit(SaveOptions::default());
    assert_eq!((summary.matches, summary.documents, summary.files, described.len()), (9, 8, 1, 8));
    assert_eq!(world.ticks(), Vec::from_iter(0..9));
    assert_eq!((edit(SaveOptions::in_place()).0, world.ticks()), (summary, vec![7; 9]));
}

#[test]
fn rewrite_saves_the_roots_that_it_is_given() {
    let world = World::new(2, 2);
    let rewrite = |visit: &Visit<'_>, _: &mut Output<'_, '_, ()>| {
        Ok(visit.chunk().filter(|at| at.x == 33).map(|at| chunk(at, 50)))
    };
    let (summary, _) = items(|consume| world.walk().rewrite(&SaveOptions::in_place(), rewrite, consume));
    assert_eq!((summary.documents, summary.files, world.ticks()), (1, 1, vec![0, 1, 0, 50]));
}

#[test]
fn diff_names_what_changed_and_what_was_added() {
    let (old, new) = (World::new(1, 2), World::new(1, 3));
    new.set([(position(0, 1), chunk(position(0, 1), 5))]);
    let describe = |delta: &Delta<'_, '_, '_>, out: &mut Output<'_, '_, _>| {
        let what = if let DeltaKind::At(path, _) = delta.kind { path.into() } else { format!("{:?}", delta.kind) };
        out.send(format!("{} {what}", delta.location.unwrap().key))
    };
    let ((), deltas) = items(|consume| old.walk().diff(&new.walk(), nbtkit::KeyOrder::Ignored, describe, consume));
    assert_eq!(deltas, ["1,0 Changed", "1,0 InhabitedTime", "2,0 Added"]);
}

#[test]
fn info_and_largest_describe_the_regions() {
    let world = World::new(2, 3);
    world.set([(position(1, 1), nbt!({ "a": 1, "big": (NbtTag::ByteArray(vec![0; 999])) }))]);
    let ((), infos) = items(|consume| world.walk().info(consume));
    let facts = infos.iter().map(|info| if let Info::Region(it) = info { Some((it.chunks, it.size)) } else { None });
    assert_eq!(Vec::from_iter(facts), [Some((3, 5 * 4096)); 2]);
    let (largest, _) = items(|consume| world.walk().largest(2, consume));
    assert_eq!((largest.len(), largest[0].location.chunk, &*largest[0].path), (2, Some(position(1, 1)), "big"));
}

#[test]
fn prune_removes_the_uninhabited_chunks_outside_the_margin() {
    let (world, rule) = (World::new(1, 6), Uninhabited { margin: 1, ..Uninhabited::below(3) });
    let prune = |save| items(|consume| world.walk().prune_uninhabited(&rule, &save, consume));
    assert_eq!(actions(&prune(SaveOptions::default()).1), [0, 1].map(|cell| (position(0, cell), Action::Remove)));
    assert_eq!((prune(SaveOptions::in_place()).0.bytes, world.ticks()), (2 * 4096, vec![2, 3, 4, 5]));
}

#[test]
fn a_damaged_chunk_is_found_and_then_restored_or_pruned() {
    let (world, backup, save) = (World::new(1, 3), World::new(1, 3), SaveOptions::in_place());
    world.damage();
    let ((), findings) = items(|consume| world.walk().check(consume));
    let found: Vec<_> = findings.iter().map(|finding| (finding.location.chunk, finding.verdict)).collect();
    assert_eq!(found, [(Some(position(0, 0)), Verdict::Unreadable)]);
    items(|consume| world.walk().restore_damaged(backup.0.path(), &save, consume));
    assert_eq!(world.ticks(), [0, 1, 2]);
    world.damage();
    items(|consume| world.walk().prune_damaged(&save, consume));
    assert_eq!(world.ticks(), [1, 2]);
}

#[test]
fn restore_copies_one_chunk_back() {
    let (world, backup, at) = (World::new(1, 3), World::new(1, 3), position(0, 1));
    world.set([1, 2].map(|cell| (position(0, cell), chunk(position(0, cell), 9))));
    let restore = |save| items(|consume| world.walk().restore_chunk(backup.0.path(), "overworld", at, &save, consume));
    assert_eq!(actions(&restore(SaveOptions::default()).1), [(at, Action::Restore)]);
    assert_eq!((restore(SaveOptions::in_place()).0.files, world.ticks()), (1, vec![0, 1, 9]));
}

#[test]
fn an_area_reads_the_chunks_that_it_touches_and_prunes_those_that_it_covers() {
    let world = World::new(2, 100);
    let all = Vec::from_iter((0..2).flat_map(|region| (0..100).map(move |cell| position(region, cell))));
    for [x1, z1, x2, z2] in [[0, 0, 0, 0], [-9, -9, 31, 16], [497, 15, 560, 48], [-1, 16, 9999, 47], [0, 999, 99, 9999]]
    {
        let inside = |chunk: &ChunkPos| {
            let (xs, zs) = (chunk.x * 16..chunk.x * 16 + 16, chunk.z * 16..chunk.z * 16 + 16);
            xs.filter(|x| (x1..=x2).contains(x)).count() * zs.filter(|z| (z1..=z2).contains(z)).count()
        };
        let those =
            |is_wanted: fn(usize) -> bool| Vec::from_iter(all.iter().copied().filter(|it| is_wanted(inside(it))));
        let area = Area::columns([x2.into(), z1.into()], [x1.into(), z2.into()]);
        assert_eq!(area.to_string().parse::<Area>().unwrap(), area);
        let (walk, mut read) = (Walk::new([world.0.path()]).in_area(area), Vec::new());
        walk.scan(|visit, out| out.send(visit.chunk()), |event| event.item().map(|it| read.extend(it.flatten())))
            .unwrap();
        assert_eq!((walk.coverage().chunks as usize, &read), (read.len(), &those(|blocks| blocks > 0)));
        let pruned = |walk: &Walk, keep: &[Area]| {
            let mut chunks = Vec::new();
            let list =
                |event: Event<ChunkChange>| event.item().map(|it| chunks.extend(it.and_then(|it| it.location.chunk)));
            walk.prune_all(keep, &SaveOptions::default(), list).unwrap();
            chunks
        };
        assert_eq!(pruned(&walk, &[]), those(|blocks| blocks == 256));
        assert_eq!(pruned(&Walk::new([world.0.path()]), &[area]), those(|blocks| blocks == 0));
    }
}
