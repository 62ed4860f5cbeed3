//! The differences between two files, regions or worlds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::event::Message;
use super::listing::{Entry, Source};
use super::pool::{self, Outbox};
use super::{Event, Location, Output, Walk};
use crate::diff::{Difference, diff};
use crate::error::{Error, InFile, Result};
use crate::file::{DocumentRef, Reader};
use crate::game::folders::before_26_1;
use crate::memory;
use crate::region::{Region, batches};
use crate::view::NbtRef;

/// One difference between two walks.
pub struct Delta<'d, 'a, 'b> {
    /// The file, relative to both inputs, with the chunk or the root. `None` when the inputs are
    /// single documents.
    pub location: Option<&'d Location>,
    /// What differs there.
    pub kind: DeltaKind<'d, 'a, 'b>,
}

/// What a [`Delta`] says about its chunk, root or file.
pub enum DeltaKind<'d, 'a, 'b> {
    /// Only the second walk has it.
    Added,
    /// Only the first walk has it.
    Removed,
    /// Both have it, and its paths follow. Not sent for single documents.
    Changed,
    /// The difference at one path.
    At(&'d str, Difference<NbtRef<'a>, NbtRef<'b>>),
}

type Sources<'w> = [Option<&'w Source>; 2];

enum Job<'w> {
    Files(Arc<Path>, Sources<'w>),
    Chunks(Arc<Path>, [Arc<Region>; 2], Range<usize>),
    Failed(Error),
    Progress(u64),
}

type Describe<'c, T> = &'c (dyn Fn(&Delta<'_, '_, '_>, &mut Output<'_, '_, T>) -> Result<()> + Sync);

struct Comparison<'c, T> {
    walks: [&'c Walk; 2],
    order: bool,
    describe: Describe<'c, T>,
}

impl Walk {
    /// Calls `describe`, on the worker threads, with each way in which `other` differs from this
    /// walk. Both must be one file, one region or one folder. `order` is as in [`diff`].
    ///
    /// Chunks, and files in folders, that are stored as the same bytes are not inflated.
    pub fn diff<T: Send>(
        &self,
        other: &Self,
        order: bool,
        describe: impl Fn(&Delta<'_, '_, '_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<()> {
        let describe =
            |delta: &Delta<'_, '_, '_>, out: &mut Output<'_, '_, T>| memory::with_share(None, || describe(delta, out));
        let comparison = Comparison { walks: [self, other], order, describe: &describe };
        let mut pairs: BTreeMap<&Path, Sources<'_>> = BTreeMap::new();
        let mut shapes = Vec::new();
        for (side, walk) in comparison.walks.into_iter().enumerate() {
            shapes.push(walk.shape()?);
            for entry in &walk.entries {
                match entry {
                    Entry::Failed(error) => consume(Event::Failed(error.clone()))?,
                    Entry::Note(note) => consume(Event::Note(note.clone()))?,
                    Entry::Source(source) if source.folder.is_some() && !walk.may_have_chunk(source) => {}
                    Entry::Source(source) => {
                        let name = source.folder.as_ref().map_or_else(|| pairs.keys().next().copied(), |_| None);
                        pairs.entry(name.unwrap_or(source.relative())).or_default()[side] = Some(source);
                    }
                }
            }
        }
        // One chunk can stand for a file.
        if shapes[0] != shapes[1] && (shapes.contains(&"a folder") || self.settings.chunk.is_none()) {
            return Err(Error::invalid(format_args!("cannot compare {} with {}", shapes[0], shapes[1])));
        }
        pair_across_layouts(&mut pairs);
        let jobs = pairs.into_iter().flat_map(|(name, sources)| comparison.jobs(name.into(), sources));
        let comparison = &comparison;
        let new_worker = || {
            let mut readers = comparison.walks.map(|walk| Reader::new(walk.settings.options.clone()));
            // It fails only when the walk has stopped, which the pool knows.
            move |job, outbox: &mut Outbox<'_, Message<T>>| _ = comparison.work(job, &mut readers, &mut Output(outbox))
        };
        pool::run(self.thread_count(), jobs, new_worker, &mut self.dispatcher(&mut consume, &mut |_| None))
    }

    fn shape(&self) -> Result<&'static str> {
        match (&self.inputs[..], &self.entries[..]) {
            ([input], _) if input.is_dir() => Ok("a folder"),
            ([_], [Entry::Failed(error)]) => Err(error.clone()),
            ([_], [Entry::Source(source)]) => Ok(if self.is_region(source) { "a region" } else { "a file" }),
            _ => Err(Error::invalid("each side of a comparison must be one file, region or folder")),
        }
    }
}

/// Joins a file that only one side has to the one that the other side has where 26.1 moved it.
fn pair_across_layouts<'w>(pairs: &mut BTreeMap<&'w Path, Sources<'w>>) {
    let moved: Vec<_> = pairs.keys().filter_map(|&name| Some((name, before_26_1(name)?))).collect();
    for (name, old_name) in moved {
        if let (Some(&[a, None]), Some(&[None, b])) | (Some(&[None, b]), Some(&[a, None])) =
            (pairs.get(name), pairs.get(&*old_name))
        {
            pairs.remove(&*old_name);
            pairs.insert(name, [a, b]);
        }
    }
}

/// Lowers the second side's size limit to what the first side's document leaves of the memory limit.
fn beside<'r>(first: DocumentRef<'_>, walk: &Walk, second: &'r mut Reader) -> &'r mut Reader {
    let limits = walk.settings.options.limits();
    let left = limits
        .memory_unit()
        .saturating_mul(2)
        .saturating_sub(first.indexed.bytes.len() + size_of_val(first.indexed.slots));
    second.decoder.options.max_decompressed_size = limits.size.min(left) as i64;
    second
}

impl<T> Comparison<'_, T> {
    fn jobs<'w>(&self, name: Arc<Path>, sources: Sources<'w>) -> Vec<Job<'w>> {
        let progress = Job::Progress(sources[0].map_or(0, |source| source.size));
        let is_region = |side: usize| sources[side].is_some_and(|source| self.walks[side].is_region(source));
        if (0..2).any(|side| sources[side].is_some() && !is_region(side)) {
            return vec![Job::Files(name, sources), progress];
        }
        let open = |side: usize| match sources[side] {
            Some(source) => self.walks[side].open_region(source).in_file(&source.path),
            None => Ok(Arc::new(Region::empty().named(&name))),
        };
        match open(0).and_then(|old| Ok([old, open(1)?])) {
            Err(error) => vec![Job::Failed(error), progress],
            Ok(regions) => {
                let is_wanted = self.walks[0].settings.chunk.is_none_or(|chunk| regions[0].slot(chunk).is_ok());
                let batches = batches(if is_wanted { self.walks[0].slot_range() } else { 0..0 }, |slot| {
                    regions[0].sectors(slot).max(regions[1].sectors(slot))
                });
                batches.map(|slots| Job::Chunks(Arc::clone(&name), regions.clone(), slots)).chain([progress]).collect()
            }
        }
    }

    fn work(&self, job: Job<'_>, readers: &mut [Reader; 2], out: &mut Output<'_, '_, T>) -> Result<()> {
        readers[1].decoder.options = self.walks[1].settings.options.clone();
        match job {
            Job::Progress(bytes) => out.0.push(Message::Progress(bytes), 0),
            Job::Failed(error) => out.event(Event::Failed(error)),
            Job::Files(name, sources) => {
                let location = Location::of(&name, None);
                let outcome = self.files(&location, sources, readers, out);
                out.report(outcome, || location)
            }
            Job::Chunks(name, regions, mut slots) => {
                readers.iter_mut().zip(&regions).for_each(|(reader, own)| reader.batch.expect(own, slots.clone()));
                let outcome = slots.try_for_each(|slot| {
                    let location = Location::of(&name, Some(regions[0].position(slot)));
                    let outcome = self.chunks(&location, &regions, slot, readers, out);
                    out.report(outcome, || location)
                });
                readers.iter_mut().for_each(|reader| reader.batch.end());
                outcome
            }
        }
    }

    fn presence(&self, location: &Location, present: [bool; 2], out: &mut Output<'_, '_, T>) -> Result<()> {
        let kind = match present {
            [false, true] => DeltaKind::Added,
            [true, false] => DeltaKind::Removed,
            _ => return Ok(()),
        };
        (self.describe)(&Delta { location: Some(location), kind }, out)
    }

    fn chunks(
        &self,
        location: &Location,
        [old, new]: &[Arc<Region>; 2],
        slot: usize,
        [left, right]: &mut [Reader; 2],
        out: &mut Output<'_, '_, T>,
    ) -> Result<()> {
        if !old.has(slot) || !new.has(slot) {
            return self.presence(location, [old.has(slot), new.has(slot)], out);
        }
        let (in_old, in_new) = (|error| old.blame(Some(slot), error), |error| new.blame(Some(slot), error));
        let (a, b) = (left.load(old, slot).map_err(in_old)?, right.load(new, slot).map_err(in_new)?);
        if a.prefix.codec_id == b.prefix.codec_id && a.stream(left) == b.stream(right) {
            return Ok(());
        }
        let a = left.unpack(old, a).map_err(in_old)?;
        self.documents(location, [a, beside(a, self.walks[1], right).unpack(new, b).map_err(in_new)?], false, out)
    }

    fn files(
        &self,
        location: &Location,
        sources: Sources<'_>,
        [left, right]: &mut [Reader; 2],
        out: &mut Output<'_, '_, T>,
    ) -> Result<()> {
        let [Some(old), Some(new)] = sources else {
            return self.presence(location, sources.map(|source| source.is_some()), out);
        };
        if old.folder.is_some() && old.size == new.size {
            self.walks[0].fill(left, old)?;
            self.walks[1].fill(right, new)?;
            if left.input == right.input {
                return Ok(());
            }
        }
        let a = self.document(0, old, left, out)?;
        let right = if let Some(a) = a { beside(a, self.walks[1], right) } else { right };
        match (a, self.document(1, new, right, out)?) {
            (Some(a), Some(b)) => self.documents(location, [a, b], old.folder.is_none(), out),
            (None, None) => Ok(()),
            _ => (self.describe)(&Delta { location: Some(location), kind: DeltaKind::Changed }, out),
        }
    }

    fn document<'r>(
        &self,
        side: usize,
        source: &Source,
        reader: &'r mut Reader,
        out: &mut Output<'_, '_, T>,
    ) -> Result<Option<DocumentRef<'r>>> {
        let walk = self.walks[side];
        if walk.is_region(source) {
            return walk.read_single(reader).map(Some);
        }
        Ok(walk.read_file(reader, source, out).in_file(&source.path)?.map(|(document, _)| document))
    }

    fn documents(
        &self,
        location: &Location,
        [a, b]: [DocumentRef<'_>; 2],
        are_named: bool,
        out: &mut Output<'_, '_, T>,
    ) -> Result<()> {
        a.validate().and_then(|()| b.validate())?;
        let count = a.roots().count().max(b.roots().count());
        let (mut olds, mut news) = (a.roots(), b.roots());
        for number in 0..count {
            let location = Location { root: (count > 1).then_some(number), ..location.clone() };
            let (old, new) = (olds.next(), news.next());
            let (Some((_, old)), Some((_, new))) = (old, new) else {
                self.presence(&location, [old.is_some(), new.is_some()], out)?;
                continue;
            };
            let location = (count > 1 || !are_named).then_some(&location);
            let mut needs_heading = location.is_some();
            diff(old, new, self.order, |path, difference| {
                if std::mem::take(&mut needs_heading) {
                    (self.describe)(&Delta { location, kind: DeltaKind::Changed }, out)?;
                }
                (self.describe)(&Delta { location, kind: DeltaKind::At(path, difference) }, out)
            })?;
        }
        Ok(())
    }
}
