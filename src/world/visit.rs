//! From a batch to its records, and from a record to the roots that a job visits.

use std::cell::{OnceCell, RefCell};
use std::fmt;

use super::engine::Part;
use super::event::Message;
use super::source::Source;
use super::{Event, Location, Note, Output, Position};
use crate::error::Result;
use crate::file::DocumentRef;
use crate::game::blocks::{Blocks, Layer, unknown_blocks};
use crate::game::chunk::is_beside_terrain;
use crate::game::holders::Holders;
use crate::game::palette::is_in_palette;
use crate::game::position::ChunkPos;
use crate::game::schematic::is_schematic;
use crate::path::Found;
use crate::store::{Loaded, Loader, Record, RecordKey, Selection};
use crate::view::NbtRef;

/// One chunk, or one root of a file, as a walk reaches it.
pub struct Visit<'a> {
    pub(super) source: &'a Source,
    key: &'a RecordKey,
    root_number: Option<usize>,
    document: DocumentRef<'a>,
    root: NbtRef<'a>,
    holders: RefCell<Holders>,
    is_structure: OnceCell<bool>,
}

impl fmt::Debug for Visit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Visit").field(&self.location()).finish()
    }
}

impl<'a> Visit<'a> {
    pub(super) fn of_roots(
        source: &'a Source,
        key: &'a RecordKey,
        document: DocumentRef<'a>,
    ) -> impl Iterator<Item = Self> {
        // A sub-chunk is one thing, though each entry of its palette is a root.
        let most = if key.is_document() { usize::MAX } else { 1 };
        let has_several = document.roots().take(most).nth(1).is_some();
        document.roots().take(most).enumerate().map(move |(number, (_, root))| {
            let (holders, is_structure) = Default::default();
            Self { source, key, root_number: has_several.then_some(number), document, root, holders, is_structure }
        })
    }

    /// The root tag.
    pub fn root(&self) -> NbtRef<'a> {
        self.root
    }

    /// The chunk, or the whole file that the root is in.
    pub fn document(&self) -> DocumentRef<'a> {
        self.document
    }

    /// The chunk's coordinates, if this is one.
    pub fn chunk(&self) -> Option<ChunkPos> {
        self.key.chunk()
    }

    /// Which record of its file this is.
    pub fn key(&self) -> &'a RecordKey {
        self.key
    }

    /// The file, with the chunk or the root's number.
    pub fn location(&self) -> Location {
        Location { root: self.root_number, ..Location::of(&self.source.path, self.key.clone()) }
    }

    /// The dimension of a database's record, or that the file's folder stands for; the overworld if it stands for none.
    pub fn dimension(&self) -> &'a str {
        self.key.in_database().and_then(|key| key.dimension()).unwrap_or_else(|| &self.source.whereabouts().dimension)
    }

    /// Whether a result lies in a palette, where it stands for any number of blocks or biomes.
    pub fn is_in_palette(&self, found: &Found<'_, 'a, NbtRef<'a>>) -> bool {
        is_in_palette(found)
    }

    /// The blocks or the biomes of terrain or of a schematic. `None` for a document that is not meant to
    /// have any, such as a chunk of entities.
    pub fn blocks(&self, layer: Layer) -> Result<Option<Blocks<'a>>> {
        if let Some(key) = self.key.in_database() {
            let origin = key.origin().filter(|_| layer == Layer::Blocks);
            return origin
                .map(|origin| {
                    Blocks::of_sub_chunk(self.document.indexed.bytes, self.root, self.document.roots(), origin)
                })
                .transpose();
        }
        let is_due = || {
            if self.chunk().is_some() {
                !is_beside_terrain(self.root)
            } else {
                is_schematic(&self.source.path, self.root)
            }
        };
        let placed = self.chunk().filter(|_| self.source.has_origin());
        match Blocks::find(self.root, layer, placed)? {
            None if is_due() => Err(unknown_blocks()),
            found => Ok(found),
        }
    }

    /// Where the nearest block entity, entity or player around a result is. Nothing in a
    /// structure or a schematic has a position.
    pub fn position<'f>(&self, found: &Found<'_, 'f, NbtRef<'f>>) -> Option<Position> {
        let (block, named) = self.holders.borrow_mut().nearest(found)?;
        if self.chunk().is_none() && *self.is_structure.get_or_init(|| is_schematic(&self.source.path, self.root)) {
            return None;
        }
        // In a chunk the folder decides; old entities carry numbers that mods give other meanings.
        let dimension = named.filter(|_| self.chunk().is_none()).unwrap_or_else(|| self.dimension().to_owned());
        Some(Position { dimension, block })
    }

    /// Whether a result lies in the selected area and dimension. One without a position goes by its record.
    #[inline]
    pub(super) fn is_selected<'f>(&self, selection: &Selection, found: &Found<'_, 'f, NbtRef<'f>>) -> bool {
        if selection.area.is_none() && (selection.dimension.is_none() || self.chunk().is_some()) {
            return true;
        }
        match self.position(found) {
            Some(Position { dimension, block }) => {
                selection.takes_dimension(&dimension) && selection.area.is_none_or(|area| area.contains(block))
            }
            None => self.chunk().is_some() || (selection.area.is_none() && selection.takes_dimension(self.dimension())),
        }
    }
}

impl Part<'_> {
    /// Runs `work` on each record. An error costs that record only.
    pub fn each_key<'o, 'p, T>(
        &self,
        loader: &mut Loader,
        out: &mut Output<'o, 'p, T>,
        mut work: impl FnMut(&RecordKey, &mut Loader, &mut Output<'o, 'p, T>) -> Result<()>,
    ) -> Result<()> {
        self.store.each_key(self.batch, loader, |key, loader| match key {
            Ok(key) => {
                let outcome = work(&key, loader, out);
                out.report(outcome, || Location::of(&self.source.path, key))
            }
            Err(damage) => out.event(Event::Failed(damage)),
        })
    }

    /// Loads a record, with the notes that this can give.
    pub fn read<'r, T>(
        &'r self,
        key: &RecordKey,
        loader: &'r mut Loader,
        out: &mut Output<'_, '_, T>,
    ) -> Result<Option<Record<'r>>> {
        self.noted(key, self.store.load(key, None, loader)?, out)
    }

    pub fn noted<'r, T>(
        &self,
        key: &RecordKey,
        loaded: Loaded<'r>,
        out: &mut Output<'_, '_, T>,
    ) -> Result<Option<Record<'r>>> {
        let path = &self.source.path;
        match loaded {
            Loaded::Lacking => Ok(None),
            Loaded::Foreign => out.event(Event::Note(Note::NotNbt(path.to_path_buf()))).map(|()| None),
            Loaded::Record(record) => {
                if let Some(form) = record.lenient_form() {
                    out.0.push(
                        Message::NoteOnce(Note::LenientForm(Location::of(path, key.clone()), form.cause())),
                        256,
                    )?;
                }
                Ok(Some(record))
            }
        }
    }

    /// Calls `visit` with each root of a record. An error costs that root only.
    pub fn each_root<T>(
        &self,
        key: &RecordKey,
        document: DocumentRef<'_>,
        out: &mut Output<'_, '_, T>,
        mut visit: impl FnMut(&Visit<'_>, &mut Output<'_, '_, T>) -> Result<()>,
    ) -> Result<()> {
        Visit::of_roots(self.source, key, document).try_for_each(|root| {
            let outcome = visit(&root, out);
            out.report(outcome, || root.location())
        })
    }
}
