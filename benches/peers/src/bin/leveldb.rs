//! Times going through every pair of a Bedrock world, beside rusty-leveldb and the floor.
//!
//! `leveldb COPY/db`. Opening it with rusty-leveldb writes to it, so give it a copy.

use std::cell::RefCell;
use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use rusty_leveldb::{Compressor, CompressorList, DB, LdbIterator, Options};
use sirocco::Format;
use sirocco::inflate::Decoder;

const RAW_DEFLATE: u8 = 4;
const ROUNDS: usize = 15;

/// The same inflater as nbtkit's.
struct Deflate(RefCell<(Decoder, Vec<u8>)>);

impl Deflate {
    fn new() -> Self {
        Self(RefCell::new((Decoder::new(Format::Deflate), vec![0; 16 << 20])))
    }

    fn inflated<T>(&self, block: &[u8], take: impl FnOnce(&[u8]) -> T) -> T {
        let (inflater, buffer) = &mut *self.0.borrow_mut();
        let progress = inflater.decompress(block, buffer, true).expect("a sound block");
        assert!(progress.done, "a block is larger than the buffer");
        take(progress.output)
    }
}

impl Compressor for Deflate {
    fn encode(&self, block: Vec<u8>) -> rusty_leveldb::Result<Vec<u8>> {
        Ok(sirocco::compress(Format::Deflate, sirocco::deflate::Level::DEFAULT, &block))
    }

    fn decode(&self, block: Vec<u8>) -> rusty_leveldb::Result<Vec<u8>> {
        Ok(self.inflated(&block, <[u8]>::to_vec))
    }
}

fn number(bytes: &mut &[u8]) -> usize {
    let len = 1 + bytes.iter().take_while(|&&byte| byte >= 0x80).count();
    bytes.split_off(..len).unwrap().iter().rev().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7F))
}

/// Reads each table, and inflates its blocks.
fn floor(folder: &Path, deflate: &Deflate) -> usize {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let mut total = 0;
    for table in files.filter(|file| file.extension().is_some_and(|it| it == "ldb")).map(|file| fs::read(file).unwrap())
    {
        let block = |handle: &mut &[u8], take: &mut dyn FnMut(&[u8])| {
            let (offset, size) = (number(handle), number(handle));
            let stored = &table[offset..offset + size];
            if table[offset + size] == RAW_DEFLATE { deflate.inflated(stored, take) } else { take(stored) }
        };
        let (mut footer, mut index) = (&table[table.len() - 48..], Vec::new());
        let _filters = (number(&mut footer), number(&mut footer));
        block(&mut footer, &mut |bytes| index = bytes.to_vec());
        let restarts = u32::from_le_bytes(*index.last_chunk().unwrap()) as usize;
        let mut entries = &index[..index.len() - 4 * (restarts + 1)];
        while !entries.is_empty() {
            let [_shared, fresh, value] = [(); 3].map(|()| number(&mut entries));
            block(&mut &entries.split_off(..fresh + value).unwrap()[fresh..], &mut |bytes| total += bytes.len());
        }
    }
    total
}

fn ours(folder: &Path) -> usize {
    let mut total = 0;
    let add = |key: &[u8], value: &[u8]| {
        total += key.len() + value.len();
        Ok(())
    };
    nbtkit::bedrock::Database::open(folder).unwrap().try_for_each(add).unwrap();
    total
}

fn theirs(folder: &Path) -> usize {
    let mut compressors = CompressorList::default();
    compressors.set_with_id(RAW_DEFLATE, Deflate::new());
    let options = Options {
        compressor: RAW_DEFLATE,
        compressor_list: Rc::new(compressors),
        block_cache_capacity_bytes: 64 << 10,
        ..Options::default()
    };
    let mut database = DB::open(folder, options).unwrap();
    let mut pairs = database.new_iter().unwrap();
    std::iter::from_fn(|| pairs.next()).map(|(key, value)| key.len() + value.len()).sum()
}

fn main() {
    let folder = std::env::args_os().nth(1).expect("usage: leveldb COPY/db");
    let (folder, deflate) = (Path::new(&folder), Deflate::new());
    assert_eq!(theirs(folder), ours(folder));
    let jobs: [(&str, &dyn Fn() -> usize); 3] =
        [("floor", &|| floor(folder, &deflate)), ("nbtkit", &|| ours(folder)), ("rusty-leveldb", &|| theirs(folder))];
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..ROUNDS {
        for ((_, job), times) in jobs.iter().zip(&mut times) {
            let start = Instant::now();
            black_box(job());
            times.push(start.elapsed());
        }
    }
    for ((name, _), times) in jobs.iter().zip(&mut times) {
        times.sort();
        println!("{name}\t{:.1} ms", times[ROUNDS / 2].as_secs_f64() * 1000.0);
    }
}
