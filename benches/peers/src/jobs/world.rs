//! `scan`: count the chunks with an `InhabitedTime`, from the files, on one thread.

use std::hint::black_box;
use std::path::PathBuf;

use nbtkit::NbtPath;
use nbtkit::world::Walk;

use crate::Result;
use crate::programs::{self, Tally};
use crate::race::Race;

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

type Program = fn(&[PathBuf]) -> Result<Tally>;

const PEERS: [(&str, Program); 2] = [("mca", programs::count_with_mca), ("fastanvil", programs::count_with_fastanvil)];
const FLOOR: (&str, Program) = ("floor", programs::floor);

/// The first regions that every side reads whole, up to `SCAN_BYTES`.
fn shared(race: &Race, files: &[PathBuf], path: &NbtPath) -> Result<Vec<PathBuf>> {
    let (mut kept, mut refusals, mut bytes) = (Vec::new(), Vec::new(), 0);
    for file in files.chunks(1) {
        if bytes >= SCAN_BYTES {
            break;
        }
        let refuses = |(_, program): &(_, Program)| !program(file).is_ok_and(|tally| tally.left_out == 0);
        if count(file, path).is_err() {
            refusals.push("nbtkit");
        } else if PEERS.iter().chain([&FLOOR]).any(refuses) {
            refusals.push("a peer");
        } else {
            bytes += file[0].metadata()?.len();
            kept.extend_from_slice(file);
        }
    }
    for side in ["nbtkit", "a peer"] {
        race.left_out(side, refusals.iter().filter(|&&by| by == side).count(), kept.len() + refusals.len());
    }
    Ok(kept)
}

pub fn scan(race: &Race, files: &[PathBuf]) -> Result<()> {
    let path = NbtPath::parse("InhabitedTime")?.for_chunks();
    let files = &shared(race, files, &path)?;
    if files.is_empty() {
        return Ok(());
    }
    for (peer, theirs) in PEERS {
        assert_eq!(count(files, &path)?, theirs(files)?.count, "scan {}: {peer} disagrees", race.input);
    }
    let bytes = programs::floor(files)?.count as usize;
    for (peer, theirs) in PEERS.into_iter().chain([FLOOR]) {
        race.time(peer, bytes, || drop(black_box(count(files, &path))), || drop(black_box(theirs(files))));
    }
    Ok(())
}
