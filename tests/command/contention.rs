//! Savers that race each other, and a reader beside a running server.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use nbtkit::region::{ChunkCompression, ChunkPos, Region, RegionWriter};
use nbtkit::{Reader, Reason, Result};

use crate::support::*;

#[track_caller]
fn until_saved(save: impl Fn() -> Result<()>) {
    while let Err(error) = save() {
        let is_race = matches!(error.reason(), Some(Reason::BeingSaved | Reason::ChangedMeanwhile));
        assert!(is_race || cfg!(windows), "{error}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "its savers starve under Wine 8, which cannot rename over an open file")]
fn every_save_that_succeeds_among_threads_and_processes_is_kept() {
    let dir = Sandbox::new();
    dir.write("r.0.0.mca", RawRegion::new().with(1023, &java("{log:[]}")));
    thread::scope(|scope| {
        for z in 0..4 {
            let dir = &dir;
            scope.spawn(move || {
                for x in 0..32 {
                    until_saved(|| {
                        let mut writer = RegionWriter::open(dir.path("r.0.0.mca"))?;
                        writer.set_chunk(ChunkPos::new(x, z), terrain(x, z, 1), ChunkCompression::Zlib)?;
                        writer.save()
                    });
                }
            });
        }
        for _ in 0..2 {
            scope.spawn(|| (0..8).for_each(|_| while dir.run("insert log 1 r.0.0.mca --write").code != Some(0) {}));
        }
    });
    assert_eq!(dir.ok("get InhabitedTime r.0.0.mca --count"), "128");
    assert_eq!(dir.ok("get log[] r.0.0.mca --count"), "16");
    assert_eq!(dir.files(".").len(), 1);
}

#[test]
#[cfg_attr(windows, ignore = "renames over an open file, which Wine 8 cannot")]
fn a_reader_sees_only_whole_files_while_savers_race() {
    let dir = Sandbox::new();
    let file = dir.path("a.bin");
    nbtkit::replace_file(&file, &[0; 5000]).unwrap();
    thread::scope(|scope| {
        let save = |byte| {
            let file = &file;
            scope.spawn(move || (0..60).for_each(|_| until_saved(|| nbtkit::replace_file(file, &[byte; 5000]))))
        };
        let savers = [1, 2, 3, 4].map(save);
        while !savers.iter().all(|saver| saver.is_finished()) {
            let bytes = fs::read(&file).unwrap();
            assert!(bytes.len() == 5000 && bytes.iter().all(|&byte| byte == bytes[0]), "{} bytes", bytes.len());
        }
    });
}

/// Saves as the game does: into free sectors, and then the header entry.
fn move_chunk(file: &mut File, x: i32, sector: usize) {
    let stored = RawRegion::new().with(0, &terrain(x, 0, 1)).0.split_off(2 * SECTOR);
    for (offset, bytes) in [(sector * SECTOR, &stored[..]), (4 * x as usize, &((sector << 8 | 1) as u32).to_be_bytes())]
    {
        file.seek(SeekFrom::Start(offset as u64)).and_then(|_| file.write_all(bytes)).unwrap();
    }
}

#[test]
fn a_chunk_that_moved_after_the_header_was_read_is_followed() {
    let dir = Sandbox::new();
    dir.write("r.0.0.mca", RawRegion::new().with(0, &terrain(0, 0, 1)).with(1, &terrain(1, 0, 1)));
    let region = Region::open(dir.path("r.0.0.mca")).unwrap();
    let mut file = File::options().write(true).open(dir.path("r.0.0.mca")).unwrap();
    move_chunk(&mut file, 0, 4);
    move_chunk(&mut file, 1, 2);
    for x in 0..2 {
        let mut reader = Reader::default();
        assert_eq!(reader.read_chunk(&region, ChunkPos::new(x, 0)).unwrap().bytes().unwrap(), terrain(x, 0, 1));
    }
}

#[test]
fn beside_a_server_that_reuses_sectors_no_answer_is_wrong() {
    let dir = Sandbox::new();
    dir.write("r.0.0.mca", (0..32).fold(RawRegion::new(), |region, x| region.with(x, &terrain(x as i32, 0, 1))));
    let (is_done, mut runs) = (AtomicBool::new(false), Vec::new());
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut file = File::options().write(true).open(dir.path("r.0.0.mca")).unwrap();
            let (mut sectors, mut free): (Vec<usize>, _) = ((2..34).collect(), 34);
            for x in (0..32).cycle().take_while(|_| !is_done.load(Relaxed)) {
                move_chunk(&mut file, x, free);
                std::mem::swap(&mut sectors[x as usize], &mut free);
            }
        });
        for _ in 0..10 {
            runs.push(
                ["get xPos r.0.0.mca --values", "get xPos r.0.0.mca --values --peek", "check r.0.0.mca"]
                    .map(|line| dir.run(line)),
            );
        }
        is_done.store(true, Relaxed);
    });
    let all: String = (0..32).map(|x| format!("{x}\n")).collect();
    for [get, peek, check] in runs {
        assert_eq!([get.exits(0).out, peek.exits(0).out, check.exits(0).out], [&*all, &*all, ""]);
    }
}
