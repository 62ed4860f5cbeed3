//! Where a store's bytes come from.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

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
