//! What a walk tells its consumer, and how workers send it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Note;
use super::pool::Outbox;
use crate::error::{Error, Result};
use crate::escape::Printable;
use crate::game::position::ChunkPos;
use crate::store::RecordKey;

/// One piece of news from a walk.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<T> {
    /// What a job found, or what its function sent.
    Item(T),
    /// A chunk or a file could not be read or saved. The error names it.
    Failed(Error),
    /// Something that the user should know, such as a file that was skipped.
    Note(Note),
    /// This file was replaced.
    Saved(PathBuf),
    /// This file was deleted: a region that lost its last chunk, or what an undone run had created.
    Deleted(PathBuf),
    /// The new file, for [`Destination::Bytes`](super::Destination::Bytes).
    Bytes(Vec<u8>),
}

impl<T> Event<T> {
    /// The item, if this is one. A failure is the error, so `?` stops the walk at the first.
    pub fn item(self) -> Result<Option<T>> {
        self.try_retag().map_or_else(
            |item| Ok(Some(item)),
            |event: Event<()>| if let Event::Failed(error) = event { Err(error) } else { Ok(None) },
        )
    }

    /// The same news for a consumer of other items, or else the item.
    pub(super) fn try_retag<U>(self) -> Result<Event<U>, T> {
        Ok(match self {
            Self::Item(item) => return Err(item),
            Self::Failed(error) => Event::Failed(error),
            Self::Note(note) => Event::Note(note),
            Self::Saved(path) => Event::Saved(path),
            Self::Deleted(path) => Event::Deleted(path),
            Self::Bytes(bytes) => Event::Bytes(bytes),
        })
    }
}

pub(super) type Consumer<'c, T> = &'c mut (dyn FnMut(Event<T>) -> Result<()> + Send);

/// Where a document is: `FILE`, or `FILE:KEY` for one record of many, such as the chunk `FILE:X,Z`.
/// `#N` follows for one of several roots.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The file, as reached from the input.
    pub file: Arc<Path>,
    /// The record in the file.
    pub key: RecordKey,
    /// The chunk that the record belongs to.
    pub chunk: Option<ChunkPos>,
    /// The root's number from 0, in a record that has several.
    pub root: Option<usize>,
}

impl Location {
    pub(super) fn of(file: &Arc<Path>, key: RecordKey) -> Self {
        Self { file: Arc::clone(file), chunk: key.chunk(), key, root: None }
    }

    pub(super) fn of_file(file: &Arc<Path>) -> Self {
        Self::of(file, RecordKey::Whole)
    }

    pub(super) fn of_whole_chunk(self) -> Self {
        Self {
            key: self.key.in_database().map_or_else(|| self.key.clone(), |key| RecordKey::Database(key.whole_column())),
            ..self
        }
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        self.key.blame(self.root.into_iter().fold(error.in_file(&self.file), Error::in_root))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printable(&self.file.to_string_lossy()).fmt(f)?;
        if self.key != RecordKey::Whole {
            write!(f, ":{}", Printable(&self.key.to_string()))?;
        }
        self.root.map_or(Ok(()), |root| write!(f, "#{root}"))
    }
}

pub(super) enum Message<T> {
    Event(Event<T>),
    /// It is the turn of the new file of the source with this number.
    Commit(usize),
    /// This many more bytes of input are done.
    Progress(u64),
    /// A note of which one is enough for the whole walk.
    NoteOnce(Note),
}

/// Where a worker sends items for the consumer. Sending fails once the walk has stopped.
pub struct Output<'o, 'p, T>(pub(super) &'o mut Outbox<'p, Message<T>>);

impl<T> fmt::Debug for Output<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output").finish_non_exhaustive()
    }
}

impl<T> Output<'_, '_, T> {
    /// Sends a small item.
    #[inline]
    pub fn send(&mut self, item: T) -> Result<()> {
        self.send_sized(item, 64)
    }

    /// Sends an item that holds `bytes` of heap. The walk pauses while too many bytes are waiting.
    #[inline]
    pub fn send_sized(&mut self, item: T, bytes: usize) -> Result<()> {
        self.0.push(Message::Event(Event::Item(item)), bytes)
    }

    pub(super) fn event(&mut self, event: Event<T>) -> Result<()> {
        self.0.push(Message::Event(event), 256)
    }

    /// Reports the error, if `outcome` is one, so that the walk can go on.
    pub(super) fn report(&mut self, outcome: Result<()>, location: impl FnOnce() -> Location) -> Result<()> {
        outcome.or_else(|error| self.event(Event::Failed(location().blame(error))))
    }
}
