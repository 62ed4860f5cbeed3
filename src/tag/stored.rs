//! A list or a compound that is still its checked bytes.
//!
//! It opens one level when it is first looked into, and is written by copying until it is borrowed
//! mutably. Its children share its bytes. A child that can leave it, as a clone or through `&mut`, shares
//! them only if it is a large part of them, so that no small piece keeps a huge tree alive.

use std::sync::{Arc, OnceLock};

use crate::index::{Indexed, Slot};
use crate::limits::Limits;
use crate::text::PADDED;
use crate::view::NbtRef;
use crate::wire::Encoding;

/// Bytes that have a [`canonical_depth`](NbtRef::canonical_depth), with their index.
pub(super) struct Backing {
    bytes: Vec<u8>,
    slots: Vec<Slot>,
    encoding: Encoding,
    /// No part is deeper than this.
    pub depth: usize,
}

impl Backing {
    pub fn copy_of(tag: NbtRef<'_>, depth: usize) -> Arc<Self> {
        let (indexed, index, root) = (tag.indexed, tag.slot_index(), tag.slot());
        // The padding lets the last key be loaded as a whole block too.
        let mut bytes = Vec::with_capacity(root.end() - root.start() + PADDED);
        bytes.extend_from_slice(&indexed.bytes[root.start()..root.end()]);
        bytes.extend_from_slice(&[0; PADDED]);
        let mut slots: Vec<_> =
            indexed.slots[index..root.next()].iter().map(|slot| slot.rebased(root, index)).collect();
        slots[0] = slots[0].without_key();
        Arc::new(Self { bytes, slots, encoding: indexed.encoding, depth })
    }

    #[inline]
    pub fn indexed(&self) -> Indexed<'_> {
        let Self { bytes, slots, encoding, .. } = self;
        Indexed { bytes, slots, encoding: *encoding, charset: encoding.charset(false), limits: Limits::WIDEST }
    }

    /// Whether a tag takes at least a quarter of the memory.
    pub fn is_large_part(&self, index: usize) -> bool {
        let size = |index: usize| {
            let slot = self.slots[index];
            slot.end() - slot.start() + (slot.next() - index) * size_of::<Slot>()
        };
        size(index) >= size(0) / 4
    }
}

/// `T` is the open form of the tag at `index`.
pub(super) struct Stored<T> {
    pub backing: Arc<Backing>,
    pub index: usize,
    pub opened: OnceLock<T>,
}

impl<T> Stored<T> {
    #[inline]
    pub fn new((backing, index): (Arc<Backing>, usize)) -> Box<Self> {
        Box::new(Self { backing, index, opened: OnceLock::new() })
    }

    #[inline]
    pub fn view<R>(&self, look: impl FnOnce(NbtRef<'_>) -> R) -> R {
        look(NbtRef::of_slot(&self.backing.indexed(), self.index, self.backing.slots[self.index]))
    }

    #[inline]
    pub fn as_written(&self) -> Written<'_> {
        let (slot, Backing { bytes, encoding, depth, .. }) = (self.backing.slots[self.index], &*self.backing);
        Written { bytes: &bytes[slot.start()..slot.end()], encoding: *encoding, depth: *depth }
    }
}

/// A stored tag's payload.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub bytes: &'a [u8],
    pub encoding: Encoding,
    pub depth: usize,
}

impl Written<'_> {
    /// Whether two tags of one type are equal, if their bytes tell.
    pub fn equals(a: Option<Self>, b: Option<Self>) -> Option<bool> {
        a.zip(b).filter(|(a, b)| a.encoding == b.encoding).map(|(a, b)| a.bytes == b.bytes)
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        let (backing, index) = if self.backing.is_large_part(self.index) {
            (Arc::clone(&self.backing), self.index)
        } else {
            (self.view(|tag| Backing::copy_of(tag, self.backing.depth)), 0)
        };
        Self { backing, index, opened: OnceLock::new() }
    }
}
