//! `chunk-read` and `chunk-rewrite`: chunks in random order, as decompressed bytes, in regions that stay open.
//!
//! Regions are in memory, except in `chunk-rewrite-file`. There nbtkit syncs as its default has it, and
//! fastanvil never does.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{Cursor, Read, Seek, Write};
use std::path::PathBuf;

use nbtkit::region::{ChunkCompression, ChunkPos, ChunkStore};

use crate::Result;
use crate::race::Race;

/// Regions are added until their chunks have this many bytes.
const MOST_BYTES: usize = 100 << 20;

struct Chunk {
    region: usize,
    x: usize,
    z: usize,
    bytes: Vec<u8>,
}

impl Chunk {
    fn position(&self) -> ChunkPos {
        ChunkPos::new(self.x as i32, self.z as i32)
    }
}

struct Sample {
    regions: Vec<Vec<u8>>,
    chunks: Vec<Chunk>,
    bytes: usize,
}

fn in_memory(region: &[u8]) -> nbtkit::Result<ChunkStore<Cursor<Vec<u8>>>> {
    ChunkStore::over(Cursor::new(region.to_vec()), ChunkPos::default())
}

fn chunks_of(bytes: &[u8], region: usize) -> Result<Vec<Chunk>> {
    let (mut ours, mut theirs) = (in_memory(bytes)?, fastanvil::Region::from_stream(Cursor::new(bytes))?);
    let read = |at: ChunkPos| {
        let (x, z) = (at.x as usize, at.z as usize);
        let (bytes, other) = (ours.read_bytes(at)?.ok_or("absent")?, theirs.read_chunk(x, z)?.ok_or("absent")?);
        assert!(bytes == other, "fastanvil disagrees on chunk {at}");
        Ok(Chunk { region, x, z, bytes })
    };
    Vec::from_iter(in_memory(bytes)?.chunks()).into_iter().map(read).collect()
}

/// The first regions that both sides read whole, with their chunks shuffled.
fn sample(race: &Race, files: &[PathBuf]) -> Result<Sample> {
    let (mut sample, mut refused) = (Sample { regions: Vec::new(), chunks: Vec::new(), bytes: 0 }, 0);
    for file in files {
        if sample.bytes >= MOST_BYTES {
            break;
        }
        let region = fs::read(file)?;
        let Ok(chunks) = chunks_of(&region, sample.regions.len()) else {
            refused += 1;
            continue;
        };
        sample.bytes += chunks.iter().map(|chunk| chunk.bytes.len()).sum::<usize>();
        sample.chunks.extend(chunks);
        sample.regions.push(region);
    }
    race.left_out("either side", refused, refused + sample.regions.len());
    let mut state = 1u64;
    for at in 1..sample.chunks.len() {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        sample.chunks.swap(at, (state >> 33) as usize % (at + 1));
    }
    Ok(sample)
}

type Sides<S> = (Vec<ChunkStore<S>>, Vec<fastanvil::Region<S>>);

fn both_in_memory(sample: &Sample) -> Result<Sides<Cursor<Vec<u8>>>> {
    let open =
        |region: &Vec<u8>| Ok((in_memory(region)?, fastanvil::Region::from_stream(Cursor::new(region.clone()))?));
    sample.regions.iter().map(open).collect()
}

pub fn read(race: &Race, files: &[PathBuf]) -> Result<()> {
    let sample = sample(race, files)?;
    let ((mut ours, mut theirs), chunks) = (both_in_memory(&sample)?, &sample.chunks);
    race.time(
        "fastanvil",
        sample.bytes,
        || chunks.iter().for_each(|chunk| drop(black_box(ours[chunk.region].read_bytes(chunk.position())))),
        || chunks.iter().for_each(|chunk| drop(black_box(theirs[chunk.region].read_chunk(chunk.x, chunk.z)))),
    );
    Ok(())
}

/// Leaves our regions synced.
fn time_rewrites<S: Read + Write + Seek>(race: &Race, sample: &Sample, (ours, theirs): &mut Sides<S>) -> Result<()> {
    let write = |chunk: &Chunk| ours[chunk.region].write(chunk.position(), &*chunk.bytes, ChunkCompression::Zlib);
    let (mut write, chunks) = (write, &sample.chunks);
    race.time(
        "fastanvil",
        sample.bytes,
        || chunks.iter().try_for_each(&mut write).expect("nbtkit writes"),
        || {
            let write = |chunk: &Chunk| theirs[chunk.region].write_chunk(chunk.x, chunk.z, &chunk.bytes);
            chunks.iter().try_for_each(write).expect("fastanvil writes")
        },
    );
    Ok(ours.iter_mut().try_for_each(ChunkStore::sync)?)
}

pub fn rewrite(race: &Race, files: &[PathBuf]) -> Result<()> {
    let sample = sample(race, files)?;
    let mut sides = both_in_memory(&sample)?;
    time_rewrites(race, &sample, &mut sides)?;
    let written: Vec<_> = sides.0.iter().map(|store| store.get_ref().get_ref()).collect();
    let mut readers =
        written.iter().map(Cursor::new).map(fastanvil::Region::from_stream).collect::<fastanvil::Result<Vec<_>>>()?;
    for Chunk { region, x, z, bytes } in &sample.chunks {
        assert!(readers[*region].read_chunk(*x, *z)?.as_ref() == Some(bytes), "fastanvil reads another chunk");
    }
    let (before, ours) =
        (sample.regions.iter().map(Vec::len).sum::<usize>(), written.iter().map(|it| it.len()).sum::<usize>());
    let theirs = sides.1.into_iter().map(|region| Ok(region.into_inner()?.get_ref().len())).sum::<Result<usize>>()?;
    eprintln!("{} {}: regions of {before} bytes have {ours} now, and fastanvil's {theirs}", race.job, race.input);
    Ok(())
}

pub fn rewrite_files(race: &Race, files: &[PathBuf]) -> Result<()> {
    let (sample, folder) = (sample(race, files)?, std::env::temp_dir().join(format!("peers-{}", std::process::id())));
    fs::create_dir(&folder)?;
    let open = |(number, region)| {
        let [ours, theirs] = ["ours", "theirs"].map(|side| folder.join(format!("{side}-{number}.mca")));
        fs::write(&ours, region).and_then(|()| fs::write(&theirs, region))?;
        Ok((
            ChunkStore::open(ours)?,
            fastanvil::Region::from_stream(File::options().read(true).write(true).open(theirs)?)?,
        ))
    };
    let sides: Result<Sides<File>> = sample.regions.iter().enumerate().map(open).collect();
    let timed = sides.and_then(|mut sides| time_rewrites(race, &sample, &mut sides));
    fs::remove_dir_all(folder)?;
    timed
}
