//! Containers of records: a file, a region, or a Bedrock world's database. Any of them may lie in a zip.
//!
//! A store lists its keys in batches, loads a record, and turns changed records into a [`Rewrite`],
//! which is staged and committed. It does not know what a job does with a record.

mod archive;
mod file;
mod input;
mod join;
mod key;
pub mod leveldb;
pub mod region;
mod rewrite;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use file::{FileStore, read_if_present};
pub use input::Input;
pub(crate) use input::Stat;
pub use key::RecordKey;
pub(crate) use key::{Selection, Wanted};
use leveldb::{Database, KeyRange, RecordCursor, Records};
use region::{ChunkCompression, LoadedChunk, ReadAhead, Region};
pub(crate) use rewrite::{Committed, NewRecord, Rewrite, StagedStore, Target};

use crate::error::{Error, Result};
use crate::file::{DocumentRef, NbtReadOptions, Reader, read_limited};
use crate::game::bedrock::Content;
use crate::game::blocks::SubChunk;
use crate::limits::Limits;
use crate::save::Stamp;

/// A full region of ordinary chunks has no more.
const USUAL_BATCHES: usize = 64;

pub(crate) enum Store {
    File(FileStore),
    Region(Arc<Region>),
    Database(Arc<Records>),
}

/// Some of the keys of a store, or of two that are joined: enough work to be worth a worker's while.
#[derive(Clone)]
pub(crate) enum Batch {
    Cells(Range<usize>),
    Keys(Box<KeyRange>),
}

impl Batch {
    fn cells(&self) -> Range<usize> {
        if let Self::Cells(cells) = self { cells.clone() } else { 0..0 }
    }
}

/// The buffers of one thread.
pub(crate) struct Loader {
    pub reader: Reader,
    ahead: ReadAhead,
    cursor: RecordCursor,
    /// The chunk of the last load, if it got as far as the stored bytes.
    pub last_chunk: Option<LoadedChunk>,
    pub passed: Passed,
}

/// How many keys of each kind a loader has gone through.
#[derive(Default)]
pub(crate) struct Passed {
    pub chunks: u64,
    pub files: u64,
    pub records: u64,
}

impl Loader {
    pub fn new(options: NbtReadOptions) -> Self {
        Self {
            reader: Reader::new(options),
            ahead: ReadAhead::default(),
            cursor: RecordCursor::default(),
            last_chunk: None,
            passed: Passed::default(),
        }
    }

    /// Announces the keys that will be loaded next, in order. `None` lets go of the store.
    pub fn expect(&mut self, batch: Option<(&Store, &Batch)>) {
        match batch {
            Some((Store::Region(region), batch)) => self.ahead.expect(region, batch.cells()),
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
    /// A sound record that the sieve rejected, or that has no NBT.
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
    Value,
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
        let mut region = if input.is_on_disk() && input.path.is_file() {
            Region::open(&input.path)?
        } else {
            // A stream cannot be read at an offset.
            let mut bytes = Vec::new();
            input.read(|stream, size| read_limited(stream, size, limits, &mut bytes))?;
            Region::from_bytes(bytes)?
        };
        if input.is_in_archive() {
            region = region.named(&input.path);
            region.member = Some(input.clone());
        }
        if selection.takes_every_chunk() {
            region.prefetch();
        }
        Ok(Self::Region(Arc::new(region)))
    }

    pub fn open_database(folder: &Input, selection: Selection, limits: Limits) -> Result<Self> {
        Ok(Self::Database(Records::new(Database::open_in(folder.clone(), limits)?, selection).into()))
    }

    pub fn as_database(&self) -> Option<&Arc<Records>> {
        if let Self::Database(records) = self { Some(records) } else { None }
    }

    /// For a job that asks for a region's own facts.
    pub fn as_region(&self) -> Option<&Arc<Region>> {
        if let Self::Region(region) = self { Some(region) } else { None }
    }

    /// At least one batch, which together have the selected keys of any of `stores`.
    pub fn batches(stores: &[Option<Self>], selection: &Selection) -> Vec<Batch> {
        if let Some(records) = stores.iter().flatten().find_map(Self::as_database) {
            return records.batches().into_iter().map(|range| Batch::Keys(range.into())).collect();
        }
        let regions = || stores.iter().flatten().filter_map(Self::as_region);
        let sectors = |cell| regions().map(|region| region.sectors(cell)).max().unwrap_or(0);
        let mut batches = Vec::with_capacity(USUAL_BATCHES);
        let runs = match regions().next() {
            Some(_) => selection.cells(regions().find_map(|region| region.origin).unwrap_or_default()),
            None => Selection::default().cells(Default::default()),
        };
        batches.extend(runs.iter().flat_map(|run| region::batches(run.clone(), sectors)).map(Batch::Cells));
        batches.extend(batches.is_empty().then(|| Batch::Cells(runs.first().cloned().unwrap_or_default())));
        batches
    }

    /// Calls `each` with the keys of a batch, in order, and with any damage that hides some. Only the
    /// current key can be loaded.
    pub fn each_key(
        &self,
        batch: &Batch,
        loader: &mut Loader,
        mut each: impl FnMut(Result<RecordKey>, &mut Loader) -> Result<()>,
    ) -> Result<()> {
        let mut each = |key: Result<RecordKey>, loader: &mut Loader| {
            let Passed { chunks, files, records } = &mut loader.passed;
            *match self {
                Self::File(_) => files,
                Self::Region(_) => chunks,
                Self::Database(_) => records,
            } += u64::from(key.is_ok());
            each(key, loader)
        };
        match (self, batch) {
            (Self::Database(records), Batch::Keys(range)) => {
                records.seek(&mut loader.cursor, range);
                while let Some(key) = records.advance(&mut loader.cursor).transpose() {
                    each(key.map(RecordKey::Database), loader)?;
                }
                Ok(())
            }
            (Self::Region(region), _) => region
                .cells(batch.cells())
                .try_for_each(|cell| each(Ok(RecordKey::Chunk(region.position(cell))), loader)),
            _ => each(Ok(RecordKey::Whole), loader),
        }
    }

    /// Calls `each` with every selected key, outside a walk. Damage is passed over.
    pub fn survey(self, selection: &Selection, mut each: impl FnMut(RecordKey)) {
        let (stores, mut loader) = ([Some(self)], Loader::new(NbtReadOptions::any()));
        for (store, batch) in stores.iter().flatten().cycle().zip(Self::batches(&stores, selection)) {
            let _ = store.each_key(&batch, &mut loader, |key, _| {
                key.into_iter().for_each(&mut each);
                Ok(())
            });
        }
    }

    /// A sound record that `sieve` rejects need not be indexed.
    pub fn load<'r>(&'r self, key: &RecordKey, sieve: Option<Sieve<'_>>, loader: &'r mut Loader) -> Result<Loaded<'r>> {
        loader.last_chunk = None;
        let (region, cell) = match self {
            Self::File(file) => return file.load(&mut loader.reader),
            Self::Database(records) => {
                return load_value(key, records.value(&loader.cursor), sieve, &mut loader.reader);
            }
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
            Self::Database(records) => {
                let mut cursor = RecordCursor::default();
                for range in records.batches() {
                    records.seek(&mut cursor, &range);
                    if let Some(key) = records.advance(&mut cursor)? {
                        reader.fill(records.value(&cursor), 0)?;
                        return reader.index_stored_roots().map_err(|error| RecordKey::Database(key).blame(error));
                    }
                }
                Err(Error::invalid("the database has no NBT under that key"))
            }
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
    pub fn stored<'r>(&'r self, key: &RecordKey, loader: &'r mut Loader) -> Result<Option<(u8, &'r [u8])>> {
        let Loader { reader, ahead, cursor, .. } = loader;
        match self {
            Self::Database(records) => Ok(Some((0, records.value(cursor)))),
            Self::File(file) if file.was_named => Ok(None),
            Self::File(file) => file.fill(reader).map(|_| Some((0, reader.stored()))),
            Self::Region(region) => {
                let chunk = region.load_ahead(region.present_cell(key.chunk().unwrap_or_default())?, ahead, reader)?;
                Ok(Some((chunk.prefix.codec_id, chunk.stream(reader))))
            }
        }
    }
}

/// Of a sub-chunk, the document is the palette.
fn load_value<'r>(
    key: &RecordKey,
    value: &'r [u8],
    sieve: Option<Sieve<'_>>,
    reader: &'r mut Reader,
) -> Result<Loaded<'r>> {
    let (start, count) = match key.in_database().map(|key| key.content()) {
        Some(Content::Roots) if sieve.is_none_or(|sieve| sieve(value)) => (0, None),
        Some(Content::Blocks) if key.in_database().is_some_and(|key| key.origin().is_none()) => {
            return Err(crate::game::blocks::unknown_blocks());
        }
        Some(Content::Blocks) => match SubChunk::read(value)? {
            Some(SubChunk { palette: (start, count), .. }) => (start, Some(count)),
            None => return Ok(Loaded::Lacking),
        },
        _ => return Ok(Loaded::Lacking),
    };
    Ok(Loaded::Record(Record {
        document: reader.index_roots(value, start, count)?,
        form: Form::Value,
        lacks_checksum: false,
    }))
}
