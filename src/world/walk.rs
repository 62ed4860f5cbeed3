//! The walk: its files, and the settings by which it reads them.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use super::Stop;
use super::coverage::Counters;
use super::listing::{Listed, Listing};
use super::source::Source;
use crate::error::{Error, ErrorKind, InFile, Reason, Result};
use crate::file::{DocumentRef, Format, NbtReadOptions, Reader};
use crate::game::files::{is_region_name, origin_in_name};
use crate::game::folders::dimension_named;
use crate::game::position::{Area, ChunkPos};
use crate::store::{FileStore, Input, RecordKey, Selection, Store, Wanted};

/// What to read a file as, in place of detecting it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputFormat {
    /// A file of roots.
    Document(Format),
    /// A region, whatever its name.
    Region,
}

/// The files, regions and folders to work on, and how to read them.
///
/// A folder means its NBT, SNBT and region files, by path, following links and taking each file
/// once. Reading is lenient and detects formats, unless
/// [`options`](Self::options) says otherwise.
///
/// ```no_run
/// use nbtkit::world::Walk;
///
/// let walk = Walk::new(["world"]).threads(4).on_progress(|done, all| eprint!("\r{done} of {all} bytes"));
/// walk.check(|event| Ok(event.item()?.into_iter().for_each(|fault| println!("{}: {}", fault.location, fault.cause))))?;
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[must_use = "a walk reads nothing until one of its jobs is called"]
pub struct Walk {
    pub(super) inputs: Vec<Input>,
    pub(super) listed: Vec<Listed>,
    pub(super) settings: Settings,
}

#[derive(Clone)]
pub(super) struct Settings {
    pub options: NbtReadOptions,
    pub format: Option<InputFormat>,
    pub selection: Selection,
    pub stop: Stop,
    pub counters: Arc<Counters>,
    pub threads: Option<NonZeroUsize>,
    pub progress: Option<Arc<dyn Fn(u64, u64) + Send + Sync>>,
}

impl fmt::Debug for Walk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walk")
            .field("inputs", &self.inputs)
            .field("files", &self.sources().count())
            .finish_non_exhaustive()
    }
}

pub(super) fn not_a_region() -> Error {
    Error::invalid("this is not a region, so it has no chunks")
}

impl Walk {
    /// Lists the inputs' files. One that cannot be listed is reported when a job runs.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self::of(inputs.into_iter().map(Input::path))
    }

    /// As [`new`](Self::new), for inputs that may be streams.
    pub fn of(inputs: impl IntoIterator<Item = Input>) -> Self {
        let inputs = Vec::from_iter(inputs);
        let (format, selection, stop, counters, threads, progress) = Default::default();
        let settings =
            Settings { options: NbtReadOptions::any(), format, selection, stop, counters, threads, progress };
        Self { listed: Listing::of(&inputs, &[]), inputs, settings }
    }

    /// Also takes, from folders, the files with these extensions, such as `dat_old`.
    pub fn extensions(mut self, extensions: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let bare = |extension: &str| extension.trim_start_matches(['*', '.']).to_ascii_lowercase();
        let extensions: Vec<_> = extensions.into_iter().map(|extension| bare(extension.as_ref())).collect();
        if !extensions.is_empty() {
            self.listed = Listing::of(&self.inputs, &extensions);
            self.note_unknown_dimension();
        }
        self
    }

    /// Sets the limits and the strictness.
    pub fn options(mut self, options: NbtReadOptions) -> Self {
        self.settings.options = options;
        self
    }

    /// Overrides detection. In a folder, regions stay regions and other files stay files.
    pub fn format(mut self, format: InputFormat) -> Self {
        self.settings.format = Some(format);
        self
    }

    /// Keeps only this chunk, from whichever regions have it.
    pub fn only_chunk(mut self, chunk: ChunkPos) -> Self {
        self.settings.selection.chunk = Some(chunk);
        self
    }

    /// Keeps only what lies in an area. Regions and chunks that it does not touch are not read.
    ///
    /// A block, or a result of a search or an edit that has a [position](super::Visit::position), is kept
    /// if it is inside; anything else if its chunk touches the area. A job that changes chunks refuses an
    /// area that has some in several dimensions.
    ///
    /// ```no_run
    /// use nbtkit::world::{Area, Walk};
    ///
    /// let hub = Walk::new(["world"]).in_dimension("nether").in_area(Area::columns([-50, -50], [50, 50]));
    /// ```
    pub fn in_area(mut self, area: Area) -> Self {
        self.settings.selection.area = Some(area);
        self
    }

    /// Keeps only one dimension, such as `overworld`, `nether`, `end` or `mod:caves`.
    ///
    /// A file belongs to the dimension of its folder. In a search or an edit, a player belongs to the
    /// one that they are in.
    pub fn in_dimension(mut self, name: &str) -> Self {
        self.settings.selection.dimension = Some(dimension_named(name));
        self.note_unknown_dimension();
        self
    }

    /// Keeps only the records of a Bedrock world's database whose [key](crate::bedrock::DatabaseKey) matches
    /// one of the patterns, in which `*` is any text. Only a pattern that starts with `orphans` takes the
    /// entities that no chunk lists.
    pub fn only_keys(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.selection.keys = patterns.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the number of threads. The default, and 0, mean one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = NonZeroUsize::new(threads);
        self
    }

    /// Calls `report` as work gets done, with the bytes of input so far and in all.
    pub fn on_progress(mut self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        self.settings.progress = Some(Arc::new(report));
        self
    }

    /// Lets `stop` end this walk's jobs early.
    pub fn stopped_by(mut self, stop: &Stop) -> Self {
        self.settings.stop = stop.clone();
        self
    }

    /// Whether the input is one named file that is not a region, one chunk of a named region, or one key
    /// of one database.
    pub fn is_single_file(&self) -> bool {
        self.only_database().is_some()
            || matches!(&self.listed[..], [Listed::Source(source)] if source.folder.is_none() && self.is_region(source) == self.settings.selection.chunk.is_some())
    }

    /// Reads the one document of a walk that [`is_single_file`](Self::is_single_file), with the
    /// walk's options. The reader only holds it, and keeps its own.
    pub fn read_single<'r>(&self, reader: &'r mut Reader) -> Result<DocumentRef<'r>> {
        if let Some(source) = self.only_database() {
            let reader = reader.guest(self.settings.options.clone());
            return self
                .open(source)
                .and_then(|store| store.read_single(&RecordKey::Whole, reader))
                .in_file(&source.path);
        }
        let source = match &self.listed[..] {
            _ if self.sources().any(|source| source.is_database) => {
                return Err(
                    Error::invalid("this is a Bedrock world; choose one of its records").because(Reason::NeedsKey)
                );
            }
            [Listed::Failed(error)] => return Err(error.clone()),
            [Listed::Source(source)] if source.folder.is_none() => source,
            _ => return Err(Error::invalid("this takes one file, or one chunk of a region, and not a folder")),
        };
        let key = match (self.is_region(source), self.settings.selection.chunk) {
            (true, None) => {
                Err(Error::invalid("this is a region; choose one of its chunks").because(Reason::NeedsChunk))
            }
            (false, Some(_)) => Err(not_a_region()),
            (_, chunk) => Ok(chunk.map_or(RecordKey::Whole, RecordKey::Chunk)),
        };
        key.and_then(|key| self.open(source)?.read_single(&key, reader.guest(self.settings.options.clone())))
            .in_file(&source.path)
    }

    /// The database, if the walk is one key of one.
    fn only_database(&self) -> Option<&Source> {
        let mut databases =
            self.settings.selection.is_one_key().then(|| self.sources().filter(|source| source.is_database))?;
        databases.next().filter(|_| databases.next().is_none())
    }

    /// For a job that changes whole chunks or their blocks.
    pub(super) fn refuse_databases(&self) -> Result<()> {
        self.sources().find(|source| source.is_database).map_or(Ok(()), |source| {
            let why = "this is a Bedrock world, whose chunks and blocks cannot be deleted, replaced or restored";
            Err(Error::new(ErrorKind::UnsupportedFeature, why).in_file(&source.path))
        })
    }

    /// The same walk, for more of a database than its documents.
    pub(super) fn wanting(&self, wanted: Wanted) -> Self {
        let mut walk = self.keeping(|_| true);
        walk.settings.selection.wanted = wanted;
        walk
    }

    /// A walk of other inputs with the same settings.
    pub(super) fn over(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { settings: self.settings.clone(), ..Self::new(inputs) }
    }

    /// The same walk without the files that are not regions, and without repeats.
    pub(super) fn regions_only(&self) -> Self {
        let keep = |source: &Source| match self.is_region(source) {
            _ if source.is_repeat => None,
            _ if source.is_database => self.refuse_databases().err().map(Listed::Failed),
            true if source.input.is_in_archive() => Some(Listed::Failed(
                Error::new(
                    ErrorKind::UnsupportedFeature,
                    "chunks are not pruned in an archive, or restored from one; unpack it first",
                )
                .in_file(&source.path),
            )),
            true if source.size == 0 && !source.path.is_file() => {
                Some(Listed::Failed(Error::invalid("this is not a regular file").in_file(&source.path)))
            }
            true => Some(Listed::Source(source.clone())),
            false => source.folder.is_none().then(|| Listed::Failed(not_a_region().in_file(&source.path))),
        };
        let listed = self.listed.iter().filter_map(|listed| listed.and_then(keep)).collect();
        Self { inputs: self.inputs.clone(), listed, settings: self.settings.clone() }
    }

    /// The same walk with only some of its files.
    pub(super) fn keeping(&self, keep: impl Fn(&Source) -> bool) -> Self {
        let listed = self.listed.iter().filter(|listed| !matches!(listed, Listed::Source(source) if !keep(source)));
        Self { inputs: self.inputs.clone(), listed: listed.cloned().collect(), settings: self.settings.clone() }
    }

    pub(super) fn input_paths(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().filter(|input| !input.is_stream()).map(|input| &*input.path)
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.listed.iter().filter_map(|entry| if let Listed::Source(source) = entry { Some(source) } else { None })
    }

    pub(super) fn is_region(&self, source: &Source) -> bool {
        match self.settings.format.filter(|_| source.folder.is_none()) {
            Some(format) => format == InputFormat::Region,
            None => is_region_name(&source.path),
        }
    }

    /// Whether the source can have any of the records that are wanted.
    pub(super) fn is_selected(&self, source: &Source) -> bool {
        let selection = &self.settings.selection;
        let is_in_dimension = || selection.takes_dimension(&source.whereabouts().dimension);
        if selection.is_everything() || source.is_database {
            true
        } else if !selection.keys.is_empty() {
            false
        } else if self.is_region(source) {
            selection.touches_region(origin_in_name(&source.path).unwrap_or_default()) && is_in_dimension()
        } else if selection.places_results {
            selection.chunk.is_none()
        } else {
            selection.takes_every_chunk() && is_in_dimension()
        }
    }

    /// The same walk for a job that holds each result to the area and the dimension.
    pub(super) fn placing_results(&self) -> Self {
        let mut walk = self.keeping(|_| true);
        walk.settings.selection.places_results = true;
        walk
    }

    pub(super) fn open(&self, source: &Source) -> Result<Store> {
        if source.is_database {
            let selection = self.settings.selection.clone();
            return Store::open_database(&source.input, selection, self.settings.options.limits());
        }
        if self.is_region(source) {
            return Store::open_region(&source.input, &self.settings.selection, self.settings.options.limits());
        }
        let format = if let Some(InputFormat::Document(format)) = self.settings.format { Some(format) } else { None };
        Ok(Store::File(FileStore { input: source.input.clone(), format, was_named: source.folder.is_none() }))
    }

    pub(super) fn thread_count(&self) -> usize {
        if self.is_single_file() {
            return 1;
        }
        self.settings
            .threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, |threads| threads.get().min(256))
    }
}
