//! Where a store's bytes come from.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, fs};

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
    stream: Option<Arc<Mutex<dyn Read + Send>>>,
}

impl Input {
    /// A file or a folder.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().into(), stream: None }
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
        Self { stream: Some(Arc::new(Mutex::new(stream))), ..Self::path(name) }
    }

    pub(crate) fn is_stream(&self) -> bool {
        self.stream.is_some()
    }

    pub(super) fn read_stream<T>(&self, read: impl FnOnce(&mut dyn Read) -> T) -> Option<T> {
        Some(read(&mut *self.stream.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple(if self.is_stream() { "Stream" } else { "Path" }).field(&self.path).finish()
    }
}
