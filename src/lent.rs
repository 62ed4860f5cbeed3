//! Buffers that a thread keeps, so that a function of one call need not set them up.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::thread::LocalKey;

/// A thread does not keep the buffers of a larger document.
pub(crate) const MOST_KEPT: usize = 2 << 20;

pub(crate) trait PerThread: Default + 'static {
    /// Where it is between calls.
    fn home() -> &'static LocalKey<Cell<Option<Box<Self>>>>;

    fn is_worth_keeping(&self) -> bool;
}

/// Lets each thread keep one of a type, for as long as the condition holds.
macro_rules! per_thread {
    ($type:ty, |$it:pat_param| $is_worth_keeping:expr) => {
        impl $crate::lent::PerThread for $type {
            #[inline(always)]
            fn home() -> &'static std::thread::LocalKey<std::cell::Cell<Option<Box<Self>>>> {
                thread_local!(static HOME: std::cell::Cell<Option<Box<$type>>> = const { std::cell::Cell::new(None) });
                &HOME
            }

            #[inline(always)]
            fn is_worth_keeping(&self) -> bool {
                let $it = self;
                $is_worth_keeping
            }
        }
    };
}
pub(crate) use per_thread;

per_thread!(Vec<u8>, |bytes| bytes.capacity() <= MOST_KEPT);
per_thread!(Vec<u64>, |words| words.capacity() * size_of::<u64>() <= MOST_KEPT);

/// The thread's `T`, as its last user left it, until this is dropped.
/// There is none at first, and while an outer call has it.
pub(crate) struct Lent<T: PerThread>(ManuallyDrop<Option<Box<T>>>);

impl<T: PerThread> Lent<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(ManuallyDrop::new(T::home().try_with(Cell::take).ok().flatten()))
    }

    /// Makes one if there is none.
    #[inline(always)]
    pub fn get(&mut self) -> &mut T {
        #[cold]
        #[inline(never)]
        fn first<T: Default>() -> Box<T> {
            Box::default()
        }
        self.0.get_or_insert_with(first)
    }

    #[inline(always)]
    pub fn existing(&mut self) -> Option<&mut T> {
        self.0.as_deref_mut()
    }
}

impl<T: PerThread> Drop for Lent<T> {
    #[inline(always)]
    fn drop(&mut self) {
        let mut left = ManuallyDrop::new(self.0.take());
        if left.as_deref().is_some_and(T::is_worth_keeping) {
            let _ = T::home().try_with(|home| left = ManuallyDrop::new(home.replace(left.take())));
        }
        ManuallyDrop::into_inner(left).map(discard).unwrap_or_default();
    }
}

/// Keeps the code of a rare drop out of its caller.
#[cold]
#[inline(never)]
pub(crate) fn discard<T>(_: T) {}
