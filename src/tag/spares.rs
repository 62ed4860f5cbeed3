//! Keeps the small buffers of dropped trees for the next tree that the thread reads.
//!
//! A chunk is hundreds of tiny strings and vectors, far more than the system allocator caches, and
//! allocating and freeing them took over half of the time of reading one. Only threads that read
//! trees keep any, at most `SHELF_BYTES` on each of the 30 shelves.

use std::cell::Cell;
use std::mem;

use super::NbtTag;
use super::compound::Pair;
use crate::text::NbtString;

const SHELF_BYTES: usize = 256 << 10;

/// Vectors are kept by exact capacity up to 8, and then at 16, 32 and 64.
const VECTOR_SHELVES: usize = 11;

/// Strings are kept at capacities of 24, 40, 56 and so on, which allocators give without waste.
const STRING_SHELVES: usize = 8;

thread_local! {
    static SPARES: Cell<Option<Box<Spares>>> = const { Cell::new(None) };
}

#[derive(Default)]
pub(crate) struct Spares {
    strings: [Vec<String>; STRING_SHELVES],
    pub(super) entries: Shelves<Pair>,
    pub elements: Shelves<NbtTag>,
}

/// The thread's spares, until this is dropped.
pub(crate) struct Borrowed(Option<Box<Spares>>);

impl Borrowed {
    pub fn new() -> Self {
        Self(SPARES.try_with(Cell::take).ok().flatten())
    }

    #[inline]
    pub fn get(&mut self) -> &mut Spares {
        self.0.get_or_insert_default()
    }

    /// Makes room in a full vector. An empty one may get a spare.
    #[inline(never)]
    pub(super) fn grow<T>(full: &mut Vec<T>, shelves: impl FnOnce(&mut Spares) -> &mut Shelves<T>) {
        const FIRST_CAPACITY: usize = 4;
        if full.is_empty() { *full = shelves(Self::new().get()).take(FIRST_CAPACITY) } else { full.reserve(1) }
    }

    /// Runs `keep` only on a thread that has spares and is not using them.
    #[inline]
    pub(super) fn if_any(keep: impl FnOnce(&mut Spares)) {
        Self::new().0.as_deref_mut().map(keep).unwrap_or_default();
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        if self.0.is_some() {
            let _ = SPARES.try_with(|spares| spares.set(self.0.take()));
        }
    }
}

pub(crate) struct Shelves<T>([Vec<Vec<T>>; VECTOR_SHELVES]);

impl<T> Default for Shelves<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

/// The shelf for vectors of `len` elements, and their capacity.
#[inline]
fn vector_shelf(len: usize) -> (usize, usize) {
    match len {
        0..=8 => (len.wrapping_sub(1), len),
        9..=64 => (len.next_power_of_two().ilog2() as usize + 4, len.next_power_of_two()),
        _ => (usize::MAX, len),
    }
}

#[inline]
fn string_shelf(len: usize) -> (usize, usize) {
    let shelf = len.saturating_sub(9) / 16;
    (shelf, 24 + 16 * shelf)
}

impl<T> Shelves<T> {
    /// An empty vector with room for `len` elements.
    #[inline]
    pub fn take(&mut self, len: usize) -> Vec<T> {
        let (shelf, capacity) = vector_shelf(len);
        self.0.get_mut(shelf).and_then(Vec::pop).unwrap_or_else(|| Vec::with_capacity(capacity))
    }

    #[inline]
    fn put(&mut self, empty: Vec<T>) {
        let (shelf, capacity) = vector_shelf(empty.capacity());
        let has_room =
            |shelf: &&mut Vec<_>| capacity == empty.capacity() && shelf.len() * capacity * size_of::<T>() < SHELF_BYTES;
        if let Some(shelf) = self.0.get_mut(shelf).filter(has_room) {
            shelf.push(empty);
        }
    }
}

impl Spares {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn string(&mut self, text: &str) -> String {
        let (shelf, capacity) = string_shelf(text.len());
        let mut string = match self.strings.get_mut(shelf) {
            Some(shelf) if !text.is_empty() => shelf.pop().unwrap_or_else(|| String::with_capacity(capacity)),
            _ => return text.to_owned(),
        };
        string.push_str(text);
        string
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep(&mut self, tag: NbtTag) {
        match tag {
            NbtTag::String(NbtString::Text(mut string)) => {
                let (shelf, capacity) = string_shelf(string.capacity());
                let has_room =
                    |shelf: &&mut Vec<_>| capacity == string.capacity() && shelf.len() * capacity < SHELF_BYTES;
                if let Some(shelf) = self.strings.get_mut(shelf).filter(has_room) {
                    string.clear();
                    shelf.push(string);
                }
            }
            NbtTag::Compound(compound) => self.keep_entries(compound.into_built()),
            NbtTag::List(list) => self.keep_elements(list.into_built()),
            // Saves the call that would find nothing to free.
            number if number.kind().is_number() => mem::forget(number),
            other => drop(other),
        }
    }

    pub(super) fn keep_entries(&mut self, mut entries: Vec<Pair>) {
        for (_, value) in entries.drain(..) {
            self.keep(value);
        }
        self.entries.put(entries);
    }

    pub(super) fn keep_elements(&mut self, mut elements: Vec<NbtTag>) {
        if elements.first().is_some_and(|first| first.kind().is_number()) {
            elements.drain(..).for_each(mem::forget);
        }
        while let Some(element) = elements.pop() {
            self.keep(element);
        }
        self.elements.put(elements);
    }
}
