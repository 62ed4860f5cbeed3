//! Paths and text searches over a walk, with the shortcuts that make them cost little more than
//! inflating.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use memchr::memmem::Finder;

use super::listing::Source;
use super::misses::MissLog;
use super::peek::Peeker;
use super::walk::Part;
use super::{Event, Output, Visit, Walk};
use crate::diff::{Equality, equal};
use crate::error::{Error, Result};
use crate::file::Reader;
use crate::game::folders::is_player_folder;
use crate::memory;
use crate::path::{Condition, Found, Misses, NbtPath};
use crate::search::TextSearch;
use crate::view::NbtRef;

/// What [`Walk::search`] looks for.
///
/// A chunk that lacks the text of a search or of a pattern is verified by its checksum alone.
#[derive(Clone, Debug)]
pub enum Query {
    /// The results of a path. Chunks get the path [`for_chunks`](NbtPath::for_chunks).
    Path(NbtPath),
    /// As `Path`, for plain keys, but inflating only as much of each chunk as it takes. **This skips
    /// the checksum**, and damage after the value goes unseen.
    Peek(NbtPath),
    /// Strings or keys that contain some text.
    Text(Box<TextSearch>),
}

/// The results in one document.
pub struct Hits<'h, 'a> {
    visit: &'h Visit<'a>,
    seek: Seek<'h>,
    /// The offsets of results that another file has too.
    repeated: Option<HashSet<usize>>,
    /// Taken by the first pass over the results, so that no miss counts twice.
    log: Cell<Option<&'h MissLog>>,
}

#[derive(Clone, Copy)]
enum Seek<'q> {
    Path(&'q NbtPath),
    Text(&'q TextSearch),
}

impl<'h, 'a> Hits<'h, 'a> {
    fn new(visit: &'h Visit<'a>, seek: Seek<'h>, log: &'h MissLog) -> Self {
        Self { visit, seek, repeated: None, log: Cell::new(Some(log)) }
    }

    /// The document.
    pub fn visit(&self) -> &'h Visit<'a> {
        self.visit
    }

    /// Calls `each` with every result in document order, until it fails.
    pub fn try_for_each(&self, each: impl FnMut(&Found<'_, 'a, NbtRef<'a>>) -> Result<()>) -> Result<()> {
        self.try_for_each_where(&[], each)
    }

    /// As [`try_for_each`](Self::try_for_each), for the results that meet all of `conditions`.
    pub fn try_for_each_where(
        &self,
        conditions: &[Condition],
        mut each: impl FnMut(&Found<'_, 'a, NbtRef<'a>>) -> Result<()>,
    ) -> Result<()> {
        let (root, misses, mut has_results) = (self.visit.root(), Misses::default(), false);
        let narrowed = |found: &Found<'_, 'a, NbtRef<'a>>| {
            has_results = true;
            let is_repeated = self.repeated.as_ref().is_some_and(|it| it.contains(&found.value().byte_range().start));
            if !is_repeated && Condition::all_hold(conditions, found.value(), &misses) { each(found) } else { Ok(()) }
        };
        let (outcome, path) = match self.seek {
            Seek::Text(search) => (search.try_for_each(root, narrowed), None),
            Seek::Path(path) => (path.select(root, &misses, narrowed), Some(path)),
        };
        if let Some(log) = self.log.take() {
            log.record(self.visit, misses, path.filter(|_| !has_results));
        }
        outcome
    }
}

impl Walk {
    /// As [`scan`](Self::scan), with each document's results. Documents that cannot have any may be
    /// left out.
    ///
    /// A path with `..` leaves out the results in `level.dat` that the single player's file has too.
    ///
    /// One closing [`Event::Note`] says how far a path without results got, that no result had a
    /// condition's path, or how often a key was missing beside one that differs only in case.
    pub fn search<T: Send>(
        &self,
        query: &Query,
        visit: impl Fn(&Hits<'_, '_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<()> {
        let visit = |hits: &Hits<'_, '_>, out: &mut Output<'_, '_, T>| memory::with_share(None, || visit(hits, out));
        let chunk_path;
        let log = MissLog::default();
        let (in_files, in_chunks, needle) = match query {
            Query::Text(search) => (Seek::Text(search), Seek::Text(search), search.required.clone()),
            Query::Peek(path) if !path.is_plain_keys() => {
                return Err(Error::invalid(format_args!("peeking needs a path of plain keys, and {path} is not one")));
            }
            Query::Path(path) | Query::Peek(path) => {
                chunk_path = path.for_chunks();
                (Seek::Path(path), Seek::Path(&chunk_path), path.required_text().map(Finder::new))
            }
        };
        let peeked = if let (Query::Peek(_), Seek::Path(path)) = (query, in_chunks) { Some(path) } else { None };
        let work = |reader: &mut Reader, _, source: &Source, part, out: &mut Output<'_, '_, T>| {
            let Part::Chunks(region, slots) = part else {
                return self.visit_part(reader, source, part, out, |file, out| {
                    visit(
                        &Hits { repeated: self.repeated_results(file, in_files), ..Hits::new(file, in_files, &log) },
                        out,
                    )
                });
            };
            let mut peeker = peeked.map(|path| (path, Peeker::new()));
            out.each_chunk(source, &region, slots, |slot, out| {
                if let Some((path, peeker)) = &mut peeker {
                    for len in peeker.guesses() {
                        let Some(start) = reader.peek(&region, slot, len) else { break };
                        if peeker.suffices(path, start) {
                            let chunk = Visit::of_chunk(source, &region, slot, start)?;
                            return visit(&Hits::new(&chunk, in_chunks, &log), out);
                        }
                    }
                }
                let stored = reader.load(&region, slot)?;
                let document = match &needle {
                    Some(needle) => reader.unpack_containing(&region, stored, needle)?,
                    None => Some(reader.unpack(&region, stored)?),
                };
                let Some(document) = document else {
                    log.skip();
                    return Ok(());
                };
                peeker.iter_mut().for_each(|(path, peeker)| peeker.learn(path, document));
                let chunk = out.chunk_visit(source, &region, slot, document)?;
                visit(&Hits::new(&chunk, in_chunks, &log), out)
            })
        };
        self.run(work, &mut consume, &mut |_| None)?;
        log.into_note(if let Seek::Path(path) = in_files { Some(path) } else { None }).map_or(Ok(()), consume)
    }

    /// In a `level.dat`, the results that the player's own file in this walk has too.
    fn repeated_results(&self, level: &Visit<'_>, seek: Seek<'_>) -> Option<HashSet<usize>> {
        let Seek::Path(path) = seek else { return None };
        if !path.descends() || !level.source.path.ends_with("level.dat") {
            return None;
        }
        let player = level.root().get("Data")?.get("Player")?;
        let uuid = uuid_of(player)?;
        let is_player_file = |source: &&Source| {
            source.path.parent().is_some_and(is_player_folder) && source.place().world == level.source.place().world
        };
        let is_named_for_it = |source: &Source| {
            source
                .path
                .file_stem()
                .is_some_and(|stem| stem.to_string_lossy().replace('-', "") == format!("{uuid:032x}"))
        };
        let mut results = HashMap::new();
        path.for_each(player, |found| _ = results.insert(found.path(), found.value()));
        let files: Vec<_> = self.sources().filter(|source| !results.is_empty() && is_player_file(source)).collect();
        let is_known_by_name = files.iter().any(|file| is_named_for_it(file));
        let (mut reader, mut repeated) = (Reader::new(self.settings.options.clone()), HashSet::new());
        for file in files.into_iter().filter(|file| !is_known_by_name || is_named_for_it(file)) {
            // The walk reports a file that does not read.
            let Ok(root) = reader.read_file(&file.path).and_then(|file| file.root()) else { continue };
            if is_known_by_name || uuid_of(root) == Some(uuid) {
                path.for_each(root, |found| {
                    let same = results.get(&found.path()).filter(|&&it| equal(it, found.value(), Equality::AnyOrder));
                    repeated.extend(same.map(|result| result.byte_range().start));
                });
            }
        }
        Some(repeated)
    }
}

/// Four ints from 1.16, and two longs before.
fn uuid_of(entity: NbtRef<'_>) -> Option<u128> {
    if let Some(ints) = entity.get("UUID").and_then(NbtRef::as_int_array) {
        return Some(ints.iter().fold(0, |uuid, int| uuid << 32 | u128::from(int as u32)));
    }
    let half = |key| Some(u128::from(entity.get(key)?.as_long()? as u64));
    Some(half("UUIDMost")? << 64 | half("UUIDLeast")?)
}
