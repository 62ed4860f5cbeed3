//! A stream that is read and written at offsets.

use std::io::{self, Read, Seek, SeekFrom, Write};

use crate::store::region::{DATA_SECTORS, SECTOR};

pub(super) type Shorten<S> = fn(&mut S, u64) -> io::Result<()>;

pub(super) struct Medium<S> {
    pub stream: S,
    pub len: u64,
    pub make_durable: Option<fn(&mut S) -> io::Result<()>>,
    pub shorten: Option<Shorten<S>>,
    /// Whether a write has shown that the stream does not only append.
    writes_in_place: bool,
}

impl<S: Read + Write + Seek> Medium<S> {
    pub fn new(mut stream: S) -> io::Result<Self> {
        let len = stream.seek(SeekFrom::End(0))?;
        Ok(Self { stream, len, make_durable: None, shorten: None, writes_in_place: false })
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
        let end = offset + bytes.len() as u64;
        if !self.writes_in_place && offset != self.len {
            let reached = self.stream.stream_position()?;
            if reached != end {
                self.len = self.len.max(reached);
                return Err(io::Error::other("the stream does not write where it is told; open it without `append`"));
            }
            self.writes_in_place = true;
        }
        self.len = self.len.max(end);
        Ok(())
    }

    pub fn sync(&mut self) -> io::Result<()> {
        self.stream.flush()?;
        self.make_durable.map_or(Ok(()), |sync| sync(&mut self.stream))
    }
}
