//! Lets the threads of one run take turns at large documents.
//!
//! The limits bound one document. So that they bound a run too, each buffer tells this module before
//! it grows, and a thread whose buffer outgrows its share waits until it is the only one to do so.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

/// No ordinary chunk needs a buffer of this size, so no share is smaller.
pub(crate) const SMALL: usize = 1 << 20;

/// The most that a buffer of a thread may hold, and the wait for more.
#[derive(Clone)]
pub(crate) struct Share {
    pub bytes: usize,
    pub wait: Rc<dyn Fn()>,
}

thread_local! {
    // It is `None` outside `with_share`. Without a destructor, it outlasts those of a caller's thread-locals.
    static SHARE: ManuallyDrop<RefCell<Option<Share>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Call this before a buffer grows to `bytes`.
#[inline]
pub(crate) fn will_hold(bytes: usize) {
    #[cold]
    fn wait_beyond_share(bytes: usize) {
        let share = SHARE.with(|share| share.borrow().clone());
        share.filter(|share| bytes > share.bytes).inspect(|share| (share.wait)());
    }
    if bytes > SMALL {
        wait_beyond_share(bytes);
    }
}

/// Runs `work` with this share. A caller's own function gets `None`: it may hold a lock that the
/// thread whose turn it is needs.
pub(crate) fn with_share<T>(share: Option<Share>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Share>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SHARE.with(|share| share.replace(self.0.take()));
        }
    }
    let _outer = Restore(SHARE.with(|outer| outer.replace(share)));
    work()
}
