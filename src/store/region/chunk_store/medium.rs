//! A stream that is read and written at offsets.

use std::io::{self, Read, Seek, SeekFrom, Write};

use crate::store::region::{DATA_SECTORS, SECTOR};

pub(super) type Shorten<S> = fn(&mut S, u64) -> io::Result<()>;

pub(super) struct Medium<S> {
    pub stream: S,
    pub len: u64,
    pub make_durable: Option<fn(&mut S) -> io::Result<()>>,
    pub shorten: Option<Shorten<S>>,
}

impl<S: Read + Write + Seek> Medium<S> {
    pub fn new(mut stream: S) -> io::Result<Self> {
        Ok(Self { len: stream.seek(SeekFrom::End(0))?, stream, make_durable: None, shorten: None })
    }

    /// The length in sectors, of which an empty stream has its header's.
    pub fn sectors(&self) -> usize {
        (self.len.div_ceil(SECTOR as u64) as usize).max(DATA_SECTORS.start)
    }

    pub fn read(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.stream.seek(SeekFrom::Start(offset))?;
        self.stream.read_exact(buffer)
    }

    /// The first `len` bytes, or all if there are fewer.
    pub fn start(&mut self, len: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.stream.rewind()?;
        (&mut self.stream).take(len).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn write(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.stream.seek(SeekFrom::Start(offset))?;
        self.stream.write_all(bytes)?;
        self.len = self.len.max(offset + bytes.len() as u64);
        Ok(())
    }

    pub fn sync(&mut self) -> io::Result<()> {
        self.stream.flush()?;
        self.make_durable.map_or(Ok(()), |sync| sync(&mut self.stream))
    }
}
