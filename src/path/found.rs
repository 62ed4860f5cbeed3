//! A result with the way to it, kept on the stack so that only printing it costs anything.

use std::fmt;

use crate::node::Node;
use crate::step::Step;

/// A tag that a search has reached, and the way there.
pub struct Found<'t, 'a, N> {
    value: N,
    parent: Option<(&'t Found<'t, 'a, N>, Step<'a>)>,
}

impl<'t, 'a, N: Node<'a>> Found<'t, 'a, N> {
    #[inline]
    pub(crate) fn root(value: N) -> Self {
        Self { value, parent: None }
    }

    #[inline]
    pub(crate) fn child(&'t self, step: Step<'a>, value: N) -> Self {
        Self { value, parent: Some((self, step)) }
    }

    /// The tag.
    #[inline]
    pub fn value(&self) -> N {
        self.value
    }

    /// The container that holds the tag; `None` at the root.
    pub fn parent(&self) -> Option<&'t Self> {
        self.parent.map(|(parent, _)| parent)
    }

    pub(crate) fn step(&self) -> Option<Step<'a>> {
        self.parent.map(|(_, step)| step)
    }

    /// The concrete path, which selects exactly this tag when it is parsed again.
    #[must_use]
    pub fn path(&self) -> String {
        let mut path = String::new();
        self.push_path(&mut path);
        if path.is_empty() { ".".into() } else { path }
    }

    fn push_path(&self, path: &mut String) {
        if let Some((parent, step)) = self.parent {
            parent.push_path(path);
            step.push_to(path);
        }
    }
}

impl<'a, N: Node<'a> + fmt::Debug> fmt::Debug for Found<'_, 'a, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Found").field("path", &self.path()).field("value", &self.value).finish()
    }
}
