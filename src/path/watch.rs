//! What the matcher tells about its misses, to whoever asks.

use super::NbtPath;
use crate::node::Node;

/// Hears of a run's misses. `()` hears nothing, and costs nothing.
pub(crate) trait Watch<N> {
    /// Whether misses are worth looking into.
    const IS_ON: bool = true;

    /// The op at `at` is due, which is past the last one for a result.
    fn reached(&self, _path: &NbtPath, _at: usize) {}

    /// `compound` lacks `key`. `would_do` tells whether a value in its place would have served.
    fn missed(&self, _compound: N, _key: &str, _would_do: impl Fn(N) -> bool) {}

    /// The same miss, by the op at `at` of the path itself, and not straight after a `..`.
    fn stuck(&self, _path: &NbtPath, _at: usize, _compound: N, _key: &str) {}

    /// A condition's `path` was followed from a result, and led to a value or to none.
    fn tested(&self, _path: &NbtPath, _exists: bool) {}

    /// Whether to go below `tag`, which has no `key` at any depth, for the sake of the misses.
    fn looks_below(&self, _tag: N, _key: &str) -> bool {
        false
    }
}

impl<'a, N: Node<'a>> Watch<N> for () {
    const IS_ON: bool = false;
}

/// The watch of a condition's path, which is not how far the path itself got.
pub(super) struct Aside<'w, W>(pub &'w W);

impl<N, W: Watch<N>> Watch<N> for Aside<'_, W> {
    const IS_ON: bool = W::IS_ON;

    fn missed(&self, compound: N, key: &str, would_do: impl Fn(N) -> bool) {
        self.0.missed(compound, key, would_do);
    }

    fn looks_below(&self, tag: N, key: &str) -> bool {
        self.0.looks_below(tag, key)
    }
}
