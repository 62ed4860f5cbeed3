//! `scan`: count the chunks with an `InhabitedTime`, from the files, on one thread.

use std::hint::black_box;
use std::path::PathBuf;

use nbtkit::NbtPath;
use nbtkit::world::Walk;

use crate::race::Race;
use crate::{Result, programs};

/// Scans stop adding regions at this many bytes on disk.
const SCAN_BYTES: u64 = 40 << 20;

fn count(files: &[PathBuf], path: &NbtPath) -> nbtkit::Result<u64> {
    let mut count = 0;
    Walk::new(files).threads(1).scan(
        |chunk, out| out.send(path.first(chunk.root()).is_some()),
        |event| event.item().map(|has_it| count += u64::from(has_it == Some(true))),
    )?;
    Ok(count)
}

/// The first regions that we and every peer read, up to `SCAN_BYTES`.
fn readable(race: &Race, files: &[PathBuf]) -> Vec<PathBuf> {
    let (mut kept, mut bytes) = (Vec::new(), 0);
    for file in files {
        if bytes < SCAN_BYTES && programs::count_with_mca(std::slice::from_ref(file)).is_ok() {
            bytes += file.metadata().map_or(0, |metadata| metadata.len());
            kept.push(file.clone());
        }
    }
    race.left_out("mca", files.len() - kept.len(), files.len());
    kept
}

pub fn scan(race: &Race, files: &[PathBuf]) -> Result<()> {
    let files = &readable(race, files);
    if files.is_empty() {
        return Ok(());
    }
    type Program = fn(&[PathBuf]) -> Result<u64>;
    let path = NbtPath::parse("InhabitedTime")?.for_chunks();
    let bytes = programs::floor(files)? as usize;
    let time = |peer, theirs: Program| {
        race.time(peer, bytes, || drop(black_box(count(files, &path))), || drop(black_box(theirs(files))))
    };
    for (peer, theirs) in [("mca", programs::count_with_mca as Program), ("fastanvil", programs::count_with_fastanvil)]
    {
        assert_eq!(count(files, &path)?, theirs(files)?, "scan {}: {peer} disagrees", race.input);
        time(peer, theirs);
    }
    time("floor", programs::floor);
    Ok(())
}
