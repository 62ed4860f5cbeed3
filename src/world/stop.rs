//! Ending a walk early, without an error.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Error, Reason, Result};

/// Ends a walk's job early, from its consumer, its progress callback or any thread.
///
/// The job then delivers nothing more and returns `Ok`. Files that it has saved stay saved, and its
/// [`Summary`](super::Summary) counts them; no other file changes.
///
/// ```no_run
/// use nbtkit::world::{Stop, Walk};
///
/// let (stop, mut first) = (Stop::new(), None);
/// Walk::new(["world"]).stopped_by(&stop).scan(
///     |visit, out| out.send(visit.location()),
///     |event| Ok(first = event.item()?.inspect(|_| stop.stop())),
/// )?;
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// A handle that has not stopped anything. Its clones share its state.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every walk that has this handle, for good.
    pub fn stop(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`stop`](Self::stop) has been called.
    pub fn is_stopped(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.is_stopped() { Err(Error::invalid("the walk was stopped").because(Reason::Stopped)) } else { Ok(()) }
    }

    /// One commit gives several events, and some jobs tell of their own outside the pool.
    pub(super) fn muting<E>(&self, mut consume: impl FnMut(E) -> Result<()>) -> impl FnMut(E) -> Result<()> {
        move |event| if self.is_stopped() { Ok(()) } else { consume(event) }
    }

    /// Inside a job a stop travels as an error, which ends here.
    pub(super) fn forgive(&self, outcome: Result<()>) -> Result<()> {
        outcome.or_else(
            |error| if error.reason() == Some(Reason::Stopped) && self.is_stopped() { Ok(()) } else { Err(error) },
        )
    }
}
