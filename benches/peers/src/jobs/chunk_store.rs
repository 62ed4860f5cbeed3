//! `chunk-…`: chunks in random order, in regions that stay open, in memory or in files.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};

use nbtkit::region::{ChunkCompression, ChunkPos, ChunkStore, StoredChunk};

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

/// Gives `work` a copy of each region for each side, and a second handle on each of fastanvil's.
fn with_files(race: &Race, sample: &Sample, work: impl FnOnce(&mut Sides<File>, &[File])) -> Result<()> {
    let folder = std::env::temp_dir().join(format!("peers-{}", std::process::id()));
    fs::create_dir(&folder)?;
    let outcome = with_files_in(&folder, race, sample, work);
    fs::remove_dir_all(folder)?;
    outcome
}

fn with_files_in(
    folder: &Path,
    race: &Race,
    sample: &Sample,
    work: impl FnOnce(&mut Sides<File>, &[File]),
) -> Result<()> {
    let paths = |side| (0..sample.regions.len()).map(move |number| folder.join(format!("{side}-{number}.mca")));
    let (mut sides, mut handles) = (Sides::default(), Vec::new());
    for ((ours, theirs), region) in paths("ours").zip(paths("theirs")).zip(&sample.regions) {
        fs::write(&ours, region).and_then(|()| fs::write(&theirs, region))?;
        let file = File::options().read(true).write(true).open(theirs)?;
        handles.push(file.try_clone()?);
        sides.extend([(ChunkStore::open(ours)?, fastanvil::Region::from_stream(file)?)]);
    }
    work(&mut sides, &handles);
    drop(sides);
    let [ours, theirs] = ["ours", "theirs"].map(|side| paths(side).map(fs::read).collect::<std::io::Result<Vec<_>>>());
    compare_results(race, sample, &ours?, &theirs?)
}

/// Checks that fastanvil reads our regions, and says how the sizes have changed.
fn compare_results(race: &Race, sample: &Sample, ours: &[Vec<u8>], theirs: &[Vec<u8>]) -> Result<()> {
    let readers = ours.iter().map(Cursor::new).map(fastanvil::Region::from_stream);
    let mut readers = readers.collect::<fastanvil::Result<Vec<_>>>()?;
    for Chunk { region, x, z, bytes } in &sample.chunks {
        assert!(readers[*region].read_chunk(*x, *z)?.as_ref() == Some(bytes), "fastanvil reads another chunk");
    }
    if ours != sample.regions {
        let [before, ours, theirs] = [&sample.regions, ours, theirs].map(|all| all.iter().map(Vec::len).sum::<usize>());
        let Race { job, input, .. } = race;
        eprintln!("{job} {input}: regions of {before} bytes have {ours} now, and fastanvil's {theirs}");
    }
    Ok(())
}

fn with_memory(race: &Race, sample: &Sample, work: impl FnOnce(&mut Sides<Cursor<Vec<u8>>>)) -> Result<()> {
    let open =
        |region: &Vec<u8>| Ok((in_memory(region)?, fastanvil::Region::from_stream(Cursor::new(region.clone()))?));
    let mut sides: Sides<_> = sample.regions.iter().map(open).collect::<Result<_>>()?;
    work(&mut sides);
    sides.0.iter_mut().try_for_each(ChunkStore::sync)?;
    let ours: Vec<_> = sides.0.iter().map(|store| store.get_ref().get_ref().clone()).collect();
    let theirs = sides.1.into_iter().map(|region| Ok(region.into_inner()?.into_inner())).collect::<Result<Vec<_>>>()?;
    compare_results(race, sample, &ours, &theirs)
}

fn time_reads<S: Read + Write + Seek>(race: &Race, sample: &Sample, (ours, theirs): &mut Sides<S>) {
    let chunks = &sample.chunks;
    race.time(
        "fastanvil",
        sample.bytes,
        || chunks.iter().for_each(|chunk| drop(black_box(ours[chunk.region].read_bytes(chunk.position())))),
        || chunks.iter().for_each(|chunk| drop(black_box(theirs[chunk.region].read_chunk(chunk.x, chunk.z)))),
    );
}

/// With fastanvil's `files`, both sides sync after each round through the chunks.
fn time_rewrites<S: Read + Write + Seek>(
    race: &Race,
    sample: &Sample,
    (ours, theirs): &mut Sides<S>,
    files: Option<&[File]>,
) {
    race.time(
        "fastanvil",
        sample.bytes,
        || {
            for chunk in &sample.chunks {
                ours[chunk.region].write(chunk.position(), &*chunk.bytes, ChunkCompression::Zlib).unwrap();
            }
            ours.iter_mut().filter(|_| files.is_some()).for_each(|store| store.sync().unwrap());
        },
        || {
            for chunk in &sample.chunks {
                theirs[chunk.region].write_chunk(chunk.x, chunk.z, &chunk.bytes).unwrap();
            }
            files.into_iter().flatten().for_each(|file| file.sync_data().unwrap());
        },
    );
}

pub fn read(race: &Race, files: &[PathBuf]) -> Result<()> {
    let sample = &sample(race, files)?;
    with_memory(race, sample, |sides| time_reads(race, sample, sides))
}

pub fn read_files(race: &Race, files: &[PathBuf]) -> Result<()> {
    let sample = &sample(race, files)?;
    with_files(race, sample, |sides, _| time_reads(race, sample, sides))
}

pub fn rewrite(race: &Race, files: &[PathBuf]) -> Result<()> {
    let sample = &sample(race, files)?;
    with_memory(race, sample, |sides| time_rewrites(race, sample, sides, None))
}

pub fn rewrite_files(race: &Race, files: &[PathBuf]) -> Result<()> {
    let sample = &sample(race, files)?;
    with_files(race, sample, |sides, _| time_rewrites(race, sample, sides, None))
}

pub fn rewrite_synced(race: &Race, files: &[PathBuf]) -> Result<()> {
    let sample = &sample(race, files)?;
    with_files(race, sample, |sides, files| time_rewrites(race, sample, sides, Some(files)))
}

/// The same compressed bytes on both sides.
pub fn rewrite_stored(race: &Race, files: &[PathBuf]) -> Result<()> {
    let sample = &sample(race, files)?;
    let compress = |chunk: &Chunk| StoredChunk::compress(&*chunk.bytes, ChunkCompression::Zlib);
    let chunks = sample.chunks.iter().map(|chunk| Ok((chunk, compress(chunk)?))).collect::<Result<Vec<_>>>()?;
    with_files(race, sample, |(ours, theirs), _| {
        race.time(
            "fastanvil",
            sample.bytes,
            || {
                for (chunk, stored) in &chunks {
                    ours[chunk.region].write_stored(chunk.position(), stored).unwrap();
                }
            },
            || {
                for (Chunk { region, x, z, .. }, stored) in &chunks {
                    let scheme = fastanvil::CompressionScheme::Zlib;
                    theirs[*region].write_compressed_chunk(*x, *z, scheme, &stored.bytes).unwrap();
                }
            },
        );
    })
}
