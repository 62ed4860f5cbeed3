//! Reads at an offset, so that threads share one handle. A memory map would be unsound beside a
//! running server.

use std::fs::File;
use std::io;

pub(crate) enum Storage {
    /// With its length when it was opened.
    File(File, u64),
    Bytes(Vec<u8>),
}

impl Storage {
    pub fn len(&self) -> u64 {
        match self {
            Self::File(_, len) => *len,
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }

    /// The length now, which a running server may have changed.
    pub fn current_len(&self) -> io::Result<u64> {
        if let Self::File(file, _) = self { Ok(file.metadata()?.len()) } else { Ok(self.len()) }
    }

    /// The range must lie within `len`.
    pub fn read(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        match self {
            Self::File(file, _) => read_exact_at(file, buffer, offset),
            Self::Bytes(bytes) => {
                buffer.copy_from_slice(&bytes[offset as usize..][..buffer.len()]);
                Ok(())
            }
        }
    }

    /// Only a hint, and only where the system takes one.
    pub fn prefetch(&self) {
        #[cfg(target_os = "linux")]
        if let Self::File(file, _) = self {
            let _ = rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::WillNeed);
        }
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => filled += read,
        }
    }
    Ok(())
}

#[cfg(not(any(unix, windows)))]
fn read_exact_at(_: &File, _: &mut [u8], _: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
