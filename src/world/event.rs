//! What a walk tells its consumer, and how workers send it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pool::Outbox;
use crate::error::{Error, Result};
use crate::region::ChunkPos;
use crate::text::Printable;

/// One piece of news from a walk.
#[derive(Debug)]
pub enum Event<T> {
    /// What a job found, or what its function sent.
    Item(T),
    /// A chunk or a file could not be read or saved. The error names it.
    Failed(Error),
    /// Something that the user should know, such as a file that was skipped.
    Note(String),
    /// This file was replaced.
    Saved(PathBuf),
    /// This region lost its last chunk, and was deleted.
    Deleted(PathBuf),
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
        })
    }
}

/// Where a document is: `FILE`, `FILE:X,Z` for a chunk, or `FILE#N` for one of several roots.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// The file, as reached from the input.
    pub file: Arc<Path>,
    /// The chunk, in a region.
    pub chunk: Option<ChunkPos>,
    /// The root's number from 0, in a file that has several.
    pub root: Option<usize>,
}

impl Location {
    pub(super) fn of(file: &Arc<Path>, chunk: Option<ChunkPos>) -> Self {
        Self { file: Arc::clone(file), chunk, root: None }
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        let error = self.root.into_iter().fold(error.in_file(&self.file), Error::in_root);
        match self.chunk {
            Some(ChunkPos { x, z }) => error.in_chunk((x, z)),
            None => error,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printable(&self.file.to_string_lossy()).fmt(f)?;
        match (self.chunk, self.root) {
            (Some(chunk), _) => write!(f, ":{chunk}"),
            (None, Some(root)) => write!(f, "#{root}"),
            (None, None) => Ok(()),
        }
    }
}

pub(super) enum Message<T> {
    Event(Event<T>),
    /// It is the turn of this entry's new file.
    Commit(usize),
    /// This many more bytes of input are done.
    Progress(u64),
    /// A note of which one is enough for the whole walk.
    NoteOnce(String),
}

/// Where a worker sends items for the consumer. Sending fails once the walk has stopped.
pub struct Output<'o, 'p, T>(pub(super) &'o mut Outbox<'p, Message<T>>);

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
