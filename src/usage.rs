//! Where a document's bytes are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::node::{Node, unwrapped};
use crate::path::Found;
use crate::step::Step;
use crate::view::{NbtRef, Sizes};

/// Keeps the largest of the items that it is offered. Of equal ones, the first stay.
pub(crate) struct Largest<T> {
    most: usize,
    offered: usize,
    smallest_first: BinaryHeap<(Reverse<usize>, usize, T)>,
}

impl<T: Ord> Largest<T> {
    pub fn new(most: usize) -> Self {
        Self { most, offered: 0, smallest_first: BinaryHeap::new() }
    }

    /// Makes the item only if it is large enough so far, and tells whether it was.
    pub fn offer(&mut self, size: usize, item: impl FnOnce() -> T) -> bool {
        if self.smallest_first.len() == self.most {
            if self.smallest_first.peek().is_none_or(|(Reverse(smallest), ..)| size <= *smallest) {
                return false;
            }
            self.smallest_first.pop();
        }
        self.offered += 1;
        self.smallest_first.push((Reverse(size), self.offered, item()));
        true
    }

    /// Largest first.
    pub fn into_sorted(self) -> impl Iterator<Item = (usize, T)> {
        self.smallest_first.into_sorted_vec().into_iter().map(|(Reverse(size), _, item)| (size, item))
    }
}

/// The children that are worth a line: entries, and elements other than numbers.
fn parts<'a>(tag: NbtRef<'a>) -> impl Iterator<Item = (Step<'a>, NbtRef<'a>)> {
    let elements = tag.elements().take_while(|element| !element.kind().is_number()).map(unwrapped).enumerate();
    tag.entries()
        .map(|(key, value)| (Step::Key(key), value))
        .chain(elements.map(|(index, element)| (Step::Index(index), element)))
}

impl NbtRef<'_> {
    /// The `count` largest paths below this tag, with their [sizes](Self::size), largest first.
    pub fn largest_paths(self, count: usize) -> Vec<(usize, String)> {
        fn offer<'a>(here: &Found<'_, 'a, NbtRef<'a>>, sizes: &Sizes, largest: &mut Largest<String>) {
            for (step, part) in parts(here.value()) {
                let child = here.child(step, part);
                if largest.offer(sizes.of(part), || child.path()) {
                    offer(&child, sizes, largest);
                }
            }
        }
        let mut largest = Largest::new(count);
        offer(&Found::root(self), &Sizes::below(self), &mut largest);
        largest.into_sorted().collect()
    }

    /// The largest child's path, and on from there while one child holds most of its parent.
    pub(crate) fn heaviest_path(self) -> String {
        let (mut path, mut tag) = (String::new(), self);
        let sizes = Sizes::below(self);
        let size = |tag| sizes.of(tag);
        while let Some((step, part)) = parts(tag).min_by_key(|&(_, part)| Reverse(size(part))) {
            if !path.is_empty() && 2 * size(part) <= size(tag) {
                break;
            }
            step.push_to(&mut path);
            tag = part;
        }
        if path.is_empty() { ".".into() } else { path }
    }
}
