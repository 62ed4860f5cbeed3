//! The walk over files, regions and worlds, and the jobs that are built on it.
//!
//! A [`Walk`] reads in parallel, delivers in a fixed order, and streams: memory does not grow with
//! the number of chunks. Each job takes a function that runs on the worker threads, and a consumer
//! that gets their [`Event`]s one at a time. An unreadable chunk or file is an event, and the walk
//! goes on. An error from the consumer stops it, and so does a [`Stop`].
//!
//! ```no_run
//! use nbtkit::NbtPath;
//! use nbtkit::world::{Event, Walk};
//!
//! let path = NbtPath::parse("InhabitedTime")?.for_chunks();
//! let mut ticks = 0;
//! Walk::new(["world"]).scan(
//!     |chunk, out| out.send(path.first(chunk.root()).and_then(|time| time.as_long())),
//!     |event| Ok(ticks += event.item()?.flatten().unwrap_or(0)),
//! )?;
//! # Ok::<(), nbtkit::Error>(())
//! ```

mod coverage;
mod dimensions;
mod engine;
mod event;
mod jobs;
mod listing;
mod note;
mod pool;
mod source;
mod stop;
mod transaction;
mod visit;
mod walk;

pub use coverage::Coverage;
pub use event::{Event, Location, Output};
pub use jobs::*;
pub use note::Note;
pub use stop::Stop;
pub use transaction::{Destination, SaveOptions, Summary};
pub use visit::Visit;
pub use walk::{InputFormat, Walk};

pub use crate::game::contents::Contents;
pub use crate::game::position::{Area, Position};
pub use crate::store::{Input, RecordKey};
