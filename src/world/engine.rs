//! The one walk: from listed files to batches of records on the pool, and from the workers' messages
//! to the consumer.

use std::sync::Arc;

use super::event::{Consumer, Message};
use super::listing::Listed;
use super::pool::{self, Outbox};
use super::source::Source;
use super::walk::not_a_region;
use super::{Event, Location, Output, Walk};
use crate::error::{Error, InFile, Result};
use crate::store::{Batch, Loader, Store};

/// The files that are read side by side, one from each walk that has it.
pub(super) type Sources<'w, const N: usize> = [Option<&'w Source>; N];

/// A batch of those files' stores.
pub(super) struct Stretch<const N: usize> {
    pub stores: Arc<[Option<Store>; N]>,
    pub batch: Batch,
    pub rank: Rank,
}

/// Where a batch stands in the walk.
#[derive(Clone, Copy)]
pub(super) struct Rank {
    /// The number of its source.
    pub source: usize,
    /// How many batches that has.
    pub batches: usize,
    pub is_last: bool,
}

/// A batch of one store.
#[derive(Clone, Copy)]
pub(super) struct Part<'p> {
    pub source: &'p Source,
    pub store: &'p Store,
    pub batch: &'p Batch,
    pub rank: Rank,
}

enum Task<'w, const N: usize> {
    /// With the bytes of input that it stands for.
    Work(Sources<'w, N>, Result<Stretch<N>>, u64),
    Tell(Event<()>),
}

/// Puts the new file of the source with this number in its place, if it has one.
pub(super) type Commit<'c, T> = &'c mut (dyn FnMut(usize) -> Vec<Event<T>> + Send);

/// Calls `work` with each batch of the walk, or with the reason why its source could not be opened. An
/// error that it returns is reported against the source.
pub(super) fn run<T: Send>(
    walk: &Walk,
    work: impl Fn(&Source, Result<Part<'_>>, &mut Loader, &mut Output<'_, '_, T>) -> Result<()> + Sync,
    consume: Consumer<'_, T>,
    commit: Option<Commit<'_, T>>,
) -> Result<()> {
    let listed = walk.listed.iter().filter_map(|listed| {
        listed.and_then(|source| match walk.is_selected(source) {
            true => Some(Listed::Source([Some(source)])),
            false => {
                (source.folder.is_none() && !walk.is_region(source) && !walk.settings.selection.takes_every_chunk())
                    .then(|| Listed::Failed(not_a_region().in_file(&source.path)))
            }
        })
    });
    let lacks_keys = !walk.settings.selection.keys.is_empty() && !walk.sources().any(|source| source.is_database);
    let listed =
        listed.chain(lacks_keys.then(|| {
            Listed::Failed(Error::invalid("only the records of a Bedrock world have keys, and no input is one"))
        }));
    let work = |[source]: Sources<'_, 1>,
                stretch: Result<&Stretch<1>>,
                [loader]: &mut [Loader; 1],
                out: &mut Output<'_, '_, T>| {
        let part = stretch.map(|Stretch { stores, batch, rank }| {
            Some(Part { source: source?, store: stores[0].as_ref()?, batch, rank: *rank })
        });
        let outcome = source.zip(part.transpose()).map_or(Ok(()), |(source, part)| work(source, part, loader, out));
        walk.settings.counters.add(std::mem::take(&mut loader.passed));
        outcome
    };
    run_side_by_side([walk], listed, work, consume, commit)
}

/// As `run`, for several walks whose files have been paired. The first walk's settings steer it.
pub(super) fn run_side_by_side<'w, const N: usize, T: Send>(
    walks: [&'w Walk; N],
    listed: impl Iterator<Item = Listed<Sources<'w, N>>> + Send,
    work: impl Fn(Sources<'w, N>, Result<&Stretch<N>>, &mut [Loader; N], &mut Output<'_, '_, T>) -> Result<()> + Sync,
    consume: Consumer<'_, T>,
    commit: Option<Commit<'_, T>>,
) -> Result<()> {
    let tasks = listed.enumerate().flat_map(|(number, listed)| match listed {
        Listed::Source(sources) => tasks_of(walks, number, sources),
        Listed::Failed(error) => vec![Task::Tell(Event::Failed(error))],
        Listed::Note(note) => vec![Task::Tell(Event::Note(note))],
    });
    let commits = commit.is_some();
    let perform = |task, loaders: &mut [Loader; N], out: &mut Output<'_, '_, T>| {
        let (sources, stretch, bytes) = match task {
            Task::Tell(event) => return event.try_retag().map_or(Ok(()), |event| out.event(event)),
            Task::Work(sources, stretch, bytes) => (sources, stretch, bytes),
        };
        if let Ok(Stretch { stores, batch, .. }) = &stretch {
            loaders
                .iter_mut()
                .zip(&**stores)
                .for_each(|(loader, store)| loader.expect(store.as_ref().zip(Some(batch))));
        }
        let outcome = work(sources, stretch.as_ref().map_err(Error::clone), loaders, out);
        loaders.iter_mut().for_each(|loader| loader.expect(None));
        // Some Windows file systems refuse to replace an open file, so a store is closed before its commit.
        let finished = stretch.ok().map(|stretch| stretch.rank).filter(|rank| commits && rank.is_last);
        finished.map_or(Ok(()), |rank| out.0.push(Message::Commit(rank.source), 0))?;
        let blamed = sources.into_iter().flatten().next();
        blamed.map_or(Ok(()), |source| out.report(outcome, || Location::of_file(&source.path)))?;
        out.0.push(Message::Progress(bytes), 0)
    };
    let new_worker = || {
        let (mut loaders, perform) = (walks.map(|walk| Loader::new(walk.settings.options.clone())), &perform);
        // It fails only when the walk has stopped, which the pool knows.
        move |task, outbox: &mut Outbox<'_, Message<T>>| _ = perform(task, &mut loaders, &mut Output(outbox))
    };
    pool::run(walks[0].thread_count(), tasks, new_worker, &mut dispatcher(walks[0], consume, commit))?;
    walks[0].settings.stop.check()
}

fn tasks_of<'w, const N: usize>(walks: [&Walk; N], number: usize, sources: Sources<'w, N>) -> Vec<Task<'w, N>> {
    let size = sources[0].map_or(0, |source| source.size);
    let mut stores = [const { None }; N];
    for ((store, walk), source) in stores.iter_mut().zip(walks).zip(sources) {
        match source.map(|source| walk.open(source).in_file(&source.path)).transpose() {
            Ok(opened) => *store = opened,
            Err(error) => return vec![Task::Work(sources, Err(error), size)],
        }
    }
    let (all, stores) = (Store::batches(&stores, &walks[0].settings.selection), Arc::new(stores));
    let batches = all.len();
    let bytes_before = |batch: usize| size * batch as u64 / batches as u64;
    let task = |(at, batch)| {
        let rank = Rank { source: number, batches, is_last: at + 1 == batches };
        Task::Work(
            sources,
            Ok(Stretch { stores: Arc::clone(&stores), batch, rank }),
            bytes_before(at + 1) - bytes_before(at),
        )
    };
    all.into_iter().enumerate().map(task).collect()
}

/// The function that takes each message in its turn.
fn dispatcher<T>(
    walk: &Walk,
    consume: Consumer<'_, T>,
    mut commit: Option<Commit<'_, T>>,
) -> impl FnMut(Message<T>) -> Result<()> + Send {
    let total = walk.sources().filter(|source| walk.is_selected(source)).map(|source| source.size).sum();
    let (mut done, mut has_noted) = (0, false);
    move |message| {
        walk.settings.stop.check()?;
        match message {
            Message::Event(event) => consume(event),
            Message::Commit(source) => commit.iter_mut().flat_map(|commit| commit(source)).try_for_each(&mut *consume),
            Message::NoteOnce(_) if std::mem::replace(&mut has_noted, true) => Ok(()),
            Message::NoteOnce(note) => consume(Event::Note(note)),
            Message::Progress(bytes) => {
                done += bytes;
                walk.settings.progress.iter().for_each(|report| report(done, total));
                Ok(())
            }
        }
    }
}
