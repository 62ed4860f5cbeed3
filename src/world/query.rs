//! Paths and text searches over a walk, with the shortcuts that make them cost little more than
//! inflating.

use std::collections::HashSet;

use memchr::memmem::Finder;

use super::listing::Source;
use super::peek::Peeker;
use super::walk::Part;
use super::{Event, Output, Visit, Walk};
use crate::error::{Error, Result};
use crate::file::Reader;
use crate::path::{Found, NbtPath};
use crate::search::TextSearch;
use crate::view::NbtRef;

/// What [`Walk::search`] looks for.
///
/// A chunk that lacks the text of a search or of a pattern is verified by its checksum alone.
#[derive(Clone, Debug)]
pub enum Query {
    /// The results of a path. In a chunk, its first key may also be under `Level`.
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
}

#[derive(Clone, Copy)]
enum Seek<'q> {
    Path(&'q NbtPath),
    Text(&'q TextSearch),
}

impl<'h, 'a> Hits<'h, 'a> {
    /// The document.
    pub fn visit(&self) -> &'h Visit<'a> {
        self.visit
    }

    /// Calls `each` with every result in document order, until it fails.
    pub fn try_for_each(&self, mut each: impl FnMut(&Found<'_, 'a, NbtRef<'a>>) -> Result<()>) -> Result<()> {
        match self.seek {
            Seek::Text(search) => search.try_for_each(self.visit.root(), each),
            Seek::Path(path) => path.try_for_each(self.visit.root(), |found| {
                let is_repeated =
                    self.repeated.as_ref().is_some_and(|offsets| offsets.contains(&found.value().byte_range().start));
                if is_repeated { Ok(()) } else { each(found) }
            }),
        }
    }
}

impl Walk {
    /// As [`scan`](Self::scan), with each document's results. Documents that cannot have any may be
    /// left out.
    ///
    /// A path with `..` counts the single player once, though `level.dat` has a second copy.
    pub fn search<T: Send>(
        &self,
        query: &Query,
        visit: impl Fn(&Hits<'_, '_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<()> {
        let chunk_path;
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
                    visit(&Hits { visit: file, seek: in_files, repeated: self.repeated_results(file, in_files) }, out)
                });
            };
            let mut peeker = peeked.map(|path| (path, Peeker::new()));
            out.each_chunk(source, &region, slots, |slot, out| {
                if let Some((path, Peeker { len: Some(len) })) = &peeker
                    && let Some(start) = reader.peek(&region, slot, *len).filter(|&start| Peeker::suffices(path, start))
                {
                    return visit(
                        &Hits {
                            visit: &Visit::of_chunk(source, &region, slot, start)?,
                            seek: in_chunks,
                            repeated: None,
                        },
                        out,
                    );
                }
                let stored = reader.load(&region, slot)?;
                let document = match &needle {
                    Some(needle) => reader.unpack_containing(&region, stored, needle)?,
                    None => Some(reader.unpack(&region, stored)?),
                };
                let Some(document) = document else { return Ok(()) };
                peeker.iter_mut().for_each(|(path, peeker)| peeker.learn(path, document));
                let chunk = out.chunk_visit(source, &region, slot, document)?;
                visit(&Hits { visit: &chunk, seek: in_chunks, repeated: None }, out)
            })
        };
        self.run(work, &mut consume, &mut |_| None)
    }

    /// In a `level.dat`, the results that the player's own file in this walk stands for.
    fn repeated_results(&self, level: &Visit<'_>, seek: Seek<'_>) -> Option<HashSet<usize>> {
        let Seek::Path(path) = seek else { return None };
        if !path.descends() || !level.source.path.ends_with("level.dat") {
            return None;
        }
        let player = level.root().get("Data")?.get("Player")?;
        let uuid = uuid_of(player)?;
        let is_player_file = |source: &&Source| {
            source.path.parent().is_some_and(|folder| folder.ends_with("playerdata"))
                && source.place().world == level.source.place().world
        };
        let mut reader = Reader::new(self.settings.options.clone());
        let mut has_uuid = |source: &Source| {
            reader.read_file(&source.path).and_then(|file| file.root()).ok().and_then(uuid_of) == Some(uuid)
        };
        let is_named_for_it = |source: &Source| {
            source
                .path
                .file_stem()
                .is_some_and(|stem| stem.to_string_lossy().replace('-', "") == format!("{uuid:032x}"))
        };
        let files: Vec<_> = self.sources().filter(is_player_file).collect();
        let has_twin = files.iter().any(|file| is_named_for_it(file)) || files.iter().any(|file| has_uuid(file));
        has_twin.then(|| path.all(player).into_iter().map(|result| result.byte_range().start).collect())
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
