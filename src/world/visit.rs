//! From a walk's parts to its documents, and the plain scan over them.

use std::cell::{OnceCell, RefCell};
use std::io;

use super::event::Message;
use super::listing::{Entry, Source};
use super::place::Holders;
use super::walk::{Part, not_a_region};
use super::{Event, InputFormat, Location, Output, Position, Walk};
use crate::compress::Compression;
use crate::error::{Error, InFile, Result};
use crate::file::{DocumentRef, Expect, Reader, starts_like_nbt};
use crate::game::files::{SCHEMATIC_EXTENSIONS, is_games_own, is_saved_data_file};
use crate::memory;
use crate::path::Found;
use crate::region::{ChunkPos, Region};
use crate::save::{Stamp, absolute};
use crate::view::NbtRef;

/// One chunk, or one root of a file, as a walk reaches it.
pub struct Visit<'a> {
    pub(super) source: &'a Source,
    chunk: Option<ChunkPos>,
    root_number: Option<usize>,
    document: DocumentRef<'a>,
    root: NbtRef<'a>,
    holders: RefCell<Holders>,
    is_structure: OnceCell<bool>,
}

impl<'a> Visit<'a> {
    fn new(source: &'a Source, document: DocumentRef<'a>, root: NbtRef<'a>) -> Self {
        let (holders, is_structure) = Default::default();
        Self { source, chunk: None, root_number: None, document, root, holders, is_structure }
    }

    pub(super) fn of_chunk(
        source: &'a Source,
        region: &Region,
        slot: usize,
        document: DocumentRef<'a>,
    ) -> Result<Self> {
        Ok(Self { chunk: Some(region.position(slot)), ..Self::new(source, document, document.root()?) })
    }

    pub(super) fn of_roots(source: &'a Source, document: DocumentRef<'a>) -> impl Iterator<Item = Self> {
        let has_several = document.roots().nth(1).is_some();
        let visit = move |(number, (_, root))| Self {
            root_number: has_several.then_some(number),
            ..Self::new(source, document, root)
        };
        document.roots().enumerate().map(visit)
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
        self.chunk
    }

    /// The file, with the chunk or the root's number.
    pub fn location(&self) -> Location {
        Location { root: self.root_number, ..Location::of(&self.source.path, self.chunk) }
    }

    /// The dimension that the file's folder stands for; the overworld if it stands for none.
    pub fn dimension(&self) -> &'a str {
        &self.source.place().dimension
    }

    /// Where the nearest block entity, entity or player around a result is. Nothing in a
    /// structure or a schematic has a position.
    pub fn position(&self, found: &Found<'_, 'a, NbtRef<'a>>) -> Option<Position> {
        let (block, named) = self.holders.borrow_mut().nearest(found)?;
        if self.is_structure() {
            return None;
        }
        // In a chunk the folder decides; old entities carry numbers that mods give other meanings.
        let dimension = named.filter(|_| self.chunk.is_none()).unwrap_or_else(|| self.dimension().to_owned());
        Some(Position { dimension, block })
    }

    /// A structure or a schematic keeps coordinates that are no place in any world.
    fn is_structure(&self) -> bool {
        *self.is_structure.get_or_init(|| {
            let extension = self.source.path.extension().unwrap_or_default();
            SCHEMATIC_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
                || (self.chunk.is_none() && ["size", "blocks"].iter().all(|key| self.root.get(key).is_some()))
        })
    }
}

/// What became of reading a file.
pub(super) enum Loaded<'a> {
    Document(DocumentRef<'a>, Option<Stamp>),
    /// A mod's file in a folder that does not start like NBT.
    Foreign,
}

pub(super) const NO_CHECKSUM: &str = "the chunk's NBT is whole, but its stream lacks the checksum";
const FOREIGN: &str = "it does not start like NBT";

impl Source {
    /// Mods keep all sorts of data under these two extensions.
    fn may_be_foreign(&self) -> bool {
        let extension = self.path.extension().unwrap_or_default();
        self.folder.is_some()
            && ["dat", "blueprint"].iter().any(|shared| extension.eq_ignore_ascii_case(shared))
            && !is_games_own(&absolute(&self.path))
    }

    pub(super) fn skipped<T>(&self) -> Event<T> {
        Event::Note(format!("{}: skipped: {FOREIGN}", Location::of(&self.path, None)))
    }
}

impl Walk {
    /// Puts a file's bytes into the reader.
    pub(super) fn fill(&self, reader: &mut Reader, source: &Source) -> Result<Option<Stamp>> {
        if source.is_stdin() {
            return reader.fill(io::stdin(), 0).map(|()| None);
        }
        Ok(Some(Stamp::of(&reader.fill_from(&source.path)?)))
    }

    pub(super) fn expectation<'s>(&self, source: &'s Source) -> Expect<'s> {
        match self.settings.format {
            Some(InputFormat::Document(format)) => Expect::Format(format),
            _ => Expect::Options(Some(&source.path)),
        }
    }

    pub(super) fn load<'r>(&self, reader: &'r mut Reader, source: &Source) -> Result<Loaded<'r>> {
        let stamp = self.fill(reader, source)?;
        if source.may_be_foreign() {
            let start = match Compression::sniff(&reader.input) {
                Compression::None => &reader.input[..],
                compressed => reader.decoder.inflater.prefix(compressed.codec(), &reader.input, 16),
            };
            let is_nbt = match start {
                // A crash leaves a file empty or full of zeros, and so do mods that use one as a flag.
                [] => source.place().world.is_none() || is_saved_data_file(&absolute(&source.path)),
                [0x0A, 0, _, ..] | [0x0A, _, 0, ..] => true,
                [0x0A, ..] => false,
                _ => start.len() >= 11 && starts_like_nbt(start),
            };
            // A file whose stream is damaged can start with anything.
            let is_gzip = Compression::sniff(&reader.input) == Compression::Gzip;
            if !is_nbt && (!is_gzip || reader.is_sound_gzip()) {
                return Ok(Loaded::Foreign);
            }
        }
        Ok(Loaded::Document(reader.decode_input(self.expectation(source))?, stamp))
    }

    /// As `load`, with the notes that reading a file can give.
    pub(super) fn read_file<'r, T>(
        &self,
        reader: &'r mut Reader,
        source: &Source,
        out: &mut Output<'_, '_, T>,
    ) -> Result<Option<(DocumentRef<'r>, Option<Stamp>)>> {
        let location = || Location::of(&source.path, None);
        match self.load(reader, source)? {
            Loaded::Foreign => out.event(source.skipped()).map(|()| None),
            Loaded::Document(document, stamp) => {
                out.note_spare_bytes(document, location).map(|()| Some((document, stamp)))
            }
        }
    }

    /// Calls `visit` with each document of a part, and reports what fails.
    pub(super) fn visit_part<T>(
        &self,
        reader: &mut Reader,
        source: &Source,
        part: Part,
        out: &mut Output<'_, '_, T>,
        visit: impl Fn(&Visit<'_>, &mut Output<'_, '_, T>) -> Result<()>,
    ) -> Result<()> {
        match part {
            Part::Failed(error) => Err(error),
            Part::RegionEnd(_) => Ok(()),
            Part::File => {
                let Some((document, _)) = self.read_file(reader, source, out)? else { return Ok(()) };
                Visit::of_roots(source, document).try_for_each(|root| {
                    let outcome = visit(&root, out);
                    out.report(outcome, || root.location())
                })
            }
            Part::Chunks(region, slots) => out.each_chunk(source, &region, slots, |slot, out| {
                let chunk = out.chunk_visit(source, &region, slot, reader.read_slot(&region, slot)?)?;
                visit(&chunk, out)
            }),
        }
    }

    /// Reads the one document of a walk that [`is_single_file`](Self::is_single_file), with the
    /// walk's options. The reader only holds it, and keeps its own.
    pub fn read_single<'r>(&self, reader: &'r mut Reader) -> Result<DocumentRef<'r>> {
        let reader = reader.guest.get_or_insert_default();
        reader.decoder.options = self.settings.options.clone();
        let source = match &self.entries[..] {
            [Entry::Failed(error)] => return Err(error.clone()),
            [Entry::Source(source)] if source.folder.is_none() => source,
            _ => return Err(Error::invalid("this takes one file, or one chunk of a region, and not a folder")),
        };
        match (self.is_region(source), self.settings.chunk) {
            (true, Some(chunk)) => self.open_region(source).and_then(|region| reader.read_chunk(&region, chunk)),
            (true, None) => Err(Error::invalid("this is a region; choose one of its chunks with --chunk X,Z")),
            (false, Some(_)) => Err(not_a_region()),
            (false, None) => self.fill(reader, source).and_then(|_| reader.decode_input(self.expectation(source))),
        }
        .in_file(&source.path)
    }

    /// Calls `visit` with every chunk and root, on several threads, and `consume` with what it
    /// sends, in order. An error from `visit` becomes an [`Event::Failed`] that names the document.
    pub fn scan<T: Send>(
        &self,
        visit: impl Fn(&Visit<'_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<()> {
        let visit =
            |document: &Visit<'_>, out: &mut Output<'_, '_, T>| memory::with_share(None, || visit(document, out));
        self.run(
            |reader, _, source, part, out| self.visit_part(reader, source, part, out, visit),
            &mut consume,
            &mut |_| None,
        )
    }
}

impl Reader {
    fn is_sound_gzip(&mut self) -> bool {
        self.decoder.inflater.file(Compression::Gzip.codec(), &self.input, self.decoder.options.limits()).is_ok()
    }
}

/// The lenient form of bytes after the root or after the compressed stream, if a document has it.
pub(super) fn spare_bytes(document: DocumentRef<'_>) -> Option<Error> {
    match (document.trailing().len(), document.frame.after_stream) {
        (0, 0) => None,
        (0, stray) => Some(Error::malformed(format_args!("{stray} bytes follow the compressed stream"))),
        _ => Some(crate::file::bytes_to_spare(document.frame.end, document.size())),
    }
}

impl<T> Output<'_, '_, T> {
    fn note_spare_bytes(&mut self, document: DocumentRef<'_>, location: impl FnOnce() -> Location) -> Result<()> {
        let Some(spare) = spare_bytes(document) else { return Ok(()) };
        self.0.push(Message::NoteOnce(format!("{}: warning: {}", location(), spare.cause())), 256)
    }

    pub(super) fn chunk_visit<'a>(
        &mut self,
        source: &'a Source,
        region: &Region,
        slot: usize,
        document: DocumentRef<'a>,
    ) -> Result<Visit<'a>> {
        let visit = Visit::of_chunk(source, region, slot, document)?;
        self.note_spare_bytes(document, || visit.location())?;
        if region.lacks_checksum(slot) {
            self.0.push(Message::NoteOnce(format!("{}: warning: {NO_CHECKSUM}", visit.location())), 256)?;
        }
        Ok(visit)
    }

    /// Runs `work` on each chunk among `slots`. An error costs that chunk only.
    pub(super) fn each_chunk(
        &mut self,
        source: &Source,
        region: &Region,
        slots: std::ops::Range<usize>,
        mut work: impl FnMut(usize, &mut Self) -> Result<()>,
    ) -> Result<()> {
        region.slots(slots).try_for_each(|slot| {
            let outcome = work(slot, self);
            self.report(outcome, || Location::of(&source.path, Some(region.position(slot))))
        })
    }
}
