//! The walk: its settings, and how its files become jobs.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::event::Message;
use super::listing::{Entry, Listing, Source};
use super::pool::{self, Outbox};
use super::{Event, Location, Output};
use crate::error::{Error, InFile, Result};
use crate::file::{Format, NbtReadOptions, Reader, read_limited};
use crate::game::folders::{is_region_folder, name_of};
use crate::region::{ChunkPos, Region, SLOTS, batches, is_region_name, origin_in_name};
use crate::save::{absolute, folder_of};

/// What to read a file as, in place of detecting it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputFormat {
    /// A file of roots.
    Document(Format),
    /// A region, whatever its name.
    Region,
}

/// The files, regions and folders to work on, and how to read them.
///
/// A folder means its NBT, SNBT and region files, by path, following links and taking each file
/// once. `-` is standard input. Reading is lenient and detects formats, unless
/// [`options`](Self::options) says otherwise.
pub struct Walk {
    pub(super) inputs: Vec<PathBuf>,
    pub(super) entries: Vec<Entry>,
    pub(super) settings: Settings,
}

#[derive(Clone)]
pub(super) struct Settings {
    pub options: NbtReadOptions,
    pub format: Option<InputFormat>,
    pub chunk: Option<ChunkPos>,
    pub threads: Option<NonZeroUsize>,
    pub progress: Option<Arc<dyn Fn(u64, u64) + Send + Sync>>,
}

/// A piece of one source for one worker.
pub(super) enum Part {
    File,
    Chunks(Arc<Region>, Range<usize>),
    /// Comes after a region's chunks.
    RegionEnd(Arc<Region>),
    /// The source could not be opened.
    Failed(Error),
}

pub(super) enum Job<'w> {
    /// With the number of the source's entry, and the bytes of input that it stands for.
    Part(usize, &'w Source, Part, u64),
    Failed(Error),
    Note(String),
}

pub(super) fn not_a_region() -> Error {
    Error::invalid("this is not a region, so it has no chunks")
}

impl Walk {
    /// Lists the inputs' files. One that cannot be listed is reported when a job runs.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let inputs: Vec<_> = inputs.into_iter().map(|input| input.as_ref().to_owned()).collect();
        let settings =
            Settings { options: NbtReadOptions::any(), format: None, chunk: None, threads: None, progress: None };
        Self { entries: Listing::of(&inputs, &[]), inputs, settings }
    }

    /// Also takes, from folders, the files with these extensions, such as `dat_old`.
    pub fn extensions(mut self, extensions: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let bare = |extension: &str| extension.trim_start_matches(['*', '.']).to_ascii_lowercase();
        let extensions: Vec<_> = extensions.into_iter().map(|extension| bare(extension.as_ref())).collect();
        if !extensions.is_empty() {
            self.entries = Listing::of(&self.inputs, &extensions);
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
        self.settings.chunk = Some(chunk);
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

    /// Whether the input is one named file that is not a region, or one chunk of a named region.
    pub fn is_single_file(&self) -> bool {
        matches!(&self.entries[..], [Entry::Source(source)] if source.folder.is_none() && self.is_region(source) == self.settings.chunk.is_some())
    }

    /// A walk of other inputs with the same settings.
    pub(super) fn over(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { settings: self.settings.clone(), ..Self::new(inputs) }
    }

    /// The same walk without the files that are not regions, and without repeats.
    pub(super) fn regions_only(&self) -> Self {
        let keep = |entry: &Entry| match entry {
            Entry::Source(source) if source.is_repeat => None,
            Entry::Source(source) if self.is_region(source) && source.size == 0 && !source.path.is_file() => {
                Some(Entry::Failed(Error::invalid("this is not a regular file").in_file(&source.path)))
            }
            Entry::Source(source) if self.is_region(source) => Some(Entry::Source(source.clone())),
            Entry::Source(source) => {
                source.folder.is_none().then(|| Entry::Failed(not_a_region().in_file(&source.path)))
            }
            other => Some(other.clone()),
        };
        Self {
            inputs: self.inputs.clone(),
            entries: self.entries.iter().filter_map(keep).collect(),
            settings: self.settings.clone(),
        }
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.entries.iter().filter_map(|entry| if let Entry::Source(source) = entry { Some(source) } else { None })
    }

    pub(super) fn is_region(&self, source: &Source) -> bool {
        match self.settings.format.filter(|_| source.folder.is_none()) {
            Some(format) => format == InputFormat::Region,
            None => is_region_name(&source.path),
        }
    }

    /// Whether the source can have anything of the one chunk, if only one is wanted.
    pub(super) fn may_have_chunk(&self, source: &Source) -> bool {
        self.settings.chunk.is_none_or(|chunk| {
            self.is_region(source) && origin_in_name(&source.path).unwrap_or_default() == chunk.origin()
        })
    }

    /// Refuses a change to one chunk that would reach it in more than one dimension.
    pub(super) fn check_one_dimension(&self) -> Result<()> {
        let Some(chunk) = self.settings.chunk else { return Ok(()) };
        let has_it = |source: &&Source| {
            self.may_have_chunk(source) && Region::open(&source.path).is_ok_and(|region| region.contains(chunk))
        };
        let mut reached = BTreeMap::new();
        for source in self.sources().filter(has_it) {
            let home = absolute(folder_of(&source.path));
            let home = if is_region_folder(name_of(&home)) { home.with_file_name("") } else { home };
            reached.insert(home, source);
        }
        let describe =
            |source: &&Source| format!("{} ({})", source.place().dimension, folder_of(&source.path).display());
        if reached.len() > 1 {
            let names: Vec<_> = reached.values().map(describe).collect();
            let why = format!("chunk {chunk} is in several dimensions: {}; name the folders of one", names.join(", "));
            return Err(Error::invalid(why));
        }
        Ok(())
    }

    pub(super) fn slot_range(&self) -> Range<usize> {
        self.settings.chunk.map_or(0..SLOTS, |chunk| chunk.slot()..chunk.slot() + 1)
    }

    pub(super) fn open_region(&self, source: &Source) -> Result<Arc<Region>> {
        let limits = self.settings.options.limits();
        let mut bytes = Vec::new();
        if source.is_stdin() {
            read_limited(io::stdin(), 0, limits, &mut bytes)?;
        } else if source.size == 0 && !source.path.is_file() {
            // A pipe cannot be read at an offset.
            read_limited(std::fs::File::open(&source.path)?, 0, limits, &mut bytes)?;
        } else {
            let region = Region::open(&source.path)?;
            if self.settings.chunk.is_none() {
                region.prefetch();
            }
            return Ok(Arc::new(region));
        }
        Region::from_bytes(bytes).map(Arc::new)
    }

    fn jobs_of<'w>(&'w self, number: usize, entry: &'w Entry) -> Box<dyn Iterator<Item = Job<'w>> + Send + 'w> {
        let one = |job| Box::new(std::iter::once(job));
        let source = match entry {
            Entry::Failed(error) => return one(Job::Failed(error.clone())),
            Entry::Note(note) => return one(Job::Note(note.clone())),
            Entry::Source(source) => source,
        };
        let part = move |part, bytes| Job::Part(number, source, part, bytes);
        match (self.is_region(source), self.may_have_chunk(source)) {
            (false, false) if source.folder.is_none() => one(Job::Failed(not_a_region().in_file(&source.path))),
            (_, false) => Box::new(std::iter::empty()),
            (false, true) => one(part(Part::File, source.size)),
            (true, true) => match self.open_region(source) {
                Err(error) => one(part(Part::Failed(error), source.size)),
                Ok(region) => {
                    let (for_batches, for_end) = (Arc::clone(&region), Arc::clone(&region));
                    let share = source.size / SLOTS as u64;
                    let batches = batches(self.slot_range(), move |slot| for_batches.sectors(slot));
                    let done = share
                        * region.slots(self.slot_range()).last().map_or(0, |last| last + 1 - self.slot_range().start)
                            as u64;
                    let chunks = batches.map(move |slots| {
                        part(Part::Chunks(Arc::clone(&region), slots.clone()), share * slots.len() as u64)
                    });
                    Box::new(chunks.chain([part(Part::RegionEnd(for_end), source.size - done)]))
                }
            },
        }
    }

    /// Runs `work` on each part. An error that it returns is reported against the part's file.
    pub(super) fn run<T: Send>(
        &self,
        work: impl Fn(&mut Reader, usize, &Source, Part, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        consume: &mut (dyn FnMut(Event<T>) -> Result<()> + Send),
        commit: &mut (dyn FnMut(usize) -> Option<Event<T>> + Send),
    ) -> Result<()> {
        let jobs = self.entries.iter().enumerate().flat_map(|(number, entry)| self.jobs_of(number, entry));
        let work = &work;
        let new_worker = || {
            let mut reader = Reader::new(self.settings.options.clone());
            move |job, outbox: &mut Outbox<'_, Message<T>>| {
                let mut out = Output(outbox);
                // Sending fails only when the walk has stopped, which the pool knows.
                let _ = match job {
                    Job::Failed(error) => out.event(Event::Failed(error)),
                    Job::Note(note) => out.event(Event::Note(note)),
                    Job::Part(number, source, part, bytes) => {
                        if let Part::Chunks(region, slots) = &part {
                            reader.batch.expect(region, slots.clone());
                        }
                        let outcome = work(&mut reader, number, source, part, &mut out).in_file(&source.path);
                        reader.batch.end();
                        out.report(outcome, || Location::of(&source.path, None))
                            .and_then(|()| out.0.push(Message::Progress(bytes), 0))
                    }
                };
            }
        };
        pool::run(self.thread_count(), jobs, new_worker, &mut self.dispatcher(consume, commit))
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

    /// The function that takes each message in its turn.
    pub(super) fn dispatcher<'d, T>(
        &'d self,
        consume: &'d mut (dyn FnMut(Event<T>) -> Result<()> + Send),
        commit: &'d mut (dyn FnMut(usize) -> Option<Event<T>> + Send),
    ) -> impl FnMut(Message<T>) -> Result<()> + Send + 'd {
        let total = self.sources().filter(|source| self.may_have_chunk(source)).map(|source| source.size).sum();
        let (mut done, mut has_noted) = (0, false);
        move |message| match message {
            Message::Event(event) => consume(event),
            Message::Commit(entry) => commit(entry).map_or(Ok(()), &mut *consume),
            Message::NoteOnce(_) if has_noted => Ok(()),
            Message::NoteOnce(note) => {
                has_noted = true;
                consume(Event::Note(note))
            }
            Message::Progress(bytes) => {
                done += bytes;
                self.settings.progress.iter().for_each(|report| report(done, total));
                Ok(())
            }
        }
    }
}
