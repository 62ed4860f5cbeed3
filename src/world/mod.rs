//! The walk over files, regions and worlds, and the jobs that are built on it.
//!
//! A [`Walk`] reads in parallel, delivers in a fixed order, and streams: memory does not grow with
//! the number of chunks. Each job takes a function that runs on the worker threads, and a consumer
//! that gets their [`Event`]s one at a time. An unreadable chunk or file is an event, and the walk
//! goes on. An error from the consumer stops it.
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

mod changes;
mod check;
mod chunk_changes;
mod compare;
mod edit;
mod event;
mod info;
mod listing;
mod misses;
mod pairing;
mod peek;
mod place;
mod pool;
mod prune;
mod query;
mod restore;
mod saving;
mod survey;
mod visit;
mod walk;

pub use check::{Finding, Verdict};
pub use chunk_changes::ChunkChange;
pub use compare::{Delta, DeltaKind};
pub use event::{Event, Location, Output};
pub use info::{FileInfo, Info, RegionInfo, Usage, WorldInfo};
pub use place::Position;
pub use prune::Uninhabited;
pub use query::{Hits, Query};
pub use saving::{Destination, SaveOptions, Summary};
pub use visit::Visit;
pub use walk::{InputFormat, Walk};
