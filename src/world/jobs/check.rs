//! Reads everything, and says what is wrong.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::compress::Compression;
use crate::error::{Error, ErrorKind, Reason, Result};
use crate::file::{Format, Layout, NbtReadOptions, Reader, not_a_compound};
use crate::game::blocks::{Layer, check_blocks};
use crate::game::chunk::stored_position;
use crate::game::files::{needs_gzip, previous_save};
use crate::game::position::ChunkPos;
use crate::index::Indexed;
use crate::kind::TagKind;
use crate::save::{Stamp, absolute};
use crate::store::region::Region;
use crate::store::{Loaded, Loader, Record, RecordKey, Wanted};
use crate::view::{NbtRef, bad_strings, locate_bad_string, repeated_key};
use crate::wire::NbtFormat;
use crate::world::engine::{self, Part};
use crate::world::source::Source;
use crate::world::{Event, Location, Output, Visit, Walk};

/// How bad a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The chunk or the file cannot be read.
    Unreadable,
    /// The chunk's `.mcc` file is not there.
    MissingFile,
    /// The chunk stores another position than its place in the region.
    Misplaced,
    /// The chunk shares sectors with another, or is longer than its own.
    BadSectors,
    /// The region's location table is blank, though its sectors hold chunks.
    WipedTable,
    /// Packed blocks or biomes have a wrong length, or an index that their palette lacks. The game
    /// generates such a chunk anew.
    BadBlocks,
    /// The file is sound, but the game reads it only as Java NBT with gzip.
    WrongForm,
    /// Not damage: a form that only lenient reading takes, a repeated key, or entities and their lists that disagree.
    LenientForm,
}

/// One fault.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The chunk or the file.
    pub location: Location,
    /// How bad it is.
    pub verdict: Verdict,
    /// What is wrong, on one line.
    pub cause: String,
    /// For a damaged file, the game's own copy from the save before, if that is sound.
    pub sound_copy: Option<PathBuf>,
    /// Whether the data is known to be the chunk's own, so that only its place in the file is wrong.
    pub(super) has_sound_data: bool,
}

impl Finding {
    /// Whether this is more than a note.
    pub fn is_damage(&self) -> bool {
        self.verdict != Verdict::LenientForm
    }
}

/// The damage in one region, and the state of the file in which it was found.
pub(super) struct DamagedRegion {
    pub findings: Vec<Finding>,
    pub read: Option<Stamp>,
}

impl DamagedRegion {
    /// A check of a world takes long, and its findings say nothing about a file saved since.
    pub fn check_unchanged(&self) -> Result<()> {
        self.read.map_or(Ok(()), |stamp| stamp.check(&self.findings[0].location.file))
    }
}

/// Sends the findings about one chunk or file.
struct Inspector<'i, 'o, 'p> {
    source: &'i Source,
    key: RecordKey,
    out: &'i mut Output<'o, 'p, Finding>,
    has_sound_data: bool,
}

impl Inspector<'_, '_, '_> {
    fn send(&mut self, verdict: Verdict, cause: String) -> Result<()> {
        let location = Location::of(&self.source.path, self.key.clone());
        self.out.send(Finding { location, verdict, cause, sound_copy: None, has_sound_data: self.has_sound_data })
    }

    /// Turns damage into a finding. A limit, a codec or the system says nothing about the data.
    fn judge(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if error.reason() == Some(Reason::WipedTable) => self.send(Verdict::WipedTable, error.cause()),
            Err(error) if error.kind() == ErrorKind::MalformedData => self.send(Verdict::Unreadable, error.cause()),
            Err(error) if self.key != RecordKey::Whole && error.io_kind() == Some(io::ErrorKind::NotFound) => {
                self.send(Verdict::MissingFile, error.cause())
            }
            other => other,
        }
    }

    /// What can be wrong in any store.
    fn record(&mut self, record: Record<'_>) -> Result<()> {
        let (document, indexed) = (record.document, record.document.indexed);
        let mut forms: Vec<Error> = Vec::new();
        let mut strict_faults =
            bad_strings(Indexed { charset: indexed.encoding.charset(false), ..*indexed }).peekable();
        if strict_faults.peek().is_some() {
            document.validate()?;
        }
        for fault in strict_faults {
            if forms.iter().all(|form| form.message() != fault.message()) {
                forms.push(locate_bad_string(indexed, fault));
            }
        }
        if matches!(document.layout().format, Format::Binary(_)) {
            let root = document.root().map_or(TagKind::End, NbtRef::kind);
            forms.extend((root != TagKind::Compound).then(|| not_a_compound(root)));
        }
        forms
            .into_iter()
            .chain(record.lenient_form())
            .chain(repeated_key(indexed))
            .try_for_each(|form| self.send(Verdict::LenientForm, form.cause()))
    }

    /// Returns whether they are sound.
    fn blocks(&mut self, root: NbtRef<'_>) -> Result<bool> {
        match check_blocks(root) {
            Err(error) if error.kind() == ErrorKind::MalformedData => {
                self.send(Verdict::BadBlocks, error.cause()).map(|()| false)
            }
            checked => checked.map(|()| true),
        }
    }

    fn file(&mut self, part: &Part<'_>, loader: &mut Loader) -> Result<()> {
        let document = match part.store.load(&self.key, None, loader)? {
            Loaded::Record(record) => self.record(record).map(|()| record.document)?,
            other => return part.noted(&self.key, other, self.out).map(drop),
        };
        document.roots().try_for_each(|(_, root)| self.blocks(root).map(drop))?;
        let Layout { format, compression, .. } = document.layout();
        let is_loadable = match format {
            Format::Binary(format) => {
                format.is_bedrock() || (format == NbtFormat::Java && compression == Compression::Gzip)
            }
            _ => false,
        };
        if !is_loadable && needs_gzip(&absolute(&self.source.path)) {
            let cause = format!(
                "the game reads this file only as java with gzip, and it is {format} with compression {compression}"
            );
            return self.send(Verdict::WrongForm, cause);
        }
        if document.layout().format != Format::Snbt {
            return Ok(());
        }
        let mut strict = Reader::new(NbtReadOptions { lenient: false, ..loader.reader.options().clone() });
        match strict.read_as(loader.reader.stored(), Format::Snbt) {
            Ok(_) => Ok(()),
            Err(error) => self.send(Verdict::LenientForm, format!("not strict SNBT: {}", error.cause())),
        }
    }

    /// A record of a database.
    fn value(&mut self, part: &Part<'_>, loader: &mut Loader) -> Result<()> {
        let record = match part.store.load(&self.key, None, loader) {
            Ok(Loaded::Record(record)) => record,
            // The block's checksum is all there is to check of a form that is not known.
            Err(error) if error.kind() != ErrorKind::UnsupportedFeature => return Err(error),
            _ => return Ok(()),
        };
        self.record(record)?;
        let blocks = Visit::of_roots(self.source, &self.key, record.document)
            .next()
            .map(|first| first.blocks(Layer::Blocks)?.map_or(Ok(()), |blocks| blocks.validate()));
        blocks.unwrap_or(Ok(())).or_else(|error| self.send(Verdict::BadBlocks, error.cause()))
    }

    fn chunk(&mut self, part: &Part<'_>, region: &Region, chunk: ChunkPos, loader: &mut Loader) -> Result<()> {
        let cell = chunk.cell();
        let outcome = part.store.load(&self.key, None, loader).and_then(|loaded| {
            let Loaded::Record(record @ Record { document, .. }) = loaded else { return Ok(()) };
            self.record(record)?;
            match stored_position(document.root()?).filter(|_| region.origin.is_some()) {
                Some(stored) if stored != chunk => self.send(
                    Verdict::Misplaced,
                    format!("the chunk is in the wrong slot: its stored position is {stored}"),
                ),
                stored => {
                    self.has_sound_data =
                        self.blocks(document.root()?)? && (stored.is_some() || region.sharer(cell).is_none());
                    Ok(())
                }
            }
        });
        self.judge(outcome)?;
        let Some(stored) = loader.last_chunk else { return Ok(()) };
        if let Some(count) = stored.too_few_sectors() {
            self.send(
                Verdict::BadSectors,
                format!("the chunk is longer than its sectors: it needs {} and has {count}", stored.prefix.sectors()),
            )?;
        }
        region.sharer(cell).map_or(Ok(()), |other| {
            self.send(Verdict::BadSectors, format!("the chunk shares sectors with chunk {other}"))
        })
    }
}

pub(super) fn check(walk: &Walk, mut consume: impl FnMut(Event<Finding>) -> Result<()> + Send) -> Result<()> {
    inspect(walk, |mut event| {
        if let Event::Item(finding) = &mut event
            && finding.is_damage()
        {
            finding.sound_copy = previous_save(&finding.location.file).filter(|copy| is_sound(walk, copy));
        }
        consume(event)
    })
}

/// Whether a file that is no region is there, and without damage.
pub(super) fn is_sound(walk: &Walk, file: &Path) -> bool {
    let mut alone = Walk::new([file]).options(NbtReadOptions { lenient: true, ..walk.settings.options.clone() });
    alone.settings.format = walk.settings.format;
    let refuse_damage = |event: Event<Finding>| match event.item()? {
        Some(finding) if finding.is_damage() => Err(Error::malformed(finding.cause)),
        _ => Ok(()),
    };
    file.is_file() && alone.is_single_file() && inspect(&alone, refuse_damage).is_ok()
}

fn inspect(walk: &Walk, mut consume: impl FnMut(Event<Finding>) -> Result<()> + Send) -> Result<()> {
    let work = |source: &Source, part: Result<Part<'_>>, loader: &mut Loader, out: &mut Output<'_, '_, Finding>| {
        let part = match part {
            Ok(part) => part,
            Err(error) => {
                return Inspector { source, key: RecordKey::Whole, out, has_sound_data: false }.judge(Err(error));
            }
        };
        part.store.each_key(part.batch, loader, |key, loader| {
            let mut inspector =
                Inspector { source, key: key.clone().unwrap_or(RecordKey::Whole), out, has_sound_data: false };
            let outcome = match (key, part.store.as_region()) {
                (Ok(RecordKey::Chunk(chunk)), Some(region)) => inspector.chunk(&part, region, chunk, loader),
                (Ok(RecordKey::Whole), _) => inspector.file(&part, loader).or_else(|error| inspector.judge(Err(error))),
                (key, _) => {
                    key.and_then(|_| inspector.value(&part, loader)).or_else(|error| inspector.judge(Err(error)))
                }
            };
            let key = inspector.key;
            out.report(outcome, || Location::of(&source.path, key))
        })?;
        let Some(database) =
            part.store.as_database().filter(|_| part.rank.is_last && walk.settings.selection.is_everything())
        else {
            return Ok(());
        };
        let census = database.census();
        let counts = [
            (census.orphans, "entities are listed by no chunk, and the game ignores them"),
            (census.dangling, "entities that chunks list are not there"),
        ];
        let mut inspector = Inspector { source, key: RecordKey::Whole, out, has_sound_data: false };
        counts
            .into_iter()
            .filter(|&(count, _)| count > 0)
            .try_for_each(|(count, what)| inspector.send(Verdict::LenientForm, format!("{count} {what}")))
    };
    engine::run(&walk.wanting(Wanted::Everything), work, &mut consume, None)
}

/// Checks the regions leniently, and returns the damage, file by file.
pub(super) fn damaged_regions<T>(
    walk: &Walk,
    consume: &mut (impl FnMut(Event<T>) -> Result<()> + Send),
) -> Result<Vec<DamagedRegion>> {
    let mut regions = walk.regions_only();
    regions.settings.options.lenient = true;
    let stamp = |source: &Source| Some((source.path.clone(), Stamp::of(&fs::metadata(&source.path).ok()?)));
    let stamps: HashMap<_, _> = regions.sources().filter_map(stamp).collect();
    let mut files: Vec<Vec<Finding>> = Vec::new();
    check(&regions, |event| {
        match (event.try_retag(), files.last_mut()) {
            (Ok(event), _) => consume(event)?,
            (Err(finding), _) if !finding.is_damage() => {}
            (Err(finding), Some(file)) if file[0].location.file == finding.location.file => file.push(finding),
            (Err(finding), _) => files.push(vec![finding]),
        }
        Ok(())
    })?;
    let stamped =
        |findings: Vec<Finding>| DamagedRegion { read: stamps.get(&findings[0].location.file).copied(), findings };
    Ok(files.into_iter().map(stamped).collect())
}
