//! A stream that is read and written at offsets.

use std::io::{self, Read, Seek, SeekFrom, Write};

pub(super) struct Medium<S> {
    pub stream: S,
    pub len: u64,
    pub make_durable: fn(&mut S) -> io::Result<()>,
}

impl<S: Read + Write + Seek> Medium<S> {
    pub fn new(mut stream: S) -> io::Result<Self> {
        Ok(Self { len: stream.seek(SeekFrom::End(0))?, stream, make_durable: |_| Ok(()) })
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
        (self.make_durable)(&mut self.stream)
    }
}
