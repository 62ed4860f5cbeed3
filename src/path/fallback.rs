//! A second place in which a path looks for its first key.

use super::{NbtPath, Op};
use crate::kind::TagKind;
use crate::node::Node;

/// Where a path goes on if the root lacks its first key, or does not match its first pattern.
pub(crate) struct Fallback {
    /// The root's key for the compound that stands in for it.
    pub under: &'static str,
    /// Keys, each with the name that it may have in that compound.
    pub names: &'static [(&'static str, &'static str)],
}

impl Fallback {
    /// The compound that stands in for `root`.
    pub fn stand_in<'a, N: Node<'a>>(&self, root: N) -> Option<N> {
        root.find(self.under).map(|(_, inner)| inner).filter(|inner| inner.kind() == TagKind::Compound)
    }

    /// The name that `key` has in the compound that stands in for the root.
    pub fn name_in<'a, 'k>(&self, stand_in: impl Node<'a>, key: &'k str) -> &'k str {
        let other = self.names.iter().find(|(name, _)| *name == key).filter(|_| stand_in.find(key).is_none());
        other.map_or(key, |(_, other)| other)
    }
}

impl NbtPath {
    pub(crate) fn falling_back(&self, fallback: &'static Fallback) -> Self {
        let mut path = Self { fallback: Some(fallback), ..self.clone() };
        if self.fallback.is_some() {
            return path;
        }
        let filters = usize::from(matches!(self.ops.first(), Some(Op::Filter(_))));
        match self.ops.get(filters) {
            Some(Op::Key(_)) => path.ops.insert(filters, Op::Fallback(fallback)),
            None => path.conditions.iter_mut().for_each(|it| it.path = it.path.falling_back(fallback)),
            Some(_) => {}
        }
        if filters == 1 {
            path.ops.insert(0, Op::Fallback(fallback));
        }
        path
    }

    pub(crate) fn fallback(&self) -> Option<&'static Fallback> {
        self.fallback
    }
}
