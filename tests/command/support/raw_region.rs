//! Builds and takes apart region files without the library, so that tests do not trust it.

use std::io::Write;

use flate2::write::{GzEncoder, ZlibEncoder};

pub const SECTOR: usize = 4096;
pub const GZIP: u8 = 1;
pub const ZLIB: u8 = 2;
pub const PLAIN: u8 = 3;

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[derive(Clone)]
pub struct RawRegion(pub Vec<u8>);

#[derive(Debug, PartialEq)]
pub struct RawChunk {
    pub codec: u8,
    pub stream: Vec<u8>,
    pub timestamp: u32,
}

impl RawRegion {
    pub fn new() -> Self {
        Self(vec![0; 2 * SECTOR])
    }

    /// Appends a chunk's stream as it is.
    pub fn with_stream(mut self, slot: usize, codec: u8, stream: &[u8]) -> Self {
        let first = self.0.len() / SECTOR;
        self.0.extend((stream.len() as u32 + 1).to_be_bytes());
        self.0.push(codec);
        self.0.extend(stream);
        self.0.resize(self.0.len().next_multiple_of(SECTOR), 0);
        let count = self.0.len() / SECTOR - first;
        self.with_place(slot, first, count.min(255)).with_timestamp(slot, 1000 + slot as u32)
    }

    pub fn with(self, slot: usize, nbt: &[u8]) -> Self {
        self.with_stream(slot, ZLIB, &zlib(nbt))
    }

    pub fn with_place(self, slot: usize, first: usize, count: usize) -> Self {
        self.with_word(4 * slot, (first << 8 | count) as u32)
    }

    pub fn with_timestamp(self, slot: usize, timestamp: u32) -> Self {
        self.with_word(SECTOR + 4 * slot, timestamp)
    }

    pub fn with_length(self, slot: usize, length: usize) -> Self {
        let start = self.start(slot);
        self.with_word(start, length as u32)
    }

    /// Flips the stream's last byte, which is in the checksum of zlib.
    pub fn with_bad_checksum(mut self, slot: usize) -> Self {
        let last = self.start(slot) + 4 + self.chunk(slot).stream.len();
        self.0[last] ^= 0xFF;
        self
    }

    fn with_word(mut self, at: usize, word: u32) -> Self {
        self.0[at..at + 4].copy_from_slice(&word.to_be_bytes());
        self
    }

    fn word(&self, at: usize) -> usize {
        u32::from_be_bytes(self.0[at..at + 4].try_into().unwrap()) as usize
    }

    /// The first sector and the count.
    pub fn place(&self, slot: usize) -> (usize, usize) {
        (self.word(4 * slot) >> 8, self.word(4 * slot) & 0xFF)
    }

    fn start(&self, slot: usize) -> usize {
        self.place(slot).0 * SECTOR
    }

    pub fn slots(&self) -> Vec<usize> {
        (0..1024).filter(|&slot| !self.0.is_empty() && self.place(slot) != (0, 0)).collect()
    }

    pub fn chunk(&self, slot: usize) -> RawChunk {
        let start = self.start(slot);
        RawChunk {
            codec: self.0[start + 4],
            stream: self.0[start + 5..start + 4 + self.word(start)].to_vec(),
            timestamp: self.word(SECTOR + 4 * slot) as u32,
        }
    }

    /// Padded, with true sector counts, and without gaps or overlaps.
    #[track_caller]
    pub fn assert_strict(&self) {
        let mut slots = self.slots();
        slots.sort_by_key(|&slot| self.place(slot));
        let mut next = 2;
        for slot in slots {
            let needed = (5 + self.chunk(slot).stream.len()).div_ceil(SECTOR);
            assert_eq!(self.place(slot), (next, needed.min(255)), "slot {slot}");
            next += needed;
        }
        assert_eq!(self.0.len(), next * SECTOR);
    }
}

impl AsRef<[u8]> for RawRegion {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
