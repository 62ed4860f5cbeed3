//! Keeps the small buffers of dropped trees for the next tree that the thread reads.
//!
//! A chunk is hundreds of tiny strings and vectors, far more than the system allocator caches, and
//! allocating and freeing them took over half of the time of reading one. Only threads that read
//! trees keep any, at most `SHELF_BYTES` on each of the 30 shelves.

use std::mem;

use super::compound::Pair;
use super::from_view::push_reserved;
use super::{Key, NbtTag};
use crate::lent::{Lent, per_thread};
use crate::text::NbtString;

const SHELF_BYTES: usize = 256 << 10;

/// Vectors are kept by exact capacity up to 8, and then at 16, 32 and 64.
const VECTOR_SHELVES: usize = 11;

/// Strings are kept at capacities of 24, 40, 56 and so on, which allocators give without waste.
const STRING_SHELVES: usize = 8;

#[derive(Default)]
pub(crate) struct Spares {
    strings: [Shelf<String>; STRING_SHELVES],
    pub(super) entries: Shelves<Pair>,
    pub elements: Shelves<NbtTag>,
}

per_thread!(Spares, |_| true);

/// Empty buffers of one size.
#[derive(Default)]
struct Shelf<T>(Vec<T>);

impl<T: Default> Shelf<T> {
    /// Takes `buffer`, which has room for `bytes`. A full shelf frees it.
    #[inline(always)]
    fn keep(&mut self, buffer: &mut T, bytes: usize) {
        if self.0.len() >= self.0.capacity() {
            return self.grow_and_keep(mem::take(buffer), bytes);
        }
        push_reserved(&mut self.0, mem::take(buffer));
    }

    #[cold]
    fn grow_and_keep(&mut self, buffer: T, bytes: usize) {
        let more = (SHELF_BYTES / bytes).saturating_sub(self.0.len()).min(self.0.len().max(4));
        if more > 0 {
            self.0.reserve_exact(more);
            self.0.push(buffer);
        }
    }
}

pub(crate) struct Shelves<T>([Shelf<Vec<T>>; VECTOR_SHELVES]);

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
        self.0.get_mut(shelf).and_then(|shelf| shelf.0.pop()).unwrap_or_else(|| Vec::with_capacity(capacity))
    }

    /// Takes a vector whose elements own nothing any more.
    #[inline(always)]
    fn keep(&mut self, emptied: &mut Vec<T>) {
        // Saves the drops that would find nothing to free.
        mem::forget(emptied.drain(..));
        emptied.clear();
        let (shelf, capacity) = vector_shelf(emptied.capacity());
        match self.0.get_mut(shelf) {
            Some(shelf) if capacity == emptied.capacity() => shelf.keep(emptied, capacity * size_of::<T>()),
            _ => *emptied = Vec::new(),
        }
    }
}

impl Spares {
    /// Makes room in a full vector. An empty one may get a spare.
    #[inline(never)]
    pub(super) fn grow<T>(full: &mut Vec<T>, shelves: impl FnOnce(&mut Self) -> &mut Shelves<T>) {
        const FIRST_CAPACITY: usize = 4;
        if full.is_empty() { *full = shelves(Lent::new().get()).take(FIRST_CAPACITY) } else { full.reserve(1) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn string(&mut self, text: &str) -> String {
        let (shelf, capacity) = string_shelf(text.len());
        let Some(shelf) = self.strings.get_mut(shelf).filter(|_| !text.is_empty()) else { return text.to_owned() };
        let mut string = shelf.0.pop().unwrap_or_else(|| String::with_capacity(capacity));
        // Known to be empty, and without a way to grow, the string stays in registers.
        string.clear();
        if string.capacity() < text.len() {
            mem::forget(string);
            unreachable!("a shelf has one capacity");
        }
        string.push_str(text);
        string
    }

    /// Keeps or frees all that `tag` owns, so that it needs no drop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep(&mut self, tag: &mut NbtTag) {
        match tag {
            NbtTag::String(NbtString::Text(string)) => {
                string.clear();
                let (shelf, capacity) = string_shelf(string.capacity());
                match self.strings.get_mut(shelf) {
                    Some(shelf) if capacity == string.capacity() => shelf.keep(string, capacity),
                    _ => *string = String::new(),
                }
            }
            NbtTag::Compound(compound) => compound.give_to(self),
            NbtTag::List(list) => list.give_to(self),
            number if number.kind().is_number() => {}
            other => *other = NbtTag::Byte(0),
        }
    }

    pub(super) fn keep_entries(&mut self, entries: &mut Vec<Pair>) {
        for (key, value) in &mut *entries {
            if let Key::Long(text) = key {
                *text = Box::default();
            }
            self.keep(value);
        }
        self.entries.keep(entries);
    }

    pub(super) fn keep_elements(&mut self, elements: &mut Vec<NbtTag>) {
        if elements.first().is_some_and(|first| !first.kind().is_number()) {
            elements.iter_mut().for_each(|element| self.keep(element));
        }
        self.elements.keep(elements);
    }
}
