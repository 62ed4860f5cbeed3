//! Where a store's bytes come from.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use super::archive::Archive;
use crate::error::{Error, InFile, Result};
use crate::file::read_limited;
use crate::game::files::is_archive;
use crate::limits::Limits;
use crate::text::glob_matches;

/// A file, a folder or a stream for a [`Walk`](crate::world::Walk).
///
/// ```
/// use nbtkit::world::{Input, Walk};
///
/// let walk = Walk::of([Input::stream("upload", &b"{a:1}"[..])]);
/// let mut reader = nbtkit::Reader::default();
/// assert_eq!(walk.read_single(&mut reader)?.root()?.to_string(), "{a:1}");
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone)]
pub struct Input {
    pub(crate) path: Arc<Path>,
    medium: Medium,
}

#[derive(Clone)]
enum Medium {
    Disk,
    Stream(Arc<Mutex<dyn Read + Send>>),
    Archive(Arc<Archive>),
}

/// A name in a folder.
pub(crate) struct Child {
    pub name: OsString,
    pub is_link: bool,
    pub is_file: bool,
}

/// What a path leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stat {
    Folder,
    /// With its size.
    File(u64),
    /// A pipe or a device.
    Other,
}

impl Input {
    /// A file, a folder, or a zip such as a `.mcworld`, which is read like its folder.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().into(), medium: Medium::Disk }
    }

    /// The paths that fit a pattern, in order, for systems whose shells do not expand one. In each name `*`
    /// stands for any text, and case is ignored. A pattern that nothing fits stands for itself.
    pub fn matching(pattern: impl AsRef<Path>) -> Vec<Self> {
        let mut paths = vec![PathBuf::new()];
        for part in pattern.as_ref().components() {
            let wanted = part.as_os_str().to_string_lossy().to_lowercase();
            if !wanted.contains('*') {
                paths.iter_mut().for_each(|path| path.push(part));
                continue;
            }
            let children = |folder: &PathBuf| {
                let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
                let names = entries.map(|entry| entry.file_name());
                let fitting = names.filter(|name| glob_matches(&wanted, &name.to_string_lossy().to_lowercase()));
                Vec::from_iter(fitting.map(|name| folder.join(name)))
            };
            paths = paths.iter().flat_map(children).collect();
        }
        paths.retain(|path| path.symlink_metadata().is_ok());
        paths.sort();
        if paths.is_empty() { vec![Self::path(pattern)] } else { paths.into_iter().map(Self::path).collect() }
    }

    /// A stream, such as standard input, which the first job reads to its end. Locations call it `name`.
    pub fn stream(name: impl AsRef<Path>, stream: impl Read + Send + 'static) -> Self {
        Self { medium: Medium::Stream(Arc::new(Mutex::new(stream))), ..Self::path(name) }
    }

    pub(crate) fn is_stream(&self) -> bool {
        matches!(self.medium, Medium::Stream(_))
    }

    pub(crate) fn is_in_archive(&self) -> bool {
        matches!(self.medium, Medium::Archive(_))
    }

    /// For an archive, the folder inside it.
    pub(crate) fn entered(&self) -> Result<Self> {
        if !matches!(self.medium, Medium::Disk) || !is_archive(&self.path) || !self.path.is_file() {
            return Ok(self.clone());
        }
        let archive = Archive::open(&self.path).in_file(&self.path)?;
        Ok(Self { path: archive.top.as_path().into(), medium: Medium::Archive(archive.into()) })
    }

    /// Another path on the same disk or in the same archive.
    pub(crate) fn at(&self, path: &Path) -> Self {
        Self { path: path.into(), medium: self.medium.clone() }
    }

    pub(crate) fn child(&self, name: impl AsRef<Path>) -> Self {
        self.at(&self.path.join(name))
    }

    pub(crate) fn children(&self) -> io::Result<Vec<Child>> {
        let Medium::Archive(archive) = &self.medium else {
            let child = |entry: fs::DirEntry| {
                entry.file_type().map(|kind| Child {
                    name: entry.file_name(),
                    is_link: kind.is_symlink(),
                    is_file: kind.is_file(),
                })
            };
            return fs::read_dir(&self.path)?.map(|entry| entry.and_then(child)).collect();
        };
        let child = |name: &OsString| Child {
            name: name.clone(),
            is_link: false,
            is_file: archive.size_of(&self.path.join(name)).is_some(),
        };
        Ok(archive.names_in(&self.path).ok_or(io::ErrorKind::NotFound)?.iter().map(child).collect())
    }

    pub(crate) fn stat(&self) -> io::Result<Stat> {
        if let Medium::Archive(archive) = &self.medium {
            let folder = || archive.names_in(&self.path).map(|_| Stat::Folder);
            return Ok(archive.size_of(&self.path).map(Stat::File).or_else(folder).ok_or(io::ErrorKind::NotFound)?);
        }
        let metadata = fs::metadata(&self.path)?;
        Ok(if metadata.is_dir() {
            Stat::Folder
        } else if metadata.is_file() {
            Stat::File(metadata.len())
        } else {
            Stat::Other
        })
    }

    /// The one path that all links to it share.
    pub(crate) fn real_path(&self) -> io::Result<PathBuf> {
        if self.is_in_archive() { Ok(crate::save::absolute(&self.path)) } else { crate::save::canonical(&self.path) }
    }

    pub(super) fn is_on_disk(&self) -> bool {
        matches!(self.medium, Medium::Disk)
    }

    /// Gives `read` the bytes as a stream, and their number or 0.
    pub(crate) fn read<T>(&self, read: impl FnOnce(&mut dyn Read, u64) -> Result<T>) -> Result<T> {
        match &self.medium {
            Medium::Stream(stream) => read(&mut *stream.lock().unwrap_or_else(PoisonError::into_inner), 0),
            Medium::Archive(archive) => archive.read(&self.path, read),
            Medium::Disk => {
                let mut file = File::open(&self.path)?;
                let size = file.metadata()?.len();
                read(&mut file, size)
            }
        }
    }

    /// As `read`, for a file that nobody named: opening a pipe would wait for its writer.
    pub(super) fn read_regular<T>(&self, read: impl FnOnce(&mut dyn Read, u64) -> Result<T>) -> Result<T> {
        if matches!(self.stat()?, Stat::File(_)) {
            self.read(read)
        } else {
            Err(Error::invalid("it is not a regular file"))
        }
    }

    pub(super) fn read_all(&self, limits: Limits) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_regular(|stream, size| read_limited(stream, size, limits, &mut bytes)).map(|()| bytes)
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple(if self.is_stream() { "Stream" } else { "Path" }).field(&self.path).finish()
    }
}
