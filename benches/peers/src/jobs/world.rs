//! `scan`: count the chunks with an `InhabitedTime`, from the files, on one thread.

use std::hint::black_box;
use std::path::PathBuf;

use nbtkit::NbtPath;
use nbtkit::world::Walk;

use crate::race::Race;

fn count(files: &[PathBuf], path: &NbtPath) -> nbtkit::Result<u64> {
    let mut count = 0;
    Walk::new(files).threads(1).scan(
        |chunk, out| out.send(path.first(chunk.root()).is_some()),
        |event| event.item().map(|has_it| count += u64::from(has_it == Some(true))),
    )?;
    Ok(count)
}

pub fn scan(race: &Race, files: &[PathBuf]) -> peers::Result<()> {
    type Program = fn(&[PathBuf]) -> peers::Result<u64>;
    let path = NbtPath::parse("InhabitedTime")?.for_chunks();
    let bytes = peers::floor(files)? as usize;
    let time = |peer, theirs: Program| {
        race.time(peer, bytes, || drop(black_box(count(files, &path))), || drop(black_box(theirs(files))))
    };
    for (peer, theirs) in [("mca", peers::count_with_mca as Program), ("fastanvil", peers::count_with_fastanvil)] {
        assert_eq!(count(files, &path)?, theirs(files)?, "scan {}: {peer} disagrees", race.input);
        time(peer, theirs);
    }
    time("floor", peers::floor);
    Ok(())
}
