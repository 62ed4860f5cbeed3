//! Containers of records: a file, or a region.
//!
//! A store lists its keys in batches, loads a record, and turns changed records into a [`Rewrite`],
//! which is staged and committed. It does not know what a job does with a record.

mod file;
mod input;
mod key;
pub mod region;
mod rewrite;

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use file::{FileStore, read_if_present};
pub use input::Input;
pub use key::RecordKey;
pub(crate) use key::Selection;
use region::{ChunkCompression, LoadedChunk, ReadAhead, Region};
pub(crate) use rewrite::{Committed, NewRecord, Rewrite, StagedStore, Target};

use crate::error::{Error, Result};
use crate::file::{DocumentRef, NbtReadOptions, Reader, read_limited};
use crate::limits::Limits;
use crate::save::Stamp;

/// A full region of ordinary chunks has no more.
const USUAL_BATCHES: usize = 64;

pub(crate) enum Store {
    File(FileStore),
    Region(Arc<Region>),
}

/// Some of the keys of a store, or of two that are joined: enough work to be worth a worker's while.
#[derive(Clone)]
pub(crate) struct Batch(Range<usize>);

/// The buffers of one thread.
pub(crate) struct Loader {
    pub reader: Reader,
    ahead: ReadAhead,
    /// The chunk of the last load, if it got as far as the stored bytes.
    pub last_chunk: Option<LoadedChunk>,
}

impl Loader {
    pub fn new(options: NbtReadOptions) -> Self {
        Self { reader: Reader::new(options), ahead: ReadAhead::default(), last_chunk: None }
    }

    /// Announces the keys that will be loaded next, in order. `None` lets go of the store.
    pub fn expect(&mut self, batch: Option<(&Store, &Batch)>) {
        match batch {
            Some((Store::Region(region), Batch(cells))) => self.ahead.expect(region, cells.clone()),
            _ => self.ahead.end(),
        }
    }
}

/// Tells from a record's decompressed bytes whether it can have what a job looks for.
pub(crate) type Sieve<'s> = &'s (dyn Fn(&[u8]) -> bool + Sync);

pub(crate) enum Loaded<'r> {
    Record(Record<'r>),
    /// A mod's file that is not NBT.
    Foreign,
    /// A sound record that the sieve rejected.
    Lacking,
}

#[derive(Clone, Copy)]
pub(crate) struct Record<'r> {
    pub document: DocumentRef<'r>,
    form: Form,
    lacks_checksum: bool,
}

/// What saving a record again must know of how it was stored.
#[derive(Clone, Copy)]
enum Form {
    File(Option<Stamp>),
    Chunk(ChunkCompression),
}

impl Record<'_> {
    /// What only lenient reading takes in the way that the record is stored.
    pub fn lenient_form(&self) -> Option<Error> {
        let cut = || Error::malformed("the chunk's NBT is whole, but its stream lacks the checksum");
        self.document.stray_bytes().or_else(|| self.lacks_checksum.then(cut))
    }
}

impl Store {
    pub fn open_region(input: &Input, selection: &Selection, limits: Limits) -> Result<Self> {
        let mut bytes = Vec::new();
        let region = match input.read_stream(|stream| read_limited(stream, 0, limits, &mut bytes)) {
            Some(read) => read.and_then(|()| Region::from_bytes(bytes))?,
            None if input.path.is_file() => Region::open(&input.path)?,
            // A pipe cannot be read at an offset.
            None => read_limited(File::open(&input.path)?, 0, limits, &mut bytes)
                .and_then(|()| Region::from_bytes(bytes))?,
        };
        if selection.takes_every_chunk() {
            region.prefetch();
        }
        Ok(Self::Region(Arc::new(region)))
    }

    /// For a job that asks for a region's own facts.
    pub fn as_region(&self) -> Option<&Arc<Region>> {
        if let Self::Region(region) = self { Some(region) } else { None }
    }

    /// At least one batch, which together have the selected keys of any of `stores`.
    pub fn batches(stores: &[Option<Self>], selection: &Selection) -> Vec<Batch> {
        let regions = || stores.iter().flatten().filter_map(Self::as_region);
        let sectors = |cell| regions().map(|region| region.sectors(cell)).max().unwrap_or(0);
        let mut batches = Vec::with_capacity(USUAL_BATCHES);
        let runs = match regions().next() {
            Some(_) => selection.cells(regions().find_map(|region| region.origin).unwrap_or_default()),
            None => Selection::default().cells(Default::default()),
        };
        batches.extend(runs.iter().flat_map(|run| region::batches(run.clone(), sectors)).map(Batch));
        batches.extend(batches.is_empty().then(|| Batch(runs.first().cloned().unwrap_or_default())));
        batches
    }

    /// The keys that this store has, in order.
    pub fn keys(&self, batch: &Batch) -> impl Iterator<Item = RecordKey> {
        let chunks = self
            .as_region()
            .into_iter()
            .flat_map(|region| region.cells(batch.0.clone()).map(|cell| RecordKey::Chunk(region.position(cell))));
        matches!(self, Self::File(_)).then_some(RecordKey::Whole).into_iter().chain(chunks)
    }

    pub fn has_any(&self, selection: &Selection) -> bool {
        let origin = self.as_region().and_then(|region| region.origin).unwrap_or_default();
        selection.cells(origin).into_iter().any(|run| self.keys(&Batch(run)).next().is_some())
    }

    /// Refuses a selection of one chunk that lies outside the first region of a join.
    pub fn check_covered(stores: &[Option<Self>], selection: &Selection) -> Result<()> {
        let region = stores.iter().flatten().find_map(Self::as_region);
        region.zip(selection.chunk).map_or(Ok(()), |(region, chunk)| region.cell(chunk).map(drop))
    }

    /// The records of two stores side by side. Chunks pair by their place in the region, so that a copy
    /// under any name will do, and a file pairs with the one chunk that was selected.
    pub fn join(stores: &[Option<Self>; 2], batch: &Batch) -> Vec<[Option<RecordKey>; 2]> {
        let has_file = stores.iter().flatten().any(|store| matches!(store, Self::File(_)));
        let key = |store: &Option<Self>, cell| match store.as_ref()? {
            Self::File(_) => Some(RecordKey::Whole),
            Self::Region(region) => (has_file || region.has(cell)).then(|| RecordKey::Chunk(region.position(cell))),
        };
        let cells = batch.0.clone().take(if has_file { 1 } else { usize::MAX });
        cells
            .map(|cell| stores.each_ref().map(|store| key(store, cell)))
            .filter(|keys| keys.iter().any(Option::is_some))
            .collect()
    }

    /// A sound record that `sieve` rejects need not be indexed.
    pub fn load<'r>(&self, key: &RecordKey, sieve: Option<Sieve<'_>>, loader: &'r mut Loader) -> Result<Loaded<'r>> {
        loader.last_chunk = None;
        let (region, cell) = match self {
            Self::File(file) => return file.load(&mut loader.reader),
            Self::Region(region) => (region, region.present_cell(key.chunk().unwrap_or_default())?),
        };
        let chunk = *loader.last_chunk.insert(region.load_ahead(cell, &mut loader.ahead, &mut loader.reader)?);
        let document = match sieve {
            Some(sieve) => region.unpack_if(chunk, sieve, &mut loader.reader)?,
            None => Some(region.unpack(chunk, &mut loader.reader)?),
        };
        let Some(document) = document else { return Ok(Loaded::Lacking) };
        let form = Form::Chunk(chunk.prefix.codec()?);
        Ok(Loaded::Record(Record { document, form, lacks_checksum: region.lacks_checksum(cell) }))
    }

    /// Reads the one document of a file, or one chunk, into a reader of the caller's.
    pub fn read_single<'r>(&self, key: &RecordKey, reader: &'r mut Reader) -> Result<DocumentRef<'r>> {
        match self {
            Self::Region(region) => reader.read_chunk(region, key.chunk().unwrap_or_default()),
            Self::File(file) => match file.load(reader)? {
                Loaded::Record(record) => Ok(record.document),
                _ => Err(Error::malformed("this is not NBT")),
            },
        }
    }

    /// The first `len` bytes of a record, unverified, where the store can give them more cheaply than all.
    pub fn peek<'r>(&self, key: &RecordKey, len: usize, loader: &'r mut Loader) -> Option<DocumentRef<'r>> {
        self.as_region()?.peek(key.chunk()?.cell(), len, &mut loader.ahead, &mut loader.reader)
    }

    /// A record's bytes as they are stored, with what tells how, unless they could not be read again.
    pub fn stored<'r>(&self, key: &RecordKey, loader: &'r mut Loader) -> Result<Option<(u8, &'r [u8])>> {
        let Loader { reader, ahead, .. } = loader;
        match self {
            Self::File(file) if file.was_named => Ok(None),
            Self::File(file) => file.fill(reader).map(|_| Some((0, reader.stored()))),
            Self::Region(region) => {
                let chunk = region.load_ahead(region.present_cell(key.chunk().unwrap_or_default())?, ahead, reader)?;
                Ok(Some((chunk.prefix.codec_id, chunk.stream(reader))))
            }
        }
    }
}
