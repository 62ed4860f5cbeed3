//! The document that owns its bytes and its index.

use std::fmt;
use std::path::Path;

use super::{DocumentRef, Frame, NbtReadOptions, with_reader};
use crate::error::Result;
use crate::index::{Indexed, Slot};
use crate::view::NbtRef;

self_cell::self_cell!(
    struct Held {
        owner: (Vec<u8>, Vec<Slot>),
        #[covariant]
        dependent: Indexed,
    }
);

/// A document that can be returned, cached or sent to a thread, and still hands out views.
///
/// To read many documents one after another, a [`Reader`](crate::Reader) saves the copy that this makes.
///
/// ```
/// let document = nbtkit::Document::read(b"{count: 3}", &nbtkit::NbtReadOptions::any())?;
/// let count = std::thread::spawn(move || document.root()?.as_compound().unwrap().get_int("count"));
/// assert_eq!(count.join().unwrap()?, 3);
/// # Ok::<(), nbtkit::Error>(())
/// ```
pub struct Document {
    held: Held,
    frame: Frame,
}

impl Document {
    /// Reads a file's bytes.
    pub fn read(bytes: &[u8], options: &NbtReadOptions) -> Result<Self> {
        with_reader(options, |reader| reader.read(bytes).map(Self::from))
    }

    /// Reads a file.
    pub fn open(path: impl AsRef<Path>, options: &NbtReadOptions) -> Result<Self> {
        with_reader(options, |reader| reader.read_file(path).map(Self::from))
    }

    /// The borrowed form, which has the rest of the methods.
    pub fn view(&self) -> DocumentRef<'_> {
        DocumentRef::new(self.held.borrow_dependent(), &self.frame)
    }

    /// See [`DocumentRef::root`].
    pub fn root(&self) -> Result<NbtRef<'_>> {
        self.view().root()
    }
}

impl From<DocumentRef<'_>> for Document {
    fn from(document: DocumentRef<'_>) -> Self {
        let Indexed { bytes, slots, encoding, charset, limits } = document.own();
        let held = Held::new((bytes.to_vec(), slots.to_vec()), |(bytes, slots)| Indexed {
            bytes,
            slots,
            encoding,
            charset,
            limits,
        });
        Self { held, frame: *document.frame }
    }
}

impl Clone for Document {
    fn clone(&self) -> Self {
        self.view().into()
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
